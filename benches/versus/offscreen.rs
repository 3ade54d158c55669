//! What the baselines that paint into images share: the images, a pass over one, and its reduction.

use anyhow::Result;
use ash::vk;
use ashfx::glam::UVec4;
use ashfx::gpu::{
    Access, Buffer, Descriptor, Frame, Gpu, GraphicsDesc, Image, MemoryLocation, Offscreen,
    Pipeline, PipelineLayout, RenderPass, SetLayout, Slice,
};
use ashfx::host::Host;

pub const SIDE: u32 = 2048;
/// The side of the block that a workgroup of `reduce.comp` counts.
const BLOCK: u32 = 64;

/// Makes targets of one format, and pipelines that read two storage buffers and an image.
pub struct Targets {
    gpu: Gpu,
    format: vk::Format,
    pass: RenderPass,
    layout: PipelineLayout,
    set_layout: SetLayout,
    sampler: vk::Sampler,
    reduce: Pipeline,
}

/// A square image, and the counts that its last reduction gave.
pub struct Target {
    pub offscreen: Offscreen,
    pub side: u32,
    counts: Buffer,
}

/// What a pipeline reads.
pub struct Inputs<'a> {
    pub buffers: [Slice; 2],
    pub image: &'a Image,
}

impl Targets {
    /// `reduce` is a variant of `reduce.comp`.
    pub fn new(gpu: &Gpu, format: vk::Format, reduce: &[u8]) -> Result<Self> {
        use vk::{DescriptorType as T, ShaderStageFlags as S};
        let stages = S::VERTEX | S::FRAGMENT | S::COMPUTE;
        let types = [T::STORAGE_BUFFER, T::STORAGE_BUFFER, T::COMBINED_IMAGE_SAMPLER];
        let set_layout = SetLayout::new(gpu, "baseline", stages, &types)?;
        let sampler =
            gpu.sampler(vk::Filter::NEAREST, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])?;
        // SAFETY: every device can draw into the formats that the baselines use, and the stage suits the layout.
        unsafe {
            let pass = Offscreen::render_pass(gpu, format, Access::SAMPLED.layout)?;
            let layout = PipelineLayout::new::<()>(gpu, "baseline", &[set_layout.raw()], stages)?;
            let reduce = Pipeline::compute(gpu, "reduce", &layout, reduce.into())?;
            Ok(Self { gpu: gpu.clone(), format, pass, layout, set_layout, sampler, reduce })
        }
    }

    /// A new target, all zero. `side` is a multiple of 8.
    pub fn target(&self, host: &mut Host, side: u32) -> Result<Target> {
        let extent = vk::Extent2D { width: side, height: side };
        let size = u64::from(side.div_ceil(BLOCK).pow(2)) * size_of::<UVec4>() as u64;
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let counts = Buffer::new(&self.gpu, "counts", size, usage, MemoryLocation::GpuToCpu)?;
        // SAFETY: the pass is for this format, the buffer is new, and the host is recording `cmd`.
        unsafe {
            counts.write(0, size, |bytes| bytes.fill(0))?;
            let offscreen = Offscreen::new(&self.gpu, "baseline", &self.pass, extent, self.format)?;
            host.submit(|_, cmd| {
                offscreen.image().clear(cmd, Access::NONE, Access::SAMPLED);
                Ok(())
            })?;
            Ok(Target { offscreen, side, counts })
        }
    }

    /// # Safety
    /// The stages suit the layout, and read no attribute.
    pub unsafe fn pipeline(
        &self,
        [vertex, fragment]: [&[u8]; 2],
        topology: vk::PrimitiveTopology,
        blend: vk::PipelineColorBlendAttachmentState,
    ) -> Result<Pipeline> {
        let pass = self.pass.pass();
        let desc = GraphicsDesc {
            topology,
            blend: &[blend],
            ..GraphicsDesc::new(&pass, &self.layout, vertex.into(), Some(fragment.into()))
        };
        // SAFETY: the caller's promise.
        Ok(unsafe { Pipeline::graphics(&self.gpu, "baseline", &desc) }?)
    }

    /// Draws so many vertices in a pass that loads and stores only `area`.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass. The inputs suit the pipeline, and are ready to read.
    pub unsafe fn draw(
        &self,
        (frame, cmd): (&Frame, vk::CommandBuffer),
        (target, area): (&Target, vk::Rect2D),
        pipeline: &Pipeline,
        inputs: Inputs<'_>,
        vertices: u32,
    ) -> ashfx::Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let _pass = target.offscreen.begin(cmd, area);
            pipeline.bind(cmd);
            self.bind(frame, cmd, vk::PipelineBindPoint::GRAPHICS, inputs)?;
            self.gpu.device().cmd_draw(cmd, vertices, 1, 0, 0);
        }
        Ok(())
    }

    /// Counts the texels of some targets, for [`Target::counts`] once the frame has finished.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass, and no frame in flight reduces these targets.
    pub unsafe fn reduce<'a>(
        &self,
        (frame, cmd): (&Frame, vk::CommandBuffer),
        targets: impl IntoIterator<Item = &'a Target>,
    ) -> ashfx::Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.reduce.bind(cmd);
            for Target { offscreen, side, counts } in targets {
                let inputs = Inputs { buffers: [counts.slice(); 2], image: offscreen.image() };
                self.bind(frame, cmd, vk::PipelineBindPoint::COMPUTE, inputs)?;
                self.gpu.device().cmd_dispatch(cmd, side.div_ceil(BLOCK), side.div_ceil(BLOCK), 1);
            }
            self.gpu.barrier(cmd, Access::STORAGE, Access::HOST_READ);
        }
        Ok(())
    }

    unsafe fn bind(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        Inputs { buffers, image }: Inputs<'_>,
    ) -> ashfx::Result<()> {
        let [first, second] = buffers.map(Descriptor::Buffer);
        let image = Descriptor::Image(vk::DescriptorImageInfo {
            sampler: self.sampler,
            image_view: image.view(),
            image_layout: Access::SAMPLED.layout,
        });
        // SAFETY: what was promised to `draw` or `reduce`.
        unsafe {
            let set = frame.descriptor_set(&self.set_layout, &[first, second, image])?;
            self.layout.bind_set(cmd, point, 0, set, &[]);
        }
        Ok(())
    }
}

impl Target {
    pub fn whole(&self) -> vk::Rect2D {
        self.offscreen.image().desc().extent.into()
    }

    /// # Safety
    /// The frame of the last reduction has finished.
    pub unsafe fn counts(&self) -> ashfx::Result<UVec4> {
        // SAFETY: the caller's promise.
        Ok(bytemuck::cast_slice::<u8, UVec4>(unsafe { self.counts.read() }?).iter().sum())
    }
}
