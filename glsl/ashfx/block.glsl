// Anti-aliasing for a pattern of flat patches, at one look-up a pixel. For fragment shaders, in
// uniform control flow.
//
// Each pixel of a 2 by 2 block looks the pattern up at the block's corner that it touches, not at
// its own center. An edge that crosses a pixel then parts that corner from a neighbor's, so a
// derivative delivers the value beyond the edge.

#ifndef ASHFX_BLOCK_GLSL
#define ASHFX_BLOCK_GLSL

#include "options.glsl"

#ifdef ASHFX_DERIVATIVES_

// The way to this pixel's corner: -1 in the block's first column or row, and 1 in its second.
vec2 ashfx_block_outward() {
    return 4.0 * fract(0.5 * gl_FragCoord.xy) - 2.0;
}

// `value` mixed with that of the neighbor along x by `share.x`, and along y by `share.y`.
vec3 ashfx_block_mix(vec3 value, vec2 share) {
    share *= ashfx_block_outward();
    value -= share.x * dFdxFine(value);
    return value - share.y * dFdyFine(value);
}

#else

// Without derivatives there is no neighbor, and no facet asks for a share of one.
vec3 ashfx_block_mix(vec3 value, vec2 share) {
    return value;
}

#endif
#endif
