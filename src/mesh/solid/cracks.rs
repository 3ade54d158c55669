//! Bridges T-junctions and narrow gaps.
//!
//! An *open* edge has a triangle on one side only. Each is rerouted through the ends of other open edges
//! that lie close to it. A fan of slivers fills the gap between the edge and that route, so
//! both sides of a crack end in the same edges.

use std::cmp::Reverse;

use super::surface::{Sliver, Surface};
use crate::mesh::Bounds;
use crate::mesh::box_tree::BoxTree;
use crate::mesh::topology::{HalfEdge, Sets};
use crate::mesh::weld;

/// The widest gap that is bridged, as a fraction of the edge beside it and of the mesh's diagonal.
const GAP_PER_EDGE: f64 = 0.05;
const GAP_PER_DIAGONAL: f64 = 2e-3;
/// A vertex joins only what is at most this many times as far as the nearest thing in its reach.
/// That keeps apart the two faces of a thin plate.
const SLACK: f64 = 8.0;
/// The most open edges that are looked at, and the most that one vertex is tried against. They bound
/// the time on foliage and other heaps of loose faces. Cracks that are left are closed as holes.
const MOST_EDGES: usize = 1 << 17;
const MOST_TRIED: usize = 48;

/// Where a vertex comes close to an open edge.
enum Contact {
    /// At this end of it.
    Vertex(u32),
    /// At this fraction of its length.
    Edge(u32, f64),
}

pub(super) fn slivers(surface: &Surface<'_>) -> Vec<Sliver> {
    if surface.open.is_empty() {
        return Vec::new();
    }
    let mut open = surface.open.clone();
    if open.len() > MOST_EDGES {
        let longest_first = |&half: &HalfEdge| {
            (Reverse(surface.along(half).length_squared().to_bits()), half.corner)
        };
        let mut keyed: Vec<_> = open.iter().map(|half| (longest_first(half), *half)).collect();
        keyed.select_nth_unstable_by_key(MOST_EDGES, |it| it.0);
        open = keyed[..MOST_EDGES].iter().map(|it| it.1).collect();
    }
    let welded = surface.geometry.welded();
    let (merged, mut stops) = contacts(surface, &open);
    stops.sort_unstable_by(|a, b| a.edge.cmp(&b.edge).then(a.fraction.total_cmp(&b.fraction)));

    let mut stops = stops.iter().peekable();
    let (mut slivers, mut route) = (Vec::new(), Vec::new());
    for (edge, &half) in (0..).zip(&open) {
        let [from, to, _] = surface.vertices_from(half);
        let merged = |vertex: u32| merged[welded[vertex as usize] as usize];
        route.clear();
        route.extend([from, merged(from)]);
        while let Some(stop) = stops.next_if(|stop| stop.edge == edge) {
            route.push(merged(stop.vertex));
        }
        route.extend([merged(to), to]);
        route.dedup_by_key(|vertex| welded[*vertex as usize]);
        route.pop();
        let sliver = |step: &[u32]| Sliver { vertices: [to, step[0], step[1]], parent: half };
        slivers.extend(route.windows(2).map(sliver));
    }
    slivers
}

/// A vertex that lies on an open edge, between its ends.
struct Stop {
    edge: u32,
    fraction: f64,
    vertex: u32,
}

/// For each welded vertex the one that it merges with, and the vertices that lie on open edges.
fn contacts(surface: &Surface<'_>, open: &[HalfEdge]) -> (Vec<u32>, Vec<Stop>) {
    let geometry = surface.geometry;
    let diagonal = f64::from(geometry.bounds().size().length());
    // A vertex reaches as far as its shortest open edge does, so merging collapses no edge.
    let mut reaches = vec![f64::INFINITY; geometry.positions().len()];
    let segments: Vec<_> = (open.iter())
        .map(|&half| {
            let [from, to, _] = surface.vertices_from(half).map(|vertex| surface.position(vertex));
            let reach = (GAP_PER_EDGE * from.distance(to)).min(GAP_PER_DIAGONAL * diagonal);
            for end in half.ends {
                reaches[end as usize] = reaches[end as usize].min(reach);
            }
            (from, to, reach)
        })
        .collect();
    let tree =
        BoxTree::new(segments.iter().map(|&(from, to, reach)| {
            Bounds::of([from.as_vec3(), to.as_vec3()]).grown(reach as f32)
        }));

    let contact = |vertex: u32, edge: u32| {
        let ((from, to, reach), point) = (segments[edge as usize], surface.position(vertex));
        let fraction = (point - from).dot(to - from) / from.distance_squared(to);
        let to_edge = point.distance(from.lerp(to, fraction.clamp(0.0, 1.0)));
        if to_edge > reach {
            return None;
        }
        let corners = geometry.weld(surface.vertices_from(open[edge as usize]));
        if corners.contains(&vertex) {
            return None;
        }
        let end = corners[usize::from(fraction > 0.5)];
        let to_end = point.distance(surface.position(end));
        if to_end <= reaches[vertex as usize].min(reaches[end as usize]) {
            return Some((to_end, Contact::Vertex(end)));
        }
        // A vertex that is hardly nearer to the edge than to an end lies beside that end.
        (to_edge <= 0.25 * to_end).then_some((to_edge, Contact::Edge(edge, fraction)))
    };

    let mut merged = Sets::new(reaches.len());
    let (mut stops, mut near) = (Vec::new(), Vec::new());
    for vertex in (0..reaches.len() as u32).filter(|&vertex| reaches[vertex as usize].is_finite()) {
        let point = Bounds::of([geometry.positions()[vertex as usize]]);
        tree.for_at_most(MOST_TRIED, point, |edge| near.extend(contact(vertex, edge)));
        let nearest = near.iter().fold(f64::INFINITY, |nearest, it| nearest.min(it.0));
        let farthest = SLACK * nearest.max(weld::TOLERANCE * diagonal);
        for (_, contact) in near.drain(..).filter(|it| it.0 <= farthest) {
            match contact {
                Contact::Vertex(end) => merged.join(vertex, end),
                Contact::Edge(edge, fraction) => stops.push(Stop { edge, fraction, vertex }),
            }
        }
    }
    (merged.into_roots(), stops)
}
