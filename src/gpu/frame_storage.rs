//! One frame's upload buffer, descriptor sets and timestamps, which are reused once it has finished.

use ash::vk::BufferUsageFlags as U;

use super::descriptor::Pools;
use super::image_sets::ImageSets;
use super::timer::Queries;
use super::upload::STAGING;
use super::{Buffer, Gpu, MemoryLocation, Slice};
use crate::Result;

const FIRST_BUFFER_BYTES: u64 = 64 << 10;
/// A larger buffer serves bulk copies. It goes in system memory, since CPU-visible device memory is scarce.
const LARGEST_DEVICE_LOCAL_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct FrameStorage {
    /// The frame that uses it, until that frame has finished.
    pub frame: Option<u64>,
    pub descriptors: Pools,
    pub image_sets: ImageSets,
    pub queries: Queries,
    buffer: Option<Buffer>,
    used: u64,
    /// Buffers that this frame outgrew, and still reads.
    outgrown: Vec<Buffer>,
}

impl FrameStorage {
    pub fn upload(&mut self, gpu: &Gpu, size: u64, fill: impl FnOnce(&mut [u8])) -> Result<Slice> {
        let offset = self.used.next_multiple_of(gpu.upload_alignment());
        // A descriptor's range cannot be empty.
        let reserved = size.max(16);
        let end = offset.saturating_add(reserved);
        let buffer = match &mut self.buffer {
            Some(buffer) if end <= buffer.size() => buffer,
            slot => {
                // Offsets continue in the new buffer, so it is large enough for all of the next such frame.
                let bytes = end.saturating_add(end / 2).max(FIRST_BUFFER_BYTES);
                let usage = U::UNIFORM_BUFFER
                    | U::STORAGE_BUFFER
                    | U::VERTEX_BUFFER
                    | U::INDEX_BUFFER
                    | U::TRANSFER_SRC;
                let location = match bytes {
                    ..=LARGEST_DEVICE_LOCAL_BYTES => MemoryLocation::CpuToGpu,
                    _ => STAGING,
                };
                let larger = Buffer::new(gpu, "frame data", bytes, usage, location)?;
                self.outgrown.extend(slot.take());
                slot.insert(larger)
            }
        };
        // SAFETY: these bytes were not handed out since the last frame that used them finished.
        unsafe { buffer.write(offset, size, fill) }?;
        self.used = end;
        Ok(Slice { buffer: buffer.raw(), offset, size: reserved })
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    /// # Safety
    /// The frame that used it has finished.
    pub unsafe fn reset(&mut self, gpu: &Gpu) {
        // SAFETY: the caller's promise.
        unsafe {
            self.descriptors.reset(gpu);
            self.image_sets.trim(gpu);
        }
        self.outgrown.clear();
        (self.frame, self.used) = (None, 0);
    }
}

impl Gpu {
    /// The alignment of every upload in a frame, in bytes. It suits any use of a buffer.
    pub fn upload_alignment(&self) -> u64 {
        let limits = self.limits();
        limits
            .min_uniform_buffer_offset_alignment
            .max(limits.min_storage_buffer_offset_alignment)
            .max(16)
    }
}
