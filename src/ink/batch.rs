//! Marks that one step of a frame applies, sorted into the tiles that they touch.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::Vec3;

use super::gather::Gather;
use super::mark::Mark;
use super::style::Field;
use crate::Result;
use crate::canvas::{self, Layout, Placement, Positions, Snapshot, Stamps};
use crate::gpu::{Frame, Slice};

/// The most marks that one invocation may have to apply, one after another.
const MAX_MARKS: usize = 1 << 13;
/// What the positions of a tile add to a batch's work, so that they bound its memory as its overlaps do.
const POSED_WORK: usize = size_of::<Positions>() / size_of::<Overlap>();

/// `Job` of `ink/paint.comp`, in std430: one tile, and its list of overlaps.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Job {
    pub low: Vec3,
    /// The layout's number for the tile.
    pub tile: u32,
    pub step: Vec3,
    /// The canvas's number for it.
    pub target: u32,
    pub used: u64,
    pub two_sided: u64,
    pub first_overlap: u32,
    pub end_overlap: u32,
    padding: [u32; 2],
}

/// `Overlap` of `ink/paint.comp`, in std430: a mark, and the lanes of one tile that it can reach.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Overlap {
    pub lanes: u64,
    pub mark: u32,
    /// In a pose, the first word of the [`Positions`] that it meets them at. At rest it is 0.
    pub positions: u32,
}

/// An [`Overlap`] that waits in a batch.
#[derive(Debug, Clone, Copy)]
struct QueuedOverlap {
    lanes: u64,
    /// The layout's number for the tile.
    tile: u32,
    /// The canvas's number for it.
    target: u32,
    /// One more than an index into [`Batch::positions`], or 0.
    posed: u32,
}

/// Names an instance even after its slot has gone to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Recipient {
    pub slot: usize,
    pub added: u64,
}

#[derive(Debug)]
struct Entry {
    mark: Mark,
    recipient: Recipient,
    placement: Placement,
    overlaps: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Batch {
    /// That of the style which was set when the marks came.
    pub field: Field,
    pub stamps: Stamps,
    /// Whether it takes no further marks, since its tiles may go to another instance.
    pub is_closed: bool,
    /// What it does in place of any marks. It is closed.
    pub gather: Option<(Gather, Snapshot)>,
    entries: Vec<Entry>,
    overlaps: Vec<QueuedOverlap>,
    positions: Vec<Positions>,
}

impl canvas::Batch for Batch {
    fn work(&self) -> u64 {
        let gathered = self.gather.as_ref().map_or(0, |(gather, _)| gather.count);
        (self.overlaps.len() + POSED_WORK * self.positions.len()) as u64 + u64::from(gathered)
    }

    fn clear(&mut self) {
        (self.is_closed, self.gather) = (false, None);
        self.stamps.clear();
        self.entries.clear();
        self.overlaps.clear();
        self.positions.clear();
    }
}

impl Batch {
    pub fn accepts(&self, field: Field) -> bool {
        let is_full = self.entries.len() >= MAX_MARKS || self.stamps.is_full();
        self.field == field && !self.is_closed && !is_full
    }

    /// Adds a mark, given for each tile that it touches the layout's and the canvas's number, the lanes, and
    /// their places in a pose. One that touches nothing leaves no trace.
    pub fn push<'a>(
        &mut self,
        mark: Mark,
        (recipient, placement): (Recipient, &Placement),
        tiles: impl Iterator<Item = ([usize; 2], u64, Option<&'a Positions>)>,
    ) {
        let first = self.overlaps.len();
        self.overlaps.extend(tiles.map(|([tile, target], lanes, positions)| {
            self.positions.extend(positions);
            let posed = positions.map_or(0, |_| self.positions.len() as u32);
            QueuedOverlap { lanes, tile: tile as u32, target: target as u32, posed }
        }));
        if self.overlaps.len() > first {
            let (placement, overlaps) = (placement.clone(), first..self.overlaps.len());
            self.entries.push(Entry { mark, recipient, placement, overlaps });
        }
    }
}

/// The tiles of a batch's jobs, which is the order of their results.
#[derive(Debug, Default)]
pub(super) struct Painted {
    /// The layout's number for each.
    pub tiles: Vec<u32>,
    /// Each range of them that belongs to one instance.
    pub recipients: Vec<(Recipient, Range<usize>)>,
}

/// What a [`Job`] has that its layout does not.
#[derive(Debug, Clone, Copy, Default)]
struct OverlapList {
    target: u32,
    first: u32,
    end: u32,
}

/// A batch as jobs. The rest is working memory for a counting sort, whose cost follows the overlaps and
/// not the size of the canvas.
#[derive(Debug, Default)]
pub(super) struct Jobs {
    pub painted: Painted,
    lists: Vec<OverlapList>,
    /// Each range of jobs that has one layout, after an entry of the batch that has it.
    runs: Vec<(usize, Range<u32>)>,
    /// For each tile of the canvas, one more than the index of its job. All zero between batches.
    job_of_tile: Vec<u32>,
    entry_order: Vec<usize>,
    overlaps: Vec<Overlap>,
}

impl Jobs {
    pub fn new(tiles: usize) -> Self {
        Self { job_of_tile: vec![0; tiles], ..Self::default() }
    }

    /// Each layout of the batch that was last uploaded, with its jobs.
    pub fn runs<'a>(&self, batch: &'a Batch) -> impl Iterator<Item = (&'a Layout, Range<u32>)> {
        self.runs
            .iter()
            .map(|(entry, jobs)| (&*batch.entries[*entry].placement.layout, jobs.clone()))
    }

    /// Uploads the stamps, the marks, the overlaps, the jobs and the positions as one buffer, in which each part
    /// starts at a multiple of its element's size. Returns it, and the index of the first job.
    pub fn upload(&mut self, frame: &Frame, batch: &Batch) -> Result<(Slice, u32)> {
        let first_mark = batch.stamps.bytes().div_ceil(size_of::<Mark>());
        let marks_end = (first_mark + batch.entries.len()) * size_of::<Mark>();
        let first_overlap = marks_end.div_ceil(size_of::<Overlap>());
        let hits_end = (first_overlap + batch.overlaps.len()) * size_of::<Overlap>();
        let first_job = hits_end.div_ceil(size_of::<Job>());
        self.count(batch);
        let jobs_end = (first_job + self.lists.len()) * size_of::<Job>();
        self.sort(batch, [first_mark, first_overlap, jobs_end / 4].map(|first| first as u32));

        let size = jobs_end + size_of_val(&batch.positions[..]);
        let slice = frame.upload_with(size as u64, |mapped| {
            batch.stamps.write(mapped);
            let mut put =
                |at: usize, bytes: &[u8]| mapped[at..][..bytes.len()].copy_from_slice(bytes);
            for (index, entry) in (first_mark..).zip(&batch.entries) {
                put(index * size_of::<Mark>(), bytes_of(&entry.mark));
            }
            put(first_overlap * size_of::<Overlap>(), cast_slice(&self.overlaps));
            for (layout, jobs) in self.runs(batch) {
                for index in jobs.start as usize..jobs.end as usize {
                    put((first_job + index) * size_of::<Job>(), bytes_of(&self.job(layout, index)));
                }
            }
            put(jobs_end, cast_slice(batch.positions.as_flattened().as_flattened()));
        })?;
        Ok((slice, first_job as u32))
    }

    #[inline]
    fn job(&self, layout: &Layout, index: usize) -> Job {
        let (tile, OverlapList { target, first, end }) =
            (self.painted.tiles[index], self.lists[index]);
        let canvas::Tile { low, step, used, two_sided, .. } = layout.samples.tiles[tile as usize];
        let padding = [0; 2];
        Job {
            low,
            tile,
            step,
            target,
            used,
            two_sided,
            first_overlap: first,
            end_overlap: end,
            padding,
        }
    }

    /// Makes a job for each tile that a mark reaches, layout by layout, with its count of overlaps in [`OverlapList::end`].
    fn count(&mut self, batch: &Batch) {
        let layout_of = |&entry: &usize| Arc::as_ptr(&batch.entries[entry].placement.layout);
        let Painted { tiles, recipients } = &mut self.painted;
        self.entry_order.clear();
        self.entry_order.extend(0..batch.entries.len());
        self.entry_order.sort_unstable_by_key(layout_of);
        self.lists.clear();
        self.runs.clear();
        tiles.clear();
        recipients.clear();
        for entries in self.entry_order.chunk_by(|a, b| layout_of(a) == layout_of(b)) {
            let first_of_layout = tiles.len() as u32;
            for Entry { recipient, overlaps, .. } in entries.iter().map(|&e| &batch.entries[e]) {
                let first = tiles.len();
                for &QueuedOverlap { tile, target, .. } in &batch.overlaps[overlaps.clone()] {
                    let job = &mut self.job_of_tile[target as usize];
                    if *job == 0 {
                        self.lists.push(OverlapList { target, first: 0, end: 1 });
                        tiles.push(tile);
                        *job = tiles.len() as u32;
                    } else {
                        self.lists[*job as usize - 1].end += 1;
                    }
                }
                match recipients.last_mut() {
                    Some((last, jobs)) if last == recipient => jobs.end = tiles.len(),
                    _ => recipients.push((*recipient, first..tiles.len())),
                }
            }
            self.runs.push((entries[0], first_of_layout..tiles.len() as u32));
        }
    }

    /// Gives each job its list of overlaps, in the order of the marks.
    fn sort(&mut self, batch: &Batch, [first_mark, first_overlap, first_position]: [u32; 3]) {
        const WORDS: u32 = size_of::<Positions>() as u32 / 4;
        let mut next = first_overlap;
        for list in &mut self.lists {
            list.first = next;
            next += std::mem::replace(&mut list.end, next);
        }
        self.overlaps.resize(batch.overlaps.len(), Overlap::default());
        for (mark, Entry { overlaps, .. }) in (first_mark..).zip(&batch.entries) {
            for &QueuedOverlap { lanes, target, posed, .. } in &batch.overlaps[overlaps.clone()] {
                let positions = posed.checked_sub(1).map_or(0, |at| first_position + WORDS * at);
                let job = self.job_of_tile[target as usize] - 1;
                let end = &mut self.lists[job as usize].end;
                self.overlaps[(*end - first_overlap) as usize] = Overlap { lanes, mark, positions };
                *end += 1;
            }
        }
        self.lists.iter().for_each(|list| self.job_of_tile[list.target as usize] = 0);
    }
}
