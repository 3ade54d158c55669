//! The engine's descriptor layouts and uniforms, as `sets.glsl` declares them.

use anyhow::{Result, ensure};
use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};
use ashfx::View;
use ashfx::crystal::Stone;
use bytemuck::{Pod, Zeroable, bytes_of};
use glam::{Mat4, Vec3, Vec4};

use super::{BONES, Material, Object, World};
use crate::vulkan::{Buffer, FRAMES_IN_FLIGHT, Image, Vulkan};

const MAX_OBJECTS: usize = 64;
/// The room for one uniform block: a multiple of the largest alignment that a device may ask for.
const BLOCK: usize = 768;
/// A frame has one block of its own, and then two for each object.
const BLOCKS_PER_FRAME: usize = 1 + 2 * MAX_OBJECTS;

const UNIFORM: Type = Type::UNIFORM_BUFFER_DYNAMIC;
const IMAGE: Type = Type::COMBINED_IMAGE_SAMPLER;
const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FrameBlock {
    world_from_clip: Mat4,
    sun_from_world: Mat4,
    eye: Vec4,
    light: [Vec4; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ObjectBlock {
    world_from_rest: [Mat4; BONES],
    color: Vec3,
    inflate: f32,
    roughness: f32,
    receives_shadow: f32,
    padding: [f32; 2],
}

pub struct Bindings {
    /// The layout of every pipeline.
    pub layout: vk::PipelineLayout,
    device: ash::Device,
    pool: vk::DescriptorPool,
    object_layout: vk::DescriptorSetLayout,
    frame_set: vk::DescriptorSet,
    /// Stands in for the image of a material that has none. It is never sampled.
    spare_image: vk::DescriptorImageInfo,
    uniforms: Buffer,
    /// Where the blocks of the frame that is being recorded start.
    first_block: usize,
}

impl Bindings {
    pub fn new(
        vulkan: &Vulkan,
        mask_layout: vk::DescriptorSetLayout,
        gbuffer: [Image; 3],
        shadow_map: Image,
    ) -> Result<Self> {
        let device = &vulkan.device;
        let frame_layout = set_layout(vulkan, &[UNIFORM, IMAGE, IMAGE, IMAGE, IMAGE])?;
        let object_layout = set_layout(vulkan, &[UNIFORM, UNIFORM, IMAGE])?;
        let sets = [frame_layout, object_layout, mask_layout];
        let push = [vk::PushConstantRange { stage_flags: Stages::VERTEX, offset: 0, size: 64 }];
        let layout =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
        let descriptor_count = 4 + 2 * MAX_OBJECTS as u32;
        let sizes = [UNIFORM, IMAGE].map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(1 + MAX_OBJECTS as u32);
        let nearest = vk::SamplerCreateInfo::default();
        let compare = (nearest.mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR))
            .compare_enable(true)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let size = BLOCK * BLOCKS_PER_FRAME * FRAMES_IN_FLIGHT as usize;

        // SAFETY: the descriptions are complete.
        unsafe {
            let layout = device.create_pipeline_layout(&layout, None);
            let pool = device.create_descriptor_pool(&pool.pool_sizes(&sizes), None);
            let sampler =
                |info| vulkan.own(device.create_sampler(info, None), ash::Device::destroy_sampler);
            let (nearest, compare) = (sampler(&nearest)?, sampler(&compare)?);
            let sampled = |sampler, image: Image| vk::DescriptorImageInfo {
                sampler,
                image_view: image.sampled,
                image_layout: image.layout,
            };
            let images = gbuffer.map(|image| sampled(nearest, image)).into_iter();
            let mut bindings = Self {
                layout: vulkan.own(layout, ash::Device::destroy_pipeline_layout)?,
                device: device.clone(),
                pool: vulkan.own(pool, ash::Device::destroy_descriptor_pool)?,
                object_layout,
                frame_set: vk::DescriptorSet::null(),
                spare_image: sampled(nearest, shadow_map),
                uniforms: vulkan.buffer(size, vk::BufferUsageFlags::UNIFORM_BUFFER)?,
                first_block: 0,
            };
            let images = images.chain([sampled(compare, shadow_map)]);
            bindings.frame_set = bindings.set(frame_layout, 1, images)?;
            Ok(bindings)
        }
    }

    pub fn object_set(&self, image: Option<vk::DescriptorImageInfo>) -> Result<vk::DescriptorSet> {
        self.set(self.object_layout, 2, [image.unwrap_or(self.spare_image)])
    }

    /// Writes the uniforms of the frame `number`, and binds its set.
    ///
    /// # Safety
    /// `cmd` is recording, and the frame that last used the same uniforms has finished.
    pub unsafe fn begin_frame(
        &mut self,
        cmd: vk::CommandBuffer,
        number: u64,
        world: &World,
        view: &View,
        sun_view: &View,
    ) -> Result<()> {
        ensure!(world.objects.len() <= MAX_OBJECTS, "there are more than {MAX_OBJECTS} objects");
        self.first_block = (number % FRAMES_IN_FLIGHT) as usize * BLOCKS_PER_FRAME;
        let (first, light) = (self.offset(0), world.light);
        // SAFETY: the caller's promise. The other frames' blocks are left alone.
        let (blocks, _) =
            unsafe { &mut self.uniforms.bytes.as_mut()[first as usize..] }.as_chunks_mut();
        let frame = FrameBlock {
            world_from_clip: view.clip_from_world().inverse(),
            sun_from_world: sun_view.clip_from_world(),
            eye: view.view_from_world.inverse().w_axis,
            light: [light.to_sun, light.sun, light.sky, light.ground].map(|v| v.extend(0.0)),
        };
        write(&mut blocks[0], &[bytes_of(&frame)]);
        for (object, blocks) in world.objects.iter().zip(blocks[1..].chunks_mut(2)) {
            write(&mut blocks[0], &[bytes_of(&ObjectBlock::new(object))]);
            write_material(&mut blocks[1], object)?;
        }
        let (device, set) = (&self.device, [self.frame_set]);
        // SAFETY: the caller's promise.
        unsafe { device.cmd_bind_descriptor_sets(cmd, GRAPHICS, self.layout, 0, &set, &[first]) };
        Ok(())
    }

    /// Binds the object with this index, and the matrix to draw it with.
    ///
    /// # Safety
    /// `cmd` is recording the frame that was begun last.
    pub unsafe fn bind_object(
        &self,
        cmd: vk::CommandBuffer,
        index: usize,
        object: &Object,
        clip_from_world: Mat4,
    ) {
        let (device, layout) = (&self.device, self.layout);
        let offsets = [1, 2].map(|block| self.offset(2 * index + block));
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_bind_descriptor_sets(cmd, GRAPHICS, layout, 1, &[object.set], &offsets);
            device.cmd_push_constants(cmd, layout, Stages::VERTEX, 0, bytes_of(&clip_from_world));
        }
    }

    fn offset(&self, block: usize) -> u32 {
        ((self.first_block + block) * BLOCK) as u32
    }

    /// Makes a set whose first bindings are `uniforms` blocks, and whose next are `images`.
    fn set(
        &self,
        layout: vk::DescriptorSetLayout,
        uniforms: u32,
        images: impl IntoIterator<Item = vk::DescriptorImageInfo>,
    ) -> Result<vk::DescriptorSet> {
        let (device, layouts) = (&self.device, [layout]);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pool);
        let block =
            [vk::DescriptorBufferInfo::default().buffer(self.uniforms.raw).range(BLOCK as u64)];
        // SAFETY: the set is new, and its layout has these types.
        unsafe {
            let set = device.allocate_descriptor_sets(&info.set_layouts(&layouts))?[0];
            let to = |binding, kind| {
                vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding)
                    .descriptor_type(kind)
            };
            for binding in 0..uniforms {
                device.update_descriptor_sets(&[to(binding, UNIFORM).buffer_info(&block)], &[]);
            }
            for (binding, image) in (uniforms..).zip(images) {
                device.update_descriptor_sets(&[to(binding, IMAGE).image_info(&[image])], &[]);
            }
            Ok(set)
        }
    }
}

impl ObjectBlock {
    fn new(object: &Object) -> Self {
        Self {
            world_from_rest: object.bones.map(|bone| object.world_from_object * bone),
            color: object.color,
            inflate: object.material.inflation(),
            roughness: object.roughness,
            // A panel is a world of its own, which must not lie in the shadow of the panel itself.
            receives_shadow: object.panel.is_none().into(),
            padding: [0.0; 2],
        }
    }
}

/// An effect's parameters are std140 structs, which go into the engine's own uniform buffer.
fn write_material(block: &mut [u8; BLOCK], object: &Object) -> Result<()> {
    match &object.material {
        Material::Solid | Material::Outline(_) => {}
        Material::Inked(ink) => write(block, &[bytes_of(&ink.params())]),
        Material::Pane(scratch) => write(block, &[bytes_of(&scratch.params())]),
        Material::Crystal(crystal) => {
            let bounds = object.mesh.geometry.bounds();
            let stone = Stone::new(object.world_from_object, bounds, Vec3::ZERO)?;
            write(block, &[bytes_of(&crystal.params()?), bytes_of(&stone)]);
        }
    }
    Ok(())
}

fn write(block: &mut [u8; BLOCK], members: &[&[u8]]) {
    block.iter_mut().zip(members.iter().copied().flatten()).for_each(|(to, from)| *to = *from);
}

fn set_layout(vulkan: &Vulkan, types: &[Type]) -> Result<vk::DescriptorSetLayout> {
    let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1);
    let binding = binding.stage_flags(Stages::VERTEX | Stages::FRAGMENT);
    let bindings: Vec<_> =
        (0..).zip(types).map(|(i, &t)| binding.binding(i).descriptor_type(t)).collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the description is complete.
    let layout = unsafe { vulkan.device.create_descriptor_set_layout(&info, None) };
    vulkan.own(layout, ash::Device::destroy_descriptor_set_layout)
}
