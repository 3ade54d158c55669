//! Model files, each flattened into one mesh.

mod builder;
mod gltf;
mod mtl;
mod obj;
mod polygon;
mod stl;
mod text;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ash::vk;
use glam::Vec4;
use image::RgbaImage;

use super::files;
use crate::mesh::Geometry;
use crate::{Error, Result};
use builder::Builder;

/// A model in its default scene and rest pose, with its instances flattened into one mesh.
#[derive(Debug, Clone)]
pub struct Model {
    /// Every triangle that the file holds, once per instance.
    pub geometry: Geometry,
    /// The runs of triangles that share a material. In order, they cover the whole mesh.
    pub parts: Vec<Part>,
    /// What was missing or left out, such as a texture, each naming the model's file.
    pub warnings: Vec<String>,
}

/// A run of a model's triangles.
#[derive(Debug, Clone)]
pub struct Part {
    /// Indices into [`Geometry::triangles`].
    pub triangles: Range<u32>,
    /// `None` where the file gives no material.
    pub material: Option<Material>,
}

/// The base color of a [`Part`]: the product of `color`, `image` and the vertex colors.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// Linear RGBA.
    pub color: Vec4,
    /// sRGB with straight alpha. Parts that use the same image share it.
    pub image: Option<Arc<RgbaImage>>,
    /// How the image goes on past its edges, along U and V.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// Where alpha is less than this, the surface is cut out. `None` is opaque.
    pub alpha_cutoff: Option<f32>,
}

impl Default for Material {
    fn default() -> Self {
        let wrap = [vk::SamplerAddressMode::REPEAT; 2];
        Self { color: Vec4::ONE, image: None, wrap, alpha_cutoff: None }
    }
}

impl Model {
    /// The extensions that [`Model::load`] knows, in either case.
    pub const EXTENSIONS: [&str; 4] = ["gltf", "glb", "obj", "stl"];
    /// The most bytes that a model's buffers and decoded images take together.
    pub const MAX_RESOURCE_BYTES: u64 = 2 << 30;

    /// Reads a glTF, GLB, OBJ or STL file.
    ///
    /// # Errors
    /// [`Error::File`], if the file is unreadable, truncated or inconsistent, has no triangles,
    /// passes a limit, or requires a glTF extension that is not supported.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read(path)?;
        let mut builder = Builder::new(path);
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let read = match extension.to_str() {
            Some("gltf" | "glb") => gltf::read(&bytes, &mut builder),
            Some("obj") => obj::read(&bytes, &mut builder),
            Some("stl") => stl::read(&bytes, &mut builder),
            _ => Err(Error::Invalid("a model must be a .gltf, .glb, .obj or .stl file".into())),
        };
        read.and_then(|()| builder.finish()).map_err(files::blame(path))
    }
}

impl From<Geometry> for Model {
    /// A model of one part, with no material.
    fn from(geometry: Geometry) -> Self {
        let whole = Part { triangles: 0..geometry.triangles().len() as u32, material: None };
        Self { geometry, parts: vec![whole], warnings: Vec::new() }
    }
}
