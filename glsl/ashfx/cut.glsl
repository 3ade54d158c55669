// Cuts: what is kept, the line along the edge, and the look of a cap.
//
// Positions are relative to the origin of the view, which `ashfx/mask.glsl` supplies along with
// these parameters. Nothing here takes a derivative.

#ifndef ASHFX_CUT_GLSL
#define ASHFX_CUT_GLSL

#include "coverage.glsl"

// What is kept is the intersection of the planes' positive sides and one side of the sphere, or
// the complement of that.
struct AshfxCut {
    vec4 planes[6];
    vec4 screen_planes[6];
    // Center and radius.
    vec4 sphere;
    uint plane_count;
    // 1 for the inside, -1 for the outside, 0 for no sphere.
    float sphere_side;
    uint complement;
    float edge_width;
    vec3 edge_color;
    float edge_glow;
    vec3 cap_color;
    float hatch_weight;
    vec3 hatch_color;
    // The side of the tiles that hold the edge line around the cap, in pixels, or 0 for no line.
    float tile_size;
    vec4 cap_normal;
    // Linear functions of a position: texture coordinates, and the count of hatch lines.
    vec4 cap_u;
    vec4 cap_v;
    vec4 hatch_axis;
    // The same for the position on the object.
    vec4 object_rows[3];
    vec2 tile_origin;
    uvec2 tile_counts;
};

// The samples on the cut's side of its sphere.
uint ashfx_sphere_samples_(AshfxCut cut, mat4 relative_from_screen, AshfxFragment fragment) {
    // A homogeneous point p is inside where (w r)^2 - |xyz - w c|^2 is positive. Its columns here
    // are that at the pixel's center, and its change per pixel in x and in y.
    mat3x4 point = relative_from_screen
        * mat3x4(fragment.at, vec4(1.0, 0.0, fragment.slope.x, 0.0), vec4(0.0, 1.0, fragment.slope.y, 0.0));
    vec3 w = vec3(point[0].w, point[1].w, point[2].w);
    mat3 offset = mat3(point) - outerProduct(cut.sphere.xyz, w);
    mat3 form = cut.sphere_side * (outerProduct(w * cut.sphere.w, w * cut.sphere.w) - transpose(offset) * offset);
    return ashfx_not_negative_(form[0].x, 2.0 * form[0].yz, mat2(form[1].yz, form[2].yz), fragment.samples);
}

// Turns a distance from the cutter into one along a surface that meets it at a slant.
float ashfx_along_surface_(float distance, vec3 cutter_normal, vec3 normal) {
    return distance / max(length(cross(cutter_normal, normal)), 0.2);
}

// How far along a surface a point lies within the cut's side of its sphere. With none, very far.
float ashfx_within_sphere_(AshfxCut cut, vec3 position, vec3 normal) {
    vec3 outward = position - cut.sphere.xyz;
    float from_center = length(outward);
    float inside = ashfx_along_surface_(
        cut.sphere_side * (cut.sphere.w - from_center), outward / max(from_center, 1e-30), normal);
    return cut.sphere_side != 0.0 ? inside : 1e30;
}

// How strongly a line of some width shows, at a distance from where it starts.
float ashfx_line_strength_(float width, float glow, float distance, float pixel) {
    float fade = clamp((1.0 - distance / max(width, 1e-30)) / max(glow, 1e-6), 0.0, 1.0);
    return ashfx_coverage_(width - distance, pixel) * (glow > 0.0 ? fade * fade : 1.0);
}

// How strongly `cut.edge_color` shows, from 0 to 1, at a point that is `inside` the cutter by this
// much along the surface. `pixel` is the width of a pixel there, in world units.
float ashfx_edge_strength_(AshfxCut cut, float inside, float pixel) {
    return cut.edge_width > 0.0 ? ashfx_line_strength_(cut.edge_width, cut.edge_glow, abs(inside), pixel) : 0.0;
}

// How much of a pixel some stripes cover, each `weight` of its period: their exact mean over `span` of them.
float ashfx_stripes_(float stripe, float span, float weight) {
    vec2 ends = fract(stripe) + vec2(-0.5, 0.5) * max(span, 1e-3);
    vec2 inked = floor(ends) * weight + min(fract(ends), weight);
    return (inked.y - inked.x) / (ends.y - ends.x);
}

// The same for the lines of a cap's hatch.
float ashfx_hatch_(AshfxCut cut, float stripe, float span) {
    return ashfx_stripes_(stripe, span, cut.hatch_weight);
}

#endif
