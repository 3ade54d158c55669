//! A line of varying width on the screen, made of as few segments as show its shape.
//!
//! Its pieces come in any order. Points in one cell of a grid become one, which bounds the number of segments however
//! dense the mesh is. Then segments that continue one another almost straight are joined.

use glam::{DVec2, I64Vec2, Vec2};
use rustc_hash::FxHashMap;

/// The side of a cell, as a fraction of the line's width, and at least in pixels.
const CELL: f64 = 1.0 / 8.0;
const MIN_CELL: f64 = 0.25;
/// How far joining may move the line or change its width, in the same two ways.
const TOLERANCE: f64 = 1.0 / 128.0;
const MIN_TOLERANCE: f64 = 0.1;

/// All in pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ScreenSegment {
    pub ends: [Vec2; 2],
    pub widths: [f32; 2],
}

impl ScreenSegment {
    /// The distance to a point, and the width at the nearest place.
    pub fn distance_and_width(&self, point: Vec2) -> (f32, f32) {
        let ([a, b], widths) = (self.ends, self.widths);
        let along = ((point - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0);
        (point.distance(a.lerp(b, along)), widths[0] + along * (widths[1] - widths[0]))
    }

    /// One segment in place of this and the `next`, and how far it strays from the two.
    fn joined(&self, next: &Self) -> (Self, f32) {
        let both =
            Self { ends: [self.ends[0], next.ends[1]], widths: [self.widths[0], next.widths[1]] };
        let (distance, width) = both.distance_and_width(self.ends[1]);
        (both, distance + (width - self.widths[1]).abs().max((width - next.widths[0]).abs()))
    }
}

#[derive(Debug, Clone, Copy)]
struct Point {
    pixel: Vec2,
    /// The index of a piece that starts here.
    leaving: Option<u32>,
}

#[derive(Debug, Default)]
pub(super) struct ScreenLine {
    pub segments: Vec<ScreenSegment>,
    /// The first point that fell in each cell, as an index into `points`.
    cells: FxHashMap<I64Vec2, u32>,
    points: Vec<Point>,
    /// The pieces that are not yet part of a segment, each with the index of the point where it ends.
    pieces: Vec<Option<(ScreenSegment, u32)>>,
}

impl ScreenLine {
    /// Makes the segments from `pieces`, each with its ends and its widths. `width` sets the level of detail.
    pub fn make(&mut self, pieces: impl Iterator<Item = ([DVec2; 2], [f32; 2])>, width: f64) {
        self.merge_points(pieces, (CELL * width).max(MIN_CELL));
        self.join_pieces((TOLERANCE * width).max(MIN_TOLERANCE) as f32);
    }

    fn merge_points(&mut self, pieces: impl Iterator<Item = ([DVec2; 2], [f32; 2])>, cell: f64) {
        self.cells.clear();
        self.points.clear();
        self.pieces.clear();
        for (ends, widths) in pieces {
            let [start, end] = ends.map(|pixel| {
                *self.cells.entry((pixel / cell).floor().as_i64vec2()).or_insert_with(|| {
                    self.points.push(Point { pixel: pixel.as_vec2(), leaving: None });
                    self.points.len() as u32 - 1
                })
            });
            if start != end {
                let ends = [start, end].map(|index| self.points[index as usize].pixel);
                self.points[start as usize].leaving = Some(self.pieces.len() as u32);
                self.pieces.push(Some((ScreenSegment { ends, widths }, end)));
            }
        }
    }

    fn join_pieces(&mut self, tolerance: f32) {
        self.segments.clear();
        for first in 0..self.pieces.len() {
            let Some((mut segment, mut end)) = self.pieces[first].take() else { continue };
            // No piece of the segment is farther from it than the sum of what each join has strayed.
            let mut strayed = 0.0;
            while let Some(next) = self.points[end as usize].leaving
                && let Some((piece, piece_end)) = self.pieces[next as usize].take()
            {
                let (joined, strays) = segment.joined(&piece);
                if strayed + strays <= tolerance {
                    (segment, strayed) = (joined, strayed + strays);
                } else {
                    self.segments.push(segment);
                    (segment, strayed) = (piece, 0.0);
                }
                end = piece_end;
            }
            self.segments.push(segment);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    /// The segments of a loop whose pieces come shuffled. `width_of` takes the index of a piece.
    fn simplified(points: &[DVec2], width_of: impl Fn(usize) -> f32) -> Vec<ScreenSegment> {
        let mut order = Vec::from_iter(0..points.len());
        order.sort_by_key(|&index| (index as u32).wrapping_mul(0x9e37_79b9));
        let piece =
            |&at: &usize| ([points[at], points[(at + 1) % points.len()]], [width_of(at); 2]);
        let mut line = ScreenLine::default();
        line.make(order.iter().map(piece), f64::from(width_of(0)));
        line.segments
    }

    /// A square of side 400, with a point every 10 pixels.
    fn square() -> Vec<DVec2> {
        let side = |turn: DVec2| {
            (0..40).map(move |step| turn.rotate(DVec2::new(f64::from(10 * step - 200), -200.0)))
        };
        [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().flat_map(side).collect()
    }

    #[test]
    fn a_dense_circle_keeps_its_shape_in_few_segments() {
        let at = |step| 400.0 * DVec2::from_angle(f64::from(step) * TAU / 5000.0);
        let circle = Vec::from_iter((0..5000).map(at));
        for (width, most, tolerance) in [(80.0, 100, 0.625), (4.0, 250, 0.1)] {
            let segments = simplified(&circle, |_| width);
            assert!(segments.len() <= most, "{} segments", segments.len());
            for point in &circle {
                let distance = |it: &ScreenSegment| it.distance_and_width(point.as_vec2()).0;
                assert!(segments.iter().any(|segment| distance(segment) <= tolerance), "{point}");
            }
        }
    }

    #[test]
    fn a_square_keeps_its_corners_and_no_more() {
        let segments = simplified(&square(), |_| 8.0);
        assert_eq!(segments.len(), 4);
        assert!(segments.iter().flat_map(|it| it.ends).all(|end| end.abs() == Vec2::splat(200.0)));
    }

    #[test]
    fn a_step_in_the_width_stays() {
        let segments = simplified(&square(), |piece| if piece < 20 { 8.0 } else { 7.0 });
        let ends = [Vec2::splat(-200.0), Vec2::new(0.0, -200.0)];
        assert_eq!(segments.len(), 5);
        assert!(segments.contains(&ScreenSegment { ends, widths: [8.0; 2] }));
    }
}
