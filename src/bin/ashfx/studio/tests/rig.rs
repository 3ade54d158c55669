//! A session and its widgets, worked by synthetic events.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;
use ashfx::host::{Host, HostDesc};
use ashfx::scene::Scene;
use egui::{Event, Modifiers, Pos2, RawInput, Rect, Shape, TouchPhase, vec2};

use crate::cli::Demo;
use crate::studio::document::{Document, Request};
use crate::studio::history::Direction;
use crate::studio::session::Session;
use crate::studio::ui::Interface;

/// A cover that fills the middle half of the window, in which a unit is 100 points.
const CARD: &str = r#"
    camera = { height = 4 }
    object = [{ mesh = "quad", scale = 2, ink = { resolution = 64 }, scratch = { resolution = 256 } }]
"#;

pub struct Rig {
    pub interface: Interface,
    pub session: Session,
    pub host: Host,
    context: egui::Context,
    pub size: f32,
    /// What was last copied.
    pub clipboard: String,
    /// Each text of the last frame, and its middle.
    texts: Vec<(String, Pos2)>,
}

thread_local! {
    /// Makes this thread's submissions fail as those of a lost device do.
    pub static IS_LOST: Cell<bool> = const { Cell::new(false) };
    static SUBMIT: Cell<Option<vk::PFN_vkQueueSubmit>> = const { Cell::new(None) };
}

/// The same device, which heeds [`IS_LOST`].
fn losable(device: ash::Device) -> ash::Device {
    unsafe extern "system" fn submit(
        queue: vk::Queue,
        count: u32,
        batches: *const vk::SubmitInfo<'_>,
        fence: vk::Fence,
    ) -> vk::Result {
        match SUBMIT.get().filter(|_| !IS_LOST.get()) {
            // SAFETY: the call is passed on as it came.
            Some(real) => unsafe { real(queue, count, batches, fence) },
            None => vk::Result::ERROR_DEVICE_LOST,
        }
    }
    SUBMIT.set(Some(device.fp_v1_0().queue_submit));
    ash::Device::from_parts_1_3(
        device.handle(),
        ash::DeviceFnV1_0 { queue_submit: submit, ..device.fp_v1_0().clone() },
        device.fp_v1_1().clone(),
        device.fp_v1_2().clone(),
        device.fp_v1_3().clone(),
    )
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Rig {
    /// Runs `test` on [`CARD`], with the widgets hidden. A validation message or a leak fails it.
    pub fn run(test: impl FnOnce(&mut Self)) {
        Self::run_on("card".as_ref(), Scene::parse(CARD).unwrap(), |rig| {
            rig.key(egui::Key::U);
            test(rig);
        });
    }

    /// As [`Rig::run`], on the scene of a file, in a window with room for every widget.
    pub fn run_file(path: &Path, test: impl FnOnce(&mut Self)) {
        Self::run_on(path, Scene::load(path).unwrap(), |rig| {
            rig.size = 2000.0;
            rig.events([]);
            test(rig);
        });
    }

    fn run_on(path: &Path, scene: Scene, test: impl FnOnce(&mut Self)) {
        let desc = HostDesc { validate: true, wrap_device: Some(losable), ..HostDesc::default() };
        let host = Host::new(&desc).unwrap();
        let args = Demo { scene: path.into(), paused: true, msaa: 1, ..Demo::default() };
        let session = Session::new(&host, scene, &args).unwrap();
        let context = egui::Context::default();
        let mut rig = Self {
            interface: Interface::new(&context, Vec::new()),
            session,
            host,
            context,
            size: 400.0,
            clipboard: String::new(),
            texts: Vec::new(),
        };
        test(&mut rig);
        drop(rig.session);
        rig.host.close().unwrap();
    }

    /// Hands over input, and runs frames until all that it starts is over. Only paint is drawn.
    fn input(&mut self, mut input: RawInput) {
        let Self { interface, session, host, context, size, clipboard, texts } = self;
        loop {
            input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(*size, *size)));
            let mut output = context.run_ui(std::mem::take(&mut input), |ui| {
                interface.show(ui, session, host).unwrap()
            });
            output.textures_delta.clear();
            for command in output.platform_output.commands {
                if let egui::OutputCommand::CopyText(text) = command {
                    *clipboard = text;
                }
            }
            texts.clear();
            texts.extend(output.shapes.iter().filter_map(|clipped| {
                let Shape::Text(text) = &clipped.shape else { return None };
                Some((text.galley.text().into(), text.visual_bounding_rect().center()))
            }));
            if let Some(stage) = session.document_mut().and_then(Document::stage_mut) {
                // SAFETY: the host records `cmd`, outside any pass, and submits it.
                host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [stage]) }).unwrap();
                host.wait().unwrap();
            }
            if session.waiting().is_none() && session.document().is_some_and(Document::is_settled) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }

    pub fn events(&mut self, events: impl IntoIterator<Item = Event>) {
        self.input(RawInput { events: events.into_iter().collect(), ..RawInput::default() });
    }

    pub fn key(&mut self, key: egui::Key) {
        self.chord(Modifiers::NONE, key);
    }

    pub fn chord(&mut self, modifiers: Modifiers, key: egui::Key) {
        self.events([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
    }

    /// Where a text shows, once the layout has come to rest. Of several, it is the one drawn last.
    pub fn find(&mut self, text: &str) -> Option<Pos2> {
        (0..2).for_each(|_| self.events([]));
        self.texts.iter().rfind(|(shown, _)| shown == text).map(|&(_, at)| at)
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) {
        let at = self.find(text).unwrap_or_else(|| panic!("no `{text}` in {:?}", self.texts));
        self.click_at(at);
    }

    pub fn click_at(&mut self, pos: Pos2) {
        let (button, modifiers) = (egui::PointerButton::Primary, Modifiers::NONE);
        self.events([Event::PointerMoved(pos)]);
        for pressed in [true, false] {
            self.events([Event::PointerButton { pos, button, pressed, modifiers }]);
        }
    }

    /// Moves fingers along lines, all at once.
    pub fn fingers(&mut self, lines: &[[Pos2; 2]]) {
        for (phase, along) in [
            (TouchPhase::Start, 0.0),
            (TouchPhase::Move, 0.5),
            (TouchPhase::Move, 1.0),
            (TouchPhase::End, 1.0),
        ] {
            self.events((0..).zip(lines).map(|(id, [from, to])| Event::Touch {
                device_id: egui::TouchDeviceId(0),
                id: egui::TouchId(id),
                phase,
                pos: from.lerp(*to, along),
                force: None,
            }));
        }
    }

    pub fn drop_file(&mut self, path: PathBuf) {
        self.input(RawInput {
            dropped_files: vec![Arc::new(Dropped(path))],
            ..RawInput::default()
        });
    }

    pub fn document(&mut self) -> &mut Document {
        self.session.document_mut().unwrap()
    }

    pub fn progress(&mut self) -> f32 {
        self.document().stage().unwrap().stage_objects()[0].object().scratch.unwrap().progress()
    }

    pub fn undo_or_redo(&mut self, direction: Direction) {
        self.session.request(Request::UndoOrRedo(direction));
        self.events([]);
    }
}
