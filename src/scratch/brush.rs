//! What a host rubs a cover with.

use glam::Vec3;

use crate::Result;
use crate::canvas::Bitmap;
use crate::error::{check_fraction, check_non_negative, ensure};

/// What rubs a cover.
#[derive(Debug, Clone, PartialEq)]
pub struct Brush {
    /// The radius at full pressure, in world units.
    pub radius: f32,
    /// The fraction of the radius over which the brush fades out, from 0 (hard) to 1.
    pub softness: f32,
    /// A shape to print along the line in place of the disc, on a square of side `2 * radius`, with
    /// its top towards the object's +Y. 255 is a whole wipe.
    pub image: Option<Bitmap>,
    /// Whether it puts a wipe's worth of the cover back instead.
    pub restores: bool,
    /// Makes it a jet: while its pointer is down, each second counts as this many further wipes where
    /// the pointer is, as [time passes](crate::canvas::Canvas::advance).
    pub rate: f32,
}

impl Default for Brush {
    fn default() -> Self {
        Self { radius: 0.05, softness: 0.0, image: None, restores: false, rate: 0.0 }
    }
}

/// Where a pointer is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Touch {
    /// Any number that tells this pointer from the others that are down.
    pub pointer: u64,
    /// A point on the surface, in world space.
    pub point: Vec3,
    /// Scales the brush's radius, from 0 to 1.
    pub pressure: f32,
}

impl From<Vec3> for Touch {
    /// Pointer 0, at full pressure.
    fn from(point: Vec3) -> Self {
        Self { pointer: 0, point, pressure: 1.0 }
    }
}

pub(super) fn check(touch: Touch, brush: &Brush) -> Result<()> {
    ensure!(touch.point.is_finite(), "the stroke's point is not finite");
    ensure!(brush.radius.is_finite(), "the brush's radius is not finite");
    ensure!(brush.radius > 0.0, "the brush's radius is not above zero");
    check_non_negative("the brush's rate", brush.rate)?;
    check_fraction("the stroke's pressure", touch.pressure)?;
    check_fraction("the brush's softness", brush.softness)
}
