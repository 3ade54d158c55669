//! Whose paint shows where, and on how much of the true area.

use std::sync::Arc;

use glam::{DVec3, Mat4, UVec2, Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::samples::{Cluster, Samples, blend, centered_corners, nearest_weights};
use super::{
    AreaScale, Bitmap, BrushVolume, Instance, LANES, Members, MeshZone, SampledMesh, Zone, burial,
    set_bits,
};
use crate::Result;
use crate::error::ensure;
use crate::mesh::{Bounds, Geometry, Piece, Pose};

/// How many teams are scored.
pub const TEAMS: usize = 4;
/// For each team, the lanes of a tile in which its paint shows.
pub(crate) type Owners = [u64; TEAMS];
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
    /// Each team's area as a fraction of the surface. It is 0 if there is no surface.
    pub fn coverage(&self) -> [f32; TEAMS] {
        self.area.map(|area| if area > 0.0 { (area / self.surface) as f32 } else { 0.0 })
    }
}

/// Which surface counts for the score. All of it takes paint.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Scored {
    /// All of it.
    #[default]
    All,
    /// What faces within 45 degrees of +Y. For a member that moves, that is judged when it is added.
    Floors,
    /// The triangles with these indices.
    Triangles(Arc<[u32]>),
}

/// Sums of weights: one for each team, and then that of the whole surface.
type Sums<T> = [T; TEAMS + 1];

/// The scores of a canvas's instances, and their total.
#[derive(Debug, Default)]
pub(crate) struct Scores {
    /// By slot.
    tallies: Vec<Option<Tally>>,
    total: Sums<i128>,
    /// The slots whose part of the total is out of date.
    changed: Vec<usize>,
    /// Boxes in which a still instance has come or gone, so that burial there is out of date.
    disturbed: Vec<Bounds>,
    /// The greatest distance at which an instance can be buried.
    burial_reach: f32,
}

/// The score of one instance.
#[derive(Debug)]
struct Tally {
    mesh: Arc<SampledMesh>,
    scored: Scored,
    owners: Vec<Owners>,
    /// For each tile, the lanes that count. Empty while it is out of date.
    counted: Vec<u64>,
    area_scale: AreaScale,
    /// The world area that a weight of 1 stands for.
    unit: f64,
    /// `None` while they are out of date.
    sums: Option<Sums<u64>>,
    in_total: Sums<i128>,
    is_changed: bool,
}

impl Scores {
    /// Fails unless `scored` and `opacity` suit this mesh.
    pub fn check(geometry: &Geometry, scored: &Scored, opacity: Option<&Bitmap>) -> Result<()> {
        ensure!(opacity.is_none() || geometry.uvs().is_some(), "an opacity needs a mesh with UVs");
        if let Scored::Triangles(triangles) = scored {
            let (count, last) = (geometry.triangles().len(), triangles.iter().max().unwrap_or(&0));
            ensure!(
                (*last as usize) < count,
                "triangle {last} is scored, but the mesh has {count}"
            );
        }
        Ok(())
    }

    /// Starts to score a new, bare instance.
    pub fn add(&mut self, slot: usize, instance: &Instance, scored: Scored) {
        self.tallies.resize_with(self.tallies.len().max(slot + 1), || None);
        self.tallies[slot] = instance.placement.as_ref().map(|placement| Tally {
            mesh: placement.mesh.clone(),
            scored,
            owners: vec![[0; TEAMS]; placement.mesh.samples.tiles.len()],
            counted: Vec::new(),
            area_scale: AreaScale::EVEN,
            unit: 0.0,
            sums: None,
            in_total: Sums::default(),
            is_changed: false,
        });
        self.disturb(instance);
        self.follow(slot, instance.world_from_object);
    }

    /// Which surface of a piece counts, given what counts of the instance that it was sliced from.
    pub fn for_piece(&self, slot: usize, piece: &Piece) -> Scored {
        let Some(Tally { scored, .. }) = &self.tallies[slot] else { return Scored::All };
        let Scored::Triangles(named) = scored else { return scored.clone() };
        let named: FxHashSet<u32> = named.iter().copied().collect();
        let is_named = |&triangle: &u32| named.contains(&piece.sources[triangle as usize]);
        Scored::Triangles(piece.surface.clone().filter(is_named).collect())
    }

    pub fn remove(&mut self, slot: usize, instance: &Instance) {
        self.disturb(instance);
        if let Some(tally) = self.tallies[slot].take() {
            self.total.iter_mut().zip(tally.in_total).for_each(|(total, part)| *total -= part);
        }
    }

    /// Marks burial around an instance as out of date. Call it after the instance arrives and before it leaves.
    pub fn disturb(&mut self, instance: &Instance) {
        if !instance.is_moving {
            self.burial_reach = self.burial_reach.max(burial::reach_of(instance));
            self.disturbed.push(instance.bounds());
        }
    }

    /// Measures an instance's area under this transform from now on.
    pub fn follow(&mut self, slot: usize, world_from_object: Mat4) {
        let Some(tally) = self.change(slot) else { return };
        // A transform that leaves no area changes nothing.
        let factor = AreaScale::overall(world_from_object);
        if factor > 0.0 {
            tally.unit = tally.mesh.samples.unit * factor;
        }
        if tally.area_scale.follow(world_from_object) {
            tally.sums = None;
        }
    }

    /// Takes in what a frame has found for some tiles of an instance: the [`Owners`] of each, as bytes.
    pub fn set(&mut self, slot: usize, tiles: &[u32], found: &[u8]) {
        let Some(tally) = self.change(slot) else { return };
        let found = found.as_chunks().0;
        for (tiles, found) in tiles.chunks(LANES).zip(found.chunks(LANES)) {
            tally.set(tiles, found);
        }
    }

    /// The score of all instances together.
    pub fn total(&mut self, members: &Members) -> Score {
        self.refresh(members);
        score(self.total.map(|area| area as f64), TOTAL_UNIT)
    }

    /// The score of one instance.
    pub fn of(&mut self, members: &Members, slot: usize) -> Score {
        self.refresh(members);
        self.tallies[slot].as_ref().map_or_else(Score::default, Tally::score)
    }

    /// The score of an instance's surface within a zone.
    pub fn within(&mut self, members: &Members, slot: usize, zone: Zone) -> Score {
        self.refresh(members);
        let Some(tally) = &self.tallies[slot] else { return Score::default() };
        let (samples, center) = (&tally.mesh.samples, members[slot].geometry.bounds().center());
        let (mut area_scale, mut unit, mut sums) = (tally.area_scale, tally.unit, [0; _]);
        if let Zone::Ball { world_from_object, .. } = zone {
            area_scale.follow(world_from_object);
            unit = samples.unit * AreaScale::overall(world_from_object);
        }
        let mut add = |tile: usize, lanes: u64, is_inside: &dyn Fn(usize) -> bool| {
            let lanes = set_bits(lanes & tally.counted[tile]).filter(|&lane| is_inside(lane));
            tally.add_tile(&mut sums, &area_scale, tile, lanes.map(|lane| 1 << lane).sum());
        };
        match (zone.in_mesh(center), &members[slot].pose) {
            (MeshZone::Ball(ball), Some(pose)) => tally.mesh.visit_posed(pose, &ball, |run| {
                add(run.tile, run.lanes, &|lane| ball.contains(run.position(lane)));
            }),
            (zone, _) => zone.visit(&samples.tree, |cluster| {
                let Cluster { tile, lanes, .. } = samples.clusters[cluster];
                add(tile, lanes, &|lane| zone.contains(samples.tiles[tile].position(lane)));
            }),
        }
        score(sums.map(|sum| sum as f64), unit)
    }

    /// Finds the instance's sample that is nearest to the middle of a ball, and returns its owner, which is
    /// `Some(None)` if it is bare. `limit` is the greatest squared distance to accept, in radii, and is
    /// lowered to the sample's.
    /// Samples whose normal at rest points away from `side` are passed over.
    pub fn nearest(
        &self,
        (slot, pose): (usize, Option<&Pose>),
        ball: &BrushVolume,
        side: Vec3,
        limit: &mut f32,
    ) -> Option<Option<u8>> {
        let Tally { mesh, owners, .. } = self.tallies[slot].as_ref()?;
        let (samples, mut nearest) = (&mesh.samples, None);
        let mut consider = |tile: usize, lane: usize, position: Vec3, limit: &mut f32| {
            let distance = squared_distance(ball, position);
            if distance <= *limit && samples.tiles[tile].normal(lane).dot(side) >= 0.0 {
                (*limit, nearest) = (distance, Some((tile, lane)));
            }
        };
        match pose {
            Some(pose) => mesh.visit_posed(pose, ball, |run| {
                set_bits(run.lanes)
                    .for_each(|lane| consider(run.tile, lane, run.position(lane), limit));
            }),
            None => samples.tree.nearest(limit, ball.squared_distances(), |cluster, limit| {
                let Cluster { tile, lanes, .. } = samples.clusters[cluster];
                for lane in set_bits(lanes) {
                    consider(tile, lane, samples.tiles[tile].position(lane), limit);
                }
            }),
        }
        let (tile, lane) = nearest?;
        Some(owners[tile].iter().position(|lanes| lanes >> lane & 1 != 0).map(|team| team as u8))
    }

    /// An instance's tally, which is noted as changed.
    #[inline]
    fn change(&mut self, slot: usize) -> Option<&mut Tally> {
        let tally = self.tallies[slot].as_mut()?;
        if !std::mem::replace(&mut tally.is_changed, true) {
            self.changed.push(slot);
        }
        Some(tally)
    }

    /// Works out whatever is out of date.
    fn refresh(&mut self, members: &Members) {
        while let Some(region) = self.disturbed.pop() {
            members.visit(region.grown(self.burial_reach), |slot| {
                if let Some(tally) = self.change(slot).filter(|_| !members[slot].is_moving) {
                    tally.counted.clear();
                    tally.sums = None;
                }
            });
        }
        for slot in self.changed.drain(..) {
            let Some(tally) = &mut self.tallies[slot] else { continue };
            tally.refresh(members, slot);
            let Score { surface, area: [a, b, c, d] } = tally.score();
            let parts = [a, b, c, d, surface].map(|area| (area / TOTAL_UNIT).min(1e33) as i128);
            for ((total, old), new) in self.total.iter_mut().zip(&mut tally.in_total).zip(parts) {
                *total += new - std::mem::replace(old, new);
            }
        }
    }
}

impl Tally {
    /// Replaces the owners of at most 64 different tiles. Most of its time would go to waiting for memory,
    /// so the first two loops have no branches, which lets their cache misses overlap.
    fn set(&mut self, tiles: &[u32], found: &[[u8; size_of::<Owners>()]]) {
        let (mut changed, mut is_partial) = ([[0; TEAMS]; LANES], 0);
        for (index, (&tile, found)) in tiles.iter().zip(found).enumerate() {
            let new: Owners = bytemuck::cast(*found);
            let old = std::mem::replace(&mut self.owners[tile as usize], new);
            let counted = self.counted.get(tile as usize).unwrap_or(&0);
            changed[index] = std::array::from_fn(|team| (old[team] ^ new[team]) & counted);
            let has_part = |any, lanes: &u64| any | (lanes.wrapping_add(1) > 1);
            is_partial |= u64::from(changed[index].iter().fold(false, has_part)) << index;
        }
        let (Some(sums), samples) = (&mut self.sums, &self.mesh.samples) else { return };
        samples.prefetch_weights(set_bits(is_partial).map(|index| tiles[index] as usize));
        for (&tile, changed) in tiles.iter().zip(&changed) {
            let (tile, new) = (tile as usize, &self.owners[tile as usize]);
            let bits = |bits: u64, &lanes: &u64| bits << 1 | u64::from(lanes != 0);
            for team in set_bits(changed.iter().rev().fold(0, bits)) {
                sums[team] += weigh(samples, &self.area_scale, tile, changed[team] & new[team]);
                sums[team] -= weigh(samples, &self.area_scale, tile, changed[team] & !new[team]);
            }
        }
    }

    fn refresh(&mut self, members: &Members, slot: usize) {
        self.is_changed = false;
        if self.counted.is_empty() {
            let instance = &members[slot];
            self.counted = self.selected_lanes(instance);
            if !instance.is_moving {
                members.visit(instance.bounds().grown(burial::reach_of(instance)), |other| {
                    if other != slot && !members[other].is_moving {
                        burial::bury(
                            instance,
                            &self.mesh.samples,
                            &members[other],
                            &mut self.counted,
                        );
                    }
                });
            }
        }
        if self.sums.is_none() {
            let mut sums = [0; _];
            for (tile, &lanes) in self.counted.iter().enumerate() {
                self.add_tile(&mut sums, &self.area_scale, tile, lanes);
            }
            self.sums = Some(sums);
        }
    }

    /// For each tile, the lanes that the host wants scored, and that are not cut out.
    fn selected_lanes(&self, instance: &Instance) -> Vec<u64> {
        /// The cosine of 45 degrees, less what rounding can take from a normal.
        const FLOOR: f64 = 0.7;
        let SampledMesh { geometry, samples, .. } = &*self.mesh;
        if self.scored == Scored::All && instance.opacity.is_none() {
            return samples.tiles.iter().map(|tile| tile.used).collect();
        }
        let mut is_named = Vec::new();
        if let Scored::Triangles(triangles) = &self.scored {
            is_named.resize(geometry.triangles().len(), false);
            triangles.iter().for_each(|&triangle| is_named[triangle as usize] = true);
        }
        let world_normal = AreaScale::cofactors(instance.world_from_object);
        let of_tile = |index: usize| {
            let (tile, triangles) = (&samples.tiles[index], &samples.triangles[index]);
            let is_scored = |&lane: &usize| match self.scored {
                Scored::All => true,
                Scored::Floors => {
                    (world_normal * tile.normal(lane).as_dvec3()).normalize_or_zero().y >= FLOOR
                }
                Scored::Triangles(_) => is_named[triangles[lane] as usize],
            };
            let shows = |&lane: &usize| {
                instance.opacity.as_ref().is_none_or(|opacity| {
                    let corners = centered_corners(geometry, triangles[lane]);
                    let weights = nearest_weights(corners, tile.position(lane).as_dvec3());
                    is_opaque(geometry, triangles[lane], weights, opacity)
                })
            };
            set_bits(tile.used).filter(is_scored).filter(shows).map(|lane| 1 << lane).sum::<u64>()
        };
        (0..samples.tiles.len()).map(of_tile).collect()
    }

    fn add_tile(&self, sums: &mut Sums<u64>, area_scale: &AreaScale, tile: usize, lanes: u64) {
        for (sum, owned) in sums.iter_mut().zip(self.owners[tile].into_iter().chain([u64::MAX])) {
            *sum += weigh(&self.mesh.samples, area_scale, tile, owned & lanes);
        }
    }

    fn score(&self) -> Score {
        score(self.sums.unwrap_or_default().map(|sum| sum as f64), self.unit)
    }
}

fn score(sums: Sums<f64>, unit: f64) -> Score {
    let [area @ .., surface] = sums.map(|sum| sum * unit);
    Score { surface, area }
}

fn squared_distance(ball: &BrushVolume, position: Vec3) -> f32 {
    ball.brush_from_mesh.transform_point3(position).length_squared()
}

/// The area of some lanes of a tile. Each lane's is rounded by itself, so that adding and later subtracting
/// it leaves a sum exactly as it was.
#[inline]
fn weigh(samples: &Samples, area_scale: &AreaScale, tile: usize, lanes: u64) -> u64 {
    if lanes == 0 {
        return 0;
    } else if *area_scale == AreaScale::EVEN {
        return samples.weight_of(tile, lanes).into();
    }
    let weights = &samples.weights[tile];
    let stretched = |lane| weights[lane] as f32 * area_scale.of(samples.tiles[tile].normal(lane));
    set_bits(lanes).map(|lane| stretched(lane).round() as u64).sum()
}

/// Whether an image of opacity over a mesh's own UVs is above zero at a point of a triangle.
pub(crate) fn is_opaque(
    geometry: &Geometry,
    triangle: u32,
    weights: DVec3,
    opacity: &Bitmap,
) -> bool {
    let Some(uvs) = geometry.uvs() else { return true };
    let corners = geometry.triangles()[triangle as usize].map(|vertex| uvs[vertex as usize]);
    let uv: Vec2 = blend(corners.map(|uv| uv.as_dvec2().extend(0.0)), weights).truncate().as_vec2();
    // The image repeats, but its far edge is still its own.
    let uv = uv.map(|at| if (-1e-6..=1.000_001).contains(&at) { at } else { at - at.floor() });
    let size = UVec2::from(opacity.size());
    let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
    opacity.values()[(texel.y * size.x + texel.x) as usize] > 0
}
