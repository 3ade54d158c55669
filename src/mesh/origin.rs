//! Where a vertex of a derived mesh lies on the original.

use std::ops::{Add, Mul};

use glam::Vec3;

/// A point of a mesh, as a blend of the vertices of one triangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Origin {
    /// The vertices. Any that is not needed has no weight.
    pub vertices: [u32; 3],
    /// Their weights, which add up to 1.
    pub weights: Vec3,
}

impl Origin {
    /// The value at this point of an attribute that has one for each of the original's vertices.
    ///
    /// # Panics
    /// If `values` is too short for the original.
    pub fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &[T]) -> T {
        let [a, b, c] = [0, 1, 2].map(|k| values[self.vertices[k] as usize] * self.weights[k]);
        a + b + c
    }

    pub(crate) fn at_vertex(vertex: u32) -> Self {
        Self { vertices: [vertex; 3], weights: Vec3::X }
    }

    /// Chains two derivations. `self` is a point of mesh B, and `earlier` gives each vertex of B as a
    /// point of mesh A. The result is the same point on A.
    #[cfg(feature = "scene")]
    pub(crate) fn through(&self, earlier: &[Self]) -> Self {
        let mut terms = (0..3).map(|k| (earlier[self.vertices[k] as usize], self.weights[k]));
        let add = |(sum, so_far): (Self, f32), (origin, weight): (Self, f32)| {
            (sum.toward(origin, weight / (so_far + weight)), so_far + weight)
        };
        let first = terms.find(|term| term.1 > 0.0).unwrap_or((*self, 1.0));
        terms.filter(|term| term.1 > 0.0).fold(first, add).0
    }

    /// The point a fraction of the way to another of the same triangle.
    pub(super) fn toward(mut self, other: Self, fraction: f32) -> Self {
        self.weights *= 1.0 - fraction;
        for k in (0..3).filter(|&k| other.weights[k] > 0.0) {
            let same = self.vertices.iter().position(|&vertex| vertex == other.vertices[k]);
            let slot = same.unwrap_or(self.weights.min_position());
            self.vertices[slot] = other.vertices[k];
            self.weights[slot] += other.weights[k] * fraction;
        }
        self
    }
}
