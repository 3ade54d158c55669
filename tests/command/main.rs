//! The `ashfx` command, driven as a user drives it, and the stage beneath it.
#![cfg(feature = "demo")]

mod animation;
mod bench;
mod blending;
mod built_in;
mod caps;
#[path = "../common/mod.rs"]
pub mod common;
mod errors;
mod gltf;
mod level;
mod limits;
mod materials;
mod models;
mod outputs;
mod pictures;
mod released;
mod replacement;
mod reports;
mod run;
mod saving;
mod single_sided;
mod slices;
#[path = "../files/soup.rs"]
pub mod soup;
mod stage;
mod toon;
