//! How much of a polygon lies in each texel, exactly: thin triangles that hold no texel's center
//! still count. Each edge adds the signed area to its right, and a running sum along the row
//! leaves what is inside.

use glam::{DVec2, UVec2};

use crate::mesh::edges;

/// Areas below this, in texels, are rounding error.
const NOTHING: f64 = 1e-11;

/// Working memory for polygons on a square grid.
#[derive(Debug)]
pub(crate) struct Raster {
    /// All zero between rows.
    row: Vec<f64>,
}

impl Raster {
    pub fn new(side: u32) -> Self {
        Self { row: vec![0.0; side as usize + 1] }
    }

    /// Visits each texel that a convex polygon touches, with the fraction of the polygon that lies in
    /// it. Corners are in texels; what lies outside the grid is left out. A polygon with no area lies at its centroid.
    pub fn cover(&mut self, polygon: &[DVec2], mut visit: impl FnMut(UVec2, f64)) {
        let side = self.row.len() - 1;
        let index = |coordinate: f64| (coordinate as usize).min(side - 1);
        let texel = |p: DVec2| UVec2::new(index(p.x) as u32, index(p.y) as u32);
        let min = polygon.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let max = polygon.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
        let area =
            0.5 * edges(polygon).map(|(a, b)| (a - min).perp_dot(b - min)).sum::<f64>().abs();
        if texel(min) == texel(max) || area < 1e3 * NOTHING {
            return visit(texel(polygon.iter().sum::<DVec2>() / polygon.len() as f64), 1.0);
        }

        for y in index(min.y)..=index(max.y) {
            let (mut first, mut last) = (side, 0);
            for (a, b) in edges(polygon) {
                let [y0, y1] = [a.y, b.y].map(|end| end.clamp(y as f64, y as f64 + 1.0));
                if y0 == y1 {
                    continue;
                }
                let [x0, x1] = [y0, y1].map(|y| a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x));
                let (left, right) = (x0.min(x1), x0.max(x1));
                let fraction = |from: f64, to: f64| match (from <= left && right < to, right > left)
                {
                    (true, _) => 1.0,
                    (_, true) => (right.min(to) - left.max(from)).max(0.0) / (right - left),
                    _ => 0.0,
                };
                // Each part of the edge that lies left of the grid has all of it on its right.
                if left < 0.0 {
                    self.row[0] += (y1 - y0) * fraction(f64::NEG_INFINITY, 0.0);
                }
                (first, last) = (first.min(index(left)), last.max(index(right)));
                for x in index(left)..=index(right) {
                    let (from, to) = (left.max(x as f64), right.min(x as f64 + 1.0));
                    let rise = (y1 - y0) * fraction(x as f64, x as f64 + 1.0);
                    let inset = 0.5 * (from + to) - x as f64;
                    self.row[x] += rise * (1.0 - inset);
                    self.row[x + 1] += rise * inset;
                }
            }
            let mut inside = 0.0;
            for x in first..=last {
                inside += std::mem::take(&mut self.row[x]);
                if inside.abs() > NOTHING {
                    visit(UVec2::new(x as u32, y as u32), inside.abs() / area);
                }
            }
            self.row[last + 1] = 0.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_add_up_to_the_polygon_and_balance_at_its_centroid() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut raster = Raster::new(64);
        for _ in 0..500 {
            let size = 64.0 * random.f64().powi(3);
            let corners = [(); 3].map(|()| DVec2::new(random.f64(), random.f64()) * size);
            let (mut total, mut moment) = (0.0, DVec2::ZERO);
            raster.cover(&corners, |texel, fraction| {
                total += fraction;
                moment += (texel.as_dvec2() + 0.5) * fraction;
            });
            assert!((total - 1.0).abs() < 1e-6, "{corners:?} adds up to {total}");
            assert!(moment.abs_diff_eq(corners.iter().sum::<DVec2>() / 3.0, 0.5));
        }
    }

    #[test]
    fn a_diagonal_halves_the_texels_that_it_crosses() {
        let mut areas = [[0.0; 2]; 2];
        let corners = [DVec2::ZERO, 2.0 * DVec2::X, 2.0 * DVec2::Y];
        Raster::new(2)
            .cover(&corners, |at, fraction| areas[at.y as usize][at.x as usize] = 2.0 * fraction);
        assert_eq!(areas, [[1.0, 0.5], [0.5, 0.0]]);
    }
}
