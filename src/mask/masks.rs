//! What panels and cuts keep for one target: a few pipelines, and memory for plans.

use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;

use super::planner::Planner;
use super::role::StencilPass;
use super::rules::Rules;
use super::{Mode, Role, RoleState};
use crate::Result;
use crate::gpu::{Gpu, GraphicsDesc, Module, Pipeline, PipelineLayout, SetLayout, Target, spirv};

const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);

/// The layout of the set that [`Draw::bind`](super::Draw::bind) binds: a dynamic uniform buffer and a storage buffer.
/// It serves every target, and lasts until [`Gpu::destroy`].
pub fn set_layout(gpu: &Gpu) -> Result<vk::DescriptorSetLayout> {
    Ok(MaskLayout::shared(gpu)?.0.raw())
}

#[derive(Debug)]
pub(super) struct MaskLayout(pub SetLayout);

impl MaskLayout {
    fn shared(gpu: &Gpu) -> Result<Arc<Self>> {
        let types =
            [vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, vk::DescriptorType::STORAGE_BUFFER];
        gpu.shared(|| SetLayout::new(gpu, "mask", STAGES, &types).map(Self))
    }
}

/// What a plan takes from its [`Masks`], and gives back when it is dropped.
#[derive(Debug, Default)]
pub(super) struct PlanMemory {
    pub planner: Planner,
    /// The descriptor set of each page of `ashfx_list`.
    pub sets: Vec<vk::DescriptorSet>,
}

/// Plans and records panels and cuts for one target. Threads can share it.
#[derive(Debug)]
pub struct Masks {
    pub(super) target: Target,
    pub(super) rules: Rules,
    pub(super) set_layout: Arc<MaskLayout>,
    pub(super) idle: Mutex<Vec<PlanMemory>>,
    /// By [`StencilPass`].
    pipelines: [OnceLock<Pipeline>; StencilPass::ALL.len()],
    layout: PipelineLayout,
    gpu: Gpu,
}

impl Masks {
    /// The vertex stage of every role that [`is_flat`](Role::is_flat). It reads no descriptor.
    pub const FLAT_SPIRV: &[u8] = spirv!("mask/flat.vert");
    /// The vertex buffer of [`Masks::FLAT_SPIRV`], which ashfx binds. It holds a triangle list.
    pub const FLAT_BINDINGS: &[vk::VertexInputBindingDescription] =
        &[vk::VertexInputBindingDescription {
            binding: 0,
            stride: 16,
            input_rate: vk::VertexInputRate::VERTEX,
        }];
    /// The vertex attribute of [`Masks::FLAT_SPIRV`].
    pub const FLAT_ATTRIBUTES: &[vk::VertexInputAttributeDescription] =
        &[vk::VertexInputAttributeDescription {
            location: 0,
            binding: 0,
            format: vk::Format::R32G32B32A32_SFLOAT,
            offset: 0,
        }];

    /// Makes every pipeline that ashfx itself draws with on `target`.
    ///
    /// # Safety
    /// `target` truly describes a pass of this device.
    pub unsafe fn new(gpu: &Gpu, target: &Target, mode: Mode) -> Result<Self> {
        // SAFETY: the caller's promise.
        let masks = unsafe { Self::lazy(gpu, target, mode) }?;
        masks.warm().map(|()| masks)
    }

    /// As [`Masks::new`], but each pipeline is made when it is first drawn with, or by
    /// [`Masks::warm`].
    ///
    /// # Safety
    /// As for [`Masks::new`].
    pub unsafe fn lazy(gpu: &Gpu, target: &Target, mode: Mode) -> Result<Self> {
        target.check(gpu)?;
        let samples = target.samples.as_raw();
        // SAFETY: the layout is empty.
        let layout = unsafe { PipelineLayout::new::<()>(gpu, "mask", &[], STAGES) }?;
        Ok(Self {
            target: target.clone(),
            rules: Rules {
                mode,
                samples,
                stencil_bits: target.stencil_bits,
                clip_distances: gpu.enabled().clip_distance && !gpu.quirks().avoid_clip_distances,
                scissor_margin: if gpu.quirks().widen_scissors && samples > 1 { 2 } else { 0 },
                subpixel_bits: gpu.limits().sub_pixel_precision_bits.min(8),
            },
            set_layout: MaskLayout::shared(gpu)?,
            idle: Mutex::default(),
            pipelines: Default::default(),
            layout,
            gpu: gpu.clone(),
        })
    }

    /// Makes those of its own pipelines that it has not made yet.
    pub fn warm(&self) -> Result<()> {
        StencilPass::ALL.into_iter().try_for_each(|pass| self.pipeline(pass).map(drop))
    }

    pub(super) fn pipeline(&self, pass: StencilPass) -> Result<&Pipeline> {
        let (slot, target) = (&self.pipelines[pass as usize], &self.target);
        if let Some(pipeline) = slot.get() {
            return Ok(pipeline);
        }
        let desc = GraphicsDesc {
            samples: target.samples,
            bindings: Self::FLAT_BINDINGS,
            attributes: Self::FLAT_ATTRIBUTES,
            depth_stencil: pass.state(target),
            blend: &[],
            ..GraphicsDesc::new(&target.pass, &self.layout, Self::FLAT_SPIRV.into(), None)
        };
        // SAFETY: promised when it was made; the stage reads only its one attribute.
        let made = unsafe { Pipeline::graphics(&self.gpu, &format!("mask {pass:?}"), &desc) }?;
        Ok(slot.get_or_init(|| made))
    }

    /// The fragment stage that draws only the depth and stencil of `role`, or `None` if that takes
    /// no stage. It serves every role in a depth prepass or a shadow map, and in any pass those that
    /// write no color. The pipeline layout has [`set_layout`] at the index `set`.
    ///
    /// It suits any sample count. [`Masks::depth_stage`] is cheaper where there is one sample.
    pub fn depth_spirv(role: Role, set: u32) -> Option<Vec<u32>> {
        depth_module(role, set, true)
    }

    /// As [`Masks::depth_spirv`], for this target alone. With one sample it does not write
    /// `gl_SampleMask`.
    pub fn depth_stage(&self, role: Role, set: u32) -> Option<Vec<u32>> {
        depth_module(role, set, self.rules.samples > 1)
    }

    /// The pipeline state that `role` needs on this target.
    pub fn state(&self, role: Role) -> RoleState {
        role.state(&self.target)
    }

    /// Whether it can ask for the roles that [`clip`](Role::clips).
    pub fn clips(&self) -> bool {
        self.rules.clip_distances
    }

    /// The mode that it was made with.
    pub fn mode(&self) -> Mode {
        self.rules.mode
    }
}

fn depth_module(role: Role, set: u32, is_multisampled: bool) -> Option<Vec<u32>> {
    macro_rules! by_samples {
        ($name:literal) => {
            if is_multisampled {
                spirv!($name)
            } else {
                spirv!(concat!($name, ".ASHFX_SINGLE_SAMPLE"))
            }
        };
    }
    let spirv = match role {
        Role::MaskedDepth | Role::Masked | Role::Count => by_samples!("mask/mask.frag"),
        Role::Cap => by_samples!("mask/cap.frag"),
        Role::CurvedCap => by_samples!("mask/cap.frag.CURVED"),
        _ => return None,
    };
    Module::read("mask", spirv).ok().map(|module| module.in_set(set).0)
}
