//! The border of a cap: where a solid's surface meets the faces of a cutter that hold caps.

use glam::{DMat4, DVec3, DVec4, Vec3};

use super::{CutVolume, Shape, Sphere};
use crate::mesh::{Bounds, Pose, Solid};

/// A sphere is met with triangles whose sides are at most this fraction of its radius. Their chords
/// then stray by a 4,600th of it.
const SPHERE_STEP: f64 = 1.0 / 24.0;
/// The most times that a triangle is halved on the way to that size.
const MAX_HALVINGS: u32 = 48;
/// A point this fraction of the mesh's diagonal off a surface is clear of it, and within a shell that touches it.
const BESIDE: f64 = 1e-4;
/// Burial is tested at points this fraction of the diagonal apart. Each change is then bisected `REFINEMENTS` times.
const PROBE_STEP: f64 = 1.0 / 200.0;
const REFINEMENTS: u32 = 5;

/// A piece of the border, in relative space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Segment {
    pub ends: [DVec3; 2],
    /// The outward normal of the surface there, of any length. It is zero where the cap ends on
    /// another face of the cutter.
    pub normal: DVec3,
}

impl Segment {
    /// What is left of it on the positive side of every plane.
    pub fn clipped(self, planes: impl IntoIterator<Item = DVec4>) -> Option<Self> {
        planes.into_iter().try_fold(self, |segment, plane| {
            let heights = segment.heights(plane);
            let ends = match heights.map(|height| height >= 0.0) {
                [true, true] => segment.ends,
                [false, false] => return None,
                [true, false] => [segment.ends[0], zero_between(segment.ends, heights)],
                [false, true] => [zero_between(segment.ends, heights), segment.ends[1]],
            };
            Some(Self { ends, ..segment })
        })
    }

    fn heights(&self, plane: DVec4) -> [f64; 2] {
        self.ends.map(|end| plane.dot(end.extend(1.0)))
    }
}

/// A solid in its pose, in relative space.
pub(crate) struct Contour<'a> {
    pub solid: Solid<'a>,
    pub pose: Option<&'a Pose>,
    pub relative_from_object: DMat4,
}

impl Contour<'_> {
    /// Adds the border on every face of a cutter, and with `has_caps` also where two faces meet.
    pub fn all_around(&self, volume: &CutVolume, has_caps: bool, segments: &mut Vec<Segment>) {
        match &volume.shape {
            Shape::Sphere(sphere) => self.on_sphere(*sphere, DVec4::W, segments),
            Shape::Planes(planes) => {
                for &plane in planes {
                    let others = planes.iter().filter(|&&other| other != plane);
                    self.on_face(plane, others.map(|&other| (other, has_caps)), segments);
                }
            }
        }
    }

    /// Adds the border of the cap on `plane`. Its face is bounded by the cutter's `others`, each
    /// with whether the border also runs along it, where that is within the solid.
    pub fn on_face(
        &self,
        plane: DVec4,
        others: impl Iterator<Item = (DVec4, bool)> + Clone,
        segments: &mut Vec<Segment>,
    ) {
        let (first, own) = (segments.len(), self.relative_from_object.transpose() * plane);
        let crosses = |bounds: Bounds| {
            let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
            let reach = own.truncate().abs().dot(max - min) / 2.0;
            own.dot(min.midpoint(max).extend(1.0)).abs() <= reach
        };
        self.for_each_triangle(crosses, |corners| {
            segments.extend(section_of(corners, |corner| plane.dot(corner.extend(1.0))));
        });

        let section = first..segments.len();
        for (other, _) in others.clone().filter(|(_, is_border)| *is_border) {
            // Along the line that the planes share, each crossing enters or leaves a shell.
            let along = plane.truncate().cross(other.truncate());
            let cross = |segment: &Segment| {
                let heights = segment.heights(other);
                let turn = i32::from(heights[0] < 0.0) - i32::from(heights[1] < 0.0);
                (turn != 0).then(|| (zero_between(segment.ends, heights), turn))
            };
            let mut crossings = Vec::from_iter(segments[section.clone()].iter().filter_map(cross));
            crossings.sort_unstable_by(|a, b| along.dot(a.0).total_cmp(&along.dot(b.0)));
            let mut winding = 0;
            for pair in crossings.windows(2) {
                winding += pair[0].1;
                let inside = Segment { ends: [pair[0].0, pair[1].0], normal: DVec3::ZERO };
                let rest = others.clone().map(|it| it.0).filter(|&it| it != other);
                segments.extend(inside.clipped(rest).filter(|_| winding != 0));
            }
        }
        let mut index = 0;
        segments.retain_mut(|segment| {
            let bounds = others.clone().map(|it| it.0).filter(|_| section.contains(&index));
            let kept = segment.clipped(bounds);
            index += 1;
            kept.inspect(|kept| *segment = *kept).is_some()
        });
    }

    /// Adds the border of a cap that lies on a sphere, as far as it is on the positive side of `side`.
    pub fn on_sphere(&self, sphere: Sphere, side: DVec4, segments: &mut Vec<Segment>) {
        let crosses = |bounds: Bounds| {
            let corners = bounds.corners().map(|corner| self.place(corner));
            may_meet(sphere, &corners)
        };
        let mut add = |segment: Segment| segments.extend(segment.clipped([side]));
        self.for_each_triangle(crosses, |corners| meet(sphere, corners, MAX_HALVINGS, &mut add));
    }

    /// Removes what lies within or against another shell, where the cap goes on.
    pub fn remove_buried(&self, segments: &mut Vec<Segment>) {
        if self.solid.shells().iter().filter(|shell| shell.cavity_of.is_none()).count() < 2 {
            return;
        }
        let object_from_relative = self.relative_from_object.inverse_or_zero();
        let bounds = self.solid.shells().iter().fold(Bounds::EMPTY, |all, it| all.union(it.bounds));
        let diagonal = self.place(bounds.min).distance(self.place(bounds.max));
        let count = segments.len();
        for index in 0..count {
            let segment @ Segment { ends: [a, b], normal } = segments[index];
            let is_exposed = |along: f64| {
                let point = a.lerp(b, along) + normal.normalize_or_zero() * (BESIDE * diagonal);
                normal == DVec3::ZERO
                    || !self.contains(object_from_relative.transform_point3(point).as_vec3())
            };
            let probes =
                (a.distance(b) / diagonal / PROBE_STEP).ceil().clamp(1.0, 1.0 / PROBE_STEP);
            let mut add = |from, to| {
                segments.push(Segment { ends: [from, to].map(|it| a.lerp(b, it)), ..segment })
            };
            let mut start = is_exposed(0.5 / probes).then_some(0.0);
            for probe in 1..probes as u32 {
                let [mut before, mut after] =
                    [-0.5, 0.5].map(|it| (f64::from(probe) + it) / probes);
                if is_exposed(after) == start.is_some() {
                    continue;
                }
                for _ in 0..REFINEMENTS {
                    let middle = before.midpoint(after);
                    if is_exposed(middle) == start.is_some() {
                        before = middle
                    } else {
                        after = middle
                    }
                }
                match start.take() {
                    Some(start) => add(start, after),
                    None => start = Some(after),
                }
            }
            start.into_iter().for_each(|start| add(start, 1.0));
        }
        segments.drain(..count);
    }

    fn contains(&self, point: Vec3) -> bool {
        self.pose.map_or_else(|| self.solid.contains(point), |pose| pose.contains(point))
    }

    /// The corners are counter-clockwise from outside.
    fn for_each_triangle(
        &self,
        passes: impl Fn(Bounds) -> bool,
        mut visit: impl FnMut([DVec3; 3]),
    ) {
        let is_mirrored = self.relative_from_object.determinant() < 0.0;
        self.solid.for_each_triangle_where(self.pose, passes, |[a, b, c]| {
            visit(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|it| self.place(it)))
        });
    }

    fn place(&self, point: Vec3) -> DVec3 {
        self.relative_from_object.transform_point3(point.as_dvec3())
    }
}

/// Where a function that is taken to be linear is zero, given its values at two points.
fn zero_between([a, b]: [DVec3; 2], [at_a, at_b]: [f64; 2]) -> DVec3 {
    a.lerp(b, at_a / (at_a - at_b))
}

/// Where `height` is zero on a triangle. All the segments of one loop run the same way around it.
fn section_of(corners: [DVec3; 3], height: impl Fn(DVec3) -> f64) -> Option<Segment> {
    let heights = corners.map(height);
    let on_side_that = |rises: bool| {
        let mut sides = [[0, 1], [1, 2], [2, 0]].into_iter();
        let side = sides.find(|side| side.map(|it| heights[it] >= 0.0) == [!rises, rises])?;
        Some(zero_between(side.map(|it| corners[it]), side.map(|it| heights[it])))
    };
    let [a, b, c] = corners;
    Some(Segment {
        ends: [on_side_that(true)?, on_side_that(false)?],
        normal: (b - a).cross(c - a),
    })
}

/// False if the hull of some points is clear of a sphere's surface.
fn may_meet(Sphere { center, radius }: Sphere, points: &[DVec3]) -> bool {
    let middle = points.iter().sum::<DVec3>() / points.len() as f64;
    let outward = (middle - center).normalize_or_zero();
    points.iter().any(|point| point.distance(center) >= radius)
        && points.iter().any(|&point| outward.dot(point - center) <= radius)
}

/// Halves a triangle until the sphere is all but flat across it.
fn meet(sphere: Sphere, corners: [DVec3; 3], halvings: u32, add: &mut impl FnMut(Segment)) {
    if !may_meet(sphere, &corners) {
        return;
    }
    let length = |side: usize| corners[side].distance(corners[(side + 1) % 3]);
    let longest = DVec3::from([0, 1, 2].map(length)).max_position();
    if halvings == 0 || length(longest) <= SPHERE_STEP * sphere.radius {
        let height = |corner: DVec3| corner.distance(sphere.center) - sphere.radius;
        return section_of(corners, height).into_iter().for_each(add);
    }
    let [a, b, c] = [0, 1, 2].map(|step| corners[(longest + step) % 3]);
    let middle = a.midpoint(b);
    meet(sphere, [a, middle, c], halvings - 1, add);
    meet(sphere, [middle, b, c], halvings - 1, add);
}
