//! Whether a point is inside a solid, by counting the triangles that a ray along +Z crosses.

use std::sync::OnceLock;

use glam::{DVec3, Vec3};

use super::Solid;
use crate::mesh::Bounds;
use crate::mesh::box_tree::BoxTree;
use crate::mesh::pick::edge_function;

/// A shell of up to this many triangles is searched without a tree.
const FEW: usize = 16;

#[derive(Debug)]
pub(super) struct Search {
    /// Over the shells.
    pub boxes: BoxTree,
    /// Over the triangles of each shell, made when a point first falls in its box.
    trees: Vec<OnceLock<BoxTree>>,
}

impl<'a> Solid<'a> {
    /// Whether a point is inside: within more shells than cavities. One that lies on the surface
    /// may count as either.
    pub fn contains(self, point: Vec3) -> bool {
        let mut depth = 0;
        self.shells_at(point, |shell| {
            depth += if self.shells()[shell as usize].cavity_of.is_some() { -1 } else { 1 };
        });
        depth > 0
    }

    /// Calls `visit` with each shell that surrounds a point, be it a cavity or not.
    pub fn shells_at(self, point: Vec3, mut visit: impl FnMut(u32)) {
        self.shells_near(Bounds { min: point, max: point }, |shell| {
            if self.encloses(shell, point) {
                visit(shell);
            }
        });
    }

    /// Calls `visit` with each shell whose box touches `bounds`.
    pub fn shells_near(self, bounds: Bounds, visit: impl FnMut(u32)) {
        self.search().boxes.for_each(bounds, visit);
    }

    pub(super) fn search(self) -> &'a Search {
        self.shells.search.get_or_init(|| Search {
            boxes: BoxTree::new(self.shells().iter().map(|shell| shell.bounds)),
            trees: self.shells().iter().map(|_| OnceLock::new()).collect(),
        })
    }

    /// Whether one shell surrounds a point, be it a cavity or not.
    pub(crate) fn encloses(self, shell: u32, point: Vec3) -> bool {
        let triangles = self.triangles_of(&self.shells()[shell as usize]);
        // Welded, the triangles leave no gap for the ray to slip through.
        let corners = |triangle: &[u32; 3]| self.geometry.corners(self.geometry.weld(*triangle));
        let mut winding = 0;
        let mut count = |triangle| winding += winding_of(corners(triangle), point);
        if triangles.len() <= FEW {
            triangles.iter().for_each(count);
        } else {
            let tree = self.search().trees[shell as usize]
                .get_or_init(|| BoxTree::new(triangles.iter().map(corners).map(Bounds::of)));
            tree.for_each(ray_from(point), |triangle| count(&triangles[triangle as usize]));
        }
        winding != 0
    }
}

/// The box of the ray that [`winding_of`] follows.
pub fn ray_from(point: Vec3) -> Bounds {
    Bounds { min: point, max: point.with_z(f32::INFINITY) }
}

/// +1 or -1 if the ray from `point` along +Z passes through a triangle, by the way that it faces.
/// A ray through an edge or a vertex passes through just one of the triangles there.
pub fn winding_of(corners: [Vec3; 3], point: Vec3) -> i32 {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - point.as_dvec3());
    let side = |p: DVec3, q: DVec3| edge_function(p.truncate(), q.truncate());
    let ((u, is_up), (v, v_is_up), (w, w_is_up)) = (side(b, c), side(c, a), side(a, b));
    let sign = if is_up { 1 } else { -1 };
    let is_beyond = (u * a.z + v * b.z + w * c.z) * f64::from(sign) > 0.0;
    if is_up == v_is_up && is_up == w_is_up && is_beyond { sign } else { 0 }
}
