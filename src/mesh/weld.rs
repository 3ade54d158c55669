//! Finds the vertices that lie at the same place.

use glam::{DVec3, U16Vec3, Vec3};
use rustc_hash::FxHashMap;

use super::Bounds;

/// Vertices weld when no coordinate differs by more than this fraction of the mesh's diagonal.
pub(super) const TOLERANCE: f64 = 1e-6;
/// The side of a grid cell, in tolerances. With wide cells a search seldom has to visit a neighbor,
/// and the number of cells along the diagonal fits in 16 bits.
const CELL: f64 = 16.0;
const END: u32 = u32::MAX;

/// For each vertex, the first vertex within the tolerance that was not itself welded away.
pub(super) fn weld(positions: &[Vec3], bounds: Bounds) -> Vec<u32> {
    let tolerance = (bounds.size().as_dvec3().length() * TOLERANCE).max(f32::MIN_POSITIVE.into());
    // Many vertices lie on the faces of the bounds, so put those faces in the middle of cells.
    let origin = bounds.min.as_dvec3() - 0.5 * CELL * tolerance;
    let cell_of = |p: DVec3| ((p - origin) / (CELL * tolerance)).as_u16vec3();

    // Each cell's kept vertices are a linked list.
    let mut newest = FxHashMap::with_capacity_and_hasher(positions.len(), Default::default());
    let mut older = vec![END; positions.len()];
    let mut weld_one = |(vertex, position): (u32, &Vec3)| {
        let p = position.as_dvec3();
        let (low, high) = (cell_of(p - tolerance), cell_of(p + tolerance));
        let mut first = vertex;
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    let mut other = newest.get(&U16Vec3::new(x, y, z)).copied().unwrap_or(END);
                    while other != END {
                        if positions[other as usize].as_dvec3().abs_diff_eq(p, tolerance) {
                            first = first.min(other);
                        }
                        other = older[other as usize];
                    }
                }
            }
        }
        if first == vertex {
            older[vertex as usize] = newest.insert(cell_of(p), vertex).unwrap_or(END);
        }
        first
    };
    // A vertex outside the bounds is one that no triangle uses.
    let within = |p: &Vec3| p.cmpge(bounds.min).all() && p.cmple(bounds.max).all();
    (0..).zip(positions).map(|(i, p)| if within(p) { weld_one((i, p)) } else { i }).collect()
}
