//! Frames in flight, and reading a picture back.

use anyhow::{Context, Result};
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use image::RgbaImage;

use super::memory::whole;
use super::{Image, Vulkan};

/// How many frames the device may be working on.
pub const FRAMES_IN_FLIGHT: u64 = 3;

/// A command buffer and a fence for each frame in flight.
pub struct Frames<'a> {
    vulkan: &'a Vulkan,
    slots: Vec<(vk::CommandBuffer, vk::Fence)>,
    next: u64,
}

/// The frame that is being recorded.
#[derive(Clone, Copy)]
pub struct Recording {
    /// Its command buffer.
    pub cmd: vk::CommandBuffer,
    /// Its number, counted from 0.
    pub number: u64,
    /// The newest frame that the device is known to have finished.
    pub finished: Option<u64>,
}

impl<'a> Frames<'a> {
    /// Makes the command buffers and fences.
    pub fn new(vulkan: &'a Vulkan) -> Result<Self> {
        let device = &vulkan.device;
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(vulkan.queue_family);
        let signaled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        let mut slots = Vec::new();
        // SAFETY: the descriptions are complete.
        unsafe {
            let pool = device.create_command_pool(&pool, None);
            let buffers = vk::CommandBufferAllocateInfo::default()
                .command_pool(vulkan.own(pool, ash::Device::destroy_command_pool)?)
                .command_buffer_count(FRAMES_IN_FLIGHT as u32);
            for cmd in device.allocate_command_buffers(&buffers)? {
                let fence = device.create_fence(&signaled, None);
                slots.push((cmd, vulkan.own(fence, ash::Device::destroy_fence)?));
            }
        }
        Ok(Self { vulkan, slots, next: 0 })
    }

    /// Waits for a free command buffer, lets `record` fill it, and submits it even after an error.
    pub fn submit(&mut self, record: impl FnOnce(Recording) -> Result<()>) -> Result<()> {
        let (device, number) = (&self.vulkan.device, self.next);
        let (cmd, fence) = self.slots[(number % FRAMES_IN_FLIGHT) as usize];
        self.next += 1;
        // SAFETY: the fence says that the command buffer is free, and one thread uses the queue.
        unsafe {
            device.wait_for_fences(&[fence], true, u64::MAX)?;
            device.reset_fences(&[fence])?;
            device.begin_command_buffer(cmd, &Default::default())?;
            let finished = number.checked_sub(FRAMES_IN_FLIGHT);
            let recorded = record(Recording { cmd, number, finished });
            device.end_command_buffer(cmd)?;
            let queue = device.get_device_queue(self.vulkan.queue_family, 0);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&[cmd])],
                fence,
            )?;
            recorded
        }
    }

    /// Waits for every frame, and returns a color image that one has drawn, scaled to `extent`.
    pub fn read(&mut self, image: Image, extent: vk::Extent2D) -> Result<RgbaImage> {
        let (vulkan, vk::Extent2D { width, height }) = (self.vulkan, extent);
        let (device, scaled) =
            (&vulkan.device, vulkan.color_image(vk::Format::R8G8B8A8_SRGB, extent)?);
        let size = 4 * width as usize * height as usize;
        let buffer = vulkan.buffer(size, vk::BufferUsageFlags::TRANSFER_DST)?;

        let layers = vk::ImageSubresourceLayers::default().layer_count(1);
        let layers = layers.aspect_mask(vk::ImageAspectFlags::COLOR);
        let corners = |vk::Extent2D { width, height }| {
            [Default::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
        };
        let blit = [vk::ImageBlit {
            src_subresource: layers,
            src_offsets: corners(image.extent),
            dst_subresource: layers,
            dst_offsets: corners(extent),
        }];
        let copy = vk::BufferImageCopy::default().image_subresource(layers);
        let copy = [copy.image_extent(extent.into())];
        let (read, write) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        // SAFETY: a barrier separates each step from the next, and the buffer is read on an idle device.
        let bytes = unsafe {
            self.submit(|Recording { cmd, .. }| {
                transition(device, cmd, image, image.layout, read);
                transition(device, cmd, scaled, Layout::UNDEFINED, write);
                let filter = vk::Filter::LINEAR;
                device.cmd_blit_image(cmd, image.raw, read, scaled.raw, write, &blit, filter);
                transition(device, cmd, scaled, write, read);
                device.cmd_copy_image_to_buffer(cmd, scaled.raw, read, buffer.raw, &copy);
                transition(device, cmd, image, read, image.layout);
                Ok(())
            })?;
            device.device_wait_idle()?;
            buffer.bytes.as_ref().to_vec()
        };
        RgbaImage::from_raw(width, height, bytes).context("the picture is cut short")
    }
}

/// Changes a color image's layout, between all earlier work and all later work, the CPU's too.
unsafe fn transition(
    device: &ash::Device,
    cmd: vk::CommandBuffer,
    image: Image,
    from: Layout,
    to: Layout,
) {
    let (written, used) = (Access::MEMORY_WRITE, Access::MEMORY_READ | Access::MEMORY_WRITE);
    let memory = [vk::MemoryBarrier::default().src_access_mask(written).dst_access_mask(used)];
    let layout = [vk::ImageMemoryBarrier::default()
        .src_access_mask(written)
        .dst_access_mask(used)
        .old_layout(from)
        .new_layout(to)
        .image(image.raw)
        .subresource_range(whole(vk::ImageAspectFlags::COLOR))];
    let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
    // SAFETY: `read` is recording `cmd`, and knows the layouts.
    unsafe {
        device.cmd_pipeline_barrier(cmd, before, after, Default::default(), &memory, &[], &layout)
    };
}
