//! Records the steps of a plan, and asks the host for the draws that are its own.

use std::ops::Range;

use ash::vk;
use glam::Mat4;

use super::role::StencilPass;
use super::screen_polygon::Rect;
use super::steps::{Action, Step, VIEWPORT};
use super::{Item, Masks, Phase, Plan, Role, Run, Subject};
use crate::error::ensure;
use crate::gpu::Frame;
use crate::panel::Panel;
use crate::{Result, View};

/// One draw that the host is asked for.
///
/// The host binds its pipeline for `role`, and calls [`Draw::bind`] if the role
/// [`reads_mask`](Role::reads_mask). For an item it then draws; for a role that
/// [`is_flat`](Role::is_flat), ashfx draws when the host returns.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// Which pipeline to use.
    pub role: Role,
    /// What is drawn. For a run, or for a cap that several items share, it names the first item.
    pub subject: Subject,
    /// Whether the mask opens the item up, so that back faces of a closed mesh can be seen.
    pub exposes_inside: bool,
    /// Whether ashfx has bound a pipeline or vertex buffer 0 of its own since the last draw, or this
    /// is the first. It never changes the host's descriptor sets or push constants.
    pub disturbed: bool,
    /// Whether ashfx has bound a pipeline of its own since the last draw, or this is the first.
    pub pipeline_disturbed: bool,
    /// The items to draw, unless the role is flat. Only [`Plan::record_runs`] gives more than one.
    pub run: Option<Run<'a>>,
    plan: &'a Plan<'a>,
    cmd: vk::CommandBuffer,
    params: u32,
}

impl Masks {
    /// Plans one view, and records every phase in the order of [`Mode::phases`](super::Mode::phases).
    ///
    /// # Safety
    /// As for [`Plan::record`].
    pub unsafe fn draw(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        view: &View,
        panels: &[Panel],
        items: &[Item<'_>],
        mut draw: impl FnMut(&Draw<'_>) -> Result<()>,
    ) -> Result<()> {
        let plan = self.plan(frame, view, panels, items.iter().copied())?;
        // SAFETY: the caller's promise.
        unsafe { plan.record(cmd, &self.mode().phases(), &mut draw) }
    }
}

impl Plan<'_> {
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
        draw: impl FnMut(&Draw<'_>) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { Recorder::new(self, masks, cmd, false, draw)?.record(phases) }
    }

    /// As [`Plan::record_on`], but it calls `draw` once for each [`Run`], which the host
    /// draws as instances.
    ///
    /// # Safety
    /// As for [`Plan::record_on`].
    pub unsafe fn record_runs(
        &self,
        masks: &Masks,
        cmd: vk::CommandBuffer,
        phases: &[Phase],
        draw: impl FnMut(&Draw<'_>) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { Recorder::new(self, masks, cmd, true, draw)?.record(phases) }
    }
}

/// One recording of a plan, and what its steps so far have left in the command buffer.
struct Recorder<'a, F> {
    plan: &'a Plan<'a>,
    masks: &'a Masks,
    cmd: vk::CommandBuffer,
    instanced: bool,
    host_draw: F,
    scissor: Rect,
    /// The pipeline, if it is one of ours.
    own_pipeline: Option<StencilPass>,
    disturbed: bool,
    pipeline_disturbed: bool,
}

// Every `unsafe fn` here has the safety contract of `Plan::record_on`.
impl<'a, F: FnMut(&Draw<'_>) -> Result<()>> Recorder<'a, F> {
    fn new(
        plan: &'a Plan<'a>,
        masks: &'a Masks,
        cmd: vk::CommandBuffer,
        instanced: bool,
        host_draw: F,
    ) -> Result<Self> {
        let buffer =
            |masks: &Masks| (masks.target.samples, masks.target.depth, masks.target.stencil_bits);
        ensure!(buffer(masks) == buffer(plan.masks), "the plan was made for another depth buffer");
        Ok(Self {
            plan,
            masks,
            cmd,
            instanced,
            host_draw,
            scissor: Rect::EMPTY,
            own_pipeline: None,
            disturbed: true,
            pipeline_disturbed: true,
        })
    }

    unsafe fn record(mut self, phases: &[Phase]) -> Result<()> {
        let plan @ Plan { frame, camera, .. } = self.plan;
        let mut steps = phases.iter().flat_map(|&phase| plan.steps().phase(phase));
        // Make the pipelines first, so that a failure cannot leave stencil bits set with no way to clear them.
        for step in steps.clone() {
            if let Action::Stencil(pass, _) = step.action {
                self.masks.pipeline(pass)?;
            }
        }
        // SAFETY: see above; every scissor lies within the view's.
        unsafe {
            frame.gpu().device().cmd_set_viewport(self.cmd, 0, &[camera.view.viewport]);
            let recorded = steps.try_for_each(|step| self.step(step));
            self.set_scissor(Rect::of_view(camera));
            // Steps are left only after an error, which may have come between a mark and its clearing.
            if steps.any(|step| matches!(step.action, Action::Stencil(StencilPass::Clear, _))) {
                self.draw_own(StencilPass::Clear, &VIEWPORT)?;
            }
            recorded
        }
    }

    unsafe fn step(&mut self, step: &'a Step) -> Result<()> {
        let plan = self.plan;
        // SAFETY: see above.
        unsafe {
            self.set_scissor(step.scissor);
            match step.action {
                Action::Items(ref draw, ref instances) => {
                    plan.runs_of(draw, instances.clone(), self.instanced).try_for_each(|run| {
                        let subject = Subject::Item(run.items[0] as usize);
                        self.ask(draw.role, subject, draw.params, draw.exposes_inside, Some(run))
                    })
                }
                Action::Flat { role, subject, params, ref vertices } => {
                    self.ask(role, subject, params, false, None)?;
                    self.draw_vertices(vertices);
                    Ok(())
                }
                Action::Stencil(pass, ref vertices) => self.draw_own(pass, vertices),
            }
        }
    }

    #[inline]
    fn ask(
        &mut self,
        role: Role,
        subject: Subject,
        params: u32,
        exposes_inside: bool,
        run: Option<Run<'_>>,
    ) -> Result<()> {
        self.own_pipeline = None;
        (self.host_draw)(&Draw {
            role,
            subject,
            exposes_inside,
            disturbed: std::mem::take(&mut self.disturbed),
            pipeline_disturbed: std::mem::take(&mut self.pipeline_disturbed),
            run,
            plan: self.plan,
            cmd: self.cmd,
            params,
        })
    }

    unsafe fn set_scissor(&mut self, scissor: Rect) {
        if std::mem::replace(&mut self.scissor, scissor) != scissor {
            // SAFETY: see above.
            unsafe {
                self.plan.frame.gpu().device().cmd_set_scissor(self.cmd, 0, &[scissor.into()])
            };
        }
    }

    unsafe fn draw_own(&mut self, pass: StencilPass, vertices: &Range<u32>) -> Result<()> {
        // SAFETY: see above.
        unsafe {
            if self.own_pipeline.replace(pass) != Some(pass) {
                self.masks.pipeline(pass)?.bind(self.cmd);
                (self.disturbed, self.pipeline_disturbed) = (true, true);
            }
            self.draw_vertices(vertices);
        }
        Ok(())
    }

    unsafe fn draw_vertices(&mut self, vertices: &Range<u32>) {
        if vertices.is_empty() {
            return;
        }
        let (device, all) = (self.plan.frame.gpu().device(), self.plan.vertices);
        // SAFETY: see above.
        unsafe {
            device.cmd_bind_vertex_buffers(self.cmd, 0, &[all.buffer], &[all.offset]);
            device.cmd_draw(self.cmd, vertices.len() as u32, 1, vertices.start, 0);
        }
        self.disturbed = true;
    }
}

impl Draw<'_> {
    /// Binds this draw's mask as the descriptor set `set`.
    ///
    /// # Safety
    /// `layout` has [`set_layout`](super::set_layout) at that index.
    pub unsafe fn bind(&self, layout: vk::PipelineLayout, set: u32) {
        let (device, graphics) = (self.plan.frame.gpu().device(), vk::PipelineBindPoint::GRAPHICS);
        let (mask, offset) = self.plan.mask_set(self.params);
        // SAFETY: the caller's promise; `Plan::record` is recording `cmd`.
        unsafe {
            device.cmd_bind_descriptor_sets(self.cmd, graphics, layout, set, &[mask], &[offset])
        };
    }

    /// The matrix to draw with. It is the view's own, except in a counting role for an item that
    /// reaches past the far plane. A vertex shader has it as `ashfx_draw.clip_from_relative` too.
    #[inline]
    pub fn clip_from_world(&self) -> Mat4 {
        self.plan.clip_from_world_of(self.params)
    }

    /// The value of `ASHFX_HAS_PANEL`, for a host that specializes its shaders.
    pub fn has_panel(&self) -> bool {
        self.plan.has_panel(self.params)
    }
}
