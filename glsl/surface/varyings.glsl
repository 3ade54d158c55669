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
