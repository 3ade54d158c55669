//! The C interface, called as C calls it. `scripts/check-c` builds real C and C++ against it.

// Every call here keeps the header's contract, or breaks it only in a way that the header says is an error.
#![allow(clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn)]

#[path = "../common/mod.rs"]
pub mod common;
#[path = "../memory/meter.rs"]
pub mod meter;

mod attempt;
mod errors;
mod materials;
mod paint;
mod pictures;
mod poses;
mod rig;
mod steady;
