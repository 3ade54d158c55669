// Looks up the shard under a point. `ashfx/shard_sites.glsl` defines the pattern.
//
//     ashfx_shards_direct(p, angle)       for any stage; edges are hard
//     ashfx_shards(p, angle, footprint)   for any stage; edges are anti-aliased
//     ashfx_shards(p, angle)              the same, for fragment shaders
//
// A shard is found in one of two ways, which agree: by arithmetic, which needs no resource, or in a
// table that `ashfx::crystal::ShardTables` has made for the angle, at a third of the cost.

#ifndef ASHFX_SHARDS_GLSL
#define ASHFX_SHARDS_GLSL

#include "block.glsl"
#include "shard_sites.glsl"

// A straight edge, as a point sees it.
struct AshfxShardEdge {
    // The point's signed distance from the edge, times the length of `normal`.
    float distance;
    // About 1 long.
    vec2 normal;
};

struct AshfxShard {
    float value;
    // The nearest edge.
    AshfxShardEdge edge;
};

AshfxShardEdge ashfx_nearer_edge_(AshfxShardEdge a, AshfxShardEdge b) {
    bool is_b = abs(b.distance) < abs(a.distance);
    return AshfxShardEdge(is_b ? b.distance : a.distance, is_b ? b.normal : a.normal);
}

// The edge between two sites that are given relative to the point. Its left side is positive.
AshfxShardEdge ashfx_edge_between_(vec2 from, vec2 to) {
    return AshfxShardEdge(ashfx_cross_(from, to), vec2(from.y - to.y, to.x - from.x));
}

// The same edge, scaled as the tables scale it: so that its extents along x and y, weighted by
// `weights`, add up to 1. Both ways of finding a shard then take the same edge for the nearest.
AshfxShardEdge ashfx_scaled_edge_(AshfxShardEdge edge, vec2 weights) {
    float scale = 1.0 / dot(abs(edge.normal.yx), weights);
    return AshfxShardEdge(edge.distance * scale, edge.normal * scale);
}

// The shard at `p`, by arithmetic on the four sites a, b, c, d of the quad that holds it.
//
// a is the site of the point's own cell. The edges from there to its four neighbors stay within 45
// degrees of the axes. So the edge ab, along the axis on which the point is farther from a, borders
// the quad, and the side of it that the point is on says which quad that is.
AshfxShard ashfx_shard_(vec2 p, float angle) {
    uint fixed_angle = ashfx_fixed_angle_(angle);
    vec2 cell = floor(p), center = cell - p + 0.5;
    uint key = ashfx_cell_key_(ivec2(cell));
    AshfxSite a = ashfx_site_(key, center, fixed_angle);

    bool along_x = abs(a.at.x) > abs(a.at.y);
    uvec2 key_steps = along_x ? ASHFX_KEY_STEPS.xy : ASHFX_KEY_STEPS.yx;
    vec2 axis = along_x ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    bool b_rises = (along_x ? a.at.x : a.at.y) < 0.0;
    uint key_b = key + (b_rises ? key_steps.x : -key_steps.x);
    vec2 center_b = center + axis * (b_rises ? 1.0 : -1.0);
    AshfxSite b = ashfx_site_(key_b, center_b, fixed_angle);

    AshfxShardEdge ab = ashfx_edge_between_(a.at, b.at);
    bool is_counter_clockwise = ab.distance > 0.0;
    bool d_rises = is_counter_clockwise == (b_rises == along_x);
    uint key_across = d_rises ? key_steps.y : -key_steps.y;
    vec2 across = axis.yx * (d_rises ? 1.0 : -1.0);
    AshfxSite c = ashfx_site_(key_b + key_across, center_b + across, fixed_angle);
    AshfxSite d = ashfx_site_(key + key_across, center + across, fixed_angle);

    bool along_ac = ashfx_quad_split_(a.at, b.at, c.at, d.at) > 0.0 == is_counter_clockwise;
    AshfxShardEdge diagonal = ashfx_edge_between_(along_ac ? c.at : b.at, along_ac ? a.at : d.at);
    bool is_first_half = diagonal.distance > 0.0 == is_counter_clockwise;
    uint left_out = is_first_half ? (along_ac ? d.hash : c.hash) : (along_ac ? b.hash : a.hash);
    // The edges bc and cd are at least a quarter of a cell away.
    AshfxShardEdge side = ashfx_nearer_edge_(
        ashfx_scaled_edge_(ab, axis), ashfx_scaled_edge_(ashfx_edge_between_(a.at, d.at), axis.yx));
    return AshfxShard(
        ashfx_shard_value_(a.hash + b.hash + c.hash + d.hash - left_out),
        ashfx_nearer_edge_(side, ashfx_scaled_edge_(diagonal, vec2(1.0))));
}

// Where the table for one angle lies in the image of `ashfx::crystal::ShardTables`.
struct AshfxShardTable {
    // The UV of cell (0, 0), and the step in UV from one cell to the next.
    vec2 origin;
    vec2 step;
};

// A table keeps two slopes from -1 to 1 in the bits of one float. Each half is a 16-bit number, SLOPE_ZERO plus
// SLOPE_STEPS times the slope. These keep the float clear of NaNs and denormals, so that a fetch returns its bits.
const float ASHFX_SLOPE_ZERO_ = 16384.0, ASHFX_SLOPE_STEPS_ = 16000.0;

float ashfx_pack_slopes_(float first, float second) {
    uvec2 halves = uvec2(vec2(first, second) * ASHFX_SLOPE_STEPS_ + (ASHFX_SLOPE_ZERO_ + 0.5));
    return uintBitsToFloat(halves.x | halves.y << 16);
}

float ashfx_unpack_slope_(float pair, bool is_second) {
    uint bits = floatBitsToUint(pair);
    return float(is_second ? bits >> 16 : bits & 0xFFFFu) * (1.0 / ASHFX_SLOPE_STEPS_) - ASHFX_SLOPE_ZERO_ / ASHFX_SLOPE_STEPS_;
}

// The shard at `p`, from a table. Each cell has a texel in two layers of the image:
//
//     layer 0: its site, -dy/dx of the edges to the west and east, and -dx/dy of those to the south and north
//     layer 1: for the quad to the site's northeast, the diagonal, and the values below and above it
//
// The diagonal (t, m) is the line t x + (1 - |t|) y = m. Positions are from the cell's corner.
AshfxShard ashfx_shard_(vec2 p, ASHFX_ARRAY_(tables), AshfxShardTable table) {
    vec3 uv = vec3(floor(p) * table.step + table.origin, 0.0);
    vec4 own = textureLod(ASHFX_READ_(sampler2DArray, tables), uv, 0.0);

    // The four edges that meet at the site part the four quads around it.
    vec2 from_site = fract(p) - own.xy;
    vec2 up = vec2(ashfx_unpack_slope_(own.z, from_site.x > 0.0), 1.0);
    vec2 right = vec2(1.0, ashfx_unpack_slope_(own.w, from_site.y > 0.0));
    AshfxShardEdge horizontal = AshfxShardEdge(dot(up, from_site), up);
    AshfxShardEdge vertical = AshfxShardEdge(dot(right, from_site), right);
    vec2 cells_back = vec2(lessThan(vec2(vertical.distance, horizontal.distance), vec2(0.0)));

    vec4 quad = textureLod(ASHFX_READ_(sampler2DArray, tables), vec3(uv.xy - cells_back * table.step, 1.0), 0.0);
    vec2 normal = vec2(quad.x, 1.0 - abs(quad.x));
    AshfxShardEdge diagonal = AshfxShardEdge(dot(normal, fract(p) + cells_back) - quad.y, normal);
    return AshfxShard(
        diagonal.distance < 0.0 ? quad.z : quad.w,
        ashfx_nearer_edge_(ashfx_nearer_edge_(horizontal, vertical), diagonal));
}

// The value of the shard at `p`, in [0, 1).
float ashfx_shards_direct(vec2 p, float angle) {
    return ashfx_shard_(p, angle).value;
}

// The contrast that shards keep where a pixel is `footprint` cells wide: all of it down to 15 pixels
// a cell, and none at 5. Smaller shards would shimmer.
float ashfx_shard_contrast_(float footprint) {
    return clamp(1.5 - 7.5 * footprint, 0.0, 1.0);
}

#ifdef ASHFX_DERIVATIVES_

// A pixel in the pattern. `ashfx/block.glsl` says why the shard is looked up at one of its corners.
struct AshfxShardPixel {
    vec2 corner;
    // The change of the point from one pixel to the next, along x and along y.
    mat2 step;
    // From the pixel's center to that corner, in pixels. It is 0 along an axis on which the point jumps.
    vec2 outward;
};

AshfxShardPixel ashfx_shard_pixel_(vec2 p, bool can_jump) {
    // In cells. A step this long is no slope: `p` jumps within the block, as it does between facets.
    const float JUMP = 0.4;
    mat2 step = mat2(dFdxFine(p), dFdyFine(p));
    vec2 longest = vec2(max(abs(step[0].x), abs(step[0].y)), max(abs(step[1].x), abs(step[1].y)));
    vec2 outward = 0.5 * ashfx_block_outward_();
    outward = can_jump ? mix(vec2(0.0), outward, lessThan(longest, vec2(JUMP))) : outward;
    return AshfxShardPixel(p + step[0] * outward.x + step[1] * outward.y, step, outward);
}

// The mean value over a pixel that is `footprint` cells wide, given the shard at its corner.
float ashfx_shard_mean_(AshfxShardPixel pixel, AshfxShard shard, float footprint) {
    // How much nearer the edge comes with half a pixel inward, along x and along y.
    vec2 fall = shard.edge.normal * pixel.step * pixel.outward;
    fall = shard.edge.distance > 0.0 ? fall : -fall;
    float half_width = max(max(abs(fall.x), abs(fall.y)), 1e-20);
    // How much of the pixel lies beyond the edge, in half pixels.
    float beyond = clamp(1.0 - (abs(shard.edge.distance) - fall.x - fall.y) / half_width, 0.0, 2.0);

    // The neighbor on the side where the edge lies has looked up the shard beyond it.
    vec2 difference = pixel.outward * vec2(dFdxFine(shard.value), dFdyFine(shard.value));
    float value = shard.value - beyond * (fall.x > fall.y ? difference.x : difference.y);
    return mix(0.5, value, ashfx_shard_contrast_(footprint));
}

float ashfx_shards_(vec2 p, float angle, float footprint, bool can_jump) {
    AshfxShardPixel pixel = ashfx_shard_pixel_(p, can_jump);
    return ashfx_shard_mean_(pixel, ashfx_shard_(pixel.corner, angle), footprint);
}

float ashfx_shards_(vec2 p, ASHFX_ARRAY_(tables), AshfxShardTable table, float footprint, bool can_jump) {
    AshfxShardPixel pixel = ashfx_shard_pixel_(p, can_jump);
    return ashfx_shard_mean_(pixel, ashfx_shard_(pixel.corner, ASHFX_PASS_(tables), table), footprint);
}

float ashfx_shards(vec2 p, float angle) {
    return ashfx_shards_(p, angle, max(length(dFdx(p)), length(dFdy(p))), true);
}

#else

// With no neighbor to ask, a pixel that an edge crosses looks up the shard beyond it too.

// A point just beyond the nearest edge in xy, and in z the fraction of the pixel that lies there.
vec3 ashfx_shard_beyond_(vec2 p, AshfxShardEdge edge, float footprint) {
    float inverse_length = inversesqrt(dot(edge.normal, edge.normal));
    float inside = abs(edge.distance) * inverse_length;
    vec2 outward = edge.normal * (edge.distance > 0.0 ? -inverse_length : inverse_length);
    return vec3(p + outward * (inside + 0.25 * footprint), max(0.5 - inside / max(footprint, 1e-20), 0.0));
}

float ashfx_shards_(vec2 p, float angle, float footprint, bool can_jump) {
    AshfxShard shard = ashfx_shard_(p, angle);
    vec3 beyond = ashfx_shard_beyond_(p, shard.edge, footprint);
    float other = beyond.z > 0.0 ? ashfx_shard_(beyond.xy, angle).value : 0.0;
    return mix(0.5, mix(shard.value, other, beyond.z), ashfx_shard_contrast_(footprint));
}

float ashfx_shards_(vec2 p, ASHFX_ARRAY_(tables), AshfxShardTable table, float footprint, bool can_jump) {
    AshfxShard shard = ashfx_shard_(p, ASHFX_PASS_(tables), table);
    vec3 beyond = ashfx_shard_beyond_(p, shard.edge, footprint);
    float other = beyond.z > 0.0 ? ashfx_shard_(beyond.xy, ASHFX_PASS_(tables), table).value : 0.0;
    return mix(0.5, mix(shard.value, other, beyond.z), ashfx_shard_contrast_(footprint));
}

#endif

// The anti-aliased shard value, for a pixel that is `footprint` cells wide. In a fragment shader, call these in
// uniform control flow.
float ashfx_shards(vec2 p, float angle, float footprint) {
    return ashfx_shards_(p, angle, footprint, true);
}

float ashfx_shards(vec2 p, ASHFX_ARRAY_(tables), AshfxShardTable table, float footprint) {
    return ashfx_shards_(p, ASHFX_PASS_(tables), table, footprint, true);
}

#endif
