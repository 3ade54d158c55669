#version 450

// A host's vertex stage, with an output that no depth stage reads.

layout(location = 0) out vec2 uv;

void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(uv, 0.5, 1.0);
}
