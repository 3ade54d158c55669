#version 450

#define VARYING in
#include "crystal.glsl"

layout(location = 0) out vec4 target;

void main() {
    AshfxCrystal plain = crystal;
    plain.dispersion = 0.0;
    vec3 to_eye = normalize(v_to_eye);
    AshfxFacet facet = AshfxFacet(v_frame, v_uv, 0.0, vec2(0.0), 0.0);
    AshfxCrystalSurface surface = ashfx_crystal(plain, facet, vec3(1.0), to_eye);
    target = vec4(ashfx_crystal_lit(v_through, lights.color, lights.to_light, surface, to_eye, 1.0), 1.0);
}
