#version 450

// A panel's fill, back or border. DISCARD is for one that another panel covers.

// variant: DISCARD
// variant: DISCARD.MSAA

#include "shade.glsl"

void main() {
    AshfxFill fill = PATTERN == PATTERN_BORDER ? ashfx_border() : ashfx_fill();
    if (PATTERN == PATTERN_BORDER) {
        write(fill.ink_color, fill.ink);
    } else {
        vec3 paper = TEXTURED ? fill.color * texture(front_texture, fill.uv).rgb : fill.color;
        write(PATTERN == ASHFX_PATTERN_NONE ? paper : mix(paper, fill.ink_color, fill.ink), 1.0);
    }
#ifdef DISCARD
    ashfx_keep(fill.samples);
#endif
}
