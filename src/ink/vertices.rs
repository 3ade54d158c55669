//! A mesh's vertices in tiles, and where ink shows on them. Its instances share both.

use std::sync::Arc;

use glam::Vec3;

use super::samples::{LANES, Lanes, Sample, Samples, pack_normal};
use super::{InkParams, field};
use crate::canvas::{Bitmap, Tree};
use crate::mesh::{Geometry, Memo};

#[derive(Debug)]
pub(super) struct Vertices {
    pub samples: Samples,
    /// The vertex in each lane of each tile. Only the last tile can be short.
    pub order: Vec<u32>,
    thresholds: Memo,
}

/// The least amounts at which the body of the ink, and any ink, shows on one tile.
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Thresholds {
    pub covers_at: Lanes<u8>,
    pub shows_at: Lanes<u8>,
}

impl Vertices {
    pub fn shared(geometry: &Geometry) -> Arc<Self> {
        geometry.memo().share_ok((), || Arc::new(Self::new(geometry)))
    }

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
        Self {
            samples: Samples::new(tiles),
            order: points.iter().map(|point| point.1).collect(),
            thresholds: Memo::default(),
        }
    }

    /// For each tile.
    pub fn thresholds(&self, params: &InkParams, noise: Option<&Bitmap>) -> Arc<Vec<Thresholds>> {
        let of_tile = |tile| {
            let both: Lanes<_> = std::array::from_fn(|lane| {
                field::thresholds(params, noise, self.samples.position(tile, lane))
            });
            Thresholds { covers_at: both.map(|at| at[0]), shows_at: both.map(|at| at[1]) }
        };
        self.thresholds.share_ok((params.field(), noise.cloned()), || {
            Arc::new((0..self.samples.tiles.len()).map(of_tile).collect())
        })
    }

    pub fn of_tile(&self, tile: usize) -> &[u32] {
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
