//! How a surface lies in the wear map.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, DVec4, Mat3, Mat4, Vec2, Vec3, Vec4};

use super::MAX_COATS;
use super::mapped_mesh::GRAZING;
use crate::error::ensure;
use crate::mesh::atlas::Raster;
use crate::mesh::{Bounds, Geometry, GeometryDesc};
use crate::{Error, Result};

/// How a [`Scratch`](super::Scratch) maps its surface into the wear map. Each moves with the object.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum ScratchMapping {
    /// The surface that [`Fitted`](Self::Fitted) reaches, with marks only where they are made. On a card, a pane or
    /// a convex mesh it is that projector. Where one layer of the mesh lies behind another it is an atlas of
    /// twice the resolution, unless marks go [through](super::ScratchDesc::through) or that is too small.
    #[default]
    Front,
    /// An orthographic projector that looks along the object's -Z, fitted to its bounds. If it would see
    /// none of the mesh from there, as of a card that lies flat, it looks along the axis that sees most.
    /// A mark shows on every layer that faces it along the same ray.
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
#[non_exhaustive]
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
    pub(super) map_from_source: Mat4,
    pub(super) eye: Vec4,
    pub(super) is_projected: u32,
    pub(super) is_bounded: u32,
    pub(super) through: u32,
    pub(super) is_inside_out: u32,
    pub(super) coats: [Vec4; MAX_COATS],
    pub(super) coat_count: u32,
    pub(super) padding: [u32; 3],
}

impl ScratchMapping {
    /// [`ScratchParams::map_from_source`] and [`ScratchParams::eye`], which is zero without a projector.
    /// `sees_backs` says whether the back of a triangle can be scratched.
    pub(super) fn matrix_and_eye(
        self,
        geometry: &Geometry,
        sees_backs: bool,
    ) -> Result<(DMat4, DVec4)> {
        Ok(match self {
            Self::Front | Self::Fitted => {
                let view = best_view(geometry, sees_backs);
                let Bounds { min, max } = geometry.bounds().transformed(view);
                let fitted = fit(Vec2::new(min.x, max.y), Vec2::new(max.x, min.y));
                (fitted * view.as_dmat4(), view.row(2).as_dvec4())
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

/// Whether a fitted projector would give the same texels to two layers of a mesh. `outward` is 1, or -1 for a
/// mesh that is wound inside out.
pub(super) fn has_layers(
    geometry: &Geometry,
    (map_from_object, eye): (DMat4, DVec4),
    outward: f64,
) -> bool {
    /// The side of the grid in which the surface is added up.
    const CELLS: u32 = 128;
    /// The overlap, in cells, that is put down to rounding and to slivers.
    const NEGLIGIBLE: f64 = 4.0;
    let (mut raster, mut cells) = (Raster::new(CELLS), vec![0.0; CELLS.pow(2) as usize]);
    for &triangle in geometry.triangles() {
        let corners @ [a, b, c] = geometry.corners(triangle).map(|corner| corner.as_dvec3());
        let normal = outward * (b - a).cross(c - a);
        if normal.dot(eye.truncate()) > GRAZING * normal.length() {
            let place =
                |p: DVec3| map_from_object.transform_point3(p).truncate() * f64::from(CELLS);
            let corners @ [a, b, c] = corners.map(place);
            let area = 0.5 * (b - a).perp_dot(c - a).abs();
            raster.cover(&corners, |at, fraction| {
                cells[(at.y * CELLS + at.x) as usize] += area * fraction
            });
        }
    }
    cells.iter().map(|covered| (covered - 1.0).max(0.0)).sum::<f64>() > NEGLIGIBLE
}

/// The rotation that a fitted projector sees the mesh through.
fn best_view(geometry: &Geometry, sees_backs: bool) -> Mat4 {
    let seen_from = |eye: &Vec3| -> f64 {
        let seen = |&triangle: &[u32; 3]| {
            let [a, b, c] = geometry.corners(triangle).map(|corner| corner.as_dvec3());
            let normal = (b - a).cross(c - a);
            let facing = normal.dot(eye.as_dvec3());
            let facing = if sees_backs { facing.abs() } else { facing };
            if facing > GRAZING * normal.length() { facing } else { 0.0 }
        };
        geometry.triangles().iter().map(seen).sum()
    };
    if seen_from(&Vec3::Z) > 0.0 {
        return Mat4::IDENTITY;
    }
    // Of equals, the last wins.
    let eyes =
        [Vec3::NEG_Z, Vec3::NEG_X, Vec3::X, Vec3::NEG_Y, Vec3::Y].map(|eye| (seen_from(&eye), eye));
    let eye = eyes.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::Z, |best| best.1);
    let up = if eye.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * eye.y };
    Mat4::from_mat3(Mat3::from_cols(up.cross(eye), up, eye).transpose())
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
        let spirv = crate::gpu::spirv!("surface/object.frag");
        assert_layout!(
            spirv,
            Block::Binding(1, 2),
            [1],
            ScratchParams {
                map_from_source,
                eye,
                is_projected,
                is_bounded,
                through,
                is_inside_out,
                coats,
                coat_count
            }
        );
    }
}
