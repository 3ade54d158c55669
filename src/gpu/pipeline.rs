//! Pipeline layouts and pipelines.

use ash::vk;

use super::format::check_features;
use super::{Gpu, Module, Owned, Pass};
use crate::{Error, Result};

/// A pipeline layout with at most one push-constant range, which starts at 0.
#[derive(Debug)]
pub struct PipelineLayout {
    owned: Owned<vk::PipelineLayout>,
    push_stages: vk::ShaderStageFlags,
}

impl PipelineLayout {
    /// Makes a layout whose push constants are a `P`, seen by `push_stages`. Use `()` for none.
    ///
    /// # Safety
    /// The set layouts are valid, and within the device's limits together.
    pub unsafe fn new<P>(
        gpu: &Gpu,
        name: &str,
        sets: &[vk::DescriptorSetLayout],
        push_stages: vk::ShaderStageFlags,
    ) -> Result<Self> {
        const { assert!(size_of::<P>() <= 128, "only 128 bytes of push constants are certain") };
        let size = size_of::<P>() as u32;
        let push = [vk::PushConstantRange { stage_flags: push_stages, offset: 0, size }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(sets)
            .push_constant_ranges(&push[..usize::from(size > 0)]);
        // SAFETY: the caller's promise.
        let owned =
            unsafe { Owned::new(gpu, name, gpu.device().create_pipeline_layout(&info, None)) }?;
        Ok(Self { owned, push_stages })
    }

    /// The handle.
    pub fn raw(&self) -> vk::PipelineLayout {
        self.owned.raw()
    }

    /// Sets the push constants.
    ///
    /// # Safety
    /// `cmd` is recording, and `P` is the type that the layout was made with.
    pub unsafe fn push<P: bytemuck::NoUninit>(&self, cmd: vk::CommandBuffer, constants: &P) {
        let (device, bytes) = (&self.owned.owner.device, bytemuck::bytes_of(constants));
        // SAFETY: the caller's promise.
        unsafe { device.cmd_push_constants(cmd, self.raw(), self.push_stages, 0, bytes) };
    }

    /// Binds one descriptor set, with its dynamic offsets.
    ///
    /// # Safety
    /// `cmd` is recording, and the set and its offsets suit the layout at `index`.
    pub unsafe fn bind_set(
        &self,
        cmd: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        index: u32,
        set: vk::DescriptorSet,
        offsets: &[u32],
    ) {
        let device = &self.owned.owner.device;
        // SAFETY: the caller's promise.
        unsafe { device.cmd_bind_descriptor_sets(cmd, point, self.raw(), index, &[set], offsets) };
    }
}

/// A shader stage whose entry point is `main`.
#[derive(Debug, Clone, Copy)]
pub struct Shader<'a> {
    /// The SPIR-V module.
    pub spirv: &'a [u8],
    /// The values of its 32-bit specialization constants, whose IDs count from 0.
    pub constants: &'a [u32],
}

impl<'a> From<&'a [u8]> for Shader<'a> {
    fn from(spirv: &'a [u8]) -> Self {
        Self { spirv, constants: &[] }
    }
}

/// Blend states for one color attachment.
#[derive(Debug)]
pub struct Blend;

impl Blend {
    /// Leaves the attachment as it is.
    pub const KEEP: vk::PipelineColorBlendAttachmentState = vk::PipelineColorBlendAttachmentState {
        color_write_mask: vk::ColorComponentFlags::empty(),
        ..Self::REPLACE
    };
    /// Writes the fragment's color.
    pub const REPLACE: vk::PipelineColorBlendAttachmentState =
        vk::PipelineColorBlendAttachmentState { blend_enable: vk::FALSE, ..Self::OVER };
    /// Lays the fragment's color over the attachment, by its straight alpha.
    pub const OVER: vk::PipelineColorBlendAttachmentState = vk::PipelineColorBlendAttachmentState {
        blend_enable: vk::TRUE,
        src_color_blend_factor: vk::BlendFactor::SRC_ALPHA,
        dst_color_blend_factor: vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
        color_blend_op: vk::BlendOp::ADD,
        src_alpha_blend_factor: vk::BlendFactor::ONE,
        dst_alpha_blend_factor: vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
        alpha_blend_op: vk::BlendOp::ADD,
        color_write_mask: vk::ColorComponentFlags::RGBA,
    };
}

/// How to make a graphics [`Pipeline`]. Viewport and scissor are dynamic, and front faces are
/// counter-clockwise.
#[derive(Debug, Clone, Copy)]
pub struct GraphicsDesc<'a> {
    /// The pass that it draws in.
    pub pass: &'a Pass,
    /// The sample count of that pass.
    pub samples: vk::SampleCountFlags,
    /// The pipeline layout.
    pub layout: vk::PipelineLayout,
    /// The vertex stage.
    pub vertex: Shader<'a>,
    /// The fragment stage, if there is one.
    pub fragment: Option<Shader<'a>>,
    /// The vertex buffers.
    pub bindings: &'a [vk::VertexInputBindingDescription],
    /// The vertex attributes.
    pub attributes: &'a [vk::VertexInputAttributeDescription],
    /// How vertices make primitives.
    pub topology: vk::PrimitiveTopology,
    /// The faces that are not drawn.
    pub cull: vk::CullModeFlags,
    /// The depth and stencil state.
    pub depth_stencil: vk::PipelineDepthStencilStateCreateInfo<'a>,
    /// The blend state of the first color attachments. Further ones are left as they are.
    pub blend: &'a [vk::PipelineColorBlendAttachmentState],
}

impl<'a> GraphicsDesc<'a> {
    /// Two-sided triangles with no vertex buffers, no tests and one sample, which replace the color.
    pub fn new(
        pass: &'a Pass,
        layout: &PipelineLayout,
        vertex: Shader<'a>,
        fragment: Option<Shader<'a>>,
    ) -> Self {
        Self {
            pass,
            samples: vk::SampleCountFlags::TYPE_1,
            layout: layout.raw(),
            vertex,
            fragment,
            bindings: &[],
            attributes: &[],
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            cull: vk::CullModeFlags::NONE,
            depth_stencil: Default::default(),
            blend: &[Blend::REPLACE],
        }
    }
}

/// A graphics or compute pipeline, made through the host's pipeline cache.
#[derive(Debug)]
pub struct Pipeline {
    owned: Owned<vk::Pipeline>,
    point: vk::PipelineBindPoint,
}

impl Pipeline {
    /// Makes a graphics pipeline.
    ///
    /// # Safety
    /// The handles and SPIR-V are valid, and the stages match the layout, the vertex input and the pass.
    pub unsafe fn graphics(gpu: &Gpu, name: &str, desc: &GraphicsDesc<'_>) -> Result<Self> {
        let mut blends = desc.blend.to_vec();
        blends.resize(desc.pass.color_attachments() as usize, Blend::KEEP);
        let differ = |pair: &[vk::PipelineColorBlendAttachmentState]| {
            (pair[0].blend_enable, pair[0].color_write_mask)
                != (pair[1].blend_enable, pair[1].color_write_mask)
        };
        if !gpu.enabled().independent_blend && blends.windows(2).any(differ) {
            let cause =
                "leaving further color attachments alone takes the independentBlend feature";
            return Err(Error::Unsupported(cause.into()));
        }
        if let Pass::Dynamic { color_formats, .. } = desc.pass {
            for (&format, blend) in color_formats.iter().zip(&blends) {
                if blend.blend_enable == vk::TRUE && format != vk::Format::UNDEFINED {
                    let can_blend = vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND;
                    check_features(gpu, "a blended color format", format, can_blend)?;
                }
            }
        }

        let kinds = [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT];
        let shaders = [Some(desc.vertex), desc.fragment].into_iter().flatten();
        // SAFETY: the caller's promise.
        let loaded = shaders.map(|shader| unsafe { LoadedShader::new(gpu, name, shader) });
        let loaded = loaded.collect::<Result<Vec<_>>>()?;
        let constants: Vec<_> = loaded.iter().map(LoadedShader::specialization).collect();
        let stages: Vec<_> = (kinds.into_iter().zip(&loaded).zip(&constants))
            .map(|((kind, shader), constants)| shader.stage(kind).specialization_info(constants))
            .collect();

        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(desc.bindings)
            .vertex_attribute_descriptions(desc.attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(desc.topology);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(desc.cull)
            .line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(desc.samples);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(gpu.pipeline_flags())
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&desc.depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(desc.layout);
        let mut formats = vk::PipelineRenderingCreateInfo::default();
        let info = match desc.pass {
            Pass::RenderPass { render_pass, subpass, .. } => {
                info.render_pass(*render_pass).subpass(*subpass)
            }
            Pass::Dynamic { color_formats, depth_format, stencil_format } => {
                formats = formats
                    .color_attachment_formats(color_formats)
                    .depth_attachment_format(*depth_format)
                    .stencil_attachment_format(*stencil_format);
                info.push_next(&mut formats)
            }
        };
        // SAFETY: the caller's promise.
        unsafe {
            let created =
                gpu.device().create_graphics_pipelines(gpu.0.pipeline_cache, &[info], None);
            Self::own(gpu, name, vk::PipelineBindPoint::GRAPHICS, created)
        }
    }

    /// Makes a compute pipeline.
    ///
    /// # Safety
    /// The SPIR-V is valid, and matches the layout.
    pub unsafe fn compute(
        gpu: &Gpu,
        name: &str,
        layout: &PipelineLayout,
        stage: Shader<'_>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let shader = LoadedShader::new(gpu, name, stage)?;
            let constants = shader.specialization();
            let info = vk::ComputePipelineCreateInfo::default()
                .flags(gpu.pipeline_flags())
                .stage(shader.stage(vk::ShaderStageFlags::COMPUTE).specialization_info(&constants))
                .layout(layout.raw());
            let created =
                gpu.device().create_compute_pipelines(gpu.0.pipeline_cache, &[info], None);
            Self::own(gpu, name, vk::PipelineBindPoint::COMPUTE, created)
        }
    }

    unsafe fn own(
        gpu: &Gpu,
        name: &str,
        point: vk::PipelineBindPoint,
        created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<Self> {
        let created = created.map(|pipelines| pipelines[0]).map_err(|(_, result)| result);
        // SAFETY: both callers have just made the pipeline.
        unsafe {
            let owned = Owned::new(gpu, name, created)?;
            gpu.keep_statistics(name, owned.raw());
            Ok(Self { owned, point })
        }
    }

    /// The handle.
    pub fn raw(&self) -> vk::Pipeline {
        self.owned.raw()
    }

    /// Binds the pipeline.
    ///
    /// # Safety
    /// `cmd` is recording.
    pub unsafe fn bind(&self, cmd: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.owned.owner.device.cmd_bind_pipeline(cmd, self.point, self.raw()) };
    }
}

/// A [`Shader`] as Vulkan takes it.
struct LoadedShader<'a> {
    module: Owned<vk::ShaderModule>,
    constants: &'a [u32],
    entries: Vec<vk::SpecializationMapEntry>,
}

impl<'a> LoadedShader<'a> {
    /// # Safety
    /// The SPIR-V is valid.
    unsafe fn new(gpu: &Gpu, name: &str, Shader { spirv, constants }: Shader<'a>) -> Result<Self> {
        let mut module = Module::read(name, spirv)?;
        if gpu.quirks().freeze_specialization {
            module = module.specialized(constants);
        }
        let info = vk::ShaderModuleCreateInfo::default().code(&module.0);
        // SAFETY: the caller's promise.
        let module =
            unsafe { Owned::new(gpu, name, gpu.device().create_shader_module(&info, None)) }?;
        let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        Ok(Self { module, constants, entries: (0..constants.len() as u32).map(entry).collect() })
    }

    fn specialization(&self) -> vk::SpecializationInfo<'_> {
        let values = bytemuck::cast_slice(self.constants);
        vk::SpecializationInfo::default().map_entries(&self.entries).data(values)
    }

    fn stage(&self, kind: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(kind)
            .name(c"main")
            .module(self.module.raw())
    }
}
