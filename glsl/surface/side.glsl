// The surface of object.frag before any layer: the side that is seen, with its maps.

layout(set = 2, binding = 1) uniform sampler2D back_texture;
layout(set = 2, binding = 6) uniform sampler2D metal_map;
layout(set = 2, binding = 7) uniform sampler2D normal_map;
layout(set = 2, binding = 8) uniform sampler2D occlusion_map;
layout(set = 2, binding = 9) uniform sampler2D emissive_map;

struct Base {
    vec3 color;
    // Without the object's opacity.
    float alpha;
    float roughness;
    float metallic;
    float occlusion;
    vec3 emissive;
    // Both are on the side that is seen. Only the first follows the normal map.
    vec3 normal;
    vec3 smooth_normal;
    bool is_front;
};

// The factor that turns `v_normal` into the unit normal of the side that is seen.
float normal_scale(bool is_front) {
    return inversesqrt(max(dot(v_normal, v_normal), 1e-30)) * (is_front ? 1.0 : -1.0);
}

#define MESH_UV_OF(map) (HAS(ON_SECOND_UVS + map) ? v_uvs.zw : v_uvs.xy)
#define UV_OF(map) (HAS(UV_TRANSFORMS) ? vec3(MESH_UV_OF(map), 1.0) * layers.side.uv_transforms[map] : MESH_UV_OF(map))

// The mesh's own tangent, with the sign of its bitangent. `steps` lead to the neighboring pixels.
vec4 own_tangent(mat2x3 steps, vec3 normal) {
    vec4 tangent = v_shading[0];
    if (!DEFORMED) {
        return tangent;
    }
    // At rest the tangent is a sum of those steps and of the normal. The same sum of the steps in the pose is
    // the posed tangent, up to its part along the normal. So any deformation carries it, and none has to skin it.
    vec3 rest_x = dFdx(v_shading[1].xyz), rest_y = dFdy(v_shading[1].xyz);
    float rest_turn = sign(dot(cross(rest_x, rest_y), v_rest_normal));
    vec2 weights = rest_turn * v_rest_normal * mat2x3(cross(tangent.xyz, rest_y), cross(rest_x, tangent.xyz));
    return vec4(steps * weights, tangent.w * rest_turn * dot(cross(direction_of(steps[0]), steps[1]), normal));
}

// The normal that the map gives the front. Unless the mesh has a tangent of its own, that is the direction in
// which U grows across the triangle, which follows mirrored UVs, mirrored objects and poses.
vec3 mapped_normal(vec3 normal) {
    vec2 uv = UV_OF(NORMAL_MAP), uv_x = dFdx(uv), uv_y = dFdy(uv);
    mat2x3 steps = mat2x3(dFdx(v_relative), dFdy(v_relative));
    vec4 own = HAS(TANGENTS) ? own_tangent(steps, normal) : vec4(0.0);
    bool has_own = own.xyz != vec3(0.0);
    steps *= uv_x.x * uv_y.y < uv_x.y * uv_y.x ? -1.0 : 1.0;
    vec3 along_u = has_own ? own.xyz : steps * vec2(uv_y.y, -uv_x.y), along_v = steps * vec2(-uv_y.x, uv_x.x);
    vec3 tangent = direction_of(along_u - normal * dot(normal, along_u));
    vec3 bitangent = cross(normal, tangent);
    // Green points to the image's top, against V.
    bitangent *= (has_own ? own.w < 0.0 : dot(bitangent, along_v) > 0.0) ? -1.0 : 1.0;
    vec3 texel = 2.0 * texture(normal_map, uv).xyz - 1.0;
    return ashfx_facet_unit_(mat3(tangent, bitangent, normal) * vec3(texel.xy * layers.side.normal_scale, texel.z));
}

Base with_maps(Base base) {
    vec2 rough_and_metal = HAS(METAL_MAP) ? texture(metal_map, UV_OF(METAL_MAP)).gb : vec2(1.0);
    if (HAS(METAL_MAP)) {
        base.roughness *= mix(1.0, rough_and_metal.x, layers.side.roughness_map_weight);
    }
    if (HAS(METAL)) {
        base.metallic = layers.side.metallic * rough_and_metal.y;
    }
    if (HAS(NORMAL_MAP)) {
        float side = base.is_front ? 1.0 : -1.0;
        base.normal = side * mapped_normal(side * base.normal);
    }
    if (HAS(OCCLUSION_MAP)) {
        base.occlusion = mix(1.0, texture(occlusion_map, UV_OF(OCCLUSION_MAP)).r, layers.side.occlusion_strength);
    }
    if (HAS(EMISSIVE)) {
        base.emissive = layers.side.emissive * (HAS(EMISSIVE_MAP) ? texture(emissive_map, UV_OF(EMISSIVE_MAP)).rgb : vec3(1.0));
    }
    if (HAS(HATCH)) {
        float stripe = dot(v_uvs.xy, layers.side.hatch_axis);
        float lines = ashfx_stripes_(stripe, fwidth(stripe), layers.side.hatch_weight);
        vec3 tint = SHADING == SHADING_CRYSTAL ? crystal_objects[v_instance].crystal.tint : vec3(1.0);
        base.color = mix(base.color, layers.side.hatch_color * tint, lines);
    }
    return base;
}

// A smooth dielectric, from a texel and the color and alpha cut-off of its side.
Base plain_side(vec4 texel, vec4 side, bool is_front) {
    float alpha = ALPHA == ALPHA_ALL ? 1.0 : float(texel.a >= side.a);
    if (HAS(BLEND)) {
        alpha *= clamp(texel.a, 0.0, 1.0) * layers.side.blend;
    }
    vec3 normal = v_normal * normal_scale(is_front);
    return Base(side.rgb * texel.rgb, alpha, objects[v_instance].roughness, 0.0, 1.0, vec3(0.0), normal, normal, is_front);
}

Base base_surface() {
    bool is_front = !TWO_SIDED || gl_FrontFacing == (draw.winding > 0.0);
    vec4 texel = TEXTURED ? texture(front_texture, UV_OF(FRONT_TEXTURE)) : vec4(1.0);
    if (VERTEX_COLORS) {
        texel *= v_color;
    }
    Base front = with_maps(plain_side(texel, objects[v_instance].front, is_front));
    if (!HAS_BACK) {
        return front;
    }
    Base back = plain_side(TEXTURED ? texture(back_texture, v_uvs.xy) : vec4(1.0), objects[v_instance].back, is_front);
    return is_front ? front : back;
}
