//! Orbiting, panning and zooming, and conversions between points of the window and of the world.

use ashfx::View;
use ashfx::mesh::{Bounds, Ray};
use ashfx::scene::schema::Camera;
use egui::{Pos2, Rect, Vec2};
use glam::{Mat3, Quat, Vec3};

const RADIANS_PER_POINT: f32 = 0.006;
/// A framed box leaves a little room around itself.
const FRAME_MARGIN: f32 = 1.05;
/// An orbit stops this far from the poles, in radians.
const POLE: f32 = 0.02;

/// Turns the camera around its target, so that the scene follows a drag.
pub fn orbit(camera: &mut Camera, drag: Vec2) {
    let (target, up) = (Vec3::from(camera.target), Vec3::from(camera.up).normalize_or(Vec3::Y));
    let offset = Vec3::from(camera.eye) - target;
    let right = up.cross(offset).try_normalize().unwrap_or(Vec3::X);
    let from_pole = offset.angle_between(up);
    let wanted = (from_pole - drag.y * RADIANS_PER_POINT).clamp(POLE, std::f32::consts::PI - POLE);
    let turn = Quat::from_axis_angle(up, -drag.x * RADIANS_PER_POINT)
        * Quat::from_axis_angle(right, wanted - from_pole);
    camera.eye = (target + turn * offset).into();
}

/// Moves the camera sideways, so that its target's surroundings follow a drag.
pub fn pan(camera: &mut Camera, view: &ScreenView, drag: Vec2) {
    let shift = view.across(camera.target.into(), drag);
    for point in [&mut camera.eye, &mut camera.target] {
        *point = (Vec3::from(*point) - shift).into();
    }
}

/// Magnifies the picture, as far as the near plane and single precision allow.
pub fn zoom(camera: &mut Camera, factor: f32) {
    let target = Vec3::from(camera.target);
    let offset = Vec3::from(camera.eye) - target;
    let least = (2.0 * camera.near.abs()).max(target.length() * 1e-5).min(offset.length());
    let zoomed =
        |length: f32, least: f32| (length / factor).clamp(least, (least * 1e6).max(length));
    match &mut camera.height {
        Some(height) => *height = zoomed(*height, (least / 100.0).min(*height)),
        None => camera.eye = (target + offset.normalize() * zoomed(offset.length(), least)).into(),
    }
}

/// Moves the camera, without turning it, so that `bounds` fill a picture of this aspect ratio.
pub fn frame(camera: &mut Camera, bounds: Bounds, aspect: f32) {
    let away = (Vec3::from(camera.eye) - Vec3::from(camera.target)).normalize_or(Vec3::Z);
    let right = Vec3::from(camera.up).cross(away).normalize_or(Vec3::X);
    let axes = Mat3::from_cols(right, away.cross(right), away);
    // The height that the camera's keys have to give for a corner to show, and its way to the eye.
    let growth = (camera.min_aspect / aspect).max(1.0);
    let corners = bounds.corners().map(|corner| {
        let Vec3 { x, y, z } = axes.transpose() * (corner - bounds.center());
        (2.0 * FRAME_MARGIN * y.abs().max(x.abs() / aspect) / growth, z)
    });
    let per_height = 0.5 / (camera.fov.to_radians() / 2.0).tan();
    let needed = corners.map(|(height, z)| z + (height * per_height).max(2.0 * camera.near.abs()));
    let distance = needed.into_iter().fold(0.0, f32::max);
    let height = corners.into_iter().fold(0.0, |most: f32, (height, _)| most.max(height));
    camera.height = camera.height.map(|former| if height > 0.0 { height } else { former });
    (camera.eye, camera.target) =
        ((bounds.center() + away * distance).into(), bounds.center().into());
}

/// A camera's view, laid on a rectangle of the window.
pub struct ScreenView {
    view: View,
    rect: Rect,
}

impl ScreenView {
    pub fn new(camera: &Camera, bounds: Bounds, rect: Rect) -> Option<Self> {
        let [width, height] =
            [rect.width(), rect.height()].map(|side| (side.round() as u32).max(1));
        Some(Self { view: camera.view(ash::vk::Extent2D { width, height }, bounds).ok()?, rect })
    }

    /// The line of sight through a point of the window.
    pub fn ray(&self, at: Pos2) -> Option<Ray> {
        let Vec2 { x, y } = at - self.rect.min;
        self.view.ray(glam::vec2(x, y)).ok()
    }

    /// Where a point shows, unless it is behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.clip(point);
        let ndc = Vec2::new(clip.x, clip.y) / clip.w;
        (clip.w > 0.0 && ndc.length() < 100.0)
            .then(|| self.rect.center() + ndc * self.rect.size() / 2.0)
    }

    /// The length that one point of the window spans there.
    pub fn unit_at(&self, point: Vec3) -> f32 {
        (2.0 * self.clip(point).w / (self.view.clip_from_view.y_axis.y * self.rect.height())).abs()
    }

    /// The move across the line of sight that takes a point along with a drag.
    pub fn across(&self, point: Vec3, drag: Vec2) -> Vec3 {
        let axis = |index| self.view.view_from_world.row(index).truncate();
        (axis(0) * drag.x - axis(1) * drag.y) * self.unit_at(point)
    }

    /// How far a drag takes a point along a unit direction. One that points at the eye would move
    /// without bound, so it moves at a limited rate, and toward the eye for a drag downward.
    pub fn along(&self, point: Vec3, direction: Vec3, drag: Vec2) -> f32 {
        let unit = self.unit_at(point);
        let ends = self.project(point + direction * unit * 10.0).zip(self.project(point));
        let shown = ends.map_or(Vec2::ZERO, |(end, start)| (end - start) / 10.0);
        let toward_eye = self.view.view_from_world.transform_vector3(direction).z.signum();
        let way = if shown.length() > 0.05 { shown.normalized() } else { Vec2::DOWN * toward_eye };
        drag.dot(way) * unit / shown.length().max(0.5)
    }

    fn clip(&self, point: Vec3) -> glam::Vec4 {
        self.view.clip_from_view * (self.view.view_from_world * point.extend(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(camera: &Camera) -> ScreenView {
        let rect = Rect::from_min_size(Pos2::new(30.0, 40.0), Vec2::new(800.0, 600.0));
        ScreenView::new(camera, Bounds::of([Vec3::NEG_ONE, Vec3::ONE]), rect).unwrap()
    }

    #[test]
    fn a_pan_keeps_the_old_target_under_the_pointer() {
        for height in [None, Some(3.0)] {
            let mut camera = Camera { eye: [2.0, 1.0, 4.0], height, ..Camera::default() };
            let before = view(&camera);
            pan(&mut camera, &before, Vec2::new(70.0, -25.0));
            let shown = view(&camera).project(Vec3::ZERO).unwrap();
            assert!(shown.distance(Pos2::new(500.0, 315.0)) < 0.01, "{shown}");
        }
    }

    #[test]
    fn an_orbit_keeps_its_distance_and_stops_short_of_the_pole() {
        let mut camera = Camera::default();
        orbit(&mut camera, Vec2::new(100.0, 10_000.0));
        let eye = Vec3::from(camera.eye);
        assert!((eye.length() - 5.0).abs() < 1e-4);
        assert!((eye.angle_between(Vec3::Y) - POLE).abs() < 1e-3);
    }

    #[test]
    fn zooming_never_reaches_the_target() {
        let mut camera = Camera::default();
        (0..1000).for_each(|_| zoom(&mut camera, 2.0));
        assert!((camera.eye[2] - 2.0 * camera.near).abs() < 1e-5);
    }
}
