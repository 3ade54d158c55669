//! Normals under which a bumpy mesh is cut into clean facets.
//!
//! A facet is where the normal snaps to one direction, so its border wanders with every bump. Here the
//! normals are averaged at the nodes of a coarse grid, and interpolated linearly within the tetrahedra
//! of its cells. In each of those, a border lies in one plane.

use glam::{UVec3, Vec3};

use crate::mesh::{Bounds, Geometry};

/// The cells along the longest side of a mesh. Limbs of a figure are about two cells thick.
const CELLS: u32 = 14;
/// The nodes along a side, with room for the shift of the grid.
const NODES: u32 = CELLS + 2;
/// Keeps the planes of a mesh's bounds and of its symmetry off the faces of the cells.
const SHIFT: f32 = 0.3;
/// A mesh is bumpy if its own normals turn this many times as much as the averaged ones.
const BUMPY: f32 = 1.3;
/// The two sides of a thin part cancel. A vertex's own normal then makes up this much of the way outward.
const LEAST_OUTWARD: f32 = 0.3;

/// The normals to find a crystal's facets with, one for each vertex, or `None` if the mesh's own will
/// do. They do for flat faces and for smooth shapes, and not for a scan or a detailed figure.
pub fn facet_normals(geometry: &Geometry) -> Option<Vec<Vec3>> {
    // Work on the base mesh, so that its atlases and pieces get the same facets.
    let base = geometry.base();
    let own = turning(base, base.normals());
    let grid = (own > 0.0).then(|| Grid::new(base))?;
    let averaged = grid.normals(base);
    let is_base = std::ptr::eq(base, geometry);
    (own > BUMPY * turning(base, &averaged))
        .then(|| if is_base { averaged } else { grid.normals(geometry) })
}

/// The rate at which normals turn, summed over the area.
fn turning(geometry: &Geometry, normals: &[Vec3]) -> f32 {
    let in_triangle = |&triangle: &[u32; 3]| {
        let [a, b, c] = geometry.corners(triangle);
        let [at_a, at_b, at_c] = triangle.map(|vertex| normals[vertex as usize]);
        // Each corner's fraction of the gradient, times the area, is the opposite side turned by a right angle.
        let (opposite_b, opposite_c) = (a - c, b - a);
        let along = |axis| opposite_b * (at_b - at_a)[axis] + opposite_c * (at_c - at_a)[axis];
        f64::from([0, 1, 2].map(|axis| along(axis).length_squared()).iter().sum::<f32>().sqrt())
    };
    geometry.triangles().iter().map(in_triangle).sum::<f64>() as f32
}

struct Grid {
    bounds: Bounds,
    /// At each node, the sum of the weighted normals, and of their weights.
    sums: Vec<(Vec3, f32)>,
}

impl Grid {
    fn new(geometry: &Geometry) -> Self {
        let (bounds, sums) = (geometry.bounds(), vec![(Vec3::ZERO, 0.0); NODES.pow(3) as usize]);
        let (mut grid, size) = (Self { bounds, sums }, bounds.size().max_element());
        for &triangle in geometry.triangles() {
            let [a, b, c] = geometry.corners(triangle);
            let area = ((b - a) / size).cross((c - a) / size).length();
            let normal: Vec3 = triangle.iter().map(|&it| geometry.normals()[it as usize]).sum();
            for (node, weight) in grid.weights((a + b + c) / 3.0) {
                grid.sums[node].0 += normal * (weight * area / 3.0);
                grid.sums[node].1 += weight * area;
            }
        }
        grid
    }

    /// The four nodes of the tetrahedron that holds a point, each with its weight.
    fn weights(&self, point: Vec3) -> [(usize, f32); 4] {
        let within = (point - self.bounds.min) / self.bounds.size().max_element();
        let at = within.clamp(Vec3::ZERO, Vec3::ONE) * CELLS as f32 + SHIFT;
        let (steps, offset) = (UVec3::new(1, NODES, NODES * NODES), at.fract());
        let first = at.as_uvec3().dot(steps);
        let last = first + steps.element_sum();
        // The path across the cell goes along the axis of the greatest offset first, and of the least last.
        let (greatest, least) = (offset.max_element(), offset.min_element());
        let middle = offset.element_sum() - greatest - least;
        [
            (first, 1.0 - greatest),
            (first + steps[offset.max_position()], greatest - middle),
            (last - steps[offset.min_position()], middle - least),
            (last, least),
        ]
        .map(|(node, weight)| (node as usize, weight))
    }

    fn normals(&self, geometry: &Geometry) -> Vec<Vec3> {
        let at_vertex = |(&position, &own): (&Vec3, &Vec3)| {
            let at_node = |(node, weight): (usize, f32)| match self.sums[node] {
                (sum, total) if total > 0.0 => sum * (weight / total),
                _ => own * weight,
            };
            let mean: Vec3 = self.weights(position).map(at_node).iter().sum();
            (mean + own * (LEAST_OUTWARD - mean.dot(own)).max(0.0)).normalize_or(own)
        };
        let own = geometry.normals();
        let mut normals: Vec<_> = geometry.positions().iter().zip(own).map(at_vertex).collect();
        // A flat face is a facet already.
        for corners in geometry.triangles().iter().map(|it| it.map(|vertex| vertex as usize)) {
            if corners.iter().all(|&corner| own[corner] == own[corners[0]]) {
                corners.iter().for_each(|&corner| normals[corner] = own[corner]);
            }
        }
        normals
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::shapes;

    #[test]
    fn flat_and_smooth_shapes_keep_their_own_normals() {
        let all =
            [shapes::cube(), shapes::gem(), shapes::sphere(), shapes::torus(), shapes::knot()];
        assert!(all.iter().all(|shape| facet_normals(shape).is_none()));
    }

    #[test]
    fn a_bumpy_ball_gets_the_normals_of_a_smooth_one_at_any_scale() {
        for scale in [1e-4, 1.0, 1e5] {
            let mut ball = shapes::uv_sphere(120, 60).to_desc();
            for position in &mut ball.positions {
                *position *= scale * (1.0 + 0.01 * (*position * 90.0).map(f32::sin).element_sum());
            }
            ball.normals = None;
            let ball = Geometry::new(ball).unwrap();
            let worst = |normals: &[Vec3]| {
                let off = |(normal, position): (&Vec3, &Vec3)| normal.angle_between(*position);
                // The bumps fold the slivers at the poles.
                let all = normals.iter().zip(ball.positions());
                let away_from_poles = all.filter(|(_, at)| at.y.abs() < 0.95 * at.length());
                away_from_poles.map(off).fold(0.0, f32::max).to_degrees()
            };
            let (own, averaged) = (worst(ball.normals()), worst(&facet_normals(&ball).unwrap()));
            assert!(own > 25.0 && averaged < 10.0, "{own} and {averaged} degrees");
        }
    }
}
