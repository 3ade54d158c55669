//! An offscreen picture to draw a frame into: color, depth and stencil, resolved to one sample.

use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store, ImageUsageFlags as U};
use glam::Vec4;

use super::Host;
use crate::error::ensure;
use crate::gpu::{
    Access, ActivePass, Attachment, DepthOrder, Encoding, Framebuffer, Gpu, Image, ImageDesc,
    NextUse, RenderPass, RenderPassDesc, Target,
};
use crate::{Error, Result};

/// How to make a [`Screen`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ScreenDesc {
    /// Width and height in pixels, at most [`Screen::MAX_SIDE`].
    pub size: [u32; 2],
    /// The sample count.
    pub samples: u32,
    /// Which end of the depth range is near.
    pub depth: DepthOrder,
}

/// An sRGB picture with a depth-stencil attachment, and the pass that clears and draws it.
#[derive(Debug)]
pub struct Screen {
    framebuffer: Framebuffer,
    /// Color, depth and, with several samples, the resolved color.
    images: Vec<Image>,
    pass: RenderPass,
    target: Target,
}

impl Screen {
    /// The longest side of a picture, in pixels.
    pub const MAX_SIDE: u32 = 16_384;
    const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;

    /// Makes the picture and its pass.
    pub fn new(gpu: &Gpu, desc: &ScreenDesc) -> Result<Self> {
        let count = desc.samples;
        ensure!(
            count.is_power_of_two() && count <= 64,
            "{count} is not a sample count: 1, 2, 4, 8..."
        );
        let samples = vk::SampleCountFlags::from_raw(count);
        let depth_format = gpu.depth_stencil_format(vk::FormatFeatureFlags::empty())?;
        let images = attachments(gpu, desc.size, samples, depth_format)?;

        let shown = Attachment {
            format: Self::FORMAT,
            load: Load::CLEAR,
            store: Store::STORE,
            layout: Access::TRANSFER_READ.layout,
        };
        let transient = |format, layout| Attachment {
            format,
            layout,
            load: Load::CLEAR,
            store: Store::DONT_CARE,
        };
        let (colors, resolves): (_, &[_]) = match count {
            1 => ([shown], &[]),
            _ => (
                [transient(Self::FORMAT, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)],
                &[Attachment { load: Load::DONT_CARE, ..shown }],
            ),
        };
        let depth =
            Some(transient(depth_format, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL));
        let pass = RenderPassDesc { colors: &colors, depth, resolves, samples };
        let next = NextUse { access: Some(Access::TRANSFER_READ), stencil: false };
        // SAFETY: the images were made with these formats and this sample count.
        let pass = unsafe { RenderPass::for_use(gpu, "screen", &pass, next) }?;
        let target = Target {
            pass: pass.pass(),
            samples,
            depth: desc.depth,
            encoding: Encoding::Linear,
            stencil_bits: 0xff,
        };
        Ok(Self { framebuffer: framebuffer(gpu, &pass, &images)?, images, pass, target })
    }

    /// Replaces the images by ones of another size. The target stays, and so do pipelines for it.
    pub fn resize(&mut self, gpu: &Gpu, size: [u32; 2]) -> Result<()> {
        let images = attachments(gpu, size, self.target.samples, self.images[1].desc().format)?;
        self.framebuffer = framebuffer(gpu, &self.pass, &images)?;
        self.images = images;
        Ok(())
    }

    /// The target, with every stencil bit granted.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Width and height in pixels.
    pub fn extent(&self) -> vk::Extent2D {
        self.picture().desc().extent
    }

    /// The finished picture, which the pass leaves as [`Access::TRANSFER_READ`]. After a barrier
    /// from that, it can be sampled.
    pub fn picture(&self) -> &Image {
        self.images.get(2).unwrap_or(&self.images[0])
    }

    /// Begins the pass: color is cleared to the linear `background`, depth to far, stencil to 0.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass, until the result is dropped.
    pub unsafe fn begin(&self, cmd: vk::CommandBuffer, background: Vec4) -> ActivePass<'_> {
        let depth_stencil =
            vk::ClearDepthStencilValue { depth: self.target.depth.far(), stencil: 0 };
        let color = vk::ClearColorValue { float32: background.into() };
        let clear = [vk::ClearValue { color }, vk::ClearValue { depth_stencil }];
        // SAFETY: the caller's promise.
        unsafe { self.framebuffer.begin(cmd, self.extent().into(), &clear) }
    }

    /// Waits for the picture, and returns it as sRGB RGBA bytes, row by row from the top.
    ///
    /// # Safety
    /// A frame that drew it at its present size was submitted to `host`.
    pub unsafe fn read(&self, host: &mut Host) -> Result<Vec<u8>> {
        // SAFETY: the caller's promise; the pass leaves the picture so.
        unsafe {
            host.read_image(self.picture(), vk::ImageAspectFlags::COLOR, Access::TRANSFER_READ, 4)
        }
    }
}

fn attachments(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    samples: vk::SampleCountFlags,
    depth_format: vk::Format,
) -> Result<Vec<Image>> {
    Error::check_limit(
        "the picture's longer side",
        width.max(height).into(),
        Screen::MAX_SIDE.into(),
    )?;
    let image = |name, format, usage, samples| {
        let desc = ImageDesc::new(vk::Extent2D { width, height }, format, usage);
        Image::new(gpu, name, &ImageDesc { samples, ..desc })
    };
    let (one, shown) = (vk::SampleCountFlags::TYPE_1, U::TRANSFER_SRC | U::SAMPLED);
    // On a tiling GPU, an attachment that the pass does not store needs no memory outside the tile.
    let transient = U::TRANSIENT_ATTACHMENT;
    let drawn = if samples == one { shown } else { transient };
    let mut images = vec![
        image("the picture", Screen::FORMAT, U::COLOR_ATTACHMENT | drawn, samples)?,
        image("the depth buffer", depth_format, U::DEPTH_STENCIL_ATTACHMENT | transient, samples)?,
    ];
    if samples != one {
        let usage = U::COLOR_ATTACHMENT | shown;
        images.push(image("the resolved picture", Screen::FORMAT, usage, one)?);
    }
    Ok(images)
}

fn framebuffer(gpu: &Gpu, pass: &RenderPass, images: &[Image]) -> Result<Framebuffer> {
    let views: Vec<_> = images.iter().map(Image::view).collect();
    // SAFETY: `attachments` made the images for this pass, and the screen keeps them together.
    unsafe { Framebuffer::new(gpu, "screen", pass, &views, images[0].desc().extent) }
}
