// The definition of the shards: the Delaunay triangulation of a jittered unit grid, with one random
// value for each triangle. For any stage.
//
// Each cell has one site, at its center moved by 0.25 (sin(h.y angle), cos(h.x angle)), where h is
// the cell's hash. Four neighboring sites always make a convex quad, which is split along the
// diagonal that passes the in-circle test.

#ifndef ASHFX_SHARD_SITES_GLSL
#define ASHFX_SHARD_SITES_GLSL

// A cell's key is linear in its index, so a neighbor's key is one of these away.
const uvec2 ASHFX_KEY_STEPS = uvec2(0x9E3779B1u, 0x85EBCA77u);

uint ashfx_cell_key_(ivec2 cell) {
    uvec2 terms = uvec2(cell) * ASHFX_KEY_STEPS;
    return terms.x + terms.y + 0x68E31DA4u;
}

// The low half is h.x and the high half h.y, in steps of 1/65536.
uint ashfx_cell_hash_(uint key) {
    return (key ^ (key >> 15)) * key;
}

// An angle in 1/65536 of a turn. Its product with half of a hash wraps exactly once a turn, so
// sites keep their precision however large the angle grows.
uint ashfx_fixed_angle_(float angle) {
    const float TURNS_PER_RADIAN = 0.159154943;
    float turns = angle * TURNS_PER_RADIAN;
    return uint(int(floor(turns))) * 65536u + uint(fract(turns) * 65536.0 + 0.5);
}

struct AshfxSite {
    vec2 at;
    uint hash;
};

// The site of the cell with this key and this center, to within 3e-5 of a cell. The sine is a
// polynomial, since a device's own may be 16 times coarser, and differs from the next device's.
AshfxSite ashfx_site_(uint key, vec2 center, uint fixed_angle) {
    const uint QUARTER_TURN = 1u << 30;
    // The minimax quintic for 0.25 sin over a quarter turn is u^5 + CUBIC u^3 + LINEAR u, where u is
    // the turns times SCALE.
    const float SCALE = 1.79038095, CUBIC = -1.79017045, LINEAR = 0.87708684;

    uint hash = ashfx_cell_hash_(key);
    uvec2 phase = uvec2(hash >> 16, hash & 0xFFFFu) * fixed_angle - uvec2(QUARTER_TURN, 0u);
    vec2 u = 0.25 * SCALE - abs(vec2(ivec2(phase))) * (SCALE / 4294967296.0);
    vec2 u2 = u * u;
    return AshfxSite(center + u * (LINEAR + u2 * (CUBIC + u2)), hash);
}

float ashfx_cross_(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

// Positive if the counter-clockwise quad a, b, c, d is split along ac, and negative if along bd.
// It is the in-circle test, as the sine of the sum of the angles at b and d.
float ashfx_quad_split_(vec2 a, vec2 b, vec2 c, vec2 d) {
    vec2 ba = a - b, bc = c - b, dc = c - d, da = a - d;
    return ashfx_cross_(bc, ba) * dot(da, dc) + dot(bc, ba) * ashfx_cross_(da, dc);
}

// A triangle's value, in [0, 1), from the wrapped sum of the hashes of its three sites.
float ashfx_shard_value_(uint hashes) {
    return float(hashes >> 8) / 16777216.0;
}

#endif
