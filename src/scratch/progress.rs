//! How much of the cover is gone, from a copy of the mask that finished frames keep up to date.

use std::sync::Arc;

use ash::vk;
use glam::{DVec2, DVec3, Mat4, UVec2, Vec2, Vec4};

use super::ScratchDesc;
use super::mapping::{Facet, Layout};
use super::polygon::Polygon;
use crate::canvas::{Bitmap, Boxes, Readbacks, Stretch};
use crate::gpu::Gpu;
use crate::mesh::Bounds;
use crate::mesh::atlas::Raster;

/// What one frame reads back.
#[derive(Debug, Default)]
pub(super) struct Note {
    pub regions: Vec<vk::BufferImageCopy>,
    /// [`Progress::epoch`] when the frame was prepared.
    pub epoch: u64,
}

/// The true area behind each texel, in whole numbers, so that sums never drift.
#[derive(Debug)]
struct Weights {
    texels: Vec<u32>,
    total: u64,
}

/// The cover of one instance, as an area.
#[derive(Debug)]
struct Cover {
    layout: Arc<Layout>,
    opacity: Option<Bitmap>,
    stretch: Stretch,
    raster: Raster,
}

#[derive(Debug)]
pub(super) struct Progress {
    pub readbacks: Readbacks<Note>,
    cover: Cover,
    weights: Arc<Weights>,
    mask: Vec<u8>,
    /// Of the mask times the weights.
    sum: u64,
    threshold: f32,
    /// Counts the times that the mask was replaced. Results from before the last decide nothing.
    pub epoch: u64,
    seen_epoch: u64,
    has_completed: bool,
    pub has_event: bool,
}

impl Progress {
    pub fn new(layout: Arc<Layout>, desc: &ScratchDesc) -> Self {
        let raster = Raster::new(layout.side);
        let mut stretch = Stretch::EVEN;
        if !layout.is_flat {
            stretch.follow(Mat4::from_scale(desc.scale));
        }
        let mut cover = Cover { layout, opacity: desc.opacity.clone(), stretch, raster };
        let weights = cover.weights();
        Self {
            readbacks: Readbacks::default(),
            mask: vec![0; weights.texels.len()],
            cover,
            weights,
            sum: 0,
            threshold: desc.completion,
            epoch: 0,
            seen_epoch: 0,
            has_completed: false,
            has_event: false,
        }
    }

    pub fn follow(&mut self, world_from_object: Mat4) {
        if !self.cover.layout.is_flat && self.cover.stretch.follow(world_from_object) {
            self.weights = self.cover.weights();
            self.sum = weigh(&self.weights.texels, &self.mask);
        }
    }

    /// Notes that the mask is about to be replaced. A fresh cover can complete again.
    pub fn replace(&mut self, is_fresh: bool) {
        self.epoch += 1;
        self.has_completed &= !is_fresh;
        self.has_event &= !is_fresh;
    }

    /// Takes in the results of every finished frame.
    pub fn collect(&mut self, gpu: &Gpu) {
        let side = self.cover.layout.side as usize;
        self.readbacks.collect(gpu, |note, bytes| {
            for region in &note.regions {
                let (vk::Offset3D { x, y, .. }, size) = (region.image_offset, region.image_extent);
                let rows = bytes[region.buffer_offset as usize..].chunks(size.width as usize);
                for (y, new) in (y as usize..).zip(rows.take(size.height as usize)) {
                    let at = y * side + x as usize;
                    let (old, weights) =
                        (&mut self.mask[at..][..new.len()], &self.weights.texels[at..]);
                    if old != new {
                        self.sum = self.sum + weigh(weights, new) - weigh(weights, old);
                        old.copy_from_slice(new);
                    }
                }
            }
            if note.epoch == self.epoch {
                let is_past = share(self.sum, &self.weights) >= self.threshold;
                self.has_event |= is_past && !self.has_completed;
                // A mask that is put back to before its completion can complete again.
                self.has_completed = is_past || self.has_completed && self.seen_epoch == self.epoch;
                self.seen_epoch = self.epoch;
            }
        });
    }

    pub fn is_complete(&self) -> bool {
        self.has_completed && self.seen_epoch == self.epoch
    }

    pub fn share(&self) -> f32 {
        share(self.sum, &self.weights)
    }

    pub fn share_within(&mut self, region: Bounds) -> f32 {
        let (mut sum, mut total) = (0.0, 0.0);
        self.cover.scan(region, |texel, area| {
            sum += area * (f64::from(self.mask[texel]) / 255.0);
            total += area;
        });
        if total > 0.0 { (sum / total) as f32 } else { 0.0 }
    }
}

fn share(sum: u64, weights: &Weights) -> f32 {
    let whole = 255 * weights.total.max(1);
    let share = (sum as f64 / whole as f64) as f32;
    // Only a cover that is all gone gives 1.
    if sum < whole { share.min(1f32.next_down()) } else { share }
}

fn weigh(weights: &[u32], mask: &[u8]) -> u64 {
    weights.iter().zip(mask).map(|(&weight, &value)| u64::from(weight) * u64::from(value)).sum()
}

impl Cover {
    fn weights(&mut self) -> Arc<Weights> {
        let layout = self.layout.clone();
        layout.weights.share_ok((self.opacity.clone(), self.stretch), || {
            let bounds = layout.geometry.bounds();
            let unit = bounds.size().as_dvec3().length_squared();
            let mut areas = vec![0.0f32; (layout.side * layout.side) as usize];
            let everything = bounds.grown(bounds.size().length());
            self.scan(everything, |texel, area| areas[texel] += (area / unit) as f32);
            let largest = areas.iter().fold(1e-30, |largest, area| area.max(largest));
            let whole = |area: f32| (area / largest * (1 << 24) as f32 + 0.5) as u32;
            let texels: Vec<u32> = areas.into_iter().map(whole).collect();
            let total = texels.iter().map(|&weight| u64::from(weight)).sum();
            Arc::new(Weights { texels, total })
        })
    }

    /// Visits each piece of the cover within a box of the object, with its texel and its true area.
    fn scan(&mut self, region: Bounds, mut visit: impl FnMut(usize, f64)) {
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
                    visit((texel.y * layout.side + texel.x) as usize, area * share * w * w * w);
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
