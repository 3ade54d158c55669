//! The built-in material: meshes on the device, and materials.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::Vec3;

use super::arguments::{array, choice, chosen, create, destroy, given, growing, init, read, size};
use super::crystal::{AshfxCrystal, read_crystal};
use super::device::{AshfxGpu, gpu_of};
use super::geometry::{AshfxGeometry, geometry_of};
use super::math::{AshfxBounds, AshfxRange};
use super::side::{AshfxSide, read_side};
use super::status::{AshfxStatus, guard};
use crate::Result;
use crate::surface::{Material, Mesh, Outline, Part, Shading, Toon};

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

/// How light acts on a surface.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxShading {
    /// Diffuse light with gloss.
    Lit,
    /// Not at all: the color reaches the target unchanged.
    Unlit,
    /// As an anime gem.
    Crystal,
    /// In flat bands, as in a comic.
    Toon,
}

choice!(AshfxShading::Toon);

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
    /// How light acts on it.
    pub shading: MaybeUninit<AshfxShading>,
    /// For `ASHFX_SHADING_CRYSTAL`: its look.
    pub crystal: *const AshfxCrystal,
    /// The box that its shards are laid out in, or null for the mesh's. A piece takes its original's.
    pub crystal_bounds: *const AshfxBounds,
    /// For `ASHFX_SHADING_TOON`: the number of tones from shade to full light, from 2 to 16.
    pub toon_bands: u32,
    /// The distance from dot to dot in its shade, in pixels, or 0 for no dots.
    pub toon_halftone: f32,
    /// Whether an unlit line runs around it. Its mesh is then from `ashfx_mesh_create_with_edges`.
    pub has_outline: vk::Bool32,
    /// That line's color.
    pub outline_color: Vec3,
    /// Its width in pixels.
    pub outline_width: f32,
    /// It also runs along edges whose two sides differ by more than this angle.
    pub outline_crease: f32,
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
        let (toon, outline) = (Toon::default(), Outline::default());
        Self {
            struct_size: size::<Self>(),
            front: ptr::null(),
            back: ptr::null(),
            parts: ptr::null(),
            part_count: 0,
            crystal: ptr::null(),
            crystal_bounds: ptr::null(),
            shading: MaybeUninit::new(AshfxShading::Lit),
            toon_bands: toon.bands,
            toon_halftone: toon.halftone,
            has_outline: vk::FALSE,
            outline_color: outline.color,
            outline_width: outline.width,
            outline_crease: outline.crease,
            vertex_colors: vertex_colors.into(),
            roughness,
            opacity,
        }
    }
}

unsafe fn read_material(desc: *const AshfxMaterialDesc) -> Result<Material> {
    let desc = read(desc)?;
    let shading = match chosen(desc.shading)? {
        AshfxShading::Lit => Shading::Lit,
        AshfxShading::Unlit => Shading::Unlit,
        AshfxShading::Crystal => Shading::Crystal(read_crystal(desc.crystal)?),
        AshfxShading::Toon => {
            Shading::Toon(Toon { bands: desc.toon_bands, halftone: desc.toon_halftone })
        }
    };
    let outline = Outline {
        color: desc.outline_color,
        width: desc.outline_width,
        crease: desc.outline_crease,
    };
    let part = |&AshfxPart { triangles, front }| {
        Ok(Part { triangles: triangles.into(), front: read_side(front)? })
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
        outline: (desc.has_outline != 0).then_some(outline),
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

/// The same, with the edges that an outline is drawn from. They take 24 more bytes for each triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_mesh_create_with_edges(
    gpu: Option<&AshfxGpu>,
    geometry: *const AshfxGeometry,
    mesh: Option<&mut MaybeUninit<*mut AshfxMesh>>,
) -> AshfxStatus {
    create(mesh, || Mesh::with_edges(gpu_of(gpu)?, geometry_of(geometry)?).map(AshfxMesh))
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
