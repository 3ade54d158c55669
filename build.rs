//! Chooses the SPIR-V that the crate embeds, and publishes the GLSL includes.
//!
//! With the feature `compile-shaders` it compiles every stage into `OUT_DIR`. Without it, it uses
//! `spirv/`, after checking that those files were compiled from today's sources.

#[cfg(feature = "compile-shaders")]
#[path = "build/compile.rs"]
mod compile;
#[path = "build/sources.rs"]
mod sources;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sources::Sources;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    if let Err(error) = run() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn run() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let sources = Sources::read(&root)?;
    fs::write(out.join("includes.rs"), sources.include_table())?;
    println!("cargo::rustc-env=ASHFX_SPIRV={}", spirv(&sources, &root, &out)?.display());
    println!("cargo::metadata=include={}", root.join("glsl").display());
    Ok(())
}

#[cfg(feature = "compile-shaders")]
fn spirv(sources: &Sources, _root: &Path, out: &Path) -> Result<PathBuf> {
    let folder = out.join("spirv");
    compile::all(sources, &folder)?;
    fs::write(folder.join("HASH"), sources.hash())?;
    Ok(folder)
}

#[cfg(not(feature = "compile-shaders"))]
fn spirv(sources: &Sources, root: &Path, _out: &Path) -> Result<PathBuf> {
    println!("cargo::rerun-if-changed=spirv/HASH");
    let folder = root.join("spirv");
    if fs::read_to_string(folder.join("HASH")).is_ok_and(|hash| hash == sources.hash()) {
        return Ok(folder);
    }
    Err("spirv/ was not compiled from these GLSL sources: run scripts/refresh-shaders".into())
}
