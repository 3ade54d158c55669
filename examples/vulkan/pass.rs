//! Render passes of one subpass, each with its framebuffer.

use anyhow::Result;
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};

use super::{Image, Vulkan};

/// What an attachment holds when its pass starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// This color.
    Color([f32; 4]),
    /// This depth, and a stencil of 0.
    Depth(f32),
    /// What it held before.
    Keep,
}

/// A render pass that needs no barrier before or after it.
pub struct Pass {
    /// The handle.
    pub raw: vk::RenderPass,
    /// How many color attachments it has.
    pub colors: u32,
    /// The size in pixels.
    pub extent: vk::Extent2D,
    device: ash::Device,
    framebuffer: vk::Framebuffer,
    clear: Vec<vk::ClearValue>,
}

impl Vulkan {
    /// Makes a pass that draws into these images.
    pub fn pass(&self, colors: &[(Image, Start)], depth: (Image, Start)) -> Result<Pass> {
        let all = [colors, &[depth]].concat();
        let attachments: Vec<_> = all.iter().map(describe).collect();
        let reference = |attachment, layout| vk::AttachmentReference { attachment, layout };
        let count = colors.len() as u32;
        let colors: Vec<_> =
            (0..count).map(|index| reference(index, Layout::COLOR_ATTACHMENT_OPTIMAL)).collect();
        let depth_reference = reference(count, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        let subpass = [vk::SubpassDescription::default()
            .color_attachments(&colors)
            .depth_stencil_attachment(&depth_reference)];

        // Only attachments and sampled images are ordered, so these hide no missing barrier.
        let stages = Stage::FRAGMENT_SHADER
            | Stage::EARLY_FRAGMENT_TESTS
            | Stage::LATE_FRAGMENT_TESTS
            | Stage::COLOR_ATTACHMENT_OUTPUT;
        let writes = Access::COLOR_ATTACHMENT_WRITE | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
        let reads = Access::COLOR_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_READ;
        let dependencies =
            [(vk::SUBPASS_EXTERNAL, 0), (0, vk::SUBPASS_EXTERNAL)].map(|(from, to)| {
                (vk::SubpassDependency::default().src_subpass(from).dst_subpass(to))
                    .src_stage_mask(stages)
                    .src_access_mask(writes)
                    .dst_stage_mask(stages)
                    .dst_access_mask(writes | reads | Access::SHADER_READ)
            });
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpass)
            .dependencies(&dependencies);

        let (device, extent) = (self.device.clone(), depth.0.extent);
        let views: Vec<_> = all.iter().map(|(image, _)| image.attached).collect();
        // SAFETY: the descriptions are complete, and the views outlive the framebuffer.
        unsafe {
            let raw = device.create_render_pass(&info, None);
            let raw = self.own(raw, ash::Device::destroy_render_pass)?;
            let info = vk::FramebufferCreateInfo::default().render_pass(raw).attachments(&views);
            let info = info.width(extent.width).height(extent.height).layers(1);
            let framebuffer = device.create_framebuffer(&info, None);
            let framebuffer = self.own(framebuffer, ash::Device::destroy_framebuffer)?;
            let clear = all.iter().map(|&(_, start)| clear_value(start)).collect();
            Ok(Pass { raw, colors: count, extent, device, framebuffer, clear })
        }
    }
}

impl Pass {
    /// Records the pass around `draw`, with a viewport and scissor that fill it.
    ///
    /// # Safety
    /// `cmd` is recording, outside a pass. An earlier pass has drawn each image that is not cleared.
    pub unsafe fn record<T>(&self, cmd: vk::CommandBuffer, draw: impl FnOnce() -> T) -> T {
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(self.raw)
            .framebuffer(self.framebuffer)
            .render_area(self.extent.into())
            .clear_values(&self.clear);
        let (width, height) = (self.extent.width as f32, self.extent.height as f32);
        let viewport = vk::Viewport { width, height, max_depth: 1.0, ..Default::default() };
        // SAFETY: the caller's promise.
        unsafe {
            self.device.cmd_begin_render_pass(cmd, &info, vk::SubpassContents::INLINE);
            self.device.cmd_set_viewport(cmd, 0, &[viewport]);
            self.device.cmd_set_scissor(cmd, 0, &[self.extent.into()]);
            let result = draw();
            self.device.cmd_end_render_pass(cmd);
            result
        }
    }
}

fn describe(&(image, start): &(Image, Start)) -> vk::AttachmentDescription {
    let (load, initial_layout) = match start {
        Start::Keep => (vk::AttachmentLoadOp::LOAD, image.layout),
        Start::Color(_) | Start::Depth(_) => (vk::AttachmentLoadOp::CLEAR, Layout::UNDEFINED),
    };
    vk::AttachmentDescription::default()
        .format(image.format)
        .samples(vk::SampleCountFlags::TYPE_1)
        .load_op(load)
        .stencil_load_op(load)
        .store_op(vk::AttachmentStoreOp::STORE)
        .stencil_store_op(vk::AttachmentStoreOp::STORE)
        .initial_layout(initial_layout)
        .final_layout(image.layout)
}

fn clear_value(start: Start) -> vk::ClearValue {
    match start {
        Start::Color(float32) => vk::ClearValue { color: vk::ClearColorValue { float32 } },
        Start::Depth(depth) => {
            vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } }
        }
        Start::Keep => vk::ClearValue::default(),
    }
}
