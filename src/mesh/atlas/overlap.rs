//! Finds where a chart, laid flat, covers a place twice.

use glam::DVec2;

use crate::mesh::box_tree::BoxTree;
use crate::mesh::{Bounds, edges};

/// Triangles overlap if they do so by more than this fraction of the length of the side that is tested.
const DEPTH: f64 = 1e-6;

/// For each triangle, whether it overlaps an earlier one that is not itself so marked. All run the
/// same way around, counter-clockwise or not.
pub(super) fn overlapping(triangles: &[[DVec2; 3]]) -> Vec<bool> {
    let bounds = |corners: &[DVec2; 3]| Bounds::of(corners.map(|p| p.as_vec2().extend(0.0)));
    let tree = BoxTree::new(triangles.iter().map(bounds));
    let mut marked = vec![false; triangles.len()];
    for (index, triangle) in triangles.iter().enumerate() {
        tree.for_each(bounds(triangle), |other| {
            let other = other as usize;
            if other < index && !marked[other] && !marked[index] {
                let other = &triangles[other];
                marked[index] =
                    !is_beyond_a_side(triangle, other) && !is_beyond_a_side(other, triangle);
            }
        });
    }
    marked
}

/// Whether all of `other` lies outside one of a triangle's sides.
fn is_beyond_a_side(triangle @ &[a, b, c]: &[DVec2; 3], other: &[DVec2; 3]) -> bool {
    let inward = (b - a).perp_dot(c - a).signum();
    edges(triangle).any(|(from, to)| {
        let (side, allowed) = ((to - from) * inward, DEPTH * from.distance_squared(to));
        other.iter().all(|&corner| side.perp_dot(corner - from) <= allowed)
    })
}
