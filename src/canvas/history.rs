//! Copies of a canvas: checkpoints that stay on the device, and state on its way to bytes.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use ash::vk::BufferUsageFlags as U;

use crate::gpu::{Buffer, Gpu, MemoryLocation, lock};
use crate::{Error, Result};

/// A copy of tiles of a canvas.
#[derive(Debug, Clone)]
pub(crate) struct Snapshot {
    pub buffer: Buffer,
    /// A tile that has not changed since this generation is the same here as in the canvas.
    pub generation: u64,
    /// Whether it holds only the tiles of one copy, in their order. If not, it has a place for each.
    pub is_packed: bool,
    /// For one that the CPU or another canvas reads: the frame and the round that fill it, once recorded.
    filled: Option<Arc<OnceLock<(u64, u32)>>>,
}

impl Snapshot {
    /// A packed snapshot of loaded paint, which differs from the canvas in every tile.
    pub fn staged(gpu: &Gpu, bytes: &[u8]) -> Result<Self> {
        let (size, location) = (bytes.len() as u64, MemoryLocation::CpuToGpu);
        let buffer = Buffer::new(gpu, "loaded state", size, U::TRANSFER_SRC, location)?;
        // SAFETY: the buffer is new.
        unsafe { buffer.write(0, size, |mapped| mapped.copy_from_slice(bytes)) }?;
        Ok(Self { buffer, generation: 0, is_packed: true, filled: None })
    }

    /// A packed snapshot of `size` bytes that is filled once, for the CPU or for another canvas.
    pub(super) fn to_fill(
        gpu: &Gpu,
        name: &str,
        size: u64,
        location: MemoryLocation,
    ) -> Result<Self> {
        let usage = U::TRANSFER_SRC | U::TRANSFER_DST | U::STORAGE_BUFFER;
        let buffer = Buffer::new(gpu, name, size, usage, location)?;
        Ok(Self { buffer, generation: 0, is_packed: true, filled: Some(Arc::default()) })
    }

    /// # Safety
    /// This round of the frame `number` fills the buffer, and the frame then has a barrier to `HOST_READ`.
    pub(super) unsafe fn filled_in(&self, number: u64, round: u32) {
        if let Some(filled) = &self.filled {
            filled.get_or_init(|| (number, round));
        }
    }

    /// What [`Snapshot::filled_in`] was told, if it has been.
    pub(super) fn filled(&self) -> Option<(u64, u32)> {
        self.filled.as_deref()?.get().copied()
    }
}

/// A canvas as it was at one time, for undo or network prediction. The canvas that made it can be
/// rolled back to it any number of times.
#[derive(Debug)]
pub struct Checkpoint {
    history: History,
    snapshot: Snapshot,
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        *lock(&self.history.0) = Some(self.snapshot.clone());
    }
}

/// Makes a canvas's checkpoints. It keeps the snapshot of the last one dropped, so that a checkpoint
/// in every frame allocates nothing, and copies only what has changed.
#[derive(Debug, Clone, Default)]
pub(crate) struct History(Arc<Mutex<Option<Snapshot>>>);

impl History {
    /// A checkpoint of `size` bytes, and its snapshot as it is until the canvas brings it up to date.
    pub fn checkpoint(
        &self,
        gpu: &Gpu,
        size: u64,
        generation: u64,
    ) -> Result<(Checkpoint, Snapshot)> {
        let spare = lock(&self.0).take();
        let outdated = match spare {
            Some(snapshot) => snapshot,
            None => {
                let usage = U::TRANSFER_SRC | U::TRANSFER_DST;
                let buffer = Buffer::new(gpu, "checkpoint", size, usage, MemoryLocation::GpuOnly)?;
                Snapshot { buffer, generation: 0, is_packed: false, filled: None }
            }
        };
        let snapshot = Snapshot { generation, ..outdated.clone() };
        Ok((Checkpoint { history: self.clone(), snapshot }, outdated))
    }

    pub fn snapshot_of(&self, checkpoint: &Checkpoint) -> Result<Snapshot> {
        if !Arc::ptr_eq(&self.0, &checkpoint.history.0) {
            return Err(Error::Invalid("the checkpoint was made by another ink or scratch".into()));
        }
        Ok(checkpoint.snapshot.clone())
    }
}

/// Saved state that is on its way from the device.
pub struct Saving {
    gpu: Gpu,
    snapshot: Snapshot,
    encode: Box<Encode>,
}

/// Turns the contents of a snapshot into a file.
type Encode = dyn Fn(&[u8]) -> Vec<u8> + Send + Sync;

impl Saving {
    /// A save, and the snapshot of `size` bytes that the canvas has to fill for it.
    pub(super) fn new(
        gpu: &Gpu,
        size: u64,
        encode: impl Fn(&[u8]) -> Vec<u8> + Send + Sync + 'static,
    ) -> Result<(Self, Snapshot)> {
        let snapshot = Snapshot::to_fill(gpu, "saved state", size, MemoryLocation::GpuToCpu)?;
        let encode = Box::new(encode);
        Ok((Self { gpu: gpu.clone(), snapshot: snapshot.clone(), encode }, snapshot))
    }

    /// The bytes of memory that it holds until it is dropped.
    pub fn size(&self) -> u64 {
        self.snapshot.buffer.size()
    }

    /// The saved state, once the frame that recorded the save has finished, and `None` until then.
    /// That is the next frame to prepare the canvas, unless it has a
    /// [backlog](super::Canvas::backlog). It never waits. It compresses the state, which any thread
    /// can do.
    ///
    /// # Errors
    /// If the device's memory cannot be read.
    pub fn bytes(&self) -> Result<Option<Vec<u8>>> {
        if !self.snapshot.filled().is_some_and(|(number, _)| self.gpu.is_finished(number)) {
            return Ok(None);
        }
        // SAFETY: promised to `filled_in`; nothing writes the buffer again.
        Ok(Some((self.encode)(unsafe { self.snapshot.buffer.read() }?)))
    }
}

impl fmt::Debug for Saving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saving").field("snapshot", &self.snapshot).finish_non_exhaustive()
    }
}
