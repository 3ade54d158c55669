//! Orders triangles from far to near, for blending.
//!
//! The tree is the binary space partition of Fuchs, Kedem and Naylor, "On Visible Surface Generation by A Priori
//! Tree Structures" (1980), but it takes only planes that cut no triangle, so it needs no new vertices. That orders
//! panes, boxes and other large flat faces exactly. Triangles that no plane separates are left to a sort by depth.

use std::ops::Range;

use glam::{Vec3, Vec4};

use super::Geometry;

/// A corner counts as on a plane if it is within this fraction of the mesh's diagonal from it.
const ON_PLANE: f32 = 1e-5;
/// A split tries the planes of this many of the largest triangles, and of as many others.
const CANDIDATES: usize = 8;
/// The most tests of a triangle against a plane that a tree may take: this many, and some for each triangle.
const TESTS: usize = 1 << 20;
const TESTS_PER_TRIANGLE: usize = 32;
/// The greatest depth of the tree, which bounds the recursion.
const MAX_DEPTH: u32 = 128;

/// Some triangles of a mesh at rest.
#[derive(Debug)]
pub(crate) enum Partition {
    /// No plane separates these.
    Leaf(Vec<u32>),
    Split {
        plane: Vec4,
        /// The triangles that lie in the plane, in the mesh's order.
        on_plane: Vec<u32>,
        /// Those behind it, and those in front.
        sides: Box<[Self; 2]>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Behind,
    InFront,
    On,
}

impl Partition {
    pub fn new(geometry: &Geometry, triangles: Range<u32>) -> Self {
        let mut builder = Builder {
            geometry,
            tolerance: ON_PLANE * geometry.bounds().size().length(),
            tests_left: TESTS + TESTS_PER_TRIANGLE * triangles.len(),
        };
        let mut triangles = Vec::from_iter(triangles);
        triangles.sort_by_cached_key(|&it| std::cmp::Reverse(builder.cross(it).length().to_bits()));
        builder.split(triangles, MAX_DEPTH)
    }

    /// Whether all its triangles lie in one plane, so that none is ever behind another.
    pub fn is_flat(&self) -> bool {
        let is_empty = |side: &Self| matches!(side, Self::Leaf(triangles) if triangles.is_empty());
        is_empty(self) || matches!(self, Self::Split { sides, .. } if sides.iter().all(is_empty))
    }

    /// Visits groups of triangles from far to near, each with whether it is already in order. `eye` is a point in the
    /// mesh's space, or a direction toward the eye if w is 0.
    pub fn visit(&self, eye: Vec4, visit: &mut impl FnMut(&[u32], bool)) {
        match self {
            Self::Leaf(triangles) => visit(triangles, false),
            Self::Split { plane, on_plane, sides } => {
                let near = usize::from(plane.dot(eye) > 0.0);
                sides[1 - near].visit(eye, visit);
                visit(on_plane, true);
                sides[near].visit(eye, visit);
            }
        }
    }
}

struct Builder<'a> {
    geometry: &'a Geometry,
    tolerance: f32,
    tests_left: usize,
}

impl Builder<'_> {
    /// `triangles` are in order of falling area.
    fn split(&mut self, triangles: Vec<u32>, depth: u32) -> Partition {
        let spread = triangles.iter().skip(CANDIDATES).step_by(triangles.len() / CANDIDATES + 1);
        let candidates = triangles.iter().take(CANDIDATES).chain(spread).take_while(|_| depth > 0);
        let rated = candidates.filter_map(|&triangle| {
            let normal = self.cross(triangle).try_normalize()?;
            let plane = normal.extend(-normal.dot(self.corners(triangle)[0]));
            Some((self.larger_side(plane, &triangles)?, plane))
        });
        let best = rated.min_by_key(|&(larger, _)| larger);
        let Some((_, plane)) = best.filter(|&(larger, _)| larger < triangles.len()) else {
            return Partition::Leaf(triangles);
        };
        let [behind, in_front, mut on_plane] =
            [Side::Behind, Side::InFront, Side::On].map(|side| {
                Vec::from_iter(
                    triangles.iter().copied().filter(|&it| self.side(plane, it) == Some(side)),
                )
            });
        drop(triangles);
        on_plane.sort_unstable();
        let sides = Box::new([behind, in_front].map(|side| self.split(side, depth - 1)));
        Partition::Split { plane, on_plane, sides }
    }

    /// How many triangles lie on the fuller side of a plane. `None` if it cuts one, or the tests have run out.
    fn larger_side(&mut self, plane: Vec4, triangles: &[u32]) -> Option<usize> {
        let mut counts = [0; 3];
        for &triangle in triangles {
            self.tests_left = self.tests_left.checked_sub(1)?;
            counts[self.side(plane, triangle)? as usize] += 1;
        }
        Some(counts[Side::Behind as usize].max(counts[Side::InFront as usize]))
    }

    /// `None` if the plane cuts the triangle.
    fn side(&self, plane: Vec4, triangle: u32) -> Option<Side> {
        let heights = Vec3::from(self.corners(triangle).map(|it| plane.dot(it.extend(1.0))));
        match (heights.min_element() < -self.tolerance, heights.max_element() > self.tolerance) {
            (true, true) => None,
            (true, false) => Some(Side::Behind),
            (false, true) => Some(Side::InFront),
            (false, false) => Some(Side::On),
        }
    }

    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.geometry.corners(self.geometry.triangles()[triangle as usize])
    }

    fn cross(&self, triangle: u32) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a)
    }
}

impl Geometry {
    /// Whether it is one closed shell that faces outward, with no concave edge.
    pub(super) fn find_is_convex(&self) -> bool {
        let tolerance = ON_PLANE * self.bounds().size().length();
        let is_ridge = |hinge: &super::Hinge| {
            let [[a, b], [c, d]] =
                [hinge.ends, hinge.wings].map(|it| it.map(|it| self.positions()[it as usize]));
            (b - a).cross(c - a).normalize_or_zero().dot(d - a) <= tolerance
        };
        self.is_outward() && self.solid().shells().len() == 1 && self.hinges().iter().all(is_ridge)
    }
}
