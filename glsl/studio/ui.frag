#version 450
// The studio's user interface. It works in sRGB with premultiplied alpha, as egui does.

// What `image` holds.
const uint WIDGETS = 0, SCENE = 1, WEAR_MAP = 2, ATLAS = 3;
layout(constant_id = 0) const uint CONTENT = WIDGETS;
// Whether the target has an _SRGB format, and so takes linear colors.
layout(constant_id = 1) const bool TARGET_ENCODES = false;

layout(set = 0, binding = 0) uniform sampler2D image;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;

layout(location = 0) out vec4 out_color;

vec3 encode(vec3 c) {
    return mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, 12.92 * c, lessThan(c, vec3(0.0031308)));
}

vec3 decode(vec3 c) {
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThan(c, vec3(0.04045)));
}

void main() {
    vec4 texel = CONTENT == ATLAS ? texture(image, uv) : textureLod(image, uv, 0.0);
    if (CONTENT == SCENE) texel = vec4(encode(texel.rgb), 1.0);
    if (CONTENT == WEAR_MAP) texel = vec4(texel.rrr, 1.0);
    if (CONTENT == ATLAS) texel.rgb *= texel.a;
    texel *= color;
    out_color = TARGET_ENCODES ? vec4(decode(texel.rgb), texel.a) : texel;
}
