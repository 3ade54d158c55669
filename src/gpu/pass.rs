//! Render passes of one subpass, framebuffers, and offscreen color targets.

use std::sync::Arc;

use ash::vk::{self, AccessFlags as A, ImageLayout as L, PipelineStageFlags as S};

use super::{Access, Gpu, Image, ImageDesc, Owned, Pass};
use crate::{Error, Result};

/// One attachment of a [`RenderPass`]. Its stencil, if any, is loaded and stored like its depth.
#[derive(Debug, Clone, Copy)]
pub struct Attachment {
    /// The format.
    pub format: vk::Format,
    /// What the pass starts from. With `LOAD`, the image is in `layout` before the pass.
    pub load: vk::AttachmentLoadOp,
    /// Whether the result is kept.
    pub store: vk::AttachmentStoreOp,
    /// The layout that the pass leaves the image in.
    pub layout: vk::ImageLayout,
}

/// How to make a [`RenderPass`]. Attachments are numbered in the order of these fields.
#[derive(Debug, Clone, Copy)]
pub struct RenderPassDesc<'a> {
    /// The color attachments.
    pub colors: &'a [Attachment],
    /// The depth or depth-stencil attachment.
    pub depth: Option<Attachment>,
    /// What the color attachments resolve to: one each, or none at all.
    pub resolves: &'a [Attachment],
    /// The sample count of the color and depth attachments.
    pub samples: vk::SampleCountFlags,
}

/// How the attachments of a [`RenderPass`] are used outside it. The narrower the use, the more of the
/// surrounding work can overlap with the pass.
#[derive(Debug, Clone, Copy)]
pub struct NextUse {
    /// Every use other than as an attachment; its layout is ignored. The pass gets subpass dependencies
    /// on this use and on other passes. With `None` it gets no dependencies at all.
    pub access: Option<Access>,
    /// Whether stencil is stored wherever depth is.
    pub stencil: bool,
}

impl NextUse {
    /// Shaders of every stage, and transfers.
    pub const ANY: Self = Self {
        access: Some(Access::SAMPLED.and(Access::TRANSFER_READ).and(Access::TRANSFER_WRITE)),
        stencil: true,
    };
    /// No dependencies: the caller records barriers around the pass, so that many passes can share them.
    /// The attachments stay in their attachment layouts.
    pub const BEHIND_BARRIERS: Self = Self { access: None, stencil: true };
    /// Fragment shaders alone, which read no stencil: a shadow map, or a picture.
    pub const FRAGMENT_SHADERS: Self = Self {
        access: Some(Access::new(S::FRAGMENT_SHADER, A::SHADER_READ, L::UNDEFINED)),
        stencil: false,
    };
}

/// A render pass of one subpass. Its dependencies order it against other passes and its [`NextUse`], so
/// it needs no barriers, except with [`NextUse::BEHIND_BARRIERS`]. Clones are the same pass.
#[derive(Debug, Clone)]
pub struct RenderPass {
    owned: Arc<Owned<vk::RenderPass>>,
    color_attachments: u32,
}

impl RenderPass {
    /// Makes the render pass, for [`NextUse::ANY`].
    ///
    /// # Safety
    /// The formats, layouts and sample count suit their attachments on this device.
    pub unsafe fn new(gpu: &Gpu, name: &str, desc: &RenderPassDesc<'_>) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::for_use(gpu, name, desc, NextUse::ANY) }
    }

    /// Makes the render pass, ordered against `next` alone.
    ///
    /// # Safety
    /// As for [`RenderPass::new`].
    pub unsafe fn for_use(
        gpu: &Gpu,
        name: &str,
        desc: &RenderPassDesc<'_>,
        next: NextUse,
    ) -> Result<Self> {
        let mut attachments = Vec::new();
        let mut add = |group: &[Attachment], samples, layout| -> Vec<_> {
            let first = attachments.len() as u32;
            attachments.extend(group.iter().map(|attachment| attachment.describe(samples, next)));
            (first..attachments.len() as u32)
                .map(|attachment| vk::AttachmentReference { attachment, layout })
                .collect()
        };
        let colors = add(desc.colors, desc.samples, L::COLOR_ATTACHMENT_OPTIMAL);
        let depth = add(desc.depth.as_slice(), desc.samples, L::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        let resolves =
            add(desc.resolves, vk::SampleCountFlags::TYPE_1, L::COLOR_ATTACHMENT_OPTIMAL);
        let mut subpass = vk::SubpassDescription::default().color_attachments(&colors);
        if let Some(depth) = depth.first() {
            subpass = subpass.depth_stencil_attachment(depth);
        }
        if !resolves.is_empty() {
            subpass = subpass.resolve_attachments(&resolves);
        }

        let inside = Access::new(
            S::COLOR_ATTACHMENT_OUTPUT | S::EARLY_FRAGMENT_TESTS | S::LATE_FRAGMENT_TESTS,
            A::COLOR_ATTACHMENT_READ
                | A::COLOR_ATTACHMENT_WRITE
                | A::DEPTH_STENCIL_ATTACHMENT_READ
                | A::DEPTH_STENCIL_ATTACHMENT_WRITE,
            L::UNDEFINED,
        );
        let dependency = |src_subpass, before: Access, dst_subpass, after: Access| {
            vk::SubpassDependency { src_subpass, dst_subpass, ..Default::default() }
                .src_stage_mask(before.stages)
                .src_access_mask(before.access)
                .dst_stage_mask(after.stages)
                .dst_access_mask(after.access)
        };
        let dependencies = next.access.map(|access| {
            let outside = inside.and(access);
            [
                dependency(vk::SUBPASS_EXTERNAL, outside, 0, inside),
                dependency(0, inside, vk::SUBPASS_EXTERNAL, outside),
            ]
        });
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(std::slice::from_ref(&subpass))
            .dependencies(dependencies.as_slice().as_flattened());
        // SAFETY: the caller's promise.
        let owned = unsafe { Owned::new(gpu, name, gpu.device().create_render_pass(&info, None)) }?;
        Ok(Self { owned: Arc::new(owned), color_attachments: colors.len() as u32 })
    }

    /// The handle.
    pub fn raw(&self) -> vk::RenderPass {
        self.owned.raw()
    }

    /// The pass, as pipelines name it.
    pub fn pass(&self) -> Pass {
        let color_attachments = self.color_attachments;
        Pass::RenderPass { render_pass: self.raw(), subpass: 0, color_attachments }
    }
}

impl Attachment {
    fn describe(&self, samples: vk::SampleCountFlags, next: NextUse) -> vk::AttachmentDescription {
        let loads = self.load == vk::AttachmentLoadOp::LOAD;
        vk::AttachmentDescription::default()
            .format(self.format)
            .samples(samples)
            .load_op(self.load)
            .store_op(self.store)
            .stencil_load_op(self.load)
            .stencil_store_op(if next.stencil {
                self.store
            } else {
                vk::AttachmentStoreOp::DONT_CARE
            })
            .initial_layout(if loads { self.layout } else { L::UNDEFINED })
            .final_layout(self.layout)
    }
}

/// The images that a [`RenderPass`] draws into.
#[derive(Debug)]
pub struct Framebuffer {
    owned: Owned<vk::Framebuffer>,
    pass: RenderPass,
    extent: vk::Extent2D,
}

impl Framebuffer {
    /// Makes the framebuffer.
    ///
    /// # Safety
    /// The views suit the attachments of `pass`, cover `extent`, and outlive every use of it.
    pub unsafe fn new(
        gpu: &Gpu,
        name: &str,
        pass: &RenderPass,
        views: &[vk::ImageView],
        extent: vk::Extent2D,
    ) -> Result<Self> {
        let (width, height, limits) = (extent.width.into(), extent.height.into(), gpu.limits());
        Error::check_limit("a framebuffer's width", width, limits.max_framebuffer_width.into())?;
        Error::check_limit("a framebuffer's height", height, limits.max_framebuffer_height.into())?;
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass.raw())
            .attachments(views)
            .width(extent.width)
            .height(extent.height)
            .layers(1);
        // SAFETY: the caller's promise.
        let owned = unsafe { Owned::new(gpu, name, gpu.device().create_framebuffer(&info, None)) }?;
        Ok(Self { owned, pass: pass.clone(), extent })
    }

    /// The handle.
    pub fn raw(&self) -> vk::Framebuffer {
        self.owned.raw()
    }

    /// Begins the pass on `area`, which is also the scissor. The viewport is the whole framebuffer.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass, until the result is dropped. `area` lies within
    /// the framebuffer, and `clear` reaches the last attachment that is cleared.
    pub unsafe fn begin(
        &self,
        cmd: vk::CommandBuffer,
        area: vk::Rect2D,
        clear: &[vk::ClearValue],
    ) -> ActivePass<'_> {
        let device = &self.owned.owner.device;
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass.raw())
            .framebuffer(self.raw())
            .render_area(area)
            .clear_values(clear);
        let (width, height) = (self.extent.width as f32, self.extent.height as f32);
        let viewport = vk::Viewport { width, height, max_depth: 1.0, ..Default::default() };
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_begin_render_pass(cmd, &info, vk::SubpassContents::INLINE);
            device.cmd_set_viewport(cmd, 0, &[viewport]);
            device.cmd_set_scissor(cmd, 0, &[area]);
        }
        ActivePass { device, cmd }
    }
}

/// A render pass being recorded. Dropping it ends the pass.
#[must_use = "the pass ends when this is dropped"]
pub struct ActivePass<'a> {
    device: &'a ash::Device,
    cmd: vk::CommandBuffer,
}

impl Drop for ActivePass<'_> {
    fn drop(&mut self) {
        // SAFETY: promised to `Framebuffer::begin`.
        unsafe { self.device.cmd_end_render_pass(self.cmd) };
    }
}

/// A color image that is drawn into one rectangle at a time, and sampled in between.
#[derive(Debug)]
pub struct Offscreen {
    framebuffer: Framebuffer,
    image: Image,
    /// The level of `image` that is drawn into.
    first_level: Image,
}

impl Offscreen {
    /// Makes a render pass that loads and stores one image of `format`, in `layout` before and after.
    ///
    /// # Safety
    /// The format can be a color attachment, and `layout` suits a color image.
    pub unsafe fn render_pass(gpu: &Gpu, format: vk::Format, layout: L) -> Result<RenderPass> {
        let (load, store) = (vk::AttachmentLoadOp::LOAD, vk::AttachmentStoreOp::STORE);
        let desc = RenderPassDesc {
            colors: &[Attachment { format, load, store, layout }],
            depth: None,
            resolves: &[],
            samples: vk::SampleCountFlags::TYPE_1,
        };
        // SAFETY: the caller's promise.
        unsafe { RenderPass::new(gpu, "offscreen pass", &desc) }
    }

    /// Makes the target, in the `UNDEFINED` layout. It can also be sampled, copied and cleared.
    ///
    /// # Safety
    /// `pass` loads and stores one attachment of this format, as one from [`Offscreen::render_pass`] does.
    pub unsafe fn new(
        gpu: &Gpu,
        name: &str,
        pass: &RenderPass,
        extent: vk::Extent2D,
        format: vk::Format,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::with_levels(gpu, name, pass, (extent, 1), format) }
    }

    /// As [`Offscreen::new`], for an image with some mip levels. A pass draws into the first.
    ///
    /// # Safety
    /// As for that.
    pub(crate) unsafe fn with_levels(
        gpu: &Gpu,
        name: &str,
        pass: &RenderPass,
        (extent, levels): (vk::Extent2D, u32),
        format: vk::Format,
    ) -> Result<Self> {
        use vk::ImageUsageFlags as U;
        let usage = U::COLOR_ATTACHMENT | U::SAMPLED | U::TRANSFER_SRC | U::TRANSFER_DST;
        let image =
            Image::new(gpu, name, &ImageDesc { levels, ..ImageDesc::new(extent, format, usage) })?;
        let first_level = image.first_level(gpu, name)?;
        // SAFETY: the caller's promise; the two are kept together.
        let framebuffer =
            unsafe { Framebuffer::new(gpu, name, pass, &[first_level.view()], extent) }?;
        Ok(Self { framebuffer, image, first_level })
    }

    pub(crate) fn first_level(&self) -> &Image {
        &self.first_level
    }

    /// The image.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Begins a pass that loads and stores only `area`.
    ///
    /// # Safety
    /// As for [`Framebuffer::begin`], and the image is in the layout of its render pass.
    pub unsafe fn begin(&self, cmd: vk::CommandBuffer, area: vk::Rect2D) -> ActivePass<'_> {
        // SAFETY: the caller's promise.
        unsafe { self.framebuffer.begin(cmd, area, &[]) }
    }
}
