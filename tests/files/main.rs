//! Meshes, model files and scene files. None of these tests needs a GPU.

mod geometry;
mod pick;
