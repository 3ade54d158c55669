//! A scene's models and images on the CPU. Each is read once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use image::{RgbaImage, imageops};

use super::cache::Cache;
use super::check::{self, Totals};
use super::object::has_atlas;
use super::{within, within_object};
use crate::Result;
use crate::canvas::Bitmap;
use crate::light::Ambient;
use crate::mesh::Geometry;
use crate::mesh::atlas::{Atlas, proportions};
use crate::scene::color::linear_from_srgb;
use crate::scene::{Model, ModelOptions, Scene, files, schema};

/// An object's `mesh`, how it reads a model, its `detail` and its `text`. The flag marks the second
/// form of a model that is wanted both centered and where it lies.
type ModelKey = (schema::Mesh, ModelOptions, Option<u32>, String, bool);

/// The models and images that a scene names, read and within every limit. It needs no device.
#[derive(Debug, Default)]
pub struct Assets {
    models: Cache<ModelKey, Arc<Model>>,
    /// By a model's address and a scale: the subdivided model, and the original, which is held so that its
    /// address is not reused.
    subdivided: Cache<(usize, [u32; 3]), [Arc<Model>; 2]>,
    images: Cache<PathBuf, Arc<RgbaImage>>,
    /// By an image's path and the size that it is cropped to.
    cropped: Cache<(PathBuf, [u32; 2]), Arc<RgbaImage>>,
    bitmaps: Cache<PathBuf, Bitmap>,
    panoramas: Cache<PathBuf, Ambient>,
}

impl Assets {
    /// Reads them, for [`Stage::with_assets`](super::Stage::with_assets).
    ///
    /// # Errors
    /// With the table and the cause, if a file cannot be read or the scene passes a limit.
    pub fn read(scene: &Scene) -> Result<Self> {
        let mut assets = Self::default();
        assets.gather(scene).map(|()| assets)
    }

    /// Replaces the mesh of a scene's object as [`Scene::replace_mesh`] does, and then reads the scene's
    /// files. The new model is read only once.
    ///
    /// # Errors
    /// As for those two.
    pub fn read_replacing(
        scene: &mut Scene,
        index: usize,
        former: &Geometry,
        mesh: schema::Mesh,
    ) -> Result<Self> {
        let mut assets = Self::default();
        assets.replace_mesh(scene, index, former, mesh)?;
        assets.gather(scene).map(|()| assets)
    }

    pub(super) fn replace_mesh(
        &mut self,
        scene: &mut Scene,
        index: usize,
        former: &Geometry,
        mesh: schema::Mesh,
    ) -> Result<()> {
        check::scene(scene)?;
        scene.replace_mesh(index, former, mesh, |keys| {
            self.read_model(keys).map_err(within("mesh")).map_err(within_object(keys, index))
        })
    }

    /// The files that the models name. [`Scene::paths`] has those that the scene itself names.
    pub fn model_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.models.values().flat_map(|model| &model.files)
    }

    /// Checks a scene, and reads whatever of it is not here yet.
    pub(super) fn gather(&mut self, scene: &Scene) -> Result<()> {
        check::scene(scene)?;
        self.ambient(&scene.ambient).map_err(within("ambient"))?;
        let mut totals = Totals::default();
        for path in scene.panel.iter().filter_map(|panel| panel.fill_texture.as_ref()) {
            totals.add_image(&self.image(path).map_err(within("`fill_texture`"))?)?;
        }
        let splats = scene.ink.splats.iter().map(|splat| &splat.image);
        for path in splats.chain([&scene.ink.noise_texture]).flatten() {
            totals.add_image(&self.image(path).map_err(within("ink"))?)?;
        }
        for (index, keys) in scene.object.iter().enumerate() {
            let model = self.model(keys).map_err(within("mesh"));
            totals.add_model(keys, &*model.map_err(within_object(keys, index))?)?;
            for path in images(keys) {
                totals.add_image(&self.image(path).map_err(within_object(keys, index))?)?;
            }
        }
        Ok(())
    }

    pub(super) fn sweep(&mut self) {
        self.models.sweep();
        self.subdivided.sweep();
        self.images.sweep();
        self.cropped.sweep();
        self.bitmaps.sweep();
        self.panoramas.sweep();
    }

    /// An object's model. If the object has paint in an atlas, its longest triangles are divided.
    pub(super) fn model(&mut self, object: &schema::Object) -> Result<Arc<Model>> {
        let model = self.read_model(object)?;
        let scale = proportions(object.total_scale(model.geometry.bounds()));
        let Some(scale) = scale.ok().filter(|_| has_atlas(object)) else { return Ok(model) };
        let key = (Arc::as_ptr(&model).addr(), scale.to_array().map(f32::to_bits));
        let both = || Ok([subdivided(&model, scale)?, model.clone()]);
        self.subdivided.get(key, both).map(|[subdivided, _]| subdivided)
    }

    pub(super) fn image(&mut self, path: &Path) -> Result<Arc<RgbaImage>> {
        self.images.get(path.into(), || Ok(files::read_image(path)?.into_rgba8().into()))
    }

    /// The largest middle part of an image that has this aspect ratio.
    pub(super) fn cropped_image(&mut self, path: &Path, aspect: f32) -> Result<Arc<RgbaImage>> {
        let image = self.image(path)?;
        let (width, height) = image.dimensions();
        let size @ [kept_width, kept_height] = [
            ((height as f32 * aspect).round() as u32).clamp(1, width),
            ((width as f32 / aspect).round() as u32).clamp(1, height),
        ];
        self.cropped.get((path.into(), size), || {
            let (left, top) = ((width - kept_width) / 2, (height - kept_height) / 2);
            Ok(imageops::crop_imm(&*image, left, top, kept_width, kept_height).to_image().into())
        })
    }

    /// An image as a shape: its alpha, or its brightness if it is opaque.
    pub(super) fn bitmap(&mut self, path: Option<&Path>) -> Result<Option<Bitmap>> {
        let Some(path) = path else { return Ok(None) };
        let image = self.image(path)?;
        let shape = || bitmap(&image, files::shape_of(&image));
        self.bitmaps.get(path.into(), shape).map(Some)
    }

    /// Centering changes only a model that is far from zero. Any other is shared by the objects with
    /// and without `fit`, and so keeps its paint when an edit adds that key.
    pub(super) fn read_model(&mut self, object: &schema::Object) -> Result<Arc<Model>> {
        let options = object.model_options();
        let mut read = |is_second: bool| {
            let options = ModelOptions { centers: false, ..options.clone() };
            let key = (object.mesh.clone(), options, object.detail, object.text.clone(), is_second);
            self.models.get(key, || object.load_model().map(Arc::new))
        };
        let first = read(false)?;
        if first.suits(&options) { Ok(first) } else { read(true) }
    }

    pub(super) fn ambient(&mut self, ambient: &schema::Ambient) -> Result<Ambient> {
        let Some(path) = &ambient.image else {
            let [sky, horizon, ground] =
                [ambient.sky, ambient.horizon, ambient.ground].map(|c| c.linear());
            return Ok(Ambient::gradient(sky, horizon, ground));
        };
        self.panoramas.get(path.clone(), || {
            let image = files::read_image(path)?;
            let is_linear = matches!(image, image::DynamicImage::ImageRgb32F(_));
            let mut image = image.into_rgb32f();
            for pixel in image.pixels_mut().filter(|_| !is_linear) {
                pixel.0 = linear_from_srgb(Vec3::from(pixel.0)).into();
            }
            Ambient::equirectangular(image.width() as usize, image.as_chunks().0)
        })
    }
}

fn subdivided(model: &Arc<Model>, scale: Vec3) -> Result<Arc<Model>> {
    let Some(subdivision) = Atlas::subdivide(&model.geometry, scale)? else {
        return Ok(model.clone());
    };
    let mut model = Model { geometry: subdivision.geometry, ..Model::clone(model) };
    let first_of = |triangle| subdivision.sources.partition_point(|&it| it < triangle) as u32;
    for part in &mut model.parts {
        part.triangles = first_of(part.triangles.start)..first_of(part.triangles.end);
    }
    Ok(model.into())
}

/// The images that an object names.
fn images(keys: &schema::Object) -> impl Iterator<Item = &PathBuf> {
    let cap = keys.cut.iter().map(|cut| &cut.cap_texture);
    let cap = cap.chain(keys.slice.iter().map(|slice| &slice.cap_texture));
    let noise = keys.ink.iter().map(|ink| &ink.noise_texture);
    let splats = keys.ink.iter().flat_map(|ink| &ink.splats).map(|splat| &splat.image);
    let strokes = keys.scratch.iter().flat_map(|cover| &cover.strokes).map(|stroke| &stroke.image);
    let own = [&keys.texture, &keys.back_texture].into_iter();
    own.chain(cap).chain(noise).chain(splats).chain(strokes).flatten()
}

/// One value of each pixel, shrunk if it is larger than a bitmap can be.
pub(super) fn bitmap(image: &RgbaImage, value: impl Fn([u8; 4]) -> u8) -> Result<Bitmap> {
    let size = [image.width(), image.height()].map(|side| side.min(Bitmap::MAX_SIDE));
    let image = imageops::thumbnail(image, size[0], size[1]);
    Bitmap::new(size, image.pixels().map(|pixel| value(pixel.0)).collect::<Vec<_>>())
}
