//! How an object looks before any layer covers it.

use std::ops::Range;

use glam::Vec3;

use crate::Result;
use crate::crystal::Crystal;
use crate::error::{check_share, ensure};
use crate::gpu::Texture;

/// How an object looks. Surfaces are two-sided.
#[derive(Debug, Clone, PartialEq)]
// Recording is bound by memory, so what every draw reads lies together, before a crystal's values.
#[repr(C)]
pub struct Material {
    /// The front of the whole mesh, unless there are `parts`.
    pub front: Skin,
    /// The back faces, if they differ from the front.
    pub back: Option<Skin>,
    /// Ranges of the mesh with fronts of their own. With any, only they are drawn.
    pub parts: Vec<Part>,
    /// Whether the mesh's vertex colors multiply the front.
    pub vertex_colors: bool,
    /// From 0, wet, to 1, matte, as in glTF.
    pub roughness: f32,
    /// From 0, clear, to 1, opaque. Under a half, it casts no shadow, and at 0 it has no cap.
    pub opacity: f32,
    /// How light acts on it.
    pub shading: Shading,
}

/// How light acts on a surface.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Shading {
    /// Not at all: the color reaches the target unchanged.
    Unlit,
    /// Diffuse light with gloss.
    #[default]
    Lit,
    /// As an anime gem.
    Crystal(Crystal),
}

/// The color of one side of a surface.
#[derive(Debug, Clone, PartialEq)]
pub struct Skin {
    /// The linear color.
    pub color: Vec3,
    /// An image that multiplies it, through the mesh's UVs. A mesh with no UVs ignores it.
    pub texture: Option<Texture>,
    /// Where the image's alpha is less than this, there is no surface. 0 keeps all of it.
    pub alpha_cutoff: f32,
}

/// Some triangles of a mesh, with a front of their own.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// The triangles.
    pub triangles: Range<u32>,
    /// Their front.
    pub skin: Skin,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::Lit,
            front: Skin::default(),
            back: None,
            parts: Vec::new(),
            vertex_colors: true,
            roughness: 0.7,
            opacity: 1.0,
        }
    }
}

impl Default for Skin {
    fn default() -> Self {
        Vec3::ONE.into()
    }
}

impl From<Vec3> for Skin {
    fn from(color: Vec3) -> Self {
        Self { color, texture: None, alpha_cutoff: 0.0 }
    }
}

impl Material {
    /// A material of one linear color.
    pub fn new(shading: Shading, color: Vec3) -> Self {
        Self { shading, front: color.into(), ..Self::default() }
    }

    /// Whether it is one opaque color, lit or not.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        self.parts.is_empty()
            && self.back.is_none()
            && self.front.texture.is_none()
            && self.opacity == 1.0
            && !matches!(self.shading, Shading::Crystal(_))
    }

    /// Whether `test` holds for every skin that it draws with.
    #[inline]
    pub(super) fn all_skins(&self, test: impl Fn(&Skin) -> bool) -> bool {
        let fronts = match &self.parts[..] {
            [] => test(&self.front),
            parts => parts.iter().all(|part| test(&part.skin)),
        };
        fronts && self.back.as_ref().is_none_or(test)
    }

    #[inline]
    pub(super) fn validate(&self, triangles: u32) -> Result<()> {
        check_share("a material's roughness", self.roughness)?;
        check_share("a material's opacity", self.opacity)?;
        let is_finite = |skin: &Skin| skin.color.extend(skin.alpha_cutoff).is_finite();
        ensure!(self.all_skins(is_finite), "a material's color is not finite");
        for Part { triangles: range, .. } in &self.parts {
            let fits = range.start <= range.end && range.end <= triangles;
            ensure!(fits, "a material's part is {range:?}, but its mesh has {triangles} triangles");
        }
        Ok(())
    }
}
