//! `ashfx devices`.

use anyhow::Result;
use ash::vk::{self, PhysicalDeviceType as Kind};
use ashfx::host::Host;

use crate::cli::Device;
use crate::{driver, say};

pub fn run(device: &Device) -> Result<()> {
    let host = driver::host(&device.host_desc())?;
    for (index, info) in Host::devices()?.iter().enumerate() {
        let kind = match info.kind {
            Kind::DISCRETE_GPU => "discrete GPU",
            Kind::INTEGRATED_GPU => "integrated GPU",
            Kind::VIRTUAL_GPU => "virtual GPU",
            Kind::CPU => "software",
            _ => "other",
        };
        let (major, minor) =
            (vk::api_version_major(info.api_version), vk::api_version_minor(info.api_version));
        say(format_args!("{index}: {} ({kind}, Vulkan {major}.{minor})", info.name));
    }
    say(format_args!("Selected: {}", host.info().name));
    Ok(host.close()?)
}
