// What the fragment stages of the built-in material share: light, textures and the output.

#include "common.glsl"

#include <ashfx/mask.glsl>

layout(set = 1, binding = 1) uniform sampler2DArrayShadow shadow_map;
layout(set = 2, binding = 0) uniform sampler2D front_texture;

#ifndef DEPTH
layout(location = 0) out vec4 target;
#endif

float shadow_at(vec3 relative, vec3 normal) {
    if (!SHADOWED) {
        return 1.0;
    }
    float shadow;
    ashfx_shadow(shadow, view.lights, shadow_map, relative, normal);
    // Behind its panel, content is in a world of its own.
    return PANEL && dot(draw.panel_plane, vec4(relative, 1.0)) < 0.0 ? 1.0 : shadow;
}

void write(vec3 color, float alpha) {
#ifndef DEPTH
    if (ENCODES_SRGB) {
        color = clamp(color, 0.0, 1.0);
        color = mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
    }
    target = vec4(color, alpha);
#endif
}
