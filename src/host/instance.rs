//! The loader, the instance, and the validation layer's messages.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};

use super::loader::{self, DRIVER_REMEDY, LAYER_REMEDY};
use crate::gpu::lock;
use crate::{Error, Result};

const VALIDATION: &CStr = c"VK_LAYER_KHRONOS_validation";
/// The layer's advice that a vertex stage writes more than the fragment stage reads. That is valid, and
/// is bound to happen where a host pairs its own vertex stage with `Masks::depth_spirv`.
const UNREAD_OUTPUT: &str = "Shader-OutputNotConsumed";
/// The built-in material's pipelines have names that start with this. For them the advice counts as a fault.
const OWN_MATERIAL: &str = "ashfx surface";

pub(super) type Messages = Arc<Mutex<Vec<String>>>;

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub debug_utils: bool,
    pub messages: Messages,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
}

impl Instance {
    pub fn new(api_version: u32, validate: bool, extensions: &[&CStr]) -> Result<Self> {
        let no_driver = |cause: &dyn std::fmt::Display| {
            Error::Unsupported(format!(
                "no Vulkan driver could be loaded ({cause}). {DRIVER_REMEDY}"
            ))
        };
        let entry = loader::load().map_err(|error| no_driver(&error))?;
        // SAFETY: these only list what the loader offers.
        let (offered, layers) = unsafe {
            (
                entry.enumerate_instance_extension_properties(None).unwrap_or_default(),
                entry.enumerate_instance_layer_properties().unwrap_or_default(),
            )
        };
        if validate && !layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION)) {
            return Err(Error::Unsupported(format!(
                "the Vulkan validation layer is missing. {LAYER_REMEDY}"
            )));
        }
        let offers = |name| offered.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        if let Some(name) = extensions.iter().find(|&&name| !offers(name)) {
            let cause = format!("no Vulkan driver offers {name:?}, which the window needs");
            return Err(Error::Unsupported(format!("{cause}. {DRIVER_REMEDY}")));
        }
        let debug_utils = validate || offers(ext::debug_utils::NAME);
        // Without this, the loader hides drivers such as MoltenVK.
        let portability = offers(khr::portability_enumeration::NAME);
        let optional = [
            (ext::debug_utils::NAME, debug_utils),
            (ext::validation_features::NAME, validate),
            (khr::portability_enumeration::NAME, portability),
        ];
        let names = optional.iter().filter(|(_, on)| *on).map(|(name, _)| name).chain(extensions);
        let names: Vec<_> = names.map(|name| name.as_ptr()).collect();

        let application =
            vk::ApplicationInfo::default().engine_name(c"ashfx").api_version(api_version);
        let layer_names = [VALIDATION.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&[
            vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION,
        ]);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&names);
        if portability {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            info = info.enabled_layer_names(&layer_names).push_next(&mut checks);
        }
        // SAFETY: the description is complete.
        let raw =
            unsafe { entry.create_instance(&info, None) }.map_err(|error| no_driver(&error))?;
        let mut instance =
            Self { entry, raw, debug_utils, messages: Arc::default(), messenger: None };
        if validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&mut self) -> Result<()> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
        };
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(keep_message))
            .user_data(Arc::as_ptr(&self.messages).cast_mut().cast());
        let debug_utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, and the messages outlive the messenger.
        let messenger = unsafe { debug_utils.create_debug_utils_messenger(&info, None) };
        self.messenger = Some(messenger.map_err(|result| Error::vulkan("the messenger", result))?);
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the host destroys its device first.
        unsafe {
            if let Some(messenger) = self.messenger {
                let debug_utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
                debug_utils.destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn keep_message(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` gave it.
    let (id, text, messages) = unsafe {
        let messages = &*messages.cast::<Mutex<Vec<String>>>();
        ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), messages)
    };
    let [id, text] = [id, text].map(|text| text.unwrap_or_default().to_string_lossy());
    let is_warning = severity == vk::DebugUtilsMessageSeverityFlagsEXT::WARNING;
    if is_warning && id.ends_with(UNREAD_OUTPUT) && !text.contains(OWN_MATERIAL) {
        log::debug!("{text}");
        return vk::FALSE;
    }
    log::error!("{text}");
    let mut messages = lock(messages);
    // A fault that repeats every frame must not fill memory.
    if messages.len() < 16 {
        messages.push(text.into_owned());
    }
    vk::FALSE
}
