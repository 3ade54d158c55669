//! A planned view: its draws, and what they read on the device.

use std::ops::Range;

use ash::vk;
use glam::{DMat4, Mat4, Vec4};

use super::masks::PlanMemory;
use super::params::{LIST_PAGE, MaskParams};
use super::planner::Planner;
use super::steps::{Action, ItemDraw, StepList};
use super::{Item, Masks, Phase, Role};
use crate::error::ensure;
use crate::gpu::{Descriptor, Frame, Slice, lock};
use crate::panel::Panel;
use crate::view::Camera;
use crate::{Result, View};

/// The draws of one view in one frame. Any phase can be recorded any number of times.
pub struct Plan<'a> {
    pub(super) masks: &'a Masks,
    pub(super) frame: &'a Frame,
    pub(super) camera: Camera,
    clip_from_world: Mat4,
    memory: PlanMemory,
    /// The dynamic offset from one draw's parameters to the next.
    params_stride: u32,
    pub(super) vertices: Slice,
}

/// Items of one [`batch`](super::Item::batch) that one instanced draw can draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run<'a> {
    /// Which pipeline to use.
    pub role: Role,
    /// The indices of the items, in the order in which to draw them. There is at least one.
    pub items: &'a [u32],
    /// Where `items` starts in [`Plan::instances`].
    pub first: u32,
}

impl Masks {
    /// Plans one view, and uploads what its draws read. It records nothing.
    ///
    /// The plan also serves other passes with the same samples and stencil bits, such as a depth
    /// prepass and the color pass after it: see [`Plan::record_on`].
    pub fn plan<'a, 'i>(
        &'a self,
        frame: &'a Frame,
        view: &View,
        panels: &[Panel],
        items: impl IntoIterator<Item = Item<'i>>,
    ) -> Result<Plan<'a>> {
        let camera = Camera::new(view)?;
        view.check_limits(frame.gpu().limits())?;
        let (projection, target) = (camera.depth_order, self.target.depth);
        ensure!(
            projection == target,
            "the projection's depth is {projection:?}, the target's {target:?}"
        );
        let mut memory = lock(&self.idle).pop().unwrap_or_default();
        memory.planner.plan(&camera, self.rules, panels, items)?;
        Plan::new(self, frame, camera, memory)
    }
}

impl<'a> Plan<'a> {
    fn new(
        masks: &'a Masks,
        frame: &'a Frame,
        camera: Camera,
        mut memory: PlanMemory,
    ) -> Result<Self> {
        let PlanMemory { planner: Planner { steps, .. }, sets } = &mut memory;
        let (params, params_stride) = frame.upload_uniforms(&steps.params)?;
        let (list, page_bytes) = (frame.upload(&steps.list)?, u64::from(LIST_PAGE) * 16);
        sets.clear();
        for start in (0..list.size).step_by(page_bytes as usize) {
            let size = (list.size - start).min(2 * page_bytes);
            let pages = Slice { offset: list.offset + start, size, ..list };
            let descriptors = [params, pages].map(Descriptor::Buffer);
            // SAFETY: the layout is a dynamic uniform buffer and a storage buffer.
            sets.push(unsafe { frame.descriptor_set(&masks.set_layout.0, &descriptors) }?);
        }
        let vertices = frame.upload(&steps.vertices)?;
        let clip_from_world = camera.view.clip_from_world();
        Ok(Self { masks, frame, camera, clip_from_world, memory, params_stride, vertices })
    }

    /// The camera of the plan's view. Its origin is `ashfx_draw.origin`.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The plane of a panel in relative space, positive in front. What lies behind it is not in the
    /// world, so the world's shadows should not fall on it.
    pub fn panel_plane(&self, panel: usize) -> Option<Vec4> {
        self.memory
            .planner
            .projected_panels
            .all
            .get(panel)
            .map(|projected| projected.plane.as_vec4())
    }

    /// The item of each instance of every [`Run`]. Upload it, and a shader finds an instance's item
    /// at `run.first + gl_InstanceIndex`.
    pub fn instances(&self) -> &[u32] {
        &self.steps().instances
    }

    /// The items that have a plane of their own for `ashfx_clip()`, each with that plane in relative
    /// space. Only those with [`InstanceClipping`](super::MaskSupport::InstanceClipping) can have one;
    /// for any other instance, pass [`Vec4::W`].
    pub fn clip_planes(&self) -> &[(u32, Vec4)] {
        &self.steps().clip_planes
    }

    /// The runs of some phases, in the order in which [`Plan::record_runs`] asks for them. A host
    /// can write its indirect commands from these before the pass begins.
    pub fn runs(&self, phases: &[Phase]) -> impl Iterator<Item = Run<'_>> {
        let steps = phases.iter().flat_map(|&phase| self.steps().phase(phase));
        let draws = steps.filter_map(|step| match &step.action {
            Action::Items(draw, instances) => Some(self.runs_of(draw, instances.clone(), true)),
            _ => None,
        });
        draws.flatten()
    }

    pub(super) fn steps(&self) -> &StepList {
        &self.memory.planner.steps
    }

    /// One run, or one for each item if they are not `instanced` or of no batch.
    #[inline]
    pub(super) fn runs_of(
        &self,
        draw: &ItemDraw,
        instances: Range<u32>,
        instanced: bool,
    ) -> impl Iterator<Item = Run<'_>> {
        let length = if instanced && draw.batch.is_some() { instances.len() } else { 1 };
        let role = draw.role;
        instances.step_by(length).map(move |first| Run {
            role,
            items: &self.instances()[first as usize..][..length],
            first,
        })
    }
}

// Look-ups by the index of a draw's parameters.
impl Plan<'_> {
    /// The descriptor set and its dynamic offset.
    pub(super) fn mask_set(&self, params: u32) -> (vk::DescriptorSet, u32) {
        (self.memory.sets[self.params(params).list_page as usize], params * self.params_stride)
    }

    #[inline]
    pub(super) fn clip_from_world_of(&self, params: u32) -> Mat4 {
        let (camera, usual) = (&self.camera, self.clip_from_world);
        if params == 0 || self.params(params).clip_from_relative == camera.clip_from_relative() {
            return usual;
        }
        // Only depth may differ, or the count would not cover the same samples as the surface.
        let shift = DMat4::from_translation(-camera.origin);
        let mut rows = usual.transpose();
        rows.z_axis = (self.params(params).clip_from_relative.as_dmat4() * shift).row(2).as_vec4();
        rows.transpose()
    }

    pub(super) fn has_panel(&self, params: u32) -> bool {
        self.params(params).openings != [0; 2] || self.params(params).occluders != [0; 2]
    }

    fn params(&self, index: u32) -> &MaskParams {
        &self.steps().params[index as usize]
    }
}

impl Drop for Plan<'_> {
    fn drop(&mut self) {
        lock(&self.masks.idle).push(std::mem::take(&mut self.memory));
    }
}
