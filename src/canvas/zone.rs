//! The part of a surface that a query is about.

use glam::{Mat4, Vec3};

use super::{BrushVolume, Bvh};
use crate::mesh::Bounds;

/// A part of one object's surface, for [`Ink::coverage_in`](crate::ink::Ink::coverage_in) and
/// [`Scratch::progress_in`](crate::scratch::Scratch::progress_in).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Zone {
    /// What lies near a point of the world, with the mesh in its pose.
    Ball {
        /// Where the object is.
        world_from_object: Mat4,
        /// In world space.
        center: Vec3,
        /// In world units.
        radius: f32,
    },
    /// What lies within a box in object space, with the mesh at rest. It moves with the surface.
    Box(Bounds),
}

/// A [`Zone`] for positions that are relative to the center of a mesh's bounds.
#[derive(Debug, Clone, Copy)]
pub(crate) enum MeshZone {
    Ball(BrushVolume),
    Box(Bounds),
}

impl Zone {
    pub(crate) fn in_mesh(self, mesh_center: Vec3) -> MeshZone {
        match self {
            Self::Ball { world_from_object, center, radius } => {
                MeshZone::Ball(BrushVolume::ball(world_from_object, mesh_center, center, radius))
            }
            Self::Box(Bounds { min, max }) => {
                MeshZone::Box(Bounds { min: min - mesh_center, max: max - mesh_center })
            }
        }
    }
}

impl MeshZone {
    pub fn contains(&self, point: Vec3) -> bool {
        match self {
            Self::Ball(ball) => ball.contains(point),
            Self::Box(Bounds { min, max }) => (point.cmpge(*min) & point.cmple(*max)).all(),
        }
    }

    /// Visits every item of a tree whose box it touches, and a few more that lie close.
    pub fn visit(&self, tree: &Bvh, visit: impl FnMut(usize)) {
        match self {
            Self::Ball(ball) => ball.visit(tree, visit),
            Self::Box(bounds) => tree.visit(|boxes| boxes.touching(*bounds), visit),
        }
    }
}
