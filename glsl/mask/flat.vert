#version 450

// Caps, fills, borders and stencil shapes arrive projected and clipped.

layout(location = 0) in vec3 ndc;

invariant gl_Position;

void main() {
    gl_Position = vec4(ndc, 1.0);
}
