//! The changes to a mask that wait for the next frame.

use std::ops::Range;

use ash::vk;
use glam::{UVec2, Vec4, Vec4Swizzles};

use super::dirty::{Dirty, TILE};
use super::layout::Layout;
use super::line::Segment;
use super::patch::Patch;
use super::pipelines::Action;
use super::progress::Progress;
use super::sheet::{Draw, Sheet, Side};
use crate::canvas::{self, Region, Snapshot, Stamps};
use crate::error::ensure;
use crate::gpu::{Frame, Gpu};
use crate::{Error, Result};

/// The most marks that may wait for one frame. Each piece of a stroke makes one on each triangle that
/// it touches.
pub const MAX_WAITING_MARKS: usize = 1 << 21;

/// Each range is of [`Queue::copies`], and is not empty.
#[derive(Debug)]
enum Change {
    Initialize,
    Draw(Draw),
    CopyBack(Range<usize>),
    Store(Snapshot, Range<usize>),
    Restore(Snapshot, Range<usize>),
}

#[derive(Debug)]
pub(super) struct Queue {
    pub sheet: Sheet,
    side: u32,
    changes: Vec<Change>,
    patches: Vec<Patch>,
    stamps: Stamps,
    copies: Vec<vk::BufferImageCopy>,
    dirty: Dirty,
    /// The moments of strokes that have ended, whose tiles are not yet copied back. That waits until a
    /// change meets one of them, so strokes that lie apart share a pass.
    released: Range<u64>,
    /// The CPU has been sent every change before this moment.
    sent: u64,
    /// No texel is above its tile's ceiling, or below the floor. So mist costs only where it grows,
    /// and a cover that is revealed costs nothing.
    ceilings: Vec<u8>,
    floor: u8,
}

impl Queue {
    pub fn new(gpu: &Gpu, side: u32, wipes: u32) -> Result<Self> {
        let mut dirty = Dirty::new(side);
        let now = dirty.journal.tick();
        Ok(Self {
            sheet: Sheet::new(gpu, side, wipes)?,
            side,
            changes: vec![Change::Initialize],
            patches: Vec::new(),
            stamps: Stamps::default(),
            copies: Vec::new(),
            dirty,
            released: now..now,
            sent: now,
            ceilings: vec![0; side.div_ceil(TILE).pow(2) as usize],
            floor: 0,
        })
    }

    pub fn check_room(&self) -> Result<()> {
        ensure!(
            !self.stamps.is_full(),
            "the brush images that wait for a frame are past the limit of 32 MiB"
        );
        let what = "the number of marks that wait for a frame";
        Error::check_limit(what, self.patches.len() as u64, MAX_WAITING_MARKS as u64)
    }

    /// Rubs, restores or commits under some segments.
    pub fn brush(&mut self, layout: &Layout, action: Action, segments: &[Segment]) {
        let first = self.patches.len();
        for segment in segments {
            let stamp = segment.image.as_ref().map_or([0; 2], |image| self.stamps.add(image));
            Patch::each(layout, segment, stamp, |patch| self.patches.push(patch));
        }
        let has_image = segments.iter().any(|segment| segment.image.is_some());
        if action == Action::Commit {
            return self.draw(Side::Before, action, has_image, first);
        }
        if !self.released.is_empty() && self.meets_released(first) {
            self.copy_back();
        }
        let ceiling = if action == Action::Rub { u8::MAX } else { 0 };
        self.floor &= ceiling;
        for patch in &self.patches[first..] {
            self.dirty.under(patch.corners(), |journal, tile| {
                journal.note(tile);
                self.ceilings[tile] |= ceiling;
            });
        }
        self.draw(Side::Now, action, has_image, first);
    }

    /// Whether the patches from `first` on lie on a tile that is not yet copied back.
    fn meets_released(&mut self, first: usize) -> bool {
        let mut meets = false;
        for patch in &self.patches[first..] {
            self.dirty.under(patch.corners(), |journal, tile| {
                meets |= self.released.contains(&journal.changed_at(tile));
            });
        }
        meets
    }

    /// Ends every stroke.
    pub fn release_all(&mut self) {
        self.released.end = self.dirty.journal.tick();
    }

    fn copy_back(&mut self) {
        let released = self.released.clone();
        self.released.start = released.end;
        if !released.is_empty() {
            let copies = self.copies_of(released);
            self.changes.extend(copies.map(Change::CopyBack));
        }
    }

    /// Adds the copies of the tiles whose last change lies within some moments, if there are any.
    fn copies_of(&mut self, moments: Range<u64>) -> Option<Range<usize>> {
        let (first, image) = (self.copies.len(), self.sheet.image());
        self.copies.extend(self.dirty.regions(moments).map(|region| region.in_place(image, 1)));
        (self.copies.len() > first).then_some(first..self.copies.len())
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
        if !self.ceilings.iter().any(|&ceiling| shifted(ceiling).is_some()) {
            return;
        }
        self.copy_back();
        let now = self.dirty.journal.tick();
        for (tile, ceiling) in self.ceilings.iter_mut().enumerate() {
            if let Some(shifted) = shifted(*ceiling) {
                *ceiling = shifted;
                self.dirty.journal.note(tile);
            }
        }
        for side in [Side::Now, Side::Before] {
            let first = self.patches.len();
            self.patches.extend(self.dirty.since(now).map(|region| Patch::shift(region, steps)));
            self.draw(side, action, false, first);
        }
    }

    /// Draws the patches from `first` on, in the same pass as the last ones if it can.
    fn draw(&mut self, target: Side, action: Action, has_image: bool, first: usize) {
        let patches = first..self.patches.len();
        match self.changes.last_mut() {
            _ if patches.is_empty() => {}
            Some(Change::Draw(last)) if (last.target, last.action) == (target, action) => {
                last.patches.end = patches.end;
                last.has_image |= has_image;
            }
            _ => self.changes.push(Change::Draw(Draw { target, action, has_image, patches })),
        }
    }

    /// Starts the moment of a checkpoint.
    pub fn tick(&mut self) -> u64 {
        self.dirty.journal.tick()
    }

    /// Brings a snapshot up to date.
    pub fn store(&mut self, to: Snapshot) {
        let copies = self.copies_of(to.moment..u64::MAX);
        self.changes.extend(copies.map(|copies| Change::Store(to, copies)));
    }

    /// Puts a snapshot back, and says whether that can change the mask. No stroke is under way.
    pub fn restore(&mut self, from: Snapshot) -> bool {
        let Some(copies) = self.copies_of(from.moment..u64::MAX) else { return false };
        self.dirty.journal.note_since(from.moment);
        self.dirty.journal.since(from.moment).for_each(|tile| self.ceilings[tile] = u8::MAX);
        self.floor = 0;
        self.changes.push(Change::Restore(from, copies));
        // It reaches the other side as a stroke does.
        self.release_all();
        true
    }

    /// The least rectangle of the mask that holds what the patches hold of it, and at least one texel.
    fn area(&self, patches: &[Patch]) -> Region {
        let (low, high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        let (low, high) = (patches.iter()).fold((low, high), |(low, high), patch| {
            (low.min(patch.bounds), high.max(patch.bounds))
        });
        let min = low.xy().as_uvec2().min(UVec2::splat(self.side - 1));
        let max = high.zw().ceil().as_uvec2().clamp(min + 1, UVec2::splat(self.side));
        Region { min, size: max - min }
    }

    /// Records every change, and a readback of the regions that they touch; or, on an error, nothing.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn record(
        &mut self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        progress: &mut Progress,
    ) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let (gpu, image) = (frame.gpu(), self.sheet.image().clone());
        let draws_into = |side| {
            self.changes
                .iter()
                .any(|change| matches!(change, Change::Draw(draw) if draw.target == side))
        };
        let inputs = self.sheet.inputs(frame, &self.patches, &self.stamps, draws_into)?;
        let readback = progress.readback(gpu, &image, self.dirty.since(self.sent))?;

        // SAFETY: the caller's promise. The sheet is initialized first, and every area, region and
        // snapshot was made for it.
        unsafe {
            let _timer = frame.time(cmd, "scratch");
            for change in &self.changes {
                match change {
                    Change::Initialize => self.sheet.initialize(cmd),
                    Change::Draw(draw) => {
                        let area = self.area(&self.patches[draw.patches.clone()]);
                        self.sheet.draw(gpu, cmd, &inputs, draw, area);
                    }
                    Change::CopyBack(copies) => {
                        self.sheet.copy_back(gpu, cmd, &self.copies[copies.clone()]);
                    }
                    Change::Store(to, copies) => {
                        canvas::read(gpu, cmd, &image, &to.buffer, &self.copies[copies.clone()]);
                        to.recorded_in(frame.number());
                    }
                    Change::Restore(from, copies) => {
                        canvas::write(gpu, cmd, &from.buffer, &image, &self.copies[copies.clone()]);
                    }
                }
            }
            if let Some(readback) = readback {
                canvas::read(gpu, cmd, &image, &readback.buffer, &readback.note.regions);
                progress.readbacks.expect(frame.number(), readback);
            }
        }
        self.sent = self.dirty.journal.tick();
        self.changes.clear();
        self.patches.clear();
        self.stamps.clear();
        self.copies.clear();
        Ok(())
    }
}
