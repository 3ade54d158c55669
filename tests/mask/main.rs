//! Panels and cuts, with the built-in material and with a host's own, against geometry worked out on the CPU.

#[path = "../common/mod.rs"]
pub mod common;

mod batches;
mod compare;
mod cut;
mod edge;
mod material;
mod object_space;
mod own_shaders;
mod panel;
mod random;
mod rig;
mod rounding;
mod scene;
mod target;
mod tracer;
