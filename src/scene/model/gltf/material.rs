//! The base color of glTF materials.

use std::sync::Arc;

use ash::vk;
use glam::{Affine2, Vec2, Vec4};
use image::{DynamicImage, RgbaImage};
use rustc_hash::FxHashMap;

use super::document::{Document, Uri, item, unpack};
use super::json;
use crate::Result;
use crate::scene::files::{at, decode_image, invalid, read_image};
use crate::scene::model::BaseColor;
use crate::scene::model::builder::Builder;

/// Blended materials are drawn opaque, except where they are all but invisible.
const BLEND_CUTOFF: f32 = 0.1;

/// Adds materials and their images to a model, each when it is first used.
#[derive(Default)]
pub(super) struct Materials {
    added: FxHashMap<usize, usize>,
    images: FxHashMap<usize, Option<Arc<RgbaImage>>>,
}

impl Materials {
    /// The model's index for a material of the document.
    pub fn add(
        &mut self,
        document: &Document,
        index: usize,
        builder: &mut Builder,
    ) -> Result<usize> {
        if let Some(&added) = self.added.get(&index) {
            return Ok(added);
        }
        let root = &document.root;
        let json = item(&root.materials, index, "material")?;
        let pbr = &json.pbr_metallic_roughness;
        let color =
            pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE);
        let mut material = BaseColor { color, ..BaseColor::default() };
        match json.alpha_mode.as_str() {
            "MASK" => {
                material.alpha_cutoff = Some(json.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0))
            }
            "BLEND" => material.alpha_cutoff = Some(BLEND_CUTOFF),
            _ => material.color.w = 1.0,
        }
        if let Some(info) = &pbr.base_color_texture {
            let texture = item(&root.textures, info.index, "texture")?;
            if let Some(sampler) = texture.sampler {
                let sampler = item(&root.samplers, sampler, "sampler")?;
                material.wrap = [sampler.wrap_s, sampler.wrap_t].map(address_mode);
            }
            match texture.source {
                Some(source) => material.image = self.image(document, source, builder)?,
                None => builder.warn(format!("texture {} is not a PNG or a JPEG", info.index)),
            }
        }
        builder.materials.push(material);
        Ok(*self.added.entry(index).or_insert(builder.materials.len() - 1))
    }

    fn image(
        &mut self,
        document: &Document,
        index: usize,
        builder: &mut Builder,
    ) -> Result<Option<Arc<RgbaImage>>> {
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }
        let image = decode(document, item(&document.root.images, index, "image")?, builder);
        let image = builder.texture(image.map_err(at(format!("image {index}"))))?;
        Ok(self.images.entry(index).or_insert(image).clone())
    }
}

fn decode(document: &Document, image: &json::Image, builder: &mut Builder) -> Result<DynamicImage> {
    match (image.uri.as_deref().map(Uri::new), image.buffer_view) {
        (Some(Uri::Data(data)), _) => decode_image(&unpack(&data)?),
        (Some(Uri::File(name)), _) => read_image(&builder.root.resource(builder.path, &name)?),
        (None, Some(view)) => decode_image(document.view(view)?.0),
        (None, None) => Err(invalid("it has no data")),
    }
}

fn address_mode(code: u32) -> vk::SamplerAddressMode {
    match code {
        33071 => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        33648 => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::REPEAT,
    }
}

/// Which set of texture coordinates a material's base color uses, and how it transforms them.
pub(super) fn uv_mapping(material: Option<&json::Material>) -> (u32, Affine2) {
    let info = material.and_then(|json| json.pbr_metallic_roughness.base_color_texture.as_ref());
    info.map_or((0, Affine2::IDENTITY), |info| {
        let json::TextureTransform { offset, rotation, scale, tex_coord } =
            info.extensions.transform;
        let scale = scale.map_or(Vec2::ONE, Vec2::from);
        // The rotation is counter-clockwise with V pointing down.
        let transform = Affine2::from_scale_angle_translation(scale, -rotation, offset.into());
        (tex_coord.unwrap_or(info.tex_coord), transform)
    })
}
