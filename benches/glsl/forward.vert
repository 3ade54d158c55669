#version 450

// variant: SHAPE

#include "forward.glsl"

layout(location = 0) in vec3 position;
layout(location = 0) out vec3 v_position;
#ifndef SHAPE
layout(location = 1) in vec3 normal;
layout(location = 1) out vec3 v_normal;
#define VARYING out
#include "forward_ambient.glsl"
#endif

void main() {
    v_position = vec4(position, 1.0) * world_from_object;
    gl_Position = clip_from_world * vec4(v_position, 1.0);
#ifndef SHAPE
    v_normal = normalize(vec4(normal, 0.0) * world_from_object);
    AshfxAmbient ambient = ashfx_ambient_terms(lights, v_normal, eye - v_position);
    v_even = ambient.even;
    v_along_normal = ambient.along_normal;
    v_along_eye_x = ambient.along_eye.x, v_along_eye_y = ambient.along_eye.y, v_along_eye_z = ambient.along_eye.z;
#endif
}
