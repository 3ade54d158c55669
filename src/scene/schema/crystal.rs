//! The `[object.crystal]` table.

use super::Color;
use super::table::{choice, table};
use crate::crystal;

table! {
    /// A preset, and what differs from it. Each pair has a value for each of the two layers.
    #[derive(Copy)]
    pub struct Crystal {
        /// What the other keys default to.
        pub preset: Preset = Preset::Clear,
        /// A color that multiplies the object's.
        pub tint: Option<Color> = None,
        /// Cells of shards across the stone.
        pub density: Option<[f32; 2]> = None,
        /// A further factor of the density along the surface's two directions.
        pub tiling: Option<[[f32; 2]; 2]> = None,
        /// The phase of the shards' corners.
        pub angle: Option<[f32; 2]> = None,
        /// How fast that phase grows, in degrees a second.
        pub wander: f32 = 0.0,
        /// How deep the shards seem to lie, in widths of the stone.
        pub depth: Option<[f32; 2]> = None,
        /// The index of refraction.
        pub ior: Option<f32> = None,
        /// The index for blue light less that for red.
        pub dispersion: Option<f32> = None,
        /// The brightness of the shards.
        pub strength: Option<f32> = None,
        /// The exponent of the rim's falloff.
        pub rim_power: Option<f32> = None,
        /// The width of the highlight, from 0 to 1, as GGX's alpha: the square of an object's `roughness`.
        pub roughness: Option<f32> = None,
        /// How finely curved surfaces are cut.
        pub facets: Option<u32> = None,
        /// The contrast and the glints, from 0 to 1.
        pub brilliance: Option<f32> = None,
    }
}

choice! {
    /// A kind of stone.
    #[non_exhaustive]
    pub enum Preset {
        /// Takes the object's color.
        Clear,
        /// Green.
        Emerald,
        /// Honey yellow.
        Amber,
        /// Pale blue.
        Aquamarine,
        /// Red.
        Ruby,
    }
}

impl Crystal {
    /// The library's crystal at `time`.
    pub fn at(&self, time: f64) -> crystal::Crystal {
        let preset = match self.preset {
            Preset::Clear => crystal::Crystal::default(),
            Preset::Emerald => crystal::Crystal::emerald(),
            Preset::Amber => crystal::Crystal::amber(),
            Preset::Aquamarine => crystal::Crystal::aquamarine(),
            Preset::Ruby => crystal::Crystal::ruby(),
        };
        let wandered = (f64::from(self.wander) * time).to_radians() as f32;
        let layer = |i: usize| {
            let layer = preset.layers[i];
            crystal::Layer {
                density: self.density.map_or(layer.density, |pair| pair[i]),
                tiling: self.tiling.map_or(layer.tiling, |pair| pair[i].into()),
                angle: self.angle.map_or(layer.angle, |pair| pair[i].to_radians()) + wandered,
                depth: self.depth.map_or(layer.depth, |pair| pair[i]),
            }
        };
        crystal::Crystal {
            tint: self.tint.map_or(preset.tint, Color::linear),
            layers: [0, 1].map(layer),
            ior: self.ior.unwrap_or(preset.ior),
            dispersion: self.dispersion.unwrap_or(preset.dispersion),
            strength: self.strength.unwrap_or(preset.strength),
            rim_power: self.rim_power.unwrap_or(preset.rim_power),
            roughness: self.roughness.unwrap_or(preset.roughness),
            facets: self.facets.unwrap_or(preset.facets),
            brilliance: self.brilliance.unwrap_or(preset.brilliance),
        }
    }
}
