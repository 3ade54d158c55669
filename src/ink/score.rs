//! Whose ink shows where, and on how much of the true area.

use glam::{Mat4, Vec3};

use super::TEAMS;
use super::samples::{Samples, unpack_normal};
use crate::canvas::{Reach, Stretch, set_bits};

/// For each team, the lanes of a tile in which its ink shows.
pub(super) type Owners = [u64; TEAMS];

#[derive(Debug)]
pub(super) struct Score {
    owners: Vec<Owners>,
    stretch: Stretch,
    /// Kept up to date from the first time that it is asked for.
    tally: Option<Tally>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    teams: [u64; TEAMS],
    total: u64,
}

impl Tally {
    fn add(&mut self, owners: Owners, within: u64, area: impl Fn(u64) -> u64) {
        self.total += area(within);
        for (sum, lanes) in self.teams.iter_mut().zip(owners) {
            *sum += area(lanes & within);
        }
    }

    fn shares(&self) -> [f32; TEAMS] {
        self.teams.map(|area| (area as f64 / self.total.max(1) as f64) as f32)
    }
}

impl Score {
    pub fn new(samples: &Samples) -> Self {
        Self { owners: vec![[0; TEAMS]; samples.tiles.len()], stretch: Stretch::EVEN, tally: None }
    }

    pub fn follow(&mut self, world_from_object: Mat4) {
        if self.stretch.follow(world_from_object) {
            self.tally = None;
        }
    }

    pub fn owners(&self, tile: usize) -> &Owners {
        &self.owners[tile]
    }

    #[inline]
    pub fn set(&mut self, samples: &Samples, tile: usize, owners: Owners) {
        if let Some(tally) = &mut self.tally {
            for (sum, (&old, new)) in
                tally.teams.iter_mut().zip(self.owners[tile].iter().zip(owners))
            {
                *sum += area(samples, &self.stretch, tile, new & !old);
                *sum -= area(samples, &self.stretch, tile, old & !new);
            }
        }
        self.owners[tile] = owners;
    }

    pub fn coverage(&mut self, samples: &Samples) -> [f32; TEAMS] {
        let tally = self.tally.get_or_insert_with(|| {
            let mut tally = Tally::default();
            for (tile, &owners) in self.owners.iter().enumerate() {
                tally.add(owners, u64::MAX, |bits| area(samples, &self.stretch, tile, bits));
            }
            tally
        });
        tally.shares()
    }

    /// Shares of the area within a ball. `None` if it holds no sample with any area.
    pub fn coverage_within(
        &self,
        samples: &Samples,
        world_from_object: Mat4,
        ball: &Reach,
    ) -> Option<[f32; TEAMS]> {
        let mut stretch = Stretch::EVEN;
        stretch.follow(world_from_object);
        let mut tally = Tally::default();
        samples.visit(ball, |patch| {
            let is_inside = |&lane: &usize| distance2(samples, ball, patch.tile, lane) <= 1.0;
            let within = set_bits(patch.lanes).filter(is_inside).map(|lane| 1 << lane).sum();
            tally.add(self.owners[patch.tile], within, |bits| {
                area(samples, &stretch, patch.tile, bits)
            });
        });
        (tally.total > 0).then(|| tally.shares())
    }

    /// The owner of the sample nearest the middle of a ball. `None` if the ball holds no sample.
    pub fn nearest(&self, samples: &Samples, ball: &Reach) -> Option<Option<u8>> {
        let (mut least, mut nearest) = (1.0, None);
        samples.visit(ball, |patch| {
            for lane in set_bits(patch.lanes) {
                let distance2 = distance2(samples, ball, patch.tile, lane);
                if distance2 <= least {
                    (least, nearest) = (distance2, Some((patch.tile, lane)));
                }
            }
        });
        let (tile, lane) = nearest?;
        Some(
            (0..)
                .zip(self.owners[tile])
                .find(|(_, bits)| bits >> lane & 1 != 0)
                .map(|(team, _)| team),
        )
    }
}

fn distance2(samples: &Samples, ball: &Reach, tile: usize, lane: usize) -> f32 {
    Vec3::length_squared(ball.brush_from_mesh.transform_point3(samples.position(tile, lane)))
}

/// Each lane always counts as the same whole number, so equal ink gives equal sums.
fn area(samples: &Samples, stretch: &Stretch, tile: usize, bits: u64) -> u64 {
    let weights = &samples.weights[tile];
    if *stretch == Stretch::EVEN {
        return set_bits(bits).map(|lane| u64::from(weights[lane])).sum();
    }
    let stretched = |lane: usize| {
        let normal = unpack_normal(samples.tiles[tile].normal[lane]).normalize();
        (weights[lane] as f32 * stretch.of(normal) * 256.0) as u64
    };
    set_bits(bits).map(stretched).sum()
}
