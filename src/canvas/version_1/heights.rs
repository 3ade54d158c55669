//! Keeps a growing chart from passing over, or right beside, a part of itself that lies at another height.
//!
//! A spiral ramp would overlap itself in the image. A platform reached by a ramp would not, but its edge would
//! touch the floor below with no gutter. So the chart is rasterized into grids of heights above its plane, and a
//! triangle joins only if its own height agrees with them.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::raster::Raster;

/// For each grid, the cells along the side of a square with the mesh's area. The fine one finds low ledges, and
/// keeps them a few texels of a usual atlas apart. The coarse one gives high ledges room for mip levels.
const CELLS_PER_SIDE: [f64; 2] = [256.0, 48.0];
/// The most cells along the mesh's diagonal.
const MAX_CELLS: f64 = 1024.0;
/// Two points that are compared in one cell lie at most this many cells apart.
const REACH: f32 = 3.0;
/// How far the heights of two such points may differ beyond what their slope explains, in cells.
const TOLERANCE: f32 = 1.5;

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Cell {
    /// One more than the last chart to reach the cell.
    chart: u32,
    /// Of the surface there, in cells.
    height: f32,
    slope: f32,
}

pub(super) struct Heights([Grid; 2]);

impl Heights {
    /// For a mesh that is centered on the origin.
    pub fn new(diagonal: f64, area: f64) -> Self {
        Self(CELLS_PER_SIDE.map(|cells| Grid::new(diagonal, area.sqrt() / cells)))
    }

    /// Records a triangle, given in its chart's axes.
    pub fn insert(&mut self, chart: u32, corners: [DVec3; 3]) {
        self.0.iter_mut().for_each(|grid| grid.insert(chart, corners));
    }

    /// Whether a triangle continues the surface wherever it comes near the chart.
    pub fn admits(&mut self, chart: u32, corners: [DVec3; 3]) -> bool {
        self.0.iter_mut().all(|grid| grid.admits(chart, corners))
    }
}

struct Grid {
    cells_per_unit: f64,
    side: usize,
    /// Empty until a chart bends.
    cells: Vec<Cell>,
    raster: Raster,
}

impl Grid {
    fn new(diagonal: f64, cell: f64) -> Self {
        let cell = cell.max(diagonal / MAX_CELLS).max(f64::MIN_POSITIVE);
        let side = (diagonal / cell) as usize + 6;
        Self {
            cells_per_unit: 1.0 / cell,
            side,
            cells: Vec::new(),
            raster: Raster::new(side as u32),
        }
    }

    /// Fills the cells that a triangle touches, and those around.
    fn insert(&mut self, chart: u32, corners: [DVec3; 3]) {
        if self.cells.is_empty() {
            self.cells = bytemuck::zeroed_vec(self.side * self.side);
        }
        let side = self.side;
        self.scan(corners, |cells, at, height, slope| {
            for row in [at.saturating_sub(side), at, at + side] {
                for cell in cells.iter_mut().skip(row.saturating_sub(1)).take(3) {
                    if cell.chart != chart + 1 {
                        *cell = Cell { chart: chart + 1, height, slope };
                    }
                }
            }
        });
    }

    fn admits(&mut self, chart: u32, corners: [DVec3; 3]) -> bool {
        let mut admits = true;
        self.scan(corners, |cells, at, height, slope| {
            if let Some(cell) = cells.get(at).filter(|cell| cell.chart == chart + 1) {
                admits &= (cell.height - height).abs() <= TOLERANCE + REACH * cell.slope.max(slope);
            }
        });
        admits
    }

    /// Visits the index of each cell under a triangle, with the triangle's height and slope there.
    fn scan(&mut self, corners: [DVec3; 3], mut visit: impl FnMut(&mut [Cell], usize, f32, f32)) {
        let middle = DVec2::splat(self.side as f64 / 2.0).extend(0.0);
        let [a, b, c] = corners.map(|corner| corner * self.cells_per_unit + middle);
        let normal = (b - a).cross(c - a);
        let gradient = -normal.xy() / normal.z;
        let slope = gradient.length() as f32;
        let (low, high) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
        self.raster.cover(&[a.xy(), b.xy(), c.xy()], |cell, _| {
            let height = a.z + gradient.dot(cell.as_dvec2() + 0.5 - a.xy());
            let at = cell.y as usize * self.side + cell.x as usize;
            visit(&mut self.cells, at, height.max(low).min(high) as f32, slope);
        });
    }
}
