// Shades a cap as its object is shaded. Each stage that includes this finds the cap in its own way.

#include "shade.glsl"

void shade(AshfxCap cap) {
    vec3 color = TEXTURED ? cap.color * texture(front_texture, cap.uv).rgb : cap.color;
    color = PATTERN != 0u ? mix(color, cap.hatch_color, cap.hatch) : color;
    if (SHADING > SHADING_UNLIT) {
        float shadow = shadow_at(cap.relative, cap.normal);
        vec3 to_eye = normalize(way_to_eye(cap.relative));
        color = ashfx_lit(view.lights, color, draw.cap_roughness, cap.normal, to_eye, shadow);
    }
    write(EDGE ? mix(color, cap.edge_color, cap.edge) : color, 1.0);
}
