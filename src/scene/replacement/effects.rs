//! Moves a cutter, splats and strokes from one mesh to the corresponding places on another.
//!
//! Each mesh is summed up by the mean of its surface and its standard deviation along a direction. A
//! point that is one deviation to the left of the mean on one mesh is so on the other too.

use glam::{DVec3, Mat4, Vec3};

use super::placement::Projection;
use super::samples::PlacedMesh;
use crate::Result;
use crate::cut::CutVolume;
use crate::mesh::Ray;
use crate::scene::schema::{Camera, Cut, Mapping, Object, Plane, Remove, Space, Xyz};

/// No deviation counts as less than this fraction of the greatest, so that a flat mesh has a ratio too.
const LEAST_DEVIATION: f32 = 0.01;
/// How many of the visible points nearest to its aim a splat may land on.
const CANDIDATES: usize = 128;

/// The keys of `model`, with the effects that they have from `former` moved onto it.
pub(super) fn retarget(camera: &Camera, former: &PlacedMesh, model: &PlacedMesh) -> Result<Object> {
    let view = Projection::new(*camera)?;
    let map = Correspondence { from: Spread::of(former), to: Spread::of(model), axes: view.axes() };
    let (mut keys, size) = (model.keys.clone(), map.size_ratio());

    let mut kept = None;
    if let Some(cut) = keys.cut.as_mut().filter(|cut| cut.space == Space::World) {
        map.cutter(cut);
        // A cutter that is unusable is reported with its object, when that is made.
        kept = cut.make(None).and_then(|it| CutVolume::new(&it, Mat4::IDENTITY, DVec3::ZERO)).ok();
    }
    let visible = visible_points(&view, model, kept.as_ref());
    let land = |point: &mut Xyz, radius: f32| {
        *point = landing(&visible, map.point(*point), radius, &view).into();
    };

    for splat in keys.ink.iter_mut().flat_map(|ink| &mut ink.splats) {
        (splat.inner, splat.outer) = (splat.inner * size, splat.outer * size);
        let radius = splat.inner.midpoint(splat.outer);
        splat.from.iter_mut().chain([&mut splat.at]).for_each(|point| land(point, radius));
    }
    if let Some(scratch) = &mut keys.scratch {
        // A scratch in a solid shows its back color, and one in an open surface would be a mere hole.
        // There the back color becomes a coat, until a solid takes its place again.
        if let Some(color) = keys.back_color {
            let is_open = |mesh: &PlacedMesh| mesh.geometry.solid().is_empty();
            match (is_open(former), is_open(model)) {
                (false, true) if scratch.coats.is_empty() => scratch.coats.push(color),
                (true, false) if scratch.coats == [color] => scratch.coats.clear(),
                _ => {}
            }
        }
        for stroke in &mut scratch.strokes {
            stroke.radius *= size;
            // A stroke that is cast or projected finds the surface by itself.
            if stroke.direction.is_some() || scratch.mapping == Mapping::Projector {
                stroke.points.iter_mut().for_each(|point| *point = map.point(*point).into());
            } else {
                stroke.points.iter_mut().for_each(|point| land(point, stroke.radius));
            }
        }
    }
    Ok(keys)
}

/// Points of a model that the camera sees first along their lines of sight, and that its cut keeps.
fn visible_points(view: &Projection, model: &PlacedMesh, kept: Option<&CutVolume>) -> Vec<Vec3> {
    let world_from_object = model.world_from_object(0.0);
    let diagonal = model.geometry.bounds().transformed(world_from_object).size().length();
    let first_hit = |point: Vec3| {
        let to_eye = view.to_eye(point);
        let ray = Ray { origin: point + to_eye * diagonal, direction: -to_eye };
        model.geometry.pick(world_from_object, ray).map(|hit| hit.point)
    };
    let is_kept = |point: &Vec3| kept.is_none_or(|kept| kept.keeps(point.as_dvec3()));
    model.surface().into_iter().filter_map(first_hit).filter(is_kept).collect()
}

/// Where a mark of this radius shows best: at one of the `visible` points near the line of sight to `aim`.
fn landing(visible: &[Vec3], aim: Vec3, radius: f32, view: &Projection) -> Vec3 {
    let to_eye = view.to_eye(aim);
    let miss = |point: Vec3| (point - aim).cross(to_eye).length() / radius;
    let mut nearest = visible.to_vec();
    nearest.sort_by(|&a, &b| miss(a).total_cmp(&miss(b)));
    // The very nearest may be on a tip or a rim, where little of the mark would show.
    let merit = |&point: &Vec3| {
        let covered = visible.iter().filter(|other| other.distance(point) <= radius).count();
        (covered as f32 / (1.0 + miss(point).powi(2)), point)
    };
    let best = nearest.iter().take(CANDIDATES).map(merit).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(aim, |(_, point)| point)
}

/// How a surface is spread around its mean, in the world.
struct Spread {
    points: Vec<Vec3>,
    mean: Vec3,
}

impl Spread {
    fn of(mesh: &PlacedMesh) -> Self {
        let points = mesh.surface();
        Self { mean: points.iter().sum::<Vec3>() / points.len() as f32, points }
    }

    fn deviation(&self, direction: Vec3) -> f32 {
        let direction = direction.normalize_or_zero();
        let variance = |point: &Vec3| {
            let offset = *point - self.mean;
            offset.dot(direction).powi(2).max(LEAST_DEVIATION.powi(2) * offset.length_squared())
        };
        (self.points.iter().map(variance).sum::<f32>() / self.points.len() as f32).sqrt()
    }

    /// For each point, by how many deviations all the planes would have to advance to remove it. It is
    /// negative where they do already.
    fn margins(&self, planes: &[Plane], remove: Remove) -> Vec<f32> {
        let scaled = Vec::from_iter(planes.iter().map(|plane| {
            let normal = Vec3::from(plane.normal).normalize_or_zero();
            (Vec3::from(plane.point), normal / self.deviation(normal))
        }));
        let combine = if remove == Remove::All { f32::max } else { f32::min };
        let margin = |point: &Vec3| {
            scaled.iter().map(|&(on_plane, normal)| normal.dot(point - on_plane)).reduce(combine)
        };
        self.points.iter().filter_map(margin).collect()
    }
}

struct Correspondence {
    from: Spread,
    to: Spread,
    /// The camera's right, up and backward.
    axes: [Vec3; 3],
}

impl Correspondence {
    fn ratio(&self, direction: Vec3) -> f32 {
        self.to.deviation(direction) / self.from.deviation(direction)
    }

    /// The ratio of the two meshes' sizes in the picture.
    fn size_ratio(&self) -> f32 {
        (self.ratio(self.axes[0]) * self.ratio(self.axes[1])).sqrt()
    }

    /// The corresponding point across the view. Its depth from the mean stays, so one in front stays in front.
    fn point(&self, point: Xyz) -> Vec3 {
        let ([right, up, _], offset) = (self.axes, Vec3::from(point) - self.from.mean);
        let stretch = |axis: Vec3| axis * offset.dot(axis) * (self.ratio(axis) - 1.0);
        self.to.mean + offset + stretch(right) + stretch(up)
    }

    /// The corresponding point on a plane with this normal.
    fn on_plane(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let normal = normal.normalize_or_zero();
        self.to.mean + normal * normal.dot(point - self.from.mean) * self.ratio(normal)
    }

    fn cutter(&self, cut: &mut Cut) {
        cut.sway = (Vec3::from(cut.sway) * self.ratio(cut.sway.into())).into();
        if let Some(axis) = cut.axis.map(|axis| Vec3::AXES[axis as usize]) {
            cut.at = self.on_plane(axis * cut.at, axis).dot(axis);
        }
        if let Some(it) = &mut cut.r#box {
            it.center = self.point(it.center).into();
            it.size = it.size.map(|side| side * self.size_ratio());
        }
        if let Some(it) = &mut cut.sphere {
            (it.center, it.radius) = (self.point(it.center).into(), it.radius * self.size_ratio());
        }

        let before = self.from.margins(&cut.planes, cut.remove);
        for plane in &mut cut.planes {
            plane.point = self.on_plane(plane.point.into(), plane.normal.into()).into();
        }
        // A wedge could lie in a gap of the new mesh, so the planes advance until they remove as much of it.
        let mut after = self.to.margins(&cut.planes, cut.remove);
        after.sort_unstable_by(f32::total_cmp);
        let removed = before.iter().filter(|&&margin| margin < 0.0).count();
        let Some(&advance) = after.get(removed).or(after.last()) else { return };
        for plane in &mut cut.planes {
            let normal = Vec3::from(plane.normal).normalize_or_zero();
            let step = normal * self.to.deviation(normal) * advance;
            plane.point = (Vec3::from(plane.point) + step).into();
        }
    }
}
