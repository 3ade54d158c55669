//! Copies of a canvas: checkpoints that stay on the device, and state on its way to bytes.

use std::sync::{Arc, Mutex, OnceLock};

use ash::vk::BufferUsageFlags as U;

use super::Subject;
use crate::gpu::{Buffer, Gpu, MemoryLocation, lock};
use crate::{Error, Result};

/// The whole state of a canvas, laid out as the payload of a saved file.
#[derive(Debug, Clone)]
pub(crate) struct Snapshot {
    pub buffer: Buffer,
    /// For one that the CPU reads: the frame that fills it, once that is recorded.
    pub filled_by: Option<Arc<OnceLock<u64>>>,
    /// Whatever its canvas has not changed since this moment is the same in both. 0 is before all else.
    pub moment: u64,
}

impl Snapshot {
    /// Stages a saved payload.
    pub fn staged(gpu: &Gpu, payload: &[u8]) -> Result<Self> {
        let (size, location) = (payload.len() as u64, MemoryLocation::CpuToGpu);
        let buffer = Buffer::new(gpu, "loaded state", size, U::TRANSFER_SRC, location)?;
        // SAFETY: the buffer is new.
        unsafe { buffer.write(0, size, |mapped| mapped.copy_from_slice(payload)) }?;
        Ok(Self { buffer, filled_by: None, moment: 0 })
    }

    /// # Safety
    /// The frame `number` fills the buffer, and then has a barrier to the host.
    pub unsafe fn recorded_in(&self, number: u64) {
        if let Some(frame) = &self.filled_by {
            frame.get_or_init(|| number);
        }
    }
}

/// A [`Snapshot`] of a canvas that the CPU paints.
#[derive(Debug, Default)]
pub(crate) struct Payload {
    pub bytes: Vec<u8>,
    pub moment: u64,
}

#[derive(Debug)]
enum Place {
    Device(Snapshot),
    Memory(Payload),
}

/// An ink or a scratch at one moment, for undo or network prediction. It can be rolled back to any
/// number of times, by the ink or scratch that made it.
#[derive(Debug)]
pub struct Checkpoint {
    history: History,
    /// `None` only while it drops.
    place: Option<Place>,
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        *lock(&self.history.0) = self.place.take();
    }
}

/// Makes a canvas's checkpoints. It keeps the room of the last one dropped, so that a checkpoint in
/// every frame allocates nothing, and copies only what has changed.
#[derive(Debug, Clone, Default)]
pub(crate) struct History(Arc<Mutex<Option<Place>>>);

impl History {
    /// A checkpoint of `size` bytes at `moment`, and the snapshot that the canvas has to bring up to date
    /// for it.
    pub fn on_device(&self, gpu: &Gpu, size: u64, moment: u64) -> Result<(Checkpoint, Snapshot)> {
        let spare = lock(&self.0).take();
        let snapshot = if let Some(Place::Device(snapshot)) = spare {
            snapshot
        } else {
            let usage = U::TRANSFER_SRC | U::TRANSFER_DST;
            let buffer = Buffer::new(gpu, "checkpoint", size, usage, MemoryLocation::GpuOnly)?;
            Snapshot { buffer, filled_by: None, moment: 0 }
        };
        let place = Some(Place::Device(Snapshot { moment, ..snapshot.clone() }));
        Ok((Checkpoint { history: self.clone(), place }, snapshot))
    }

    /// A checkpoint whose payload `update` brings up to date.
    pub fn in_memory(&self, update: impl FnOnce(&mut Payload)) -> Checkpoint {
        let spare = lock(&self.0).take();
        let mut payload =
            if let Some(Place::Memory(payload)) = spare { payload } else { Payload::default() };
        update(&mut payload);
        Checkpoint { history: self.clone(), place: Some(Place::Memory(payload)) }
    }

    /// What a checkpoint from [`History::on_device`] holds.
    pub fn snapshot(&self, checkpoint: &Checkpoint) -> Result<Snapshot> {
        let Some(Place::Device(snapshot)) = self.own(checkpoint) else { return Err(foreign()) };
        Ok(snapshot.clone())
    }

    /// What a checkpoint from [`History::in_memory`] holds.
    pub fn payload<'a>(&self, checkpoint: &'a Checkpoint) -> Result<&'a Payload> {
        let Some(Place::Memory(payload)) = self.own(checkpoint) else { return Err(foreign()) };
        Ok(payload)
    }

    fn own<'a>(&self, checkpoint: &'a Checkpoint) -> Option<&'a Place> {
        checkpoint.place.as_ref().filter(|_| Arc::ptr_eq(&self.0, &checkpoint.history.0))
    }
}

fn foreign() -> Error {
    Error::Invalid("the checkpoint was made by another ink or scratch".into())
}

/// Saved state that is on its way from the device.
#[derive(Debug)]
pub struct Saving {
    gpu: Gpu,
    subject: Subject,
    place: Place,
}

impl Saving {
    /// A save, and the snapshot that the canvas has to fill for it.
    pub(crate) fn from_device(gpu: &Gpu, subject: Subject) -> Result<(Self, Snapshot)> {
        let (size, location) = (subject.payload_bytes as u64, MemoryLocation::GpuToCpu);
        let buffer = Buffer::new(gpu, "saved state", size, U::TRANSFER_DST, location)?;
        let snapshot = Snapshot { buffer, filled_by: Some(Arc::default()), moment: 0 };
        Ok((Self { gpu: gpu.clone(), subject, place: Place::Device(snapshot.clone()) }, snapshot))
    }

    pub(crate) fn from_memory(gpu: &Gpu, subject: Subject, payload: Payload) -> Self {
        Self { gpu: gpu.clone(), subject, place: Place::Memory(payload) }
    }

    /// The saved state, once the next frame that prepares its ink or scratch has finished, and
    /// `None` until then. It never waits. It compresses the state, which any thread can do.
    ///
    /// # Errors
    /// If the device's memory cannot be read.
    pub fn bytes(&self) -> Result<Option<Vec<u8>>> {
        let payload = match &self.place {
            Place::Memory(payload) => &payload.bytes,
            Place::Device(Snapshot { buffer, filled_by, .. }) => {
                let frame = filled_by.as_deref().and_then(OnceLock::get);
                if !frame.is_some_and(|&number| self.gpu.is_finished(number)) {
                    return Ok(None);
                }
                // SAFETY: promised to `recorded_in`; nothing writes the buffer again.
                unsafe { buffer.read() }?
            }
        };
        Ok(Some(self.subject.encode(payload)))
    }
}
