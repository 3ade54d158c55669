//! The main light, ambient light and shadows.

use std::mem::MaybeUninit;

use arrayvec::ArrayVec;
use ash::vk::{self, Handle};
use glam::{Mat4, Vec3};

use super::arguments::{fill, first, give, given, growing, init, read, read_or_default, size};
use super::device::{AshfxGpu, gpu_of};
use super::math::{AshfxMat4, words};
use super::status::{AshfxStatus, guard};
use super::target::depth_order;
use crate::Result;
use crate::gpu::check_sampled_layout;
use crate::light::{Ambient, Cascades, Lights, MAX_CASCADES, Shadows};

/// The most cascades of a shadow map.
pub const ASHFX_MAX_CASCADES: usize = 4;

/// The light that falls on a view.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxLights {
    /// Set by `ashfx_lights_init`.
    pub struct_size: u32,
    /// The way that the main light travels.
    pub direction: Vec3,
    /// Its color.
    pub color: Vec3,
    /// Radiance on the orthonormal harmonics of 1, y, z, x, xy, yz, 3zz - 1, zx and xx - yy.
    pub ambient: [Vec3; 9],
    /// A `2D_ARRAY` view of the depth of your shadow map, with a layer for each cascade, or null.
    pub shadow_view: vk::ImageView,
    /// Its layout while it is sampled; `DEPTH_STENCIL_READ_ONLY_OPTIMAL` by default.
    pub shadow_layout: vk::ImageLayout,
    /// How many cascades it has.
    pub cascade_count: u32,
    /// The orthographic `clip_from_world` of each, finest first, for a viewport of positive height.
    pub cascades: [AshfxMat4; ASHFX_MAX_CASCADES],
    /// Whether depth 1 is nearest the light.
    pub shadow_reversed_depth: vk::Bool32,
    /// The distance between the filter's taps, in texels.
    pub shadow_softness: f32,
    /// How far a point is lifted off its surface before the test, in texels.
    pub shadow_bias: f32,
}

/// `AshfxLights` of `ashfx/light.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxLightsParams {
    /// Only the includes read this.
    pub std140: [u32; 100],
}

growing!(AshfxLights, AshfxLightsParams);

impl Default for AshfxLights {
    fn default() -> Self {
        let Lights { direction, color, ambient, .. } = Lights::default();
        let cascades = Cascades::new(&[Mat4::IDENTITY]).expect("the identity is orthographic");
        let shadows = Shadows::new(vk::ImageView::null(), cascades);
        Self {
            struct_size: size::<Self>(),
            direction,
            color,
            ambient: ambient.coefficients,
            shadow_view: shadows.view,
            shadow_layout: shadows.layout,
            cascade_count: 1,
            cascades: [Mat4::IDENTITY.into(); MAX_CASCADES],
            shadow_reversed_depth: vk::FALSE,
            shadow_softness: shadows.softness,
            shadow_bias: shadows.bias,
        }
    }
}

/// Null stands for the default lights.
pub(super) unsafe fn read_lights(lights: *const AshfxLights) -> Result<Lights> {
    let lights = read_or_default(lights)?;
    let mut shadows = None;
    if !lights.shadow_view.is_null() {
        check_sampled_layout("shadow_layout", lights.shadow_layout)?;
        let cascades = first(&lights.cascades, lights.cascade_count, "cascade_count")?.iter();
        let cascades: ArrayVec<Mat4, MAX_CASCADES> = cascades.map(|&each| each.into()).collect();
        shadows = Some(Shadows {
            layout: lights.shadow_layout,
            depth: depth_order(lights.shadow_reversed_depth),
            softness: lights.shadow_softness,
            bias: lights.shadow_bias,
            ..Shadows::new(lights.shadow_view, Cascades::new(&cascades)?)
        });
    }
    let ambient = Ambient { coefficients: lights.ambient };
    Ok(Lights { direction: lights.direction, color: lights.color, ambient, shadows })
}

/// Fills in a white light from the upper left, a cool sky over a warm ground, and no shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_lights_init(lights: *mut AshfxLights, size: usize) -> AshfxStatus {
    init(lights, size, Default::default())
}

/// Sets the ambient light to that under which white shows `sky` when it faces up, `horizon` when it
/// faces sideways and `ground` when it faces down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_lights_set_gradient(
    lights: *mut AshfxLights,
    sky: Vec3,
    horizon: Vec3,
    ground: Vec3,
) -> AshfxStatus {
    guard(|| {
        read(lights)?;
        (*lights).ambient = Ambient::gradient(sky, horizon, ground).coefficients;
        Ok(())
    })
}

/// The shader's parameters, for positions relative to `origin`. Null stands for the default lights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_lights_params(
    lights: *const AshfxLights,
    origin: Vec3,
    params: *mut AshfxLightsParams,
    size: usize,
) -> AshfxStatus {
    fill(params, size, || {
        Ok(AshfxLightsParams { std140: words(read_lights(lights)?.params(origin)?) })
    })
}

/// The shadow map with the sampler that `ashfx_shadow` needs, which lasts as long as the gpu.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_lights_shadow_descriptor(
    gpu: Option<&AshfxGpu>,
    lights: *const AshfxLights,
    descriptor: Option<&mut MaybeUninit<vk::DescriptorImageInfo>>,
) -> AshfxStatus {
    give(descriptor, || {
        given(read_lights(lights)?.shadows, "shadow_view")?.descriptor(gpu_of(gpu)?)
    })
}
