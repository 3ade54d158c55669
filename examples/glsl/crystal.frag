#version 450
#extension GL_GOOGLE_include_directive : require

// A crystal. Its shards go into the G-buffer as albedo, and `light.frag` lights them.

#include "ashfx/crystal.glsl"

#include "gbuffer.glsl"
#include "sets.glsl"
#include "varyings.glsl"

layout(set = 1, binding = 1, std140) uniform Material {
    AshfxCrystal crystal;
    AshfxStone stone;
};

void main() {
    AshfxFacet facet = ashfx_facet(crystal.facets, stone, position, normal);
    AshfxCrystalSurface gem = ashfx_crystal(crystal, facet, object.color, normalize(frame.eye - position));
    vec3 albedo = ashfx_block_mix(gem.shards + gem.rim, gem.beyond);
    store_lit(albedo, -max(sqrt(gem.alpha), 0.05), gem.normal, object.receives_shadow);
}
