//! The space that a triangle hides from a point, and the samples of a tile that lie in it.

use glam::{Affine3A, DVec3, Mat4, UVec4, Vec3, Vec3A, Vec4};

use super::samples::{LANES, Positions};
use super::set_bits;

/// How far a shadow spreads sideways, in radians, so that none leaks through a joint.
const OVERLAP: f32 = 1e-5;
/// The equal parts into which each component of a unit direction is sorted. A power of two.
const BUCKETS: usize = 32;
/// How far rounding can turn a sample's direction, in radians.
const DIRECTION_ERROR: f32 = 4e-3;
/// Up to this many lanes are quicker to test one by one than all 64 are together.
const FEW_LANES: u32 = 20;

/// Four planes side by side. A point is in shadow if it lies on the positive side of them all.
#[derive(Debug, Clone, Copy)]
pub(super) struct ShadowVolume {
    normals: [Vec4; 3],
    offsets: Vec4,
}

/// A box around the unit directions from the source to a triangle: its first and its last bucket on each axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct DirectionBox([[u8; 3]; 2]);

/// The lanes of a tile, sorted by their direction from the source. For each axis and each bucket, it has
/// those that lie in an earlier bucket.
pub(super) struct LanesByDirection([[u64; BUCKETS + 1]; 3]);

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

    /// How much those depths can differ between the center of a box and the rest of it.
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
                let depths = self.depths(Vec3::new(xs[lane], ys[lane], zs[lane]));
                u64::from(depths.cmpge(Vec4::ZERO).all()) << lane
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

impl DirectionBox {
    /// Of a triangle, from the origin.
    #[inline]
    pub fn new([a, b, c]: [Vec3A; 3]) -> Self {
        let [a, b, c] = [a.normalize(), b.normalize(), c.normalize()];
        // No point of the flat triangle between these is nearer to the origin than the root of their least
        // dot product, so the directions bulge no further than this out of its box.
        let bulge = 1.0 - a.dot(b).min(b.dot(c)).min(c.dot(a)).max(0.0).sqrt() + DIRECTION_ERROR;
        let buckets =
            |direction: Vec3A| buckets(direction.extend(0.0)).truncate().as_u8vec3().into();
        Self([buckets(a.min(b).min(c) - bulge), buckets(a.max(b).max(c) + bulge)])
    }
}

impl LanesByDirection {
    /// The source is the origin of the local space.
    pub fn new(positions: &Positions, local_from_mesh: &Affine3A) -> Self {
        let mut before = [[0; BUCKETS + 1]; 3];
        let Affine3A { matrix3, translation } = local_from_mesh;
        let rows = matrix3.transpose();
        for first in (0..LANES).step_by(4) {
            let [xs, ys, zs] = four(positions, first);
            let along = |row: Vec3A, offset: f32| xs * row.x + ys * row.y + zs * row.z + offset;
            let local = [
                along(rows.x_axis, translation.x),
                along(rows.y_axis, translation.y),
                along(rows.z_axis, translation.z),
            ];
            let scale = lengths(local).recip();
            for (before, local) in before.iter_mut().zip(local) {
                for (lane, bucket) in (first..).zip(buckets(local * scale).to_array()) {
                    before[bucket as usize + 1] |= 1 << lane;
                }
            }
        }
        for before in &mut before {
            (0..BUCKETS).for_each(|bucket| before[bucket + 1] |= before[bucket]);
        }
        Self(before)
    }

    /// The lanes whose direction lies in a box.
    #[inline]
    pub fn within(&self, DirectionBox([first, last]): DirectionBox) -> u64 {
        let on = |axis: usize| {
            self.0[axis][usize::from(last[axis]) + 1] & !self.0[axis][usize::from(first[axis])]
        };
        on(0) & on(1) & on(2)
    }
}

/// The buckets of four components of unit vectors.
#[inline]
fn buckets(components: Vec4) -> UVec4 {
    /// Adding this rounds a small number to a whole one, which the sum has in its low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    const LAST: f32 = (BUCKETS - 1) as f32;
    let scaled = ((components + 1.0) * (0.5 * LAST)).max(Vec4::ZERO).min(Vec4::splat(LAST));
    bytemuck::cast::<_, UVec4>(scaled + ROUNDER) & UVec4::splat(BUCKETS as u32 - 1)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_by_direction_misses_no_hidden_lane() {
        let (mut random, mut count) = (fastrand::Rng::with_seed(1), 0);
        let mut signed = || 2.0 * random.f32() - 1.0;
        for round in 0..2000 {
            let (middle, size) =
                (Vec3A::new(signed(), signed(), signed()), [0.1, 0.5, 3.0][round % 3]);
            let mut near = |point: Vec3A| point + size * Vec3A::new(signed(), signed(), signed());
            let corners @ [a, b, c] = [(); 3].map(|()| near(middle));
            let points = [(); LANES].map(|()| near(2.0 * middle));
            let positions = [0, 1, 2].map(|axis| points.map(|point| point[axis]));
            let normal = (b - a).cross(c - a);
            let shadow = ShadowVolume::new(corners, normal, normal.dot(a));
            let all = (Vec3::ZERO, Vec3::splat(5.0));
            let hidden = shadow.hidden(&positions, u64::MAX, all);
            let sorted = LanesByDirection::new(&positions, &Affine3A::IDENTITY);
            let candidates = sorted.within(DirectionBox::new(corners));
            assert_eq!(shadow.hidden(&positions, candidates, all), hidden, "round {round}");
            count += hidden.count_ones();
        }
        assert!(count > 5000, "{count}");
    }
}
