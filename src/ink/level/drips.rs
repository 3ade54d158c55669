//! Ink that runs downhill from a splat.
//!
//! The whole path is traced when the splat lands, as short strokes that each have a time. So the ink is
//! the same however that time is split into frames.

use std::cmp::Ordering;

use glam::{Mat4, Vec3};

use super::Level;
use crate::Result;
use crate::canvas::Instance;
use crate::ink::{Splat, SplatShape};
use crate::mesh::Ray;

/// The seconds for which a drip runs. It starts quickly, and slows to a stop.
pub(crate) const DRIP_SECONDS: f64 = 3.0;
/// A drip's radius as a fraction of its splat's outer one, and its least radius in texels.
const WIDTH: f32 = 0.12;
const LEAST_TEXELS: f32 = 2.5;
/// The sine of the least slope on which ink runs.
const LEAST_SLOPE: f32 = 0.2;
const MAX_STROKES: f32 = 256.0;

/// A part of a drip that is still to be painted.
#[derive(Debug)]
pub(super) struct DripStroke {
    /// On [`Level::clock`].
    due: f64,
    /// How many strokes the level had traced before it.
    number: u64,
    /// The instance that it lies on, and the generation in which that was added.
    instance: (usize, u64),
    /// The triangle of its second end, and the barycentric weights there.
    anchor: (u32, Vec3),
    /// Its two ends and a point above the second, in the anchor's space, so that it moves along.
    points: [Vec3; 3],
    splat: Splat,
    only: Option<usize>,
}

/// The greatest is the next to be painted: the earliest, and of those the last to be traced.
impl Ord for DripStroke {
    fn cmp(&self, other: &Self) -> Ordering {
        other.due.total_cmp(&self.due).then(self.number.cmp(&other.number))
    }
}

impl PartialOrd for DripStroke {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for DripStroke {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for DripStroke {}

/// A point of the surface, in the world.
#[derive(Clone, Copy)]
struct SurfacePoint {
    slot: usize,
    anchor: (u32, Vec3),
    point: Vec3,
    /// The normal of the side that the ink is on.
    normal: Vec3,
}

impl Level {
    /// Traces the drip of a splat, on one instance or on all.
    pub(super) fn start_drip(&mut self, splat: &Splat, only: Option<usize>) {
        let Some(mut spot) = self.landing(splat, only) else { return };
        let instance = &self.members[spot.slot];
        let texel =
            instance.placement.as_ref().map(|it| it.mesh.spacing(instance.world_from_object));
        let radius = (WIDTH * splat.outer).max(LEAST_TEXELS * texel.unwrap_or(0.0));
        // It shows only once it has passed the edge of the splat.
        let hidden = splat.inner.midpoint(splat.outer);
        let strokes = ((hidden + splat.drip) / radius).ceil().min(MAX_STROKES);
        let length = (hidden + splat.drip) / strokes;
        for count in 1..=strokes as u32 {
            let Some(next) = self.downhill(spot, length, only) else { break };
            let progress = ((count as f32 * length - hidden) / splat.drip).clamp(0.0, 1.0);
            // The trail thins, and ends in a bead.
            let outer = radius * if count == strokes as u32 { 1.2 } else { 1.0 - 0.25 * progress };
            let instance = &self.members[next.slot];
            let anchor_from_world = world_from_anchor(instance, next.anchor).inverse();
            let points = [spot.point, next.point, next.point + next.normal * radius];
            self.drips.push(DripStroke {
                due: self.clock + DRIP_SECONDS * f64::from(1.0 - (1.0 - progress).sqrt()),
                number: self.drip_strokes,
                instance: (next.slot, instance.added),
                anchor: next.anchor,
                points: points.map(|point| anchor_from_world.transform_point3(point)),
                splat: Splat {
                    inner: 0.6 * outer,
                    outer: 1.4 * outer,
                    color: splat.color,
                    team: splat.team,
                    ..Splat::default()
                },
                only,
            });
            (spot, self.drip_strokes) = (next, self.drip_strokes + 1);
        }
    }

    /// When the next part of a drip falls due.
    pub(super) fn next_drip(&self) -> Option<f64> {
        self.drips.peek().map(|stroke| stroke.due)
    }

    /// Paints the next part of a drip, unless its instance is gone.
    pub(super) fn run_drip(&mut self) -> Result<()> {
        self.check_room()?;
        let Some(DripStroke { instance: (slot, added), anchor, points, splat, only, .. }) =
            self.drips.pop()
        else {
            return Ok(());
        };
        let Some(instance) = self.members.get(slot).filter(|instance| instance.added == added)
        else {
            return Ok(());
        };
        let world_from_anchor = world_from_anchor(instance, anchor);
        let [from, center, above] = points.map(|point| world_from_anchor.transform_point3(point));
        let splat = Splat {
            center,
            shape: SplatShape::Stroke { from },
            direction: Some(center - above),
            ..splat
        };
        // The check fails if the instance's transform has since flattened it. The stroke is then dropped.
        if splat.check().is_ok() { self.throw(&splat, only) } else { Ok(()) }
    }

    /// Where a splat meets the surface: along its direction, or else nearest to its center.
    fn landing(&self, splat: &Splat, only: Option<usize>) -> Option<SurfacePoint> {
        let along = |direction: Vec3| {
            let origin = splat.center - direction * (0.1 * splat.outer);
            self.cast(origin, direction, splat.outer, only)
        };
        if let Some(direction) = splat.direction {
            return along(direction.normalize_or_zero());
        }
        let spots = Vec3::AXES.into_iter().flat_map(|axis| [-axis, axis]).filter_map(along);
        // With no direction to tell, the ink is on the front.
        let fronts = spots.filter(|spot| {
            let ray = Ray {
                origin: spot.point + spot.normal * (0.01 * splat.outer),
                direction: -spot.normal,
            };
            self.members[spot.slot].pick(ray).is_some_and(|hit| hit.front)
        });
        fronts.min_by(|a, b| {
            a.point.distance(splat.center).total_cmp(&b.point.distance(splat.center))
        })
    }

    /// The point that lies `length` further down the surface, unless that is flat or ends.
    fn downhill(
        &self,
        SurfacePoint { point, normal, .. }: SurfacePoint,
        length: f32,
        only: Option<usize>,
    ) -> Option<SurfacePoint> {
        let slope = Vec3::NEG_Y.reject_from_normalized(normal);
        let down = (slope.length() >= LEAST_SLOPE).then(|| slope.normalize())?;
        let (above, ahead) = (point + normal * (0.1 * length), point + down * length);
        // Try three rays in turn: into a concave corner, straight on, and around a convex edge.
        self.cast(above, down, length, only)
            .or_else(|| self.cast(above + down * length, -normal, length, only))
            .or_else(|| self.cast(ahead - normal * (0.5 * length), -down, length, only))
    }

    fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        range: f32,
        only: Option<usize>,
    ) -> Option<SurfacePoint> {
        let ray = Ray { origin, direction };
        let (slot, hit) = match only {
            Some(slot) => (slot, self.members[slot].pick(ray)?),
            None => self.members.pick(ray)?,
        };
        let normal = if hit.front { hit.normal } else { -hit.normal };
        (hit.distance <= range).then_some(SurfacePoint {
            slot,
            anchor: (hit.triangle, hit.barycentrics),
            point: hit.point,
            normal,
        })
    }
}

/// A space that is fixed to a point of a triangle, in whatever pose its instance is.
fn world_from_anchor(instance: &Instance, (triangle, weights): (u32, Vec3)) -> Mat4 {
    let posed_mesh = instance.posed_mesh();
    let [a, b, c] = posed_mesh.corners(triangle);
    let along = (b - a).normalize_or_zero();
    let normal = along.cross(c - a).normalize_or_zero();
    let [x, y, z] = [along, normal.cross(along), normal].map(|axis| axis.extend(0.0));
    let origin = posed_mesh.point(triangle, weights).extend(1.0);
    instance.world_from_object * Mat4::from_cols(x, y, z, origin)
}
