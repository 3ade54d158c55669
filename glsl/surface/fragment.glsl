// What the fragment stages of the built-in material share: two images and the output.

#include "common.glsl"

#include <ashfx/mask.glsl>

layout(set = 2, binding = 0) uniform sampler2D front_texture;
layout(set = 2, binding = 4) uniform sampler2D wear_map;

#ifndef DEPTH
layout(location = 0) out vec4 target;
#endif

const uint FRONT_TEXTURE = 4u;
// Below this alpha a blended surface fades to nothing, as between a plant's leaves, and holds no coat or line.
const float FAINT = 0.1;

void write(vec3 color, float alpha) {
#ifndef DEPTH
    if (ENCODES_SRGB) {
        color = clamp(color, 0.0, 1.0);
        color = mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
    }
    target = vec4(color, alpha);
#endif
}
