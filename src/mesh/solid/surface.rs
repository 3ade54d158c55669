//! A mesh's triangles, and the ways in which they meet at its edges.

use std::borrow::Cow;

use glam::DVec3;

use crate::mesh::Geometry;
use crate::mesh::topology::{Edges, HalfEdge};

/// Above this cosine between two triangles at an edge, they are coincident.
const FOLDED: f64 = 1.0 - 1e-7;
/// The most triangles at an edge that each is compared with.
const MOST_COMPARED: usize = 32;

/// A thin triangle that bridges a crack.
pub(super) struct Sliver {
    pub vertices: [u32; 3],
    /// The open edge that it extends.
    pub parent: HalfEdge,
}

pub(super) struct Surface<'a> {
    pub geometry: &'a Geometry,
    /// The geometry's triangles, followed by the slivers that bridge its cracks.
    pub triangles: Cow<'a, [[u32; 3]]>,
    pub slivers: Vec<Sliver>,
    pub edges: Edges,
    /// The uses of edges at which the surface ends.
    pub open: Vec<HalfEdge>,
    /// Whether some edge has more than two triangles.
    pub branches: bool,
    is_open: Vec<bool>,
}

impl<'a> Surface<'a> {
    pub fn new(geometry: &'a Geometry, slivers: Vec<Sliver>) -> Self {
        let mut triangles = Cow::from(geometry.triangles());
        slivers.iter().for_each(|sliver| triangles.to_mut().push(sliver.vertices));
        let edges = Edges::new(&triangles, geometry.welded());
        let branches = edges.iter().any(|uses| uses.len() > 2);
        let is_open = vec![false; 3 * triangles.len()];
        let mut surface =
            Self { geometry, triangles, slivers, edges, open: Vec::new(), branches, is_open };

        // The two faces of a double-sided surface meet at its rim, but that does not close it.
        let ends_here = |uses: &&[HalfEdge]| match **uses {
            [_] => true,
            [a, b] => branches && surface.is_folded(a, b),
            _ => false,
        };
        surface.open = surface.edges.iter().filter(ends_here).flatten().copied().collect();
        surface.open.iter().for_each(|half| surface.is_open[half.corner as usize] = true);
        surface
    }

    /// The edges that have exactly two triangles and are not open, whichever way those triangles face.
    pub fn inner_edges(&self) -> impl Iterator<Item = (HalfEdge, HalfEdge)> {
        self.edges.iter().filter_map(|uses| match *uses {
            [a, b] if !self.is_open[a.corner as usize] => Some((a, b)),
            _ => None,
        })
    }

    /// For each triangle, whether at one of its edges another lies on it and faces the other way.
    pub fn back_to_back(&self) -> Vec<bool> {
        let mut doubled = vec![false; self.triangles.len()];
        for uses in self.edges.iter() {
            for (index, &a) in uses.iter().enumerate() {
                for &b in uses[index + 1..].iter().take(MOST_COMPARED) {
                    if a.direction != b.direction && self.is_folded(a, b) {
                        (doubled[a.triangle()], doubled[b.triangle()]) = (true, true);
                    }
                }
            }
        }
        doubled
    }

    pub fn position(&self, vertex: u32) -> DVec3 {
        self.geometry.positions()[vertex as usize].as_dvec3()
    }

    /// A triangle's vertices, from the one at which its use of an edge starts.
    pub fn vertices_from(&self, half: HalfEdge) -> [u32; 3] {
        let triangle = self.triangles[half.triangle()];
        [0, 1, 2].map(|step| triangle[(half.corner as usize + step) % 3])
    }

    /// The vector along an edge, from its lesser vertex to its greater.
    pub fn along(&self, half: HalfEdge) -> DVec3 {
        self.position(half.ends[1]) - self.position(half.ends[0])
    }

    /// A vector from an edge's lesser vertex into the triangle. A sliver is too thin to have a
    /// direction, and takes that of the triangle that it extends.
    pub fn across(&self, half: HalfEdge) -> DVec3 {
        let third = self.geometry.welded()[self.vertices_from(self.unbridged(half))[2] as usize];
        self.position(third) - self.position(half.ends[0])
    }

    /// For an edge of a sliver, the open edge that it extends. Any other edge is itself.
    fn unbridged(&self, half: HalfEdge) -> HalfEdge {
        let sliver = half.triangle().checked_sub(self.geometry.triangles().len());
        sliver.map_or(half, |sliver| self.slivers[sliver].parent)
    }

    fn is_folded(&self, a: HalfEdge, b: HalfEdge) -> bool {
        let [m, n] = [a, b].map(|half| self.along(a).cross(self.across(half)));
        m.dot(n) > FOLDED * (m.length_squared() * n.length_squared()).sqrt()
            && self.unbridged(a).triangle() != self.unbridged(b).triangle()
    }
}
