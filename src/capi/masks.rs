//! For your own material: the pipelines that a host makes for panels and cuts.

use std::mem::MaybeUninit;
use std::sync::OnceLock;

use ash::vk;

use super::arguments::{choice, chosen, create, destroy, fill, give, given, growing};
use super::device::{AshfxGpu, gpu_of};
use super::math::pointer;
use super::status::AshfxStatus;
use super::target::{AshfxTarget, read_target};
use crate::error::ensure;
use crate::mask::{self, Masks, Role};

/// Plans panels and cuts for your own shaders, in one pass. Threads can share it.
pub struct AshfxMasks {
    pub(super) masks: Masks,
    /// By role.
    depth_stages: [Option<Vec<u32>>; Role::ALL.len()],
}

/// What a step is for. Make a pipeline for each role that your scenes can need.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxRole {
    /// An item that shows whole. Both stages are yours.
    Plain,
    /// Content behind its panel. Both stages are yours.
    Windowed,
    /// The depth of a cut or bursting item with unmodified shaders. Your vertex stage, which declares
    /// `invariant gl_Position`, with the role's `depth_spirv`.
    MaskedDepth,
    /// The color of the same. Both stages are yours.
    Equal,
    /// An item whose fragment stage ends in `ashfx_mask()`.
    Masked,
    /// An item whose vertex stage calls `ashfx_clip()`.
    Clipped,
    /// Counts the surfaces of a capped item. Your vertex stage, with the role's `depth_spirv`.
    Count,
    /// The same, with a vertex stage that calls `ashfx_clip()`, and no fragment stage.
    ClippedCount,
    /// A flat cap. The role's `vertex_spirv`, with your stage that calls `ashfx_cap()`.
    Cap,
    /// A round cap. The same with `ashfx_curved_cap()`, and writing `gl_FragDepth`.
    CurvedCap,
    /// A panel's fill or back. The same with `ashfx_fill()`.
    Fill,
    /// A panel's border. The same with `ashfx_border()`.
    Border,
    /// Work on stencil and depth, with a pipeline that ashfx has made. It is also the number of the
    /// roles above.
    Stencil,
}

choice!(AshfxRole::Stencil);

impl From<Role> for AshfxRole {
    fn from(role: Role) -> Self {
        match role {
            Role::Plain => Self::Plain,
            Role::Windowed => Self::Windowed,
            Role::MaskedDepth => Self::MaskedDepth,
            Role::Equal => Self::Equal,
            Role::Masked => Self::Masked,
            Role::Clipped => Self::Clipped,
            Role::Count => Self::Count,
            Role::ClippedCount => Self::ClippedCount,
            Role::Cap => Self::Cap,
            Role::CurvedCap => Self::CurvedCap,
            Role::Fill => Self::Fill,
            Role::Border => Self::Border,
        }
    }
}

/// The state that a role requires of your pipeline. Viewport and scissor are dynamic. The SPIR-V lasts as long as
/// the masks, and its entry point is `main`.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxRoleState {
    /// A blended item switches depth writes off.
    pub depth_stencil: DepthStencilState,
    /// The same for an opaque color pass whose depth a prepass has written.
    pub depth_stencil_after_prepass: DepthStencilState,
    /// The state of each color attachment. An item that writes color may blend as it likes.
    pub blend: vk::PipelineColorBlendAttachmentState,
    /// Whether culling must be off. Otherwise it is your choice.
    pub is_two_sided: vk::Bool32,
    /// Whether it shades a surface, and so takes a fragment stage of yours in a color pass.
    pub writes_color: vk::Bool32,
    /// The vertex stage of a cap, a fill or a border, and null for the roles that draw items.
    pub vertex_spirv: *const u32,
    /// Its size in bytes.
    pub vertex_spirv_size: usize,
    /// Its one vertex buffer, which holds a triangle list.
    pub vertex_binding: vk::VertexInputBindingDescription,
    /// Its one attribute.
    pub vertex_attribute: vk::VertexInputAttributeDescription,
    /// The fragment stage if the role writes no color, and for any role in a depth prepass or a shadow
    /// map. Null means no fragment stage.
    pub depth_spirv: *const u32,
    /// Its size in bytes.
    pub depth_spirv_size: usize,
}

/// cbindgen:ignore
type DepthStencilState = vk::PipelineDepthStencilStateCreateInfo<'static>;

growing!(AshfxRoleState);

/// The layout of the one descriptor set that your pipeline layout lends to ashfx. It serves every
/// pass, and lasts as long as the gpu.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_mask_set_layout(
    gpu: Option<&AshfxGpu>,
    layout: Option<&mut MaybeUninit<vk::DescriptorSetLayout>>,
) -> AshfxStatus {
    give(layout, || mask::set_layout(gpu_of(gpu)?))
}

/// Makes what ashfx needs to mask in a pass. `mask_set` is the index of that descriptor set in your
/// pipeline layout, which your shaders define as `ASHFX_MASK_SET`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_masks_create(
    gpu: Option<&AshfxGpu>,
    target: *const AshfxTarget,
    mask_set: u32,
    masks: Option<&mut MaybeUninit<*mut AshfxMasks>>,
) -> AshfxStatus {
    create(masks, || {
        let (gpu, (target, mode)) = (gpu_of(gpu)?, read_target(target)?);
        let sets = gpu.limits().max_bound_descriptor_sets;
        ensure!(mask_set < sets, "mask_set is {mask_set}, but the device binds only {sets} sets");
        let masks = Masks::new(gpu, &target, mode)?;
        let depth_stages = Role::ALL.map(|role| masks.depth_stage(role, mask_set));
        Ok(AshfxMasks { masks, depth_stages })
    })
}

/// What a role needs of your pipeline in this pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_masks_role_state(
    masks: Option<&AshfxMasks>,
    role: MaybeUninit<AshfxRole>,
    state: *mut AshfxRoleState,
    size: usize,
) -> AshfxStatus {
    static FLAT_SPIRV: OnceLock<Vec<u32>> = OnceLock::new();
    fill(state, size, || {
        let (masks, index) = (given(masks, "masks")?, chosen(role)? as usize);
        ensure!(index < Role::ALL.len(), "the pipelines of ASHFX_ROLE_STENCIL are ashfx's own");
        let (role, depth) = (Role::ALL[index], masks.depth_stages[index].as_deref());
        let flat = FLAT_SPIRV.get_or_init(|| bytemuck::pod_collect_to_vec(Masks::FLAT_SPIRV));
        let (state, vertex) = (masks.masks.state(role), role.is_flat().then_some(&flat[..]));
        Ok(AshfxRoleState {
            depth_stencil: state.depth_stencil,
            depth_stencil_after_prepass: state.after_prepass().depth_stencil,
            blend: state.blend,
            is_two_sided: state.two_sided.into(),
            writes_color: role.writes_color().into(),
            vertex_spirv: pointer(vertex),
            vertex_spirv_size: vertex.map_or(0, size_of_val),
            vertex_binding: Masks::FLAT_BINDINGS[0],
            vertex_attribute: Masks::FLAT_ATTRIBUTES[0],
            depth_spirv: pointer(depth),
            depth_spirv_size: depth.map_or(0, size_of_val),
        })
    })
}

/// The pipeline for a step of `ASHFX_ROLE_STENCIL`, when you record a plan in another pass than the
/// one that it was made for. Both passes have the same samples, depth buffer and stencil bits.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_masks_stencil_pipeline(
    masks: Option<&AshfxMasks>,
    stencil_pass: u32,
    pipeline: Option<&mut MaybeUninit<vk::Pipeline>>,
) -> AshfxStatus {
    give(pipeline, || given(masks, "masks")?.masks.stencil_pipeline(stencil_pass))
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_masks_destroy(masks: Option<Box<AshfxMasks>>) -> AshfxStatus {
    destroy(masks)
}
