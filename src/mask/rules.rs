//! What a target and its device allow a plan to use.

use glam::DVec4;

use super::{CAP_STENCIL_BITS, Mode};
use crate::view::Camera;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub(super) struct Rules {
    pub mode: Mode,
    pub samples: u32,
    pub stencil_bits: u8,
    pub clip_distances: bool,
    /// How many pixels the edge of a scissor can be off.
    pub scissor_margin: i32,
    /// The rasterizer's `subPixelPrecisionBits`.
    pub subpixel_bits: u32,
}

impl Rules {
    /// How far the rasterizer can misplace a surface, in pixels: two cells of its subpixel grid.
    pub fn slack_pixels(&self) -> f64 {
        2.0 / f64::from(self.subpixel_bits).exp2()
    }

    /// Added to a plane with a unit normal, this moves it back by `slack_pixels` at every distance.
    pub fn slack(&self, camera: &Camera) -> DVec4 {
        camera.pixel_size() * self.slack_pixels()
    }

    /// Fails if no stencil bit is granted. The message names the `task`, and what to do `otherwise`.
    pub fn need_mark(&self, task: &str, otherwise: &str) -> Result<()> {
        if self.stencil_bits != 0 {
            return Ok(());
        }
        let cause =
            format!("{task} needs one stencil bit, and none is granted: grant one, or {otherwise}");
        Err(Error::Unsupported(cause))
    }

    /// Fails if too few stencil bits are granted for a cap to count in.
    pub fn need_counter(&self) -> Result<()> {
        let granted = self.stencil_bits;
        if granted.trailing_ones() >= CAP_STENCIL_BITS {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "caps need the low {CAP_STENCIL_BITS} stencil bits ({:#04x}), but the target grants {granted:#04x}",
            (1 << CAP_STENCIL_BITS) - 1
        )))
    }
}
