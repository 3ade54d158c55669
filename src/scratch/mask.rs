//! Turns strokes, mist and roll-backs into changes to the two sides of a mask.

use std::ops::Range;

use super::layout::Layout;
use super::line::{Posed, Segment};
use super::painter::{Batch, ScratchPainter, Side};
use super::patch::Patch;
use super::pipelines::Action;
use super::progress::Progress;
use super::tiles::{Grid, Region, TILE};
use crate::canvas::{Engine, LANES, Snapshot};
use crate::gpu::{Frame, Gpu, Schedule};
use crate::{Error, Result};

/// The most marks that may wait for frames. Each piece of a stroke makes one on each triangle that it
/// touches.
pub const MAX_WAITING_MARKS: usize = 1 << 21;
/// What a patch takes of a frame's budget, beside its texels.
const PATCH_WORK: u64 = 8;
const TILE_WORK: u64 = (TILE * TILE) as u64 / LANES as u64;

#[derive(Debug)]
pub(super) struct Mask {
    pub engine: Engine<ScratchPainter>,
    grid: Grid,
    /// The generations of strokes that have ended, whose tiles are not yet copied back. That waits until
    /// a change meets one of them, so strokes that lie apart share a pass.
    released: Range<u64>,
    /// The CPU has been sent every change before this generation.
    sent: u64,
    /// No texel is below this, so a cover that is revealed costs nothing.
    floor: u8,
    /// Working memory.
    patches: Vec<Patch>,
}

impl Mask {
    pub fn new(gpu: &Gpu, side: u32, wipes: u32) -> Result<Self> {
        let grid = Grid::new(side);
        let mut engine = Engine::new(gpu, ScratchPainter::new(gpu, side, wipes)?, grid.tiles());
        let now = engine.tiles.generations.advance();
        Ok(Self { engine, grid, released: now..now, sent: now, floor: 0, patches: Vec::new() })
    }

    pub fn check_room(&self) -> Result<()> {
        let what = "the number of marks that wait for a frame";
        Error::check_limit(
            what,
            self.engine.painter.waiting_patches as u64,
            MAX_WAITING_MARKS as u64,
        )
    }

    /// Rubs, restores or commits under a segment.
    pub fn brush(&mut self, layout: &Layout, action: Action, segment: &Segment, posed: &[Posed]) {
        self.patches.clear();
        Patch::each(layout, segment, posed, |patch| self.patches.push(patch));
        if self.patches.is_empty() {
            return;
        }
        let is_commit = action == Action::Commit;
        if !is_commit && !self.released.is_empty() && self.meets_released() {
            self.copy_back();
        }
        let ceiling = if action == Action::Rub { u8::MAX } else { 0 };
        if action == Action::Restore {
            self.floor = 0;
        }
        let draw = Some((if is_commit { Side::Before } else { Side::Now }, action));
        self.engine.painter.waiting_patches += self.patches.len();
        self.engine.paint(
            |batch| batch.draw == draw && !batch.stamps.is_full(),
            |batch, tiles| {
                batch.draw = draw;
                let stamp = segment.image.as_ref().map_or([0; 2], |image| batch.stamps.add(image));
                for patch in &self.patches {
                    batch.patches.push(Patch { stamp, ..*patch });
                    batch.work += PATCH_WORK;
                    self.grid.under(patch.corners(), |tile| {
                        batch.work += TILE_WORK;
                        if !is_commit {
                            tiles.generations.mark(tile);
                            tiles.ceilings[tile] |= ceiling;
                        }
                    });
                }
            },
        );
    }

    /// Whether `self.patches` lie on a tile that is not yet copied back.
    fn meets_released(&mut self) -> bool {
        let mut meets = false;
        for patch in &self.patches {
            self.grid.under(patch.corners(), |tile| {
                meets |= self.released.contains(&self.engine.tiles.generations.of(tile));
            });
        }
        meets
    }

    /// Ends every stroke.
    pub fn release_all(&mut self) {
        self.released.end = self.engine.tiles.generations.advance();
    }

    fn copy_back(&mut self) {
        let (Range { start, end }, side) = (self.released.clone(), self.engine.painter.side);
        self.released.start = end;
        self.engine.paint(
            |_| false,
            |batch, tiles| {
                let released =
                    tiles.generations.since(start).filter(|&tile| tiles.generations.of(tile) < end);
                batch
                    .regions
                    .extend(Region::of_tiles(released.inspect(|_| batch.work += TILE_WORK), side));
            },
        );
    }

    pub fn lower(&mut self, steps: u8) {
        if steps > 0 {
            self.floor = self.floor.saturating_sub(steps);
            self.shift(Action::Lower, steps, |ceiling| {
                (ceiling > 0).then_some(ceiling.saturating_sub(steps))
            });
        }
    }

    pub fn raise(&mut self, steps: u8) {
        if steps > 0 && self.floor < u8::MAX {
            self.floor = self.floor.saturating_add(steps);
            self.shift(Action::Raise, steps, |ceiling| Some(ceiling.saturating_add(steps)));
        }
    }

    /// Raises or lowers both sides, in each tile that `shifted` gives a new ceiling.
    fn shift(&mut self, action: Action, steps: u8, shifted: impl Fn(u8) -> Option<u8>) {
        if !self.engine.tiles.ceilings.iter().any(|&ceiling| shifted(ceiling).is_some()) {
            return;
        }
        self.copy_back();
        let (tiles, mut work) = (&mut self.engine.tiles, 0);
        let now = tiles.generations.advance();
        for (tile, ceiling) in tiles.ceilings.iter_mut().enumerate() {
            if let Some(shifted) = shifted(*ceiling) {
                *ceiling = shifted;
                tiles.generations.mark(tile);
                work += TILE_WORK;
            }
        }
        let regions = Region::of_tiles(tiles.generations.since(now), self.engine.painter.side);
        self.patches.clear();
        self.patches.extend(regions.map(|region| Patch::shift(region, steps)));
        for side in [Side::Now, Side::Before] {
            self.engine.painter.waiting_patches += self.patches.len();
            let add = |batch: &mut Batch, _: &mut _| {
                (batch.draw, batch.work) = (Some((side, action)), work);
                batch.patches.extend_from_slice(&self.patches);
            };
            self.engine.paint(|_| false, add);
        }
    }

    /// Puts a snapshot back, and says whether that can change the mask. No stroke is under way.
    pub fn restore(&mut self, from: Snapshot) -> bool {
        let has_changed = self.engine.restore(from, |_| true);
        if has_changed {
            self.floor = 0;
            // It reaches the other side as a stroke does.
            self.release_all();
        }
        has_changed
    }

    /// Schedules the changes. Once the last of them is, it also reads back the tiles that they touch.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn schedule(
        &mut self,
        frame: &Frame,
        schedule: &mut Schedule,
        progress: &mut Progress,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let Some(mut sequence) = (unsafe { self.engine.schedule(frame, schedule) })? else {
            return Ok(());
        };
        let Engine { painter, tiles, .. } = &mut self.engine;
        let changed = Region::of_tiles(tiles.generations.since(self.sent), painter.side);
        if let Some(readback) = progress.readback(frame.gpu(), painter.image(), changed)? {
            let copies = readback.note.regions.iter().copied();
            sequence.copy_image_to_buffer(painter.image(), readback.buffer.raw(), copies);
            // SAFETY: that copy fills it, and the schedule ends with a barrier to the host.
            unsafe { progress.readbacks.expect(frame.number(), readback) };
        }
        self.sent = tiles.generations.advance();
        Ok(())
    }
}
