#version 450
// An anti-aliased line with round ends. With ADD, a third of what it covers and its stroke has not yet.

// variant: ADD

layout(binding = 2) uniform sampler2D stroke;

layout(location = 0) in vec2 v_offset;
layout(location = 1) flat in vec2 v_size;

layout(location = 0) out float covered;

void main() {
    covered = min(0.5 + v_size.y - length(v_offset - vec2(clamp(v_offset.x, 0.0, v_size.x), 0.0)), 1.0);
#ifdef ADD
    covered = (covered - texelFetch(stroke, ivec2(gl_FragCoord.xy), 0).r) / 3.0;
#endif
}
