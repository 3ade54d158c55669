#version 450
// The meshes of the studio's user interface.

// A point is egui's unit of length.
layout(push_constant) uniform Window { vec2 clip_per_point; };

layout(location = 0) in vec4 position_uv;
layout(location = 1) in vec4 color;

layout(location = 0) out vec2 out_uv;
layout(location = 1) out vec4 out_color;

void main() {
    out_uv = position_uv.zw;
    out_color = color;
    gl_Position = vec4(position_uv.xy * clip_per_point - 1.0, 0.0, 1.0);
}
