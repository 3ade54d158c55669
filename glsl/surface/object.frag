#version 450

// The built-in material: masks (panel, cut), then a base (unlit, lit, crystal), then layers (ink, scratch).
//
// Discarding costs early depth tests even where it is switched off, so it has modules of its own.
// DEPTH discards too, and writes no color. For LAYERS and CRYSTAL, see varyings.glsl.

// variant: LAYERS
// variant: CRYSTAL
// variant: LAYERS.CRYSTAL
// variant: DISCARD
// variant: DISCARD.LAYERS
// variant: DISCARD.CRYSTAL
// variant: DISCARD.LAYERS.CRYSTAL
// variant: DEPTH.LAYERS

#include "shade.glsl"
#include "effects.glsl"

#include <ashfx/ink.glsl>

layout(set = 2, binding = 2) uniform sampler2D back_texture;
layout(set = 2, binding = 3) uniform sampler2D ink_atlas;
layout(set = 2, binding = 4) uniform sampler2D ink_noise;
layout(set = 2, binding = 5) uniform sampler2D scratch_mask;

#define VARYING in
#include "varyings.glsl"

// The color of the side that is seen, and whether it survives its alpha cut-off.
vec4 skin(bool is_front) {
    bool is_back = BACK_SKIN && !is_front;
    vec2 uv = vec2(v_spare_x, v_spare_y);
    vec4 side = is_back ? object.back : object.front;
    vec4 texel = TEXTURED ? texture(front_texture, uv) : vec4(1.0);
    if (VERTEX_COLORS) {
        texel.rgb *= v_color;
    }
    if (BACK_SKIN) {
        vec4 back_texel = TEXTURED ? texture(back_texture, uv) : vec4(1.0);
        texel = is_back ? back_texel : texel;
    }
    return vec4(side.rgb * texel.rgb, texel.a >= side.a);
}

AshfxInkSurface ink_layer(vec3 normal) {
    AshfxInkSample paint = INK == INK_ATLAS
        ? ashfx_ink_atlas(ink_atlas, v_ink.xy, v_ink_centroid.xy / v_ink_centroid.z)
        : ashfx_ink_vertex(v_ink);
    return INK_NOISE_IMAGE
        ? ashfx_ink(effects.ink, paint, v_ink_point, v_relative, normal, ink_noise)
        : ashfx_ink(effects.ink, paint, v_ink_point, v_relative, normal);
}

// The ambient light's first band along the normal, which is `v_normal * normal_scale` unless a layer bends it.
vec3 ambient_along(vec3 normal, float normal_scale) {
    return HAS_LAYERS ? ashfx_ambient_odd(view.lights, normal) : v_ambient_along_normal.xyz * normal_scale;
}

vec3 lit(vec3 color, float roughness, vec3 normal, float normal_scale, float shadow) {
    vec3 way = way_to_eye(v_relative);
    float scale = inversesqrt(dot(way, way));
    vec3 along_eye = SPARE_IS_AMBIENT
        ? vec3(v_spare_x, v_spare_y, v_ambient_along_normal.w)
        : ashfx_ambient_odd(view.lights, way);
    AshfxAmbient ambient = AshfxAmbient(v_ambient_even, ambient_along(normal, normal_scale), along_eye * scale);
    return ashfx_lit(view.lights, ambient, color, roughness, normal, way * scale, shadow);
}

vec3 crystal_base(vec3 color, bool is_front, float shadow) {
    AshfxCrystal crystal = effects.crystal;
    if (!HAS_LAYERS) {
        mat4 c = v_crystal;
        crystal = AshfxCrystal(
            c[0], c[1].xy, c[1].zw, c[2].rgb, c[2].w, crystal.dispersion, c[3].x, c[3].y, c[3].z, crystal.facets, c[3].w);
    }
    crystal.dispersion = DISPERSES ? crystal.dispersion : 0.0;
    AshfxFacet facet = FLAT_SHADED
        ? ashfx_facet(mat3(1.0), v_stone_position.xy)
        : ashfx_facet(crystal.facets, v_stone_position, v_stone_normal);
    float side = is_front ? 1.0 : -1.0;
    facet.frame[2] *= side;
    vec3 through = max(v_ambient_even - ambient_along(v_normal * side, side), 0.0);
    vec3 to_eye = ashfx_facet_unit(v_stone_to_eye);
    AshfxCrystalSurface surface = ashfx_crystal(crystal, facet, color, to_eye);
    vec3 light_color = HAS_LAYERS ? view.lights.color : v_light_color;
    return ashfx_crystal_lit(through, light_color, v_stone_to_light, surface, to_eye, shadow);
}

vec3 shade(vec3 color, vec3 normal, float normal_scale, bool is_front) {
    AshfxInkSurface ink = AshfxInkSurface(color, 0.0, normal, 0.0);
    if (INK != INK_NONE) {
        ink = ink_layer(normal);
    }
    vec3 inked = INK != INK_NONE ? mix(color, ink.color, ink.coverage) : color;
    if (SHADING == SHADING_UNLIT) {
        return inked;
    }

    float shadow = shadow_at(v_relative, normal);
    if (!IS_CRYSTAL) {
        float roughness = INK != INK_NONE ? mix(object.roughness, ink.roughness, ink.coverage) : object.roughness;
        return lit(inked, roughness, ink.normal, normal_scale, shadow);
    }
    vec3 stone = crystal_base(color, is_front, shadow);
    if (INK == INK_NONE) {
        return stone;
    }
    return mix(stone, lit(ink.color, ink.roughness, ink.normal, normal_scale, shadow), ink.coverage);
}

bool is_kept(float alpha) {
    // Within half a step of eight bits.
    bool is_opaque = alpha > 0.998, is_clear = alpha < 0.002;
    return ALPHA == ALPHA_OPAQUE ? is_opaque
        : ALPHA == ALPHA_TRANSLUCENT ? !is_opaque && !is_clear
        : ALPHA == ALPHA_VISIBLE ? !is_clear
        : ALPHA == ALPHA_CASTING ? alpha >= 0.5 : true;
}

void main() {
    bool is_front = !TWO_SIDED || gl_FrontFacing == (object.winding > 0.0);
    float normal_scale = inversesqrt(max(dot(v_normal, v_normal), 1e-30)) * (is_front ? 1.0 : -1.0);
    vec3 normal = v_normal * normal_scale;
    vec4 base = skin(is_front);
    float alpha = ALPHA == ALPHA_ALL ? 1.0 : base.a * object.opacity;
    if (SCRATCHED) {
        alpha *= ashfx_scratch(scratch_mask, v_scratch_point, is_front);
    }

    if (SHADING != SHADING_NONE) {
        vec3 color = shade(base.rgb, normal, normal_scale, is_front);
        if (EDGE) {
            color = ashfx_with_edge(color, v_relative, normal);
        }
        write(color, ALPHA == ALPHA_OPAQUE ? 1.0 : alpha);
    }

#if defined(DISCARD) || defined(DEPTH)
    uint samples = PLANES != 0u || SPHERE || PANEL ? ashfx_mask_samples() : ASHFX_ALL_SAMPLES;
    ashfx_keep(is_kept(alpha) ? samples : 0u);
#endif
}
