// The shards as they are defined: nine hashed sites, and a test of each of the four quads.

#include <ashfx/shard_sites.glsl>

AshfxSite direct_site(vec2 p, ivec2 step, float angle) {
    vec2 cell = floor(p);
    uint hash = ashfx_cell_hash_(ashfx_cell_key_(ivec2(cell)) + uint(step.x) * ASHFX_KEY_STEPS.x + uint(step.y) * ASHFX_KEY_STEPS.y);
    vec2 phase = vec2(hash >> 16, hash & 0xFFFFu) * (angle / 65536.0);
    return AshfxSite(cell - p + 0.5 + vec2(step) + 0.25 * vec2(sin(phase.x), cos(phase.y)), hash);
}

// The sum of the hashes of the triangle under the point, if the counter-clockwise quad holds it.
uint direct_quad(AshfxSite a, AshfxSite b, AshfxSite c, AshfxSite d, uint otherwise) {
    float inside = min(
        min(ashfx_cross_(a.at, b.at), ashfx_cross_(b.at, c.at)), min(ashfx_cross_(c.at, d.at), ashfx_cross_(d.at, a.at)));
    uint if_ac = a.hash + c.hash + (ashfx_cross_(c.at, a.at) > 0.0 ? b.hash : d.hash);
    uint if_bd = b.hash + d.hash + (ashfx_cross_(b.at, d.at) > 0.0 ? a.hash : c.hash);
    uint hashes = ashfx_quad_split_(a.at, b.at, c.at, d.at) > 0.0 ? if_ac : if_bd;
    // The slack leaves no gap between two quads that round their shared edge differently.
    return inside > -1e-6 ? hashes : otherwise;
}

float direct_shards(vec2 p, float angle) {
#define SITE(x, y) direct_site(p, ivec2(x, y), angle)
    AshfxSite nw = SITE(-1, 1), n = SITE(0, 1), ne = SITE(1, 1);
    AshfxSite w = SITE(-1, 0), own = SITE(0, 0), e = SITE(1, 0);
    AshfxSite sw = SITE(-1, -1), s = SITE(0, -1), se = SITE(1, -1);
    uint hashes = direct_quad(sw, s, own, w, 0u);
    hashes = direct_quad(s, se, e, own, hashes);
    hashes = direct_quad(w, own, n, nw, hashes);
    return ashfx_shard_value_(direct_quad(own, e, ne, n, hashes));
}
