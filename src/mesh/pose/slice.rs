//! Slices a posed mesh into pieces that can go on animating.

use glam::Vec3;

use super::{Deformation, Pose};
use crate::Result;
use crate::mesh::lineage::Lineage;
use crate::mesh::solid::turned_if;
use crate::mesh::{Geometry, GeometryDesc, Origin, Piece};

impl Pose {
    /// As [`Geometry::slice`], through the mesh in this pose. Each [`Piece::geometry`] is at rest, and
    /// [`Pose::on`] gives it this pose or any other of the mesh.
    ///
    /// # Errors
    /// As for [`Geometry::slice`] and [`Pose::to_geometry`].
    pub fn slice(&self, point: Vec3, normal: Vec3) -> Result<Vec<Piece>> {
        let pieces = self.to_geometry()?.slice(point, normal)?.into_iter();
        Ok(pieces.map(|piece| Piece { geometry: self.at_rest(&piece), ..piece }).collect())
    }

    fn at_rest(&self, piece: &Piece) -> Geometry {
        let whole = self.geometry();
        let positions = piece.origins.iter().map(|it| it.blend(whole.positions())).collect();
        let mut desc = GeometryDesc { positions, ..piece.as_sliced.to_desc() };
        // What was reversed for a mirror is reversed again.
        for triangle in &mut desc.triangles {
            let Origin { vertices, weights } = piece.origins[triangle[0] as usize];
            *triangle = turned_if(self.mirrors_vertex(vertices[weights.max_position()]), *triangle);
        }
        let lineage = || Lineage::new(whole, 0, piece.origins.iter().copied());
        // Normals are taken back to rest through the weights of the piece's own vertices.
        let draft = Geometry::from_valid(desc.clone());
        draft.set_lineage(lineage());
        let mut is_on_cap = vec![false; desc.positions.len()];
        let mut cap_normal = Vec3::ZERO;
        for &triangle in &desc.triangles[piece.cap.start as usize..] {
            let [a, b, c] = draft.corners(triangle);
            cap_normal += (b - a).cross(c - a);
            triangle.iter().for_each(|&vertex| is_on_cap[vertex as usize] = true);
        }
        let normal = |(vertex, &posed): (u32, &Vec3)| {
            let origin = piece.origins[vertex as usize];
            let blend = origin.blend(self.normals());
            match self.deformation() {
                _ if blend == posed => origin.blend(whole.normals()),
                Deformation::Skinned(skinning) => skinning.rest_normal(&draft, vertex, posed),
                _ if is_on_cap[vertex as usize] => cap_normal.normalize_or(posed),
                _ => origin.blend(whole.normals()) * blend.dot(posed).signum(),
            }
        };
        desc.normals = Some((0..).zip(piece.as_sliced.normals()).map(normal).collect());
        let geometry = Geometry::from_valid(desc);
        geometry.set_lineage(lineage());
        geometry
    }
}
