//! The contract with a host engine.

#[path = "../common/mod.rs"]
pub mod common;

mod lifetimes;
