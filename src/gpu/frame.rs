//! One frame of the host: its number, its short-lived data, and the work done before any pass.

use std::sync::Mutex;
use std::sync::atomic::Ordering;

use ash::vk;

use super::frame_storage::FrameStorage;
use super::{Descriptor, Gpu, Schedule, SetLayout, Slice, Ticket, Timer, lock};
use crate::error::ensure;
use crate::{Error, Result};

/// An effect with work to record before the frame's passes.
pub trait Prepare {
    /// Records what has changed since the last call, and nothing if nothing has.
    /// After an error the changes are still waiting, and a later frame records them.
    ///
    /// # Safety
    /// As for [`Frame::prepare`], which is the usual way to call this.
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()>;

    /// As [`Prepare::prepare`], but it may leave its commands in `schedule`, where they share their
    /// barriers with those of other effects. A value that holds inks or scratches passes this call
    /// on to each of them.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    unsafe fn schedule(&mut self, frame: &Frame, schedule: &mut Schedule) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.prepare(frame, schedule.record(frame)) }
    }
}

/// A frame being recorded. Once prepared it can be shared between threads by `&`.
pub struct Frame {
    gpu: Gpu,
    number: u64,
    uploaded: Ticket,
    storage: Mutex<FrameStorage>,
}

impl Gpu {
    /// Begins the frame `number`, and does what [`Gpu::finish`] does for `newest_finished`.
    /// Any number of frames may be in flight.
    ///
    /// # Errors
    /// If `number` is not above that of every frame before, or `newest_finished` is not below it.
    /// Either mistake would free objects that the device still uses.
    pub fn begin_frame(&self, number: u64, newest_finished: Option<u64>) -> Result<Frame> {
        let begun = self.owner().begun.load(Ordering::Acquire);
        ensure!(number >= begun, "frame {number} follows frame {}: numbers must rise", begun - 1);
        ensure!(newest_finished < Some(number), "frame {number} is reported finished as it begins");
        if let Some(finished) = newest_finished {
            self.finish(finished);
        }
        self.owner().begun.fetch_max(number.saturating_add(1), Ordering::AcqRel);
        let mut storages = lock(&self.0.storages);
        let free = storages.iter().position(|storage| storage.frame.is_none());
        let mut storage = free.map(|index| storages.swap_remove(index)).unwrap_or_default();
        storage.frame = Some(number);
        Ok(Frame {
            gpu: self.clone(),
            number,
            uploaded: Ticket::default(),
            storage: storage.into(),
        })
    }

    /// Reports that the device has finished every frame up to and including `number`. What only
    /// those frames used is freed, and their timings and scores can be read.
    pub fn finish(&self, number: u64) {
        let owner = self.owner();
        let count = number.saturating_add(1).min(owner.begun.load(Ordering::Acquire));
        let advanced = owner.finished.fetch_max(count, Ordering::AcqRel) < count;
        let mut timings = lock(&self.0.timings);
        if advanced {
            timings.clear();
        }
        for storage in lock(&self.0.storages).iter_mut() {
            if let Some(frame) = storage.frame.filter(|&frame| frame < count) {
                storage.queries.collect(self, frame, &mut timings);
                // SAFETY: whoever recorded the frame promised that this report is true.
                unsafe { storage.reset(self) };
            }
        }
        owner.collect();
    }

    /// Whether the host has reported that the frame `number` is finished.
    pub fn is_finished(&self, number: u64) -> bool {
        number < self.owner().finished.load(Ordering::Acquire)
    }
}

impl Frame {
    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The number that the frame was begun with.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Records waiting uploads, then the changes to `effects`. Call it outside any pass, before the
    /// frame's draws. It can be called again with further effects, but one call is cheaper, because
    /// the effects of one call share their barriers.
    ///
    /// Afterwards every image of those effects is ready to sample. Bound pipelines, descriptor sets,
    /// vertex buffers, push constants, viewport and scissor are left changed.
    ///
    /// # Safety
    /// `cmd` is a primary command buffer of this device, recording, outside a render pass. The host
    /// submits it, even after an error, on one queue and in the order of these calls, and reports
    /// the frame finished only once the device has finished it.
    pub unsafe fn prepare(
        &mut self,
        cmd: vk::CommandBuffer,
        effects: &mut [&mut dyn Prepare],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            lock(&self.storage).queries.arm(&self.gpu, cmd)?;
            self.uploaded = self.gpu.record_uploads(cmd);
            self.record_together(cmd, effects)
        }
    }

    /// Whether the upload with this ticket was recorded by the time this frame was prepared.
    pub fn has(&self, ticket: Ticket) -> bool {
        ticket <= self.uploaded
    }

    /// Copies `data` to memory that this frame can read as any kind of buffer, with no barrier.
    pub fn upload<T: bytemuck::NoUninit>(&self, data: &[T]) -> Result<Slice> {
        let bytes = bytemuck::cast_slice(data);
        self.upload_with(bytes.len() as u64, |mapped| mapped.copy_from_slice(bytes))
    }

    /// As [`Frame::upload`], but `fill` writes the `size` bytes in place. It must not use the frame.
    pub fn upload_with(&self, size: u64, fill: impl FnOnce(&mut [u8])) -> Result<Slice> {
        lock(&self.storage).upload(&self.gpu, size, fill)
    }

    /// Uploads values for a dynamic uniform buffer. Returns the range of the first, and the stride
    /// between their dynamic offsets.
    pub fn upload_uniforms<T: bytemuck::NoUninit>(&self, values: &[T]) -> Result<(Slice, u32)> {
        let stride = size_of::<T>().max(1).next_multiple_of(self.gpu.upload_alignment() as usize);
        let size = stride.saturating_mul(values.len().max(1)) as u64;
        Error::check_limit("the size of a run of uniforms", size, u32::MAX.into())?;
        let all = self.upload_with(size, |mapped| {
            for (slot, value) in mapped.chunks_mut(stride).zip(values) {
                slot[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
            }
        })?;
        Ok((Slice { size: size_of::<T>() as u64, ..all }, stride as u32))
    }

    /// The bytes that this frame has uploaded so far, with padding, and without static data.
    pub fn uploaded_bytes(&self) -> u64 {
        lock(&self.storage).used()
    }

    /// Makes a descriptor set that lasts for this frame.
    ///
    /// # Safety
    /// Each descriptor is valid for its binding in `layout`.
    pub unsafe fn descriptor_set(
        &self,
        layout: &SetLayout,
        descriptors: &[Descriptor],
    ) -> Result<vk::DescriptorSet> {
        // SAFETY: the caller's promise.
        unsafe { lock(&self.storage).descriptors.set(&self.gpu, layout, descriptors) }
    }

    /// A descriptor set of up to 12 images, for this frame. A set that an earlier frame made with the
    /// same contents is used again, so a steady frame allocates none.
    ///
    /// # Safety
    /// Each image is valid for its binding in `layout`. Views and samplers are destroyed only by
    /// dropping an [`Owned`](super::Owned), or else are those of a [`Texture`](super::Texture).
    pub unsafe fn image_set(
        &self,
        layout: &SetLayout,
        images: &[vk::DescriptorImageInfo],
    ) -> Result<vk::DescriptorSet> {
        // SAFETY: the caller's promise.
        unsafe { lock(&self.storage).image_sets.get(&self.gpu, layout, images) }
    }

    /// Times what is recorded until the result is dropped, if [`Gpu::set_timing`] is on and the
    /// frame is prepared. A frame has room for 128 timers.
    ///
    /// # Safety
    /// `cmd` is recording until the timer is dropped, and runs after the prepared command buffer.
    pub unsafe fn time(&self, cmd: vk::CommandBuffer, name: &'static str) -> Timer<'_> {
        // SAFETY: the caller's promise.
        unsafe { lock(&self.storage).queries.start(&self.gpu, cmd, name) }
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        let storage = std::mem::take(&mut *lock(&self.storage));
        lock(&self.gpu.0.storages).push(storage);
    }
}
