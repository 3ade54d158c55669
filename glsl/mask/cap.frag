#version 450

// The depth of a cap, for a pass with no color. `Masks::depth_spirv` renumbers the set.
// variant: CURVED
// variant: ASHFX_SINGLE_SAMPLE
// variant: CURVED.ASHFX_SINGLE_SAMPLE

#define ASHFX_MASK_SET 0
#include <ashfx/mask.glsl>

void main() {
#ifdef CURVED
    AshfxCap cap = ashfx_curved_cap();
    // Two shaders need not arrive at the same depth to the bit. This one lies a little farther, so
    // that a color pass after it passes the depth test: an eighth of a pixel's slope, and four ulps.
    float slack = 0.125 * fwidth(cap.depth) + exp2(-22.0) * cap.depth;
    gl_FragDepth = clamp(cap.depth - ashfx_depth_nearer_() * slack, 0.0, 1.0);
#else
    AshfxCap cap = ashfx_cap();
#endif
    ashfx_keep(cap.samples);
}
