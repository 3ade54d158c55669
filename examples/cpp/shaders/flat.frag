#version 450
#extension GL_GOOGLE_include_directive : require

// The surfaces whose vertices come from ashfx: CAP, CURVED_CAP, FILL or BORDER.

#include "sets.glsl"

#include "ashfx/mask.glsl"

layout(location = 0) out vec4 result;

void main() {
#if defined(FILL)
    AshfxFill surface = ashfx_fill();
    result = vec4(mix(surface.color, surface.ink_color, surface.ink), 1.0);
#elif defined(BORDER)
    AshfxFill surface = ashfx_border();
    result = vec4(surface.ink_color, surface.ink);
#else
#if defined(CURVED_CAP)
    AshfxCap surface = ashfx_curved_cap();
    gl_FragDepth = surface.depth;
#else
    AshfxCap surface = ashfx_cap();
#endif
    // A matte surface looks the same from everywhere, so any direction will do for the eye.
    vec3 color = mix(surface.color, surface.hatch_color, surface.hatch);
    result = vec4(ashfx_lit(lights, color, 1.0, surface.normal, surface.normal, 1.0), 1.0);
#endif
    ashfx_keep(surface.samples);
}
