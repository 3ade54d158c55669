//! Scene files and model loading.
//!
//! A [`Scene`] is the contents of a scene file as plain values. A [`Stage`] makes the live ashfx
//! values that it describes, and moves them through time. Neither submits nor waits, so an engine
//! can use them on its own device. A [`Model`] is a glTF, GLB, OBJ or STL file as one mesh.

mod color;
pub mod files;
mod model;
mod primitive;
pub mod schema;
mod stage;

pub use model::{Material, Model, Part};
pub use primitive::PRIMITIVES;
pub use schema::Scene;
pub use stage::{Actor, MAX_EVENTS, SavingScene, Stage};
