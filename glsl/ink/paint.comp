#version 450
// variant: TEXTURED
//
// Applies a frame's dabs, in order, to the tiles that they touch. An invocation owns 4 by 4 texels
// and the coarser texels over them, so it paints, filters and scores them in place, with no barrier.

#include <ashfx/ink_field.glsl>

layout(local_size_x = 128) in;

// `ink::samples::Tile`: 64 samples in Morton order, four 16-bit values to an element.
struct Tile {
    uvec2 x[16];
    uvec2 y[16];
    uvec2 z[16];
    uvec2 normal[16];
};

// `ink::batch::Job`.
struct Job {
    vec3 low;
    uint corner;
    vec3 step;
    uint tile;
    uint first;
    uint end;
};

// `ink::dab::Dab`.
struct Dab {
    mat3x4 brush_from_mesh;
    vec3 direction;
    float axis;
    uvec2 stamp;
    float steepness;
    uint paint;
};

layout(push_constant) uniform Constants {
    AshfxInk ink;
    uint first_job;
    uint job_count;
    // Of the atlas: texels along a side, and mip levels.
    int side;
    int levels;
};

layout(binding = 0) readonly buffer Tiles { Tile tiles[]; };
// Only four storage buffers are certain, so one holds the whole batch.
layout(binding = 1) readonly buffer Jobs { Job jobs[]; };
layout(binding = 1) readonly buffer Dabs { Dab dabs[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };
// Two bits for each texel of a block.
layout(binding = 2) buffer Teams { uint teams[]; };
// For each invocation, 16 bits a team: the texels where its ink shows.
layout(binding = 3) writeonly buffer Owners { uvec2 owners[]; };
layout(binding = 4, rgba8) uniform image2D level0;
layout(binding = 5, rgba8) uniform writeonly image2D level1;
layout(binding = 6, rgba8) uniform writeonly image2D level2;
#ifdef TEXTURED
layout(binding = 7) uniform sampler2D noise_image;
#endif

#include <canvas/stamp.glsl>

const uint ERASE = 1u << 30u;
const uint FADE = 1u << 31u;
// A surface takes directed ink up to this cosine, which allows for the rounding of its normal.
const float FACING = 0.02;

// Four texels at a time, one to a component. Amounts run from 0 to 255.
struct Quad {
    vec4 x, y, z;
    vec4 normal_x, normal_y, normal_z;
    // The least amounts at which the body of the ink, and any ink, shows.
    vec4 covers_at, shows_at;
    // sRGB bytes, and the team above them.
    uvec4 paint;
    vec4 amount;
};

ivec2 morton(uint index) {
    return ivec2(index & 1u, index >> 1u);
}

uvec4 halves(uvec2 pair) {
    return (pair.xxyy >> uvec4(0u, 16u, 0u, 16u)) & 0xffffu;
}

vec2 thresholds(vec3 position) {
    vec3 p = position * ink.frequency;
#ifdef TEXTURED
    float noise = ashfx_ink_noise(p, noise_image);
#else
    float noise = ashfx_ink_noise(p).w;
#endif
    float body = ink.threshold + ink.amplitude * noise;
    return min(vec2(body, body - ink.dip * ashfx_ink_droplet(p).w), 1.0) * 255.0;
}

vec4 amounts(Dab dab, Quad quad) {
    mat3x4 m = dab.brush_from_mesh;
    vec4 x = m[0].x * quad.x + m[0].y * quad.y + m[0].z * quad.z + m[0].w;
    vec4 y = m[1].x * quad.x + m[1].y * quad.y + m[1].z * quad.z + m[1].w;
    vec4 z = m[2].x * quad.x + m[2].y * quad.y + m[2].z * quad.z + m[2].w;
    vec4 past = x - clamp(x, 0.0, dab.axis);
    vec4 away = sqrt(past * past + y * y + z * z);
    vec4 shape = vec4(1.0);
    if (dab.stamp.y != 0u) {
        away = abs(z);
        shape = vec4(
            stamp_at(dab.stamp, vec2(x.x, y.x)), stamp_at(dab.stamp, vec2(x.y, y.y)),
            stamp_at(dab.stamp, vec2(x.z, y.z)), stamp_at(dab.stamp, vec2(x.w, y.w)));
    }
    vec3 d = dab.direction;
    shape *= step(d.x * quad.normal_x + d.y * quad.normal_y + d.z * quad.normal_z, vec4(FACING));
    return floor(clamp((1.0 - away) * dab.steepness, 0.0, 1.0) * shape * 255.0 + 0.5);
}

void apply(Dab dab, inout Quad quad) {
    vec4 a = amounts(dab, quad);
    if ((dab.paint & FADE) != 0u) {
        quad.amount = max(quad.amount - float(dab.paint & 0xffu), 0.0);
    } else if ((dab.paint & ERASE) != 0u) {
        quad.amount = min(quad.amount, 255.0 - a);
    } else {
        uvec4 takes = uvec4(greaterThanEqual(a, quad.covers_at)) | uvec4(greaterThan(a, quad.amount));
        quad.paint += takes * (dab.paint - quad.paint);
        quad.amount = max(quad.amount, a);
    }
}

// From a sum of colors weighted by amount, with the sum of amounts, to a texel.
vec4 filtered(vec4 sum, float count) {
    return vec4(sum.rgb / max(sum.a, 1.0), sum.a / max(count, 1.0)) / 255.0;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= 4u * job_count) {
        return;
    }
    Job job = jobs[first_job + (id >> 2u)];
    uint block = id & 3u;
    ivec2 block_at = ivec2(job.corner & 0xffffu, job.corner >> 16u) * 2 + morton(block);
    uint block_index = uint(block_at.y * (side >> 2) + block_at.x);
    uint old_teams = teams[block_index];

    uint new_teams = 0u;
    uvec2 shown = uvec2(0u);
    vec4 block_sum = vec4(0.0);
    float block_count = 0.0;
    for (uint q = 0u; q < 4u; q++) {
        ivec2 quad_at = block_at * 2 + morton(q);
        ivec2 at = quad_at * 2;
        uint element = block * 4u + q;
        uvec4 texel = 4u * q + uvec4(0u, 1u, 2u, 3u);

        Quad quad;
        quad.x = job.low.x + job.step.x * vec4(ivec4(halves(tiles[job.tile].x[element])));
        quad.y = job.low.y + job.step.y * vec4(ivec4(halves(tiles[job.tile].y[element])));
        quad.z = job.low.z + job.step.z * vec4(ivec4(halves(tiles[job.tile].z[element])));
        // Octahedral, or 0 for a texel that no surface is near.
        ivec4 normal = ivec4(halves(tiles[job.tile].normal[element]));
        vec4 is_used = vec4(notEqual(normal, ivec4(0)));
        vec4 u = vec4((normal & 0xff) - 128) / 127.0;
        vec4 v = vec4((normal >> 8) - 128) / 127.0;
        quad.normal_z = 1.0 - abs(u) - abs(v);
        quad.normal_x = u + min(quad.normal_z, 0.0) * sign(u);
        quad.normal_y = v + min(quad.normal_z, 0.0) * sign(v);

        mat2x4 least = transpose(mat4x2(
            thresholds(vec3(quad.x.x, quad.y.x, quad.z.x)), thresholds(vec3(quad.x.y, quad.y.y, quad.z.y)),
            thresholds(vec3(quad.x.z, quad.y.z, quad.z.z)), thresholds(vec3(quad.x.w, quad.y.w, quad.z.w))));
        quad.covers_at = least[0];
        quad.shows_at = least[1];

        uvec4 stored = uvec4(
            packUnorm4x8(imageLoad(level0, at)), packUnorm4x8(imageLoad(level0, at + ivec2(1, 0))),
            packUnorm4x8(imageLoad(level0, at + ivec2(0, 1))), packUnorm4x8(imageLoad(level0, at + 1)));
        quad.paint = (stored & 0xffffffu) | ((uvec4(old_teams) >> (2u * texel)) & 3u) << 24u;
        quad.amount = vec4(ivec4(stored >> 24u));

        for (uint i = job.first; i < job.end; i++) {
            apply(dabs[words[i]], quad);
        }

        // A bare texel is all zero, so that equal paint is equal bytes.
        vec4 amount = quad.amount * is_used;
        uvec4 paint = quad.paint * uvec4(greaterThan(amount, vec4(0.0)));
        mat3x4 rgb = mat3x4(ivec4(paint & 0xffu), ivec4((paint >> 8u) & 0xffu), ivec4((paint >> 16u) & 0xffu));
        mat4 texels = transpose(mat4(rgb[0], rgb[1], rgb[2], amount) * (1.0 / 255.0));
        imageStore(level0, at, texels[0]);
        imageStore(level0, at + ivec2(1, 0), texels[1]);
        imageStore(level0, at + ivec2(0, 1), texels[2]);
        imageStore(level0, at + 1, texels[3]);

        vec4 sum = vec4(amount * rgb, dot(amount, vec4(1.0)));
        float count = dot(is_used, vec4(1.0));
        if (levels > 1) {
            imageStore(level1, quad_at, filtered(sum, count));
        }
        block_sum += sum;
        block_count += count;

        uvec4 team = paint >> 24u;
        uvec4 team_bits = team << (2u * texel);
        new_teams |= team_bits.x | team_bits.y | team_bits.z | team_bits.w;
        uvec4 bits = uvec4(greaterThanEqual(amount, quad.shows_at)) << (texel + 16u * (team & 1u));
        uvec4 high = bits * (team >> 1u);
        uvec4 low = bits - high;
        shown |= uvec2(low.x | low.y | low.z | low.w, high.x | high.y | high.z | high.w);
    }
    if (levels > 2) {
        imageStore(level2, block_at, filtered(block_sum, block_count));
    }
    teams[block_index] = new_teams;
    owners[id] = shown;
}
