// The base of object.frag: the side of the surface that is seen, and the three ways to shade it.

layout(set = 1, binding = 5) uniform sampler2DArray shard_tables;
layout(set = 2, binding = 1) uniform sampler2D back_texture;

struct Base {
    vec3 color;
    float alpha;
    float roughness;
    // On the side that is seen.
    vec3 normal;
    bool is_front;
};

// What turns `v_normal` into the unit normal of the side that is seen.
float normal_scale(bool is_front) {
    return inversesqrt(max(dot(v_normal, v_normal), 1e-30)) * (is_front ? 1.0 : -1.0);
}

Base base_surface() {
    bool is_front = !TWO_SIDED || gl_FrontFacing == (draw.winding > 0.0);
    vec4 side = objects[v_instance].front;
    vec4 texel = TEXTURED ? texture(front_texture, v_uv) : vec4(1.0);
    if (VERTEX_COLORS) {
        texel.rgb *= v_color;
    }
    if (BACK_SKIN) {
        vec4 back_texel = TEXTURED ? texture(back_texture, v_uv) : vec4(1.0);
        side = is_front ? side : objects[v_instance].back;
        texel = is_front ? texel : back_texel;
    }
    float alpha = ALPHA == ALPHA_ALL ? 1.0 : float(texel.a >= side.a) * objects[v_instance].opacity;
    vec3 normal = v_normal * normal_scale(is_front);
    return Base(side.rgb * texel.rgb, alpha, objects[v_instance].roughness, normal, is_front);
}

// Unlit or lit.
vec3 shaded(Base base, float shadow) {
    if (SHADING == SHADING_NONE || SHADING == SHADING_UNLIT) {
        return base.color;
    }
    vec3 way = way_to_eye(v_relative);
    float inverse_distance = inversesqrt(dot(way, way));
    vec3 to_eye = way * inverse_distance;
    // Ink bends the normal, so with ink the terms that follow it closely are worked out here.
    AshfxAmbient ambient = ashfx_ambient_terms(view.lights, base.normal, to_eye);
    if (SHADING == SHADING_LIT) {
        ambient.even = v_shading[0].xyz;
        ambient.along_normal = INK == INK_NONE ? v_shading[1].xyz * normal_scale(base.is_front) : ambient.along_normal;
        ambient.along_eye = v_shading[2].xyz * inverse_distance;
    }
    return ashfx_lit(view.lights, ambient, base.color, base.roughness, base.normal, to_eye, shadow);
}

vec3 crystal(Base base, float shadow) {
    Gem gem = gems[v_instance];
    gem.crystal.dispersion = DISPERSES ? gem.crystal.dispersion : 0.0;

    AshfxFacet facet;
    vec3 to_eye, to_light;
    if (FLAT_SHADED) {
        facet = ashfx_facet(mat3(1.0), vec2(v_shading[1].w, v_shading[2].w));
        to_eye = ashfx_facet_unit(v_shading[1].xyz);
        to_light = v_shading[2].xyz;
    } else {
        facet = ashfx_facet(gem.crystal.facets, v_shading[1].xyz, v_shading[2].xyz);
        to_eye = ashfx_facet_unit(gem.eye.xyz - v_shading[1].xyz * gem.eye.w);
        to_light = gem.to_light;
    }
    float side = base.is_front ? 1.0 : -1.0;
    facet.frame[2] *= side;

    AshfxCrystalSurface surface = SHARD_TABLES
        ? ashfx_crystal(gem.crystal, facet, base.color, to_eye, shard_tables, gem.tables)
        : ashfx_crystal(gem.crystal, facet, base.color, to_eye);
    vec3 through = FLAT_SHADED ? v_shading[0].xyz : max(v_shading[0].xyz - side * ashfx_ambient_odd(view.lights, v_normal), 0.0);
    return ashfx_crystal_lit(through, view.lights.color, to_light, surface, to_eye, shadow);
}
