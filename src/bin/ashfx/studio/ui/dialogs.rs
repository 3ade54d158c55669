//! The dialogs: open, save, replace and help.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Button, Grid, Id, Key, Modal, RichText, ScrollArea, TextEdit, Ui};

use super::theme;
use crate::source::is_model;
use crate::studio::document::{Document, Request, file_name};
use crate::studio::scene_file::{first_replaced, unused_path};
use crate::studio::session::Session;

const WIDTH: f32 = 460.0;
const MAX_LISTED: usize = 2000;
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
    ("Ctrl+O, Ctrl+S", "Open, save"),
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

/// A field for a path, above what its folder holds.
pub struct Browser {
    text: String,
    /// The folder that was last read, and its folders, scenes and models: each with whether it is a file.
    listed: Option<(PathBuf, Vec<(bool, PathBuf)>)>,
    is_new: bool,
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

fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Returns whether the user agrees, once they have answered.
fn buttons(ui: &mut Ui, verb: &str) -> Option<bool> {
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

impl Browser {
    fn new(path: &Path) -> Self {
        Self { text: path.display().to_string(), listed: None, is_new: true }
    }

    fn path(&self) -> PathBuf {
        let path = Path::new(self.text.trim());
        let from_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
        from_home.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
    }

    /// Returns whether the user has chosen a file, once they have answered.
    fn show(&mut self, ui: &mut Ui, verb: &str, what: &str) -> Option<bool> {
        ui.heading(verb);
        ui.weak(what);
        let id = Id::new("path");
        if std::mem::take(&mut self.is_new) {
            let mut state = egui::text_edit::TextEditState::default();
            let end = CCursor::new(self.text.chars().count());
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), end)));
            state.store(ui.ctx(), id);
        }
        ui.memory_mut(|memory| memory.request_focus(id));
        let field =
            TextEdit::singleline(&mut self.text).id(id).hint_text("Type a path, or pick a file");
        ui.add(field.desired_width(f32::INFINITY).return_key(None));
        let is_picked = self.list(ui) || ui.input(|input| input.key_pressed(Key::Enter));
        let answer = buttons(ui, verb).or(is_picked.then_some(true));
        answer.filter(|&agrees| !agrees || !(self.text.trim().is_empty() || self.path().is_dir()))
    }

    /// Lists the folder that the path is in. Returns whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let path = std::path::absolute(Path::new(".").join(self.path())).unwrap_or_default();
        let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        self.listed.take_if(|(listed, _)| listed != folder);
        let (folder, entries) = self.listed.get_or_insert_with(|| (folder.into(), entries(folder)));
        ui.add(
            egui::Label::new(RichText::new(folder.display().to_string()).small().weak()).truncate(),
        );
        let mut is_picked = false;
        egui::Frame::new().fill(theme::WELL).corner_radius(4).inner_margin(4).show(ui, |ui| {
            let rows = ScrollArea::vertical()
                .auto_shrink(false)
                .min_scrolled_height(220.0)
                .max_height(220.0);
            rows.show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let parent = folder.parent().map(|parent| ("🗁  ..".into(), false, parent));
                let named = entries.iter().map(|(is_file, path)| {
                    (
                        format!("{}  {}", if *is_file { "🗋" } else { "🗁" }, file_name(path)),
                        *is_file,
                        &**path,
                    )
                });
                for (name, is_file, entry) in parent.into_iter().chain(named) {
                    let row = Button::selectable(entry == path, name).right_text("").truncate();
                    let row = ui.add(row.min_size(egui::vec2(ui.available_width(), 0.0)));
                    if row.clicked() {
                        self.text = if is_file { entry.into() } else { entry.join("") }
                            .display()
                            .to_string();
                        let mut state = egui::text_edit::TextEditState::default();
                        state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(
                            self.text.chars().count(),
                        ))));
                        state.store(ui.ctx(), Id::new("path"));
                    }
                    is_picked |= is_file && row.double_clicked();
                }
            });
        });
        is_picked
    }
}

fn entries(folder: &Path) -> Vec<(bool, PathBuf)> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let visible =
        paths.filter(|path| !file_name(path).starts_with('.')).map(|path| (!path.is_dir(), path));
    let known = visible.filter(|(is_file, path)| !is_file || is_scene(path) || is_model(path));
    let mut entries: Vec<_> = known.take(MAX_LISTED).collect();
    entries.sort();
    entries
}
