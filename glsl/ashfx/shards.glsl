// Shards: the Delaunay triangulation of a jittered unit grid, with one random value a triangle.
//
// Each cell has one site, at its center moved by 0.25 (sin(h.y angle), cos(h.x angle)), where h is
// the cell's hash. Four neighboring sites always make a convex quad, which is split along the
// diagonal that passes the in-circle test. Nothing here needs a resource.
//
//     ashfx_shards_direct   the formula as stated; the reference, for any stage
//     ashfx_shards          the same shards from four sites, anti-aliased; for fragment shaders
//
// A look-up is one long chain of dependent steps, so two layers go through it side by side: a vec4
// holds a point of the first in xy and of the second in zw, and a vec2 holds a number for each.

#ifndef ASHFX_SHARDS_GLSL
#define ASHFX_SHARDS_GLSL

#include "block.glsl"

vec2 ashfx_pair_cross(vec4 a, vec4 b) {
    return a.xz * b.yw - a.yw * b.xz;
}

vec2 ashfx_pair_dot(vec4 a, vec4 b) {
    return a.xz * b.xz + a.yw * b.yw;
}

// The nearest integers, in two's complement, for values below 2^22: adding 1.5 * 2^23 leaves them
// in a float's low bits. Unlike a conversion it is defined for any value, and cheap on any device.
uvec4 ashfx_whole(vec4 value) {
    return floatBitsToUint(value + 12582912.0) - 0x4B400000u;
}

// A cell's key is linear in its index, so a neighbor's key is one of these away.
const uvec4 ASHFX_KEY_STEPS = uvec2(0x9E3779B1u, 0x85EBCA77u).xyxy;

uvec2 ashfx_cell_key(vec4 cell) {
    uvec4 terms = ashfx_whole(cell) * ASHFX_KEY_STEPS;
    return terms.xz + terms.yw + 0x68E31DA4u;
}

// The low half is h.x and the high half h.y, in steps of 1/65536.
uvec2 ashfx_cell_hash(uvec2 key) {
    return (key ^ (key >> 15)) * key;
}

// h.y and h.x of both layers: the factors of the angle along x and along y.
uvec4 ashfx_site_rates(uvec2 hash) {
    return uvec4(hash >> 16, hash & 0xFFFFu).xzyw;
}

// A cell's site, relative to the point that is looked up.
struct AshfxSite {
    vec4 at;
    uvec2 hash;
};

struct AshfxEdge {
    // From one end to the other.
    vec4 span;
    // Twice the signed area between the edge and the point. A step of the point adds step x span.
    vec2 area;
};

AshfxEdge ashfx_edge(vec4 from, vec4 to) {
    return AshfxEdge(from - to, ashfx_pair_cross(from, to));
}

AshfxEdge ashfx_nearer_edge(AshfxEdge a, AshfxEdge b) {
    bvec2 second = lessThan(abs(b.area), abs(a.area));
    return AshfxEdge(mix(a.span, b.span, second.xxyy), mix(a.area, b.area, second));
}

// The shard under a point.
struct AshfxShard {
    // In [0, 1): the wrapped sum of the hashes of the triangle's three cells.
    vec2 value;
    AshfxEdge edge;
};

// The half of the quad a, b, c, d that holds the point, with the diagonal as its edge. `winding` is
// 1 if the corners run counter-clockwise and -1 if not.
AshfxShard ashfx_split_quad(AshfxSite a, AshfxSite b, AshfxSite c, AshfxSite d, vec2 winding) {
    // The in-circle test, as the sine of the sum of the angles at b and d.
    vec4 ba = a.at - b.at, bc = c.at - b.at, dc = c.at - d.at, da = a.at - d.at;
    vec2 sine = ashfx_pair_cross(bc, ba) * ashfx_pair_dot(da, dc)
        + ashfx_pair_dot(bc, ba) * ashfx_pair_cross(da, dc);
    bvec2 along_ac = greaterThan(winding * sine, vec2(0.0));

    AshfxEdge ca = ashfx_edge(c.at, a.at), bd = ashfx_edge(b.at, d.at);
    uvec2 if_ac = a.hash + c.hash + mix(d.hash, b.hash, greaterThan(winding * ca.area, vec2(0.0)));
    uvec2 if_bd = b.hash + d.hash + mix(c.hash, a.hash, greaterThan(winding * bd.area, vec2(0.0)));
    return AshfxShard(
        vec2(ivec2(mix(if_bd, if_ac, along_ac) >> 8)) * (1.0 / 16777216.0),
        AshfxEdge(mix(bd.span, ca.span, along_ac.xxyy), mix(bd.area, ca.area, along_ac)));
}

AshfxSite ashfx_direct_site(vec4 p, ivec2 step, vec2 angle) {
    vec4 cell = floor(p);
    uvec2 key_step = uvec2(step) * ASHFX_KEY_STEPS.xy;
    uvec2 hash = ashfx_cell_hash(ashfx_cell_key(cell) + (key_step.x + key_step.y));
    vec4 phase = vec4(ivec4(ashfx_site_rates(hash))) * (angle.xxyy * (1.0 / 65536.0));
    vec4 offset = 0.25 * vec4(sin(phase.xz), cos(phase.yw)).xzyw;
    return AshfxSite(cell - p + (0.5 + vec4(step.xyxy)) + offset, hash);
}

// The value under the point if the counter-clockwise quad holds it, and `otherwise` if not.
vec2 ashfx_direct_quad(AshfxSite a, AshfxSite b, AshfxSite c, AshfxSite d, vec2 otherwise) {
    vec2 inside = min(
        min(ashfx_pair_cross(a.at, b.at), ashfx_pair_cross(b.at, c.at)),
        min(ashfx_pair_cross(c.at, d.at), ashfx_pair_cross(d.at, a.at)));
    // The slack leaves no gap between two quads that round their shared edge differently.
    bvec2 holds = greaterThan(inside, vec2(-1e-6));
    return mix(otherwise, ashfx_split_quad(a, b, c, d, vec2(1.0)).value, holds);
}

// The shard values of two layers, each in [0, 1), from nine sites and four quads.
vec2 ashfx_shards_direct(vec4 p, vec2 angle) {
#define ASHFX_SITE(x, y) ashfx_direct_site(p, ivec2(x, y), angle)
    AshfxSite nw = ASHFX_SITE(-1, 1), n = ASHFX_SITE(0, 1), ne = ASHFX_SITE(1, 1);
    AshfxSite w = ASHFX_SITE(-1, 0), own = ASHFX_SITE(0, 0), e = ASHFX_SITE(1, 0);
    AshfxSite sw = ASHFX_SITE(-1, -1), s = ASHFX_SITE(0, -1), se = ASHFX_SITE(1, -1);
#undef ASHFX_SITE
    vec2 value = ashfx_direct_quad(sw, s, own, w, vec2(0.0));
    value = ashfx_direct_quad(s, se, e, own, value);
    value = ashfx_direct_quad(w, own, n, nw, value);
    return ashfx_direct_quad(own, e, ne, n, value);
}

// The shard value of one layer.
float ashfx_shards_direct(vec2 p, float angle) {
    return ashfx_shards_direct(p.xyxy, vec2(angle)).x;
}

// A site to within 3e-5 of a cell, by arithmetic that is alike on every device. `turns` is the
// angle in 1/65536 of a turn, so its product with h wraps exactly once a turn.
AshfxSite ashfx_fast_site(uvec2 key, vec4 center, uvec2 turns) {
    const uint QUARTER_TURN = 1u << 30;
    // The minimax quintic for 0.25 sin over a quarter turn is monic in turns times this.
    const float SCALE = 1.79038095;

    uvec2 hash = ashfx_cell_hash(key);
    uvec4 phase = ashfx_site_rates(hash) * turns.xxyy - uvec2(QUARTER_TURN, 0u).xyxy;
    vec4 u = 0.25 * SCALE - abs(vec4(ivec4(phase))) * (SCALE / 4294967296.0);
    vec4 u2 = u * u;
    return AshfxSite((center + 0.87708684 * u) + (u * u2) * (u2 - 1.79017045), hash);
}

// The shards at `p` and their nearest edges, from the four sites that matter.
//
// The edges from the cell's own site to its four neighbors stay within 45 degrees of the axes. So
// the edge along the axis on which the point is farther from that site borders the quad that holds
// the point, and the side of it that the point is on names the quad.
AshfxShard ashfx_fast_shard(vec4 p, vec2 angle) {
    vec2 turned = angle * 0.159154943;
    uvec4 digits = ashfx_whole(vec4(floor(turned), fract(turned) * 65536.0));
    uvec2 turns = (digits.xy << 16) + digits.zw;

    vec4 cell = floor(p);
    vec4 center = cell - p + 0.5;
    uvec2 key = ashfx_cell_key(cell);
    AshfxSite a = ashfx_fast_site(key, center, turns);

    // The steps from that site towards the point, along each axis.
    bvec4 rising = lessThan(a.at, vec4(0.0));
    vec4 toward = mix(vec4(-1.0), vec4(1.0), rising);
    uvec4 key_toward = mix(-ASHFX_KEY_STEPS, ASHFX_KEY_STEPS, rising);

    bvec2 along_x = greaterThan(abs(a.at.xz), abs(a.at.yw));
    vec4 to_b = mix(vec4(0.0), toward, bvec4(along_x, not(along_x)).xzyw);
    uvec2 key_b = key + mix(key_toward.yw, key_toward.xz, along_x);
    AshfxSite b = ashfx_fast_site(key_b, center + to_b, turns);

    AshfxEdge ab = ashfx_edge(a.at, b.at);
    bvec2 left = greaterThan(ab.area, vec2(0.0));
    vec4 to_left = vec4(-to_b.yw, to_b.xz).xzyw;
    vec4 to_d = mix(-to_left, to_left, left.xxyy);
    uvec2 key_across = mix(ASHFX_KEY_STEPS.xz, ASHFX_KEY_STEPS.yw, along_x);
    uvec2 key_left = mix(-key_across, key_across, greaterThan(to_left.xz + to_left.yw, vec2(0.0)));
    uvec2 key_to_d = mix(-key_left, key_left, left);
    AshfxSite c = ashfx_fast_site(key_b + key_to_d, center + to_b + to_d, turns);
    AshfxSite d = ashfx_fast_site(key + key_to_d, center + to_d, turns);

    AshfxShard shard = ashfx_split_quad(a, b, c, d, mix(vec2(-1.0), vec2(1.0), left));
    // The edges bc and cd are at least a quarter of a cell away.
    shard.edge = ashfx_nearer_edge(ashfx_nearer_edge(ab, ashfx_edge(a.at, d.at)), shard.edge);
    return shard;
}

// The contrast that shards keep where a pixel is `footprint` cells wide: all of it down to 15 pixels
// a cell, and none at 5.
float ashfx_shard_contrast(float footprint) {
    return clamp(1.5 - 7.5 * footprint, 0.0, 1.0);
}

#ifdef GL_FRAGMENT_SHADER

// The shard values of two layers, with edges one pixel wide. Call it in uniform control flow.
//
// `footprint` is the width of a pixel in cells. Shards of a few pixels fade to their mean, so that
// they do not shimmer.
vec2 ashfx_shards(vec4 p, vec2 angle, vec2 footprint) {
    vec2 outward = ashfx_block_outward();

    // Half a pixel outward. A long step means that `p` jumps in this block, as between facets.
    vec4 step_x = dFdxFine(p) * (0.5 * outward.x), step_y = dFdyFine(p) * (0.5 * outward.y);
    step_x = mix(vec4(0.0), step_x, lessThan(abs(step_x), vec4(0.2)));
    step_y = mix(vec4(0.0), step_y, lessThan(abs(step_y), vec4(0.2)));
    AshfxShard shard = ashfx_fast_shard(p + (step_x + step_y), angle);

    // How much nearer the edge comes with half a pixel inward, along x and along y.
    vec2 side = mix(vec2(-1.0), vec2(1.0), greaterThan(shard.edge.area, vec2(0.0)));
    vec2 fall_x = side * ashfx_pair_cross(step_x, shard.edge.span);
    vec2 fall_y = side * ashfx_pair_cross(step_y, shard.edge.span);
    vec2 half_width = max(max(abs(fall_x), abs(fall_y)), 1e-20);
    vec2 beyond = clamp(0.5 - 0.5 * (abs(shard.edge.area) - fall_x - fall_y) / half_width, 0.0, 1.0);

    vec2 jump_x = dFdxFine(shard.value) * outward.x, jump_y = dFdyFine(shard.value) * outward.y;
    vec2 value = shard.value - beyond * mix(jump_y, jump_x, greaterThan(fall_x, fall_y));

    vec2 contrast = vec2(ashfx_shard_contrast(footprint.x), ashfx_shard_contrast(footprint.y));
    return 0.5 + (value - 0.5) * contrast;
}

// The anti-aliased shard value of one layer. Call it in uniform control flow.
float ashfx_shards(vec2 p, float angle) {
    float footprint = max(length(dFdx(p)), length(dFdy(p)));
    return ashfx_shards(p.xyxy, vec2(angle), vec2(footprint)).x;
}

#endif
#endif
