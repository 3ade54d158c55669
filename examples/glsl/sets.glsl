// The engine's descriptor sets: the frame, the object, and one that it lends to ashfx.

layout(set = 0, binding = 0, std140) uniform Frame {
    mat4 world_from_clip;
    mat4 sun_from_world;
    vec3 eye;
    vec3 to_sun;
    vec3 sun;
    vec3 sky;
    vec3 ground;
} frame;

layout(set = 1, binding = 0, std140) uniform Object {
    mat4 world_from_rest[8];
    vec3 color;
    // How far the surface is pushed out along its normals.
    float inflate;
    float roughness;
    float receives_shadow;
} object;

// Bindings 1 and 2 of set 1 are the material's own: its parameters and its image.

// No pass of this engine has MSAA.
#define ASHFX_SINGLE_SAMPLE
#define ASHFX_MASK_SET 2

vec3 hemisphere(vec3 normal) {
    return mix(frame.ground, frame.sky, 0.5 + 0.5 * normal.y);
}
