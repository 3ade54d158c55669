#version 450

// One triangle that covers the screen.

layout(location = 0) out vec2 ndc;

void main() {
    ndc = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    gl_Position = vec4(ndc, 0.0, 1.0);
}
