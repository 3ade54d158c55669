//! A mesh as brushes and rays find it: in its pose if it has one, and otherwise at rest.

use glam::{Mat4, Vec3};

use crate::Result;
use crate::mesh::{Bounds, Geometry, Hit, Pose, Ray};

/// Each method is that of [`Geometry`] or of [`Pose`].
#[derive(Debug, Clone, Copy)]
pub(crate) enum PosedMesh<'a> {
    AtRest(&'a Geometry),
    Posed(&'a Pose),
}

impl<'a> PosedMesh<'a> {
    pub fn new(geometry: &'a Geometry, pose: Option<&'a Pose>) -> Self {
        pose.map_or(Self::AtRest(geometry), Self::Posed)
    }

    /// A box that holds it, though not always the least.
    pub fn bounds(self) -> Bounds {
        match self {
            Self::AtRest(geometry) => geometry.bounds(),
            Self::Posed(pose) => pose.loose_bounds(),
        }
    }

    pub fn corners(self, triangle: u32) -> [Vec3; 3] {
        match self {
            Self::AtRest(geometry) => geometry.corners(geometry.triangles()[triangle as usize]),
            Self::Posed(pose) => pose.corners(triangle),
        }
    }

    pub fn mirrors(self, triangle: u32) -> bool {
        matches!(self, Self::Posed(pose) if pose.mirrors(triangle))
    }

    /// The point of a triangle that has these barycentric weights.
    pub fn point(self, triangle: u32, weights: Vec3) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        a + (b - a) * weights.y + (c - a) * weights.z
    }

    pub fn pick(self, world_from_object: Mat4, ray: Ray) -> Option<Hit> {
        match self {
            Self::AtRest(geometry) => geometry.pick(world_from_object, ray),
            Self::Posed(pose) => pose.pick(world_from_object, ray),
        }
    }

    pub fn for_each_hit(self, world_from_object: Mat4, ray: Ray, visit: impl FnMut(Hit)) {
        match self {
            Self::AtRest(geometry) => geometry.for_each_hit(world_from_object, ray, visit),
            Self::Posed(pose) => pose.for_each_hit(world_from_object, ray, visit),
        }
    }

    pub fn for_each_triangle_in(self, region: Bounds, visit: impl FnMut(u32, [Vec3; 3])) {
        match self {
            Self::AtRest(geometry) => geometry.for_each_triangle_in(region, visit),
            Self::Posed(pose) => pose.for_each_triangle_in(region, visit),
        }
    }
}

/// A host's pose as one of the mesh that a canvas was made from. Fails if it is that of another mesh.
pub(crate) fn pose_on(geometry: &Geometry, pose: Option<&Pose>) -> Result<Option<Pose>> {
    pose.map(|pose| pose.on(geometry)).transpose()
}
