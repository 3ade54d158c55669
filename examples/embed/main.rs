//! The shortest whole program that adds ashfx to a renderer in plain ash: an inked knot bursts out
//! of a comic panel, drawn with the built-in material.
//!
//!     cargo run --example embed -- [OUT.png]

pub mod effects;
#[path = "../vulkan/mod.rs"]
pub mod vulkan;

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("embed.png".into());
    let picture = vulkan::Vulkan::run(false, effects::render)?;
    picture.save(&path).with_context(|| format!("could not write {}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}
