//! Atlas storage: a queue of changes on the CPU, which the device applies tile by tile.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use ash::vk;
use glam::UVec2;

use super::InkParams;
use super::batch::{Batch, Bins};
use super::dab::Dab;
use super::layout::Layout;
use super::samples::Samples;
use super::score::{Owners, Score};
use super::sheet::{Constants, Sheet, TEXEL_BYTES};
use super::texels::TILE;
use crate::canvas::{Bitmap, Journal, Reach, Readbacks, Region, Snapshot};
use crate::gpu::{Frame, Gpu, lock};
use crate::{Error, Result};

/// The most tiles that the splats waiting for one frame may touch, each counted once per splat.
/// A splat over the whole of a 1024 by 1024 atlas touches at most 16,384.
pub const MAX_WAITING_TILES: usize = 1 << 26;

/// Each range is of [`AtlasInk::copies`], and is not empty.
#[derive(Debug)]
enum Change {
    Initialize,
    Paint(Batch),
    Store(Snapshot, Range<usize>),
    Restore(Snapshot, Range<usize>),
}

/// The score, and the results that will change it. Each result's note lists its tiles.
#[derive(Debug)]
pub(super) struct Results {
    pub score: Score,
    readbacks: Readbacks<Vec<u32>>,
}

#[derive(Debug)]
pub(super) struct AtlasInk {
    pub layout: Arc<Layout>,
    pub sheet: Sheet,
    changes: VecDeque<Change>,
    waiting_tiles: usize,
    spare_batches: Vec<Batch>,
    bins: Bins,
    /// For each tile, an amount that none of its texels exceeds, so that fades skip bare tiles.
    ceilings: Vec<u8>,
    pub journal: Journal,
    copies: Vec<vk::BufferImageCopy>,
    results: Mutex<Results>,
}

impl AtlasInk {
    pub fn new(
        gpu: &Gpu,
        layout: Arc<Layout>,
        noise: Option<vk::DescriptorImageInfo>,
    ) -> Result<Self> {
        let texels = &layout.texels;
        let results =
            Results { score: Score::new(&texels.samples), readbacks: Readbacks::default() };
        Ok(Self {
            sheet: Sheet::new(gpu, layout.side, texels.levels, noise)?,
            changes: [Change::Initialize].into(),
            waiting_tiles: 0,
            spare_batches: Vec::new(),
            bins: Bins::new(texels),
            ceilings: vec![0; texels.corners.len()],
            journal: Journal::new(texels.corners.len()),
            copies: Vec::new(),
            results: results.into(),
            layout,
        })
    }

    pub fn samples(&self) -> &Samples {
        &self.layout.texels.samples
    }

    pub fn check_room(&self) -> Result<()> {
        let what = "the number of tiles under the splats that wait for a frame";
        Error::check_limit(what, self.waiting_tiles as u64, MAX_WAITING_TILES as u64)
    }

    pub fn splat(
        &mut self,
        params: &InkParams,
        mut dab: Dab,
        reach: &Reach,
        bitmap: Option<&Bitmap>,
    ) {
        let mut batch = self.open_batch(params);
        let (first, ceiling) = (batch.hits.len(), if dab.erases() { 0 } else { u8::MAX });
        // A tile comes once for each of its islands, and a moment of its own lets the splat take it once.
        self.journal.tick();
        self.layout.texels.samples.visit(reach, |patch| {
            self.ceilings[patch.tile] |= ceiling;
            if self.ceilings[patch.tile] > 0 && self.journal.note(patch.tile) {
                batch.hits.push(patch.tile as u32);
            }
        });
        if let Some(bitmap) = bitmap.filter(|_| batch.hits.len() > first) {
            dab.stamp = batch.stamps.add(bitmap);
        }
        self.close_batch(batch, dab, first);
    }

    /// A fade of no steps filters and scores the ink afresh.
    pub fn fade(&mut self, params: &InkParams, steps: u8) {
        let mut batch = self.open_batch(params);
        let first = batch.hits.len();
        for (tile, ceiling) in (0..).zip(&mut self.ceilings).filter(|(_, ceiling)| **ceiling > 0) {
            *ceiling = ceiling.saturating_sub(steps);
            self.journal.note(tile as usize);
            batch.hits.push(tile);
        }
        self.close_batch(batch, Dab::fade(steps), first);
    }

    /// Takes the last batch off the queue if it can grow, or else an empty one.
    fn open_batch(&mut self, params: &InkParams) -> Batch {
        let can_grow = |change: &mut Change| match change {
            Change::Paint(batch) => !batch.is_full() && batch.params.field() == params.field(),
            _ => false,
        };
        match self.changes.pop_back_if(can_grow) {
            Some(Change::Paint(batch)) => batch,
            _ => Batch {
                params: *params,
                ..self.spare_batches.pop().unwrap_or_else(|| Batch::new(*params))
            },
        }
    }

    /// Ends the dab whose hits start at `first`. One that touches nothing leaves no trace.
    fn close_batch(&mut self, mut batch: Batch, dab: Dab, first: usize) {
        if batch.hits.len() > first {
            self.waiting_tiles += batch.hits.len() - first;
            batch.dabs.push((dab, batch.hits.len() as u32));
        }
        if batch.dabs.is_empty() {
            self.spare_batches.push(batch);
        } else {
            self.changes.push_back(Change::Paint(batch));
        }
    }

    /// Brings a snapshot up to date.
    pub fn store(&mut self, to: Snapshot) {
        let copies = self.copies_since(to.moment);
        self.changes.extend(copies.map(|copies| Change::Store(to, copies)));
    }

    pub fn restore(&mut self, params: &InkParams, from: Snapshot) {
        let moment = from.moment;
        let Some(copies) = self.copies_since(moment) else { return };
        self.changes.push_back(Change::Restore(from, copies));
        self.journal.note_since(moment);
        let mut batch = self.open_batch(params);
        for tile in self.journal.since(moment) {
            self.ceilings[tile] = u8::MAX;
            batch.hits.push(tile as u32);
        }
        self.close_batch(batch, Dab::fade(0), 0);
    }

    /// Adds the copies of what has changed since a moment, if anything has.
    fn copies_since(&mut self, moment: u64) -> Option<Range<usize>> {
        let (first, side) = (self.copies.len(), self.layout.side);
        let copy = |region: Region| region.in_place(&self.sheet.image, TEXEL_BYTES);
        if moment == 0 {
            // A new snapshot also needs the texels that lie in no tile.
            self.copies.push(copy(Region { min: UVec2::ZERO, size: UVec2::splat(side) }));
        } else {
            let corner = |tile: usize| self.layout.texels.corners[tile].as_uvec2();
            let tiles = self.journal.since(moment).map(corner);
            self.copies.extend(Region::runs(tiles, TILE, side).map(copy));
        }
        (self.copies.len() > first).then_some(first..self.copies.len())
    }

    /// The results of every finished frame.
    pub fn results(&self, gpu: &Gpu) -> MutexGuard<'_, Results> {
        let mut results = lock(&self.results);
        let Results { score, readbacks } = &mut *results;
        readbacks.collect(gpu, |tiles, bytes| {
            for (&tile, bytes) in tiles.iter().zip(bytes.chunks_exact(size_of::<Owners>())) {
                let blocks: [[u16; 4]; 4] = bytemuck::pod_read_unaligned(bytes);
                let owners =
                    std::array::from_fn(|team| bytemuck::cast(blocks.map(|block| block[team])));
                score.set(self.samples(), tile as usize, owners);
            }
        });
        results
    }

    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        // Frees the buffers of finished frames for this one.
        drop(self.results(frame.gpu()));
        // SAFETY: the caller's promise. The sheet is initialized first, and a change leaves the queue
        // only once it is recorded.
        unsafe {
            let _timer = frame.time(cmd, "ink");
            while let Some(change) = self.changes.front() {
                match change {
                    Change::Initialize => self.sheet.initialize(frame.gpu(), cmd),
                    Change::Store(to, copies) => {
                        self.sheet.store(frame, cmd, to, &self.copies[copies.clone()])
                    }
                    Change::Restore(from, copies) => {
                        self.sheet.restore(frame.gpu(), cmd, from, &self.copies[copies.clone()])
                    }
                    Change::Paint(batch) => {
                        let (data, first_job) =
                            self.bins.upload(frame, &self.layout.texels, batch)?;
                        let (tiles, readbacks) =
                            (&self.bins.tiles, &mut lock(&self.results).readbacks);
                        let size = (tiles.len() * size_of::<Owners>()) as u64;
                        let mut owners = readbacks.take(frame.gpu(), size)?;
                        let constants = Constants {
                            params: batch.params,
                            first_job,
                            job_count: tiles.len() as u32,
                            side: self.layout.side,
                            levels: self.layout.texels.levels,
                        };
                        let buffers = [self.layout.tiles.slice(), data, owners.buffer.slice()];
                        self.sheet.paint(frame, cmd, buffers, &constants)?;
                        owners.note.clone_from(tiles);
                        readbacks.expect(frame.number(), owners);
                    }
                }
                if let Some(Change::Paint(mut batch)) = self.changes.pop_front() {
                    self.waiting_tiles -= batch.hits.len();
                    batch.clear();
                    self.spare_batches.push(batch);
                }
            }
        }
        self.copies.clear();
        Ok(())
    }
}
