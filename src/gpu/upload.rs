//! Copies of static data to the device, which wait for the next [`Frame::prepare`](super::Frame).

use ash::vk;

use super::{Access, Buffer, Gpu, Image, MemoryLocation, lock};
use crate::Result;

/// System memory, despite the name. `CpuToGpu` prefers CPU-visible device memory, of which many GPUs
/// have only 256 MiB, and a buffer that is copied once gains nothing from it.
pub(super) const STAGING: MemoryLocation = MemoryLocation::GpuToCpu;

/// Identifies a queued upload. [`Frame::has`](super::Frame::has) says whether it has been recorded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

#[derive(Default)]
pub(super) struct Uploads {
    waiting: Vec<(Buffer, Destination)>,
    newest: Ticket,
}

enum Destination {
    Buffer(Buffer),
    Image(Image),
}

impl Buffer {
    /// Makes a device-local buffer that holds `data` from the next prepared frame on.
    pub fn with_data<T: bytemuck::NoUninit>(
        gpu: &Gpu,
        name: &str,
        usage: vk::BufferUsageFlags,
        data: &[T],
    ) -> Result<Self> {
        let usage = usage | vk::BufferUsageFlags::TRANSFER_DST;
        let buffer =
            Self::new(gpu, name, size_of_val(data) as u64, usage, MemoryLocation::GpuOnly)?;
        gpu.upload(name, bytemuck::cast_slice(data), Destination::Buffer(buffer.clone()))?;
        Ok(buffer)
    }
}

impl Image {
    /// Makes an image of one aspect that holds `texels`, and is [`Access::SAMPLED`], from the next prepared
    /// frame on. Levels after the first are made by linear blits.
    ///
    /// # Safety
    /// `texels` holds exactly the first level, tightly packed. With more than one level, the format
    /// supports linear blits.
    pub unsafe fn with_data(
        gpu: &Gpu,
        name: &str,
        desc: &super::ImageDesc,
        texels: &[u8],
    ) -> Result<Self> {
        use vk::ImageUsageFlags as U;
        let usage = desc.usage | U::SAMPLED | U::TRANSFER_SRC | U::TRANSFER_DST;
        let image = Self::new(gpu, name, &super::ImageDesc { usage, ..*desc })?;
        gpu.upload(name, texels, Destination::Image(image.clone()))?;
        Ok(image)
    }
}

impl Gpu {
    /// The ticket of the newest upload.
    pub fn ticket(&self) -> Ticket {
        lock(&self.0.uploads).newest
    }

    fn upload(&self, name: &str, bytes: &[u8], destination: Destination) -> Result<()> {
        let (size, usage) = (bytes.len() as u64, vk::BufferUsageFlags::TRANSFER_SRC);
        let name = format!("{name} staging");
        let staging = Buffer::new(self, &name, size, usage, STAGING)?;
        // SAFETY: the buffer is new.
        unsafe { staging.write(0, size, |mapped| mapped.copy_from_slice(bytes)) }?;
        let mut uploads = lock(&self.0.uploads);
        uploads.waiting.push((staging, destination));
        uploads.newest.0 += 1;
        Ok(())
    }

    /// Records every waiting upload, and returns the newest ticket.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass, for the newest frame begun.
    pub(super) unsafe fn record_uploads(&self, cmd: vk::CommandBuffer) -> Ticket {
        let mut uploads = lock(&self.0.uploads);
        if uploads.waiting.is_empty() {
            return uploads.newest;
        }
        // SAFETY: the caller's promise; every destination is new, and as large as its staging buffer.
        unsafe {
            for (staging, destination) in uploads.waiting.drain(..) {
                match destination {
                    Destination::Buffer(buffer) => {
                        let region = [vk::BufferCopy::default().size(buffer.size())];
                        self.device().cmd_copy_buffer(cmd, staging.raw(), buffer.raw(), &region);
                    }
                    Destination::Image(image) => fill_image(cmd, &staging, &image),
                }
            }
            // Any later use of the buffers must see the copies.
            let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
            let any =
                Access { stages: vk::PipelineStageFlags::ALL_COMMANDS, access, ..Access::NONE };
            self.barrier(cmd, Access::TRANSFER_WRITE, any);
        }
        uploads.newest
    }
}

unsafe fn fill_image(cmd: vk::CommandBuffer, staging: &Buffer, image: &Image) {
    let (device, raw) = (image.device(), image.raw());
    let (read, write) = (Access::TRANSFER_READ, Access::TRANSFER_WRITE);
    let corners = |level| {
        let vk::Extent2D { width, height } = image.level_extent(level);
        [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
    };
    let first = vk::BufferImageCopy::default()
        .image_subresource(image.level(0))
        .image_extent(image.desc().extent.into());
    // SAFETY: as for `record_uploads`.
    unsafe {
        image.barrier(cmd, Access::NONE, write);
        device.cmd_copy_buffer_to_image(cmd, staging.raw(), raw, write.layout, &[first]);
        for level in 0..image.desc().levels {
            // The next level is read from this one.
            image.barrier_on(cmd, image.whole().base_mip_level(level).level_count(1), write, read);
            if level + 1 < image.desc().levels {
                let blit = [vk::ImageBlit {
                    src_subresource: image.level(level),
                    src_offsets: corners(level),
                    dst_subresource: image.level(level + 1),
                    dst_offsets: corners(level + 1),
                }];
                let filter = vk::Filter::LINEAR;
                device.cmd_blit_image(cmd, raw, read.layout, raw, write.layout, &blit, filter);
            }
        }
        image.barrier(cmd, read, Access::SAMPLED);
    }
}
