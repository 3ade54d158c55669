//! The optional device features that ashfx can use.

use ash::vk;

/// Optional device features. ashfx needs none of them, and `Features::default()` has none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// `shaderClipDistance`: plane cuts and the content of panels keep early depth tests, and shade
    /// nothing that is hidden.
    pub clip_distance: bool,
    /// `independentBlend`: the built-in material can draw in a pass with several color attachments.
    pub independent_blend: bool,
}

impl From<vk::PhysicalDeviceFeatures> for Features {
    /// Picks out the features that ashfx can use. Pass what the device supports to learn what is worth
    /// enabling, or what you enabled to fill [`GpuDesc::enabled`](super::GpuDesc::enabled).
    fn from(features: vk::PhysicalDeviceFeatures) -> Self {
        Self {
            clip_distance: features.shader_clip_distance == vk::TRUE,
            independent_blend: features.independent_blend == vk::TRUE,
        }
    }
}

impl Features {
    /// Adds these features to those that a host will enable.
    pub fn add_to(self, mut features: vk::PhysicalDeviceFeatures) -> vk::PhysicalDeviceFeatures {
        features.shader_clip_distance |= vk::Bool32::from(self.clip_distance);
        features.independent_blend |= vk::Bool32::from(self.independent_blend);
        features
    }
}
