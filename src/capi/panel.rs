//! Comic panels.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::{Vec2, Vec3};

use super::arguments::{choice, chosen, first, growing, init, size};
use super::images::{AshfxTexture, texture};
use super::math::AshfxMat4;
use super::status::AshfxStatus;
use crate::Result;
use crate::panel::{
    Border, Fill, Halftone, Jitter, MAX_CORNERS, Panel, PanelMask, Pattern, SpeedLines,
};

/// The most corners of a panel.
pub const ASHFX_MAX_CORNERS: usize = 16;

/// What is printed on a panel's fill.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxPattern {
    /// Nothing.
    None,
    /// Dots that grow across the panel.
    Halftone,
    /// Tapered lines that rush towards a point.
    SpeedLines,
}

choice!(AshfxPattern::SpeedLines);

/// A comic panel, whose content is seen through it and bursts out of it. It can change every frame.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxPanel {
    /// Set by `ashfx_panel_init`.
    pub struct_size: u32,
    /// How many corners there are, from 3 up.
    pub corner_count: u32,
    /// A planar polygon, counter-clockwise from its front.
    pub corners: [Vec3; ASHFX_MAX_CORNERS],
    /// Places the corners in the world.
    pub world_from_panel: AshfxMat4,
    /// The border's mean thickness, or 0 for none.
    pub border_width: f32,
    /// Its color.
    pub border_color: Vec3,
    /// How much it swells and thins, from 0 to 1.
    pub border_brush: f32,
    /// The color behind all content.
    pub fill_color: Vec3,
    /// For the built-in material: an image that multiplies that, or null.
    pub fill_texture: *const AshfxTexture,
    /// What is printed over both.
    pub pattern: MaybeUninit<AshfxPattern>,
    /// Its color.
    pub pattern_color: Vec3,
    /// The distance between dots.
    pub halftone_spacing: f32,
    /// Their size at the start and at the end of the gradient, from 0 to 1.
    pub halftone_tone: [f32; 2],
    /// The way that the gradient runs, counter-clockwise from the right.
    pub halftone_angle: f32,
    /// How many speed lines there are around the whole circle.
    pub line_count: u32,
    /// Where they meet: (0, 0) is the top left and (1, 1) the bottom right.
    pub line_focus: Vec2,
    /// The radius that stays clear there, as a fraction of half the diagonal.
    pub line_clear: f32,
    /// How many times a second they are drawn anew.
    pub line_rate: f32,
    /// The color of the panel from behind.
    pub back_color: Vec3,
    /// Whether the corners wander.
    pub has_jitter: vk::Bool32,
    /// How far they can stray.
    pub jitter_radius: f32,
    /// How fast they move.
    pub jitter_speed: f32,
    /// Their steps a second, or 0 to move smoothly.
    pub jitter_boil: f32,
    /// Whether content in front of the plane shows outside the panel too, as by default.
    pub pop_out: vk::Bool32,
    /// Whether content is masked by `ashfx_mask()` in its shaders, in place of a stencil bit.
    pub is_masked_by_shader: vk::Bool32,
    /// Picks the brush strokes, the speed lines and the jitter.
    pub seed: u32,
    /// The time in seconds, which moves the jitter and the speed lines.
    pub time: f64,
}

growing!(AshfxPanel);

impl Default for AshfxPanel {
    fn default() -> Self {
        let (panel, jitter) = (Panel::default(), Jitter::default());
        let (dots, lines) = (Halftone::default(), SpeedLines::default());
        let mut corners = [Vec3::ZERO; MAX_CORNERS];
        corners[..panel.corners.len()].copy_from_slice(&panel.corners);
        Self {
            struct_size: size::<Self>(),
            corner_count: panel.corners.len() as u32,
            corners,
            world_from_panel: panel.world_from_panel.into(),
            border_width: panel.border.width,
            border_color: panel.border.color,
            border_brush: panel.border.brush,
            fill_color: panel.fill.color,
            fill_texture: ptr::null(),
            pattern: MaybeUninit::new(AshfxPattern::None),
            pattern_color: dots.color,
            halftone_spacing: dots.spacing,
            halftone_tone: dots.tone,
            halftone_angle: dots.angle,
            line_count: lines.count,
            line_focus: lines.focus,
            line_clear: lines.clear,
            line_rate: lines.rate,
            back_color: panel.back,
            has_jitter: vk::FALSE,
            jitter_radius: jitter.radius,
            jitter_speed: jitter.speed,
            jitter_boil: jitter.boil,
            pop_out: panel.pop_out.into(),
            is_masked_by_shader: vk::FALSE,
            seed: panel.seed,
            time: panel.time,
        }
    }
}

impl AshfxPanel {
    /// Converts it into an existing panel, and reuses that one's allocations.
    pub(super) unsafe fn write_to(&self, panel: &mut Panel) -> Result<()> {
        let mut corners = std::mem::take(&mut panel.corners);
        corners.clear();
        corners.extend(first(&self.corners, self.corner_count, "corner_count")?);
        let pattern = match chosen(self.pattern)? {
            AshfxPattern::None => None,
            AshfxPattern::Halftone => Some(Pattern::Halftone(Halftone {
                color: self.pattern_color,
                spacing: self.halftone_spacing,
                tone: self.halftone_tone,
                angle: self.halftone_angle,
            })),
            AshfxPattern::SpeedLines => Some(Pattern::SpeedLines(SpeedLines {
                color: self.pattern_color,
                count: self.line_count,
                focus: self.line_focus,
                clear: self.line_clear,
                rate: self.line_rate,
            })),
        };
        *panel = Panel {
            corners,
            world_from_panel: self.world_from_panel.into(),
            border: Border {
                width: self.border_width,
                color: self.border_color,
                brush: self.border_brush,
            },
            fill: Fill { color: self.fill_color, texture: texture(self.fill_texture), pattern },
            back: self.back_color,
            jitter: (self.has_jitter != 0).then_some(Jitter {
                radius: self.jitter_radius,
                speed: self.jitter_speed,
                boil: self.jitter_boil,
            }),
            pop_out: self.pop_out != 0,
            mask: if self.is_masked_by_shader != 0 {
                PanelMask::Shader
            } else {
                PanelMask::Stencil
            },
            seed: self.seed,
            time: self.time,
        };
        Ok(())
    }
}

/// Fills in a white, still, 2 by 2 panel at the origin, facing +Z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_panel_init(panel: *mut AshfxPanel, size: usize) -> AshfxStatus {
    init(panel, size, Default::default())
}
