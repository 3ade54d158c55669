// The terms of the ambient light, packed as tightly as the built-in material packs them.

layout(location = 2) VARYING vec3 v_even;
layout(location = 3) VARYING vec3 v_along_normal;
layout(location = 0, component = 3) VARYING float v_along_eye_x;
layout(location = 1, component = 3) VARYING float v_along_eye_y;
layout(location = 2, component = 3) VARYING float v_along_eye_z;
