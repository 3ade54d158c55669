#version 450
#extension GL_EXT_control_flow_attributes : require
// variant: TEXTURED
// variant: VERTEX
// variant: VERTEX.TEXTURED
//
// Applies splats, in their order, to the tiles that they touch. An invocation takes a quad: 2 by 2 texels, or
// 4 vertices. So it reads each splat once for four samples, and makes a texel of the first mip level by itself.
// The paint is kept in a buffer. What a material reads, an image with its mip levels or a vertex attribute, is
// made from that and only ever written.

#include <ashfx/ink_field.glsl>

#include "values.glsl"

// `ink::painter::TILES_PER_GROUP`.
const uint TILES_PER_GROUP = 4u;
layout(local_size_x = QUADS * TILES_PER_GROUP) in;

// Whether any operation has an image or is in a pose. Most batches have neither.
layout(constant_id = 0) const bool HAS_IMAGES_OR_POSES = false;
// Without noise the threshold is the same everywhere.
layout(constant_id = 1) const bool HAS_NOISE = true;

// `canvas::sampled_mesh::TilePoints`: where the samples of a tile lie on the mesh, at `low + step * steps`.
struct TilePoints {
    vec3 low;
    vec3 step;
    // Each coordinate counts steps, in 16 bits. An x of UNUSED is a lane with no sample.
    uvec4 xy[QUADS];
    uvec2 z[QUADS];
};
const uint UNUSED = 0xffffu;

// `ink::batch::Overlap`: an operation on one tile. The first on a tile is that tile's job.
struct Overlap {
    // The mesh's number for the tile.
    uint tile;
    // In an image: its column and its row, with 10 bits each, and its layer above them.
    uint place;
    uint op;
    // One bit for each lane that the operation reaches.
    uvec2 lanes;
    // Two flags, and the first of some words: each lane's visibility as a byte, and then in a pose each
    // lane's x, each y and each z.
    uint lane_data;
    // The tile's next overlap, counted from 1, or 0 for none.
    uint next;
};
// The same as two aligned loads.
struct StoredOverlap {
    uvec4 tile_place_op;
    uvec4 lanes_data_next;
};
const uint HAS_VISIBILITY = 1u << 30u;
const uint HAS_POSITIONS = 1u << 31u;
// A visibility says how much of a lane's surroundings a blocked splat reaches. This is all of them.
const float ALL_LIT = 225.0;

// `ink::paint_op::PaintOp`: a splat or a fade, as seen from one mesh.
struct PaintOp {
    mat3x4 brush_from_mesh;
    // The length of its axis, and the gain in amount per outer radius and per texel.
    vec3 axis_steepness_slope;
    // sRGB bytes, the team, ERASE and FADE. For a fade, the low byte counts the steps to take away.
    uint paint;
    mat3x4 noise_from_mesh;
    // As `stamp_at` takes it, or zero.
    uvec2 stamp;
};

// `ink::painter::Constants`.
layout(push_constant) uniform Constants {
    // As in `AshfxInk`.
    float threshold;
    float amplitude;
    float dip;
    uint job_count;
    // Where each array starts in its buffer.
    uint first_job;
    uint first_later;
    uint first_op;
    uint first_lane_data;
    uint first_result;
    uint first_values;
    uint first_vertex;
    // Of the image.
    uint tiles_across;
    uint levels;
};

// Only four storage buffers are certain, so some hold several arrays.
layout(binding = 0) readonly buffer Points { TilePoints points[]; };
layout(binding = 1) readonly buffer Overlaps { StoredOverlap overlaps[]; };
layout(binding = 1) readonly buffer PaintOps { PaintOp ops[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };
layout(binding = 2) buffer Paint { Values values[]; };
// `canvas::TileResult`: for each quarter of each job's tile, and each team, the 16 lanes in which its ink shows.
layout(binding = 3) writeonly buffer Results { uvec2 results[]; };
#ifdef VERTEX
layout(binding = 0) readonly buffer Vertices { uvec4 vertices[]; };
layout(binding = 2) writeonly buffer Attribute { uint attribute_of[]; };
#define NOISE_BINDING 4
#else
layout(binding = 4, rgba8) uniform writeonly image2DArray level_0;
layout(binding = 5, rgba8) uniform writeonly image2DArray level_1;
layout(binding = 6, rgba8) uniform writeonly image2DArray level_2;
#define NOISE_BINDING 7
#endif
#ifdef TEXTURED
layout(binding = NOISE_BINDING) uniform sampler2D noise_image;
#endif

#include <canvas/stamp.glsl>
#include "rule.glsl"
#include "image.glsl"

// What an invocation leaves for the one that finishes its quarter of the tile.
struct Summary {
    // For each team, a byte whose low four bits are the lanes in which its ink shows. The top three bits of the
    // word count the lanes that have a sample.
    uint lanes;
    // Its texel of the first mip level.
    uint coarse_texel;
};
// Each element is for four invocations in a row. The arrays are one too long, so that their type is not that of an
// array in a buffer: the compiler would give both the buffer's stride, which shared memory must not have.
shared uvec4 shared_lanes[QUADS * TILES_PER_GROUP / 4u + 1u];
shared uvec4 shared_texels[QUADS * TILES_PER_GROUP / 4u + 1u];

// The four samples of one invocation. Most of it stays packed, which saves registers.
struct Quad {
    // Its index within its tile.
    uint index;
    vec3 rest_positions[4];
    // The two parts of each `Threshold`, with 16 bits each.
    uvec4 thresholds;
    // As in `Values`.
    uvec4 colors;
    uvec2 details;
    // Whether its values, and what materials read, have to be written.
    bool has_changed;
};

// The parts into which `Quad::thresholds` divides 1.
const float THRESHOLD_STEPS = 65536.0;

// One element of `Quad::thresholds`, at a point of noise space.
uint packed_threshold_at(vec3 p) {
    // A full amount shows everywhere, and none nowhere.
    const float GREATEST = 254.5 / 255.0;
    float body = threshold, least = threshold;
    if (HAS_NOISE) {
#ifdef TEXTURED
        body += amplitude * ashfx_ink_noise_(p, noise_image);
#else
        body += amplitude * ashfx_ink_noise_(p).w;
#endif
        least = body - dip * ashfx_ink_droplet_(p).w;
    }
    uvec2 steps = uvec2(ivec2(ceil(clamp(vec2(least, body), 1.0 / THRESHOLD_STEPS, GREATEST) * THRESHOLD_STEPS)));
    return steps.x | steps.y << 16u;
}

Threshold threshold_of(Quad quad, uint i) {
    vec2 both = vec2(ivec2(quad.thresholds[i] & 0xffffu, quad.thresholds[i] >> 16u)) * (1.0 / THRESHOLD_STEPS);
    return Threshold(both.x, both.y);
}

Value value_of(Quad quad, uint i) {
    return unpack_value(quad.colors[i], quad.details[i / 2u] >> (16u * (i % 2u)));
}

// The counts of steps from `TilePoints::low` to a sample. `z` is in the low half of its word.
vec3 steps_of(uint xy, uint z) {
    return vec3(ivec3(xy & 0xffffu, xy >> 16u, z & 0xffffu));
}

Overlap overlap_at(uint index) {
    uvec4 first = overlaps[index].tile_place_op, second = overlaps[index].lanes_data_next;
    return Overlap(first.x, first.y, first_op + first.z, second.xy, second.z, second.w);
}

// A splat's amount, before it is clamped.
float amount_of(PaintOp op, vec3 position) {
    float axis = op.axis_steepness_slope.x, steepness = op.axis_steepness_slope.y;
    vec3 p = vec4(position, 1.0) * op.brush_from_mesh;
    if (HAS_IMAGES_OR_POSES && op.stamp.y != 0u) {
        return clamp((1.0 - abs(p.z)) * steepness, 0.0, 1.0) * stamp_at(op.stamp, p.xy);
    }
    p.x -= clamp(p.x, 0.0, axis);
    return (1.0 - length(p)) * steepness;
}

// Applies the operation of one overlap to a quad of a tile.
void apply_overlap(Overlap overlap, inout Quad quad) {
    uint index = quad.index, tile = overlap.tile, lane_data = overlap.lane_data;
    uint word = first_lane_data + lane_data % HAS_VISIBILITY;
    bool has_visibility = (lane_data & HAS_VISIBILITY) != 0u;
    vec4 amounts = vec4(0.0);
    if (HAS_IMAGES_OR_POSES) {
        // These need more registers, so positions are read one at a time.
        [[dont_unroll]] for (uint i = 0u; i < 4u; i++) {
            uint x = word + (has_visibility ? QUADS : 0u) + 4u * index + i;
            vec3 position = (lane_data & HAS_POSITIONS) != 0u
                ? uintBitsToFloat(uvec3(words[x], words[x + LANES], words[x + 2u * LANES]))
                : points[tile].low + points[tile].step * steps_of(
                    points[tile].xy[index][i], points[tile].z[index][i / 2u] >> (16u * (i % 2u)));
            amounts = vec4(amounts.yzw, amount_of(ops[overlap.op], position));
        }
    } else {
        PaintOp splat = ops[overlap.op];
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            amounts[i] = amount_of(splat, quad.rest_positions[i]);
        }
    }

    uint lanes = (index < 8u ? overlap.lanes.x : overlap.lanes.y) >> (4u * (index % 8u));
    uint visibilities = has_visibility ? words[word + index] : ~0u;
    uint paint = ops[overlap.op].paint;
    float slope = ops[overlap.op].axis_steepness_slope.z;
    // A fade of no steps asks for the image to be made afresh.
    quad.has_changed = quad.has_changed || (paint & FADE) != 0u;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        Threshold own = threshold_of(quad, i);
        float threshold_slope = length(vec2(threshold_of(quad, i ^ 1u).least, threshold_of(quad, i ^ 2u).least) - own.least);
        float clearance = min(float(int(visibilities >> (8u * i) & 0xffu)) * (2.0 / ALL_LIT) - 1.0, 1.0);
        Value old = value_of(quad, i);
        Value painted = apply(old, Deposit(paint, amounts[i], slope, clearance), own, threshold_slope);
        Value value = (lanes >> i & 1u) != 0u ? painted : old;
        uint details = bitfieldInsert(quad.details[i / 2u], packed_details(value), int(16u * (i % 2u)), 16);
        quad.has_changed = any(bvec3(quad.has_changed, packed_color(value) != quad.colors[i], details != quad.details[i / 2u]));
        quad.colors[i] = packed_color(value);
        quad.details[i / 2u] = details;
    }
}

// Where a quad lies in a tile, counted in quads. They are in Morton order.
ivec2 quad_place(uint index) {
    return ivec2(uvec2(index, index >> 1u) & 1u | uvec2(index >> 1u, index >> 2u) & 2u);
}

// The column, the row and the layer of a job's tile.
ivec3 tile_place(Overlap job) {
    return ivec3(job.place & 1023u, job.place >> 10u & 1023u, job.place >> 20u);
}

// Paints the quad that has this index in the tile of a job.
Summary paint_quad(Overlap job, uint index) {
    uvec4 xy = points[job.tile].xy[index];
    uvec2 z = points[job.tile].z[index];
    vec3 low = points[job.tile].low, step = points[job.tile].step;
    // Every operation of a tile is for the same instance, and so has the same noise.
    mat3x4 noise_from_mesh = ops[job.op].noise_from_mesh;
    Quad quad;
    quad.index = index;
    quad.has_changed = false;
    uint used = 0u;
    [[unroll]] for (int i = 0; i < 4; i++) {
        used |= uint((xy[i] & 0xffffu) != UNUSED) << i;
        quad.rest_positions[i] = low + step * steps_of(xy[i], z[i / 2] >> (16 * (i % 2)));
        quad.thresholds[i] = packed_threshold_at(vec4(quad.rest_positions[i], 1.0) * noise_from_mesh);
    }

#ifdef VERTEX
    uint target = first_values + job.tile;
#else
    ivec3 place = tile_place(job);
    uint target = (place.z * tiles_across + place.y) * tiles_across + place.x;
#endif
    quad.colors = values[target].colors[index];
    quad.details = values[target].details[index];
    for (Overlap overlap = job;; overlap = overlap_at(first_later + overlap.next - 1u)) {
        apply_overlap(overlap, quad);
        if (overlap.next == 0u) {
            break;
        }
    }

    Summary summary = Summary(0u, 0u);
    bvec4 is_used = notEqual(used & uvec4(1u, 2u, 4u, 8u), uvec4(0u));
    uvec4 texels;
    [[unroll]] for (int i = 0; i < 4; i++) {
        Value value = value_of(quad, i);
        bool shows = value.amount >= 255.0 * threshold_of(quad, i).least;
        summary.lanes |= uint(shows) << (8u * (value.paint >> 24u) + i);
        summary.lanes += uint(is_used[i]) << 29u;
        texels[i] = texel_of(value, threshold_of(quad, i), shows);
    }
#ifndef VERTEX
    summary.coarse_texel = downsample(texels, vec4(is_used));
#endif

    if (quad.has_changed) {
        values[target].colors[index] = quad.colors;
        values[target].details[index] = quad.details;
#ifdef VERTEX
        uvec4 own_vertices = vertices[first_vertex + QUADS * job.tile + index];
        [[unroll]] for (int i = 0; i < 4; i++) {
            if (is_used[i]) {
                attribute_of[own_vertices[i]] = quad.colors[i];
            }
        }
#else
        ivec2 in_quads = 4 * place.xy + quad_place(index);
        [[unroll]] for (int i = 0; i < 4; i++) {
            imageStore(level_0, ivec3(2 * in_quads + quad_place(i), place.z), unpackUnorm4x8(texels[i]));
        }
        if (levels > 1u) {
            imageStore(level_1, ivec3(in_quads, place.z), unpackUnorm4x8(summary.coarse_texel));
        }
#endif
    }
    return summary;
}

void main() {
    // A dispatch has at most 65,535 groups along x, so a large one has several rows.
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint invocation = gl_LocalInvocationID.x, job_index = group * TILES_PER_GROUP + invocation / QUADS;
    uint index = invocation % QUADS;
    Overlap job;
    if (job_index < job_count) {
        job = overlap_at(first_job + job_index);
        Summary summary = paint_quad(job, index);
        shared_lanes[invocation / 4u][invocation % 4u] = summary.lanes;
#ifndef VERTEX
        shared_texels[invocation / 4u][invocation % 4u] = summary.coarse_texel;
#endif
    }
    barrier();

    // Each of a tile's first four invocations finishes a quarter of it.
    if (job_index < job_count && index < 4u) {
        uint quarter = (invocation - index) / 4u + index;
        uvec4 lanes = shared_lanes[quarter], of_teams;
        [[unroll]] for (uint team = 0u; team < 4u; team++) {
            uvec4 four = (lanes >> (8u * team) & 15u) << uvec4(0u, 4u, 8u, 12u);
            of_teams[team] = four.x | four.y | four.z | four.w;
        }
        results[4u * (first_result + job_index) + index] = of_teams.xz | of_teams.yw << 16u;
#ifndef VERTEX
        if (levels > 2u) {
            uint texel = downsample(shared_texels[quarter], vec4(lanes >> 29u));
            ivec3 place = tile_place(job);
            imageStore(level_2, ivec3(2 * place.xy + quad_place(index), place.z), unpackUnorm4x8(texel));
        }
#endif
    }
}
