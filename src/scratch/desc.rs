//! How to make a scratch.

use glam::Vec3;

#[cfg(doc)]
use super::Scratch;
use super::{MAX_COATS, MAX_WIPES, ScratchMapping};
use crate::canvas::Bitmap;
use crate::error::{check_fraction, check_non_negative, ensure};
use crate::mesh::Geometry;
use crate::mesh::atlas::USUAL_RESOLUTION;
use crate::{Error, Result};

/// How to make a [`Scratch`].
#[derive(Debug, Clone, PartialEq)]
pub struct ScratchDesc {
    /// How the surface lies in the wear map.
    pub mapping: ScratchMapping,
    /// Texels along each side of the wear map. From the default up, it grows if an atlas has more charts
    /// than it holds.
    pub resolution: u32,
    /// The scale at which the object is usually drawn. An atlas has even texels at that scale.
    /// Strokes and progress are right at any other too.
    pub scale: Vec3,
    /// How many strokes clear a spot, from 1 to [`MAX_WIPES`].
    pub wipes: u32,
    /// With any, it is dirt on the object in place of a hole in it: the linear color of each coat,
    /// outermost first. Each takes `wipes` strokes, and under the last is the object's own material.
    pub coats: Vec<Vec3>,
    /// Whether marks also show on back faces and on the far side, as on a pane seen from both sides.
    pub through: bool,
    /// Whether its material shows only front faces. A closed mesh that faces inward is then a room, which is
    /// scratched from within. Otherwise it is taken to be wound inside out, and is scratched from outside.
    /// With it, progress also leaves out the inverted hull of an outline.
    pub single_sided: bool,
    /// The cover's opacity over the mesh's own UVs. Progress leaves out where it is zero.
    pub opacity: Option<Bitmap>,
    /// The progress, above 0 and at most 1, at which the cover counts as complete.
    pub completion: f32,
    /// With a time in seconds, what is left of a complete cover fades away over that time.
    pub reveal: Option<f32>,
    /// The fraction of a whole cover that grows back each second, as mist does.
    pub regrowth: f32,
}

impl Default for ScratchDesc {
    fn default() -> Self {
        Self {
            mapping: ScratchMapping::Front,
            resolution: USUAL_RESOLUTION,
            scale: Vec3::ONE,
            wipes: 1,
            coats: Vec::new(),
            through: false,
            single_sided: false,
            opacity: None,
            completion: 0.8,
            reveal: None,
            regrowth: 0.0,
        }
    }
}

impl ScratchDesc {
    /// How many strokes clear a spot of every coat.
    pub(super) fn all_wipes(&self) -> u32 {
        self.wipes.saturating_mul(self.coats.len().max(1) as u32)
    }

    pub(super) fn check(&self, geometry: &Geometry) -> Result<()> {
        ensure!(self.wipes > 0, "the number of wipes is zero");
        Error::check_limit("the number of coats", self.coats.len() as u64, MAX_COATS as u64)?;
        ensure!(self.coats.iter().all(|color| color.is_finite()), "a coat's color is not finite");
        Error::check_limit("the number of wipes", self.all_wipes().into(), MAX_WIPES.into())?;
        check_fraction("the completion threshold", self.completion)?;
        ensure!(self.completion > 0.0, "the completion threshold is zero");
        check_non_negative("the time of the reveal", self.reveal.unwrap_or(0.0))?;
        check_non_negative("the regrowth", self.regrowth)?;
        ensure!(
            self.opacity.is_none() || geometry.uvs().is_some(),
            "a cover's opacity needs a mesh with UVs"
        );
        Ok(())
    }
}
