//! Changes to a document's stage.
//!
//! A change can mean reading a model or laying out an atlas, so each is made on another thread. That
//! thread owns the stage meanwhile. Most changes end before the frame that asked for them is drawn.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use ashfx::host::Host;
use ashfx::scene::schema::{Cut, Mesh, Object};
use ashfx::scene::{Outputs, Scene, Stage};

use super::kept_paint::{KeptPaint, keeps_all_paint};
use super::{Document, file_name};
use crate::driver::flush;
use crate::studio::history::{Direction, Entry, Layer, Paint};
use crate::studio::notices::{Kind, Notices};
use crate::studio::scene_file::SceneFile;
use crate::studio::task::Task;

const UPDATING: &str = "Updating the scene";

pub enum Request {
    UndoOrRedo(Direction),
    /// Puts a model in place of the main object, or with none, gives that its own mesh back.
    Model(Option<PathBuf>),
    /// Reloads a file that has changed, unless that would lose unsaved changes.
    Follow,
    /// Takes the scene's keys from its file, and keeps the paint that those leave alone.
    Reload,
    /// Starts again as the file has it, or as it is built in, with none of the present paint.
    Restart,
    Save(PathBuf),
}

/// The kind of change that the other thread is making, with what is needed to finish it afterward.
pub enum Done {
    /// Holds the draft that the stage was edited to.
    Edit(Box<Scene>),
    Model(Option<PathBuf>),
    /// Holds the version of the file that was read.
    Reload(Option<Box<SceneFile>>),
    Restart(Option<Box<SceneFile>>),
    UndoOrRedo(Direction, Box<Entry>),
    Save(PathBuf),
}

/// The stage, and the paint to put back on it.
pub type Outcome = (Stage, Result<Vec<Arc<Paint>>>);

impl Document {
    /// Starts to edit the stage to match the draft, or if it does, starts on the oldest request.
    pub(super) fn start(&mut self, host: &mut Host, is_held: bool) -> Result<()> {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        if *stage.scene() != self.draft {
            let done = Done::Edit(self.draft.clone().into());
            let started = self.edit(host, UPDATING.into(), self.draft.clone(), done);
            return started.inspect_err(|_| self.follow_stage());
        }
        let Some(request) = self.requests.pop_front_if(|_| !is_held) else { return Ok(()) };
        self.history.close();
        match request {
            Request::Model(model) => self.swap_model(host, model),
            Request::Follow | Request::Reload | Request::Restart => self.reread(host, &request),
            Request::UndoOrRedo(direction) => self.undo_or_redo(host, direction),
            Request::Save(path) => self.save(host, path),
        }
    }

    fn swap_model(&mut self, host: &mut Host, model: Option<PathBuf>) -> Result<()> {
        let mut scene = self.draft.clone();
        let main = scene.main_object().context("the scene has no object for a model to replace")?;
        let Some(path) = model else {
            let own = self.read()?.object.into_iter().nth(main).context("the object is gone")?;
            restore_mesh(&mut scene.object[main], own);
            return self.edit(host, UPDATING.into(), scene, Done::Model(None));
        };
        // The new keys depend on the model, which the other thread reads. All that matters here is that
        // only the main object changes.
        let mut after = scene.clone();
        // An empty path differs from the present mesh even if the same file is dropped again.
        after.object[main].mesh = Mesh::Model(PathBuf::new());
        let paint = self.keep_paint_for(host, &after)?;
        let label = format!("Loading {}", file_name(&path));
        self.send(label, Done::Model(Some(path.clone())), move |stage| {
            stage.replace_mesh_in(&mut scene, main, Mesh::Model(path))?;
            edit_past_saved_paint(stage, scene)?;
            Ok(paint.into_iter().filter(|paint| paint.is_renewed(stage)).collect())
        });
        Ok(())
    }

    /// Reads the scene again, for one of the three requests that do.
    fn reread(&mut self, host: &mut Host, request: &Request) -> Result<()> {
        let file = self.file.as_ref().map(|file| Box::new(SceneFile::new(&file.path)));
        let (mut scene, model) = (self.read()?, self.model().map(|path| Mesh::Model(path.into())));
        if let (Some(stage), Some(main), Some(model)) =
            (&mut self.stage, scene.main_object(), model)
        {
            stage.replace_mesh_in(&mut scene, main, model)?;
        }
        // If another program has saved other paint, or taken `saved` out, the present paint no longer applies.
        let restarts = matches!(request, Request::Restart)
            || self.file.iter().zip(&file).any(|(old, new)| !old.has_same_paint(new));
        let loses_paint = self.is_painted && (restarts || !keeps_all_paint(&self.draft, &scene));
        if matches!(request, Request::Follow) && (loses_paint || self.draft != self.clean) {
            // If only the file's comments have changed, there is no conflict to ask about: a save keeps them.
            let has_same_keys =
                self.file.iter().zip(&file).all(|(old, new)| old.scene == new.scene);
            self.is_in_conflict = restarts || !has_same_keys;
            if !self.is_in_conflict {
                self.file = file.map(|file| *file);
            }
            return Ok(());
        }
        self.is_in_conflict = false;
        if !restarts {
            return self.edit(host, format!("Reloading {}", self.name), scene, Done::Reload(file));
        }
        let Some(stage) = &mut self.stage else { return Ok(()) };
        self.history.entry(stage).keep_for(stage, None)?;
        flush(host, stage)?;
        let gpu = host.gpu().clone();
        self.send(format!("Opening {}", self.name), Done::Restart(file), move |stage| {
            *stage = Stage::new(&gpu, scene)?;
            Ok(Vec::new())
        });
        Ok(())
    }

    /// Starts to change the stage to `scene`. Paint is carried over to any ink or cover that the
    /// change makes afresh, unless the scene now paints that one differently.
    fn edit(&mut self, host: &mut Host, label: String, scene: Scene, done: Done) -> Result<()> {
        let mut paint = self.keep_paint_for(host, &scene)?;
        let Some(old) = self.stage.as_ref().map(Stage::scene) else { return Ok(()) };
        let is_from_file = matches!(done, Done::Reload(_));
        if is_from_file && (&old.spray, &old.ink.splats) != (&scene.spray, &scene.ink.splats) {
            paint.retain(|paint| paint.layer != Layer::Ink);
        }
        self.send(label, done, move |stage| {
            if is_from_file {
                stage.edit(scene)?
            } else {
                edit_past_saved_paint(stage, scene)?
            }
            paint.retain(|paint| paint.is_renewed(stage));
            Ok(paint)
        });
        Ok(())
    }

    /// Keeps for undo the paint that a change to `scene` could lose, and returns what of it still applies.
    fn keep_paint_for(&mut self, host: &mut Host, scene: &Scene) -> Result<Vec<Arc<Paint>>> {
        let Some(stage) = &mut self.stage else { return Ok(Vec::new()) };
        let entry = self.history.entry(stage);
        let kept = entry.paint.len();
        entry.keep_for(stage, Some(scene))?;
        if entry.paint.len() > kept {
            flush(host, stage)?;
        }
        Ok(self.kept_paint.paint_after_edit(stage.scene(), scene, &entry.paint))
    }

    fn undo_or_redo(&mut self, host: &mut Host, direction: Direction) -> Result<()> {
        let (Some(stage), Some(entry)) = (&mut self.stage, self.history.next(direction)) else {
            return Ok(());
        };
        let (scene, mut paint) = (entry.scene.clone(), entry.paint.clone());
        let mut way_back = Entry::new(stage);
        way_back.keep_for(stage, Some(&scene))?;
        paint.iter().try_for_each(|paint| way_back.keep(stage, paint.object, paint.layer))?;
        flush(host, stage)?;
        // Joining pieces makes the level afresh, though slicing them did not. The paint that the entry
        // left alone is then carried over.
        let mut others =
            KeptPaint::default().paint_after_edit(stage.scene(), &scene, &way_back.paint);
        others.retain(|other| {
            !paint.iter().any(|it| (it.object, it.layer) == (other.object, other.layer))
        });
        self.send(UPDATING.into(), Done::UndoOrRedo(direction, way_back.into()), move |stage| {
            edit_past_saved_paint(stage, scene)?;
            paint.extend(others.into_iter().filter(|other| other.is_renewed(stage)));
            Ok(paint)
        });
        Ok(())
    }

    fn save(&mut self, host: &mut Host, path: PathBuf) -> Result<()> {
        Outputs::check(&path)?;
        let camera = self.camera_to_save(self.time);
        let Some(stage) = &mut self.stage else { return Ok(()) };
        if camera != self.draft.camera {
            stage.edit(Scene { camera, ..self.draft.clone() })?;
            self.draft.camera = camera;
        }
        let saving = stage.save(&path)?;
        flush(host, stage)?;
        self.send(format!("Saving {}", file_name(&path)), Done::Save(path), move |_| {
            anyhow::ensure!(saving.finish()?, "the paint has not come back from the device");
            Ok(Vec::new())
        });
        Ok(())
    }

    /// Sends the stage to another thread. `work` returns the paint to put back afterward.
    fn send(
        &mut self,
        label: String,
        done: Done,
        work: impl FnOnce(&mut Stage) -> Result<Vec<Arc<Paint>>> + Send + 'static,
    ) {
        let Some(mut stage) = self.stage.take() else { return };
        let task = Task::start(label, move || {
            let paint = work(&mut stage);
            // Compressing is the slow part of putting it back. A failure shows again there.
            paint.iter().flatten().for_each(|paint| _ = paint.bytes());
            (stage, paint)
        });
        self.task = Some((task, done));
    }

    pub(super) fn finish(
        &mut self,
        (stage, paint): Outcome,
        done: Done,
        notices: &mut Notices,
    ) -> Result<()> {
        let (warning, scene) = (stage.warnings().pop_first(), stage.scene().clone());
        let (time, was_clean) = (stage.time(), self.draft == self.clean);
        let was_modified = self.is_modified();
        (self.stage, self.is_caught_up) = (Some(stage), false);
        // What the user has changed in the meantime is the next edit.
        let is_overtaken = match &done {
            Done::Edit(draft) => **draft != self.draft,
            Done::Save(_) => true,
            _ => false,
        };
        if !is_overtaken {
            self.follow_stage();
        }
        self.restoring = paint?;
        notices.0.take_if(|notice| notice.kind == Kind::Error);
        self.history.confirm();
        match done {
            Done::Edit(_) => {}
            Done::UndoOrRedo(direction, way_back) => {
                self.is_painted |= !self.restoring.is_empty();
                self.history.undo_or_redo(direction, *way_back);
            }
            Done::Model(model) => {
                warning.into_iter().for_each(|warning| notices.say(warning));
                (self.selected, self.model) = (scene.main_object().unwrap_or(0), model);
                // Trying a model in a built-in scene makes nothing that needs saving.
                if was_clean && self.file.is_none() {
                    self.clean = scene;
                }
            }
            Done::Reload(file) => {
                notices.say(warning.unwrap_or_else(|| format!("Reloaded {}", self.name)));
                if scene.camera != self.clean.camera {
                    self.release_camera();
                }
                (self.file, self.opened, self.clean) =
                    (file.map(|file| *file), scene.clone(), scene);
            }
            Done::Restart(file) => {
                if was_modified {
                    notices.say("The scene has started again. Undo brings your changes back.");
                }
                self.release_camera();
                (self.file, self.opened, self.clean) =
                    (file.map(|file| *file), scene.clone(), scene);
                (self.time, self.is_painted, self.kept_paint) = (time, false, KeptPaint::default());
            }
            Done::Save(path) => {
                notices.say(format!("Saved {}", std::path::absolute(&path)?.display()));
                (self.name, self.file) = (file_name(&path), Some(SceneFile::new(&path)));
                // A change that was noticed while the save went on was the save itself.
                self.requests.retain(|request| !matches!(request, Request::Follow));
                (self.opened.camera, self.model) = (scene.camera, None);
                (self.clean, self.is_painted, self.is_in_conflict) = (scene, false, false);
            }
        }
        Ok(())
    }

    fn follow_stage(&mut self) {
        if let Some(stage) = &self.stage {
            self.draft = stage.scene().clone();
            self.selected = self.selected.min(self.draft.object.len().saturating_sub(1));
        }
    }
}

/// Gives an object its `own` mesh back, with the keys that [`Scene::replace_mesh`] may have changed.
fn restore_mesh(object: &mut Object, own: Object) {
    let Object { mesh, detail, fit, scale, position, animation, .. } = own;
    *object = Object { mesh, detail, fit, scale, position, animation, ..object.clone() };
    if object.replacement.is_none() {
        return;
    }
    object.rotation = own.rotation;
    if let Some((cut, own)) = object.cut.as_mut().zip(own.cut) {
        let Cut { axis, at, planes, r#box, sphere, space, sway, remove, .. } = own;
        *cut = Cut { axis, at, planes, r#box, sphere, space, sway, remove, ..cut.clone() };
    }
    if let Some((ink, own)) = object.ink.as_mut().zip(own.ink) {
        ink.splats = own.splats;
    }
    if let Some((scratch, own)) = object.scratch.as_mut().zip(own.scratch) {
        (scratch.strokes, scratch.coats) = (own.strokes, own.coats);
    }
}

/// Files of saved paint fit one layout only, so an edit that fails on them goes on without them.
fn edit_past_saved_paint(stage: &mut Stage, mut scene: Scene) -> Result<()> {
    let Err(error) = stage.edit(scene.clone()) else { return Ok(()) };
    let changed =
        scene.object.iter_mut().zip(&stage.scene().object).filter(|(new, old)| *new != *old);
    let files = changed.flat_map(|(new, _)| {
        let ink = new.ink.iter_mut().map(|ink| &mut ink.saved);
        ink.chain(new.scratch.iter_mut().map(|scratch| &mut scratch.saved))
    });
    match files.chain([&mut scene.ink.saved]).filter_map(Option::take).count() {
        0 => Err(error.into()),
        _ => Ok(stage.edit(scene)?),
    }
}
