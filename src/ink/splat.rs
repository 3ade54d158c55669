//! What a host throws at an ink.

use glam::{Mat4, Vec3};

use super::TEAMS;
use crate::Result;
use crate::canvas::{AreaScale, Bitmap};
use crate::error::{check_non_negative, ensure};

/// One splash of ink. Positions, directions and radii are in world space.
///
/// Its amount is 1 within `inner` and falls linearly to 0 at `outer`. A surface keeps the greatest
/// amount that it has received, and takes the splat's color and team where the splat alone would
/// show, or where it raises the amount.
#[derive(Debug, Clone, PartialEq)]
pub struct Splat {
    /// The middle.
    pub center: Vec3,
    /// The radius of full amount.
    pub inner: f32,
    /// The radius beyond which no ink shows. Ragged edges and droplets lie between the two.
    pub outer: f32,
    /// Linear RGB, stored as 8-bit sRGB.
    pub color: Vec3,
    /// Who scores it: below [`TEAMS`].
    pub team: u8,
    /// The way that the ink travels. With one, surfaces that face away stay clean.
    pub direction: Option<Vec3>,
    /// Whether ink needs a clear line from the center, lifted a little back along the direction.
    /// If not, it floods all that it touches. By default it is blocked if it has a direction.
    pub blocked: Option<bool>,
    /// How far past its edge ink runs down the surface, as [time passes](crate::canvas::Canvas::advance).
    /// Down is -Y.
    pub drip: f32,
    /// What the radii are measured from.
    pub shape: SplatShape,
    /// Whether it takes ink away instead: a surface keeps at most 1 minus the splat's amount.
    pub erase: bool,
}

/// The form of a [`Splat`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum SplatShape {
    /// A ball around the center.
    #[default]
    Round,
    /// A line with round ends, which joins the center to an earlier point of a stroke.
    Stroke {
        /// The other end.
        from: Vec3,
    },
    /// An image of the amount, on a square of side `2 * outer` around the center. It is projected
    /// both ways along `normal`, and the radii are distances from its plane.
    Image {
        /// 255 is a full amount.
        bitmap: Bitmap,
        /// Points at whoever sees the image unmirrored.
        normal: Vec3,
        /// Roughly where its top lies.
        up: Vec3,
    },
}

impl Default for Splat {
    fn default() -> Self {
        Self {
            center: Vec3::ZERO,
            inner: 0.05,
            outer: 0.2,
            color: Vec3::new(1.0, 0.0, 0.22),
            team: 0,
            direction: None,
            blocked: None,
            drip: 0.0,
            shape: SplatShape::Round,
            erase: false,
        }
    }
}

impl Splat {
    pub(crate) fn check(&self) -> Result<()> {
        let Self { center, inner, outer, color, team, direction, .. } = *self;
        ensure!(center.is_finite(), "the splat's center is not finite");
        ensure!(inner.is_finite(), "the splat's inner radius is not finite");
        ensure!(outer.is_finite(), "the splat's outer radius is not finite");
        ensure!(color.is_finite(), "the splat's color is not finite");
        ensure!(inner >= 0.0, "the splat's inner radius is negative");
        ensure!(
            inner <= outer,
            "the splat's inner radius, {inner}, is past its outer radius, {outer}"
        );
        check_non_negative("the splat's drip", self.drip)?;
        ensure!(outer > 0.0, "the splat's outer radius is zero");
        ensure!(
            usize::from(team) < TEAMS,
            "the splat's team is {team}, outside 0 to {}",
            TEAMS - 1
        );
        direction.map_or(Ok(()), |direction| check_direction("direction", direction))?;
        match self.shape {
            SplatShape::Round => {}
            SplatShape::Stroke { from } => {
                ensure!(from.is_finite(), "the start of the splat's stroke is not finite");
            }
            SplatShape::Image { normal, up, .. } => {
                check_direction("normal", normal)?;
                check_direction("up direction", up)?;
            }
        }
        Ok(())
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.blocked.unwrap_or(self.direction.is_some())
    }

    /// Its direction as the normals of an object see it: a unit vector, or zero if it has none.
    pub(super) fn direction_in(&self, world_from_object: Mat4) -> Vec3 {
        self.direction.map_or(Vec3::ZERO, |direction| {
            let in_object =
                AreaScale::cofactors(world_from_object).transpose_mul_vec3(direction.as_dvec3());
            in_object.normalize_or_zero().as_vec3()
        })
    }

    /// Where its line to the center starts. Only a stroke has one of any length.
    pub(super) fn start(&self) -> Vec3 {
        if let SplatShape::Stroke { from } = self.shape { from } else { self.center }
    }

    /// How far from that line it reaches. An image fills a cube.
    pub(super) fn extent(&self) -> f32 {
        self.outer * if self.bitmap().is_some() { 3f32.sqrt() } else { 1.0 }
    }

    pub(super) fn bitmap(&self) -> Option<&Bitmap> {
        if let SplatShape::Image { bitmap, .. } = &self.shape { Some(bitmap) } else { None }
    }
}

fn check_direction(name: &str, direction: Vec3) -> Result<()> {
    ensure!(direction.is_finite(), "the splat's {name} is not finite");
    ensure!(direction != Vec3::ZERO, "the splat's {name} is zero");
    Ok(())
}
