//! An object's material, from its keys and its model.

use std::path::PathBuf;

use ash::vk::SamplerAddressMode;
use glam::Vec3;

use super::uploads::{Picture, Uploads};
use super::within;
use crate::Result;
use crate::error::check_share;
use crate::scene::schema::{self, Color};
use crate::scene::{BaseColor, Model, ModelPart};
use crate::surface::{Material, Part, Shading, Skin};

/// A skin, and the picture that it cuts its shape from, if it does.
type Cutout = (Skin, Option<Picture>);

/// The material, and the picture and cutoff that give the whole surface its shape, if any do.
pub(super) fn material(
    object: &schema::Object,
    model: &Model,
    uploads: &mut Uploads,
) -> Result<(Material, Option<(Picture, f32)>)> {
    check_share("`roughness`", object.roughness)?;
    check_share("`opacity`", object.opacity)?;
    let is_replaced = object.color.is_some() || object.texture.is_some();
    let mut given = |color: Option<Color>, texture: &Option<PathBuf>| -> Result<Cutout> {
        // Repeating an image that is used once would bleed each edge into the opposite one.
        let mut uvs = model.geometry.uvs().filter(|_| texture.is_some()).into_iter().flatten();
        let repeats = uvs.any(|uv| uv.min_element() < 0.0 || uv.max_element() > 1.0);
        let address =
            if repeats { SamplerAddressMode::REPEAT } else { SamplerAddressMode::CLAMP_TO_EDGE };
        let picture = uploads.picture_file(texture.as_deref(), address)?;
        Ok(skin(color.map_or(Vec3::ONE, Color::linear), picture, object.alpha_cutoff))
    };
    let back = (object.back_color.is_some() || object.back_texture.is_some())
        .then(|| given(object.back_color, &object.back_texture).map_err(within("back_texture")))
        .transpose()?;
    let mut skins = if is_replaced {
        vec![given(object.color, &object.texture).map_err(within("texture"))?]
    } else {
        let plain =
            if model.geometry.colors().is_some() { Color::WHITE } else { object.plain_color };
        let of_part = |part: &ModelPart| match &part.base_color {
            Some(material) => model_skin(material, uploads),
            None => Ok((plain.linear().into(), None)),
        };
        model.parts.iter().map(of_part).collect::<Result<_>>()?
    };

    let (front, shape) = if skins.len() == 1 { skins.remove(0) } else { Cutout::default() };
    let parts = (model.parts.iter().zip(skins))
        .map(|(part, (skin, _))| Part { triangles: part.triangles.clone(), skin });
    let shape = shape.map(|picture| (picture, front.alpha_cutoff));
    let material = Material {
        shading: shading(object, 0.0),
        front,
        back: back.map(|(skin, _)| skin),
        parts: parts.collect(),
        vertex_colors: !is_replaced,
        roughness: object.roughness,
        opacity: object.opacity,
    };
    Ok((material, shape))
}

pub(super) fn shading(object: &schema::Object, time: f64) -> Shading {
    match object.material {
        schema::Shading::Lit => Shading::Lit,
        schema::Shading::Unlit => Shading::Unlit,
        schema::Shading::Crystal => Shading::Crystal(object.crystal.at(time)),
    }
}

fn model_skin(material: &BaseColor, uploads: &mut Uploads) -> Result<Cutout> {
    let picture = material.image.as_ref().map(|image| uploads.picture(image, material.wrap));
    let cutoff =
        material.alpha_cutoff.map_or(0.0, |cutoff| (cutoff / material.color.w.max(0.01)).min(2.0));
    Ok(skin(material.color.truncate(), picture.transpose()?, cutoff))
}

/// An opaque picture gets no cutoff, which would cost early depth tests and culling for nothing.
fn skin(color: Vec3, picture: Option<Picture>, cutoff: f32) -> Cutout {
    let texture = picture.as_ref().map(|picture| picture.texture.clone());
    let shape = picture.filter(|picture| !picture.is_opaque && cutoff > 0.0);
    (Skin { color, texture, alpha_cutoff: if shape.is_some() { cutoff } else { 0.0 } }, shape)
}
