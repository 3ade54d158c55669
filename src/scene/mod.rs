//! Scene files and model loading.

mod color;
pub mod files;
mod model;

pub use model::{Material, Model, Part};
