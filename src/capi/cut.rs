//! Cuts.

use std::mem::{MaybeUninit, take};
use std::ptr;

use ash::vk;
use glam::{Quat, Vec3};

use super::arguments::{array, choice, chosen, first, growing, init, size};
use super::images::{AshfxTexture, texture};
use super::math::AshfxPlane;
use super::status::AshfxStatus;
use crate::Result;
use crate::cut::{Cap, Cut, Cutter, Edge, Hatch, MAX_PLANES, Plane, Remove, Space};

/// The most planes in a cutter.
pub const ASHFX_MAX_PLANES: usize = 6;

/// The shape that cuts.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxCutter {
    /// Removes what lies behind any plane: a section, or a section box.
    AnyPlane,
    /// Removes only what lies behind every plane: a wedge.
    AllPlanes,
    /// Removes the inside of a box.
    Box,
    /// Removes the inside of a sphere.
    Sphere,
}

choice!(AshfxCutter::Sphere);

/// What is removed from an object, and how the section looks. It can change every frame.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxCut {
    /// Set by `ashfx_cut_init`.
    pub struct_size: u32,
    /// The shape that cuts.
    pub cutter: MaybeUninit<AshfxCutter>,
    /// Whether that is in the object's space, and moves with it. By default it is in the world.
    pub in_object_space: vk::Bool32,
    /// How many planes there are.
    pub plane_count: u32,
    /// Each keeps the side that its normal points to.
    pub planes: [AshfxPlane; ASHFX_MAX_PLANES],
    /// The middle of a box or a sphere.
    pub center: Vec3,
    /// The sides of a box.
    pub box_size: Vec3,
    /// The rotation of a box, as a quaternion's x, y, z and w.
    pub box_rotation: [f32; 4],
    /// The radius of a sphere.
    pub radius: f32,
    /// Whether it keeps what the cutter would remove, and removes the rest.
    pub invert: vk::Bool32,
    /// Whether a solid face closes the opening, as by default.
    pub has_cap: vk::Bool32,
    /// The cap's color.
    pub cap_color: Vec3,
    /// For the built-in material: a color for each part of the material, in place of `cap_color`.
    pub part_colors: *const Vec3,
    /// How many of those there are.
    pub part_color_count: usize,
    /// For the built-in material: an image that multiplies the cap's color, or null.
    pub cap_texture: *const AshfxTexture,
    /// The size of one repeat of the cap's UVs.
    pub cap_texture_size: f32,
    /// Whether the cap has the parallel lines of a section drawing.
    pub has_hatch: vk::Bool32,
    /// Their color.
    pub hatch_color: Vec3,
    /// The distance from line to line.
    pub hatch_spacing: f32,
    /// The fraction of that which a line covers.
    pub hatch_weight: f32,
    /// Their slant.
    pub hatch_angle: f32,
    /// Whether an unlit band runs along the cut, and around its cap.
    pub has_edge: vk::Bool32,
    /// Its color.
    pub edge_color: Vec3,
    /// Its width.
    pub edge_width: f32,
    /// From 0, a crisp line, to 1, a glow that fades over the whole width.
    pub edge_glow: f32,
}

growing!(AshfxCut);

impl Default for AshfxCut {
    fn default() -> Self {
        let (cap, hatch, edge) = (Cap::default(), Hatch::default(), Edge::default());
        Self {
            struct_size: size::<Self>(),
            cutter: MaybeUninit::new(AshfxCutter::AnyPlane),
            in_object_space: vk::FALSE,
            plane_count: 1,
            planes: [AshfxPlane { point: Vec3::ZERO, normal: Vec3::NEG_Z }; MAX_PLANES],
            center: Vec3::ZERO,
            box_size: Vec3::ONE,
            box_rotation: Quat::IDENTITY.to_array(),
            radius: 0.5,
            invert: vk::FALSE,
            has_cap: vk::TRUE,
            cap_color: cap.color,
            part_colors: ptr::null(),
            part_color_count: 0,
            cap_texture: ptr::null(),
            cap_texture_size: cap.texture_size,
            has_hatch: vk::FALSE,
            hatch_color: hatch.color,
            hatch_spacing: hatch.spacing,
            hatch_weight: hatch.weight,
            hatch_angle: hatch.angle,
            has_edge: vk::FALSE,
            edge_color: edge.color,
            edge_width: edge.width,
            edge_glow: edge.glow,
        }
    }
}

impl AshfxCut {
    /// Converts it into `cut`, and reuses that one's allocations.
    pub(super) unsafe fn write_to(&self, cut: &mut Cut) -> Result<()> {
        let center = self.center;
        cut.cutter = match chosen(self.cutter)? {
            AshfxCutter::Box => {
                let rotation = Quat::from_array(self.box_rotation);
                Cutter::Box { center, size: self.box_size, rotation }
            }
            AshfxCutter::Sphere => Cutter::Sphere { center, radius: self.radius },
            kind => {
                let mut planes = match &mut cut.cutter {
                    Cutter::Planes { planes, .. } => take(planes),
                    _ => Vec::new(),
                };
                let given = first(&self.planes, self.plane_count, "plane_count")?.iter();
                planes.clear();
                planes.extend(given.map(|&AshfxPlane { point, normal }| Plane { point, normal }));
                let remove = if kind == AshfxCutter::AnyPlane { Remove::Any } else { Remove::All };
                Cutter::Planes { planes, remove }
            }
        };
        cut.space = if self.in_object_space != 0 { Space::Object } else { Space::World };
        cut.invert = self.invert != 0;

        let mut part_colors = cut.cap.take().map(|cap| cap.part_colors).unwrap_or_default();
        part_colors.clear();
        part_colors.extend(array(self.part_colors, self.part_color_count, "part_colors")?);
        cut.cap = (self.has_cap != 0).then(|| Cap {
            color: self.cap_color,
            part_colors,
            texture: texture(self.cap_texture),
            texture_size: self.cap_texture_size,
            hatch: (self.has_hatch != 0).then_some(Hatch {
                color: self.hatch_color,
                spacing: self.hatch_spacing,
                weight: self.hatch_weight,
                angle: self.hatch_angle,
            }),
        });
        let edge = Edge { color: self.edge_color, width: self.edge_width, glow: self.edge_glow };
        cut.edge = (self.has_edge != 0).then_some(edge);
        Ok(())
    }
}

/// Fills in a capped cut that removes everything with z above 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_cut_init(cut: *mut AshfxCut, size: usize) -> AshfxStatus {
    init(cut, size, Default::default())
}
