//! Labeled rows of controls, of which the whole side panel is made.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use ashfx::scene::schema::{Color, Xyz};
use egui::emath::Numeric;
use egui::{
    Align, ComboBox, DragValue, Label, Layout, RichText, Sense, Slider, SliderClamping, TextEdit,
    Ui, UiBuilder, vec2,
};

use super::request::UiRequest;
use super::theme;
use crate::studio::painter::Content;

const LABEL_WIDTH: f32 = 96.0;
const NUMBER_WIDTH: f32 = 58.0;
const GAP: f32 = 4.0;

pub struct Form<'a> {
    pub ui: &'a mut Ui,
    /// The size of the thing being edited, which the ranges of lengths follow.
    pub size: f32,
}

/// Lets a widget change a number only to one that is finite.
fn finite<N: Numeric>(value: &mut N) -> impl FnMut(Option<f64>) -> f64 {
    |new| {
        if let Some(new) = new.filter(|&new| (new as f32).is_finite()) {
            *value = N::from_f64(new);
        }
        value.to_f64()
    }
}

/// About three significant digits, in little room.
fn short(value: f64, _: RangeInclusive<usize>) -> String {
    if value != 0.0 && !(1e-3..1e6).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    let decimals = (2.0 - value.abs().max(1e-6).log10().floor()).min(4.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

impl Form<'_> {
    pub fn row<T>(&mut self, label: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
        let row = self.ui.horizontal(|ui| {
            let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
            ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_size(size);
                ui.add(Label::new(label).truncate());
            });
            // Controls that need more room are cut off, so that they cannot widen the panel.
            let room = ui.available_rect_before_wrap();
            let mut controls = ui.new_child(UiBuilder::new().id_salt(label).max_rect(room));
            controls.shrink_clip_rect(room.expand2(vec2(4.0, f32::INFINITY)));
            let spacing = controls.spacing_mut();
            (spacing.item_spacing.x, spacing.button_padding) = (GAP, vec2(GAP, 2.0));
            spacing.interact_size.x = NUMBER_WIDTH;
            spacing.slider_width = room.width() - NUMBER_WIDTH - GAP;
            let added = add(&mut controls);
            ui.allocate_space(vec2(room.width(), controls.min_rect().height()));
            added
        });
        row.inner
    }

    fn slider<N: Numeric>(
        &mut self,
        label: &str,
        value: &mut N,
        range: RangeInclusive<N>,
        style: impl FnOnce(Slider) -> Slider,
    ) {
        let slider =
            Slider::from_get_set(range.start().to_f64()..=range.end().to_f64(), finite(value));
        let slider = if N::INTEGRAL { slider.integer() } else { slider };
        let slider = slider
            .clamping(SliderClamping::Edits)
            .custom_formatter(short)
            .update_while_editing(false);
        self.row(label, |ui| ui.add(style(slider)));
    }

    pub fn number<N: Numeric>(&mut self, label: &str, value: &mut N, range: RangeInclusive<N>) {
        self.slider(label, value, range, |slider| slider);
    }

    /// A number from 0 to 1.
    pub fn fraction(&mut self, label: &str, value: &mut f32) {
        self.number(label, value, 0.0..=1.0);
    }

    /// A number whose small values matter as much as its large ones. One beyond the range can be typed.
    pub fn wide(&mut self, label: &str, value: &mut f32, range: RangeInclusive<f32>) {
        let least = f64::from(*range.end()) / 500.0;
        self.slider(label, value, range, |slider| {
            slider.logarithmic(true).smallest_positive(least).clamping(SliderClamping::Never)
        });
    }

    /// A length, whose range is given in sizes of the thing.
    pub fn length(&mut self, label: &str, value: &mut f32, range: RangeInclusive<f32>) {
        self.wide(label, value, range.start() * self.size..=range.end() * self.size);
    }

    pub fn angle(&mut self, label: &str, degrees: &mut f32, range: RangeInclusive<f32>) {
        self.slider(label, degrees, range, |slider| slider.suffix("°"));
    }

    /// The time that a whole motion takes.
    pub fn period(&mut self, seconds: &mut f32) {
        self.slider("Period", seconds, 0.5..=30.0, |slider| slider.logarithmic(true).suffix(" s"));
    }

    /// Numbers side by side, each of which changes by `step` for a point of dragging.
    pub fn numbers(&mut self, label: &str, values: &mut [f32], step: f32) {
        self.row(label, |ui| {
            let gaps = ui.spacing().item_spacing.x * (values.len() - 1) as f32;
            ui.spacing_mut().interact_size.x =
                ((ui.available_width() - gaps) / values.len() as f32).floor();
            for value in values {
                let number =
                    DragValue::from_get_set(finite(value)).speed(step).update_while_editing(false);
                ui.add(number.custom_formatter(short));
            }
        });
    }

    /// A position or a displacement.
    pub fn point(&mut self, label: &str, point: &mut Xyz) {
        self.numbers(label, point, self.size / 200.0);
    }

    pub fn toggle(&mut self, label: &str, value: &mut bool) {
        self.row(label, |ui| ui.checkbox(value, ()));
    }

    pub fn color(&mut self, label: &str, Color(color): &mut Color) {
        let mut edited = *color;
        if self.row(label, |ui| ui.color_edit_button_srgb(&mut edited).changed()) {
            *color = edited;
        }
    }

    /// A color that can be left out.
    pub fn some_color(&mut self, label: &str, color: &mut Option<Color>, first: Color) {
        self.row(label, |ui| {
            switch(ui, color, || first);
            if let Some(Color(color)) = color {
                let mut edited = *color;
                if ui.color_edit_button_srgb(&mut edited).changed() {
                    *color = edited;
                }
            }
        });
    }

    pub fn choice<T: Clone + PartialEq>(
        &mut self,
        label: &str,
        value: &mut T,
        choices: impl IntoIterator<Item = T>,
        name: impl Fn(&T) -> String,
    ) {
        self.row(label, |ui| {
            let menu = ComboBox::from_id_salt(label).width(ui.available_width()).truncate();
            menu.selected_text(name(value)).show_ui(ui, |ui| {
                for choice in choices {
                    let name = name(&choice);
                    ui.selectable_value(value, choice, name);
                }
            });
        });
    }

    /// One of a scene file's words.
    pub fn word<T: Copy + PartialEq + Debug>(&mut self, label: &str, value: &mut T, all: &[T]) {
        self.choice(label, value, all.iter().copied(), |word| format!("{word:?}"));
    }

    pub fn resolution(&mut self, side: &mut u32) {
        self.choice("Resolution", side, (6..=12).map(|power| 1 << power), |side| {
            format!("{side} × {side}")
        });
    }

    /// Text that changes only when its field is left.
    pub fn text(&mut self, label: &str, hint: &str, value: &mut String) {
        self.row(label, |ui| text_field(ui, hint, value));
    }

    /// The path of an image, which can be typed or picked.
    pub fn image(&mut self, label: &str, path: &mut Option<PathBuf>) {
        let shown = path.as_ref().map_or(String::new(), |path| path.display().to_string());
        let mut text = shown.clone();
        self.row(label, |ui| {
            let id = ui.id().with("picked");
            if ui.button("Browse").clicked() {
                UiRequest::Image(id, path.clone().unwrap_or_default()).send(ui.ctx());
            }
            text_field(ui, "path of an image", &mut text);
            let picked: Option<PathBuf> = ui.data_mut(|data| data.remove_temp(id));
            if picked.is_some() {
                *path = picked;
            }
        });
        if text != shown {
            *path = (!text.is_empty()).then(|| text.into());
        }
    }

    /// A value that can be left out, with the rows that it has if it is not.
    pub fn optional<T>(
        &mut self,
        label: &str,
        value: &mut Option<T>,
        first: impl FnOnce() -> T,
        add: impl FnOnce(&mut Form, &mut T),
    ) {
        self.row(label, |ui| switch(ui, value, first));
        if let Some(value) = value {
            self.ui.push_id(label, |ui| add(&mut Form { ui, size: self.size }, value));
        }
    }

    /// Edits a value that has a `default`, and gives it a value of its own only if it changes.
    pub fn or_default<T: Copy + PartialEq>(
        &mut self,
        value: &mut Option<T>,
        default: T,
        add: impl FnOnce(&mut Self, &mut T),
    ) {
        let shown = value.unwrap_or(default);
        let mut edited = shown;
        add(self, &mut edited);
        if edited != shown {
            *value = Some(edited);
        }
    }

    /// A square for an image of the device.
    pub fn preview(&mut self, label: &str, content: Content) {
        self.row(label, |ui| {
            let side = ui.available_width().min(128.0);
            let (rect, _) = ui.allocate_exact_size(vec2(side, side), Sense::hover());
            ui.painter().rect_filled(rect.expand(1.0), 2, theme::WELL);
            content.paint(ui.painter(), rect);
        });
    }

    pub fn heading(&mut self, text: &str) {
        self.ui.add_space(3.0);
        self.ui.label(RichText::new(text.to_uppercase()).small().weak());
    }

    pub fn note(&mut self, text: &str) {
        self.ui.add(Label::new(RichText::new(text).small().weak()).wrap());
    }
}

fn text_field(ui: &mut Ui, hint: &str, value: &mut String) {
    let id = ui.id().with("typed");
    let mut text = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| value.clone());
    let field =
        ui.add(TextEdit::singleline(&mut text).hint_text(hint).desired_width(f32::INFINITY));
    if field.lost_focus() {
        *value = text;
    } else if field.has_focus() {
        ui.data_mut(|data| _ = data.insert_temp(id, text));
    }
}

fn switch<T>(ui: &mut Ui, value: &mut Option<T>, first: impl FnOnce() -> T) {
    let mut is_on = value.is_some();
    if ui.checkbox(&mut is_on, ()).changed() {
        *value = is_on.then(first);
    }
}
