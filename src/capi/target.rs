//! The host's passes and cameras.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk::{self, Handle};
use glam::{Mat4, Vec2};

use super::arguments::{array, choice, chosen, give, growing, init, read, size};
use super::math::{AshfxMat4, AshfxRay};
use super::status::AshfxStatus;
use crate::error::ensure;
use crate::gpu::{DepthOrder, Encoding, Pass, Target};
use crate::mask::Mode;
use crate::{Result, View};

/// What a pass is for, and when its world is drawn.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxMode {
    /// The world may be in the depth buffer before the panels are drawn.
    WorldFirst,
    /// Depth is clear, and the world follows the panels. This saves two passes over each panel.
    PanelsFirst,
    /// A shadow map.
    Shadow,
}

choice!(AshfxMode::Shadow);

/// One of your passes. It has a depth attachment.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxTarget {
    /// Set by `ashfx_target_init`.
    pub struct_size: u32,
    /// What it is for.
    pub mode: MaybeUninit<AshfxMode>,
    /// The render pass, which outlives what is made for it. Null stands for dynamic rendering.
    pub render_pass: vk::RenderPass,
    /// With a render pass: the index of the subpass.
    pub subpass: u32,
    /// How many color attachments there are; 1 by default.
    pub color_attachment_count: u32,
    /// With dynamic rendering: the format of each.
    pub color_formats: *const vk::Format,
    /// With dynamic rendering: the format of the depth attachment.
    pub depth_format: vk::Format,
    /// With dynamic rendering: that of the stencil attachment, if there is one.
    pub stencil_format: vk::Format,
    /// The sample count; 1 by default.
    pub samples: vk::SampleCountFlags,
    /// Whether near is at depth 1.
    pub reversed_depth: vk::Bool32,
    /// Whether shaders encode sRGB themselves, for a `_UNORM` format that is displayed as it is.
    pub encode_srgb: vk::Bool32,
    /// The stencil bits that ashfx may use; none by default. They are zero when it starts, and it
    /// leaves them zero. Panels need any one, and caps at least `0x0f`.
    pub stencil_bits: u32,
}

/// One camera in a pass.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxView {
    /// Set by `ashfx_view_init`.
    pub struct_size: u32,
    /// The camera's placement. It looks along -Z.
    pub view_from_world: AshfxMat4,
    /// Any perspective or orthographic projection to Vulkan's clip space.
    pub clip_from_view: AshfxMat4,
    /// The viewport. Its height may be negative, and its depths are 0 and 1 by default.
    pub viewport: vk::Viewport,
    /// The scissor, within the render area.
    pub scissor: vk::Rect2D,
}

growing!(AshfxTarget, AshfxView);

impl Default for AshfxTarget {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            mode: MaybeUninit::new(AshfxMode::WorldFirst),
            render_pass: vk::RenderPass::null(),
            subpass: 0,
            color_attachment_count: 1,
            color_formats: ptr::null(),
            depth_format: vk::Format::UNDEFINED,
            stencil_format: vk::Format::UNDEFINED,
            samples: vk::SampleCountFlags::TYPE_1,
            reversed_depth: vk::FALSE,
            encode_srgb: vk::FALSE,
            stencil_bits: 0,
        }
    }
}

impl Default for AshfxView {
    fn default() -> Self {
        View::new(Mat4::IDENTITY, Mat4::IDENTITY, vk::Extent2D::default()).into()
    }
}

impl From<View> for AshfxView {
    fn from(view: View) -> Self {
        Self {
            struct_size: size::<Self>(),
            view_from_world: view.view_from_world.into(),
            clip_from_view: view.clip_from_view.into(),
            viewport: view.viewport,
            scissor: view.scissor,
        }
    }
}

pub(super) fn depth_order(reversed: vk::Bool32) -> DepthOrder {
    if reversed != 0 { DepthOrder::Reversed } else { DepthOrder::Normal }
}

pub(super) unsafe fn read_target(target: *const AshfxTarget) -> Result<(Target, Mode)> {
    let target = read(target)?;
    let AshfxTarget { render_pass, subpass, depth_format, stencil_format, .. } = target;
    let color_attachments = target.color_attachment_count;
    ensure!(color_attachments <= 32, "no pass has {color_attachments} color attachments");
    ensure!(target.stencil_bits <= 0xff, "stencil_bits is past 0xff");
    let pass = if render_pass.is_null() {
        let has_depth = depth_format != vk::Format::UNDEFINED;
        ensure!(has_depth, "the target has neither a render pass nor a depth format");
        let formats = array(target.color_formats, color_attachments as usize, "color_formats")?;
        Pass::Dynamic { color_formats: formats.into(), depth_format, stencil_format }
    } else {
        Pass::RenderPass { render_pass, subpass, color_attachments }
    };
    let mode = match chosen(target.mode)? {
        AshfxMode::WorldFirst => Mode::WorldFirst,
        AshfxMode::PanelsFirst => Mode::PanelsFirst,
        AshfxMode::Shadow => Mode::Shadow,
    };
    let target = Target {
        pass,
        samples: target.samples,
        depth: depth_order(target.reversed_depth),
        encoding: if target.encode_srgb != 0 { Encoding::Srgb } else { Encoding::Linear },
        stencil_bits: target.stencil_bits as u8,
    };
    Ok((target, mode))
}

pub(super) unsafe fn read_view(view: *const AshfxView) -> Result<View> {
    let AshfxView { view_from_world, clip_from_view, viewport, scissor, .. } = read(view)?;
    let (view_from_world, clip_from_view) = (view_from_world.into(), clip_from_view.into());
    Ok(View { view_from_world, clip_from_view, viewport, scissor })
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_target_init(target: *mut AshfxTarget, size: usize) -> AshfxStatus {
    init(target, size, Default::default())
}

/// Fills in the defaults. Then set both matrices, and the size of the viewport and of the scissor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_view_init(view: *mut AshfxView, size: usize) -> AshfxStatus {
    init(view, size, Default::default())
}

/// The line of sight through a point of the target, in pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_view_ray(
    view: *const AshfxView,
    pixel: Vec2,
    ray: Option<&mut MaybeUninit<AshfxRay>>,
) -> AshfxStatus {
    give(ray, || {
        let ray = read_view(view)?.ray(pixel)?;
        Ok(AshfxRay { origin: ray.origin, direction: ray.direction })
    })
}
