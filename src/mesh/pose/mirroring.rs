//! Which triangles a pose mirrors. A mirror reverses the order of a triangle's corners as seen from its front,
//! so whatever tells front from back by that order has to ask here.

use std::ops::Range;
use std::sync::Arc;

use super::{Deformation, Pose};
use crate::mesh::solid::turned_if;

/// The vertices that a pose mirrors.
pub(super) enum Mirrored {
    None,
    All,
    /// For each vertex, whether it is one of them.
    Some(Arc<[bool]>),
}

impl Pose {
    /// Whether it mirrors a triangle, as a joint with a scale of -1 does. Its [`corners`](Pose::corners) then run
    /// clockwise seen from its front. Hits, [`Pose::contains`], slices and paint all allow for that.
    ///
    /// # Panics
    /// If the mesh has no such triangle.
    #[inline]
    pub fn mirrors(&self, triangle: u32) -> bool {
        self.mirrors_vertex(self.geometry().triangles()[triangle as usize][0])
    }

    /// A triangle is mirrored if its first vertex is. Reversing a triangle keeps that vertex first.
    #[inline]
    pub(crate) fn mirrors_vertex(&self, vertex: u32) -> bool {
        match self.mirrored() {
            Mirrored::None => false,
            Mirrored::All => true,
            Mirrored::Some(vertices) => vertices[vertex as usize],
        }
    }

    /// A triangle's vertices in the order that is counter-clockwise from its front in this pose.
    #[inline]
    pub(in crate::mesh) fn wound(&self, triangle: [u32; 3]) -> [u32; 3] {
        turned_if(self.mirrors_vertex(triangle[0]), triangle)
    }

    /// Whether it mirrors some vertices and not others.
    pub(crate) fn mirrors_in_part(&self) -> bool {
        matches!(self.mirrored(), Mirrored::Some(_))
    }

    /// Splits a range of `triangles` into runs that are all mirrored or all not, and says which.
    pub(crate) fn runs_by_mirroring(
        pose: Option<&Self>,
        triangles: &[[u32; 3]],
        mut range: Range<u32>,
    ) -> impl Iterator<Item = (Range<u32>, bool)> {
        let mirrors = move |index: u32| {
            pose.is_some_and(|it| it.mirrors_vertex(triangles[index as usize][0]))
        };
        std::iter::from_fn(move || {
            let is_mirrored = mirrors(range.clone().next()?);
            let mut candidates =
                range.clone().take_while(|_| pose.is_some_and(Self::mirrors_in_part));
            let end = candidates.find(|&index| mirrors(index) != is_mirrored).unwrap_or(range.end);
            Some((std::mem::replace(&mut range.start, end)..end, is_mirrored))
        })
    }

    #[inline]
    fn mirrored(&self) -> &Mirrored {
        self.0.mirrored.get_or_init(|| self.find_mirrored())
    }

    fn find_mirrored(&self) -> Mirrored {
        let geometry = self.geometry();
        match self.deformation() {
            Deformation::Given { mirrored: None, .. } => Mirrored::None,
            Deformation::Given { mirrored: Some(of_base), .. } => Mirrored::of(
                self.vertices()
                    .map(|vertex| geometry.terms(vertex).any(|(term, _)| of_base[term as usize])),
            ),
            Deformation::Skinned(skinning) => {
                let determinant =
                    |joint: u32| skinning.joints[joint as usize].matrix3.determinant();
                // A joint that moves no vertex does not count, and nor does one that is scaled to nothing.
                let used = || geometry.clusters().joints().map(determinant);
                if (0..skinning.joints.len() as u32).all(|joint| determinant(joint) >= 0.0) {
                    Mirrored::None
                } else if used().all(|it| it <= 0.0) && used().any(|it| it < 0.0) {
                    Mirrored::All
                } else {
                    let matrix = |vertex| skinning.around(geometry, vertex).0;
                    Mirrored::of(self.vertices().map(|vertex| matrix(vertex).determinant() < 0.0))
                }
            }
        }
    }
}

impl Mirrored {
    fn of(vertices: impl Iterator<Item = bool>) -> Self {
        let vertices: Arc<[bool]> = vertices.collect();
        match [true, false].map(|is_mirrored| vertices.contains(&is_mirrored)) {
            [true, true] => Self::Some(vertices),
            [true, false] => Self::All,
            [false, _] => Self::None,
        }
    }
}
