// The part of the crystal that is linear across a triangle, or nearly so.
//
// It hands on the eye and the light in the stone's space, so the fragment stage reads no matrix.
// On a flat-shaded mesh it also finds the facet, and hands them on in the facet's own frame.

void pass_crystal(vec3 relative, vec3 normal) {
    mat3 frame = effects.stone.axes;
    vec3 position = ashfx_stone_position(effects.stone, relative);
    if (FLAT_SHADED) {
        AshfxFacet facet = ashfx_flat_facet(effects.crystal.facets, position, normal * frame);
        position = vec3(facet.uv, 0.0);
        frame *= facet.frame;
    } else {
        v_stone_normal = normal * frame;
    }
    v_stone_position = position;
    v_stone_to_eye = way_to_eye(relative) * frame;
    v_stone_to_light = view.lights.to_light * frame;

    AshfxCrystal c = effects.crystal;
    v_crystal = mat4(c.scale, c.depth, c.angle, c.tint, c.ior, c.strength, c.rim_power, c.roughness, c.brilliance);
    v_light_color = view.lights.color;
}
