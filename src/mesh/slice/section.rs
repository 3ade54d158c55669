//! Fills the outline of a section with triangles.
//!
//! The outline is any set of closed paths: they may nest, touch and cross. A constrained Delaunay
//! triangulation from `spade` covers its hull, and each triangle is taken as often as the outline
//! winds around it. Where a segment is not an edge of that triangulation, slivers make up the
//! difference. So the border of the result is exactly the outline, whatever the rounding.

use glam::DVec2;
use rustc_hash::FxHashMap;
use spade::handles::FixedVertexHandle;
use spade::{
    ConstrainedDelaunayTriangulation, HasPosition, Intersection, LineIntersectionIterator, Point2,
    Triangulation,
};

use crate::mesh::Bounds;
use crate::mesh::box_tree::BoxTree;
use crate::{Error, Result};

/// The most segments that one segment is tested against for intersections. At any that is missed, its
/// path detours along existing edges.
const MOST_TRIED: usize = 128;

/// A segment of the outline.
pub(super) struct Segment {
    pub ends: [u32; 2],
    /// How often the outline runs along it with the inside on its left, minus how often it runs against
    /// it. At zero it bounds nothing, but still no triangle may cross it.
    pub count: i32,
}

pub(super) struct Section {
    /// The points added where segments intersect, each as a segment and a fraction of its length. Their
    /// indices follow those of the given points.
    pub intersections: Vec<(usize, f64)>,
    /// They are counter-clockwise where the outline is counter-clockwise.
    pub triangles: Vec<[u32; 3]>,
}

pub(super) fn triangulate(mut points: Vec<DVec2>, segments: &[Segment]) -> Result<Section> {
    let mut section = Section { intersections: Vec::new(), triangles: Vec::new() };
    // For each segment, the points at which others cross it, and how far along.
    let mut stops = vec![Vec::new(); segments.len()];
    let mut mesh = Delaunay::new(&points)?;
    let blocked: Vec<usize> =
        (0..segments.len()).filter(|&index| !mesh.constrain(segments[index].ends)).collect();
    if !blocked.is_empty() {
        for [(first, along_first), (second, along_second)] in
            intersections(&points, segments, &blocked)
        {
            let [from, to] = segments[first].ends.map(|end| points[end as usize]);
            stops[first].push((along_first, points.len() as u32));
            stops[second].push((along_second, points.len() as u32));
            points.push(from.lerp(to, along_first));
            section.intersections.push((first, along_first));
        }
        mesh = Delaunay::new(&points)?;
        for (segment, stops) in segments.iter().zip(&mut stops) {
            stops.sort_by(|a, b| a.0.total_cmp(&b.0));
            legs(segment, stops).for_each(|leg| _ = mesh.constrain(leg));
        }
    }

    // For each directed edge, the winding number on its left minus that on its right.
    let mut winding_changes = vec![0; mesh.triangulation.num_directed_edges()];
    let mut route = Vec::new();
    for (segment, stops) in segments.iter().zip(&stops) {
        let [from, to] = segment.ends;
        route.clear();
        legs(segment, stops).for_each(|leg| mesh.walk(leg, &mut route));
        for pair in route.windows(2) {
            if let Some(edge) = mesh.triangulation.get_edge_from_neighbors(pair[0], pair[1]) {
                winding_changes[edge.index()] += segment.count;
                winding_changes[edge.rev().index()] -= segment.count;
            }
        }
        let passed = route.iter().map(|&vertex| mesh.triangulation.vertex(vertex).data().index);
        passed.chain([to]).fold(from, |last, next| {
            if last != from && next != from && next != last {
                section.add([from, next, last], segment.count);
            }
            next
        });
    }
    for (face, winding) in mesh.triangulation.all_faces().zip(mesh.windings(&winding_changes)) {
        if let Some(face) = face.as_inner() {
            section.add(face.vertices().map(|vertex| vertex.data().index), winding);
        }
    }
    Ok(section)
}

impl Section {
    fn add(&mut self, [a, b, c]: [u32; 3], count: i32) {
        let triangle = if count > 0 { [a, b, c] } else { [a, c, b] };
        self.triangles.extend(std::iter::repeat_n(triangle, count.unsigned_abs() as usize));
    }
}

/// The sub-segments between the points at which other segments cross this one.
fn legs(segment: &Segment, stops: &[(f64, u32)]) -> impl Iterator<Item = [u32; 2]> {
    let between = stops.iter().map(|&(_, point)| point);
    let starts = [segment.ends[0]].into_iter().chain(between.clone());
    starts.zip(between.chain([segment.ends[1]])).map(<[u32; 2]>::from)
}

/// Each place where one of the `blocked` segments crosses another: both, and how far along each.
fn intersections(
    points: &[DVec2],
    segments: &[Segment],
    blocked: &[usize],
) -> Vec<[(usize, f64); 2]> {
    let ends = |index: usize| segments[index].ends.map(|end| points[end as usize]);
    let bounds = |index| Bounds::of(ends(index).map(|end| (end - points[0]).as_vec2().extend(0.0)));
    let tree = BoxTree::new((0..segments.len()).map(bounds));
    let mut found = Vec::new();
    for &first in blocked {
        tree.for_at_most(MOST_TRIED, bounds(first), |second| {
            let second = second as usize;
            let ([a, b], [c, d]) = (ends(first), ends(second));
            let along = [d - c, b - a].map(|it| (c - a).perp_dot(it) / (b - a).perp_dot(d - c));
            let is_new = second > first || blocked.binary_search(&second).is_err();
            let share_an_end = [a, b].iter().any(|end| [c, d].contains(end));
            if is_new && !share_an_end && along.iter().all(|&it| it > 0.0 && it < 1.0) {
                found.push([(first, along[0]), (second, along[1])]);
            }
        });
    }
    found
}

struct Site {
    position: Point2<f64>,
    /// The first of the points that lie here.
    index: u32,
}

impl HasPosition for Site {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.position
    }
}

struct Delaunay {
    triangulation: ConstrainedDelaunayTriangulation<Site>,
    vertex_of_point: Vec<FixedVertexHandle>,
}

impl Delaunay {
    fn new(points: &[DVec2]) -> Result<Self> {
        // Adding zero makes a negative zero positive, so that equal positions have equal bits.
        let position = |p: &DVec2| spade::mitigate_underflow(Point2::new(p.x + 0.0, p.y + 0.0));
        let key = |p: Point2<f64>| [p.x, p.y].map(f64::to_bits);
        let sites = (0..).zip(points).map(|(index, p)| Site { position: position(p), index });
        let triangulation = ConstrainedDelaunayTriangulation::<Site>::bulk_load(sites.collect())
            .map_err(|error| Error::Invalid(format!("the section cannot be capped: {error}")))?;
        let vertices: FxHashMap<_, _> =
            triangulation.vertices().map(|vertex| (key(vertex.position()), vertex.fix())).collect();
        let vertex_of_point = points.iter().map(|p| vertices[&key(position(p))]).collect();
        Ok(Self { triangulation, vertex_of_point })
    }

    /// Adds a segment as a constraint. Returns false if it crosses an earlier constraint.
    fn constrain(&mut self, ends: [u32; 2]) -> bool {
        let [from, to] = ends.map(|end| self.vertex_of_point[end as usize]);
        from == to || !self.triangulation.try_add_constraint(from, to).is_empty()
    }

    /// Appends a path along edges that follows a segment as closely as they can. It may repeat a vertex.
    fn walk(&self, ends: [u32; 2], route: &mut Vec<FixedVertexHandle>) {
        let [from, to] = ends.map(|end| self.vertex_of_point[end as usize]);
        route.push(from);
        if from != to && self.triangulation.get_edge_from_neighbors(from, to).is_none() {
            let passed = LineIntersectionIterator::new_from_handles(&self.triangulation, from, to);
            route.extend(passed.filter_map(|passed| match passed {
                Intersection::EdgeIntersection(edge) => Some(edge.from().fix()),
                Intersection::VertexIntersection(vertex) => Some(vertex.fix()),
                Intersection::EdgeOverlap(_) => None,
            }));
        }
        route.push(to);
    }

    /// The winding number of each face, found by stepping in from the outer one.
    fn windings(&self, winding_changes: &[i32]) -> impl Iterator<Item = i32> {
        let mut windings = vec![None; self.triangulation.num_all_faces()];
        windings[self.triangulation.outer_face().index()] = Some(0);
        let mut front: Vec<_> = self.triangulation.convex_hull().map(|edge| (edge, 0)).collect();
        while let Some((edge, behind)) = front.pop() {
            let edge = edge.rev();
            if let unknown @ None = &mut windings[edge.face().index()] {
                let winding = *unknown.insert(behind + winding_changes[edge.index()]);
                front.extend([(edge.next(), winding), (edge.prev(), winding)]);
            }
        }
        windings.into_iter().map(Option::unwrap_or_default)
    }
}
