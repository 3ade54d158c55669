//! A scene's meshes and images on the device.

use std::path::Path;
use std::sync::Arc;

use ash::vk;
use image::RgbaImage;

use super::assets::Assets;
use super::cache::Cache;
use crate::Result;
use crate::gpu::{Gpu, Texture, TextureDesc};
use crate::mesh::Geometry;
use crate::scene::files::is_opaque;
use crate::surface::Mesh;

/// An image on the device.
#[derive(Debug, Clone)]
pub(super) struct Picture {
    pub texture: Texture,
    pub image: Arc<RgbaImage>,
    pub is_opaque: bool,
}

/// Where a key is an address, the value holds what lies there, so the address stays unique.
#[derive(Debug)]
pub(super) struct Uploads {
    pub gpu: Gpu,
    pub assets: Assets,
    meshes: Cache<usize, Mesh>,
    pictures: Cache<(usize, [vk::SamplerAddressMode; 2]), Picture>,
}

impl Uploads {
    pub fn new(gpu: &Gpu, assets: Assets) -> Self {
        Self { gpu: gpu.clone(), assets, meshes: Cache::default(), pictures: Cache::default() }
    }

    /// Forgets what has not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.assets.sweep();
        self.meshes.sweep();
        self.pictures.sweep();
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
        let image = self.assets.image(path)?;
        self.picture(&image, [address; 2]).map(Some)
    }
}
