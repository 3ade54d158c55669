//! Geometry on the CPU.

mod bounds;
mod geometry;
mod normals;
mod pick;
pub mod shapes;
mod topology;
mod weld;

pub use bounds::Bounds;
pub use geometry::{Geometry, GeometryDesc, MAX_COORDINATE, MAX_TRIANGLES, MAX_VERTICES};
pub use pick::{Hit, Ray};
