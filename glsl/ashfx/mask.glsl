// For fragment stages: the mask of a draw, and the surfaces of caps, fills and borders.
//
// All of it works from gl_FragCoord, so it needs nothing from the vertex stage. The functions take
// derivatives: call them in uniform control flow, before any `discard`. See `ashfx/mask_set.glsl`
// for the set.

#ifndef ASHFX_MASK_GLSL
#define ASHFX_MASK_GLSL

#include "mask_set.glsl"

// A shader for a target with one sample can define this. It then does not write gl_SampleMask, which
// costs some GPUs their early depth tests.
#if defined(ASHFX_SINGLE_SAMPLE) && !defined(ASHFX_SAMPLES)
#define ASHFX_SAMPLES 1u
#endif

// A shader that knows these at compile time, or as specialization constants, can define them and
// lose the code that it does not need.
#ifndef ASHFX_SAMPLES
#define ASHFX_SAMPLES ashfx_draw.samples
#endif
#ifndef ASHFX_PLANE_COUNT
#define ASHFX_PLANE_COUNT ashfx_draw.cut.plane_count
#endif
#ifndef ASHFX_HAS_SPHERE
#define ASHFX_HAS_SPHERE (ashfx_draw.cut.sphere_side != 0.0)
#endif
#ifndef ASHFX_HAS_PANEL
#define ASHFX_HAS_PANEL true
#endif
#ifndef ASHFX_PATTERN
#define ASHFX_PATTERN ashfx_draw.panel.pattern
#endif

AshfxFragment ashfx_fragment_at_(float q) {
    return AshfxFragment(vec4(gl_FragCoord.xy, q, 1.0), vec2(dFdx(q), dFdy(q)), ASHFX_SAMPLES);
}

AshfxFragment ashfx_fragment_() {
    return ashfx_fragment_at_(dot(ashfx_draw.depth_row, gl_FragCoord));
}

// The fragment's position, minus `ashfx_draw.origin`.
vec3 ashfx_relative_position_(AshfxFragment fragment) {
    vec4 point = ashfx_draw.relative_from_screen * fragment.at;
    return point.xyz / point.w;
}

// The samples in any of the volumes in a range of the list.
uint ashfx_volume_samples_(uvec2 range, AshfxFragment fragment) {
    // In a pile of panels, one of the first few hides nearly every fragment.
    uint in_any = 0u, unused = 32u - min(fragment.samples, 32u);
    for (uint i = range.x; i < range.y && ~in_any << unused != 0u;) {
        uint end = i + 1u + uint(ashfx_list[i].x);
        uint in_all = ASHFX_ALL_SAMPLES;
        for (i++; i < end; i++) {
            in_all &= ashfx_half_space_(ashfx_list[i], fragment);
        }
        in_any |= in_all;
    }
    return in_any;
}

// The samples that the panels let through.
uint ashfx_panel_samples_(AshfxFragment fragment) {
    if (!ASHFX_HAS_PANEL) {
        return ASHFX_ALL_SAMPLES;
    }
    uvec2 openings = ashfx_draw.openings;
    uint shown = ashfx_volume_samples_(openings, fragment);
    shown = openings.x == openings.y ? ASHFX_ALL_SAMPLES : shown;
    return shown & ~ashfx_volume_samples_(ashfx_draw.occluders, fragment);
}

// The samples that the cut keeps.
uint ashfx_cut_samples_(AshfxFragment fragment) {
    uint kept = ASHFX_ALL_SAMPLES;
    for (uint i = 0u; i < ASHFX_PLANE_COUNT; i++) {
        kept &= ashfx_half_space_(ashfx_draw.cut.screen_planes[i], fragment);
    }
    if (ASHFX_HAS_SPHERE) {
        kept &= ashfx_sphere_samples_(ashfx_draw.cut, ashfx_draw.relative_from_screen, fragment);
    }
    return ashfx_draw.cut.complement != 0u ? ~kept : kept;
}

// Keeps only these samples of the fragment. It may discard, so it comes last in a shader. It is a
// macro, since a shader that merely names gl_SampleMask and never writes it has undefined coverage.
#ifdef ASHFX_SINGLE_SAMPLE
#define ashfx_keep(kept) do { \
        if (((kept) & 1u) == 0u) { \
            discard; \
        } \
    } while (false)
#else
#define ashfx_keep(kept) do { \
        uint ashfx_kept = kept; \
        gl_SampleMask[0] = int(ashfx_kept); \
        if (ashfx_kept << 32u - min(ASHFX_SAMPLES, 32u) == 0u) { \
            discard; \
        } \
    } while (false)
#endif

// The samples of an item's fragment that its panel and its cut show.
uint ashfx_mask_samples() {
    AshfxFragment fragment = ashfx_fragment_();
    return ashfx_panel_samples_(fragment) & ashfx_cut_samples_(fragment);
}

// The one call that the role `Masked` adds to a material, at the end of `main`.
#define ashfx_mask() ashfx_keep(ashfx_mask_samples())

// Lays the cut's edge line or glow over a lit color, in the roles `Masked` and `Clipped`.
vec3 ashfx_with_edge(vec3 color, vec3 relative, vec3 normal) {
    float pixel = max(length(dFdx(relative)), length(dFdy(relative)));
    float inside = ashfx_within_sphere_(ashfx_draw.cut, relative, normal);
    for (uint i = 0u; i < ashfx_draw.cut.plane_count; i++) {
        vec4 plane = ashfx_draw.cut.planes[i];
        inside = min(inside, ashfx_along_surface_(dot(plane, vec4(relative, 1.0)), plane.xyz, normal));
    }
    return mix(color, ashfx_draw.cut.edge_color, ashfx_edge_strength_(ashfx_draw.cut, inside, pixel));
}

// A point of a cap, for the host to light.
struct AshfxCap {
    // The world position minus `ashfx_draw.origin`.
    vec3 relative;
    // The position in the item's own space, for motion vectors. For caps that may share a draw, which
    // are those of a batch with a cutter in world space and no pattern, edge or anchor, it is the world position.
    vec3 on_object;
    vec3 normal;
    // The color without the hatch. Mix in `hatch_color` by `hatch`, after any texture.
    vec3 color;
    vec3 hatch_color;
    float hatch;
    // The cut's edge line. Mix in `edge_color` by `edge`, after lighting.
    vec3 edge_color;
    float edge;
    vec2 uv;
    // For gl_FragDepth, which only the role `CurvedCap` has to write.
    float depth;
    // For `ashfx_keep`.
    uint samples;
};

// The strength of the edge line at this pixel of a cap. See src/mask/edge_lines.rs for the list.
float ashfx_cap_edge_() {
    if (ashfx_draw.cut.tile_size == 0.0) {
        return 0.0;
    }
    vec2 place = max((gl_FragCoord.xy - ashfx_draw.cut.tile_origin) / ashfx_draw.cut.tile_size, 0.0);
    uvec2 tile = min(uvec2(place), ashfx_draw.cut.tile_counts - 1u);
    uint first = ashfx_draw.first_line;
    uvec2 range = first + uvec2(ashfx_list[first + tile.y * ashfx_draw.cut.tile_counts.x + tile.x].xy);
    // The width of the line that reaches farthest past this pixel, and the distance from its segment.
    vec2 best = vec2(0.0, 1.0);
    for (uint i = range.x; i < range.y; i += 2u) {
        vec4 ends = ashfx_list[i];
        vec2 widths = ashfx_list[i + 1u].xy, along = ends.zw - ends.xy, offset = gl_FragCoord.xy - ends.xy;
        float along_segment = clamp(dot(offset, along) / max(dot(along, along), 1e-12), 0.0, 1.0);
        vec2 line = vec2(mix(widths.x, widths.y, along_segment), distance(offset, along * along_segment));
        best = line.x - line.y > best.x - best.y ? line : best;
    }
    return ashfx_line_strength_(best.x, ashfx_draw.cut.edge_glow, best.y, 1.0);
}

AshfxCap ashfx_cap_at_(vec3 relative, vec3 normal, float depth, uint samples) {
    vec4 point = vec4(relative, 1.0);
    float stripe = dot(ashfx_draw.cut.hatch_axis, point);
    float hatch = ashfx_hatch_(ashfx_draw.cut, stripe, fwidth(stripe));
    vec2 uv = vec2(dot(ashfx_draw.cut.cap_u, point), dot(ashfx_draw.cut.cap_v, point));
    vec3 on_object = vec3(
        dot(ashfx_draw.cut.object_rows[0], point), dot(ashfx_draw.cut.object_rows[1], point),
        dot(ashfx_draw.cut.object_rows[2], point));
    return AshfxCap(
        relative, on_object, normal, ashfx_draw.cut.cap_color, ashfx_draw.cut.hatch_color, hatch,
        ashfx_draw.cut.edge_color, ashfx_cap_edge_(), uv, depth, samples);
}

// The surface in the role `Cap`.
AshfxCap ashfx_cap() {
    vec3 relative = ashfx_relative_position_(ashfx_fragment_());
    uint samples = ashfx_panel_samples_(ashfx_fragment_at_(dot(ashfx_draw.drawn_depth_row, gl_FragCoord)));
    return ashfx_cap_at_(relative, ashfx_draw.cut.cap_normal.xyz, gl_FragCoord.z, samples);
}

// 1 if depth grows towards the eye, and -1 if it falls.
float ashfx_depth_nearer_() {
    return sign((ashfx_draw.clip_from_relative * ashfx_draw.eye).z * ashfx_draw.depth_range.y);
}

// The depth buffer's value for a z in normalized device coordinates.
float ashfx_depth_of_(float z) {
    return ashfx_draw.depth_range.x + ashfx_draw.depth_range.y * clamp(z, 0.0, 1.0);
}

// A linear function of clip space that is positive on the eye's side of the near plane.
float ashfx_before_near_plane_(vec4 clip) {
    // No branch: lavapipe 22.3 crashes on one that depends only on a host's third or later uniform buffer.
    return mix(clip.z - clip.w, -clip.z, (ashfx_draw.clip_from_relative * ashfx_draw.eye).z < 0.0);
}

// The samples at which a point lies in the unit ball. The point is taken to be linear across the pixel.
uint ashfx_in_unit_ball_(vec3 point) {
    mat2x3 per_pixel = mat2x3(dFdx(point), dFdy(point));
    return ashfx_not_negative_(1.0 - dot(point, point), -2.0 * point * per_pixel, -transpose(per_pixel) * per_pixel, ASHFX_SAMPLES);
}

// The surface in the role `CurvedCap`: where the line of sight enters the kept side of the sphere.
// If that is nearer than the near plane, it has that plane's depth, and panels mask it there.
AshfxCap ashfx_curved_cap() {
    vec4 sphere = ashfx_draw.cut.sphere;
    float side = ashfx_draw.cut.sphere_side;
    vec4 eye = ashfx_draw.eye;
    vec3 on_ray = ashfx_relative_position_(ashfx_fragment_());
    vec3 direction = normalize(on_ray * eye.w - eye.xyz);

    // In radii from the center, by way of the ray's nearest point, which loses least precision.
    vec3 start = (on_ray - sphere.xyz) / sphere.w;
    vec3 nearest = start - direction * dot(start, direction);
    float room = 1.0 - dot(nearest, nearest);
    vec3 outward = nearest - direction * side * sqrt(max(room, 0.0));
    vec3 relative = sphere.xyz + outward * sphere.w;

    vec4 clip = ashfx_draw.clip_from_relative * vec4(relative, 1.0);
    float depth = ashfx_depth_of_(clip.z / clip.w);
    float q = eye.w != 0.0 ? 1.0 / clip.w : dot(ashfx_draw.depth_range, vec2(1.0, clip.z / clip.w));
    bool is_too_near = ashfx_before_near_plane_(clip) > 0.0;
    q = mix(q, dot(ashfx_draw.drawn_depth_row, gl_FragCoord), is_too_near);
    uint samples = ashfx_in_unit_ball_(nearest) & ashfx_panel_samples_(ashfx_fragment_at_(q));
    vec4 halfway = ashfx_draw.clip_from_relative * vec4(sphere.xyz + nearest * sphere.w, 1.0);
    if (ASHFX_SAMPLES > 1u && side < 0.0) {
        // All samples share one depth. Where the sphere is removed, use that of the nearest sample, or
        // the far face of a thin wall would show through. The slope is infinite at the sphere's
        // silhouette, so stop halfway along the line of sight through the sphere.
        float room_in_depth = abs(ashfx_depth_of_(halfway.z / max(halfway.w, 1e-30)) - depth);
        depth += ashfx_depth_nearer_() * min(0.5 * fwidth(depth), room_in_depth);
    }
    // A line of sight leaves a kept ball again. If it is halfway through by the near plane, the cap
    // shows only where that plane is still within the ball.
    float lead = ashfx_before_near_plane_(halfway);
    float rate = ashfx_before_near_plane_(ashfx_draw.clip_from_relative * vec4(direction * sphere.w, 0.0));
    uint still_inside = ashfx_in_unit_ball_(nearest - direction * lead / rate);
    samples &= all(bvec2(side > 0.0, lead > 0.0)) ? still_inside : ASHFX_ALL_SAMPLES;
    bool in_range = is_too_near ? clip.w > 0.0 : clip.z >= 0.0 && clip.z <= clip.w;
    return ashfx_cap_at_(relative, normalize(outward) * side, depth, in_range ? samples : 0u);
}

// A point of a panel's fill, back or border. These are printed, and want no lighting.
struct AshfxFill {
    // The position on the panel's plane, minus `ashfx_draw.origin`.
    vec3 relative;
    // The color of the paper. Mix in `ink_color` by `ink`, after any texture.
    vec3 color;
    // The pattern in the role `Fill`; in the role `Border`, the color and alpha to blend with.
    vec3 ink_color;
    float ink;
    // From (0, 0) at the top left of the panel's bounding rectangle to (1, 1).
    vec2 uv;
    // For `ashfx_keep`.
    uint samples;
};

// The fill without its pattern. It also gives the fragment's point in the panel's plane, and its derivatives.
AshfxFill ashfx_paper_(out vec2 point, out mat2 per_pixel) {
    vec3 pixel = vec3(gl_FragCoord.xy, 1.0);
    AshfxFragment fragment = ashfx_fragment_at_(dot(ashfx_draw.depth_row.xyw, pixel));
    vec3 projected = ashfx_draw.panel.plane_from_pixel * pixel;
    point = projected.xy / projected.z;
    per_pixel = mat2(dFdx(point), dFdy(point));
    vec2 uv = 0.5 + vec2(point.x, -point.y) / ashfx_draw.panel.size;
    vec3 color = ashfx_draw.panel.fill_color;
    return AshfxFill(ashfx_relative_position_(fragment), color, color, 0.0, uv, ashfx_panel_samples_(fragment));
}

// The surface in the role `Fill`.
AshfxFill ashfx_fill() {
    vec2 point;
    mat2 per_pixel;
    AshfxFill fill = ashfx_paper_(point, per_pixel);
    if (ASHFX_PATTERN != ASHFX_PATTERN_NONE) {
        fill.ink_color = ashfx_draw.panel.pattern_color;
        fill.ink = ashfx_pattern_coverage_(ashfx_draw.panel, ASHFX_PATTERN, point, per_pixel);
    }
    return fill;
}

// The surface in the role `Border`.
AshfxFill ashfx_border() {
    vec2 point;
    mat2 per_pixel;
    AshfxFill fill = ashfx_paper_(point, per_pixel);
    fill.ink_color = ashfx_draw.panel.border_color;
    uint line = ashfx_draw.first_line + 2u * uint(1.0 / gl_FragCoord.w - 0.5);
    fill.ink = ashfx_border_coverage_(ashfx_draw.panel, ashfx_list[line], ashfx_list[line + 1u], point, per_pixel);
    return fill;
}

#endif
