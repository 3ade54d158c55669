//! Which triangles share an edge.

use super::weld::weld;
use crate::mesh::Geometry;

pub(super) const NONE: u32 = u32::MAX;

/// For each corner of each triangle, the triangle across the edge to the next corner, or [`NONE`].
/// An edge joins two triangles only if no other uses it, and they face the same way.
pub(super) fn neighbors(geometry: &Geometry) -> Vec<u32> {
    let welded = weld(geometry.positions(), geometry.bounds());
    let mut half_edges = Vec::new();
    for (triangle, vertices) in (0..).zip(geometry.triangles()) {
        let [a, b, c] = vertices.map(|vertex| welded[vertex as usize]);
        if a != b && b != c && c != a {
            let edges = (3 * triangle..).zip([(a, b), (b, c), (c, a)]);
            half_edges.extend(
                edges.map(|(corner, (from, to))| ((from.min(to), from.max(to)), from < to, corner)),
            );
        }
    }
    half_edges.sort_unstable();
    let mut neighbors = vec![NONE; 3 * geometry.triangles().len()];
    for edge in half_edges.chunk_by(|a, b| a.0 == b.0) {
        if let [(_, false, a), (_, true, b)] = *edge {
            (neighbors[a as usize], neighbors[b as usize]) = (b / 3, a / 3);
        }
    }
    neighbors
}
