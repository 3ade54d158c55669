//! How much of the cover is gone, from a copy of the wear map that finished frames keep up to date.

use std::sync::Arc;

use ash::vk;
use glam::{Mat4, UVec2};

use super::ScratchDesc;
use super::mapped_mesh::MappedMesh;
use super::tiles::{Rect, TILE};
use super::weights::{TEXELS, Weigher, Weights};
use crate::Result;
use crate::canvas::{Readback, Readbacks, Zone};
use crate::gpu::{Gpu, Image};
use crate::mesh::Pose;

/// What one frame reads back.
#[derive(Debug, Default)]
pub(super) struct Copies {
    pub rects: Vec<vk::BufferImageCopy>,
    /// [`Progress::epoch`] when the frame was prepared.
    epoch: u64,
}

#[derive(Debug)]
pub(super) struct Progress {
    pub readbacks: Readbacks<Copies>,
    weigher: Weigher,
    pub weights: Arc<Weights>,
    /// In the order of the weights.
    wear_map: Vec<u8>,
    /// Of the wear map times the weights.
    sum: u64,
    /// The same for how far each coat is gone.
    coat_sums: Vec<u64>,
    /// Working memory.
    rects: Vec<vk::BufferImageCopy>,
    threshold: f32,
    /// Counts the times that the wear map was replaced. Results from before the last decide nothing.
    epoch: u64,
    seen_epoch: u64,
    has_completed: bool,
    pub has_event: bool,
}

impl Progress {
    pub fn new(mesh: Arc<MappedMesh>, desc: &ScratchDesc) -> Self {
        let mut weigher = Weigher::new(mesh, desc);
        let weights = weigher.weights();
        Self {
            readbacks: Readbacks::default(),
            wear_map: vec![0; weights.texels.len()],
            weigher,
            weights,
            sum: 0,
            coat_sums: vec![0; desc.coats.len()],
            rects: Vec::new(),
            threshold: desc.completion,
            epoch: 0,
            seen_epoch: 0,
            has_completed: false,
            has_event: false,
        }
    }

    pub fn follow(&mut self, world_from_object: Mat4) {
        if self.weigher.follow(world_from_object) {
            self.weights = self.weigher.weights();
            self.sum = weigh(&self.weights.texels, &self.wear_map);
            let coats = self.coat_sums.len();
            for (coat, sum) in self.coat_sums.iter_mut().enumerate() {
                *sum = weigh_coat(&self.weights.texels, &self.wear_map, coat, coats);
            }
        }
    }

    /// Notes that the wear map is about to be replaced. A fresh cover can complete again.
    pub fn replace(&mut self, is_fresh: bool) {
        self.epoch += 1;
        self.has_completed &= !is_fresh;
        self.has_event &= !is_fresh;
    }

    /// Where to read rectangles of whole tiles back to, if there are any.
    pub fn readback(
        &mut self,
        gpu: &Gpu,
        image: &Image,
        rects: impl Iterator<Item = Rect>,
    ) -> Result<Option<Readback<Copies>>> {
        let mut size = 0;
        self.rects.clear();
        for rect in rects {
            self.rects.push(rect.packed(image, size));
            // Some queues need offsets that are multiples of four.
            size += u64::from(rect.size.element_product()).next_multiple_of(4);
        }
        if size == 0 {
            return Ok(None);
        }
        // Frees the buffers of finished frames for this one.
        self.collect(gpu);
        let mut readback = self.readbacks.take(gpu, size)?;
        readback.contents.rects.clone_from(&self.rects);
        readback.contents.epoch = self.epoch;
        Ok(Some(readback))
    }

    /// Takes in the results of every finished frame.
    pub fn collect(&mut self, gpu: &Gpu) {
        self.readbacks.collect(gpu, |contents, bytes| {
            for rect in &contents.rects {
                let vk::Offset3D { x, y, .. } = rect.image_offset;
                let first = self.weigher.mesh.index(UVec2::new(x as u32, y as u32));
                for (at, new) in (first..).step_by(TEXELS).zip(tiles(rect, bytes)) {
                    let (old, weights) =
                        (&mut self.wear_map[at..][..TEXELS], &self.weights.texels[at..]);
                    if *old != new {
                        self.sum = self.sum + weigh(weights, &new) - weigh(weights, old);
                        let coats = self.coat_sums.len();
                        for (coat, sum) in self.coat_sums.iter_mut().enumerate() {
                            *sum = *sum + weigh_coat(weights, &new, coat, coats)
                                - weigh_coat(weights, old, coat, coats);
                        }
                        old.copy_from_slice(&new);
                    }
                }
            }
            if contents.epoch == self.epoch {
                let is_past = fraction(self.sum, &self.weights) >= self.threshold;
                self.has_event |= is_past && !self.has_completed;
                // A wear map that is put back to before its completion can complete again.
                self.has_completed = is_past || self.has_completed && self.seen_epoch == self.epoch;
                self.seen_epoch = self.epoch;
            }
        });
    }

    pub fn is_complete(&self) -> bool {
        self.has_completed && self.seen_epoch == self.epoch
    }

    pub fn fraction(&self) -> f32 {
        fraction(self.sum, &self.weights)
    }

    pub fn at(&self, texel: UVec2) -> f32 {
        f32::from(self.wear_map[self.weigher.mesh.index(texel)]) / 255.0
    }

    pub fn of_coat(&self, coat: usize) -> f32 {
        self.coat_sums.get(coat).map_or(0.0, |&sum| fraction(sum, &self.weights))
    }

    pub fn fraction_in(&mut self, zone: Zone, pose: Option<&Pose>) -> f32 {
        let (mut sum, mut total) = (0.0, 0.0);
        self.weigher.scan(zone, pose, |texel, area| {
            sum += area * (f64::from(self.wear_map[texel]) / 255.0);
            total += area;
        });
        if total > 0.0 { (sum / total) as f32 } else { 0.0 }
    }
}

/// The tiles of a row that was read back, with zero beyond the edges of the wear map.
fn tiles(rect: &vk::BufferImageCopy, bytes: &[u8]) -> impl Iterator<Item = [u8; TEXELS]> {
    const ROW: usize = TILE as usize;
    let (width, height) = (rect.image_extent.width as usize, rect.image_extent.height as usize);
    let bytes = &bytes[rect.buffer_offset as usize..][..width * height];
    (0..width).step_by(ROW).map(move |x| {
        let mut tile = [0; TEXELS];
        for (to, from) in tile.as_chunks_mut::<ROW>().0.iter_mut().zip(bytes.chunks_exact(width)) {
            match from[x..].first_chunk() {
                Some(whole) => *to = *whole,
                None => to[..width - x].copy_from_slice(&from[x..]),
            }
        }
        tile
    })
}

fn fraction(sum: u64, weights: &Weights) -> f32 {
    let whole = 255 * weights.total.max(1);
    let fraction = (sum as f64 / whole as f64) as f32;
    // Only a cover that is all gone gives 1.
    if sum < whole { fraction.min(1f32.next_down()) } else { fraction }
}

fn weigh(weights: &[u32], wear_map: &[u8]) -> u64 {
    weights.iter().zip(wear_map).map(|(&weight, &value)| u64::from(weight) * u64::from(value)).sum()
}

/// As [`weigh`], for one of some coats, each of which has an equal part of the wear map's range.
fn weigh_coat(weights: &[u32], wear_map: &[u8], coat: usize, coats: usize) -> u64 {
    let [start, end] = [coat, coat + 1].map(|gone| ((255 * gone + coats / 2) / coats) as u64);
    let gone = |value: u8| (u64::from(value).clamp(start, end) - start) * 255 / (end - start);
    weights.iter().zip(wear_map).map(|(&weight, &value)| u64::from(weight) * gone(value)).sum()
}
