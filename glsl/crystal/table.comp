#version 450

// Fills the table of shards for one angle. `ashfx_shard_` in ashfx/shards.glsl describes its texels.

#include <ashfx/shards.glsl>

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0, rgba32f) uniform writeonly image2DArray tables;

layout(push_constant) uniform Table {
    ivec2 first_cell;
    int first_row;
    float angle;
};

void main() {
    ivec2 column_and_row = ivec2(gl_GlobalInvocationID.xy);
    uint key = ashfx_cell_key_(first_cell + column_and_row), fixed_angle = ashfx_fixed_angle_(angle);
    AshfxSite a = ashfx_site_(key, vec2(0.5, 0.5), fixed_angle);
    AshfxSite b = ashfx_site_(key + ASHFX_KEY_STEPS.x, vec2(1.5, 0.5), fixed_angle);
    AshfxSite c = ashfx_site_(key + ASHFX_KEY_STEPS.x + ASHFX_KEY_STEPS.y, vec2(1.5, 1.5), fixed_angle);
    AshfxSite d = ashfx_site_(key + ASHFX_KEY_STEPS.y, vec2(0.5, 1.5), fixed_angle);
    vec2 east = b.at - a.at, north = d.at - a.at;
    vec2 west = ashfx_site_(key - ASHFX_KEY_STEPS.x, vec2(-0.5, 0.5), fixed_angle).at - a.at;
    vec2 south = ashfx_site_(key - ASHFX_KEY_STEPS.y, vec2(0.5, -0.5), fixed_angle).at - a.at;
    float west_and_east = ashfx_pack_slopes_(-west.y / west.x, -east.y / east.x);
    float south_and_north = ashfx_pack_slopes_(-south.x / south.y, -north.x / north.y);

    bool along_ac = ashfx_quad_split_(a.at, b.at, c.at, d.at) > 0.0;
    vec2 left = along_ac ? a.at : d.at, span = (along_ac ? c.at : b.at) - left;
    vec2 upward = vec2(-span.y, span.x) / (abs(span.x) + abs(span.y));
    float below = ashfx_shard_value_(a.hash + b.hash + (along_ac ? c.hash : d.hash));
    float above = ashfx_shard_value_(c.hash + d.hash + (along_ac ? a.hash : b.hash));

    ivec2 texel = column_and_row + ivec2(0, first_row);
    imageStore(tables, ivec3(texel, 0), vec4(a.at, west_and_east, south_and_north));
    imageStore(tables, ivec3(texel, 1), vec4(upward.x, dot(upward, left), below, above));
}
