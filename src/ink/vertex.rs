//! Vertex storage: painted on the CPU, a tile of neighboring vertices at a time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::InkParams;
use super::attribute::Attribute;
use super::dab::Dab;
use super::samples::{Lanes, Tile, bits, flags};
use super::score::{Owners, Score};
use super::vertices::{Thresholds, Vertices};
use crate::Result;
use crate::canvas::{Bitmap, Journal, Payload, Reach, prefetch};
use crate::gpu::{Gpu, lock};
use crate::mesh::Geometry;

/// Bytes per vertex in saved state: color, amount and team.
pub(super) const SAVED_BYTES: usize = 5;
/// How many tiles ahead of the one being painted memory is asked for.
const AHEAD: usize = 3;

/// The ink on one tile. Its colors are only in the attribute.
#[derive(Debug, Clone)]
struct Cell {
    amount: Lanes<u8>,
    /// The low and the high bit of each lane's team.
    teams: [u64; 2],
}

#[derive(Debug)]
pub(super) struct VertexInk {
    pub vertices: Arc<Vertices>,
    pub attribute: Attribute,
    thresholds: Arc<Vec<Thresholds>>,
    cells: Vec<Cell>,
    journal: Journal,
    /// Working memory: the tiles that a call changes.
    reached: Vec<usize>,
    score: Mutex<Score>,
}

impl VertexInk {
    pub fn new(
        gpu: &Gpu,
        geometry: &Geometry,
        params: &InkParams,
        noise: Option<&Bitmap>,
    ) -> Result<Self> {
        let attribute = Attribute::new(gpu, geometry.positions().len())?;
        let vertices = Vertices::shared(geometry);
        let tiles = vertices.samples.tiles.len();
        Ok(Self {
            attribute,
            thresholds: vertices.thresholds(params, noise),
            cells: vec![Cell { amount: [0; _], teams: [0; _] }; tiles],
            journal: Journal::new(tiles),
            reached: Vec::new(),
            score: Score::new(&vertices.samples).into(),
            vertices,
        })
    }

    pub fn score(&self) -> MutexGuard<'_, Score> {
        lock(&self.score)
    }

    pub fn restyle(&mut self, params: &InkParams, noise: Option<&Bitmap>) {
        self.thresholds = self.vertices.thresholds(params, noise);
        (0..self.cells.len()).for_each(|tile| self.rescore(tile));
    }

    pub fn splat(&mut self, dab: &Dab, reach: &Reach, bitmap: Option<&Bitmap>) {
        self.reached.clear();
        self.vertices.samples.visit(reach, |patch| {
            self.reached.push(patch.tile);
            prefetch(self.vertices.of_tile(patch.tile));
        });
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn paint_wide(ink: &mut VertexInk, dab: &Dab, bitmap: Option<&Bitmap>) {
                ink.paint(dab, bitmap);
            }
            // SAFETY: the processor has the feature.
            return unsafe { paint_wide(self, dab, bitmap) };
        }
        self.paint(dab, bitmap);
    }

    /// Paints the reached tiles. It is compiled into each caller, for the widest vectors that each may use.
    #[inline(always)]
    fn paint(&mut self, dab: &Dab, bitmap: Option<&Bitmap>) {
        let [r, g, b, team] = dab.paint.to_le_bytes();
        (0..AHEAD).for_each(|index| self.prefetch(index));
        for index in 0..self.reached.len() {
            self.prefetch(index + AHEAD);
            let (tile, samples) = (self.reached[index], &self.vertices.samples);
            let amounts = dab.amounts(bitmap, &samples.grids[tile], &samples.tiles[tile]);
            if dab.erases() {
                self.lower(tile, |lane, amount| amount.min(u8::MAX - amounts[lane]));
                continue;
            }
            // A splat that raises the amount also gives its color, so no other lane changes.
            let (cell, covers_at) = (&mut self.cells[tile], &self.thresholds[tile].covers_at);
            let taken = bits(&flags(|lane| {
                (amounts[lane] >= covers_at[lane]) | (amounts[lane] > cell.amount[lane])
            }));
            if taken != 0 {
                cell.amount.iter_mut().zip(amounts).for_each(|(old, new)| *old = new.max(*old));
                cell.set_team(taken, team);
                self.publish(tile, taken, |_, _, amount| {
                    u32::to_le_bytes(u32::from_le_bytes([r, g, b, 0]) | u32::from(amount) << 24)
                });
            }
        }
    }

    /// Asks for what painting one of the reached tiles needs, if there are so many.
    #[inline(always)]
    fn prefetch(&mut self, index: usize) {
        let Some(&tile) = self.reached.get(index) else { return };
        let samples = &self.vertices.samples;
        let Tile { x, y, z, .. } = &samples.tiles[tile];
        [x, y, z].into_iter().for_each(prefetch);
        prefetch(&samples.grids[tile]);
        prefetch(&self.thresholds[tile]);
        prefetch(&self.cells[tile]);
        prefetch(&self.cells[tile].teams);
        prefetch(self.score.get_mut().unwrap_or_else(PoisonError::into_inner).owners(tile));
        self.attribute.prefetch(self.vertices.of_tile(tile));
    }

    pub fn fade(&mut self, steps: u8) {
        for tile in 0..self.cells.len() {
            if self.cells[tile].amount != [0; _] {
                self.lower(tile, |_, amount| amount.saturating_sub(steps));
            }
        }
    }

    fn lower(&mut self, tile: usize, lowered: impl Fn(usize, u8) -> u8) {
        let cell = &mut self.cells[tile];
        let before = cell.amount;
        cell.amount = std::array::from_fn(|lane| lowered(lane, before[lane]));
        let changed = bits(&flags(|lane| cell.amount[lane] != before[lane]));
        if changed != 0 {
            self.publish(
                tile,
                changed,
                |_, [r, g, b, _], amount| if amount == 0 { [0; 4] } else { [r, g, b, amount] },
            );
        }
    }

    /// Passes changed lanes on to the attribute and the score. `value` is given the vertex, its old value
    /// and its new amount.
    #[inline(always)]
    fn publish(&mut self, tile: usize, changed: u64, value: impl Fn(u32, [u8; 4], u8) -> [u8; 4]) {
        let (cell, vertices) = (&self.cells[tile], self.vertices.of_tile(tile));
        self.attribute
            .change(vertices, changed, |lane, old| value(vertices[lane], old, cell.amount[lane]));
        self.journal.note(tile);
        self.rescore(tile);
    }

    #[inline(always)]
    fn rescore(&mut self, tile: usize) {
        let score = self.score.get_mut().unwrap_or_else(PoisonError::into_inner);
        score.set(&self.vertices.samples, tile, self.cells[tile].owners(&self.thresholds[tile]));
    }

    /// Brings a payload up to date: every vertex's attribute, then every vertex's team.
    pub fn store(&mut self, payload: &mut Payload) {
        let count = self.vertices.order.len();
        payload.bytes.resize(SAVED_BYTES * count, 0);
        let (values, teams) = payload.bytes.split_at_mut(4 * count);
        let (values, _) = values.as_chunks_mut();
        for tile in self.journal.since(payload.moment) {
            let cell = &self.cells[tile];
            for (lane, vertex) in
                self.vertices.of_tile(tile).iter().map(|&v| v as usize).enumerate()
            {
                values[vertex] = self.attribute.values()[vertex];
                teams[vertex] = if cell.amount[lane] > 0 { cell.team(lane) } else { 0 };
            }
        }
        payload.moment = self.journal.tick();
    }

    pub fn restore(&mut self, payload: &Payload) {
        let (values, teams) = payload.bytes.split_at(4 * self.vertices.order.len());
        let (values, _) = values.as_chunks::<4>();
        self.reached.clear();
        self.reached.extend(self.journal.since(payload.moment));
        for index in 0..self.reached.len() {
            let tile = self.reached[index];
            let (cell, mut changed) = (&mut self.cells[tile], 0);
            for (lane, vertex) in
                self.vertices.of_tile(tile).iter().map(|&v| v as usize).enumerate()
            {
                cell.amount[lane] = values[vertex][3];
                cell.set_team(1 << lane, teams[vertex]);
                changed |= u64::from(values[vertex] != self.attribute.values()[vertex]) << lane;
            }
            self.publish(tile, changed, |vertex, _, _| values[vertex as usize]);
        }
    }
}

impl Cell {
    fn team(&self, lane: usize) -> u8 {
        let [low, high] = self.teams.map(|bits| (bits >> lane & 1) as u8);
        high << 1 | low
    }

    #[inline]
    fn set_team(&mut self, lanes: u64, team: u8) {
        for (bit, bits) in self.teams.iter_mut().enumerate() {
            *bits = *bits & !lanes | (lanes * u64::from(team >> bit & 1));
        }
    }

    #[inline(always)]
    fn owners(&self, thresholds: &Thresholds) -> Owners {
        let shows = bits(&flags(|lane| self.amount[lane] >= thresholds.shows_at[lane]));
        let [low, high] = self.teams;
        [!high & !low, !high & low, high & !low, high & low].map(|team| team & shows)
    }
}
