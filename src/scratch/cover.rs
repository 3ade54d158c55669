//! The true area of a cover that lies behind each texel of its mask.

use std::sync::Arc;

use glam::{DVec2, DVec3, Mat4, UVec2, Vec2, Vec4};

use super::ScratchDesc;
use super::dirty::TILE;
use super::layout::{Facet, Layout};
use super::polygon::Polygon;
use crate::canvas::{Bitmap, Boxes, Stretch};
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
    pub fn scan(&mut self, region: Bounds, mut visit: impl FnMut(usize, f64)) {
        let Self { layout, opacity, stretch, raster } = self;
        let center = layout.geometry.bounds().center();
        let (min, max) = (region.min - center, region.max - center);
        let touches = |boxes: &Boxes| {
            let overlaps = |axis: usize| {
                let (center, half) = (boxes.centers[axis], boxes.half_sizes[axis] * 1.001);
                (center + half).cmpge(Vec4::splat(min[axis]))
                    & (center - half).cmple(Vec4::splat(max[axis]))
            };
            (overlaps(0) & overlaps(1) & overlaps(2)).bitmask()
        };
        layout.tree.visit(touches, |item| {
            let facet = layout.facet(layout.reached[item]);
            let piece = Polygon::in_mask(&facet, layout.side).within(
                facet.mesh,
                min.as_dvec3(),
                max.as_dvec3(),
            );
            let Some(texels) = piece.projected(&facet) else { return };
            let start = texels.corners()[0];
            let in_mask = 0.5
                * texels.edges().map(|(a, b)| (a - start).perp_dot(b - start)).sum::<f64>().abs();
            let factor = f64::from(stretch.of(facet.cross().normalize().as_vec3()));
            // A projector spreads a texel over an area that grows with the cube of w.
            let area = in_mask * factor * facet.cross().length() / facet.mask.determinant().abs();
            let depths = piece.corners().iter().map(|&weights| facet.mask.row(2).dot(weights));
            let (near, far) =
                depths.fold((f64::INFINITY, 0.0), |(near, far), w| (w.min(near), w.max(far)));
            let weights_from_texel = facet.mask.inverse();
            raster.cover(texels.corners(), |texel, share| {
                let weights =
                    weights_from_texel * (texel.as_dvec2() + DVec2::splat(0.5)).extend(1.0);
                if opacity
                    .as_ref()
                    .is_none_or(|opacity| is_opaque(layout, &facet, opacity, weights))
                {
                    let w = weights.element_sum().max(far.recip()).recip().max(near);
                    visit(layout.index(texel), area * share * w * w * w);
                }
            });
        });
    }
}

/// Whether the cover shows at the point of a triangle that is nearest to having these weights.
fn is_opaque(layout: &Layout, facet: &Facet, opacity: &Bitmap, weights: DVec3) -> bool {
    let Some(uvs) = layout.geometry.uvs() else { return true };
    let weights = weights.max(DVec3::splat(1e-9 * weights.abs().element_sum()));
    let weights = (weights / weights.element_sum()).as_vec3();
    let uv: Vec2 =
        (0..3).map(|corner| uvs[facet.vertices[corner] as usize] * weights[corner]).sum();
    // The image repeats, but its far edge is still its own.
    let uv = uv.map(|at| if (-1e-6..=1.000_001).contains(&at) { at } else { at - at.floor() });
    let size = UVec2::from(opacity.size());
    let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
    opacity.values()[(texel.y * size.x + texel.x) as usize] > 0
}
