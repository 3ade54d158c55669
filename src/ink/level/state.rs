//! Time, checkpoints and saving.

use std::sync::Arc;

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::Level;
use crate::Result;
use crate::canvas::{
    Canvas, Checkpoint, Described, Instance, Kind, LegacyMesh, Placement, Record, SampledMesh,
    Saved, Saving, Snapshot, Transfer, axis_lengths, refusal, set_bits,
};
use crate::error::{check_non_negative, ensure};
use crate::ink::values::{self, BARE, Value, Values};

impl Canvas for Level {
    fn advance(&mut self, seconds: f32) -> Result<()> {
        check_non_negative("the time that passes", seconds)?;
        self.check_room()?;
        let end = self.clock + f64::from(seconds);
        while let Some(due) = self.next_drip().filter(|&due| due <= end) {
            self.pass_until(due);
            self.run_drip()?;
        }
        self.pass_until(end);
        Ok(())
    }

    fn reset(&mut self) {
        self.drips.clear();
        self.fade(u8::MAX);
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        self.engine.checkpoint()
    }

    /// Members stay as they are: one that came after the checkpoint is left bare, and one that was
    /// removed does not come back.
    fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let snapshot = self.engine.snapshot_of(checkpoint)?;
        let generation = snapshot.generation;
        self.drips.clear();
        self.restore(snapshot, |_| true);
        self.fade_selected(|instance| if instance.added < generation { 0 } else { u8::MAX });
        Ok(())
    }

    fn save(&mut self) -> Result<Saving> {
        self.save_as(Kind::Level)
    }

    /// Each saved member has to be in the level, under its id. Other members are left bare, unless the
    /// bytes are from [`Level::save_since`].
    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        self.load_saved(&Saved::decode(bytes, Kind::Level, None)?)
    }

    fn backlog(&self) -> f32 {
        self.engine.backlog()
    }
}

impl Level {
    /// Starts to save only what has changed since a checkpoint, as for a player who joins late.
    /// [`Canvas::load`] applies those bytes on top of the ink as it was then. They are small, and so
    /// they load only into the same members at the same density, in the same release of ashfx.
    ///
    /// # Errors
    /// If another canvas made the checkpoint, or memory runs out.
    pub fn save_since(&mut self, checkpoint: &Checkpoint) -> Result<Saving> {
        let generation = self.engine.snapshot_of(checkpoint)?.generation;
        let changed = self.engine.tiles.generations.since(generation);
        let mut tiles: Vec<_> = changed.filter_map(|tile| self.tile_owners[tile]).collect();
        tiles.sort_unstable();
        let part = |tiles: &[(u32, u32)]| {
            self.part(tiles[0].0 as usize, tiles.iter().map(|&(_, tile)| tile as usize))
        };
        let parts: Vec<_> = tiles.chunk_by(|a, b| a.0 == b.0).filter_map(part).collect();
        self.save_parts(parts, Kind::Level, true)
    }

    /// Starts to save one member, in the same form as an [`Ink`](crate::ink::Ink) with an atlas.
    ///
    /// # Errors
    /// If the level has no such member that takes ink, or memory runs out.
    pub fn save_member(&mut self, id: u64) -> Result<Saving> {
        let part = self.whole_part(self.inked_slot(id)?).map(|part| Part { id: 0, ..part });
        self.save_parts(part.into_iter().collect(), Kind::AtlasInk, false)
    }

    /// Replaces one member's ink by what [`Level::save_member`], or an [`Ink`](crate::ink::Ink) with an
    /// image, has saved.
    ///
    /// # Errors
    /// As for [`Canvas::load`], or if the level has no such member that takes ink.
    pub fn load_member(&mut self, id: u64, bytes: &[u8]) -> Result<()> {
        let slot = self.inked_slot(id)?;
        let Instance { geometry, world_from_object, .. } = &self.members[slot];
        let original =
            LegacyMesh { geometry, described: Described::Atlas(axis_lengths(*world_from_object)) };
        let mut saved = Saved::decode(bytes, Kind::AtlasInk, Some(original))?;
        saved.records[0].id = id;
        self.load_into(&saved, |other| other == slot)
    }

    /// Makes one member bare, if there is one with this id.
    pub fn reset_member(&mut self, id: u64) {
        if let Some(slot) = self.members.slot_of(id) {
            self.clear(slot);
        }
    }

    /// As [`Canvas::load`], but it passes over saved members that the level lacks. Returns whether there
    /// were none.
    #[cfg(feature = "scene")]
    pub(crate) fn load_present(&mut self, bytes: &[u8]) -> Result<bool> {
        let mut saved = Saved::decode(bytes, Kind::Level, None)?;
        let count = saved.records.len();
        saved.records.retain(|record| self.member(record.id).is_some());
        self.load_saved(&saved).map(|()| saved.records.len() == count)
    }

    pub(in crate::ink) fn save_as(&mut self, kind: Kind) -> Result<Saving> {
        let mut parts: Vec<_> =
            self.members.iter().filter_map(|(slot, _)| self.whole_part(slot)).collect();
        parts.sort_unstable_by_key(|part| part.id);
        self.save_parts(parts, kind, false)
    }

    fn save_parts(&mut self, parts: Vec<Part>, kind: Kind, is_delta: bool) -> Result<Saving> {
        let of_part = |part: &Part| {
            part.tiles.iter().map(|&tile| part.placement.tile(tile)).collect::<Vec<_>>()
        };
        let mut tiles: Vec<usize> = parts.iter().flat_map(of_part).collect();
        tiles.sort_unstable();
        // A buffer cannot be empty.
        let size = (tiles.len().max(1) * size_of::<Values>()) as u64;
        self.engine.save(tiles.clone().into_iter(), size, move |snapshot| {
            let stored: &[Values] = bytemuck::cast_slice(snapshot);
            let values_of = |tile| &stored[tiles.partition_point(|&other| other < tile)];
            encode(&parts, values_of, is_delta).encode(kind)
        })
    }

    pub(in crate::ink) fn load_saved(&mut self, saved: &Saved) -> Result<()> {
        self.load_into(saved, |_| !saved.is_delta).map(|()| self.drips.clear())
    }

    /// Wherever the saved state has no value, the instances whose slots `is_replaced` accepts become bare.
    fn load_into(&mut self, saved: &Saved, is_replaced: impl Fn(usize) -> bool) -> Result<()> {
        let replaced = self.members.iter().filter(|&(slot, _)| is_replaced(slot));
        let replaced =
            replaced.flat_map(|(_, instance)| &instance.placement).flat_map(Placement::tiles);
        let mut staged: FxHashMap<usize, Values> =
            replaced.map(|(_, tile)| (tile, Values::zeroed())).collect();
        let saved_checksums: Vec<u32> =
            saved.mappings.iter().map(|mapping| mapping.checksum()).collect();
        let mut checksums = FxHashMap::default();
        for record in &saved.records {
            let (id, slot) = (record.id, self.members.slot_of(record.id));
            let Some(placement) = slot.and_then(|slot| self.members[slot].placement.as_ref())
            else {
                return Err(refusal(format!("has ink for member {id}, which this level lacks")));
            };
            let mesh = &placement.mesh;
            let own = *checksums.entry(Arc::as_ptr(mesh)).or_insert_with(|| identify(mesh));
            let checksum = saved_checksums.get(record.mapping as usize).filter(|_| !saved.is_delta);
            let mut put = |tile: usize, lane: usize, value: Value| {
                staged.entry(placement.tile(tile)).or_insert_with(Values::zeroed).set(lane, value);
            };
            if (*checksum.unwrap_or(&record.mapping), record.count) == own {
                let values: Vec<_> = record.values().collect();
                for (tile, lane) in samples(mesh) {
                    values[mesh.index(tile, lane)].inspect(|&value| put(tile, lane, value));
                }
            } else if saved.is_delta {
                return Err(refusal(format!(
                    "has changes for another mesh, scale or density of member {id}"
                )));
            } else {
                let transfer =
                    Transfer::new(&saved.mappings[record.mapping as usize], &mesh.geometry)?;
                let values: Vec<_> = record.values().map(|value| value.unwrap_or(BARE)).collect();
                for (tile, lane) in samples(mesh) {
                    let position = mesh.samples.tiles[tile].position(lane);
                    let taps = transfer.taps(mesh.samples.triangles[tile][lane], position);
                    put(tile, lane, values::filter(&values, taps));
                }
            }
        }
        let mut tiles: Vec<usize> = staged.keys().copied().collect();
        if tiles.is_empty() {
            return Ok(());
        }
        tiles.sort_unstable();
        let packed: Vec<Values> = tiles.iter().map(|tile| staged[tile]).collect();
        let snapshot = Snapshot::staged(&self.engine.gpu, bytemuck::cast_slice(&packed))?;
        self.restore(snapshot, |tile| staged.contains_key(&tile));
        self.fade_selected(|_| 0);
        Ok(())
    }

    /// Puts back the members' tiles that differ from a snapshot, and leaves them in `self.selected`.
    pub(super) fn restore(&mut self, from: Snapshot, wanted: impl Fn(usize) -> bool) {
        let owner = |tile: usize| self.tile_owners[tile].filter(|_| wanted(tile));
        self.selected.clear();
        self.selected
            .extend(self.engine.tiles.generations.since(from.generation).filter_map(owner));
        self.engine.restore(from, |tile| owner(tile).is_some());
    }

    fn pass_until(&mut self, time: f64) {
        let seconds = time - std::mem::replace(&mut self.clock, time);
        match self.fading.steps(seconds as f32 * self.checked_style.style.fade) {
            0 => {}
            steps => self.fade(steps),
        }
    }

    pub(super) fn inked_slot(&self, id: u64) -> Result<usize> {
        let slot = self.slot_of(id)?;
        ensure!(self.members[slot].placement.is_some(), "member {id} takes no ink");
        Ok(slot)
    }

    fn whole_part(&self, slot: usize) -> Option<Part> {
        self.part(slot, self.members[slot].placement.as_ref()?.tiles().map(|(tile, _)| tile))
    }

    fn part(&self, slot: usize, tiles: impl Iterator<Item = usize>) -> Option<Part> {
        let instance = &self.members[slot];
        Some(Part {
            id: instance.id,
            placement: instance.placement.clone()?,
            tiles: tiles.collect(),
        })
    }
}

/// The tiles of one member that are being saved, by its mesh's numbers.
struct Part {
    id: u64,
    placement: Placement,
    tiles: Vec<usize>,
}

/// A whole save leaves bare values out. A delta has every value of its tiles.
fn encode<'a>(parts: &[Part], values_of: impl Fn(usize) -> &'a Values, is_delta: bool) -> Saved {
    let mut saved = Saved { is_delta, mappings: Vec::new(), records: Vec::new() };
    let mut known = FxHashMap::default();
    for Part { id, placement, tiles } in parts {
        let mesh = &placement.mesh;
        let (mapping, count) = *known.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
            if is_delta {
                return identify(mesh);
            }
            let mapping = mesh.mapping();
            let entry = (saved.mappings.len() as u32, mapping.count());
            saved.mappings.push(mapping);
            entry
        });
        let mut values = vec![None; count];
        for &tile in tiles {
            let stored = values_of(placement.tile(tile));
            for lane in set_bits(mesh.samples.tiles[tile].used) {
                let value = stored.get(lane);
                values[mesh.index(tile, lane)] = (is_delta || value != BARE).then_some(value);
            }
        }
        saved.records.push(Record::new(*id, mapping, values.into_iter()));
    }
    saved
}

/// The checksum of a mesh's mapping, and how many places that has.
fn identify(mesh: &SampledMesh) -> (u32, usize) {
    let mapping = mesh.mapping();
    (mapping.checksum(), mapping.count())
}

/// The tile and the lane of each sample.
fn samples(mesh: &SampledMesh) -> impl Iterator<Item = (usize, usize)> {
    let tiles = mesh.samples.tiles.iter().enumerate();
    tiles.flat_map(|(index, tile)| set_bits(tile.used).map(move |lane| (index, lane)))
}
