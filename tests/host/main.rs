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
mod stencil;
mod targets;
mod test_pass;
mod timeline;
