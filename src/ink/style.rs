//! How ink looks, and where it shows.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::Result;
use crate::error::{check_fraction, check_non_negative, ensure};

/// The height of the waves on top of the ink at full noise, in grains.
const WAVES: f32 = 0.05;

/// The look of an ink. Its noise also decides where ink shows, and so what covers and what scores.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct InkStyle {
    /// How ragged edges are, from 0 to 1. At 0 edges are clean, with no droplets, band or mottling.
    /// Even at 1, a full amount shows everywhere.
    pub noise: f32,
    /// The size of the noise's lobes. In a level it is in world units, and 12 texels by default. For an
    /// [`Ink`](super::Ink) it is in the mesh's units times [`InkDesc::scale`](super::InkDesc), and by
    /// default 1/24 of the mesh's longest side, but at least 8 texels. Below that, droplets lose their shape.
    pub grain: Option<f32>,
    /// There is ink where the amount minus the noise is at least this. Above 0 and below 1.
    pub threshold: f32,
    /// Between this and `threshold` there are droplets, and below it nothing. Above 0; a value that
    /// is not below `threshold` gives no droplets.
    pub droplet_threshold: f32,
    /// How much of the surface shows through at the very edge of the ink, from 0 to 1.
    pub band: f32,
    /// How much the noise and the rim darken the color, from 0 to 1.
    pub mottling: f32,
    /// From 0 (a mirror) to 1 (matte), as in glTF.
    pub roughness: f32,
    /// The slope of the raised edge, as rise over run. 0 is flat.
    pub relief: f32,
    /// The amount that all of the ink loses each second. A total of 1 leaves exactly nothing.
    pub fade: f32,
}

impl Default for InkStyle {
    fn default() -> Self {
        Self {
            noise: 0.9,
            grain: None,
            threshold: 0.5,
            droplet_threshold: 0.04,
            band: 0.05,
            mottling: 0.12,
            roughness: 0.22,
            relief: 1.2,
            fade: 0.0,
        }
    }
}

/// `AshfxInk` of `ashfx/ink.glsl`, in std140.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct InkParams {
    pub(super) noise_from_mesh: [Vec4; 3],
    pub(super) origin: Vec3,
    pub(super) threshold: f32,
    pub(super) uv_offset: Vec2,
    pub(super) uv_scale: f32,
    pub(super) layer: f32,
    pub(super) last_level: f32,
    pub(super) amplitude: f32,
    pub(super) dip: f32,
    pub(super) band: f32,
    pub(super) mottling: f32,
    pub(super) roughness: f32,
    pub(super) relief: f32,
    pub(super) waves: f32,
}

/// The part of a style that decides where ink shows. See `AshfxInk` for the meanings.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Field {
    pub threshold: f32,
    pub amplitude: f32,
    pub dip: f32,
    pub grain: f32,
}

/// A style that has been checked.
#[derive(Debug, Clone, Copy)]
pub(super) struct CheckedStyle {
    pub style: InkStyle,
    pub default_grain: f32,
    pub field: Field,
    /// All that does not depend on a member.
    pub params: InkParams,
}

impl CheckedStyle {
    pub fn new(style: &InkStyle, default_grain: f32) -> Result<Self> {
        let InkStyle {
            noise, threshold, droplet_threshold, band, mottling, roughness, relief, ..
        } = *style;
        check_fraction("the ink's noise", noise)?;
        check_fraction("the ink's threshold", threshold)?;
        check_fraction("the ink's droplet threshold", droplet_threshold)?;
        check_fraction("the ink's band", band)?;
        check_fraction("the ink's mottling", mottling)?;
        check_fraction("the ink's roughness", roughness)?;
        check_non_negative("the ink's fade", style.fade)?;
        ensure!(threshold > 0.0 && threshold < 1.0, "the ink's threshold is not between 0 and 1");
        ensure!(droplet_threshold > 0.0, "the ink's droplet threshold is zero");
        ensure!(relief.is_finite(), "the ink's relief is not finite");
        let grain = style.grain.unwrap_or(default_grain);
        ensure!(grain.is_finite(), "the ink's grain is not finite");
        ensure!(grain > 0.0 && grain.recip().is_finite(), "the ink's grain is not above zero");
        let amplitude = noise * (1.0 - threshold);
        let dip = noise * (threshold - droplet_threshold).max(0.0);
        let params = InkParams {
            threshold,
            amplitude,
            dip,
            band: noise * band,
            mottling: noise * mottling,
            roughness,
            relief,
            waves: WAVES * noise,
            ..InkParams::zeroed()
        };
        Ok(Self {
            style: *style,
            default_grain,
            field: Field { threshold, amplitude, dip, grain },
            params,
        })
    }
}
