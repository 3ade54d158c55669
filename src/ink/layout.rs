//! How a mesh lies in an ink's image.

use std::sync::Arc;

use ash::vk;
use glam::{Vec2, Vec3};

use super::texels::{TILE, Texels};
use crate::canvas;
use crate::error::ensure;
use crate::gpu::{Buffer, Gpu};
use crate::mesh::atlas::{check_resolution, islands, proportions};
use crate::mesh::{Atlas, Geometry};
use crate::{Error, Result};

/// What the instances of a mesh share on one device.
#[derive(Debug)]
pub(super) struct Layout {
    pub mapping: Mapping,
    pub side: u32,
    pub uv_buffer: Buffer,
    pub texels: Texels,
    /// The texels' tiles, on the device.
    pub tiles: Buffer,
}

#[derive(Debug)]
pub(super) enum Mapping {
    Made(Arc<Atlas>),
    Lightmap(Arc<[Vec2]>),
}

impl Mapping {
    pub fn uvs(&self) -> &[Vec2] {
        match self {
            Self::Made(atlas) => atlas.uvs(),
            Self::Lightmap(uvs) => uvs,
        }
    }
}

impl Layout {
    pub fn shared(
        gpu: &Gpu,
        geometry: &Geometry,
        resolution: u32,
        scale: Vec3,
        lightmap: Option<&Arc<[Vec2]>>,
    ) -> Result<Arc<Self>> {
        check_resolution(resolution)?;
        let (side, limits) = (resolution.next_multiple_of(TILE), gpu.limits());
        Error::check_limit("the resolution", side.into(), limits.max_image_dimension2_d.into())?;
        // Each texel takes eight bytes of one storage buffer.
        let largest = (limits.max_storage_buffer_range / 8).isqrt();
        Error::check_limit("the resolution of ink on this device", side.into(), largest.into())?;

        geometry.memo().share((gpu.id(), side, proportions(scale)?, lightmap.cloned()), || {
            let (texels, mapping) = if let Some(uvs) = lightmap {
                check_lightmap(geometry, uvs)?;
                (
                    Texels::new(geometry, uvs, &islands(geometry, uvs), side)?,
                    Mapping::Lightmap(uvs.clone()),
                )
            } else {
                let atlas = Atlas::new(geometry, side, scale)?;
                (
                    Texels::new(atlas.geometry(), atlas.uvs(), atlas.charts(), side)?,
                    Mapping::Made(atlas),
                )
            };
            let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
            let tiles = Buffer::with_data(gpu, "ink texels", usage, &texels.samples.tiles)?;
            let uv_buffer = canvas::uv_buffer(gpu, mapping.uvs())?;
            Ok(Arc::new(Self { mapping, side, uv_buffer, texels, tiles }))
        })
    }
}

fn check_lightmap(geometry: &Geometry, uvs: &[Vec2]) -> Result<()> {
    let count = geometry.positions().len();
    ensure!(uvs.len() == count, "there are {} lightmap UVs for {count} vertices", uvs.len());
    for (vertex, uv) in uvs.iter().enumerate() {
        ensure!(uv.is_finite(), "the lightmap UV of vertex {vertex} is not finite");
        let is_inside = uv.min_element() >= 0.0 && uv.max_element() <= 1.0;
        ensure!(is_inside, "the lightmap UV of vertex {vertex} lies outside 0 to 1");
    }
    Ok(())
}
