//! What ink and scratch share: finding what a brush reaches, weighing it by true area, reading
//! results back without waiting, checkpoints and saved state.

mod bitmap;
mod history;
mod reach;
mod readback;
mod saved;
mod stretch;
mod tree;

use ash::vk;
use glam::Vec2;

pub use bitmap::Bitmap;
pub(crate) use bitmap::Stamps;
pub use history::{Checkpoint, Saving};
pub(crate) use history::{History, Snapshot};
pub(crate) use reach::{Reach, check_transform};
pub(crate) use readback::Readbacks;
pub(crate) use saved::{Kind, Subject};
pub(crate) use stretch::Stretch;
pub(crate) use tree::{Boxes, Tree};

use crate::Result;
use crate::error::ensure;
use crate::gpu::{Access, Buffer, Frame, Gpu, Image, Ticket};

/// The vertex buffer of a canvas's own texture coordinates.
pub(crate) fn uv_buffer(gpu: &Gpu, uvs: &[Vec2]) -> Result<Buffer> {
    Buffer::with_data(gpu, "canvas UVs", vk::BufferUsageFlags::VERTEX_BUFFER, uvs)
}

/// A canvas's image as a combined image sampler that filters linearly and clamps.
pub(crate) fn descriptor(gpu: &Gpu, image: &Image) -> Result<vk::DescriptorImageInfo> {
    Ok(vk::DescriptorImageInfo {
        sampler: gpu.sampler(vk::Filter::LINEAR, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])?,
        image_view: image.view(),
        image_layout: Access::SAMPLED.layout,
    })
}

/// The whole first level of an image, against the start of a buffer.
pub(crate) fn whole_level(image: &Image) -> vk::BufferImageCopy {
    let region = vk::BufferImageCopy::default().image_subresource(image.level(0));
    region.image_extent(image.desc().extent.into())
}

/// Fails unless `frame` is of the canvas's device, and has recorded the uploads up to `ticket`.
pub(crate) fn check_frame(frame: &Frame, gpu: &Gpu, ticket: Ticket) -> Result<()> {
    ensure!(frame.gpu() == gpu, "an ink or scratch belongs to another device than the frame");
    ensure!(frame.has(ticket), "an ink or scratch has to be prepared through Frame::prepare");
    Ok(())
}

/// Turns changes of any size into whole 8-bit steps, carrying the remainder so that none is lost.
#[derive(Debug, Default)]
pub(crate) struct Steps(f64);

impl Steps {
    pub fn take(&mut self, amount: f32) -> u8 {
        self.0 += f64::from(amount.min(1.0)) * 255.0;
        let steps = (self.0 + 0.5).floor();
        self.0 -= steps;
        steps as u8
    }
}
