//! The material libraries of OBJ files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;
use glam::{Affine2, Vec2, Vec3};
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use super::{BaseColor, ModelImage, colors, text};
use crate::Result;
use crate::gpu::{Encoding, Filters};
use crate::scene::color::linear_from_srgb;
use crate::scene::files;
use crate::surface::{self, Pbr};

/// The statements that name an image, apart from those that start with `map_`.
const OTHER_MAPS: [&str; 5] = ["bump", "decal", "disp", "norm", "refl"];

type Image = Arc<RgbaImage>;

#[derive(Default)]
pub(super) struct Library {
    files: FxHashSet<PathBuf>,
    entries: Vec<Entry>,
    /// The newest entry of each name.
    names: FxHashMap<String, usize>,
    images: FxHashMap<PathBuf, Option<Image>>,
    /// Each image with a mask as its alpha, by the addresses of the two in `images`.
    masked: FxHashMap<(Option<usize>, usize), Image>,
}

#[derive(Default, Clone)]
struct Entry {
    diffuse: Option<Vec3>,
    map: Option<Map>,
    mask: Option<Map>,
    /// `d`.
    opacity: Option<f32>,
    /// `Tr`, which counts only without `d`.
    transparency: Option<f32>,
    emissive: Option<Vec3>,
    emissive_map: Option<Map>,
    normal_map: Option<Map>,
    metallic: Option<f32>,
    roughness: Option<f32>,
    /// The statements that would show, and are not drawn.
    left_out: Vec<String>,
}

/// An image, and how it lies on the surface.
#[derive(Clone)]
struct Map {
    /// The library that names it.
    library: PathBuf,
    name: String,
    scale: Vec2,
    offset: Vec2,
    is_clamped: bool,
    /// `-bm`, the strength of a normal map.
    strength: f32,
}

impl Library {
    /// Reads the files of an `mtllib` line. One that is missing or damaged is only a warning.
    pub fn read(&mut self, names: &str, builder: &mut Builder) -> Result<()> {
        // The line holds one name with spaces in it, or several names.
        let is_list = text::words(names).all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
        for name in if is_list { text::words(names).collect() } else { vec![names] } {
            let path = builder.root.resource(builder.path, name.trim_matches('"'));
            if let Err(cause) = path.and_then(|path| self.read_file(&path, builder)) {
                builder.warn(format!("materials are left out: {cause}"));
            }
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path, builder: &mut Builder) -> Result<()> {
        if !self.files.insert(path.into()) {
            return Ok(());
        }
        let (first, bytes) = (self.entries.len(), files::read(path)?);
        text::statements(&text::decode(&bytes, builder), |keyword, rest| {
            if keyword.eq_ignore_ascii_case("newmtl") {
                self.names.insert(rest.into(), self.entries.len());
                self.entries.push(Entry::default());
            } else if let Some(entry) = self.entries[first..].last_mut() {
                entry.statement(keyword, rest, path, builder);
            }
            Ok(())
        })?;
        let entries = &mut self.entries[first..];
        let white = colors::white(entries.iter().filter_map(|entry| entry.diffuse), builder);
        let colors = entries.iter_mut().flat_map(|entry| [&mut entry.diffuse, &mut entry.emissive]);
        colors.flatten().for_each(|color| *color /= white);
        Ok(())
    }

    /// Adds the named material to the model. Returns its index, and what it does to UVs.
    pub fn material(
        &mut self,
        name: &str,
        builder: &mut Builder,
    ) -> Result<Option<(usize, Affine2)>> {
        let Some(entry) = self.names.get(name).map(|&index| self.entries[index].clone()) else {
            builder.warn(format!("the material `{name}` is missing"));
            return Ok(None);
        };
        entry.left_out.iter().for_each(|statement| builder.leave_out(statement));
        let image = self.image(entry.map.as_ref(), builder)?;
        let image = match self.image(entry.mask.as_ref(), builder)? {
            Some(mask) => Some(self.masked(image, mask, builder)?),
            None => image,
        };
        // Some exporters write black to say that the texture alone gives the color.
        let diffuse = entry.diffuse.filter(|&color| entry.map.is_none() || color != Vec3::ZERO);
        let map = entry.map.as_ref().or(entry.mask.as_ref());
        let uv_transform = map.map_or(Affine2::IDENTITY, Map::uv_transform);
        let pbr = self.pbr(&entry, uv_transform, builder)?;
        let alpha = pbr.blend.unwrap_or(1.0);
        let plain = BaseColor::default();
        let base_color = BaseColor {
            color: diffuse.map_or(Vec3::ONE, linear_from_srgb).extend(alpha),
            image,
            wrap: map.map_or(plain.wrap, Map::wrap),
            alpha_cutoff: entry.mask.is_some().then_some(0.5 * alpha),
            ..plain
        };
        Ok(Some((builder.add_material(base_color, pbr), uv_transform)))
    }

    /// All of an entry but its base color. `applied` is the transform that the mesh's UVs already have.
    fn pbr(
        &mut self,
        entry: &Entry,
        applied: Affine2,
        builder: &mut Builder,
    ) -> Result<Pbr<ModelImage>> {
        let mut read = |map: &Option<Map>, encoding| -> Result<_> {
            let image = self.image(map.as_ref(), builder)?;
            Ok(image.zip(map.as_ref()).map(|(image, map)| {
                let (wrap, filters) = (map.wrap(), Filters::default());
                let moved = Some(map.uv_transform() * applied.inverse());
                surface::Map {
                    texture: ModelImage { image, encoding, wrap, filters },
                    uv_transform: moved.filter(Affine2::is_finite).unwrap_or_default(),
                    uses_second_uvs: false,
                }
            }))
        };
        let normal_map = read(&entry.normal_map, Encoding::Linear)?;
        let emissive_map = read(&entry.emissive_map, Encoding::Srgb)?;
        // As with the diffuse color, black beside a texture says that the texture alone counts.
        let emissive = entry.emissive.filter(|&color| color != Vec3::ZERO).map(linear_from_srgb);
        let emissive = match (&entry.emissive_map, &emissive_map) {
            (None, _) => emissive.unwrap_or(Vec3::ZERO),
            (Some(_), Some(_)) => emissive.unwrap_or(Vec3::ONE),
            (Some(_), None) => Vec3::ZERO,
        };
        // Some exporters take `Tr` for `d`, and write 1 for an opaque material.
        let from_transparency = entry.transparency.filter(|&it| it < 1.0).map(|it| 1.0 - it);
        Ok(Pbr {
            blend: entry.opacity.or(from_transparency).filter(|&opacity| opacity < 1.0),
            metallic: entry.metallic.unwrap_or(0.0),
            roughness: entry.roughness,
            normal_map,
            normal_scale: entry.normal_map.as_ref().map_or(1.0, |map| map.strength),
            emissive,
            emissive_map,
            ..Pbr::default()
        })
    }

    fn image(&mut self, map: Option<&Map>, builder: &mut Builder) -> Result<Option<Image>> {
        match map.map(|map| builder.root.resource(&map.library, &map.name)) {
            None => Ok(None),
            Some(Err(cause)) => builder.texture(Err(cause)),
            Some(Ok(path)) if let Some(image) = self.images.get(&path) => Ok(image.clone()),
            Some(Ok(path)) => {
                let image = builder.texture(files::read_texture(&path))?;
                Ok(self.images.entry(path).or_insert(image).clone())
            }
        }
    }

    /// An image, or else white, with the alpha of `mask`, or its brightness if it is opaque.
    fn masked(
        &mut self,
        image: Option<Image>,
        mask: Image,
        builder: &mut Builder,
    ) -> Result<Image> {
        if image.as_ref().is_some_and(|image| Arc::ptr_eq(image, &mask)) {
            return Ok(mask);
        }
        let address = |image: &Image| Arc::as_ptr(image).addr();
        let key = (image.as_ref().map(address), address(&mask));
        if let Some(masked) = self.masked.get(&key) {
            return Ok(masked.clone());
        }
        let image = image.unwrap_or_else(|| RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4])).into());
        let (width, height) = (image.width().max(mask.width()), image.height().max(mask.height()));
        builder.spend(4 * width as usize * height as usize)?;
        let shape = files::shape_of(&mask);
        let [mut masked, mask] = [image, mask]
            .map(|image| imageops::resize(&*image, width, height, FilterType::Triangle));
        masked.pixels_mut().zip(mask.pixels()).for_each(|(pixel, mask)| pixel[3] = shape(mask.0));
        Ok(self.masked.entry(key).or_insert(masked.into()).clone())
    }
}

impl Entry {
    fn statement(&mut self, keyword: &str, rest: &str, library: &Path, builder: &mut Builder) {
        let lower = keyword.to_ascii_lowercase();
        let is_map = lower.starts_with("map_") || OTHER_MAPS.contains(&lower.as_str());
        let map = is_map.then(|| Map::new(library, rest));
        map.iter().for_each(|map| _ = builder.root.note(library, &map.name));
        let value = color(rest);
        let share = value.map(|value| value.x.clamp(0.0, 1.0));
        match lower.as_str() {
            "kd" if value.is_none() => {
                builder.warn(format!("`{keyword} {rest:.60}` is not a color"));
            }
            "kd" => self.diffuse = value,
            "map_kd" => self.map = map,
            "map_d" => self.mask = map,
            "d" => self.opacity = share,
            "tr" => self.transparency = share,
            "ke" => self.emissive = value,
            "map_ke" => self.emissive_map = map,
            "norm" => self.normal_map = map,
            "pm" => self.metallic = share,
            "pr" => self.roughness = share,
            // Exporters repeat the texture as the ambient one.
            "map_ka" => {}
            _ => self.left_out.extend(is_map.then(|| format!("`{keyword}`"))),
        }
    }
}

/// Three numbers, or one for all three. Some exporters write their language's decimal comma.
fn color(rest: &str) -> Option<Vec3> {
    let numbers = text::words(rest).map(|word| word.trim_end_matches(',').replace(',', "."));
    let numbers: Vec<f32> = numbers.map_while(|word| word.parse().ok()).collect();
    let color = numbers.first_chunk().map(|&rgb| Vec3::from(rgb));
    color.or(numbers.first().map(|&gray| Vec3::splat(gray))).filter(|color| color.is_finite())
}

impl Map {
    /// From the rest of a statement: options such as `-s 1 1 1` and `-clamp on`, and then the name.
    fn new(library: &Path, mut rest: &str) -> Self {
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        let (mut is_clamped, mut strength) = (false, 1.0);
        // The last word is always a part of the name.
        let mut next_if = |is_wanted: &dyn Fn(&str) -> bool| {
            let (word, after) = text::first_word(rest);
            (is_wanted(word) && !after.is_empty()).then(|| rest = after).map(|()| word)
        };
        let number = |word: &str| word.parse().ok().filter(|number: &f32| number.is_finite());
        while let Some(option) = next_if(&|word| word.starts_with('-')) {
            let takes_word = ["-imfchan", "-type"].contains(&option);
            let setting = next_if(&|word| takes_word || ["on", "off"].contains(&word));
            let mut numbers =
                std::iter::from_fn(|| number(next_if(&|word| number(word).is_some())?));
            let [u, v] = [numbers.next(), numbers.next()];
            numbers.for_each(drop);
            match option {
                "-s" => scale = Vec2::new(u.unwrap_or(1.0), v.unwrap_or(1.0)),
                "-o" => offset = Vec2::new(u.unwrap_or(0.0), v.unwrap_or(0.0)),
                "-bm" => strength = u.unwrap_or(1.0),
                "-clamp" => is_clamped = setting == Some("on"),
                _ => {}
            }
        }
        Self {
            library: library.into(),
            name: rest.trim_matches('"').into(),
            scale,
            offset,
            is_clamped,
            strength,
        }
    }

    fn wrap(&self) -> [vk::SamplerAddressMode; 2] {
        use vk::SamplerAddressMode as Mode;
        [if self.is_clamped { Mode::CLAMP_TO_EDGE } else { Mode::REPEAT }; 2]
    }

    /// The options count V upward, and a mesh counts it downward.
    fn uv_transform(&self) -> Affine2 {
        let offset = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        Affine2::from_scale_angle_translation(self.scale, 0.0, offset)
    }
}
