//! Whether a point is inside a solid, by counting the triangles that a ray along +Z crosses.

use glam::{DVec3, Vec3};

use super::Solid;
use crate::mesh::Bounds;
use crate::mesh::pick::edge_function;

impl Solid<'_> {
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

    /// Whether one shell surrounds a point, be it a cavity or not.
    pub(crate) fn encloses(self, shell: u32, point: Vec3) -> bool {
        let (ray, mut winding) = (ray_from(point), 0);
        let count = |corners| winding += winding_of(corners, point);
        self.for_each_in_shell_where(shell, |bounds| bounds.touches(ray), count);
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
