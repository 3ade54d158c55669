//! Level 1: meshes on the device, and materials.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::Vec3;

use super::arguments::{array, create, destroy, given, growing, init, read, size};
use super::crystal::{AshfxCrystal, read_crystal};
use super::device::{AshfxGpu, gpu_of};
use super::geometry::{AshfxGeometry, geometry_of};
use super::math::{AshfxBounds, AshfxRange};
use super::side::{AshfxSide, read_side};
use super::status::{AshfxStatus, guard};
use crate::Result;
use crate::error::ensure;
use crate::surface::{Material, Mesh, Part, Shading};

/// A geometry on the device, for the built-in material.
pub struct AshfxMesh(pub(super) Mesh);

/// How an object looks under its ink and dirt. It belongs to no device, and costs only its memory.
pub struct AshfxMaterial(pub(super) Material);

/// Some triangles of a mesh, with a front of their own.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxPart {
    /// The triangles.
    pub triangles: AshfxRange,
    /// Their front, or null for white.
    pub front: *const AshfxSide,
}

/// How to make a material.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxMaterialDesc {
    /// Set by `ashfx_material_desc_init`.
    pub struct_size: u32,
    /// The front of the whole mesh, unless there are parts, or null for white.
    pub front: *const AshfxSide,
    /// The back faces, or null if they look like the front.
    pub back: *const AshfxSide,
    /// With any parts, only they are drawn.
    pub parts: *const AshfxPart,
    /// How many there are.
    pub part_count: usize,
    /// Shades it as a gem, or null.
    pub crystal: *const AshfxCrystal,
    /// The box that its shards are laid out in, or null for the mesh's. A piece takes its original's.
    pub crystal_bounds: *const AshfxBounds,
    /// Whether its color reaches the target unchanged.
    pub is_unlit: vk::Bool32,
    /// Whether the mesh's vertex colors multiply the front, as by default.
    pub vertex_colors: vk::Bool32,
    /// From 0, wet, to 1, matte.
    pub roughness: f32,
    /// From 0, clear, to 1, opaque.
    pub opacity: f32,
}

growing!(AshfxMaterialDesc);

impl Default for AshfxMaterialDesc {
    fn default() -> Self {
        let Material { vertex_colors, roughness, opacity, .. } = Material::default();
        Self {
            struct_size: size::<Self>(),
            front: ptr::null(),
            back: ptr::null(),
            parts: ptr::null(),
            part_count: 0,
            crystal: ptr::null(),
            crystal_bounds: ptr::null(),
            is_unlit: vk::FALSE,
            vertex_colors: vertex_colors.into(),
            roughness,
            opacity,
        }
    }
}

unsafe fn read_material(desc: *const AshfxMaterialDesc) -> Result<Material> {
    let desc = read(desc)?;
    let shading = match (desc.is_unlit != 0, desc.crystal.is_null()) {
        (false, true) => Shading::Lit,
        (true, true) => Shading::Unlit,
        (is_unlit, false) => {
            ensure!(!is_unlit, "a material cannot be both unlit and a crystal");
            Shading::Crystal(read_crystal(desc.crystal)?)
        }
    };
    let part = |&AshfxPart { triangles: AshfxRange { first, count }, front }| {
        Ok(Part { triangles: first..first.saturating_add(count), skin: read_side(front)? })
    };
    Ok(Material {
        front: read_side(desc.front)?,
        back: (!desc.back.is_null()).then(|| read_side(desc.back)).transpose()?,
        parts: array(desc.parts, desc.part_count, "parts")?
            .iter()
            .map(part)
            .collect::<Result<_>>()?,
        vertex_colors: desc.vertex_colors != 0,
        roughness: desc.roughness,
        opacity: desc.opacity,
        crystal_bounds: desc.crystal_bounds.as_ref().map(|&bounds| bounds.into()),
        ..Material::new(shading, Vec3::ONE)
    })
}

/// Queues the upload of a geometry, which can be drawn from the next prepared frame on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_mesh_create(
    gpu: Option<&AshfxGpu>,
    geometry: *const AshfxGeometry,
    mesh: Option<&mut MaybeUninit<*mut AshfxMesh>>,
) -> AshfxStatus {
    create(mesh, || Mesh::new(gpu_of(gpu)?, geometry_of(geometry)?).map(AshfxMesh))
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_mesh_destroy(mesh: Option<Box<AshfxMesh>>) -> AshfxStatus {
    destroy(mesh)
}

/// Fills in a white, lit, opaque material.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_material_desc_init(
    desc: *mut AshfxMaterialDesc,
    size: usize,
) -> AshfxStatus {
    init(desc, size, Default::default())
}

/// Makes a material. Its values are checked when it is drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_material_create(
    desc: *const AshfxMaterialDesc,
    material: Option<&mut MaybeUninit<*mut AshfxMaterial>>,
) -> AshfxStatus {
    create(material, || read_material(desc).map(AshfxMaterial))
}

/// Changes a material for the draws that follow. Frames in flight keep what they had.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_material_set(
    material: Option<&mut AshfxMaterial>,
    desc: *const AshfxMaterialDesc,
) -> AshfxStatus {
    guard(|| {
        given(material, "material")?.0 = read_material(desc)?;
        Ok(())
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_material_destroy(material: Option<Box<AshfxMaterial>>) -> AshfxStatus {
    destroy(material)
}
