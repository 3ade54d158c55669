#version 450
// Gives each sample of a piece the paint of one sample of the mesh that it was sliced from. A workgroup
// takes one tile of the piece, and each invocation two samples, whose details share a word.

#include "values.glsl"

layout(local_size_x = LANES / 2u) in;

// `ink::gather::Job`.
struct Job {
    // The canvas's number for the tile.
    uint target;
    // For each lane: a tile of the snapshot times LANES, plus a lane. BARE is none.
    uint sources[LANES];
};
const uint BARE = 0xffffffffu;

layout(push_constant) uniform Constants {
    uint job_count;
    uint first_values;
};

layout(binding = 0) readonly buffer Jobs { Job jobs[]; };
layout(binding = 1) readonly buffer Snapshot { Values snapshot[]; };
layout(binding = 2) writeonly buffer Paint { Values values[]; };

void main() {
    uint index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    if (index >= job_count) {
        return;
    }
    uint target = first_values + jobs[index].target, pair = gl_LocalInvocationID.x, details = 0u;
    for (uint i = 0u; i < 2u; i++) {
        uint source = jobs[index].sources[2u * pair + i], color = 0u;
        if (source != BARE) {
            uint tile = source / LANES, lane = source % LANES;
            color = snapshot[tile].colors[lane];
            details |= (snapshot[tile].details[lane / 2u] >> (16u * (lane % 2u)) & 0xffffu) << (16u * i);
        }
        values[target].colors[2u * pair + i] = color;
    }
    values[target].details[pair] = details;
}
