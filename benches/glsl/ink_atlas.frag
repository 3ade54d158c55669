#version 450
// Ten splats on every texel of the atlas.

struct Splat {
    vec3 center;
    float outer;
    float steepness;
    uint color;
};

layout(binding = 0) uniform Splats { Splat splats[10]; };
layout(binding = 1) uniform sampler2D positions;
layout(binding = 2) uniform sampler2D before;

layout(location = 0) out vec4 paint;

void main() {
    vec3 position = texelFetch(positions, ivec2(gl_FragCoord.xy), 0).xyz;
    vec4 old = texelFetch(before, ivec2(gl_FragCoord.xy), 0);
    uint color = packUnorm4x8(old);
    float amount = old.a;
    for (int i = 0; i < 10; i++) {
        float a = clamp((splats[i].outer - distance(position, splats[i].center)) * splats[i].steepness, 0.0, 1.0);
        color = a >= 0.5 || a > amount ? splats[i].color : color;
        amount = max(amount, a);
    }
    paint = vec4(unpackUnorm4x8(color).rgb, amount);
}
