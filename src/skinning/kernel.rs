//! The compute shader that skins, and the form in which it reads a rig and a pose.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::{Mat4, Vec3, Vec4};

use crate::gpu::{
    Buffer, Descriptor, Frame, Gpu, Pipeline, PipelineLayout, Program, Sequence, SetLayout, Ticket,
    spirv,
};
use crate::mesh::{Geometry, Skinning};
use crate::{Error, Result};

/// The size of a workgroup of `skinning/skin.comp`.
const GROUP: u32 = 64;
/// Every device can dispatch this many groups along x.
const MAX_GROUPS: u32 = 65_535;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Constants {
    vertex_count: u32,
    first_weights: u32,
    is_morphed: u32,
}

#[derive(Debug)]
struct Kernel {
    pipeline: Pipeline,
    layout: PipelineLayout,
    set_layout: SetLayout,
}

impl Kernel {
    fn new(gpu: &Gpu) -> Result<Self> {
        let (name, stage) = ("skinning", vk::ShaderStageFlags::COMPUTE);
        let set_layout =
            SetLayout::new(gpu, name, stage, &[vk::DescriptorType::STORAGE_BUFFER; 3])?;
        // SAFETY: the layout is that of the shader.
        unsafe {
            let layout = PipelineLayout::new::<Constants>(gpu, name, &[set_layout.raw()], stage)?;
            let pipeline =
                Pipeline::compute(gpu, name, &layout, spirv!("skinning/skin.comp").into())?;
            Ok(Self { pipeline, layout, set_layout })
        }
    }
}

/// The rig of one mesh on the device. All instances of the mesh share it.
#[derive(Debug)]
pub(super) struct DeviceRig {
    buffer: Buffer,
    pub ticket: Ticket,
    vertex_count: u32,
    kernel: Arc<Kernel>,
}

impl DeviceRig {
    pub fn new(gpu: &Gpu, geometry: &Geometry) -> Result<Arc<Self>> {
        geometry.memo().share(gpu.id(), || {
            let (words, vertex_count) = (records(geometry), geometry.positions().len() as u32);
            let most = gpu.limits().max_storage_buffer_range.into();
            let size = size_of_val(&words[..]) as u64;
            Error::check_limit("the size of a mesh's rig on this device", size, most)?;
            let kernel = gpu.shared(|| Kernel::new(gpu))?;
            let buffer =
                Buffer::with_data(gpu, "rig", vk::BufferUsageFlags::STORAGE_BUFFER, &words)?;
            Ok(Arc::new(Self { buffer, ticket: gpu.ticket(), vertex_count, kernel }))
        })
    }

    /// Adds the dispatch that fills `vertices`, which has room for a position and a normal for each.
    pub fn skin(
        &self,
        frame: &Frame,
        sequence: &mut Sequence,
        skinning: &Skinning,
        vertices: &Buffer,
    ) -> Result<()> {
        const JOINT: usize = size_of::<[Vec4; 3]>();
        let Skinning { joints, morph_weights, is_morphed } = skinning;
        let weights: &[u8] = cast_slice(morph_weights);
        let size = joints.len() * JOINT + (weights.len() + 1).next_multiple_of(size_of::<Vec4>());
        let pose = frame.upload_with(size as u64, |mapped| {
            let (rows, rest) = mapped.split_at_mut(joints.len() * JOINT);
            for (rows, &joint) in rows.chunks_exact_mut(JOINT).zip(&joints[..]) {
                rows.copy_from_slice(&bytes_of(&Mat4::from(joint).transpose())[..JOINT]);
            }
            rest[..weights.len()].copy_from_slice(weights);
        })?;
        let Kernel { pipeline, layout, set_layout } = &*self.kernel;
        let buffers = [self.buffer.slice(), pose, vertices.slice()].map(Descriptor::Buffer);
        // SAFETY: they are in the order of the shader's bindings.
        let set = unsafe { frame.descriptor_set(set_layout, &buffers) }?;
        let constants = Constants {
            vertex_count: self.vertex_count,
            first_weights: 3 * joints.len() as u32,
            is_morphed: (*is_morphed).into(),
        };
        let groups = self.vertex_count.div_ceil(GROUP);
        let rows = groups.div_ceil(MAX_GROUPS);
        let program = Program::new(pipeline, layout, set, &constants);
        sequence.dispatch(program, [groups.div_ceil(rows), rows]);
        Ok(())
    }
}

/// The rig as the shader reads it: for each vertex the index at which its record starts, and then the
/// records. A vertex is a blend of vertices of the base mesh, and has one *term* for each of those.
///
/// | Part | Words |
/// | --- | --- |
/// | Record | The normal; how many vertices of the base mesh it blends; a term for each |
/// | Term | Its weight; the position; the counts of joints and of targets; the targets; the joints |
/// | Target | Its index; what it adds to the position and to the normal |
/// | Joint | Its index; its weight |
fn records(geometry: &Geometry) -> Vec<u32> {
    let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
    let base = geometry.base();
    let mut words = vec![0; geometry.positions().len()];
    for (vertex, &normal) in (0..).zip(geometry.normals()) {
        words[vertex as usize] = words.len() as u32;
        words.extend(bits(normal));
        words.push(geometry.terms(vertex).count() as u32);
        for (vertex, weight) in geometry.terms(vertex) {
            let (joints, targets) = (base.influences(vertex), base.displacements(vertex));
            words.push(weight.to_bits());
            words.extend(bits(base.positions()[vertex as usize]));
            words.extend([joints.len() as u32, targets.len() as u32]);
            for moved in targets {
                words.push(moved.target);
                words.extend([moved.position, moved.normal].into_iter().flat_map(bits));
            }
            words.extend(joints.iter().flat_map(|&(joint, weight)| [joint, weight.to_bits()]));
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};

    #[test]
    fn constants_match_the_shader() {
        assert_layout!(
            spirv!("skinning/skin.comp"),
            Block::PushConstants,
            [],
            Constants { vertex_count, first_weights, is_morphed }
        );
    }
}
