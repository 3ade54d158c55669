//! The space that a brush reaches.

use glam::{Affine3A, DMat3, DVec3, Mat4, Vec3, Vec3A, Vec4};

use super::{Boxes, Bvh};
use crate::Result;
use crate::error::ensure;
use crate::mesh::{Bounds, Pose};

/// A capsule or a cube in the world, as seen from a mesh under any affine transform.
///
/// In brush space its radius is 1, and its axis runs from the origin along +X. Mesh positions are
/// relative to a center of the mesh's own, and the large terms cancel in `f64`, so neither a distant
/// object nor distant vertices cost precision.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BrushVolume {
    pub brush_from_mesh: Affine3A,
    /// The length of the capsule's axis, in radii.
    pub length: f32,
    pub is_cube: bool,
    /// How far past its surface tiles are visited too, in radii.
    pub margin: f32,
}

impl BrushVolume {
    /// The points within `radius` of the line between two world points.
    pub fn capsule(
        world_from_object: Mat4,
        center: Vec3,
        [from, to]: [Vec3; 2],
        radius: f32,
    ) -> Self {
        let linear = DMat3::from_mat4(world_from_object.as_dmat4());
        let line = to.as_dvec3() - from.as_dvec3();
        // Following the object's own axes keeps its boxes tight in brush space.
        let axes = axes(if line == DVec3::ZERO { linear.x_axis } else { line }, linear.y_axis);
        let length = (line.length() / f64::from(radius)) as f32;
        Self { length, ..Self::new(world_from_object, center, axes, from, radius) }
    }

    /// The points within `radius` of a world point, for a query. The radius may be infinite.
    pub fn ball(world_from_object: Mat4, center: Vec3, at: Vec3, radius: f32) -> Self {
        // Distances are measured in radii, so they would all be zero in an infinite ball.
        Self::capsule(world_from_object, center, [at; 2], radius.clamp(0.0, 1e12))
    }

    /// The cube of side `2 * radius` around a world point, with +Z along `normal` and +Y towards `up`.
    pub fn cube(
        world_from_object: Mat4,
        center: Vec3,
        at: Vec3,
        radius: f32,
        [normal, up]: [Vec3; 2],
    ) -> Self {
        let DMat3 { x_axis: z, y_axis: y, .. } = axes(normal.as_dvec3(), up.as_dvec3());
        let axes = DMat3::from_cols(y.cross(z), y, z);
        Self { is_cube: true, ..Self::new(world_from_object, center, axes, at, radius) }
    }

    fn new(world_from_object: Mat4, center: Vec3, axes: DMat3, at: Vec3, radius: f32) -> Self {
        let transform = world_from_object.as_dmat4();
        let brush_from_world = axes.transpose() / f64::from(radius);
        let offset = transform.transform_point3(center.as_dvec3()) - at.as_dvec3();
        let brush_from_mesh = Affine3A::from_mat3_translation(
            (brush_from_world * DMat3::from_mat4(transform)).as_mat3(),
            (brush_from_world * offset).as_vec3(),
        );
        Self { brush_from_mesh, length: 0.0, is_cube: false, margin: 0.0 }
    }

    /// Whether a point of the mesh lies in it.
    pub fn contains(&self, point: Vec3) -> bool {
        let p = self.brush_from_mesh.transform_point3(point);
        let offset = p - Vec3::X * p.x.max(0.0).min(self.length);
        (if self.is_cube { offset.abs().max_element() } else { offset.length() }) <= 1.0
    }

    /// Visits every box of `tree` that it touches, and a few more that lie close.
    pub fn visit(&self, tree: &Bvh, visit: impl FnMut(usize)) {
        if self.is_usable() {
            let (distances, radius) = (self.squared_distances(), self.outer_radius());
            tree.visit(
                |boxes| distances(boxes).cmple(Vec4::splat(radius * radius)).bitmask(),
                visit,
            );
        }
    }

    /// Visits every triangle of a pose that it touches, and a few more that lie close. `center` is the
    /// point that its mesh positions are taken from.
    pub fn visit_posed(&self, pose: &Pose, center: Vec3, visit: impl FnMut(u32, [Vec3; 3])) {
        let touches = |bounds: Bounds| {
            self.touches((bounds.center() - center).into(), (0.5 * bounds.size()).into())
        };
        if self.is_usable() {
            pose.for_each_triangle_where(touches, visit);
        }
    }

    /// Whether it may touch a box of the mesh.
    #[inline]
    pub(super) fn touches(&self, center: Vec3A, half_size: Vec3A) -> bool {
        let half_axis = Vec3A::X * (0.5 * self.length);
        let center = self.brush_from_mesh.transform_point3a(center) - half_axis;
        let gap = (center.abs() - self.brush_from_mesh.matrix3.abs() * half_size - half_axis)
            .max(Vec3A::ZERO);
        let squares = gap * gap;
        let distance2 = if self.is_cube { squares.max_element() } else { squares.element_sum() };
        distance2 <= self.outer_radius() * self.outer_radius()
    }

    /// The radius in brush space, grown by the margin and by a little for rounding.
    fn outer_radius(&self) -> f32 {
        1.001 + self.margin
    }

    /// False for a brush so tiny, beside the mesh or its distance from it, that squaring in `f32` could
    /// overflow. Drivers differ on what follows an overflow, so such a brush paints nothing.
    fn is_usable(&self) -> bool {
        let terms = self.brush_from_mesh.to_cols_array();
        terms.iter().chain([&self.length]).all(|term| term.abs() < 1e18)
    }

    /// Gives the least squared distance from the brush's axis that is possible within each of four
    /// boxes, in radii.
    pub fn squared_distances(&self) -> impl Fn(&Boxes) -> Vec4 + use<> {
        let (half_axis, is_cube) = (Vec3A::X * (0.5 * self.length), self.is_cube);
        let Affine3A { matrix3, translation } = self.brush_from_mesh;
        let rows = [0, 1, 2].map(|axis| matrix3.row(axis).to_array().map(Vec4::splat));
        let offsets = (translation - half_axis).to_array().map(Vec4::splat);
        move |boxes: &Boxes| {
            let (centers, halves) = (boxes.centers, boxes.half_sizes);
            let squared_gap = |axis: usize| {
                let [x, y, z] = rows[axis];
                let center = x * centers[0] + y * centers[1] + z * centers[2] + offsets[axis];
                let half = x.abs() * halves[0] + y.abs() * halves[1] + z.abs() * halves[2];
                let gap = (center.abs() - half - half_axis[axis]).max(Vec4::ZERO);
                gap * gap
            };
            let (x, y, z) = (squared_gap(0), squared_gap(1), squared_gap(2));
            if is_cube { x.max(y).max(z) } else { x + y + z }
        }
    }
}

/// A rotation whose first axis lies along `x`, and whose second leans towards `y` where it can.
fn axes(x: DVec3, y: DVec3) -> DMat3 {
    let x = x.try_normalize().unwrap_or(DVec3::X);
    let z = x.cross(y.normalize_or_zero());
    let z = if z.length() > 1e-6 { z.normalize() } else { x.any_orthonormal_vector() };
    DMat3::from_cols(x, z.cross(x), z)
}

pub(crate) fn check_transform(world_from_object: Mat4) -> Result<()> {
    ensure!(world_from_object.is_finite(), "the object's transform is not finite");
    Ok(())
}
