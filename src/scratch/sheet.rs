//! The two R8 attachments on the device, and the commands that change them.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::patch::Patch;
use super::pipelines::{Action, Constants, FORMAT, Pipelines};
use crate::Result;
use crate::canvas::{self, Region};
use crate::gpu::{Access, Descriptor, Frame, Gpu, Image, Offscreen, Slice};

/// Texels along the side of [`Sheet::pad`].
const PAD: u32 = 256;
/// The least side of a mask that has one. Below it, the copies cost more than they save.
const PADDED: u32 = 3072;

/// One of the two attachments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// The mask, with the strokes that are under way.
    Now,
    /// The mask without them.
    Before,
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
    /// A software rasterizer visits every bin from the corner of a target to the end of the area drawn.
    /// So on a large mask, a small area is copied here, drawn, and copied back.
    pad: Option<Offscreen>,
    wipes: u32,
    pipelines: Arc<Pipelines>,
    /// Working memory.
    copies: Vec<vk::ImageCopy>,
}

impl Sheet {
    pub fn new(gpu: &Gpu, side: u32, wipes: u32) -> Result<Self> {
        let pipelines = gpu.shared(|| Pipelines::new(gpu))?;
        let target = |name, side| {
            let extent = vk::Extent2D { width: side, height: side };
            // SAFETY: the pass is for this format.
            unsafe { Offscreen::new(gpu, name, &pipelines.pass, extent, FORMAT) }
        };
        let sides =
            [target("scratch mask", side)?, target("scratch mask before the stroke", side)?];
        let is_software = gpu.properties().device_type == vk::PhysicalDeviceType::CPU;
        let pad =
            (is_software && side >= PADDED).then(|| target("scratch pad", PAD)).transpose()?;
        let descriptors = [
            canvas::descriptor(gpu, sides[0].image())?,
            canvas::descriptor(gpu, sides[1].image())?,
        ];
        Ok(Self { sides, descriptors, pad, wipes, pipelines, copies: Vec::new() })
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
        draws_into: impl Fn(Side) -> bool,
    ) -> Result<Inputs> {
        let stamps = Descriptor::Buffer(
            frame.upload_with(stamps.bytes() as u64, |mapped| stamps.write(mapped))?,
        );
        let mut sets = [vk::DescriptorSet::null(); 2];
        for (target, other) in [(Side::Now, Side::Before), (Side::Before, Side::Now)] {
            if draws_into(target) {
                let descriptors = [Descriptor::Image(self.descriptors[other as usize]), stamps];
                // SAFETY: a sampled image and a storage buffer, as the layout has them.
                sets[target as usize] =
                    unsafe { frame.descriptor_set(&self.pipelines.set_layout, &descriptors) }?;
            }
        }
        Ok(Inputs { patches: frame.upload(patches)?, sets })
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
        let (mask, patches, layout) =
            (&self.sides[draw.target as usize], inputs.patches, &self.pipelines.layout);
        // SAFETY: the caller's promise; the pass orders itself against what samples and copies the masks.
        let draw_into = |target: &Offscreen, origin: UVec2| unsafe {
            let _pass = target.begin(cmd, Region { min: area.min - origin, ..area }.into());
            let target_side = target.image().desc().extent.width as f32;
            let set = inputs.sets[draw.target as usize];
            self.pipelines.pipeline(draw.action, draw.has_image).bind(cmd);
            layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
            layout.push(cmd, &Constants { origin, target_side, wipes: self.wipes as f32 });
            gpu.device().cmd_bind_vertex_buffers(cmd, 0, &[patches.buffer], &[patches.offset]);
            gpu.device().cmd_draw(cmd, 4, draw.patches.len() as u32, 0, draw.patches.start as u32);
        };
        let Some(pad) = self.pad.as_ref().filter(|_| area.size.max_element() <= PAD) else {
            return draw_into(mask, UVec2::ZERO);
        };
        let (same, corner) = (same_place(&area.packed(mask.image(), 0)), vk::Offset3D::default());
        // SAFETY: the caller's promise, and the area fits the pad.
        unsafe {
            copy(gpu, cmd, [mask, pad], &[same.dst_offset(corner)]);
            draw_into(pad, area.min);
            copy(gpu, cmd, [pad, mask], &[same.src_offset(corner)]);
        }
    }

    /// Covers both masks.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn initialize(&self, cmd: vk::CommandBuffer) {
        for target in self.sides.iter().chain(&self.pad) {
            // SAFETY: the caller's promise.
            unsafe { target.image().clear(cmd, Access::NONE, Access::SAMPLED) };
        }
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
        self.copies.extend(regions.iter().map(same_place));
        // SAFETY: the caller's promise. The sides are in that order.
        unsafe { copy(gpu, cmd, self.sides.each_ref(), &self.copies) }
    }
}

/// The copy of a region to the same place in another image.
fn same_place(region: &vk::BufferImageCopy) -> vk::ImageCopy {
    vk::ImageCopy {
        src_subresource: region.image_subresource,
        src_offset: region.image_offset,
        dst_subresource: region.image_subresource,
        dst_offset: region.image_offset,
        extent: region.image_extent,
    }
}

/// # Safety
/// As for [`Frame::prepare`]. Both are ready to sample, and the regions lie within them.
unsafe fn copy(
    gpu: &Gpu,
    cmd: vk::CommandBuffer,
    targets: [&Offscreen; 2],
    regions: &[vk::ImageCopy],
) {
    let [from, to] = targets.map(Offscreen::image);
    let (read, write) = (Access::TRANSFER_READ, Access::TRANSFER_WRITE);
    // SAFETY: the caller's promise.
    unsafe {
        from.barrier(cmd, Access::SAMPLED, read);
        to.barrier(cmd, Access::SAMPLED, write);
        gpu.device().cmd_copy_image(cmd, from.raw(), read.layout, to.raw(), write.layout, regions);
        from.barrier(cmd, read, Access::SAMPLED);
        to.barrier(cmd, write, Access::SAMPLED);
    }
}
