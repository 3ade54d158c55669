//! Geometry on the CPU.

mod bounds;

pub use bounds::Bounds;
