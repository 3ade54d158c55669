//! The open scenes, and the one that shows.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ash::vk;
use ashfx::gpu::{Frame, Gpu};
use ashfx::host::Host;
use ashfx::scene::Scene;

use super::document::{Document, Request, file_name};
use super::notices::{Kind, Notices};
use super::picture::{Export, Picture};
use super::rescue;
use super::scene_file::SceneFile;
use super::task::Task;
use super::timings::Timings;
use crate::cli::{Demo, PresentMode};
use crate::source::{Source, built_in, is_model, is_scene, read_scene};

/// A longer gap between frames is a stall, and the scene's clock does not make it up.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// Scores come back from the device this many frames late.
const LAG: usize = super::FRAMES_IN_FLIGHT + 2;

/// Reads a scene into a document. That comes with its first warning, if it has any.
type Opening = Task<Result<(Document, Option<String>)>>;

pub struct Session {
    /// Every scene that was opened stays as it was left.
    pub documents: Vec<Document>,
    pub current: usize,
    pub picture: Picture,
    pub present_mode: PresentMode,
    pub timings: Timings,
    pub notices: Notices,
    pub is_playing: bool,
    /// Whether the user wants to quit. They are then asked about each scene with unsaved changes.
    pub is_quitting: bool,
    pub is_closing: bool,
    /// Copies of unsaved changes from earlier runs, to tell of once a scene shows.
    pub rescued: Vec<PathBuf>,
    /// The picture to write once the stage is back from the other thread.
    pub export: Option<Export>,
    /// The user's model, which follows them through the built-in scenes.
    pub model: Option<PathBuf>,
    opening: Option<Opening>,
    opening_frames: usize,
    /// What to open next.
    wanted: Option<PathBuf>,
    clock: Instant,
    /// The number of the frame that last drew the scene, and how many have followed it.
    drawn: u64,
    idle_frames: usize,
}

impl Session {
    /// Starts to open the scene that `args` names, which has been read.
    pub fn new(host: &Host, scene: Scene, args: &Demo) -> Result<Self> {
        host.gpu().set_timing(true);
        Ok(Self {
            documents: Vec::new(),
            current: 0,
            picture: Picture::new(host.gpu(), args.msaa, !args.full_size)?,
            present_mode: args.present_mode,
            timings: Timings::default(),
            notices: Notices::default(),
            is_playing: !args.paused,
            is_quitting: false,
            is_closing: false,
            rescued: Vec::new(),
            export: None,
            opening: Some(start_opening(host.gpu(), &args.scene, args.model.clone(), Some(scene))),
            model: args.model.clone(),
            opening_frames: 0,
            wanted: None,
            clock: Instant::now(),
            drawn: 0,
            idle_frames: LAG,
        })
    }

    pub fn document(&self) -> Option<&Document> {
        self.documents.get(self.current)
    }

    pub fn document_mut(&mut self) -> Option<&mut Document> {
        self.documents.get_mut(self.current)
    }

    pub fn request(&mut self, request: Request) {
        if let Some(document) = self.document_mut() {
            document.requests.push_back(request);
        }
    }

    /// Opens a built-in scene or a scene file, or puts a model in the present scene.
    pub fn open(&mut self, path: PathBuf) {
        self.wanted = Some(path);
    }

    pub fn show(&mut self, index: usize) {
        (self.current, self.timings) = (index, Timings::default());
        self.documents[index].has_changed = true;
    }

    /// What the window is waiting for, and since when.
    pub fn waiting(&self) -> Option<(&str, Instant)> {
        let opening = self.opening.as_ref().map(|task| (task.label.as_str(), task.started));
        opening.or_else(|| self.document()?.task().map(|task| (task.label.as_str(), task.started)))
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    pub fn title(&self) -> String {
        let Some(document) = self.document() else { return "ashfx".into() };
        format!("{}{} - ashfx", document.name, if document.is_modified() { "*" } else { "" })
    }

    /// The first scene whose changes quitting would lose without the user's consent.
    pub fn first_unsaved(&self) -> Option<usize> {
        self.documents.iter().position(|document| document.is_modified() && !document.is_discarded)
    }

    /// Takes quitting one step on. Returns whether the scene that now shows has to be asked about.
    pub fn show_next_unsaved(&mut self) -> bool {
        let Some(index) = self.first_unsaved() else {
            self.is_closing = true;
            return false;
        };
        if index != self.current {
            self.show(index);
        }
        // It may be in the middle of being saved.
        !self.documents[index].is_busy()
    }

    pub fn cancel_quitting(&mut self) {
        self.is_quitting = false;
        self.documents.iter_mut().for_each(|document| document.is_discarded = false);
    }

    /// Whether the next frame should follow at once.
    pub fn is_restless(&self) -> bool {
        let is_drawable = self.document().is_some_and(|document| document.task().is_none());
        let is_unsettled = self.document().is_some_and(|document| !document.is_settled());
        is_drawable
            && (self.is_playing
                || is_unsettled
                || self.idle_frames < LAG
                || self.picture.is_unfinished())
    }

    /// Moves everything on to now, for a picture of `size` pixels. `is_held` says that a gesture is
    /// under way, and `is_frozen` that it holds something which would otherwise move.
    pub fn update(
        &mut self,
        host: &mut Host,
        size: egui::Vec2,
        is_held: bool,
        is_frozen: bool,
    ) -> Result<()> {
        let elapsed =
            std::mem::replace(&mut self.clock, Instant::now()).elapsed().min(LONGEST_STEP);
        let opened = self.update_opening(host.gpu());
        // With nothing else to show, a failure ends the command.
        if self.documents.is_empty() {
            opened?
        } else {
            self.notices.report(opened)?
        }

        let Some(document) = self.documents.get_mut(self.current) else { return Ok(()) };
        let seconds = if self.is_playing && !is_frozen { elapsed.as_secs_f64() } else { 0.0 };
        let model = document.model().map(Path::to_owned);
        let updated = document.update(host, seconds, is_held, &mut self.notices);
        self.is_playing &= updated.is_ok();
        self.notices.report(updated)?;
        if document.model() != model.as_deref() {
            self.model = document.model().map(Path::to_owned);
        }
        if document.stage().is_some() {
            self.picture.fit(
                host.gpu(),
                size,
                std::mem::take(&mut document.has_changed),
                is_held,
            )?;
        }
        let camera = document.camera();
        if let Some(stage) = document.stage_mut()
            && let Some(export) = self.export.take()
        {
            let path = self.picture.export(host, stage, &camera, &export);
            let said = path.map(|path| self.notices.say(format!("Saved {}", path.display())));
            self.notices.report(said)?;
        }
        Ok(())
    }

    fn update_opening(&mut self, gpu: &Gpu) -> Result<()> {
        // A new scene's first frame can be slow, so the window first says what it waits for.
        self.opening_frames = if self.opening.is_some() { self.opening_frames + 1 } else { 0 };
        let is_announced = self.opening_frames > LAG;
        // While the user is asked about one scene, no other may take its place.
        if self.is_quitting {
            return Ok(());
        }
        if let Some(task) =
            self.opening.take_if(|task| is_announced && task.ends_within(Duration::ZERO))
        {
            let (document, warning) = task.finish()?;
            self.documents.push(document);
            self.show(self.documents.len() - 1);
            self.notices.0 = None;
            warning.into_iter().for_each(|warning| self.notices.say(warning));
            self.tell_of_rescued();
        }
        let Some(path) = self.wanted.take_if(|_| self.opening.is_none()) else { return Ok(()) };
        if is_model(&path) {
            self.request(Request::Model(Some(path)));
            return Ok(());
        }
        let is_built_in = built_in(&path).is_some();
        let model = self.model.clone().filter(|_| is_built_in);
        let is_open = |document: &Document| match &document.file {
            Some(file) => !is_built_in && file.is_at(&path),
            None => path == Path::new(&document.name),
        };
        match self.documents.iter().position(is_open) {
            Some(index) => {
                self.show(index);
                // Another mesh would cost the scene its paint.
                let document = &self.documents[index];
                if is_built_in && !document.is_painted() && document.model() != model.as_deref() {
                    self.request(Request::Model(model));
                }
            }
            None => {
                ensure!(
                    is_scene(&path) || path.extension().is_none(),
                    "{}: it is neither a scene file (.toml) nor a model (.gltf, .glb, .obj, .stl)",
                    path.display()
                );
                self.opening = Some(start_opening(gpu, &path, model, None));
            }
        }
        Ok(())
    }

    fn tell_of_rescued(&mut self) {
        let paths: Vec<_> = self.rescued.drain(..).map(|path| path.display().to_string()).collect();
        if !paths.is_empty() {
            let text = "The studio was ended before you had saved. Your changes are kept in";
            self.notices.show(Kind::Reminder, format!("{text}\n{}", paths.join("\n")));
        }
    }

    /// Gives the built-in scenes their own main objects back.
    pub fn forget_model(&mut self) {
        self.model = None;
        if self.document().is_some_and(|it| it.file.is_none() && it.model().is_some()) {
            self.request(Request::Model(None));
        }
    }

    /// Draws the scene if it has changed. Then `widgets` gets the image of each
    /// [`Content`](super::painter::Content), ready to sample.
    ///
    /// # Safety
    /// `frame` is prepared, and `cmd` comes with it from the session's host, outside any pass.
    pub unsafe fn record(
        &mut self,
        frame: &mut Frame,
        cmd: vk::CommandBuffer,
        widgets: impl FnOnce(&Frame, [Option<vk::DescriptorImageInfo>; 3]) -> ashfx::Result<()>,
    ) -> ashfx::Result<()> {
        let (mut wear_map, mut atlas) = (None, None);
        self.idle_frames += 1;
        if let Some(document) = self.documents.get_mut(self.current) {
            let view = document.camera().view(self.picture.extent(), document.bounds);
            let selected = document.selected;
            if let Some(stage) = document.stage_mut() {
                // SAFETY: the caller's promise; the view has the picture's size.
                match unsafe { self.picture.record(frame, cmd, stage, view) } {
                    Ok(true) => (self.idle_frames, self.drawn) = (0, frame.number()),
                    Ok(false) => {}
                    // A lost device fails the submission too.
                    Err(error) => _ = self.notices.report(Err(error.into())),
                }
                if let Some(object) = stage.object(selected) {
                    wear_map = object
                        .scratch
                        .filter(|cover| cover.is_ready())
                        .map(|cover| cover.descriptor());
                    atlas =
                        object.ink.filter(|ink| ink.is_ready()).and_then(|ink| ink.descriptor());
                }
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.picture.sample(cmd, |scene| widgets(frame, [scene, wear_map, atlas])) }
    }

    /// Notes how long a whole frame took.
    pub fn end_frame(&mut self, gpu: &Gpu, elapsed: Duration) {
        if self.idle_frames == 0 {
            self.timings.add(self.drawn, elapsed);
            self.picture.adapt(elapsed);
        }
        self.timings.collect(gpu);
    }

    /// Writes each scene whose changes are neither saved nor given up to a new folder in `parent`.
    pub fn rescue(&mut self, host: &mut Host, parent: &Path) -> Result<()> {
        let keep = |document| {
            rescue::keep(document, host, parent).map(|said| said.into_iter().for_each(crate::say))
        };
        let kept: Vec<Result<()>> = self.documents.iter_mut().map(keep).collect();
        kept.into_iter().collect::<Result<()>>().context("unsaved changes could not be kept")
    }

    /// Waits for a scene that is still being opened, and frees everything.
    pub fn close(mut self) {
        drop(self.opening.take().map(Task::finish));
    }
}

/// Without a `scene`, that is read too.
fn start_opening(gpu: &Gpu, path: &Path, model: Option<PathBuf>, scene: Option<Scene>) -> Opening {
    let (gpu, path, name) = (gpu.clone(), path.to_owned(), file_name(path));
    Task::start(format!("Opening {name}"), move || {
        let file = built_in(&path).is_none().then(|| SceneFile::new(&path));
        let scene = scene.map_or_else(|| read_scene(&path, model.as_deref()), Ok)?;
        let stage = Source::new(&path, scene, model.as_deref())?.stage(&gpu)?;
        let warning = stage.warnings().pop_first();
        Ok((Document::new(name, file, model, stage), warning))
    })
}
