// Panels: the printed fill and the brushed border.
//
// Points are in the panel's plane, in world units from its middle. `per_pixel` holds their screen
// derivatives in x and in y. `ashfx/mask.glsl` supplies both, along with these parameters.

#ifndef ASHFX_PANEL_GLSL
#define ASHFX_PANEL_GLSL

#include "coverage.glsl"
#include "options.glsl"

const float ASHFX_TAU = 6.28318531;

const uint ASHFX_PATTERN_NONE = 0u;
const uint ASHFX_PATTERN_HALFTONE = 1u;
const uint ASHFX_PATTERN_SPEED_LINES = 2u;

struct AshfxPanel {
    // Between homogeneous points.
    ASHFX_MATRIX_(3, 3) plane_from_pixel;
    vec3 fill_color;
    uint pattern;
    vec3 pattern_color;
    uint pattern_seed;
    // Halftone: the tone's slope, the tone in the middle, and the spacing.
    // Speed lines: the focus, the clear radius, and the count.
    vec4 pattern_values;
    vec3 border_color;
    float border_width;
    vec2 size;
    float brush;
};

// The width of a pixel along the unit vector `direction`.
float ashfx_pixel_along_(vec2 direction, mat2 per_pixel) {
    return length(direction * per_pixel);
}

// A screen of dots is turned by 45 degrees, as in print.
const mat2 ASHFX_SCREEN_TURN = mat2(0.70710678, 0.70710678, -0.70710678, 0.70710678);

// How much of a pixel the dots at whole coordinates cover. `pixel` is its width.
float ashfx_dots_(vec2 cell, float radius, float pixel) {
    float dots = min(ashfx_coverage_(radius - distance(cell, round(cell)), pixel), 2.0 * radius / pixel);
    // Dots under a few pixels across give way to their mean, which does not shimmer.
    return mix(dots, min(3.14159265 * radius * radius, 1.0), smoothstep(0.25, 0.5, pixel));
}

// How much of a pixel a panel's dots cover.
float ashfx_halftone_(AshfxPanel panel, vec2 point, mat2 per_pixel) {
    float spacing = panel.pattern_values.w;
    vec2 cell = ASHFX_SCREEN_TURN * point / spacing;
    // A dot is sized by the tone at its center, so it stays round.
    vec2 center = round(cell) * ASHFX_SCREEN_TURN * spacing;
    float tone = clamp(dot(panel.pattern_values.xy, center) + panel.pattern_values.z, 0.0, 1.0);
    return ashfx_dots_(cell, 0.75 * tone, max(max(length(per_pixel[0]), length(per_pixel[1])) / spacing, 1e-30));
}

// Three numbers in [0, 1) for one speed line.
vec3 ashfx_line_shape_(uint line, uint seed) {
    uint x = (line + seed) * 0x9e3779b9u;
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return vec3((uvec3(x) >> uvec3(2, 12, 22)) & 1023u) / 1024.0;
}

// How much of a pixel the speed lines cover. Each is a thin wedge within its own sector.
float ashfx_speed_lines_(AshfxPanel panel, vec2 point, mat2 per_pixel) {
    float count = panel.pattern_values.w;
    float reach = 0.5 * length(panel.size);
    vec2 offset = point - panel.pattern_values.xy + vec2(1e-7 * reach, 0.0);
    float radius = length(offset);
    float sector = min((atan(offset.y, offset.x) / ASHFX_TAU + 0.5) * count, count - 1e-3);
    vec3 shape = ashfx_line_shape_(uint(sector), panel.pattern_seed);

    float tip = panel.pattern_values.z + 0.4 * shape.x * shape.x;
    float widest = mix(0.08, 0.4, shape.y * shape.y);
    float half_width = widest * clamp((radius / reach - tip) / 0.5, 0.0, 1.0);
    float middle = 0.5 + (shape.z - 0.5) * (0.8 - 2.0 * widest);
    float pixel = ashfx_pixel_along_(vec2(-offset.y, offset.x) / radius, per_pixel) * count / (ASHFX_TAU * radius);
    float inside = half_width - abs(fract(sector) - middle);
    return min(ashfx_coverage_(inside, pixel), 2.0 * half_width / max(pixel, 1e-30));
}

// How much of a pixel `panel.pattern_color` covers. `pattern` is `panel.pattern`, or a constant.
float ashfx_pattern_coverage_(AshfxPanel panel, uint pattern, vec2 point, mat2 per_pixel) {
    return pattern == ASHFX_PATTERN_HALFTONE ? ashfx_halftone_(panel, point, per_pixel)
        : pattern == ASHFX_PATTERN_SPEED_LINES ? ashfx_speed_lines_(panel, point, per_pixel) : 0.0;
}

// How much of a pixel the border along one edge covers. `ends` holds the edge's two corners, and
// `phases` the phases of the brush's two waves at each, in turns.
float ashfx_border_coverage_(AshfxPanel panel, vec4 ends, vec4 phases, vec2 point, mat2 per_pixel) {
    vec2 edge = ends.zw - ends.xy;
    float along = clamp(dot(point - ends.xy, edge) / dot(edge, edge), 0.0, 1.0);
    vec2 turns = mix(phases.xy, phases.zw, along);
    // Vulkan gives the precision of `sin` only within half a turn of 0.
    float swell = dot(sin(ASHFX_TAU * (turns - round(turns))), vec2(0.7, 0.3));
    vec2 offset = point - ends.xy - edge * along;
    float distance = length(offset);
    float pixel = ashfx_pixel_along_(offset / max(distance, 1e-30), per_pixel);
    return ashfx_coverage_(panel.border_width * (1.0 + panel.brush * swell) - distance, pixel);
}

#endif
