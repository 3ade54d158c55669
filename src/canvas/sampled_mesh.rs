//! A mesh with the samples that hold its paint, and their place in an image or a vertex buffer. Its instances on
//! one device share this.

use std::sync::{Arc, OnceLock};

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, U16Vec2, UVec2, Vec2, Vec3};

use super::posed_samples::Anchors;
use super::samples::{LANES, Lanes, Samples, TILE, Tile, lane_texel};
use super::{Mapping, Places, TexelMap, vertex_samples};
use crate::error::ensure;
use crate::gpu::{Buffer, Gpu};
use crate::mesh::atlas::{UNMAPPED, area, check_resolution, islands, proportions, texel_area};
use crate::mesh::{Atlas, Geometry, MAX_RESOLUTION};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct SampledMesh {
    /// The mesh to draw, which an atlas splits along its seams.
    pub geometry: Geometry,
    pub storage: Storage,
    /// With an image, for each triangle: a number shared by those that are one piece of it.
    pub(super) islands: Vec<u32>,
    /// Texels along a side of the square that the UVs span, or 0 for vertices.
    pub side: u32,
    /// How many mip levels keep the islands apart.
    pub levels: u32,
    /// The column and the row of each tile, in Morton order. Tiles of vertices have none.
    pub corners: Vec<U16Vec2>,
    pub samples: Samples,
    /// The [`TilePoints`] of each tile, on the device. For vertices, the vertex in each lane follows them.
    pub buffer: Buffer,
    pub uv_buffer: Option<Buffer>,
    /// The scale at which samples are evenly spaced, and their distance at that scale.
    pub(super) spacing: (Vec3, f32),
    /// Made when a brush first meets a pose.
    pub(super) anchors: OnceLock<Anchors>,
}

#[derive(Debug)]
pub(crate) enum Storage {
    Atlas(Arc<Atlas>),
    Lightmap(Arc<[Vec2]>),
    /// The vertex in each lane of each tile.
    Vertices(Vec<u32>),
}

/// `TilePoints` of `ink/paint.comp`, in std430.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TilePoints {
    pub low: Vec3,
    padding: u32,
    pub step: Vec3,
    more_padding: u32,
    pub xy: Lanes<U16Vec2>,
    pub z: Lanes<u16>,
}

impl TilePoints {
    fn new(tile: &Tile) -> Self {
        Self {
            low: tile.low,
            step: tile.step,
            xy: std::array::from_fn(|lane| tile.steps(lane).truncate()),
            z: std::array::from_fn(|lane| tile.steps(lane).z),
            ..Self::zeroed()
        }
    }
}

impl SampledMesh {
    /// In an image of `resolution` texels a side: through `lightmap`, or else through an atlas that is
    /// even at `scale`.
    pub fn of_image(
        gpu: &Gpu,
        geometry: &Geometry,
        resolution: u32,
        scale: Vec3,
        lightmap: Option<&Arc<[Vec2]>>,
    ) -> Result<Arc<Self>> {
        check_resolution(resolution)?;
        let (side, scale) = (resolution.next_multiple_of(TILE), proportions(scale)?);
        check_side(gpu, side)?;
        geometry.memo().share((gpu.id(), side, scale, lightmap.cloned()), || {
            let (geometry, storage, islands) = match lightmap {
                Some(uvs) => {
                    check_lightmap(geometry, uvs)?;
                    (geometry.clone(), Storage::Lightmap(uvs.clone()), islands(geometry, uvs))
                }
                None => {
                    let atlas = Atlas::new(geometry, side, scale)?;
                    let (split, charts) = (atlas.geometry().clone(), atlas.charts().to_vec());
                    (split, Storage::Atlas(atlas), charts)
                }
            };
            let (mesh, overlaps) = Self::of_uvs(gpu, &geometry, storage, islands, (side, scale))?;
            ensure!(
                lightmap.is_none() || !overlaps,
                "the lightmap UVs overlap, so paint would repeat"
            );
            Ok(Arc::new(mesh))
        })
    }

    /// Through the UVs of `storage`. It also says whether triangles lie on top of one another in them.
    pub(super) fn of_uvs(
        gpu: &Gpu,
        geometry: &Geometry,
        storage: Storage,
        islands: Vec<u32>,
        (side, scale): (u32, Vec3),
    ) -> Result<(Self, bool)> {
        check_side(gpu, side)?;
        let uvs = storage.uvs().unwrap_or_default();
        let map =
            TexelMap::new(geometry, uvs, side, |triangle| islands[triangle as usize] != UNMAPPED);
        let ((samples, corners), levels) = (map.samples(&islands), map.levels(&islands));
        let spacing = (area(geometry, scale) / texel_area(geometry, uvs, side)).sqrt();
        let overlaps = map.overlaps;
        let mesh = Self {
            buffer: upload(gpu, &samples, &[])?,
            uv_buffer: Some(super::uv_buffer(gpu, uvs)?),
            spacing: (scale, spacing as f32),
            anchors: OnceLock::new(),
            geometry: geometry.clone(),
            storage,
            islands,
            side,
            levels,
            corners,
            samples,
        };
        Ok((mesh, overlaps))
    }

    /// In an atlas that has at least `density` texels to a unit of the mesh, along each of its axes.
    pub fn of_density(gpu: &Gpu, geometry: &Geometry, density: Vec3) -> Result<Arc<Self>> {
        // Rounding up lets instances of similar size share their samples. Large ones are rounded more finely,
        // since their spare texels cost more.
        let is_large = (geometry.bounds().size() * density).length() > 128.0;
        let steps_an_octave = if is_large { 24.0 } else { 4.0 };
        let round_up =
            |along: f32| ((steps_an_octave * along.log2() - 1e-3).ceil() / steps_an_octave).exp2();
        let density = density.map(round_up);
        geometry.memo().share((gpu.id(), density), || {
            let (side, _atlas) = least_atlas(geometry, density)?;
            Self::of_image(gpu, geometry, side, density, None)
        })
    }

    /// On the vertices.
    pub fn of_vertices(gpu: &Gpu, geometry: &Geometry) -> Result<Arc<Self>> {
        geometry.memo().share(gpu.id(), || {
            let (samples, order) = vertex_samples::samples(geometry);
            let spacing = (area(geometry, Vec3::ONE) / order.len() as f64).sqrt();
            Ok(Arc::new(Self {
                geometry: geometry.clone(),
                buffer: upload(gpu, &samples, &order)?,
                storage: Storage::Vertices(order),
                islands: Vec::new(),
                side: 0,
                levels: 0,
                corners: Vec::new(),
                samples,
                uv_buffer: None,
                spacing: (Vec3::ONE, spacing as f32),
                anchors: OnceLock::new(),
            }))
        })
    }

    /// The columns and rows of tiles that hold all of an image's samples.
    pub fn extent(&self) -> UVec2 {
        self.corners.iter().fold(UVec2::ONE, |extent, corner| extent.max(corner.as_uvec2() + 1))
    }

    /// The usual distance between neighboring samples, in the world.
    pub fn spacing(&self, world_from_object: Mat4) -> f32 {
        let (size, (scale, spacing)) = (self.geometry.bounds().size(), self.spacing);
        let growth = (size * axis_lengths(world_from_object)).length() / (size * scale).length();
        Some(spacing * growth).filter(|spacing| spacing.is_finite()).unwrap_or(0.0)
    }

    /// The index by which saved state knows a sample: its texel's, row by row, or its vertex's.
    pub fn index(&self, tile: usize, lane: usize) -> usize {
        if let Storage::Vertices(order) = &self.storage {
            return order[tile * LANES + lane] as usize;
        }
        let texel = self.texel(tile, lane);
        (texel.y * self.side + texel.x) as usize
    }

    /// With an image, where a sample lies in it.
    pub(super) fn texel(&self, tile: usize, lane: usize) -> UVec2 {
        self.corners[tile].as_uvec2() * TILE + lane_texel(lane)
    }

    pub fn mapping(&self) -> Mapping {
        let places = self.storage.uvs().map_or(Places::Vertices, |uvs| Places::Uvs(uvs.to_vec()));
        Mapping { geometry: self.geometry.clone(), side: self.side, places }
    }
}

impl Storage {
    pub fn uvs(&self) -> Option<&[Vec2]> {
        match self {
            Self::Atlas(atlas) => Some(atlas.uvs()),
            Self::Lightmap(uvs) => Some(uvs),
            Self::Vertices(_) => None,
        }
    }
}

/// How much a transform lengthens each of an object's axes.
pub(crate) fn axis_lengths(world_from_object: Mat4) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| world_from_object.col(axis).truncate().length()))
}

/// Searches for the side of a small atlas that has the density.
fn least_atlas(geometry: &Geometry, density: Vec3) -> Result<(u32, Arc<Atlas>)> {
    /// Charts seldom fill more of a square than this.
    const FILL: f64 = 0.6;
    /// An atlas that is denser than it has to be by this factor or less will do.
    const CLOSE: f64 = 1.05;
    let wanted = area(geometry, density);
    let (mut guess, mut too_small) = ((wanted / FILL).sqrt(), 0);
    let mut best: Option<(u32, Arc<Atlas>)> = None;
    // Atlases of one mesh share their charts, so keeping the last failed one saves finding those again.
    let mut _sparse = None;
    loop {
        let side = (guess.min(1e9) as u32).max(too_small + 1).next_multiple_of(TILE);
        if let Some(best) = best.take_if(|best| best.0 <= side) {
            return Ok(best);
        }
        Error::check_limit("the side of a mesh's atlas", side.into(), MAX_RESOLUTION.into())?;
        let Ok(atlas) = Atlas::new(geometry, side, density) else {
            (too_small, guess) = (side, 1.5 * f64::from(side));
            continue;
        };
        let excess = atlas.density(side, density);
        guess = f64::from(side) / excess.max(0.25) * CLOSE.sqrt();
        if excess < 1.0 {
            (too_small, _sparse) = (side, Some(atlas));
        } else if excess > CLOSE && guess < f64::from(side - TILE) {
            best = Some((side, atlas));
        } else {
            return Ok((side, atlas));
        }
    }
}

fn check_side(gpu: &Gpu, side: u32) -> Result<()> {
    let largest = gpu.limits().max_image_dimension2_d;
    Error::check_limit("the resolution", side.into(), largest.into())?;
    let largest =
        TILE * (gpu.limits().max_storage_buffer_range / size_of::<TilePoints>() as u32).isqrt();
    Error::check_limit("the resolution of ink on this device", side.into(), largest.into())
}

fn upload(gpu: &Gpu, samples: &Samples, vertices: &[u32]) -> Result<Buffer> {
    let size = samples.tiles.len() * size_of::<TilePoints>()
        + size_of_val(vertices).next_multiple_of(4 * LANES);
    let most = gpu.limits().max_storage_buffer_range.into();
    Error::check_limit("the size of a mesh's samples on this device", size as u64, most)?;
    let mut bytes = Vec::with_capacity(size);
    for tile in &samples.tiles {
        bytes.extend_from_slice(bytemuck::bytes_of(&TilePoints::new(tile)));
    }
    bytes.extend_from_slice(bytemuck::cast_slice(vertices));
    bytes.resize(size, 0);
    Buffer::with_data(gpu, "canvas samples", vk::BufferUsageFlags::STORAGE_BUFFER, &bytes)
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
