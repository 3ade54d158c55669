//! The changes to a mask that wait for the next frame.

use std::ops::Range;

use ash::vk;
use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};

use super::dirty::{Dirty, rectangle};
use super::line::Segment;
use super::mapping::Layout;
use super::patch::Patch;
use super::progress::Progress;
use super::sheet::{Action, Draw, Sheet, Side};
use crate::canvas::{self, Snapshot, Stamps};
use crate::error::ensure;
use crate::gpu::{Frame, Gpu};
use crate::{Error, Result};

/// The most marks that may wait for one frame. Each piece of a stroke makes one on each triangle that
/// it touches.
pub const MAX_WAITING_MARKS: usize = 1 << 21;

/// Bounds, as the least x and y and then the greatest, that hold nothing.
const NOWHERE: Vec4 = Vec4::new(f32::MAX, f32::MAX, f32::MIN, f32::MIN);

#[derive(Debug)]
enum Change {
    Clear,
    Draw(Draw),
    CopyBack(Range<usize>),
    Store(Snapshot),
    Restore(Snapshot),
}

#[derive(Debug)]
pub(super) struct Queue {
    pub sheet: Sheet,
    side: u32,
    changes: Vec<Change>,
    patches: Vec<Patch>,
    stamps: Stamps,
    copies: Vec<vk::ImageCopy>,
    /// Where the two masks may differ.
    uncommitted: Dirty,
    /// Where the mask may differ from what the CPU has been sent.
    unread: Dirty,
    /// The mask is zero outside these bounds, and from `floor` to `ceiling` everywhere. A cover that
    /// has grown back, or is revealed, then costs nothing.
    marked: Vec4,
    floor: u8,
    ceiling: u8,
}

impl Queue {
    pub fn new(gpu: &Gpu, side: u32, wipes: u32) -> Result<Self> {
        Ok(Self {
            sheet: Sheet::new(gpu, side, wipes)?,
            side,
            changes: vec![Change::Clear],
            patches: Vec::new(),
            stamps: Stamps::default(),
            copies: Vec::new(),
            uncommitted: Dirty::new(side),
            unread: Dirty::new(side),
            marked: NOWHERE,
            floor: 0,
            ceiling: 0,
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
        if self.patches.len() == first {
            return;
        }
        let has_image = segments.iter().any(|segment| segment.image.is_some());
        if action == Action::Commit {
            return self.draw(Side::Before, action, has_image, first);
        }
        for patch in &self.patches[first..] {
            self.uncommitted.mark(patch.corners());
            self.unread.mark(patch.corners());
            self.marked = union(self.marked, patch.bounds);
        }
        if action == Action::Rub {
            self.ceiling = u8::MAX
        } else {
            self.floor = 0
        }
        self.draw(Side::Now, action, has_image, first);
    }

    /// Ends every stroke, by copying back the tiles that they touched.
    pub fn commit_all(&mut self) {
        let (first, layers) = (self.copies.len(), self.sheet.image(Side::Now).level(0));
        self.copies.extend(self.uncommitted.regions().map(|region| vk::ImageCopy {
            src_subresource: layers,
            src_offset: corner(region),
            dst_subresource: layers,
            dst_offset: corner(region),
            extent: region.extent.into(),
        }));
        self.uncommitted.clear();
        self.changes.extend(
            (self.copies.len() > first).then_some(Change::CopyBack(first..self.copies.len())),
        );
    }

    pub fn lower(&mut self, steps: u8) {
        if steps > 0 && self.ceiling > 0 {
            (self.floor, self.ceiling) =
                (self.floor.saturating_sub(steps), self.ceiling.saturating_sub(steps));
            self.shift(Action::Lower, steps);
            self.marked = if self.ceiling == 0 { NOWHERE } else { self.marked };
        }
    }

    pub fn raise(&mut self, steps: u8) {
        if steps > 0 && self.floor < u8::MAX {
            (self.floor, self.ceiling) =
                (self.floor.saturating_add(steps), self.ceiling.saturating_add(steps));
            self.marked = self.everywhere();
            self.shift(Action::Raise, steps);
        }
    }

    fn shift(&mut self, action: Action, steps: u8) {
        let (min, max) = self.whole_texels(self.marked);
        let patch = Patch::shift(Vec4::from((min.as_vec2(), max.as_vec2())), steps);
        self.unread.mark(patch.corners());
        for side in [Side::Now, Side::Before] {
            self.patches.push(patch);
            self.draw(side, action, false, self.patches.len() - 1);
        }
    }

    /// Draws the patches from `first` on, in the same pass as the last ones if it can.
    fn draw(&mut self, target: Side, action: Action, has_image: bool, first: usize) {
        let end = self.patches.len() as u32;
        match self.changes.last_mut() {
            Some(Change::Draw(last)) if (last.target, last.action) == (target, action) => {
                last.patches.end = end;
                last.has_image |= has_image;
            }
            _ => self.changes.push(Change::Draw(Draw {
                target,
                action,
                has_image,
                patches: first as u32..end,
            })),
        }
    }

    pub fn store(&mut self, to: Snapshot) {
        self.changes.push(Change::Store(to));
    }

    /// Replaces both masks by a snapshot, or else by a whole cover.
    pub fn replace(&mut self, from: Option<Snapshot>) {
        (self.marked, self.ceiling) =
            if from.is_some() { (self.everywhere(), u8::MAX) } else { (NOWHERE, 0) };
        self.floor = 0;
        self.changes.push(from.map_or(Change::Clear, Change::Restore));
        self.uncommitted.clear();
        self.unread.mark_all();
    }

    fn everywhere(&self) -> Vec4 {
        Vec4::from((Vec2::ZERO, Vec2::splat(self.side as f32)))
    }

    /// The least rectangle of the mask that holds what `bounds` holds of it, and at least one texel.
    fn whole_texels(&self, bounds: Vec4) -> (UVec2, UVec2) {
        let min = bounds.xy().as_uvec2().min(UVec2::splat(self.side - 1));
        (min, bounds.zw().ceil().as_uvec2().clamp(min + 1, UVec2::splat(self.side)))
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
        let (gpu, image) = (frame.gpu(), self.sheet.image(Side::Now));
        let inputs = self.sheet.inputs(frame, &self.patches, &self.stamps)?;
        // Some queues need offsets that are multiples of four.
        let bytes = |region: vk::Rect2D| {
            u64::from(region.extent.width * region.extent.height).next_multiple_of(4)
        };
        let size: u64 = self.unread.regions().map(bytes).sum();
        progress.collect(gpu);
        let readback = (size > 0).then(|| progress.readbacks.take(gpu, size)).transpose()?;

        // SAFETY: the caller's promise. The first change of all is a clear, and every area, region and
        // snapshot was made for these masks.
        unsafe {
            let _timer = frame.time(cmd, "scratch");
            for change in &self.changes {
                match change {
                    Change::Clear => self.sheet.clear(cmd),
                    Change::Draw(draw) => {
                        let patches =
                            &self.patches[draw.patches.start as usize..draw.patches.end as usize];
                        let (min, max) = self.whole_texels(
                            patches.iter().map(|patch| patch.bounds).fold(NOWHERE, union),
                        );
                        self.sheet.draw(gpu, cmd, &inputs, draw, rectangle(min, max));
                    }
                    Change::CopyBack(copies) => {
                        self.sheet.copy_back(gpu, cmd, &self.copies[copies.clone()])
                    }
                    Change::Store(to) => {
                        self.sheet.read(gpu, cmd, &to.buffer, &[canvas::whole_level(image)]);
                        to.recorded_in(frame.number());
                    }
                    Change::Restore(from) => self.sheet.restore(gpu, cmd, from),
                }
            }
            if let Some(mut readback) = readback {
                let (note, mut offset) = (&mut readback.note, 0);
                note.epoch = progress.epoch;
                note.regions.clear();
                for region in self.unread.regions() {
                    let copy = canvas::whole_level(image).buffer_offset(offset);
                    note.regions
                        .push(copy.image_offset(corner(region)).image_extent(region.extent.into()));
                    offset += bytes(region);
                }
                self.sheet.read(gpu, cmd, &readback.buffer, &readback.note.regions);
                progress.readbacks.expect(frame.number(), readback);
            }
        }
        self.changes.clear();
        self.patches.clear();
        self.stamps.clear();
        self.copies.clear();
        self.unread.clear();
        Ok(())
    }
}

fn union(a: Vec4, b: Vec4) -> Vec4 {
    Vec4::from((a.xy().min(b.xy()), a.zw().max(b.zw())))
}

fn corner(region: vk::Rect2D) -> vk::Offset3D {
    vk::Offset3D { x: region.offset.x, y: region.offset.y, z: 0 }
}
