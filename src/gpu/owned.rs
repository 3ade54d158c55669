//! Vulkan objects that free themselves once no frame uses them.

use std::collections::VecDeque;
use std::ffi::CString;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use ash::prelude::VkResult;
use ash::vk::{self, Handle};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};

use super::{Allocation, Allocator, Gpu, lock};
use crate::{Error, Result};

/// A kind of Vulkan handle that [`Owned`] can destroy.
pub trait Destroy: Handle + Copy {
    /// Destroys the object with this raw handle.
    ///
    /// # Safety
    /// The object was made from `device`, and nothing uses it any more.
    unsafe fn destroy(device: &ash::Device, raw: u64);
}

macro_rules! destroy {
    ($($handle:ident => $function:ident,)+) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(device: &ash::Device, raw: u64) {
                // SAFETY: the caller's promise.
                unsafe { device.$function(Self::from_raw(raw), None) }
            }
        }
    )+};
}

destroy! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Fence => destroy_fence,
    Framebuffer => destroy_framebuffer,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineCache => destroy_pipeline_cache,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    RenderPass => destroy_render_pass,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

/// What all owned objects of a device share: the device and allocator that free them, and the queue in
/// which dropped ones wait for their frames to finish.
pub(super) struct Owner {
    pub device: ash::Device,
    pub allocator: Arc<dyn Allocator>,
    pub debug_utils: Option<ash::ext::debug_utils::Device>,
    /// The memory types that are `LAZILY_ALLOCATED`, one bit each.
    pub lazy_memory_types: u32,
    /// One more than the number of the newest frame begun.
    pub begun: AtomicU64,
    /// One more than the number of the newest frame finished.
    pub finished: AtomicU64,
    pub allocated_bytes: AtomicU64,
    /// Counts destroyed views, samplers and set layouts. A change invalidates the cached descriptor sets.
    pub destroyed_descriptors: AtomicU64,
    pub retired: Mutex<VecDeque<Retired>>,
}

pub(super) struct Retired {
    /// The value of `Owner::begun` at the drop.
    begun: u64,
    kind: vk::ObjectType,
    raw: u64,
    destroy: unsafe fn(&ash::Device, u64),
    memory: Option<(Allocation, u64)>,
}

impl Owner {
    /// Frees every retired object whose last frame has finished.
    pub fn collect(&self) {
        let finished = self.finished.load(Ordering::Acquire);
        let mut retired = lock(&self.retired);
        while let Some(object) = retired.pop_front_if(|object| object.begun <= finished) {
            use vk::ObjectType as Kind;
            if matches!(object.kind, Kind::IMAGE_VIEW | Kind::SAMPLER | Kind::DESCRIPTOR_SET_LAYOUT)
            {
                self.destroyed_descriptors.fetch_add(1, Ordering::Release);
            }
            // SAFETY: the object has no owner, and every frame that could use it has finished.
            unsafe { (object.destroy)(&self.device, object.raw) };
            if let Some((allocation, size)) = object.memory {
                self.allocator.free(allocation);
                self.allocated_bytes.fetch_sub(size, Ordering::Relaxed);
            }
        }
    }
}

/// A Vulkan object, with its memory if it has any. Once dropped, it is destroyed when every frame
/// begun before the drop has finished.
pub struct Owned<H: Destroy> {
    pub(super) owner: Arc<Owner>,
    raw: H,
    memory: Option<(Allocation, u64)>,
}

impl<H: Destroy> Owned<H> {
    /// Takes the result of a `create_*` call, and gives the object its debug name.
    ///
    /// # Safety
    /// The object was made from the device of `gpu`, and nothing else destroys it.
    pub unsafe fn new(gpu: &Gpu, name: &str, created: VkResult<H>) -> Result<Self> {
        let raw = created.map_err(|result| Error::vulkan(name, result))?;
        // SAFETY: the object is new, so no other thread uses it.
        unsafe { gpu.set_name(raw, name) };
        Ok(Self { owner: gpu.owner().clone(), raw, memory: None })
    }

    /// The handle. It stays valid for every frame begun before this value is dropped.
    pub fn raw(&self) -> H {
        self.raw
    }

    pub(super) fn allocation(&self) -> Option<&Allocation> {
        self.memory.as_ref().map(|(allocation, _)| allocation)
    }

    /// Allocates the memory that `query` asks for, which is then freed with the object.
    pub(super) fn allocate(
        &mut self,
        name: &str,
        location: MemoryLocation,
        dedicated: AllocationScheme,
        query: impl FnOnce(&mut vk::MemoryRequirements2<'_>),
    ) -> Result<&Allocation> {
        let mut preference = vk::MemoryDedicatedRequirements::default();
        let mut needs = vk::MemoryRequirements2::default().push_next(&mut preference);
        query(&mut needs);
        let mut requirements = needs.memory_requirements;
        // Only transient attachments are offered lazy memory, which a tiling GPU never has to allocate.
        let lazy_types = requirements.memory_type_bits & self.owner.lazy_memory_types;
        if lazy_types != 0 {
            requirements.memory_type_bits = lazy_types;
        }
        // Drivers prefer dedicated memory for any attachment, but allow only 4,096 allocations.
        let large = requirements.size >= 16 << 20;
        let alone = lazy_types != 0
            || preference.requires_dedicated_allocation == vk::TRUE
            || (preference.prefers_dedicated_allocation == vk::TRUE && large);
        let allocation = self.owner.allocator.allocate(&AllocationCreateDesc {
            name,
            requirements,
            location,
            linear: H::TYPE == vk::ObjectType::BUFFER,
            allocation_scheme: if alone {
                dedicated
            } else {
                AllocationScheme::GpuAllocatorManaged
            },
        })?;
        self.owner.allocated_bytes.fetch_add(requirements.size, Ordering::Relaxed);
        Ok(&self.memory.insert((allocation, requirements.size)).0)
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        let (raw, memory) = (self.raw.as_raw(), self.memory.take());
        let mut retired = lock(&self.owner.retired);
        let begun = self.owner.begun.load(Ordering::Acquire);
        retired.push_back(Retired { begun, kind: H::TYPE, raw, destroy: H::destroy, memory });
        drop(retired);
        self.owner.collect();
    }
}

impl<H: Destroy> std::fmt::Debug for Owned<H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} {:#x}", H::TYPE, self.raw.as_raw())
    }
}

impl Gpu {
    /// Names an object for debuggers and validation messages, if the host enabled debug utils.
    ///
    /// # Safety
    /// The object was made from this device, and no other thread is using it.
    pub unsafe fn set_name(&self, object: impl Handle, name: &str) {
        let Some(debug_utils) = &self.owner().debug_utils else { return };
        let name = CString::new(format!("ashfx {name}")).unwrap_or_default();
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object);
        // SAFETY: the caller's promise.
        let named = unsafe { debug_utils.set_debug_utils_object_name(&info.object_name(&name)) };
        if let Err(result) = named {
            log::warn!("could not name {name:?}: {result}");
        }
    }
}
