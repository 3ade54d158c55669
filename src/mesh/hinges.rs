//! The edges of a mesh with the faces on either side, from which an outline is drawn.

use super::topology::{Edges, HalfEdge, Sets};
use super::{Bounds, Geometry};

/// Edges whose crease is more than this, in radians, join into chains, such as the rim of a hole.
const SHARP: f32 = std::f32::consts::FRAC_PI_6;
/// A chain is a detail if it is smaller than this fraction of the connected surface that it lies on.
const DETAIL: f32 = 0.2;

/// An edge between two triangles. Vertices at one place count as one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hinge {
    /// The first of the two triangles.
    pub triangle: u32,
    /// The edge's vertices in that triangle.
    pub ends: [u32; 2],
    /// The third vertex of each triangle. On an open border they are the same.
    pub wings: [u32; 2],
    /// How far the shading normals differ across it, in radians.
    pub crease: f32,
    /// If it is a sharp edge of a small detail, the diagonal of that detail over its own length.
    pub detail: Option<f32>,
}

impl Geometry {
    /// Every edge, in the order of the triangles. Coincident faces count as one.
    pub(crate) fn hinges(&self) -> Vec<Hinge> {
        let (corners, welded) = (self.triangles().as_flattened(), self.welded());
        let vertex = |corner: u32| corners[corner as usize];
        let wing = |half: &HalfEdge| vertex(half.corner / 3 * 3 + (half.corner + 2) % 3);
        let normal = |corner| self.normals()[vertex(corner) as usize];
        let (mut hinges, mut faces) = (Vec::new(), Vec::new());
        for uses in Edges::new(self.triangles(), welded).iter() {
            faces.clear();
            faces.extend_from_slice(uses);
            // Of coincident faces, always keep the first, so that the kept ones all face the same way.
            faces.sort_unstable_by_key(|half| (welded[wing(half) as usize], half.corner));
            faces.dedup_by_key(|half| welded[wing(half) as usize]);
            hinges.extend(faces.chunks(2).map(|pair| {
                let (own, other) = (pair[0], pair[pair.len() - 1]);
                // Faces with consistent winding run along their edge in opposite directions.
                let across = match own.direction == other.direction {
                    true => -normal(other.corner),
                    false => normal(other.end_corner()),
                };
                let cosine = normal(own.corner).normalize_or_zero().dot(across.normalize_or_zero());
                let is_smooth = normal(own.corner) == -across;
                Hinge {
                    triangle: own.corner / 3,
                    ends: [own.corner, own.end_corner()].map(vertex),
                    wings: [wing(&own), wing(&other)],
                    crease: if is_smooth { 0.0 } else { cosine.clamp(-1.0, 1.0).acos() },
                    detail: None,
                }
            }));
        }
        hinges.sort_unstable_by_key(|hinge| hinge.triangle);
        self.find_details(&mut hinges);
        hinges
    }

    fn find_details(&self, hinges: &mut [Hinge]) {
        let position = |vertex: u32| self.positions()[vertex as usize];
        let is_sharp = |hinge: &Hinge| hinge.crease > SHARP || hinge.wings[0] == hinge.wings[1];
        let is_valley = |hinge: &Hinge| {
            let [[a, b], [c, d]] = [hinge.ends, hinge.wings].map(|it| it.map(position));
            hinge.wings[0] != hinge.wings[1] && (b - a).cross(c - a).dot(d - a) > 0.0
        };
        let surfaces = self.connected_diagonals(hinges.iter());
        // Valleys join no chain, since they link the rim of a hole to its far end.
        let ridges = hinges.iter().filter(|hinge| is_sharp(hinge) && !is_valley(hinge));
        let chains = self.connected_diagonals(ridges);
        for hinge in hinges.iter_mut().filter(|hinge| is_sharp(hinge)) {
            let at_ends = hinge.ends.map(|end| chains[end as usize]);
            let Some(chain) = at_ends.into_iter().filter(|&it| it > 0.0).reduce(f32::min) else {
                continue;
            };
            let [a, b] = hinge.ends.map(position);
            let is_detail = chain < DETAIL * surfaces[hinge.ends[0] as usize];
            hinge.detail = is_detail.then_some(chain / a.distance(b));
        }
    }

    /// For each vertex, the diagonal of the bounds of all that these edges connect it to.
    fn connected_diagonals<'a>(&self, hinges: impl Iterator<Item = &'a Hinge>) -> Vec<f32> {
        let (welded, mut sets) = (self.welded(), Sets::new(self.positions().len()));
        for [a, b] in hinges.map(|hinge| hinge.ends.map(|end| welded[end as usize])) {
            sets.join(a, b);
        }
        let roots = sets.into_roots();
        let root_of = |&vertex: &u32| roots[vertex as usize] as usize;
        let mut bounds = vec![Bounds::EMPTY; roots.len()];
        for (root, &position) in welded.iter().map(root_of).zip(self.positions()) {
            bounds[root] = bounds[root].union(Bounds::of([position]));
        }
        welded.iter().map(|vertex| bounds[root_of(vertex)].size().length()).collect()
    }
}
