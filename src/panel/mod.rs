//! Comic panels: polygons that stand in the world, and that their content bursts out of.
//!
//! A point of a panel's content is shown if it lies in front of the panel's plane, or if the eye is
//! in front and the line of sight to the point passes through the panel. [`mask`](crate::mask)
//! draws by that rule; `ashfx/panel.glsl` shades the fill and the border.

mod jitter;
mod params;
mod polygon;

use glam::{Mat4, Vec2, Vec3, vec3};

pub use jitter::Jitter;
pub(crate) use params::PanelParams;
pub(crate) use polygon::PanelPolygon;

use crate::Result;
use crate::error::{check_fraction, check_non_negative, ensure};
use crate::gpu::Texture;

/// The most corners that a panel can have.
pub const MAX_CORNERS: usize = 16;

/// A comic panel. Every field can change every frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Panel {
    /// From 3 to [`MAX_CORNERS`] corners of a planar polygon, convex or concave. Its front is the
    /// side from which they run counter-clockwise, in world space.
    pub corners: Vec<Vec3>,
    /// Places the corners in the world.
    pub world_from_panel: Mat4,
    /// The line around the inside of the polygon.
    pub border: Border,
    /// What lies behind all content.
    pub fill: Fill,
    /// Its linear color from behind.
    pub back: Vec3,
    /// How the corners wander, if they do.
    pub jitter: Option<Jitter>,
    /// Whether content in front of the plane shows outside the polygon's outline too.
    pub pop_out: bool,
    /// How content is masked. The picture is the same.
    pub mask: PanelMask,
    /// Picks the brush strokes, the speed lines and the path of the jitter.
    pub seed: u32,
    /// The time in seconds, which moves the jitter and the speed lines.
    pub time: f64,
}

/// How a panel's content is masked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PanelMask {
    /// With one stencil bit. The content's shaders need no change.
    #[default]
    Stencil,
    /// With a call to `ashfx_mask()` in the content's fragment shader. It needs no stencil.
    Shader,
}

/// The points of a panel within some distance of its outline.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Border {
    /// The mean thickness in world units; 0 for no border.
    pub width: f32,
    /// The linear color.
    pub color: Vec3,
    /// How much the thickness swells and thins, from 0 (even) to 1 (from nothing to double).
    pub brush: f32,
}

/// What a panel shows behind its content.
#[derive(Debug, Clone, PartialEq)]
pub struct Fill {
    /// The linear color.
    pub color: Vec3,
    /// An image that multiplies the color, stretched upright over the panel's bounding rectangle.
    /// A host's own fill shader samples its own image at `AshfxFill.uv`.
    pub texture: Option<Texture>,
    /// What is printed over both.
    pub pattern: Option<Pattern>,
}

/// A printed pattern in a fill.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Pattern {
    /// A screen of dots that grow across the panel.
    Halftone(Halftone),
    /// Tapered lines that rush towards a point.
    SpeedLines(SpeedLines),
}

/// A screen of dots.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Halftone {
    /// The dots' linear color.
    pub color: Vec3,
    /// The distance between dots, in world units.
    pub spacing: f32,
    /// The size of the dots at the start and at the end of the gradient, from 0 (none) to 1 (solid).
    pub tone: [f32; 2],
    /// The way the gradient runs, in radians counter-clockwise from the panel's right.
    pub angle: f32,
}

/// Lines that rush towards a point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SpeedLines {
    /// The lines' linear color.
    pub color: Vec3,
    /// How many lines there are around the whole circle.
    pub count: u32,
    /// The point, in the panel's bounding rectangle: (0, 0) is top left and (1, 1) bottom right.
    pub focus: Vec2,
    /// The radius that stays clear around it, as a fraction of half the rectangle's diagonal.
    pub clear: f32,
    /// How many times a second the lines are drawn anew; 0 for still lines.
    pub rate: f32,
}

impl Default for Panel {
    /// A white, still, 2 by 2 panel at the origin, facing +Z.
    fn default() -> Self {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        Self {
            corners: corners.map(|(x, y)| vec3(x, y, 0.0)).into(),
            world_from_panel: Mat4::IDENTITY,
            border: Border::default(),
            fill: Fill::default(),
            back: Vec3::splat(0.216),
            jitter: None,
            pop_out: true,
            mask: PanelMask::default(),
            seed: 0,
            time: 0.0,
        }
    }
}

const PRINT_BLACK: Vec3 = Vec3::splat(0.005);

impl Default for Border {
    fn default() -> Self {
        Self { width: 0.05, color: PRINT_BLACK, brush: 0.0 }
    }
}

impl Default for Fill {
    fn default() -> Self {
        Self { color: Vec3::ONE, texture: None, pattern: None }
    }
}

impl Default for Halftone {
    fn default() -> Self {
        Self { color: PRINT_BLACK, spacing: 0.07, tone: [0.7, 0.05], angle: 1.2 }
    }
}

impl Default for SpeedLines {
    fn default() -> Self {
        Self { color: PRINT_BLACK, count: 90, focus: Vec2::splat(0.5), clear: 0.3, rate: 0.0 }
    }
}

impl Panel {
    /// Checks every value, as drawing and picking do.
    pub fn validate(&self) -> Result<()> {
        PanelPolygon::new(self).map(drop)
    }

    /// The corners in world space at [`Panel::time`], with their jitter.
    pub fn world_corners(&self) -> Result<impl Iterator<Item = Vec3> + use<>> {
        let polygon = PanelPolygon::new(self)?;
        Ok(polygon.corners.clone().into_iter().map(move |corner| polygon.point(corner).as_vec3()))
    }

    fn validate_style(&self) -> Result<()> {
        let Border { width, color, brush } = self.border;
        let colors = [color, self.fill.color, self.back];
        ensure!(colors.iter().all(|color| color.is_finite()), "a panel's color is not finite");
        ensure!(self.time.is_finite(), "a panel's time is not finite");
        check_non_negative("a panel's border width", width)?;
        check_fraction("a panel's brush", brush)?;
        match self.fill.pattern {
            None => {}
            Some(Pattern::Halftone(Halftone { color, spacing, tone, angle })) => {
                let finite =
                    [spacing, tone[0], tone[1], angle].iter().all(|value| value.is_finite());
                ensure!(finite && color.is_finite(), "a panel's halftone is not finite");
                ensure!(spacing > 0.0, "a panel's halftone spacing is not positive");
            }
            Some(Pattern::SpeedLines(SpeedLines { color, count, focus, clear, rate })) => {
                let finite = color.is_finite() && focus.extend(clear).extend(rate).is_finite();
                ensure!(finite, "a value of a panel's speed lines is not finite");
                ensure!(count > 0, "a panel's speed lines number 0");
            }
        }
        self.jitter.as_ref().map_or(Ok(()), Jitter::validate)
    }
}
