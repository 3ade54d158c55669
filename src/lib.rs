//! Five stylised surface effects for a Vulkan renderer.

mod error;
pub mod light;
pub mod mesh;

pub use error::{Error, Result};
