// The known crystal shader: UVs and tangents come with the vertices, and each pixel works out nine
// hashed sites and four quads for each layer. As in the built-in material, the ambient light is
// taken at the vertices. The mesh is in world space.

#define ASHFX_CRYSTAL_DIRECT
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
layout(location = 3) flat VARYING mat3 v_frame;
