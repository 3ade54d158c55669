// Anti-aliasing for a pattern of flat-colored cells, at one look-up a pixel. For fragment shaders, in
// uniform control flow.
//
// Each pixel of a 2 by 2 block looks the pattern up at the block's corner that it touches, not at
// its own center. An edge that crosses a pixel then lies between its corner and a neighbor's, so a
// derivative gives the value on the far side of the edge.

#ifndef ASHFX_BLOCK_GLSL
#define ASHFX_BLOCK_GLSL

#include "options.glsl"

#ifdef ASHFX_DERIVATIVES_

// The direction to this pixel's corner: -1 in the block's first column or row, and 1 in its second.
vec2 ashfx_block_outward_() {
    return 4.0 * fract(0.5 * gl_FragCoord.xy) - 2.0;
}

// `value` mixed with that of the neighbor along x by `weight.x`, and along y by `weight.y`.
vec3 ashfx_block_mix(vec3 value, vec2 weight) {
    weight *= ashfx_block_outward_();
    value -= weight.x * dFdxFine(value);
    return value - weight.y * dFdyFine(value);
}

#else

// Without derivatives there is no neighbor, and every weight is zero.
vec3 ashfx_block_mix(vec3 value, vec2 weight) {
    return value;
}

#endif
#endif
