#version 450

// variant: DISCARD
// variant: SHAPE.DISCARD

#include "forward.glsl"

layout(location = 0) in vec3 v_position;
#ifndef SHAPE
layout(location = 1) in vec3 v_normal;
layout(location = 2) in AshfxAmbient v_ambient;
layout(location = 0) out vec4 target;
#endif

void main() {
#ifdef DISCARD
    if (is_clipped(v_position)) {
        discard;
    }
#endif
#ifndef SHAPE
    vec3 way = eye - v_position;
    float eye_scale = inversesqrt(dot(way, way));
    float normal_scale = inversesqrt(dot(v_normal, v_normal)) * (TWO_SIDED && !gl_FrontFacing ? -1.0 : 1.0);
    AshfxAmbient ambient = AshfxAmbient(v_ambient.even, v_ambient.along_normal * normal_scale, v_ambient.along_eye * eye_scale);
    vec3 lit = ashfx_lit(lights, ambient, color, roughness, v_normal * normal_scale, way * eye_scale, 1.0);
    target = vec4(LIT ? lit : color, 1.0);
#endif
}
