//! The part of a triangle that lies in the wear map and in a box.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec2, DVec3};

use super::mapped_mesh::MappedTriangle;
use crate::mesh::edges;

/// Three corners, and one for each of the eleven planes that can cut them.
const MAX_CORNERS: usize = 14;

/// A convex polygon, with no heap memory.
#[derive(Default)]
pub(super) struct Polygon<T>(ArrayVec<T, MAX_CORNERS>);

impl<T: Copy> Polygon<T> {
    /// Rounding can ask for more corners than there are. Those lie on others, and are left out.
    fn push(&mut self, corner: T) {
        _ = self.0.try_push(corner);
    }

    pub fn corners(&self) -> &[T] {
        &self.0
    }

    pub fn edges(&self) -> impl Iterator<Item = (T, T)> {
        edges(&self.0)
    }
}

impl Polygon<DVec3> {
    /// In barycentric weights: the part of a triangle that lies in a wear map of `side` texels.
    pub fn in_wear_map(mapped: &MappedTriangle, side: u32) -> Self {
        let mut polygon = Self(DVec3::AXES.into_iter().collect());
        let [x, y, w] = [0, 1, 2].map(|row| mapped.to_texels.row(row));
        let side = f64::from(side);
        [mapped.depths, x, y, side * w - x, side * w - y]
            .into_iter()
            .for_each(|plane| polygon.clip(plane));
        polygon
    }

    /// Keeps what lies from `min` to `max`, in the space of the triangle's `corners`.
    pub fn within(mut self, corners: DMat3, min: DVec3, max: DVec3) -> Self {
        for axis in 0..3 {
            self.clip(corners.row(axis) - min[axis]);
            self.clip(max[axis] - corners.row(axis));
        }
        self
    }

    /// Keeps what lies on the positive side of a plane, given as each corner's distance from it.
    fn clip(&mut self, distances: DVec3) {
        if distances.min_element() >= 0.0 {
            return;
        }
        let mut kept = Self::default();
        for (from, to) in self.edges() {
            let (near, far) = (from.dot(distances), to.dot(distances));
            if near >= 0.0 {
                kept.push(from);
            }
            if near * far < 0.0 {
                kept.push(from.lerp(to, near / (near - far)));
            }
        }
        *self = kept;
    }

    /// The polygon in texels, if anything is left of it.
    pub fn projected(&self, mapped: &MappedTriangle) -> Option<Polygon<DVec2>> {
        let points =
            self.0.iter().map(|&weights| mapped.to_texels * weights).filter(|point| point.z > 0.0);
        let texels = Polygon(points.map(|point| point.truncate() / point.z).collect());
        (texels.0.len() >= 3).then_some(texels)
    }
}
