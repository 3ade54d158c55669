#version 450

// A panel's fill, back or border. DISCARD is for one that another panel covers.

// variant: DISCARD
// variant: DISCARD.MSAA

#include "fragment.glsl"

#include "lighting.glsl"

// A panel is unlit, but a shadow darkens it by as much as it would darken paper.
vec3 dimming(vec3 relative) {
    if (!SHADOWED) {
        return vec3(1.0);
    }
    vec3 normal = normalize(draw.panel_plane.xyz);
    vec3 direct = view.lights.color * max(dot(normal, view.lights.to_light), 0.0);
    vec3 lost = direct * (1.0 - world_shadow_at(relative, normal));
    return 1.0 - lost / max(ashfx_ambient(view.lights, normal) + direct, 1e-6);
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
