#version 450
#extension GL_GOOGLE_include_directive : require

// The back faces of an inflated hull. It knows nothing of ashfx.

#include "gbuffer.glsl"
#include "sets.glsl"

void main() {
    store_unlit(object.color);
}
