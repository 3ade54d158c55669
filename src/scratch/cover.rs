//! The true area of a cover that lies behind each texel of its mask.

use std::sync::Arc;

use glam::{DVec2, DVec3, Mat4, UVec2};

use super::ScratchDesc;
use super::layout::Layout;
use super::polygon::Polygon;
use super::tiles::TILE;
use crate::canvas::{Bitmap, Stretch, exposure, is_opaque};
use crate::mesh::Bounds;
use crate::mesh::atlas::Raster;

/// The texels in a tile.
pub(super) const TEXELS: usize = (TILE * TILE) as usize;

/// The area behind each texel, in the order of [`Layout::index`]. They are whole numbers, so that sums
/// never drift.
#[derive(Debug)]
pub(super) struct Weights {
    pub texels: Vec<u32>,
    pub total: u64,
}

/// The cover of one instance, as an area.
#[derive(Debug)]
pub(super) struct Cover {
    pub layout: Arc<Layout>,
    opacity: Option<Bitmap>,
    stretch: Stretch,
    raster: Raster,
}

impl Layout {
    /// A texel's place when they are kept tile by tile, so that a mark lies in little memory.
    pub fn index(&self, texel: UVec2) -> usize {
        let (tile, within) = (texel / TILE, texel % TILE);
        let tile = tile.y * self.side.div_ceil(TILE) + tile.x;
        tile as usize * TEXELS + (within.y * TILE + within.x) as usize
    }
}

impl Cover {
    pub fn new(layout: Arc<Layout>, desc: &ScratchDesc) -> Self {
        let (raster, opacity) = (Raster::new(layout.side), desc.opacity.clone());
        let mut cover = Self { layout, opacity, stretch: Stretch::EVEN, raster };
        cover.follow(Mat4::from_scale(desc.scale));
        cover
    }

    /// Follows the object's newest transform, and says whether the weights have changed.
    pub fn follow(&mut self, world_from_object: Mat4) -> bool {
        !self.layout.is_flat && self.stretch.follow(world_from_object)
    }

    pub fn weights(&mut self) -> Arc<Weights> {
        let layout = self.layout.clone();
        layout.weights.share_ok((self.opacity.clone(), self.stretch), || {
            let bounds = layout.geometry.bounds();
            let unit = bounds.size().as_dvec3().length_squared();
            let mut areas = vec![0.0f32; layout.side.next_multiple_of(TILE).pow(2) as usize];
            let everything = bounds.grown(bounds.size().length());
            self.scan(everything, |texel, area| areas[texel] += (area / unit) as f32);
            let largest = areas.iter().fold(1e-30, |largest, area| area.max(largest));
            let whole = |area: f32| (area / largest * (1 << 24) as f32 + 0.5) as u32;
            let texels: Vec<u32> = areas.into_iter().map(whole).collect();
            let total = texels.iter().map(|&weight| u64::from(weight)).sum();
            Arc::new(Weights { texels, total })
        })
    }

    /// Visits each piece of the cover within a box of the object, with its texel's index and its true area.
    /// What the mesh buries has none.
    pub fn scan(&mut self, region: Bounds, mut visit: impl FnMut(usize, f64)) {
        let Self { layout, opacity, stretch, raster } = self;
        let center = layout.geometry.bounds().center();
        let (min, max) = (region.min - center, region.max - center);
        layout.tree.visit(
            |boxes| boxes.touching(Bounds { min, max }),
            |item| {
                let (triangle, geometry) = (layout.reached[item], &layout.geometry);
                let facet = layout.facet(triangle);
                let piece = Polygon::in_mask(&facet, layout.side).within(
                    facet.mesh,
                    min.as_dvec3(),
                    max.as_dvec3(),
                );
                let Some(texels) = piece.projected(&facet) else { return };
                let start = texels.corners()[0];
                let in_mask = 0.5
                    * texels
                        .edges()
                        .map(|(a, b)| (a - start).perp_dot(b - start))
                        .sum::<f64>()
                        .abs();
                let factor = f64::from(stretch.of(facet.cross().normalize().as_vec3()));
                // A projector spreads a texel over an area that grows with the cube of w.
                let area =
                    in_mask * factor * facet.cross().length() / facet.mask.determinant().abs();
                let depths = piece.corners().iter().map(|&weights| facet.mask.row(2).dot(weights));
                let (near, far) =
                    depths.fold((f64::INFINITY, 0.0), |(near, far), w| (w.min(near), w.max(far)));
                let weights_from_texel = facet.mask.inverse();
                raster.cover(texels.corners(), |texel, share| {
                    let weights =
                        weights_from_texel * (texel.as_dvec2() + DVec2::splat(0.5)).extend(1.0);
                    // The texel's center can lie just outside the triangle.
                    let inside = weights.max(DVec3::splat(1e-9 * weights.abs().element_sum()));
                    let inside = inside / inside.element_sum();
                    if opacity
                        .as_ref()
                        .is_none_or(|opacity| is_opaque(geometry, triangle, inside, opacity))
                    {
                        let w = weights.element_sum().max(far.recip()).recip().max(near);
                        let exposed =
                            exposure(geometry, triangle, center + (facet.mesh * inside).as_vec3());
                        visit(layout.index(texel), area * share * w * w * w * exposed);
                    }
                });
            },
        );
    }
}
