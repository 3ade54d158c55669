#version 450

// variant: DISCARD
// variant: UNLIT
// variant: SHAPE.DISCARD

#include "forward.glsl"

layout(location = 0) in vec3 v_position;
#ifndef SHAPE
layout(location = 1) in vec3 v_normal;
layout(location = 0) out vec4 target;
#endif

void main() {
#ifdef DISCARD
    if (is_clipped(v_position)) {
        discard;
    }
#endif
#if defined(UNLIT)
    // Naming the inputs keeps the stages' interfaces alike; the constant removes the work.
    target = vec4(TWO_SIDED ? v_position + v_normal : color, 1.0);
#elif !defined(SHAPE)
    vec3 normal = normalize(TWO_SIDED && !gl_FrontFacing ? -v_normal : v_normal);
    target = vec4(ashfx_lit(lights, color, roughness, normal, normalize(eye - v_position), 1.0), 1.0);
#endif
}
