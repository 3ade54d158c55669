//! The `[light]` and `[ambient]` tables.

use std::path::PathBuf;

use glam::Vec3;

use super::table::table;
use super::{Color, Xyz};
use crate::light::{self, Lights};

table! {
    /// The main light, which is infinitely far away.
    #[derive(Copy)]
    pub struct Light {
        /// The way that it travels.
        pub direction: Xyz = Lights::default().direction.into(),
        /// Its color.
        pub color: Color = Color::WHITE,
        /// Multiplies the color.
        pub intensity: f32 = Lights::default().color.x,
        /// Whether objects cast shadows.
        pub shadows: bool = true,
        /// How soft the shadows' edges are, in texels of the shadow map.
        pub softness: f32 = 1.25,
    }
}

table! {
    /// The light from all around: a gradient, or else an image.
    pub struct Ambient {
        /// The color that a white surface shows when it faces up.
        pub sky: Color = default_ambient(Vec3::Y),
        /// The same for one that faces sideways.
        pub horizon: Color = default_ambient(Vec3::Z),
        /// The same for one that faces down.
        pub ground: Color = default_ambient(Vec3::NEG_Y),
        /// An equirectangular panorama, in place of the gradient.
        pub image: Option<PathBuf> = None,
        /// Multiplies the gradient or the image.
        pub intensity: f32 = 1.0,
    }
}

fn default_ambient(normal: Vec3) -> Color {
    Color::from_linear(light::Ambient::default().at(normal))
}
