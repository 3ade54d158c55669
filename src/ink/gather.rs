//! Copies the paint of a piece from a snapshot of the mesh that it was sliced from.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::kernel::{Kernel, groups};
use crate::Result;
use crate::canvas::{LANES, Snapshot};
use crate::gpu::{Buffer, Descriptor, Frame, Gpu, Program, Sequence, spirv};

/// `Job` of `ink/gather.comp`, in std430.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Job {
    /// The canvas's number for the tile.
    pub target: u32,
    /// For each lane: a tile of the snapshot times [`LANES`], plus a lane. [`Job::BARE`] is none.
    pub sources: [u32; LANES],
}

impl Job {
    pub const BARE: u32 = u32::MAX;
}

#[derive(Debug)]
struct GatherKernel(Kernel);

/// The jobs of one piece, on the device.
#[derive(Debug)]
pub(super) struct Gather {
    jobs: Buffer,
    pub count: u32,
    kernel: Arc<GatherKernel>,
}

impl Gather {
    pub fn new(gpu: &Gpu, jobs: &[Job]) -> Result<Self> {
        let (name, types) = ("ink gatherer", [vk::DescriptorType::STORAGE_BUFFER; 3]);
        // SAFETY: the bindings and the constants are those that the shader declares.
        let kernel = || unsafe {
            Kernel::new::<[u32; 2]>(gpu, name, &types, spirv!("ink/gather.comp"), &[&[]])
        };
        Ok(Self {
            kernel: gpu.shared(|| kernel().map(GatherKernel))?,
            jobs: Buffer::with_data(gpu, name, vk::BufferUsageFlags::STORAGE_BUFFER, jobs)?,
            count: jobs.len() as u32,
        })
    }

    /// Fills the tiles in a buffer whose values start at the tile `first_values`.
    pub fn record(
        &self,
        frame: &Frame,
        sequence: &mut Sequence,
        from: &Snapshot,
        (to, first_values): (&Buffer, usize),
    ) -> Result<()> {
        let Kernel { pipelines, layout, set_layout } = &self.kernel.0;
        let descriptors = [&self.jobs, &from.buffer, to].map(|it| Descriptor::Buffer(it.slice()));
        // SAFETY: they are in the order of the kernel's bindings.
        let set = unsafe { frame.descriptor_set(set_layout, &descriptors) }?;
        let program = Program::new(&pipelines[0], layout, set, &[self.count, first_values as u32]);
        sequence.dispatch(program, groups(self.count));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};

    #[test]
    fn a_job_matches_the_shader() {
        let spirv = spirv!("ink/gather.comp");
        assert_layout!(spirv, Block::Array(size_of::<Job>()), [0], Job { target, sources });
    }
}
