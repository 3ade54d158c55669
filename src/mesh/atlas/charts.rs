//! Cuts a surface into charts, each a height field over a plane of its own.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::heights::Heights;
use super::overlap::overlapping;
use crate::mesh::Geometry;
use crate::mesh::topology::{Edges, NONE};

/// The least cosine between a triangle's normal and its chart's, and so the worst foreshortening.
const MIN_COSINE: f64 = 0.55;
/// Above this cosine a triangle lies in its chart's plane, where it cannot overlap the chart.
const COPLANAR: f64 = 1.0 - 1e-8;
/// A triangle whose height is below this fraction of its length has no normal worth trusting.
const SLIVER: f64 = 1e-5;
/// A chart is cut into strips if it is this much longer than the square that has the mesh's area.
const LONG: f64 = 1.5;

#[derive(Debug)]
pub(super) struct Charts {
    pub of_triangle: Vec<u32>,
    /// For each chart, two unit vectors in its plane, turned to give it a small bounding rectangle.
    pub axes: Vec<[DVec3; 2]>,
}

impl Charts {
    /// Grows each chart from the largest triangle that is still free.
    pub fn new(geometry: &Geometry) -> Self {
        let count = geometry.triangles().len();
        let center = geometry.bounds().center().as_dvec3();
        let corners = |triangle| centered_corners(geometry, center, triangle);
        let (areas, normals): (Vec<f64>, Vec<DVec3>) =
            (0..count as u32).map(|triangle| area_and_normal(corners(triangle))).unzip();
        let mut neighbors = vec![[NONE; 3]; count];
        for (a, b) in Edges::new(geometry.triangles(), geometry.welded()).manifold() {
            neighbors.as_flattened_mut()[a.corner as usize] = b.triangle() as u32;
            neighbors.as_flattened_mut()[b.corner as usize] = a.triangle() as u32;
        }
        let mut seeds: Vec<u32> = (0..count as u32).collect();
        seeds.sort_by(|&a, &b| areas[b as usize].total_cmp(&areas[a as usize]));

        let diagonal = geometry.bounds().size().as_dvec3().length();
        let mut grower = Grower {
            geometry,
            center,
            normals,
            neighbors,
            heights: Heights::new(diagonal, areas.iter().sum()),
            side: super::area(geometry, geometry.chart_scale()).sqrt(),
            on_border_of: vec![NONE; geometry.positions().len()],
            members: Vec::new(),
            charts: Self { of_triangle: vec![NONE; count], axes: Vec::new() },
        };
        for seed in seeds {
            if grower.charts.of_triangle[seed as usize] == NONE {
                let normal = grower.normals[seed as usize].try_normalize().unwrap_or(DVec3::Z);
                let (u, v) = normal.any_orthonormal_pair();
                grower.grow(seed, [u, v, normal]);
                grower.release_overlaps([u, v]);
                grower.finish([u, v]);
            }
        }
        grower.charts
    }
}

struct Grower<'a> {
    geometry: &'a Geometry,
    center: DVec3,
    /// For each triangle. A sliver's is zero.
    normals: Vec<DVec3>,
    /// For each triangle, those across its three edges.
    neighbors: Vec<[u32; 3]>,
    heights: Heights,
    /// The side of the square that has the mesh's area, at its [`Geometry::chart_scale`].
    side: f64,
    /// For each welded vertex, the latest chart on whose border it lies.
    on_border_of: Vec<u32>,
    /// The triangles of the chart in progress, in the order in which they joined it.
    members: Vec<u32>,
    charts: Charts,
}

impl Grower<'_> {
    /// The number of the chart in progress.
    fn chart(&self) -> u32 {
        self.charts.axes.len() as u32
    }

    fn flat(&self, triangle: u32, [u, v]: [DVec3; 2]) -> [DVec2; 3] {
        centered_corners(self.geometry, self.center, triangle)
            .map(|p| DVec2::new(p.dot(u), p.dot(v)))
    }

    /// Adds triangles breadth first, as long as they face nearly along `normal`.
    fn grow(&mut self, seed: u32, [u, v, normal]: [DVec3; 3]) {
        let chart = self.chart();
        let project = |p: DVec3| DVec3::new(p.dot(u), p.dot(v), p.dot(normal));
        let projected =
            |triangle| centered_corners(self.geometry, self.center, triangle).map(project);
        self.charts.of_triangle[seed as usize] = chart;
        self.members.clear();
        self.members.push(seed);
        // `heights` holds the members before `entered`. A flat chart never needs it.
        let (mut next, mut entered) = (0, 0);
        while let Some(&member) = self.members.get(next) {
            next += 1;
            for other in self.neighbors[member as usize] {
                if other == NONE || self.charts.of_triangle[other as usize] != NONE {
                    continue;
                }
                let is_sliver = self.normals[other as usize] == DVec3::ZERO;
                let cosine = self.normals[other as usize].dot(normal);
                if !is_sliver && cosine < MIN_COSINE {
                    continue;
                }
                if !is_sliver && (cosine < COPLANAR || entered > 0) {
                    for &member in &self.members[entered..] {
                        if self.normals[member as usize] != DVec3::ZERO {
                            self.heights.enter(chart, projected(member));
                        }
                    }
                    entered = self.members.len();
                    if !self.heights.admits(chart, projected(other)) {
                        continue;
                    }
                }
                self.charts.of_triangle[other as usize] = chart;
                self.members.push(other);
            }
        }
    }

    /// Frees the triangles that cover a place which the chart had already. [`Heights`] misses those
    /// that do so at nearly the same height, as where a chart has grown around a steep crag.
    fn release_overlaps(&mut self, axes: [DVec3; 2]) {
        let chart = self.chart();
        let places = |member: u32| self.geometry.weld(self.geometry.triangles()[member as usize]);
        for &member in &self.members {
            for (k, other) in self.neighbors[member as usize].into_iter().enumerate() {
                if self.charts.of_triangle.get(other as usize) != Some(&chart) {
                    for place in [k, (k + 1) % 3].map(|corner| places(member)[corner]) {
                        self.on_border_of[place as usize] = chart;
                    }
                }
            }
        }
        let overlapping_among = |is_tested: &dyn Fn(u32) -> bool| {
            let mut tested = self.members.clone();
            tested.retain(|&it| self.normals[it as usize] != DVec3::ZERO && is_tested(it));
            let flat: Vec<_> = tested.iter().map(|&member| self.flat(member, axes)).collect();
            let mut marks = overlapping(&flat).into_iter();
            tested.retain(|_| marks.next() == Some(true));
            tested
        };
        // No triangle is flipped, so the chart can overlap only if its border does.
        let is_on_border =
            |member| places(member).iter().any(|&it| self.on_border_of[it as usize] == chart);
        if self.members.len() > 2 && !overlapping_among(&is_on_border).is_empty() {
            for member in overlapping_among(&|_| true) {
                self.charts.of_triangle[member as usize] = NONE;
            }
            self.members.retain(|&member| self.charts.of_triangle[member as usize] == chart);
        }
    }

    /// Gives the chart its axes. If it is long, it becomes several strips, since the longest chart
    /// limits the density of all.
    fn finish(&mut self, [u, v]: [DVec3; 2]) {
        let points: Vec<_> = self.members.iter().flat_map(|&it| self.flat(it, [u, v])).collect();
        let along = best_direction(&points);
        let axes = [u * along.x + v * along.y, u * along.y - v * along.x];

        let [first, second] = [along, along.perp()].map(|direction| {
            let stretch = ((u * direction.x + v * direction.y)
                * self.geometry.chart_scale().as_dvec3())
            .length();
            let direction = direction * stretch;
            let (mut start, mut end, mut span) = (f64::INFINITY, f64::NEG_INFINITY, 0.0f64);
            for corners in points.as_chunks::<3>().0 {
                let at = DVec3::from(corners.map(|corner| corner.dot(direction)));
                (start, end) = (start.min(at.min_element()), end.max(at.max_element()));
                span = span.max(at.max_element() - at.min_element());
            }
            Extent { direction, start, length: end - start, span }
        });
        let Extent { direction, start, length, span } =
            if first.length >= second.length { first } else { second };
        if length <= LONG * self.side || length < 2.0 * span {
            return self.charts.axes.push(axes);
        }
        let strips = (length / self.side).ceil().min((length / span).floor());
        let mut chart_of_strip = FxHashMap::default();
        for (&member, [a, b, c]) in self.members.iter().zip(points.as_chunks::<3>().0) {
            let strip = (((a + b + c).dot(direction) / 3.0 - start) / length * strips)
                .min(strips - 1.0) as u32;
            self.charts.of_triangle[member as usize] =
                *chart_of_strip.entry(strip).or_insert_with(|| {
                    self.charts.axes.push(axes);
                    self.charts.axes.len() as u32 - 1
                });
        }
    }
}

/// How a chart lies along one direction.
struct Extent {
    direction: DVec2,
    start: f64,
    length: f64,
    /// The most that one triangle spans.
    span: f64,
}

fn centered_corners(geometry: &Geometry, center: DVec3, triangle: u32) -> [DVec3; 3] {
    geometry.corners(geometry.triangles()[triangle as usize]).map(|p| p.as_dvec3() - center)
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
