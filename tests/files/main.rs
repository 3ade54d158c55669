//! Meshes, model files and scene files. None of these tests needs a GPU.
#![cfg(feature = "scene")]

mod animation;
#[path = "../common/built_in.rs"]
mod built_in;
mod compression;
mod encodings;
mod folder;
mod geometry;
mod gltf;
mod obj;
mod pick;
mod roots;
mod samples;
mod saving;
mod scene_file;
mod slice;
mod solid;
mod soup;
mod stl;
