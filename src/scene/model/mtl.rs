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
    map: Option<PathBuf>,
    clamp: bool,
    cut_out: bool,
}

impl Library {
    /// Reads the files of an `mtllib` line. One that is missing or damaged is only a warning.
    pub fn read(&mut self, names: &str, builder: &mut Builder) -> Result<()> {
        // The line holds one name with spaces in it, or several names.
        let is_list = text::words(names).all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
        for name in if is_list { text::words(names).collect() } else { vec![names] } {
            let path = locate(builder.path, name);
            if self.files.insert(path.clone())
                && let Err(cause) = self.read_file(&path)
            {
                builder.warn(format!("materials are left out: {cause}"));
            }
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        let mut entry = None;
        text::statements(&files::text(&files::read(path)?), |keyword, rest| {
            if keyword.eq_ignore_ascii_case("newmtl") {
                entry = Some(self.entries.len());
                self.entries.push(Entry::default());
                self.names.insert(rest.into(), self.entries.len() - 1);
            }
            let Some(entry) = entry.map(|index| &mut self.entries[index]) else { return Ok(()) };
            match keyword.to_ascii_lowercase().as_str() {
                "kd" => {
                    let gray = || text::number(&mut text::words(rest)).map(Vec3::splat);
                    entry.diffuse = text::vector(&mut text::words(rest)).or_else(|_| gray()).ok();
                }
                "map_kd" => {
                    entry.clamp = rest.contains("-clamp on");
                    entry.map = Some(locate(path, after_options(rest)));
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
        let mut image = None;
        if let Some(path) = &entry.map {
            if !self.images.contains_key(path) {
                self.images.insert(path.clone(), builder.texture(files::read_image(path))?);
            }
            image = self.images[path].clone();
        }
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

/// Where a named file is. Exporters write Windows separators, and folders of their own machine
/// for files that travel beside the model.
fn locate(file: &Path, name: &str) -> PathBuf {
    let written = files::beside(file, name.trim_matches('"'));
    let beside = file.with_file_name(written.file_name().unwrap_or_default());
    if !written.exists() && beside.is_file() { beside } else { written }
}
