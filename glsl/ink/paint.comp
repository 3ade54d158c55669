#version 450
// variant: TEXTURED
// variant: VERTEX
// variant: VERTEX.TEXTURED
//
// Applies splats, in their order, to the tiles that they touch. A workgroup takes one tile, and each
// invocation one texel or vertex. The paint itself is kept in a buffer. What a material reads, an
// image with its mip levels or a vertex attribute, is made from that and only ever written.

#include <ashfx/ink_field.glsl>

#include "values.glsl"

const uint SIDE = 8u;
layout(local_size_x = LANES) in;

// `ink::batch::Job`: one tile, and its list of overlaps. A set of lanes is one bit for each.
struct Job {
    vec3 low;
    // The mesh's number for the tile, and the canvas's.
    uint tile;
    vec3 step;
    uint target;
    uvec2 used;
    uvec2 two_sided;
    uint first_overlap;
    uint end_overlap;
};

// `ink::batch::Overlap`: a mark, and the lanes of one tile that it can reach.
struct Overlap {
    uvec2 lanes;
    uint mark;
    // In a pose, the first of the words that hold each lane's x, then each y and then each z. At rest it is 0.
    uint positions;
};

// `ink::mark::Mark`: a splat or a fade, as seen from one mesh.
struct Mark {
    mat3x4 brush_from_mesh;
    mat3x4 noise_from_mesh;
    vec3 direction;
    float axis;
    uvec2 stamp;
    float steepness;
    uint paint;
    float slope;
};

// `ink::painter::Constants`.
layout(push_constant) uniform Constants {
    float threshold;
    float amplitude;
    float dip;
    uint first_job;
    uint job_count;
    uint first_result;
    // Where in their buffers the values and the vertex indices start.
    uint first_values;
    uint first_vertex;
    // Of the image.
    uint tiles_across;
    uint levels;
};

// Only four storage buffers are certain, so some hold several arrays.
layout(binding = 0) readonly buffer Points { uvec2 points[]; };
layout(binding = 1) readonly buffer Jobs { Job jobs[]; };
layout(binding = 1) readonly buffer Overlaps { Overlap overlaps[]; };
layout(binding = 1) readonly buffer Marks { Mark marks[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };
layout(binding = 2) buffer Paint { Values values[]; };
// For each job and each team, the lanes in which its ink shows.
layout(binding = 3) writeonly buffer Results { uint results[]; };
#ifdef VERTEX
layout(binding = 0) readonly buffer Vertices { uint vertices[]; };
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

const uint ERASE = 1u << 30u;
const uint FADE = 1u << 31u;
const uint COLOR = 0xffffffu;
// A surface takes directed ink up to this cosine, which allows for the rounding of its normal.
const float FACING = 0.02;
// The least width, in texels, over which the border between two inks is measured. Filtering can
// place a border only if the texels around it lie on one slope.
const float BORDER_TEXELS = 5.0;
// The steps in which the distance to a border is stored.
const float BORDER_STEPS = 127.0;
// The parts into which a step of the amount is divided. Whole steps would stripe the gloss of a soft splat.
const float FRACTIONS = 64.0;

shared float thresholds[LANES];
// One word too long, so that their type is not that of an array in a buffer. The compiler would give both
// the buffer's stride, which shared memory must not have.
shared uint details[LANES + 1u];
shared uint texels[LANES + 1u];
// Those of the first mip level.
shared uint coarse_texels[LANES / 4u];
// Two words for each team.
shared uint owners[8];

struct Value {
    // sRGB bytes, and the team above them.
    uint paint;
    // From 0 to 255.
    float amount;
    // How near the border with another ink is: 0 is far, and BORDER_STEPS is on it. It is negative
    // where the other ink lies on top.
    float border;
};

// The point of the surface that this invocation paints.
struct Point {
    vec3 position;
    // Zero if paint reaches it from both sides.
    vec3 normal;
    // The least amount, from 0 to 1, at which ink shows here, and its change per texel.
    float threshold;
    float threshold_slope;
    // What the threshold would be without droplets.
    float body;
};

bool has_lane(uvec2 lanes, uint lane) {
    return ((lane < 32u ? lanes.x : lanes.y) >> (lane % 32u) & 1u) != 0u;
}

vec3 from_octahedral(vec2 folded) {
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    return normalize(vec3(folded + min(z, 0.0) * sign(folded), z));
}

// The threshold without droplets, and with them.
vec2 thresholds_at(vec3 p) {
#ifdef TEXTURED
    float body = threshold + amplitude * ashfx_ink_noise_(p, noise_image);
#else
    float body = threshold + amplitude * ashfx_ink_noise_(p).w;
#endif
    // A full amount shows everywhere.
    return min(vec2(body, body - dip * ashfx_ink_droplet_(p).w), 254.5 / 255.0);
}

// How far inside the edge of its ink a point lies, from -1 to 1. It is 0 where the amount equals the
// threshold, and 1 wherever the amount is full, so the noise leaves no dents in solid ink.
float depth(float amount, Point point) {
    // Droplets sink into the body.
    float least = mix(point.threshold, point.body, smoothstep(0.0, 0.15, amount - point.body));
    float even = (amount - least) / (1.0 - amount * least);
    // The rim lies near the edge, so that gets most of the eight bits.
    return 1.5 * even / sqrt(1.0 + 1.25 * even * even);
}

// A splat's amount, before it is clamped: below 0 past its outer radius, and above 1 within its inner.
float ramp(Mark mark, vec3 position) {
    vec3 p = vec4(position, 1.0) * mark.brush_from_mesh;
    if (mark.stamp.y != 0u) {
        return clamp((1.0 - abs(p.z)) * mark.steepness, 0.0, 1.0) * stamp_at(mark.stamp, p.xy);
    }
    p.x -= clamp(p.x, 0.0, mark.axis);
    return (1.0 - length(p)) * mark.steepness;
}

// The value's border once a splat has landed. `covers` says whether the splat alone would show.
float border_after(Value value, Mark mark, Point point, float amount, bool covers) {
    float flatten = min(1.0 / (BORDER_TEXELS * max(mark.slope, 1e-6)), 1.0);
    float margin = (amount - point.threshold) * flatten;
    float inside = depth(clamp(point.threshold + margin, 0.0, 1.0), point);
    float nearness = floor((1.0 - abs(inside)) * BORDER_STEPS + 0.5);

    bool is_same_color = ((value.paint ^ mark.paint) & COLOR) == 0u;
    if (value.amount < 255.0 * point.body) {
        return covers ? 0.0 : value.border;
    } else if (covers) {
        // Ink of one color flows together, which moves the border away.
        return is_same_color && abs(value.border) < nearness ? value.border : nearness;
    }
    // The ink below needs the new border only as far as filtering reads, and keeps its own elsewhere.
    float slope = mark.slope * flatten + point.threshold_slope;
    bool is_beside = -margin < min(0.5 * BORDER_TEXELS * slope, point.threshold);
    return !is_same_color && is_beside && nearness > abs(value.border) ? -nearness : value.border;
}

void apply(Mark mark, Point point, inout Value value) {
    if ((mark.paint & FADE) != 0u) {
        value.amount = max(value.amount - float(mark.paint & 0xffu), 0.0);
    } else if (dot(mark.direction, point.normal) <= FACING) {
        float unclamped = ramp(mark, point.position);
        float amount = floor(clamp(unclamped, 0.0, 1.0) * (255.0 * FRACTIONS) + 0.5) / FRACTIONS;
        if ((mark.paint & ERASE) != 0u) {
            value.amount = min(value.amount, 255.0 - amount);
        } else {
            // The droplets of all splats lie in the same places, so of two the larger takes in the other.
            bool is_absorbed = amount <= value.amount && value.amount < 255.0 * point.body;
            bool covers = amount >= 255.0 * point.threshold && !is_absorbed;
#ifndef VERTEX
            value.border = border_after(value, mark, point, unclamped, covers);
#endif
            value.paint = covers || amount > value.amount ? mark.paint : value.paint;
            value.amount = max(value.amount, amount);
        }
    }
    // A bare value is all zero, so that equal paint is equal bytes.
    if (value.amount < 1.0) {
        value = Value(0u, 0.0, 0.0);
    }
}

#ifndef VERTEX
// A texel of the image, as `ashfx/ink.glsl` describes it. `distance` is from 0 to 1.
uint pack_texel(uint color, bool is_raised, float distance) {
    uint steps = min(uint(128.0 * distance), 127u);
    return color | (is_raised ? 128u + steps : 127u - steps) << 24u;
}

uint texel_of(Value value, Point point, bool shows) {
    float to_bare = value.amount > 0.0 ? abs(depth(value.amount / 255.0, point)) : 1.0;
    if (!shows) {
        return pack_texel(0u, false, to_bare);
    }
    // Black stands for bare surface, so black ink is one step lighter.
    uint color = max(value.paint & COLOR, 1u);
    float to_other = 1.0 - abs(value.border) / BORDER_STEPS;
    return pack_texel(color, value.border >= 0.0 || to_bare < to_other, min(to_bare, to_other));
}

// One texel of a mip level, from four of the level before, of which those with a weight of 0 are unused.
// The color of the one that lies deepest in its ink stands for them all, and the distances of other
// colors count against its own.
uint coarser(uvec4 four, vec4 weights) {
    vec4 distances = abs(vec4(four >> 24u) - 127.5) * min(weights, 1.0);
    float greatest = max(max(distances.x, distances.y), max(distances.z, distances.w));
    if (greatest == 0.0) {
        return 0u;
    }
    uint deepest = distances.x == greatest ? four.x : distances.y == greatest ? four.y : distances.z == greatest ? four.z : four.w;
    float sum = dot(weights, mix(-distances, distances, equal((four ^ deepest) & COLOR, uvec4(0u))));
    return pack_texel(deepest & COLOR, deepest >> 31u != 0u, max(sum, 0.0) / (128.0 * dot(weights, vec4(1.0))));
}

void store_image(Job job, uint lane) {
    uint row = job.target / tiles_across, layer = row / tiles_across;
    uvec2 tile = uvec2(job.target % tiles_across, row % tiles_across);
    imageStore(level_0, ivec3(tile * 8u + uvec2(lane % 8u, lane / 8u), layer), unpackUnorm4x8(texels[lane]));
    if (levels > 1u && lane < 16u) {
        uvec2 at = uvec2(lane % 4u, lane / 4u);
        uvec4 lanes = 2u * (at.y * SIDE + at.x) + uvec4(0u, 1u, SIDE, SIDE + 1u);
        uvec4 used = uvec4(at.y < 2u ? job.used.x : job.used.y) >> (lanes % 32u) & 1u;
        coarse_texels[lane] = coarser(uvec4(texels[lanes.x], texels[lanes.y], texels[lanes.z], texels[lanes.w]), vec4(used));
        imageStore(level_1, ivec3(tile * 4u + at, layer), unpackUnorm4x8(coarse_texels[lane]));
    }
    barrier();
    if (levels > 2u && lane < 4u) {
        uvec2 at = uvec2(lane % 2u, lane / 2u);
        uint first = 8u * at.y + 2u * at.x;
        uvec4 four = uvec4(coarse_texels[first], coarse_texels[first + 1u], coarse_texels[first + 4u], coarse_texels[first + 5u]);
        // Each stands for a square of 2 by 2 lanes, and weighs as much as are used.
        uvec4 used = uvec4(at.y == 0u ? job.used.x : job.used.y) >> (4u * at.x + uvec4(0u, 2u, 16u, 18u)) & 0x303u;
        imageStore(level_2, ivec3(tile * 2u + at, layer), unpackUnorm4x8(coarser(four, vec4(bitCount(used)))));
    }
}
#endif

void main() {
    // A dispatch has at most 65,535 groups along x, so a large one has several rows.
    uint index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    if (index >= job_count) {
        return;
    }
    Job job = jobs[first_job + index];
    uint lane = gl_LocalInvocationID.x;
    // `canvas::samples::Point`: three 16-bit steps, and an octahedral normal.
    uvec2 stored = points[LANES * job.tile + lane];

    Point point;
    vec3 steps = vec3(stored.x & 0xffffu, stored.x >> 16u, stored.y & 0xffffu);
    vec3 rest = job.low + job.step * steps;
    point.normal = has_lane(job.two_sided, lane) ? vec3(0.0) : from_octahedral(unpackSnorm4x8(stored.y).zw);
    // Every mark of a tile is for the same instance.
    vec2 both = thresholds_at(vec4(rest, 1.0) * marks[overlaps[job.first_overlap].mark].noise_from_mesh);
    point.body = both.x;
    point.threshold = both.y;
    thresholds[lane] = point.threshold;
    if (lane < 8u) {
        owners[lane] = 0u;
    }
    barrier();
    point.threshold_slope = length(vec2(thresholds[lane ^ 1u], thresholds[lane ^ SIDE]) - point.threshold);

    uint target = first_values + job.target;
    uint color = values[target].colors[lane];
    int detail = int(values[target].details[lane / 2u] >> (16u * (lane % 2u)));
    float amount = float(color >> 24u) + float(detail >> 2 & 63) / FRACTIONS;
    Value value = Value(color & COLOR | uint(detail & 3) << 24u, amount, float(bitfieldExtract(detail, 8, 8)));
    for (uint i = job.first_overlap; i < job.end_overlap; i++) {
        if (has_lane(overlaps[i].lanes, lane)) {
            uint at = overlaps[i].positions + lane;
            point.position = overlaps[i].positions == 0u
                ? rest
                : uintBitsToFloat(uvec3(words[at], words[at + LANES], words[at + 2u * LANES]));
            apply(marks[overlaps[i].mark], point, value);
        }
    }

    uint team = value.paint >> 24u;
    bool shows = value.amount >= 255.0 * point.threshold;
    if (shows) {
        atomicOr(owners[2u * team + lane / 32u], 1u << (lane % 32u));
    }
    color = value.paint & COLOR | uint(value.amount) << 24u;
    values[target].colors[lane] = color;
    details[lane] = team | uint(fract(value.amount) * FRACTIONS) << 2u | uint(int(value.border) & 0xff) << 8u;
#ifndef VERTEX
    texels[lane] = texel_of(value, point, shows);
#endif
    barrier();

    if (lane < LANES / 2u) {
        values[target].details[lane] = details[2u * lane] | details[2u * lane + 1u] << 16u;
    }
    if (lane < 8u) {
        results[8u * (first_result + index) + lane] = owners[lane];
    }
#ifdef VERTEX
    if (has_lane(job.used, lane)) {
        attribute_of[vertices[first_vertex + LANES * job.tile + lane]] = color;
    }
#else
    store_image(job, lane);
#endif
}
