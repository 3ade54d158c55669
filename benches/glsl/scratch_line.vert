#version 450
// A rectangle around a segment, whose ends are in texels from the middle of the mask.

layout(binding = 0) readonly buffer Line {
    vec2 from;
    vec2 to;
    float radius;
    float side;
};

// From the start of the segment, along it and across it.
layout(location = 0) out vec2 v_offset;
layout(location = 1) flat out vec2 v_size;

void main() {
    v_size = vec2(distance(from, to), radius);
    vec2 along = (to - from) / v_size.x;
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    v_offset = (2.0 * corner - 1.0) * (radius + 1.0) + vec2(corner.x * v_size.x, 0.0);
    gl_Position = vec4((from + mat2(along, -along.y, along.x) * v_offset) * 2.0 / side, 0.0, 1.0);
}
