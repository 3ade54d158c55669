// From object.vert to object.frag. Each defines VARYING as its direction.
//
// Some drivers pay for every varying that a module declares, even if its specialization never uses
// it. So groups of them exist only in the modules that need them. Elsewhere they are plain
// variables, which the compiler drops.

#ifdef DEPTH
#define FOR_COLOR(index)
#else
#define FOR_COLOR(index) layout(location = index) VARYING
#endif
#ifdef LAYERS
#define FOR_LAYERS(index, how) layout(location = index) how VARYING
#define FOR_LAYER_COLOR(index) FOR_COLOR(index)
#else
#define FOR_LAYERS(index, how)
#define FOR_LAYER_COLOR(index)
#endif
#ifdef CRYSTAL
#define FOR_CRYSTAL(index, how) layout(location = index) how VARYING
#else
#define FOR_CRYSTAL(index, how)
#endif

layout(location = 0) VARYING vec2 v_uv;
FOR_COLOR(1) vec3 v_relative;
FOR_COLOR(2) vec3 v_normal;

FOR_LAYERS(3, smooth) vec3 v_rest_position;
FOR_LAYERS(4, smooth) vec3 v_rest_normal;
// The ink's atlas UVs, and the scratch mask's.
FOR_LAYERS(5, centroid) vec4 v_centroid_uvs;
// A 1 to divide them by: lavapipe 22.3 corrects centroids by the perspective at the pixel's center.
FOR_LAYERS(6, centroid) float v_centroid_one;
FOR_LAYER_COLOR(7) vec3 v_color;
// Atlas UVs, or the paint itself with vertex storage.
FOR_LAYER_COLOR(8) vec4 v_ink;

// From crystal_vertex.glsl. With FLAT_SHADED, the position is the facet's UV.
FOR_CRYSTAL(9, smooth) vec3 v_stone_position;
FOR_CRYSTAL(10, smooth) vec3 v_stone_normal;
FOR_CRYSTAL(11, smooth) vec3 v_stone_to_eye;
FOR_CRYSTAL(12, flat) vec3 v_stone_to_light;
// The ambient light that comes through the stone to its front.
FOR_CRYSTAL(13, smooth) vec3 v_through;
