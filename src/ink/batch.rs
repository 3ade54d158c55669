//! Operations that one round of a frame applies, sorted into the tiles that they touch.
//!
//! Each tile has a linked list of overlaps: one for each operation on it, in their order. The first is the tile's
//! job. The lists are built as operations come, so a frame only has to copy them.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice};

use super::gather::Gather;
use super::paint_op::PaintOp;
use super::style::Field;
use crate::Result;
use crate::canvas::{self, Placement, Positions, SampledMesh, Snapshot, Stamps, Visibility};
use crate::gpu::{Frame, Slice};

/// The most operations that one invocation may have to apply, one after another.
const MAX_OPS: usize = 1 << 13;
/// This many words of [`Batch::lane_data`] count as much work as an overlap, which bounds their memory too.
const WORDS_PER_WORK: usize = 4;
/// The flags of [`Overlap::lane_data`].
const HAS_VISIBILITY: u32 = 1 << 30;
const HAS_POSITIONS: u32 = 1 << 31;

/// `StoredOverlap` of `ink/paint.comp`, in std430: an operation on one tile.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Overlap {
    /// The mesh's number for the tile.
    pub tile: u32,
    /// Where the tile lies in the canvas. In an image: its column and its row, with 10 bits each, and its layer
    /// above them. On vertices: its number.
    place: u32,
    op: u32,
    /// In a job, the end of its list, counted as `next` is. Only the CPU reads it.
    last: u32,
    /// One bit for each lane that the operation reaches.
    pub lanes: [u32; 2],
    /// The first word of its [`Visibility`], which its [`Positions`] follow, and flags that say which it has.
    lane_data: u32,
    /// The tile's next overlap in [`Batch::later`], counted from 1. It is 0 if there is none.
    next: u32,
}

/// The part of an operation that lies on one tile.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct TilePart<'a> {
    /// The mesh's number for the tile.
    pub tile: usize,
    /// The canvas's number for it.
    pub target: usize,
    pub lanes: u64,
    /// How much of each sample the splat reaches, if the tile is near the edge of what a wall blocks.
    pub visibility: Option<&'a Visibility>,
    /// Where each sample lies, if the mesh is in a pose.
    pub positions: Option<&'a Positions>,
}

/// Names an instance even after its slot has gone to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Recipient {
    pub slot: usize,
    pub added: u64,
}

/// The jobs that consecutive operations have started on one instance.
#[derive(Debug)]
struct JobRun {
    recipient: Recipient,
    mesh: Arc<SampledMesh>,
    jobs: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Batch {
    /// The [`Field`] of the style that was set when the operations were queued.
    pub field: Field,
    pub stamps: Stamps,
    /// Whether it takes no further operations, since its tiles may go to another instance.
    pub is_closed: bool,
    /// A copy of paint from a snapshot, which it makes in place of any operations. Such a batch is closed.
    pub gather: Option<(Gather, Snapshot)>,
    has_poses: bool,
    ops: Vec<PaintOp>,
    jobs: Vec<Overlap>,
    /// The overlaps that are not the first of their tile.
    later: Vec<Overlap>,
    lane_data: Vec<u32>,
    runs: Vec<JobRun>,
}

impl canvas::Batch for Batch {
    fn work(&self) -> u64 {
        let gathered = self.gather.as_ref().map_or(0, |(gather, _)| gather.count);
        (self.jobs.len() + self.later.len() + self.lane_data.len() / WORDS_PER_WORK) as u64
            + u64::from(gathered)
    }

    fn clear(&mut self) {
        (self.is_closed, self.has_poses, self.gather) = (false, false, None);
        self.stamps.clear();
        self.ops.clear();
        self.jobs.clear();
        self.later.clear();
        self.lane_data.clear();
        self.runs.clear();
    }
}

impl Batch {
    pub fn accepts(&self, field: Field) -> bool {
        let is_full = self.ops.len() >= MAX_OPS || self.stamps.is_full();
        self.field == field && !self.is_closed && !is_full
    }

    pub fn job_count(&self) -> usize {
        self.jobs.len()
    }

    /// Whether any operation has an image or is in a pose.
    pub fn has_images_or_poses(&self) -> bool {
        self.has_poses || self.stamps.bytes() > 0
    }

    /// Adds an operation. One that touches nothing leaves no trace.
    ///
    /// `job_of_tile` has the index of a job for each tile of the canvas, and is shared by all its batches. It is
    /// never cleared: a stale index is recognized, because the job that it names is for another tile.
    pub fn push<'a>(
        &mut self,
        op: PaintOp,
        (recipient, placement): (Recipient, &Placement),
        job_of_tile: &mut [u32],
        parts: impl Iterator<Item = TilePart<'a>>,
    ) {
        let (first_job, first_later) = (self.jobs.len(), self.later.len());
        for part in parts {
            let tile = part.tile as u32;
            let overlap = Overlap {
                tile,
                place: placement.place(part.tile).map_or(tile, |at| at.x | at.y << 10 | at.z << 20),
                op: self.ops.len() as u32,
                last: 0,
                lanes: bytemuck::cast(part.lanes),
                lane_data: self.add_lane_data(&part),
                next: 0,
            };
            let (index, count) = (&mut job_of_tile[part.target], self.jobs.len());
            // A stale index is out of range about half the time, so clamp it: a branch would be mispredicted.
            let job = self.jobs.get_mut((*index as usize).min(count.saturating_sub(1)));
            if let Some(job) = job.filter(|job| job.place == overlap.place) {
                self.later.push(overlap);
                let added = self.later.len() as u32;
                match std::mem::replace(&mut job.last, added) {
                    0 => job.next = added,
                    last => self.later[last as usize - 1].next = added,
                }
            } else {
                *index = count as u32;
                self.jobs.push(overlap);
            }
        }
        if self.jobs.len() > first_job || self.later.len() > first_later {
            self.ops.push(op);
        }
        let jobs = first_job..self.jobs.len();
        match self.runs.last_mut() {
            _ if jobs.is_empty() => {}
            Some(run) if run.recipient == recipient => run.jobs.end = jobs.end,
            _ => self.runs.push(JobRun { recipient, mesh: placement.mesh.clone(), jobs }),
        }
    }

    /// Returns [`Overlap::lane_data`].
    #[inline]
    fn add_lane_data(&mut self, part: &TilePart) -> u32 {
        let mut first = self.lane_data.len() as u32;
        if let Some(&visibility) = part.visibility {
            self.lane_data.extend(bytemuck::cast::<_, [u32; 16]>(visibility));
            first |= HAS_VISIBILITY;
        }
        if let Some(positions) = part.positions {
            self.lane_data.extend_from_slice(cast_slice(positions.as_flattened()));
            self.has_poses = true;
            first |= HAS_POSITIONS;
        }
        first
    }
}

/// The tiles of a batch's jobs, which is the order of their results.
#[derive(Debug, Default)]
pub(super) struct Painted {
    /// The mesh's number for each.
    pub tiles: Vec<u32>,
    /// Each range of them that belongs to one instance.
    pub recipients: Vec<(Recipient, Range<usize>)>,
}

/// Where the arrays of a batch start in their buffer, each counted in its own elements.
#[derive(Debug, Clone, Copy)]
pub(super) struct Offsets {
    pub ops: u32,
    pub later: u32,
    pub lane_data: u32,
    pub jobs: u32,
}

/// The jobs of a batch in the order of their meshes, since each mesh takes one dispatch.
#[derive(Debug, Default)]
pub(super) struct Dispatches {
    /// Indices into [`Batch::runs`].
    order: Vec<usize>,
}

impl Dispatches {
    /// Orders the jobs of a batch, and uploads all of it as one buffer, with the stamps first.
    pub fn upload(&mut self, frame: &Frame, batch: &Batch) -> Result<(Slice, Offsets)> {
        self.order.clear();
        self.order.extend(0..batch.runs.len());
        self.order.sort_unstable_by_key(|&run| Arc::as_ptr(&batch.runs[run].mesh));

        let arrays: [(&[u8], usize); 4] = [
            (cast_slice(&batch.ops), size_of::<PaintOp>()),
            (cast_slice(&batch.later), size_of::<Overlap>()),
            (cast_slice(&batch.lane_data), size_of::<u32>()),
            (cast_slice(&batch.jobs), size_of::<Overlap>()),
        ];
        let mut end = batch.stamps.bytes();
        let firsts = arrays.map(|(bytes, element)| {
            let first = end.div_ceil(element);
            end = first * element + bytes.len();
            first
        });
        let slice = frame.upload_with(end as u64, |mapped| {
            batch.stamps.write(mapped);
            for ((bytes, element), first) in arrays[..3].iter().zip(firsts) {
                mapped[first * element..][..bytes.len()].copy_from_slice(bytes);
            }
            let mut at = firsts[3] * size_of::<Overlap>();
            for bytes in self.jobs(batch).map(cast_slice::<_, u8>) {
                mapped[at..][..bytes.len()].copy_from_slice(bytes);
                at += bytes.len();
            }
        })?;
        let [ops, later, lane_data, jobs] = firsts.map(|first| first as u32);
        Ok((slice, Offsets { ops, later, lane_data, jobs }))
    }

    /// The jobs of the batch that was last uploaded, in their order there.
    fn jobs<'a>(&self, batch: &'a Batch) -> impl Iterator<Item = &'a [Overlap]> {
        self.order.iter().map(|&run| &batch.jobs[batch.runs[run].jobs.clone()])
    }

    /// Each mesh of that batch, with its jobs.
    pub fn iter<'a>(
        &self,
        batch: &'a Batch,
    ) -> impl Iterator<Item = (&'a SampledMesh, Range<u32>)> {
        let same_mesh =
            |&a: &usize, &b: &usize| Arc::ptr_eq(&batch.runs[a].mesh, &batch.runs[b].mesh);
        self.order.chunk_by(same_mesh).scan(0, |end, runs| {
            let first = *end;
            *end += runs.iter().map(|&run| batch.runs[run].jobs.len() as u32).sum::<u32>();
            Some((&*batch.runs[runs[0]].mesh, first..*end))
        })
    }

    /// Notes which tile each result of that batch is for.
    pub fn describe(&self, batch: &Batch, painted: &mut Painted) {
        painted.tiles.clear();
        self.jobs(batch).for_each(|jobs| painted.tiles.extend(jobs.iter().map(|job| job.tile)));
        painted.recipients.clear();
        painted.recipients.extend(self.order.iter().scan(0, |end, &run| {
            let JobRun { recipient, jobs, .. } = &batch.runs[run];
            *end += jobs.len();
            Some((*recipient, *end - jobs.len()..*end))
        }));
    }
}
