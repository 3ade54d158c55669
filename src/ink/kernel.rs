//! A compute shader with its layouts.

use ash::vk;

use crate::Result;
use crate::gpu::{Descriptor, Frame, Gpu, Pipeline, PipelineLayout, SetLayout};

/// `local_size_x` of every shader in `glsl/ink/`.
const GROUP: u32 = 128;

#[derive(Debug)]
pub(super) struct Kernel {
    pipeline: Pipeline,
    layout: PipelineLayout,
    set_layout: SetLayout,
}

impl Kernel {
    /// # Safety
    /// The shader has these bindings, within every device's limits, and a `C` of push constants.
    pub unsafe fn new<C>(
        gpu: &Gpu,
        name: &str,
        spirv: &[u8],
        bindings: &[vk::DescriptorType],
    ) -> Result<Self> {
        let stage = vk::ShaderStageFlags::COMPUTE;
        let set_layout = SetLayout::new(gpu, name, stage, bindings)?;
        // SAFETY: the caller's promise.
        unsafe {
            let layout = PipelineLayout::new::<C>(gpu, name, &[set_layout.raw()], stage)?;
            Ok(Self {
                pipeline: Pipeline::compute(gpu, name, &layout, spirv.into())?,
                layout,
                set_layout,
            })
        }
    }

    /// Binds it, which is all that can fail, and so comes before any barrier.
    ///
    /// # Safety
    /// As for [`Frame::prepare`], with descriptors that suit the shader.
    pub unsafe fn bind(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        descriptors: &[Descriptor],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let set = frame.descriptor_set(&self.set_layout, descriptors)?;
            self.pipeline.bind(cmd);
            self.layout.bind_set(cmd, vk::PipelineBindPoint::COMPUTE, 0, set, &[]);
        }
        Ok(())
    }

    /// Runs at least so many invocations.
    ///
    /// # Safety
    /// It is bound, `C` is the type that it was made with, and there are at most 65,535 groups.
    pub unsafe fn dispatch<C: bytemuck::NoUninit>(
        &self,
        gpu: &Gpu,
        cmd: vk::CommandBuffer,
        constants: &C,
        invocations: u32,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            self.layout.push(cmd, constants);
            gpu.device().cmd_dispatch(cmd, invocations.div_ceil(GROUP), 1, 1);
        }
    }
}
