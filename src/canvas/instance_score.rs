//! Which team's paint shows on each sample of one instance, and each team's total area.

use std::sync::Arc;

use glam::{Mat4, Vec3};
use prefetch_index::prefetch_index;

use super::samples::{Cluster, Samples};
use super::weights::Weights;
use super::{
    AreaScale, BrushVolume, Instance, Members, MeshZone, SampledMesh, Score, Scored, TEAMS, Zone,
    burial, set_bits,
};
use crate::mesh::Pose;

/// For each team, the lanes of a tile in which its paint shows.
type Owners = [u64; TEAMS];
/// [`Owners`] as the device writes them: for each quarter of a tile and each team, 16 lanes.
pub(crate) type TileResult = [[u16; TEAMS]; 4];
/// One sum for each team, and then that of the whole surface.
pub(super) type Sums<T> = [T; TEAMS + 1];

/// How many tiles ahead [`InstanceScore::set`] starts to load what it needs.
const LOOKAHEAD: usize = 16;

#[derive(Debug)]
pub(super) struct InstanceScore {
    mesh: Arc<SampledMesh>,
    pub scored: Scored,
    owners: Vec<Owners>,
    /// For each tile, the lanes that count. Empty while it is out of date.
    counted: Vec<u64>,
    area_scale: AreaScale,
    /// The world area that a weight of 1 stands for.
    unit: f64,
    /// The sums of the counted samples' weights. `None` while they are out of date.
    sums: Option<Sums<u64>>,
}

impl InstanceScore {
    /// The score of an instance that has no paint yet.
    pub fn new(mesh: Arc<SampledMesh>, scored: Scored) -> Self {
        let owners = vec![[0; TEAMS]; mesh.samples.tiles.len()];
        let (counted, area_scale) = (Vec::new(), AreaScale::EVEN);
        Self { mesh, scored, owners, counted, area_scale, unit: 0.0, sums: None }
    }

    /// Measures area under this transform from now on. A transform that leaves no area is ignored.
    pub fn follow(&mut self, world_from_object: Mat4) {
        let factor = AreaScale::overall(world_from_object);
        if factor > 0.0 {
            self.unit = self.mesh.samples.unit * factor;
        }
        if self.area_scale.follow(world_from_object) {
            self.sums = None;
        }
    }

    /// Notes that another part of the surface may now be buried.
    pub fn forget_burial(&mut self) {
        self.counted.clear();
        self.sums = None;
    }

    /// Replaces the owners of some tiles.
    pub fn set(&mut self, tiles: &[u32], results: &[TileResult]) {
        tiles.iter().take(2 * LOOKAHEAD).for_each(|&tile| self.prefetch(tile as usize));
        for (index, (&tile, result)) in tiles.iter().zip(results).enumerate() {
            if let Some(&later) = tiles.get(index + 2 * LOOKAHEAD) {
                self.prefetch(later as usize);
            }
            if let Some(&next) = tiles.get(index + LOOKAHEAD) {
                self.mesh.samples.weights[next as usize].prefetch();
            }
            let [a, b, c, d] = result;
            let owners =
                std::array::from_fn(|team| bytemuck::cast([a[team], b[team], c[team], d[team]]));
            self.set_tile(tile as usize, owners);
        }
    }

    #[inline]
    fn prefetch(&self, tile: usize) {
        prefetch_index(&self.owners, tile);
        prefetch_index(&self.counted, tile);
        prefetch_index(&self.mesh.samples.weights, tile);
    }

    #[inline]
    fn set_tile(&mut self, tile: usize, new: Owners) {
        let old = std::mem::replace(&mut self.owners[tile], new);
        let (Some(sums), samples) = (&mut self.sums, &self.mesh.samples) else { return };
        let (counted, is_even) = (self.counted[tile], self.area_scale == AreaScale::EVEN);
        if let (&Weights::Even(weight), true) = (&samples.weights[tile], is_even) {
            let weigh = |lanes: u64| u64::from(weight * (lanes & counted).count_ones());
            (0..TEAMS)
                .for_each(|team| sums[team] = sums[team] + weigh(new[team]) - weigh(old[team]));
            return;
        }
        for team in (0..TEAMS).filter(|&team| old[team] != new[team]) {
            let weigh = |lanes: u64| weigh(samples, &self.area_scale, tile, lanes & counted);
            sums[team] += weigh(new[team] & !old[team]);
            sums[team] -= weigh(old[team] & !new[team]);
        }
    }

    /// Works out whatever is out of date. `slot` is this instance's index in `members`.
    pub fn refresh(&mut self, members: &Members, slot: usize) {
        if self.counted.is_empty() {
            self.counted = self.scored.lanes(&members[slot], &self.mesh);
            burial::bury_by_sides(&members[slot], &self.mesh.samples, &mut self.counted);
            burial::bury_under_others(members, slot, &self.mesh.samples, &mut self.counted);
        }
        if self.sums.is_none() {
            let mut sums = [0; _];
            for (tile, &lanes) in self.counted.iter().enumerate() {
                self.add_tile(&mut sums, &self.area_scale, tile, lanes);
            }
            self.sums = Some(sums);
        }
    }

    /// As of the last [`InstanceScore::refresh`].
    pub fn score(&self) -> Score {
        Score::of(self.sums.unwrap_or_default().map(|sum| sum as f64), self.unit)
    }

    /// As [`InstanceScore::score`], for the surface within a zone.
    pub fn within(&self, instance: &Instance, zone: Zone) -> Score {
        let (samples, center) = (&self.mesh.samples, instance.geometry.bounds().center());
        let (mut area_scale, mut unit, mut sums) = (self.area_scale, self.unit, [0; _]);
        if let Zone::Ball { world_from_object, .. } = zone {
            area_scale.follow(world_from_object);
            unit = samples.unit * AreaScale::overall(world_from_object);
        }
        let mut add = |tile: usize, lanes: u64, is_inside: &dyn Fn(usize) -> bool| {
            let lanes = set_bits(lanes & self.counted[tile]).filter(|&lane| is_inside(lane));
            self.add_tile(&mut sums, &area_scale, tile, lanes.map(|lane| 1 << lane).sum());
        };
        match (zone.in_mesh(center), &instance.pose) {
            (MeshZone::Ball(ball), Some(pose)) => self.mesh.visit_posed(pose, &ball, |run| {
                add(run.tile, run.lanes, &|lane| ball.contains(run.position(lane)));
            }),
            (zone, _) => zone.visit(&samples.tree, |cluster| {
                let Cluster { tile, lanes, .. } = samples.clusters[cluster];
                add(tile, lanes, &|lane| zone.contains(samples.tiles[tile].position(lane)));
            }),
        }
        Score::of(sums.map(|sum| sum as f64), unit)
    }

    /// Finds the sample that is nearest to the middle of a ball, and returns its owner, which is `Some(None)` if it
    /// is bare. `limit` is the greatest squared distance to accept, in radii, and is lowered to the sample's.
    /// Samples whose normal at rest points away from `side` are passed over.
    pub fn nearest(
        &self,
        pose: Option<&Pose>,
        ball: &BrushVolume,
        side: Vec3,
        limit: &mut f32,
    ) -> Option<Option<u8>> {
        let Self { mesh, owners, .. } = self;
        let (samples, mut nearest) = (&mesh.samples, None);
        let mut consider = |tile: usize, lane: usize, position: Vec3, limit: &mut f32| {
            let distance = ball.brush_from_mesh.transform_point3(position).length_squared();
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

    fn add_tile(&self, sums: &mut Sums<u64>, area_scale: &AreaScale, tile: usize, lanes: u64) {
        for (sum, owned) in sums.iter_mut().zip(self.owners[tile].into_iter().chain([u64::MAX])) {
            *sum += weigh(&self.mesh.samples, area_scale, tile, owned & lanes);
        }
    }
}

/// The area of some lanes of a tile. Each lane's is rounded by itself, so that adding and later subtracting
/// it leaves a sum exactly as it was.
#[inline]
fn weigh(samples: &Samples, area_scale: &AreaScale, tile: usize, lanes: u64) -> u64 {
    if lanes == 0 {
        return 0;
    } else if *area_scale == AreaScale::EVEN {
        return samples.weights[tile].sum(lanes).into();
    }
    let weights = &samples.weights[tile];
    let stretched =
        |lane| weights.of(lane) as f32 * area_scale.of(samples.tiles[tile].normal(lane));
    set_bits(lanes).map(|lane| stretched(lane).round() as u64).sum()
}
