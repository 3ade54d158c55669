//! Descriptor set layouts, and pools that grow as needed.

use ash::vk::{self, DescriptorType as T};

use super::{Gpu, Owned, Slice};
use crate::error::ensure;
use crate::{Error, Result};

const MAX_BINDINGS: usize = 16;
const SETS_PER_POOL: u32 = 64;
const TYPES: [T; 7] = [
    T::COMBINED_IMAGE_SAMPLER,
    T::SAMPLED_IMAGE,
    T::STORAGE_IMAGE,
    T::UNIFORM_BUFFER,
    T::UNIFORM_BUFFER_DYNAMIC,
    T::STORAGE_BUFFER,
    T::STORAGE_BUFFER_DYNAMIC,
];

/// What one binding of a descriptor set refers to.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Descriptor {
    /// A uniform or storage buffer.
    Buffer(Slice),
    /// A sampled or storage image.
    Image(vk::DescriptorImageInfo),
}

/// A descriptor set layout whose bindings are numbered from 0, with one descriptor each.
#[derive(Debug)]
pub struct SetLayout {
    owned: Owned<vk::DescriptorSetLayout>,
    types: Vec<T>,
}

impl SetLayout {
    /// Makes a layout of up to 16 buffers and images, each visible to `stages`.
    pub fn new(gpu: &Gpu, name: &str, stages: vk::ShaderStageFlags, types: &[T]) -> Result<Self> {
        Error::check_limit("a set's binding count", types.len() as u64, MAX_BINDINGS as u64)?;
        ensure!(types.iter().all(|t| TYPES.contains(t)), "{name} has a type outside {TYPES:?}");
        let binding =
            vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
        let bindings: Vec<_> =
            (0..).zip(types).map(|(i, &t)| binding.binding(i).descriptor_type(t)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the description is complete, and needs no feature.
        let owned = unsafe {
            Owned::new(gpu, name, gpu.device().create_descriptor_set_layout(&info, None))
        }?;
        Ok(Self { owned, types: types.to_vec() })
    }

    /// The handle.
    pub fn raw(&self) -> vk::DescriptorSetLayout {
        self.owned.raw()
    }
}

/// The descriptor sets of one frame.
#[derive(Default)]
pub(super) struct Pools {
    pools: Vec<Owned<vk::DescriptorPool>>,
    sets: u32,
}

impl Pools {
    /// # Safety
    /// Each descriptor is valid for its binding.
    pub unsafe fn set(
        &mut self,
        gpu: &Gpu,
        layout: &SetLayout,
        descriptors: &[Descriptor],
    ) -> Result<vk::DescriptorSet> {
        let count = layout.types.len();
        ensure!(descriptors.len() == count, "the set takes {count} descriptors");
        let set = self.allocate(gpu, layout)?;
        let mut buffers = [[vk::DescriptorBufferInfo::default()]; MAX_BINDINGS];
        let mut writes = [vk::WriteDescriptorSet::default().dst_set(set); MAX_BINDINGS];
        for (i, (descriptor, buffer)) in descriptors.iter().zip(&mut buffers).enumerate() {
            let write = writes[i].dst_binding(i as u32).descriptor_type(layout.types[i]);
            writes[i] = match descriptor {
                Descriptor::Image(image) => write.image_info(std::slice::from_ref(image)),
                Descriptor::Buffer(slice) => {
                    *buffer = [(*slice).into()];
                    write.buffer_info(buffer)
                }
            };
        }
        // SAFETY: the set is new; the rest is the caller's promise.
        unsafe { gpu.device().update_descriptor_sets(&writes[..count], &[]) };
        Ok(set)
    }

    /// A pool has descriptors for `SETS_PER_POOL` sets of the largest layout, so only sets need counting.
    fn allocate(&mut self, gpu: &Gpu, layout: &SetLayout) -> Result<vk::DescriptorSet> {
        let index = (self.sets / SETS_PER_POOL) as usize;
        if index == self.pools.len() {
            let descriptor_count = SETS_PER_POOL * MAX_BINDINGS as u32;
            let sizes = TYPES.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
            let info =
                vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: the description is complete.
            self.pools.push(unsafe {
                Owned::new(
                    gpu,
                    "frame descriptors",
                    gpu.device().create_descriptor_pool(&info, None),
                )
            }?);
        }
        let layouts = [layout.raw()];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.pools[index].raw())
            .set_layouts(&layouts);
        let (device, mut set) = (gpu.device(), vk::DescriptorSet::null());
        // SAFETY: `&mut self` guards the pool. The raw call avoids the `Vec` that ash would return.
        unsafe { (device.fp_v1_0().allocate_descriptor_sets)(device.handle(), &info, &mut set) }
            .result()
            .map_err(|result| Error::vulkan("a descriptor set", result))?;
        self.sets += 1;
        Ok(set)
    }

    /// # Safety
    /// The frame that used the sets has finished.
    pub unsafe fn reset(&mut self, gpu: &Gpu) {
        for pool in &self.pools[..self.sets.div_ceil(SETS_PER_POOL) as usize] {
            // SAFETY: the caller's promise. The specification gives this call no way to fail.
            _ = unsafe { gpu.device().reset_descriptor_pool(pool.raw(), Default::default()) };
        }
        self.sets = 0;
    }
}
