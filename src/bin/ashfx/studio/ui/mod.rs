//! The widgets: bars above and below the scene, and the side panel beside it.

mod bars;
mod browser;
mod crystal;
mod cut;
mod dialogs;
mod form;
mod graph;
mod ink;
mod messages;
mod object;
mod panel;
mod request;
mod scratch;
mod section;
mod side;
mod theme;
mod viewport;
mod world;

use anyhow::Result;
use ashfx::host::Host;
use egui::{Context, Key, Modifiers, Ui};

use super::document::{Document, Request};
use super::history::Direction;
use super::session::Session;
use super::tools::Tools;
use super::{arrange, camera};
use crate::cli::PresentMode;
use crate::source::{BLANK, BUILT_IN};
use browser::Browser;
use dialogs::Dialog;
use request::UiRequest;
pub use side::Tab;
pub use theme::BACKDROP;
use viewport::Viewport;

/// What a key or a button asks for.
#[derive(Clone, Copy)]
enum Command {
    /// The built-in scene of this index. The blank one is last.
    Scene(usize),
    /// The open document of this index.
    Show(usize),
    Play,
    UndoOrRedo(Direction),
    Restart,
    /// Takes the user's model out of the built-in scenes.
    ForgetModel,
    Open,
    Save,
    SaveAs,
    Export,
    Screenshot,
    /// These four act on the selected object.
    Frame,
    Duplicate,
    Hide,
    Delete,
    ResetView,
    Handles,
    Widgets,
    NextTeam,
    /// Multiplies the brush's radius.
    Resize(f32),
    Help,
    Quit,
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
/// Of two with one key, the one with more modifiers comes first.
const SHORTCUTS: [(Modifiers, Key, Command); 28] = [
    (Modifiers::NONE, Key::Num1, Command::Scene(0)),
    (Modifiers::NONE, Key::Num2, Command::Scene(1)),
    (Modifiers::NONE, Key::Num3, Command::Scene(2)),
    (Modifiers::NONE, Key::Num4, Command::Scene(3)),
    (Modifiers::NONE, Key::Num5, Command::Scene(4)),
    (Modifiers::NONE, Key::Num6, Command::Scene(5)),
    (Modifiers::NONE, Key::Num7, Command::Scene(6)),
    (Modifiers::NONE, Key::Space, Command::Play),
    (COMMAND_SHIFT, Key::Z, Command::UndoOrRedo(Direction::Redo)),
    (Modifiers::COMMAND, Key::Y, Command::UndoOrRedo(Direction::Redo)),
    (Modifiers::COMMAND, Key::Z, Command::UndoOrRedo(Direction::Undo)),
    (Modifiers::NONE, Key::R, Command::Restart),
    (Modifiers::COMMAND, Key::O, Command::Open),
    (COMMAND_SHIFT, Key::S, Command::SaveAs),
    (Modifiers::COMMAND, Key::S, Command::Save),
    (Modifiers::COMMAND, Key::E, Command::Export),
    (Modifiers::NONE, Key::Period, Command::Frame),
    (Modifiers::COMMAND, Key::D, Command::Duplicate),
    (Modifiers::NONE, Key::V, Command::Hide),
    (Modifiers::NONE, Key::Delete, Command::Delete),
    (Modifiers::NONE, Key::F12, Command::Screenshot),
    (Modifiers::NONE, Key::F, Command::ResetView),
    (Modifiers::NONE, Key::H, Command::Handles),
    (Modifiers::NONE, Key::U, Command::Widgets),
    (Modifiers::NONE, Key::T, Command::NextTeam),
    (Modifiers::NONE, Key::OpenBracket, Command::Resize(0.8)),
    (Modifiers::NONE, Key::CloseBracket, Command::Resize(1.25)),
    (Modifiers::NONE, Key::F1, Command::Help),
];

pub struct Interface {
    present_modes: Vec<PresentMode>,
    tools: Tools,
    viewport: Viewport,
    dialog: Option<Dialog>,
    pub tab: Tab,
    has_widgets: bool,
    commands: Vec<Command>,
}

impl Interface {
    pub fn new(context: &Context, present_modes: Vec<PresentMode>) -> Self {
        theme::apply(context);
        Self {
            present_modes,
            tools: Tools::default(),
            viewport: Viewport::default(),
            dialog: None,
            tab: Tab::Effects,
            has_widgets: true,
            commands: Vec::new(),
        }
    }

    /// Lays out one frame, and acts on its input.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, host: &mut Host) -> Result<()> {
        self.read_keys(ui);
        ui.input(|input| {
            input.raw.dropped_files.iter().for_each(|file| session.open(file.path().into()))
        });
        if self.has_widgets {
            bars::top(ui, session, &mut self.commands);
            self.side(ui, session, host);
            bars::bottom(ui, session, &mut self.tools, &mut self.commands);
        }
        let is_blocked = self.dialog.is_some();
        let rect = ui.available_rect_before_wrap();
        if let Some(document) = session.documents.get_mut(session.current) {
            let followed = self.viewport.follow(ui, rect, document, &mut self.tools, is_blocked);
            session.notices.report(followed)?;
        }
        for command in std::mem::take(&mut self.commands) {
            self.run(command, session);
        }
        match UiRequest::take(ui.ctx()) {
            Some(UiRequest::Image(id, path)) => {
                self.dialog = Some(Dialog::Image(Browser::of_images(&path), id))
            }
            Some(UiRequest::Copy(effect, format)) => {
                let stage = session.document().and_then(|it| Some((it.stage()?, it.selected)));
                if let Some((stage, object)) = stage {
                    let copied = effect.text(stage, object, format).map(|text| {
                        ui.ctx().copy_text(text);
                        session.notices.say("Copied to the clipboard.");
                    });
                    session.notices.report(copied)?;
                }
            }
            None => {}
        }
        let dialog = self.dialog.take().or_else(|| Dialog::due(session));
        self.dialog = dialog.and_then(|dialog| dialog.show(ui, session));

        let pointers = &self.viewport.pointers;
        let is_held = pointers.is_dragging() || ui.input(|input| input.pointer.any_down());
        session.update(
            host,
            rect.size() * ui.pixels_per_point(),
            is_held,
            pointers.held().is_some(),
        )?;
        self.viewport.paint(ui, rect, session, &self.tools, self.has_widgets);
        Ok(())
    }

    /// Starts to quit. That ends once every scene is saved, or its changes are given up.
    pub fn quit(&mut self, session: &mut Session) {
        if !std::mem::replace(&mut session.is_quitting, true) {
            self.dialog = None;
        }
        if let Some(document) = session.document_mut() {
            self.viewport.pointers.cancel(document);
        }
    }

    fn read_keys(&mut self, ui: &Ui) {
        let (is_typing, has_dialog) = (ui.ctx().text_edit_focused(), self.dialog.is_some());
        let is_heard = |command: &Command| {
            !has_dialog && (!is_typing || matches!(command, Command::Save | Command::SaveAs))
        };
        ui.input_mut(|input| {
            if input.consume_key(Modifiers::COMMAND, Key::Q) {
                self.commands.push(Command::Quit);
            }
            // Several can come in one slow frame, and their order matters.
            input.events.retain(|event| {
                let &egui::Event::Key { key, modifiers, pressed: true, .. } = event else {
                    return true;
                };
                let mut shortcuts = SHORTCUTS.iter().filter(|(.., command)| is_heard(command));
                let found = shortcuts
                    .find(|(wanted, of, _)| key == *of && modifiers.matches_logically(*wanted));
                found.map(|&(.., command)| self.commands.push(command)).is_none()
            });
        });
        // A field hands over its text when it loses the focus, and a save has to include that.
        if is_typing && !has_dialog && !self.commands.is_empty() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
    }

    fn run(&mut self, command: Command, session: &mut Session) {
        if let (Command::Scene(_) | Command::Show(_), Some(document)) =
            (command, session.document_mut())
        {
            self.viewport.pointers.cancel(document);
        }
        match command {
            Command::Scene(index) => session.open(BUILT_IN.get(index).unwrap_or(&BLANK).0.into()),
            Command::Show(index) => session.show(index),
            Command::Play => session.is_playing ^= true,
            Command::UndoOrRedo(direction) => session.request(Request::UndoOrRedo(direction)),
            Command::Restart => session.request(Request::Restart),
            Command::ForgetModel => session.forget_model(),
            Command::Open => self.dialog = Some(Dialog::open()),
            Command::Save => self.dialog = Dialog::save(session),
            Command::SaveAs => self.dialog = session.document().map(Dialog::save_as),
            Command::Export => self.dialog = Some(Dialog::export(session.picture.screenshot())),
            Command::Screenshot => session.export = Some(session.picture.screenshot()),
            Command::Frame | Command::Duplicate | Command::Hide | Command::Delete => {
                let [width, height] = session.picture.screenshot().size.map(|side| side as f32);
                session.document_mut().and_then(|it| on_selected(command, it, width / height));
            }
            Command::ResetView => {
                session.document_mut().into_iter().for_each(Document::release_camera)
            }
            Command::Handles => self.viewport.hides_handles ^= true,
            Command::Widgets => self.has_widgets ^= true,
            Command::NextTeam => self.tools.team = (self.tools.team + 1) % ashfx::ink::TEAMS,
            Command::Resize(factor) => {
                self.tools.radius =
                    (self.tools.radius * factor).clamp(*Tools::RADII.start(), *Tools::RADII.end());
            }
            Command::Help => self.dialog = Some(Dialog::Help),
            Command::Quit => self.quit(session),
        }
    }
}

/// Runs a command on the selected object, if there is one. `aspect` is the picture's width per height.
fn on_selected(command: Command, document: &mut Document, aspect: f32) -> Option<()> {
    let selected = document.selected;
    let bounds =
        document.stage().filter(|_| document.is_settled())?.stage_objects().get(selected)?.bounds();
    let scene = &mut document.draft;
    match command {
        Command::Duplicate => {
            document.selected = arrange::duplicate_object(scene, selected, bounds)
        }
        Command::Hide => scene.object[selected].hidden ^= true,
        Command::Delete => {
            arrange::delete_object(scene, selected);
            document.selected = selected.min(scene.object.len().saturating_sub(1));
        }
        _ => camera::frame(document.camera_mut(), bounds, aspect),
    }
    Some(())
}
