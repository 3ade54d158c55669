// The baseline of the crystal. It is fed as the built-in material is: the vertex stage finds the facet
// and the ambient light, and hands on the eye and the light in the facet's frame. The mesh is in
// world space.

#include <ashfx/crystal.glsl>

layout(set = 0, binding = 0, std140) uniform Scene {
    mat4 clip_from_world;
    vec3 eye;
    AshfxLights lights;
    AshfxCrystal crystal;
};

layout(location = 0) VARYING vec3 v_to_eye;
layout(location = 1) VARYING vec2 v_uv;
layout(location = 2) VARYING vec3 v_through;
layout(location = 3) VARYING vec3 v_to_light;
