#version 450
// A splat's color and amount. Blending lays the color over the old one, and keeps the greater amount.

layout(location = 0) in vec3 v_from_center;
layout(location = 1) flat in vec4 v_color_and_outer;

layout(location = 0) out vec4 paint;

void main() {
    paint = vec4(v_color_and_outer.rgb, clamp(v_color_and_outer.w - length(v_from_center), 0.0, 1.0));
}
