//! The C interface, from which `include/ashfx.h` is generated. It holds conversions only.
//!
//! `docs/c.md` is its manual. Comments on public items here are the header's, and speak of C.
//!
//! # Safety
//! Every `unsafe fn` here has the one contract at the top of the header: a pointer is null or points
//! to what its comment says, and Vulkan handles are as the Rust call behind it requires.
//!
//! # Changing it
//! - Run `scripts/check-header --write` afterwards.
//! - A struct grows only at its end, by enough to change its size, and lists the size that it had in
//!   its `OLDER_SIZES`. A new field's default keeps the old behavior.
//! - An enum that C writes is held as `MaybeUninit`, since it may be any number until it is checked.

#![allow(clippy::missing_safety_doc, unsafe_op_in_unsafe_fn)]

// The header has its functions in this order.
mod arguments;

mod status;

mod device;
mod math;
mod memory;

mod frame;
mod target;

mod geometry;
mod images;
mod pose;
mod slice;

mod canvas;
mod ink;
mod level;
mod scratch;
mod splat;
mod zone;

mod crystal;
mod cut;
mod lights;
mod panel;

mod pick;
mod scene;

mod material;
mod side;
mod surfaces;

mod masks;
mod plan;

pub use {
    canvas::*, crystal::*, cut::*, device::*, frame::*, geometry::*, images::*, ink::*, level::*,
    lights::*, masks::*, material::*, math::*, memory::*, panel::*, pick::*, plan::*, pose::*,
    scene::*, scratch::*, side::*, slice::*, splat::*, status::*, surfaces::*, target::*, zone::*,
};
