//! One instance's atlas on the device, and the commands that change it.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::InkParams;
use super::kernel::Kernel;
use super::texels::MAX_LEVELS;
use crate::Result;
use crate::canvas::{self, Snapshot};
use crate::gpu::{
    Access, Buffer, Descriptor, Frame, Gpu, Image, ImageDesc, MemoryLocation, Owned, Slice, spirv,
};

/// Each owns 4 by 4 texels.
const INVOCATIONS_PER_TILE: u32 = 4;
/// Of the image, and of its first level in a snapshot.
pub(super) const TEXEL_BYTES: u64 = 4;

/// The push constants of `ink/paint.comp`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Constants {
    pub params: InkParams,
    pub first_job: u32,
    pub job_count: u32,
    pub side: u32,
    pub levels: u32,
}

/// The device's one painter with or without a noise texture.
fn painter<const TEXTURED: bool>(gpu: &Gpu) -> Result<Arc<Kernel>> {
    use vk::DescriptorType as T;
    struct Painter<const TEXTURED: bool>(Arc<Kernel>);
    let make = || {
        let mut types = [[T::STORAGE_BUFFER; 4].as_slice(), &[T::STORAGE_IMAGE; 3]].concat();
        types.extend(TEXTURED.then_some(T::COMBINED_IMAGE_SAMPLER));
        let spirv =
            if TEXTURED { spirv!("ink/paint.comp.TEXTURED") } else { spirv!("ink/paint.comp") };
        // SAFETY: the layouts are those that the shader declares, within every device's limits.
        let kernel = unsafe { Kernel::new::<Constants>(gpu, "ink painter", spirv, &types) }?;
        Ok(Painter::<TEXTURED>(Arc::new(kernel)))
    };
    Ok(gpu.shared(make)?.0.clone())
}

/// Every command finds the image ready to sample, and leaves it so.
#[derive(Debug)]
pub(super) struct Sheet {
    level_views: Vec<Owned<vk::ImageView>>,
    /// sRGB color and amount.
    pub image: Image,
    pub descriptor: vk::DescriptorImageInfo,
    /// Two bits a texel, in blocks of 4 by 4.
    teams: Buffer,
    /// Working memory.
    team_copies: Vec<vk::BufferCopy>,
    noise: Option<vk::DescriptorImageInfo>,
    painter: Arc<Kernel>,
}

impl Sheet {
    pub fn new(
        gpu: &Gpu,
        side: u32,
        levels: u32,
        noise: Option<vk::DescriptorImageInfo>,
    ) -> Result<Self> {
        use vk::{BufferUsageFlags as B, ImageUsageFlags as I};
        let extent = vk::Extent2D { width: side, height: side };
        let usage = I::SAMPLED | I::STORAGE | I::TRANSFER_SRC | I::TRANSFER_DST;
        let desc =
            ImageDesc { levels, ..ImageDesc::new(extent, vk::Format::R8G8B8A8_UNORM, usage) };
        let image = Image::new(gpu, "ink atlas", &desc)?;
        let view = |level| {
            let range = image.whole().base_mip_level(level).level_count(1);
            // SAFETY: the level exists, and the view is kept with the image.
            unsafe { image.view_of(gpu, "ink atlas level", vk::ImageViewType::TYPE_2D, range) }
        };
        let (size, usage) =
            (u64::from(side * side) / 4, B::STORAGE_BUFFER | B::TRANSFER_SRC | B::TRANSFER_DST);
        let painter = if noise.is_some() { painter::<true> } else { painter::<false> };
        Ok(Self {
            level_views: (0..levels).map(view).collect::<Result<_>>()?,
            descriptor: canvas::descriptor(gpu, &image)?,
            teams: Buffer::new(gpu, "ink teams", size, usage, MemoryLocation::GpuOnly)?,
            painter: painter(gpu)?,
            team_copies: Vec::new(),
            noise,
            image,
        })
    }

    /// The size of a snapshot: the first level, then the teams.
    pub fn snapshot_bytes(&self) -> u64 {
        self.level_bytes() + self.teams.size()
    }

    fn level_bytes(&self) -> u64 {
        16 * self.teams.size()
    }

    /// Makes a new sheet bare.
    ///
    /// # Safety
    /// `cmd` is recording outside a render pass, and runs before every other command on the sheet.
    pub unsafe fn initialize(&self, gpu: &Gpu, cmd: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            self.image.clear(cmd, Access::NONE, Access::SAMPLED);
            gpu.device().cmd_fill_buffer(cmd, self.teams.raw(), 0, vk::WHOLE_SIZE, 0);
            canvas::release_buffers(gpu, cmd, Access::TRANSFER_WRITE);
        }
    }

    /// Runs the jobs of an uploaded batch, which leave their tiles' owners in `owners`.
    ///
    /// # Safety
    /// As for [`Frame::prepare`], on an initialized sheet, with buffers that suit `ink/paint.comp`.
    pub unsafe fn paint(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        [tiles, batch, owners]: [Slice; 3],
        constants: &Constants,
    ) -> Result<()> {
        // A level that does not exist is never written, so any view will do for it.
        let levels: [_; MAX_LEVELS as usize] = std::array::from_fn(|level| {
            let view = self.level_views.get(level).unwrap_or(&self.level_views[0]);
            let info = vk::DescriptorImageInfo::default().image_view(view.raw());
            Descriptor::Image(info.image_layout(Access::STORAGE.layout))
        });
        let [a, b, c, d] = [tiles, batch, self.teams.slice(), owners].map(Descriptor::Buffer);
        let noise = Descriptor::Image(self.noise.unwrap_or_default());
        let descriptors = [a, b, c, d, levels[0], levels[1], levels[2], noise];
        let descriptors = &descriptors[..descriptors.len() - usize::from(self.noise.is_none())];
        let invocations = INVOCATIONS_PER_TILE * constants.job_count;
        // SAFETY: the caller's promise. The largest atlas takes 32,768 groups.
        unsafe {
            self.painter.bind(frame, cmd, descriptors)?;
            self.image.barrier(cmd, Access::SAMPLED, Access::STORAGE);
            self.painter.dispatch(frame.gpu(), cmd, constants, invocations);
            self.image.barrier(cmd, Access::STORAGE, Access::SAMPLED);
            canvas::release_buffers(frame.gpu(), cmd, Access::STORAGE);
        }
        Ok(())
    }

    /// Copies regions of the first level, and their teams, to a snapshot.
    ///
    /// # Safety
    /// As for [`Frame::prepare`], on an initialized sheet, with a snapshot of its size, and at least one
    /// region of whole tiles.
    pub unsafe fn store(
        &mut self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        to: &Snapshot,
        regions: &[vk::BufferImageCopy],
    ) {
        let (gpu, teams) = (frame.gpu(), self.teams.raw());
        let copies = self.team_copies(regions, [0, self.level_bytes()]);
        // SAFETY: the caller's promise; `read` has the barrier to the host.
        unsafe {
            gpu.device().cmd_copy_buffer(cmd, teams, to.buffer.raw(), copies);
            canvas::read(gpu, cmd, &self.image, &to.buffer, regions);
            to.recorded_in(frame.number());
        }
    }

    /// Copies them back. The other levels are stale until their tiles are painted.
    ///
    /// # Safety
    /// As for [`Sheet::store`].
    pub unsafe fn restore(
        &mut self,
        gpu: &Gpu,
        cmd: vk::CommandBuffer,
        from: &Snapshot,
        regions: &[vk::BufferImageCopy],
    ) {
        let teams = self.teams.raw();
        let copies = self.team_copies(regions, [self.level_bytes(), 0]);
        // SAFETY: the caller's promise.
        unsafe {
            gpu.device().cmd_copy_buffer(cmd, from.buffer.raw(), teams, copies);
            canvas::write(gpu, cmd, &from.buffer, &self.image, regions);
        }
    }

    /// The copies of the regions' teams, between buffers in which the teams start at `from` and `to`.
    fn team_copies(
        &mut self,
        regions: &[vk::BufferImageCopy],
        [from, to]: [u64; 2],
    ) -> &[vk::BufferCopy] {
        // A block is as many texels wide as it has bytes.
        let row_bytes = u64::from(self.image.desc().extent.width);
        self.team_copies.clear();
        for vk::BufferImageCopy { image_offset: corner, image_extent: extent, .. } in regions {
            let rows = (corner.y as u64 / 4..).take(extent.height as usize / 4);
            self.team_copies.extend(rows.map(|row| {
                let at = row * row_bytes + corner.x as u64;
                vk::BufferCopy {
                    src_offset: from + at,
                    dst_offset: to + at,
                    size: extent.width.into(),
                }
            }));
        }
        &self.team_copies
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::ink::batch::Job;
    use crate::ink::dab::Dab;
    use crate::ink::samples::Tile;

    #[test]
    fn structs_match_the_shader() {
        let spirv = spirv!("ink/paint.comp");
        assert_layout!(
            spirv,
            Block::PushConstants,
            [],
            Constants { params, first_job, job_count, side, levels }
        );
        assert_layout!(
            spirv,
            Block::PushConstants,
            [0],
            InkParams {
                origin,
                threshold,
                frequency,
                amplitude,
                dip,
                band,
                mottling,
                roughness,
                relief
            }
        );
        assert_layout!(spirv, Block::Binding(0, 0), [0], Tile { x, y, z, normal });
        assert_layout!(
            spirv,
            Block::Array(size_of::<Job>()),
            [0],
            Job { low, corner, step, tile, first, end }
        );
        assert_layout!(
            spirv,
            Block::Array(size_of::<Dab>()),
            [0],
            Dab { brush_from_mesh, direction, axis, stamp, steepness, paint }
        );
    }
}
