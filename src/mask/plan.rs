//! A planned view, and the recording of its draws.

use ash::vk;
use glam::{DMat4, Mat4, Vec4};

use super::params::MaskParams;
use super::planner::Workspace;
use super::polygon::Rect;
use super::role::Chore;
use super::steps::{Action, Step, VIEWPORT};
use super::{Masks, Phase, Role, Subject};
use crate::error::ensure;
use crate::gpu::{Descriptor, Frame, Slice, lock};
use crate::view::Camera;
use crate::{Error, Result};

/// The draws of one view in one frame. Any phase can be recorded any number of times.
pub struct Plan<'a> {
    masks: &'a Masks,
    frame: &'a Frame,
    camera: Camera,
    clip_from_world: Mat4,
    workspace: Workspace,
    set: vk::DescriptorSet,
    params_step: u32,
    vertices: Slice,
}

/// One draw that the host is asked for.
///
/// The host binds its pipeline for `role`, and calls [`Draw::bind`] if the role
/// [`reads_mask`](Role::reads_mask). For an item it then draws; for a role that
/// [`is_flat`](Role::is_flat), ashfx draws when the host returns.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// Which pipeline to use.
    pub role: Role,
    /// What is drawn.
    pub subject: Subject,
    /// Whether the mask opens the item up, so that back faces of a closed mesh can be seen.
    pub exposes_inside: bool,
    /// Whether ashfx has bound a pipeline or vertex buffer 0 of its own since the last draw, or this
    /// is the first. It never changes the host's descriptor sets or push constants.
    pub disturbed: bool,
    plan: &'a Plan<'a>,
    cmd: vk::CommandBuffer,
    params: u32,
}

/// What the steps so far have left in the command buffer.
struct Bound {
    scissor: Rect,
    disturbed: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        masks: &'a Masks,
        frame: &'a Frame,
        camera: Camera,
        workspace: Workspace,
    ) -> Result<Self> {
        let steps = &workspace.steps;
        let (list_bytes, limit) =
            (size_of_val(&*steps.list), frame.gpu().limits().max_storage_buffer_range);
        Error::check_limit("the size of a view's masks", list_bytes as u64, limit.into())?;
        let (params, params_step) = frame.upload_uniforms(&steps.params)?;
        let descriptors = [params, frame.upload(&steps.list)?].map(Descriptor::Buffer);
        // SAFETY: the layout is a dynamic uniform buffer and a storage buffer.
        let set = unsafe { frame.descriptor_set(&masks.set_layout.0, &descriptors) }?;
        let vertices = frame.upload(&steps.vertices)?;
        let clip_from_world = camera.view.clip_from_world();
        Ok(Self { masks, frame, camera, clip_from_world, workspace, set, params_step, vertices })
    }

    /// The camera of the plan's view. Its origin is `ashfx_draw.origin`.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The plane of a panel in relative space, positive in front. What lies behind it is not in the
    /// world, so the world's shadows should not fall on it.
    pub fn panel_plane(&self, panel: usize) -> Option<Vec4> {
        self.workspace.cards.all.get(panel).map(|card| card.plane.as_vec4())
    }

    /// Records some phases, in the order given, and calls `draw` for each draw that is the host's.
    ///
    /// It leaves the view's viewport and scissor set, and the pipeline and vertex buffer 0 changed.
    ///
    /// # Safety
    /// `cmd` belongs to the plan's frame, and is recording inside the pass of the plan's target,
    /// with depth and stencil writable. The view's scissor lies within the render area. `draw` does
    /// what [`Draw`] says, and leaves viewport and scissor alone.
    pub unsafe fn record(
        &self,
        cmd: vk::CommandBuffer,
        phases: &[Phase],
        draw: impl FnMut(&Draw<'_>) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.record_on(self.masks, cmd, phases, draw) }
    }

    /// As [`Plan::record`], in another pass on the same depth buffer, for which `masks` was made.
    ///
    /// # Safety
    /// As for [`Plan::record`], inside the pass of `masks`.
    pub unsafe fn record_on(
        &self,
        masks: &Masks,
        cmd: vk::CommandBuffer,
        phases: &[Phase],
        mut draw: impl FnMut(&Draw<'_>) -> Result<()>,
    ) -> Result<()> {
        let buffer =
            |masks: &Masks| (masks.target.samples, masks.target.depth, masks.target.stencil_bits);
        ensure!(buffer(masks) == buffer(self.masks), "the plan was made for another depth buffer");
        let (device, everywhere) = (self.frame.gpu().device(), Rect::of_view(&self.camera));
        let mut bound = Bound { scissor: everywhere, disturbed: true };
        let mut steps = phases.iter().flat_map(|&phase| self.workspace.steps.phase(phase));
        // SAFETY: the caller's promise; every scissor lies within the view's.
        unsafe {
            device.cmd_set_viewport(cmd, 0, &[self.camera.view.viewport]);
            device.cmd_set_scissor(cmd, 0, &[everywhere.into()]);
            let recorded =
                steps.try_for_each(|step| self.step(masks, cmd, step, &mut bound, &mut draw));
            device.cmd_set_scissor(cmd, 0, &[everywhere.into()]);
            if recorded.is_err() {
                // The host's error may have come between a mark and its clearing.
                let clear = Step {
                    action: Action::Chore(Chore::Clear),
                    vertices: VIEWPORT,
                    scissor: everywhere,
                };
                self.step(
                    masks,
                    cmd,
                    &clear,
                    &mut Bound { scissor: everywhere, ..bound },
                    &mut draw,
                )?;
            }
            recorded
        }
    }

    /// # Safety
    /// As for [`Plan::record_on`].
    unsafe fn step(
        &self,
        masks: &Masks,
        cmd: vk::CommandBuffer,
        step: &Step,
        bound: &mut Bound,
        draw: &mut impl FnMut(&Draw<'_>) -> Result<()>,
    ) -> Result<()> {
        let device = self.frame.gpu().device();
        let mut ask = |role, subject, params, exposes_inside| {
            let disturbed = std::mem::take(&mut bound.disturbed);
            draw(&Draw { role, subject, exposes_inside, disturbed, plan: self, cmd, params })
        };
        // SAFETY: the caller's promise.
        unsafe {
            if std::mem::replace(&mut bound.scissor, step.scissor) != step.scissor {
                device.cmd_set_scissor(cmd, 0, &[step.scissor.into()]);
            }
            match step.action {
                Action::Plain(ref run) => run
                    .clone()
                    .try_for_each(|item| ask(Role::Plain, Subject::Item(item), 0, false))?,
                Action::Draw { role, subject, params, exposes_inside } => {
                    ask(role, subject, params, exposes_inside)?
                }
                Action::Chore(chore) => {
                    masks.chores[chore as usize].bind(cmd);
                    bound.disturbed = true;
                }
            }
            if !step.vertices.is_empty() {
                device.cmd_bind_vertex_buffers(
                    cmd,
                    0,
                    &[self.vertices.buffer],
                    &[self.vertices.offset],
                );
                device.cmd_draw(cmd, step.vertices.len() as u32, 1, step.vertices.start, 0);
                bound.disturbed = true;
            }
        }
        Ok(())
    }
}

impl Drop for Plan<'_> {
    fn drop(&mut self) {
        lock(&self.masks.idle).push(std::mem::take(&mut self.workspace));
    }
}

impl Draw<'_> {
    /// Binds this draw's mask as the descriptor set `set`.
    ///
    /// # Safety
    /// `layout` has [`set_layout`](super::set_layout) at that index.
    pub unsafe fn bind(&self, layout: vk::PipelineLayout, set: u32) {
        let (plan, graphics) = (self.plan, vk::PipelineBindPoint::GRAPHICS);
        let (device, offset) = (plan.frame.gpu().device(), self.params * plan.params_step);
        // SAFETY: the caller's promise; `Plan::record` is recording `cmd`.
        unsafe {
            device.cmd_bind_descriptor_sets(self.cmd, graphics, layout, set, &[plan.set], &[offset])
        };
    }

    /// The matrix to draw with. It is the view's own, except in a counting role for an item that
    /// reaches past the far plane. A vertex shader has it as `ashfx_draw.clip_from_relative` too.
    #[inline]
    pub fn clip_from_world(&self) -> Mat4 {
        let (camera, usual) = (&self.plan.camera, self.plan.clip_from_world);
        if self.params == 0 || self.params().clip_from_relative == camera.clip_from_relative() {
            return usual;
        }
        // Only depth may differ, or the count would not cover the same samples as the surface.
        let shift = DMat4::from_translation(-camera.origin);
        let mut rows = usual.transpose();
        rows.z_axis = (self.params().clip_from_relative.as_dmat4() * shift).row(2).as_vec4();
        rows.transpose()
    }

    /// The value of `ASHFX_HAS_PANEL`, for a host that specializes its shaders.
    pub fn has_panel(&self) -> bool {
        self.params().windows != [0; 2] || self.params().occluders != [0; 2]
    }

    fn params(&self) -> &MaskParams {
        &self.plan.workspace.steps.params[self.params as usize]
    }
}
