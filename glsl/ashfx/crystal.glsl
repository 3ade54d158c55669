// An opaque anime gem: two layers of shards that slide beneath the surface as the view moves.
//
//     AshfxFacet facet = ashfx_facet(crystal.facets, stone, position, normal);
//     AshfxCrystalSurface surface = ashfx_crystal(crystal, facet, color, to_eye);
//     vec3 lit = ashfx_crystal_lit(lights, surface, to_eye, shadow);
//
// All three take derivatives, so call them in uniform control flow, before any `discard`.
// Define ASHFX_CRYSTAL_DIRECT before the include to use the reference formula for the shards.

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
    // The share of the pixel that another facet covers.
    vec2 beyond;
};

#ifdef GL_FRAGMENT_SHADER

// The product of the two layers, seen along `view` in the facet's frame.
float ashfx_crystal_layers(AshfxCrystal crystal, vec2 uv, vec2 footprint, vec3 view, float ior) {
    // By Snell's law the refracted ray is along -(view.xy, sqrt(ior^2 - 1 + view.z^2)). The floor
    // bounds its slope at grazing angles.
    vec2 offset = -view.xy * inversesqrt(max(ior * ior - 1.0 + view.z * view.z, 0.09));
    vec4 p = uv.xyxy * crystal.scale + offset.xyxy * crystal.depth.xxyy;
#ifdef ASHFX_CRYSTAL_DIRECT
    vec2 layers = ashfx_shards_direct(p, crystal.angle);
#else
    vec2 layers = ashfx_shards(p, crystal.angle, footprint);
#endif
    return layers.x * layers.y;
}

// The crystal at a facet. `to_eye` is a unit vector in the space of the facet's frame, and `color`
// is the object's own, which the crystal's tint multiplies.
//
// Dispersion looks the shards up three times. A software device runs both sides of a branch, so
// there it pays to set `crystal.dispersion` to a constant 0 first.
AshfxCrystalSurface ashfx_crystal(AshfxCrystal crystal, AshfxFacet facet, vec3 color, vec3 to_eye) {
    vec3 view = to_eye * facet.frame;
    vec2 footprint = facet.footprint * max(crystal.scale.xz, crystal.scale.yw);
    vec3 layers = vec3(ashfx_crystal_layers(crystal, facet.uv, footprint, view, crystal.ior));
    if (crystal.dispersion > 0.0) {
        float spread = 0.5 * crystal.dispersion;
        layers.r = ashfx_crystal_layers(crystal, facet.uv, footprint, view, crystal.ior - spread);
        layers.b = ashfx_crystal_layers(crystal, facet.uv, footprint, view, crystal.ior + spread);
    }
    vec3 shards = crystal.strength * layers;
    float r0 = (crystal.ior - 1.0) / (crystal.ior + 1.0);
    float rim = mix(r0 * r0, 1.0, pow(clamp(1.0 - view.z, 1e-6, 1.0), crystal.rim_power));
    color *= crystal.tint;

    // Brilliance. Bands of light sweep over the facets as the stone turns.
    float band = abs(2.0 * fract(dot(view, vec3(0.7, 0.4, 1.9))) - 1.0);
    // The curves are convex, so shards that have faded to their mean need a lift to stay as bright.
    float faded = 1.0 - ashfx_shard_contrast(footprint.y);
    vec3 level = shards * (0.55 + 0.9 * band + 0.25 * faded);
    // Dark shards sink, and bright ones run to white.
    vec3 white = max(level - 0.8, 0.0);
    vec3 tinted_shards = mix(shards, level * (0.5 + 2.4 * level), crystal.brilliance);
    vec3 white_shards = 1.2 * white * white;
    // So does the rim, which the shards show through.
    float rim3 = rim * rim * rim;
    vec3 tinted_rim = mix(vec3(rim), (0.3 * rim + 4.0 * rim3) * (0.3 + 1.2 * level) + facet.ridge, crystal.brilliance);
    vec3 white_rim = 3.5 * rim3 * rim3 * (0.3 * rim3 + 1.1 * level) + 0.5 * facet.ridge;
    // The brighter a shard, the wider the angle from which it catches the light.
    float brilliant_alpha = 4.0 * crystal.roughness * layers.g * layers.g + 0.5 * max(layers.g - 0.4, 0.0);

    return AshfxCrystalSurface(
        color * tinted_shards + white_shards * crystal.brilliance,
        color * tinted_rim + white_rim * crystal.brilliance,
        facet.frame[2],
        min(mix(crystal.roughness, brilliant_alpha, crystal.brilliance), 1.0),
        facet.beyond);
}

// `ashfx_crystal_lit` with the light given term by term. `through` is the ambient light along the
// negated normal.
vec3 ashfx_crystal_lit(
    vec3 through, vec3 light_color, vec3 to_light, AshfxCrystalSurface surface, vec3 to_eye, float shadow
) {
    float highlight = min(ashfx_highlight(surface.normal, to_eye, to_light, surface.alpha), 10.0);
    vec3 body = surface.shards * (0.5 + 0.5 * shadow) + surface.rim;
    return ashfx_block_mix(body * through + light_color * (shadow * highlight), surface.beyond);
}

// The light that a crystal gives back: finite and not negative. `shadow` is 1 where lit.
vec3 ashfx_crystal_lit(AshfxLights lights, AshfxCrystalSurface surface, vec3 to_eye, float shadow) {
    vec3 through = ashfx_ambient(lights, -surface.normal);
    return ashfx_crystal_lit(through, lights.color, lights.to_light, surface, to_eye, shadow);
}

#endif
#endif
