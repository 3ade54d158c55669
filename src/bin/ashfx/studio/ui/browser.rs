//! Choosing a file to open or to save.

use std::ops::Range;
use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{Button, Id, Key, Response, RichText, ScrollArea, TextEdit, Ui};
use image::ImageFormat;

use super::dialogs::{Answer, CANCEL, buttons};
use super::theme;
use crate::source::{is_model, is_scene};
use crate::studio::document::file_name;

const FIELD: &str = "path";
const MAX_LISTED: usize = 2000;

/// A field for a path, above what its folder holds.
pub struct Browser {
    text: String,
    /// The folder that was last read, and its folders and wanted files: each with whether it is a file.
    listed: Option<(PathBuf, Vec<(bool, PathBuf)>)>,
    is_wanted: fn(&Path) -> bool,
    is_new: bool,
}

impl Browser {
    /// A browser of scenes and models.
    pub fn new(path: &Path) -> Self {
        let is_wanted = |path: &Path| is_scene(path) || is_model(path);
        Self { text: path.display().to_string(), listed: None, is_wanted, is_new: true }
    }

    pub fn of_images(path: &Path) -> Self {
        let is_wanted =
            |path: &Path| ImageFormat::from_path(path).is_ok_and(|it| it.reading_enabled());
        Self { is_wanted, ..Self::new(path) }
    }

    pub fn path(&self) -> PathBuf {
        let path = Path::new(self.text.trim());
        let from_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
        from_home.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
    }

    /// Returns whether the user has chosen a file, once they have answered.
    /// `header` says what is wanted.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        verb: &str,
        header: impl FnOnce(&mut Ui) -> Response,
    ) -> Option<Answer> {
        ui.heading(verb);
        header(ui);
        let id = Id::new(FIELD);
        if std::mem::take(&mut self.is_new) {
            ui.memory_mut(|memory| memory.request_focus(id));
            select(ui, 0..self.text.chars().count());
        }
        // Enter in a field of the header only ends the typing there.
        let has_focus = ui.memory(|memory| memory.focused() == Some(id));
        if ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let field =
            TextEdit::singleline(&mut self.text).id(id).hint_text("Type a path, or pick a file");
        ui.add(field.desired_width(f32::INFINITY).return_key(None));
        let is_picked =
            self.list(ui) || has_focus && ui.input(|input| input.key_pressed(Key::Enter));
        let answer =
            buttons(ui, &[(verb, Answer::Agree), CANCEL]).or(is_picked.then_some(Answer::Agree));
        let names_a_file = || !self.text.trim().is_empty() && !self.path().is_dir();
        answer.filter(|&answer| answer == Answer::Cancel || names_a_file())
    }

    /// Lists the folder that the path is in. Returns whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let path = std::path::absolute(Path::new(".").join(self.path())).unwrap_or_default();
        let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        self.listed.take_if(|(listed, _)| listed != folder);
        let (folder, entries) =
            self.listed.get_or_insert_with(|| (folder.into(), entries(folder, self.is_wanted)));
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
                        let picked = if is_file { entry.into() } else { entry.join("") };
                        self.text = picked.display().to_string();
                        let end = self.text.chars().count();
                        select(ui, end..end);
                    }
                    is_picked |= is_file && row.double_clicked();
                }
            });
        });
        is_picked
    }
}

fn entries(folder: &Path, is_wanted: fn(&Path) -> bool) -> Vec<(bool, PathBuf)> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let visible =
        paths.filter(|path| !file_name(path).starts_with('.')).map(|path| (!path.is_dir(), path));
    let known = visible.filter(|(is_file, path)| !is_file || is_wanted(path));
    let mut entries: Vec<_> = known.take(MAX_LISTED).collect();
    entries.sort();
    entries
}

/// Selects some characters of the field.
fn select(ui: &Ui, Range { start, end }: Range<usize>) {
    let mut state = TextEditState::default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(start), CCursor::new(end))));
    state.store(ui.ctx(), Id::new(FIELD));
}
