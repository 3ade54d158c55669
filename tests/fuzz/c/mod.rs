//! Sequences of calls to the C interface, with a few of their arguments spoiled. No call may end in
//! `AshfxStatus::Internal`, and the validation layer must have nothing to say.

// Every call keeps the header's contract, or breaks it only in a way that the header says is an error.
#![allow(clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn)]

#[path = "../../capi/attempt.rs"]
mod attempt;
#[allow(dead_code, reason = "the tests of `capi` use the rest")]
#[path = "../../capi/rig.rs"]
mod rig;

mod arguments;
mod device;
mod drawing;
mod geometry;
mod images;
mod paint;
mod spoiler;
mod target;
