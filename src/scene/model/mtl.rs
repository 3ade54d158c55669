//! The material libraries of OBJ files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;
use glam::Vec3;
use image::RgbaImage;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use super::{BaseColor, text};
use crate::Result;
use crate::scene::color::linear_from_srgb;
use crate::scene::files;

/// The statements that name an image, apart from those that start with `map_`.
const OTHER_MAPS: [&str; 5] = ["bump", "decal", "disp", "norm", "refl"];

#[derive(Default)]
pub(super) struct Library {
    files: FxHashSet<PathBuf>,
    entries: Vec<Entry>,
    /// The newest entry of each name.
    names: FxHashMap<String, usize>,
    images: FxHashMap<PathBuf, Option<Arc<RgbaImage>>>,
}

#[derive(Default)]
struct Entry {
    diffuse: Option<Vec3>,
    /// The library that names the texture, and the name.
    map: Option<(PathBuf, String)>,
    clamp: bool,
    cut_out: bool,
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
        let mut entry = None;
        text::statements(&files::text(&files::read(path)?), |keyword, rest| {
            if keyword.eq_ignore_ascii_case("newmtl") {
                entry = Some(self.entries.len());
                self.entries.push(Entry::default());
                self.names.insert(rest.into(), self.entries.len() - 1);
            }
            let Some(entry) = entry.map(|index| &mut self.entries[index]) else { return Ok(()) };
            let keyword = keyword.to_ascii_lowercase();
            let image = after_options(rest).trim_matches('"');
            if keyword.starts_with("map_") || OTHER_MAPS.contains(&keyword.as_str()) {
                builder.root.note(path, image);
            }
            match keyword.as_str() {
                "kd" => {
                    let gray = || text::number(&mut text::words(rest)).map(Vec3::splat);
                    entry.diffuse = text::vector(&mut text::words(rest)).or_else(|_| gray()).ok();
                }
                "map_kd" => {
                    entry.clamp = rest.contains("-clamp on");
                    entry.map = Some((path.into(), image.into()));
                }
                "map_d" => entry.cut_out = true,
                _ => {}
            }
            Ok(())
        })
        .map_err(files::blame(path))
    }

    /// Adds the named material to the model, and returns its index.
    pub fn material(&mut self, name: &str, builder: &mut Builder) -> Result<Option<usize>> {
        let Some(entry) = self.names.get(name).map(|&index| &self.entries[index]) else {
            builder.warn(format!("the material `{name}` is missing"));
            return Ok(None);
        };
        let image = match entry.map.as_ref().map(|(file, name)| builder.root.resource(file, name)) {
            None => None,
            Some(Err(cause)) => builder.texture(Err(cause))?,
            Some(Ok(path)) if let Some(image) = self.images.get(&path) => image.clone(),
            Some(Ok(path)) => {
                let image = builder.texture(files::read_image(&path))?;
                self.images.entry(path).or_insert(image).clone()
            }
        };
        // Some exporters write black to say that the texture alone gives the color.
        let diffuse = entry.diffuse.filter(|&color| entry.map.is_none() || color != Vec3::ZERO);
        let wrap = match entry.clamp {
            true => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            false => vk::SamplerAddressMode::REPEAT,
        };
        builder.materials.push(BaseColor {
            color: diffuse.map_or(Vec3::ONE, linear_from_srgb).extend(1.0),
            image,
            wrap: [wrap; 2],
            alpha_cutoff: entry.cut_out.then_some(0.5),
        });
        Ok(Some(builder.materials.len() - 1))
    }
}

/// The file name of a map statement, which follows options such as `-s 1 1 1` and `-clamp on`.
fn after_options(mut rest: &str) -> &str {
    let mut in_options = false;
    loop {
        let (word, after) = text::first_word(rest);
        let is_value = word.parse::<f32>().is_ok() || ["on", "off"].contains(&word);
        in_options = word.starts_with('-') || in_options && is_value;
        if !in_options || after.is_empty() {
            return rest;
        }
        rest = after;
    }
}
