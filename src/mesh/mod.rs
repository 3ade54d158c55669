//! Geometry on the CPU.

pub(crate) mod atlas;
mod bounds;
mod box_tree;
mod geometry;
mod hinges;
mod lineage;
mod lists;
mod memo;
mod normals;
mod origin;
mod pick;
mod pose;
mod rig;
pub mod shapes;
mod slice;
mod solid;
mod topology;
mod weld;

pub use atlas::{Atlas, MAX_RESOLUTION, Subdivision};
pub use bounds::Bounds;
pub use geometry::{Geometry, GeometryDesc, MAX_COORDINATE, MAX_TRIANGLES, MAX_VERTICES};
pub(crate) use hinges::Hinge;
pub(crate) use memo::Memo;
pub use origin::Origin;
pub use pick::{Hit, Ray};
pub use pose::Pose;
pub(crate) use pose::{Deformation, Skinning};
pub use rig::{MAX_JOINTS, MorphTarget, Rig};
pub use slice::Piece;
pub use solid::{MassProperties, Shell, Solid};

/// The two ends of each edge of a closed polygon.
pub(crate) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}
