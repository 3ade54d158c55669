//! A device that the host describes by raw handles, and the allocator for a host that brings none.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use ash::vk::{self, Handle};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{self, AllocationCreateDesc, AllocatorCreateDesc};

use super::{Allocation, Allocator, Features, Gpu, GpuDesc, lock};
use crate::error::ensure;
use crate::{Error, Result};

/// As [`GpuDesc`], for a host that uses another Vulkan binding, or another version of ash.
#[derive(Clone)]
pub struct RawGpuDesc {
    /// Where every Vulkan function comes from. ashfx loads no library.
    pub get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    /// The host's instance.
    pub instance: vk::Instance,
    /// The device's physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The host's device.
    pub device: vk::Device,
    /// The family of the queue that the host submits to. It supports graphics and compute.
    pub queue_family: u32,
    /// The Vulkan version that the host asked of its instance: 1.1 or later.
    pub api_version: u32,
    /// The optional features that the host enabled.
    pub enabled: Features,
    /// Whether the host enabled `VK_EXT_debug_utils`, through which objects get names.
    pub debug_utils: bool,
    /// Where all device memory comes from. With none, ashfx keeps an allocator until [`Gpu::destroy`].
    pub allocator: Option<Arc<dyn Allocator>>,
    /// The cache for every pipeline, or null.
    pub pipeline_cache: vk::PipelineCache,
}

impl Gpu {
    /// As [`Gpu::new`], from raw handles.
    ///
    /// # Safety
    /// As for [`Gpu::new`].
    pub unsafe fn from_raw(desc: &RawGpuDesc) -> Result<Self> {
        let RawGpuDesc { get_instance_proc_addr, physical_device, .. } = *desc;
        ensure!(!desc.instance.is_null(), "the instance is null");
        ensure!(!physical_device.is_null(), "the physical device is null");
        ensure!(!desc.device.is_null(), "the device is null");
        // ash replaces a missing function by one that panics, so look for these first.
        let names = [c"vkGetDeviceProcAddr", c"vkSetDebugUtilsObjectNameEXT"];
        for name in &names[..1 + usize::from(desc.debug_utils)] {
            // SAFETY: the caller's promise.
            let found = unsafe { get_instance_proc_addr(desc.instance, name.as_ptr()) };
            ensure!(found.is_some(), "vkGetInstanceProcAddr does not find {name:?}");
        }
        // SAFETY: the caller's promise.
        let (instance, device) = unsafe {
            let instance =
                ash::Instance::load(&ash::StaticFn { get_instance_proc_addr }, desc.instance);
            let device = ash::Device::load(instance.fp_v1_0(), desc.device);
            (instance, device)
        };
        let mut own_allocator = None;
        let allocator: Arc<dyn Allocator> = match &desc.allocator {
            Some(allocator) => allocator.clone(),
            None => {
                let made = OwnAllocator::new(&instance, physical_device, &device)?;
                own_allocator.insert(Arc::new(made)).clone()
            }
        };
        let desc = GpuDesc {
            instance: &instance,
            physical_device,
            device: &device,
            queue_family: desc.queue_family,
            api_version: desc.api_version,
            enabled: desc.enabled,
            debug_utils: desc.debug_utils,
            allocator,
            pipeline_cache: desc.pipeline_cache,
        };
        // SAFETY: the caller's promise.
        let gpu = unsafe { Self::new(&desc) }?;
        if let Some(allocator) = own_allocator {
            gpu.0.own_allocator.get_or_init(|| allocator);
        }
        Ok(gpu)
    }
}

/// A gpu-allocator that can give its memory back before it is dropped, since clones of a [`Gpu`] may
/// outlive the device.
pub(super) struct OwnAllocator {
    desc: AllocatorCreateDesc,
    inner: Mutex<vulkan::Allocator>,
}

impl OwnAllocator {
    fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
    ) -> Result<Self> {
        let desc = AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            // The host allocates its own memory elsewhere, so small blocks waste the least.
            allocation_sizes: AllocationSizes::new(32 << 20, 16 << 20),
        };
        Ok(Self { inner: Mutex::new(empty_allocator(&desc)?), desc })
    }

    /// Frees every block of device memory. No allocation may be left.
    pub fn free_blocks(&self) -> Result<()> {
        *lock(&self.inner) = empty_allocator(&self.desc)?;
        Ok(())
    }
}

fn empty_allocator(desc: &AllocatorCreateDesc) -> Result<vulkan::Allocator> {
    vulkan::Allocator::new(desc).map_err(|error| Error::Unsupported(error.to_string()))
}

// SAFETY: it passes every call on.
unsafe impl Allocator for OwnAllocator {
    fn allocate(&self, desc: &AllocationCreateDesc<'_>) -> Result<Allocation> {
        self.inner.allocate(desc)
    }

    fn flush(&self, allocation: &Allocation, bytes: Range<u64>) -> Result<()> {
        self.inner.flush(allocation, bytes)
    }

    fn invalidate(&self, allocation: &Allocation) -> Result<()> {
        self.inner.invalidate(allocation)
    }

    fn free(&self, allocation: Allocation) {
        self.inner.free(allocation);
    }
}
