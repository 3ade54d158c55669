//! The pipelines that draw into a wear map, which every scratch on a device shares.

use std::mem::offset_of;

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::quad::Quad;
use crate::Result;
use crate::gpu::{
    Access, Attachment, Blend, Gpu, GraphicsDesc, NextUse, Pipeline, PipelineLayout, RenderPass,
    RenderPassDesc, SetLayout, Shader, spirv,
};

pub(super) const FORMAT: vk::Format = vk::Format::R8_UNORM;

/// What a draw does. The order is that of `scratch/brush.frag`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    /// One wipe more than the other side has.
    Rub,
    /// One wipe less.
    Restore,
    /// Copies the other side, under a brush.
    Commit,
    Raise,
    Lower,
}

/// The push constants of `scratch/brush.vert`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Constants {
    pub side: f32,
    pub wipes: f32,
}

#[derive(Debug)]
pub(super) struct Pipelines {
    /// Each action without an image, then those that have a brush with one.
    pipelines: Vec<Pipeline>,
    pub layout: PipelineLayout,
    pub set_layout: SetLayout,
    pub pass: RenderPass,
}

impl Pipelines {
    const BLENDS: [Option<vk::BlendOp>; 5] = {
        use vk::BlendOp as B;
        [Some(B::MAX), Some(B::MIN), None, Some(B::ADD), Some(B::REVERSE_SUBTRACT)]
    };

    pub fn new(gpu: &Gpu) -> Result<Self> {
        use vk::{DescriptorType as T, Format as F, ShaderStageFlags as S};
        let name = "scratch brush";
        let set_layout = SetLayout::new(
            gpu,
            name,
            S::FRAGMENT,
            &[T::COMBINED_IMAGE_SAMPLER, T::STORAGE_BUFFER],
        )?;
        let (stride, input_rate) = (size_of::<Quad>() as u32, vk::VertexInputRate::INSTANCE);
        let bindings = [vk::VertexInputBindingDescription { binding: 0, stride, input_rate }];
        let columns =
            |offset: usize, format, size: usize| (0..3).map(move |i| (offset + i * size, format));
        let attributes = columns(offset_of!(Quad, brush_from_corner), F::R32G32B32A32_SFLOAT, 16)
            .chain(columns(offset_of!(Quad, edges_from_corner), F::R32G32B32A32_SFLOAT, 16))
            .chain(columns(offset_of!(Quad, texel_from_corner), F::R32G32_SFLOAT, 8))
            .chain([
                (offset_of!(Quad, bounds), F::R32G32B32A32_SFLOAT),
                (offset_of!(Quad, shape), F::R32G32B32A32_SFLOAT),
                (offset_of!(Quad, stamp), F::R32G32_UINT),
            ]);
        let attribute = |(location, (offset, format))| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format,
            offset: offset as u32,
        };
        let attributes: Vec<_> = (0..).zip(attributes).map(attribute).collect();
        let (load, store) = (vk::AttachmentLoadOp::LOAD, vk::AttachmentStoreOp::STORE);
        let pass = RenderPassDesc {
            colors: &[Attachment {
                format: FORMAT,
                load,
                store,
                layout: Access::COLOR_ATTACHMENT.layout,
            }],
            depth: None,
            resolves: &[],
            samples: vk::SampleCountFlags::TYPE_1,
        };

        // SAFETY: every device can blend into and sample the format, and the layouts, the vertex input
        // and the constants are those that the stages declare.
        unsafe {
            let pass = RenderPass::for_use(gpu, name, &pass, NextUse::BEHIND_BARRIERS)?;
            let layout = PipelineLayout::new::<Constants>(
                gpu,
                name,
                &[set_layout.raw()],
                S::VERTEX | S::FRAGMENT,
            )?;
            let pipeline = |(action, has_image): (usize, bool)| {
                let blend = Self::BLENDS[action].map_or(Blend::REPLACE, |op| {
                    let one = vk::BlendFactor::ONE;
                    Blend::OVER
                        .color_blend_op(op)
                        .src_color_blend_factor(one)
                        .dst_color_blend_factor(one)
                });
                let constants = &[action as u32, has_image.into()];
                let fragment = Shader { spirv: spirv!("scratch/brush.frag"), constants };
                let (pass, vertex) = (pass.pass(), spirv!("scratch/brush.vert").into());
                let desc = GraphicsDesc {
                    bindings: &bindings,
                    attributes: &attributes,
                    topology: vk::PrimitiveTopology::TRIANGLE_STRIP,
                    blend: &[blend],
                    ..GraphicsDesc::new(&pass, &layout, vertex, Some(fragment))
                };
                Pipeline::graphics(gpu, name, &desc)
            };
            let plain = (0..Self::BLENDS.len()).map(|action| (action, false));
            let variants = plain.chain((0..=Action::Commit as usize).map(|action| (action, true)));
            Ok(Self {
                pipelines: variants.map(pipeline).collect::<Result<_>>()?,
                layout,
                set_layout,
                pass,
            })
        }
    }

    pub fn pipeline(&self, action: Action, has_image: bool) -> &Pipeline {
        &self.pipelines[action as usize + usize::from(has_image) * Self::BLENDS.len()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};

    #[test]
    fn constants_match_the_shader() {
        let spirv = spirv!("scratch/brush.vert");
        assert_layout!(spirv, Block::PushConstants, [], Constants { side, wipes });
    }
}
