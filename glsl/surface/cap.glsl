// Shades a cap as its object is shaded. Each stage that includes this finds the cap in its own way.

#include "fragment.glsl"

#include "lighting.glsl"

// A flat cap lies within one facet, so the edges between facets need not be looked for.
AshfxFacet facet_of_flat_cap(CrystalObject object, AshfxCap cap) {
    vec3 position = ashfx_stone_position_(object.stone, cap.relative);
    AshfxFacet facet = ashfx_flat_facet(object.crystal.facets, position, cap.normal * object.stone.axes);
    facet = ashfx_facet(object.stone.axes * facet.frame, facet.uv);
    facet.can_jump = false;
    return facet;
}

vec3 crystal_cap(AshfxCap cap, bool is_flat, vec3 color, vec3 to_eye, float shadow) {
    CrystalObject object = crystal_objects[0];
    AshfxFacet facet = is_flat
        ? facet_of_flat_cap(object, cap) : ashfx_facet(object.crystal.facets, object.stone, cap.relative, cap.normal);
    return lit_crystal(object, facet, color, ashfx_ambient(view.lights, -cap.normal), to_eye, view.lights.to_light, shadow);
}

void shade(AshfxCap cap, bool is_flat) {
    vec3 color = TEXTURED ? cap.color * texture(front_texture, cap.uv).rgb : cap.color;
    color = PATTERN != 0u ? mix(color, cap.hatch_color, cap.hatch) : color;
    if (SHADING > SHADING_UNLIT) {
        float shadow = shadow_at(cap.relative, cap.normal);
        vec3 to_eye = normalize(way_to_eye(cap.relative));
        if (SHADING == SHADING_CRYSTAL) {
            color = crystal_cap(cap, is_flat, color, to_eye, shadow);
        } else if (SHADING == SHADING_TOON) {
            color = toon(color, draw.cap_roughness, cap.normal, to_eye, shadow, 1.0);
        } else {
            color = ashfx_lit(view.lights, color, draw.cap_roughness, cap.normal, to_eye, shadow);
        }
    }
    write(EDGE ? mix(color, cap.edge_color, cap.edge) : color, 1.0);
}
