// The layers of object.frag: ink over the base, and a cover that is scratched away.

#include <ashfx/ink.glsl>

layout(set = 2, binding = 2) uniform sampler2D ink_atlas;
layout(set = 2, binding = 3) uniform sampler2D ink_noise;
layout(set = 2, binding = 5) uniform sampler2DArray level_image;

// What a centroid varying has to be multiplied by. See `Quirks::correct_centroids`.
float centroid_correction() {
    return CORRECT_CENTROIDS ? 1.0 / v_rest_position.w : 1.0;
}

AshfxInkSample stored_ink() {
    if (INK == INK_VERTEX) {
        return ashfx_ink_vertex(v_ink);
    }
    vec2 centroid_uv = v_layer_uvs.xy * centroid_correction();
    if (INK == INK_ATLAS) {
        return ashfx_ink_atlas(ink_atlas, v_ink.xy, centroid_uv);
    }
    // The vertex stage has already moved the UVs to the member's place.
    AshfxInk member = layers.ink;
    member.uv_offset = vec2(0.0);
    member.uv_scale = 1.0;
    member.layer = v_ink.z;
    return ashfx_ink_level(member, level_image, v_ink.xy, centroid_uv);
}

// A base with some of it, from 0 to 1, under a dielectric coat that hides its metal, maps and glow.
Base coated(Base base, vec3 color, float roughness, float fraction) {
    base.color = mix(base.color, color, fraction);
    base.roughness = mix(base.roughness, roughness, fraction);
    base.metallic *= 1.0 - fraction;
    base.emissive *= 1.0 - fraction;
    base.occlusion = mix(base.occlusion, 1.0, fraction);
    base.normal = HAS(NORMAL_MAP) ? ashfx_facet_unit_(mix(base.normal, base.smooth_normal, fraction)) : base.normal;
    return base;
}

// Makes a blended base opaque where a coat covers it. Returns the coat's fraction of the color.
float lay_over(inout Base base, float coverage) {
    if (!HAS(BLEND)) {
        return coverage;
    }
    float over = coverage * smoothstep(0.0, FAINT, base.alpha);
    base.alpha = mix(base.alpha, 1.0, over);
    return over / max(base.alpha, 1e-6);
}

// The color with ink, given that of the shaded base.
vec3 with_ink(vec3 color, inout Base base, float shadow) {
    AshfxInkSample paint = stored_ink();
    AshfxInkSurface ink = INK_NOISE_IMAGE
        ? ashfx_ink(layers.ink, paint, v_ink_point, v_relative, base.smooth_normal, ink_noise)
        : ashfx_ink(layers.ink, paint, v_ink_point, v_relative, base.smooth_normal);
    float fraction = lay_over(base, ink.coverage);
    // Ink and a plain base are lit in the same way, so their mixture is lit once, in place of the base.
    Base wet = coated(base, ink.color, ink.roughness, SHADING == SHADING_CRYSTAL ? 1.0 : fraction);
    wet.normal = HAS(NORMAL_MAP) ? ashfx_facet_unit_(mix(base.normal, ink.normal, fraction)) : ink.normal;
    vec3 inked = shaded(wet, shadow);
    return SHADING == SHADING_CRYSTAL ? mix(color, inked, fraction) : inked;
}

// The color with coats of dirt, given that of the shaded base. The dirt becomes the base for any ink.
vec3 with_dirt(vec3 color, inout Base base, float shadow, float left) {
    const float MATTE = 0.9;
    vec4 dirt = ashfx_scratch_dirt(layers.scratch, left);
    float fraction = lay_over(base, dirt.a);
    vec3 dirty = shaded(coated(base, dirt.rgb, MATTE, 1.0), shadow);
    base = coated(base, dirt.rgb, MATTE, fraction);
    return mix(color, dirty, fraction);
}

// How much of the cover is left: 1 untouched, 0 cleared.
float cover_left(bool is_front) {
    vec3 position = v_rest_position.xyz * centroid_correction();
    mat3x4 point = ashfx_scratch_point(layers.scratch, position, v_rest_normal, v_layer_uvs.zw * centroid_correction());
    return ashfx_scratch_filtered(wear_map, point, is_front);
}
