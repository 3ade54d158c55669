//! The host's allocator, behind callbacks.

use std::ffi::{CString, c_char, c_void};
use std::ops::Range;
use std::ptr::{self, NonNull};

use ash::vk::{self, Handle};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};

use super::arguments::{given, growing, init, size};
use super::status::AshfxStatus;
use crate::gpu::{Allocation, Allocator};
use crate::{Error, Result};

/// What ashfx asks an allocator for. Later releases may add fields at its end.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxAllocationRequest {
    /// What the memory is for. It lasts for the call.
    pub name: *const c_char,
    /// Its size, alignment and memory types.
    pub requirements: vk::MemoryRequirements,
    /// What its memory type must have. With `HOST_VISIBLE`, it is mapped until it is freed.
    pub required_flags: vk::MemoryPropertyFlags,
    /// What its memory type had better have.
    pub preferred_flags: vk::MemoryPropertyFlags,
    /// Whether it is for a buffer, and not for an image with optimal tiling.
    pub is_linear: vk::Bool32,
    /// If not null, the memory is dedicated to this buffer.
    pub dedicated_buffer: vk::Buffer,
    /// If not null, the memory is dedicated to this image.
    pub dedicated_image: vk::Image,
}

/// What an allocator answers with.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxAllocation {
    /// The memory object. ashfx binds it.
    pub memory: vk::DeviceMemory,
    /// Where the allocation starts in it.
    pub offset: vk::DeviceSize,
    /// The allocation's first byte, if it is mapped.
    pub mapped: *mut c_void,
    /// What the other callbacks get, such as a `VmaAllocation`.
    pub handle: *mut c_void,
}

/// Callbacks through which all device memory comes. Any thread that calls ashfx may call them. They
/// do not call ashfx, and throw no exception.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxAllocator {
    /// Set by `ashfx_allocator_init`.
    pub struct_size: u32,
    /// The first argument of each callback, such as a `VmaAllocator`.
    pub user: *mut c_void,
    /// As `vmaAllocateMemory`.
    pub allocate: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            request: *const AshfxAllocationRequest,
            allocation: *mut AshfxAllocation,
        ) -> vk::Result,
    >,
    /// As `vmaFreeMemory`.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void, handle: *mut c_void)>,
    /// As `vmaFlushAllocation`. It may be null if all mapped memory is coherent.
    pub flush: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            handle: *mut c_void,
            offset: vk::DeviceSize,
            size: vk::DeviceSize,
        ) -> vk::Result,
    >,
    /// As `vmaInvalidateAllocation` of the whole. It may be null if all mapped memory is coherent.
    pub invalidate:
        Option<unsafe extern "C" fn(user: *mut c_void, handle: *mut c_void) -> vk::Result>,
}

growing!(AshfxAllocator);

impl Default for AshfxAllocator {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            user: ptr::null_mut(),
            allocate: None,
            release: None,
            flush: None,
            invalidate: None,
        }
    }
}

/// Fills in no callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_allocator_init(
    allocator: *mut AshfxAllocator,
    size: usize,
) -> AshfxStatus {
    init(allocator, size, Default::default())
}

pub(super) struct Callbacks(AshfxAllocator);

// SAFETY: the header lets any thread call them.
unsafe impl Send for Callbacks {}
// SAFETY: as above.
unsafe impl Sync for Callbacks {}

impl Callbacks {
    pub fn new(callbacks: AshfxAllocator) -> Result<Self> {
        given(callbacks.allocate, "the allocator's allocate")?;
        given(callbacks.release, "the allocator's release")?;
        Ok(Self(callbacks))
    }
}

fn handle_of(allocation: &Allocation) -> *mut c_void {
    ptr::with_exposed_provenance_mut(allocation.handle.downcast_ref().copied().unwrap_or(0))
}

fn check(what: &str, result: Option<vk::Result>) -> Result<()> {
    result.unwrap_or_default().result().map_err(|result| Error::vulkan(what, result))
}

// SAFETY: the header asks the same of the callbacks.
unsafe impl Allocator for Callbacks {
    fn allocate(&self, desc: &AllocationCreateDesc<'_>) -> Result<Allocation> {
        type Flags = vk::MemoryPropertyFlags;
        let (required_flags, preferred_flags) = match desc.location {
            MemoryLocation::CpuToGpu => (Flags::HOST_VISIBLE, Flags::HOST_COHERENT),
            MemoryLocation::GpuToCpu => (Flags::HOST_VISIBLE, Flags::HOST_CACHED),
            _ => (Flags::empty(), Flags::DEVICE_LOCAL),
        };
        let (dedicated_buffer, dedicated_image) = match desc.allocation_scheme {
            AllocationScheme::DedicatedBuffer(buffer) => (buffer, vk::Image::null()),
            AllocationScheme::DedicatedImage(image) => (vk::Buffer::null(), image),
            AllocationScheme::GpuAllocatorManaged => Default::default(),
        };
        let name = CString::new(desc.name).unwrap_or_default();
        let request = AshfxAllocationRequest {
            name: name.as_ptr(),
            requirements: desc.requirements,
            required_flags,
            preferred_flags,
            is_linear: desc.linear.into(),
            dedicated_buffer,
            dedicated_image,
        };
        let (mapped, handle) = (ptr::null_mut(), ptr::null_mut());
        let mut made =
            AshfxAllocation { memory: vk::DeviceMemory::null(), offset: 0, mapped, handle };
        // SAFETY: the callback is as the header says.
        let result = self.0.allocate.map(|call| unsafe { call(self.0.user, &request, &mut made) });
        check(desc.name, result)?;
        let allocation = Allocation {
            memory: made.memory,
            offset: made.offset,
            mapped: NonNull::new(made.mapped.cast()),
            handle: Box::new(made.handle.expose_provenance()),
        };
        let is_unmapped = made.mapped.is_null() && required_flags.contains(Flags::HOST_VISIBLE);
        if made.memory.is_null() || is_unmapped {
            self.free(allocation);
            let lack = if is_unmapped { "mapping" } else { "memory" };
            return Err(Error::Invalid(format!("the allocator gave no {lack} for {}", desc.name)));
        }
        Ok(allocation)
    }

    fn flush(&self, allocation: &Allocation, bytes: Range<u64>) -> Result<()> {
        let (user, handle, size) = (self.0.user, handle_of(allocation), bytes.end - bytes.start);
        // SAFETY: the callback is as the header says.
        check("a flush", self.0.flush.map(|call| unsafe { call(user, handle, bytes.start, size) }))
    }

    fn invalidate(&self, allocation: &Allocation) -> Result<()> {
        let (user, handle) = (self.0.user, handle_of(allocation));
        // SAFETY: the callback is as the header says.
        check("a readback", self.0.invalidate.map(|call| unsafe { call(user, handle) }))
    }

    fn free(&self, allocation: Allocation) {
        if let Some(release) = self.0.release {
            // SAFETY: the callback is as the header says.
            unsafe { release(self.0.user, handle_of(&allocation)) };
        }
    }
}
