#version 450

// The depth of a cap, for a pass with no color. `Masks::depth_spirv` changes set 0 to the host's choice.
// variant: CURVED
// variant: ASHFX_SINGLE_SAMPLE
// variant: CURVED.ASHFX_SINGLE_SAMPLE

#define ASHFX_MASK_SET 0
#include <ashfx/mask.glsl>

void main() {
#ifdef CURVED
    AshfxCap cap = ashfx_curved_cap();
    // The color pass after a depth prepass computes this depth in another shader, which may round it
    // differently. So write it a little farther away, by its change over an eighth of a pixel plus four
    // ulps. The color pass then passes its depth test.
    float slack = 0.125 * fwidth(cap.depth) + exp2(-22.0) * cap.depth;
    gl_FragDepth = clamp(cap.depth - ashfx_depth_nearer_() * slack, 0.0, 1.0);
#else
    AshfxCap cap = ashfx_cap();
#endif
    ashfx_keep(cap.samples);
}
