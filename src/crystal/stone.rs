//! The space that fixes a crystal's pattern to its object.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4, Vec3, Vec4};

use crate::Result;
use crate::error::ensure;
use crate::mesh::Bounds;

/// `AshfxStone` of `ashfx/facet.glsl`, in std140 layout: a space that moves and turns with an
/// object, and in which its longest side is 1.
///
/// The pattern is thus the same whatever the mesh's units or the object's size, and stretching an
/// object gives it more shards, not longer ones.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Stone {
    axes: [Vec4; 3],
    center: Vec3,
    inverse_size: f32,
}

impl Stone {
    /// The space of a mesh with these `bounds`, for a shader whose positions are relative to
    /// `origin`, as in [`Lights::params`](crate::light::Lights::params).
    ///
    /// # Errors
    /// If a value is not finite.
    pub fn new(world_from_object: Mat4, bounds: Bounds, origin: Vec3) -> Result<Self> {
        let matrix = world_from_object.as_dmat4();
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate());
        let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
        let size = ((max - min) * DVec3::new(x.length(), y.length(), z.length())).max_element();
        let center = (matrix.transform_point3((min + max) / 2.0) - origin.as_dvec3()).as_vec3();
        ensure!(center.is_finite(), "the crystal's transform or bounds are not finite");

        // Gram-Schmidt drops any shear and keeps a mirroring. A flattened object's lost axes are
        // made up from those that are left.
        let right = x.normalize_or(y.cross(z).normalize_or(DVec3::X));
        let spare = z.cross(right).normalize_or(right.any_orthonormal_vector());
        let up = y.reject_from_normalized(right).normalize_or(spare);
        let out = right.cross(up);
        let out = if out.dot(z) < 0.0 { -out } else { out };
        let inverse_size = size.recip() as f32;
        Ok(Self {
            axes: [right, up, out].map(|axis| axis.as_vec3().extend(0.0)),
            center,
            inverse_size: if inverse_size.is_finite() { inverse_size } else { 0.0 },
        })
    }

    /// A direction of the world, in the stone's space.
    pub fn direction(&self, direction: Vec3) -> Vec3 {
        self.axes.map(|axis| axis.truncate().dot(direction)).into()
    }

    /// A position in the stone's space, as `ashfx_stone_position_` gives it.
    pub fn position(&self, position: Vec3) -> Vec3 {
        self.direction((position - self.center) * self.inverse_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::gpu::spirv;

    #[test]
    fn parameters_match_the_shader() {
        assert_layout!(
            spirv!("surface/object.vert"),
            Block::Binding(1, 4),
            [0, 2],
            Stone { axes, center, inverse_size }
        );
    }
}
