//! Turns strokes, mist and roll-backs into changes to the two attachments of a wear map.

use std::ops::Range;
use std::sync::Arc;

use super::line::{Line, Posed, Segment};
use super::mapped_mesh::MappedMesh;
use super::painter::{Attachment, Batch, ScratchPainter};
use super::pipelines::Action;
use super::progress::Progress;
use super::quad::Quad;
use super::tiles::{Grid, Rect, TILE};
use crate::canvas::{Engine, LANES, Snapshot};
use crate::gpu::{Buffer, Frame, Gpu, Schedule};
use crate::{Error, Result};

/// The most rectangles that may wait to be drawn into the wear map. Each segment of a stroke makes one for each
/// triangle that it touches.
pub const MAX_WAITING_MARKS: usize = 1 << 21;
/// What a quad takes of a frame's budget, beside its texels.
const QUAD_WORK: u64 = 8;
const TILE_WORK: u64 = (TILE * TILE) as u64 / LANES as u64;

#[derive(Debug)]
pub(super) struct WearMap {
    pub engine: Engine<ScratchPainter>,
    grid: Grid,
    /// The generations of the strokes that have ended, but are not yet copied to [`Attachment::Before`]. The
    /// copy waits until a change touches one of their tiles, so strokes that lie apart share a render pass.
    released: Range<u64>,
    /// Every tile that changed before this generation has been read back.
    sent: u64,
    /// No texel is below this. Once it is 255, revealing the cover further records nothing.
    min_amount: u8,
    /// Working memory.
    quads: Vec<Quad>,
}

impl WearMap {
    pub fn new(gpu: &Gpu, side: u32, wipes: u32, clearances: Arc<Buffer>) -> Result<Self> {
        let grid = Grid::new(side);
        let mut engine =
            Engine::new(gpu, ScratchPainter::new(gpu, side, wipes, clearances)?, grid.tiles());
        let now = engine.tiles.generations.advance();
        Ok(Self { engine, grid, released: now..now, sent: now, min_amount: 0, quads: Vec::new() })
    }

    pub fn check_room(&self) -> Result<()> {
        let what = "the number of marks that wait for a frame";
        Error::check_limit(what, self.engine.painter.waiting_quads as u64, MAX_WAITING_MARKS as u64)
    }

    /// Rubs, restores or commits under a segment.
    pub fn brush(&mut self, mesh: &MappedMesh, action: Action, segment: &Segment, posed: &[Posed]) {
        self.quads.clear();
        Quad::each(mesh, segment, posed, |quad| self.quads.push(quad));
        if self.quads.is_empty() {
            return;
        }
        let is_commit = action == Action::Commit;
        if !is_commit && !self.released.is_empty() && self.meets_released() {
            self.copy_back();
        }
        let max_amount = if action == Action::Rub { u8::MAX } else { 0 };
        if action == Action::Restore {
            self.min_amount = 0;
        }
        let draw = Some((if is_commit { Attachment::Before } else { Attachment::Current }, action));
        self.engine.painter.waiting_quads += self.quads.len();
        self.engine.paint(
            |batch| batch.draw == draw && !batch.stamps.is_full(),
            |batch, tiles| {
                batch.draw = draw;
                let stamp = segment.image.as_ref().map_or([0; 2], |image| batch.stamps.add(image));
                for quad in &self.quads {
                    batch.quads.push(Quad { stamp, ..*quad });
                    batch.work += QUAD_WORK;
                    self.grid.under(quad.corners(), |tile| {
                        batch.work += TILE_WORK;
                        if !is_commit {
                            tiles.generations.mark(tile);
                            tiles.max_amounts[tile] |= max_amount;
                        }
                    });
                }
            },
        );
    }

    /// Commits a released stroke: copies the texels under it to [`Attachment::Before`]. It takes segments off
    /// the line for as long as the queue has room, and returns whether that was all of them.
    pub fn commit(&mut self, mesh: &MappedMesh, line: &mut Line) -> bool {
        while let Some(segment) = line.segments.pop_if(|_| self.check_room().is_ok()) {
            self.brush(mesh, Action::Commit, &segment, &line.posed);
        }
        line.segments.is_empty()
    }

    /// Whether `self.quads` lie on a tile that is not yet copied back.
    fn meets_released(&mut self) -> bool {
        let mut meets = false;
        for quad in &self.quads {
            self.grid.under(quad.corners(), |tile| {
                meets |= self.released.contains(&self.engine.tiles.generations.of(tile));
            });
        }
        meets
    }

    /// Ends every stroke.
    pub fn release_all(&mut self) {
        self.released.end = self.engine.tiles.generations.advance();
    }

    /// Copies the tiles of the released strokes to [`Attachment::Before`].
    fn copy_back(&mut self) {
        let (Range { start, end }, side) = (self.released.clone(), self.engine.painter.side);
        self.released.start = end;
        self.engine.paint(
            |_| false,
            |batch, tiles| {
                let released =
                    tiles.generations.since(start).filter(|&tile| tiles.generations.of(tile) < end);
                batch
                    .rects
                    .extend(Rect::of_tiles(released.inspect(|_| batch.work += TILE_WORK), side));
            },
        );
    }

    /// Grows the cover back everywhere, by `steps` steps of 1/255.
    pub fn lower(&mut self, steps: u8) {
        if steps > 0 {
            self.min_amount = self.min_amount.saturating_sub(steps);
            self.shift(Action::Lower, steps, |max_amount| {
                (max_amount > 0).then_some(max_amount.saturating_sub(steps))
            });
        }
    }

    /// Clears the cover everywhere, by `steps` steps of 1/255.
    pub fn raise(&mut self, steps: u8) {
        if steps > 0 && self.min_amount < u8::MAX {
            self.min_amount = self.min_amount.saturating_add(steps);
            self.shift(Action::Raise, steps, |max_amount| Some(max_amount.saturating_add(steps)));
        }
    }

    /// Raises or lowers both attachments, in each tile that `shifted` gives a new greatest amount.
    fn shift(&mut self, action: Action, steps: u8, shifted: impl Fn(u8) -> Option<u8>) {
        if !self.engine.tiles.max_amounts.iter().any(|&max_amount| shifted(max_amount).is_some()) {
            return;
        }
        self.copy_back();
        let (tiles, mut work) = (&mut self.engine.tiles, 0);
        let now = tiles.generations.advance();
        for (tile, max_amount) in tiles.max_amounts.iter_mut().enumerate() {
            if let Some(shifted) = shifted(*max_amount) {
                *max_amount = shifted;
                tiles.generations.mark(tile);
                work += TILE_WORK;
            }
        }
        let rects = Rect::of_tiles(tiles.generations.since(now), self.engine.painter.side);
        self.quads.clear();
        self.quads.extend(rects.map(|rect| Quad::shift(rect, steps)));
        for attachment in [Attachment::Current, Attachment::Before] {
            self.engine.painter.waiting_quads += self.quads.len();
            let add = |batch: &mut Batch, _: &mut _| {
                (batch.draw, batch.work) = (Some((attachment, action)), work);
                batch.quads.extend_from_slice(&self.quads);
            };
            self.engine.paint(|_| false, add);
        }
    }

    /// Puts a snapshot back, and says whether that can change the wear map. No stroke is under way.
    pub fn restore(&mut self, from: Snapshot) -> bool {
        let has_changed = self.engine.restore(from, |_| true);
        if has_changed {
            self.min_amount = 0;
            // It reaches the other attachment as a stroke does.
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
        let changed = Rect::of_tiles(tiles.generations.since(self.sent), painter.side);
        if let Some(readback) = progress.readback(frame.gpu(), painter.image(), changed)? {
            let copies = readback.contents.rects.iter().copied();
            sequence.copy_image_to_buffer(painter.image(), readback.buffer.raw(), copies);
            // SAFETY: that copy fills it, and the schedule ends with a barrier to the host.
            unsafe { progress.readbacks.expect(frame.number(), readback) };
        }
        self.sent = tiles.generations.advance();
        Ok(())
    }
}
