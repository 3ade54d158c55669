//! Samples sorted by their direction from a point, so that a small triangle finds the few that it may hide.
//!
//! The grid spans two components of the unit direction. Directions that differ only in the sign of the third share
//! a cell, which costs some needless tests, and spares the seams of a cube map.

use glam::{Affine3A, UVec2, Vec2, Vec3, Vec3A};

use super::samples::{LANES, Positions};
use super::set_bits;

/// How far rounding can turn a sample's direction, in radians.
const DIRECTION_ERROR: f32 = 4e-3;
const SAMPLES_PER_CELL: usize = 2;

/// A box around some unit directions.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct DirectionBox {
    min: Vec3A,
    max: Vec3A,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct GridSample {
    /// In the mesh.
    pub position: Vec3,
    /// Its tile's index among those that were added, times [`LANES`], plus its lane.
    number: u32,
}

/// Its memory is used again.
#[derive(Debug, Default)]
pub(super) struct DirectionGrid {
    /// The samples in the order in which they were added, each with its direction.
    added: Vec<(GridSample, Vec3A)>,
    /// The cell of each of those.
    indices: Vec<u32>,
    /// Cell after cell, row by row.
    sorted: Vec<GridSample>,
    /// Where each cell starts in `sorted`, and where the last ends.
    starts: Vec<u32>,
    cells: Cells,
}

/// A square of cells that just covers the directions of the samples.
#[derive(Debug, Clone, Copy, Default)]
struct Cells {
    bounds: DirectionBox,
    /// The two components along which the directions spread most.
    axes: [usize; 2],
    per_unit: Vec3A,
    side: u32,
}

impl DirectionBox {
    /// Of a triangle, from the origin.
    #[inline]
    pub fn new([a, b, c]: [Vec3A; 3]) -> Self {
        let [a, b, c] = [a.normalize(), b.normalize(), c.normalize()];
        // No point of the flat triangle between these is nearer to the origin than the root of their least
        // dot product, so the directions bulge no further than this out of its box.
        let bulge = 1.0 - a.dot(b).min(b.dot(c)).min(c.dot(a)).max(0.0).sqrt() + DIRECTION_ERROR;
        Self { min: a.min(b).min(c) - bulge, max: a.max(b).max(c) + bulge }
    }

    #[inline]
    fn touches(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl GridSample {
    /// The index of its tile among those that were added, and its lane.
    #[inline]
    pub fn place(self) -> (usize, usize) {
        (self.number as usize / LANES, self.number as usize % LANES)
    }
}

impl DirectionGrid {
    /// Adds some lanes of the tile that has this index. Directions are from the origin of the local space.
    pub fn add(
        &mut self,
        index: usize,
        (positions, lanes): (&Positions, u64),
        local_from_mesh: &Affine3A,
    ) {
        let [xs, ys, zs] = positions;
        self.added.extend(set_bits(lanes).map(|lane| {
            let position = Vec3::new(xs[lane], ys[lane], zs[lane]);
            let direction = local_from_mesh.transform_point3a(position.into()).normalize_or_zero();
            (GridSample { position, number: (index * LANES + lane) as u32 }, direction)
        }));
    }

    /// Replaces the grid's samples by those that have been added since the last call.
    pub fn sort(&mut self) {
        let cells = Cells::around(self.added.iter().map(|&(_, direction)| direction));
        self.starts.clear();
        self.starts.resize(cells.side.pow(2) as usize + 1, 0);
        self.indices.extend(self.added.iter().map(|&(_, it)| cells.index(cells.at(it)) as u32));
        self.indices.iter().for_each(|&index| self.starts[index as usize] += 1);
        // Each entry first counts up to the end of its cell, and moves down to the start as that is filled.
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.sorted.resize(self.added.len(), GridSample::default());
        for ((sample, _), index) in self.added.drain(..).zip(self.indices.drain(..)) {
            let start = &mut self.starts[index as usize];
            *start -= 1;
            self.sorted[*start as usize] = sample;
        }
        self.cells = cells;
    }

    /// The samples whose direction may lie in a box, as one run for each row of cells.
    #[inline]
    pub fn within(&self, directions: DirectionBox) -> impl Iterator<Item = &[GridSample]> + Clone {
        let (first, last) = (self.cells.at(directions.min), self.cells.at(directions.max));
        let end = if directions.touches(self.cells.bounds) { last.y + 1 } else { 0 };
        (first.y..end).map(move |row| {
            let start = |column| self.starts[self.cells.index(UVec2::new(column, row))] as usize;
            &self.sorted[start(first.x)..start(last.x + 1)]
        })
    }
}

impl Cells {
    fn around(directions: impl ExactSizeIterator<Item = Vec3A>) -> Self {
        let side = (directions.len() / SAMPLES_PER_CELL).isqrt().max(1) as u32;
        let (min, max) = directions
            .fold((Vec3A::ONE, Vec3A::NEG_ONE), |(min, max), it| (min.min(it), max.max(it)));
        let size = (max - min).max(Vec3A::splat(DIRECTION_ERROR));
        let axes = [[1, 2], [0, 2], [0, 1]][size.min_position()];
        Self { bounds: DirectionBox { min, max }, axes, per_unit: side as f32 / size, side }
    }

    /// The column and the row of the cell that is nearest to a direction.
    #[inline]
    fn at(&self, direction: Vec3A) -> UVec2 {
        let scaled = ((direction - self.bounds.min) * self.per_unit).to_array();
        let cell = Vec2::new(scaled[self.axes[0]], scaled[self.axes[1]]).as_uvec2();
        cell.min(UVec2::splat(self.side - 1))
    }

    #[inline]
    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.side + cell.x) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::shadow_volume::ShadowVolume;

    #[test]
    fn a_triangle_finds_every_sample_that_it_hides() {
        let (mut random, mut grid) = (fastrand::Rng::with_seed(1), DirectionGrid::default());
        let mut in_cube = || 2.0 * Vec3A::new(random.f32(), random.f32(), random.f32()) - 1.0;
        let mut count = 0;
        for round in 0..2000 {
            let (middle, size) = (in_cube(), [0.01, 0.1, 0.5, 3.0][round % 4]);
            let corners @ [a, b, c] = [(); 3].map(|()| middle + size * in_cube());
            let normal = (b - a).cross(c - a);
            let shadow = ShadowVolume::new(corners, normal, normal.dot(a));
            let mut expected = Vec::new();
            for index in 0..1 + round % 3 {
                let points = [(); LANES].map(|()| 2.0 * (middle + size * in_cube()));
                let positions = [0, 1, 2].map(|axis| points.map(|point| point[axis]));
                let lanes = u64::MAX << (round % 7);
                grid.add(index, (&positions, lanes), &Affine3A::IDENTITY);
                let hidden = shadow.hidden(&positions, lanes, (Vec3::ZERO, Vec3::splat(8.0)));
                expected.extend(set_bits(hidden).map(|lane| (index, lane)));
            }
            grid.sort();
            let candidates = grid.within(DirectionBox::new(corners)).flatten();
            let mut found: Vec<_> =
                candidates.filter(|it| shadow.hides(it.position)).map(|it| it.place()).collect();
            found.sort_unstable();
            assert_eq!(found, expected, "round {round}");
            count += found.len();
        }
        assert!(count > 5000, "{count}");
    }

    #[test]
    fn a_small_triangle_is_offered_few_samples_however_far_they_are() {
        for distance in [1.0, 30.0] {
            let mut grid = DirectionGrid::default();
            for row in 0..LANES {
                let xs = std::array::from_fn(|lane| lane as f32 / LANES as f32);
                let positions = [xs, [xs[row]; LANES], [distance; LANES]];
                grid.add(row, (&positions, u64::MAX), &Affine3A::IDENTITY);
            }
            grid.sort();
            let corners = [Vec3A::ZERO, Vec3A::X, Vec3A::Y]
                .map(|offset| Vec3A::new(0.5, 0.5, distance) + 0.02 * offset);
            let offered = grid.within(DirectionBox::new(corners)).flatten().count();
            assert!((1..LANES * LANES / 10).contains(&offered), "{offered} at {distance}");
        }
    }

    #[test]
    fn a_grid_with_no_samples_offers_none() {
        let mut grid = DirectionGrid::default();
        grid.sort();
        assert_eq!(grid.within(DirectionBox::new(Vec3A::AXES)).flatten().count(), 0);
    }
}
