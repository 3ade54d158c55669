// For the vertex stage of the roles `Clipped` and `ClippedCount`: plane cuts by clip distances.
// The module needs the feature shaderClipDistance. See `ashfx/mask_set.glsl` for the set.
// If the stage redeclares gl_PerVertex, it does so before this, with `float gl_ClipDistance[];` in it.

#ifndef ASHFX_CLIP_GLSL
#define ASHFX_CLIP_GLSL

#include "mask_set.glsl"

out float gl_ClipDistance[6];
// A count and its surface, or a prepass and its color pass, have to be cut in exactly the same place.
invariant gl_ClipDistance;

// Cuts the primitive. `relative` is the vertex's world position minus `ashfx_draw.origin`, and
// `own_plane` is the instance's entry of `Plan::clip_planes`, or (0, 0, 0, 1) if it has none.
void ashfx_clip(vec3 relative, vec4 own_plane) {
    vec4 point = vec4(relative, 1.0);
    gl_ClipDistance[0] = dot(ashfx_draw.cut.plane_count == 0u ? own_plane : ashfx_draw.cut.planes[0], point);
    gl_ClipDistance[1] = dot(ashfx_draw.cut.planes[1], point);
    gl_ClipDistance[2] = dot(ashfx_draw.cut.planes[2], point);
    gl_ClipDistance[3] = dot(ashfx_draw.cut.planes[3], point);
    gl_ClipDistance[4] = dot(ashfx_draw.cut.planes[4], point);
    gl_ClipDistance[5] = dot(ashfx_draw.cut.planes[5], point);
}

// The same without `MaskSupport::InstanceClipping`.
void ashfx_clip(vec3 relative) {
    ashfx_clip(relative, vec4(0.0, 0.0, 0.0, 1.0));
}

#endif
