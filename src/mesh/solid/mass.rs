//! The volume, center of mass and inertia of a solid.
//!
//! Each is a sum over the tetrahedra from one point to every triangle, whose moments are known in
//! closed form (Tonon, "Explicit exact formulas for the 3-D tetrahedron inertia tensor", 2004).

use glam::{DMat3, DVec3};

use super::Solid;

/// How a [`Solid`] of density 1 resists being moved. Where shells overlap, each counts.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// The volume, which is also the mass.
    pub volume: f64,
    /// The center of mass. Without volume, it is the middle of the mesh's bounds.
    pub center: DVec3,
    /// The inertia tensor about the center of mass. Multiply it by your density.
    pub inertia: DMat3,
}

impl Solid<'_> {
    /// Its volume, center of mass and inertia, in one pass over its triangles.
    pub fn mass_properties(self) -> MassProperties {
        let apex = self.geometry.bounds().center().as_dvec3();
        let outer = |p: DVec3| DMat3::from_cols(p * p.x, p * p.y, p * p.z);
        let (mut volume, mut first_moment, mut second_moment) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for &triangle in self.triangles() {
            let corners = self.geometry.corners(self.geometry.weld(triangle));
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - apex);
            let (part, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += part;
            first_moment += sum * (part / 4.0);
            second_moment += (outer(a) + outer(b) + outer(c) + outer(sum)) * (part / 20.0);
        }
        let offset = if volume > 0.0 { first_moment / volume } else { DVec3::ZERO };
        let spread = second_moment - outer(offset) * volume;
        let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        MassProperties { volume, center: apex + offset, inertia: DMat3::IDENTITY * trace - spread }
    }
}
