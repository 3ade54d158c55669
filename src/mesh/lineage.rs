//! Records each vertex of a derived mesh (an atlas's, or a piece) as a blend of vertices of its base.
//!
//! A pose moves the base's vertices, and the derived ones are blended from the results. Blending the
//! joint weights of an edge's ends instead would let a new vertex leave the edge as it bends.

use super::lists::Lists;
use super::{Geometry, Origin};

/// A vertex of the base mesh, and its weight in a vertex of a derived one.
pub(crate) type Term = (u32, f32);

pub(super) struct Lineage {
    /// It has no lineage itself.
    pub base: Geometry,
    /// How many vertices at the start of the derived mesh are the base's own.
    kept: u32,
    /// The blend of each later vertex. Its weights are positive, and add up to 1.
    blends: Lists<Term>,
}

impl Lineage {
    /// For a mesh that has the first `kept` vertices of `parent`, followed by those of `origins`.
    pub fn new(parent: &Geometry, kept: u32, origins: impl Iterator<Item = Origin>) -> Self {
        let shared = parent.lineage().map_or(kept, |lineage| lineage.kept.min(kept));
        let (mut blends, mut terms) = (Lists::default(), Vec::<Term>::new());
        for Origin { vertices, weights } in (shared..kept).map(Origin::at_vertex).chain(origins) {
            for k in (0..3).filter(|&k| weights[k] > 0.0) {
                for (vertex, weight) in parent.terms(vertices[k]) {
                    match terms.iter_mut().find(|term| term.0 == vertex) {
                        Some(term) => term.1 += weight * weights[k],
                        None => terms.push((vertex, weight * weights[k])),
                    }
                }
            }
            blends.push(terms.drain(..));
        }
        Self { base: parent.base().clone(), kept: shared, blends }
    }
}

impl Geometry {
    /// The mesh as it was first given, whose vertices a [`Pose`](super::Pose) moves.
    ///
    /// The mesh of an [`Atlas`](super::Atlas) has the base of the mesh that it was made from. So has a
    /// piece, if the sliced mesh is rigged or posed, or has second UVs or tangents. Any other mesh is its own base.
    pub fn base(&self) -> &Self {
        self.lineage().map_or(self, |lineage| &lineage.base)
    }

    /// The base's vertices that `vertex` is a blend of, with their weights.
    #[inline]
    pub(crate) fn terms(&self, vertex: u32) -> impl Iterator<Item = Term> + Clone {
        let blend = self.blend(vertex);
        blend.is_empty().then_some((vertex, 1.0)).into_iter().chain(blend.iter().copied())
    }

    /// As [`Geometry::terms`], but empty if `vertex` is the base's vertex of the same index.
    #[inline]
    pub(super) fn blend(&self, vertex: u32) -> &[Term] {
        match self.lineage() {
            Some(Lineage { kept, blends, .. }) if vertex >= *kept => {
                &blends[(vertex - kept) as usize]
            }
            _ => &[],
        }
    }
}
