//! Sections that fold, each with the rows of one table or effect.

use egui::collapsing_header::CollapsingState;
use egui::{Align, Layout, RichText, Ui, vec2};

use super::form::Form;
use super::request::UiRequest;
use super::theme;
use crate::studio::copy::{Effect, Format};

/// A named way to set a table's keys, given the size of what they belong to.
pub type Preset<T> = (&'static str, fn(&mut T, f32));

impl Form<'_> {
    /// A section that folds. With `opened`, it has a button that resets `value` to that.
    pub fn section<T: Clone + PartialEq>(
        &mut self,
        title: &str,
        value: &mut T,
        opened: Option<&T>,
        add: impl FnOnce(&mut Form, &mut T),
    ) {
        let header = |ui: &mut Ui, value: &mut T| {
            ui.label(RichText::new(title).size(15.0).strong());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| reset(ui, value, opened));
            true
        };
        self.folding(title, value, header, add);
    }

    /// The section of an effect, which is switched on and off by its title. It comes on as it was
    /// when it was switched off, or else as `opened`, or else as `first`.
    pub fn effect<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        effect: Effect,
        value: &mut Option<T>,
        (opened, first): (Option<&T>, impl Fn() -> T),
        presets: &[Preset<T>],
        add: impl FnOnce(&mut Form, &mut T),
    ) {
        let title = &format!("{effect:?}");
        let (size, start) = (self.size, opened.cloned().unwrap_or_else(first));
        let switched_off = self.ui.id().with((title, "switched off"));
        let header = |ui: &mut Ui, value: &mut Option<T>| {
            let mut is_on = value.is_some();
            if ui.checkbox(&mut is_on, RichText::new(title).size(15.0).strong()).changed() {
                ui.data_mut(|memory| match value.take() {
                    Some(keys) => _ = memory.insert_temp(switched_off, keys),
                    None => *value = memory.get_temp(switched_off).or(Some(start.clone())),
                });
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let Some(value) = value else { return };
                reset(ui, value, Some(&start));
                ui.menu_button(RichText::new("Presets").small(), |ui| {
                    for (name, apply) in presets {
                        if ui.button(*name).clicked() {
                            apply(value, size);
                        }
                    }
                });
                ui.menu_button(RichText::new("Copy").small(), |ui| {
                    for (name, format) in
                        [("As Rust", Format::Rust), ("As a scene table", Format::Table)]
                    {
                        if ui.button(name).clicked() {
                            UiRequest::Copy(effect, format).send(ui.ctx());
                        }
                    }
                });
            });
            is_on
        };
        self.folding(title, value, header, |form, value| {
            if let Some(value) = value {
                add(form, value);
            }
        });
    }

    /// Folds the section of this title, unless it has been shown before.
    pub fn start_folded(&self, title: &str) {
        let (context, id) = (self.ui.ctx(), self.ui.id().with((title, "fold")));
        CollapsingState::load_with_default_open(context, id, false).store(context);
    }

    /// `header` returns whether there is anything to unfold.
    fn folding<T>(
        &mut self,
        title: &str,
        value: &mut T,
        header: impl FnOnce(&mut Ui, &mut T) -> bool,
        add: impl FnOnce(&mut Form, &mut T),
    ) {
        let id = self.ui.id().with((title, "fold"));
        self.ui.push_id(title, |ui| {
            theme::section().show(ui, |ui| {
                ui.set_width(ui.available_width());
                let mut state = CollapsingState::load_with_default_open(ui.ctx(), id, true);
                let has_rows = ui.horizontal(|ui| {
                    let arrow = ui.allocate_response(vec2(14.0, 20.0), egui::Sense::click());
                    let has_rows = header(ui, value);
                    if has_rows {
                        egui::collapsing_header::paint_default_icon(
                            ui,
                            state.openness(ui.ctx()),
                            &arrow.clone().with_new_rect(arrow.rect.shrink2(vec2(1.0, 4.0))),
                        );
                    }
                    state.set_open(!has_rows || state.is_open() != arrow.clicked());
                    has_rows
                });
                if has_rows.inner && state.is_open() {
                    add(&mut Form { ui, size: self.size }, value);
                }
                state.store(ui.ctx());
            });
        });
    }
}

fn reset<T: Clone + PartialEq>(ui: &mut Ui, value: &mut T, opened: Option<&T>) {
    let Some(opened) = opened else { return };
    let button = ui.add_enabled(value != opened, egui::Button::new(RichText::new("Reset").small()));
    if button.on_hover_text("Back to how the scene opened").clicked() {
        *value = opened.clone();
    }
}
