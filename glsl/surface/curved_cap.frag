#version 450

// variant: MSAA
// variant: DEPTH
// variant: DEPTH.MSAA

#include "cap.glsl"

void main() {
    AshfxCap cap = ashfx_curved_cap();
    shade(cap, false);
    gl_FragDepth = cap.depth;
    ashfx_keep(cap.samples);
}
