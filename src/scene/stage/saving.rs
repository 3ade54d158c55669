//! Saves a stage as a scene file, with its paint in files beside it.

use std::path::{Path, PathBuf};

use super::{Stage, baked};
use crate::Result;
use crate::canvas::{Canvas, Saving};
use crate::error::ensure;
use crate::scene::{Outputs, Scene};

/// A scene that waits for its paint to come back from the device.
#[derive(Debug)]
pub struct SavingScene {
    scene: Scene,
    path: PathBuf,
    paint: Vec<(PathBuf, Saving)>,
}

impl Stage {
    /// Starts to save the scene as it is now. The paint of the third object of `duel.toml` goes to
    /// `duel.3.ink` and `duel.3.scratch`, and that of the level to `duel.ink`.
    ///
    /// # Errors
    /// If memory runs out, or if [`Stage::advance`] has more splats and strokes left than one frame takes.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<SavingScene> {
        // The file will say that the paint holds everything up to now.
        let is_caught_up = self.advance(self.time)?;
        ensure!(is_caught_up, "the stage cannot be saved until `advance` has returned true");
        let path = path.as_ref();
        let mut scene = Scene { time: self.time, ..self.scene.clone() };
        let mut paint = Vec::new();
        if let Some(level) = self.level.as_mut().filter(|_| scene.has_level()) {
            paint.push((path.with_extension("ink"), level.ink.save()?));
            scene.ink.saved = Some(path.with_extension("ink"));
            scene.ink.baked = Some(baked::list(baked::level_marks(&scene), self.time));
        }
        for (number, (keys, stage_object)) in
            (1..).zip(scene.object.iter_mut().zip(&mut self.objects))
        {
            // The new paint is on the mesh as it was read, and `baked` will no longer tell how that was.
            keys.legacy_mesh = keys.model_options().is_legacy.then_some(true);
            keys.slice
                .iter_mut()
                .for_each(|slice| slice.baked = stage_object.posed.plane_count() as u32);
            let mut keep = |extension: &str, saving: Saving| {
                let file = path.with_extension(format!("{number}.{extension}"));
                paint.push((file.clone(), saving));
                Some(file)
            };
            if let (Some(keys), Some(ink)) = (&mut keys.ink, stage_object.ink_mut()) {
                keys.saved = keep("ink", ink.save()?);
                keys.baked = Some(baked::list(baked::ink_marks(keys, &scene.spray), self.time));
            }
            if let (Some(keys), Some(scratch)) = (&mut keys.scratch, stage_object.scratch_mut()) {
                keys.saved = keep("scratch", scratch.save()?);
                keys.baked = Some(baked::list(baked::scratch_marks(keys), self.time));
            }
        }
        Ok(SavingScene { scene, path: path.into(), paint })
    }
}

impl SavingScene {
    /// Writes the files and returns true, once the next frame that prepares the stage has finished.
    /// Until then it returns false. It never waits for the device, and any thread can call it.
    ///
    /// # Errors
    /// If a file cannot be written. Every file then stays as it was.
    pub fn finish(&self) -> Result<bool> {
        let bytes = self.paint.iter().map(|(_, saving)| saving.bytes());
        let Some(bytes) = bytes.collect::<Result<Option<Vec<_>>>>()? else { return Ok(false) };
        let mut outputs = Outputs::default();
        for ((path, _), bytes) in self.paint.iter().zip(bytes) {
            outputs.add(path, &bytes)?;
        }
        self.scene.add_to(&mut outputs, &self.path)?;
        outputs.commit().map(|()| true)
    }
}
