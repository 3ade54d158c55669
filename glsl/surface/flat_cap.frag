#version 450

// variant: DISCARD
// variant: DISCARD.MSAA
// variant: DEPTH
// variant: DEPTH.MSAA

#include "cap.glsl"

void main() {
    AshfxCap cap = ashfx_cap();
    shade(cap, true);
#if defined(DISCARD) || defined(DEPTH)
    ashfx_keep(cap.samples);
#endif
}
