#version 450

// The vertices of caps, fills, borders and stencil passes, which the CPU has projected and clipped.
//
// Their w is 1, except in a border, where the whole vertex is scaled by the number of its edge. The
// fragment stage reads that number from gl_FragCoord.w, so a host's shader has no varying to declare.

layout(location = 0) in vec4 clip;

invariant gl_Position;

void main() {
    gl_Position = clip;
}
