//! Five stylised surface effects for a Vulkan renderer.

pub mod canvas;
pub mod crystal;
pub mod cut;
mod error;
pub mod glsl;
pub mod gpu;
#[cfg(feature = "host")]
pub mod host;
pub mod ink;
pub mod light;
pub mod mask;
pub mod mesh;
pub mod panel;
#[cfg(feature = "scene")]
pub mod scene;
pub mod scratch;
pub mod surface;
mod view;

pub use error::{Error, Result};
pub use view::{Camera, View};
pub use {ash, glam, gpu_allocator};

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
