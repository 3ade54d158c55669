//! The dialogs: open, save, replace and help.

use std::path::{Path, PathBuf};

use egui::{Button, Grid, Id, Key, Modal, RichText, ScrollArea, Ui};

use super::browser::Browser;
use super::theme;
use crate::source::is_scene;
use crate::studio::document::{Document, Request};
use crate::studio::scene_file::{first_replaced, unused_path};
use crate::studio::session::Session;

const WIDTH: f32 = 460.0;
const HELP: [(&str, &str); 18] = [
    ("Drag", "Spray what takes ink, rub a cover, move a knob, or else orbit"),
    ("Click", "Throw one splat, or select an object"),
    ("Right-drag, Alt-drag", "Orbit"),
    ("Middle-drag, Shift-drag", "Pan"),
    ("Scroll", "Zoom"),
    ("Two fingers", "Pan and zoom; on a cover, each rubs"),
    ("Drop a file", "Open a scene, or try a glTF, GLB, OBJ or STL model"),
    ("1 to 6", "The built-in scenes"),
    ("Space", "Play or pause"),
    ("R", "Start the scene again"),
    ("F", "Give the camera back to the scene"),
    ("T", "The next team's ink"),
    ("[ and ]", "A smaller or a larger brush"),
    ("H, U", "Hide the knobs, or the widgets"),
    ("Ctrl+Z, Ctrl+Shift+Z", "Undo, redo"),
    ("Ctrl+O, Ctrl+S", "Open, save; with Shift, save as"),
    ("F12", "Save a screenshot"),
    ("Ctrl+Q", "Quit"),
];

pub enum Dialog {
    Open(Browser),
    Save(Browser),
    /// Asks before a save at the first path replaces the second.
    Replace(PathBuf, PathBuf),
    Help,
}

impl Dialog {
    pub fn open() -> Self {
        Self::Open(Browser::new(Path::new("")))
    }

    pub fn save(document: &Document) -> Self {
        let path = document.file.as_ref().map(|file| file.path.clone());
        Self::Save(Browser::new(&path.unwrap_or_else(|| unused_path(&document.name, "toml"))))
    }

    /// Returns the dialog to show in the next frame.
    pub fn show(mut self, ui: &Ui, session: &mut Session) -> Option<Self> {
        let frame = egui::Frame::window(ui.style()).inner_margin(18);
        let modal = Modal::new(Id::new("dialog")).frame(frame).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 60.0).max(100.0));
            match &mut self {
                Self::Open(browser) => {
                    browser.show(ui, "Open", "A scene file, or a glTF, GLB, OBJ or STL model")
                }
                Self::Save(browser) => {
                    browser.show(ui, "Save", "A scene file. Its paint goes into files beside it.")
                }
                Self::Replace(_, replaced) => {
                    ui.heading("Replace it?");
                    ui.label(format!(
                        "{} exists already. What it holds now, comments too, will be lost.",
                        replaced.display()
                    ));
                    buttons(ui, "Replace")
                }
                Self::Help => help(ui),
            }
        });
        if modal.inner != Some(true) {
            return (modal.inner.is_none() && !modal.should_close()).then_some(self);
        }
        match self {
            Self::Open(browser) => session.open(browser.path()),
            Self::Save(browser) => return save(browser.path(), session),
            Self::Replace(path, _) => session.request(Request::Save(path)),
            Self::Help => {}
        }
        None
    }
}

fn save(mut path: PathBuf, session: &mut Session) -> Option<Dialog> {
    // So a save can never replace a model.
    if !is_scene(&path) {
        path.add_extension("toml");
    }
    let document = session.document()?;
    let is_own = document.file.as_ref().is_some_and(|file| file.is_at(&path) && file.is_own());
    match first_replaced(&document.draft, &path).filter(|_| !is_own) {
        Some(replaced) => return Some(Dialog::Replace(path, replaced)),
        None => session.request(Request::Save(path)),
    }
    None
}

/// Returns whether the user agrees, once they have answered.
pub fn buttons(ui: &mut Ui, verb: &str) -> Option<bool> {
    ui.add_space(6.0);
    let clicked = ui.horizontal(|ui| {
        let verb = RichText::new(verb).color(egui::Color32::WHITE);
        [ui.add(Button::new(verb).fill(theme::ACCENT)).clicked(), ui.button("Cancel").clicked()]
    });
    let [agrees, cancels] = clicked.inner;
    (agrees || cancels).then_some(agrees)
}

fn help(ui: &mut Ui) -> Option<bool> {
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
    (ui.button("Close").clicked() || ui.input(|input| input.key_pressed(Key::F1))).then_some(true)
}
