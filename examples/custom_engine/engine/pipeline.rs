//! Graphics pipelines.

use anyhow::Result;
use ash::vk::{self, ShaderStageFlags};

use super::LIT;
use crate::vulkan::{Pass, Vulkan};

/// A stage in `examples/glsl/`, which this crate's build script compiles. Your own build script
/// finds the includes in the folder named by `DEP_ASHFX_INCLUDE`.
macro_rules! spirv {
    ($name:literal) => {
        words(include_bytes!(concat!(env!("ASHFX_SPIRV"), "/examples/glsl/", $name, ".spv")))
    };
}
pub(super) use spirv;

pub fn words(spirv: &[u8]) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(spirv)
}

/// What differs from one of the engine's pipelines to the next.
#[derive(Default)]
pub struct PipelineDesc {
    pub vertex: Vec<u32>,
    pub fragment: Option<Vec<u32>>,
    pub bindings: &'static [vk::VertexInputBindingDescription],
    pub attributes: &'static [vk::VertexInputAttributeDescription],
    pub cull: vk::CullModeFlags,
    pub depth_stencil: vk::PipelineDepthStencilStateCreateInfo<'static>,
    /// The state of every color attachment.
    pub blend: vk::PipelineColorBlendAttachmentState,
}

/// The pipeline of the lighting pass, which shades only where the engine's stencil bit is set.
pub fn lighting(vulkan: &Vulkan, layout: vk::PipelineLayout, pass: &Pass) -> Result<vk::Pipeline> {
    let lit = vk::StencilOpState::default().compare_op(vk::CompareOp::EQUAL);
    let lit = lit.compare_mask(LIT.into()).reference(LIT.into());
    let mut desc = PipelineDesc {
        vertex: spirv!("light.vert"),
        fragment: Some(spirv!("light.frag")),
        ..Default::default()
    };
    desc.depth_stencil = desc.depth_stencil.stencil_test_enable(true).front(lit).back(lit);
    desc.blend.color_write_mask = vk::ColorComponentFlags::RGBA;
    desc.create(vulkan, layout, pass)
}

impl PipelineDesc {
    pub fn create(
        &self,
        vulkan: &Vulkan,
        layout: vk::PipelineLayout,
        pass: &Pass,
    ) -> Result<vk::Pipeline> {
        let device = &vulkan.device;
        let mut stages = Vec::new();
        let codes = std::iter::once(&self.vertex).chain(&self.fragment);
        for (code, kind) in codes.zip([ShaderStageFlags::VERTEX, ShaderStageFlags::FRAGMENT]) {
            let info = vk::ShaderModuleCreateInfo::default().code(code);
            // SAFETY: the code is SPIR-V.
            let module = unsafe { device.create_shader_module(&info, None) };
            let module = vulkan.own(module, ash::Device::destroy_shader_module)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(kind).name(c"main");
            stages.push(stage.module(module));
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(self.bindings)
            .vertex_attribute_descriptions(self.attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(self.cull)
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let blends = vec![self.blend; pass.colors as usize];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&self.depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .render_pass(pass.raw);
        // SAFETY: the stages match the layout, the vertex input and the pass.
        let made = unsafe { device.create_graphics_pipelines(Default::default(), &[info], None) };
        let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        vulkan.own(made, ash::Device::destroy_pipeline)
    }
}
