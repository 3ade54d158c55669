//! Which parts of a mask have changed, in tiles, so that a diagonal or scattered mark stays cheap.

use ash::vk;
use glam::{DVec2, UVec2};

use crate::mesh::atlas::Raster;

/// Texels along the side of a tile.
const TILE: u32 = 16;

#[derive(Debug)]
pub(super) struct Dirty {
    /// In texels.
    side: u32,
    is_marked: Vec<bool>,
    /// Row and column of each marked tile.
    marked: Vec<[u32; 2]>,
    is_all: bool,
    raster: Raster,
}

impl Dirty {
    pub fn new(side: u32) -> Self {
        let tiles = side.div_ceil(TILE);
        let is_marked = vec![false; (tiles * tiles) as usize];
        Self { side, is_marked, marked: Vec::new(), is_all: false, raster: Raster::new(tiles) }
    }

    /// Marks the tiles under a convex quadrilateral, which is in texels and may leave the mask.
    pub fn mark(&mut self, corners: [DVec2; 4]) {
        let tiles = self.side.div_ceil(TILE);
        self.raster.cover(&corners.map(|corner| corner / f64::from(TILE)), |UVec2 { x, y }, _| {
            if !std::mem::replace(&mut self.is_marked[(y * tiles + x) as usize], true) {
                self.marked.push([y, x]);
            }
        });
    }

    pub fn mark_all(&mut self) {
        self.is_all = true;
    }

    /// Rectangles, without overlap, that hold every marked texel.
    pub fn regions(&mut self) -> impl Iterator<Item = vk::Rect2D> {
        self.marked.sort_unstable();
        let side = self.side;
        let runs = self.marked.chunk_by(|a, b| *b == [a[0], a[1] + 1]).filter(|_| !self.is_all);
        let runs = runs.map(move |run| {
            let min = UVec2::new(run[0][1], run[0][0]) * TILE;
            rectangle(min, (min + UVec2::new(run.len() as u32, 1) * TILE).min(UVec2::splat(side)))
        });
        runs.chain(self.is_all.then(|| rectangle(UVec2::ZERO, UVec2::splat(side))))
    }

    pub fn clear(&mut self) {
        let tiles = self.side.div_ceil(TILE);
        self.marked.drain(..).for_each(|[y, x]| self.is_marked[(y * tiles + x) as usize] = false);
        self.is_all = false;
    }
}

pub(super) fn rectangle(min: UVec2, max: UVec2) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: min.x as i32, y: min.y as i32 },
        extent: vk::Extent2D { width: max.x - min.x, height: max.y - min.y },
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
            dirty.mark([DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|p| p * f64::from(side)));
            dirty.clear();
            let mut point =
                || (DVec2::new(random.f64(), random.f64()) * 1.2 - 0.1) * f64::from(side);
            let lines = [(); 3].map(|()| (point(), point()));
            for (from, to) in lines {
                let across = (to - from).normalize().perp() * 2.0;
                dirty.mark([from - across, to - across, to + across, from + across]);
            }

            let mut counts = vec![0; (side * side) as usize];
            for vk::Rect2D { offset, extent } in dirty.regions() {
                assert!(offset.x as u32 + extent.width <= side);
                for y in (offset.y as u32..).take(extent.height as usize) {
                    let row = &mut counts[(y * side + offset.x as u32) as usize..];
                    row[..extent.width as usize].iter_mut().for_each(|count| *count += 1);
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
