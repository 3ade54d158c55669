#version 450
#extension GL_GOOGLE_include_directive : require

// A panel's fill or back, which is printed and takes no light.

#include "gbuffer.glsl"
#include "sets.glsl"

#include "ashfx/mask.glsl"

void main() {
    AshfxFill fill = ashfx_fill();
    store_unlit(mix(fill.color, fill.ink_color, fill.ink));
    ashfx_keep(fill.samples);
}
