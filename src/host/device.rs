//! Making a device, and tearing it down.

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use ash::{khr, vk};
use gpu_allocator::vulkan::{self, AllocatorCreateDesc};

use super::command_counts::counting;
use super::device_choice::{CanPresent, DeviceInfo, choose, list};
use super::instance::Instance;
use super::queue::Queue;
use crate::error::ensure;
use crate::gpu::{Allocation, Allocator, Features, Gpu, GpuDesc, lock};
use crate::{Error, Result};

/// How to make a [`Host`].
#[derive(Clone)]
pub struct HostDesc<'a> {
    /// The device's index in [`Host::devices`], or a part of its name. By default, what the
    /// environment variable `ASHFX_DEVICE` names, or else the fastest kind.
    pub device: Option<&'a str>,
    /// Whether to run the validation layer, with synchronization checks.
    pub validate: bool,
    /// Whether to enable the optional features that the device has: those that ashfx can use, and
    /// pipeline statistics.
    pub optional_features: bool,
    /// Whether to ask for Vulkan 1.3 and enable dynamic rendering. Otherwise the version is 1.1.
    pub dynamic_rendering: bool,
    /// The instance extensions that a window needs. With any, swapchains are enabled too.
    pub window_extensions: &'a [&'a CStr],
    /// Says whether a device's queue family can present to the window. One that cannot is not chosen.
    pub can_present: Option<&'a CanPresent<'a>>,
    /// Whether to count recorded commands, for [`CommandCounts::take`](super::CommandCounts::take).
    pub count_commands: bool,
    /// Whether to keep the compiler's figures for [`Gpu::take_statistics`]. Not every driver can.
    pub shader_statistics: bool,
    /// How many frames may be in flight before [`Host::submit`] waits.
    pub frames_in_flight: usize,
    /// Not part of the API. Puts another allocator in front of the host's, to watch it or make it fail.
    #[cfg(feature = "test-hooks")]
    pub wrap_allocator: Option<&'a WrapAllocator<'a>>,
    /// Not part of the API. Replaces the device's functions, to watch calls or make them fail.
    #[cfg(feature = "test-hooks")]
    pub wrap_device: Option<fn(ash::Device) -> ash::Device>,
}

#[cfg(feature = "test-hooks")]
type WrapAllocator<'a> = dyn Fn(Arc<dyn Allocator>) -> Arc<dyn Allocator> + 'a;

impl Default for HostDesc<'_> {
    fn default() -> Self {
        Self {
            device: None,
            validate: false,
            optional_features: true,
            dynamic_rendering: false,
            window_extensions: &[],
            can_present: None,
            count_commands: false,
            shader_statistics: false,
            frames_in_flight: 2,
            #[cfg(feature = "test-hooks")]
            wrap_allocator: None,
            #[cfg(feature = "test-hooks")]
            wrap_device: None,
        }
    }
}

/// An instance, a device, one queue, and the [`Gpu`] that borrows them.
///
/// Drop every value made from [`Host::gpu`] before the host, and call [`Host::close`] to learn of
/// leaks and validation messages.
pub struct Host {
    // Fields drop in this order.
    pub(super) queue: Queue,
    pub(super) device: Device,
}

pub(super) struct Device {
    pub gpu: Gpu,
    info: DeviceInfo,
    memory: Arc<Memory>,
}

/// The allocator keeps the device alive, so a value that outlives the host can still free itself.
struct Memory {
    allocator: Mutex<vulkan::Allocator>,
    raw: RawDevice,
}

// SAFETY: every call goes to gpu-allocator.
unsafe impl Allocator for Memory {
    fn allocate(&self, desc: &vulkan::AllocationCreateDesc<'_>) -> Result<Allocation> {
        self.allocator.allocate(desc)
    }

    fn flush(&self, allocation: &Allocation, bytes: std::ops::Range<u64>) -> Result<()> {
        self.allocator.flush(allocation, bytes)
    }

    fn invalidate(&self, allocation: &Allocation) -> Result<()> {
        self.allocator.invalidate(allocation)
    }

    fn free(&self, allocation: Allocation) {
        self.allocator.free(allocation);
    }
}

struct RawDevice {
    device: ash::Device,
    instance: Instance,
}

impl Host {
    /// The devices that can run ashfx, in the loader's order.
    pub fn devices() -> Result<Vec<DeviceInfo>> {
        list(&Instance::new(vk::API_VERSION_1_1, false, &[])?)
    }

    /// Makes the instance and the device.
    pub fn new(desc: &HostDesc<'_>) -> Result<Self> {
        let instance = Instance::new(desc.api_version(), desc.validate, desc.window_extensions)?;
        let presents = |device: &DeviceInfo| {
            desc.can_present.is_none_or(|ask| {
                ask(&instance.entry, &instance.raw, device.physical_device, device.queue_family)
            })
        };
        let named = std::env::var("ASHFX_DEVICE").ok();
        let info = choose(&list(&instance)?, desc.device.or(named.as_deref()), presents)?;
        if info.api_version < desc.api_version() {
            let cause = format!("dynamic rendering needs Vulkan 1.3, which {} lacks", info.name);
            return Err(Error::Unsupported(cause));
        }
        let physical_device = info.physical_device;
        let (raw, enabled) = RawDevice::new(instance, &info, desc)?;
        let allocator = vulkan::Allocator::new(&AllocatorCreateDesc {
            instance: raw.instance.raw.clone(),
            device: raw.device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: gpu_allocator::AllocationSizes::new(32 << 20, 16 << 20),
        });
        let allocator = allocator.map_err(|error| Error::Unsupported(error.to_string()))?;
        let memory = Arc::new(Memory { allocator: Mutex::new(allocator), raw });
        let raw = &memory.raw;
        let allocator: Arc<dyn Allocator> = memory.clone();
        #[cfg(feature = "test-hooks")]
        let allocator = desc.wrap_allocator.map_or(allocator.clone(), |wrap| wrap(allocator));
        // SAFETY: the description is what was just made, and `Device` destroys the `Gpu` first.
        let gpu = unsafe {
            Gpu::new(&GpuDesc {
                instance: &raw.instance.raw,
                physical_device,
                device: &raw.device,
                queue_family: info.queue_family,
                api_version: desc.api_version(),
                enabled,
                // Statistics may come from a compile-only driver, whose images are fakes that cannot be named.
                debug_utils: raw.instance.debug_utils && !desc.shader_statistics,
                allocator,
                pipeline_cache: vk::PipelineCache::null(),
            })
        }?;
        if desc.shader_statistics {
            // SAFETY: the device was made with the extension and its feature.
            unsafe { gpu.capture_statistics() };
        }
        let device = Device { gpu, info, memory };
        let queue = Queue::new(&device.gpu, device.info.queue_family, desc.frames_in_flight)?;
        Ok(Self { queue, device })
    }

    /// The device, as ashfx borrows it.
    pub fn gpu(&self) -> &Gpu {
        &self.device.gpu
    }

    /// The device that was chosen.
    pub fn info(&self) -> &DeviceInfo {
        &self.device.info
    }

    /// The loader.
    pub fn entry(&self) -> &ash::Entry {
        &self.device.memory.raw.instance.entry
    }

    /// The instance.
    pub fn instance(&self) -> &ash::Instance {
        &self.device.memory.raw.instance.raw
    }

    /// The allocator that [`Host::gpu`] uses. It keeps the device alive.
    pub fn allocator(&self) -> Arc<dyn Allocator> {
        self.device.memory.clone()
    }

    /// Waits for the device and destroys it. Fails if anything leaked, or if the validation layer
    /// said anything in the host's whole life.
    pub fn close(self) -> Result<()> {
        let Self { queue, device } = self;
        let messages = device.memory.raw.instance.messages.clone();
        drop(queue);
        let freed = device.free();
        drop(device);
        let messages = lock(&messages);
        ensure!(messages.is_empty(), "the validation layer reported:\n{}", messages.join("\n"));
        freed
    }
}

impl HostDesc<'_> {
    fn api_version(&self) -> u32 {
        if self.dynamic_rendering { vk::API_VERSION_1_3 } else { vk::API_VERSION_1_1 }
    }
}

impl Device {
    fn free(&self) -> Result<()> {
        // SAFETY: the queue has waited for the device, and is gone.
        unsafe { self.gpu.destroy() }?;
        let leaks = lock(&self.memory.allocator).generate_report().allocations;
        ensure!(leaks.is_empty(), "allocations leaked: {leaks:?}");
        Ok(())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if let Err(error) = self.free() {
            log::debug!("the device outlives its host: {error}");
        }
    }
}

impl RawDevice {
    fn new(instance: Instance, info: &DeviceInfo, desc: &HostDesc<'_>) -> Result<(Self, Features)> {
        let (raw, physical_device) = (&instance.raw, info.physical_device);
        // SAFETY: the physical device belongs to the instance.
        let (supported, offered) = unsafe {
            (
                raw.get_physical_device_features(physical_device),
                raw.enumerate_device_extension_properties(physical_device).unwrap_or_default(),
            )
        };
        let mut features = vk::PhysicalDeviceFeatures::default();
        if desc.optional_features {
            features = Features::from(supported).add_to(features);
            features.pipeline_statistics_query = supported.pipeline_statistics_query;
        }
        let subset = khr::portability_subset::NAME;
        let statistics = khr::pipeline_executable_properties::NAME;
        let offers = |name| offered.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        if desc.shader_statistics && !offers(statistics) {
            return Err(Error::Unsupported(format!("{} lacks {statistics:?}", info.name)));
        }
        let is_portable = offers(subset);
        let extensions = [
            (khr::swapchain::NAME, !desc.window_extensions.is_empty()),
            (subset, is_portable),
            (statistics, desc.shader_statistics),
        ];
        let extensions: Vec<_> =
            extensions.iter().filter(|(_, on)| *on).map(|(name, _)| name.as_ptr()).collect();
        let queue = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(info.queue_family)
            .queue_priorities(&[1.0])];
        let mut dynamic =
            vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
        let mut create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queue)
            .enabled_extension_names(&extensions)
            .enabled_features(&features);
        if desc.dynamic_rendering {
            create = create.push_next(&mut dynamic);
        }
        let mut executables = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        if desc.shader_statistics {
            create = create.push_next(&mut executables);
        }
        // On a portability driver such as MoltenVK, a shadow map's comparison sampler needs this feature.
        let mut portable = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default()
            .mutable_comparison_samplers(true);
        if is_portable {
            create = create.push_next(&mut portable);
        }
        // SAFETY: the description is complete.
        let device = unsafe { raw.create_device(physical_device, &create, None) };
        let mut device = device.map_err(|result| Error::vulkan(&info.name, result))?;
        if desc.count_commands {
            device = counting(&instance.entry, raw, &device);
        }
        #[cfg(feature = "test-hooks")]
        let device = desc.wrap_device.unwrap_or(|device| device)(device);
        Ok((Self { device, instance }, features.into()))
    }
}

impl Drop for RawDevice {
    fn drop(&mut self) {
        // SAFETY: the allocator, and with it everything made from the device, is gone.
        unsafe { self.device.destroy_device(None) };
    }
}
