//! Whether two components of a split mesh touch, or one lies within the other.

use std::cell::OnceCell;

use glam::{DVec3, Vec3};

use super::components::Component;
use super::split::Split;
use crate::mesh::Bounds;
use crate::mesh::box_tree::BoxTree;
use crate::mesh::solid::{ray_from, winding_of};

pub(super) struct Contacts<'a> {
    split: &'a Split<'a>,
    components: &'a [Component],
    tolerance: f64,
    /// Over the faces of each component, made on first use.
    trees: Vec<OnceCell<BoxTree>>,
}

impl<'a> Contacts<'a> {
    pub fn new(split: &'a Split<'a>, components: &'a [Component], tolerance: f64) -> Self {
        Self {
            split,
            components,
            tolerance,
            trees: components.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    /// Whether one point of `inner` is within the closed component `outer`. Unless their faces meet, that
    /// holds for all of it.
    pub fn encloses(&self, outer: usize, inner: usize) -> bool {
        let point = self.corners(inner, 0)[0];
        let mut winding = 0;
        if self.components[outer].bounds.touches(Bounds::of([point])) {
            let count = |face| winding += winding_of(self.corners(outer, face), point);
            self.tree(outer).for_each(ray_from(point), count);
        }
        winding != 0
    }

    /// Whether a face of one component meets a face of the other.
    pub fn touch(&self, first: usize, second: usize) -> bool {
        let size = |component: usize| self.components[component].faces.len();
        let (small, large) =
            if size(first) < size(second) { (first, second) } else { (second, first) };
        (0..size(small) as u32).any(|face| {
            let corners = self.corners(small, face);
            let bounds = Bounds::of(corners).grown(self.tolerance as f32);
            let mut touches = false;
            if bounds.touches(self.components[large].bounds) {
                self.tree(large).for_each(bounds, |other| {
                    touches = touches || meet(corners, self.corners(large, other), self.tolerance);
                });
            }
            touches
        })
    }

    fn corners(&self, component: usize, face: u32) -> [Vec3; 3] {
        let face = self.components[component].faces[face as usize];
        self.split.vertices.corners(self.split.faces[face as usize].vertices)
    }

    fn tree(&self, component: usize) -> &BoxTree {
        let faces = 0..self.components[component].faces.len() as u32;
        let boxes = faces.map(|face| Bounds::of(self.corners(component, face)));
        self.trees[component].get_or_init(|| BoxTree::new(boxes))
    }
}

/// Whether no axis separates two triangles by more than `tolerance`.
fn meet(first: [Vec3; 3], second: [Vec3; 3], tolerance: f64) -> bool {
    let origin = first[0].as_dvec3();
    let [first, second] = [first, second].map(|corners| corners.map(|p| p.as_dvec3() - origin));
    let separates = |axis: DVec3| {
        let [a, b] = [first, second].map(|corners| DVec3::from(corners.map(|p| p.dot(axis))));
        let gap = (a.min_element() - b.max_element()).max(b.min_element() - a.max_element());
        gap > tolerance * axis.length()
    };
    // Each triangle's normal and sides. A normal across a side separates triangles in one plane.
    let [p, q] = [first, second].map(|[a, b, c]| [(b - a).cross(c - a), b - a, c - b, a - c]);
    !(separates(p[0])
        || separates(q[0])
        || p.iter().any(|a| q.iter().any(|b| separates(a.cross(*b)))))
}
