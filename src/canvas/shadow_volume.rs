//! The space that a triangle hides from a point, and the samples of a tile that lie in it.

use glam::{Affine3A, DVec3, Mat4, Vec3, Vec3A, Vec4};

use super::samples::{LANES, Positions};
use super::set_bits;

/// How far a shadow spreads sideways, in radians, so that none leaks through a joint.
const OVERLAP: f32 = 1e-5;
/// Up to this many lanes are quicker to test one by one than all 64 are together.
const FEW_LANES: u32 = 20;

/// Four planes side by side. A point is in shadow if it lies on the positive side of them all.
#[derive(Debug, Clone, Copy)]
pub(super) struct ShadowVolume {
    normals: [Vec4; 3],
    offsets: Vec4,
}

impl ShadowVolume {
    /// Of a triangle, from the origin. Its plane holds the points `p` with `normal.dot(p) == distance`.
    /// The normal may have any length.
    #[inline]
    pub fn new([a, b, c]: [Vec3A; 3], normal: Vec3A, distance: f32) -> Self {
        let [ab, bc, ca] = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.extend(0.0));
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, .. } =
            Mat4::from_cols(ab, bc, ca, normal.extend(0.0)).transpose();
        let scale = distance.signum() / lengths([x, y, z]);
        let offsets = Vec3::splat(OVERLAP).extend(-distance * scale.w);
        Self { normals: [x * scale, y * scale, z * scale], offsets }
    }

    /// The same shadow for points of a mesh, starting `bias` behind its triangle.
    #[inline]
    pub fn in_mesh(self, local_from_mesh: Affine3A, bias: f32) -> Self {
        let along =
            |v: Vec3A| self.normals[0] * v.x + self.normals[1] * v.y + self.normals[2] * v.z;
        let matrix = local_from_mesh.matrix3;
        Self {
            normals: [along(matrix.x_axis), along(matrix.y_axis), along(matrix.z_axis)],
            offsets: self.offsets + along(local_from_mesh.translation) - Vec4::W * bias,
        }
    }

    /// How far a point lies on the positive side of each plane.
    #[inline]
    pub fn depths(&self, point: Vec3) -> Vec4 {
        let [x, y, z] = self.normals;
        x * point.x + y * point.y + z * point.z + self.offsets
    }

    /// Whether a point lies in it.
    #[inline]
    pub fn hides(&self, point: Vec3) -> bool {
        self.depths(point).cmpge(Vec4::ZERO).all()
    }

    /// How much the depths can differ between the center of a box and the rest of it.
    #[inline]
    pub fn spread(&self, half_size: Vec3) -> Vec4 {
        let [x, y, z] = self.normals;
        x.abs() * half_size.x + y.abs() * half_size.y + z.abs() * half_size.z
    }

    /// Those of `lanes` that lie in it. They all lie in a box, which is a center and a half size.
    #[inline]
    pub fn hidden(
        &self,
        positions: &Positions,
        mut lanes: u64,
        (center, half_size): (Vec3, Vec3),
    ) -> u64 {
        if lanes.count_ones() <= FEW_LANES {
            let [xs, ys, zs] = positions;
            let bit = |lane: usize| {
                u64::from(self.hides(Vec3::new(xs[lane], ys[lane], zs[lane]))) << lane
            };
            return set_bits(lanes).map(bit).sum();
        }
        let crossing = self.depths(center).cmple(self.spread(half_size)).bitmask();
        for plane in set_bits(crossing.into()) {
            let [x, y, z] = self.normals.map(|normals| Vec4::splat(normals[plane]));
            let (least, mut behind) = (Vec4::splat(-self.offsets[plane]), 0);
            for first in (0..LANES).step_by(4) {
                let [xs, ys, zs] = four(positions, first);
                behind |= u64::from((x * xs + y * ys + z * zs).cmpge(least).bitmask()) << first;
            }
            lanes &= behind;
        }
        lanes
    }
}

/// The barycentric weights of the point at which the line from the origin to `point` meets a triangle's plane.
pub(super) fn weights_toward([a, b, c]: [Vec3A; 3], point: Vec3A) -> DVec3 {
    let volumes = Vec3::new(b.cross(c).dot(point), c.cross(a).dot(point), a.cross(b).dot(point));
    (volumes / volumes.element_sum()).as_dvec3()
}

/// The x, the y and the z of four lanes.
#[inline]
fn four([xs, ys, zs]: &Positions, first: usize) -> [Vec4; 3] {
    let four = |all: &[f32]| Vec4::from_slice(&all[first..]);
    [four(xs), four(ys), four(zs)]
}

/// The lengths of four vectors, each above zero.
#[inline]
fn lengths([x, y, z]: [Vec4; 3]) -> Vec4 {
    (x * x + y * y + z * z).max(Vec4::splat(f32::MIN_POSITIVE)).sqrt()
}
