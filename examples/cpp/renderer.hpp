// The engine's materials and draws. ashfx plans a view, and this walks the plan.

#pragma once

#include "device.hpp"

#include <ashfx.h>

#include <map>
#include <string>
#include <utility>

// Throws ashfx's message unless the call worked.
void check(AshfxStatus status);

// These two match the blocks in shaders/sets.glsl.
struct FrameUniforms {
    AshfxLightsParams lights;
    AshfxVec3 eye;
};

struct ObjectUniforms {
    AshfxMat4 world_from_object;
    AshfxVec3 color;
    float roughness;
    AshfxInkParams ink;
    AshfxScratchParams scratch;
    AshfxCrystalParams crystal;
    AshfxStoneParams stone;
};

// What the engine keeps for each of its items.
struct Model {
    // A macro of shaders/surface.frag.
    std::string material;
    VkBuffer vertices, indices;
    uint32_t index_count;
    VkDescriptorSet set;
};

class Renderer {
public:
    Renderer(Device &device, const AshfxGpu *gpu, const FrameUniforms &frame);
    Renderer(const Renderer &) = delete;
    ~Renderer();

    // Uploads a mesh. `canvas` gives its UVs and its image, if its material has them.
    Model model(const char *material, const AshfxGeometryInfo &mesh, const ObjectUniforms &uniforms,
                const AshfxCanvasInfo &canvas);

    // Draws a view inside the device's pass. `models` has one element for each of the scene's items.
    void draw(VkCommandBuffer cmd, const AshfxFrame *frame, const AshfxView &view, const AshfxScene &scene,
              const std::vector<Model> &models);

private:
    Device &device;
    AshfxMasks *masks = nullptr;
    VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    VkDescriptorPool pool = VK_NULL_HANDLE;
    VkSampler spare_sampler = VK_NULL_HANDLE;
    VkDescriptorSet frame_set = VK_NULL_HANDLE;
    std::map<std::pair<AshfxRole, std::string>, VkPipeline> pipelines;

    VkDescriptorSet descriptor_set(const void *uniforms, size_t size, VkDescriptorImageInfo image);
    VkPipeline create_pipeline(AshfxRole role, const std::string &material);
    VkShaderModule shader(const uint32_t *spirv, size_t size);
    VkShaderModule shader(const std::string &name);
};
