//! Cuts a surface into charts, each a height field over a plane of its own.

use glam::{DVec2, DVec3};

use super::heights::Heights;
use super::neighbors::{NONE, neighbors};
use crate::mesh::Geometry;

/// The least cosine between a triangle's normal and its chart's, and so the worst foreshortening.
const MIN_COSINE: f64 = 0.55;
/// Above this cosine a triangle lies in its chart's plane, where it cannot overlap the chart.
const COPLANAR: f64 = 1.0 - 1e-8;
/// A triangle whose height is below this fraction of its length has no normal worth trusting.
const SLIVER: f64 = 1e-5;

#[derive(Debug)]
pub(super) struct Charts {
    pub of_triangle: Vec<u32>,
    /// For each chart, two unit vectors in its plane, turned to give it a small bounding rectangle.
    pub axes: Vec<[DVec3; 2]>,
}

impl Charts {
    /// Grows each chart breadth first from the largest triangle that is still free.
    pub fn new(geometry: &Geometry) -> Self {
        let count = geometry.triangles().len();
        let center = geometry.bounds().center().as_dvec3();
        let corners = |triangle: u32| {
            geometry.corners(geometry.triangles()[triangle as usize]).map(|p| p.as_dvec3() - center)
        };
        let (areas, normals): (Vec<f64>, Vec<DVec3>) =
            (0..count as u32).map(|triangle| area_and_normal(corners(triangle))).unzip();
        let neighbors = neighbors(geometry);
        let mut seeds: Vec<u32> = (0..count as u32).collect();
        seeds.sort_by(|&a, &b| areas[b as usize].total_cmp(&areas[a as usize]));

        let diagonal = geometry.bounds().size().as_dvec3().length();
        let mut heights = Heights::new(diagonal, areas.iter().sum());
        let mut charts = Self { of_triangle: vec![NONE; count], axes: Vec::new() };
        let mut triangles = Vec::new();
        for seed in seeds {
            if charts.of_triangle[seed as usize] != NONE {
                continue;
            }
            let chart = charts.axes.len() as u32;
            let normal = normals[seed as usize].try_normalize().unwrap_or(DVec3::Z);
            let (u, v) = normal.any_orthonormal_pair();
            let project = |p: DVec3| DVec3::new(p.dot(u), p.dot(v), p.dot(normal));
            let projected = |triangle: u32| corners(triangle).map(project);

            charts.of_triangle[seed as usize] = chart;
            triangles.clear();
            triangles.push(seed);
            // `heights` holds the triangles before `inserted`. A flat chart never needs it.
            let (mut next, mut inserted) = (0, 0);
            while let Some(&triangle) = triangles.get(next) {
                next += 1;
                for &other in &neighbors[3 * triangle as usize..][..3] {
                    if other == NONE || charts.of_triangle[other as usize] != NONE {
                        continue;
                    }
                    let is_sliver = normals[other as usize] == DVec3::ZERO;
                    let cosine = normals[other as usize].dot(normal);
                    if !is_sliver && cosine < MIN_COSINE {
                        continue;
                    }
                    if !is_sliver && (cosine < COPLANAR || inserted > 0) {
                        for &triangle in &triangles[inserted..] {
                            if normals[triangle as usize] != DVec3::ZERO {
                                heights.insert(chart, projected(triangle));
                            }
                        }
                        inserted = triangles.len();
                        if !heights.admits(chart, projected(other)) {
                            continue;
                        }
                    }
                    charts.of_triangle[other as usize] = chart;
                    triangles.push(other);
                }
            }
            let points =
                triangles.iter().flat_map(|&triangle| projected(triangle)).map(DVec3::truncate);
            let along = best_direction(&points.collect::<Vec<_>>());
            charts.axes.push([u * along.x + v * along.y, u * along.y - v * along.x]);
        }
        charts
    }
}

/// The normal is zero for a sliver.
fn area_and_normal([a, b, c]: [DVec3; 3]) -> (f64, DVec3) {
    let cross = (b - a).cross(c - a);
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    let length = cross.length();
    (0.5 * length, if length > SLIVER * longest { cross / length } else { DVec3::ZERO })
}

/// The long side of the least rectangle around `points`, among a fan of directions and the sides of
/// the first triangle, which suit machined shapes.
fn best_direction(points: &[DVec2]) -> DVec2 {
    let sides = (0..3).map(|i| points[(i + 1) % 3] - points[i]);
    let fan = (-8..8).map(|k| DVec2::new(8.0, k.into()));
    let mut best = (f64::INFINITY, DVec2::X);
    for along in sides.chain(fan).filter_map(DVec2::try_normalize) {
        let turned = points.iter().map(|p| DVec2::new(p.dot(along), p.dot(along.perp())));
        let (min, max) = turned
            .fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(min, max), p| (min.min(p), max.max(p)));
        let size = max - min;
        if size.x * size.y < best.0 {
            best = (size.x * size.y, if size.x >= size.y { along } else { along.perp() });
        }
    }
    best.1
}
