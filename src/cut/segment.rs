//! The straight pieces of which a cap's border is made.

use glam::{DVec3, DVec4};

/// A piece of the border, in relative space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Segment {
    pub ends: [DVec3; 2],
    /// The outward normal of the surface there, of any length. It is zero where the cap ends on
    /// another face of the cutter.
    pub normal: DVec3,
}

impl Segment {
    /// Where `height` is zero on a triangle, whose corners are counter-clockwise from outside. Seen from
    /// above, the segments of a shell run clockwise around its inside.
    pub(super) fn on_triangle(
        [a, b, c]: [DVec3; 3],
        height: impl Fn(DVec3) -> f64,
    ) -> Option<Self> {
        let (corners, heights) = ([a, b, c], [height(a), height(b), height(c)]);
        // Each end is found from below, so that the two triangles at an edge give the very same point.
        let on_one_of = |sides: [[usize; 2]; 3]| {
            let crosses = |&[low, high]: &[usize; 2]| heights[low] < 0.0 && heights[high] >= 0.0;
            let [low, high] = sides.into_iter().find(crosses)?;
            Some(zero_between([corners[low], corners[high]], [heights[low], heights[high]]))
        };
        Some(Self {
            ends: [on_one_of([[0, 1], [1, 2], [2, 0]])?, on_one_of([[1, 0], [2, 1], [0, 2]])?],
            normal: (b - a).cross(c - a),
        })
    }

    /// What is left of it on the positive side of every plane.
    pub fn clipped(self, planes: impl IntoIterator<Item = DVec4>) -> Option<Self> {
        planes.into_iter().try_fold(self, |segment, plane| {
            let ([a, b], heights) = (segment.ends, segment.heights(plane));
            let ends = match (heights[0] >= 0.0, heights[1] >= 0.0) {
                (true, true) => [a, b],
                (false, false) => return None,
                (true, false) => [a, zero_between([a, b], heights)],
                (false, true) => [zero_between([a, b], heights), b],
            };
            Some(Self { ends, ..segment })
        })
    }

    /// Where it crosses a plane, with 1 if it rises there and -1 if it falls.
    pub(super) fn crossing(&self, plane: DVec4) -> Option<(DVec3, i32)> {
        let heights = self.heights(plane);
        let rise = i32::from(heights[0] < 0.0) - i32::from(heights[1] < 0.0);
        (rise != 0).then(|| (zero_between(self.ends, heights), rise))
    }

    #[inline]
    fn heights(&self, plane: DVec4) -> [f64; 2] {
        let [a, b] = self.ends;
        [plane.dot(a.extend(1.0)), plane.dot(b.extend(1.0))]
    }
}

/// Where a function that is taken to be linear is zero, given its values at two points.
fn zero_between([a, b]: [DVec3; 2], [at_a, at_b]: [f64; 2]) -> DVec3 {
    a.lerp(b, at_a / (at_a - at_b))
}
