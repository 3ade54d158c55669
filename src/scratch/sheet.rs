//! The two R8 attachments on the device, and the commands that change them.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk;

use super::patch::Patch;
use crate::Result;
use crate::canvas::{self, Region};
use crate::gpu::{
    Access, Blend, Descriptor, Frame, Gpu, GraphicsDesc, Image, Offscreen, Pipeline,
    PipelineLayout, RenderPass, SetLayout, Slice, Stage, spirv,
};

const FORMAT: vk::Format = vk::Format::R8_UNORM;
/// How both masks rest between commands.
const REST: Access = Access::SAMPLED;

/// One of the two attachments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// The mask, with the strokes that are under way.
    Now,
    /// The mask without them.
    Before,
}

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

#[derive(Debug)]
struct Brushes {
    /// Each action without an image, then those that have a brush with one.
    pipelines: Vec<Pipeline>,
    layout: PipelineLayout,
    set_layout: SetLayout,
    pass: RenderPass,
}

impl Brushes {
    const BLENDS: [Option<vk::BlendOp>; 5] = {
        use vk::BlendOp as B;
        [Some(B::MAX), Some(B::MIN), None, Some(B::ADD), Some(B::REVERSE_SUBTRACT)]
    };

    fn new(gpu: &Gpu) -> Result<Self> {
        use vk::{DescriptorType as T, Format as F, ShaderStageFlags as S};
        let name = "scratch brush";
        let set_layout = SetLayout::new(
            gpu,
            name,
            S::FRAGMENT,
            &[T::COMBINED_IMAGE_SAMPLER, T::STORAGE_BUFFER],
        )?;
        let (stride, input_rate) = (size_of::<Patch>() as u32, vk::VertexInputRate::INSTANCE);
        let bindings = [vk::VertexInputBindingDescription { binding: 0, stride, input_rate }];
        let columns =
            |offset: usize, format, size: usize| (0..3).map(move |i| (offset + i * size, format));
        let attributes = columns(offset_of!(Patch, brush_from_corner), F::R32G32B32A32_SFLOAT, 16)
            .chain(columns(offset_of!(Patch, edges_from_corner), F::R32G32B32A32_SFLOAT, 16))
            .chain(columns(offset_of!(Patch, texel_from_corner), F::R32G32_SFLOAT, 8))
            .chain([
                (offset_of!(Patch, bounds), F::R32G32B32A32_SFLOAT),
                (offset_of!(Patch, shape), F::R32G32B32A32_SFLOAT),
                (offset_of!(Patch, stamp), F::R32G32_UINT),
            ]);
        let attribute = |(location, (offset, format))| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format,
            offset: offset as u32,
        };
        let attributes: Vec<_> = (0..).zip(attributes).map(attribute).collect();

        // SAFETY: every device can blend into and sample the format, and the layouts, the vertex input
        // and the constants are those that the stages declare.
        unsafe {
            let pass = Offscreen::render_pass(gpu, FORMAT, REST.layout)?;
            let layout =
                PipelineLayout::new::<[f32; 2]>(gpu, name, &[set_layout.raw()], S::VERTEX)?;
            let pipeline = |(action, has_image): (usize, bool)| {
                let blend = Self::BLENDS[action].map_or(Blend::REPLACE, |op| {
                    let one = vk::BlendFactor::ONE;
                    Blend::OVER
                        .color_blend_op(op)
                        .src_color_blend_factor(one)
                        .dst_color_blend_factor(one)
                });
                let constants = &[action as u32, has_image.into()];
                let fragment = Stage { spirv: spirv!("scratch/brush.frag"), constants };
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
}

/// Patches that one pass draws.
#[derive(Debug, Clone)]
pub(super) struct Draw {
    pub target: Side,
    pub action: Action,
    pub has_image: bool,
    pub patches: std::ops::Range<usize>,
}

/// What a frame's draws read.
pub(super) struct Inputs {
    patches: Slice,
    /// By target.
    sets: [vk::DescriptorSet; 2],
}

/// Every command finds both images ready to sample, and leaves them so.
#[derive(Debug)]
pub(super) struct Sheet {
    sides: [Offscreen; 2],
    descriptors: [vk::DescriptorImageInfo; 2],
    /// The push constants of `scratch/brush.vert`.
    constants: [f32; 2],
    brushes: Arc<Brushes>,
    /// Working memory.
    copies: Vec<vk::ImageCopy>,
}

impl Sheet {
    pub fn new(gpu: &Gpu, side: u32, wipes: u32) -> Result<Self> {
        let brushes = gpu.shared(|| Brushes::new(gpu))?;
        let extent = vk::Extent2D { width: side, height: side };
        // SAFETY: the pass is for this format.
        let mask = |name| unsafe { Offscreen::new(gpu, name, &brushes.pass, extent, FORMAT) };
        let sides = [mask("scratch mask")?, mask("scratch mask before the stroke")?];
        let descriptors = [
            canvas::descriptor(gpu, sides[0].image())?,
            canvas::descriptor(gpu, sides[1].image())?,
        ];
        Ok(Self {
            sides,
            descriptors,
            constants: [side as f32, wipes as f32],
            brushes,
            copies: Vec::new(),
        })
    }

    /// The side that is shown.
    pub fn image(&self) -> &Image {
        self.sides[Side::Now as usize].image()
    }

    pub fn descriptor(&self) -> vk::DescriptorImageInfo {
        self.descriptors[Side::Now as usize]
    }

    pub fn inputs(
        &self,
        frame: &Frame,
        patches: &[Patch],
        stamps: &canvas::Stamps,
    ) -> Result<Inputs> {
        let stamps = Descriptor::Buffer(
            frame.upload_with(stamps.bytes() as u64, |mapped| stamps.write(mapped))?,
        );
        let reading = |side: Side| {
            let descriptors = [Descriptor::Image(self.descriptors[side as usize]), stamps];
            // SAFETY: a sampled image and a storage buffer, as the layout has them.
            unsafe { frame.descriptor_set(&self.brushes.set_layout, &descriptors) }
        };
        Ok(Inputs {
            patches: frame.upload(patches)?,
            sets: [reading(Side::Before)?, reading(Side::Now)?],
        })
    }

    /// Only `area` is loaded and stored, since the mask is unchanged outside the brush.
    ///
    /// # Safety
    /// As for [`Frame::prepare`], on initialized masks. `area` lies within them, and `inputs` is this frame's.
    pub unsafe fn draw(
        &self,
        gpu: &Gpu,
        cmd: vk::CommandBuffer,
        inputs: &Inputs,
        draw: &Draw,
        area: Region,
    ) {
        let Brushes { pipelines, layout, .. } = &*self.brushes;
        let (target, patches) = (draw.target as usize, inputs.patches);
        // SAFETY: the caller's promise; the pass orders itself against what samples and copies the masks.
        unsafe {
            let _pass = self.sides[target].begin(cmd, area.into());
            pipelines[draw.action as usize + usize::from(draw.has_image) * Brushes::BLENDS.len()]
                .bind(cmd);
            layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, inputs.sets[target], &[]);
            layout.push(cmd, &self.constants);
            gpu.device().cmd_bind_vertex_buffers(cmd, 0, &[patches.buffer], &[patches.offset]);
            gpu.device().cmd_draw(cmd, 4, draw.patches.len() as u32, 0, draw.patches.start as u32);
        }
    }

    /// Covers both masks.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn initialize(&self, cmd: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        self.sides.iter().for_each(|side| unsafe { side.image().clear(cmd, Access::NONE, REST) });
    }

    /// Copies regions of the mask to the side that holds it before a stroke.
    ///
    /// # Safety
    /// As for [`Frame::prepare`], on initialized masks. The regions lie within them, and do not overlap.
    pub unsafe fn copy_back(
        &mut self,
        gpu: &Gpu,
        cmd: vk::CommandBuffer,
        regions: &[vk::BufferImageCopy],
    ) {
        self.copies.clear();
        self.copies.extend(regions.iter().map(|region| vk::ImageCopy {
            src_subresource: region.image_subresource,
            src_offset: region.image_offset,
            dst_subresource: region.image_subresource,
            dst_offset: region.image_offset,
            extent: region.image_extent,
        }));
        let [from, to] = [Side::Now, Side::Before].map(|side| self.sides[side as usize].image());
        let (read, write) = (Access::TRANSFER_READ, Access::TRANSFER_WRITE);
        // SAFETY: the caller's promise.
        unsafe {
            from.barrier(cmd, REST, read);
            to.barrier(cmd, REST, write);
            gpu.device().cmd_copy_image(
                cmd,
                from.raw(),
                read.layout,
                to.raw(),
                write.layout,
                &self.copies,
            );
            from.barrier(cmd, read, REST);
            to.barrier(cmd, write, REST);
        }
    }
}
