//! Which samples of an instance count for the score.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::samples::{centered_corners, nearest_weights};
use super::{AreaScale, Bitmap, Instance, SampledMesh, is_opaque, set_bits};
use crate::Result;
use crate::error::ensure;
use crate::mesh::{Geometry, Piece};

/// The cosine of 45 degrees, less what rounding can take from a normal.
const FLOOR: f64 = 0.7;

/// Which surface counts for the score. All of it takes paint.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Scored {
    /// All of it.
    #[default]
    All,
    /// What faces within 45 degrees of +Y. For a member that moves, that is judged when it is added.
    Floors,
    /// The triangles with these indices.
    Triangles(Arc<[u32]>),
}

impl Scored {
    /// Fails if it names a triangle that the mesh lacks, or if there is an `opacity` and the mesh has no UVs.
    pub(crate) fn check(&self, geometry: &Geometry, opacity: Option<&Bitmap>) -> Result<()> {
        ensure!(opacity.is_none() || geometry.uvs().is_some(), "an opacity needs a mesh with UVs");
        if let Self::Triangles(triangles) = self {
            let (count, last) = (geometry.triangles().len(), triangles.iter().max().unwrap_or(&0));
            ensure!(
                (*last as usize) < count,
                "triangle {last} is scored, but the mesh has {count}"
            );
        }
        Ok(())
    }

    /// The same surface, on a piece that was sliced from the mesh.
    pub(super) fn for_piece(&self, piece: &Piece) -> Self {
        let Self::Triangles(named) = self else { return self.clone() };
        let named: FxHashSet<u32> = named.iter().copied().collect();
        let is_named = |&triangle: &u32| named.contains(&piece.sources[triangle as usize]);
        Self::Triangles(piece.surface.clone().filter(is_named).collect())
    }

    /// For each tile of an instance, the lanes that it selects, and that are not cut out.
    pub(super) fn lanes(&self, instance: &Instance, mesh: &SampledMesh) -> Vec<u64> {
        let SampledMesh { geometry, samples, .. } = mesh;
        if *self == Self::All && instance.opacity.is_none() {
            return samples.tiles.iter().map(|tile| tile.used).collect();
        }
        let mut is_named = Vec::new();
        if let Self::Triangles(triangles) = self {
            is_named.resize(geometry.triangles().len(), false);
            triangles.iter().for_each(|&triangle| is_named[triangle as usize] = true);
        }
        let world_normal = AreaScale::cofactors(instance.world_from_object);
        let of_tile = |index: usize| {
            let (tile, triangles) = (&samples.tiles[index], &samples.triangles[index]);
            let is_scored = |&lane: &usize| match self {
                Self::All => true,
                Self::Floors => {
                    let normal = instance.shown_normal(samples, index, lane);
                    (world_normal * normal.as_dvec3()).normalize_or_zero().y >= FLOOR
                }
                Self::Triangles(_) => is_named[triangles[lane] as usize],
            };
            let shows = |&lane: &usize| {
                instance.opacity.as_ref().is_none_or(|opacity| {
                    let corners = centered_corners(geometry, triangles[lane]);
                    let weights = nearest_weights(corners, tile.position(lane).as_dvec3());
                    is_opaque(geometry, triangles[lane], weights, opacity)
                })
            };
            set_bits(tile.used).filter(is_scored).filter(shows).map(|lane| 1 << lane).sum::<u64>()
        };
        (0..samples.tiles.len()).map(of_tile).collect()
    }
}
