//! A target whose samples are read back one by one, where a `Screen` gives only their mean.

use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store, ImageUsageFlags as U};
use ashfx::Result;
use ashfx::glam::Vec4;
use ashfx::gpu::{
    Attachment, DepthOrder, Descriptor, Encoding, Frame, Framebuffer, Gpu, GraphicsDesc, Image,
    ImageDesc, Pipeline, PipelineLayout, RenderPass, RenderPassDesc, SetLayout, Target,
};
use ashfx::host::{Host, Screen, ScreenDesc};

use crate::scene::Picture;
use crate::spirv;

const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
const LAYOUT: vk::ImageLayout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;

pub struct SampleTarget {
    pub target: Target,
    pass: RenderPass,
    depth_format: vk::Format,
    /// Each sample is copied to a pixel of this, with those of one pixel side by side.
    screen: Screen,
    set_layout: SetLayout,
    layout: PipelineLayout,
    copy: Pipeline,
}

impl SampleTarget {
    pub fn new(gpu: &Gpu, samples: u32, depth: DepthOrder) -> Result<Self> {
        let screen = Screen::new(gpu, &ScreenDesc { size: [1, 1], samples: 1, depth })?;
        let depth_format = gpu.depth_stencil_format(vk::FormatFeatureFlags::empty())?;
        let color =
            Attachment { format: FORMAT, load: Load::CLEAR, store: Store::STORE, layout: LAYOUT };
        let layout = vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
        let depth_stencil = Some(Attachment { format: depth_format, layout, ..color });
        let fragment = match samples {
            1 => spirv!("mask/samples.frag"),
            _ => spirv!("mask/samples.frag.MULTISAMPLED"),
        };
        let (samples, stage) =
            (vk::SampleCountFlags::from_raw(samples), vk::ShaderStageFlags::FRAGMENT);
        let set_layout =
            SetLayout::new(gpu, "samples", stage, &[vk::DescriptorType::COMBINED_IMAGE_SAMPLER])?;
        // SAFETY: every device has these formats at 1 and 4 samples, and the stages match the layout.
        unsafe {
            let desc =
                RenderPassDesc { colors: &[color], depth: depth_stencil, resolves: &[], samples };
            let pass = RenderPass::new(gpu, "samples", &desc)?;
            let layout = PipelineLayout::new::<u32>(gpu, "samples", &[set_layout.raw()], stage)?;
            let vertex = spirv!("mask/samples.vert").into();
            let desc =
                GraphicsDesc::new(&screen.target().pass, &layout, vertex, Some(fragment.into()));
            let copy = Pipeline::graphics(gpu, "samples", &desc)?;
            let encoding = Encoding::Linear;
            let target = Target { pass: pass.pass(), samples, depth, encoding, stencil_bits: 0xff };
            Ok(Self { target, pass, depth_format, screen, set_layout, layout, copy })
        }
    }

    /// Runs `draw` in the target's pass, on a black background.
    pub fn render(
        &mut self,
        host: &mut Host,
        size @ [width, height]: [u32; 2],
        draw: impl FnOnce(&mut Frame, vk::CommandBuffer) -> Result<()>,
    ) -> Result<Picture> {
        let (gpu, samples) = (host.gpu().clone(), self.target.samples);
        let extent = vk::Extent2D { width, height };
        let image = |format, usage| {
            Image::new(
                &gpu,
                "samples",
                &ImageDesc { samples, ..ImageDesc::new(extent, format, usage) },
            )
        };
        let color = image(FORMAT, U::COLOR_ATTACHMENT | U::SAMPLED)?;
        let depth = image(self.depth_format, U::DEPTH_STENCIL_ATTACHMENT)?;
        self.screen.resize(&gpu, [width * samples.as_raw(), height])?;
        let sampler =
            gpu.sampler(vk::Filter::NEAREST, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])?;
        let source =
            vk::DescriptorImageInfo { sampler, image_view: color.view(), image_layout: LAYOUT };
        let depth_stencil =
            vk::ClearDepthStencilValue { depth: self.target.depth.far(), stencil: 0 };
        let black = vk::ClearColorValue { float32: Vec4::W.into() };
        let clear = [vk::ClearValue { color: black }, vk::ClearValue { depth_stencil }];
        // SAFETY: the images suit the pass. The host records `cmd`, and submits it before it is read.
        let rgba = unsafe {
            let views = [color.view(), depth.view()];
            let framebuffer = Framebuffer::new(&gpu, "samples", &self.pass, &views, extent)?;
            host.submit(|frame, cmd| {
                frame.prepare(cmd, &mut [])?;
                let pass = framebuffer.begin(cmd, extent.into(), &clear);
                draw(frame, cmd)?;
                drop(pass);

                let _pass = self.screen.begin(cmd, Vec4::W);
                let set = frame.descriptor_set(&self.set_layout, &[Descriptor::Image(source)])?;
                self.copy.bind(cmd);
                self.layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
                self.layout.push(cmd, &samples.as_raw());
                gpu.device().cmd_draw(cmd, 3, 1, 0, 0);
                Ok(())
            })?;
            self.screen.read(host)?
        };
        Ok(Picture::resolve(size, rgba.chunks(4).map(|it| [it[0], it[1], it[2]]).collect()))
    }
}
