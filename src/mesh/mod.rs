//! Geometry on the CPU: meshes, and the picking, posing, slicing and atlases that the effects need.
//!
//! | Term | Meaning |
//! | --- | --- |
//! | Welded | With the vertices at one position counted as one, so that a seam in the UVs or normals is no hole |
//! | Shell | A closed, connected surface |
//! | Solid | All the shells of a mesh, once small flaws are mended: what a cut caps |
//! | Open surface | Triangles that enclose nothing, such as a leaf or a flag |
//! | Patch | Triangles that close a hole or a crack in a shell. They are not drawn |
//! | Piece | One of the connected meshes that a slice gives |
//! | Base | The mesh as it was first given, from which atlases and pieces derive |
//! | Chart | An area of the surface that lies flat, and in one part, in an atlas |

pub(crate) mod atlas;
mod bounds;
mod box_tree;
mod extras;
mod geometry;
mod hinges;
mod lineage;
mod lists;
mod memo;
mod normals;
mod origin;
mod partition;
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
pub(crate) use partition::Partition;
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
