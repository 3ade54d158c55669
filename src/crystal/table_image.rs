//! The image that holds the tables of shards, one below the other, and the pass that fills them.

use ash::vk::{self, ImageUsageFlags as Usage};
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec2};

use crate::Result;
use crate::gpu::{
    Access, Frame, Gpu, Image, ImageDesc, Pipeline, PipelineLayout, SetLayout, spirv,
};

/// The image's width in cells. A stone's pattern is much narrower than it is tall.
pub(super) const WIDTH: u32 = 128;
/// The tallest image that every device can make. It takes 16 MiB.
pub(super) const MAX_ROWS: u32 = 4096;
/// The side of a workgroup of `glsl/crystal/table.comp`.
const GROUP: u32 = 8;

/// All that the contents of a table depend on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Key {
    angle: f32,
    /// In cells, with cell (0, 0) in the middle.
    size: UVec2,
}

impl Key {
    /// For the points within `reach` cells of the origin, if a table can hold them all.
    pub fn new(angle: f32, reach: Vec2) -> Option<Self> {
        // A look-up also reads the cell before its own, and may start a pixel beyond the reach.
        let size = (2.0 * (reach + 2.0) / GROUP as f32).ceil() * GROUP as f32;
        let fits = size.min_element() > 0.0 && size.x <= WIDTH as f32 && size.y <= MAX_ROWS as f32;
        (fits && angle.is_finite()).then_some(Self { angle, size: size.as_uvec2() })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Table {
    pub key: Key,
    pub first_row: u32,
    /// The frame that filled it.
    pub frame: u64,
}

impl Table {
    pub fn end_row(&self) -> u32 {
        self.first_row + self.key.size.y
    }

    /// The texel of cell (0, 0).
    pub fn origin(&self) -> UVec2 {
        self.key.size / 2 + UVec2::new(0, self.first_row)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Constants {
    first_cell: IVec2,
    first_row: u32,
    angle: f32,
}

#[derive(Debug)]
pub(super) struct TableImage {
    /// Made for the first table.
    image: Option<Image>,
    is_cleared: bool,
    sampler: vk::Sampler,
    pipeline: Pipeline,
    layout: PipelineLayout,
    set_layout: SetLayout,
}

impl TableImage {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (name, stage) = ("shard tables", vk::ShaderStageFlags::COMPUTE);
        let set_layout = SetLayout::new(gpu, name, stage, &[vk::DescriptorType::STORAGE_IMAGE])?;
        let sampler = gpu.sampler(vk::Filter::NEAREST, [vk::SamplerAddressMode::REPEAT; 2])?;
        // SAFETY: the layout is that of the shader.
        unsafe {
            let layout = PipelineLayout::new::<Constants>(gpu, name, &[set_layout.raw()], stage)?;
            let pipeline =
                Pipeline::compute(gpu, name, &layout, spirv!("crystal/table.comp").into())?;
            Ok(Self { image: None, is_cleared: false, sampler, pipeline, layout, set_layout })
        }
    }

    pub fn rows(&self) -> u32 {
        self.image.as_ref().map_or(0, |image| image.desc().extent.height)
    }

    pub fn descriptor(&self) -> Option<vk::DescriptorImageInfo> {
        let (image_view, image_layout) = (self.image.as_ref()?.view(), Access::SAMPLED.layout);
        Some(vk::DescriptorImageInfo { sampler: self.sampler, image_view, image_layout })
    }

    /// Replaces the image by an empty one of at least `rows` rows.
    pub fn grow(&mut self, gpu: &Gpu, rows: u32) -> Result<()> {
        let extent = vk::Extent2D { width: WIDTH, height: rows.next_power_of_two() };
        let usage = Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_DST;
        let desc = ImageDesc::new(extent, vk::Format::R32G32B32A32_SFLOAT, usage);
        self.image = Some(Image::new(gpu, "shard tables", &ImageDesc { layers: 2, ..desc })?);
        self.is_cleared = false;
        Ok(())
    }

    /// # Safety
    /// As for [`Frame::prepare`]. The tables lie within the image, and do not overlap.
    pub unsafe fn fill(
        &mut self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        tables: &[Table],
    ) -> Result<()> {
        let Some(image) = &self.image else { return Ok(()) };
        let (device, storage) = (frame.gpu().device(), Access::STORAGE);
        let target = vk::DescriptorImageInfo::default().image_view(image.view());
        // SAFETY: the caller's promise; the set and the constants are those of the layout.
        unsafe {
            let set = frame.image_set(&self.set_layout, &[target.image_layout(storage.layout)])?;
            if std::mem::replace(&mut self.is_cleared, true) {
                // Earlier frames may still be reading the rows that are about to change.
                image.barrier(cmd, Access::SAMPLED, storage);
            } else {
                // A pixel on a sliver can look beyond its table, and must find a number there.
                let (clear, zero) = (Access::TRANSFER_WRITE, vk::ClearColorValue::default());
                image.barrier(cmd, Access::NONE, clear);
                device.cmd_clear_color_image(
                    cmd,
                    image.raw(),
                    clear.layout,
                    &zero,
                    &[image.whole()],
                );
                image.barrier(cmd, clear, storage);
            }
            self.pipeline.bind(cmd);
            self.layout.bind_set(cmd, vk::PipelineBindPoint::COMPUTE, 0, set, &[]);
            for &Table { key: Key { angle, size }, first_row, .. } in tables {
                let first_cell = -(size / 2).as_ivec2();
                self.layout.push(cmd, &Constants { first_cell, first_row, angle });
                device.cmd_dispatch(cmd, size.x / GROUP, size.y / GROUP, 1);
            }
            // The frame's draws read what was written.
            image.barrier(cmd, storage, Access::SAMPLED);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};

    #[test]
    fn constants_match_the_shader() {
        let spirv = spirv!("crystal/table.comp");
        assert_layout!(spirv, Block::PushConstants, [], Constants { first_cell, first_row, angle });
    }
}
