//! A mesh's vertices as samples.

use glam::Vec3;

use super::Bvh;
use super::samples::{LANES, Sample, Samples, centered_corners};
use crate::mesh::Geometry;

/// The samples, and the vertex in each lane of each tile. Only the last tile can be short.
/// A vertex stands for a third of each of its triangles.
pub(super) fn samples(geometry: &Geometry) -> (Samples, Vec<u32>) {
    let count = geometry.positions().len();
    let (mut areas, mut triangles) = (vec![0.0; count], vec![0; count]);
    for (triangle, vertices) in (0..).zip(geometry.triangles()) {
        let [a, b, c] = centered_corners(geometry, triangle);
        let third = (b - a).cross(c - a).length() / 6.0;
        for &vertex in vertices {
            areas[vertex as usize] += third;
            triangles[vertex as usize] = triangle;
        }
    }
    let center = geometry.bounds().center();
    let mut points: Vec<_> = geometry.positions().iter().map(|&p| p - center).zip(0..).collect();
    cluster(&mut points);
    let sample = |&(position, vertex): &(Vec3, u32)| Sample {
        position,
        normal: geometry.normals()[vertex as usize],
        area: areas[vertex as usize],
        triangle: triangles[vertex as usize],
        island: 0,
    };
    let tiles =
        points.chunks(LANES).map(|tile| std::array::from_fn(|lane| tile.get(lane).map(sample)));
    let largest = areas.iter().copied().fold(0.0, f64::max);
    (Samples::new(geometry, largest, tiles), points.iter().map(|point| point.1).collect())
}

/// Orders points so that each run of [`LANES`] lies close together.
fn cluster(points: &mut [(Vec3, u32)]) {
    if points.len() <= LANES {
        return points.sort_unstable_by_key(|point| point.1);
    }
    let [low, high] = Bvh::split(points, LANES);
    cluster(low);
    cluster(high);
}
