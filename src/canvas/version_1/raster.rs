//! How much of a polygon lies in each texel, exactly: thin triangles that hold no texel's center
//! still count. Each edge adds the signed area to its right, and a running sum along the row
//! leaves what is inside.

use glam::{DVec2, UVec2};

/// Areas below this, in texels, are rounding error.
const NEGLIGIBLE: f64 = 1e-11;

/// Working memory for polygons on a square grid.
#[derive(Debug)]
pub(super) struct Raster {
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
        if texel(min) == texel(max) || area < 1e3 * NEGLIGIBLE {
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
                // Each part of the edge that lies left of the grid has all of it on its right.
                let fraction = |from: f64, to: f64| match right > left {
                    true => (right.min(to) - left.max(from)).max(0.0) / (right - left),
                    false => f64::from(from <= left && left < to),
                };
                self.row[0] += (y1 - y0) * fraction(f64::NEG_INFINITY, 0.0);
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
                if inside.abs() > NEGLIGIBLE {
                    visit(UVec2::new(x as u32, y as u32), inside.abs() / area);
                }
            }
            self.row[last + 1] = 0.0;
        }
    }
}

/// The two ends of each edge of a closed polygon.
fn edges(corners: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}
