//! Scenes to and from TOML.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::revise::revise;
use super::{Scene, VERSION};
use crate::scene::files::{self, invalid};
use crate::scene::{MAX_OBJECTS, MAX_SCENE_BYTES, Outputs};
use crate::{Error, Result};

/// The keys whose lists hold two numbers. Every other list of numbers holds three.
const PAIRS: [&str; 9] = [
    "bottom_left",
    "top_right",
    "angle",
    "density",
    "depth",
    "focus",
    "pressure",
    "tiling",
    "tone",
];
/// The keys whose text may have a line break, or any other character.
const FREE_TEXT: [&str; 3] = ["name", "panel", "text"];
/// What to do about a Windows path in double quotes.
const BACKSLASH: &str = "between double quotes a backslash starts an escape; write the path with `/`, or in single quotes";
/// Phrases in serde's messages, each with a replacement that a scene's author understands.
const PLAIN_WORDS: [(&str, &str); 9] = [
    (
        "invalid type: sequence, expected a table of keys",
        "expected one table and not a list, so its heading has `[` and `]` once, not twice",
    ),
    ("invalid type: map, expected a sequence", "expected a list, whose heading has `[[` and `]]`"),
    ("expected a sequence", "expected a list"),
    (" field `", " key `"),
    (" variant `", " choice `"),
    ("expected f32", "expected a number"),
    ("expected f64", "expected a number"),
    ("expected u32", "expected a whole number from 0 up"),
    ("expected u8", "expected a small whole number from 0 up"),
];

impl Scene {
    /// Reads a scene file, and joins the paths in it to the file's folder.
    ///
    /// # Errors
    /// [`Error::File`], if it cannot be read or for any fault that [`Scene::parse`] finds.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = read_text(path).and_then(|text| Self::parse(&text));
        let mut scene = read.map_err(files::blame(path))?;
        scene.anchor(path);
        Ok(scene)
    }

    /// Writes a scene file atomically. [`Stage::save`](crate::scene::Stage::save) keeps paint too.
    ///
    /// The file keeps the comments and the layout of the scene that it replaces, or else of the one
    /// that this scene was loaded from.
    ///
    /// # Errors
    /// [`Error::File`], if it cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut outputs = Outputs::default();
        self.add_to(&mut outputs, path.as_ref()).and_then(|()| outputs.commit())
    }

    /// As [`Scene::save`], as one of several files.
    pub(in crate::scene) fn add_to(&self, outputs: &mut Outputs, path: &Path) -> Result<()> {
        let mut scene = Self { version: Some(VERSION), ..self.clone() };
        scene.relate_to(path);
        let earlier = [Some(path), self.file.as_deref()].into_iter().flatten().find_map(|file| {
            let text = read_text(file).ok()?;
            Some((Self::parse(&text).ok()?, text))
        });
        let text = match earlier {
            Some((old, text)) => revise(&text, &old, &scene),
            None => scene.to_toml(),
        };
        outputs.add(path, text.map_err(files::blame(path))?.as_bytes())
    }

    /// Reads the text of a scene file. Ranges and references are checked later, by `Stage::new`.
    ///
    /// # Errors
    /// With the line and the key, if the text is not TOML or is of a later version, a key is
    /// unknown or missing, or a value is of the wrong kind or not finite.
    pub fn parse(text: &str) -> Result<Self> {
        Error::check_limit("the scene's size in bytes", text.len() as u64, MAX_SCENE_BYTES)?;
        // Parsing a great many objects could take all the memory that there is. Each has a `mesh`
        // key, so count those first.
        let objects = text.split("mesh").skip(1).filter(|rest| rest.trim_start().starts_with('='));
        Error::check_limit("the number of objects", objects.count() as u64, MAX_OBJECTS)?;
        let locate = |span, key: &str, cause: &str| located(text, span, key, cause);
        let root = DeTable::parse(text).map_err(|error| {
            // No key is known yet, so the line itself shows the place.
            let line = error.span().map_or("", |span| line_at(text, span.start).1);
            let mut cause = error.message().to_owned();
            if line.split_once('"').is_some_and(|(_, quoted)| quoted.contains('\\')) {
                cause += &format!("; {BACKSLASH}");
            }
            locate(error.span(), &format!("{line:.60}"), &cause)
        })?;

        // A later version may have keys that this one lacks, so its number is looked at first.
        if let Some(version) = root.get_ref().get("version")
            && version
                .get_ref()
                .as_integer()
                .is_none_or(|given| given.as_str() != VERSION.to_string())
        {
            let cause = format!(
                "this ashfx reads only `version` {VERSION}; a later one needs a newer ashfx"
            );
            return Err(locate(Some(version.span()), "version", &cause));
        }
        let faulty = |key: &str, value: &Spanned<DeValue>| {
            fault(key, value.get_ref()).map(|cause| locate(Some(value.span()), key, &cause))
        };
        if let Some(error) = search_table(root.get_ref(), &faulty) {
            return Err(error);
        }
        Self::deserialize(Deserializer::from(root)).map_err(|error| {
            // Deserializing consumed the tree. Parsing again after an error saves copying it for every good scene.
            let at_fault = |key: &str, value: &Spanned<DeValue>| {
                (Some(value.span()) == error.span()).then(|| key.to_owned())
            };
            let key =
                DeTable::parse(text).ok().and_then(|root| search_table(root.get_ref(), &at_fault));
            locate(error.span(), &key.unwrap_or_default(), error.message())
        })
    }

    /// The text of the scene's file, without the keys that have their defaults.
    ///
    /// # Errors
    /// If a path is not Unicode.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self).map_err(invalid)
    }
}

fn read_text(path: &Path) -> Result<String> {
    files::check_size(path, MAX_SCENE_BYTES)?;
    Ok(files::text(&std::fs::read(path).map_err(invalid)?).into())
}

/// The number of the line that holds a byte, and its text.
fn line_at(text: &str, offset: usize) -> (usize, &str) {
    let before = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    (before + 1, text.lines().nth(before).unwrap_or_default().trim())
}

/// An error that gives the line, the key unless the cause does, and the cause in plain words.
fn located(text: &str, span: Option<Range<usize>>, key: &str, cause: &str) -> Error {
    let mut message =
        span.map_or(String::new(), |span| format!("line {}: ", line_at(text, span.start).0));
    if !key.is_empty() && !cause.contains(&format!("`{key}`")) {
        message += &format!("`{}`: ", key.replace(char::is_control, " "));
    }
    let plain = |cause: String, (from, to): &(&str, &str)| cause.replace(from, to);
    invalid(message + &PLAIN_WORDS.iter().fold(cause.into(), plain))
}

/// Looks at a value, given the nearest key above it.
type Probe<'a, T> = &'a dyn Fn(&str, &Spanned<DeValue>) -> Option<T>;

/// The first thing that `probe` finds. The parser limits how deeply values nest.
fn search_table<T>(table: &DeTable, probe: Probe<T>) -> Option<T> {
    table.iter().find_map(|(key, value)| search(key.get_ref(), value, probe))
}

fn search<T>(key: &str, value: &Spanned<DeValue>, probe: Probe<T>) -> Option<T> {
    probe(key, value).or_else(|| match value.get_ref() {
        DeValue::Array(items) => items.iter().find_map(|item| search(key, item, probe)),
        DeValue::Table(table) => search_table(table, probe),
        _ => None,
    })
}

/// The faults that serde would accept: a number that is not finite, garbled text, and a vector that is too long.
fn fault(key: &str, value: &DeValue) -> Option<String> {
    match value {
        DeValue::Float(number) if !number.as_str().parse().is_ok_and(f32::is_finite) => {
            Some(format!("{} is not finite", number.as_str()))
        }
        DeValue::String(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
            Some("the text is not UTF-8; save the file in that encoding".into())
        }
        DeValue::String(text) if text.contains(char::is_control) && !FREE_TEXT.contains(&key) => {
            Some(format!("it holds a line break or another control character: {BACKSLASH}"))
        }
        DeValue::Array(items) if items.len() > if PAIRS.contains(&key) { 2 } else { 3 } => {
            let is_number = items[0].get_ref().is_float() || items[0].get_ref().is_integer();
            (is_number || PAIRS.contains(&key))
                .then(|| format!("{} numbers are too many", items.len()))
        }
        _ => None,
    }
}
