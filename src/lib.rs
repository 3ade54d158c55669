//! Five stylised surface effects for a Vulkan renderer.

pub mod crystal;
mod error;
pub mod glsl;
pub mod gpu;
#[cfg(feature = "host")]
pub mod host;
pub mod light;
pub mod mesh;
#[cfg(feature = "scene")]
pub mod scene;

pub use error::{Error, Result};
pub use {ash, glam, gpu_allocator};
