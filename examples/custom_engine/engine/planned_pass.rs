//! A pass that ashfx plans the draws of, with a pipeline for every role that can come up in it.

use std::collections::HashMap;

use anyhow::Result;
use ash::vk;
use ashfx::gpu::{self, Blend, DepthOrder, Encoding, Gpu, Target};
use ashfx::mask::{Masks, Mode, Role};

use super::pipeline::{PipelineDesc, spirv, words};
use super::world::Program;
use super::{LIT, MASK_SET, mesh};
use crate::vulkan::{Pass, Vulkan};

/// What a pass draws.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Depth,
    GBuffer,
    Blended,
}

pub struct PlannedPass {
    pub pass: Pass,
    pub masks: Masks,
    pipelines: HashMap<(Role, Option<Program>), vk::Pipeline>,
}

impl PlannedPass {
    pub fn new(
        vulkan: &Vulkan,
        gpu: &Gpu,
        layout: vk::PipelineLayout,
        pass: Pass,
        output: Output,
        mode: Mode,
    ) -> Result<Self> {
        let (render_pass, color_attachments) = (pass.raw, pass.colors);
        let target = Target {
            pass: gpu::Pass::RenderPass { render_pass, subpass: 0, color_attachments },
            samples: vk::SampleCountFlags::TYPE_1,
            depth: DepthOrder::Reversed,
            encoding: Encoding::Linear,
            stencil_bits: !LIT,
        };
        // SAFETY: the target describes the pass.
        let masks = unsafe { Masks::new(gpu, &target, mode) }?;
        let mut pipelines = HashMap::new();
        for (role, program) in output.draws() {
            let pipeline = describe(&masks, output, role, program).create(vulkan, layout, &pass)?;
            pipelines.insert((role, program), pipeline);
        }
        Ok(Self { pass, masks, pipelines })
    }

    /// The pipeline for an object's `program` in a role, or with none for a flat role.
    pub fn pipeline(&self, role: Role, program: Option<Program>) -> vk::Pipeline {
        self.pipelines[&(role, program)]
    }
}

impl Output {
    /// Every role that the pass's phases can ask for, with each program that can play it.
    fn draws(self) -> impl Iterator<Item = (Role, Option<Program>)> {
        use Role::*;
        let (programs, roles, flat): (&[_], &[_], &[_]) = match self {
            Self::Depth | Self::GBuffer => (
                &Program::OPAQUE,
                &[Plain, Windowed, MaskedDepth, Equal, Count],
                &[Cap, CurvedCap, Fill],
            ),
            Self::Blended => (&[Program::Pane], &[Plain, Masked], &[Border]),
        };
        let meshes = roles.iter().flat_map(|&role| programs.iter().map(move |&p| (role, Some(p))));
        meshes.chain(flat.iter().map(|&role| (role, None)))
    }
}

fn describe(masks: &Masks, output: Output, role: Role, program: Option<Program>) -> PipelineDesc {
    let mut state = masks.state(role);
    match output {
        Output::Depth => {}
        Output::GBuffer => {
            let unlit = role == Role::Fill || program == Some(Program::Outline);
            state = state.after_prepass().with_stencil(LIT, if unlit { 0 } else { LIT });
        }
        Output::Blended => {
            state.depth_stencil.depth_write_enable = vk::FALSE;
            state.blend = Blend::OVER;
        }
    }
    let fragment = match (role, program) {
        _ if output == Output::Depth || !role.writes_color() => masks.depth_stage(role, MASK_SET),
        (_, Some(Program::Solid)) => Some(spirv!("solid.frag")),
        (_, Some(Program::Outline)) => Some(spirv!("outline.frag")),
        (_, Some(Program::Inked)) => Some(spirv!("inked.frag")),
        (_, Some(Program::Crystal)) => Some(spirv!("crystal.frag")),
        (_, Some(Program::Pane)) => Some(spirv!("pane.frag")),
        (Role::Cap, None) => Some(spirv!("cap.frag")),
        (Role::CurvedCap, None) => Some(spirv!("cap.frag.CURVED")),
        (Role::Fill, None) => Some(spirv!("fill.frag")),
        (_, None) => Some(spirv!("border.frag")),
    };
    let (vertex, bindings, attributes) = match program {
        Some(_) => (spirv!("mesh.vert"), mesh::BINDINGS, mesh::ATTRIBUTES),
        None => (words(Masks::FLAT_SPIRV), Masks::FLAT_BINDINGS, Masks::FLAT_ATTRIBUTES),
    };
    let is_hull = program == Some(Program::Outline) && !state.two_sided;
    PipelineDesc {
        vertex,
        fragment,
        bindings,
        attributes,
        cull: if is_hull { vk::CullModeFlags::FRONT } else { vk::CullModeFlags::NONE },
        depth_stencil: state.depth_stencil,
        blend: state.blend,
    }
}
