//! Which devices can run ashfx, and which of them to use.

use ash::vk;

use super::instance::Instance;
use super::loader::DRIVER_REMEDY;
use crate::{Error, Result};

/// A device that can run ashfx.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name that its driver gives.
    pub name: String,
    /// Its kind. `CPU` is a software device.
    pub kind: vk::PhysicalDeviceType,
    /// The newest Vulkan version that it supports.
    pub api_version: u32,
    /// The handle, valid while the host that listed it lives.
    pub physical_device: vk::PhysicalDevice,
    /// The family of a queue for graphics and compute.
    pub queue_family: u32,
}

/// Whether a queue family of a device can present to the display.
pub(super) type CanPresent<'a> =
    dyn Fn(&ash::Entry, &ash::Instance, vk::PhysicalDevice, u32) -> bool + 'a;

pub(super) fn list(instance: &Instance) -> Result<Vec<DeviceInfo>> {
    let raw = &instance.raw;
    // SAFETY: these only list what the instance offers.
    let handles = unsafe { raw.enumerate_physical_devices() }.unwrap_or_default();
    let describe = |physical_device| {
        // SAFETY: as above.
        let (properties, families) = unsafe {
            (
                raw.get_physical_device_properties(physical_device),
                raw.get_physical_device_queue_family_properties(physical_device),
            )
        };
        let work = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        Some(DeviceInfo {
            name: properties.device_name_as_c_str().ok()?.to_string_lossy().into_owned(),
            kind: properties.device_type,
            api_version: Some(properties.api_version).filter(|&v| v >= vk::API_VERSION_1_1)?,
            physical_device,
            queue_family: families.iter().position(|f| f.queue_flags.contains(work))? as u32,
        })
    };
    let devices: Vec<_> = handles.into_iter().filter_map(describe).collect();
    if devices.is_empty() {
        return Err(Error::Unsupported(format!("no Vulkan 1.1 device was found. {DRIVER_REMEDY}")));
    }
    Ok(devices)
}

/// The device whose index or part of whose name is `wanted`, or else one of the fastest kind. It fails
/// if that device cannot present.
pub(super) fn choose(
    devices: &[DeviceInfo],
    wanted: Option<&str>,
    presents: impl Fn(&DeviceInfo) -> bool,
) -> Result<DeviceInfo> {
    use vk::PhysicalDeviceType as Kind;
    let fastest_first = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::OTHER];
    let rank = |kind| fastest_first.iter().position(|&k| k == kind).unwrap_or(usize::MAX);
    let chosen = match wanted {
        None => devices.iter().min_by_key(|device| (!presents(device), rank(device.kind))),
        Some(wanted) => match wanted.parse::<usize>() {
            Ok(index) if index < devices.len().max(10) => devices.get(index),
            _ => devices.iter().find(|d| d.name.to_lowercase().contains(&wanted.to_lowercase())),
        },
    };
    let chosen = chosen.ok_or_else(|| {
        let names = devices.iter().enumerate().map(|(i, device)| format!("{i}: {}", device.name));
        let (wanted, names) = (wanted.unwrap_or_default(), names.collect::<Vec<_>>().join("; "));
        Error::Invalid(format!("no device matches \"{wanted}\". The devices are {names}"))
    })?;
    if !presents(chosen) {
        return Err(Error::Unsupported(format!("{} cannot present to this display", chosen.name)));
    }
    Ok(chosen.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_that_cannot_present_is_passed_over() {
        use vk::PhysicalDeviceType as Kind;
        let kinds =
            [("soft", Kind::CPU), ("server", Kind::DISCRETE_GPU), ("desk", Kind::INTEGRATED_GPU)];
        let devices = kinds.map(|(name, kind)| DeviceInfo {
            name: name.into(),
            kind,
            api_version: vk::API_VERSION_1_1,
            physical_device: vk::PhysicalDevice::null(),
            queue_family: 0,
        });
        let presents = |device: &DeviceInfo| device.name != "server";
        assert_eq!(choose(&devices, None, |_| true).unwrap().name, "server");
        assert_eq!(choose(&devices, None, presents).unwrap().name, "desk");
        let refusal = choose(&devices, Some("server"), presents).unwrap_err().to_string();
        assert!(refusal.contains("server cannot present"), "{refusal}");
    }
}
