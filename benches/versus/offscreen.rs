//! What the baselines that paint into an image share: a target, and a pass over it.

use anyhow::Result;
use ash::vk;
use ashfx::gpu::{
    Access, Descriptor, Frame, Gpu, GraphicsDesc, Image, Offscreen, Pipeline, PipelineLayout,
    RenderPass, SetLayout, Slice,
};
use ashfx::host::Host;

pub const SIDE: u32 = 2048;
const EXTENT: vk::Extent2D = vk::Extent2D { width: SIDE, height: SIDE };

/// Makes images of one format, and pipelines that draw into them from a uniform buffer and two images.
pub struct Sheets {
    gpu: Gpu,
    format: vk::Format,
    pass: RenderPass,
    layout: PipelineLayout,
    set_layout: SetLayout,
    sampler: vk::Sampler,
}

impl Sheets {
    pub fn new(gpu: &Gpu, format: vk::Format) -> Result<Self> {
        use vk::DescriptorType as T;
        let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT;
        let types = [T::UNIFORM_BUFFER, T::COMBINED_IMAGE_SAMPLER, T::COMBINED_IMAGE_SAMPLER];
        let set_layout = SetLayout::new(gpu, "baseline", stages, &types)?;
        let sampler =
            gpu.sampler(vk::Filter::NEAREST, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])?;
        // SAFETY: every device can draw into the formats that the baselines use.
        unsafe {
            let pass = Offscreen::render_pass(gpu, format, Access::SAMPLED.layout)?;
            let layout = PipelineLayout::new::<()>(gpu, "baseline", &[set_layout.raw()], stages)?;
            Ok(Self { gpu: gpu.clone(), format, pass, layout, set_layout, sampler })
        }
    }

    /// A new image, all zero.
    pub fn sheet(&self, host: &mut Host) -> Result<Offscreen> {
        // SAFETY: the pass is for this format, and the host is recording `cmd`.
        unsafe {
            let sheet = Offscreen::new(&self.gpu, "baseline", &self.pass, EXTENT, self.format)?;
            host.submit(|_, cmd| {
                sheet.image().clear(cmd, Access::NONE, Access::SAMPLED);
                Ok(())
            })?;
            Ok(sheet)
        }
    }

    /// A pipeline for one strip of four vertices.
    ///
    /// # Safety
    /// The stages suit the layout, and read no attribute.
    pub unsafe fn pipeline(
        &self,
        [vertex, fragment]: [&[u8]; 2],
        blend: Option<vk::BlendOp>,
    ) -> Result<Pipeline> {
        use ashfx::gpu::Blend;
        let adding = Blend::OVER
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE);
        let pass = self.pass.pass();
        let desc = GraphicsDesc {
            topology: vk::PrimitiveTopology::TRIANGLE_STRIP,
            blend: &[blend.map_or(Blend::REPLACE, |op| adding.color_blend_op(op))],
            ..GraphicsDesc::new(&pass, &self.layout, vertex.into(), Some(fragment.into()))
        };
        // SAFETY: the caller's promise.
        Ok(unsafe { Pipeline::graphics(&self.gpu, "baseline", &desc) }?)
    }

    /// # Safety
    /// `cmd` is recording, outside a render pass. The inputs suit the pipeline, and are ready to sample.
    pub unsafe fn draw(
        &self,
        (frame, cmd): (&Frame, vk::CommandBuffer),
        target: &Offscreen,
        pipeline: &Pipeline,
        uniforms: Slice,
        images: [&Image; 2],
    ) -> ashfx::Result<()> {
        let [a, b] = images.map(|image| {
            let image_layout = Access::SAMPLED.layout;
            Descriptor::Image(vk::DescriptorImageInfo {
                sampler: self.sampler,
                image_view: image.view(),
                image_layout,
            })
        });
        // SAFETY: the caller's promise.
        unsafe {
            let set =
                frame.descriptor_set(&self.set_layout, &[Descriptor::Buffer(uniforms), a, b])?;
            let _pass = target.begin(cmd, EXTENT.into());
            pipeline.bind(cmd);
            self.layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
            self.gpu.device().cmd_draw(cmd, 4, 1, 0, 0);
        }
        Ok(())
    }
}

/// The first level of an image that is ready to sample.
pub fn read(host: &mut Host, image: &Image) -> Result<Vec<u8>> {
    let bytes = if image.desc().format == vk::Format::R8_UNORM { 1 } else { 4 };
    // SAFETY: the images of ink, scratch and their baselines are all so, and can be copied.
    Ok(unsafe { host.read_image(image, vk::ImageAspectFlags::COLOR, Access::SAMPLED, bytes) }?)
}
