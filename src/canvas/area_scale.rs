//! How a transform changes the proportions of a surface's area.

use glam::{DMat3, DVec3, Mat3A, Mat4, Vec3, Vec3A};

/// How much a transform scales area, as a function of the normal, up to one overall factor. A cube that is
/// scaled into a wall has two large faces and four small ones, and the score has to weight them accordingly.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct AreaScale(Mat3A);

impl AreaScale {
    /// Rotation and uniform scale.
    pub const EVEN: Self = Self(Mat3A::IDENTITY);
    /// Keeps the rounding in a moving object's transform from counting as a change.
    const TOLERANCE: f32 = 1e-4;

    /// Updates to an object's newest transform, and says whether the proportions have changed. A transform
    /// that leaves no area changes nothing.
    pub fn follow(&mut self, world_from_object: Mat4) -> bool {
        let cofactors = Self::cofactors(world_from_object);
        let square = cofactors.transpose() * cofactors;
        let largest = DVec3::new(square.x_axis.x, square.y_axis.y, square.z_axis.z).max_element();
        let square = Mat3A::from((square / largest).as_mat3());
        if !square.is_finite() || square.abs_diff_eq(self.0, Self::TOLERANCE) {
            return false;
        }
        *self = if square.abs_diff_eq(Self::EVEN.0, Self::TOLERANCE) {
            Self::EVEN
        } else {
            Self(square)
        };
        true
    }

    /// The factor for a unit normal in object space. It is below 2.
    pub fn of(&self, normal: Vec3) -> f32 {
        Vec3A::from(normal).dot(self.0 * Vec3A::from(normal)).max(0.0).sqrt()
    }

    /// What [`AreaScale::of`] is multiplied by to give the whole factor on area, under this transform.
    pub fn overall(world_from_object: Mat4) -> f64 {
        let DMat3 { x_axis, y_axis, z_axis } = Self::cofactors(world_from_object);
        x_axis.length().max(y_axis.length()).max(z_axis.length())
    }

    /// Takes an object's normals to the world, unnormalized. A mirror leaves outsides outside.
    pub fn cofactors(world_from_object: Mat4) -> DMat3 {
        let linear = DMat3::from_mat4(world_from_object.as_dmat4());
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
        let sign = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * sign
    }
}
