//! The host's device, borrowed.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;
use rustc_hash::FxHashMap;

use super::frame_storage::FrameStorage;
use super::owned::Owner;
use super::raw::OwnAllocator;
use super::statistics::Capture;
use super::timer::Timing;
use super::upload::Uploads;
use super::{Allocator, Features, Prepare, Quirks, lock};
use crate::error::ensure;
use crate::{Error, Result};

/// What a host tells ashfx about its device.
#[derive(Clone)]
pub struct GpuDesc<'a> {
    /// The host's instance.
    pub instance: &'a ash::Instance,
    /// The device's physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The host's device.
    pub device: &'a ash::Device,
    /// The family of the queue that the host submits to. It supports graphics and compute.
    pub queue_family: u32,
    /// The Vulkan version that the host asked of its instance: 1.1 or later.
    pub api_version: u32,
    /// The optional features that the host enabled.
    pub enabled: Features,
    /// Whether the host enabled `VK_EXT_debug_utils`, through which objects get names.
    pub debug_utils: bool,
    /// Where all device memory comes from.
    pub allocator: Arc<dyn Allocator>,
    /// The cache for every pipeline, or null.
    pub pipeline_cache: vk::PipelineCache,
}

/// The host's device, and what ashfx keeps on it between frames. Clones are the same device.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<State>);

pub(super) struct State {
    owner: Arc<Owner>,
    pub instance: ash::Instance,
    physical_device: vk::PhysicalDevice,
    properties: vk::PhysicalDeviceProperties,
    enabled: Features,
    quirks: Quirks,
    shared: Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    /// Values that belong to the device and are prepared in every frame. See `prepare_every_frame`.
    pub always_prepared: Mutex<Vec<Box<dyn Prepare + Send>>>,
    pub pipeline_cache: vk::PipelineCache,
    pub capture: OnceLock<Capture>,
    pub timestamp_bits: u32,
    pub timing: AtomicBool,
    pub timings: Mutex<Vec<Timing>>,
    pub uploads: Mutex<Uploads>,
    /// Per-frame storage that is in flight or free. A `Frame` takes one, and returns it when dropped.
    pub storages: Mutex<Vec<FrameStorage>>,
    /// ashfx's own allocator, which it makes if the host gives none.
    pub own_allocator: OnceLock<Arc<OwnAllocator>>,
}

impl Gpu {
    /// Borrows a device. This makes no Vulkan object.
    ///
    /// # Safety
    /// The description is true, and its handles stay valid until [`Gpu::destroy`] succeeds.
    pub unsafe fn new(desc: &GpuDesc<'_>) -> Result<Self> {
        let GpuDesc { instance, physical_device, device, .. } = *desc;
        // SAFETY: the caller's promise.
        let (properties, memory, families) = unsafe {
            (
                instance.get_physical_device_properties(physical_device),
                instance.get_physical_device_memory_properties(physical_device),
                instance.get_physical_device_queue_family_properties(physical_device),
            )
        };
        if desc.api_version.min(properties.api_version) < vk::API_VERSION_1_1 {
            return Err(Error::Unsupported("ashfx needs Vulkan 1.1 or later".into()));
        }
        let family = families.get(desc.queue_family as usize).copied().unwrap_or_default();
        ensure!(
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE),
            "queue family {} does not support both graphics and compute",
            desc.queue_family
        );
        let lazy = vk::MemoryPropertyFlags::LAZILY_ALLOCATED;
        let lazy_memory_types = (0..)
            .zip(memory.memory_types_as_slice())
            .fold(0, |bits, (bit, ty)| bits | u32::from(ty.property_flags.contains(lazy)) << bit);
        let debug_utils = || ash::ext::debug_utils::Device::new(instance, device);
        Ok(Self(Arc::new(State {
            owner: Arc::new(Owner {
                device: device.clone(),
                allocator: desc.allocator.clone(),
                debug_utils: desc.debug_utils.then(debug_utils),
                lazy_memory_types,
                begun: AtomicU64::new(0),
                finished: AtomicU64::new(0),
                allocated_bytes: AtomicU64::new(0),
                destroyed_descriptors: AtomicU64::new(0),
                retired: Mutex::default(),
            }),
            instance: instance.clone(),
            physical_device,
            properties,
            enabled: desc.enabled,
            quirks: Quirks::of(&properties),
            shared: Mutex::default(),
            always_prepared: Mutex::default(),
            pipeline_cache: desc.pipeline_cache,
            capture: OnceLock::new(),
            timestamp_bits: family.timestamp_valid_bits,
            timing: AtomicBool::new(false),
            timings: Mutex::default(),
            uploads: Mutex::default(),
            storages: Mutex::default(),
            own_allocator: OnceLock::new(),
        })))
    }

    /// The device.
    pub fn device(&self) -> &ash::Device {
        &self.0.owner.device
    }

    /// The device's properties.
    pub fn properties(&self) -> &vk::PhysicalDeviceProperties {
        &self.0.properties
    }

    /// The device's limits.
    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.0.properties.limits
    }

    /// The optional features that the host enabled.
    pub fn enabled(&self) -> Features {
        self.0.enabled
    }

    /// The workarounds that are on for this device.
    pub fn quirks(&self) -> Quirks {
        self.0.quirks
    }

    /// Nanoseconds per timestamp tick. It is queried each time, since MoltenVK refines it as it runs.
    pub(super) fn timestamp_period(&self) -> f32 {
        let State { instance, physical_device, .. } = &*self.0;
        // SAFETY: both handles outlive `self`.
        unsafe { instance.get_physical_device_properties(*physical_device) }.limits.timestamp_period
    }

    /// The device memory that ashfx holds now, in bytes, including what waits to be freed.
    pub fn allocated_bytes(&self) -> u64 {
        self.0.owner.allocated_bytes.load(Ordering::Relaxed)
    }

    /// Whether optimally tiled images of `format` have all of `features`.
    pub fn supports(&self, format: vk::Format, features: vk::FormatFeatureFlags) -> bool {
        let State { instance, physical_device, .. } = &*self.0;
        // SAFETY: both handles outlive `self`.
        let has =
            unsafe { instance.get_physical_device_format_properties(*physical_device, format) };
        has.optimal_tiling_features.contains(features)
    }

    /// The most precise depth-stencil format that can be an attachment and has `features`.
    pub fn depth_stencil_format(&self, features: vk::FormatFeatureFlags) -> Result<vk::Format> {
        let features = features | vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT;
        [vk::Format::D32_SFLOAT_S8_UINT, vk::Format::D24_UNORM_S8_UINT]
            .into_iter()
            .find(|&format| self.supports(format, features))
            .ok_or_else(|| Error::Unsupported(format!("no depth-stencil format has {features:?}")))
    }

    /// What the device allows for an optimally tiled 2D image, or `None` if it cannot make one.
    pub fn image_limits(
        &self,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Option<vk::ImageFormatProperties> {
        // SAFETY: both handles outlive `self`.
        let limits = unsafe {
            self.0.instance.get_physical_device_image_format_properties(
                self.0.physical_device,
                format,
                vk::ImageType::TYPE_2D,
                vk::ImageTiling::OPTIMAL,
                usage,
                vk::ImageCreateFlags::empty(),
            )
        };
        limits.ok()
    }

    /// The one `T` of this device, made on first use and kept until [`Gpu::destroy`]: the place for
    /// pipelines and tables that all instances of an effect share.
    pub fn shared<T: Any + Send + Sync>(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let known = lock(&self.0.shared).get(&TypeId::of::<T>()).cloned();
        if let Some(Ok(value)) = known.map(Arc::downcast) {
            return Ok(value);
        }
        // `make` runs unlocked, since it may ask for other shared values. If two threads race, the
        // first value stays, since raw handles from it may be in use.
        let made = Arc::new(make()?);
        let first = lock(&self.0.shared).entry(TypeId::of::<T>()).or_insert(made.clone()).clone();
        Ok(first.downcast().unwrap_or(made))
    }

    /// Adds `shared` to every later [`Frame::prepare`](super::Frame::prepare). This is for state that
    /// belongs to the device, which the host cannot pass in because it does not own it.
    pub(crate) fn prepare_every_frame(&self, shared: impl Prepare + Send + 'static) {
        lock(&self.0.always_prepared).push(Box::new(shared));
    }

    /// Frees everything that ashfx still holds. If values made from this `Gpu` are still alive it
    /// fails, and they are freed at once when they are dropped. Call it again after that.
    ///
    /// # Safety
    /// The device has finished every command that ashfx recorded, and ashfx records no more.
    /// Nothing is made from this `Gpu`, or from a clone, once the host has destroyed the device.
    pub unsafe fn destroy(&self) -> Result<()> {
        self.0.owner.finished.store(u64::MAX, Ordering::Release);
        lock(&self.0.shared).clear();
        lock(&self.0.always_prepared).clear();
        lock(&self.0.storages).clear();
        *lock(&self.0.uploads) = Uploads::default();
        self.0.owner.collect();
        let alive = Arc::strong_count(&self.0.owner) - 1;
        ensure!(alive == 0, "{alive} Vulkan objects are still owned: drop every ashfx value first");
        self.0.own_allocator.get().map_or(Ok(()), |allocator| allocator.free_blocks())
    }

    /// A number that is unique to this device, for as long as any object made from it lives.
    pub(crate) fn id(&self) -> usize {
        Arc::as_ptr(&self.0.owner).addr()
    }

    pub(super) fn owner(&self) -> &Arc<Owner> {
        &self.0.owner
    }
}

impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.device().handle()).finish()
    }
}
