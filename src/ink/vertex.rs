//! Vertex storage: painted on the CPU, a tile of neighboring vertices at a time.

use std::sync::{Arc, Mutex, MutexGuard};

use glam::Vec3;

use super::attribute::Attribute;
use super::dab::Dab;
use super::samples::{LANES, Lanes, Patch, Sample, Samples, Tile, bits, flags, pack_normal};
use super::score::Score;
use super::{InkParams, TEAMS, field};
use crate::Result;
use crate::canvas::{Bitmap, Reach, Tree};
use crate::gpu::{Gpu, lock};
use crate::mesh::Geometry;

/// Bytes per vertex in saved state: color, amount and team.
pub(super) const SAVED_BYTES: usize = 5;

/// A mesh's vertices in tiles, shared by its instances.
#[derive(Debug)]
pub(super) struct Vertices {
    pub samples: Samples,
    /// The vertex in each lane of each tile. Only the last tile can be short.
    order: Vec<u32>,
}

impl Vertices {
    fn new(geometry: &Geometry) -> Self {
        let bounds = geometry.bounds();
        let unit = bounds.size().max_element().max(f32::MIN_POSITIVE);
        let mut areas = vec![0.0; geometry.positions().len()];
        for &triangle in geometry.triangles() {
            let [a, b, c] = geometry.corners(triangle);
            let area = ((b - a) / unit).cross((c - a) / unit).length();
            triangle.iter().for_each(|&vertex| areas[vertex as usize] += area);
        }
        let largest = areas.iter().fold(f32::MIN_POSITIVE, |a, &b| b.max(a));
        let mut points: Vec<_> =
            geometry.positions().iter().map(|&p| p - bounds.center()).zip(0..).collect();
        cluster(&mut points);
        let sample = |&(position, vertex): &(Vec3, u32)| Sample {
            position,
            normal: pack_normal(geometry.normals()[vertex as usize]),
            weight: areas[vertex as usize] / largest,
            island: 0,
        };
        let tiles =
            points.chunks(LANES).map(|tile| std::array::from_fn(|lane| tile.get(lane).map(sample)));
        Self { samples: Samples::new(tiles), order: points.iter().map(|point| point.1).collect() }
    }

    fn of_tile(&self, tile: usize) -> &[u32] {
        &self.order[tile * LANES..self.order.len().min((tile + 1) * LANES)]
    }
}

/// Orders points so that each run of [`LANES`] lies close together.
fn cluster(points: &mut [(Vec3, u32)]) {
    if points.len() <= LANES {
        return points.sort_unstable_by_key(|point| point.1);
    }
    let [low, high] = Tree::split(points, LANES);
    cluster(low);
    cluster(high);
}

/// The ink on one tile. Its colors are only in the attribute.
#[derive(Debug, Clone)]
#[repr(align(64))]
struct Cell {
    amount: Lanes<u8>,
    team: Lanes<u8>,
    /// The least amounts at which the body of the ink, and any ink, shows.
    covers_at: Lanes<u8>,
    shows_at: Lanes<u8>,
}

#[derive(Debug)]
pub(super) struct VertexInk {
    pub vertices: Arc<Vertices>,
    pub attribute: Attribute,
    cells: Vec<Cell>,
    /// The tiles under the current splat.
    reached: Vec<Patch>,
    score: Mutex<Score>,
}

impl VertexInk {
    pub fn new(
        gpu: &Gpu,
        geometry: &Geometry,
        params: &InkParams,
        noise: Option<&Bitmap>,
    ) -> Result<Self> {
        let vertices = geometry.memo().share_ok((), || Arc::new(Vertices::new(geometry)));
        let bare = Cell { amount: [0; _], team: [0; _], covers_at: [0; _], shows_at: [0; _] };
        let mut ink = Self {
            attribute: Attribute::new(gpu, vertices.order.len())?,
            cells: vec![bare; vertices.samples.tiles.len()],
            reached: Vec::new(),
            score: Score::new(&vertices.samples).into(),
            vertices,
        };
        ink.restyle(params, noise);
        Ok(ink)
    }

    pub fn score(&self) -> MutexGuard<'_, Score> {
        lock(&self.score)
    }

    pub fn restyle(&mut self, params: &InkParams, noise: Option<&Bitmap>) {
        let (samples, mut score) = (&self.vertices.samples, lock(&self.score));
        for (tile, cell) in self.cells.iter_mut().enumerate() {
            for lane in 0..LANES {
                [cell.covers_at[lane], cell.shows_at[lane]] =
                    field::thresholds(params, noise, samples.position(tile, lane));
            }
            score.set(samples, tile, cell.owners());
        }
    }

    pub fn splat(&mut self, dab: &Dab, reach: &Reach, bitmap: Option<&Bitmap>) {
        self.reached.clear();
        self.vertices.samples.visit(reach, |patch| self.reached.push(patch));
        self.prefetch();

        let [r, g, b, team] = dab.paint.to_le_bytes();
        for index in 0..self.reached.len() {
            let (Patch { tile, lanes }, samples) = (self.reached[index], &self.vertices.samples);
            let amounts = dab.amounts(bitmap, &samples.grids[tile], &samples.tiles[tile]);
            if dab.erases() {
                self.lower(tile, |lane, amount| amount.min(u8::MAX - amounts[lane]));
                continue;
            }
            // A splat that raises the amount also gives its color, so no other lane changes.
            let cell = &mut self.cells[tile];
            let takes = flags(|lane| {
                (amounts[lane] >= cell.covers_at[lane]) | (amounts[lane] > cell.amount[lane])
            });
            let changed = bits(&takes) & lanes;
            if changed != 0 {
                for lane in 0..LANES {
                    cell.amount[lane] = cell.amount[lane].max(amounts[lane]);
                    cell.team[lane] ^= (cell.team[lane] ^ team) & takes[lane].wrapping_neg();
                }
                self.publish(tile, changed, |_, _, amount| {
                    u32::to_le_bytes(u32::from_le_bytes([r, g, b, 0]) | u32::from(amount) << 24)
                });
            }
        }
    }

    /// Reads a little of each cache line that painting the reached tiles needs. On a large mesh none
    /// is in the cache, and lines that are asked for together arrive together.
    fn prefetch(&self) {
        let (samples, values) = (&self.vertices.samples, self.attribute.values());
        for &Patch { tile, .. } in &self.reached {
            let (Tile { x, y, z, .. }, cell) = (&samples.tiles[tile], &self.cells[tile]);
            let rest = x[0] | x[LANES / 2] | y[0] | y[LANES / 2] | z[0] | z[LANES / 2];
            let own = cell.amount[0] | cell.team[0] | cell.covers_at[0] | cell.shows_at[0];
            let vertices = self.vertices.of_tile(tile).iter().step_by(8);
            let shown = vertices.fold(0, |all, &vertex| all | values[vertex as usize][0]);
            std::hint::black_box((rest, own, shown, samples.grids[tile].low.x));
        }
    }

    pub fn fade(&mut self, steps: u8) {
        (0..self.cells.len())
            .for_each(|tile| self.lower(tile, |_, amount| amount.saturating_sub(steps)));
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
    fn publish(&mut self, tile: usize, changed: u64, value: impl Fn(u32, [u8; 4], u8) -> [u8; 4]) {
        let (cell, vertices) = (&self.cells[tile], self.vertices.of_tile(tile));
        self.attribute
            .change(vertices, changed, |lane, old| value(vertices[lane], old, cell.amount[lane]));
        let score = self.score.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        score.set(&self.vertices.samples, tile, cell.owners());
    }

    /// Writes every vertex's attribute, then every vertex's team.
    pub fn store(&self, payload: &mut Vec<u8>) {
        let count = self.vertices.order.len();
        payload.clear();
        payload.extend_from_slice(self.attribute.values()[..count].as_flattened());
        payload.resize(SAVED_BYTES * count, 0);
        for (tile, cell) in self.cells.iter().enumerate() {
            for (lane, &vertex) in self.vertices.of_tile(tile).iter().enumerate() {
                payload[4 * count + vertex as usize] =
                    if cell.amount[lane] > 0 { cell.team[lane] } else { 0 };
            }
        }
    }

    pub fn restore(&mut self, payload: &[u8]) {
        let (attribute, teams) = payload.split_at(4 * self.vertices.order.len());
        let (attribute, _) = attribute.as_chunks::<4>();
        for tile in 0..self.cells.len() {
            let (cell, mut changed) = (&mut self.cells[tile], 0);
            for (lane, vertex) in
                self.vertices.of_tile(tile).iter().map(|&v| v as usize).enumerate()
            {
                (cell.amount[lane], cell.team[lane]) =
                    (attribute[vertex][3], teams[vertex] % TEAMS as u8);
                changed |= u64::from(attribute[vertex] != self.attribute.values()[vertex]) << lane;
            }
            self.publish(tile, changed, |vertex, _, _| attribute[vertex as usize]);
        }
    }
}

impl Cell {
    fn owners(&self) -> [u64; TEAMS] {
        let shows = bits(&flags(|lane| self.amount[lane] >= self.shows_at[lane]));
        let [odd, high] = [0, 1].map(|bit| bits(&flags(|lane| self.team[lane] >> bit & 1 != 0)));
        [!high & !odd, !high & odd, high & !odd, high & odd].map(|team| team & shows)
    }
}
