//! The scores of a canvas's instances, and their total. They are worked out only when they are asked for.

use glam::{Mat4, Vec3};

use super::instance_score::{InstanceScore, Sums, TileResult};
use super::{BrushVolume, Instance, Members, Scored, Zone, burial};
use crate::mesh::{Bounds, Piece, Pose};

/// How many teams are scored.
pub const TEAMS: usize = 4;
/// The total is kept as a whole multiple of this world area, so that updates add no rounding error.
const TOTAL_UNIT: f64 = 1.0 / (1u64 << 60) as f64;

/// Areas in world units. Buried surface, which lies inside or against a solid, is in none of them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// All of the surface that counts.
    pub surface: f64,
    /// For each team, the part of that on which its ink shows.
    pub area: [f64; TEAMS],
}

impl Score {
    /// From sums in which 1 stands for the area `unit`.
    pub(super) fn of(sums: Sums<f64>, unit: f64) -> Self {
        let [area @ .., surface] = sums.map(|sum| sum * unit);
        Self { surface, area }
    }

    /// Each team's area as a fraction of the surface. It is 0 if there is no surface.
    pub fn coverage(&self) -> [f32; TEAMS] {
        self.area.map(|area| if area > 0.0 { (area / self.surface) as f32 } else { 0.0 })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Scores {
    /// By slot. An instance that takes no paint has none.
    entries: Vec<Option<Box<Entry>>>,
    total: Sums<i128>,
    /// The slots whose part of the total is out of date.
    changed: Vec<usize>,
    /// Boxes in which a still instance has come or gone, so that what is buried there is out of date.
    disturbed: Vec<Bounds>,
    /// The greatest distance at which an instance can be buried.
    burial_reach: f32,
}

#[derive(Debug)]
struct Entry {
    instance: InstanceScore,
    /// Its part of [`Scores::total`].
    in_total: Sums<i128>,
    /// Whether it is in [`Scores::changed`].
    is_changed: bool,
}

impl Scores {
    /// Starts to score a new, bare instance.
    pub fn add(&mut self, slot: usize, instance: &Instance, scored: Scored) {
        self.entries.resize_with(self.entries.len().max(slot + 1), || None);
        self.entries[slot] = instance.placement.as_ref().map(|placement| {
            Box::new(Entry {
                instance: InstanceScore::new(placement.mesh.clone(), scored),
                in_total: Sums::default(),
                is_changed: false,
            })
        });
        self.disturb(instance);
        self.follow(slot, instance.world_from_object);
    }

    /// Which surface of a piece counts, given what counts of the instance that it was sliced from.
    pub fn for_piece(&self, slot: usize, piece: &Piece) -> Scored {
        self.get(slot).map_or(Scored::All, |instance| instance.scored.for_piece(piece))
    }

    pub fn remove(&mut self, slot: usize, instance: &Instance) {
        self.disturb(instance);
        if let Some(entry) = self.entries[slot].take() {
            self.total.iter_mut().zip(entry.in_total).for_each(|(total, part)| *total -= part);
        }
    }

    /// Notes that an instance may bury other surface than before. Call it after the instance arrives and before it
    /// leaves.
    pub fn disturb(&mut self, instance: &Instance) {
        if !instance.is_moving {
            self.burial_reach = self.burial_reach.max(burial::reach_of(instance));
            self.disturbed.push(instance.bounds());
        }
    }

    /// Notes that an instance's single-sided triangles have changed, and so its floors and what it buries.
    pub fn reface(&mut self, slot: usize, instance: &Instance) {
        self.disturb(instance);
        if let Some(score) = self.change(slot) {
            score.forget_burial();
        }
    }

    /// Measures an instance's area under this transform from now on.
    pub fn follow(&mut self, slot: usize, world_from_object: Mat4) {
        if let Some(instance) = self.change(slot) {
            instance.follow(world_from_object);
        }
    }

    /// Stores which team's ink shows on some tiles of an instance, as a finished frame has read it back.
    pub fn set(&mut self, slot: usize, tiles: &[u32], results: &[TileResult]) {
        if let Some(instance) = self.change(slot) {
            instance.set(tiles, results);
        }
    }

    /// The score of all instances together.
    pub fn total(&mut self, members: &Members) -> Score {
        self.refresh(members);
        Score::of(self.total.map(|area| area as f64), TOTAL_UNIT)
    }

    /// The score of one instance.
    pub fn of(&mut self, members: &Members, slot: usize) -> Score {
        self.refresh(members);
        self.get(slot).map_or_else(Score::default, InstanceScore::score)
    }

    /// The score of an instance's surface within a zone.
    pub fn within(&mut self, members: &Members, slot: usize, zone: Zone) -> Score {
        self.refresh(members);
        self.get(slot).map_or_else(Score::default, |it| it.within(&members[slot], zone))
    }

    /// As [`InstanceScore::nearest`].
    pub fn nearest(
        &self,
        (slot, pose): (usize, Option<&Pose>),
        ball: &BrushVolume,
        side: Vec3,
        limit: &mut f32,
    ) -> Option<Option<u8>> {
        self.get(slot)?.nearest(pose, ball, side, limit)
    }

    fn get(&self, slot: usize) -> Option<&InstanceScore> {
        Some(&self.entries[slot].as_ref()?.instance)
    }

    /// An instance's score, which is noted as changed.
    #[inline]
    fn change(&mut self, slot: usize) -> Option<&mut InstanceScore> {
        let entry = self.entries[slot].as_mut()?;
        if !std::mem::replace(&mut entry.is_changed, true) {
            self.changed.push(slot);
        }
        Some(&mut entry.instance)
    }

    /// Works out whatever is out of date.
    fn refresh(&mut self, members: &Members) {
        while let Some(region) = self.disturbed.pop() {
            members.visit(region.grown(self.burial_reach), |slot| {
                if let Some(instance) = self.change(slot).filter(|_| !members[slot].is_moving) {
                    instance.forget_burial();
                }
            });
        }
        for slot in self.changed.drain(..) {
            let Some(entry) = &mut self.entries[slot] else { continue };
            entry.is_changed = false;
            entry.instance.refresh(members, slot);
            let Score { surface, area: [a, b, c, d] } = entry.instance.score();
            let parts = [a, b, c, d, surface].map(|area| (area / TOTAL_UNIT).min(1e33) as i128);
            for ((total, old), new) in self.total.iter_mut().zip(&mut entry.in_total).zip(parts) {
                *total += new - std::mem::replace(old, new);
            }
        }
    }
}
