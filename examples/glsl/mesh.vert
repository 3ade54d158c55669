#version 450
#extension GL_GOOGLE_include_directive : require

// Every mesh in every pass: skinned, and inflated if it is an outline. It knows nothing of ashfx.

#define VARYING out
#include "sets.glsl"
#include "varyings.glsl"

layout(push_constant) uniform Push { mat4 clip_from_world; };

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
layout(location = 3) in uvec2 bones;
layout(location = 4) in float second_bone_weight;

// The G-buffer pass tests for the very depth that the prepass wrote.
invariant gl_Position;

void main() {
    mat4 world_from_rest = object.world_from_rest[bones.x] * (1.0 - second_bone_weight)
        + object.world_from_rest[bones.y] * second_bone_weight;
    position = (world_from_rest * vec4(in_position + in_normal * object.inflate, 1.0)).xyz;
    normal = transpose(inverse(mat3(world_from_rest))) * in_normal;
    rest_position = in_position;
    rest_normal = in_normal;
    uv = in_uv;
    gl_Position = clip_from_world * vec4(position, 1.0);
}
