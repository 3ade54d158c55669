#version 450

// variant: SHAPE

#include "forward.glsl"

layout(location = 0) in vec3 position;
layout(location = 0) out vec3 v_position;
#ifndef SHAPE
layout(location = 1) in vec3 normal;
layout(location = 1) out vec3 v_normal;
layout(location = 2) out AshfxAmbient v_ambient;
#endif

void main() {
    v_position = vec4(position, 1.0) * world_from_object;
    gl_Position = clip_from_world * vec4(v_position, 1.0);
#ifndef SHAPE
    v_normal = normalize(vec4(normal, 0.0) * world_from_object);
    v_ambient = ashfx_ambient_terms(lights, v_normal, eye - v_position);
#endif
}
