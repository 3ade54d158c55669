//! The crystal and the lighting.

#[path = "../common/mod.rs"]
pub mod common;

#[cfg(feature = "demo")]
mod command;
mod facets;
mod formula;
mod lighting;
mod lit;
mod material;
mod probe;
mod reference;
mod rig;
mod shadows;
mod shards;
mod tables;
