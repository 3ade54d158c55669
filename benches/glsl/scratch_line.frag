#version 450
// An anti-aliased line with round ends.

layout(location = 0) in vec2 v_offset;
layout(location = 1) flat in vec2 v_size;

layout(location = 0) out float covered;

void main() {
    covered = 0.5 + v_size.y - length(v_offset - vec2(clamp(v_offset.x, 0.0, v_size.x), 0.0));
}
