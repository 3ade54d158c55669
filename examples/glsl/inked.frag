#version 450
#extension GL_GOOGLE_include_directive : require

// A lit surface under ink. The ink is read in the rest pose, so it follows the bones.

#include "ashfx/ink.glsl"

#include "gbuffer.glsl"
#include "sets.glsl"
#include "varyings.glsl"

layout(set = 1, binding = 1, std140) uniform Material { AshfxInk ink; };
layout(set = 1, binding = 2) uniform sampler2D atlas;

void main() {
    AshfxInkSample paint = ashfx_ink_atlas(atlas, uv, uv);
    vec3 point = ashfx_ink_point(ink, rest_position);
    AshfxInkSurface wet = ashfx_ink(ink, paint, point, position, normalize(normal));
    vec3 albedo = mix(object.color, wet.color, wet.coverage);
    float roughness = mix(object.roughness, wet.roughness, wet.coverage);
    store_lit(albedo, roughness, wet.normal, object.receives_shadow);
}
