//! Wet, glossy paint that is splatted onto meshes and stays.
//!
//! A [`Level`] is the paint on many instances of many meshes, and an [`Ink`] that on one. Their methods
//! only queue changes, which [`Frame::prepare`](crate::gpu::Frame::prepare) records in order.
//! A material reads the result through `ashfx/ink.glsl`.

mod batch;
mod desc;
mod gather;
mod kernel;
mod level;
mod paint_op;
mod painter;
mod single;
mod splat;
mod style;
mod values;

pub use desc::{InkDesc, InkStorage, LevelDesc, MemberDesc};
#[cfg(feature = "scene")]
pub(crate) use level::DRIP_SECONDS;
pub use level::{Level, MAX_WAITING_TILES, Member};
pub use single::Ink;
pub use splat::{Splat, SplatShape};
pub use style::{InkParams, InkStyle};

pub use crate::canvas::{Score, Scored, TEAMS};
