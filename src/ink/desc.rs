//! How to make an ink.

use std::sync::Arc;

use glam::{Vec2, Vec3};

#[cfg(doc)]
use super::Ink;
use super::InkStyle;
use crate::canvas::Bitmap;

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
    /// Texels along each side of the image, which is rounded up to a multiple of 8.
    pub resolution: u32,
    /// The scale at which the object is usually drawn. Texels and noise are even at that scale.
    /// Splats and scores are right at any other too.
    pub scale: Vec3,
    /// The look, until [`Ink::set_style`].
    pub style: InkStyle,
    /// A repeating image to use in place of the built-in noise. It spans 16 grains.
    pub noise_texture: Option<Bitmap>,
}

impl Default for InkDesc {
    fn default() -> Self {
        Self {
            storage: InkStorage::Atlas,
            resolution: 1024,
            scale: Vec3::ONE,
            style: InkStyle::default(),
            noise_texture: None,
        }
    }
}
