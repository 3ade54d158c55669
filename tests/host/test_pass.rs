//! A pass as a host might make it, with any attachments, and a way to read them back.

use ash::vk::{self, AccessFlags as A, Format, ImageLayout as L, ImageUsageFlags as U};
use ash::vk::{AttachmentLoadOp as Load, ImageAspectFlags as Aspect, PipelineStageFlags as S};
use ashfx::Result;
use ashfx::gpu::{
    Access, Buffer, DepthOrder, Encoding, Gpu, Image, ImageDesc, MemoryLocation, Owned, Pass,
    Target,
};
use ashfx::mask::Mode;
use ashfx::surface::Surfaces;

use crate::picture::Picture;
use crate::scene::EXTENT;

/// What every color attachment is cleared to. It is exact in every format.
pub const CLEAR: [u8; 4] = [0, 255, 255, 255];

const COLOR: Access =
    Access::new(S::COLOR_ATTACHMENT_OUTPUT, A::COLOR_ATTACHMENT_READ, L::COLOR_ATTACHMENT_OPTIMAL)
        .and(Access::new(S::COLOR_ATTACHMENT_OUTPUT, A::COLOR_ATTACHMENT_WRITE, L::UNDEFINED));
const DEPTH: Access = Access::new(
    S::EARLY_FRAGMENT_TESTS,
    A::DEPTH_STENCIL_ATTACHMENT_READ,
    L::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
)
.and(Access::new(S::LATE_FRAGMENT_TESTS, A::DEPTH_STENCIL_ATTACHMENT_WRITE, L::UNDEFINED));
/// An attachment as the frame before leaves it, with nothing worth keeping.
const SPENT: Access = Access::TRANSFER_READ.and(COLOR).and(DEPTH).in_layout(L::UNDEFINED);

#[derive(Debug, Clone, Copy)]
pub struct TestPassDesc {
    pub extent: vk::Extent2D,
    /// The subpass to draw in, or `None` for dynamic rendering.
    pub subpass: Option<u32>,
    pub colors: &'static [Format],
    /// By default, the device's best with a stencil.
    pub depth_format: Option<Format>,
    pub samples: vk::SampleCountFlags,
    pub depth: DepthOrder,
    pub encoding: Encoding,
    pub stencil_bits: u8,
    /// What the stencil is cleared to.
    pub stencil: u8,
    pub mode: Mode,
}

impl Default for TestPassDesc {
    fn default() -> Self {
        Self {
            extent: EXTENT,
            subpass: Some(0),
            colors: &[Format::R8G8B8A8_SRGB],
            depth_format: None,
            samples: vk::SampleCountFlags::TYPE_1,
            depth: DepthOrder::Normal,
            encoding: Encoding::Linear,
            stencil_bits: 0xff,
            stencil: 0,
            mode: Mode::WorldFirst,
        }
    }
}

pub struct TestPass {
    pub target: Target,
    surfaces: Option<Surfaces>,
    gpu: Gpu,
    desc: TestPassDesc,
    colors: Vec<Image>,
    depth: Image,
    resolved: Image,
    pass: Option<(Owned<vk::Framebuffer>, Owned<vk::RenderPass>)>,
}

/// A buffer for what one frame leaves in one attachment.
pub struct Capture {
    buffer: Buffer,
    desc: TestPassDesc,
}

impl TestPass {
    pub fn new(gpu: &Gpu, desc: &TestPassDesc) -> Result<Self> {
        let TestPassDesc { extent, samples, depth, encoding, stencil_bits, .. } = *desc;
        let image = |format, usage, samples| {
            let desc = ImageDesc::new(extent, format, usage | U::TRANSFER_SRC | U::TRANSFER_DST);
            Image::new(gpu, "attachment", &ImageDesc { samples, ..desc })
        };
        let depth_format =
            desc.depth_format.map_or_else(|| gpu.depth_stencil_format(Default::default()), Ok)?;
        let colors = desc.colors.iter().map(|&format| image(format, U::COLOR_ATTACHMENT, samples));
        let depth_image = image(depth_format, U::DEPTH_STENCIL_ATTACHMENT, samples)?;
        let has_stencil = depth_image.whole().aspect_mask.contains(Aspect::STENCIL);
        let stencil_format = if has_stencil { depth_format } else { Format::UNDEFINED };
        let pass =
            Pass::Dynamic { color_formats: desc.colors.into(), depth_format, stencil_format };
        let mut test_pass = Self {
            target: Target { pass, samples, depth, encoding, stencil_bits },
            surfaces: None,
            gpu: gpu.clone(),
            desc: *desc,
            colors: colors.collect::<Result<_>>()?,
            depth: depth_image,
            resolved: image(desc.colors[0], U::COLOR_ATTACHMENT, vk::SampleCountFlags::TYPE_1)?,
            pass: None,
        };
        if let Some(subpass) = desc.subpass {
            test_pass.make_render_pass(subpass)?;
        }
        // SAFETY: the target describes the pass.
        test_pass.surfaces = Some(unsafe { Surfaces::new(gpu, &test_pass.target, desc.mode) }?);
        Ok(test_pass)
    }

    /// The built-in material for this pass.
    pub fn surfaces(&self) -> &Surfaces {
        self.surfaces.as_ref().unwrap()
    }

    /// The subpasses before `subpass` are empty.
    fn make_render_pass(&mut self, subpass: u32) -> Result<()> {
        let describe = |(image, access): (&Image, Access)| {
            (vk::AttachmentDescription::default()
                .format(image.desc().format)
                .samples(self.desc.samples))
            .load_op(Load::CLEAR)
            .stencil_load_op(Load::CLEAR)
            .initial_layout(access.layout)
            .final_layout(access.layout)
        };
        let attachments: Vec<_> = self.attachments().map(describe).collect();
        let references: Vec<_> = (self.attachments().zip(0..))
            .map(|((_, access), attachment)| vk::AttachmentReference {
                attachment,
                layout: access.layout,
            })
            .collect();
        let (depth, colors) = references.split_last().unwrap();
        let mut subpasses = vec![vk::SubpassDescription::default(); subpass as usize];
        subpasses.push(
            vk::SubpassDescription::default()
                .color_attachments(colors)
                .depth_stencil_attachment(depth),
        );
        let info =
            vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        let views: Vec<_> = self.attachments().map(|(image, _)| image.view()).collect();
        let (gpu, vk::Extent2D { width, height }) = (&self.gpu, self.desc.extent);
        // SAFETY: the descriptions match the images.
        let (framebuffer, pass) = unsafe {
            let pass = Owned::new(gpu, "test pass", gpu.device().create_render_pass(&info, None))?;
            let info =
                vk::FramebufferCreateInfo::default().render_pass(pass.raw()).attachments(&views);
            let info = info.width(width).height(height).layers(1);
            (Owned::new(gpu, "test pass", gpu.device().create_framebuffer(&info, None))?, pass)
        };
        let color_attachments = colors.len() as u32;
        self.target.pass = Pass::RenderPass { render_pass: pass.raw(), subpass, color_attachments };
        self.pass = Some((framebuffer, pass));
        Ok(())
    }

    fn attachments(&self) -> impl Iterator<Item = (&Image, Access)> {
        self.colors.iter().map(|image| (image, COLOR)).chain([(&self.depth, DEPTH)])
    }

    /// Clears the attachments, and records the pass around `draw`.
    ///
    /// # Safety
    /// `cmd` is recording, outside a pass. Only a render pass takes secondary command buffers.
    pub unsafe fn record<T>(
        &self,
        cmd: vk::CommandBuffer,
        contents: vk::SubpassContents,
        draw: impl FnOnce() -> T,
    ) -> T {
        let (device, area) = (self.gpu.device(), self.desc.extent.into());
        let color = vk::ClearColorValue { float32: CLEAR.map(|byte| f32::from(byte) / 255.0) };
        let depth_stencil = vk::ClearDepthStencilValue {
            depth: self.desc.depth.far(),
            stencil: self.desc.stencil.into(),
        };
        let mut clear = vec![vk::ClearValue { color }; self.colors.len()];
        clear.push(vk::ClearValue { depth_stencil });
        // SAFETY: the caller's promise.
        unsafe {
            self.attachments().for_each(|(image, access)| image.barrier(cmd, SPENT, access));
            if let Some(((framebuffer, pass), subpass)) = self.pass.as_ref().zip(self.desc.subpass)
            {
                let info = vk::RenderPassBeginInfo::default()
                    .render_pass(pass.raw())
                    .framebuffer(framebuffer.raw());
                device.cmd_begin_render_pass(
                    cmd,
                    &info.render_area(area).clear_values(&clear),
                    contents,
                );
                (0..subpass).for_each(|_| device.cmd_next_subpass(cmd, contents));
                let result = draw();
                device.cmd_end_render_pass(cmd);
                return result;
            }
            let attach = |((image, access), clear): ((&Image, Access), _)| {
                let info = vk::RenderingAttachmentInfo::default().image_view(image.view());
                info.image_layout(access.layout).load_op(Load::CLEAR).clear_value(clear)
            };
            let attachments: Vec<_> = self.attachments().zip(clear).map(attach).collect();
            let (depth, colors) = attachments.split_last().unwrap();
            let info = vk::RenderingInfo::default().render_area(area).layer_count(1);
            let mut info = info.color_attachments(colors).depth_attachment(depth);
            if self.depth.whole().aspect_mask.contains(Aspect::STENCIL) {
                info = info.stencil_attachment(depth);
            }
            device.cmd_begin_rendering(cmd, &info);
            let result = draw();
            device.cmd_end_rendering(cmd);
            result
        }
    }

    pub fn capture(&self) -> Result<Capture> {
        let size = 8 * u64::from(self.desc.extent.width * self.desc.extent.height);
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = Buffer::new(&self.gpu, "capture", size, usage, MemoryLocation::GpuToCpu)?;
        Ok(Capture { buffer, desc: self.desc })
    }

    /// Copies the attachment with this index. The one after the colors is the stencil.
    ///
    /// # Safety
    /// `cmd` has just recorded the pass. Only the first attachment can have several samples.
    pub unsafe fn copy(&self, cmd: vk::CommandBuffer, index: usize, capture: &Capture) {
        let (device, read, write) =
            (self.gpu.device(), Access::TRANSFER_READ, Access::TRANSFER_WRITE);
        let (mut image, access) = self.attachments().nth(index).unwrap();
        let layers = image.level(0).aspect_mask(image.whole().aspect_mask & !Aspect::DEPTH);
        let extent = self.desc.extent.into();
        // SAFETY: the caller's promise.
        unsafe {
            image.barrier(cmd, access, read);
            if self.desc.samples != vk::SampleCountFlags::TYPE_1 {
                let region =
                    vk::ImageResolve::default().src_subresource(layers).dst_subresource(layers);
                self.resolved.barrier(cmd, SPENT, write);
                device.cmd_resolve_image(
                    cmd,
                    image.raw(),
                    read.layout,
                    self.resolved.raw(),
                    write.layout,
                    &[region.extent(extent)],
                );
                self.resolved.barrier(cmd, write, read);
                image = &self.resolved;
            }
            // The capture may hold an earlier frame's copy.
            self.gpu.barrier(cmd, write, write);
            let region =
                vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent);
            device.cmd_copy_image_to_buffer(
                cmd,
                image.raw(),
                read.layout,
                capture.buffer.raw(),
                &[region],
            );
            self.gpu.barrier(cmd, write, Access::HOST_READ);
        }
    }
}

impl Capture {
    /// The first `texel_bytes` bytes for each pixel.
    ///
    /// # Safety
    /// The frame that copied to it has finished.
    pub unsafe fn bytes(&self, texel_bytes: u32) -> Result<&[u8]> {
        let vk::Extent2D { width, height } = self.desc.extent;
        // SAFETY: the caller's promise.
        Ok(&unsafe { self.buffer.read() }?[..(width * height * texel_bytes) as usize])
    }

    /// The first attachment, as it would be displayed.
    ///
    /// # Safety
    /// As for [`Capture::bytes`].
    pub unsafe fn picture(&self) -> Result<Picture> {
        let TestPassDesc { extent, colors, .. } = self.desc;
        let is_float = colors[0] == Format::R16G16B16A16_SFLOAT;
        // SAFETY: the caller's promise.
        let bytes = unsafe { self.bytes(if is_float { 8 } else { 4 }) }?;
        let mut picture = if is_float {
            Picture::from_halves(extent, bytes)
        } else {
            Picture::from_bytes(extent, bytes)
        };
        if colors[0] == Format::B8G8R8A8_UNORM {
            picture.0.pixels_mut().for_each(|pixel| pixel.0.swap(0, 2));
        }
        Ok(picture)
    }
}
