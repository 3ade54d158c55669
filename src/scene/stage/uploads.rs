//! A scene's meshes and images on the device.

use std::path::Path;
use std::sync::Arc;

use ash::vk;
use image::RgbaImage;

use super::assets::Assets;
use super::cache::Cache;
use crate::Result;
use crate::gpu::{Encoding, Filters, Gpu, Texture, TextureDesc};
use crate::mesh::Geometry;
use crate::scene::ModelImage;
use crate::scene::files::is_opaque;
use crate::surface::Mesh;

/// An image on the device.
#[derive(Debug, Clone)]
pub(super) struct UploadedImage {
    pub texture: Texture,
    pub image: Arc<RgbaImage>,
    pub is_opaque: bool,
}

/// Where a cache's key is an address, its value holds that object, so that the address is not reused.
#[derive(Debug)]
pub(super) struct Uploads {
    pub gpu: Gpu,
    pub assets: Assets,
    meshes: Cache<(usize, bool), Mesh>,
    /// By an image's address and whether it is linear.
    images: Cache<(usize, bool), UploadedImage>,
    /// The same, for each way of sampling it.
    sampled: Cache<(usize, bool, Filters, [vk::SamplerAddressMode; 2]), UploadedImage>,
}

impl Uploads {
    pub fn new(gpu: &Gpu, assets: Assets) -> Self {
        let (meshes, images, sampled) = Default::default();
        Self { gpu: gpu.clone(), assets, meshes, images, sampled }
    }

    /// Forgets what has not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.assets.sweep();
        self.meshes.sweep();
        self.images.sweep();
        self.sampled.sweep();
    }

    pub fn mesh(&mut self, geometry: &Geometry, has_edges: bool) -> Result<Mesh> {
        let make = if has_edges { Mesh::with_edges } else { Mesh::new };
        self.meshes
            .get((geometry.positions().as_ptr().addr(), has_edges), || make(&self.gpu, geometry))
    }

    pub fn image(&mut self, source: &ModelImage) -> Result<UploadedImage> {
        let ModelImage { ref image, encoding, wrap, filters } = *source;
        let (address, is_linear) = (Arc::as_ptr(image).addr(), encoding == Encoding::Linear);
        let uploaded = self.images.get((address, is_linear), || {
            let desc =
                TextureDesc { encoding, ..TextureDesc::new(image.dimensions().into(), image) };
            let texture = Texture::new(&self.gpu, &desc)?;
            Ok(UploadedImage { texture, image: image.clone(), is_opaque: is_opaque(image) })
        })?;
        self.sampled.get((address, is_linear, filters, wrap), || {
            let texture = uploaded.texture.with_sampler(&self.gpu, filters, wrap)?;
            Ok(UploadedImage { texture, ..uploaded })
        })
    }

    pub fn image_file(
        &mut self,
        path: Option<&Path>,
        address: vk::SamplerAddressMode,
    ) -> Result<Option<UploadedImage>> {
        let Some(path) = path else { return Ok(None) };
        let image = self.assets.image(path)?;
        self.color_image(image, address).map(Some)
    }

    pub fn color_image(
        &mut self,
        image: Arc<RgbaImage>,
        address: vk::SamplerAddressMode,
    ) -> Result<UploadedImage> {
        let (encoding, filters) = (Encoding::Srgb, Filters::default());
        self.image(&ModelImage { image, encoding, wrap: [address; 2], filters })
    }
}
