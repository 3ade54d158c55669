//! An opaque anime gem: hard-edged shards that slide beneath the surface as the view moves.
//!
//! The effect is a value and an include, `ashfx/crystal.glsl`. Any parameter can change every
//! frame, and every object can have its own. [`Crystal`] is the look, [`Stone`] fixes the pattern to
//! an object, which needs no UVs or tangents, and [`ShardTables`] make it cheaper to shade.

mod facet_normals;
mod presets;
mod stone;
mod table_image;
mod tables;

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

pub use facet_normals::facet_normals;
pub use stone::Stone;
pub use tables::{CrystalTables, FrameTables, ShardTables};

use crate::Result;
use crate::error::ensure;

/// The most that a crystal's [`facets`](Crystal::facets) can be.
pub const MAX_FACETS: u32 = 16;

/// The most that a crystal's unbounded values can be, such as a density or the strength. It keeps
/// every product in the shader finite.
pub const MAX_VALUE: f32 = 10_000.0;

/// One layer of shards beneath the surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Layer {
    /// Cells across the stone, or across one unit of UV. A cell holds two shards.
    pub density: f32,
    /// A further factor of the density along each of the surface's two directions.
    pub tiling: Vec2,
    /// The phase of the shards' corners, in radians. They wander as it grows.
    pub angle: f32,
    /// How far beneath the surface the layer seems to lie, in widths of the stone.
    pub depth: f32,
}

/// The look of a crystal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crystal {
    /// A linear color that multiplies the object's own.
    pub tint: Vec3,
    /// The two layers of shards, whose values multiply.
    pub layers: [Layer; 2],
    /// The index of refraction, at least 1. A higher one slides the shards less.
    pub ior: f32,
    /// The index for blue light minus that for red, 0 to 1. It fringes the shards with color, and
    /// anything but 0 triples their cost.
    pub dispersion: f32,
    /// The brightness of the shards.
    pub strength: f32,
    /// The exponent of the rim's falloff. A higher one makes the rim thinner.
    pub rim_power: f32,
    /// The width of the highlight, 0 to 1, as GGX's alpha: the square of a material's roughness.
    pub roughness: f32,
    /// How finely curved surfaces are cut, 1 to [`MAX_FACETS`]: a sphere gets `8 * facets²` facets.
    pub facets: u32,
    /// 0 multiplies the shards and rim by the color and no more. Towards 1, dark shards sink,
    /// bright ones and the rim run to white, and single shards glint.
    pub brilliance: f32,
}

impl Default for Crystal {
    /// A clear stone, which takes the object's color.
    fn default() -> Self {
        Self {
            tint: Vec3::ONE,
            layers: [
                Layer { density: 4.0, tiling: Vec2::new(1.2, 1.0), angle: 8.0, depth: 1.0 },
                Layer { density: 5.0, tiling: Vec2::new(1.0, 1.75), angle: 6.0, depth: 1.0 },
            ],
            ior: 1.7,
            dispersion: 0.0,
            strength: 2.0,
            rim_power: 1.0,
            roughness: 0.007,
            facets: 2,
            brilliance: 1.0,
        }
    }
}

impl Crystal {
    /// The values for `AshfxCrystal`.
    ///
    /// # Errors
    /// If a value is not finite, or is outside its range.
    pub fn params(&self) -> Result<CrystalParams> {
        self.validate()?;
        let [first, second] = self.layers;
        let scale = self.layers.map(|layer| layer.tiling * layer.density);
        Ok(CrystalParams {
            scale: Vec4::from((scale[0], scale[1])),
            depth: Vec2::new(first.depth * first.density, second.depth * second.density),
            angle: Vec2::new(first.angle, second.angle),
            tint: self.tint,
            ior: self.ior,
            dispersion: self.dispersion,
            strength: self.strength,
            rim_power: self.rim_power,
            roughness: self.roughness,
            facets: self.facets as f32,
            brilliance: self.brilliance,
            reflectance: ((self.ior - 1.0) / (self.ior + 1.0)).powi(2),
            padding: 0.0,
        })
    }

    /// How far from the origin of its pattern a layer is ever looked up on a stone, in cells.
    fn reach(&self, layer: &Layer) -> Vec2 {
        // `ashfx_facet_at_` shifts a facet's UVs by its cell on the octahedron. The farthest cells
        // have one coordinate of `facets - 0.5`, and two of 0.5.
        let farthest = self.facets as f32 - 0.5;
        let shift = Vec2::new(1.7 * farthest + 0.6 * 0.5, 1.7 * 0.5 + 4.3 * farthest);
        // No point is farther from the stone's center than half of each of its three sides.
        let uv = shift + 1.5;
        // The slope of the refracted ray, as `ashfx_crystal_points_` bounds it.
        let least_ior = self.ior - self.dispersion / 2.0;
        let slope = (least_ior * least_ior - 1.0).max(0.09).sqrt().recip();
        (uv * layer.tiling + slope * layer.depth) * layer.density
    }

    /// Checks every value, as [`Crystal::params`] and drawing do.
    pub fn validate(&self) -> Result<()> {
        let any = || 0.0..=MAX_VALUE;
        for layer in &self.layers {
            check("density", &[layer.density], any())?;
            check("tiling", &layer.tiling.to_array(), any())?;
            check("angle", &[layer.angle], f32::MIN..=f32::MAX)?;
            check("depth", &[layer.depth], any())?;
        }
        check("tint", &self.tint.to_array(), any())?;
        check("ior", &[self.ior], 1.0..=MAX_VALUE)?;
        check("dispersion", &[self.dispersion], 0.0..=1.0)?;
        check("strength", &[self.strength], any())?;
        check("rim power", &[self.rim_power], any())?;
        check("roughness", &[self.roughness], 0.0..=1.0)?;
        check("facets", &[self.facets as f32], 1.0..=MAX_FACETS as f32)?;
        check("brilliance", &[self.brilliance], 0.0..=1.0)
    }
}

fn check(name: &str, values: &[f32], range: RangeInclusive<f32>) -> Result<()> {
    for value in values {
        ensure!(value.is_finite(), "the crystal's {name} is not finite");
        let (low, high) = (range.start(), range.end());
        ensure!(range.contains(value), "the crystal's {name} is {value}, outside {low} to {high}");
    }
    Ok(())
}

/// `AshfxCrystal` of `ashfx/crystal.glsl`, in std140 layout.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CrystalParams {
    scale: Vec4,
    depth: Vec2,
    angle: Vec2,
    tint: Vec3,
    ior: f32,
    dispersion: f32,
    strength: f32,
    rim_power: f32,
    roughness: f32,
    facets: f32,
    brilliance: f32,
    reflectance: f32,
    padding: f32,
}

impl CrystalParams {
    pub(crate) fn untinted(self) -> Self {
        Self { tint: Vec3::ONE, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::gpu::spirv;

    #[test]
    fn parameters_match_the_shader() {
        assert_layout!(
            spirv!("surface/object.frag"),
            Block::Binding(1, 4),
            [0, 0],
            CrystalParams {
                scale,
                depth,
                angle,
                tint,
                ior,
                dispersion,
                strength,
                rim_power,
                roughness,
                facets,
                brilliance,
                reflectance
            }
        );
    }
}
