//! The `[ink]`, `[object.ink]` and `[[spray]]` tables.

use std::path::PathBuf;

use glam::Vec3;

use super::table::{choice, table};
use super::{Color, Xyz};
use crate::canvas::Bitmap;
use crate::ink::{self, InkStyle, SplatShape};

table! {
    /// The ink on an object. With no keys but `splats` and `repeat`, it is a part of the [`Level`].
    pub struct Ink {
        /// Where it is kept.
        pub storage: Storage = Storage::Atlas,
        /// Texels along a side of the atlas. By default 1024, or more for small splats.
        pub resolution: Option<u32> = None,
        /// How ragged its edges are, from 0 to 1. At 0 there are no droplets and no mottling.
        pub noise: f32 = InkStyle::default().noise,
        /// The size of the noise's lobes. By default it follows the object's size.
        pub grain: Option<f32> = None,
        /// A repeating image in place of the built-in noise.
        pub noise_texture: Option<PathBuf> = None,
        /// There is ink where the amount, less the noise, is at least this.
        pub threshold: f32 = InkStyle::default().threshold,
        /// From this up to `threshold` there are droplets.
        pub droplet_threshold: f32 = InkStyle::default().droplet_threshold,
        /// How much of the surface shows through at the ink's edge, from 0 to 1.
        pub band: f32 = InkStyle::default().band,
        /// How much the noise darkens the color, from 0 to 1.
        pub mottling: f32 = InkStyle::default().mottling,
        /// From 0, a mirror, to 1, matte.
        pub roughness: f32 = InkStyle::default().roughness,
        /// The slope of the raised edge.
        pub relief: f32 = InkStyle::default().relief,
        /// How much of a full amount fades in a second.
        pub fade: f32 = 0.0,
        /// The splats that have a `time` repeat with this period, forever.
        pub repeat: Option<f64> = None,
        /// A file that holds the ink as it is at the scene's `time`.
        pub saved: Option<PathBuf> = None,
        /// A checksum of each splat and spray that `saved` holds. Saving writes it.
        pub baked: Option<Vec<String>> = None,
        /// The splats that hit the object. Their positions are in the world, with the object at rest.
        pub splats: Vec<Splat> = Vec::new(),
    }
}

table! {
    /// The ink that objects share: one density, one noise and one score.
    pub struct Level {
        /// Texels to a world unit. By default it suits the level's size and its splats.
        pub density: Option<f32> = None,
        /// Which surface counts.
        pub score: Counted = Counted::All,
        /// How ragged its edges are, from 0 to 1. At 0 there are no droplets and no mottling.
        pub noise: f32 = InkStyle::default().noise,
        /// The size of the noise's lobes. By default it follows the density.
        pub grain: Option<f32> = None,
        /// A repeating image in place of the built-in noise.
        pub noise_texture: Option<PathBuf> = None,
        /// There is ink where the amount, less the noise, is at least this.
        pub threshold: f32 = InkStyle::default().threshold,
        /// From this up to `threshold` there are droplets.
        pub droplet_threshold: f32 = InkStyle::default().droplet_threshold,
        /// How much of the surface shows through at the ink's edge, from 0 to 1.
        pub band: f32 = InkStyle::default().band,
        /// How much the noise darkens the color, from 0 to 1.
        pub mottling: f32 = InkStyle::default().mottling,
        /// From 0, a mirror, to 1, matte.
        pub roughness: f32 = InkStyle::default().roughness,
        /// The slope of the raised edge.
        pub relief: f32 = InkStyle::default().relief,
        /// How much of a full amount fades in a second.
        pub fade: f32 = 0.0,
        /// The splats that have a `time` repeat with this period, forever.
        pub repeat: Option<f64> = None,
        /// A file that holds the whole level's ink as it is at the scene's `time`.
        pub saved: Option<PathBuf> = None,
        /// A checksum of each splat and spray that the saved ink holds.
        pub baked: Option<Vec<String>> = None,
        /// The splats that hit any object of the level, wherever it is when they land.
        pub splats: Vec<Splat> = Vec::new(),
    }
}

choice! {
    /// Which surface counts for a level's score.
    #[non_exhaustive]
    pub enum Counted {
        /// All surface that is not buried inside a solid.
        All,
        /// Only what faces within 45 degrees of up.
        Floors,
    }
}

choice! {
    /// Where ink is kept.
    #[non_exhaustive]
    pub enum Storage {
        /// In an image, through an atlas that is made for the mesh.
        Atlas,
        /// On the vertices.
        Vertex,
        /// In an image, through the mesh's own UVs, which must not overlap.
        Uv,
    }
}

table! {
    /// One splash of ink.
    pub struct Splat {
        /// Its middle.
        pub at: Xyz,
        /// The radius of full amount.
        pub inner: f32,
        /// The radius at which the amount reaches 0.
        pub outer: f32,
        /// Its color.
        pub color: Color = default_color(),
        /// The team that scores it, from 0 to 3.
        pub team: u8 = 0,
        /// The way that it travels. Surfaces that face away stay clean.
        pub direction: Option<Xyz> = None,
        /// Whether walls stop it. By default, whether it has a direction.
        pub blocked: Option<bool> = None,
        /// How far past its edge it runs downhill.
        pub drip: f32 = 0.0,
        /// Makes it a stroke from here to `at`.
        pub from: Option<Xyz> = None,
        /// Gives it the shape of an image, projected along `direction`, or else along -Z.
        pub image: Option<PathBuf> = None,
        /// Where the top of that image lies.
        pub up: Xyz = [0.0, 1.0, 0.0],
        /// Whether it takes ink away.
        pub erase: bool = false,
        /// When it lands. By default, before the scene opens.
        pub time: Option<f64> = None,
    }
}

table! {
    /// Shoots splats in a cone. Each lands on the first object in its way, and marks every object
    /// there that takes ink.
    #[derive(Copy)]
    pub struct Spray {
        /// Where the shots start.
        pub from: Xyz,
        /// What they are aimed at.
        pub target: Xyz,
        /// The angle from the middle of the cone to its side.
        pub spread: f32 = 15.0,
        /// A splat's radius of full amount.
        pub inner: f32,
        /// The radius at which a splat's amount reaches 0.
        pub outer: f32,
        /// The greatest fraction by which a splat is smaller than that.
        pub variety: f32 = 0.5,
        /// The ink's color.
        pub color: Color = default_color(),
        /// The team that scores it, from 0 to 3.
        pub team: u8 = 0,
        /// How many shots land before the scene opens.
        pub shots: u32 = 0,
        /// Shots a second from time 0 on.
        pub rate: f32 = 0.0,
        /// Seeds the random shots. By default, the spray's index.
        pub seed: Option<u32> = None,
    }
}

fn default_color() -> Color {
    Color::from_linear(ink::Splat::default().color)
}

impl Ink {
    /// Whether it is a part of the level. It is, unless it has settings of its own.
    pub fn is_in_level(&self) -> bool {
        let Self { storage, resolution, noise_texture, saved, .. } = self;
        (*storage, *resolution, noise_texture, saved) == (Storage::Atlas, None, &None, &None)
            && self.style() == InkStyle::default()
    }

    /// The keys that make up an [`InkStyle`].
    pub fn style(&self) -> InkStyle {
        InkStyle {
            noise: self.noise,
            grain: self.grain,
            threshold: self.threshold,
            droplet_threshold: self.droplet_threshold,
            band: self.band,
            mottling: self.mottling,
            roughness: self.roughness,
            relief: self.relief,
            fade: self.fade,
        }
    }
}

impl Level {
    /// Exchanges the style's keys and `noise_texture` with those of an object's ink.
    pub fn swap_look(&mut self, ink: &mut Ink) {
        use std::mem::swap;
        swap(&mut self.noise, &mut ink.noise);
        swap(&mut self.grain, &mut ink.grain);
        swap(&mut self.noise_texture, &mut ink.noise_texture);
        swap(&mut self.threshold, &mut ink.threshold);
        swap(&mut self.droplet_threshold, &mut ink.droplet_threshold);
        swap(&mut self.band, &mut ink.band);
        swap(&mut self.mottling, &mut ink.mottling);
        swap(&mut self.roughness, &mut ink.roughness);
        swap(&mut self.relief, &mut ink.relief);
        swap(&mut self.fade, &mut ink.fade);
    }

    /// The keys that make up an [`InkStyle`].
    pub fn style(&self) -> InkStyle {
        let mut ink = Ink::default();
        Self { splats: Vec::new(), baked: None, saved: None, noise_texture: None, ..*self }
            .swap_look(&mut ink);
        ink.style()
    }
}

impl Splat {
    /// The library's splat. `bitmap` is the image that `image` names.
    pub(in crate::scene) fn make(&self, bitmap: Option<Bitmap>) -> ink::Splat {
        let direction = self.direction.map(Vec3::from);
        let normal = direction.map_or(Vec3::Z, |direction| -direction);
        let image = bitmap.map(|bitmap| SplatShape::Image { bitmap, normal, up: self.up.into() });
        let stroke = self.from.map(|from| SplatShape::Stroke { from: from.into() });
        ink::Splat {
            center: self.at.into(),
            inner: self.inner,
            outer: self.outer,
            color: self.color.linear(),
            team: self.team,
            direction,
            blocked: self.blocked,
            drip: self.drip,
            shape: image.or(stroke).unwrap_or_default(),
            erase: self.erase,
        }
    }
}
