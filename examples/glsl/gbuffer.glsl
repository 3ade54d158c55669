// What an opaque surface leaves in the G-buffer.

layout(location = 0) out vec4 out_picture;
layout(location = 1) out vec4 out_albedo;
layout(location = 2) out vec4 out_normal;
layout(location = 3) out float out_depth;

// A surface for `light.frag`. A negative roughness stands for a crystal.
void store_lit(vec3 albedo, float roughness, vec3 normal, float receives_shadow) {
    out_picture = vec4(0.0);
    out_albedo = vec4(albedo, roughness);
    out_normal = vec4(normal, receives_shadow);
    out_depth = gl_FragCoord.z;
}

// A color that goes straight into the picture. Its pipeline clears the engine's stencil bit.
void store_unlit(vec3 color) {
    out_picture = vec4(color, 1.0);
    out_albedo = out_normal = vec4(0.0);
    out_depth = gl_FragCoord.z;
}
