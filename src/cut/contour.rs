//! The border of a cap: where a solid's surface meets the faces of a cutter that hold caps.

use glam::{DMat4, DVec3, DVec4, Vec3};

use super::section::Section;
use super::segment::Segment;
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
/// A surface that meets a plane at a smaller angle counts as meeting it at the one with this sine.
const LEAST_SINE: f64 = 0.1;

/// The segments that have been found, and the memory that finding them takes.
#[derive(Debug, Default)]
pub(crate) struct CapBorder {
    pub segments: Vec<Segment>,
    section: Section,
}

/// A solid in its pose, in relative space.
#[derive(Clone, Copy)]
pub(crate) struct Contour<'a> {
    pub solid: Solid<'a>,
    pub pose: Option<&'a Pose>,
    pub relative_from_object: DMat4,
    /// Whether shells that overlap or touch have one border around them all. What lies within or against
    /// another shell is then buried, and left out.
    pub joins_shells: bool,
}

impl Contour<'_> {
    /// Adds the border on every face of a cutter, and with `has_caps` also where two faces meet.
    pub fn all_around(&self, volume: &CutVolume, has_caps: bool, border: &mut CapBorder) {
        match &volume.shape {
            Shape::Sphere(sphere) => self.on_sphere(*sphere, DVec4::W, border),
            Shape::Planes(planes) => {
                for &plane in planes {
                    let others = planes.iter().filter(|&&other| other != plane);
                    self.on_face(plane, others.map(|&other| (other, has_caps)), border);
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
        CapBorder { segments, section }: &mut CapBorder,
    ) {
        let own = self.relative_from_object.transpose() * plane;
        let crosses = |bounds: Bounds| {
            let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
            let reach = own.truncate().abs().dot(max - min) / 2.0;
            own.dot(min.midpoint(max).extend(1.0)).abs() <= reach
        };
        section.segments.clear();
        self.for_each_triangle(crosses, |corners| {
            section.segments.extend(Segment::on_triangle(corners, |it| plane.dot(it.extend(1.0))));
        });

        let (normal, sides) = (plane.truncate().normalize_or_zero(), others.clone().map(|it| it.0));
        let diagonal = self.diagonal_for_burial();
        diagonal.inspect(|_| section.sort_into_rows(normal));
        for segment in section.segments.iter().filter_map(|it| it.clipped(sides.clone())) {
            // The step within the plane that leads one unit away from the surface.
            let outward = segment.normal.normalize_or_zero().reject_from_normalized(normal);
            let outward = outward / outward.length_squared().max(LEAST_SINE * LEAST_SINE);
            add_exposed(segment, outward, diagonal, |point| section.contains(point), segments);
        }
        for (other, _) in others.filter(|(_, is_border)| *is_border) {
            let rest = sides.clone().filter(|&it| it != other);
            segments.extend(section.chords(plane, other).filter_map(|it| it.clipped(rest.clone())));
        }
    }

    /// Adds the border of a cap that lies on a sphere, as far as it is on the positive side of `side`.
    pub fn on_sphere(&self, sphere: Sphere, side: DVec4, border: &mut CapBorder) {
        let crosses = |bounds: Bounds| {
            let corners = bounds.corners().map(|corner| self.place(corner));
            may_meet(sphere, &corners)
        };
        let object_from_relative = self.relative_from_object.inverse_or_zero();
        let contains = |point: DVec3| {
            let point = object_from_relative.transform_point3(point).as_vec3();
            self.pose.map_or_else(|| self.solid.contains(point), |pose| pose.contains(point))
        };
        let diagonal = self.diagonal_for_burial();
        let mut add = |segment: Segment| {
            if let Some(segment) = segment.clipped([side]) {
                let outward = segment.normal.normalize_or_zero();
                add_exposed(segment, outward, diagonal, contains, &mut border.segments);
            }
        };
        self.for_each_triangle(crosses, |corners| meet(sphere, corners, MAX_HALVINGS, &mut add));
    }

    /// The length of the solid's diagonal, or `None` if nothing can be buried.
    fn diagonal_for_burial(&self) -> Option<f64> {
        let shells = self.solid.shells().iter().filter(|shell| shell.cavity_of.is_none());
        (self.joins_shells && shells.clone().nth(1).is_some()).then(|| {
            let bounds = shells.fold(Bounds::EMPTY, |all, shell| all.union(shell.bounds));
            self.place(bounds.min).distance(self.place(bounds.max))
        })
    }

    /// The corners are counter-clockwise from outside.
    fn for_each_triangle(
        &self,
        passes: impl Fn(Bounds) -> bool,
        mut visit: impl FnMut([DVec3; 3]),
    ) {
        let is_mirrored = self.relative_from_object.determinant() < 0.0;
        self.solid.for_each_triangle_where(self.pose, passes, |[a, b, c]| {
            let (a, b, c) = (self.place(a), self.place(b), self.place(c));
            visit(if is_mirrored { [a, c, b] } else { [a, b, c] })
        });
    }

    fn place(&self, point: Vec3) -> DVec3 {
        self.relative_from_object.transform_point3(point.as_dvec3())
    }
}

/// Adds the parts of a segment beside which, toward `outward`, is no point that the solid `contains`. With no
/// `diagonal` it adds the whole.
fn add_exposed(
    segment @ Segment { ends: [a, b], .. }: Segment,
    outward: DVec3,
    diagonal: Option<f64>,
    contains: impl Fn(DVec3) -> bool,
    segments: &mut Vec<Segment>,
) {
    let Some(diagonal) = diagonal else { return segments.push(segment) };
    let is_exposed = |along: f64| !contains(a.lerp(b, along) + outward * (BESIDE * diagonal));
    let probes = (a.distance(b) / diagonal / PROBE_STEP).ceil().clamp(1.0, 1.0 / PROBE_STEP);
    let mut add =
        |from, to| segments.push(Segment { ends: [a.lerp(b, from), a.lerp(b, to)], ..segment });
    let mut start = is_exposed(0.5 / probes).then_some(0.0);
    for probe in 1..probes as u32 {
        let [mut before, mut after] = [-0.5, 0.5].map(|it| (f64::from(probe) + it) / probes);
        if is_exposed(after) == start.is_some() {
            continue;
        }
        for _ in 0..REFINEMENTS {
            let middle = before.midpoint(after);
            if is_exposed(middle) == start.is_some() { before = middle } else { after = middle }
        }
        match start.take() {
            Some(start) => add(start, after),
            None => start = Some(after),
        }
    }
    start.into_iter().for_each(|start| add(start, 1.0));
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
        return Segment::on_triangle(corners, height).into_iter().for_each(add);
    }
    let [a, b, c] = [0, 1, 2].map(|step| corners[(longest + step) % 3]);
    let middle = a.midpoint(b);
    meet(sphere, [a, middle, c], halvings - 1, add);
    meet(sphere, [middle, b, c], halvings - 1, add);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Geometry, GeometryDesc, shapes};

    /// Cubes, each with its center and its size. One of a negative size is a cavity.
    fn cubes(cubes: &[(Vec3, f32)]) -> Geometry {
        let (mut all, cube) = (GeometryDesc::default(), shapes::cube());
        for &(center, size) in cubes {
            let first = all.positions.len() as u32;
            all.triangles.extend(cube.triangles().iter().map(|it| it.map(|vertex| first + vertex)));
            all.positions.extend(cube.positions().iter().map(|&it| center + it * size));
        }
        Geometry::new(all).unwrap()
    }

    fn length_of_border(contour: Contour<'_>, plane: DVec4) -> f64 {
        let mut border = CapBorder::default();
        contour.on_face(plane, std::iter::empty(), &mut border);
        border.segments.iter().map(|it| it.ends[0].distance(it.ends[1])).sum()
    }

    #[test]
    fn the_border_runs_around_the_union_of_the_shells() {
        let (x, y) = (Vec3::X, Vec3::Y);
        for (parts, joined, apart) in [
            (&[(Vec3::ZERO, 1.0), (2.0 * x, 1.0)][..], 8.0, 8.0),
            (&[(Vec3::ZERO, 1.0), (0.5 * (x + y), 1.0)], 6.0, 8.0),
            (&[(Vec3::ZERO, 1.0), (0.75 * x, 0.5)], 5.0, 6.0),
            (&[(Vec3::ZERO, 1.0), (0.1 * x, 0.5)], 4.0, 6.0),
            // A loose part in a cavity.
            (&[(Vec3::ZERO, 2.0), (Vec3::ZERO, -1.0), (0.1 * x, 0.5)], 14.0, 14.0),
        ] {
            let geometry = cubes(parts);
            let pose = Pose::deformed(&geometry, geometry.positions().into(), None).unwrap();
            let mirror = DMat4::from_scale(DVec3::new(-1.0, 1.0, 1.0));
            for (pose, relative_from_object, side) in [
                (None, DMat4::IDENTITY, 1.0),
                (None, mirror, 1.0),
                (None, DMat4::IDENTITY, -1.0),
                (Some(&pose), DMat4::IDENTITY, 1.0),
            ] {
                for (joins_shells, expected) in [(true, joined), (false, apart)] {
                    let solid = geometry.solid();
                    let contour = Contour { solid, pose, relative_from_object, joins_shells };
                    let length = length_of_border(contour, side * DVec4::new(0.0, 0.0, 1.0, 0.1));
                    assert!((length - expected).abs() < 0.02, "{length} for {parts:?}");
                }
            }
        }
    }

    #[test]
    fn a_section_contains_what_its_solid_does() {
        let step = |index: u32, by: f32| (index as f32 * by).fract() - 0.5;
        let scattered =
            |index| Vec3::new(step(index, 0.819), step(index, 0.671), step(index, 0.55));
        let geometry = cubes(&Vec::from_iter((0..40).map(|index| (3.0 * scattered(index), 0.8))));
        let (solid, normal) = (geometry.solid(), DVec3::new(1.0, -2.0, 2.0) / 3.0);
        let contour = Contour {
            solid,
            pose: None,
            relative_from_object: DMat4::IDENTITY,
            joins_shells: true,
        };
        let mut border = CapBorder::default();
        contour.on_face(normal.extend(0.0), std::iter::empty(), &mut border);
        let mut inside = 0;
        for index in 0..2000 {
            let point = (5.0 * scattered(index)).as_dvec3().reject_from_normalized(normal);
            assert_eq!(border.section.contains(point), solid.contains(point.as_vec3()), "{point}");
            inside += u32::from(border.section.contains(point));
        }
        assert!((100..1900).contains(&inside), "{inside}");
    }

    #[test]
    fn only_triangles_near_the_plane_are_read_whatever_their_order() {
        let mut desc = shapes::uv_sphere(128, 64).to_desc();
        let count = desc.triangles.len();
        desc.triangles.sort_by_key(|it| (it[0] ^ it[1] << 8).wrapping_mul(0x9e37_79b9));
        let (geometry, mut read) = (Geometry::new(desc).unwrap(), 0);
        let crosses = |bounds: Bounds| bounds.min.y <= 0.1 && bounds.max.y >= 0.1;
        geometry.solid().for_each_triangle_where(None, crosses, |_| read += 1);
        assert_eq!(read, 2 * 128, "of {count}");
    }
}
