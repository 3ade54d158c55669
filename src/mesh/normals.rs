//! Smooth normals that keep sharp creases.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::GeometryDesc;
use super::topology::{Edges, Sets};

/// The cosine of 40 degrees: faces that meet at a greater angle form a crease.
const CREASE_COSINE: f64 = 0.766;

/// Returns a normal for each vertex, after appending a copy of a vertex for each further normal
/// that it needs. The vertex that each copy was made from is added to `copied`.
pub(super) fn make_creased(
    desc: &mut GeometryDesc,
    welded: &[u32],
    copied: &mut Vec<u32>,
) -> Vec<Vec3> {
    let corners_of = |triangle: &[u32; 3]| triangle.map(|v| desc.positions[v as usize].as_dvec3());
    let area_normals: Vec<DVec3> =
        desc.triangles.iter().map(corners_of).map(|[a, b, c]| (b - a).cross(c - a)).collect();

    // Corners around a vertex share a normal if smooth edges connect them.
    let mut fans = Sets::new(3 * desc.triangles.len());
    for (a, b) in Edges::new(&desc.triangles, welded).manifold() {
        let (m, n) = (area_normals[a.triangle()], area_normals[b.triangle()]);
        if m.dot(n) > CREASE_COSINE * (m.length_squared() * n.length_squared()).sqrt() {
            fans.join(a.corner, b.end_corner());
            fans.join(b.corner, a.end_corner());
        }
    }
    let fans = fans.into_roots();

    // Weighting by area keeps a large flat face flat beside a small fillet; weighting by angle
    // makes the result independent of how a face is split into triangles.
    let mut sums = vec![DVec3::ZERO; fans.len()];
    for ((triangle, fans), normal) in desc.triangles.iter().zip(fans.chunks(3)).zip(&area_normals) {
        let p = corners_of(triangle);
        let twice_area = normal.length();
        for k in 0..3 {
            let angle = twice_area.atan2((p[(k + 1) % 3] - p[k]).dot(p[(k + 2) % 3] - p[k]));
            sums[fans[k] as usize] += *normal * angle;
        }
    }

    let mut normals = vec![Vec3::Y; desc.positions.len()];
    let mut owners = vec![None; desc.positions.len()];
    let mut copies = FxHashMap::default();
    for (vertex, &fan) in desc.triangles.as_flattened_mut().iter_mut().zip(&fans) {
        // A corner of a triangle with no area is never seen, so any normal serves it.
        let sum = sums[fan as usize];
        let Some(normal) = (sum / sum.abs().max_element()).try_normalize() else { continue };
        let original = *vertex as usize;
        if *owners[original].get_or_insert(fan) == fan {
            normals[original] = normal.as_vec3();
            continue;
        }
        *vertex = *copies.entry((original, fan)).or_insert_with(|| {
            copied.push(original as u32);
            desc.positions.push(desc.positions[original]);
            desc.uvs.iter_mut().for_each(|uvs| uvs.push(uvs[original]));
            desc.colors.iter_mut().for_each(|colors| colors.push(colors[original]));
            normals.push(normal.as_vec3());
            normals.len() as u32 - 1
        });
    }
    normals
}
