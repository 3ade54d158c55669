//! Workarounds for single drivers. All other code is written for GPUs.

use ash::vk;

/// The workarounds that one device needs. `Quirks::default()` has none, as for a conformant GPU.
///
/// Each flag names its driver, the symptom and the remedy.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quirks {
    /// SwiftShader applies clip distances by the pixel and not by the sample, and ignores them in a
    /// pipeline with no fragment stage. Cuts are made in the fragment stage instead.
    pub avoid_clip_distances: bool,
    /// With several samples, lavapipe 22.3 puts the edge of a scissor up to a pixel off, by a
    /// different amount for each triangle. A scissor that must contain another one is made wider.
    pub widen_scissors: bool,
    /// lavapipe 22.3 divides a `centroid` varying by the w of the pixel's center, not by that of the
    /// centroid. The built-in material interpolates a 1 as well, and divides by that.
    pub correct_centroids: bool,
    /// lavapipe reads all of a block of 2 by 2 pixels from the mip level that the first one asks for.
    /// Ink, which filters its texels itself, chooses one level for the whole block.
    pub mip_level_per_block: bool,
    /// For speed. SwiftShader runs the code that a specialization constant switches off. The values
    /// are written into the module as plain constants.
    pub freeze_specialization: bool,
    /// For speed. A software device runs both sides of a branch, but does leave a loop early. The
    /// loops over a shadow's cascades and taps, which a GPU unrolls, get bounds that are not constant.
    pub keep_loops: bool,
    /// For speed. lavapipe prepares every input of a fragment stage for each triangle, even one that only
    /// switched-off code reads. The built-in material takes those reads out of its modules.
    pub drop_unread_inputs: bool,
}

impl Quirks {
    /// The workarounds for a device.
    pub fn of(device: &vk::PhysicalDeviceProperties) -> Self {
        let is_software = device.device_type == vk::PhysicalDeviceType::CPU;
        let is_lavapipe = is_software && device.vendor_id == vk::VendorId::MESA.as_raw() as u32;
        let is_swiftshader = (device.vendor_id, device.device_id) == (0x1ae0, 0xc0de);
        Self {
            avoid_clip_distances: is_swiftshader,
            widen_scissors: is_lavapipe,
            correct_centroids: is_lavapipe,
            mip_level_per_block: is_lavapipe,
            freeze_specialization: is_software && is_swiftshader,
            keep_loops: is_software,
            drop_unread_inputs: is_lavapipe,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_gpu_has_a_quirk() {
        for vendor_id in [0x1002, 0x10de, 0x8086, 0x106b] {
            let device_type = vk::PhysicalDeviceType::DISCRETE_GPU;
            let gpu = vk::PhysicalDeviceProperties { vendor_id, device_type, ..Default::default() };
            assert_eq!(Quirks::of(&gpu), Quirks::default());
        }
    }
}
