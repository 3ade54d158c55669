// Facets: a flat face with its own UVs and tangents, for any point of any mesh.
//
// The normal snaps to one triangle of a subdivided octahedron, and the position is projected on
// that triangle's plane. A curved surface is shaded with the snapped normal, so that it looks cut;
// a flat one keeps its own.

#ifndef ASHFX_FACET_GLSL
#define ASHFX_FACET_GLSL

// `ashfx::crystal::Stone`, in std140: a space that moves with an object, in which it is 1 across.
struct AshfxStone {
    // The stone's axes in the world, at right angles and of unit length.
    mat3 axes;
    vec3 center;
    float inverse_size;
};

vec3 ashfx_stone_position(AshfxStone stone, vec3 position) {
    return (position - stone.center) * stone.inverse_size * stone.axes;
}

struct AshfxFacet {
    // Tangent, bitangent and normal.
    mat3 frame;
    vec2 uv;
    // The width of a pixel in UV units.
    float footprint;
    // How much of the pixel the line between two facets covers, and how bright it is; 0 to 1.
    float ridge;
    float ridge_light;
};

// The unit vector along `v`, or zero for zero.
vec3 ashfx_facet_unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

// A unit normal on the octahedron whose triangles lie between whole coordinates. The nudge keeps
// the normals of boxes and cylinders off their edges, where rounding would pick a side.
vec3 ashfx_facet_lattice(float divisions, vec3 normal) {
    vec3 n = normal + vec3(0.0131, 0.0217, 0.0173);
    return n * (divisions / max(abs(n.x) + abs(n.y) + abs(n.z), 1e-6));
}

// The facet of a flat face, for any stage, with no footprint. `position` and `normal` are in the
// stone's space, and so is the frame. UVs are linear in `position`, so they can be interpolated.
AshfxFacet ashfx_flat_facet(float divisions, vec3 position, vec3 normal) {
    normal = ashfx_facet_unit(normal);
    vec3 cell = floor(ashfx_facet_lattice(divisions, normal)) + 0.5;
    // No cell lies along this vector.
    vec3 tangent = normalize(cross(cell, vec3(0.31, 0.83, 0.47)));
    vec3 bitangent = cross(normalize(cell), tangent);
    // Each facet shows its own part of the pattern.
    vec2 shift = 1.7 * cell.xy + vec2(0.6, 4.3) * cell.z;
    vec2 uv = vec2(dot(position, tangent), dot(position, bitangent)) + shift;
    return AshfxFacet(mat3(tangent, bitangent, normal), uv, 0.0, 0.0, 0.0);
}

#ifdef GL_FRAGMENT_SHADER

// The facet of a mesh that has UVs and tangents of its own. Call it in uniform control flow.
AshfxFacet ashfx_facet(mat3 frame, vec2 uv) {
    vec2 dx = dFdx(uv), dy = dFdy(uv);
    return AshfxFacet(frame, uv, sqrt(max(dot(dx, dx), dot(dy, dy))), 0.0, 0.0);
}

// The facet at a point of any mesh. `position` and `normal` are in the stone's space, and so is
// the frame; a skinned mesh passes its rest pose. Call it in uniform control flow.
AshfxFacet ashfx_facet(float divisions, vec3 position, vec3 normal) {
    AshfxFacet facet = ashfx_flat_facet(divisions, position, normal);
    vec3 dx = dFdx(position), dy = dFdy(position);
    facet.footprint = sqrt(max(dot(dx, dx), dot(dy, dy)));

    vec3 lattice = ashfx_facet_lattice(divisions, facet.frame[2]);
    vec3 cell = floor(lattice) + 0.5;
    vec3 per_pixel = fwidth(lattice);
    vec3 pixels_to_edge = (0.5 - abs(lattice - cell)) / max(per_pixel, 1e-9);
    float facets_per_pixel = per_pixel.x + per_pixel.y + per_pixel.z;
    // About 3 on a sphere that fills the stone.
    float curvature = facets_per_pixel / max(divisions * facet.footprint, 1e-20);

    // Facets of a pixel or two would sparkle, and go back to the smooth normal.
    float snap = curvature > 0.02 ? clamp(1.5 - 2.0 * facets_per_pixel, 0.0, 1.0) : 0.0;
    // Both facets blend to the same line, which anti-aliases their edge. It shines only where the
    // surface bends gently; over bumps it wanders, and would read as noise.
    float nearest = min(pixels_to_edge.x, min(pixels_to_edge.y, pixels_to_edge.z));
    facet.ridge = snap * clamp(1.1 - nearest, 0.0, 1.0);
    facet.ridge_light = clamp(2.0 - curvature / 5.0, 0.0, 1.0) * clamp(1.0 - 12.0 * facets_per_pixel, 0.0, 1.0);
    facet.frame[2] = ashfx_facet_unit(mix(facet.frame[2], normalize(cell), snap - facet.ridge));
    return facet;
}

// The same in world space, frame included, for a shader that has only a position and a normal.
AshfxFacet ashfx_facet(float divisions, AshfxStone stone, vec3 position, vec3 normal) {
    AshfxFacet facet = ashfx_facet(divisions, ashfx_stone_position(stone, position), normal * stone.axes);
    facet.frame = stone.axes * facet.frame;
    return facet;
}

#endif
#endif
