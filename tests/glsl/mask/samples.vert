#version 450

// One triangle that covers the viewport.

void main() {
    gl_Position = vec4(4.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1.0, 0.5, 1.0);
}
