#version 450

// A host's fragment stage for each flat role. With no variant, it is for `Fill`.

// variant: BORDER
// variant: CAP
// variant: CURVED_CAP

#define ASHFX_MASK_SET 1
#include <ashfx/mask.glsl>

layout(location = 0) out vec4 color;

void main() {
#if defined(CURVED_CAP)
    AshfxCap surface = ashfx_curved_cap();
    color = vec4(surface.color, 1.0);
    gl_FragDepth = surface.depth;
#elif defined(CAP)
    AshfxCap surface = ashfx_cap();
    // A black cap shows where it is on its object.
    color = vec4(surface.color == vec3(0.0) ? surface.on_object + 0.5 : surface.color, 1.0);
#elif defined(BORDER)
    AshfxFill surface = ashfx_border();
    color = vec4(surface.ink_color, surface.ink);
#else
    AshfxFill surface = ashfx_fill();
    color = vec4(surface.color, 1.0);
#endif
    ashfx_keep(surface.samples);
}
