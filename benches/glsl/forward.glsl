// What the forward baselines share. They light exactly as the built-in material does.

#include <ashfx/light.glsl>

layout(set = 0, binding = 0, std140) uniform Scene {
    mat4 clip_from_world;
    vec3 eye;
    vec4 planes[3];
    AshfxLights lights;
};

layout(push_constant) uniform Object {
    mat3x4 world_from_object;
    vec3 color;
    float roughness;
};

// Which of `planes` clip, one bit each.
layout(constant_id = 0) const uint CLIPS = 0u;
layout(constant_id = 1) const bool TWO_SIDED = false;
layout(constant_id = 2) const bool LIT = true;

bool is_clipped(vec3 position) {
    vec4 point = vec4(position, 1.0);
    return ((CLIPS & 1u) != 0u && dot(planes[0], point) < 0.0)
        || ((CLIPS & 2u) != 0u && dot(planes[1], point) < 0.0)
        || ((CLIPS & 4u) != 0u && dot(planes[2], point) < 0.0);
}
