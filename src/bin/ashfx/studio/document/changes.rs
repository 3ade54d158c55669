//! Changes to a document's stage.
//!
//! One can mean reading a model or laying out an atlas, so each is made on another thread. The
//! stage is away meanwhile. Most changes end before the frame that asked for them is drawn.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use ashfx::host::Host;
use ashfx::scene::schema::{Mesh, Orbit};
use ashfx::scene::{Outputs, Scene, Stage};

use super::{Document, file_name};
use crate::driver::flush;
use crate::studio::history::{Direction, Paint, Step};
use crate::studio::notices::Notices;
use crate::studio::scene_file::SceneFile;
use crate::studio::task::Task;

pub enum Request {
    Travel(Direction),
    /// Puts a model in place of the main object.
    Model(PathBuf),
    /// Follows the scene's file, and keeps the paint that it leaves alone.
    Reload,
    /// Starts again from a scene, with none of the present paint.
    Restart(Box<Scene>),
    Save(PathBuf),
}

/// What is left to do once the stage is back.
pub enum Done {
    /// With the draft that was followed.
    Edit(Box<Scene>),
    Model(PathBuf),
    Reload(Box<Scene>),
    Restart,
    Travel(Direction, Box<Step>),
    Save(PathBuf),
}

/// The stage, and the paint to put back on it.
pub type Outcome = (Stage, Result<Vec<Arc<Paint>>>);

impl Document {
    /// Starts to follow the draft, or else the oldest request.
    pub(super) fn start(&mut self, host: &mut Host, is_held: bool) -> Result<()> {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        if *stage.scene() != self.draft {
            let done = Done::Edit(self.draft.clone().into());
            let started = self.edit(host, "Updating the scene".into(), self.draft.clone(), done);
            return started.inspect_err(|_| self.follow_stage());
        }
        let Some(request) = self.requests.pop_front_if(|_| !is_held) else { return Ok(()) };
        self.history.close();
        match request {
            Request::Model(path) => {
                let mut scene = self.draft.clone();
                let main = scene
                    .main_object()
                    .context("the scene has no object for a model to replace")?;
                let bounds = stage.actors()[main].model().geometry.bounds();
                scene.object[main].swap_mesh(bounds, Mesh::Model(path.clone()));
                self.edit(host, format!("Loading {}", file_name(&path)), scene, Done::Model(path))
            }
            Request::Reload => {
                let scene = self.read(self.model())?;
                self.edit(
                    host,
                    format!("Reloading {}", self.name),
                    scene.clone(),
                    Done::Reload(scene.into()),
                )
            }
            Request::Restart(scene) => {
                self.history.step(stage).keep_for(stage, None)?;
                flush(host, stage)?;
                let gpu = host.gpu().clone();
                self.send(format!("Opening {}", self.name), Done::Restart, move |stage| {
                    *stage = Stage::new(&gpu, *scene)?;
                    Ok(Vec::new())
                });
                Ok(())
            }
            Request::Travel(direction) => self.travel(host, direction),
            Request::Save(path) => self.save(host, path),
        }
    }

    /// Starts to change the stage to `scene`. Paint is carried over to any ink or cover that the
    /// change makes afresh, unless the scene now paints that one differently.
    fn edit(&mut self, host: &mut Host, label: String, scene: Scene, done: Done) -> Result<()> {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        let step = self.history.step(stage);
        let kept = step.paint.len();
        step.keep_for(stage, Some(&scene))?;
        if step.paint.len() > kept {
            flush(host, stage)?;
        }
        let is_from_file = matches!(done, Done::Reload(_));
        let mut paint = step.paint.clone();
        paint.retain(|paint| {
            let (old, new) = (stage.scene(), &scene);
            has_same_script(old, new, paint.object) && (!is_from_file || old.spray == new.spray)
        });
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

    fn travel(&mut self, host: &mut Host, direction: Direction) -> Result<()> {
        let (Some(stage), Some(step)) = (&mut self.stage, self.history.next(direction)) else {
            return Ok(());
        };
        let (scene, paint) = (step.scene.clone(), step.paint.clone());
        let mut way_back = Step::new(stage);
        way_back.keep_for(stage, Some(&scene))?;
        paint.iter().try_for_each(|paint| way_back.keep(stage, paint.object, paint.layer))?;
        flush(host, stage)?;
        self.send(
            "Updating the scene".into(),
            Done::Travel(direction, way_back.into()),
            move |stage| edit_past_saved_paint(stage, scene).map(|()| paint),
        );
        Ok(())
    }

    fn save(&mut self, host: &mut Host, path: PathBuf) -> Result<()> {
        Outputs::check(&path)?;
        let camera = self.camera();
        let Some(stage) = &mut self.stage else { return Ok(()) };
        if self.viewpoint.is_some() {
            stage.edit(Scene { camera, orbit: Orbit::default(), ..self.draft.clone() })?;
            self.draft = stage.scene().clone();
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
        let warnings = stage.warnings();
        if matches!(done, Done::Restart) {
            self.time = stage.time();
        }
        (self.stage, self.is_caught_up) = (Some(stage), false);
        // What the user has changed in the meantime is the next edit.
        let is_overtaken = matches!(&done, Done::Edit(draft) if **draft != self.draft);
        if !is_overtaken {
            self.follow_stage();
        }
        self.restoring = paint?;
        self.history.confirm();
        notices.0.take_if(|notice| notice.is_error);
        self.is_modified = matches!(done, Done::Edit(_) | Done::Travel(..))
            || (self.is_modified && matches!(done, Done::Model(_) | Done::Reload(_)));
        match done {
            Done::Edit(_) => {}
            Done::Travel(direction, way_back) => self.history.travel(direction, *way_back),
            Done::Restart => (self.opened, self.viewpoint) = (self.draft.clone(), None),
            Done::Model(path) => {
                warnings.into_iter().take(1).for_each(|warning| notices.say(warning));
                self.selected = self.draft.main_object().unwrap_or(0);
                self.model = Some(path);
            }
            Done::Reload(scene) => {
                notices.say(format!("Reloaded {}", self.name));
                self.viewpoint.take_if(|_| scene.camera != self.opened.camera);
                self.opened = *scene;
            }
            Done::Save(path) => {
                notices.say(format!("Saved {}", std::path::absolute(&path)?.display()));
                (self.name, self.file) = (file_name(&path), Some(SceneFile::new(&path, true)));
                (self.opened.camera, self.model) = (self.draft.camera, None);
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

/// Whether two scenes give an object the same mesh, splats and strokes.
fn has_same_script(old: &Scene, new: &Scene, object: usize) -> bool {
    old.object.get(object).zip(new.object.get(object)).is_some_and(|(old, new)| {
        let [splats, new_splats] = [old, new].map(|keys| keys.ink.as_ref().map(|ink| &ink.splats));
        let [strokes, new_strokes] =
            [old, new].map(|keys| keys.scratch.as_ref().map(|cover| &cover.strokes));
        (&old.name, &old.mesh, splats, strokes) == (&new.name, &new.mesh, new_splats, new_strokes)
    })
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
    match files.filter_map(Option::take).count() {
        0 => Err(error.into()),
        _ => Ok(stage.edit(scene)?),
    }
}
