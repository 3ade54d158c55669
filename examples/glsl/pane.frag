#version 450
#extension GL_GOOGLE_include_directive : require

// A misted pane, blended over the lit picture.

#include "sets.glsl"
#include "varyings.glsl"

#include "ashfx/mask.glsl"
#include "ashfx/scratch.glsl"

layout(set = 1, binding = 1, std140) uniform Material { AshfxScratch scratch; };
layout(set = 1, binding = 2) uniform sampler2D wiped;

layout(location = 0) out vec4 out_picture;

const float MIST_OPACITY = 0.8;

void main() {
    mat3x4 point = ashfx_scratch_point(scratch, rest_position, rest_normal, uv);
    float mist = ashfx_scratch_filtered(wiped, point, gl_FrontFacing);
    out_picture = vec4(object.color, MIST_OPACITY * mist);
    // A blended surface writes no depth to be masked by, so it masks itself.
    ashfx_mask();
}
