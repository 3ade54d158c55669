//! glTF's materials.

use std::sync::Arc;

use ash::vk::{self, Filter, SamplerMipmapMode};
use glam::{Affine2, Vec2, Vec3, Vec4};
use image::{DynamicImage, RgbaImage};
use rustc_hash::FxHashMap;

use super::document::{Document, Uri, item, unpack};
use super::json;
use crate::Result;
use crate::gpu::{Encoding, Filters};
use crate::scene::files::{at, decode_texture, invalid, read_texture};
use crate::scene::model::builder::Builder;
use crate::scene::model::{BaseColor, ModelImage};
use crate::surface::{Map, Pbr};

/// In the specular-glossiness model, a material whose diffuse color is darker than this is a metal.
const METAL_DIFFUSE: f32 = 0.04;

/// Adds materials and their images to a model, each when it is first used.
#[derive(Default)]
pub(super) struct Materials {
    added: FxHashMap<usize, usize>,
    images: FxHashMap<usize, Option<Arc<RgbaImage>>>,
}

impl Materials {
    /// The model's index for a primitive's material, if it has one.
    pub fn of_primitive(
        &mut self,
        document: &Document,
        primitive: &json::Primitive,
        builder: &mut Builder,
    ) -> Result<Option<usize>> {
        let Some(index) = primitive.material else { return Ok(None) };
        self.add(document, index, builder).map(Some)
    }

    /// The model's index for a material of the document.
    fn add(&mut self, document: &Document, index: usize, builder: &mut Builder) -> Result<usize> {
        if let Some(&added) = self.added.get(&index) {
            return Ok(added);
        }
        let json = item(&document.root.materials, index, "material")?;
        let (mut base, mut pbr) = factors(json);
        if let Some(info) = base_color(json).1
            && let Some(ModelImage { image, wrap, filters, .. }) =
                self.texture(document, info, Encoding::Srgb, builder)?
        {
            base = BaseColor { image: Some(image), wrap, filters, ..base };
        }
        let older = json.extensions.specular_glossiness.as_ref();
        if older.is_some_and(|older| older.specular_glossiness_texture.is_some()) {
            builder.leave_out("specular and glossiness maps");
        }

        let (set, uv_transform) = uv_mapping(Some(json), builder.is_legacy);
        let slots = [
            (&mut pbr.metallic_roughness_map, Encoding::Linear, "metal and roughness"),
            (&mut pbr.normal_map, Encoding::Linear, "normal"),
            (&mut pbr.occlusion_map, Encoding::Linear, "occlusion"),
            (&mut pbr.emissive_map, Encoding::Srgb, "emissive"),
        ];
        for ((slot, encoding, name), info) in slots.into_iter().zip(maps(json)) {
            let Some(info) = info else { continue };
            // The mesh's first UVs are already transformed, for the base color.
            let (own_set, own_transform) = mapping(info);
            let uses_second_uvs = own_set != set;
            let uv_transform = match own_transform {
                own if uses_second_uvs => own,
                own if own == uv_transform => Affine2::IDENTITY,
                own => own * uv_transform.inverse(),
            };
            if uses_second_uvs && Some(own_set) != second_set(json, set)
                || !uv_transform.is_finite()
            {
                builder.leave_out(&format!("{name} maps on a third set of UVs"));
                continue;
            }
            let texture = self.texture(document, info, encoding, builder)?;
            *slot = texture.map(|texture| Map { texture, uv_transform, uses_second_uvs });
        }
        // These factors are made to scale their maps. Alone, they would show all over the surface.
        let [has_metal_map, .., has_emissive_map] = maps(json).map(|info| info.is_some());
        if has_metal_map && pbr.metallic_roughness_map.is_none() {
            (pbr.metallic, pbr.roughness) = (0.0, None);
        }
        if has_emissive_map && pbr.emissive_map.is_none() {
            pbr.emissive = Vec3::ZERO;
        }
        pbr.validate().map_err(at(format_args!("material {index}")))?;
        Ok(*self.added.entry(index).or_insert(builder.add_material(base, pbr)))
    }

    /// `None` if it cannot be read, which is a warning.
    fn texture(
        &mut self,
        document: &Document,
        info: &json::TextureInfo,
        encoding: Encoding,
        builder: &mut Builder,
    ) -> Result<Option<ModelImage>> {
        let texture = item(&document.root.textures, info.index, "texture")?;
        let sampler = texture.sampler.map(|index| item(&document.root.samplers, index, "sampler"));
        let unspecified = json::Sampler::default();
        let sampler = sampler.transpose()?.unwrap_or(&unspecified);
        let (wrap, filters) =
            ([sampler.wrap_s, sampler.wrap_t].map(address_mode), filters(sampler));
        let webp = texture.extensions.get("EXT_texture_webp").and_then(|webp| webp.source);
        let Some(source) = texture.source.or(webp) else {
            if texture.extensions.is_empty() {
                builder.leave_out("a texture with no image");
            }
            texture.extensions.keys().for_each(|name| match name.as_str() {
                "KHR_texture_basisu" => builder.leave_out("KTX2 textures (KHR_texture_basisu)"),
                _ => builder.leave_out(name),
            });
            return Ok(None);
        };
        let image = self.image(document, source, builder)?;
        Ok(image.map(|image| ModelImage { image, encoding, wrap, filters }))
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

/// A material's values in the older specular-glossiness model, unless it has a texture in the core one.
fn specular_glossiness(json: &json::Material) -> Option<&json::Glossy> {
    let older = json.extensions.specular_glossiness.as_ref();
    older.filter(|_| json.pbr_metallic_roughness.base_color_texture.is_none())
}

/// A material's color and texture. The older model's diffuse ones stand in.
fn base_color(json: &json::Material) -> (Option<[f32; 4]>, Option<&json::TextureInfo>) {
    let core = &json.pbr_metallic_roughness;
    match specular_glossiness(json) {
        Some(older) => (older.diffuse_factor, older.diffuse_texture.as_ref()),
        None => (core.base_color_factor, core.base_color_texture.as_ref()),
    }
}

/// A material without its images. Values are brought into their ranges.
fn factors(json: &json::Material) -> (BaseColor, Pbr<ModelImage>) {
    let share = |value: Option<f32>| value.unwrap_or(1.0).clamp(0.0, 1.0);
    let (core, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let color = base_color(json).0.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE);
    let emissive = json.emissive_factor.first_chunk().map_or(Vec3::ZERO, |&rgb| rgb.into());
    let mut base = BaseColor { color, ..BaseColor::default() };
    let mut pbr = Pbr {
        single_sided: !json.double_sided,
        unlit: extensions.unlit.is_some(),
        metallic: share(core.metallic_factor),
        roughness: Some(share(core.roughness_factor)),
        normal_scale: json.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
        occlusion_strength: share(json.occlusion_texture.as_ref().and_then(|info| info.strength)),
        emissive: (emissive * extensions.emissive.emissive_strength.unwrap_or(1.0)).max(Vec3::ZERO),
        ..Pbr::default()
    };
    match json.alpha_mode.as_str() {
        "MASK" => base.alpha_cutoff = Some(json.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0)),
        "BLEND" => pbr.blend = Some(color.w),
        _ => base.color.w = 1.0,
    }
    if let Some(older) = specular_glossiness(json) {
        let is_even = older.specular_glossiness_texture.is_none();
        pbr.metallic = 0.0;
        pbr.roughness = is_even.then(|| 1.0 - share(older.glossiness_factor));
        if is_even && color.truncate().max_element() < METAL_DIFFUSE {
            let specular = older.specular_factor.map_or(Vec3::ONE, Vec3::from);
            (base.color, pbr.metallic) = (specular.saturate().extend(base.color.w), 1.0);
        }
    }
    (base, pbr)
}

/// In the order of [`Pbr::maps`].
fn maps(json: &json::Material) -> [Option<&json::TextureInfo>; 4] {
    let metal = &json.pbr_metallic_roughness.metallic_roughness_texture;
    [metal, &json.normal_texture, &json.occlusion_texture, &json.emissive_texture]
        .map(Option::as_ref)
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

/// The codes are OpenGL's.
fn filters(sampler: &json::Sampler) -> Filters {
    let (minify, mipmaps) = match sampler.min_filter {
        9728 => (Filter::NEAREST, None),
        9729 => (Filter::LINEAR, None),
        9984 => (Filter::NEAREST, Some(SamplerMipmapMode::NEAREST)),
        9985 => (Filter::LINEAR, Some(SamplerMipmapMode::NEAREST)),
        9986 => (Filter::NEAREST, Some(SamplerMipmapMode::LINEAR)),
        _ => (Filter::LINEAR, Some(SamplerMipmapMode::LINEAR)),
    };
    let magnify = if sampler.mag_filter == 9728 { Filter::NEAREST } else { Filter::LINEAR };
    Filters { magnify, minify, mipmaps }
}

/// Which set of texture coordinates a material gives its mesh, and how it transforms them. They are
/// those of its base color, or else of its first map.
pub(super) fn uv_mapping(material: Option<&json::Material>, is_legacy: bool) -> (u32, Affine2) {
    let info = material.and_then(|json| match is_legacy {
        true => json.pbr_metallic_roughness.base_color_texture.as_ref(),
        false => base_color(json).1.or(maps(json).into_iter().flatten().next()),
    });
    info.map_or((0, Affine2::IDENTITY), mapping)
}

/// The first set of texture coordinates that a material's maps use besides `first`.
pub(super) fn second_set(json: &json::Material, first: u32) -> Option<u32> {
    maps(json).into_iter().flatten().map(|info| mapping(info).0).find(|&set| set != first)
}

fn mapping(info: &json::TextureInfo) -> (u32, Affine2) {
    let json::TextureTransform { offset, rotation, scale, tex_coord } = info.extensions.transform;
    let scale = scale.map_or(Vec2::ONE, Vec2::from);
    // The rotation is counter-clockwise with V pointing down.
    let transform = Affine2::from_scale_angle_translation(scale, -rotation, offset.into());
    (tex_coord.unwrap_or(info.tex_coord), transform)
}
