//! Sorts the triangles of blended objects from far to near, for one view.

use std::ops::Range;

use glam::{DMat4, Vec3, Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;

use super::Object;
use crate::gpu::{Frame, Slice};
use crate::mesh::Pose;
use crate::{Camera, Result};

/// The most blended triangles that one view sorts. The nearest objects come first, and any that no longer fits is
/// drawn with its back faces before its front faces.
pub const MAX_SORTED_TRIANGLES: usize = 1 << 18;

/// The index buffers of one view's sorted objects. Either all of an object's translucent parts are sorted, or none.
#[derive(Debug, Default)]
pub(super) struct SortedTriangles {
    /// By the index of an object and of its part. Triangles that the pose mirrors have their winding reversed.
    uploaded: FxHashMap<(usize, usize), Slice>,
    /// By the index of an object: how many of its parts are sorted.
    parts: FxHashMap<usize, usize>,
    triangles: usize,
    /// Working memory: the [keys](Sight::key) of a part's triangles.
    order: Vec<u64>,
}

impl SortedTriangles {
    pub fn clear(&mut self) {
        self.uploaded.clear();
        self.parts.clear();
        self.triangles = 0;
    }

    pub fn of(&self, object: usize, part: usize) -> Option<Slice> {
        self.uploaded.get(&(object, part)).copied()
    }

    pub fn parts_of(&self, object: usize) -> usize {
        self.parts.get(&object).copied().unwrap_or(0)
    }

    /// Sorts the object at `index`, if it needs that and there is room.
    pub fn add(
        &mut self,
        frame: &Frame,
        camera: &Camera,
        index: usize,
        object: &Object<'_>,
    ) -> Result<()> {
        let count = object.translucent_parts().map(|(_, it)| it.len()).sum::<usize>();
        if self.triangles + count > MAX_SORTED_TRIANGLES || !object.needs_sorting() {
            return Ok(());
        }
        let Some(sight) = Sight::new(camera, object) else { return Ok(()) };
        self.triangles += count;
        self.parts.insert(index, object.translucent_parts().count());
        for (part, triangles) in object.translucent_parts() {
            self.sort(&sight, triangles);
            let size = size_of::<[u32; 3]>();
            let slice = frame.upload_with((self.order.len() * size) as u64, |mapped| {
                for (slot, &key) in mapped.chunks_exact_mut(size).zip(&self.order) {
                    slot.copy_from_slice(bytemuck::bytes_of(&sight.vertices(key as u32)));
                }
            })?;
            self.uploaded.insert((index, part), slice);
        }
        Ok(())
    }

    /// Leaves the triangles in `self.order`, from far to near.
    fn sort(&mut self, sight: &Sight<'_>, triangles: Range<u32>) {
        let order = &mut self.order;
        order.clear();
        if sight.pose.is_some() {
            order.extend(triangles.map(|triangle| sight.key(triangle)));
            return order.sort_unstable();
        }
        sight.object.mesh.partition(triangles).visit(sight.eye, &mut |group, is_in_order| {
            let first = order.len();
            if is_in_order {
                order.extend(group.iter().map(|&triangle| u64::from(triangle)));
            } else {
                order.extend(group.iter().map(|&triangle| sight.key(triangle)));
                order[first..].sort_unstable();
            }
        });
    }
}

/// A view, in the space of one object.
struct Sight<'a> {
    object: &'a Object<'a>,
    pose: Option<&'a Pose>,
    /// A point, or a direction toward the eye if w is 0.
    eye: Vec4,
    /// Its dot product with a point falls as the depth grows.
    toward_eye: Vec3,
}

impl<'a> Sight<'a> {
    /// `None` if the object's transform flattens it.
    fn new(camera: &Camera, object: &'a Object<'a>) -> Option<Self> {
        let relative_from_object =
            DMat4::from_translation(-camera.origin) * object.world_from_object.as_dmat4();
        let eye = (relative_from_object.try_inverse()? * camera.eye().as_dvec4()).as_vec4();
        let toward_eye = (camera.view.view_from_world * object.world_from_object).row(2).xyz();
        Some(Self { object, pose: object.drawn_pose(), eye, toward_eye })
    }

    /// A number that grows with a triangle's nearness. Its low half is the triangle's index.
    fn key(&self, triangle: u32) -> u64 {
        let bits = self.nearness(triangle).to_bits();
        // As integers, floats are in order once positive ones have their sign bit flipped, and others all their bits.
        let ordered = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
        u64::from(ordered) << 32 | u64::from(triangle)
    }

    /// A triangle that faces the eye counts as near as its nearest corner, and any other as far as its farthest. The
    /// near side of a solid then always follows the far side that it covers, however large their triangles are.
    fn nearness(&self, triangle: u32) -> f32 {
        let geometry = self.object.mesh.geometry();
        let at_rest = || geometry.corners(geometry.triangles()[triangle as usize]);
        let corners @ [a, b, c] = self.pose.map_or_else(at_rest, |pose| pose.corners(triangle));
        let is_clockwise = geometry.solid().is_turned(triangle)
            != self.pose.is_some_and(|pose| pose.mirrors(triangle));
        let faces_eye =
            ((b - a).cross(c - a).dot(self.eye.xyz() - a * self.eye.w) > 0.0) != is_clockwise;
        let of_corners = Vec3::from(corners.map(|corner| corner.dot(self.toward_eye)));
        if faces_eye { of_corners.max_element() } else { of_corners.min_element() }
    }

    /// A triangle's vertices, reversed if the pose mirrors it.
    fn vertices(&self, triangle: u32) -> [u32; 3] {
        // The pose may be of a mesh with other vertices, but it has the same triangles.
        let [a, b, c] = self.object.mesh.geometry().triangles()[triangle as usize];
        if self.pose.is_some_and(|pose| pose.mirrors(triangle)) { [a, c, b] } else { [a, b, c] }
    }
}

impl<'a> Object<'a> {
    /// The index and the triangles of each part that may let through what lies behind.
    fn translucent_parts(&self) -> impl Iterator<Item = (usize, Range<u32>)> {
        let parts = self.parts().enumerate();
        parts.filter_map(|(part, (own, front))| {
            self.is_translucent_with(front).then_some((part, own))
        })
    }

    /// Whether drawing its back faces before its front faces may blend it in the wrong order. Two kinds of object are
    /// never sorted: a scratch cover that is otherwise opaque, and a deformed object that has no `pose`.
    pub(super) fn needs_sorting(&self) -> bool {
        let material = self.material;
        let blends = material.opacity < 1.0 || material.fronts().any(|it| it.pbr().blend.is_some());
        blends
            && material.most_opacity() > 0.0
            && match self.deformed {
                Some(_) => self.drawn_pose().is_some(),
                None => {
                    !self.mesh.geometry().is_convex()
                        && self
                            .translucent_parts()
                            .any(|(_, it)| !self.mesh.partition(it).is_flat())
                }
            }
    }
}
