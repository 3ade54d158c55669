#version 450

#define VARYING in
#include "crystal.glsl"
#include "direct_shards.glsl"

layout(location = 0) out vec4 target;

void main() {
    vec3 to_eye = normalize(v_to_eye);
    AshfxFacet facet = AshfxFacet(mat3(1.0), v_uv, 0.0, vec2(0.0), 0.0, vec3(0.0, 0.0, 1.0), false);
    vec4 p = ashfx_crystal_points_(crystal, facet, to_eye, crystal.ior);
    float layers = direct_shards(p.xy, crystal.angle.x) * direct_shards(p.zw, crystal.angle.y);
    AshfxCrystalSurface surface = ashfx_crystal_surface_(crystal, facet, vec3(1.0), to_eye, vec3(layers));
    target = vec4(ashfx_crystal_lit(v_through, lights.color, v_to_light, surface, to_eye, 1.0), 1.0);
}
