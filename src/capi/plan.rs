//! For your own material: a view's draws, as an array of records.

use ash::vk;
use glam::Vec3;

use super::arguments::{Descriptions, fill, given, growing};
use super::frame::AshfxFrame;
use super::masks::{AshfxMasks, AshfxRole};
use super::math::{ASHFX_NONE, AshfxMat4, AshfxRange};
use super::pick::{AshfxSubject, subject_and_index};
use super::scene::{AshfxScene, SceneMemory};
use super::status::AshfxStatus;
use super::target::{AshfxView, read_view};
use crate::Result;
use crate::gpu::lock;
use crate::mask::listing::{ListedStep, Work};
use crate::mask::{Masks, Phase, Plan};

/// A part of a frame, as a bit. Do work of your own between phases, or record them in several passes.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxPhase {
    /// Opaque items that are in no panel, and the backs of panels.
    World = 0x01,
    /// Clears the world's depth from inside the panels. A pass after a depth prepass skips it.
    Open = 0x02,
    /// Fills, at the far plane.
    Fill = 0x04,
    /// Opaque content, at its true depth.
    Content = 0x08,
    /// Blended content, where it is seen through its panel.
    BlendedContent = 0x10,
    /// Borders.
    Border = 0x20,
    /// Each panel's own depth, which hides what is drawn behind it later.
    Seal = 0x40,
    /// All other blended items.
    Blended = 0x80,
}

/// Every phase's bit.
pub const ASHFX_ALL_PHASES: u32 = 0xff;

impl From<Phase> for AshfxPhase {
    fn from(phase: Phase) -> Self {
        match phase {
            Phase::World => Self::World,
            Phase::Open => Self::Open,
            Phase::Fill => Self::Fill,
            Phase::Content => Self::Content,
            Phase::BlendedContent => Self::BlendedContent,
            Phase::Border => Self::Border,
            Phase::Seal => Self::Seal,
            Phase::Blended => Self::Blended,
        }
    }
}

/// One step of a plan. To record it: set `scissor`; bind `pipeline`, or if that is null yours for
/// `role`; bind any `mask_set`; then draw its `instances`, or if there are none its `vertices`.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxStep {
    /// The part of the frame that it belongs to.
    pub phase: AshfxPhase,
    /// What it is for.
    pub role: AshfxRole,
    /// The scissor.
    pub scissor: vk::Rect2D,
    /// For `ASHFX_ROLE_STENCIL`: ashfx's own pipeline, which reads no descriptor. Otherwise null.
    pub pipeline: vk::Pipeline,
    /// The set to bind at `ASHFX_MASK_SET`, or null if the role reads none.
    pub mask_set: vk::DescriptorSet,
    /// Its one dynamic offset.
    pub mask_offset: u32,
    /// The items to draw, in order: a range of the plan's `instances`.
    pub instances: AshfxRange,
    /// The arguments of one `vkCmdDraw`, with the plan's `vertex_buffer` at binding 0.
    pub vertices: AshfxRange,
    /// What is drawn.
    pub subject: AshfxSubject,
    /// The index of the first item, or of the panel, or `ASHFX_NONE`.
    pub index: u32,
    /// Whether the items are of one batch, so that one instanced draw can draw them.
    pub is_batch: vk::Bool32,
    /// Whether back faces of a closed mesh can be seen, so that they should not be culled.
    pub exposes_inside: vk::Bool32,
    /// The value of `ASHFX_HAS_PANEL`, if you specialize your shaders.
    pub has_panel: vk::Bool32,
    /// For `ashfx_masks_stencil_pipeline`.
    pub stencil_pass: u32,
    /// The matrix to draw items with. It differs from the view's only in a counting role.
    pub clip_from_world: AshfxMat4,
    /// Zero. Later releases give these a meaning, and keep the size of a step.
    pub reserved: [u32; 7],
}

/// The plane that one item gives to `ashfx_clip()`. All others give (0, 0, 0, 1).
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxClipPlane {
    /// The index of the item.
    pub item: u32,
    /// The plane, for positions relative to the plan's `origin`.
    pub plane: [f32; 4],
}

/// The draws of one view. Its arrays last until `ashfx_frame_end`, and what they name for the frame.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxPlan {
    /// The steps, in the order of a forward renderer. Record all of a phase, or none of it.
    pub steps: *const AshfxStep,
    /// How many there are.
    pub step_count: usize,
    /// Indices of items. Upload them, and an instanced draw finds each instance's item.
    pub instances: *const u32,
    /// How many there are.
    pub instance_count: usize,
    /// The vertices of the steps that draw no items.
    pub vertex_buffer: vk::Buffer,
    /// The offset to bind that at.
    pub vertex_offset: vk::DeviceSize,
    /// Where the camera is, as `ashfx_draw.origin` has it.
    pub origin: Vec3,
    /// Four floats for each panel: its plane, relative to `origin` and positive in front. The world's
    /// shadows should not fall on content behind it.
    pub panel_planes: *const f32,
    /// For items with `ASHFX_SHADERS_INSTANCE_CLIPPING`.
    pub clip_planes: *const AshfxClipPlane,
    /// How many there are.
    pub clip_plane_count: usize,
}

growing!(AshfxPlan);

/// The arrays of an [`AshfxPlan`].
#[derive(Default)]
pub(super) struct PlanMemory {
    steps: Vec<AshfxStep>,
    instances: Vec<u32>,
    panel_planes: Vec<[f32; 4]>,
    clip_planes: Vec<AshfxClipPlane>,
}

impl PlanMemory {
    fn copy(&mut self, masks: &Masks, plan: &Plan<'_>) -> Result<AshfxPlan> {
        self.steps.clear();
        for phase in masks.mode().phases() {
            for listed in plan.list(phase) {
                self.steps.push(step(masks, plan, phase, listed)?);
            }
        }
        plan.instances().clone_into(&mut self.instances);
        self.panel_planes.clear();
        self.panel_planes
            .extend((0..).map_while(|panel| Some(plan.panel_plane(panel)?.to_array())));
        self.clip_planes.clear();
        let clip_planes = plan.clip_planes().iter();
        self.clip_planes
            .extend(clip_planes.map(|&(item, plane)| AshfxClipPlane { item, plane: plane.into() }));
        Ok(AshfxPlan {
            steps: self.steps.as_ptr(),
            step_count: self.steps.len(),
            instances: self.instances.as_ptr(),
            instance_count: self.instances.len(),
            vertex_buffer: plan.vertices().buffer,
            vertex_offset: plan.vertices().offset,
            origin: plan.camera().origin(),
            panel_planes: self.panel_planes.as_ptr().cast(),
            clip_planes: self.clip_planes.as_ptr(),
            clip_plane_count: self.clip_planes.len(),
        })
    }
}

fn step(masks: &Masks, plan: &Plan<'_>, phase: Phase, listed: ListedStep) -> Result<AshfxStep> {
    let (mask_set, mask_offset) = listed.mask.unwrap_or_default();
    let step = AshfxStep {
        phase: phase.into(),
        role: AshfxRole::Stencil,
        scissor: listed.scissor,
        pipeline: vk::Pipeline::null(),
        mask_set,
        mask_offset,
        instances: AshfxRange::default(),
        vertices: AshfxRange::default(),
        subject: AshfxSubject::None,
        index: ASHFX_NONE,
        is_batch: vk::FALSE,
        exposes_inside: vk::FALSE,
        has_panel: listed.has_panel.into(),
        stencil_pass: ASHFX_NONE,
        clip_from_world: listed.clip_from_world.into(),
        reserved: [0; 7],
    };
    Ok(match listed.work {
        Work::Items { role, instances, is_batch, exposes_inside } => AshfxStep {
            role: role.into(),
            subject: AshfxSubject::Item,
            index: plan.instances()[instances.start as usize],
            instances: instances.into(),
            is_batch: is_batch.into(),
            exposes_inside: exposes_inside.into(),
            ..step
        },
        Work::Flat { role, subject, vertices } => {
            let (subject, index) = subject_and_index(subject);
            AshfxStep { role: role.into(), subject, index, vertices: vertices.into(), ..step }
        }
        Work::Stencil { pass, vertices } => {
            let pipeline = masks.stencil_pipeline(pass)?;
            AshfxStep { pipeline, stencil_pass: pass, vertices: vertices.into(), ..step }
        }
    })
}

/// Plans one view of a scene's items, panels and cuts in a prepared frame, and uploads what the steps
/// read. It records nothing. Set the view's viewport before the first step, and your own scissor
/// after the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_masks_plan(
    masks: Option<&AshfxMasks>,
    frame: Option<&AshfxFrame>,
    view: *const AshfxView,
    scene: *const AshfxScene,
    plan: *mut AshfxPlan,
    size: usize,
) -> AshfxStatus {
    fill(plan, size, || {
        let (masks, view) = (&given(masks, "masks")?.masks, read_view(view)?);
        let frame = given(frame, "frame")?;
        SceneMemory::with(Some(frame), scene, |scene, SceneMemory { panels, cuts, .. }| {
            let items = Descriptions::new(scene.items, scene.item_count, "items")?;
            // Each item is converted as the planner comes to it, so none is stored.
            let mut fault = None;
            let converted = items.iter().map_while(|item| {
                item.and_then(|item| item.convert(cuts)).map_err(|error| fault = Some(error)).ok()
            });
            let plan = masks.plan(&frame.frame, &view, panels, converted)?;
            fault.map_or(Ok(()), Err)?;

            let mut memory = lock(&frame.memory).idle_plans.pop().unwrap_or_default();
            let copied = memory.copy(masks, &plan);
            lock(&frame.memory).plans.push(memory);
            copied
        })
    })
}
