//! Joins a pointer's points into segments that follow the surface.

use std::ops::Range;

use glam::{DVec3, Mat4, Vec3};

use super::mapped_mesh::{MappedMesh, MappedTriangle};
use super::{Brush, Touch};
use crate::canvas::{AreaScale, Bitmap, BrushVolume, PosedMesh};
use crate::mesh::{Pose, Ray};

/// How often a line is halved to follow a curved surface.
const MAX_HALVINGS: u32 = 6;
/// A line follows the surface well enough if its middle is within this fraction of the radius.
const SAG: f32 = 0.125;
/// The distance between the prints of an image brush, in radii, and the most in one segment.
const SPACING: f32 = 0.25;
const MAX_PRINTS: f32 = 4096.0;
/// A triangle is on the far side if the cosine to the surface under the pointer is below this.
const FAR_SIDE: f32 = -0.05;

/// A triangle as a pose had it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Posed {
    pub triangle: u32,
    pub corners: [Vec3; 3],
    pub is_mirrored: bool,
}

/// What a stroke has drawn so far.
#[derive(Debug, Default)]
pub(super) struct Line {
    pub segments: Vec<Segment>,
    /// The triangles that segments met in poses. Keeping the poses themselves would take far more memory.
    pub posed: Vec<Posed>,
}

/// A straight part of a stroke, or one print of an image brush.
#[derive(Debug, Clone)]
pub(super) struct Segment {
    pub volume: BrushVolume,
    /// At each end, as fractions of the brush volume's radius.
    pub radii: [f32; 2],
    pub softness: f32,
    pub image: Option<Bitmap>,
    /// Its part of [`Line::posed`], unless the mesh was at rest.
    pub posed: Option<Range<usize>>,
    /// Directions in the object. A triangle whose normal points away from both is on the far side.
    sides: [Vec3; 2],
}

impl Segment {
    pub fn is_on_side_of(&self, mapped: &MappedTriangle) -> bool {
        let normal = mapped.cross().normalize().as_vec3();
        self.sides.iter().any(|side| side.dot(normal) >= FAR_SIDE)
    }
}

/// A point of a line, in the world.
#[derive(Debug, Clone, Copy, PartialEq)]
struct LinePoint {
    point: Vec3,
    radius: f32,
    /// Of the surface there, or zero if there is none within the radius.
    normal: Vec3,
}

/// The end of a line so far.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tip {
    end: LinePoint,
    world_from_object: Mat4,
    /// The nearest triangle, the barycentric weights of its nearest point, and where that was in the object.
    anchor: Option<(u32, Vec3, Vec3)>,
    /// How far an image brush has to go before its next print, in spacings.
    until_print: f32,
}

/// Extends a line to a pointer's next point.
pub(super) struct Pen<'a> {
    pub mesh: &'a MappedMesh,
    pub world_from_object: Mat4,
    pub pose: Option<&'a Pose>,
    pub brush: &'a Brush,
    pub line: &'a mut Line,
}

impl Pen<'_> {
    /// Adds the segments from `tip`, if there is one, to `touch`, and returns the new tip.
    pub fn draw(&mut self, tip: Option<Tip>, touch: Touch) -> Tip {
        let (point, radius) = (touch.point, self.brush.radius * touch.pressure);
        let (normal, nearest) = self.surface_near(point);
        let to = LinePoint { point, radius, normal };
        let from = tip.map(|tip| self.carried(tip));
        let mut until_print = tip.map_or(0.0, |tip| tip.until_print);
        if from != Some(to) {
            self.join(from.unwrap_or(to), to, MAX_HALVINGS, &mut until_print);
        }
        let anchor = nearest.map(|(triangle, weights)| {
            (triangle, weights, self.posed_mesh().point(triangle, weights))
        });
        Tip { end: to, world_from_object: self.world_from_object, anchor, until_print }
    }

    fn posed_mesh(&self) -> PosedMesh<'_> {
        PosedMesh::new(&self.mesh.geometry, self.pose)
    }

    /// Where a tip lies now, since it moves with the object and its pose.
    fn carried(&self, tip: Tip) -> LinePoint {
        let moved = |(triangle, weights, old)| self.posed_mesh().point(triangle, weights) - old;
        let shift = tip.anchor.map_or(Vec3::ZERO, moved);
        if tip.world_from_object == self.world_from_object && shift == Vec3::ZERO {
            return tip.end;
        }
        let motion = self.world_from_object.as_dmat4() * tip.world_from_object.as_dmat4().inverse();
        let point = motion.transform_point3(tip.end.point.as_dvec3()).as_vec3()
            + self.world_from_object.transform_vector3(shift);
        if point.is_finite() {
            LinePoint { point, normal: self.surface_near(point).0, ..tip.end }
        } else {
            tip.end
        }
    }

    /// A straight line between far points would pass under a curved surface, so it is halved, and its
    /// middle is lifted back onto the surface.
    fn join(&mut self, from: LinePoint, to: LinePoint, halvings: u32, until_print: &mut f32) {
        let (radius, length) = (from.radius.midpoint(to.radius), from.point.distance(to.point));
        let middle = from.point.midpoint(to.point);
        // A line that is not on the surface has none to follow, and must not jump to a far one.
        let is_on_surface = from.normal != Vec3::ZERO && to.normal != Vec3::ZERO;
        let lifted = (halvings > 0 && length > radius && is_on_surface)
            .then(|| self.lift(middle, from.normal + to.normal, length));
        if let Some((point, normal)) =
            lifted.flatten().filter(|(point, _)| point.distance(middle) > SAG * radius)
        {
            let middle = LinePoint { point, radius, normal };
            self.join(from, middle, halvings - 1, until_print);
            self.join(middle, to, halvings - 1, until_print);
        } else if self.brush.image.is_none() {
            self.push(from, to);
        } else {
            let spacings = (length / (SPACING * self.brush.radius)).min(MAX_PRINTS);
            while *until_print <= spacings {
                let fraction = *until_print / spacings.max(f32::MIN_POSITIVE);
                let print = LinePoint {
                    point: from.point.lerp(to.point, fraction),
                    radius: from.radius + (to.radius - from.radius) * fraction,
                    normal: from.normal.lerp(to.normal, fraction).normalize_or_zero(),
                };
                self.push(print, print);
                *until_print += 1.0;
            }
            *until_print -= spacings;
        }
    }

    fn push(&mut self, from: LinePoint, to: LinePoint) {
        let (transform, center) = (self.world_from_object, self.mesh.geometry.bounds().center());
        let radius = from.radius.max(to.radius);
        if radius == 0.0 {
            return;
        }
        let volume = if self.brush.image.is_some() {
            let facing = from.normal.try_normalize().unwrap_or(transform.z_axis.truncate());
            BrushVolume::cube(
                transform,
                center,
                from.point,
                radius,
                [facing, transform.y_axis.truncate()],
            )
        } else {
            BrushVolume::capsule(transform, center, [from.point, to.point], radius)
        };
        // A projector's far side is not in the tree at all. A zero side lets every triangle pass.
        let is_one_sided = !self.mesh.is_through() && !self.mesh.has_projector();
        let side = |end: LinePoint, other: LinePoint| {
            let normal = if end.normal == Vec3::ZERO { other.normal } else { end.normal };
            let in_object = AreaScale::cofactors(transform).transpose_mul_vec3(normal.as_dvec3());
            if is_one_sided { in_object.normalize_or_zero().as_vec3() } else { Vec3::ZERO }
        };
        let posed = self.pose.map(|pose| {
            let (first, posed) = (self.line.posed.len(), &mut self.line.posed);
            self.mesh.visit(Some(pose), &volume, |triangle, corners| {
                posed.push(Posed { triangle, corners, is_mirrored: pose.mirrors(triangle) })
            });
            first..posed.len()
        });
        self.line.segments.push(Segment {
            volume,
            posed,
            radii: [from.radius / radius, to.radius / radius],
            softness: self.brush.softness,
            image: self.brush.image.clone(),
            sides: [side(from, to), side(to, from)],
        });
    }

    /// The nearest point of the surface, and its normal, within `range` above or below `point`: as the
    /// projector sees it at rest, or else along `normal`.
    fn lift(&self, point: Vec3, normal: Vec3, range: f32) -> Option<(Vec3, Vec3)> {
        let transform = self.world_from_object.as_dmat4();
        let to_eye = self.mesh.to_eye(transform.inverse().transform_point3(point.as_dvec3()));
        let up = to_eye
            .filter(|_| self.pose.is_none())
            .map_or(normal, |to_eye| transform.transform_vector3(to_eye).as_vec3())
            .try_normalize()?;
        let (mut least, mut nearest) = (range, None);
        let ray = Ray { origin: point + up * range, direction: -up };
        self.posed_mesh().for_each_hit(self.world_from_object, ray, |hit| {
            let is_inside_out = self.mesh.params.is_inside_out != 0;
            let is_seen = hit.front != is_inside_out || self.mesh.is_through();
            if is_seen && (hit.distance - range).abs() < least {
                let outward = if is_inside_out { -hit.normal } else { hit.normal };
                (least, nearest) = ((hit.distance - range).abs(), Some((hit.point, outward)));
            }
        });
        nearest
    }

    /// The nearest triangle within the brush's radius: its world normal or else zero, and its number with
    /// the barycentric weights of its nearest point.
    fn surface_near(&self, point: Vec3) -> (Vec3, Option<(u32, Vec3)>) {
        let nearest =
            self.mesh.nearest((self.world_from_object, self.pose), point, self.brush.radius);
        let normal = nearest.map_or(DVec3::ZERO, |(triangle, _)| {
            let mapped = self.mesh.triangle_at(triangle, self.posed_mesh().corners(triangle));
            mapped.mirrored_if(self.posed_mesh().mirrors(triangle)).cross()
        });
        let normal = AreaScale::cofactors(self.world_from_object) * normal;
        (normal.normalize_or_zero().as_vec3(), nearest)
    }
}
