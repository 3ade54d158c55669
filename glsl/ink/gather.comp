#version 450
// Gives each sample of a piece the paint of one sample of the mesh that it was sliced from. A workgroup
// takes one tile of the piece, and each invocation one quad.

#include "values.glsl"

layout(local_size_x = QUADS) in;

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
    uint target = first_values + jobs[index].target, quad = gl_LocalInvocationID.x;
    uvec4 colors = uvec4(0u), details = uvec4(0u);
    for (uint i = 0u; i < 4u; i++) {
        uint source = jobs[index].sources[4u * quad + i];
        if (source != BARE) {
            uint tile = source / LANES, lane = source % LANES;
            colors[i] = snapshot[tile].colors[lane / 4u][lane % 4u];
            details[i] = snapshot[tile].details[lane / 4u][lane / 2u % 2u] >> (16u * (lane % 2u)) & 0xffffu;
        }
    }
    values[target].colors[quad] = colors;
    values[target].details[quad] = details.xz | details.yw << 16u;
}
