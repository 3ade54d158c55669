//! How a surface lies in the mask.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec4, Mat4, Vec2, Vec3, Vec4};

use crate::error::ensure;
use crate::mesh::{Bounds, Geometry, GeometryDesc};
use crate::{Error, Result};

/// How a [`Scratch`](super::Scratch) maps its surface into the mask. Each moves with the object.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum ScratchMapping {
    /// An orthographic projector that looks along the object's -Z, fitted to its bounds.
    #[default]
    Fitted,
    /// A projector. What lies outside its square view, or behind it, stays covered.
    Projector {
        /// Places the projector, which looks along its own -Z with +Y up.
        view_from_object: Mat4,
        /// How it spreads.
        lens: Lens,
    },
    /// The mesh's own UVs, shrunk to fit if they leave 0 to 1. Where they overlap, marks repeat.
    Uv,
    /// An atlas that is made for the mesh, so that all of any surface can be scratched.
    Atlas,
}

/// The spread of a projector.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lens {
    /// Parallel rays.
    Orthographic {
        /// The side of the view, in the projector's units.
        height: f32,
    },
    /// Rays from a point.
    Perspective {
        /// The angle from side to side, in radians, below pi.
        fov: f32,
    },
}

/// `AshfxScratch` of `ashfx/scratch.glsl`, in std140.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ScratchParams {
    pub(super) mask_from_source: Mat4,
    pub(super) eye: Vec4,
    pub(super) is_projected: u32,
    pub(super) is_bounded: u32,
    pub(super) through: u32,
    pub(super) padding: u32,
}

impl ScratchMapping {
    /// [`ScratchParams::mask_from_source`] and [`ScratchParams::eye`], which is zero without a projector.
    pub(super) fn matrix_and_eye(self, geometry: &Geometry) -> Result<(DMat4, DVec4)> {
        Ok(match self {
            Self::Fitted => {
                let Bounds { min, max } = geometry.bounds();
                (fit(Vec2::new(min.x, max.y), Vec2::new(max.x, min.y)), DVec4::Z)
            }
            Self::Projector { view_from_object, lens } => project(view_from_object, lens)?,
            Self::Uv => {
                let uvs = geometry
                    .uvs()
                    .ok_or_else(|| Error::Invalid("UV mapping needs a mesh with UVs".into()))?;
                let min = uvs.iter().copied().fold(Vec2::ZERO, Vec2::min);
                (fit(min, uvs.iter().copied().fold(Vec2::ONE, Vec2::max)), DVec4::ZERO)
            }
            Self::Atlas => (fit(Vec2::ZERO, Vec2::ONE), DVec4::ZERO),
        })
    }
}

/// Takes x and y from one corner of a rectangle to the other to 0 to 1, at a depth of 1.
fn fit(from: Vec2, to: Vec2) -> DMat4 {
    let scale =
        (to.as_dvec2() - from.as_dvec2()).map(|size| if size == 0.0 { 0.0 } else { size.recip() });
    let offset = (-from.as_dvec2() * scale).extend(1.0);
    DMat4::from_translation(offset) * DMat4::from_scale(scale.extend(0.0))
}

/// A projector's matrix, with v running down, and its homogeneous place in the object.
fn project(view_from_object: Mat4, lens: Lens) -> Result<(DMat4, DVec4)> {
    ensure!(view_from_object.is_finite(), "the projector's transform is not finite");
    let view = view_from_object.as_dmat4();
    ensure!(view.inverse().is_finite(), "the projector's transform has no inverse");
    let (height, w, eye) = match lens {
        Lens::Orthographic { height } => {
            ensure!(height.is_finite(), "the projector's height is not finite");
            ensure!(height > 0.0, "the projector's height is not above zero");
            (f64::from(height), DVec4::W, DVec4::Z)
        }
        Lens::Perspective { fov } => {
            ensure!(fov.is_finite(), "the projector's field of view is not finite");
            let is_open = fov > 0.0 && fov < std::f32::consts::PI;
            ensure!(is_open, "the projector's field of view is not between 0 and 180 degrees");
            (2.0 * f64::from(0.5 * fov).tan(), DVec4::NEG_Z, DVec4::W)
        }
    };
    let rows =
        DMat4::from_cols(0.5 * w + DVec4::X / height, 0.5 * w - DVec4::Y / height, DVec4::NEG_Z, w);
    let place = view.inverse() * eye;
    Ok((rows.transpose() * view, place.with_w(eye.w)))
}

/// The mesh of a rectangle from the origin to `size`, whose UVs run with x and y.
pub(super) fn rectangle(size: Vec2) -> Result<Geometry> {
    ensure!(size.is_finite(), "the rectangle's size is not finite");
    ensure!(size.min_element() > 0.0, "the rectangle is empty");
    let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    Geometry::new(GeometryDesc {
        positions: uvs.iter().map(|&uv| (uv * size).extend(0.0)).collect(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        normals: Some(vec![Vec3::Z; 4]),
        uvs: Some(uvs),
        colors: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};

    #[test]
    fn parameters_match_the_shader() {
        let spirv = crate::gpu::spirv!("surface/object.frag.LAYERS.CRYSTAL");
        assert_layout!(
            spirv,
            Block::Binding(2, 0),
            [3],
            ScratchParams { mask_from_source, eye, is_projected, is_bounded, through }
        );
    }
}
