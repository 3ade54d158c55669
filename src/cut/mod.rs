//! Cuts: remove part of an object, and show its inside or cap it.
//!
//! [`mask`](crate::mask) draws the cut and its caps; `ashfx/cut.glsl` shades caps and edges.

mod contour;
mod params;
mod section;
mod segment;
mod volume;

use glam::{Quat, Vec3};

pub(crate) use contour::{CapBorder, Contour};
pub(crate) use params::CutParams;
pub(crate) use segment::Segment;
pub(crate) use volume::{CutVolume, Planes, Shape, Sphere};

use crate::Result;
use crate::error::{check_fraction, check_non_negative, ensure};
use crate::gpu::Texture;

/// The most planes that a cutter can have.
pub const MAX_PLANES: usize = 6;

/// What is removed from an object, and how the cut looks. Every field can change every frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Cut {
    /// The shape that cuts.
    pub cutter: Cutter,
    /// The space that the cutter is given in.
    pub space: Space,
    /// Keeps what the cutter would remove, and removes the rest.
    pub invert: bool,
    /// Closes the cut with a solid face. An open surface, which encloses nothing, shows its back faces.
    pub cap: Option<Cap>,
    /// A line or glow along the cut, and around its cap.
    pub edge: Option<Edge>,
}

/// The space of a cutter. Widths, spacings and texture sizes are world lengths in either.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// The object moves through the cutter, and the pattern of its cap stays upright.
    #[default]
    World,
    /// That of the mesh's positions. The cutter and the pattern of its cap move with the object. A
    /// sphere stays round, and keeps its volume, if the object is scaled unevenly.
    Object,
}

/// A shape that cuts.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Cutter {
    /// From 1 to [`MAX_PLANES`] planes.
    Planes {
        /// The planes.
        planes: Vec<Plane>,
        /// How they combine.
        remove: Remove,
    },
    /// Removes the inside of a box, with its faces.
    Box {
        /// The middle.
        center: Vec3,
        /// The length of each side.
        size: Vec3,
        /// The turn about the middle.
        rotation: Quat,
    },
    /// Removes the inside of a sphere.
    Sphere {
        /// The middle.
        center: Vec3,
        /// The radius.
        radius: f32,
    },
}

/// A plane that keeps itself and the side that its normal points to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    /// Any point on it.
    pub point: Vec3,
    /// The normal, of any length but zero.
    pub normal: Vec3,
}

/// How several planes combine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Remove {
    /// Remove what any plane removes: a section box.
    #[default]
    Any,
    /// Remove only what every plane removes: a wedge.
    All,
}

/// The solid face that closes a cut.
#[derive(Debug, Clone, PartialEq)]
pub struct Cap {
    /// The linear color.
    pub color: Vec3,
    /// For an assembly in the built-in material: a linear color for each of the material's parts, in
    /// place of `color`. Each shell is capped in the color of the part that has its first triangle.
    pub part_colors: Vec<Vec3>,
    /// An image that multiplies the color. A host's own cap shader samples its own at `AshfxCap.uv`.
    pub texture: Option<Texture>,
    /// The size of one repeat of the image, in world units.
    pub texture_size: f32,
    /// Parallel lines over both.
    pub hatch: Option<Hatch>,
}

/// The parallel lines of a section drawing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hatch {
    /// The lines' linear color.
    pub color: Vec3,
    /// The distance from line to line, in world units.
    pub spacing: f32,
    /// The fraction of that distance that a line covers, from 0 to 1.
    pub weight: f32,
    /// The lines' slant, in radians.
    pub angle: f32,
}

/// An unlit band on the surface along a cut. It goes on around the whole cap, and there makes up what
/// the band loses to perspective, so the line looks equally wide all around.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Edge {
    /// The linear color.
    pub color: Vec3,
    /// The width, in world units.
    pub width: f32,
    /// From 0, a crisp line, to 1, a glow that fades over the whole width.
    pub glow: f32,
}

impl Default for Cut {
    /// Removes everything with z above 0, and caps it.
    fn default() -> Self {
        let cutter = Cutter::plane(Vec3::ZERO, Vec3::NEG_Z);
        Self { cutter, space: Space::World, invert: false, cap: Some(Cap::default()), edge: None }
    }
}

impl Default for Cap {
    fn default() -> Self {
        Self {
            color: Vec3::new(0.85, 0.16, 0.08),
            part_colors: Vec::new(),
            texture: None,
            texture_size: 1.0,
            hatch: None,
        }
    }
}

impl Default for Hatch {
    fn default() -> Self {
        let angle = std::f32::consts::FRAC_PI_4;
        Self { color: Vec3::splat(0.02), spacing: 0.05, weight: 0.25, angle }
    }
}

impl Default for Edge {
    fn default() -> Self {
        Self { color: Vec3::new(1.0, 0.55, 0.1), width: 0.02, glow: 0.0 }
    }
}

impl Hatch {
    /// Checks every value, as drawing does.
    pub fn validate(&self) -> Result<()> {
        let Self { color, spacing, weight, angle } = *self;
        let finite = color.is_finite() && Vec3::new(spacing, weight, angle).is_finite();
        ensure!(finite, "a value of a cut's hatch is not finite");
        ensure!(spacing > 0.0, "a cut's hatch spacing is not positive");
        check_fraction("a cut's hatch weight", weight)
    }
}

impl Cutter {
    /// One plane, which keeps the side that `normal` points to.
    pub fn plane(point: Vec3, normal: Vec3) -> Self {
        Self::Planes { planes: vec![Plane { point, normal }], remove: Remove::Any }
    }

    /// Keeps what lies at or above `position` along `axis`, such as [`Vec3::Y`].
    pub fn axis(axis: Vec3, position: f32) -> Self {
        Self::plane(axis.normalize_or_zero() * position, axis)
    }
}

impl Cut {
    /// Checks every value, as drawing and picking do.
    pub fn validate(&self) -> Result<()> {
        CutVolume::new(self, glam::Mat4::IDENTITY, glam::DVec3::ZERO).map(drop)
    }

    fn validate_style(&self) -> Result<()> {
        if let Some(Cap { color, ref part_colors, texture_size, .. }) = self.cap {
            let finite = color.extend(texture_size).is_finite();
            ensure!(
                finite && part_colors.iter().all(|color| color.is_finite()),
                "a value of a cut's cap is not finite"
            );
            ensure!(texture_size > 0.0, "the texture size of a cut's cap is not positive");
        }
        self.cap.iter().flat_map(|cap| &cap.hatch).try_for_each(Hatch::validate)?;
        if let Some(Edge { color, width, glow }) = self.edge {
            ensure!(color.is_finite(), "a cut's edge color is not finite");
            check_non_negative("a cut's edge width", width)?;
            check_fraction("a cut's edge glow", glow)?;
        }
        Ok(())
    }
}
