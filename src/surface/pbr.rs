//! What glTF's core material adds to a base color.

use glam::{Affine2, Vec3};

use crate::Result;
use crate::error::{check_fraction, ensure};
use crate::gpu::Texture;

/// What glTF's core material adds to a base color. The default adds nothing, and only what differs
/// from it costs anything to draw. `T` is the type of its images.
#[derive(Debug, Clone, PartialEq)]
pub struct Pbr<T = Texture> {
    /// Blends the surface, by this factor times the alpha of its texture and its vertex colors.
    pub blend: Option<f32>,
    /// Hides the back faces, except where a cut opens a solid or the material has a `back`.
    pub single_sided: bool,
    /// Shows the base color as it is, even in a lit material.
    pub unlit: bool,
    /// From the mesh's UVs to those of the base color's texture.
    pub base_uv_transform: Affine2,
    /// From 0, a dielectric, to 1, a metal.
    pub metallic: f32,
    /// From 0, a mirror, to 1, matte. With `None` the material's roughness is used, and the map's is not.
    pub roughness: Option<f32>,
    /// Linear. Its green multiplies `roughness`, and its blue `metallic`.
    pub metallic_roughness_map: Option<Map<T>>,
    /// Linear normals in tangent space: red grows along U, and green toward the image's top, unless the
    /// mesh has [tangents](crate::mesh::Geometry::with_tangents) of its own.
    pub normal_map: Option<Map<T>>,
    /// Multiplies the slopes of `normal_map`.
    pub normal_scale: f32,
    /// Linear. Its red is the fraction of the ambient light that arrives.
    pub occlusion_map: Option<Map<T>>,
    /// How much `occlusion_map` counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// The linear color of the light that the surface gives off.
    pub emissive: Vec3,
    /// Multiplies `emissive`.
    pub emissive_map: Option<Map<T>>,
}

/// An image on a surface. A mesh that lacks its UVs ignores it.
#[derive(Debug, Clone, PartialEq)]
pub struct Map<T = Texture> {
    /// The image.
    pub texture: T,
    /// From the mesh's UVs to the image's.
    pub uv_transform: Affine2,
    /// Whether those are the mesh's [second UVs](crate::mesh::Geometry::with_second_uvs).
    pub uses_second_uvs: bool,
}

impl<T> From<T> for Map<T> {
    fn from(texture: T) -> Self {
        Self { texture, uv_transform: Affine2::IDENTITY, uses_second_uvs: false }
    }
}

impl<T> Default for Pbr<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T> Pbr<T> {
    pub(super) const NONE: Self = Self {
        blend: None,
        single_sided: false,
        unlit: false,
        base_uv_transform: Affine2::IDENTITY,
        metallic: 0.0,
        roughness: None,
        metallic_roughness_map: None,
        normal_map: None,
        normal_scale: 1.0,
        occlusion_map: None,
        occlusion_strength: 1.0,
        emissive: Vec3::ZERO,
        emissive_map: None,
    };

    /// The maps of metal and roughness, normals, occlusion and emissive light, in that order.
    pub fn maps(&self) -> [Option<&Map<T>>; 4] {
        [&self.metallic_roughness_map, &self.normal_map, &self.occlusion_map, &self.emissive_map]
            .map(Option::as_ref)
    }

    /// The same values, with each image turned into another type: uploaded, say.
    pub fn with_images<U>(&self, mut convert: impl FnMut(&T) -> Result<U>) -> Result<Pbr<U>> {
        let [metallic_roughness_map, normal_map, occlusion_map, emissive_map] =
            self.maps().map(|map| {
                map.map(|&Map { ref texture, uv_transform, uses_second_uvs }| {
                    convert(texture).map(|texture| Map { texture, uv_transform, uses_second_uvs })
                })
            });
        Ok(Pbr {
            blend: self.blend,
            single_sided: self.single_sided,
            unlit: self.unlit,
            base_uv_transform: self.base_uv_transform,
            metallic: self.metallic,
            roughness: self.roughness,
            metallic_roughness_map: metallic_roughness_map.transpose()?,
            normal_map: normal_map.transpose()?,
            normal_scale: self.normal_scale,
            occlusion_map: occlusion_map.transpose()?,
            occlusion_strength: self.occlusion_strength,
            emissive: self.emissive,
            emissive_map: emissive_map.transpose()?,
        })
    }

    /// Checks every value, as drawing does.
    pub fn validate(&self) -> Result<()> {
        check_fraction("a material's blend", self.blend.unwrap_or(1.0))?;
        check_fraction("a material's metallic", self.metallic)?;
        check_fraction("a material's roughness", self.roughness.unwrap_or(1.0))?;
        check_fraction("a material's occlusion strength", self.occlusion_strength)?;
        ensure!(self.normal_scale.is_finite(), "a material's normal scale is not finite");
        ensure!(self.emissive.is_finite(), "a material's emissive color is not finite");
        let are_finite = self.maps().into_iter().flatten().all(|map| map.uv_transform.is_finite());
        ensure!(
            are_finite && self.base_uv_transform.is_finite(),
            "a UV transform of a material is not finite"
        );
        Ok(())
    }
}
