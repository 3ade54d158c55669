//! Which parts of a mask have changed, in tiles, so that a diagonal or scattered mark stays cheap.

use std::ops::Range;

use glam::{DVec2, UVec2};

use crate::canvas::{Journal, Region};
use crate::mesh::atlas::Raster;

/// Texels along the side of a tile.
pub(super) const TILE: u32 = 16;

/// Tiles are numbered row by row.
#[derive(Debug)]
pub(super) struct Dirty {
    pub journal: Journal,
    /// In texels.
    side: u32,
    raster: Raster,
}

impl Dirty {
    pub fn new(side: u32) -> Self {
        let across = side.div_ceil(TILE);
        Self { journal: Journal::new(across.pow(2) as usize), side, raster: Raster::new(across) }
    }

    /// Visits the tiles under a convex quadrilateral, which is in texels and may leave the mask.
    pub fn under(&mut self, corners: [DVec2; 4], mut visit: impl FnMut(&mut Journal, usize)) {
        let across = self.side.div_ceil(TILE);
        self.raster.cover(&corners.map(|corner| corner / f64::from(TILE)), |tile, _| {
            visit(&mut self.journal, (tile.y * across + tile.x) as usize);
        });
    }

    /// Rectangles, without overlap, of the tiles whose last change lies within some moments.
    pub fn regions(&self, moments: Range<u64>) -> impl Iterator<Item = Region> {
        let (journal, across) = (&self.journal, self.side.div_ceil(TILE));
        let tiles = journal.since(moments.start);
        let tiles = tiles.filter(move |&tile| journal.changed_at(tile) < moments.end);
        let place = move |tile: usize| UVec2::new(tile as u32 % across, tile as u32 / across);
        Region::runs(tiles.map(place), TILE, self.side)
    }

    /// As [`Dirty::regions`], up to now.
    pub fn since(&self, moment: u64) -> impl Iterator<Item = Region> {
        self.regions(moment..u64::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_hold_each_marked_texel_once_and_little_else() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let side = random.u32(1..150);
            let mut dirty = Dirty::new(side);
            let note = |journal: &mut Journal, tile| _ = journal.note(tile);
            let all = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|p| p * f64::from(side));
            dirty.under(all, note);
            let moment = dirty.journal.tick();
            let mut point =
                || (DVec2::new(random.f64(), random.f64()) * 1.2 - 0.1) * f64::from(side);
            let lines = [(); 3].map(|()| (point(), point()));
            for (from, to) in lines {
                let across = (to - from).normalize().perp() * 2.0;
                dirty.under([from - across, to - across, to + across, from + across], note);
            }

            let mut counts = vec![0; (side * side) as usize];
            for Region { min, size } in dirty.since(moment) {
                assert!(min.x + size.x <= side);
                for y in min.y..min.y + size.y {
                    let row = &mut counts[(y * side + min.x) as usize..];
                    row[..size.x as usize].iter_mut().for_each(|count| *count += 1);
                }
            }
            for (index, &count) in (0..).zip(&counts) {
                let texel = UVec2::new(index % side, index / side).as_dvec2() + 0.5;
                let along = |(from, to): (DVec2, DVec2)| {
                    (texel - from).dot(to - from) / from.distance_squared(to)
                };
                let away = |line: (DVec2, DVec2)| {
                    line.0.lerp(line.1, along(line).clamp(0.0, 1.0)).distance(texel)
                };
                if lines.iter().any(|&line| (0.0..1.0).contains(&along(line)) && away(line) < 2.0) {
                    assert_eq!(count, 1);
                } else {
                    assert!(count <= i32::from(lines.iter().any(|&line| away(line) < 45.0)));
                }
            }
        }
    }
}
