//! A planned view: its draws, and what they read on the device.

use std::ops::Range;

use glam::{Mat4, Vec4};

use super::params::LIST_PAGE;
use super::steps::{Action, ItemDraw};
use super::workspace::Workspace;
use super::{Masks, Phase, Role};
use crate::Result;
use crate::gpu::{Descriptor, Frame, Slice, lock};
use crate::view::Camera;

/// The draws of one view in one frame. Any phase can be recorded any number of times.
pub struct Plan<'a> {
    pub(super) masks: &'a Masks,
    pub(super) frame: &'a Frame,
    pub(super) camera: Camera,
    pub(super) clip_from_world: Mat4,
    pub(super) workspace: Workspace,
    /// The dynamic offset from one draw's parameters to the next.
    pub(super) params_step: u32,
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

impl<'a> Plan<'a> {
    pub(super) fn new(
        masks: &'a Masks,
        frame: &'a Frame,
        camera: Camera,
        mut workspace: Workspace,
    ) -> Result<Self> {
        let Workspace { steps, sets, .. } = &mut workspace;
        let (params, params_step) = frame.upload_uniforms(&steps.params)?;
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
        Ok(Self { masks, frame, camera, clip_from_world, workspace, params_step, vertices })
    }

    /// The camera of the plan's view. Its origin is `ashfx_draw.origin`.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The plane of a panel in relative space, positive in front. What lies behind it is not in the
    /// world, so the world's shadows should not fall on it.
    pub fn panel_plane(&self, panel: usize) -> Option<Vec4> {
        self.workspace.projected_panels.all.get(panel).map(|projected| projected.plane.as_vec4())
    }

    /// The item of each instance of every [`Run`]. Upload it, and a shader finds an instance's item
    /// at `run.first + gl_InstanceIndex`.
    pub fn instances(&self) -> &[u32] {
        &self.workspace.steps.instances
    }

    /// The items that have a plane of their own for `ashfx_clip()`, each with that plane in relative
    /// space. Only those with [`InstanceClipping`](super::MaskSupport::InstanceClipping) can have one;
    /// for any other instance, pass [`Vec4::W`].
    pub fn clip_planes(&self) -> &[(u32, Vec4)] {
        &self.workspace.steps.clip_planes
    }

    /// The runs of some phases, in the order in which [`Plan::record_runs`] asks for them. A host
    /// can write its indirect commands from these before the pass begins.
    pub fn runs(&self, phases: &[Phase]) -> impl Iterator<Item = Run<'_>> {
        let steps = phases.iter().flat_map(|&phase| self.workspace.steps.phase(phase));
        let draws = steps.filter_map(|step| match &step.action {
            Action::Items(draw, instances) => Some(self.runs_of(draw, instances.clone(), true)),
            _ => None,
        });
        draws.flatten()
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

impl Drop for Plan<'_> {
    fn drop(&mut self) {
        lock(&self.masks.idle).push(std::mem::take(&mut self.workspace));
    }
}
