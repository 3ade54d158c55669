//! Poses, against skinning done plainly on the CPU.

#[cfg(feature = "demo")]
#[path = "../common/mod.rs"]
pub mod common;
mod creature;
#[cfg(feature = "demo")]
mod device;
mod errors;
mod pieces;
mod queries;
