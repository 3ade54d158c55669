//! The `[camera]` and `[orbit]` tables.

use ash::vk;
use glam::camera::rh::{proj::vulkan, view};
use glam::{Mat4, Quat, Vec3};

use super::table::table;
use super::{Xyz, turned, wave};
use crate::error::ensure;
use crate::mesh::Bounds;
use crate::{Result, View};

table! {
    /// A camera, or the projector of a scratch cover.
    #[derive(Copy)]
    pub struct Camera {
        /// Where it is.
        pub eye: Xyz = [0.0, 0.0, 5.0],
        /// What it looks at.
        pub target: Xyz = [0.0; 3],
        /// The way that is up in the picture.
        pub up: Xyz = [0.0, 1.0, 0.0],
        /// The vertical field of view.
        pub fov: f32 = 45.0,
        /// Makes the view orthographic, and this tall.
        pub height: Option<f32> = None,
        /// The distance of the near plane. Nothing is too far to be drawn.
        pub near: f32 = 0.1,
        /// If the picture's aspect ratio is below this, the view grows taller, so that its sides are not cropped.
        pub min_aspect: f32 = 0.0,
    }
}

table! {
    /// The camera's motion around its target, about its `up`.
    #[derive(Copy)]
    pub struct Orbit {
        /// A steady turn, in degrees a second.
        pub speed: f32 = 0.0,
        /// A swing to either side, in degrees.
        pub swing: f32 = 0.0,
        /// The time of one full swing.
        pub period: f32 = 12.0,
    }
}

impl Camera {
    /// The camera after orbiting for a time.
    #[must_use]
    pub fn orbited(self, orbit: &Orbit, time: f64) -> Self {
        let angle = turned(orbit.speed, time) + orbit.swing * wave(time, orbit.period);
        let turn =
            Quat::from_axis_angle(Vec3::from(self.up).normalize_or(Vec3::Y), angle.to_radians());
        let offset = Vec3::from(self.eye) - Vec3::from(self.target);
        Self { eye: (Vec3::from(self.eye) + (turn * offset - offset)).into(), ..self }
    }

    /// The view matrix. If the camera looks along its `up`, then -Z, or else +Y, is up instead.
    pub(in crate::scene) fn view_from_world(&self) -> Result<Mat4> {
        let forward = Vec3::from(self.target).as_dvec3() - Vec3::from(self.eye).as_dvec3();
        let forward = forward.normalize_or_zero().as_vec3();
        let up = Vec3::from(self.up).as_dvec3().normalize_or_zero().as_vec3();
        ensure!(forward != Vec3::ZERO, "`eye` and `target` are the same point");
        ensure!(up != Vec3::ZERO, "`up` is zero");
        let up = [up, Vec3::NEG_Z].into_iter().find(|up| up.cross(forward).length() > 1e-6);
        Ok(view::look_to_mat4(self.eye.into(), forward, up.unwrap_or(Vec3::Y)))
    }

    /// What it sees on a target of this size, with reversed depth. An orthographic view reaches
    /// past `bounds`, and a perspective one has no far plane.
    ///
    /// # Errors
    /// If a key is out of range.
    pub fn view(&self, extent: vk::Extent2D, bounds: Bounds) -> Result<View> {
        let clip_from_view =
            self.clip_from_view(extent.width as f32 / extent.height as f32, bounds)?;
        Ok(View::new(self.view_from_world()?, clip_from_view, extent))
    }

    fn clip_from_view(&self, aspect: f32, bounds: Bounds) -> Result<Mat4> {
        let Self { fov, near, .. } = *self;
        let growth = (self.min_aspect / aspect).max(1.0);
        let Some(height) = self.height else {
            ensure!(fov > 0.0 && fov < 180.0, "`fov` is {fov}, not between 0 and 180");
            ensure!(near > 0.0, "`near` is not above zero");
            let fov = 2.0 * (growth * (fov.to_radians() / 2.0).tan()).atan();
            return Ok(vulkan::perspective_infinite_reverse(fov, aspect, near));
        };
        ensure!(height > 0.0, "`height` is not above zero");
        let farthest = -bounds.transformed(self.view_from_world()?).min.z;
        let depth = 2.0 * (farthest - near).max(height).max(near.abs());
        let (y, x) = (growth * height / 2.0, growth * height / 2.0 * aspect);
        Ok(vulkan::orthographic(-x, x, -y, y, near + depth, near))
    }
}
