//! The descriptor sets of the built-in material.
//!
//! Set 0 is the mask's. Set 1 belongs to the view, and holds the parameters of all its objects. Set 2
//! holds the images of one draw, and set 3 the buffers of an outline.
//!
//! The arrays come last among the uniform buffers: lavapipe 22.3 crashes on a shader that branches on
//! a value at a fixed offset in any but its first three.

use ash::vk::{self, DescriptorType as Type};
use glam::Mat4;

use super::deformed::VECTOR_BYTES;
use super::params::{LayerParams, ViewParams};
use super::run_data::{CRYSTALS_BYTES, MEMBERS_BYTES, OBJECTS_BYTES};
use super::{Deformed, Object};
use crate::error::ensure;
use crate::gpu::{
    Descriptor, Frame, Gpu, Image, ImageDesc, Owned, SetLayout, Slice, Texture, TextureDesc,
};
use crate::light::{Cascades, Shadows};
use crate::{Error, Result};

pub(super) const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);

/// The front's texture, the back's, and the maps in the order of [`Pbr::maps`](super::Pbr::maps).
pub(super) type Textures<'a> = [Option<&'a Texture>; 6];

/// The set layouts, and placeholders for images that a variant declares but does not read.
#[derive(Debug)]
pub(super) struct Bindings {
    pub view: SetLayout,
    pub images: SetLayout,
    pub outline: SetLayout,
    white: Texture,
    white_array: Owned<vk::ImageView>,
    no_shadows: vk::DescriptorImageInfo,
    _no_shadows: (Owned<vk::ImageView>, Image),
}

/// Set 1 of one view.
#[derive(Debug, Clone, Copy)]
pub(super) struct ViewSet {
    pub set: vk::DescriptorSet,
    /// The dynamic offset from one draw's layers to the next.
    pub layers_step: u32,
}

impl Bindings {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (texel, name) = (vk::Extent2D { width: 1, height: 1 }, "empty shadow map");
        let desc = ImageDesc::new(texel, vk::Format::D16_UNORM, vk::ImageUsageFlags::SAMPLED);
        let white = Texture::new(gpu, &TextureDesc::new([1, 1], &[255; 4]))?;
        // SAFETY: the bytes are one texel, and each view is kept with its image.
        let (view, map, white_array) = unsafe {
            let array_of = |image: &Image| {
                image.view_of(gpu, name, vk::ImageViewType::TYPE_2D_ARRAY, image.whole())
            };
            let map = Image::with_data(gpu, name, &desc, &[0; 2])?;
            (array_of(&map)?, map, array_of(white.image())?)
        };
        let no_shadows = Shadows {
            layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            ..Shadows::new(view.raw(), Cascades::new(&[Mat4::IDENTITY])?)
        };
        let (image, per_draw) = (Type::COMBINED_IMAGE_SAMPLER, Type::UNIFORM_BUFFER_DYNAMIC);
        let view_types =
            [Type::UNIFORM_BUFFER, image, per_draw, per_draw, per_draw, image, per_draw];
        Ok(Self {
            view: SetLayout::new(gpu, "surface view", STAGES, &view_types)?,
            images: SetLayout::new(gpu, "surface images", STAGES, &[image; 10])?,
            outline: SetLayout::new(
                gpu,
                "surface outline",
                vk::ShaderStageFlags::VERTEX,
                &[Type::STORAGE_BUFFER; 3],
            )?,
            no_shadows: no_shadows.descriptor(gpu)?,
            _no_shadows: (view, map),
            white_array,
            white,
        })
    }

    /// # Safety
    /// Any shadow map is as its description says.
    pub unsafe fn view_set(
        &self,
        frame: &Frame,
        params: &ViewParams,
        run_data: Slice,
        layers: &[LayerParams],
        shadows: Option<Shadows>,
        shard_tables: Option<vk::DescriptorImageInfo>,
    ) -> Result<ViewSet> {
        ensure!(frame.has(self.white.ticket()), "Surfaces::new was called after Frame::prepare");
        let shadows = shadows.map_or(Ok(self.no_shadows), |map| map.descriptor(frame.gpu()))?;
        let no_tables = self.white.descriptor().image_view(self.white_array.raw());
        let (layers, layers_step) = frame.upload_uniforms(layers)?;
        let descriptors = [
            Descriptor::Buffer(frame.upload(&[*params])?),
            Descriptor::Image(shadows),
            Descriptor::Buffer(layers),
            Descriptor::Buffer(Slice { size: OBJECTS_BYTES as u64, ..run_data }),
            Descriptor::Buffer(Slice { size: CRYSTALS_BYTES as u64, ..run_data }),
            Descriptor::Image(shard_tables.unwrap_or(no_tables)),
            Descriptor::Buffer(Slice { size: MEMBERS_BYTES as u64, ..run_data }),
        ];
        // SAFETY: the descriptors are in the order of the layout; the rest is the caller's promise.
        Ok(ViewSet { set: unsafe { frame.descriptor_set(&self.view, &descriptors) }?, layers_step })
    }

    /// The set from which the outline of an object reads its mesh, its positions and its cover's UVs.
    /// If `positions` are given, they replace the object's own.
    ///
    /// # Safety
    /// The object has been checked, and any deformed positions are as their description says.
    pub unsafe fn outline_set(
        &self,
        frame: &Frame,
        object: &Object<'_>,
        positions: Option<Slice>,
    ) -> Result<vk::DescriptorSet> {
        let from_start = |buffer, size| Slice { buffer, offset: 0, size };
        let mesh = from_start(object.mesh.buffer.raw(), object.mesh.indices);
        let last = object.mesh.geometry().positions().len() as u64 - 1;
        let deformed = object.deformed.map(|Deformed { positions: it, .. }| {
            from_start(it.buffer, it.offset + last * u64::from(it.stride) + u64::from(VECTOR_BYTES))
        });
        let positions = positions.or(deformed).unwrap_or(mesh);
        let most = frame.gpu().limits().max_storage_buffer_range.into();
        Error::check_limit(
            "the end of an outline's positions in their buffer",
            positions.size,
            most,
        )?;
        let uvs = object.scratch.and_then(|scratch| scratch.vertex_buffer());
        let uvs = uvs.map_or(mesh, |uvs| from_start(uvs.raw(), uvs.size()));
        // SAFETY: all three are storage buffers, in the order of the layout.
        unsafe {
            frame.descriptor_set(&self.outline, &[mesh, positions, uvs].map(Descriptor::Buffer))
        }
    }

    /// The set with some textures and, if there is an object, the images of its layers.
    pub fn image_set(
        &self,
        frame: &Frame,
        textures: Textures<'_>,
        object: Option<&Object<'_>>,
    ) -> Result<vk::DescriptorSet> {
        let uploaded = textures.iter().flatten().all(|texture| frame.has(texture.ticket()));
        ensure!(uploaded, "a texture was made after Frame::prepare");
        let (ink, scratch) = object.map_or((None, None), |object| (object.ink, object.scratch));
        let level =
            object.and_then(|object| object.member).map(|member| member.level().descriptor());
        let [front, back, metal, normal, occlusion, emissive] =
            textures.map(|texture| texture.map(Texture::descriptor));
        let images = [
            front,
            back,
            ink.and_then(|ink| ink.descriptor()),
            object.and_then(Object::paint).and_then(|ink| ink.level().noise_descriptor()),
            scratch.map(|scratch| scratch.filtered_descriptor()),
            level.or(Some(self.white.descriptor().image_view(self.white_array.raw()))),
            metal,
            normal,
            occlusion,
            emissive,
        ];
        let images = images.map(|image| image.unwrap_or(self.white.descriptor()));
        // SAFETY: the images are in the order of the layout, are ours or those of textures, and are ready to sample.
        unsafe { frame.image_set(&self.images, &images) }
    }
}
