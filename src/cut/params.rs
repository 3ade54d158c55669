//! A cut, as `ashfx/cut.glsl` reads it.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, UVec2, Vec2, Vec3, Vec4};

use super::{Cap, Edge, MAX_PLANES, Sphere};
use crate::view::Camera;

/// `AshfxCut`, in std140 layout. All zeros keeps everything.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CutParams {
    pub planes: [Vec4; MAX_PLANES],
    pub screen_planes: [Vec4; MAX_PLANES],
    pub sphere: Vec4,
    pub plane_count: u32,
    pub sphere_side: f32,
    pub complement: u32,
    pub edge_width: f32,
    pub edge_color: Vec3,
    pub edge_glow: f32,
    pub cap_color: Vec3,
    pub hatch_weight: f32,
    pub hatch_color: Vec3,
    pub tile_size: f32,
    pub cap_normal: Vec4,
    pub cap_u: Vec4,
    pub cap_v: Vec4,
    pub hatch_axis: Vec4,
    pub object_rows: [Vec4; 3],
    pub tile_origin: Vec2,
    pub tile_counts: UVec2,
}

impl CutParams {
    /// Keeps the points on the positive side of every plane, or with `complement` all others.
    pub fn planes(camera: &Camera, planes: &[DVec4], complement: bool) -> Self {
        let mut params = Self {
            // As clip distances, the unused planes keep everything.
            planes: [Vec4::W; MAX_PLANES],
            plane_count: planes.len() as u32,
            complement: complement.into(),
            ..Self::zeroed()
        };
        for (index, &plane) in planes.iter().enumerate() {
            params.planes[index] = plane.as_vec4();
            params.screen_planes[index] = camera.screen_plane(plane).as_vec4();
        }
        params
    }

    /// Narrows the intersection to the inside or the outside of a sphere.
    pub fn and_sphere(self, sphere: Sphere, inside: bool) -> Self {
        let sphere_side = if inside { 1.0 } else { -1.0 };
        Self { sphere: sphere.center.extend(sphere.radius).as_vec4(), sphere_side, ..self }
    }

    pub fn with_edge(self, edge: Option<Edge>) -> Self {
        let Some(Edge { color, width, glow }) = edge else { return self };
        Self { edge_color: color, edge_width: width, edge_glow: glow, ..self }
    }

    /// Adds the way from a relative position to the space that a cap reports its points in.
    pub fn with_object(self, relative_from_object: DMat4) -> Self {
        let rows = relative_from_object.inverse_or_zero().transpose();
        Self { object_rows: [0, 1, 2].map(|row| rows.col(row).as_vec4()), ..self }
    }

    /// Adds the look of a cap that faces along the unit `normal`. Its pattern is fixed to `anchor`, and
    /// is upright in the space that has these `axes`.
    pub fn with_cap(self, cap: &Cap, normal: DVec3, anchor: DVec3, axes: DMat3) -> Self {
        let candidates = [axes.y_axis, -axes.z_axis, axes.x_axis].map(DVec3::normalize_or_zero);
        let is_usable = |axis: &DVec3| *axis != DVec3::ZERO && axis.dot(normal).abs() < 0.999;
        let upright = candidates.into_iter().find(is_usable);
        let upright = upright.unwrap_or_else(|| normal.any_orthonormal_vector());
        let right = upright.cross(normal).normalize();
        let up = normal.cross(right);
        let axis = |axis: DVec3, length: f32| {
            (axis.extend(-axis.dot(anchor)) / f64::from(length)).as_vec4()
        };
        let plain = Self {
            cap_color: cap.color,
            cap_normal: normal.as_vec3().extend(0.0),
            cap_u: axis(right, cap.texture_size) + 0.5 * Vec4::W,
            cap_v: axis(-up, cap.texture_size) + 0.5 * Vec4::W,
            ..self
        };
        let Some(hatch) = cap.hatch else { return plain };
        let across = DVec2::from_angle(hatch.angle.into()).perp();
        let hatch_axis = axis(right * across.x + up * across.y, hatch.spacing);
        Self { hatch_color: hatch.color, hatch_weight: hatch.weight, hatch_axis, ..plain }
    }
}
