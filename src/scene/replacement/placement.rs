//! Sizes and places a model by how it looks to the camera, so that any shape fills the same picture.

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};

use super::samples::PlacedMesh;
use crate::Result;
use crate::mesh::Bounds;
use crate::panel::PanelPolygon;
use crate::scene::Scene;
use crate::scene::schema::{Anchor, Camera, Mesh, Orbit, Panel, Replacement};

/// A model lies flat if its height is less than this fraction of both its other sides.
const FLAT: f32 = 0.25;
/// A model covers at most this fraction of its rectangle, so that a box looks no larger than a slim figure.
const MOST_COVERED: f32 = 0.42;
/// What it covers is measured on a grid with this many cells along a side.
const GRID: usize = 20;
/// The radius limits this lowest fraction of a model. What is higher may overhang.
const FOOT: f32 = 0.1;
/// Perspective makes size and place depend on each other, so they are refined this many times.
const REFINEMENTS: u32 = 3;
/// A model moves out of its panel by this fraction of its size at a time, and aside by this fraction of
/// half the picture's height. Each takes a limited number of steps.
const STEP: f32 = 1.0 / 24.0;
const MAX_STEPS: u32 = 32;
/// A model bursts out of its panel if this fraction of its points shows outside the polygon.
const BURSTING: f32 = 0.12;
/// What lies behind a panel's plane stays within this fraction of the polygon, clear of its border.
const CLEAR_OF_BORDER: f64 = 0.93;

/// Sets the `fit`, `position` and `rotation` of `model`, which replaces `former` as the object at `index`.
pub(super) fn place(
    (scene, index): (&Scene, usize),
    table: &Replacement,
    former: &PlacedMesh,
    model: &mut PlacedMesh,
) -> Result<()> {
    let tilt = |mesh: &PlacedMesh| {
        let size = mesh.geometry.bounds().size();
        if size.y < FLAT * size.x.min(size.z) { table.tilt } else { 0.0 }
    };
    model.keys.rotation[0] += tilt(model) - tilt(former);

    let Orbit { swing, period, .. } = scene.orbit;
    let views = turning_times(period).map(|time| {
        Projection::new(scene.camera.orbited(&Orbit { speed: 0.0, swing, period }, time))
    });
    let framing = Framing {
        views: views.into_iter().collect::<Result<_>>()?,
        rect: [table.bottom_left.into(), table.top_right.into()],
        radius: table.radius.unwrap_or(f32::INFINITY),
    };
    if model.keys.anchor == Anchor::Base {
        framing.stand(model, lowest(former));
        return Ok(());
    }
    let is_own = |(_, panel): &(usize, &Panel)| {
        panel.pop_out && panel.name.is_some() && panel.name == model.keys.panel
    };
    match scene.shown_panels().find(is_own) {
        Some((number, panel)) => {
            let polygon = PanelPolygon::new(&panel.make(number, None)?)?;
            framing.burst_out(model, &polygon, &neighbors(scene, index)?);
        }
        None => framing.center(model),
    }
    Ok(())
}

/// The time of rest, and those of the two ends of a swing with this period.
fn turning_times(period: f32) -> [f64; 3] {
    [0.0, 0.25, 0.75].map(|fraction| fraction * f64::from(period))
}

fn lowest(mesh: &PlacedMesh) -> f32 {
    mesh.geometry.bounds().transformed(mesh.world_from_object(0.0)).min.y
}

/// The bounds of the primitives that share a panel with the object at `index`.
fn neighbors(scene: &Scene, index: usize) -> Result<Vec<Bounds>> {
    let others = scene.object.iter().enumerate().filter(|&(other, keys)| {
        other != index
            && keys.panel == scene.object[index].panel
            && matches!(keys.mesh, Mesh::Primitive(_))
    });
    let bounds = others.map(|(_, keys)| {
        let bounds = keys.load_model()?.geometry.bounds();
        Ok(bounds.transformed(keys.world_from_object(bounds, 0.0)))
    });
    bounds.collect()
}

/// From the world to a camera's picture, whose middle is 0 and whose top is 1.
pub(super) struct Projection {
    camera: Camera,
    view_from_world: Mat4,
    /// The tangent of half the field of view.
    slope: f32,
}

impl Projection {
    pub fn new(camera: Camera) -> Result<Self> {
        let slope = (camera.fov.to_radians() / 2.0).tan();
        Ok(Self { camera, view_from_world: camera.view_from_world()?, slope })
    }

    /// The world's directions of the picture's right and up, and the one toward the camera.
    pub fn axes(&self) -> [Vec3; 3] {
        [0, 1, 2].map(|row| self.view_from_world.row(row).truncate())
    }

    /// The unit vector from a point along its line of sight to the camera.
    pub fn to_eye(&self, point: Vec3) -> Vec3 {
        let [.., backward] = self.axes();
        let to_eye = (Vec3::from(self.camera.eye) - point).normalize_or(backward);
        if self.camera.height.is_some() { backward } else { to_eye }
    }

    pub fn project(&self, point: Vec3) -> Vec2 {
        let in_view = self.view_from_world.transform_point3(point);
        in_view.xy() / self.half_height(in_view)
    }

    /// Half the picture's height, in world units, at the depth of a point in view space.
    fn half_height(&self, in_view: Vec3) -> f32 {
        let depth = (-in_view.z).max(self.camera.near);
        self.camera.height.map_or(depth * self.slope, |height| height / 2.0)
    }
}

/// The space that a model has to stay within, all through its own motion and the camera's swing.
struct Framing {
    /// The first is the camera at rest.
    views: Vec<Projection>,
    /// The least and the greatest corner.
    rect: [Vec2; 2],
    radius: f32,
}

impl Framing {
    /// Scales a model about its base, which stays on the ground at this height.
    fn stand(&self, model: &mut PlacedMesh, ground: f32) {
        for _ in 0..2 * REFINEMENTS {
            let base = self.views[0].project(Vec3::from(model.keys.position).with_y(ground));
            let [min, max] = self.extent(model);
            let factors =
                [(self.rect[0] - base) / (min - base), (self.rect[1] - base) / (max - base)];
            // A side that the base itself lies beyond cannot be kept, and is passed over.
            let factors = factors.into_iter().flat_map(|it| it.to_array()).filter(|&it| it > 0.0);
            self.scale(model, factors.fold(f32::INFINITY, f32::min));
            model.keys.position[1] += ground - lowest(model);
        }
    }

    /// Scales a model, and moves it across the view to the middle of the rectangle.
    fn center(&self, model: &mut PlacedMesh) {
        for _ in 0..REFINEMENTS {
            let [min, max] = self.extent(model);
            self.scale(model, ((self.rect[1] - self.rect[0]) / (max - min)).min_element());
            let [min, max] = self.extent(model);
            self.shift(model, self.rect[0].midpoint(self.rect[1]) - min.midpoint(max));
        }
    }

    /// Starts with the model halfway through the panel's plane, and draws it out until the plane crops
    /// none of it, and it passes through none of its `neighbors`.
    fn burst_out(&self, model: &mut PlacedMesh, polygon: &PanelPolygon, neighbors: &[Bounds]) {
        let (center, normal) = (polygon.center.as_vec3(), polygon.normal.as_vec3());
        let height = |point: Vec3| (point - center).dot(normal);
        let shows_within = |view: &Projection, point: Vec3, fraction: f64| {
            let to_eye = view.to_eye(point);
            let on_plane = point - to_eye * (height(point) / to_eye.dot(normal));
            polygon.contains(polygon.coordinates(on_plane.as_dvec3()) / fraction)
        };
        let is_clear = |point: Vec3| {
            let is_within = |view| shows_within(view, point, CLEAR_OF_BORDER);
            (height(point) > 0.0 || self.views.iter().all(is_within))
                && !neighbors.iter().any(|bounds| bounds.touches(Bounds::of([point])))
        };
        let is_bursting = |model: &PlacedMesh| {
            let points = model.surface();
            let outside = points.iter().filter(|&&it| !shows_within(&self.views[0], it, 1.0));
            outside.count() as f32 >= BURSTING * points.len() as f32
        };

        let start = Vec3::from(model.keys.position);
        let mut position = start - normal * height(start);
        for _ in 0..MAX_STEPS {
            model.keys.position = position.into();
            self.center(model);
            // A narrow model fits within its panel, so it moves over the left border.
            let room = self.extent(model)[0].x - self.rect[0].x;
            let steps = (room / STEP).clamp(0.0, MAX_STEPS as f32) as u32;
            for _ in 0..steps {
                if is_bursting(model) {
                    break;
                }
                self.shift(model, Vec2::NEG_X * STEP);
            }
            if points_in_motion(model).all(is_clear) {
                break;
            }
            position = Vec3::from(model.keys.position) + normal * (STEP * side(model));
        }
    }

    /// The least and the greatest corner of what the model sweeps in the picture.
    fn extent(&self, model: &PlacedMesh) -> [Vec2; 2] {
        let projected = |point| self.views.iter().map(move |view| view.project(point));
        corners(points_in_motion(model).flat_map(projected))
    }

    /// The fraction of the rectangle's area that the model covers at rest.
    fn covered(&self, model: &PlacedMesh) -> f32 {
        let points = Vec::from_iter(model.points(0.0).map(|point| self.views[0].project(point)));
        let [min, max] = corners(points.iter().copied());
        let mut is_covered = [[false; GRID]; GRID];
        for point in points {
            let cell = (point - min) / (max - min) * GRID as f32;
            let [x, y] = cell.to_array().map(|it| (it as usize).min(GRID - 1));
            is_covered[y][x] = true;
        }
        let cells = is_covered.as_flattened().iter().filter(|&&it| it).count();
        let cell_size = (max - min) / GRID as f32 / (self.rect[1] - self.rect[0]);
        cells as f32 * cell_size.element_product()
    }

    /// Scales a model by a factor, or by less if it would pass the radius or cover too much.
    fn scale(&self, model: &mut PlacedMesh, factor: f32) {
        let Bounds { min, max } = Bounds::of(model.points(0.0));
        let foot = model.points(0.0).filter(|point| point.y <= min.y + FOOT * (max.y - min.y));
        let axis = Vec3::from(model.keys.position).xz();
        let reach = foot.map(|point| point.xz().distance(axis)).fold(0.0, f32::max);
        let most = (self.radius / reach).min((MOST_COVERED / self.covered(model)).sqrt());
        let scaled = side(model) * factor.min(most);
        if scaled.is_normal() {
            model.keys.fit = Some(scaled);
        }
    }

    /// Moves a model by an offset in the picture.
    fn shift(&self, model: &mut PlacedMesh, offset: Vec2) {
        let (position, view) = (Vec3::from(model.keys.position), &self.views[0]);
        let [right, up, _] = view.axes();
        let offset = offset * view.half_height(view.view_from_world.transform_point3(position));
        model.keys.position = (position + right * offset.x + up * offset.y).into();
    }
}

/// The least and the greatest corner of the rectangle around some points.
fn corners(points: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    points.fold([Vec2::MAX, Vec2::MIN], |[min, max], it| [min.min(it), max.max(it)])
}

/// The longest side of a model. Swapping it in has set its `fit`.
fn side(model: &PlacedMesh) -> f32 {
    model.keys.fit.unwrap_or(1.0)
}

/// A model's points at rest, and at both ends of its rocking and swaying.
fn points_in_motion(model: &PlacedMesh) -> impl Iterator<Item = Vec3> {
    turning_times(model.keys.period).into_iter().flat_map(|time| model.points(time))
}
