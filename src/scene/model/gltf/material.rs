//! The base color of glTF materials.

use std::sync::Arc;

use ash::vk;
use glam::{Affine2, Vec2, Vec4};
use image::{DynamicImage, RgbaImage};
use rustc_hash::FxHashMap;

use super::document::{Document, Uri, item, unpack};
use super::json;
use crate::Result;
use crate::scene::files::{at, decode_texture, invalid, read_texture};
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
        left_out(json).for_each(|what| builder.leave_out(what));
        let (factor, texture) = base_color(json);
        let color = factor.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE);
        let mut material = BaseColor { color, ..BaseColor::default() };
        match json.alpha_mode.as_str() {
            "MASK" => {
                material.alpha_cutoff = Some(json.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0))
            }
            "BLEND" => material.alpha_cutoff = Some(BLEND_CUTOFF),
            _ => material.color.w = 1.0,
        }
        if let Some(info) = texture {
            let texture = item(&root.textures, info.index, "texture")?;
            if let Some(sampler) = texture.sampler {
                let sampler = item(&root.samplers, sampler, "sampler")?;
                material.wrap = [sampler.wrap_s, sampler.wrap_t].map(address_mode);
            }
            let webp = texture.extensions.get("EXT_texture_webp").and_then(|webp| webp.source);
            match texture.source.or(webp) {
                Some(source) => material.image = self.image(document, source, builder)?,
                None if texture.extensions.is_empty() => {
                    builder.leave_out("a texture with no image")
                }
                None => texture.extensions.keys().for_each(|name| match name.as_str() {
                    "KHR_texture_basisu" => builder.leave_out("KTX2 textures (KHR_texture_basisu)"),
                    _ => builder.leave_out(name),
                }),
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

/// A material's color and texture. The diffuse ones of the older specular-glossiness model stand in.
fn base_color(json: &json::Material) -> (Option<[f32; 4]>, Option<&json::TextureInfo>) {
    let pbr = &json.pbr_metallic_roughness;
    match json.extensions.specular_glossiness.as_ref().filter(|_| pbr.base_color_texture.is_none())
    {
        Some(older) => (older.diffuse_factor, older.diffuse_texture.as_ref()),
        None => (pbr.base_color_factor, pbr.base_color_texture.as_ref()),
    }
}

/// What a material has that would show, and is not drawn.
fn left_out(json: &json::Material) -> impl Iterator<Item = &'static str> {
    let features = [
        (json.normal_texture.is_some(), "normal maps"),
        (json.occlusion_texture.is_some(), "occlusion maps"),
        (
            json.pbr_metallic_roughness.metallic_roughness_texture.is_some(),
            "metal and roughness maps",
        ),
        (json.emissive_factor.iter().any(|&channel| channel > 0.0), "emissive light"),
        (json.alpha_mode == "BLEND", "alpha blending"),
    ];
    features.into_iter().filter_map(|(is_there, name)| is_there.then_some(name))
}

fn decode(document: &Document, image: &json::Image, builder: &mut Builder) -> Result<DynamicImage> {
    match (image.uri.as_deref().map(Uri::new), image.buffer_view) {
        (Some(Uri::Data(data)), _) => decode_texture(&unpack(&data)?),
        (Some(Uri::File(name)), _) => read_texture(&builder.root.resource(builder.path, &name)?),
        (None, Some(view)) => decode_texture(document.view(view)?.0),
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
pub(super) fn uv_mapping(material: Option<&json::Material>, is_legacy: bool) -> (u32, Affine2) {
    let info = material.and_then(|json| match is_legacy {
        true => json.pbr_metallic_roughness.base_color_texture.as_ref(),
        false => base_color(json).1,
    });
    info.map_or((0, Affine2::IDENTITY), |info| {
        let json::TextureTransform { offset, rotation, scale, tex_coord } =
            info.extensions.transform;
        let scale = scale.map_or(Vec2::ONE, Vec2::from);
        // The rotation is counter-clockwise with V pointing down.
        let transform = Affine2::from_scale_angle_translation(scale, -rotation, offset.into());
        (tex_coord.unwrap_or(info.tex_coord), transform)
    })
}
