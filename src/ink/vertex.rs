//! Vertex storage: painted on the CPU, a tile of neighboring vertices at a time, and uploaded as the
//! ranges that changed.

use std::sync::{Arc, Mutex, MutexGuard};

use ash::vk;
use glam::Vec3;

use super::dab::Dab;
use super::samples::{LANES, Lanes, Sample, Samples, lanes, pack_normal};
use super::score::Score;
use super::{InkParams, TEAMS, field};
use crate::Result;
use crate::canvas::{Bitmap, Reach, Tree};
use crate::gpu::{Access, Buffer, Frame, Gpu, lock};
use crate::mesh::Geometry;

/// Vertices in the unit of upload, which is a cache line.
const LINE: usize = 16;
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
    let (low, high) = Tree::split(points, points.len().div_ceil(2 * LANES) * LANES);
    cluster(low);
    cluster(high);
}

/// The ink on one tile. Its colors are only in the attribute.
#[derive(Debug, Clone)]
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
    pub buffer: Buffer,
    cells: Vec<Cell>,
    /// What the buffer holds once the stale lines are uploaded: sRGB color and amount.
    attribute: Vec<[[u8; 4]; LINE]>,
    stale: Stale,
    copies: Vec<vk::BufferCopy>,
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
        let attribute = vec![[[0; 4]; LINE]; vertices.order.len().div_ceil(LINE)];
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::TRANSFER_SRC;
        let bare = Cell { amount: [0; _], team: [0; _], covers_at: [0; _], shows_at: [0; _] };
        let mut ink = Self {
            buffer: Buffer::with_data(gpu, "vertex ink", usage, &attribute)?,
            cells: vec![bare; vertices.samples.tiles.len()],
            stale: Stale::new(attribute.len()),
            copies: Vec::new(),
            score: Score::new(&vertices.samples).into(),
            attribute,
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
        let vertices = self.vertices.clone();
        let (samples, [r, g, b, team]) = (&vertices.samples, dab.paint.to_le_bytes());
        samples.visit(reach, |patch| {
            let tile = patch.tile;
            let amounts = dab.amounts(bitmap, &samples.grids[tile], &samples.tiles[tile]);
            if dab.erases() {
                return self.lower(tile, |lane, amount| amount.min(u8::MAX - amounts[lane]));
            }
            // A splat that raises the amount also gives its color, so no other lane changes.
            let cell = &mut self.cells[tile];
            let takes = |lane: usize| {
                (amounts[lane] >= cell.covers_at[lane]) | (amounts[lane] > cell.amount[lane])
            };
            let takes = flags(takes);
            let changed = bits(&takes) & patch.lanes;
            if changed != 0 {
                for lane in 0..LANES {
                    cell.amount[lane] = cell.amount[lane].max(amounts[lane]);
                    cell.team[lane] = if takes[lane] != 0 { team } else { cell.team[lane] };
                }
                self.publish(tile, changed, |_, _| [r, g, b]);
            }
        });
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
            self.publish(tile, changed, |_, color| color);
        }
    }

    /// Passes changed lanes on to the attribute and the score. `color` is given the vertex and its color.
    fn publish(&mut self, tile: usize, changed: u64, color: impl Fn(usize, [u8; 3]) -> [u8; 3]) {
        let (cell, order) = (&self.cells[tile], self.vertices.of_tile(tile));
        let attribute = self.attribute.as_flattened_mut();
        for lane in lanes(changed & u64::MAX >> (LANES - order.len())) {
            let (vertex, amount) = (order[lane] as usize, cell.amount[lane]);
            let [r, g, b, _] = attribute[vertex];
            let [r, g, b] = color(vertex, [r, g, b]);
            attribute[vertex] = if amount == 0 { [0; 4] } else { [r, g, b, amount] };
            self.stale.insert(vertex / LINE);
        }
        let score = self.score.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        score.set(&self.vertices.samples, tile, cell.owners());
    }

    /// Writes every vertex's attribute, then every vertex's team.
    pub fn store(&self, payload: &mut Vec<u8>) {
        let count = self.vertices.order.len();
        payload.clear();
        payload.extend_from_slice(self.attribute.as_flattened()[..count].as_flattened());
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
                changed |=
                    u64::from(attribute[vertex] != self.attribute.as_flattened()[vertex]) << lane;
            }
            self.publish(tile, changed, |vertex, _| {
                [0, 1, 2].map(|channel| attribute[vertex][channel])
            });
        }
    }

    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        let line = size_of::<[[u8; 4]; LINE]>() as u64;
        let mut size = 0;
        self.copies.clear();
        for at in self.stale.iter().map(|index| index as u64 * line) {
            match self.copies.last_mut() {
                Some(last) if last.dst_offset + last.size == at => last.size += line,
                _ => self.copies.push(vk::BufferCopy {
                    src_offset: size,
                    dst_offset: at,
                    size: line,
                }),
            }
            size += line;
        }
        if size == 0 {
            return Ok(());
        }
        let bytes: &[u8] = bytemuck::cast_slice(&self.attribute);
        let staged = frame.upload_with(size, |mapped| {
            for copy in &self.copies {
                let (from, to, size) =
                    (copy.dst_offset as usize, copy.src_offset as usize, copy.size as usize);
                mapped[to..][..size].copy_from_slice(&bytes[from..][..size]);
            }
        })?;
        self.copies.iter_mut().for_each(|copy| copy.src_offset += staged.offset);
        self.stale.clear();
        let (gpu, used) = (frame.gpu(), Access::VERTEX_INPUT.and(Access::TRANSFER_WRITE));
        // SAFETY: the caller's promise; the copies lie within both buffers, and do not overlap.
        unsafe {
            let _timer = frame.time(cmd, "ink");
            // Earlier frames may still be drawing with the buffer.
            gpu.barrier(cmd, used, Access::TRANSFER_WRITE);
            gpu.device().cmd_copy_buffer(cmd, staged.buffer, self.buffer.raw(), &self.copies);
            gpu.barrier(cmd, Access::TRANSFER_WRITE, Access::VERTEX_INPUT);
        }
        Ok(())
    }
}

impl Cell {
    fn owners(&self) -> [u64; TEAMS] {
        let shows = bits(&flags(|lane| self.amount[lane] >= self.shows_at[lane]));
        let [odd, high] = [0, 1].map(|bit| bits(&flags(|lane| self.team[lane] >> bit & 1 != 0)));
        [!high & !odd, !high & odd, high & !odd, high & odd].map(|team| team & shows)
    }
}

#[inline]
fn flags(holds: impl Fn(usize) -> bool) -> Lanes<u8> {
    std::array::from_fn(|lane| holds(lane).into())
}

/// One bit for each flag. The product gathers the low bits of eight bytes in its top byte.
#[inline]
fn bits(flags: &Lanes<u8>) -> u64 {
    let eight = |i: usize| {
        u64::from_le_bytes(flags.as_chunks().0[i]).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    (0..8).map(|i| eight(i) << (8 * i)).sum()
}

/// The lines that the device has yet to see. A summary bit for each word keeps a walk short.
#[derive(Debug)]
struct Stale {
    words: Vec<u64>,
    summary: Vec<u64>,
}

impl Stale {
    fn new(count: usize) -> Self {
        Self { words: vec![0; count.div_ceil(64)], summary: vec![0; count.div_ceil(64 * 64)] }
    }

    fn insert(&mut self, index: usize) {
        if self.words[index / 64] >> (index % 64) & 1 == 0 {
            self.words[index / 64] |= 1 << (index % 64);
            self.summary[index / (64 * 64)] |= 1 << (index / 64 % 64);
        }
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        let members = |index: usize, word: u64| lanes(word).map(move |bit| 64 * index + bit);
        let words =
            self.summary.iter().enumerate().flat_map(move |(index, &word)| members(index, word));
        words.flat_map(move |index| members(index, self.words[index]))
    }

    fn clear(&mut self) {
        for (words, summary) in self.words.chunks_mut(64).zip(&mut self.summary) {
            lanes(std::mem::take(summary)).for_each(|index| words[index] = 0);
        }
    }
}
