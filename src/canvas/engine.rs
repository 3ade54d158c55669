//! The changes to a canvas that wait for a frame, in their order.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::mem::{self, ManuallyDrop};
use std::ops::Range;
use std::sync::{Arc, Weak};

use super::pending_copy::Orphan;
use super::{Checkpoint, Generations, History, PendingCopy, Saving, Snapshot};
use crate::Result;
use crate::error::ensure;
use crate::gpu::{FRAME_BUDGET, Frame, Gpu, MemoryLocation, Schedule, Sequence, Ticket, lock};

/// Tiles whose numbers follow one another.
pub(crate) type TileRun = Range<usize>;

/// The changes that one round of a frame paints. Its memory is used again.
pub(crate) trait Batch: Debug + Default {
    /// How much of [`FRAME_BUDGET`] painting it takes. Zero if it is empty.
    fn work(&self) -> u64;
    fn clear(&mut self);
}

/// An effect's paint on the device, and the commands that change it. Each method adds its commands to
/// the current round of a sequence, or else fails and adds none.
pub(crate) trait Painter: Debug + Sized {
    type Batch: Batch;
    /// The name under which its commands are timed.
    const TIMER: &'static str;

    /// The size of a buffer that has a place for all of the paint.
    fn snapshot_bytes(&self) -> u64;
    /// Clears new memory.
    fn initialize(&self, sequence: &mut Sequence);
    fn paint(&mut self, frame: &Frame, sequence: &mut Sequence, batch: &Self::Batch) -> Result<()>;
    /// Copies tiles to their places in a snapshot.
    fn store(&self, sequence: &mut Sequence, to: &Snapshot, tiles: &[TileRun]);
    /// Copies tiles back from their places in a snapshot.
    fn restore(&self, sequence: &mut Sequence, from: &Snapshot, tiles: &[TileRun]);
}

/// What the CPU knows of each tile, as of the changes queued so far.
#[derive(Debug)]
pub(crate) struct TileStates {
    pub generations: Generations,
    /// An amount that no texel of the tile exceeds, so that fading skips the bare ones.
    pub max_amounts: Vec<u8>,
}

/// One entry of the queue. A range indexes [`Engine::runs`], and so names the tiles to copy.
#[derive(Debug)]
enum Change<P: Painter> {
    /// Waits until another canvas has filled a snapshot. It is always first in the queue.
    Await(PendingCopy<P>),
    Paint(P::Batch),
    Store(Snapshot, Range<usize>),
    Restore(Snapshot, Range<usize>),
}

#[derive(Debug)]
pub(crate) struct Engine<P: Painter> {
    pub gpu: Gpu,
    /// `Drop` can move it to `orphan`.
    pub painter: ManuallyDrop<P>,
    pub tiles: TileStates,
    changes: VecDeque<Change<P>>,
    runs: Vec<TileRun>,
    spare_batches: VecDeque<P::Batch>,
    waiting_work: u64,
    history: History,
    /// The last upload that the queued changes need.
    ticket: Ticket,
    /// The generation that began after the last frame to prepare it, or 0 if none has.
    prepared: u64,
    /// Where this engine moves if it is dropped while another canvas still waits for its paint.
    orphan: Weak<Orphan<P>>,
}

impl<P: Painter> Engine<P> {
    pub fn new(gpu: &Gpu, painter: P, tiles: usize) -> Self {
        Self {
            gpu: gpu.clone(),
            painter: ManuallyDrop::new(painter),
            tiles: TileStates { generations: Generations::new(tiles), max_amounts: vec![0; tiles] },
            changes: VecDeque::new(),
            runs: Vec::new(),
            spare_batches: VecDeque::new(),
            waiting_work: 0,
            history: History::default(),
            ticket: gpu.ticket(),
            prepared: 0,
            orphan: Weak::new(),
        }
    }

    /// Notes that changes from now on need what has been uploaded so far.
    pub fn await_uploads(&mut self) {
        self.ticket = self.gpu.ticket();
    }

    /// Whether a frame has prepared the canvas since a generation began. If so, an instance that was added in
    /// that generation can be drawn.
    pub fn has_prepared(&self, generation: u64) -> bool {
        generation < self.prepared
    }

    pub fn waiting_work(&self) -> u64 {
        self.waiting_work
    }

    /// As [`Canvas::backlog`](super::Canvas::backlog).
    pub fn backlog(&self) -> f32 {
        self.waiting_work as f32 / FRAME_BUDGET as f32
            + self.awaited().map_or(0.0, PendingCopy::backlog)
    }

    fn awaited(&self) -> Option<&PendingCopy<P>> {
        if let Some(Change::Await(pending_copy)) = self.changes.front() {
            Some(pending_copy)
        } else {
            None
        }
    }

    /// Lets `add` put changes into the last batch of the queue, if `fits` accepts that, or else into a
    /// new one. A batch that stays empty leaves no trace.
    pub fn paint(
        &mut self,
        fits: impl FnOnce(&P::Batch) -> bool,
        add: impl FnOnce(&mut P::Batch, &mut TileStates),
    ) {
        // A frame stops between batches, so small ones keep it close to its budget.
        let can_grow = |change: &mut Change<P>| match change {
            Change::Paint(batch) => batch.work() < FRAME_BUDGET / 4 && fits(batch),
            _ => false,
        };
        let mut batch = match self.changes.pop_back_if(can_grow) {
            Some(Change::Paint(batch)) => batch,
            _ => self.spare_batches.pop_front().unwrap_or_default(),
        };
        self.waiting_work -= batch.work();
        add(&mut batch, &mut self.tiles);
        self.waiting_work += batch.work();
        if batch.work() > 0 {
            self.changes.push_back(Change::Paint(batch));
        } else {
            batch.clear();
            self.spare_batches.push_front(batch);
        }
    }

    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        let (size, generation) = (self.painter.snapshot_bytes(), self.tiles.generations.advance());
        let (checkpoint, outdated) = self.history.checkpoint(&self.gpu, size, generation)?;
        let runs = self.runs_since(outdated.generation, |_| true);
        if !runs.is_empty() {
            self.changes.push_back(Change::Store(outdated, runs));
        }
        Ok(checkpoint)
    }

    /// The snapshot of a checkpoint. Fails if another canvas made that.
    pub fn snapshot_of(&self, checkpoint: &Checkpoint) -> Result<Snapshot> {
        self.history.snapshot_of(checkpoint)
    }

    /// Starts to read back some tiles, which are in order and take `size` bytes. `encode` is given them.
    pub fn save(
        &mut self,
        tiles: impl Iterator<Item = usize>,
        size: u64,
        encode: impl Fn(&[u8]) -> Vec<u8> + Send + Sync + 'static,
    ) -> Result<Saving> {
        let (saving, snapshot) = Saving::new(&self.gpu, size, encode)?;
        let runs = add_runs(&mut self.runs, tiles);
        self.changes.push_back(Change::Store(snapshot, runs));
        Ok(saving)
    }

    /// Starts to copy some tiles, which are in order and take `size` bytes, for this canvas or another.
    pub fn start_copy(
        &mut self,
        tiles: impl Iterator<Item = usize>,
        size: u64,
    ) -> Result<PendingCopy<P>> {
        let snapshot =
            Snapshot::to_fill(&self.gpu, "paint for a piece", size, MemoryLocation::GpuOnly)?;
        let runs = add_runs(&mut self.runs, tiles);
        self.changes.push_back(Change::Store(snapshot.clone(), runs));
        let original = self.orphan.upgrade().unwrap_or_default();
        self.orphan = Arc::downgrade(&original);
        Ok(PendingCopy { snapshot, original })
    }

    /// Makes every change of a new canvas wait for a snapshot of another, and returns that.
    pub fn await_copy(&mut self, pending_copy: PendingCopy<P>) -> Snapshot {
        let snapshot = pending_copy.snapshot.clone();
        self.changes.push_front(Change::Await(pending_copy));
        snapshot
    }

    /// Puts back the tiles that have changed since a snapshot was taken, and that `wanted` accepts.
    /// Returns whether there are any.
    pub fn restore(&mut self, from: Snapshot, wanted: impl Fn(usize) -> bool) -> bool {
        let runs = self.runs_since(from.generation, wanted);
        for tile in self.runs[runs.clone()].iter().cloned().flatten() {
            self.tiles.generations.mark(tile);
            self.tiles.max_amounts[tile] = u8::MAX;
        }
        let has_tiles = !runs.is_empty();
        if has_tiles {
            self.changes.push_back(Change::Restore(from, runs));
        }
        has_tiles
    }

    fn runs_since(&mut self, generation: u64, wanted: impl Fn(usize) -> bool) -> Range<usize> {
        add_runs(
            &mut self.runs,
            self.tiles.generations.since(generation).filter(|&tile| wanted(tile)),
        )
    }

    /// Gives each change a round of the frame, as far as the frame's budget lasts. A change leaves the
    /// queue only once it has its round. If the queue is then empty, returns the sequence for more.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn schedule<'a>(
        &mut self,
        frame: &Frame,
        schedule: &'a mut Schedule,
    ) -> Result<Option<Sequence<'a>>> {
        ensure!(*frame.gpu() == self.gpu, "a canvas belongs to another device than the frame");
        ensure!(frame.has(self.ticket), "a canvas has to be prepared through Frame::prepare");
        if let Some(pending_copy) = self.awaited() {
            // SAFETY: the caller's promise.
            unsafe { pending_copy.schedule(frame, schedule) }?;
        }
        let mut sequence = schedule.sequence(P::TIMER);
        if mem::replace(&mut self.prepared, self.tiles.generations.advance()) == 0 {
            self.painter.initialize(&mut sequence);
            sequence.next_round();
        }
        let mut recycled = 0;
        while let Some(change) = self.changes.front() {
            match change {
                Change::Await(pending_copy) => match pending_copy.snapshot.filled() {
                    None => return Ok(None),
                    Some((number, round)) => {
                        if number == frame.number() {
                            sequence.follow(round);
                        }
                        self.changes.pop_front();
                        continue;
                    }
                },
                Change::Paint(batch) if !sequence.afford(batch.work()) => return Ok(None),
                Change::Paint(batch) => self.painter.paint(frame, &mut sequence, batch)?,
                Change::Store(to, runs) => {
                    if !runs.is_empty() {
                        self.painter.store(&mut sequence, to, &self.runs[runs.clone()]);
                    }
                    // SAFETY: the schedule ends with a barrier to the host.
                    unsafe { to.filled_in(frame.number(), sequence.round()) };
                }
                Change::Restore(from, runs) => {
                    self.painter.restore(&mut sequence, from, &self.runs[runs.clone()])
                }
            }
            sequence.next_round();
            if let Some(Change::Paint(mut batch)) = self.changes.pop_front() {
                self.waiting_work -= batch.work();
                batch.clear();
                // They keep their order, so that in a similar frame each batch already has the capacity it needs.
                self.spare_batches.insert(recycled, batch);
                recycled += 1;
            }
        }
        self.runs.clear();
        Ok(Some(sequence))
    }
}

impl<P: Painter> Drop for Engine<P> {
    fn drop(&mut self) {
        // SAFETY: nothing uses the field after this.
        let painter = unsafe { ManuallyDrop::take(&mut self.painter) };
        if let Some(orphan) = self.orphan.upgrade() {
            let mut kept = Self::new(&self.gpu, painter, 0);
            (kept.changes, kept.runs) = (mem::take(&mut self.changes), mem::take(&mut self.runs));
            (kept.waiting_work, kept.ticket) = (self.waiting_work, self.ticket);
            kept.prepared = self.prepared;
            *lock(&orphan) = Some(kept);
        }
    }
}

/// Joins tiles, which are in order, into runs at the end of a list. Returns where those lie.
fn add_runs(runs: &mut Vec<TileRun>, tiles: impl Iterator<Item = usize>) -> Range<usize> {
    let first = runs.len();
    for tile in tiles {
        match runs[first..].last_mut() {
            Some(run) if run.end == tile => run.end += 1,
            _ => runs.push(tile..tile + 1),
        }
    }
    first..runs.len()
}
