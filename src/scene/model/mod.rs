//! Model files, each flattened into one mesh.

pub(super) mod animation;
mod builder;
mod colors;
mod facet_colors;
mod gltf;
mod material;
mod mtl;
mod obj;
mod polygon;
mod rigging;
mod root;
mod stl;
mod text;

use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::DVec3;

use super::MAX_FILE_BYTES;
use super::files::{self, invalid};
use crate::Result;
use crate::error::ensure;
use crate::mesh::Geometry;
use crate::surface::Pbr;
pub use animation::Animation;
use builder::Builder;
pub use material::{BaseColor, ModelImage};
use root::Root;

/// A model in its default scene and rest pose, with its instances flattened into one mesh.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Model {
    /// Every triangle that the file holds, once per instance.
    pub geometry: Geometry,
    /// Where the mesh's zero lies in the file's coordinates. See [`ModelOptions::centers`].
    pub origin: DVec3,
    /// The runs of triangles that share a material. In order, they cover the whole mesh.
    pub parts: Vec<ModelPart>,
    /// In the order of the file. If there are any, the mesh is [rigged](Geometry::rigged).
    pub animations: Vec<Animation>,
    /// What was missing or left out, such as a texture, each naming the model's file.
    pub warnings: Vec<String>,
    /// The other files that it names, whether they were read, left out or missing.
    pub files: Vec<PathBuf>,
}

/// How [`Model::load_with`] reads a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ModelOptions {
    /// A folder from which the model may read files, besides its own.
    pub root: Option<PathBuf>,
    /// Moves a model that lies far from zero for its size, as one in map coordinates does, to its own
    /// middle. Single precision would make it rough where it is. [`Model::origin`] says how far it moved.
    pub centers: bool,
    /// Gives exactly the vertices, triangles and UVs of release 0.1.0, which paint saved by that release
    /// needs. It ignores `centers`, the colors of single STL facets, and MTL's `-s` and `-o`.
    /// Hidden glTF nodes then count toward the bounds, and material names that are not UTF-8 can merge.
    pub is_legacy: bool,
}

/// A model is far from zero if its middle is this many times its size away. Single precision then has
/// fewer than 17 of its 24 bits left for the shape.
const FAR: f32 = 128.0;
/// At this many times its size from zero, rounding is visible: only about a thousand floats span the model.
const ROUGH: f32 = 8192.0;

/// A run of a model's triangles.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ModelPart {
    /// Indices into [`Geometry::triangles`].
    pub triangles: Range<u32>,
    /// `None` where the file gives no material.
    pub base_color: Option<BaseColor>,
    /// The rest of its material. If that blends, it does by the alpha of the base color.
    pub pbr: Pbr<ModelImage>,
}

impl Model {
    /// The extensions that [`Model::load`] knows, in either case.
    pub const EXTENSIONS: [&str; 4] = ["gltf", "glb", "obj", "stl"];

    /// Reads a glTF, GLB, OBJ or STL file into the same mesh in every release, so that saved paint
    /// always fits. A program with no paint saved by release 0.1.0 should use [`Model::load_with`].
    ///
    /// The model's buffers have to lie in its own folder or below. Its images and material libraries
    /// may also lie in a folder next to that, named `textures`, `images` or `materials`.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), if the file is unreadable, truncated or inconsistent, has no triangles,
    /// passes a limit, names a buffer elsewhere, or requires a glTF extension that is not supported.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &ModelOptions { is_legacy: true, ..ModelOptions::default() })
    }

    /// As [`Model::load`], with options. Their default reads all that ashfx can.
    ///
    /// # Errors
    /// As for [`Model::load`], or if the options' `root` does not exist.
    pub fn load_with(path: impl AsRef<Path>, options: &ModelOptions) -> Result<Self> {
        let path = path.as_ref();
        let mut model = read(path, options, None).map_err(files::blame(path))?;
        if !model.suits(options) {
            // Only these few models pay for double precision, with a second reading.
            let middle = model.geometry.bounds().center().as_dvec3();
            drop(model);
            return read(path, options, Some(middle)).map_err(files::blame(path));
        }
        if !options.is_legacy && model.lies_beyond(ROUGH) {
            let cause = "it lies too far from zero to be smooth; `fit` brings it there";
            model.warnings.push(format!("{}: {cause}", path.display()));
        }
        Ok(model)
    }

    /// Whether loading with these options would center it the same way, so that this copy can be reused.
    pub(super) fn suits(&self, options: &ModelOptions) -> bool {
        let is_centered = self.origin != DVec3::ZERO;
        match options.centers && !options.is_legacy {
            true => is_centered || !self.lies_beyond(FAR),
            false => !is_centered,
        }
    }

    /// Whether its middle is more than `sizes` times its size from zero.
    fn lies_beyond(&self, sizes: f32) -> bool {
        let bounds = self.geometry.bounds();
        bounds.center().abs().max_element() > sizes * bounds.size().max_element()
    }
}

/// With an `origin`, positions are relative to it.
fn read(path: &Path, options: &ModelOptions, origin: Option<DVec3>) -> Result<Model> {
    let size = files::check_size(path, MAX_FILE_BYTES)?;
    ensure!(size > 0, "the file is empty");
    let root = Root::new(path, options.root.as_deref())?;
    let mut builder = Builder::new(path, root, options.is_legacy, origin);
    let bytes = || std::fs::read(path).map_err(invalid);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gltf" | "glb") => gltf::read(&bytes()?, &mut builder),
        Some("obj") => obj::read(&text::decode(&bytes()?, &builder), &mut builder),
        Some("stl") => stl::read(size, &mut builder),
        _ => Err(invalid("a model must be a .gltf, .glb, .obj or .stl file")),
    }?;
    builder.finish()
}

impl From<Geometry> for Model {
    /// A model of one part, with no material.
    fn from(geometry: Geometry) -> Self {
        let triangles = 0..geometry.triangles().len() as u32;
        let whole = ModelPart { triangles, base_color: None, pbr: Pbr::default() };
        let (origin, animations, warnings, files) = Default::default();
        Self { geometry, origin, parts: vec![whole], animations, warnings, files }
    }
}
