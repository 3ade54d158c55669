//! Five stylized surface effects for a Vulkan renderer: comic [`panel`]s that content bursts out of,
//! splatted [`ink`], [`cut`]s with solid caps, [`scratch`]-off covers and anime [`crystal`].
//!
//! # Design
//!
//! The *host* is the program that embeds ashfx.
//!
//! - **An effect is a plain value, a GLSL include, and sometimes a small pass.** There is no scene,
//!   registry or handle table: the host owns values, and passes slices of them each frame.
//! - **The host owns Vulkan.** ashfx borrows its device through [`gpu::Gpu`], takes memory from its
//!   allocator, and records into its command buffers. It never submits and never waits.
//! - **Dropping a value frees it**, once the host reports that its last frame has finished.
//! - **Use the built-in material, or your own.** [`surface`] draws meshes with the built-in one. Or a
//!   host keeps its shaders and draws, includes [`glsl`] from ashfx, and lets [`mask`] say what to draw
//!   when. The built-in material uses nothing that yours cannot.
//! - **Vulkan 1.1 with no optional feature is enough.** Calls on raw handles are `unsafe`; bad values
//!   are an [`Error`], and never a panic.
//!
//! Space is right-handed with Y up, front faces are counter-clockwise, and colors are linear.
//! `docs/embedding.md` in the crate's source walks through a frame with either material.
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `host` | A ready-made instance, device and frame loop |
//! | `scene` | Scene files, and glTF, OBJ and STL models |
//! | `demo` (default) | The `ashfx` command, with both of the above |
//! | `capi` | The C interface of `include/ashfx.h` |
//! | `compile-shaders` | Compiles the GLSL with shaderc, in place of the SPIR-V that ships |
//!
//! `test-hooks` serves ashfx's own tests. What it adds is no part of the API, and may change in any release.

pub mod canvas;
#[cfg(feature = "capi")]
pub mod capi;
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
pub mod skinning;
pub mod surface;
mod view;

pub use error::{Error, Result};
pub use view::{Camera, View};
pub use {ash, glam, gpu_allocator};

/// The code in the manual is compiled with the tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../docs/panel.md")]
    struct Panel;
    #[doc = include_str!("../docs/ink.md")]
    struct Ink;
    #[doc = include_str!("../docs/cut.md")]
    struct Cut;
    #[doc = include_str!("../docs/scratch.md")]
    struct Scratch;
    #[doc = include_str!("../docs/crystal.md")]
    struct Crystal;
    #[doc = include_str!("../docs/material.md")]
    struct Material;
    #[cfg(feature = "scene")]
    #[doc = include_str!("../docs/animation.md")]
    struct Animation;
    #[doc = include_str!("../docs/lighting.md")]
    struct Lighting;
    #[doc = include_str!("../docs/saved-state.md")]
    struct SavedState;
}
