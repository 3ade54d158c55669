//! A splat or a fade, as seen from one mesh.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec4};

use super::{Splat, SplatShape};
use crate::canvas::{BrushVolume, SampledMesh};

const ERASE: u32 = 1 << 30;
const FADE: u32 = 1 << 31;
/// The steepness of a splat whose radii are equal.
const HARD: f32 = 1e6;
/// `BORDER_TEXELS` of `ink/rule.glsl`: the least width over which a border between inks is measured.
pub(super) const BORDER_TEXELS: f32 = 5.0;

/// `PaintOp` of `ink/paint.comp`, in std430. Positions of the mesh are relative to its center.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PaintOp {
    /// The rows of [`BrushVolume::brush_from_mesh`].
    pub brush_from_mesh: [Vec4; 3],
    /// [`BrushVolume::length`].
    pub axis: f32,
    /// The gain in amount per outer radius inward.
    pub steepness: f32,
    /// The gain in amount per texel inward, or 0 if it adds no ink.
    pub slope: f32,
    /// sRGB bytes, the team, and flags. For a fade, the steps to take.
    pub paint: u32,
    pub noise_from_mesh: [Vec4; 3],
    /// From [`Stamps::add`](crate::canvas::Stamps::add), or zero.
    pub stamp: [u32; 2],
    pub padding: [u32; 2],
}

impl PaintOp {
    /// For a checked splat.
    pub fn splat(
        mesh: &SampledMesh,
        world_from_object: Mat4,
        splat: &Splat,
    ) -> (Self, BrushVolume) {
        let (center, at, radius) = (mesh.geometry.bounds().center(), splat.center, splat.outer);
        let mut volume = match splat.shape {
            SplatShape::Image { normal, up, .. } => {
                BrushVolume::cube(world_from_object, center, at, radius, [normal, up])
            }
            _ => BrushVolume::capsule(world_from_object, center, [splat.start(), at], radius),
        };
        let steepness = (radius / (radius - splat.inner)).min(HARD);
        let texel = (mesh.spacing(world_from_object) / radius).min(HARD);
        // An image's slope varies from texel to texel, so it gets the one that needs no flattening.
        let slope = if volume.is_cube { BORDER_TEXELS.recip() } else { steepness * texel };
        if mesh.side > 0 && slope * BORDER_TEXELS > 1.0 {
            // Texels just outside a hard splat store their distance to its border, so they are painted too.
            volume.margin = 0.5 * BORDER_TEXELS * texel;
        }
        let [r, g, b] = splat.color.to_array().map(srgb_byte);
        let op = Self {
            brush_from_mesh: rows(volume.brush_from_mesh),
            axis: volume.length,
            steepness,
            paint: if splat.erase { ERASE } else { u32::from_le_bytes([r, g, b, splat.team]) },
            slope: if splat.erase { 0.0 } else { slope },
            ..Self::zeroed()
        };
        (op, volume)
    }

    /// A fade of no steps changes no paint, but makes the image and the score from it afresh.
    pub fn fade(steps: u8) -> Self {
        Self { paint: FADE | u32::from(steps), ..Self::zeroed() }
    }
}

/// An affine transform as GLSL's `mat3x4`, which a row vector is multiplied by.
pub(super) fn rows(transform: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(transform).row(row))
}

fn srgb_byte(linear: f32) -> u8 {
    let encoded =
        if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}
