//! One open scene: its stage, the draft that the stage follows, and its history.
//!
//! A change can mean reading a model or laying out an atlas, so each is made on another thread.
//! The stage is away meanwhile. Most changes end before the frame that asked for them is drawn.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ashfx::host::Host;
use ashfx::mesh::Bounds;
use ashfx::scene::schema::{Camera, Orbit};
use ashfx::scene::{Scene, Stage};

use super::history::{Direction, History, Layer, Paint, Step};
use super::scene_file::SceneFile;
use super::session::Notices;
use super::task::Task;
use crate::source::Source;

/// A frame waits this long for a change before it goes on without the stage.
const PATIENCE: Duration = Duration::from_millis(100);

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
enum Done {
    /// With the draft that was followed.
    Edit(Box<Scene>),
    Model(PathBuf),
    Reload(Box<Scene>),
    Restart,
    Travel(Direction, Box<Step>),
    Save(PathBuf),
}

/// The stage, and the paint to put back on it.
type Outcome = (Stage, Result<Vec<Arc<Paint>>>);

pub struct Document {
    pub name: String,
    pub file: Option<SceneFile>,
    /// The model that was last put in place of the main object.
    model: Option<PathBuf>,
    /// The scene as it was opened, which resets go back to.
    pub opened: Scene,
    /// The scene as the user wants it.
    pub draft: Scene,
    /// Where the user has put the camera. Until then it moves as the scene says.
    pub viewpoint: Option<Camera>,
    pub selected: usize,
    pub history: History,
    pub requests: VecDeque<Request>,
    /// Whether it differs from what was opened or saved.
    pub is_modified: bool,
    /// Whether it looks different from when it was last drawn.
    pub has_changed: bool,
    /// What the stage fills now.
    pub bounds: Bounds,
    /// What the selected object fills at rest.
    pub selection: Bounds,
    pub time: f64,
    stage: Option<Stage>,
    /// Whether the stage has applied every splat and stroke that is due.
    is_caught_up: bool,
    /// Paint to put back once the stage has caught up.
    restoring: Vec<Arc<Paint>>,
    task: Option<(Task<Outcome>, Done)>,
}

impl Document {
    pub fn new(
        name: String,
        file: Option<SceneFile>,
        model: Option<PathBuf>,
        stage: Stage,
    ) -> Self {
        let scene = stage.scene();
        Self {
            name,
            file,
            model,
            opened: scene.clone(),
            draft: scene.clone(),
            viewpoint: None,
            selected: scene.main_object().unwrap_or(0),
            history: History::default(),
            requests: VecDeque::new(),
            is_modified: false,
            has_changed: true,
            bounds: stage.bounds(),
            selection: stage.bounds(),
            time: stage.time(),
            stage: Some(stage),
            is_caught_up: false,
            restoring: Vec::new(),
            task: None,
        }
    }

    /// The stage, unless it is being changed.
    pub fn stage(&self) -> Option<&Stage> {
        self.stage.as_ref().filter(|_| self.is_caught_up)
    }

    pub fn stage_mut(&mut self) -> Option<&mut Stage> {
        self.stage.as_mut().filter(|_| self.is_caught_up)
    }

    /// The change that is under way on another thread.
    pub fn task(&self) -> Option<&Task<Outcome>> {
        self.task.as_ref().map(|(task, _)| task)
    }

    /// Whether the stage is all that the draft and the requests ask for.
    pub fn is_settled(&self) -> bool {
        self.requests.is_empty() && self.stage().is_some_and(|stage| *stage.scene() == self.draft)
    }

    /// The model that stands in for the main object, unless that has been undone.
    pub fn model(&self) -> Option<&Path> {
        let main = &self.draft.object[self.draft.main_object()?];
        self.model.as_deref().filter(|model| *model == Path::new(&main.mesh))
    }

    /// The scene as its file has it now, or as it is built in, with a model in it.
    pub fn read(&self, model: Option<&Path>) -> Result<Scene> {
        let path = self.file.as_ref().map_or(self.name.as_ref(), |file| file.path.as_path());
        Ok(Source::open(path, model)?.scene)
    }

    /// The longest side of the selected object, or 1 if it has none.
    pub fn size(&self) -> f32 {
        Some(self.selection.size().max_element()).filter(|size| size.is_normal()).unwrap_or(1.0)
    }

    pub fn camera(&self) -> Camera {
        let own = self.draft.camera;
        match self.viewpoint {
            Some(Camera { eye, target, height, .. }) => {
                Camera { eye, target, height: own.height.map(|own| height.unwrap_or(own)), ..own }
            }
            None => own.orbited(&self.draft.orbit, self.time),
        }
    }

    /// Takes the camera over from the scene.
    pub fn camera_mut(&mut self) -> &mut Camera {
        self.has_changed = true;
        self.viewpoint.insert(self.camera())
    }

    /// The stage, to paint on one object as a part of the present gesture.
    pub fn paint(&mut self, object: usize, layer: Layer) -> Result<Option<&mut Stage>> {
        let Some(stage) = self.stage.as_mut().filter(|_| self.is_caught_up) else {
            return Ok(None);
        };
        self.history.step(stage).keep(stage, object, layer)?;
        self.history.confirm();
        (self.is_modified, self.has_changed) = (true, true);
        Ok(Some(stage))
    }

    /// Lets `seconds` pass, and takes the next change in hand. `is_held` says that a gesture is
    /// under way, all of which is undone as one step.
    pub fn update(
        &mut self,
        host: &mut Host,
        seconds: f64,
        is_held: bool,
        notices: &mut Notices,
    ) -> Result<()> {
        if self.file.as_mut().is_some_and(SceneFile::has_changed) {
            self.requests.push_back(Request::Reload);
        }
        let mut patience = Duration::ZERO;
        if self.stage().is_some() {
            self.time += seconds;
            notices.report(self.start(host, is_held))?;
            patience = PATIENCE;
        }
        if let Some((task, done)) = self.task.take_if(|(task, _)| task.ends_within(patience)) {
            let finished = self.finish(task.finish(), done, notices);
            notices.report(finished)?;
        }
        self.advance(host, notices)?;
        // The ranges of sliders follow the selection, and must not move under a drag.
        if let Some(stage) = self.stage().filter(|stage| !is_held && *stage.scene() == self.draft) {
            if let Some(actor) = stage.actors().get(self.selected) {
                let bounds = actor.model().geometry.bounds();
                self.selection = bounds
                    .transformed(self.draft.object[self.selected].world_from_object(bounds, 0.0));
            }
            self.history.close();
        }
        Ok(())
    }

    fn advance(&mut self, host: &mut Host, notices: &mut Notices) -> Result<()> {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        if self.is_caught_up && stage.time() == self.time {
            return Ok(());
        }
        self.is_caught_up = stage.advance(self.time)?;
        (self.bounds, self.has_changed) = (stage.bounds(), true);
        if !self.is_caught_up {
            return flush(host, stage);
        }
        for paint in self.restoring.drain(..) {
            if paint.restore(stage).is_err() {
                notices.say("The old paint does not fit this layout. Undo brings it back.");
            }
        }
        Ok(())
    }

    /// Starts to follow the draft, or else the oldest request.
    fn start(&mut self, host: &mut Host, is_held: bool) -> Result<()> {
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
                let mesh = path
                    .to_str()
                    .with_context(|| format!("{}: the path is not Unicode", path.display()))?;
                scene.object[main]
                    .swap_mesh(stage.actors()[main].model().geometry.bounds(), mesh.into());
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
        crate::check_folder(&path)?;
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

    fn finish(&mut self, (stage, paint): Outcome, done: Done, notices: &mut Notices) -> Result<()> {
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

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

/// Runs the stage's waiting work, and waits until what it saves has come back.
fn flush(host: &mut Host, stage: &mut Stage) -> Result<()> {
    // SAFETY: the host records `cmd`, outside any pass, and submits it.
    host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [stage]) })?;
    Ok(host.wait()?)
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
