//! Splats, and the look of ink.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::Vec3;

use super::arguments::{Descriptions, choice, chosen, given, growing, init, read_or_default, size};
use super::images::{AshfxBitmap, bitmap};
use super::status::AshfxStatus;
use crate::Result;
use crate::ink::{InkStyle, Splat, SplatShape};

/// What a splat's radii are measured from.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxSplatShape {
    /// The center.
    Round,
    /// The line from `from` to the center.
    Stroke,
    /// The plane of `image`, which covers a square of side `2 * outer` around the center.
    Image,
}

/// Whether ink needs a clear line from a splat's center.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxBlocked {
    /// If the splat has a direction.
    IfDirected,
    /// It does.
    Always,
    /// It floods all that it touches.
    Never,
}

choice!(AshfxSplatShape::Image);
choice!(AshfxBlocked::Never);

/// One splash of ink, in the world. Its amount is full within `inner`, and nothing from `outer` on.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxSplat {
    /// Set by `ashfx_splat_init`.
    pub struct_size: u32,
    /// The middle.
    pub center: Vec3,
    /// The radius of full amount.
    pub inner: f32,
    /// The radius of the furthest droplet.
    pub outer: f32,
    /// Its color.
    pub color: Vec3,
    /// Who scores it: below `ASHFX_TEAMS`.
    pub team: u32,
    /// The way that it travels, or zero. With one, surfaces that face away stay clean.
    pub direction: Vec3,
    /// Whether surfaces stop it.
    pub blocked: MaybeUninit<AshfxBlocked>,
    /// How far past its edge ink runs down, as time passes.
    pub drip: f32,
    /// Whether it takes ink away instead.
    pub erase: vk::Bool32,
    /// Its form.
    pub shape: MaybeUninit<AshfxSplatShape>,
    /// For a stroke: the other end.
    pub from: Vec3,
    /// For an image: the amount, of which 255 is full.
    pub image: *const AshfxBitmap,
    /// For an image: points at whoever sees it unmirrored.
    pub image_normal: Vec3,
    /// For an image: roughly where its top lies.
    pub image_up: Vec3,
}

/// The look of an ink. Its noise also decides where ink shows, and so what scores.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxInkStyle {
    /// Set by `ashfx_ink_style_init`.
    pub struct_size: u32,
    /// How ragged edges are, from 0 to 1.
    pub noise: f32,
    /// The size of the noise's lobes, or 0 for one that suits the mesh.
    pub grain: f32,
    /// There is ink where the amount minus the noise is at least this. Above 0 and below 1.
    pub threshold: f32,
    /// Between this and `threshold` there are droplets. Above 0.
    pub droplet_threshold: f32,
    /// How much of the surface shows through at the very edge, from 0 to 1.
    pub band: f32,
    /// How much the noise and the rim darken the color, from 0 to 1.
    pub mottling: f32,
    /// From 0, a mirror, to 1, matte.
    pub roughness: f32,
    /// The slope of the raised edge, as rise over run.
    pub relief: f32,
    /// The amount that all ink loses each second.
    pub fade: f32,
}

growing!(AshfxSplat, AshfxInkStyle);

impl Default for AshfxSplat {
    fn default() -> Self {
        let Splat { center, inner, outer, color, team, drip, erase, .. } = Splat::default();
        Self {
            struct_size: size::<Self>(),
            center,
            inner,
            outer,
            color,
            team: team.into(),
            direction: Vec3::ZERO,
            blocked: MaybeUninit::new(AshfxBlocked::IfDirected),
            drip,
            erase: erase.into(),
            shape: MaybeUninit::new(AshfxSplatShape::Round),
            from: Vec3::ZERO,
            image: ptr::null(),
            image_normal: Vec3::Z,
            image_up: Vec3::Y,
        }
    }
}

impl AshfxSplat {
    unsafe fn convert(&self) -> Result<Splat> {
        let Self { center, inner, outer, color, direction, drip, .. } = *self;
        Ok(Splat {
            center,
            inner,
            outer,
            color,
            team: self.team.try_into().unwrap_or(u8::MAX),
            direction: (direction != Vec3::ZERO).then_some(direction),
            blocked: match chosen(self.blocked)? {
                AshfxBlocked::IfDirected => None,
                blocked => Some(blocked == AshfxBlocked::Always),
            },
            drip,
            shape: match chosen(self.shape)? {
                AshfxSplatShape::Round => SplatShape::Round,
                AshfxSplatShape::Stroke => SplatShape::Stroke { from: self.from },
                AshfxSplatShape::Image => SplatShape::Image {
                    bitmap: given(bitmap(self.image), "the splat's image")?,
                    normal: self.image_normal,
                    up: self.image_up,
                },
            },
            erase: self.erase != 0,
        })
    }
}

pub(super) unsafe fn for_each_splat(
    splats: *const AshfxSplat,
    count: usize,
    mut throw: impl FnMut(&Splat) -> Result<()>,
) -> Result<()> {
    let splats = Descriptions::new(splats, count, "splats")?;
    splats.iter().try_for_each(|splat| throw(&splat?.convert()?))
}

impl Default for AshfxInkStyle {
    fn default() -> Self {
        let style = InkStyle::default();
        Self {
            struct_size: size::<Self>(),
            noise: style.noise,
            grain: style.grain.unwrap_or(0.0),
            threshold: style.threshold,
            droplet_threshold: style.droplet_threshold,
            band: style.band,
            mottling: style.mottling,
            roughness: style.roughness,
            relief: style.relief,
            fade: style.fade,
        }
    }
}

/// Null stands for the default style.
pub(super) unsafe fn read_style(style: *const AshfxInkStyle) -> Result<InkStyle> {
    let style = read_or_default(style)?;
    Ok(InkStyle {
        noise: style.noise,
        grain: (style.grain != 0.0).then_some(style.grain),
        threshold: style.threshold,
        droplet_threshold: style.droplet_threshold,
        band: style.band,
        mottling: style.mottling,
        roughness: style.roughness,
        relief: style.relief,
        fade: style.fade,
    })
}

/// Fills in a small, round, pink splat of team 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_splat_init(splat: *mut AshfxSplat, size: usize) -> AshfxStatus {
    init(splat, size, Default::default())
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_ink_style_init(
    style: *mut AshfxInkStyle,
    size: usize,
) -> AshfxStatus {
    init(style, size, Default::default())
}
