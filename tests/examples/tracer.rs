//! A ray tracer for the custom engine's world, which states the rules of the effects on its own.

use ashfx::cut::{Cut, Cutter};
use ashfx::mesh::{Geometry, GeometryDesc, Hit, Ray};
use glam::{Mat4, Vec2, Vec3};

use crate::engine::{BONES, Material, Object, World};

/// How far `light.frag` lifts a point off its surface, and how far its shadow filter reaches.
const LIFT: f32 = 0.035;
const FILTER: f32 = 2.0 * 12.0 / 1536.0;

/// What a line of sight meets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Seen {
    Solid,
    InShadow,
    Fill,
    Border,
    /// Content behind the plane of the panel.
    Framed,
    /// An outline that has burst out, and is not in line with the panel's polygon.
    BurstOutline,
    Outline,
    FlatCap,
    CurvedCap,
    Ink,
    Crystal,
    Mist,
    Wiped,
}

/// What was done to the ink and the pane.
pub struct Marks {
    /// The splat's center in the rest pose, the radius out to which it shows, and its color.
    pub splat: (Vec3, f32, Vec3),
    /// The stroke's ends in the world, and its radius.
    pub stroke: (Vec3, Vec3, f32),
}

pub struct Tracer<'a> {
    world: &'a World,
    marks: Marks,
    /// Each object's triangles in the world, after inflating and skinning.
    posed: Vec<Geometry>,
}

struct Surface {
    distance: f32,
    seen: Seen,
    color: Vec3,
    /// `None` if it takes no light.
    normal: Option<Vec3>,
    is_content: bool,
}

impl<'a> Tracer<'a> {
    /// The world has one convex panel, and cutters of one plane or a sphere.
    pub fn new(world: &'a World, marks: Marks) -> Self {
        Self { world, marks, posed: world.objects.iter().map(posed).collect() }
    }

    /// What shows at a point of normalized device coordinates, and its linear color. `tap` picks
    /// a point of the shadow filter, from -1 to 1.
    pub fn trace(&self, ndc: Vec2, tap: Vec2) -> (Seen, Vec3) {
        let World { view_from_world, clip_from_view, light, .. } = *self.world;
        let origin = view_from_world.inverse().transform_point3(Vec3::ZERO);
        let ahead = (clip_from_view * view_from_world).inverse().project_point3(ndc.extend(0.02));
        let ray = Ray { origin, direction: (ahead - origin).normalize() };
        let Some(surface) = self.nearest(ray) else { return (Seen::Solid, Vec3::ZERO) };

        let (mut seen, mut color) = (surface.seen, surface.color);
        if let Some(normal) = surface.normal {
            let mut direct = light.sun * normal.dot(light.to_sun).max(0.0);
            let right = Vec3::Y.cross(light.to_sun).normalize();
            let up = light.to_sun.cross(right);
            let lifted =
                ray.at(surface.distance) + LIFT * normal + FILTER * (right * tap.x + up * tap.y);
            if !surface.is_content && direct != Vec3::ZERO && self.is_shadowed(lifted) {
                direct = Vec3::ZERO;
                seen = if seen == Seen::Solid { Seen::InShadow } else { seen };
            }
            color *= light.ground.lerp(light.sky, 0.5 + 0.5 * normal.y) + direct;
        }
        for (object, posed) in self.world.objects.iter().zip(&self.posed) {
            if let Material::Pane(_) = object.material
                && let Some(hit) = posed.pick(Mat4::IDENTITY, ray)
                && hit.distance < surface.distance
            {
                let (from, to, radius) = self.marks.stroke;
                let along =
                    ((hit.point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                let wiped = hit.point.distance(from.lerp(to, along)) < radius;
                return if wiped {
                    (Seen::Wiped, color)
                } else {
                    (Seen::Mist, color.lerp(object.color, 0.8))
                };
            }
        }
        (seen, color)
    }

    fn nearest(&self, ray: Ray) -> Option<Surface> {
        let (panel, panel_hit) = (&self.world.panels[0], self.panel_hit(ray));
        let mut all = self.surfaces(ray);
        all.retain(|surface| match panel_hit {
            Some((distance, margin)) if surface.distance > distance => {
                surface.is_content && margin > panel.border.width
            }
            _ => !surface.is_content || self.is_in_front(ray.at(surface.distance)),
        });
        for surface in all.iter_mut().filter(|surface| surface.is_content) {
            surface.seen = match surface.seen {
                Seen::Outline if panel_hit.is_none() => Seen::BurstOutline,
                Seen::Solid if !self.is_in_front(ray.at(surface.distance)) => Seen::Framed,
                seen => seen,
            };
        }
        let paper = panel_hit.map(|(_, margin)| {
            let border =
                (margin <= panel.border.width).then_some((Seen::Border, panel.border.color));
            let (seen, color) = border.unwrap_or((Seen::Fill, panel.fill.color));
            Surface { distance: f32::MAX, seen, color, normal: None, is_content: true }
        });
        all.into_iter().chain(paper).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn is_shadowed(&self, point: Vec3) -> bool {
        let to_sun = self.world.light.to_sun;
        let ray = Ray { origin: point + 20.0 * to_sun, direction: -to_sun };
        let casts = |surface: &Surface| {
            surface.distance < 20.0
                && (!surface.is_content || self.is_in_front(ray.at(surface.distance)))
        };
        self.panel_hit(ray).is_some_and(|(distance, _)| distance < 20.0)
            || self.surfaces(ray).iter().any(casts)
    }

    /// The panel faces +Z.
    fn is_in_front(&self, point: Vec3) -> bool {
        point.z > self.world.panels[0].corners[0].z
    }

    /// The distance at which a ray meets the panel, and that point's distance from its outline.
    fn panel_hit(&self, ray: Ray) -> Option<(f32, f32)> {
        let corners = &self.world.panels[0].corners;
        let distance = (corners[0].z - ray.origin.z) / ray.direction.z;
        let inside = |(&a, &b): (&Vec3, &Vec3)| (b - a).normalize().cross(ray.at(distance) - a).z;
        let margin =
            corners.iter().zip(corners.iter().cycle().skip(1)).map(inside).fold(f32::MAX, f32::min);
        (margin >= 0.0).then_some((distance, margin))
    }

    /// Every opaque surface and cap along a ray, whatever the panel does to it.
    fn surfaces(&self, ray: Ray) -> Vec<Surface> {
        let mut all = Vec::new();
        for (object, posed) in self.world.objects.iter().zip(&self.posed) {
            let entry = object.cut.as_ref().and_then(|cut| entry(cut, ray));
            let mut beyond = 0;
            posed.for_each_hit(Mat4::IDENTITY, ray, |hit| {
                beyond += usize::from(entry.is_some_and(|(distance, ..)| hit.distance > distance));
                if object.cut.as_ref().is_none_or(|cut| keeps(cut, hit.point)) {
                    all.extend(self.surface(object, posed, hit));
                }
            });
            if let Some((distance, normal, seen)) = entry.filter(|_| beyond % 2 == 1) {
                let color = object.cut.as_ref().unwrap().cap.as_ref().unwrap().color;
                let is_content = object.panel.is_some();
                all.push(Surface { distance, seen, color, normal: Some(normal), is_content });
            }
        }
        all
    }

    fn surface(&self, object: &Object, posed: &Geometry, hit: Hit) -> Option<Surface> {
        let corners = posed.triangles()[hit.triangle as usize].map(|vertex| vertex as usize);
        let at = |values: &[Vec3]| {
            (0..3).map(|i| values[corners[i]] * hit.barycentrics[i]).sum::<Vec3>()
        };
        let (center, radius, ink) = self.marks.splat;
        let is_inked = at(object.mesh.geometry.positions()).distance(center) < radius;
        let (seen, color) = match object.material {
            Material::Outline(_) if !hit.front => (Seen::Outline, object.color),
            Material::Outline(_) | Material::Pane(_) => return None,
            Material::Inked(_) if is_inked => (Seen::Ink, ink),
            Material::Inked(_) | Material::Solid => (Seen::Solid, object.color),
            Material::Crystal(_) => (Seen::Crystal, object.color),
        };
        let normal = at(posed.normals()).normalize() * if hit.front { 1.0 } else { -1.0 };
        let normal = (seen != Seen::Outline).then_some(normal);
        Some(Surface {
            distance: hit.distance,
            seen,
            color,
            normal,
            is_content: object.panel.is_some(),
        })
    }
}

fn keeps(cut: &Cut, point: Vec3) -> bool {
    match &cut.cutter {
        Cutter::Planes { planes, .. } => planes[0].normal.dot(point - planes[0].point) >= 0.0,
        Cutter::Sphere { center, radius } => point.distance(*center) >= *radius,
        other => unreachable!("the world has no {other:?}"),
    }
}

/// Where a ray passes into what a cut keeps, with the normal and the kind of a cap there.
fn entry(cut: &Cut, ray: Ray) -> Option<(f32, Vec3, Seen)> {
    match &cut.cutter {
        Cutter::Planes { planes, .. } => {
            let (point, normal) = (planes[0].point, planes[0].normal.normalize());
            let distance = normal.dot(point - ray.origin) / normal.dot(ray.direction);
            (normal.dot(ray.direction) > 0.0).then_some((distance, -normal, Seen::FlatCap))
        }
        &Cutter::Sphere { center, radius } => {
            let along = (center - ray.origin).dot(ray.direction);
            let room = radius * radius - ray.at(along).distance_squared(center);
            let distance = along + room.sqrt();
            (room > 0.0).then(|| (distance, (center - ray.at(distance)) / radius, Seen::CurvedCap))
        }
        other => unreachable!("the world has no {other:?}"),
    }
}

fn posed(object: &Object) -> Geometry {
    let rest = &object.mesh.geometry;
    let inflation = if let Material::Outline(width) = object.material { width } else { 0.0 };
    let (positions, normals) = (rest.positions().iter().zip(rest.normals()))
        .map(|(&position, &normal)| {
            let along =
                (BONES - 1) as f32 * (position.y - rest.bounds().min.y) / rest.bounds().size().y;
            let weighted =
                |bone: usize| object.bones[bone] * (1.0 - (along - bone as f32).abs()).max(0.0);
            let place = object.world_from_object * (0..BONES).map(weighted).sum::<Mat4>();
            let turned = place.inverse().transpose().transform_vector3(normal).normalize();
            ((place * (position + normal * inflation).extend(1.0)).truncate(), turned)
        })
        .unzip();
    Geometry::new(GeometryDesc { positions, normals: Some(normals), ..rest.to_desc() }).unwrap()
}
