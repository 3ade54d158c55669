//! The `[[panel]]` tables.

use std::path::PathBuf;

use glam::{Mat4, Vec3};

use super::table::{choice, table};
use super::{Color, Scale, Xyz, turn};
use crate::Result;
use crate::error::ensure;
use crate::gpu::Texture;
use crate::panel::{self, Border, Fill, Jitter, PanelMask, Pattern};

table! {
    /// A comic panel.
    pub struct Panel {
        /// The name that an object gives as its `panel` to become this panel's content.
        pub name: Option<String> = None,
        /// Whether it and its content are left out of pictures and picks.
        pub hidden: bool = false,
        /// From 3 to 16 corners in one plane, counter-clockwise from the front.
        pub corners: Vec<Xyz>,
        /// Scales the corners.
        pub scale: Scale = Scale::default(),
        /// Then turns them about the fixed X, Y and Z axes.
        pub rotation: Xyz = [0.0; 3],
        /// Then moves them.
        pub position: Xyz = [0.0; 3],
        /// The border's thickness.
        pub border: f32 = Border::default().width,
        /// The border's color.
        pub border_color: Color = Color::from_linear(Border::default().color),
        /// How much the border swells and thins, from 0 to 1.
        pub brush: f32 = 0.0,
        /// How far the corners wander.
        pub jitter: f32 = 0.0,
        /// How fast they wander. By default, 0.6 times `jitter` a second.
        pub jitter_speed: Option<f32> = None,
        /// Makes them wander in this many steps a second.
        pub boil: f32 = 0.0,
        /// Seeds the border's brush, the speed lines and the jitter. By default, the panel's index.
        pub seed: Option<u32> = None,
        /// The color behind all content.
        pub fill: Color = Color::WHITE,
        /// An image that multiplies the fill.
        pub fill_texture: Option<PathBuf> = None,
        /// Dots on the fill.
        pub halftone: Option<Halftone> = None,
        /// Or else lines that rush to a point.
        pub speed_lines: Option<SpeedLines> = None,
        /// The color of the panel from behind.
        pub back: Color = Color::from_linear(panel::Panel::default().back),
        /// Whether content in front of the plane shows outside the border too.
        pub pop_out: bool = true,
        /// How content is masked. The picture is the same.
        pub mask: Mask = Mask::Stencil,
    }
}

choice! {
    /// How a panel's content is masked.
    #[non_exhaustive]
    pub enum Mask {
        /// With the stencil attachment.
        Stencil,
        /// In the content's fragment shader.
        Shader,
    }
}

table! {
    /// A screen of dots that grow across a panel.
    #[derive(Copy)]
    pub struct Halftone {
        /// The dots' color.
        pub color: Color = Color::from_linear(panel::Halftone::default().color),
        /// The distance between dots.
        pub spacing: f32 = panel::Halftone::default().spacing,
        /// The dots' size at the start and at the end of the gradient, from 0 to 1.
        pub tone: [f32; 2] = panel::Halftone::default().tone,
        /// The way that the gradient runs, counter-clockwise from the panel's right.
        pub angle: f32 = panel::Halftone::default().angle.to_degrees().round(),
    }
}

table! {
    /// Tapered lines that rush to a point.
    #[derive(Copy)]
    pub struct SpeedLines {
        /// The lines' color.
        pub color: Color = Color::from_linear(panel::SpeedLines::default().color),
        /// How many there are around the whole circle.
        pub count: u32 = panel::SpeedLines::default().count,
        /// The point, from (0, 0) at the panel's top left to (1, 1) at its bottom right.
        pub focus: [f32; 2] = panel::SpeedLines::default().focus.into(),
        /// The radius that stays clear, as a fraction of half the panel's diagonal.
        pub clear: f32 = panel::SpeedLines::default().clear,
        /// How many times a second they are drawn anew.
        pub rate: f32 = panel::SpeedLines::default().rate,
    }
}

impl Panel {
    /// The transform that places the corners in the world.
    pub fn world_from_panel(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(
            self.scale.0.into(),
            turn(self.rotation),
            self.position.into(),
        )
    }

    /// The library's panel. `texture` is the image that `fill_texture` names.
    pub(in crate::scene) fn make(
        &self,
        index: usize,
        texture: Option<Texture>,
    ) -> Result<panel::Panel> {
        ensure!(
            self.halftone.is_none() || self.speed_lines.is_none(),
            "it cannot have both `halftone` and `speed_lines`"
        );
        let halftone = self.halftone.map(|Halftone { color, spacing, tone, angle }| {
            let (color, angle) = (color.linear(), angle.to_radians());
            Pattern::Halftone(panel::Halftone { color, spacing, tone, angle })
        });
        let speed_lines =
            self.speed_lines.map(|SpeedLines { color, count, focus, clear, rate }| {
                let (color, focus) = (color.linear(), focus.into());
                Pattern::SpeedLines(panel::SpeedLines { color, count, focus, clear, rate })
            });
        let radii_a_second = Jitter::default().speed / Jitter::default().radius;
        let speed = self.jitter_speed.unwrap_or(self.jitter * radii_a_second);
        let panel = panel::Panel {
            corners: self.corners.iter().copied().map(Vec3::from).collect(),
            world_from_panel: self.world_from_panel(),
            border: Border {
                width: self.border,
                color: self.border_color.linear(),
                brush: self.brush,
            },
            fill: Fill { color: self.fill.linear(), texture, pattern: halftone.or(speed_lines) },
            back: self.back.linear(),
            jitter: (self.jitter != 0.0).then_some(Jitter {
                radius: self.jitter,
                speed,
                boil: self.boil,
            }),
            pop_out: self.pop_out,
            mask: match self.mask {
                Mask::Stencil => PanelMask::Stencil,
                Mask::Shader => PanelMask::Shader,
            },
            seed: self.seed.unwrap_or(index as u32),
            time: 0.0,
        };
        panel.validate().map(|()| panel)
    }
}
