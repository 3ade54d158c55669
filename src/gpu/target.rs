//! The host's pass, as pipelines need to know it.

use ash::vk;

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
        color_formats: Vec<vk::Format>,
        /// The format of the depth attachment.
        depth_format: vk::Format,
        /// The format of the stencil attachment, or `UNDEFINED`.
        stencil_format: vk::Format,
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
