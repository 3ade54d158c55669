//! Slices a mesh by a plane into pieces.
//!
//! 1. [`split`] divides the triangles that the plane crosses, shell by shell, and caps each shell
//!    with the triangles that [`section`] finds.
//! 2. [`components`] finds the sets of faces that are still connected, and [`contact`] which of them touch.
//! 3. [`pieces`] makes one mesh of each group of components that touch.
//!
//! Connectivity is decided by vertex indices, never by rounded positions, and a piece inherits it. So a
//! piece is exactly closed, however often it is sliced again.

mod components;
mod contact;
mod pieces;
mod section;
mod split;
mod vertices;

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};

use super::{Geometry, MAX_TRIANGLES, Origin};
use crate::Result;
use crate::error::ensure;

/// A vertex counts as on the plane within this fraction of the mesh's diagonal, so that a plane
/// that is meant to pass through it leaves no sliver.
const ON_PLANE: f64 = 1e-5;

/// One of the pieces that [`Geometry::slice`] gives.
///
/// Its triangles are those of [`surface`](Piece::surface), then of [`patches`](Piece::patches), and
/// then of [`cap`](Piece::cap).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Piece {
    /// Its mesh, in the space of the original. Its [`solid`](Geometry::solid) is known already, and
    /// gives its [`mass_properties`](super::Solid::mass_properties).
    pub geometry: Geometry,
    /// The same mesh in the pose in which it was sliced. It differs from `geometry` only after
    /// [`Pose::slice`](super::Pose::slice), and is then the one whose solid is known.
    pub as_sliced: Geometry,
    /// Whether it lies on the side that the plane's normal points to.
    pub is_in_front: bool,
    /// The triangles that come from the original's, in the same order, and facing out of the solid.
    pub surface: Range<u32>,
    /// The triangles that close the original's holes and cracks. To keep the original's look, do not draw them.
    pub patches: Range<u32>,
    /// The triangles on the plane. They have vertices of their own, which are white, and whose UVs
    /// are lengths along the plane. If the original has no UVs, those of the other vertices are zero.
    pub cap: Range<u32>,
    /// For each triangle, the original's triangle that it is part of. For a patch or a cap, it is
    /// the first triangle of the shell that it closes.
    pub sources: Vec<u32>,
    /// For each vertex, where on the original it lies.
    pub origins: Vec<Origin>,
    /// Empty, unless several pieces were merged into this one: then the index of each triangle's piece.
    pub(crate) members: Vec<u32>,
}

impl Geometry {
    /// Slices the mesh by the plane through `point`, in its own space, into connected pieces. Shells
    /// that overlap or touch stay in one piece. Each piece of the [`solid`](Geometry::solid) is
    /// closed and capped; open surfaces are only divided, and doubled faces of the solid are left out.
    ///
    /// The pieces of a rigged mesh are rigged too. The pieces in front of the plane come first.
    /// If the plane misses, all lie on one side.
    ///
    /// # Errors
    /// If the plane is not finite or has no normal, or a piece would pass a limit of this module.
    pub fn slice(&self, point: Vec3, normal: Vec3) -> Result<Vec<Piece>> {
        self.slice_within(point, normal, MAX_TRIANGLES)
    }

    fn slice_within(&self, point: Vec3, normal: Vec3, most_triangles: usize) -> Result<Vec<Piece>> {
        let plane = Plane::new(self, point, normal)?;
        let split = split::split(self, &plane)?;
        let components = components::components(&split, plane.tolerance);
        pieces::pieces(&split, &components, most_triangles)
    }
}

struct Plane {
    point: DVec3,
    normal: DVec3,
    /// To the right and up, for one who looks at the plane's front with Y up.
    axes: [DVec3; 2],
    /// What lies this close to the plane is on it.
    tolerance: f64,
}

impl Plane {
    fn new(geometry: &Geometry, point: Vec3, normal: Vec3) -> Result<Self> {
        ensure!(point.is_finite() && normal.is_finite(), "the slicing plane is not finite");
        ensure!(normal != Vec3::ZERO, "the slicing plane has no normal");
        let normal = normal.as_dvec3().normalize();
        let right = DVec3::Y.cross(normal).normalize_or(DVec3::X);
        // Far from the origin, the rounding of the vertices matters more than the mesh's size.
        let bounds = geometry.bounds();
        let farthest = bounds.min.abs().max(bounds.max.abs()).as_dvec3();
        let rounding = 2.0 * f64::from(f32::EPSILON) * farthest.dot(normal.abs());
        let tolerance = (ON_PLANE * bounds.size().as_dvec3().length()).max(rounding);
        Ok(Self { point: point.as_dvec3(), normal, axes: [right, normal.cross(right)], tolerance })
    }

    /// How far a point is in front of the plane, which is exactly zero if it counts as on it.
    fn height(&self, position: Vec3) -> f64 {
        let height = (position.as_dvec3() - self.point).dot(self.normal);
        if height.abs() <= self.tolerance { 0.0 } else { height }
    }

    fn nearest(&self, position: Vec3) -> Vec3 {
        let position = position.as_dvec3();
        (position - self.normal * (position - self.point).dot(self.normal)).as_vec3()
    }

    fn project(&self, position: Vec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(position.as_dvec3())).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::mesh::shapes;

    #[test]
    fn a_piece_past_the_limit_is_an_error_that_leaves_the_original_as_it_was() {
        // Taking a corner off a cube leaves more triangles than it had.
        let (cube, point) = (shapes::cube(), Vec3::splat(0.4));
        let before = cube.to_desc();
        let needed = cube.slice(point, Vec3::ONE).unwrap()[1].geometry.triangles().len();
        assert!(needed > cube.triangles().len());
        let error = cube.slice_within(point, Vec3::ONE, needed - 1).unwrap_err();
        let (what, value) = ("the triangle count of a piece", needed as u64);
        assert_eq!(error, Error::Limit { what, value, limit: value - 1 });
        assert_eq!(cube.to_desc(), before);
        assert_eq!(cube.slice_within(point, Vec3::ONE, needed).unwrap().len(), 2);
    }
}
