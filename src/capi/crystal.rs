//! Crystals, and the tables of their shards.

use std::mem::MaybeUninit;

use ash::vk;
use glam::{Vec2, Vec3};

use super::arguments::{check_span, choice, chosen, fill, given, growing, init, read, size};
use super::device::{AshfxGpu, gpu_of};
use super::frame::AshfxFrame;
use super::geometry::{AshfxGeometry, geometry_of};
use super::math::{AshfxBounds, AshfxMat4, words};
use super::status::{AshfxStatus, guard};
use crate::Result;
use crate::crystal::{Crystal, Layer, ShardTables, Stone, facet_normals};
use crate::error::ensure;

/// One layer of shards beneath a crystal's surface.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxShardLayer {
    /// Cells across the stone. A cell holds two shards.
    pub density: f32,
    /// A further factor of that along each of the surface's directions.
    pub tiling: Vec2,
    /// The phase of the shards' corners. They wander as it grows.
    pub angle: f32,
    /// How far down the layer seems to lie, in widths of the stone.
    pub depth: f32,
}

/// The look of a crystal.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxCrystal {
    /// Set by `ashfx_crystal_init`.
    pub struct_size: u32,
    /// Multiplies the object's own color.
    pub tint: Vec3,
    /// The two layers, whose values multiply.
    pub layers: [AshfxShardLayer; 2],
    /// The index of refraction, at least 1.
    pub ior: f32,
    /// Fringes the shards with color, from 0 to 1. Anything but 0 triples their cost.
    pub dispersion: f32,
    /// The brightness of the shards.
    pub strength: f32,
    /// The exponent of the rim's falloff.
    pub rim_power: f32,
    /// The width of the highlight, from 0 to 1, as GGX's alpha: the square of a material's roughness.
    pub roughness: f32,
    /// How finely curved surfaces are cut, from 1 to 16.
    pub facets: u32,
    /// From 0, plain, to 1, where bright shards and the rim run to white.
    pub brilliance: f32,
}

/// A ready-made crystal.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxCrystalPreset {
    /// Deep green, with long shards.
    Emerald,
    /// Glowing orange, with broad shards.
    Amber,
    /// Pale blue, with colored fringes.
    Aquamarine,
    /// Blood red, with small shards.
    Ruby,
}

/// `AshfxCrystal` of `ashfx/crystal.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxCrystalParams {
    /// Only the includes read this.
    pub std140: [u32; 20],
}

/// `AshfxStone` of `ashfx/facet.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxStoneParams {
    /// Only the includes read this.
    pub std140: [u32; 16],
}

/// Tables through which a shader draws the same shards faster.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxShardTables {
    /// `AshfxCrystalTables` of `ashfx/crystal.glsl`.
    pub std140: [u32; 8],
    /// The `sampler2DArray` that holds them. It can change between frames. Its view is null if the
    /// crystal has no tables in this frame: then shade it without.
    pub descriptor: vk::DescriptorImageInfo,
}

choice!(AshfxCrystalPreset::Ruby);
growing!(AshfxCrystal, AshfxCrystalParams, AshfxStoneParams, AshfxShardTables);

impl Default for AshfxCrystal {
    fn default() -> Self {
        Crystal::default().into()
    }
}

impl From<Crystal> for AshfxCrystal {
    fn from(crystal: Crystal) -> Self {
        let layer = |Layer { density, tiling, angle, depth }| AshfxShardLayer {
            density,
            tiling,
            angle,
            depth,
        };
        Self {
            struct_size: size::<Self>(),
            tint: crystal.tint,
            layers: crystal.layers.map(layer),
            ior: crystal.ior,
            dispersion: crystal.dispersion,
            strength: crystal.strength,
            rim_power: crystal.rim_power,
            roughness: crystal.roughness,
            facets: crystal.facets,
            brilliance: crystal.brilliance,
        }
    }
}

pub(super) unsafe fn read_crystal(crystal: *const AshfxCrystal) -> Result<Crystal> {
    let crystal = read(crystal)?;
    let layer =
        |AshfxShardLayer { density, tiling, angle, depth }| Layer { density, tiling, angle, depth };
    Ok(Crystal {
        tint: crystal.tint,
        layers: crystal.layers.map(layer),
        ior: crystal.ior,
        dispersion: crystal.dispersion,
        strength: crystal.strength,
        rim_power: crystal.rim_power,
        roughness: crystal.roughness,
        facets: crystal.facets,
        brilliance: crystal.brilliance,
    })
}

/// Fills in a clear stone, which takes the object's color.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_crystal_init(
    crystal: *mut AshfxCrystal,
    size: usize,
) -> AshfxStatus {
    init(crystal, size, Default::default())
}

/// Fills in a ready-made crystal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_crystal_init_preset(
    preset: MaybeUninit<AshfxCrystalPreset>,
    crystal: *mut AshfxCrystal,
    size: usize,
) -> AshfxStatus {
    let value = match chosen(preset) {
        Ok(AshfxCrystalPreset::Emerald) => Crystal::emerald(),
        Ok(AshfxCrystalPreset::Amber) => Crystal::amber(),
        Ok(AshfxCrystalPreset::Aquamarine) => Crystal::aquamarine(),
        Ok(AshfxCrystalPreset::Ruby) => Crystal::ruby(),
        Err(error) => return guard(|| Err(error)),
    };
    init(crystal, size, value.into())
}

/// Checks a crystal, and gives the shader's parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_crystal_params(
    crystal: *const AshfxCrystal,
    params: *mut AshfxCrystalParams,
    size: usize,
) -> AshfxStatus {
    fill(params, size, || {
        Ok(AshfxCrystalParams { std140: words(read_crystal(crystal)?.params()?) })
    })
}

/// The space in which an object's shards lie, from its place and the bounds of its mesh. The shader's
/// positions are relative to `origin`, which is zero for plain world space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_stone_params(
    world_from_object: Option<&AshfxMat4>,
    bounds: AshfxBounds,
    origin: Vec3,
    params: *mut AshfxStoneParams,
    size: usize,
) -> AshfxStatus {
    fill(params, size, || {
        let place = (*given(world_from_object, "world_from_object")?).into();
        Ok(AshfxStoneParams { std140: words(Stone::new(place, bounds.into(), origin)?) })
    })
}

/// Writes the normals to give to `ashfx_facet()` in your own shaders: `count` of them, one for each
/// vertex. Those of a scan or a detailed figure are smoothed, so that its facets are clean.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_crystal_facet_normals(
    geometry: *const AshfxGeometry,
    normals: *mut Vec3,
    count: usize,
) -> AshfxStatus {
    guard(|| {
        let geometry = geometry_of(geometry)?;
        let own = geometry.normals();
        ensure!(
            count == own.len(),
            "count is {count}, but the geometry has {} vertices",
            own.len()
        );
        check_span(normals, count, size_of::<Vec3>(), "normals")?;
        let smoothed = facet_normals(geometry);
        normals.copy_from(smoothed.as_deref().unwrap_or(own).as_ptr(), count);
        Ok(())
    })
}

/// Asks for a crystal's tables in the next frame that is prepared. One that is drawn unchanged in two
/// frames running gets them without this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_crystal_request_tables(
    gpu: Option<&AshfxGpu>,
    crystal: *const AshfxCrystal,
) -> AshfxStatus {
    guard(|| {
        ShardTables::of(gpu_of(gpu)?)?.request(&read_crystal(crystal)?);
        Ok(())
    })
}

/// The tables that a crystal has in a prepared frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_crystal_tables(
    frame: Option<&AshfxFrame>,
    crystal: *const AshfxCrystal,
    tables: *mut AshfxShardTables,
    size: usize,
) -> AshfxStatus {
    fill(tables, size, || {
        let frame = &given(frame, "frame")?.frame;
        let mut all = ShardTables::of(frame.gpu())?.in_frame(frame);
        let (found, descriptor) =
            all.find(&read_crystal(crystal)?).zip(all.descriptor()).unwrap_or_default();
        Ok(AshfxShardTables { std140: words(found), descriptor })
    })
}
