#version 450
// variant: VERTEX
// variant: TEXTURED
// variant: VERTEX.TEXTURED
// variant: NORMALS
// variant: LEVEL
// variant: SCRATCH
// variant: SCRATCH.FILTERED
//
// A host's own unlit material: ink on white, or a cover that is white where whole and red where clear.

#include <ashfx/ink.glsl>
#include <ashfx/scratch.glsl>

layout(binding = 0) uniform Params {
#ifdef SCRATCH
    AshfxScratch scratch;
#else
    AshfxInk ink;
#endif
};
#ifdef LEVEL
layout(binding = 1) uniform sampler2DArray image;
#else
layout(binding = 1) uniform sampler2D image;
#endif
layout(binding = 2) uniform sampler2D noise;

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec3 v_normal;
layout(location = 2) in vec2 v_uv;
// With a 1, which lavapipe 22.3 needs: it corrects centroids by the perspective at the pixel's centre.
layout(location = 3) centroid in vec3 v_centroid_uv;
layout(location = 4) in vec4 v_ink;

layout(location = 0) out vec4 color;

void main() {
    vec2 centroid_uv = v_centroid_uv.xy / v_centroid_uv.z;
#ifdef SCRATCH
    mat3x4 point = ashfx_scratch_point(scratch, v_position, v_normal, centroid_uv);
#ifdef FILTERED
    float cover = ashfx_scratch_filtered(image, point, gl_FrontFacing);
#else
    float cover = ashfx_scratch(image, point, gl_FrontFacing);
#endif
    color = vec4(1.0, cover, cover, 1.0);
#else
#ifdef VERTEX
    AshfxInkSample paint = ashfx_ink_vertex(v_ink);
#elif defined(LEVEL)
    AshfxInkSample paint = ashfx_ink_level(ink, image, v_uv, centroid_uv);
#else
    AshfxInkSample paint = ashfx_ink_atlas(image, v_uv, centroid_uv);
#endif
    vec3 point = ashfx_ink_point(ink, v_position);
    vec3 normal = normalize(gl_FrontFacing ? v_normal : -v_normal);
#ifdef TEXTURED
    AshfxInkSurface wet = ashfx_ink(ink, paint, point, v_position, normal, noise);
#else
    AshfxInkSurface wet = ashfx_ink(ink, paint, point, v_position, normal);
#endif
    // The normal goes into alpha, so that every variant reads the same varyings.
    color = vec4(mix(vec3(1.0), wet.color, wet.coverage), wet.normal.z);
#ifdef NORMALS
    color.rgb = 0.5 + 0.5 * wet.normal;
#endif
#endif
}
