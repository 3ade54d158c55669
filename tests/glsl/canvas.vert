#version 450
// variant: VERTEX
// variant: SCRATCH
//
// A host's own vertex stage for ink and scratch.

#include <ashfx/ink_field.glsl>

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
// Texture coordinates, or the ink on a vertex.
layout(location = 2) in vec4 own;

layout(push_constant) uniform Constants {
    mat4 clip_from_object;
};

layout(location = 0) out vec3 v_position;
layout(location = 1) out vec3 v_normal;
#if defined(VERTEX)
layout(location = 4) out vec4 v_ink;
#else
layout(location = 3) centroid out vec3 v_centroid_uv;
#if !defined(SCRATCH)
layout(location = 2) out vec2 v_uv;
#endif
#endif

void main() {
    v_position = position;
    v_normal = normal;
#if defined(VERTEX)
    v_ink = ashfx_ink_varying(own);
#elif defined(SCRATCH)
    v_centroid_uv = own.xyw;
#else
    v_uv = own.xy;
    v_centroid_uv = own.xyw;
#endif
    gl_Position = clip_from_object * vec4(position, 1.0);
}
