//! Results that the CPU reads once their frame has finished.

use std::collections::VecDeque;

use ash::vk::BufferUsageFlags as U;

use crate::Result;
use crate::gpu::{Buffer, Gpu, MemoryLocation};

const LEAST_BYTES: u64 = 1024;

/// A buffer for the device to fill, and a description of what it will hold. Both are used again.
#[derive(Debug)]
pub(crate) struct Readback<T> {
    pub buffer: Buffer,
    pub contents: T,
}

#[derive(Debug, Default)]
pub(crate) struct Readbacks<T> {
    /// Oldest first, each with its frame.
    in_flight: VecDeque<(u64, Readback<T>)>,
    free: Vec<Readback<T>>,
}

impl<T: Default> Readbacks<T> {
    /// A buffer of at least `size` bytes. Its `contents` are left from its last use.
    pub fn take(&mut self, gpu: &Gpu, size: u64) -> Result<Readback<T>> {
        if let Some(index) = self.free.iter().position(|free| free.buffer.size() >= size) {
            return Ok(self.free.swap_remove(index));
        }
        let (size, usage) =
            ((size + size / 2).max(LEAST_BYTES), U::STORAGE_BUFFER | U::TRANSFER_DST);
        let buffer = Buffer::new(gpu, "canvas readback", size, usage, MemoryLocation::GpuToCpu)?;
        Ok(Readback {
            buffer,
            contents: self.free.pop().map(|outgrown| outgrown.contents).unwrap_or_default(),
        })
    }

    /// # Safety
    /// The frame `number` fills the buffer, and then has a barrier to `HOST_READ`.
    pub unsafe fn expect(&mut self, number: u64, readback: Readback<T>) {
        self.in_flight.push_back((number, readback));
    }

    /// Hands over what finished frames wrote, in order. What cannot be read now stays for later.
    pub fn collect(&mut self, gpu: &Gpu, mut each: impl FnMut(&T, &[u8])) {
        while let Some((_, readback)) = self.in_flight.front().filter(|(n, _)| gpu.is_finished(*n))
        {
            // SAFETY: promised to `expect`; nothing writes the buffer until it is taken again.
            let Ok(bytes) = (unsafe { readback.buffer.read() }) else { return };
            each(&readback.contents, bytes);
            self.free.extend(self.in_flight.pop_front().map(|(_, readback)| readback));
        }
    }
}
