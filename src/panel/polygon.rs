//! A panel's polygon in its own plane: checked, jittered, and split into convex pieces.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec4, dvec2};

use super::{MAX_CORNERS, Panel};
use crate::error::ensure;
use crate::mesh::edges;
use crate::{Error, Result};

/// How far from their plane corners may lie, as a fraction of the panel's size. It forgives corners
/// that were typed with three digits.
const FLATNESS: f64 = 2e-3;

/// How far a corner may jitter, as a fraction of its clearance. The other side of a gap moves too, so
/// anything under a half keeps the polygon from folding over.
const JITTER_ROOM: f64 = 0.4;

type Corners = ArrayVec<DVec2, MAX_CORNERS>;

/// The corners of a convex part of a polygon, counter-clockwise.
type Piece = Corners;

/// A panel's polygon. Plane coordinates are world lengths along `right` and `up` from `center`.
#[derive(Debug, Clone)]
pub(crate) struct PanelPolygon {
    /// The middle of the bounding rectangle, in world space.
    pub center: DVec3,
    pub right: DVec3,
    pub up: DVec3,
    pub normal: DVec3,
    /// The size of the bounding rectangle, before jitter.
    pub size: DVec2,
    /// The corners after jitter.
    pub corners: Corners,
    /// The length of each edge before jitter, so that brush strokes stay where they are.
    pub lengths: ArrayVec<f64, MAX_CORNERS>,
}

impl PanelPolygon {
    pub fn new(panel: &Panel) -> Result<Self> {
        panel.validate_style()?;
        let (count, transform) = (panel.corners.len(), panel.world_from_panel);
        ensure!(count >= 3, "a panel has too few corners: {count}, where it needs 3");
        if count > MAX_CORNERS {
            let cause =
                format!("a panel has too many corners: {count}, past the limit of {MAX_CORNERS}");
            return Err(Error::Invalid(cause));
        }
        ensure!(panel.corners.iter().all(|c| c.is_finite()), "a panel's corner is not finite");
        ensure!(transform.is_finite(), "a panel's transform is not finite");
        ensure!(transform.row(3) == Vec4::W, "a panel's transform is not affine");

        let transform = transform.as_dmat4();
        let world =
            panel.corners.iter().map(|corner| transform.transform_point3(corner.as_dvec3()));
        let world: ArrayVec<_, MAX_CORNERS> = world.collect();
        let mean = world.iter().sum::<DVec3>() / count as f64;
        let reach = world.iter().map(|corner| corner.distance(mean)).fold(0.0, f64::max);

        // The lobes of a polygon that crosses itself can cancel in its area, so the plane comes
        // from the largest triangle, and the area only settles which side is the front.
        let fan = || edges(&world).map(|(a, b)| (a - mean).cross(b - mean));
        let widest = fan().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let widest = widest.unwrap_or_default();
        ensure!(
            widest.length() > 1e-7 * reach * reach,
            "a panel has no area: its corners are in line"
        );
        let normal = fan().map(|part| part * part.dot(widest).signum()).sum::<DVec3>().normalize();
        let normal = normal * fan().sum::<DVec3>().dot(normal).signum();
        let rounding = 4.0 * f64::from(f32::EPSILON) * mean.length();
        let flat =
            |corner: &DVec3| (corner - mean).dot(normal).abs() <= FLATNESS * reach + rounding;
        ensure!(world.iter().all(flat), "a panel's polygon is not planar");

        // Upright is the panel's +Y, or its -Z if it lies flat.
        let upright =
            |axis: DVec3| transform.transform_vector3(axis).normalize_or_zero().cross(normal);
        let right = [DVec3::Y, DVec3::NEG_Z].map(upright).into_iter().find(|r| r.length() > 0.01);
        let right = right.unwrap_or(normal.any_orthonormal_vector()).normalize();
        let up = normal.cross(right);
        let flatten = |corner: &DVec3| dvec2((corner - mean).dot(right), (corner - mean).dot(up));
        let mut corners: Corners = world.iter().map(flatten).collect();
        ensure!(edges(&corners).all(|(a, b)| a != b), "a panel repeats a corner");
        ensure!(!crosses_itself(&corners), "a panel's polygon crosses itself");

        let min = corners.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let max = corners.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
        let (middle, lengths) =
            (min.midpoint(max), edges(&corners).map(|(a, b)| a.distance(b)).collect());
        if let Some(jitter) = panel.jitter.filter(|jitter| jitter.radius > 0.0) {
            for (index, clearance) in clearances(&corners).into_iter().enumerate() {
                let scale = (JITTER_ROOM * clearance / f64::from(jitter.radius)).min(1.0);
                corners[index] += jitter.offset(panel.seed, index, panel.time) * scale;
            }
        }
        corners.iter_mut().for_each(|corner| *corner -= middle);
        let center = mean + right * middle.x + up * middle.y;
        Ok(Self { center, right, up, normal, size: max - min, corners, lengths })
    }

    /// The world position of a point in plane coordinates.
    pub fn point(&self, at: DVec2) -> DVec3 {
        self.center + self.right * at.x + self.up * at.y
    }

    /// The plane coordinates of a world position.
    pub fn coordinates(&self, point: DVec3) -> DVec2 {
        dvec2((point - self.center).dot(self.right), (point - self.center).dot(self.up))
    }

    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        edges(&self.corners)
    }

    pub fn contains(&self, at: DVec2) -> bool {
        let passes = |&(a, b): &(DVec2, DVec2)| {
            (a.y > at.y) != (b.y > at.y) && (turn(a, b, at) > 0.0) == (b.y > a.y)
        };
        self.edges().filter(passes).count() % 2 == 1
    }

    /// Convex pieces that tile the polygon: ears are cut off until what is left is convex.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        let mut rest = self.corners.clone();
        std::iter::from_fn(move || {
            let count = rest.len();
            let ear = |i: usize| [i + count - 1, i, i + 1].map(|index| rest[index % count]);
            let convex = |i: usize| matches!(ear(i), [a, b, c] if turn(a, b, c) >= 0.0);
            if count <= 3 || (0..count).all(convex) {
                return (count >= 3).then(|| rest.take());
            }
            let empty = |i: usize| {
                let inside = |p: &DVec2| edges(&ear(i)).all(|(a, b)| turn(a, b, *p) >= 0.0);
                !rest.iter().filter(|p| !ear(i).contains(p)).any(inside)
            };
            // Rounding can leave a sliver no ear.
            let tip = (0..count).find(|&i| convex(i) && empty(i)).unwrap_or(0);
            let piece = ear(tip).into_iter().collect();
            rest.remove(tip);
            Some(piece)
        })
        .filter(|piece: &Piece| edges(piece).map(|(a, b)| a.perp_dot(b)).sum::<f64>() > 0.0)
    }
}

/// Positive if `c` is to the left of the line from `a` to `b`.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - a)
}

/// For each corner, the narrowest gap between a corner and an edge that it takes part in.
fn clearances(corners: &[DVec2]) -> ArrayVec<f64, MAX_CORNERS> {
    let mut least: ArrayVec<_, MAX_CORNERS> = corners.iter().map(|_| f64::INFINITY).collect();
    for (start, (a, b)) in edges(corners).enumerate() {
        let end = (start + 1) % corners.len();
        for other in (0..corners.len()).filter(|&other| other != start && other != end) {
            let along = (corners[other] - a).dot(b - a) / a.distance_squared(b);
            let gap = corners[other].distance(a.lerp(b, along.clamp(0.0, 1.0)));
            [start, end, other].into_iter().for_each(|it| least[it] = least[it].min(gap));
        }
    }
    least
}

/// Whether two edges that share no corner cross or touch.
fn crosses_itself(corners: &[DVec2]) -> bool {
    let count = corners.len();
    let edge = |i: usize| (corners[i], corners[(i + 1) % count]);
    let meet = |(a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)| {
        let overlap = a.min(b).cmple(c.max(d)).all() && c.min(d).cmple(a.max(b)).all();
        overlap && turn(a, b, c) * turn(a, b, d) <= 0.0 && turn(c, d, a) * turn(c, d, b) <= 0.0
    };
    (0..count).any(|i| (i + 2..count - usize::from(i == 0)).any(|j| meet(edge(i), edge(j))))
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, Vec3, vec3};

    use super::*;

    fn panel(corners: &[(f32, f32, f32)]) -> Panel {
        Panel { corners: corners.iter().map(|&corner| corner.into()).collect(), ..Panel::default() }
    }

    #[test]
    fn bad_polygons_are_named() {
        let cause = |corners: &[_]| panel(corners).validate().unwrap_err().to_string();
        let (a, b, c, d) = ((0., 0., 0.), (1., 0., 0.), (1., 1., 0.), (0., 1., 0.));
        assert!(cause(&[a, b, (1., 1., 0.1), d]).contains("not planar"));
        assert!(cause(&[a, b, d, c]).contains("crosses itself"));
        assert!(cause(&[a, b, (f32::NAN, 1., 0.)]).contains("not finite"));
        assert!(cause(&[a; 17]).contains("too many corners"));
        assert!(cause(&[a, b]).contains("too few corners"));
        assert!(cause(&[a, b, (2., 0., 0.)]).contains("no area"));
        assert!(cause(&[a, b, b, c]).contains("repeats a corner"));
    }

    #[test]
    fn the_front_is_where_the_corners_run_counter_clockwise() {
        let mut panel = Panel::default();
        assert_eq!(PanelPolygon::new(&panel).unwrap().normal, DVec3::Z);
        panel.world_from_panel = Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
        let polygon = PanelPolygon::new(&panel).unwrap();
        assert_eq!((polygon.normal, polygon.up), (DVec3::NEG_Z, DVec3::Y));
    }

    #[test]
    fn jitter_never_folds_a_thin_polygon() {
        let thin = |corners: &[(f32, f32)]| Panel {
            corners: corners.iter().map(|&(x, y)| vec3(x, y * 0.01, 0.0)).collect(),
            jitter: Some(crate::panel::Jitter::default()),
            ..Panel::default()
        };
        let strip = thin(&[(0., 0.), (1., 0.), (1., 1.), (0., 1.)]);
        let waisted = thin(&[(0., 0.), (1., 0.), (1., 99.), (0.5, 1.), (0., 99.)]);
        for (panel, time) in (0..500).flat_map(|time| [(&strip, time), (&waisted, time)]) {
            let corners =
                PanelPolygon::new(&Panel { time: time.into(), ..panel.clone() }).unwrap().corners;
            let area: f64 = edges(&corners).map(|(a, b)| a.perp_dot(b)).sum();
            assert!(area > 0.0 && !crosses_itself(&corners), "{corners:?}");
        }
    }

    #[test]
    fn pieces_of_random_stars_are_convex_and_tile_the_polygon() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let count = random.usize(3..=MAX_CORNERS);
            let corner = |i| {
                let angle = (i as f32 + 0.4 * random.f32()) / count as f32 * std::f32::consts::TAU;
                Vec3::X.rotate_z(angle) * (0.1 + random.f32())
            };
            let star = Panel { corners: (0..count).map(corner).collect(), ..Panel::default() };
            let polygon = PanelPolygon::new(&star).unwrap();
            for _ in 0..50 {
                let at = dvec2(random.f64(), random.f64()) * 2.0 - 1.0;
                let holds = |piece: &Piece| edges(piece).all(|(a, b)| turn(a, b, at) > 0.0);
                assert_eq!(
                    polygon.pieces().filter(holds).count(),
                    usize::from(polygon.contains(at))
                );
            }
        }
    }
}
