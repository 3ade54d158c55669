#version 450
#extension GL_GOOGLE_include_directive : require

// A plain lit surface. It knows nothing of ashfx, and can still be cut, or be a panel's content.

#include "gbuffer.glsl"
#include "sets.glsl"
#include "varyings.glsl"

void main() {
    vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
    store_lit(object.color, object.roughness, facing, object.receives_shadow);
}
