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

    pub(super) fn at_vertex(vertex: u32) -> Self {
        Self { vertices: [vertex; 3], weights: Vec3::X }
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
