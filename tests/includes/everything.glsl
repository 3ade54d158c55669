// Calls every function that reads an image, or has a form for any stage. The includer defines IMAGE and
// ARRAY as its image arguments, and SHADOW_OF as its call of `ashfx_shadow`.

#include "ashfx/crystal.glsl"
#include "ashfx/ink.glsl"
#include "ashfx/light.glsl"
#include "ashfx/scratch.glsl"

layout(set = 0, binding = 0, std140) uniform Material {
    AshfxInk ink;
    AshfxScratch scratch;
    AshfxCrystal crystal;
    AshfxCrystalTables tables;
    AshfxStone stone;
    AshfxLights lights;
};

vec4 with_gradients(uint index, vec3 position, vec3 normal, mat2x3 per_pixel) {
    mat2 uv_per_pixel = mat2(per_pixel[0].xy, per_pixel[1].xy);
    vec3 point = ashfx_ink_point(ink, position);
    AshfxInkSample own = ashfx_ink_atlas_grad(IMAGE, position.xy, uv_per_pixel);
    AshfxInkSample member = ashfx_ink_level_grad(ink, ARRAY, position.xy, uv_per_pixel);
    AshfxInkSample vertex = ashfx_ink_vertex_grad(position.xyzx, normal.xy);
    vec3 color = ashfx_ink_grad(ink, own, point, per_pixel, per_pixel, normal).color
        + ashfx_ink_grad(ink, member, point, per_pixel, per_pixel, normal, IMAGE).color
        + ashfx_ink_grad(ink, vertex, point, per_pixel, per_pixel, normal).color;

    mat3x4 rubbed = ashfx_scratch_point(scratch, position, normal, position.xy);
    float left = ashfx_scratch(IMAGE, rubbed, true) * ashfx_scratch_filtered_grad(IMAGE, rubbed, uv_per_pixel, true);
    float shadow;
    SHADOW_OF(shadow, position, normal);
    color += ashfx_lit(lights, ashfx_scratch_dirt(scratch, left).rgb, 0.5, normal, normal, shadow);

    AshfxFacet facet = ashfx_facet_grad(crystal.facets, stone, position, normal, per_pixel, per_pixel);
    color += ashfx_crystal_lit(lights, ashfx_crystal(crystal, facet, color, normal), normal, shadow);
    color += ashfx_crystal(crystal, facet, color, normal, ARRAY, tables).shards;
    return vec4(color, left);
}

#ifdef FRAGMENT
vec3 with_derivatives(uint index, vec3 position, vec3 normal) {
    vec3 point = ashfx_ink_point(ink, position);
    AshfxInkSample own = ashfx_ink_atlas(IMAGE, position.xy, position.xy);
    AshfxInkSample member = ashfx_ink_level(ink, ARRAY, position.xy, position.xy);
    return ashfx_ink(ink, own, point, position, normal).color
        + ashfx_ink(ink, member, point, position, normal, IMAGE).color
        + ashfx_scratch_filtered(IMAGE, ashfx_scratch_point(scratch, position, normal, position.xy), true)
        + ashfx_facet(crystal.facets, stone, position, normal).frame[2];
}
#endif
