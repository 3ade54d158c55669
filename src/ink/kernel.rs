//! What the compute shaders of ink have in common.

use ash::vk;
use bytemuck::Pod;

use crate::Result;
use crate::gpu::{Gpu, Pipeline, PipelineLayout, SetLayout, Shader};

/// Every device can dispatch this many groups along x.
const MAX_GROUPS: u32 = 65_535;

/// The columns and rows of a dispatch that has at least `count` groups, which is more than zero.
pub(super) fn groups(count: u32) -> [u32; 2] {
    let rows = count.div_ceil(MAX_GROUPS);
    [count.div_ceil(rows), rows]
}

/// A compute shader, which every ink on a device shares.
#[derive(Debug)]
pub(super) struct Kernel {
    /// One for each list of specialization constants that it was made with.
    pub pipelines: Vec<Pipeline>,
    pub layout: PipelineLayout,
    pub set_layout: SetLayout,
}

impl Kernel {
    /// # Safety
    /// The shader has bindings of these types in one set, and the push constants `C`.
    pub unsafe fn new<C: Pod>(
        gpu: &Gpu,
        name: &str,
        types: &[vk::DescriptorType],
        spirv: &[u8],
        variants: &[&[u32]],
    ) -> Result<Self> {
        let stage = vk::ShaderStageFlags::COMPUTE;
        let set_layout = SetLayout::new(gpu, name, stage, types)?;
        // SAFETY: the caller's promise.
        unsafe {
            let layout = PipelineLayout::new::<C>(gpu, name, &[set_layout.raw()], stage)?;
            let variant =
                |&constants| Pipeline::compute(gpu, name, &layout, Shader { spirv, constants });
            let pipelines = variants.iter().map(variant).collect::<Result<_>>()?;
            Ok(Self { pipelines, layout, set_layout })
        }
    }
}
