//! Which of a scene's splats, strokes and sprays a file of saved paint holds already.
//!
//! Saving lists a checksum of each under the key `baked`, so the file's author can go on adding them
//! anywhere in a list. The checksums are stored, so what goes into them must never change.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::scene::Scene;
use crate::scene::schema::{Color, Ink, Scratch, Splat, Spray, Stroke, Xyz};

/// A splat, a stroke or a spray.
pub(super) struct Mark {
    checksum: String,
    /// When it first shows. An untimed splat or stroke has none.
    time: Option<f64>,
}

/// How a scene's marks differ from those in its saved paint.
#[derive(Debug, Default)]
pub(super) struct Difference {
    /// The indices of the untimed splats or strokes that are still to be made on top of the paint.
    pub added: FxHashSet<usize>,
    /// Describes a difference that cannot be applied on top of the saved paint.
    pub warning: Option<&'static str>,
}

/// The splats, in order, and then the sprays.
pub(super) fn ink_marks(ink: &Ink, sprays: &[Spray]) -> Vec<Mark> {
    ink.splats.iter().map(splat).chain((0..).zip(sprays).map(spray)).collect()
}

/// The level's own splats, those of each object in it, and then the sprays.
pub(super) fn level_marks(scene: &Scene) -> Vec<Mark> {
    let inks = scene.object.iter().filter_map(|object| object.level_ink());
    let splats = scene.ink.splats.iter().chain(inks.flat_map(|ink| &ink.splats));
    splats.map(splat).chain((0..).zip(&scene.spray).map(spray)).collect()
}

pub(super) fn scratch_marks(scratch: &Scratch) -> Vec<Mark> {
    scratch.strokes.iter().map(stroke).collect()
}

/// The value of `baked` for paint that is saved at `time`.
pub(super) fn list(marks: Vec<Mark>, time: f64) -> Vec<String> {
    marks.into_iter().filter(|mark| mark.has_begun(time)).map(|mark| mark.checksum).collect()
}

/// Compares a scene's marks with the `baked` of paint that was saved at `time`.
pub(super) fn compare(marks: &[Mark], baked: Option<&[String]>, time: f64) -> Difference {
    let Some(baked) = baked else {
        let warning = marks.iter().any(|mark| mark.time.is_none()).then_some(
            "nothing says which splats or strokes the `saved` paint holds, so those with no `time` \
             are taken to be in it; set `baked = []` to make them all on top of it",
        );
        return Difference { warning, ..Difference::default() };
    };
    let mut unmatched = FxHashMap::<&str, usize>::default();
    baked.iter().for_each(|checksum| *unmatched.entry(checksum).or_default() += 1);
    let (mut added, mut is_too_late) = (FxHashSet::default(), false);
    for (index, mark) in marks.iter().enumerate().filter(|(_, mark)| mark.has_begun(time)) {
        match unmatched.get_mut(&*mark.checksum) {
            Some(count @ 1..) => *count -= 1,
            _ if mark.time.is_none() => _ = added.insert(index),
            _ => is_too_late = true,
        }
    }
    let warning = if is_too_late {
        Some(
            "a splat, stroke or spray was added or changed after the paint was saved, and what it \
             does up to the scene's `time` is left out; remove `saved` to paint afresh",
        )
    } else {
        unmatched.values().any(|&count| count > 0).then_some(
            "the `saved` paint still holds a splat, stroke or spray that has since been changed or \
             removed; remove `saved` to paint afresh",
        )
    };
    Difference { added, warning }
}

impl Mark {
    fn new(numbers: &[&[f32]], image: Option<&Path>, time: Option<f64>) -> Self {
        let mut checksum = crc32fast::Hasher::new();
        let when = time.map(|time| time as f32);
        for group in numbers.iter().chain([&when.as_slice()]) {
            checksum.update(&(group.len() as u32).to_le_bytes());
            // Adding zero turns -0 into 0.
            group.iter().for_each(|number| checksum.update(&(number + 0.0).to_le_bytes()));
        }
        // The image's folder depends on where the scene is.
        let name = image.and_then(Path::file_name).unwrap_or_default();
        checksum.update(name.to_string_lossy().as_bytes());
        Self { checksum: format!("{:08x}", checksum.finalize()), time }
    }

    fn has_begun(&self, time: f64) -> bool {
        self.time.is_none_or(|start| start <= time)
    }
}

fn splat(keys: &Splat) -> Mark {
    let sizes = [keys.inner, keys.outer, keys.team.into(), keys.erase.into()];
    let (direction, from) = (given(&keys.direction), given(&keys.from));
    let numbers = [&keys.at[..], &sizes, &channels(keys.color), direction, from, &keys.up];
    // A splat that has neither of these keeps the checksum that it had before they existed.
    let later = [keys.blocked.map_or(-1.0, f32::from), keys.drip];
    let numbers: Vec<&[f32]> =
        numbers.into_iter().chain((later != [-1.0, 0.0]).then_some(&later[..])).collect();
    Mark::new(&numbers, keys.image.as_deref(), keys.time)
}

fn stroke(keys: &Stroke) -> Mark {
    let sizes = [keys.radius, keys.softness, keys.restore.into(), keys.duration as f32];
    let numbers = [keys.points.as_flattened(), &sizes, &keys.pressure, given(&keys.direction)];
    Mark::new(&numbers, keys.image.as_deref(), keys.time)
}

fn spray((index, keys): (u32, &Spray)) -> Mark {
    let sizes = [keys.spread, keys.inner, keys.outer, keys.variety, keys.rate, keys.team.into()];
    let counts = [keys.shots, keys.seed.unwrap_or(index)].map(|count| count as f32);
    let numbers = [&keys.from[..], &keys.target, &sizes, &counts, &channels(keys.color)];
    let first_shot = if keys.shots > 0 { -1.0 } else { 1.0 / f64::from(keys.rate) };
    Mark::new(&numbers, None, Some(first_shot))
}

fn given(vector: &Option<Xyz>) -> &[f32] {
    vector.as_slice().as_flattened()
}

fn channels(Color(channels): Color) -> [f32; 3] {
    channels.map(f32::from)
}
