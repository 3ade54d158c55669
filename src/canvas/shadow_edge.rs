//! Smooths the edge between the texels that a splat lands on and those that are hidden from it.
//!
//! A texel is either lit or hidden, so that edge would be drawn as a staircase. Blurring the set of lit texels
//! gives each texel near the edge a value that falls evenly across it, and the painter turns that into a distance.
//! Which texels the ink shows on stays the same. The blur keeps to one UV island.

use glam::IVec2;

use super::samples::{LANES, Lanes, lane_texel, lanes_where, row_by_row};
use super::{Members, Reached};

/// The weights of the blur along one axis.
const BLUR: [u64; 7] = [1, 2, 3, 3, 3, 2, 1];
const RADIUS: usize = BLUR.len() / 2;
/// `ALL_LIT` of `ink/paint.comp`: the sum of the weights over both axes.
const ALL_LIT: u8 = 225;
/// A texel beside a straight edge keeps at least this much of its own side. Others are raised to it.
const OWN_SIDE: u8 = 117;
/// A hidden texel with no more than this is too far from the edge for filtering to read it.
const FAR: u8 = 20;

/// For each lane, how much of its surroundings is lit, out of [`ALL_LIT`]. A lit lane has more than half.
pub(crate) type Visibility = Lanes<u8>;

/// The lit and the hidden texels of one island in one tile, each row by row.
type LitAndHidden = [u64; 2];

#[derive(Debug, Default)]
pub(crate) struct ShadowEdges {
    /// By [`Reached::edge`].
    pub visibilities: Vec<Visibility>,
    /// Working memory: the slot, the island and the index of each reached cluster, and a grid over one island's tiles.
    order: Vec<(u32, u16, u32)>,
    grid: Vec<LitAndHidden>,
}

impl ShadowEdges {
    /// Gives a visibility to each cluster that lies near an edge, and adds the hidden lanes near it to its `lanes`.
    pub fn find(&mut self, members: &Members, reached: &mut [Reached]) {
        self.visibilities.clear();
        if reached.iter().all(|it| it.hidden() == 0) {
            return;
        }
        self.order.clear();
        self.order
            .extend((0..).zip(&*reached).map(|(at, it)| (it.slot as u32, it.cluster.island, at)));
        self.order.sort_unstable();
        for island in self.order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let indices = || island.iter().map(|&(.., at)| at as usize);
            let has_edge = indices().any(|at| reached[at].lanes != 0)
                && indices().any(|at| reached[at].hidden() != 0);
            let placement = members[island[0].0 as usize].placement.as_ref();
            let Some(corners) = placement.map(|it| &it.mesh.corners[..]) else { continue };
            if !has_edge || corners.is_empty() {
                continue;
            }

            // The grid has a margin of one empty tile.
            let corner = |it: &Reached| corners[it.cluster.tile].as_ivec2();
            let (low, high) = indices()
                .map(|at| corner(&reached[at]))
                .fold((IVec2::MAX, IVec2::MIN), |(low, high), corner| {
                    (low.min(corner - 1), high.max(corner + 2))
                });
            let size = high - low;
            let cell = |it: &Reached| (corner(it) - low).dot(IVec2::new(1, size.x)) as usize;
            self.grid.clear();
            self.grid.resize(size.element_product() as usize, [0; 2]);
            for it in indices().map(|at| &reached[at]) {
                self.grid[cell(it)] = [row_by_row(it.lanes), row_by_row(it.hidden())];
            }

            for at in indices() {
                let (it, width) = (&mut reached[at], size.x as usize);
                if let Some((visibility, near)) = visibility(&self.grid, width, cell(it)) {
                    it.lanes |= it.cluster.lanes & near;
                    it.edge = Some(self.visibilities.len() as u32);
                    self.visibilities.push(visibility);
                }
            }
        }
    }
}

/// The visibility of a cell of a grid, and the lanes that are lit or near a lit one. `None` if no edge is near.
fn visibility(grid: &[LitAndHidden], width: usize, cell: usize) -> Option<(Visibility, u64)> {
    let [lit, hidden] = grid[cell];
    // Each side needs only the blur of the other.
    let near_lit = if hidden == 0 { None } else { blur(grid, width, cell, 0) };
    let near_hidden = if lit == 0 { None } else { blur(grid, width, cell, 1) };
    near_lit.or(near_hidden)?;
    let (near_lit, near_hidden) = (near_lit.unwrap_or_default(), near_hidden.unwrap_or_default());
    // The texels are worked out row by row, as the blurs lie, and then put in the order of lanes.
    let (mut rows, mut visibility) = ([[0; 8]; 8], [0; LANES]);
    for (y, row) in rows.iter_mut().enumerate() {
        for (x, texel) in row.iter_mut().enumerate() {
            let if_lit = (ALL_LIT - near_hidden[y][x]).max(OWN_SIDE);
            let if_hidden = near_lit[y][x].min(ALL_LIT - OWN_SIDE);
            *texel = if lit.to_le_bytes()[y] & 1 << x != 0 { if_lit } else { if_hidden };
        }
    }
    for (quad, lanes) in visibility.as_chunks_mut().0.iter_mut().enumerate() {
        let [x, y] = lane_texel(4 * quad).as_usizevec2().to_array();
        *lanes = [rows[y][x], rows[y][x + 1], rows[y + 1][x], rows[y + 1][x + 1]];
    }
    Some((visibility, lanes_where(|lane| visibility[lane] > FAR)))
}

/// Blurs the lit texels (`side` 0) or the hidden ones (1) over a cell, row by row. `None` if that is all zero.
fn blur(grid: &[LitAndHidden], width: usize, cell: usize, side: usize) -> Option<[[u8; 8]; 8]> {
    /// A row with its margins has 14 bits. For each half and each value of it, this is what that adds to the
    /// eight blurred texels of the row, one in each byte.
    static ROW_SUMS: [[u64; 128]; 2] = {
        let (mut sums, mut at) = ([[0; 128]; 2], 0);
        while at < 256 * 8 * 7 {
            let (half, bits, x, tap) = (at & 1, at >> 1 & 127, at >> 8 & 7, at >> 11);
            if (bits << (7 * half)) >> (x + tap) & 1 != 0 {
                sums[half][bits] += BLUR[tap] << (8 * x);
            }
            at += 1;
        }
        sums
    };
    // The rows of the cell, and of those above and below it, each with its margins.
    let mut rows = [[0; 8]; 3];
    for (rows, middle) in rows.iter_mut().zip([cell - width, cell, cell + width]) {
        let bytes = |cell: usize| grid[cell][side].to_le_bytes();
        let (left, own, right) = (bytes(middle - 1), bytes(middle), bytes(middle + 1));
        for (y, row) in rows.iter_mut().enumerate() {
            let all = u32::from_le_bytes([left[y], own[y], right[y], 0]);
            *row = all as usize >> (8 - RADIUS) & 0x3fff;
        }
    }
    let rows = &rows.as_flattened()[8 - RADIUS..16 + RADIUS];
    if rows.iter().fold(0, |all, row| all | row) == 0 {
        return None;
    }
    let (mut sums, mut blurred) = ([0; 8 + 2 * RADIUS], [[0; 8]; 8]);
    for (sum, row) in sums.iter_mut().zip(rows) {
        *sum = ROW_SUMS[0][row & 127] + ROW_SUMS[1][row >> 7];
    }
    for (row, taps) in blurred.iter_mut().zip(sums.windows(BLUR.len())) {
        *row = BLUR.iter().zip(taps).map(|(weight, tap)| weight * tap).sum::<u64>().to_le_bytes();
    }
    Some(blurred)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn visibility_is_the_blur_of_a_straight_edge() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let normal = glam::Vec2::from_angle(7.0 * random.f32());
            let offset = 6.0 * random.f32() - 3.0;
            let is_lit = |texel: IVec2| normal.dot(texel.as_vec2() - 11.5) > offset;
            let sides = |cell: i32| {
                let corner = 8 * IVec2::new(cell % 3, cell / 3);
                let bit = |lane| u64::from(is_lit(corner + lane_texel(lane).as_ivec2())) << lane;
                let lit = row_by_row((0..LANES).map(bit).sum());
                [lit, !lit]
            };
            let (found, _) = visibility(&Vec::from_iter((0..9).map(sides)), 3, 4).unwrap();
            for (lane, found) in found.into_iter().enumerate() {
                let first = lane_texel(lane).as_ivec2() + 8 - RADIUS as i32;
                let taps = (0..49).filter(|tap| is_lit(first + IVec2::new(tap % 7, tap / 7)));
                let weight = |tap: i32| BLUR[tap as usize % 7] * BLUR[tap as usize / 7];
                assert_eq!(u64::from(found), taps.map(weight).sum::<u64>());
            }
        }
    }
}
