//! What a scene's objects share: each model, mesh and image is read and uploaded once.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;
use glam::Vec3;
use image::{RgbaImage, imageops};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::canvas::Bitmap;
use crate::gpu::{Gpu, Texture, TextureDesc};
use crate::light::Ambient;
use crate::mesh::Geometry;
use crate::scene::{Model, files, primitive, schema};
use crate::surface::Mesh;

/// Keeps each value until a sweep finds that nothing has asked for it since the sweep before.
#[derive(Debug)]
struct Cache<K, V>(FxHashMap<K, (V, bool)>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn get(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let (value, is_wanted) = match self.0.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((make()?, true)),
        };
        *is_wanted = true;
        Ok(value.clone())
    }

    fn sweep(&mut self) {
        self.0.retain(|_, (_, is_wanted)| std::mem::take(is_wanted));
    }
}

/// An image on the device.
#[derive(Debug, Clone)]
pub(super) struct Picture {
    pub texture: Texture,
    pub image: Arc<RgbaImage>,
    pub is_opaque: bool,
}

/// Where a key is an address, the value holds what lies there, so the address stays unique.
#[derive(Debug)]
pub(super) struct Assets {
    pub gpu: Gpu,
    models: Cache<(String, Option<u32>, String), Arc<Model>>,
    meshes: Cache<usize, Mesh>,
    images: Cache<PathBuf, Arc<RgbaImage>>,
    pictures: Cache<(usize, [vk::SamplerAddressMode; 2]), Picture>,
    bitmaps: Cache<PathBuf, Bitmap>,
    panoramas: Cache<PathBuf, Ambient>,
}

impl Assets {
    pub fn new(gpu: &Gpu) -> Self {
        let (models, meshes, images, pictures, bitmaps, panoramas) = Default::default();
        Self { gpu: gpu.clone(), models, meshes, images, pictures, bitmaps, panoramas }
    }

    /// Forgets what has not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.models.sweep();
        self.meshes.sweep();
        self.images.sweep();
        self.pictures.sweep();
        self.bitmaps.sweep();
        self.panoramas.sweep();
    }

    pub fn model(&mut self, object: &schema::Object) -> Result<Arc<Model>> {
        let key = (object.mesh.clone(), object.detail, object.text.clone());
        self.models.get(key, || object.load_model().map(Arc::new))
    }

    pub fn mesh(&mut self, geometry: &Geometry) -> Result<Mesh> {
        self.meshes.get(geometry.positions().as_ptr().addr(), || Mesh::new(&self.gpu, geometry))
    }

    pub fn picture(
        &mut self,
        image: &Arc<RgbaImage>,
        address: [vk::SamplerAddressMode; 2],
    ) -> Result<Picture> {
        self.pictures.get((Arc::as_ptr(image).addr(), address), || {
            let desc =
                TextureDesc { address, ..TextureDesc::new(image.dimensions().into(), image) };
            let texture = Texture::new(&self.gpu, &desc)?;
            Ok(Picture { texture, image: image.clone(), is_opaque: is_opaque(image) })
        })
    }

    pub fn picture_file(
        &mut self,
        path: Option<&Path>,
        address: vk::SamplerAddressMode,
    ) -> Result<Option<Picture>> {
        let Some(path) = path else { return Ok(None) };
        let image =
            self.images.get(path.into(), || Ok(files::read_image(path)?.into_rgba8().into()))?;
        self.picture(&image, [address; 2]).map(Some)
    }

    /// An image as a shape: its alpha, or its brightness if it is opaque.
    pub fn bitmap(&mut self, path: Option<&Path>) -> Result<Option<Bitmap>> {
        let Some(path) = path else { return Ok(None) };
        let read = || {
            let image = files::read_image(path)?.into_rgba8();
            let brightness = |[r, g, b, _]: [u8; 4]| r.max(g).max(b);
            if is_opaque(&image) { bitmap(&image, brightness) } else { bitmap(&image, |[.., a]| a) }
        };
        self.bitmaps.get(path.into(), read).map(Some)
    }

    pub fn ambient(&mut self, ambient: &schema::Ambient) -> Result<Ambient> {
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
                pixel.0 = crate::scene::color::linear_from_srgb(Vec3::from(pixel.0)).into();
            }
            Ambient::equirectangular(image.width() as usize, image.as_chunks().0)
        })
    }
}

impl schema::Object {
    /// Reads the model that `mesh` names, or makes the primitive.
    ///
    /// # Errors
    /// As for [`Model::load`], or if there is no such primitive.
    pub fn load_model(&self) -> Result<Model> {
        if self.has_model() {
            return Model::load(&self.mesh);
        }
        primitive::make(&self.mesh, self.detail, &self.text).map(Model::from)
    }
}

fn is_opaque(image: &RgbaImage) -> bool {
    image.pixels().all(|pixel| pixel[3] == u8::MAX)
}

/// One value of each pixel, shrunk if it is larger than a bitmap can be.
pub(super) fn bitmap(image: &RgbaImage, value: impl Fn([u8; 4]) -> u8) -> Result<Bitmap> {
    let size = [image.width(), image.height()].map(|side| side.min(Bitmap::MAX_SIDE));
    let image = imageops::thumbnail(image, size[0], size[1]);
    Bitmap::new(size, image.pixels().map(|pixel| value(pixel.0)).collect::<Vec<_>>())
}
