//! The descriptor sets and push constants of the built-in material.
//!
//! Set 0 belongs to the view, set 1 to the mask, and set 2 to the object.

use ash::vk::{self, DescriptorType as Type};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::{Object, Shading};
use crate::crystal::{CrystalParams, Stone};
use crate::error::ensure;
use crate::gpu::{
    Descriptor, Frame, Gpu, Image, ImageDesc, Owned, SetLayout, Texture, TextureDesc,
};
use crate::ink::InkParams;
use crate::light::{Cascades, Lights, LightsParams, Shadows};
use crate::scratch::ScratchParams;
use crate::{Camera, Result};

pub(super) const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Constants {
    pub relative_from_object: [Vec4; 3],
    pub panel_plane: Vec4,
    pub front: Vec4,
    pub back: Vec4,
    pub roughness: f32,
    pub opacity: f32,
    pub handedness: f32,
    pub winding: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ViewParams {
    clip_from_relative: Mat4,
    eye: Vec4,
    lights: LightsParams,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Effects {
    crystal: CrystalParams,
    stone: Stone,
    ink: InkParams,
    scratch: ScratchParams,
}

/// The layouts, and stand-ins for images that a variant declares but does not read.
#[derive(Debug)]
pub(super) struct Bindings {
    pub view: SetLayout,
    pub object: SetLayout,
    white: Texture,
    no_shadows: vk::DescriptorImageInfo,
    _no_shadows: (Owned<vk::ImageView>, Image),
}

impl Bindings {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (buffer, image) = (Type::UNIFORM_BUFFER, Type::COMBINED_IMAGE_SAMPLER);
        let (texel, name) = (vk::Extent2D { width: 1, height: 1 }, "empty shadow map");
        let desc = ImageDesc::new(texel, vk::Format::D16_UNORM, vk::ImageUsageFlags::SAMPLED);
        // SAFETY: the bytes are one texel, and the view is kept with its image.
        let (view, map) = unsafe {
            let map = Image::with_data(gpu, name, &desc, &[0; 2])?;
            (map.view_of(gpu, name, vk::ImageViewType::TYPE_2D_ARRAY, map.whole())?, map)
        };
        let no_shadows = Shadows {
            layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            ..Shadows::new(view.raw(), Cascades::new(&[Mat4::IDENTITY])?)
        };
        Ok(Self {
            view: SetLayout::new(gpu, "surface view", STAGES, &[buffer, image])?,
            object: SetLayout::new(
                gpu,
                "surface",
                STAGES,
                &[buffer, image, image, image, image, image],
            )?,
            no_shadows: no_shadows.descriptor(gpu)?,
            _no_shadows: (view, map),
            white: Texture::new(gpu, &TextureDesc::new([1, 1], &[255; 4]))?,
        })
    }

    /// # Safety
    /// Any shadow map in `lights` is as its description says.
    pub unsafe fn view_set(
        &self,
        frame: &Frame,
        camera: &Camera,
        lights: &Lights,
    ) -> Result<vk::DescriptorSet> {
        ensure!(frame.has(self.white.ticket()), "Surfaces::new was called after Frame::prepare");
        let params = ViewParams {
            clip_from_relative: camera.clip_from_relative(),
            eye: camera.eye(),
            lights: lights.params(camera.origin())?,
        };
        let shadows =
            lights.shadows.map_or(Ok(self.no_shadows), |map| map.descriptor(frame.gpu()))?;
        let descriptors =
            [Descriptor::Buffer(frame.upload(&[params])?), Descriptor::Image(shadows)];
        // SAFETY: the caller's promise.
        unsafe { frame.descriptor_set(&self.view, &descriptors) }
    }

    /// The set with a front and a back texture and, if there is an object, its effects.
    pub fn object_set(
        &self,
        frame: &Frame,
        textures: [Option<&Texture>; 2],
        object: Option<&Object<'_>>,
        origin: Vec3,
    ) -> Result<vk::DescriptorSet> {
        let uploaded = textures.iter().flatten().all(|texture| frame.has(texture.ticket()));
        ensure!(uploaded, "a texture was made after Frame::prepare");
        let (ink, scratch) = object.map_or((None, None), |object| (object.ink, object.scratch));
        let mut effects = Effects::zeroed();
        if let Some(object) = object
            && let Shading::Crystal(crystal) = &object.material.shading
        {
            effects.crystal = crystal.params()?;
            effects.stone =
                Stone::new(object.world_from_object, object.mesh.geometry().bounds(), origin)?;
        }
        effects.ink = ink.map_or(effects.ink, |ink| ink.params());
        effects.scratch = scratch.map_or(effects.scratch, |scratch| scratch.params());

        let image = |image: Option<_>| Descriptor::Image(image.unwrap_or(self.white.descriptor()));
        let descriptors = [
            Descriptor::Buffer(frame.upload(&[effects])?),
            image(textures[0].map(Texture::descriptor)),
            image(textures[1].map(Texture::descriptor)),
            image(ink.and_then(|ink| ink.descriptor())),
            image(ink.and_then(|ink| ink.noise_descriptor())),
            image(scratch.map(|scratch| scratch.descriptor())),
        ];
        // SAFETY: the descriptors are in the order of the layout, and every image is ready to sample.
        unsafe { frame.descriptor_set(&self.object, &descriptors) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::gpu::spirv;

    #[test]
    fn parameters_match_the_shader() {
        let spirv = spirv!("surface/object.frag.LAYERS.CRYSTAL");
        assert_layout!(
            spirv,
            Block::PushConstants,
            [],
            Constants {
                relative_from_object,
                panel_plane,
                front,
                back,
                roughness,
                opacity,
                handedness,
                winding,
            }
        );
        assert_layout!(
            spirv,
            Block::Binding(0, 0),
            [],
            ViewParams { clip_from_relative, eye, lights }
        );
        assert_layout!(spirv, Block::Binding(2, 0), [], Effects { crystal, stone, ink, scratch });
    }
}
