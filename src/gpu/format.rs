//! Checks of the formats and layouts that a host names. From C, they can be any number.

use std::ops::RangeInclusive;

use ash::vk::{self, Format};

use super::Gpu;
use crate::error::ensure;
use crate::{Error, Result};

const CORE_FORMATS: RangeInclusive<i32> = 1..=Format::ASTC_12X12_SRGB_BLOCK.as_raw();
/// Each extension has a thousand values from a billion up, and there are far fewer than 10,000 extensions.
const EXTENSION_FORMATS: RangeInclusive<i32> = 1_000_000_000..=1_010_000_000;

pub(crate) fn check_format(name: &str, format: Format) -> Result<()> {
    let number = format.as_raw();
    ensure!(format != Format::UNDEFINED, "{name} is undefined");
    let is_known = CORE_FORMATS.contains(&number) || EXTENSION_FORMATS.contains(&number);
    ensure!(is_known, "{name} is {number}, which is no VkFormat");
    Ok(())
}

/// As [`check_format`], and fails unless the device has `features` for the format.
pub(super) fn check_features(
    gpu: &Gpu,
    name: &str,
    format: Format,
    features: vk::FormatFeatureFlags,
) -> Result<()> {
    check_format(name, format)?;
    match gpu.supports(format, features) {
        true => Ok(()),
        false => Err(Error::Unsupported(format!("{name} is {format:?}, which lacks {features:?}"))),
    }
}

pub(crate) fn check_sampled_layout(name: &str, layout: vk::ImageLayout) -> Result<()> {
    use vk::ImageLayout as L;
    let can_sample = matches!(
        layout,
        L::GENERAL
            | L::SHADER_READ_ONLY_OPTIMAL
            | L::READ_ONLY_OPTIMAL
            | L::DEPTH_READ_ONLY_OPTIMAL
            | L::DEPTH_STENCIL_READ_ONLY_OPTIMAL
            | L::DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL
            | L::ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT
            | L::SHARED_PRESENT_KHR
    );
    ensure!(can_sample, "{name} is {layout:?}, in which an image cannot be sampled");
    Ok(())
}

/// Whether it is a color format of integers that shaders do not see as floats.
pub(super) fn is_integer(format: Format) -> bool {
    // Vulkan has no query for this, but every such format has `UINT` or `SINT` in its name.
    aspects(format) == vk::ImageAspectFlags::COLOR && format!("{format:?}").contains("INT")
}

pub(super) fn aspects(format: vk::Format) -> vk::ImageAspectFlags {
    use vk::{Format as F, ImageAspectFlags as A};
    match format {
        F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => A::DEPTH,
        F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => {
            A::DEPTH | A::STENCIL
        }
        F::S8_UINT => A::STENCIL,
        _ => A::COLOR,
    }
}
