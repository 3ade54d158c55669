#version 450
#extension GL_GOOGLE_include_directive : require

// Deferred lighting, from the G-buffer and its depth. It knows nothing of ashfx: caps and a
// panel's content are in there at their true depth, like everything else.

#include "sets.glsl"

layout(set = 0, binding = 1) uniform sampler2D albedos;
layout(set = 0, binding = 2) uniform sampler2D normals;
layout(set = 0, binding = 3) uniform sampler2D depths;
layout(set = 0, binding = 4) uniform sampler2DShadow shadow_map;

layout(location = 0) in vec2 ndc;
layout(location = 0) out vec4 out_picture;

// The fraction of the sun that reaches a point.
float sunlit(vec3 position, vec3 normal) {
    const float LIFT = 0.035;
    vec3 at = (frame.sun_from_world * vec4(position + normal * LIFT, 1.0)).xyz;
    vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
    float sum = 0.0;
    for (int i = 0; i < 9; i++) {
        vec2 tap = 0.5 + 0.5 * at.xy + vec2(i % 3 - 1, i / 3 - 1) * texel;
        sum += textureLod(shadow_map, vec3(tap, at.z), 0.0);
    }
    return all(lessThan(abs(at.xy), vec2(1.0))) ? sum / 9.0 : 1.0;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 albedo = texelFetch(albedos, pixel, 0);
    vec4 stored = texelFetch(normals, pixel, 0);
    vec4 point = frame.world_from_clip * vec4(ndc, texelFetch(depths, pixel, 0).r, 1.0);
    vec3 position = point.xyz / point.w;
    vec3 normal = normalize(stored.xyz);

    float shadow = mix(1.0, sunlit(position, normal), stored.w);
    vec3 direct = frame.sun * max(dot(normal, frame.to_sun), 0.0) * shadow;
    float gloss = 1.0 - abs(albedo.w);
    vec3 halfway = normalize(frame.to_sun + normalize(frame.eye - position));
    float highlight = 2.0 * gloss * gloss * pow(max(dot(normal, halfway), 0.0), exp2(1.0 + 8.0 * gloss));

    // A crystal glows with the light that comes through it.
    vec3 light = albedo.w < 0.0 ? hemisphere(-normal) : hemisphere(normal) + direct;
    out_picture = vec4(albedo.rgb * light + direct * highlight, 1.0);
}
