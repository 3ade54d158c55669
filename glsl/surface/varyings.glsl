// From object.vert to object.frag. Each defines VARYING as its direction.

layout(location = 0) VARYING vec2 v_uv;
layout(location = 1) VARYING vec3 v_rest_position;
layout(location = 2) VARYING vec3 v_rest_normal;
// The ink's atlas UVs, and the scratch mask's.
layout(location = 3) centroid VARYING vec4 v_centroid_uvs;
// A 1 to divide them by: lavapipe 22.3 corrects centroids by the perspective at the pixel's centre.
layout(location = 15) centroid VARYING float v_centroid_one;

// Without color these are plain variables, which the compiler drops.
#ifdef DEPTH
#define FOR_COLOR(index)
#define FLAT_FOR_COLOR(index)
#else
#define FOR_COLOR(index) layout(location = index) VARYING
#define FLAT_FOR_COLOR(index) layout(location = index) flat VARYING
#endif

FOR_COLOR(4) vec3 v_relative;
FOR_COLOR(5) vec3 v_normal;
FOR_COLOR(6) vec3 v_color;
// Atlas UVs, or the paint itself with vertex storage.
FOR_COLOR(7) vec4 v_ink;
// The crystal's, from crystal_vertex.glsl. With FLAT_SHADED, the position is the facet's UV.
FOR_COLOR(8) vec3 v_stone_position;
FOR_COLOR(9) vec3 v_stone_normal;
FOR_COLOR(10) vec3 v_stone_to_eye;
FLAT_FOR_COLOR(11) vec3 v_stone_to_light;
// The ambient light that comes through the stone to its front.
FOR_COLOR(12) vec3 v_through;
