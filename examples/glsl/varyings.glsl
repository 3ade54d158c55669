// What `mesh.vert` hands to every material. It defines VARYING as `out`.

#ifndef VARYING
#define VARYING in
#endif

layout(location = 0) VARYING vec3 position;
layout(location = 1) VARYING vec3 normal;
layout(location = 2) VARYING vec3 rest_position;
layout(location = 3) VARYING vec3 rest_normal;
layout(location = 4) VARYING vec2 uv;
