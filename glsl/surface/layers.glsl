// The layers of object.frag: ink over the base, and a cover that is scratched away.

#include <ashfx/ink.glsl>

layout(set = 2, binding = 2) uniform sampler2D ink_atlas;
layout(set = 2, binding = 3) uniform sampler2D ink_noise;
layout(set = 2, binding = 4) uniform sampler2D scratch_mask;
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

// The color with ink, given that of the shaded base.
vec3 with_ink(vec3 color, Base base, float shadow) {
    AshfxInkSample paint = stored_ink();
    AshfxInkSurface ink = INK_NOISE_IMAGE
        ? ashfx_ink(layers.ink, paint, v_ink_point, v_relative, base.normal, ink_noise)
        : ashfx_ink(layers.ink, paint, v_ink_point, v_relative, base.normal);
    if (SHADING == SHADING_CRYSTAL) {
        Base wet = Base(ink.color, base.alpha, ink.roughness, ink.normal, base.is_front);
        return mix(color, shaded(wet, shadow), ink.coverage);
    }
    // Ink and a plain base are lit in the same way, so their mixture is lit once, in place of the base.
    base.color = mix(base.color, ink.color, ink.coverage);
    base.roughness = mix(base.roughness, ink.roughness, ink.coverage);
    base.normal = ink.normal;
    return shaded(base, shadow);
}

// The color with coats of dirt, given that of the shaded base. The dirt becomes the base for any ink.
vec3 with_dirt(vec3 color, inout Base base, float shadow, float left) {
    const float MATTE = 0.9;
    vec4 dirt = ashfx_scratch_dirt(layers.scratch, left);
    vec3 dirty = shaded(Base(dirt.rgb, base.alpha, MATTE, base.normal, base.is_front), shadow);
    base.color = mix(base.color, dirt.rgb, dirt.a);
    base.roughness = mix(base.roughness, MATTE, dirt.a);
    return mix(color, dirty, dirt.a);
}

// How much of the cover is left: 1 untouched, 0 cleared.
float cover_left(bool is_front) {
    vec3 position = v_rest_position.xyz * centroid_correction();
    mat3x4 point = ashfx_scratch_point(layers.scratch, position, v_rest_normal, v_layer_uvs.zw * centroid_correction());
    return ashfx_scratch(scratch_mask, point, is_front);
}
