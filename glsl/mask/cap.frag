#version 450

// The depth of a cap, for a pass with no color. `Masks::depth_spirv` renumbers the set.
// variant: CURVED

#define ASHFX_MASK_SET 0
#include <ashfx/mask.glsl>

#ifdef CURVED
invariant gl_FragDepth;
#endif

void main() {
#ifdef CURVED
    AshfxCap cap = ashfx_curved_cap();
    gl_FragDepth = cap.depth;
#else
    AshfxCap cap = ashfx_cap();
#endif
    ashfx_keep(cap.samples);
}
