//! The contract with a host engine.

#[path = "../common/mod.rs"]
pub mod common;
pub mod scene;

mod allocators;
mod device;
mod in_flight;
mod includes;
mod lifetimes;
mod picture;
mod stage;
mod stencil;
mod targets;
mod timeline;
