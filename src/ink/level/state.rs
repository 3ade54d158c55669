//! Time, checkpoints and saving.

use std::sync::Arc;

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::Level;
use crate::Result;
use crate::canvas::{
    Canvas, Checkpoint, Kind, Layout, Placement, Record, Saved, Saving, Snapshot, Transfer,
    refusal, set_bits,
};
use crate::error::check_amount;
use crate::ink::values::{self, BARE, Value, Values};

impl Canvas for Level {
    fn advance(&mut self, seconds: f32) -> Result<()> {
        check_amount("the time that passes", seconds)?;
        self.check_room()?;
        match self.fading.steps(seconds * self.look.style.fade) {
            0 => {}
            steps => self.fade(steps),
        }
        Ok(())
    }

    fn reset(&mut self) {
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
        self.engine
            .save(generation, move |snapshot| encode(&parts, snapshot, true).encode(Kind::Level))
    }

    pub(in crate::ink) fn save_as(&mut self, kind: Kind) -> Result<Saving> {
        let mut parts = Vec::new();
        for (slot, instance) in self.members.iter() {
            let tiles = instance.placement.iter().flat_map(Placement::tiles);
            parts.extend(self.part(slot, tiles.map(|(tile, _)| tile)));
        }
        parts.sort_unstable_by_key(|part| part.id);
        self.engine.save(0, move |snapshot| encode(&parts, snapshot, false).encode(kind))
    }

    pub(in crate::ink) fn load_saved(&mut self, saved: &Saved) -> Result<()> {
        let mut staged = vec![Values::zeroed(); self.tile_owners.len()];
        let mut is_loaded = vec![!saved.is_delta; staged.len()];
        let saved_checksums: Vec<u32> =
            saved.mappings.iter().map(|mapping| mapping.checksum()).collect();
        let mut checksums = FxHashMap::default();
        for record in &saved.records {
            let (id, slot) = (record.id, self.members.slot_of(record.id));
            let Some(placement) = slot.and_then(|slot| self.members[slot].placement.as_ref())
            else {
                return Err(refusal(format!("has ink for member {id}, which this level lacks")));
            };
            let layout = &placement.layout;
            let own = *checksums.entry(Arc::as_ptr(layout)).or_insert_with(|| identify(layout));
            let checksum = saved_checksums.get(record.mapping as usize).filter(|_| !saved.is_delta);
            let mut put = |tile: usize, lane: usize, value: Value| {
                staged[placement.tile(tile)].set(lane, value);
                is_loaded[placement.tile(tile)] = true;
            };
            if (*checksum.unwrap_or(&record.mapping), record.count) == own {
                let values: Vec<_> = record.values().collect();
                for (tile, lane) in samples(layout) {
                    values[layout.index(tile, lane)].inspect(|&value| put(tile, lane, value));
                }
            } else if saved.is_delta {
                return Err(refusal(format!(
                    "has changes for another mesh, scale or density of member {id}"
                )));
            } else {
                let transfer =
                    Transfer::new(&saved.mappings[record.mapping as usize], &layout.geometry)?;
                let values: Vec<_> = record.values().map(|value| value.unwrap_or(BARE)).collect();
                for (tile, lane) in samples(layout) {
                    let position = layout.samples.tiles[tile].position(lane);
                    let taps = transfer.taps(layout.samples.triangles[tile][lane], position);
                    put(tile, lane, values::filter(&values, taps));
                }
            }
        }
        let snapshot = Snapshot::staged(&self.engine.gpu, bytemuck::cast_slice(&staged))?;
        self.restore(snapshot, |tile| is_loaded[tile]);
        self.fade_selected(|_| 0);
        Ok(())
    }

    /// Puts back the members' tiles that differ from a snapshot, and leaves them in `self.selected`.
    fn restore(&mut self, from: Snapshot, wanted: impl Fn(usize) -> bool) {
        let owner = |tile: usize| self.tile_owners[tile].filter(|_| wanted(tile));
        self.selected.clear();
        self.selected
            .extend(self.engine.tiles.generations.since(from.generation).filter_map(owner));
        self.engine.restore(from, |tile| owner(tile).is_some());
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

/// The tiles of one member that are being saved, by its layout's numbers.
struct Part {
    id: u64,
    placement: Placement,
    tiles: Vec<usize>,
}

/// A whole save leaves bare values out. A delta has every value of its tiles.
fn encode(parts: &[Part], snapshot: &[u8], is_delta: bool) -> Saved {
    let stored: &[Values] = bytemuck::cast_slice(snapshot);
    let mut saved = Saved { is_delta, mappings: Vec::new(), records: Vec::new() };
    let mut known = FxHashMap::default();
    for Part { id, placement, tiles } in parts {
        let layout = &placement.layout;
        let (mapping, count) = *known.entry(Arc::as_ptr(layout)).or_insert_with(|| {
            if is_delta {
                return identify(layout);
            }
            let mapping = layout.mapping();
            let entry = (saved.mappings.len() as u32, mapping.count());
            saved.mappings.push(mapping);
            entry
        });
        let mut values = vec![None; count];
        for &tile in tiles {
            for lane in set_bits(layout.samples.tiles[tile].used) {
                let value = stored[placement.tile(tile)].get(lane);
                values[layout.index(tile, lane)] = (is_delta || value != BARE).then_some(value);
            }
        }
        saved.records.push(Record::new(*id, mapping, values.into_iter()));
    }
    saved
}

/// The checksum of a layout's mapping, and how many places that has.
fn identify(layout: &Layout) -> (u32, usize) {
    let mapping = layout.mapping();
    (mapping.checksum(), mapping.count())
}

/// The tile and the lane of each sample.
fn samples(layout: &Layout) -> impl Iterator<Item = (usize, usize)> {
    let tiles = layout.samples.tiles.iter().enumerate();
    tiles.flat_map(|(index, tile)| set_bits(tile.used).map(move |lane| (index, lane)))
}
