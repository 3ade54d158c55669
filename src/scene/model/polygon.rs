//! Splits the faces of a model into triangles.

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

/// Keeps its scratch memory from one polygon to the next.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    flat: Vec<DVec2>,
    indices: Vec<u32>,
}

impl Triangulator {
    /// Appends the `n - 2` triangles of a polygon of `n` vertices, convex or not, wound as it is.
    pub fn triangulate(&mut self, polygon: &[u32], positions: &[Vec3], out: &mut Vec<[u32; 3]>) {
        let end = out.len() + polygon.len() - 2;
        if polygon.len() == 3 || self.flatten(polygon, positions).is_none() || self.fan_is_valid() {
            out.extend(polygon[1..].windows(2).map(|side| [polygon[0], side[0], side[1]]));
            return;
        }
        self.earcut.earcut(self.flat.iter().map(DVec2::to_array), &[], &mut self.indices);
        let mut turns = vec![false; polygon.len()];
        self.indices.iter().for_each(|&corner| turns[corner as usize] = true);
        // Ear cutting skips corners along a straight side. A triangle with no area puts each back,
        // so that the side still matches its neighbors' and the mesh stays closed.
        let start = turns.iter().position(|&used| used).unwrap_or_default();
        let mut anchor = start;
        for corner in (start + 1..polygon.len()).chain(0..start) {
            if turns[corner] {
                anchor = corner;
            } else {
                out.push([anchor, corner, (corner + 1) % polygon.len()].map(|c| polygon[c]));
            }
        }
        out.extend(self.indices.as_chunks().0.iter().map(|t| t.map(|c| polygon[c as usize])));
        if out.len() < end {
            out.resize(end, [polygon[0]; 3]);
        }
    }

    /// Lays the polygon out counter-clockwise in a plane, with its first corner at the origin.
    fn flatten(&mut self, polygon: &[u32], positions: &[Vec3]) -> Option<()> {
        let first = positions[polygon[0] as usize].as_dvec3();
        let offset = |vertex: u32| positions[vertex as usize].as_dvec3() - first;
        let normal: DVec3 = polygon.windows(2).map(|v| offset(v[0]).cross(offset(v[1]))).sum();
        // Dropping an axis, unlike turning the plane, keeps straight sides exactly straight.
        let z = normal.try_normalize()?.abs().max_position();
        let (x, y, sign) = ((z + 1) % 3, (z + 2) % 3, normal[z].signum());
        self.flat.clear();
        self.flat.extend(polygon.iter().map(|&v| DVec2::new(offset(v)[x], sign * offset(v)[y])));
        Some(())
    }

    fn fan_is_valid(&self) -> bool {
        self.flat[1..].windows(2).all(|side| side[0].perp_dot(side[1]) > 0.0)
    }
}
