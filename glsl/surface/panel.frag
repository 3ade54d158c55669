#version 450

// A panel's fill, back or border. DISCARD is for one that another panel covers.

// variant: DISCARD
// variant: DISCARD.MSAA

#include "fragment.glsl"

#include "lighting.glsl"

// A panel is unlit, but takes shadows.
vec3 dimming(vec3 relative) {
    return SHADOWED ? mix(draw.panel_shade, vec3(1.0), world_shadow_at(relative, draw.panel_plane.xyz)) : vec3(1.0);
}

void main() {
    AshfxFill fill = PATTERN == PATTERN_BORDER ? ashfx_border() : ashfx_fill();
    if (PATTERN == PATTERN_BORDER) {
        write(fill.ink_color * dimming(fill.relative), fill.ink);
    } else {
        vec3 paper = TEXTURED ? fill.color * texture(front_texture, fill.uv).rgb : fill.color;
        vec3 color = PATTERN == ASHFX_PATTERN_NONE ? paper : mix(paper, fill.ink_color, fill.ink);
        write(color * dimming(fill.relative), 1.0);
    }
#ifdef DISCARD
    ashfx_keep(fill.samples);
#endif
}
