//! The pipelines of the built-in material for one target, each made once.

use std::sync::{PoisonError, RwLock};

use ash::vk;
use rustc_hash::FxHashMap;

use super::shaders::{fragment, vertex, vertex_input};
use super::switches::{Base, Lines};
use super::variant::Variant;
use crate::Result;
use crate::gpu::{Blend, Gpu, GraphicsDesc, Module, Pipeline, PipelineLayout, Shader, Target};
use crate::mask::Masks;

#[derive(Debug)]
pub(super) struct Pipelines {
    pub layout: PipelineLayout,
    pub gpu: Gpu,
    target: Target,
    made: RwLock<FxHashMap<Variant, Pipeline>>,
}

impl Pipelines {
    /// # Safety
    /// `target` truly describes a pass of this device, and `layout` is that of the material's stages.
    pub unsafe fn new(gpu: &Gpu, target: &Target, layout: PipelineLayout) -> Self {
        Self { layout, gpu: gpu.clone(), target: target.clone(), made: RwLock::default() }
    }

    pub fn get(&self, masks: &Masks, variant: Variant) -> Result<vk::Pipeline> {
        if let Some(known) = self.made.read().unwrap_or_else(PoisonError::into_inner).get(&variant)
        {
            return Ok(known.raw());
        }
        // Other threads keep recording while this one compiles.
        let pipeline = self.make(masks, variant)?;
        let mut made = self.made.write().unwrap_or_else(PoisonError::into_inner);
        Ok(made.entry(variant).or_insert(pipeline).raw())
    }

    fn make(&self, masks: &Masks, variant: Variant) -> Result<Pipeline> {
        let name = format!("surface: {variant}");
        let fragment =
            fragment(variant, self.target.samples).map(|spirv| Module::read(&name, spirv));
        let mut fragment = fragment.transpose()?;
        // An outline has varyings of its own.
        if self.gpu.quirks().drop_unread_inputs && variant.lines == Lines::None {
            fragment = fragment.map(|it| it.without_reads_at(&variant.unwritten_varyings()));
        }
        let constants = variant.constants(&self.target, self.gpu.quirks());
        let stage = |spirv| Shader { spirv, constants: &constants };
        let (bindings, attributes) = vertex_input(variant);
        let mut state = masks.state(variant.role);
        if variant.counts_mirrored {
            std::mem::swap(&mut state.depth_stencil.front, &mut state.depth_stencil.back);
        }
        if variant.base == Base::None {
            state.blend = Blend::KEEP;
        } else if variant.is_blended() {
            state.blend = Blend::OVER;
            state.depth_stencil.depth_write_enable = vk::FALSE;
            // With a strict test, fragments that the opaque draw already kept are not shaded again.
            state.depth_stencil.depth_compare_op = self.target.depth.nearer();
        }
        let desc = GraphicsDesc {
            samples: self.target.samples,
            bindings: &bindings,
            attributes: &attributes,
            cull: variant.cull,
            depth_stencil: state.depth_stencil,
            blend: &[state.blend],
            ..GraphicsDesc::new(
                &self.target.pass,
                &self.layout,
                stage(vertex(variant)),
                fragment.as_ref().map(|module| stage(bytemuck::cast_slice(&module.0))),
            )
        };
        // SAFETY: promised to `new`; the clipped roles are asked for only if the feature is enabled.
        unsafe { Pipeline::graphics(&self.gpu, &name, &desc) }
    }
}
