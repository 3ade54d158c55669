//! The crystal and the lighting.

#[path = "../common/mod.rs"]
pub mod common;

mod facets;
mod formula;
mod lighting;
mod material;
mod probe;
mod reference;
mod rig;
mod shadows;
mod shards;
