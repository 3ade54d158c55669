//! Lays out the parameters of each run's instances in the frame's memory, in the order of drawing.
//!
//! Shaders read them as uniform arrays that `gl_InstanceIndex` indexes. Every GPU reads those
//! quickly, and unlike a storage buffer they give a helper invocation its values on every driver.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::batch::Batch;
use super::instances::Instances;
use super::params::{CrystalObjectParams, ObjectParams};
use crate::gpu::{Frame, Slice};
use crate::ink::InkParams;
use crate::mask::{Mode, Plan, Run};
use crate::{Error, Result};

/// The lengths of the arrays in `glsl/surface/common.glsl`. Each fits the 16 KiB that a uniform
/// buffer can have on every device.
const OBJECTS_PER_DRAW: usize = 144;
/// The array of a level's members has this length too.
const CRYSTALS_PER_DRAW: usize = 64;
pub(super) const OBJECTS_BYTES: usize = OBJECTS_PER_DRAW * size_of::<ObjectParams>();
pub(super) const MEMBERS_BYTES: usize = CRYSTALS_PER_DRAW * size_of::<InkParams>();
pub(super) const CRYSTALS_BYTES: usize = CRYSTALS_PER_DRAW * size_of::<CrystalObjectParams>();

/// The largest alignment that a device can require of a dynamic offset.
const ALIGNMENT: usize = 256;
const _: () = assert!(
    OBJECTS_BYTES.is_multiple_of(ALIGNMENT)
        && MEMBERS_BYTES.is_multiple_of(ALIGNMENT)
        && CRYSTALS_BYTES.is_multiple_of(ALIGNMENT)
        && (CRYSTALS_PER_DRAW * size_of::<ObjectParams>()).is_multiple_of(ALIGNMENT)
);

#[derive(Debug, Default)]
pub(super) struct RunData {
    /// Where each run's data starts, in bytes, by [`Run::first`].
    starts: FxHashMap<u32, usize>,
    /// For each batch, where its next repeat goes.
    cursors: Vec<usize>,
    /// Where the parameters of each capped crystal are, by its item.
    cap_crystals: FxHashMap<u32, usize>,
}

/// The instances of one draw: how many, and the dynamic offsets of their arrays.
pub(super) struct Chunk {
    pub instances: u32,
    pub objects: u32,
    pub crystals: u32,
    pub members: u32,
}

/// The arrays of one run: its crystals and its members if it has any, and then its objects once for each part.
struct RunOffsets {
    instances: usize,
    crystals: usize,
    members: usize,
    parts: usize,
}

impl RunOffsets {
    fn new(run: Run<'_>, batch: &Batch) -> Self {
        let (instances, is_shaded) = (run.items.len() + batch.repeats, run.role.writes_color());
        // A crystal's cap is shaded with the parameters of the run that counted it.
        let crystals = if batch.is_crystal { instances } else { 0 };
        let members = if is_shaded && batch.is_member { instances } else { 0 };
        Self { instances, crystals, members, parts: if is_shaded { batch.parts } else { 1 } }
    }

    /// Where the members start, in bytes from the start of the run's data.
    fn first_member(&self) -> usize {
        (self.crystals * size_of::<CrystalObjectParams>()).next_multiple_of(ALIGNMENT)
    }

    /// The bytes of a part's objects, from the start of the run's data.
    fn part(&self, part: usize) -> Range<usize> {
        let first = self.first_member()
            + (self.members * size_of::<InkParams>()).next_multiple_of(ALIGNMENT);
        let size = (self.instances * size_of::<ObjectParams>()).next_multiple_of(ALIGNMENT);
        first + part * size..first + (part + 1) * size
    }
}

impl RunData {
    /// Uploads the data of every run of `plan`.
    pub fn upload(
        &mut self,
        frame: &Frame,
        plan: &Plan<'_>,
        instances: &Instances,
    ) -> Result<Slice> {
        let phases = Mode::default().phases();
        let runs =
            || plan.runs(&phases).map(|run| (run, RunOffsets::new(run, instances.batch_of(run))));
        self.starts.clear();
        self.cap_crystals.clear();
        self.cursors.resize(instances.batches.len(), 0);
        let mut end = 0;
        for (run, offsets) in runs() {
            self.starts.insert(run.first, end);
            let batch = instances.place_of(run.items[0]).batch as usize;
            self.cursors[batch] =
                end + offsets.part(0).start + run.items.len() * size_of::<ObjectParams>();
            if offsets.crystals > 0 && !run.role.writes_color() {
                self.cap_crystals.insert(run.items[0], end);
            }
            end += offsets.part(offsets.parts - 1).end;
        }
        // A descriptor spans a whole array, however few of its elements a draw reads.
        let size = (end + OBJECTS_BYTES.max(CRYSTALS_BYTES)) as u64;
        Error::check_limit("the size of a view's parameters", size, u32::MAX.into())?;
        frame.upload_with(size, |mapped| {
            for (run, offsets) in runs() {
                let data = &mut mapped[self.starts[&run.first]..];
                let places = || run.items.iter().map(|&item| instances.place_of(item));
                write(
                    data,
                    places()
                        .take(offsets.crystals)
                        .map(|place| &instances.crystals[place.crystal as usize]),
                );
                let members = places()
                    .take(offsets.members)
                    .map(|place| &instances.members[place.member as usize]);
                write(&mut data[offsets.first_member()..], members);
                for part in 0..offsets.parts {
                    let objects =
                        places().map(|place| &instances.objects[place.params as usize + part]);
                    write(&mut data[offsets.part(part)], objects);
                }
            }
            for (batch, span) in instances.repeats.spans() {
                let (bytes, cursor) = (bytemuck::cast_slice(span), &mut self.cursors[batch]);
                mapped[*cursor..][..bytes.len()].copy_from_slice(bytes);
                *cursor += bytes.len();
            }
        })
    }

    /// The dynamic offset at which the first crystal is that of an item's cap, if that is a crystal.
    pub fn cap_crystal(&self, item: u32) -> Option<u32> {
        self.cap_crystals.get(&item).map(|&offset| offset as u32)
    }

    /// The draws that it takes to draw one part of every object of a run.
    pub fn chunks(
        &self,
        run: Run<'_>,
        batch: &Batch,
        part: usize,
    ) -> impl Iterator<Item = Chunk> + use<> {
        let (start, offsets) = (self.starts[&run.first], RunOffsets::new(run, batch));
        let length = if offsets.crystals + offsets.members > 0 {
            CRYSTALS_PER_DRAW
        } else {
            OBJECTS_PER_DRAW
        };
        (0..offsets.instances).step_by(length).map(move |first| Chunk {
            instances: length.min(offsets.instances - first) as u32,
            objects: (start + offsets.part(part).start + first * size_of::<ObjectParams>()) as u32,
            crystals: (start + first.min(offsets.crystals) * size_of::<CrystalObjectParams>())
                as u32,
            members: (start
                + offsets.first_member()
                + first.min(offsets.members) * size_of::<InkParams>()) as u32,
        })
    }
}

fn write<'a, T: bytemuck::NoUninit>(bytes: &mut [u8], values: impl Iterator<Item = &'a T>) {
    for (slot, value) in bytes.chunks_exact_mut(size_of::<T>()).zip(values) {
        slot.copy_from_slice(bytemuck::bytes_of(value));
    }
}
