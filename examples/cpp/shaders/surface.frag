#version 450
#extension GL_GOOGLE_include_directive : require

// The engine's materials: LIT, INK, SCRATCH or CRYSTAL. With MASKED, a cut or a panel can mask it.

#include "sets.glsl"

#include "ashfx/mask.glsl"

#if defined(INK)
layout(set = 1, binding = 1) uniform texture2DArray image;
#elif defined(SCRATCH)
layout(set = 1, binding = 1) uniform texture2D image;
#endif
layout(set = 1, binding = 2) uniform sampler image_sampler;

layout(location = 0) in Varyings {
    vec3 position;
    vec3 normal;
    vec2 uv;
    centroid vec2 centroid_uv;
    centroid vec3 rest_position;
    vec3 rest_normal;
};

layout(location = 0) out vec4 result;

void main() {
    vec3 facing = normalize(gl_FrontFacing ? normal : -normal), to_eye = normalize(eye - position);
    vec3 color = object.color;
    float roughness = object.roughness;
    result.a = 1.0;

#if defined(INK)
    AshfxInkSample paint = ashfx_ink_level(object.ink, image, image_sampler, uv, centroid_uv);
    AshfxInkSurface wet = ashfx_ink(object.ink, paint, ashfx_ink_point(object.ink, rest_position), position, facing);
    color = mix(color, wet.color, wet.coverage);
    roughness = mix(roughness, wet.roughness, wet.coverage);
    facing = wet.normal;
#elif defined(SCRATCH)
    mat3x4 point = ashfx_scratch_point(object.scratch, rest_position, rest_normal, centroid_uv);
    result.a = ashfx_scratch_filtered(image, image_sampler, point, gl_FrontFacing);
#endif

#if defined(CRYSTAL)
    AshfxFacet facet = ashfx_facet(object.crystal.facets, object.stone, position, facing);
    result.rgb = ashfx_crystal_lit(lights, ashfx_crystal(object.crystal, facet, color, to_eye), to_eye, 1.0);
#else
    result.rgb = ashfx_lit(lights, color, roughness, facing, to_eye, 1.0);
#endif

#ifdef MASKED
    ashfx_mask();
#endif
}
