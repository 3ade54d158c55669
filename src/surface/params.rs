//! The values that the built-in material's shaders read. `glsl/surface/common.glsl` has their twins.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec3, Vec4};

use super::side_params::SideParams;
use super::{Object, Side};
use crate::Result;
use crate::crystal::{Crystal, CrystalParams, CrystalTables, Stone};
use crate::ink::InkParams;
use crate::light::LightsParams;
use crate::scratch::ScratchParams;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ViewParams {
    pub clip_from_relative: Mat4,
    pub eye: Vec4,
    pub lights: LightsParams,
}

/// One object, or one part of an object whose material has several.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ObjectParams {
    pub relative_from_object: [Vec4; 3],
    pub clip_plane: Vec4,
    pub front: Vec4,
    pub back: Vec4,
    pub roughness: f32,
    pub opacity: f32,
    pub handedness: f32,
    pub padding: f32,
}

/// An object that is shaded as a crystal.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CrystalObjectParams {
    crystal: CrystalParams,
    tables: CrystalTables,
    stone: Stone,
    stone_from_normal: [Vec4; 3],
    eye: Vec4,
    to_light: Vec4,
}

/// What a crystal needs to know of the view, in relative space.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lighting {
    pub origin: Vec3,
    pub eye: Vec4,
    pub to_light: Vec3,
}

impl CrystalObjectParams {
    pub fn new(
        object: &Object<'_>,
        crystal: &Crystal,
        tables: CrystalTables,
        view: &Lighting,
    ) -> Result<Self> {
        let bounds = object.material.crystal_bounds.unwrap_or(object.mesh.geometry().bounds());
        let stone = Stone::new(object.world_from_object, bounds, view.origin)?;
        let eye = view.eye.truncate();
        let eye = if view.eye.w == 0.0 { stone.direction(eye) } else { stone.position(eye) };

        // Cofactors carry normals through any scale. Dividing by the largest keeps them in range.
        let linear = Mat3::from_mat4(object.world_from_object);
        let [x, y, z] = [0, 1, 2].map(|axis| stone.direction(linear.col(axis)).as_dvec3());
        let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
        let largest =
            cofactors.iter().fold(f64::MIN_POSITIVE, |most, c| most.max(c.abs().max_element()));
        Ok(Self {
            crystal: crystal.params()?,
            tables,
            stone,
            stone_from_normal: cofactors.map(|column| (column / largest).as_vec3().extend(0.0)),
            eye: eye.extend(view.eye.w),
            to_light: stone.direction(view.to_light).extend(0.0),
        })
    }

    /// Whether two crystals differ at most in their tint.
    pub fn is_like(&self, other: &Self) -> bool {
        self.crystal.untinted() == other.crystal.untinted() && self.tables == other.tables
    }
}

/// The ink, the cover and the front of all the objects of one draw.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LayerParams {
    ink: InkParams,
    scratch: ScratchParams,
    side: SideParams,
}

impl LayerParams {
    pub fn new(object: &Object<'_>, front: &Side) -> Self {
        Self {
            ink: object.paint().map_or(InkParams::zeroed(), |ink| ink.params()),
            scratch: object.scratch.map_or(ScratchParams::zeroed(), |scratch| scratch.params()),
            side: SideParams::new(front),
        }
    }
}

/// The push constants.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DrawParams {
    pub panel_plane: Vec4,
    pub panel_shade: Vec3,
    pub cap_roughness: f32,
    pub winding: f32,
    pub bands: f32,
    pub halftone: f32,
    pub padding: f32,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::gpu::spirv;

    #[test]
    fn parameters_match_the_shader() {
        let spirv = spirv!("surface/object.frag");
        assert_layout!(
            spirv,
            Block::PushConstants,
            [],
            DrawParams { panel_plane, panel_shade, cap_roughness, winding, bands, halftone }
        );
        assert_layout!(
            spirv,
            Block::Binding(1, 0),
            [],
            ViewParams { clip_from_relative, eye, lights }
        );
        assert_layout!(
            spirv,
            Block::Binding(1, 3),
            [0],
            ObjectParams {
                relative_from_object,
                clip_plane,
                front,
                back,
                roughness,
                opacity,
                handedness
            }
        );
        assert_layout!(
            spirv,
            Block::Binding(1, 4),
            [0],
            CrystalObjectParams { crystal, tables, stone, stone_from_normal, eye, to_light }
        );
        assert_layout!(spirv, Block::Binding(1, 4), [0, 1], CrystalTables { first, second });
        assert_layout!(spirv, Block::Binding(1, 2), [], LayerParams { ink, scratch, side });
    }
}
