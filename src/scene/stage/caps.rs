//! An object's cut, and caps that take the colors of its model's parts.

use std::ops::Range;

use ash::vk::SamplerAddressMode;
use glam::{Vec2, Vec3};
use image::RgbaImage;

use super::assets::Assets;
use super::uploads::Uploads;
use crate::Result;
use crate::cut::{Cap, Cut};
use crate::mesh::Geometry;
use crate::scene::schema::{self, Color};
use crate::scene::{Model, ModelPart};

/// The most triangles of a part whose colors are looked at.
const SAMPLES: usize = 1024;

/// The cut that some keys describe, for an object with this model.
pub(super) fn make_cut(
    keys: &schema::Cut,
    object: &schema::Object,
    model: &Model,
    uploads: &mut Uploads,
) -> Result<Cut> {
    let uploaded = uploads.image_file(keys.cap_texture.as_deref(), SamplerAddressMode::REPEAT)?;
    let mut cut = keys.make(uploaded.map(|uploaded| uploaded.texture))?;
    if let (Some(schema::CapColor::Part), Some(cap)) = (keys.cap, &mut cut.cap) {
        color_by_part(cap, object, model, &mut uploads.assets)?;
    }
    Ok(cut)
}

/// Gives a cap the color of each part of an object. That of a textured or painted part is its mean.
fn color_by_part(
    cap: &mut Cap,
    object: &schema::Object,
    model: &Model,
    assets: &mut Assets,
) -> Result<()> {
    let geometry = &model.geometry;
    if object.color.is_some() || object.texture.is_some() {
        let image = object.texture.as_ref().map(|path| assets.image(path)).transpose()?;
        let whole = 0..geometry.triangles().len() as u32;
        let color = object.color.map_or(Vec3::ONE, Color::linear);
        cap.color = color * mean(geometry, whole, image.as_deref(), false);
        return Ok(());
    }
    let plain = if geometry.colors().is_some() { Color::WHITE } else { object.plain_color };
    let of_part = |ModelPart { triangles, base_color, .. }: &ModelPart| {
        let color = base_color.as_ref().map_or(plain.linear(), |base| base.color.truncate());
        let image = base_color.as_ref().and_then(|base| base.image.as_deref());
        color * mean(geometry, triangles.clone(), image, true)
    };
    match &model.parts[..] {
        [only] => cap.color = of_part(only),
        parts => cap.part_colors = parts.iter().map(of_part).collect(),
    }
    Ok(())
}

/// The mean over some triangles, by area, of an image times the vertex colors, if those are shown.
fn mean(
    geometry: &Geometry,
    triangles: Range<u32>,
    image: Option<&RgbaImage>,
    shows_vertex_colors: bool,
) -> Vec3 {
    let (mut sum, mut total) = (glam::DVec3::ZERO, 0.0);
    for triangle in triangles.clone().step_by(triangles.len().div_ceil(SAMPLES).max(1)) {
        let vertices = geometry.triangles()[triangle as usize];
        let mut color = Vec3::ONE;
        if let Some((image, uvs)) = image.zip(geometry.uvs()) {
            let uv = vertices.iter().map(|&vertex| uvs[vertex as usize] / 3.0).sum::<Vec2>();
            let size = glam::UVec2::from(image.dimensions());
            let at = (uv.fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
            let [red, green, blue, _] = image[(at.x, at.y)].0;
            color *= Color([red, green, blue]).linear();
        }
        if let Some(colors) = geometry.colors().filter(|_| shows_vertex_colors) {
            color *= vertices.iter().map(|&v| colors[v as usize].truncate() / 3.0).sum::<Vec3>();
        }
        let [a, b, c] = geometry.corners(vertices).map(|corner| corner.as_dvec3());
        let area = (b - a).cross(c - a).length();
        (sum, total) = (sum + color.as_dvec3() * area, total + area);
    }
    if total > 0.0 { (sum / total).as_vec3() } else { Vec3::ONE }
}
