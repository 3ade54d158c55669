//! Buffers.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::AllocationScheme;

use super::{Allocation, Gpu, MemoryLocation, Owned};
use crate::error::ensure;
use crate::{Error, Result};

/// A buffer with its memory. Clones are the same buffer.
#[derive(Debug, Clone)]
pub struct Buffer {
    owned: Arc<Owned<vk::Buffer>>,
    size: u64,
}

/// A range of a buffer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Slice {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// The first byte.
    pub offset: u64,
    /// The length in bytes.
    pub size: u64,
}

impl From<Slice> for vk::DescriptorBufferInfo {
    fn from(slice: Slice) -> Self {
        Self { buffer: slice.buffer, offset: slice.offset, range: slice.size }
    }
}

impl Buffer {
    /// Makes a buffer of `size` bytes, whose contents are undefined.
    pub fn new(
        gpu: &Gpu,
        name: &str,
        size: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        ensure!(size > 0, "the buffer {name} is empty");
        ensure!(!usage.is_empty(), "the buffer {name} has no usage");
        let device = gpu.device();
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the buffer is new, and is bound once, to memory that meets its requirements.
        unsafe {
            let mut owned = Owned::new(gpu, name, device.create_buffer(&info, None))?;
            let raw = owned.raw();
            let query = vk::BufferMemoryRequirementsInfo2::default().buffer(raw);
            let memory = owned.allocate(
                name,
                location,
                AllocationScheme::DedicatedBuffer(raw),
                |needs| device.get_buffer_memory_requirements2(&query, needs),
            )?;
            let bound = device.bind_buffer_memory(raw, memory.memory, memory.offset);
            bound.map_err(|result| Error::vulkan(name, result))?;
            Ok(Self { owned: Arc::new(owned), size })
        }
    }

    /// The handle.
    #[inline]
    pub fn raw(&self) -> vk::Buffer {
        self.owned.raw()
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The whole buffer as a range.
    pub fn slice(&self) -> Slice {
        Slice { buffer: self.raw(), offset: 0, size: self.size }
    }

    /// Lets `fill` write `size` bytes at `offset` of a mapped buffer, then flushes them.
    /// The memory may be write-combined, so `fill` should not read it.
    ///
    /// # Safety
    /// Neither the device nor another thread is using those bytes.
    pub unsafe fn write(&self, offset: u64, size: u64, fill: impl FnOnce(&mut [u8])) -> Result<()> {
        let end = offset.saturating_add(size);
        Error::check_limit("the end of a buffer write", end, self.size)?;
        let (allocation, first) = self.mapping()?;
        // SAFETY: the range lies within the mapping, and the caller has it to itself.
        fill(unsafe { std::slice::from_raw_parts_mut(first.add(offset as usize), size as usize) });
        self.owned.owner.allocator.flush(allocation, offset..end)
    }

    /// The bytes of a mapped buffer, as the device wrote them.
    ///
    /// # Safety
    /// The writes were followed by a barrier to [`Access::HOST_READ`](super::Access::HOST_READ) in a
    /// frame that has finished, and nothing writes the buffer while the slice is borrowed.
    pub unsafe fn read(&self) -> Result<&[u8]> {
        let (allocation, first) = self.mapping()?;
        self.owned.owner.allocator.invalidate(allocation)?;
        // SAFETY: the mapping covers the buffer, and nothing writes it.
        Ok(unsafe { std::slice::from_raw_parts(first, self.size as usize) })
    }

    fn mapping(&self) -> Result<(&Allocation, *mut u8)> {
        let allocation = self.owned.allocation();
        let mapping = allocation.and_then(|memory| Some((memory, memory.mapped?.as_ptr())));
        mapping.ok_or_else(|| Error::Invalid("the buffer's memory is not mapped".into()))
    }
}
