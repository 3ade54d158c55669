//! The steps of a plan as plain data, for a host that records all of them itself.

use std::ops::Range;

use ash::vk;
use glam::Mat4;

use super::role::StencilPass;
use super::steps::Action;
use super::{Masks, Phase, Plan, Role, Subject};
use crate::gpu::Slice;
use crate::{Error, Result};

/// One step, with all that it binds.
pub(crate) struct ListedStep {
    pub work: Work,
    pub scissor: vk::Rect2D,
    /// The descriptor set and its dynamic offset, if the role reads them.
    pub mask: Option<(vk::DescriptorSet, u32)>,
    pub clip_from_world: Mat4,
    pub has_panel: bool,
}

/// What a step draws. `instances` is a range of [`Plan::instances`], and `vertices` of [`Plan::vertices`].
pub(crate) enum Work {
    Items { role: Role, instances: Range<u32>, is_batch: bool, exposes_inside: bool },
    Flat { role: Role, subject: Subject, vertices: Range<u32> },
    Stencil { pass: u32, vertices: Range<u32> },
}

impl Plan<'_> {
    /// The vertex buffer of every step that draws no items.
    pub(crate) fn vertices(&self) -> Slice {
        self.vertices
    }

    /// The steps of a phase that draw anything, in order.
    pub(crate) fn list(&self, phase: Phase) -> impl Iterator<Item = ListedStep> {
        self.steps().phase(phase).iter().filter_map(|step| {
            let (work, role, params) = match step.action.clone() {
                Action::Flat { vertices, .. } | Action::Stencil(_, vertices)
                    if vertices.is_empty() =>
                {
                    return None;
                }
                Action::Items(draw, instances) => {
                    let (role, exposes_inside) = (draw.role, draw.exposes_inside);
                    let is_batch = draw.batch.is_some();
                    let work = Work::Items { role, instances, is_batch, exposes_inside };
                    (work, Some(role), draw.params)
                }
                Action::Flat { role, subject, params, vertices } => {
                    (Work::Flat { role, subject, vertices }, Some(role), params)
                }
                Action::Stencil(pass, vertices) => {
                    (Work::Stencil { pass: pass as u32, vertices }, None, 0)
                }
            };
            Some(ListedStep {
                work,
                scissor: step.scissor.into(),
                mask: role.is_some_and(Role::reads_mask).then(|| self.mask_set(params)),
                clip_from_world: self.clip_from_world_of(params),
                has_panel: self.has_panel(params),
            })
        })
    }
}

impl Masks {
    /// The pipeline for the `pass` of a [`Work::Stencil`].
    pub(crate) fn stencil_pipeline(&self, pass: u32) -> Result<vk::Pipeline> {
        let unknown = || Error::Invalid(format!("there is no stencil pass {pass}"));
        let pass = StencilPass::ALL.get(pass as usize).ok_or_else(unknown)?;
        Ok(self.pipeline(*pass)?.raw())
    }
}
