// An opaque anime gem: two layers of shards that slide beneath the surface as the view moves.
//
//     AshfxFacet facet = ashfx_facet(crystal.facets, stone, position, normal);
//     AshfxCrystalSurface surface = ashfx_crystal(crystal, facet, color, to_eye);
//     vec3 lit = ashfx_crystal_lit(lights, surface, to_eye, shadow);
//
// All three take derivatives, so call them in uniform control flow, before any `discard`. In another
// stage, or with ASHFX_NO_DERIVATIVES, the first is `ashfx_facet_grad`, and none takes any.
// Define ASHFX_CRYSTAL_DIRECT before the include to leave the shards' edges hard.

#ifndef ASHFX_CRYSTAL_GLSL
#define ASHFX_CRYSTAL_GLSL

#include "facet.glsl"
#include "light.glsl"
#include "shards.glsl"

// `ashfx::crystal::CrystalParams`, in std140. `Crystal` documents the values.
struct AshfxCrystal {
    // Tiling times density: the first layer's in xy, and the second's in zw.
    vec4 scale;
    // Depth times density, by layer.
    vec2 depth;
    vec2 angle;
    vec3 tint;
    float ior;
    float dispersion;
    float strength;
    float rim_power;
    float roughness;
    float facets;
    float brilliance;
    // The fraction of light that is mirrored head on, which follows from `ior`.
    float reflectance;
};

// `ashfx::crystal::CrystalTables`, in std140: where the tables of a crystal's two layers are.
struct AshfxCrystalTables {
    AshfxShardTable first;
    AshfxShardTable second;
};

// A deferred host stores `ashfx_block_mix(shards + rim, beyond)` as the color, and lights it with
// the ambient light along the negated normal.
struct AshfxCrystalSurface {
    // The part of the color that shadow halves.
    vec3 shards;
    // The part that it leaves alone.
    vec3 rim;
    vec3 normal;
    // The width of the highlight's lobe: the square of a glTF roughness.
    float alpha;
    // The fraction of the pixel that another facet covers.
    vec2 beyond;
};

// Where the line of sight meets each layer, in cells: the first in xy, and the second in zw. `view`
// is towards the eye, in the facet's frame.
vec4 ashfx_crystal_points_(AshfxCrystal crystal, AshfxFacet facet, vec3 view, float ior) {
    // By Snell's law the refracted ray is along -(view.xy, sqrt(ior^2 - 1 + view.z^2)). This floor
    // on the square bounds its slope at grazing angles. `Crystal::reach` relies on it.
    const float LEAST_SQUARE = 0.09;
    vec2 offset = -view.xy * inversesqrt(max(ior * ior - 1.0 + view.z * view.z, LEAST_SQUARE));
    return facet.uv.xyxy * crystal.scale + offset.xyxy * crystal.depth.xxyy;
}

// The width of a pixel in the cells of each layer.
vec2 ashfx_crystal_footprints_(AshfxCrystal crystal, AshfxFacet facet) {
    return facet.footprint * max(crystal.scale.xz, crystal.scale.yw);
}

// The surface, given the product of the two layers' values for red, green and blue light.
AshfxCrystalSurface ashfx_crystal_surface_(AshfxCrystal crystal, AshfxFacet facet, vec3 color, vec3 view, vec3 layers) {
    // Brilliance is not physical. Its curves are polynomials whose factors were chosen by eye.
    // Bands of light sweep over the facets along this direction as the stone turns.
    const vec3 BANDS = vec3(0.7, 0.4, 1.9);
    // One band also lies across the stone's width, as a zigzag of this frequency and height. It starts with this
    // slope and then fades, so a large flat face breaks into planes of light, like inner faces that show through.
    const float ZIGZAGS = 0.7, ZIGZAG_HEIGHT = 1.7, BAND_SLOPE = 80.0;
    // On a distant stone that edge would shimmer, so it softens to this slope as the shards fade.
    const float FADED_SLOPE = 4.0;
    // A band rises to this. Its square adds to every shard's brightness, so that it shows over dark ones too.
    const float BAND_PEAK = 0.7;
    // A shard's brightness is its value times the band plus this, less what the second factor takes at full
    // contrast. The curves are convex, so shards that have faded to their mean need that lift.
    const float BRIGHTNESS_FADED = 0.58, BRIGHTNESS_CONTRAST = 0.15;
    // The linear and square factors of a shard's color. Dark shards sink, and bright ones glow.
    const vec2 GLOW = vec2(0.5, 2.4);
    // Above this brightness a shard runs to white, by the square of WHITE_GAIN times the excess.
    const float WHITE_BRIGHTNESS = 0.8, WHITE_GAIN = 1.1;
    // The linear and cubic factors of the rim's color, and how much the shards show through it.
    const vec2 RIM = vec2(0.3, 4.0), RIM_BY_BRIGHTNESS = vec2(0.3, 1.2);
    // The rim's outermost part runs to white too, as do the ridges between facets.
    const float WHITE_RIDGE = 0.5;
    const vec2 WHITE_RIM = vec2(1.05, 3.85);
    // The brighter a shard, the wider the angle from which it catches the light. Those above
    // GLINT_VALUE do so on a polished stone too.
    const float LOBE_GAIN = 4.0, GLINT_VALUE = 0.4, GLINT_GAIN = 0.5;

    vec3 shards = crystal.strength * layers;
    // A coarse facet can turn away from the eye where the surface does not, and would be all rim.
    const float LEAST_FACING = 0.85;
    float facing = max(view.z, LEAST_FACING * dot(view, facet.surface));
    float rim = mix(crystal.reflectance, 1.0, pow(clamp(1.0 - facing, 1e-6, 1.0), crystal.rim_power));
    color *= crystal.tint;

    float contrast = ashfx_shard_contrast_(ashfx_crystal_footprints_(crystal, facet).y);
    float across = facet.uv.y + ZIGZAG_HEIGHT * abs(fract(ZIGZAGS * facet.uv.x) - 0.5);
    float phase = fract(across + BANDS.x * view.x + BANDS.y * view.y + BANDS.z * view.z);
    float band = min((FADED_SLOPE + BAND_SLOPE * contrast) * phase, BAND_PEAK - BAND_PEAK * phase);
    vec3 brightness = shards * (band + (BRIGHTNESS_FADED - BRIGHTNESS_CONTRAST * contrast)) + band * band;
    vec3 excess = max(WHITE_GAIN * brightness - WHITE_GAIN * WHITE_BRIGHTNESS, 0.0);
    vec3 tinted_shards = mix(shards, brightness * (GLOW.x + GLOW.y * brightness), crystal.brilliance);
    vec3 white_shards = excess * excess;

    float rim3 = rim * rim * rim;
    vec3 bright_rim = dot(RIM, vec2(rim, rim3)) * (RIM_BY_BRIGHTNESS.x + RIM_BY_BRIGHTNESS.y * brightness) + facet.ridge;
    vec3 tinted_rim = mix(vec3(rim), bright_rim, crystal.brilliance);
    vec3 white_rim = rim3 * rim3 * (WHITE_RIM.x * rim3 + WHITE_RIM.y * brightness) + WHITE_RIDGE * facet.ridge;
    float lobe = LOBE_GAIN * crystal.roughness * layers.g * layers.g + GLINT_GAIN * max(layers.g - GLINT_VALUE, 0.0);

    return AshfxCrystalSurface(
        color * tinted_shards + white_shards * crystal.brilliance,
        color * tinted_rim + white_rim * crystal.brilliance,
        facet.frame[2],
        min(mix(crystal.roughness, lobe, crystal.brilliance), 1.0),
        facet.beyond);
}

// The product of the two layers' values, by arithmetic.
float ashfx_crystal_layers_(AshfxCrystal crystal, AshfxFacet facet, vec3 view, float ior) {
    vec4 p = ashfx_crystal_points_(crystal, facet, view, ior);
#ifdef ASHFX_CRYSTAL_DIRECT
    return ashfx_shards_direct(p.xy, crystal.angle.x) * ashfx_shards_direct(p.zw, crystal.angle.y);
#else
    vec2 footprints = ashfx_crystal_footprints_(crystal, facet);
    return ashfx_shards_(p.xy, crystal.angle.x, footprints.x, facet.can_jump)
        * ashfx_shards_(p.zw, crystal.angle.y, footprints.y, facet.can_jump);
#endif
}

// The same, from tables.
float ashfx_crystal_layers_(
    AshfxCrystal crystal, AshfxFacet facet, vec3 view, float ior, ASHFX_ARRAY_(image), AshfxCrystalTables tables
) {
    vec4 p = ashfx_crystal_points_(crystal, facet, view, ior);
    vec2 footprints = ashfx_crystal_footprints_(crystal, facet);
    return ashfx_shards_(p.xy, ASHFX_PASS_(image), tables.first, footprints.x, facet.can_jump)
        * ashfx_shards_(p.zw, ASHFX_PASS_(image), tables.second, footprints.y, facet.can_jump);
}

// The crystal at a facet. `to_eye` is a unit vector in the space of the facet's frame, and `color`
// is the object's own, which the crystal's tint multiplies.
//
// Dispersion looks the shards up three times. A shader that never needs it is smaller if it sets
// `crystal.dispersion` to a constant 0 first.
AshfxCrystalSurface ashfx_crystal(AshfxCrystal crystal, AshfxFacet facet, vec3 color, vec3 to_eye) {
    vec3 view = to_eye * facet.frame;
    vec3 layers = vec3(ashfx_crystal_layers_(crystal, facet, view, crystal.ior));
    if (crystal.dispersion > 0.0) {
        layers.r = ashfx_crystal_layers_(crystal, facet, view, crystal.ior - 0.5 * crystal.dispersion);
        layers.b = ashfx_crystal_layers_(crystal, facet, view, crystal.ior + 0.5 * crystal.dispersion);
    }
    return ashfx_crystal_surface_(crystal, facet, color, view, layers);
}

// The same picture, faster. `image` and `tables` come from `ashfx::crystal::ShardTables`, and the
// facet is one of a stone: tables do not reach as far as a mesh's own UVs may.
AshfxCrystalSurface ashfx_crystal(
    AshfxCrystal crystal, AshfxFacet facet, vec3 color, vec3 to_eye, ASHFX_ARRAY_(image), AshfxCrystalTables tables
) {
    vec3 view = to_eye * facet.frame;
    vec3 layers = vec3(ashfx_crystal_layers_(crystal, facet, view, crystal.ior, ASHFX_PASS_(image), tables));
    if (crystal.dispersion > 0.0) {
        layers.r = ashfx_crystal_layers_(crystal, facet, view, crystal.ior - 0.5 * crystal.dispersion, ASHFX_PASS_(image), tables);
        layers.b = ashfx_crystal_layers_(crystal, facet, view, crystal.ior + 0.5 * crystal.dispersion, ASHFX_PASS_(image), tables);
    }
    return ashfx_crystal_surface_(crystal, facet, color, view, layers);
}

// `ashfx_crystal_lit` with the light given term by term. `through` is the ambient light along the
// negated normal.
vec3 ashfx_crystal_lit(
    vec3 through, vec3 light_color, vec3 to_light, AshfxCrystalSurface surface, vec3 to_eye, float shadow
) {
    // A polished shard would otherwise flare without bound in an HDR target.
    const float BRIGHTEST = 10.0;
    float highlight = min(ashfx_highlight_(surface.normal, to_eye, to_light, surface.alpha), BRIGHTEST);
    vec3 body = surface.shards * (0.5 + 0.5 * shadow) + surface.rim;
    return ashfx_block_mix(body * through + light_color * (shadow * highlight), surface.beyond);
}

// The light that a crystal reflects: finite and not negative. `shadow` is 1 where lit.
vec3 ashfx_crystal_lit(AshfxLights lights, AshfxCrystalSurface surface, vec3 to_eye, float shadow) {
    vec3 through = ashfx_ambient(lights, -surface.normal);
    return ashfx_crystal_lit(through, lights.color, lights.to_light, surface, to_eye, shadow);
}

#endif
