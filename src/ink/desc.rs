//! How to make an ink, a level and its members.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

#[cfg(doc)]
use super::{Ink, Level};
use super::{InkStyle, Scored};
use crate::Result;
use crate::canvas::Bitmap;
use crate::error::{check_non_negative, ensure};
use crate::mesh::Geometry;
use crate::mesh::atlas::{USUAL_RESOLUTION, check_resolution};

/// Where an [`Ink`] keeps its color and amount.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum InkStorage {
    /// In an image, through an atlas that is made for the mesh. It works on any mesh.
    #[default]
    Atlas,
    /// In an image, through the host's own UVs: one for each vertex, from 0 to 1, without overlap.
    /// Gutters of 2 texels around each island prevent seams, and 5 or more allow every mip level.
    Lightmap(Arc<[Vec2]>),
    /// On the vertices. It suits dense meshes.
    Vertex,
}

/// How to make an [`Ink`].
#[derive(Debug, Clone, PartialEq)]
pub struct InkDesc {
    /// Where the paint is kept.
    pub storage: InkStorage,
    /// Texels along each side of the image, which is rounded up to a multiple of 8. From the default
    /// up, it also grows if the mesh has more charts than it holds.
    pub resolution: u32,
    /// The scale at which the object is usually drawn. Texels and noise are even at that scale.
    /// Splats and scores are right at any other too.
    pub scale: Vec3,
    /// The look, until [`Ink::set_style`].
    pub style: InkStyle,
    /// A repeating image to use in place of the built-in noise. It spans 16 grains.
    pub noise_texture: Option<Bitmap>,
    /// Which surface counts for the score.
    pub scored: Scored,
    /// The opacity of a cut-out, over the mesh's own UVs. Where it is zero, the surface does not count
    /// for the score, and splats pass through.
    pub opacity: Option<Bitmap>,
}

impl Default for InkDesc {
    fn default() -> Self {
        Self {
            storage: InkStorage::Atlas,
            resolution: USUAL_RESOLUTION,
            scale: Vec3::ONE,
            style: InkStyle::default(),
            noise_texture: None,
            scored: Scored::All,
            opacity: None,
        }
    }
}

/// How to make a [`Level`].
#[derive(Debug, Clone, PartialEq)]
pub struct LevelDesc {
    /// The least texels to a world unit. Members of similar size share an atlas, and so can get more.
    pub density: f32,
    /// Texels along each side of a layer of the image, which is rounded up to a multiple of 8. Each
    /// member has to fit in one layer.
    pub resolution: u32,
    /// How many layers the image has. Each texel of each takes 11.25 bytes of device memory.
    pub layers: u32,
    /// The look, until [`Level::set_style`].
    pub style: InkStyle,
    /// A repeating image to use in place of the built-in noise. It spans 16 grains.
    pub noise_texture: Option<Bitmap>,
    /// Which surface counts for the score, unless a member says otherwise.
    pub scored: Scored,
}

impl Default for LevelDesc {
    /// Room for about 4,000 square units of surface, in 35 MiB.
    fn default() -> Self {
        Self {
            density: 20.0,
            resolution: 1792,
            layers: 1,
            style: InkStyle::default(),
            noise_texture: None,
            scored: Scored::All,
        }
    }
}

impl LevelDesc {
    pub(super) fn check(&self) -> Result<()> {
        check_non_negative("the level's density", self.density)?;
        ensure!(self.density > 0.0, "the level's density is zero");
        ensure!(self.layers > 0, "the level has no layers");
        check_resolution(self.resolution)
    }
}

/// How to add a member to a [`Level`].
#[derive(Debug, Clone, PartialEq)]
pub struct MemberDesc<'a> {
    /// Any number that no other member has. Saved ink finds its member by it.
    pub id: u64,
    /// The mesh.
    pub geometry: &'a Geometry,
    /// Its place. It gets its texels for this scale, and keeps them.
    pub world_from_object: Mat4,
    /// Whether it is expected to move. A still member *buries* the surface of others that lies inside or
    /// against it, which then does not score. A moving one neither buries nor is buried.
    pub is_moving: bool,
    /// If not, it takes no room and has no score, but still blocks splats and buries surface.
    pub takes_ink: bool,
    /// Which of its surface counts for the score, in place of [`LevelDesc::scored`].
    pub scored: Option<Scored>,
    /// The opacity of a cut-out, over the mesh's own UVs. Where it is zero, the surface does not count
    /// for the score, and splats pass through.
    pub opacity: Option<Bitmap>,
}

impl<'a> MemberDesc<'a> {
    /// A still member that takes ink.
    pub fn new(id: u64, geometry: &'a Geometry, world_from_object: Mat4) -> Self {
        Self {
            id,
            geometry,
            world_from_object,
            is_moving: false,
            takes_ink: true,
            scored: None,
            opacity: None,
        }
    }
}
