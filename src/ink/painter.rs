//! Ink on the device, and the compute shader that changes it.

use std::sync::{Arc, Mutex};

use arrayvec::ArrayVec;
use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::batch::{Batch, Dispatches, Painted};
use super::kernel::{Kernel, groups};
use super::values::Values;
use crate::canvas::{
    self, LANES, Painter, Readbacks, SampledMesh, Snapshot, Storage, TILE, TilePoints, TileResult,
    TileRun,
};
use crate::gpu::{
    Access, Buffer, Descriptor, Frame, Gpu, Image, ImageDesc, MemoryLocation, Owned, Program,
    Sequence, lock, spirv,
};
use crate::{Error, Result};

/// The mip levels that the shader can write.
const LEVELS: u32 = 3;
/// `TILES_PER_GROUP` of `ink/paint.comp`.
const TILES_PER_GROUP: u32 = 4;
/// Its specialization constants, in the order of [`variant_for`]: whether a batch has images or poses, and
/// whether it has noise.
const VARIANTS: [&[u32]; 3] = [&[0, 0], &[0, 1], &[1, 1]];
/// A job has 12 bits for its layer.
const MAX_LAYERS: u64 = 1 << 12;

/// The push constants of `ink/paint.comp`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Constants {
    threshold: f32,
    amplitude: f32,
    dip: f32,
    job_count: u32,
    first_job: u32,
    first_later: u32,
    first_op: u32,
    first_lane_data: u32,
    first_result: u32,
    first_values: u32,
    first_vertex: u32,
    tiles_across: u32,
    levels: u32,
}

/// What a material reads the ink from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Output {
    /// A vertex buffer for this many vertices.
    Vertices(usize),
    /// A square image, which shaders see through a view of this type.
    Image { side: u32, layers: u32, levels: u32, view: vk::ImageViewType },
}

impl Output {
    /// For one instance that has it all to itself.
    pub fn of(mesh: &SampledMesh) -> Self {
        match mesh.storage {
            Storage::Vertices(_) => Self::Vertices(mesh.geometry.positions().len()),
            _ => {
                let (side, levels) = (mesh.side, mesh.levels);
                Self::Image { side, layers: 1, levels, view: vk::ImageViewType::TYPE_2D }
            }
        }
    }

    /// For the members of a level.
    pub fn layered(side: u32, layers: u32) -> Self {
        Self::Image { side, layers, levels: LEVELS, view: vk::ImageViewType::TYPE_2D_ARRAY }
    }
}

#[derive(Debug)]
pub(super) struct InkImage {
    /// One view for each mip level that the shader writes, and then any that materials need beside the
    /// image's own.
    views: Vec<Owned<vk::ImageView>>,
    pub image: Image,
    pub descriptor: vk::DescriptorImageInfo,
}

#[derive(Debug)]
pub(super) struct InkPainter {
    /// The [`Values`] of each tile. Without an image, the vertex attribute comes before them.
    pub buffer: Buffer,
    /// Where the values start, counted in tiles.
    first_values: usize,
    pub tiles: usize,
    pub image: Option<InkImage>,
    /// Whose ink shows on each painted tile, once its frame has finished.
    pub readbacks: Mutex<Readbacks<Painted>>,
    noise: Option<vk::DescriptorImageInfo>,
    kernel: Arc<Kernel>,
    dispatches: Dispatches,
    /// Working memory: the descriptor set of each dispatch.
    sets: Vec<vk::DescriptorSet>,
}

impl InkPainter {
    pub fn new(gpu: &Gpu, output: Output, noise: Option<vk::DescriptorImageInfo>) -> Result<Self> {
        use vk::BufferUsageFlags as U;
        let (first_values, tiles) = match output {
            Output::Vertices(count) => {
                ((4 * count).div_ceil(size_of::<Values>()), count.div_ceil(LANES))
            }
            Output::Image { side, layers, .. } => {
                (0, (side / TILE).pow(2) as usize * layers as usize)
            }
        };
        let size = ((first_values + tiles) * size_of::<Values>()) as u64;
        let most = gpu.limits().max_storage_buffer_range.into();
        Error::check_limit("the size of the ink, at 6 bytes a texel,", size, most)?;
        let usage = U::STORAGE_BUFFER | U::VERTEX_BUFFER | U::TRANSFER_SRC | U::TRANSFER_DST;
        let image = InkImage::new(gpu, output)?;
        Ok(Self {
            buffer: Buffer::new(gpu, "ink", size, usage, MemoryLocation::GpuOnly)?,
            kernel: Kernel::shared(gpu, image.is_some(), noise.is_some())?,
            first_values,
            tiles,
            image,
            readbacks: Mutex::default(),
            noise,
            dispatches: Dispatches::default(),
            sets: Vec::new(),
        })
    }

    /// The copies of some tiles from the canvas to a snapshot.
    fn copies(
        &self,
        snapshot: &Snapshot,
        tiles: &[TileRun],
    ) -> impl Iterator<Item = vk::BufferCopy> {
        let bytes = |tiles: usize| (tiles * size_of::<Values>()) as u64;
        tiles.iter().scan(0, move |packed, run| {
            let place = if snapshot.is_packed { *packed } else { run.start };
            *packed += run.len();
            let (src_offset, dst_offset) = (bytes(self.first_values + run.start), bytes(place));
            Some(vk::BufferCopy { src_offset, dst_offset, size: bytes(run.len()) })
        })
    }
}

impl Painter for InkPainter {
    type Batch = Batch;
    const TIMER: &'static str = "ink";

    fn snapshot_bytes(&self) -> u64 {
        (self.tiles * size_of::<Values>()) as u64
    }

    fn initialize(&self, sequence: &mut Sequence) {
        sequence.clear_buffer(self.buffer.raw());
        if let Some(InkImage { image, .. }) = &self.image {
            sequence.clear_image(image);
        }
    }

    /// One dispatch for each mesh. They touch different tiles, so they need no barrier between them.
    fn paint(&mut self, frame: &Frame, sequence: &mut Sequence, batch: &Batch) -> Result<()> {
        if let Some((gather, from)) = &batch.gather {
            return gather.record(frame, sequence, from, (&self.buffer, self.first_values));
        }
        let (data, offsets) = self.dispatches.upload(frame, batch)?;
        let mut readbacks = lock(&self.readbacks);
        let size = (batch.job_count() * size_of::<TileResult>()) as u64;
        let mut results = readbacks.take(frame.gpu(), size)?;
        self.dispatches.describe(batch, &mut results.contents);

        self.sets.clear();
        for (mesh, _) in self.dispatches.iter(batch) {
            let buffers = [mesh.buffer.slice(), data, self.buffer.slice(), results.buffer.slice()];
            let images = self.image.iter().flat_map(InkImage::storage).chain(self.noise);
            let descriptors: ArrayVec<_, 8> = buffers
                .map(Descriptor::Buffer)
                .into_iter()
                .chain(images.map(Descriptor::Image))
                .collect();
            // SAFETY: they are in the order of the kernel's bindings.
            self.sets.push(unsafe { frame.descriptor_set(&self.kernel.set_layout, &descriptors) }?);
        }

        let image = self.image.as_ref().map(|InkImage { image, .. }| image);
        image.inspect(|image| sequence.use_image(image, Access::STORAGE));
        for ((mesh, jobs), &set) in self.dispatches.iter(batch).zip(&self.sets) {
            let job_count = jobs.len() as u32;
            let constants = Constants {
                threshold: batch.field.threshold,
                amplitude: batch.field.amplitude,
                dip: batch.field.dip,
                job_count,
                first_job: offsets.jobs + jobs.start,
                first_later: offsets.later,
                first_op: offsets.ops,
                first_lane_data: offsets.lane_data,
                first_result: jobs.start,
                first_values: self.first_values as u32,
                // The shader reads them four at a time.
                first_vertex: (mesh.samples.tiles.len() * size_of::<TilePoints>() / 16) as u32,
                tiles_across: image.map_or(0, |image| image.desc().extent.width / TILE),
                levels: image.map_or(0, |image| image.desc().levels),
            };
            let pipeline = &self.kernel.pipelines[variant_for(batch)];
            let program = Program::new(pipeline, &self.kernel.layout, set, &constants);
            sequence.dispatch(program, groups(job_count.div_ceil(TILES_PER_GROUP)));
        }
        // SAFETY: the dispatches fill it, and the schedule ends with a barrier to the host.
        unsafe { readbacks.expect(frame.number(), results) };
        Ok(())
    }

    fn store(&self, sequence: &mut Sequence, to: &Snapshot, tiles: &[TileRun]) {
        sequence.copy_buffer([self.buffer.raw(), to.buffer.raw()], self.copies(to, tiles));
    }

    /// What materials read is out of date until those tiles are painted.
    fn restore(&self, sequence: &mut Sequence, from: &Snapshot, tiles: &[TileRun]) {
        let back =
            |copy: vk::BufferCopy| copy.src_offset(copy.dst_offset).dst_offset(copy.src_offset);
        sequence.copy_buffer(
            [from.buffer.raw(), self.buffer.raw()],
            self.copies(from, tiles).map(back),
        );
    }
}

impl InkImage {
    fn new(gpu: &Gpu, output: Output) -> Result<Option<Self>> {
        use vk::ImageUsageFlags as U;
        let Output::Image { side, layers, levels, view } = output else { return Ok(None) };
        Error::check_limit("the number of a level's layers", layers.into(), MAX_LAYERS)?;
        let (name, extent) = ("ink image", vk::Extent2D { width: side, height: side });
        let usage = U::SAMPLED | U::STORAGE | U::TRANSFER_SRC | U::TRANSFER_DST;
        let desc = ImageDesc::new(extent, vk::Format::R8G8B8A8_UNORM, usage);
        let image = Image::new(gpu, name, &ImageDesc { levels, layers, ..desc })?;
        let level = |level| image.whole().base_mip_level(level).level_count(1);
        let written = (0..levels).map(|index| (vk::ImageViewType::TYPE_2D_ARRAY, level(index)));
        // SAFETY: each range lies within the image, and the views are kept with it.
        let make = |(kind, range)| unsafe { image.view_of(gpu, name, kind, range) };
        // The image's own view is of an array only if there are several layers.
        let whole = (view == vk::ImageViewType::TYPE_2D_ARRAY && layers == 1)
            .then_some((view, image.whole()));
        let views: Vec<_> = written.chain(whole).map(make).collect::<Result<_>>()?;
        let read = views.get(levels as usize).map_or(image.view(), Owned::raw);
        // The include reads single texels, and filters them itself.
        let descriptor = canvas::descriptor(gpu, read, vk::Filter::NEAREST)?;
        Ok(Some(Self { views, image, descriptor }))
    }

    /// The shader's storage images. A level that does not exist is never written, so any view will do.
    fn storage(&self) -> impl Iterator<Item = vk::DescriptorImageInfo> {
        let info = vk::DescriptorImageInfo::default().image_layout(Access::STORAGE.layout);
        let last = self.image.desc().levels - 1;
        (0..LEVELS).map(move |level| info.image_view(self.views[level.min(last) as usize].raw()))
    }
}

/// The cheapest of the [`VARIANTS`] that can paint a batch.
fn variant_for(batch: &Batch) -> usize {
    if batch.has_images_or_poses() { 2 } else { usize::from(batch.field.amplitude > 0.0) }
}

impl Kernel {
    /// `ink/paint.comp`, in its [`VARIANTS`].
    fn shared(gpu: &Gpu, has_image: bool, has_noise: bool) -> Result<Arc<Self>> {
        let kernels = gpu.shared(|| Ok(Mutex::<[[Option<Arc<Self>>; 2]; 2]>::default()))?;
        let slot = &mut lock(&kernels)[usize::from(has_image)][usize::from(has_noise)];
        if let Some(kernel) = slot {
            return Ok(kernel.clone());
        }
        use vk::DescriptorType as T;
        let spirv = match (has_image, has_noise) {
            (true, false) => spirv!("ink/paint.comp"),
            (true, true) => spirv!("ink/paint.comp.TEXTURED"),
            (false, false) => spirv!("ink/paint.comp.VERTEX"),
            (false, true) => spirv!("ink/paint.comp.VERTEX.TEXTURED"),
        };
        let mut types = vec![T::STORAGE_BUFFER; 4];
        types.extend([T::STORAGE_IMAGE; LEVELS as usize].into_iter().filter(|_| has_image));
        types.extend(has_noise.then_some(T::COMBINED_IMAGE_SAMPLER));
        // SAFETY: the layouts are those that the shader declares, within every device's limits.
        let kernel =
            unsafe { Self::new::<Constants>(gpu, "ink painter", &types, spirv, &VARIANTS) }?;
        Ok(slot.insert(Arc::new(kernel)).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::ink::InkParams;
    use crate::ink::batch::Overlap;
    use crate::ink::paint_op::PaintOp;

    #[test]
    fn structs_match_the_shader() {
        let spirv = spirv!("ink/paint.comp");
        assert_layout!(
            spirv,
            Block::PushConstants,
            [],
            Constants {
                threshold,
                amplitude,
                dip,
                job_count,
                first_job,
                first_later,
                first_op,
                first_lane_data,
                first_result,
                first_values,
                first_vertex,
                tiles_across,
                levels
            }
        );
        assert_layout!(spirv, Block::Array(size_of::<Values>()), [0], Values { colors, details });
        assert_layout!(spirv, Block::Array(size_of::<Overlap>()), [0], Overlap { tile, lanes });
        assert_layout!(
            spirv,
            Block::Array(size_of::<TilePoints>()),
            [0],
            TilePoints { low, step, xy, z }
        );
        assert_layout!(
            spirv,
            Block::Array(size_of::<PaintOp>()),
            [0],
            PaintOp { brush_from_mesh, axis, paint, noise_from_mesh, stamp }
        );
        let host = include_bytes!(concat!(env!("ASHFX_SPIRV"), "/tests/glsl/canvas.frag.spv"));
        assert_layout!(
            host,
            Block::Binding(0, 0),
            [0],
            InkParams {
                noise_from_mesh,
                origin,
                threshold,
                uv_offset,
                uv_scale,
                layer,
                last_level,
                amplitude,
                dip,
                band,
                mottling,
                roughness,
                relief,
                waves
            }
        );
    }
}
