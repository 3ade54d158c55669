//! How an object looks before any layer covers it.

use std::ops::Range;

use glam::{Affine2, Vec2, Vec3};

use super::{Outline, Pbr, Toon};
use crate::Result;
use crate::crystal::Crystal;
use crate::cut::{Cap, Hatch};
use crate::error::{check_fraction, ensure};
use crate::gpu::Texture;
use crate::mesh::Bounds;

/// How an object looks. Surfaces are two-sided, unless they are [`Pbr::single_sided`].
#[derive(Debug, Clone, PartialEq)]
// Recording is limited by memory traffic, so the fields that every draw reads come first, close together.
#[repr(C)]
pub struct Material {
    /// The front of the whole mesh, unless there are `parts`.
    pub front: Side,
    /// The back faces, if they differ from the front. They are never hidden, and blend as the front
    /// does. Their own `pbr` and `hatch` are not read.
    pub back: Option<Side>,
    /// Ranges of the mesh with fronts of their own. If there are any, only they are drawn.
    pub parts: Vec<Part>,
    /// Whether the mesh's vertex colors multiply the front.
    pub vertex_colors: bool,
    /// From 0, wet, to 1, matte, as in glTF.
    pub roughness: f32,
    /// From 0, clear, to 1, opaque. Under a half, it casts no shadow, and at 0 it has no cap.
    pub opacity: f32,
    /// A line around it.
    pub outline: Option<Outline>,
    /// How light acts on it.
    pub shading: Shading,
    /// The box that a crystal's pattern is laid out in, in place of the mesh's bounds. Give a piece of a
    /// slice the original's bounds, and it keeps its pattern.
    pub crystal_bounds: Option<Bounds>,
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
    /// As a faceted anime stone.
    Crystal(Crystal),
    /// In flat bands, as in a comic.
    Toon(Toon),
}

/// The look of one side of a surface.
#[derive(Debug, Clone, PartialEq)]
pub struct Side {
    /// The linear color.
    pub color: Vec3,
    /// An image that multiplies it, through the mesh's UVs. A mesh with no UVs ignores it.
    pub texture: Option<Texture>,
    /// Where the alpha of the image times that of the vertex colors is less than this, there is no
    /// surface. 0 keeps all of it.
    pub alpha_cutoff: f32,
    /// Metal, maps, glow, blending and sidedness.
    pub pbr: Option<Box<Pbr>>,
    /// Parallel lines over the color, whose spacing is in UV units.
    pub hatch: Option<Box<Hatch>>,
}

/// Some triangles of a mesh, with a front of their own.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// The triangles.
    pub triangles: Range<u32>,
    /// Their front.
    pub front: Side,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::Lit,
            front: Side::default(),
            back: None,
            parts: Vec::new(),
            vertex_colors: true,
            roughness: 0.7,
            opacity: 1.0,
            outline: None,
            crystal_bounds: None,
        }
    }
}

impl Default for Side {
    fn default() -> Self {
        Vec3::ONE.into()
    }
}

impl From<Vec3> for Side {
    fn from(color: Vec3) -> Self {
        Self { color, texture: None, alpha_cutoff: 0.0, pbr: None, hatch: None }
    }
}

impl Side {
    /// The look of a cut's cap, for the cap triangles of a [`Piece`](crate::mesh::Piece). `scale` is
    /// the length in the world of one unit of the mesh.
    pub fn of_cap(cap: &Cap, scale: f32) -> Self {
        let repeats = Vec2::splat(scale / cap.texture_size);
        let base_uv_transform =
            Affine2::from_scale_angle_translation(repeats, 0.0, Vec2::splat(0.5));
        Self {
            texture: cap.texture.clone(),
            pbr: cap.texture.is_some().then(|| Pbr { base_uv_transform, ..Pbr::NONE }.into()),
            hatch: cap.hatch.map(|hatch| Hatch { spacing: hatch.spacing / scale, ..hatch }.into()),
            ..cap.color.into()
        }
    }

    #[inline]
    pub(super) fn pbr(&self) -> &Pbr {
        self.pbr.as_deref().unwrap_or(const { &Pbr::NONE })
    }

    /// Whether it is only a color and a texture.
    #[inline]
    pub(super) fn is_simple(&self) -> bool {
        self.pbr.is_none() && self.hatch.is_none()
    }
}

impl Material {
    /// A material of one linear color.
    pub fn new(shading: Shading, color: Vec3) -> Self {
        Self { shading, front: color.into(), ..Self::default() }
    }

    /// Whether it is one opaque color, lit or not, and valid.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        self.parts.is_empty()
            && self.back.is_none()
            && self.front.texture.is_none()
            && self.front.alpha_cutoff <= 0.0
            && self.front.is_simple()
            && self.opacity == 1.0
            && (0.0..=1.0).contains(&self.roughness)
            && self.front.color.extend(self.front.alpha_cutoff).is_finite()
            && self.outline.is_none()
            && matches!(self.shading, Shading::Lit | Shading::Unlit)
    }

    #[inline]
    pub(super) fn toon(&self) -> Option<Toon> {
        if let Shading::Toon(toon) = self.shading { Some(toon) } else { None }
    }

    /// The front of each part, or else of the whole.
    #[inline]
    pub(super) fn fronts(&self) -> impl Iterator<Item = &Side> {
        let whole = self.parts.is_empty().then_some(&self.front);
        whole.into_iter().chain(self.parts.iter().map(|part| &part.front))
    }

    /// Whether `test` holds for every side that it draws with.
    #[inline]
    pub(super) fn all_sides(&self, test: impl Fn(&Side) -> bool) -> bool {
        self.fronts().chain(&self.back).all(test)
    }

    /// The most opacity that the triangles with this front can have.
    #[inline]
    pub(super) fn opacity_of(&self, front: &Side) -> f32 {
        self.opacity * front.pbr().blend.unwrap_or(1.0)
    }

    /// The most opacity that any triangle can have.
    #[inline]
    pub(super) fn most_opacity(&self) -> f32 {
        self.fronts().map(|front| self.opacity_of(front)).fold(0.0, f32::max)
    }

    /// Whether the triangles with this front show nothing from behind.
    #[inline]
    pub(super) fn is_single_sided(&self, front: &Side) -> bool {
        front.pbr().single_sided && self.back.is_none()
    }

    /// Those triangles, on a mesh that has this many.
    pub(crate) fn single_sided(&self, triangles: u32) -> Vec<Range<u32>> {
        let whole = self.parts.is_empty().then_some(0..triangles);
        let ranges = whole.into_iter().chain(self.parts.iter().map(|part| part.triangles.clone()));
        ranges.zip(self.fronts()).filter(|it| self.is_single_sided(it.1)).map(|it| it.0).collect()
    }

    #[inline]
    pub(super) fn validate(&self, triangles: u32) -> Result<()> {
        check_fraction("a material's roughness", self.roughness)?;
        check_fraction("a material's opacity", self.opacity)?;
        let is_finite = |side: &Side| side.color.extend(side.alpha_cutoff).is_finite();
        ensure!(self.all_sides(is_finite), "a material's color is not finite");
        for front in self.fronts().filter(|front| !front.is_simple()) {
            front.pbr().validate()?;
            front.hatch.as_deref().map_or(Ok(()), Hatch::validate)?;
        }
        self.outline.as_ref().map_or(Ok(()), Outline::validate)?;
        self.toon().as_ref().map_or(Ok(()), Toon::validate)?;
        for Part { triangles: range, .. } in &self.parts {
            let fits = range.start <= range.end && range.end <= triangles;
            ensure!(fits, "a material's part is {range:?}, but its mesh has {triangles} triangles");
        }
        Ok(())
    }
}

impl crate::mask::Culling for Material {
    fn culls_back(&self, triangle: u32) -> bool {
        let part = self.parts.iter().find(|part| part.triangles.contains(&triangle));
        self.is_single_sided(part.map_or(&self.front, |part| &part.front))
    }
}
