#version 450
// One wipe of three, wherever the stroke has grown since the last frame.

layout(binding = 1) uniform sampler2D stroke;
layout(binding = 2) uniform sampler2D before;

layout(location = 0) out float added;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    added = (texelFetch(stroke, at, 0).r - texelFetch(before, at, 0).r) / 3.0;
}
