//! An object's material, from its keys and its model.

use std::path::PathBuf;

use ash::vk::SamplerAddressMode;
use glam::{Mat2, Vec2, Vec3, Vec4};

use super::uploads::{UploadedImage, Uploads};
use super::within;
use crate::Result;
use crate::error::check_fraction;
use crate::mesh::Geometry;
use crate::scene::schema::{self, Color};
use crate::scene::{BaseColor, Model, ModelPart};
use crate::surface::{Material, Outline, Part, Pbr, Shading, Side, Toon};

/// For scores, a blended surface is there where its alpha is at least this. Coats fade out below it.
const FAINT: f32 = 0.1;

/// A side, and the image and cutoff that give it its shape, if any do.
type Cutout = (Side, Option<(UploadedImage, f32)>);

/// The material, and the image and cutoff that give the whole surface its shape, if any do.
pub(super) fn make(
    object: &schema::Object,
    model: &Model,
    uploads: &mut Uploads,
) -> Result<(Material, Option<(UploadedImage, f32)>)> {
    let roughness = object.roughness.unwrap_or(Material::default().roughness);
    check_fraction("`roughness`", roughness)?;
    check_fraction("`opacity`", object.opacity)?;
    Toon::from(object.toon).validate().map_err(within("toon"))?;
    let outline = object.outline.map(Outline::from);
    outline.iter().try_for_each(Outline::validate).map_err(within("outline"))?;
    let is_replaced = object.color.is_some() || object.texture.is_some();
    let mut given = |color: Option<Color>,
                     texture: &Option<PathBuf>,
                     crops: bool|
     -> Result<Cutout> {
        // Repeating an image that is used once would bleed each edge into the opposite one.
        let mut uvs = model.geometry.uvs().filter(|_| texture.is_some()).into_iter().flatten();
        let repeats = uvs.any(|uv| uv.min_element() < 0.0 || uv.max_element() > 1.0);
        let address =
            if repeats { SamplerAddressMode::REPEAT } else { SamplerAddressMode::CLAMP_TO_EDGE };
        let aspect = crops.then(|| uv_aspect(object, &model.geometry)).flatten();
        let uploaded = match texture.as_deref().zip(aspect) {
            Some((path, aspect)) => {
                let image = uploads.assets.cropped_image(path, aspect)?;
                Some(uploads.color_image(image, address)?)
            }
            None => uploads.image_file(texture.as_deref(), address)?,
        };
        let cutoff = if has_alpha(uploaded.as_ref()) { object.alpha_cutoff } else { 0.0 };
        Ok(side(color.map_or(Vec3::ONE, Color::linear), uploaded, cutoff))
    };
    let back = (object.back_color.is_some() || object.back_texture.is_some())
        .then(|| {
            given(object.back_color, &object.back_texture, false).map_err(within("back_texture"))
        })
        .transpose()?;
    let mut sides = if is_replaced {
        vec![given(object.color, &object.texture, object.crop_texture).map_err(within("texture"))?]
    } else {
        let plain =
            if model.geometry.colors().is_some() { Color::WHITE } else { object.plain_color };
        let of_part = |part: &ModelPart| match &part.base_color {
            Some(base) => model_side(object, model, part, base, uploads),
            None => Ok((plain.linear().into(), None)),
        };
        model.parts.iter().map(of_part).collect::<Result<_>>()?
    };

    let (front, shape) = if sides.len() == 1 { sides.remove(0) } else { Cutout::default() };
    let parts = (model.parts.iter().zip(sides))
        .map(|(part, (front, _))| Part { triangles: part.triangles.clone(), front });
    let material = Material {
        shading: shading(object, 0.0),
        front,
        back: back.map(|(side, _)| side),
        parts: parts.collect(),
        vertex_colors: !is_replaced,
        roughness,
        opacity: object.opacity,
        outline,
        crystal_bounds: None,
    };
    Ok((material, shape))
}

/// The aspect ratio that the unit square of UVs has on an object, as a mean weighted by area.
fn uv_aspect(object: &schema::Object, geometry: &Geometry) -> Option<f32> {
    let (uvs, scale) = (geometry.uvs()?, object.total_scale(geometry.bounds()));
    let lengths = geometry.triangles().iter().map(|&triangle| {
        let [a, b, c] = geometry.corners(triangle).map(|corner| corner * scale);
        let [uv_a, uv_b, uv_c] = triangle.map(|vertex| uvs[vertex as usize]);
        let position_from_uv = Mat2::from_cols(uv_b - uv_a, uv_c - uv_a).inverse_or_zero();
        let length = |weights: Vec2| ((b - a) * weights.x + (c - a) * weights.y).length();
        Vec2::new(length(position_from_uv.x_axis), length(position_from_uv.y_axis))
            * (b - a).cross(c - a).length()
    });
    let lengths: Vec2 = lengths.sum();
    Some(lengths.x / lengths.y).filter(|aspect| aspect.is_normal())
}

pub(super) fn shading(object: &schema::Object, time: f64) -> Shading {
    match object.material {
        schema::Shading::Lit => Shading::Lit,
        schema::Shading::Unlit => Shading::Unlit,
        schema::Shading::Toon => Shading::Toon(object.toon.into()),
        schema::Shading::Crystal => Shading::Crystal(object.crystal.at(time)),
    }
}

fn model_side(
    object: &schema::Object,
    model: &Model,
    part: &ModelPart,
    base: &BaseColor,
    uploads: &mut Uploads,
) -> Result<Cutout> {
    let uploaded = base.texture().map(|image| uploads.image(&image)).transpose()?;
    let corners = part.triangles.clone().flat_map(|it| model.geometry.triangles()[it as usize]);
    let has_vertex_alpha = |colors: &[Vec4]| corners.clone().any(|it| colors[it as usize].w < 1.0);
    let is_uneven = (part.pbr.blend.is_some() || base.alpha_cutoff.is_some())
        && (has_alpha(uploaded.as_ref()) || model.geometry.colors().is_some_and(has_vertex_alpha));
    // A cutoff or a blend that changes nothing would still cost early depth tests and culling.
    let over_factor = |alpha: f32| (alpha / base.color.w.max(f32::MIN_POSITIVE)).min(2.0);
    let cutoff = base.alpha_cutoff.map(over_factor).filter(|&cutoff| is_uneven || cutoff > 1.0);
    let pbr = Pbr {
        blend: part.pbr.blend.filter(|&alpha| is_uneven || alpha < 1.0),
        roughness: part.pbr.roughness.filter(|_| object.roughness.is_none()),
        ..part.pbr.with_images(|image| Ok(uploads.image(image)?.texture))?
    };
    let faint = uploaded.clone().filter(|it| pbr.blend.is_some() && !it.is_opaque);
    let (side, shape) = side(base.color.truncate(), uploaded, cutoff.unwrap_or(0.0));
    let shape = shape.or(faint.map(|uploaded| (uploaded, over_factor(FAINT))));
    Ok((Side { pbr: (pbr != Pbr::default()).then(|| pbr.into()), ..side }, shape))
}

fn has_alpha(uploaded: Option<&UploadedImage>) -> bool {
    uploaded.is_some_and(|uploaded| !uploaded.is_opaque)
}

fn side(color: Vec3, uploaded: Option<UploadedImage>, alpha_cutoff: f32) -> Cutout {
    let texture = uploaded.as_ref().map(|uploaded| uploaded.texture.clone());
    let shape = uploaded.filter(|uploaded| !uploaded.is_opaque && alpha_cutoff > 0.0);
    (Side { texture, alpha_cutoff, ..color.into() }, shape.map(|uploaded| (uploaded, alpha_cutoff)))
}
