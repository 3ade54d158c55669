//! One open scene: its stage, the draft that the stage follows, and its history.

mod changes;
mod framing;
mod kept_paint;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ashfx::host::Host;
use ashfx::mesh::Bounds;
use ashfx::scene::schema::Object;
use ashfx::scene::{Scene, Stage};

use super::history::{History, Layer, Paint};
use super::notices::Notices;
use super::scene_file::SceneFile;
use super::task::Task;
use crate::driver::flush;
use crate::source::read_scene;
pub use changes::Request;
use changes::{Done, Outcome};
use framing::Framing;
use kept_paint::{KeptPaint, find, has_same_layout};

/// A frame waits this long for a change before it goes on without the stage.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Document {
    pub name: String,
    pub file: Option<SceneFile>,
    /// The model that was last put in place of the main object.
    model: Option<PathBuf>,
    /// The scene as it was opened, which resets go back to.
    pub opened: Scene,
    /// The scene as the user wants it.
    pub draft: Scene,
    /// The draft as it was last opened, reloaded or saved.
    clean: Scene,
    /// Whether it has been painted on since it was last opened or saved.
    is_painted: bool,
    /// Whether its file has changed, and following that would lose unsaved changes.
    pub is_in_conflict: bool,
    /// Whether the user has agreed to quit without saving it.
    pub is_discarded: bool,
    framing: Framing,
    kept_paint: KeptPaint,
    pub selected: usize,
    pub history: History,
    pub requests: VecDeque<Request>,
    /// Whether it looks different from when it was last drawn.
    pub has_changed: bool,
    /// The bounds of the whole stage now.
    pub bounds: Bounds,
    /// The bounds of the selected object at rest.
    pub selection: Bounds,
    pub time: f64,
    /// Whether its clock ran in the last frame.
    pub is_running: bool,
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
            clean: scene.clone(),
            is_painted: false,
            is_in_conflict: false,
            is_discarded: false,
            framing: Framing::default(),
            kept_paint: KeptPaint::default(),
            selected: scene.main_object().unwrap_or(0),
            history: History::default(),
            requests: VecDeque::new(),
            has_changed: true,
            bounds: stage.bounds(),
            selection: stage.bounds(),
            time: stage.time(),
            is_running: false,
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

    /// Whether the stage matches the draft, and no request is waiting.
    pub fn is_settled(&self) -> bool {
        self.requests.is_empty() && self.stage().is_some_and(|stage| *stage.scene() == self.draft)
    }

    /// Whether a change or a request is on its way to being done.
    pub fn is_busy(&self) -> bool {
        self.task.is_some() || (self.stage().is_some() && !self.is_settled())
    }

    /// Works through the draft and the requests, and waits until they are done.
    pub fn settle(&mut self, host: &mut Host) -> Result<()> {
        while !self.is_settled() {
            self.update(host, 0.0, false, &mut Notices::default())?;
            self.task().inspect(|task| _ = task.ends_within(Duration::MAX));
        }
        Ok(())
    }

    /// Whether it differs from what was opened or saved.
    pub fn is_modified(&self) -> bool {
        self.is_painted || self.draft != self.clean
    }

    pub fn is_painted(&self) -> bool {
        self.is_painted
    }

    /// Reloads the changed file, or else goes on without it. A save then asks before it replaces that.
    pub fn resolve_conflict(&mut self, reloads: bool) {
        self.is_in_conflict = false;
        self.requests.extend(reloads.then_some(Request::Reload));
    }

    /// All that can be saved with no device: the keys, and the paint of the last save where it fits.
    pub fn scene_without_device(&self) -> Scene {
        let mut scene = Scene { time: self.time, ..self.draft.clone() };
        scene.object.iter_mut().for_each(Object::forget_saved_paint);
        (scene.ink.saved, scene.ink.baked) = (None, None);
        if let Some(SceneFile { scene: saved, .. }) = &self.file {
            let as_saved = |index, keys: &Object| Some(find(saved, &keys.label(index), index)?.1);
            let same_mesh = |(index, new)| {
                as_saved(index, new).is_none_or(|old| has_same_layout(old, new, Layer::Ink))
            };
            if saved.ink.saved.is_some() && scene.object.iter().enumerate().all(same_mesh) {
                (scene.ink.saved, scene.ink.baked) =
                    (saved.ink.saved.clone(), saved.ink.baked.clone());
                scene.time = saved.time;
            }
            for (index, keys) in scene.object.iter_mut().enumerate() {
                let Some(old) = as_saved(index, keys) else { continue };
                let fits =
                    |layer: Layer| layer.saved(old).is_some() && has_same_layout(old, keys, layer);
                let [ink_fits, cover_fits] = Layer::ALL.map(fits);
                if let (Some(ink), Some(old), true) = (&mut keys.ink, &old.ink, ink_fits) {
                    (ink.saved, ink.baked) = (old.saved.clone(), old.baked.clone());
                }
                if let (Some(cover), Some(old), true) =
                    (&mut keys.scratch, &old.scratch, cover_fits)
                {
                    (cover.saved, cover.baked) = (old.saved.clone(), old.baked.clone());
                }
                if let (Some(slice), Some(old)) = (&mut keys.slice, &old.slice) {
                    slice.baked = old.baked;
                }
                if ink_fits || cover_fits {
                    (scene.time, keys.legacy_mesh) = (saved.time, old.legacy_mesh);
                }
            }
        }
        Scene { camera: self.camera_to_save(scene.time), ..scene }
    }

    /// The model that stands in for the main object, unless that has been undone.
    pub fn model(&self) -> Option<&Path> {
        let main = &self.draft.object[self.draft.main_object()?];
        self.model.as_deref().filter(|model| Some(*model) == main.mesh.path())
    }

    /// The scene as its file has it now, or as it is built in.
    fn read(&self) -> Result<Scene> {
        let path = self.file.as_ref().map_or(self.name.as_ref(), |file| file.path.as_path());
        read_scene(path, self.model())
    }

    /// The selected object as the scene opened with it, if it did.
    pub fn selected_as_opened(&self) -> Option<Object> {
        let label = self.draft.object.get(self.selected)?.label(self.selected);
        find(&self.opened, &label, self.selected).map(|(_, keys)| keys.clone())
    }

    /// The longest side of the selected object, or 1 if it has none.
    pub fn size(&self) -> f32 {
        Some(self.selection.size().max_element()).filter(|size| size.is_normal()).unwrap_or(1.0)
    }

    /// The stage, to paint on one object as a part of the present gesture.
    pub fn paint(&mut self, object: usize, layer: Layer) -> Result<Option<&mut Stage>> {
        let Some(stage) = self.stage.as_mut().filter(|_| self.is_caught_up) else {
            return Ok(None);
        };
        self.history.entry(stage).keep(stage, object, layer)?;
        self.history.confirm();
        (self.is_painted, self.has_changed) = (true, true);
        Ok(Some(stage))
    }

    /// Lets `seconds` pass, and starts on the next change. `is_held` says that a gesture is
    /// under way, all of which is undone as one step.
    pub fn update(
        &mut self,
        host: &mut Host,
        seconds: f64,
        is_held: bool,
        notices: &mut Notices,
    ) -> Result<()> {
        if self.file.as_mut().is_some_and(SceneFile::has_changed) {
            self.requests.push_back(Request::Follow);
        }
        self.is_running = seconds > 0.0;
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
            if let Some(stage_object) = stage.stage_objects().get(self.selected) {
                let bounds = stage_object.model().geometry.bounds();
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
            return Ok(flush(host, stage)?);
        }
        for paint in self.restoring.drain(..) {
            if paint.restore(stage).is_err() {
                notices.say("The old paint does not fit this layout. Undo brings it back.");
            }
        }
        Ok(())
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}
