// How light acts on a point, be it of an object or of its cap: shadows, toon bands and crystal.

layout(set = 1, binding = 1) uniform sampler2DArrayShadow shadow_map;
layout(set = 1, binding = 5) uniform sampler2DArray shard_tables;

// How much of the main light reaches a point of the world.
float world_shadow_at(vec3 relative, vec3 normal) {
    float shadow = 1.0;
    if (SHADOWED) {
        ashfx_shadow(shadow, view.lights, shadow_map, relative, normal);
    }
    return shadow;
}

// The same for an object. Content behind its panel's plane takes none of the world's shadows.
float shadow_at(vec3 relative, vec3 normal) {
    float shadow = world_shadow_at(relative, normal);
    return SHADOWED && PANEL && dot(draw.panel_plane, vec4(relative, 1.0)) < 0.0 ? 1.0 : shadow;
}

// An anti-aliased step: the fraction of this pixel in which `value` is above `threshold`.
float past(float threshold, float value) {
    return ashfx_coverage_(value - threshold, fwidth(value));
}

// How much of this pixel a screen of dots covers. Their radius is a fraction of their spacing.
float halftone_dots(float radius) {
    vec2 cell = ASHFX_SCREEN_TURN * gl_FragCoord.xy / max(draw.halftone, 1e-3);
    return ashfx_dots_(cell, radius, 1.0 / max(draw.halftone, 1e-3)) * float(draw.halftone > 0.0);
}

vec3 toon(vec3 color, float roughness, vec3 normal, vec3 to_eye, float shadow, float occlusion) {
    // Light that only grazes counts as shade, which keeps the edge clear of a shadow map's errors.
    const float SHADE = 0.12;
    // The dots' brightness, and their radius where the shade begins and where it is deepest.
    const float DOT_TONE = 0.5;
    const vec2 DOT_RADII = vec2(0.2, 0.42);
    // A crisp spot shows where the highlight exceeds SPOT_THRESHOLD, and adds SPOT times the light's color.
    const float SPOT_THRESHOLD = 0.2, SPOT = 0.7;

    float facing = dot(normal, view.lights.to_light);
    float steps = draw.bands - 1.0;
    // Each whole number is the border of a band. A shadow's soft edge is cut off at its middle.
    float tone = (facing - SHADE) / (1.0 - SHADE) * steps;
    float border = clamp(round(tone), 0.0, steps - 1.0);
    float reached = SHADOWED ? past(0.5, shadow) : 1.0;
    float band = (border + ashfx_coverage_(tone - border, fwidth(tone))) * reached;
    float lit = min(band, 1.0);

    float dots = halftone_dots(mix(DOT_RADII.x, DOT_RADII.y, clamp(SHADE - facing, 0.0, 1.0)));
    vec3 ambient = view.lights.ambient_mean * (occlusion * mix(1.0, DOT_TONE, dots * (1.0 - lit)));
    float highlight = ASHFX_REFLECTANCE * ashfx_highlight_(normal, to_eye, view.lights.to_light, ashfx_lobe_width_(roughness));
    float spot = past(log(SPOT_THRESHOLD), log(highlight)) * lit;
    return color * (ambient + view.lights.color * (band / steps)) + view.lights.color * (SPOT * spot);
}

// `through` is the ambient light from behind. The facet and both directions are in the same space.
vec3 lit_crystal(CrystalObject object, AshfxFacet facet, vec3 color, vec3 through, vec3 to_eye, vec3 to_light, float shadow) {
    object.crystal.dispersion = DISPERSES ? object.crystal.dispersion : 0.0;
    AshfxCrystalSurface surface = SHARDS != SHARDS_COMPUTED
        ? ashfx_crystal(object.crystal, facet, color, to_eye, shard_tables, object.tables)
        : ashfx_crystal(object.crystal, facet, color, to_eye);
    return ashfx_crystal_lit(through, view.lights.color, to_light, surface, to_eye, shadow);
}
