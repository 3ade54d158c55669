// The engine's descriptor sets: the frame, the object, and one that it lends to ashfx.

#define ASHFX_SEPARATE_SAMPLERS
#define ASHFX_MASK_SET 2

#include "ashfx/crystal.glsl"
#include "ashfx/ink.glsl"
#include "ashfx/light.glsl"
#include "ashfx/scratch.glsl"

// These two match `FrameUniforms` and `ObjectUniforms` in renderer.hpp.
layout(set = 0, binding = 0, std140) uniform Frame {
    AshfxLights lights;
    vec3 eye;
};

layout(set = 1, binding = 0, std140) uniform Object {
    mat4 world_from_object;
    vec3 color;
    float roughness;
    AshfxInk ink;
    AshfxScratch scratch;
    AshfxCrystal crystal;
    AshfxStone stone;
} object;
