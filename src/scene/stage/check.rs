//! The checks of a scene that need no device.

use std::sync::Arc;

use ash::vk;
use image::RgbaImage;
use rustc_hash::FxHashSet;

use super::{labels, spray, within, within_object};
use crate::error::ensure;
use crate::ink::{InkDesc, TEAMS};
use crate::mask::MAX_PANELS;
use crate::mesh::Bounds;
use crate::mesh::atlas::MAX_RESOLUTION;
use crate::scene::limits::*;
use crate::scene::schema::{Mesh, Object, Storage};
use crate::scene::{Model, ModelOptions, Scene, primitive};
use crate::{Error, Result};

/// Checks what needs no file to be read and no mesh to be made.
pub(super) fn scene(scene: &Scene) -> Result<()> {
    Error::check_limit("the number of objects", scene.object.len() as u64, MAX_OBJECTS)?;
    Error::check_limit("the number of panels", scene.panel.len() as u64, MAX_PANELS as u64)?;
    ensure!(scene.time.is_finite(), "`time` is not finite");
    let colors = scene.team_colors.len() as u64;
    Error::check_limit("the number of `team_colors`", colors, TEAMS as u64)?;
    ensure!(scene.ink.repeat.is_none_or(|repeat| repeat > 0.0), "ink: `repeat` is not above zero");
    unique("objects", labels(scene))?;
    unique("panels", scene.panel.iter().filter_map(|panel| panel.name.clone()))?;
    for (number, keys) in (1..).zip(&scene.spray) {
        spray::check(keys).map_err(within(format_args!("spray {number}")))?;
    }
    let mut totals = Totals::default();
    for (index, keys) in scene.object.iter().enumerate() {
        let triangles = object(keys).map_err(within_object(keys, index))?;
        totals.add(keys, triangles, 0)?;
    }
    let (extent, bounds) =
        (vk::Extent2D { width: 1, height: 1 }, Bounds::of([scene.camera.target.into()]));
    scene.camera.view(extent, bounds).map(drop).map_err(within("camera"))
}

/// Returns how many triangles the object has at least.
fn object(keys: &Object) -> Result<u64> {
    keys.slice.iter().try_for_each(|slice| slice.check()).map_err(within("slice"))?;
    keys.replacement.iter().try_for_each(|table| table.check()).map_err(within("replacement"))?;
    for (effect, side) in resolutions(keys) {
        let checked = Error::check_limit("`resolution`", side.into(), MAX_RESOLUTION.into());
        checked.map_err(within(effect))?;
    }
    match keys.mesh {
        Mesh::Primitive(shape) => primitive::least_triangles(shape, keys.detail),
        Mesh::Model(_) => Ok(0),
    }
}

/// The side of each image that an object's effects paint on.
fn resolutions(keys: &Object) -> impl Iterator<Item = (&str, u32)> {
    let ink = keys.ink.iter().filter(|ink| ink.storage != Storage::Vertex && !ink.is_in_level());
    let cover = keys.scratch.iter().map(|cover| ("scratch", cover.resolution));
    ink.map(|ink| ("ink", ink.resolution.unwrap_or(InkDesc::default().resolution))).chain(cover)
}

fn unique(what: &str, names: impl Iterator<Item = String>) -> Result<()> {
    let mut seen = FxHashSet::default();
    for name in names {
        ensure!(!seen.contains(&name), "two {what} have the `name` \"{name}\"");
        seen.insert(name);
    }
    Ok(())
}

/// What a scene's parts add up to. The sum can pass a limit even if no single part does.
#[derive(Default)]
pub(super) struct Totals<'a> {
    meshes: FxHashSet<(&'a Mesh, ModelOptions, Option<u32>, &'a str)>,
    /// By their addresses, which the assets keep unique.
    images: FxHashSet<*const RgbaImage>,
    stored: u64,
    drawn: u64,
    texels: u64,
    image_bytes: u64,
}

impl<'a> Totals<'a> {
    pub fn add_model(&mut self, keys: &'a Object, model: &Model) -> Result<()> {
        let Model { geometry, parts, .. } = model;
        if self.add(keys, geometry.triangles().len() as u64, geometry.positions().len() as u64)? {
            for part in parts {
                let maps = part.pbr.maps().into_iter().flatten().map(|map| &map.texture.image);
                let base = part.base_color.iter().flat_map(|base| &base.image);
                base.chain(maps).try_for_each(|image| self.add_image(image))?;
            }
        }
        Ok(())
    }

    pub fn add_image(&mut self, image: &Arc<RgbaImage>) -> Result<()> {
        if self.images.insert(Arc::as_ptr(image)) {
            self.image_bytes += image.len() as u64;
        }
        Error::check_limit("the size of all images in bytes", self.image_bytes, MAX_DECODED_BYTES)
    }

    /// Returns whether the object is the first with its mesh.
    fn add(&mut self, keys: &'a Object, triangles: u64, vertices: u64) -> Result<bool> {
        let options = ModelOptions { centers: false, ..keys.model_options() };
        let mesh = (&keys.mesh, options, keys.detail, keys.text.as_str());
        let is_first = self.meshes.insert(mesh);
        self.stored += if is_first { triangles } else { 0 };
        self.drawn += triangles;
        self.texels += resolutions(keys).map(|(_, side)| u64::from(side).pow(2)).sum::<u64>();
        if keys.ink.as_ref().is_some_and(|ink| ink.storage == Storage::Vertex) {
            self.texels += vertices;
        }
        Error::check_limit("the triangle count of all meshes", self.stored, MAX_STORED_TRIANGLES)?;
        Error::check_limit("the triangle count of all objects", self.drawn, MAX_DRAWN_TRIANGLES)?;
        let what = "the texel count (`resolution` squared) of all inks and covers";
        Error::check_limit(what, self.texels, MAX_TEXELS).map(|()| is_first)
    }
}
