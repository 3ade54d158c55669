//! A small deferred engine in plain ash, which uses all five effects with its own shaders.
//!
//!     cargo run --example custom_engine -- [OUT.png]
//!
//! Start with `Renderer::record` in `engine/mod.rs`, which is the whole frame. The shaders are in
//! `examples/glsl/`.

pub mod engine;
pub mod showcase;
#[path = "../vulkan/mod.rs"]
pub mod vulkan;

use anyhow::{Context, Result};
use ash::vk;

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("custom_engine.png".into());
    let extent = vk::Extent2D { width: 1280, height: 720 };
    let picture = vulkan::Vulkan::run(false, |vulkan| showcase::play(vulkan, extent))?;
    picture.save(&path).with_context(|| format!("could not write {}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}
