#version 450
#extension GL_GOOGLE_include_directive : require

// Every mesh. The roles that write no color take the variant POSITION_ONLY.

#include "sets.glsl"

layout(push_constant) uniform Push { mat4 clip_from_world; };

layout(location = 0) in vec3 in_position;
#ifndef POSITION_ONLY
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;

layout(location = 0) out Varyings {
    vec3 position;
    vec3 normal;
    vec2 uv;
    centroid vec2 centroid_uv;
    centroid vec3 rest_position;
    vec3 rest_normal;
};
#endif

invariant gl_Position;

void main() {
    vec4 world = object.world_from_object * vec4(in_position, 1.0);
    gl_Position = clip_from_world * world;
#ifndef POSITION_ONLY
    position = world.xyz;
    normal = transpose(inverse(mat3(object.world_from_object))) * in_normal;
    uv = centroid_uv = in_uv;
    rest_position = in_position;
    rest_normal = in_normal;
#endif
}
