// From object.vert to object.frag. Each defines VARYING as its direction.
//
// Some drivers pay for every varying that a module declares, even if its specialization never uses
// it. So groups of them exist only in the modules that need them. Elsewhere they are plain
// variables, which the compiler drops. Only 16 locations are certain, built-in ones included.

#ifdef DEPTH
#define FOR_COLOR(index)
#else
#define FOR_COLOR(index) layout(location = index) VARYING
#endif
#ifdef LAYERS
#define FOR_LAYERS(index, how) layout(location = index) how VARYING
#define FOR_LAYER_COLOR(index) FOR_COLOR(index)
#define WITHOUT_LAYERS(index)
#else
#define FOR_LAYERS(index, how)
#define FOR_LAYER_COLOR(index)
#define WITHOUT_LAYERS(index) FOR_COLOR(index)
#endif
#ifdef CRYSTAL
#define FOR_CRYSTAL(index, how) layout(location = index) how VARYING
#else
#define FOR_CRYSTAL(index, how)
#endif

FOR_COLOR(0) vec3 v_relative;
FOR_COLOR(1) vec3 v_normal;
// `AshfxAmbient`. Ink bends the normal, so with layers the linear terms are left to each fragment.
FOR_COLOR(2) vec3 v_ambient_even;
WITHOUT_LAYERS(3) vec4 v_ambient_along_normal;

// Two components that are left over hold a texture's UVs. With no texture, they and the w above hold
// the ambient light along the eye.
layout(location = 0, component = 3) VARYING float v_spare_x;
layout(location = 1, component = 3) VARYING float v_spare_y;
const bool SPARE_IS_AMBIENT = !HAS_LAYERS && !TEXTURED;

FOR_LAYERS(3, centroid) mat3x4 v_scratch_point;
FOR_LAYER_COLOR(6) vec3 v_ink_point;
FOR_LAYER_COLOR(7) vec3 v_color;
// Atlas UVs, or the paint itself with vertex storage.
FOR_LAYER_COLOR(8) vec4 v_ink;
// Atlas UVs, and a 1 to divide them by: lavapipe 22.3 corrects centroids by the perspective at the
// pixel's center.
#ifndef DEPTH
FOR_LAYERS(13, centroid)
#endif
vec3 v_ink_centroid;

// From crystal_vertex.glsl. With FLAT_SHADED, the position is the facet's UV.
FOR_CRYSTAL(9, smooth) vec3 v_stone_position;
FOR_CRYSTAL(10, smooth) vec3 v_stone_normal;
FOR_CRYSTAL(11, smooth) vec3 v_stone_to_eye;
FOR_CRYSTAL(12, flat) vec3 v_stone_to_light;

// Where there is room, the crystal's values and the light's color come this way too: lavapipe 22.3
// reads a flat varying ten times as fast as a uniform.
#if defined(CRYSTAL) && !defined(LAYERS)
layout(location = 4) flat VARYING mat4 v_crystal;
layout(location = 8) flat VARYING vec3 v_light_color;
#else
mat4 v_crystal;
vec3 v_light_color;
#endif
