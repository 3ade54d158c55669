#include "renderer.hpp"

#include <cstddef>
#include <fstream>
#include <stdexcept>

namespace {

// ASHFX_MASK_SET of the shaders.
constexpr uint32_t mask_set = 2;
constexpr auto graphics = VK_PIPELINE_BIND_POINT_GRAPHICS;

struct Vertex {
    AshfxVec3 position, normal;
    AshfxVec2 uv;
};

std::string fragment_stage(AshfxRole role, const std::string &material) {
    switch (role) {
    case ASHFX_ROLE_CAP: return "flat.frag.CAP";
    case ASHFX_ROLE_CURVED_CAP: return "flat.frag.CURVED_CAP";
    case ASHFX_ROLE_FILL: return "flat.frag.FILL";
    case ASHFX_ROLE_BORDER: return "flat.frag.BORDER";
    case ASHFX_ROLE_MASKED: return "surface.frag." + material + ".MASKED";
    default: return "surface.frag." + material;
    }
}

} // namespace

void check(AshfxStatus status) {
    if (status != ASHFX_STATUS_OK) throw std::runtime_error(ashfx_error_message());
}

Renderer::Renderer(Device &device_, const AshfxGpu *gpu, const FrameUniforms &frame) : device(device_) {
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT, nullptr},
        {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, VK_SHADER_STAGE_FRAGMENT_BIT, nullptr},
        {2, VK_DESCRIPTOR_TYPE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT, nullptr},
    };
    const VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 3, bindings};
    check(vkCreateDescriptorSetLayout(device.handle, &set_info, nullptr, &set_layout));
    device.own(set_layout, vkDestroyDescriptorSetLayout);

    VkDescriptorSetLayout sets[] = {set_layout, set_layout, VK_NULL_HANDLE};
    check(ashfx_mask_set_layout(gpu, &sets[mask_set]));
    const VkPushConstantRange push{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(AshfxMat4)};
    const VkPipelineLayoutCreateInfo layout_info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 3, sets, 1, &push};
    check(vkCreatePipelineLayout(device.handle, &layout_info, nullptr, &layout));
    device.own(layout, vkDestroyPipelineLayout);

    const uint32_t most = 64;
    std::vector<VkDescriptorPoolSize> sizes;
    for (const auto &binding : bindings) sizes.push_back({binding.descriptorType, most});
    const VkDescriptorPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, most, 3, sizes.data()};
    check(vkCreateDescriptorPool(device.handle, &pool_info, nullptr, &pool));
    device.own(pool, vkDestroyDescriptorPool);
    const auto sampler_info = zeroed<VkSamplerCreateInfo>(VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO);
    check(vkCreateSampler(device.handle, &sampler_info, nullptr, &spare_sampler));
    device.own(spare_sampler, vkDestroySampler);
    frame_set = descriptor_set(&frame, sizeof frame, {});

    auto target = ashfx_defaults(ashfx_target_init);
    target.render_pass = device.pass;
    target.samples = Device::samples;
    target.stencil_bits = 0x0f;
    check(ashfx_masks_create(gpu, &target, mask_set, &masks));
}

Renderer::~Renderer() {
    ashfx_masks_destroy(masks);
}

VkDescriptorSet Renderer::descriptor_set(const void *uniforms, size_t size, VkDescriptorImageInfo image) {
    // lavapipe 22 crashes on binding a set that has no sampler, even if no shader reads it.
    if (!image.sampler) image.sampler = spare_sampler;
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &set_layout};
    VkDescriptorSet set;
    check(vkAllocateDescriptorSets(device.handle, &info, &set));
    const VkDescriptorBufferInfo buffer{device.buffer(uniforms, size, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT).handle, 0, size};
    const auto write = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    const VkWriteDescriptorSet writes[] = {
        {write, nullptr, set, 0, 0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, nullptr, &buffer, nullptr},
        {write, nullptr, set, 2, 0, 1, VK_DESCRIPTOR_TYPE_SAMPLER, &image, nullptr, nullptr},
        {write, nullptr, set, 1, 0, 1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, &image, nullptr, nullptr},
    };
    vkUpdateDescriptorSets(device.handle, image.imageView ? 3 : 2, writes, 0, nullptr);
    return set;
}

Model Renderer::model(const char *material, const AshfxGeometryInfo &mesh, const ObjectUniforms &uniforms,
                      const AshfxCanvasInfo &canvas) {
    std::vector<Vertex> vertices;
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        vertices.push_back({mesh.positions[i], mesh.normals[i], canvas.uvs ? canvas.uvs[i] : AshfxVec2{}});
    }
    return {
        material,
        device.buffer(vertices.data(), vertices.size() * sizeof(Vertex), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle,
        device.buffer(mesh.indices, mesh.index_count * sizeof(uint32_t), VK_BUFFER_USAGE_INDEX_BUFFER_BIT).handle,
        uint32_t(mesh.index_count),
        descriptor_set(&uniforms, sizeof uniforms, canvas.filtered_descriptor),
    };
}

VkShaderModule Renderer::shader(const uint32_t *spirv, size_t size) {
    if (!spirv) return VK_NULL_HANDLE;
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, size, spirv};
    VkShaderModule module;
    check(vkCreateShaderModule(device.handle, &info, nullptr, &module));
    return device.own(module, vkDestroyShaderModule);
}

VkShaderModule Renderer::shader(const std::string &name) {
    const std::string path = SHADER_DIR "/" + name + ".spv";
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    if (!file) throw std::runtime_error("cannot read " + path);
    std::vector<uint32_t> spirv(size_t(file.tellg()) / 4);
    file.seekg(0).read(reinterpret_cast<char *>(spirv.data()), std::streamsize(4 * spirv.size()));
    return shader(spirv.data(), 4 * spirv.size());
}

VkPipeline Renderer::create_pipeline(AshfxRole role, const std::string &material) {
    // ashfx says what the role needs, and brings the stages that are not the engine's.
    AshfxRoleState state;
    check(ashfx_masks_role_state(masks, role, &state, sizeof state));
    if (material == "SCRATCH") {
        state.depth_stencil.depthWriteEnable = VK_FALSE;
        state.blend.blendEnable = VK_TRUE;
        state.blend.srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA;
        state.blend.dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    }
    const auto vertex = state.vertex_spirv ? shader(state.vertex_spirv, state.vertex_spirv_size)
                                           : shader(state.writes_color ? "mesh.vert" : "mesh.vert.POSITION_ONLY");
    const auto fragment = state.writes_color ? shader(fragment_stage(role, material))
                                             : shader(state.depth_spirv, state.depth_spirv_size);
    const auto stage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    const VkPipelineShaderStageCreateInfo stages[] = {
        {stage, nullptr, 0, VK_SHADER_STAGE_VERTEX_BIT, vertex, "main", nullptr},
        {stage, nullptr, 0, VK_SHADER_STAGE_FRAGMENT_BIT, fragment, "main", nullptr},
    };

    const VkVertexInputBindingDescription binding{0, sizeof(Vertex), VK_VERTEX_INPUT_RATE_VERTEX};
    const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
        {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)},
        {2, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(Vertex, uv)},
    };
    auto input = zeroed<VkPipelineVertexInputStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO);
    input.vertexBindingDescriptionCount = 1;
    input.pVertexBindingDescriptions = state.vertex_spirv ? &state.vertex_binding : &binding;
    input.vertexAttributeDescriptionCount = state.vertex_spirv || !state.writes_color ? 1 : 3;
    input.pVertexAttributeDescriptions = state.vertex_spirv ? &state.vertex_attribute : attributes;

    auto assembly = zeroed<VkPipelineInputAssemblyStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO);
    assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    auto viewport = zeroed<VkPipelineViewportStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO);
    viewport.viewportCount = viewport.scissorCount = 1;
    // This engine culls nothing, which suits every role.
    auto raster = zeroed<VkPipelineRasterizationStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO);
    raster.lineWidth = 1;
    auto multisample = zeroed<VkPipelineMultisampleStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO);
    multisample.rasterizationSamples = Device::samples;
    auto blend = zeroed<VkPipelineColorBlendStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO);
    blend.attachmentCount = 1;
    blend.pAttachments = &state.blend;
    const VkDynamicState changing[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 2, changing};

    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, nullptr, 0,
        fragment ? 2u : 1u, stages, &input, &assembly, nullptr, &viewport, &raster, &multisample,
        &state.depth_stencil, &blend, &dynamic, layout, device.pass, 0, VK_NULL_HANDLE, 0};
    VkPipeline pipeline;
    check(vkCreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return device.own(pipeline, vkDestroyPipeline);
}

void Renderer::draw(VkCommandBuffer cmd, const AshfxFrame *frame, const AshfxView &view, const AshfxScene &scene,
                    const std::vector<Model> &models) {
    AshfxPlan plan;
    check(ashfx_masks_plan(masks, frame, &view, &scene, &plan, sizeof plan));
    const auto bind_pipeline = [&](AshfxRole role, const std::string &material) {
        VkPipeline &pipeline = pipelines[{role, material}];
        if (!pipeline) pipeline = create_pipeline(role, material);
        vkCmdBindPipeline(cmd, graphics, pipeline);
    };

    vkCmdSetViewport(cmd, 0, 1, &view.viewport);
    vkCmdBindDescriptorSets(cmd, graphics, layout, 0, 1, &frame_set, 0, nullptr);
    for (size_t index = 0; index < plan.step_count; index++) {
        const AshfxStep &step = plan.steps[index];
        vkCmdSetScissor(cmd, 0, 1, &step.scissor);
        if (step.mask_set) vkCmdBindDescriptorSets(cmd, graphics, layout, mask_set, 1, &step.mask_set, 1, &step.mask_offset);

        if (step.vertices.count > 0) {
            if (step.pipeline) {
                vkCmdBindPipeline(cmd, graphics, step.pipeline);
            } else {
                bind_pipeline(step.role, "");
            }
            vkCmdBindVertexBuffers(cmd, 0, 1, &plan.vertex_buffer, &plan.vertex_offset);
            vkCmdDraw(cmd, step.vertices.count, 1, step.vertices.first, 0);
        }
        for (uint32_t instance = 0; instance < step.instances.count; instance++) {
            const Model &model = models[plan.instances[step.instances.first + instance]];
            const VkDeviceSize start = 0;
            bind_pipeline(step.role, model.material);
            vkCmdBindDescriptorSets(cmd, graphics, layout, 1, 1, &model.set, 0, nullptr);
            vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(AshfxMat4), &step.clip_from_world);
            vkCmdBindVertexBuffers(cmd, 0, 1, &model.vertices, &start);
            vkCmdBindIndexBuffer(cmd, model.indices, 0, VK_INDEX_TYPE_UINT32);
            vkCmdDrawIndexed(cmd, model.index_count, 1, 0, 0, 0);
        }
    }
    vkCmdSetScissor(cmd, 0, 1, &view.scissor);
}
