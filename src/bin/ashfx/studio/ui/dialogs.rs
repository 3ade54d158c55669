//! The dialogs: open, save, export and help, and the questions that come before anything is lost.

use std::path::{Path, PathBuf};

use ashfx::host::Screen;
use egui::{Button, Color32, DragValue, Grid, Id, Key, Modal, Response, RichText, ScrollArea, Ui};

use super::browser::Browser;
use super::theme;
use crate::source::is_scene;
use crate::studio::document::{Document, Request};
use crate::studio::picture::Export;
use crate::studio::scene_file::{first_replaced, unused_path};
use crate::studio::session::Session;

pub const CANCEL: (&str, Answer) = ("Cancel", Answer::Cancel);
const WIDTH: f32 = 460.0;
const HELP: [(&str, &str); 21] = [
    ("Drag", "Spray what takes ink, rub a cover, move a knob, or else orbit"),
    ("Click", "Throw one splat, or select an object"),
    ("Right-drag, Alt-drag", "Orbit"),
    ("Middle-drag, Shift-drag", "Pan"),
    ("Scroll", "Zoom"),
    ("Two fingers", "Pan and zoom; on a cover, each rubs"),
    ("Drop a file", "Open a scene, or try a glTF, GLB, OBJ or STL model"),
    ("1 to 6, 7", "The built-in scenes, and a blank one"),
    ("Space", "Play or pause"),
    ("R", "Start the scene again"),
    ("F", "Give the camera back to the scene"),
    (".", "Frame the selected object"),
    ("Ctrl+D, V, Delete", "Duplicate, hide or delete it"),
    ("T", "The next team's ink"),
    ("[ and ]", "A smaller or a larger brush"),
    ("H, U", "Hide the knobs, or the widgets"),
    ("Ctrl+Z, Ctrl+Shift+Z", "Undo, redo"),
    ("Ctrl+O, Ctrl+S", "Open, save; with Shift, save as"),
    ("Ctrl+E", "Export a picture of any size"),
    ("F12", "Save a screenshot"),
    ("Ctrl+Q", "Quit"),
];

pub enum Dialog {
    Open(Browser),
    Save(Browser),
    /// Picks an image for the control that waits under this id.
    Image(Browser, Id),
    Export(Browser, Export),
    /// Asks before an export replaces a file.
    ReplacePicture(Export),
    /// Asks before a save at the first path replaces the second.
    Replace(PathBuf, PathBuf),
    /// Asks, on quitting, what to do with the changes to the scene that shows.
    Unsaved,
    /// Asks whether to follow a scene's file at the cost of unsaved changes.
    Conflict,
    Help,
}

/// What the user has said to a dialog.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    /// What it proposes.
    Agree,
    /// To give up unsaved changes.
    Discard,
    Cancel,
}

impl Dialog {
    pub fn open() -> Self {
        Self::Open(Browser::new(Path::new("")))
    }

    pub fn export(export: Export) -> Self {
        Self::Export(Browser::of_images(&export.path), export)
    }

    pub fn save_as(document: &Document) -> Self {
        let path = document.file.as_ref().map(|file| file.path.clone());
        Self::Save(Browser::new(&path.unwrap_or_else(|| unused_path(&document.name, "toml"))))
    }

    /// Saves the scene that shows to its own file, or returns what has to be asked first.
    pub fn save(session: &mut Session) -> Option<Self> {
        let document = session.document()?;
        match &document.file {
            Some(file) => save_at(file.path.clone(), session),
            None => Some(Self::save_as(document)),
        }
    }

    /// The question that the session is waiting to have answered.
    pub fn due(session: &mut Session) -> Option<Self> {
        if session.is_quitting {
            return session.show_next_unsaved().then_some(Self::Unsaved);
        }
        let document = session.document()?;
        (document.is_in_conflict && !document.is_busy()).then_some(Self::Conflict)
    }

    /// Returns the dialog to show in the next frame.
    pub fn show(mut self, ui: &Ui, session: &mut Session) -> Option<Self> {
        let frame = egui::Frame::window(ui.style()).inner_margin(18);
        let modal = Modal::new(Id::new("dialog")).frame(frame).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 60.0).max(100.0));
            self.ask(ui, session.document().map_or("", |document| &document.name))
        });
        let Some(answer) = modal.inner.or(modal.should_close().then_some(Answer::Cancel)) else {
            return Some(self);
        };
        match (self, answer) {
            (Self::Conflict, _) => {
                session.document_mut()?.resolve_conflict(answer == Answer::Discard)
            }
            (_, Answer::Cancel) => session.cancel_quitting(),
            (Self::Unsaved, Answer::Discard) => session.document_mut()?.is_discarded = true,
            (Self::Unsaved, _) => return Self::save(session),
            (Self::Open(browser), _) => session.open(browser.path()),
            (Self::Save(browser), _) => {
                let mut path = browser.path();
                // So a save can never replace a model.
                if !is_scene(&path) {
                    path.add_extension("toml");
                }
                return save_at(path, session);
            }
            (Self::Image(browser, id), _) => {
                ui.data_mut(|data| _ = data.insert_temp(id, browser.path()));
                ui.ctx().request_repaint();
            }
            (Self::Export(browser, mut export), _) => {
                export.path = browser.path();
                if !export.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) {
                    export.path.add_extension("png");
                }
                if export.path.exists() {
                    return Some(Self::ReplacePicture(export));
                }
                session.export = Some(export);
            }
            (Self::ReplacePicture(export), _) => session.export = Some(export),
            (Self::Replace(path, _), _) => session.request(Request::Save(path)),
            (Self::Help, _) => {}
        }
        None
    }

    /// `name` is that of the scene that shows.
    fn ask(&mut self, ui: &mut Ui, name: &str) -> Option<Answer> {
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter))
            && ui.memory(|memory| memory.focused().is_none());
        match self {
            Self::Open(browser) => browser
                .show(ui, "Open", |ui| ui.weak("A scene file, or a glTF, GLB, OBJ or STL model")),
            Self::Save(browser) => browser.show(ui, "Save", |ui| {
                ui.weak("A scene file. Its paint goes into files beside it.")
            }),
            Self::Image(browser, _) => browser.show(ui, "Choose", |ui| ui.weak("An image")),
            Self::Export(browser, export) => {
                browser.show(ui, "Export", |ui| export_options(ui, export))
            }
            Self::ReplacePicture(export) => {
                ui.heading("Replace it?");
                ui.label(format!("{} is there already.", export.path.display()));
                buttons(ui, &[("Replace", Answer::Agree), CANCEL])
            }
            Self::Replace(_, replaced) => {
                ui.heading("Replace it?");
                ui.label(format!(
                    "{} holds something that is not in this scene, and that will be lost.",
                    replaced.display()
                ));
                buttons(ui, &[("Replace", Answer::Agree), CANCEL])
            }
            Self::Unsaved => {
                ui.heading("Save before quitting?");
                ui.label(format!("{name} has changes that are not saved."));
                let choices = [("Save", Answer::Agree), ("Discard", Answer::Discard), CANCEL];
                buttons(ui, &choices).or(is_entered.then_some(Answer::Agree))
            }
            Self::Conflict => {
                ui.heading("The file has changed");
                ui.label(format!(
                    "Another program has changed {name}, and you have unsaved changes here. \
                     Reloading drops yours, and Undo brings them back."
                ));
                buttons(ui, &[("Keep mine", Answer::Agree), ("Reload", Answer::Discard)])
            }
            Self::Help => help(ui),
        }
    }
}

fn export_options(ui: &mut Ui, export: &mut Export) -> Response {
    let row = ui.horizontal(|ui| {
        for (label, side) in ["Width", "Height"].into_iter().zip(&mut export.size) {
            ui.label(label);
            ui.add(DragValue::new(side).range(1..=Screen::MAX_SIDE).speed(4));
        }
        ui.checkbox(&mut export.is_transparent, "Transparent background");
    });
    row.response
}

fn save_at(path: PathBuf, session: &mut Session) -> Option<Dialog> {
    let document = session.document()?;
    match first_replaced(&document.draft, &path, document.file.as_ref()) {
        Some(replaced) => return Some(Dialog::Replace(path, replaced)),
        None => session.request(Request::Save(path)),
    }
    None
}

/// A row of buttons. Returns the answer of the one that is clicked.
pub fn buttons(ui: &mut Ui, choices: &[(&str, Answer)]) -> Option<Answer> {
    ui.add_space(6.0);
    let mut answer = None;
    ui.horizontal(|ui| {
        for &(label, choice) in choices {
            let filled = |fill| Button::new(RichText::new(label).color(Color32::WHITE)).fill(fill);
            let button = match choice {
                Answer::Agree => filled(theme::ACCENT),
                Answer::Discard => filled(theme::ERROR),
                Answer::Cancel => Button::new(label),
            };
            if ui.add(button).clicked() {
                answer = Some(choice);
            }
        }
    });
    answer
}

fn help(ui: &mut Ui) -> Option<Answer> {
    ui.heading("Controls");
    ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 160.0).show(ui, |ui| {
        Grid::new("controls").num_columns(2).spacing([16.0, 2.0]).show(ui, |ui| {
            for (control, effect) in HELP {
                ui.strong(control);
                ui.add(egui::Label::new(effect).wrap());
                ui.end_row();
            }
        });
    });
    let closes = ui.button("Close").clicked() || ui.input(|input| input.key_pressed(Key::F1));
    closes.then_some(Answer::Cancel)
}
