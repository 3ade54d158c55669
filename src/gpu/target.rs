//! The host's pass, as pipelines need to know it.

use ash::vk::{self, Format, FormatFeatureFlags as Features, ImageAspectFlags as Aspects};

use super::Gpu;
use super::format::{aspects, check_features, check_format, is_integer};
use crate::error::ensure;
use crate::{Error, Result};

/// The pass that a pipeline draws in.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {
    /// A subpass of a render pass, which outlives whatever is made for it.
    RenderPass {
        /// The render pass.
        render_pass: vk::RenderPass,
        /// The index of the subpass.
        subpass: u32,
        /// How many color attachments the subpass has.
        color_attachments: u32,
    },
    /// Dynamic rendering, which the host has enabled.
    Dynamic {
        /// The format of each color attachment.
        color_formats: Vec<Format>,
        /// The format of the depth attachment.
        depth_format: Format,
        /// The format of the stencil attachment, or `UNDEFINED`.
        stencil_format: Format,
    },
}

impl Pass {
    /// How many color attachments the pass has.
    pub fn color_attachments(&self) -> u32 {
        match self {
            Self::RenderPass { color_attachments, .. } => *color_attachments,
            Self::Dynamic { color_formats, .. } => color_formats.len() as u32,
        }
    }
}

/// Which end of the depth range is near.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DepthOrder {
    /// Near is 0 and far is 1.
    #[default]
    Normal,
    /// Near is 1 and far is 0.
    Reversed,
}

impl DepthOrder {
    /// The depth of the far plane, which a depth attachment is cleared to.
    pub fn far(self) -> f32 {
        match self {
            Self::Normal => 1.0,
            Self::Reversed => 0.0,
        }
    }

    /// The test that passes what is nearer than the stored depth.
    pub fn nearer(self) -> vk::CompareOp {
        match self {
            Self::Normal => vk::CompareOp::LESS,
            Self::Reversed => vk::CompareOp::GREATER,
        }
    }

    /// The test that passes what is nearer than the stored depth, or as near.
    pub fn nearer_or_equal(self) -> vk::CompareOp {
        match self {
            Self::Normal => vk::CompareOp::LESS_OR_EQUAL,
            Self::Reversed => vk::CompareOp::GREATER_OR_EQUAL,
        }
    }
}

/// How color values are encoded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Proportional to light.
    #[default]
    Linear,
    /// By the sRGB transfer function.
    Srgb,
}

/// Where ashfx draws: the host's pass, and its conventions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// The pass. It has a depth attachment.
    pub pass: Pass,
    /// The sample count of its attachments.
    pub samples: vk::SampleCountFlags,
    /// Which end of the depth range is near.
    pub depth: DepthOrder,
    /// What fragment shaders write: `Linear` for `_SRGB` and float formats, `Srgb` for a `_UNORM`
    /// format that is displayed as it is.
    pub encoding: Encoding,
    /// The stencil bits that ashfx may use; 0 if there is no stencil attachment. They are zero when
    /// ashfx starts to draw, and it leaves them zero.
    pub stencil_bits: u8,
}

impl Target {
    /// Fails if the device can have no such pass. What a render pass holds cannot be checked.
    pub(crate) fn check(&self, gpu: &Gpu) -> Result<()> {
        let (limits, samples) = (gpu.limits(), self.samples.as_raw());
        ensure!(samples.is_power_of_two(), "the target's sample count is not one count");
        if !limits.framebuffer_depth_sample_counts.contains(self.samples) {
            return Err(Error::Unsupported(format!(
                "the device has no depth with {samples} samples"
            )));
        }
        let (colors, most) = (self.pass.color_attachments(), limits.max_color_attachments);
        Error::check_limit("the number of color attachments", colors.into(), most.into())?;

        let Pass::Dynamic { ref color_formats, depth_format, stencil_format } = self.pass else {
            return Ok(());
        };
        for &format in color_formats.iter().filter(|&&format| format != Format::UNDEFINED) {
            check_features(gpu, "a color format", format, Features::COLOR_ATTACHMENT)?;
        }
        check_features(gpu, "the depth format", depth_format, Features::DEPTH_STENCIL_ATTACHMENT)?;
        let has = |aspect| aspects(depth_format).contains(aspect);
        ensure!(has(Aspects::DEPTH), "the depth format {depth_format:?} has no depth");
        if stencil_format == Format::UNDEFINED {
            ensure!(
                self.stencil_bits == 0,
                "the target grants stencil bits, but has no stencil format"
            );
        } else {
            ensure!(
                stencil_format == depth_format && has(Aspects::STENCIL),
                "the stencil format is {stencil_format:?} and the depth format {depth_format:?}: \
                 they must be one format that has both"
            );
        }
        Ok(())
    }

    /// Fails if the first color attachment is known to be unused, or to hold integers.
    pub(crate) fn check_float_color(&self) -> Result<()> {
        if let Pass::Dynamic { color_formats, .. } = &self.pass
            && let Some(&format) = color_formats.first()
        {
            check_format("the first color format", format)?;
            ensure!(!is_integer(format), "colors cannot be drawn to the integer format {format:?}");
        }
        Ok(())
    }
}
