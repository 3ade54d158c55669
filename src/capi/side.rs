//! The built-in material: the look of one side of a surface.

use std::ptr;

use ash::vk;
use glam::{Affine2, Vec3};

use super::arguments::{given, growing, init, read, read_or_default, size};
use super::cut::AshfxCut;
use super::images::{AshfxTexture, texture};
use super::status::AshfxStatus;
use crate::Result;
use crate::cut::Cut;
use crate::error::ensure;
use crate::surface::{Map, Pbr, Side};

/// An image on a surface. A mesh with no UVs ignores it.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxMap {
    /// The image, or null.
    pub texture: *const AshfxTexture,
    /// From the mesh's UVs to the image's, as the three columns of a `mat3x2`.
    pub uv_transform: [f32; 6],
    /// Whether those are the mesh's second UVs. The color's map cannot use them.
    pub uses_second_uvs: vk::Bool32,
}

/// The look of one side of a surface, as glTF's core material has it. A back has only the first three
/// values. Only what differs from the defaults costs anything to draw.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxSide {
    /// Set by `ashfx_side_init`.
    pub struct_size: u32,
    /// Its color.
    pub color: Vec3,
    /// Multiplies that.
    pub color_map: AshfxMap,
    /// Where the alpha of that image and of the vertex colors is less than this, there is no surface.
    pub alpha_cutoff: f32,
    /// Whether it blends, by that alpha times `alpha`.
    pub is_blended: vk::Bool32,
    /// From 0 to 1.
    pub alpha: f32,
    /// Whether back faces are hidden, except where a cut opens a solid.
    pub is_single_sided: vk::Bool32,
    /// Whether it shows its color as it is, even in a lit material.
    pub is_unlit: vk::Bool32,
    /// From 0, a dielectric, to 1, a metal.
    pub metallic: f32,
    /// Whether `roughness` and its map are used, in place of the material's roughness.
    pub has_roughness: vk::Bool32,
    /// From 0, a mirror, to 1, matte.
    pub roughness: f32,
    /// Linear. Its green multiplies `roughness`, and its blue `metallic`.
    pub metallic_roughness_map: AshfxMap,
    /// Linear normals in tangent space.
    pub normal_map: AshfxMap,
    /// Multiplies their slopes.
    pub normal_scale: f32,
    /// Linear. Its red is the fraction of the ambient light that arrives.
    pub occlusion_map: AshfxMap,
    /// How much that counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// The light that it gives off.
    pub emissive: Vec3,
    /// Multiplies that.
    pub emissive_map: AshfxMap,
    /// For the cap of a piece: a cut whose cap it looks like, in place of all the above. Or null.
    pub cap_of: *const AshfxCut,
    /// With that: the length in the world of one unit of the mesh.
    pub cap_scale: f32,
}

growing!(AshfxSide);

impl Default for AshfxSide {
    fn default() -> Self {
        let (Side { color, alpha_cutoff, .. }, pbr) = (Side::default(), <Pbr>::default());
        let none = AshfxMap {
            texture: ptr::null(),
            uv_transform: Affine2::IDENTITY.to_cols_array(),
            uses_second_uvs: vk::FALSE,
        };
        Self {
            struct_size: size::<Self>(),
            color,
            color_map: none,
            alpha_cutoff,
            is_blended: vk::FALSE,
            alpha: 1.0,
            is_single_sided: pbr.single_sided.into(),
            is_unlit: pbr.unlit.into(),
            metallic: pbr.metallic,
            has_roughness: vk::FALSE,
            roughness: 1.0,
            metallic_roughness_map: none,
            normal_map: none,
            normal_scale: pbr.normal_scale,
            occlusion_map: none,
            occlusion_strength: pbr.occlusion_strength,
            emissive: pbr.emissive,
            emissive_map: none,
            cap_of: ptr::null(),
            cap_scale: 1.0,
        }
    }
}

/// Null stands for plain white.
pub(super) unsafe fn read_side(side: *const AshfxSide) -> Result<Side> {
    let side = read_or_default(side)?;
    if !side.cap_of.is_null() {
        let mut cut = Cut::default();
        read(side.cap_of)?.write_to(&mut cut)?;
        return Ok(Side::of_cap(&given(cut.cap, "the cap of cap_of")?, side.cap_scale));
    }
    ensure!(side.color_map.uses_second_uvs == 0, "color_map cannot use the second UVs");
    let transform = |map: AshfxMap| Affine2::from_cols_array(&map.uv_transform);
    let map = |map: AshfxMap| {
        Some(Map {
            texture: texture(map.texture)?,
            uv_transform: transform(map),
            uses_second_uvs: map.uses_second_uvs != 0,
        })
    };
    let pbr = Pbr {
        blend: (side.is_blended != 0).then_some(side.alpha),
        single_sided: side.is_single_sided != 0,
        unlit: side.is_unlit != 0,
        base_uv_transform: transform(side.color_map),
        metallic: side.metallic,
        roughness: (side.has_roughness != 0).then_some(side.roughness),
        metallic_roughness_map: map(side.metallic_roughness_map),
        normal_map: map(side.normal_map),
        normal_scale: side.normal_scale,
        occlusion_map: map(side.occlusion_map),
        occlusion_strength: side.occlusion_strength,
        emissive: side.emissive,
        emissive_map: map(side.emissive_map),
    };
    Ok(Side {
        texture: texture(side.color_map.texture),
        alpha_cutoff: side.alpha_cutoff,
        pbr: (pbr != Pbr::default()).then(|| pbr.into()),
        ..side.color.into()
    })
}

/// Fills in plain white.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_side_init(side: *mut AshfxSide, size: usize) -> AshfxStatus {
    init(side, size, Default::default())
}
