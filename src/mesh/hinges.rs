//! The edges of a mesh with the faces on either side, from which an outline is drawn.

use super::Geometry;
use super::topology::{Edges, HalfEdge};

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
                }
            }));
        }
        hinges.sort_unstable_by_key(|hinge| hinge.triangle);
        hinges
    }
}
