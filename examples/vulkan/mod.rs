//! What any renderer in plain ash already has: a device, memory, passes and frames in flight.
//!
//! Both examples start from it. Nothing here knows of ashfx.

mod frames;
mod memory;
mod pass;

use std::cell::RefCell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

pub use frames::{FRAMES_IN_FLIGHT, Frames, Recording};
pub use memory::{Buffer, Image};
pub use pass::{Pass, Start};

/// A Vulkan 1.1 device with no optional feature, and its one queue.
pub struct Vulkan {
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// The family of a queue for graphics and compute.
    pub queue_family: u32,
    /// Where all memory comes from.
    pub allocator: Arc<Mutex<Allocator>>,
    /// Destroys what was made, newest first.
    cleanup: RefCell<Vec<Cleanup>>,
}

type Cleanup = Box<dyn FnOnce(&Vulkan)>;
type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

impl Vulkan {
    /// Makes a device, lends it to `work`, and destroys it. A leak is an error, and so is any
    /// message from the validation layer, which `validate` turns on with synchronization checks.
    pub fn run<T>(validate: bool, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let messages = AtomicU32::new(0);
        // SAFETY: each object is destroyed after what was made from it, and before `messages`.
        let result = unsafe {
            let entry = ash::Entry::load().context("no Vulkan loader is installed")?;
            let instance = create_instance(&entry, validate)?;
            let debug_utils = ext::debug_utils::Instance::new(&entry, &instance);
            let listen = || debug_utils.create_debug_utils_messenger(&listener(&messages), None);
            let messenger = validate.then(listen).transpose()?;

            let vulkan = Self::new(&instance)?;
            let result = work(&vulkan);
            let closed = vulkan.close();

            messenger.inspect(|&raw| debug_utils.destroy_debug_utils_messenger(raw, None));
            instance.destroy_instance(None);
            result.and_then(|value| closed.map(|()| value))
        };
        let messages = messages.into_inner();
        ensure!(messages == 0, "the validation layer sent {messages} messages");
        result
    }

    /// Takes the result of a `create_*` call, and destroys the object along with the device.
    pub fn own<H: Copy + 'static>(&self, made: VkResult<H>, destroy: Destroy<H>) -> Result<H> {
        let handle = made?;
        // SAFETY: `close` runs this on an idle device, after destroying all that is newer.
        self.defer(move |vulkan| unsafe { destroy(&vulkan.device, handle, None) });
        Ok(handle)
    }

    fn defer(&self, cleanup: impl FnOnce(&Self) + 'static) {
        self.cleanup.borrow_mut().push(Box::new(cleanup));
    }

    unsafe fn new(instance: &ash::Instance) -> Result<Self> {
        let work = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        // SAFETY: the instance is valid, and the descriptions are complete.
        unsafe {
            let with_queue = |physical_device| {
                let families =
                    instance.get_physical_device_queue_family_properties(physical_device);
                let family = families.iter().position(|f| f.queue_flags.contains(work))?;
                Some((physical_device, family as u32))
            };
            let (physical_device, queue_family) = (instance.enumerate_physical_devices()?)
                .into_iter()
                .find_map(with_queue)
                .context("no Vulkan device can draw")?;

            // A driver such as MoltenVK offers this extension, and must then be given it.
            let subset = khr::portability_subset::NAME;
            let offered = instance.enumerate_device_extension_properties(physical_device)?;
            let portable = offered.iter().any(|e| e.extension_name_as_c_str() == Ok(subset));
            let extensions = Vec::from_iter(portable.then_some(subset.as_ptr()));
            let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family);
            let queues = [queue.queue_priorities(&[1.0])];
            let mut info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let mut samplers = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default()
                .mutable_comparison_samplers(true);
            if portable {
                info = info.push_next(&mut samplers);
            }
            let device = instance.create_device(physical_device, &info, None)?;
            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.clone(),
                device: device.clone(),
                physical_device,
                debug_settings: Default::default(),
                buffer_device_address: false,
                allocation_sizes: Default::default(),
            })?;
            Ok(Self {
                instance: instance.clone(),
                physical_device,
                device,
                queue_family,
                allocator: Arc::new(Mutex::new(allocator)),
                cleanup: RefCell::default(),
            })
        }
    }

    unsafe fn close(self) -> Result<()> {
        // SAFETY: the device is used by this thread alone.
        unsafe { self.device.device_wait_idle() }?;
        self.cleanup.take().into_iter().rev().for_each(|cleanup| cleanup(&self));
        let allocator = Arc::into_inner(self.allocator).context("the allocator is still in use")?;
        let leaks = allocator.into_inner()?.generate_report().allocations;
        // SAFETY: the allocator and every object are gone.
        unsafe { self.device.destroy_device(None) };
        ensure!(leaks.is_empty(), "allocations leaked: {leaks:?}");
        Ok(())
    }
}

unsafe fn create_instance(entry: &ash::Entry, validate: bool) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    let mut extensions = Vec::new();
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let mut checks = vk::ValidationFeaturesEXT::default()
        .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
    if validate {
        extensions.extend([ext::debug_utils::NAME, ext::validation_features::NAME]);
        info = info.enabled_layer_names(&layers).push_next(&mut checks);
    }
    if cfg!(target_vendor = "apple") {
        extensions.push(khr::portability_enumeration::NAME);
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }
    let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    // SAFETY: the description is complete.
    let instance =
        unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
    instance.context("a Vulkan 1.1 driver, or the validation layer, is missing")
}

/// Prints the validation layer's warnings and errors, and counts them in `messages`.
fn listener(messages: &AtomicU32) -> vk::DebugUtilsMessengerCreateInfoEXT<'_> {
    use vk::{
        DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind,
    };

    unsafe extern "system" fn print(
        _: Severity,
        _: Kind,
        data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
        messages: *mut c_void,
    ) -> vk::Bool32 {
        // SAFETY: the layer passes valid data, and the pointer that it was given.
        unsafe {
            eprintln!("{}", (*data).message_as_c_str().unwrap_or_default().to_string_lossy());
            AtomicU32::from_ptr(messages.cast()).fetch_add(1, Ordering::Relaxed);
        }
        vk::FALSE
    }

    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(Kind::VALIDATION)
        .pfn_user_callback(Some(print))
        .user_data(messages.as_ptr().cast())
}
