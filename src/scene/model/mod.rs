//! Model files, each flattened into one mesh.

mod builder;
mod gltf;
mod mtl;
mod obj;
mod polygon;
mod root;
mod stl;
mod text;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;
use glam::Vec4;
use image::RgbaImage;

use super::MAX_FILE_BYTES;
use super::files::{self, invalid};
use crate::Result;
use crate::error::ensure;
use crate::mesh::Geometry;
use builder::Builder;
use root::Root;

/// A model in its default scene and rest pose, with its instances flattened into one mesh.
#[derive(Debug, Clone)]
pub struct Model {
    /// Every triangle that the file holds, once per instance.
    pub geometry: Geometry,
    /// The runs of triangles that share a material. In order, they cover the whole mesh.
    pub parts: Vec<ModelPart>,
    /// What was missing or left out, such as a texture, each naming the model's file.
    pub warnings: Vec<String>,
    /// The other files that it names, whether they were read, left out or missing.
    pub files: Vec<PathBuf>,
}

/// A run of a model's triangles.
#[derive(Debug, Clone)]
pub struct ModelPart {
    /// Indices into [`Geometry::triangles`].
    pub triangles: Range<u32>,
    /// `None` where the file gives no material.
    pub base_color: Option<BaseColor>,
}

/// The base color of a [`ModelPart`]: the product of `color`, `image` and the vertex colors.
#[derive(Debug, Clone, PartialEq)]
pub struct BaseColor {
    /// Linear RGBA.
    pub color: Vec4,
    /// sRGB with straight alpha. Parts that use the same image share it.
    pub image: Option<Arc<RgbaImage>>,
    /// How the image goes on past its edges, along U and V.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// Where alpha is less than this, the surface is cut out. `None` is opaque.
    pub alpha_cutoff: Option<f32>,
}

impl Default for BaseColor {
    fn default() -> Self {
        let wrap = [vk::SamplerAddressMode::REPEAT; 2];
        Self { color: Vec4::ONE, image: None, wrap, alpha_cutoff: None }
    }
}

impl Model {
    /// The extensions that [`Model::load`] knows, in either case.
    pub const EXTENSIONS: [&str; 4] = ["gltf", "glb", "obj", "stl"];

    /// Reads a glTF, GLB, OBJ or STL file.
    ///
    /// The model's buffers have to lie in its own folder or below. Its images and material libraries
    /// may also lie in a folder next to that, named `textures`, `images` or `materials`.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), if the file is unreadable, truncated or inconsistent, has no triangles,
    /// passes a limit, names a buffer elsewhere, or requires a glTF extension that is not supported.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_within(path, None)
    }

    /// As [`Model::load`], for a model that may also read whatever lies beneath `root`.
    ///
    /// # Errors
    /// As for [`Model::load`], or if `root` does not exist.
    pub fn load_within(path: impl AsRef<Path>, root: Option<&Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = files::check_size(path, MAX_FILE_BYTES).and_then(|size| {
            ensure!(size > 0, "the file is empty");
            let mut builder = Builder::new(path, Root::new(path, root)?);
            let bytes = || std::fs::read(path).map_err(invalid);
            match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
                Some("gltf" | "glb") => gltf::read(&bytes()?, &mut builder),
                Some("obj") => obj::read(&files::text(&bytes()?), &mut builder),
                Some("stl") => stl::read(size, &mut builder),
                _ => Err(invalid("a model must be a .gltf, .glb, .obj or .stl file")),
            }?;
            builder.finish()
        });
        read.map_err(files::blame(path))
    }
}

impl From<Geometry> for Model {
    /// A model of one part, with no material.
    fn from(geometry: Geometry) -> Self {
        let whole = ModelPart { triangles: 0..geometry.triangles().len() as u32, base_color: None };
        Self { geometry, parts: vec![whole], warnings: Vec::new(), files: Vec::new() }
    }
}
