#version 450

// Caps, fills, borders and stencil shapes arrive projected and clipped. w is 1, except in a border,
// where it counts the edges: gl_FragCoord.w then names one with no varying for a host to declare.

layout(location = 0) in vec4 clip;

invariant gl_Position;

void main() {
    gl_Position = clip;
}
