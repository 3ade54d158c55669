#version 450
#extension GL_GOOGLE_include_directive : require

// The cap of a cut goes into the G-buffer like any other surface.
// variant: CURVED

#include "gbuffer.glsl"
#include "sets.glsl"

#include "ashfx/mask.glsl"

void main() {
#ifdef CURVED
    AshfxCap cap = ashfx_curved_cap();
    gl_FragDepth = cap.depth;
#else
    AshfxCap cap = ashfx_cap();
#endif
    vec3 albedo = mix(cap.color, cap.hatch_color, cap.hatch);
    store_lit(albedo, object.roughness, cap.normal, object.receives_shadow);
    out_depth = cap.depth;
    ashfx_keep(cap.samples);
}
