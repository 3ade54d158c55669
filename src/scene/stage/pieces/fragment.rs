//! One piece of an object, and what ties it to the mesh that was drawn before the latest planes.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Face;
use crate::Result;
use crate::mesh::{Geometry, Origin, Piece, Pose};

#[derive(Debug, Clone)]
pub(super) struct Fragment {
    /// At rest. It takes the poses of the model.
    pub geometry: Geometry,
    /// For each triangle.
    pub faces: Vec<(Face, Source)>,
    /// For each vertex, its point on the fragment that this one was sliced from, as that was last drawn.
    pub origins: Vec<Origin>,
    /// For each vertex, how far it is set back from the caps in the mesh at rest.
    pub recesses: Vec<Vec3>,
    /// For each plane, whether it lies in front.
    pub sides: Vec<bool>,
}

/// Where a triangle comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// It is part of this triangle of the mesh that was drawn, whose corners [`Fragment::origins`] knows
    /// as these vertices.
    Drawn(u32, [u32; 3]),
    /// A cap that has not been drawn yet.
    NewCap,
    /// It only closes a hole, and is never drawn.
    Patch,
}

impl Fragment {
    /// A whole mesh, given the face of each triangle.
    pub fn whole(geometry: &Geometry, faces: impl Iterator<Item = Face>) -> Self {
        let sources = (0..).zip(geometry.triangles()).map(|(index, &it)| Source::Drawn(index, it));
        let count = geometry.positions().len();
        Self {
            geometry: geometry.clone(),
            faces: faces.zip(sources).collect(),
            origins: (0..count as u32).map(Origin::at_vertex).collect(),
            recesses: vec![Vec3::ZERO; count],
            sides: Vec::new(),
        }
    }

    /// How far it has moved, given how far each plane has pushed what lies in front of it.
    pub fn offset(&self, pushes: &[Vec3]) -> Vec3 {
        self.sides
            .iter()
            .zip(pushes)
            .map(|(&is_in_front, &it)| if is_in_front { it } else { -it })
            .sum()
    }

    /// Adds its pieces to a list. Their caps are set back by `gap`.
    pub fn slice(
        mut self,
        [point, normal]: [Vec3; 2],
        (of_model, gap): (Option<&Pose>, f32),
        pieces: &mut Vec<Self>,
    ) -> Result<()> {
        let pose = of_model.map(|pose| pose.on(&self.geometry)).transpose()?;
        let positions = pose.as_ref().map_or(self.geometry.positions(), Pose::positions);
        let is_all_on =
            |side: f32| positions.iter().all(|&it| side * (it - point).dot(normal) > 0.0);
        // Only a mesh that has never been sliced can fall apart though the plane misses it.
        let side = [1.0, -1.0].into_iter().find(|&side| !self.sides.is_empty() && is_all_on(side));
        if let Some(side) = side {
            self.sides.push(side > 0.0);
            pieces.push(self);
            return Ok(());
        }
        let own = match pose {
            Some(pose) => pose.slice(point, normal)?,
            None => self.geometry.slice(point, normal)?,
        };
        pieces.extend(own.into_iter().map(|piece| self.child(piece, gap)));
        Ok(())
    }

    fn child(&self, piece: Piece, gap: f32) -> Self {
        let face = |(triangle, &source): (u32, &u32)| match self.faces[source as usize] {
            (face, _) if triangle >= piece.cap.start => {
                (Face { is_cap: true, ..face }, Source::NewCap)
            }
            (face, _) if triangle >= piece.patches.start => (face, Source::Patch),
            inherited => inherited,
        };
        // A cap takes the vertices of the surface that lie on its rim along with it.
        let place =
            |vertex: usize| piece.as_sliced.positions()[vertex].to_array().map(f32::to_bits);
        let on_cap = piece.geometry.triangles()[piece.cap.start as usize..].as_flattened().iter();
        let outward = |&it: &u32| (place(it as usize), piece.geometry.normals()[it as usize]);
        let rim: FxHashMap<_, Vec3> = on_cap.map(outward).collect();
        let recess = |(vertex, origin): (usize, &Origin)| {
            origin.blend(&self.recesses) - gap * rim.get(&place(vertex)).unwrap_or(&Vec3::ZERO)
        };
        Self {
            faces: (0..).zip(&piece.sources).map(face).collect(),
            origins: piece.origins.iter().map(|origin| origin.through(&self.origins)).collect(),
            recesses: piece.origins.iter().enumerate().map(recess).collect(),
            sides: [&self.sides[..], &[piece.is_in_front]].concat(),
            geometry: piece.geometry,
        }
    }
}
