// From object.vert to object.frag. Each defines VARYING as its direction.

layout(location = 0) VARYING vec3 v_relative;
layout(location = 1) VARYING vec3 v_normal;
layout(location = 2) VARYING vec2 v_uv;
layout(location = 3) VARYING vec3 v_color;
layout(location = 4) VARYING vec3 v_rest_position;
layout(location = 5) VARYING vec3 v_rest_normal;
// Atlas UVs, or the paint itself with vertex storage.
layout(location = 6) VARYING vec4 v_ink;
// The ink's atlas UVs, and the scratch mask's.
layout(location = 7) centroid VARYING vec4 v_centroid_uvs;
// A 1 to divide them by: lavapipe 22.3 corrects centroids by the perspective at the pixel's centre.
layout(location = 15) centroid VARYING float v_centroid_one;
// The crystal's, from crystal_vertex.glsl. With FLAT_SHADED, the position is the facet's UV.
layout(location = 8) VARYING vec3 v_stone_position;
layout(location = 9) VARYING vec3 v_stone_normal;
layout(location = 10) VARYING vec3 v_stone_to_eye;
layout(location = 11) flat VARYING vec3 v_stone_to_light;
// The ambient light that comes through the stone to its front.
layout(location = 12) VARYING vec3 v_through;
