// The ways in which object.frag shades a base.

// Unlit, lit or toon.
vec3 shaded(Base base, float shadow) {
    if (SHADING == SHADING_NONE || SHADING == SHADING_UNLIT) {
        return HAS(EMISSIVE) ? base.color + base.emissive : base.color;
    }
    vec3 way = way_to_eye(v_relative);
    float inverse_distance = inversesqrt(dot(way, way));
    vec3 to_eye = way * inverse_distance;
    float occlusion = HAS(OCCLUSION_MAP) ? base.occlusion : 1.0;
    if (SHADING == SHADING_TOON) {
        return toon(base.color, base.roughness, base.normal, to_eye, shadow, occlusion) + base.emissive;
    }
    // The vertex stage has computed the ambient terms. Those that ink or a normal map would change are computed again.
    AshfxAmbient ambient = ashfx_ambient_terms(view.lights, base.normal, to_eye);
    if (SHADING == SHADING_LIT) {
        bool is_bent = INK != INK_NONE || HAS(NORMAL_MAP);
        ambient.even = HAS(NORMAL_MAP) ? ambient.even : v_shading[0].xyz;
        ambient.along_normal = is_bent ? ambient.along_normal : v_shading[1].xyz * normal_scale(base.is_front);
        ambient.along_eye = v_shading[2].xyz * inverse_distance;
    }
    vec3 color = ashfx_lit(view.lights, ambient, base.color, base.roughness, base.normal, to_eye, shadow, occlusion);
    if (HAS(METAL)) {
        vec3 metal = ashfx_metal(view.lights, base.color, base.roughness, base.normal, to_eye, shadow, occlusion);
        color = mix(color, metal, base.metallic);
    }
    return HAS(EMISSIVE) ? color + base.emissive : color;
}

// An orthonormal basis at a point of a surface. Its tangents follow the pixel's steps across the surface, so a
// mirrored surface gets a mirrored basis.
mat3 surface_basis(vec3 normal, vec3 position) {
    normal = ashfx_facet_unit_(normal);
    vec3 across = direction_of(cross(normal, dFdx(position)));
    return mat3(dot(across, dFdy(position)) < 0.0 ? -across : across, cross(normal, across), normal);
}

vec3 crystal(Base base, float shadow) {
    CrystalObject object = crystal_objects[v_instance];
    if (SHARDS == SHARDS_TABLED_ALIKE) {
        object.crystal = crystal_objects[0].crystal;
        object.tables = crystal_objects[0].tables;
    }
    // The base's color has the tint in it already.
    object.crystal.tint = vec3(1.0);

    AshfxFacet facet;
    vec3 to_eye, to_light;
    if (FLAT_SHADED) {
        facet = ashfx_facet(mat3(1.0), vec2(v_shading[1].w, v_shading[2].w));
        facet.can_jump = false;
        to_eye = ashfx_facet_unit_(v_shading[1].xyz);
        to_light = v_shading[2].xyz;
    } else {
        facet = ashfx_facet(object.crystal.facets, v_shading[1].xyz, v_shading[2].xyz);
        to_eye = ashfx_facet_unit_(object.eye.xyz - v_shading[1].xyz * object.eye.w);
        to_light = object.to_light;
    }
    if (DEFORMED) {
        // The facet is that of the rest pose, so the eye and the light are turned back with the surface.
        mat3 posed = surface_basis(v_normal * object.stone.axes, v_relative * object.stone.axes);
        mat3 rest_from_posed = surface_basis(object.stone_from_normal * v_rest_normal, v_shading[1].xyz) * transpose(posed);
        to_eye = rest_from_posed * (normalize(way_to_eye(v_relative)) * object.stone.axes);
        to_light = rest_from_posed * to_light;
    }
    float side = base.is_front ? 1.0 : -1.0;
    facet.frame[2] *= side;

    vec3 through = FLAT_SHADED ? v_shading[0].xyz : max(v_shading[0].xyz - side * ashfx_ambient_odd_(view.lights, v_normal), 0.0);
    vec3 color = lit_crystal(object, facet, base.color, through, to_eye, to_light, shadow);
    return HAS(EMISSIVE) ? color + base.emissive : color;
}
