//! Five stylised surface effects for a Vulkan renderer.

mod error;
pub mod light;
pub mod mesh;
#[cfg(feature = "scene")]
pub mod scene;

pub use error::{Error, Result};
