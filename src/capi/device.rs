//! The host's device, and its timings.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::arguments::{check_span, create, give, given, growing, init, read, size};
use super::frame::EndedFrame;
use super::memory::{AshfxAllocator, Callbacks};
use super::status::{AshfxStatus, guard};
use crate::error::ensure;
use crate::gpu::{Allocator, Features, Gpu, RawGpuDesc, lock};

/// The host's device, borrowed. Any thread can make things from it.
pub struct AshfxGpu {
    pub(super) shared: Arc<Shared>,
}

/// What a device's handle shares with those of its frames.
pub(super) struct Shared {
    pub gpu: Gpu,
    /// The memory of frames that have ended.
    pub idle: Mutex<Vec<EndedFrame>>,
    timer_names: Mutex<Vec<String>>,
    timings: Mutex<Vec<AshfxTiming>>,
}

impl Shared {
    /// A copy of `name` that is followed by a zero byte. It lasts only as long as `self`, and so does
    /// every use of a timer's name.
    pub fn keep_name(&self, name: &str) -> &'static str {
        let mut names = lock(&self.timer_names);
        let known = names.iter().position(|kept| kept.strip_suffix('\0') == Some(name));
        let index = known.unwrap_or_else(|| {
            names.push(format!("{name}\0"));
            names.len() - 1
        });
        // SAFETY: no name is changed or removed, and a string's bytes do not move with it.
        unsafe { &*ptr::from_ref(&names[index][..name.len()]) }
    }
}

/// What a host tells ashfx about its device. The handles outlive the `AshfxGpu`.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxGpuDesc {
    /// Set by `ashfx_gpu_desc_init`.
    pub struct_size: u32,
    /// Where every Vulkan function comes from.
    pub get_instance_proc_addr: GetInstanceProcAddr,
    /// The instance.
    pub instance: vk::Instance,
    /// The device's physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: vk::Device,
    /// The family of the queue that you submit to. It supports graphics and compute.
    pub queue_family: u32,
    /// The version that you asked of the instance: 1.1, the default, or later.
    pub api_version: u32,
    /// The features that you enabled, or null. None is needed. `shaderClipDistance` makes cuts
    /// cheaper, and `independentBlend` lets the built-in material draw among several attachments.
    pub enabled_features: *const vk::PhysicalDeviceFeatures,
    /// Whether you enabled `VK_EXT_debug_utils`, through which objects get names.
    pub debug_utils: vk::Bool32,
    /// Where device memory comes from, or null for an allocator of ashfx's own.
    pub allocator: *const AshfxAllocator,
    /// The cache for every pipeline, or null.
    pub pipeline_cache: vk::PipelineCache,
}

/// cbindgen:ignore
type GetInstanceProcAddr = Option<vk::PFN_vkGetInstanceProcAddr>;

growing!(AshfxGpuDesc);

impl Default for AshfxGpuDesc {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            get_instance_proc_addr: None,
            instance: vk::Instance::null(),
            physical_device: vk::PhysicalDevice::null(),
            device: vk::Device::null(),
            queue_family: 0,
            api_version: vk::API_VERSION_1_1,
            enabled_features: ptr::null(),
            debug_utils: vk::FALSE,
            allocator: ptr::null(),
            pipeline_cache: vk::PipelineCache::null(),
        }
    }
}

/// Fills in the defaults. Then set the function, the three handles and the queue family.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_gpu_desc_init(desc: *mut AshfxGpuDesc, size: usize) -> AshfxStatus {
    init(desc, size, Default::default())
}

/// Borrows a device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_gpu_create(
    desc: *const AshfxGpuDesc,
    gpu: Option<&mut MaybeUninit<*mut AshfxGpu>>,
) -> AshfxStatus {
    create(gpu, || {
        let desc = read(desc)?;
        let mut allocator: Option<Arc<dyn Allocator>> = None;
        if !desc.allocator.is_null() {
            allocator = Some(Arc::new(Callbacks::new(read(desc.allocator)?)?));
        }
        let gpu = Gpu::from_raw(&RawGpuDesc {
            get_instance_proc_addr: given(desc.get_instance_proc_addr, "get_instance_proc_addr")?,
            instance: desc.instance,
            physical_device: desc.physical_device,
            device: desc.device,
            queue_family: desc.queue_family,
            api_version: desc.api_version,
            enabled: desc.enabled_features.as_ref().map_or(Features::default(), |&all| all.into()),
            debug_utils: desc.debug_utils != 0,
            allocator,
            pipeline_cache: desc.pipeline_cache,
        })?;
        Ok(gpu.into())
    })
}

/// For a program whose Rust side already has the device, and whose C side makes effects on it.
impl From<Gpu> for AshfxGpu {
    fn from(gpu: Gpu) -> Self {
        let (idle, timer_names, timings) = Default::default();
        Self { shared: Arc::new(Shared { gpu, idle, timer_names, timings }) }
    }
}

pub(super) fn gpu_of(gpu: Option<&AshfxGpu>) -> crate::Result<&Gpu> {
    Ok(&given(gpu, "gpu")?.shared.gpu)
}

/// Frees all that is left. The device is idle, and ashfx records no more on it. If something that
/// was made from `gpu` is still alive, this fails and keeps `gpu`: destroy that, and call again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_gpu_destroy(gpu: *mut AshfxGpu) -> AshfxStatus {
    guard(|| {
        let Some(AshfxGpu { shared }) = gpu.as_ref() else { return Ok(()) };
        ensure!(Arc::strong_count(shared) == 1, "a frame has not ended");
        lock(&shared.idle).clear();
        shared.gpu.destroy()?;
        drop(Box::from_raw(gpu));
        Ok(())
    })
}

/// Reports that the device has finished every frame up to and including `number`, as
/// `ashfx_frame_begin` also does. Scores, saves and timings of those frames can then be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_gpu_finish(gpu: Option<&AshfxGpu>, number: u64) -> AshfxStatus {
    guard(|| gpu_of(gpu).map(|gpu| gpu.finish(number)))
}

/// The device memory that ashfx holds, including what waits to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_gpu_allocated_bytes(
    gpu: Option<&AshfxGpu>,
    bytes: Option<&mut MaybeUninit<u64>>,
) -> AshfxStatus {
    give(bytes, || Ok(gpu_of(gpu)?.allocated_bytes()))
}

/// How long the device took over a part of a finished frame.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxTiming {
    /// The frame's number.
    pub frame: u64,
    /// `"ink"`, `"scratch"`, or a name from `ashfx_frame_start_timer`. It lasts as long as the gpu.
    pub name: *const c_char,
    /// The time, summed over the frame's timers of that name.
    pub milliseconds: f64,
}

// SAFETY: the name is never written.
unsafe impl Send for AshfxTiming {}

/// Switches timers on or off for frames prepared from now on. They start off, and cannot be on if
/// the queue has no timestamps.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_gpu_set_timing(gpu: Option<&AshfxGpu>, on: vk::Bool32) -> AshfxStatus {
    guard(|| match gpu_of(gpu)?.set_timing(on != 0) == (on != 0) {
        true => Ok(()),
        false => Err(crate::Error::Unsupported("the queue has no timestamps".into())),
    })
}

/// Removes and returns up to `capacity` timings of the frames most recently reported finished, and
/// says how many in `count`. Call it again while that equals `capacity`. It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_gpu_take_timings(
    gpu: Option<&AshfxGpu>,
    timings: *mut AshfxTiming,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> AshfxStatus {
    give(count, || {
        let device = &given(gpu, "gpu")?.shared;
        check_span(timings, capacity, size_of::<AshfxTiming>(), "timings")?;
        let (mut waiting, mut is_stale) = (lock(&device.timings), true);
        device.gpu.take_timings(|timing| {
            if std::mem::take(&mut is_stale) {
                waiting.clear();
            }
            let name = device.keep_name(timing.name).as_ptr().cast();
            waiting.push(AshfxTiming { frame: timing.frame, name, milliseconds: timing.ms });
        });
        let count = waiting.len().min(capacity);
        waiting.drain(..count).enumerate().for_each(|(at, timing)| timings.add(at).write(timing));
        Ok(count)
    })
}
