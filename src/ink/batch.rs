//! Dabs that one dispatch applies, sorted into the tiles that they touch.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::{U16Vec2, Vec3};

use super::InkParams;
use super::dab::Dab;
use super::texels::Texels;
use crate::Result;
use crate::canvas::Stamps;
use crate::gpu::{Frame, Slice};

/// `Job` of `ink/paint.comp`, in std430: one tile, and its list of dabs.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Job {
    pub low: Vec3,
    pub corner: U16Vec2,
    pub step: Vec3,
    pub tile: u32,
    pub first: u32,
    pub end: u32,
    padding: [u32; 2],
}

#[derive(Debug)]
pub(super) struct Batch {
    /// The style that was set when the dabs came.
    pub params: InkParams,
    pub stamps: Stamps,
    /// The tiles that each dab touches, one dab after another.
    pub hits: Vec<u32>,
    /// Each dab, and where its hits end.
    pub dabs: Vec<(Dab, u32)>,
}

impl Batch {
    pub fn new(params: InkParams) -> Self {
        Self { params, stamps: Stamps::default(), hits: Vec::new(), dabs: Vec::new() }
    }

    /// Whether further dabs belong in another batch: one has to fit the least storage buffer, and
    /// lavapipe ends a shader's loops after 65,535 turns in all, of which a dab takes four.
    pub fn is_full(&self) -> bool {
        self.hits.len() >= 1 << 22 || self.dabs.len() >= 1 << 13 || self.stamps.is_full()
    }

    pub fn clear(&mut self) {
        self.stamps.clear();
        self.hits.clear();
        self.dabs.clear();
    }
}

/// Working memory for a counting sort, whose cost follows the hits and not the atlas.
#[derive(Debug)]
pub(super) struct Bins {
    /// For each tile, its count and then its place in `order`. All zero between batches.
    cursors: Vec<u32>,
    /// The tiles of the last batch, in the order of its jobs.
    pub tiles: Vec<u32>,
    order: Vec<u32>,
}

impl Bins {
    pub fn new(texels: &Texels) -> Self {
        Self { cursors: vec![0; texels.corners.len()], tiles: Vec::new(), order: Vec::new() }
    }

    /// Uploads the stamps, the dabs, each tile's list and the jobs, as one buffer in which each part
    /// starts at a multiple of its element's size. Returns it, and the index of the first job.
    pub fn upload(
        &mut self,
        frame: &Frame,
        texels: &Texels,
        batch: &Batch,
    ) -> Result<(Slice, u32)> {
        self.tiles.clear();
        for &tile in &batch.hits {
            if self.cursors[tile as usize] == 0 {
                self.tiles.push(tile);
            }
            self.cursors[tile as usize] += 1;
        }
        let mut start = 0;
        for &tile in &self.tiles {
            start += std::mem::replace(&mut self.cursors[tile as usize], start);
        }
        let first_dab = batch.stamps.bytes().div_ceil(size_of::<Dab>());
        self.order.resize(batch.hits.len(), 0);
        let mut hits = 0..0;
        for (dab, &(_, end)) in (first_dab as u32..).zip(&batch.dabs) {
            hits = hits.end..end as usize;
            for &tile in &batch.hits[hits.clone()] {
                self.order[self.cursors[tile as usize] as usize] = dab;
                self.cursors[tile as usize] += 1;
            }
        }

        let order_at = (first_dab + batch.dabs.len()) * size_of::<Dab>();
        let first_job = (order_at + size_of_val(&*self.order)).div_ceil(size_of::<Job>());
        let size = (first_job + self.tiles.len()) * size_of::<Job>();
        let slice = frame.upload_with(size as u64, |mapped| {
            let mut put =
                |at: usize, bytes: &[u8]| mapped[at..][..bytes.len()].copy_from_slice(bytes);
            for (index, (dab, _)) in (first_dab..).zip(&batch.dabs) {
                put(index * size_of::<Dab>(), bytes_of(dab));
            }
            put(order_at, cast_slice(&self.order));
            let first_word = order_at as u32 / 4;
            let mut job = Job { end: first_word, ..Job::zeroed() };
            for (index, &tile) in (first_job..).zip(&self.tiles) {
                let (grid, corner) =
                    (texels.samples.grids[tile as usize], texels.corners[tile as usize]);
                let end = first_word + self.cursors[tile as usize];
                job = Job {
                    low: grid.low,
                    corner,
                    step: grid.step,
                    tile,
                    first: job.end,
                    end,
                    ..job
                };
                put(index * size_of::<Job>(), bytes_of(&job));
            }
            batch.stamps.write(mapped);
        });
        self.tiles.iter().for_each(|&tile| self.cursors[tile as usize] = 0);
        Ok((slice?, first_job as u32))
    }
}
