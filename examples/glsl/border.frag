#version 450
#extension GL_GOOGLE_include_directive : require

// A panel's border, blended over the lit picture.

#include "sets.glsl"

#include "ashfx/mask.glsl"

layout(location = 0) out vec4 out_picture;

void main() {
    AshfxFill border = ashfx_border();
    out_picture = vec4(border.ink_color, border.ink);
    ashfx_keep(border.samples);
}
