//! Scene files and model loading.
//!
//! A [`Scene`] is the contents of a scene file as plain values. A [`Stage`] makes the live ashfx
//! values that it describes, and moves them through time. Neither submits nor waits, so an engine
//! can use them on its own device. A [`Model`] is a glTF, GLB, OBJ or STL file as one mesh.

mod color;
mod files;
mod limits;
mod model;
mod outputs;
mod primitive;
mod replacement;
pub mod schema;
mod stage;

pub use limits::*;
pub use model::{Animation, BaseColor, Model, ModelImage, ModelOptions, ModelPart};
pub use outputs::Outputs;
pub use schema::Scene;
pub use stage::{Assets, SavingScene, Stage, StageObject};
