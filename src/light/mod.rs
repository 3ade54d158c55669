//! One directional light with soft shadows, and ambient light.
//!
//! [`Lights`] is a plain value. The built-in material takes it as it is; a host's own shader
//! includes `ashfx/light.glsl` and reads [`Lights::params`] from a uniform buffer. Shadow maps
//! belong to the host: ashfx only samples them.

mod ambient;
mod shadows;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

pub use ambient::Ambient;
pub use shadows::{Cascades, MAX_CASCADES, Shadows};

use crate::Result;
use crate::error::ensure;

/// The light that falls on a view.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lights {
    /// The way the main light travels, in world space. Its length does not matter.
    pub direction: Vec3,
    /// The main light's linear color: the color of a white matte surface that faces it.
    pub color: Vec3,
    /// The light from all other directions.
    pub ambient: Ambient,
    /// The main light's shadow map. Without one, nothing is in shadow.
    pub shadows: Option<Shadows>,
}

impl Default for Lights {
    /// A white light from the upper left, which with the ambient light just reaches full white.
    fn default() -> Self {
        Self {
            direction: Vec3::new(0.45, -0.75, -0.55),
            color: Vec3::splat(0.68),
            ambient: Ambient::default(),
            shadows: None,
        }
    }
}

impl Lights {
    /// The unit vector towards the main light.
    pub fn to_light(&self) -> Vec3 {
        -self.direction.as_dvec3().normalize().as_vec3()
    }

    /// The fraction of its light that a matte surface with this unit normal keeps in a full shadow.
    pub(crate) fn shade(&self, normal: Vec3) -> Vec3 {
        let direct = self.color * normal.dot(self.to_light()).max(0.0);
        1.0 - direct / (self.ambient.at(normal) + direct).max(Vec3::splat(1e-6))
    }

    /// The values for `AshfxLights`, for a shader whose positions are relative to `origin`.
    ///
    /// With the eye as the origin, shadows stay precise far from the world's own. A shader that
    /// works in plain world space takes [`Vec3::ZERO`].
    ///
    /// # Errors
    /// If a value is not finite, the direction is zero or the color is negative.
    pub fn params(&self, origin: Vec3) -> Result<LightsParams> {
        ensure!(self.direction.is_finite(), "the light's direction is not finite");
        ensure!(self.direction != Vec3::ZERO, "the light's direction is zero");
        ensure!(self.color.is_finite(), "the light's color is not finite");
        ensure!(self.color.min_element() >= 0.0, "the light's color is negative");
        ensure!(origin.is_finite(), "the origin of the lights is not finite");
        let ambient = self.ambient.polynomial();
        ensure!(ambient.iter().all(|term| term.is_finite()), "the ambient light is not finite");

        let mut params = LightsParams {
            to_light: self.to_light(),
            color: self.color,
            ambient: ambient.map(|term| term.extend(0.0)),
            // Over the sphere zz averages 1/3, and every other term but the constant averages 0.
            ambient_mean: ambient[0] + ambient[7] / 3.0,
            ..LightsParams::zeroed()
        };
        if let Some(shadows) = &self.shadows {
            shadows.validate()?;
            params.cascade_count = shadows.cascades.clip_from_world().len() as u32;
            params.cascades = shadows.cascades.map_rows(origin);
            params.shadow_softness = shadows.softness;
            params.shadow_bias = shadows.bias;
            params.shadow_nearer = 1.0 - 2.0 * shadows.depth.far();
        }
        Ok(params)
    }
}

/// `AshfxLights` of `ashfx/light.glsl`, in std140 layout.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LightsParams {
    to_light: Vec3,
    cascade_count: u32,
    color: Vec3,
    shadow_softness: f32,
    ambient: [Vec4; 9],
    cascades: [[Vec4; 3]; MAX_CASCADES],
    ambient_mean: Vec3,
    shadow_bias: f32,
    shadow_nearer: f32,
    padding: [f32; 3],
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
            Block::Binding(1, 0),
            [2],
            LightsParams {
                to_light,
                cascade_count,
                color,
                shadow_softness,
                ambient,
                cascades,
                ambient_mean,
                shadow_bias,
                shadow_nearer
            }
        );
    }
}
