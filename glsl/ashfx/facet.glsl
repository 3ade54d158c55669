// Facets: a flat face with its own UVs and tangents, for any point of any mesh.
//
// The normal snaps to one triangle of a subdivided octahedron, and the position is projected on
// that triangle's plane. A curved surface is shaded with the snapped normal, so that it looks cut;
// a flat one keeps its own.

#ifndef ASHFX_FACET_GLSL
#define ASHFX_FACET_GLSL

#include "block.glsl"

// `ashfx::crystal::Stone`, in std140: a space that moves with an object, in which it is 1 across.
struct AshfxStone {
    // The stone's axes in the world, at right angles and of unit length.
    ASHFX_MATRIX_(3, 3) axes;
    vec3 center;
    float inverse_size;
};

vec3 ashfx_stone_position_(AshfxStone stone, vec3 position) {
    return (position - stone.center) * stone.inverse_size * stone.axes;
}

struct AshfxFacet {
    // Tangent, bitangent and normal: unit vectors at right angles.
    mat3 frame;
    vec2 uv;
    // The width of a pixel in UV units.
    float footprint;
    // The fraction of the pixel that another facet covers, as `ashfx_block_mix` takes it.
    vec2 beyond;
    // The strength of the bright line between facets, 0 to 1.
    float ridge;
    // The surface's own normal, in the frame.
    vec3 surface;
    // Whether the UVs or the frame can jump from one pixel to the next. Clear it on a flat face, which saves a test.
    bool can_jump;
};

// The unit vector along `v`, or zero for zero.
vec3 ashfx_facet_unit_(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

float ashfx_facet_largest_(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

// A unit normal on the octahedron whose triangles lie between whole coordinates. The nudge keeps
// the normals of boxes and cylinders off their edges, where rounding would pick a side.
vec3 ashfx_facet_lattice_(float divisions, vec3 normal) {
    vec3 n = normal + vec3(0.0131, 0.0217, 0.0173);
    return n * (divisions / max(abs(n.x) + abs(n.y) + abs(n.z), 1e-6));
}

// The facet of the octahedron's triangle that holds `lattice`, shaded with the unit `normal`.
AshfxFacet ashfx_facet_at_(vec3 lattice, vec3 position, vec3 normal) {
    vec3 cell = floor(lattice) + 0.5;
    // No cell lies along this vector.
    vec3 tangent = normalize(cross(cell, vec3(0.31, 0.83, 0.47)));
    vec3 bitangent = cross(normalize(cell), tangent);
    // Each facet shows its own part of the pattern. `Crystal::reach` relies on these factors.
    vec2 shift = 1.7 * cell.xy + vec2(0.6, 4.3) * cell.z;
    vec2 uv = vec2(dot(position, tangent), dot(position, bitangent)) + shift;
    tangent = ashfx_facet_unit_(tangent - normal * dot(normal, tangent));
    return AshfxFacet(mat3(tangent, cross(normal, tangent), normal), uv, 0.0, vec2(0.0), 0.0, vec3(0.0, 0.0, 1.0), true);
}

// The facet of a flat face, with no footprint. `position` and `normal` are in the stone's space,
// and so is the frame. A flat-shaded mesh can call this at each vertex, and interpolate the UVs.
AshfxFacet ashfx_flat_facet(float divisions, vec3 position, vec3 normal) {
    normal = ashfx_facet_unit_(normal);
    return ashfx_facet_at_(ashfx_facet_lattice_(divisions, normal), position, normal);
}

// The facet that holds `corner`, which is a point of the pixel at `lattice`. The steps are the
// change of that over half a pixel, and `footprint` is the pixel's width in the stone's space.
AshfxFacet ashfx_facet_in_pixel_(
    float divisions, vec3 position, vec3 normal, vec3 lattice, vec3 corner, vec3 step_x, vec3 step_y, float footprint
) {
    // A face with less curvature than this is flat, and keeps its own normal.
    const float LEAST_CURVATURE = 0.02;
    // Normals snap fully on facets of 6 pixels and more, and not at all on those of 2.
    const vec2 SNAP_RAMP = vec2(1.5, 3.0);
    // A ridge's strength is the first of these, less the second times the curvature, and the third times
    // the facets in a pixel. So it is gone at three times a sphere's curvature, or on facets of 20 pixels.
    const vec3 RIDGE_RAMP = vec3(2.0, 0.35, 40.0);
    // How far a ridge reaches into its facet, in pixels.
    const float RIDGE_WIDTH = 1.6;

    vec3 cell = floor(corner) + 0.5;

    vec3 half_pixel = max(max(abs(step_x), abs(step_y)), 1e-12);
    float facets_per_pixel = 2.0 * ashfx_facet_largest_(half_pixel);
    // About 2 on a sphere that fills the stone.
    float curvature = facets_per_pixel / max(divisions * footprint, 1e-20);
    // Facets of a pixel or two would sparkle, and go back to the smooth normal.
    float snap = curvature > LEAST_CURVATURE ? clamp(SNAP_RAMP.x - SNAP_RAMP.y * facets_per_pixel, 0.0, 1.0) : 0.0;
    AshfxFacet facet = ashfx_facet_at_(corner, position, ashfx_facet_unit_(mix(normal, normalize(cell), snap)));
    facet.surface = normal * facet.frame;
    facet.footprint = footprint;

    // The pixel's distance inside each of the facet's three edges, in pixels.
    vec3 side = mix(vec3(-1.0), vec3(1.0), greaterThan(corner, cell));
    vec3 inside = (0.25 - 0.5 * side * (lattice - cell)) / half_pixel;
    vec3 beyond = clamp(0.5 - inside, 0.0, 1.0);
    vec3 along_x = mix(vec3(0.0), beyond, lessThan(side * step_x, side * step_y));
    facet.beyond = vec2(ashfx_facet_largest_(along_x), ashfx_facet_largest_(beyond - along_x));

    // Edges shine only between large facets. Over bumps they wander, and would read as noise.
    float shine = clamp(RIDGE_RAMP.x - RIDGE_RAMP.y * curvature - RIDGE_RAMP.z * facets_per_pixel, 0.0, snap);
    facet.ridge = shine * clamp(ashfx_facet_largest_(1.0 - abs(inside) / RIDGE_WIDTH), 0.0, 1.0);
    return facet;
}

// The `_grad` forms are for any stage. They take the change of their inputs per pixel, as a matrix with one
// column for the screen's x and one for its y. They leave the edges between facets hard.

// The facet of a mesh that has UVs and tangents of its own.
AshfxFacet ashfx_facet_grad(mat3 frame, vec2 uv, mat2 uv_per_pixel) {
    vec2 dx = uv_per_pixel[0], dy = uv_per_pixel[1];
    return AshfxFacet(frame, uv, sqrt(max(dot(dx, dx), dot(dy, dy))), vec2(0.0), 0.0, vec3(0.0, 0.0, 1.0), true);
}

float ashfx_facet_footprint_(vec3 dx, vec3 dy) {
    return sqrt(max(dot(dx, dx), dot(dy, dy)));
}

// The facet at a point of any mesh. `position` and `normal` are in the stone's space, and so is
// the frame; a skinned mesh passes its rest pose.
AshfxFacet ashfx_facet_grad(
    float divisions, vec3 position, vec3 normal, mat2x3 position_per_pixel, mat2x3 normal_per_pixel
) {
    vec3 lattice = ashfx_facet_lattice_(divisions, ashfx_facet_unit_(normal));
    vec3 step_x = ashfx_facet_lattice_(divisions, ashfx_facet_unit_(normal + 0.5 * normal_per_pixel[0])) - lattice;
    vec3 step_y = ashfx_facet_lattice_(divisions, ashfx_facet_unit_(normal + 0.5 * normal_per_pixel[1])) - lattice;
    float footprint = ashfx_facet_footprint_(position_per_pixel[0], position_per_pixel[1]);
    AshfxFacet facet = ashfx_facet_in_pixel_(
        divisions, position, ashfx_facet_unit_(normal), lattice, lattice, step_x, step_y, footprint);
    facet.beyond = vec2(0.0);
    return facet;
}

// The same in world space, frame included, for a shader that has only a position and a normal.
AshfxFacet ashfx_facet_grad(
    float divisions, AshfxStone stone, vec3 position, vec3 normal, mat2x3 position_per_pixel, mat2x3 normal_per_pixel
) {
    mat3 turn = transpose(stone.axes);
    AshfxFacet facet = ashfx_facet_grad(
        divisions, ashfx_stone_position_(stone, position), turn * normal,
        position_per_pixel * stone.inverse_size, turn * normal_per_pixel);
    facet.frame = stone.axes * facet.frame;
    return facet;
}

#ifdef ASHFX_DERIVATIVES_

// The same three for fragment shaders, with smooth edges. Call them in uniform control flow.

AshfxFacet ashfx_facet(mat3 frame, vec2 uv) {
    return ashfx_facet_grad(frame, uv, mat2(dFdx(uv), dFdy(uv)));
}

AshfxFacet ashfx_facet(float divisions, vec3 position, vec3 normal) {
    normal = ashfx_facet_unit_(normal);
    vec3 lattice = ashfx_facet_lattice_(divisions, normal);
    vec2 outward = 0.5 * ashfx_block_outward_();
    vec3 step_x = dFdxFine(lattice) * outward.x, step_y = dFdyFine(lattice) * outward.y;
    vec3 corner = lattice + clamp(step_x + step_y, -1.0, 1.0);
    float footprint = ashfx_facet_footprint_(dFdx(position), dFdy(position));
    return ashfx_facet_in_pixel_(divisions, position, normal, lattice, corner, step_x, step_y, footprint);
}

AshfxFacet ashfx_facet(float divisions, AshfxStone stone, vec3 position, vec3 normal) {
    AshfxFacet facet = ashfx_facet(divisions, ashfx_stone_position_(stone, position), normal * stone.axes);
    facet.frame = stone.axes * facet.frame;
    return facet;
}

#endif
#endif
