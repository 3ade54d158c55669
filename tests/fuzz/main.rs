//! Seeded damage to good input. The result is a value or a message: never a panic, a hang or a
//! runaway allocation. `engine.rs` says how to search for longer.
#![cfg(all(feature = "capi", feature = "demo"))]

#[path = "../common/built_in.rs"]
mod built_in;
#[path = "../common/mod.rs"]
pub mod common;
#[path = "../memory/meter.rs"]
pub mod meter;

#[macro_use]
mod engine;

mod c;
mod gltf;
mod models;
mod mutate;
mod saved;
mod scenes;
