//! The closed loops in which a plane meets a solid, and what lies inside them.

use glam::{DVec2, DVec3, DVec4, Vec2};

use super::segment::Segment;

/// The section of a solid by a plane. Its memory is used again for the next.
#[derive(Debug, Default)]
pub(super) struct Section {
    /// In no order. Each is as [`Segment::on_triangle`] gives it.
    pub segments: Vec<Segment>,
    /// Where the loops cross a line, as [`Segment::crossing`] gives it.
    crossings: Vec<(DVec3, i32)>,
    /// A point and two directions in the plane. In the coordinates that they give, row `n` is the strip from a y
    /// of `n` to `n + 1`.
    origin: DVec3,
    axes: [DVec3; 2],
    /// For each row in turn, the ends of the segments that reach into it, in those coordinates.
    in_rows: Vec<[Vec2; 2]>,
    /// Where each row starts in `in_rows`, and then where the last one ends.
    row_starts: Vec<usize>,
}

impl Section {
    /// The stretches inside the solid of the line that the section's `plane` shares with `other`.
    pub fn chords(&mut self, plane: DVec4, other: DVec4) -> impl Iterator<Item = Segment> {
        let along = plane.truncate().cross(other.truncate());
        self.crossings.clear();
        self.crossings.extend(self.segments.iter().filter_map(|segment| segment.crossing(other)));
        self.crossings.sort_unstable_by(|a, b| along.dot(a.0).total_cmp(&along.dot(b.0)));
        // Each crossing enters or leaves a shell.
        let mut winding = 0;
        self.crossings.windows(2).filter_map(move |pair| {
            winding += pair[0].1;
            (winding != 0).then_some(Segment { ends: [pair[0].0, pair[1].0], normal: DVec3::ZERO })
        })
    }

    /// Sorts the segments into rows, for [`Section::contains`]. `normal` is the unit normal of their plane.
    pub fn sort_into_rows(&mut self, normal: DVec3) {
        let count = 2 * self.segments.len().isqrt() + 1;
        self.fit_rows(normal, count);
        let (origin, axes) = (self.origin, self.axes);
        let placed = self.segments.iter().flat_map(|&Segment { ends: [a, b], .. }| {
            let (a, b) = (coordinates(a - origin, axes), coordinates(b - origin, axes));
            let last = (a.y.max(b.y) as usize).min(count - 1);
            (a.y.min(b.y) as usize..last + 1).map(move |row| (row, [a, b]))
        });
        // A counting sort. Each row is filled from its end, which leaves its counter at its start.
        let starts = &mut self.row_starts;
        starts.clear();
        starts.resize(count + 1, 0);
        placed.clone().for_each(|(row, _)| starts[row] += 1);
        (0..count).for_each(|row| starts[row + 1] += starts[row]);
        self.in_rows.resize(starts[count], [Vec2::ZERO; 2]);
        placed.for_each(|(row, ends)| {
            starts[row] -= 1;
            self.in_rows[starts[row]] = ends;
        });
    }

    /// Whether a point of the plane is within more shells than cavities. It counts the loops that a ray
    /// along +X leaves.
    pub fn contains(&self, point: DVec3) -> bool {
        let point = coordinates(point - self.origin, self.axes);
        let from_row = self.row_starts.get(point.y as usize..);
        let Some(&[start, end, ..]) = from_row else { return false };
        let leaves = |&[a, b]: &[Vec2; 2]| {
            // The loops run clockwise, so the ray leaves where one falls, and enters where one rises.
            let fall = i32::from(b.y < point.y) - i32::from(a.y < point.y);
            let is_ahead = ((a - point).perp_dot(b - point) < 0.0) == (fall > 0);
            fall * i32::from(is_ahead)
        };
        self.in_rows[start..end].iter().map(leaves).sum::<i32>() > 0
    }

    /// Chooses coordinates in which so many rows cover the segments.
    fn fit_rows(&mut self, normal: DVec3, count: usize) {
        let x = normal.any_orthonormal_vector();
        let y = normal.cross(x);
        let points = self.segments.iter().map(|segment| segment.ends[0]);
        let by_height = |a: &DVec3, b: &DVec3| y.dot(*a).total_cmp(&y.dot(*b));
        self.origin = points.clone().min_by(by_height).unwrap_or_default();
        let height = y.dot(points.max_by(by_height).unwrap_or_default() - self.origin);
        self.axes = [x, y].map(|axis| axis * (count as f64 / height));
    }
}

fn coordinates(offset: DVec3, [x, y]: [DVec3; 2]) -> Vec2 {
    DVec2::new(x.dot(offset), y.dot(offset)).as_vec2()
}
