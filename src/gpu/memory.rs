//! The trait through which ashfx takes memory from its host.

use std::any::Any;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Mutex;

use ash::vk;
use gpu_allocator::AllocationError;
use gpu_allocator::vulkan::{self, AllocationCreateDesc};

use super::lock;
use crate::{Error, Result};

/// Device memory that an [`Allocator`] handed out.
#[derive(Debug)]
pub struct Allocation {
    /// The memory object.
    pub memory: vk::DeviceMemory,
    /// Where the allocation starts in `memory`, in bytes.
    pub offset: u64,
    /// Its first byte, mapped until it is freed. Required unless the location is `GpuOnly`.
    pub mapped: Option<NonNull<u8>>,
    /// Whatever the allocator needs to flush and free it.
    pub handle: Box<dyn Any + Send + Sync>,
}

// SAFETY: `mapped` is a Vulkan mapping, which belongs to no thread.
unsafe impl Send for Allocation {}
// SAFETY: as above; writing through the pointer is itself `unsafe`.
unsafe impl Sync for Allocation {}

/// The host's device-memory allocator. `Mutex<gpu_allocator::vulkan::Allocator>` implements it.
///
/// # Safety
/// An allocation must meet the requirements in its description, overlap no other, and stay valid
/// (and mapped, where it is) until it is passed to `free`.
pub unsafe trait Allocator: Send + Sync {
    /// Allocates memory, dedicated to one buffer or image where the description says so.
    fn allocate(&self, desc: &AllocationCreateDesc<'_>) -> Result<Allocation>;

    /// Makes CPU writes to these bytes of a mapped allocation visible to the device.
    /// Coherent memory needs nothing; otherwise round the range out to `nonCoherentAtomSize`.
    fn flush(&self, allocation: &Allocation, bytes: Range<u64>) -> Result<()>;

    /// Makes device writes to a mapped allocation visible to the CPU. Coherent memory needs nothing.
    fn invalidate(&self, allocation: &Allocation) -> Result<()>;

    /// Frees an allocation that the device no longer uses.
    fn free(&self, allocation: Allocation);
}

// SAFETY: gpu-allocator meets the requirements, and maps only coherent memory, persistently.
unsafe impl Allocator for Mutex<vulkan::Allocator> {
    fn allocate(&self, desc: &AllocationCreateDesc<'_>) -> Result<Allocation> {
        let allocation = lock(self).allocate(desc).map_err(|error| match error {
            AllocationError::OutOfMemory => Error::OutOfMemory(desc.name.into()),
            other => Error::Unsupported(format!("no memory for {}: {other}", desc.name)),
        })?;
        Ok(Allocation {
            // SAFETY: the memory is only bound to, never freed or mapped again.
            memory: unsafe { allocation.memory() },
            offset: allocation.offset(),
            mapped: allocation.mapped_ptr().map(NonNull::cast),
            handle: Box::new(allocation),
        })
    }

    fn flush(&self, _: &Allocation, _: Range<u64>) -> Result<()> {
        Ok(())
    }

    fn invalidate(&self, _: &Allocation) -> Result<()> {
        Ok(())
    }

    fn free(&self, allocation: Allocation) {
        if let Ok(allocation) = allocation.handle.downcast()
            && let Err(error) = lock(self).free(*allocation)
        {
            log::error!("gpu-allocator could not free an allocation: {error}");
        }
    }
}
