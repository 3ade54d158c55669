//! What ink and scratch share: marks that stay on a surface, change with time, and can be undone and
//! saved.

mod bitmap;
mod history;
mod journal;
mod loops;
mod reach;
mod readback;
mod regions;
mod saved;
mod stamps;
mod stretch;
mod tree;

use ash::vk;
use glam::Vec2;

pub use bitmap::Bitmap;
pub use history::{Checkpoint, Saving};
pub(crate) use history::{History, Payload, Snapshot};
pub(crate) use journal::Journal;
pub(crate) use loops::{prefetch, set_bits};
pub(crate) use reach::{Reach, check_transform};
pub(crate) use readback::{Readback, Readbacks};
pub(crate) use regions::{Region, read, release_buffers, write};
pub(crate) use saved::{Kind, Subject};
pub(crate) use stamps::Stamps;
pub(crate) use stretch::Stretch;
pub(crate) use tree::{Boxes, Tree};

use crate::Result;
use crate::error::ensure;
use crate::gpu::{Access, Buffer, Frame, Gpu, Image, Prepare, Ticket};

/// The marks on one instance of a mesh: an [`Ink`](crate::ink::Ink) or a
/// [`Scratch`](crate::scratch::Scratch).
///
/// Calls take effect in their order, when a frame prepares the canvas, and none of them waits. Those
/// that replace the marks also end a scratch's strokes.
pub trait Canvas: Prepare {
    /// Lets time pass: ink fades, and a cover grows back or is revealed. How the time is split into
    /// calls does not matter.
    ///
    /// # Errors
    /// If the time is negative or not finite, or too much waits for a frame.
    fn advance(&mut self, seconds: f32) -> Result<()>;

    /// Takes every mark away: a surface is bare again, and a cover is whole.
    fn reset(&mut self);

    /// Remembers the marks as they are after every call so far.
    ///
    /// # Errors
    /// If memory runs out.
    fn checkpoint(&mut self) -> Result<Checkpoint>;

    /// Puts the marks back as they were at a checkpoint.
    ///
    /// # Errors
    /// If another canvas made the checkpoint.
    fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()>;

    /// Starts to save the marks as they are after every call so far.
    ///
    /// # Errors
    /// If memory runs out.
    fn save(&mut self) -> Result<Saving>;

    /// Replaces the marks by what [`Saving::bytes`] gave, on this or any other device.
    ///
    /// # Errors
    /// If the bytes are damaged or were saved for another mesh, storage, mapping or resolution, or if
    /// memory runs out. The marks then stay as they were.
    fn load(&mut self, bytes: &[u8]) -> Result<()>;
}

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
