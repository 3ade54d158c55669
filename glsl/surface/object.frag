#version 450

// The built-in material: masks (panel, cut), then a base (unlit, lit, toon, crystal), then layers (ink, scratch).
//
// Discarding costs early depth tests even where it is switched off, so it has modules of its own.
// DEPTH discards too, and writes no color.

// variant: DISCARD
// variant: DISCARD.MSAA
// variant: DEPTH
// variant: DEPTH.MSAA

#include "fragment.glsl"

#include "lighting.glsl"

#define VARYING in
#include "varyings.glsl"

#include "side.glsl"
#include "shading.glsl"
#include "layers.glsl"

bool is_kept(float alpha) {
    // Within half a step of eight bits.
    bool is_opaque = alpha > 0.998, is_clear = alpha < 0.002;
    return ALPHA == ALPHA_OPAQUE ? is_opaque
        : ALPHA == ALPHA_TRANSLUCENT ? !is_opaque && !is_clear
        : ALPHA == ALPHA_VISIBLE ? !is_clear
        : ALPHA == ALPHA_CASTING ? alpha >= 0.5 : true;
}

void main() {
    // Masks.
    uint samples = PLANES != 0u || SPHERE || PANEL ? ashfx_mask_samples() : ASHFX_ALL_SAMPLES;

    // The base.
    Base base = base_surface();
    float shadow = shadow_at(v_relative, base.smooth_normal);
    vec3 color = SHADING == SHADING_CRYSTAL ? crystal(base, shadow) : shaded(base, shadow);

    // Layers.
    float left = SCRATCHED ? cover_left(base.is_front) : 1.0;
    if (SCRATCHED && layers.scratch.coat_count > 0u) {
        color = with_dirt(color, base, shadow, left);
        left = 1.0;
    }
    if (INK != INK_NONE) {
        color = with_ink(color, base, shadow);
    }
    float alpha = ALPHA == ALPHA_ALL ? left : base.alpha * objects[v_instance].opacity * left;

    write(EDGE ? ashfx_with_edge(color, v_relative, base.smooth_normal) : color, ALPHA == ALPHA_OPAQUE ? 1.0 : alpha);
#if defined(DISCARD) || defined(DEPTH)
    ashfx_keep(is_kept(alpha) ? samples : 0u);
#endif
}
