//! The graph of frame times, with each pass stacked beneath the whole frame.

use egui::{Color32, Mesh, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::theme;
use crate::studio::timings::{Timings, recent};

const HEIGHT: f32 = 46.0;
const COLORS: [Color32; 6] = [
    Color32::from_rgb(150, 130, 255),
    Color32::from_rgb(70, 190, 230),
    Color32::from_rgb(140, 148, 170),
    Color32::from_rgb(255, 100, 160),
    Color32::from_rgb(250, 190, 70),
    Color32::from_rgb(130, 220, 110),
];

/// A pass keeps its color as others come and go.
fn color(pass: &str) -> Color32 {
    let known = ["shadows", "surfaces", "widgets", "ink", "scratch"]
        .iter()
        .position(|name| pass.starts_with(name));
    COLORS[known.unwrap_or(COLORS.len() - 1)]
}

pub fn show(ui: &mut Ui, timings: &Timings) {
    let frame = recent(&timings.frames);
    ui.horizontal(|ui| {
        ui.strong(format!("Frame {frame:.1} ms"));
        ui.weak(format!("{:.0} a second", if frame > 0.0 { 1e3 / frame } else { 0.0 }));
    });
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4, theme::WELL);

    let (top, step) = ((2.0 * frame).max(0.1), rect.width() / Timings::LENGTH as f32);
    let place = |index: usize, ms: f32| {
        let x = rect.right() - (timings.frames.len() - index) as f32 * step;
        pos2(x, rect.bottom() - (ms / top).min(1.1) * rect.height())
    };
    let mut bars = Mesh::default();
    for index in 0..timings.frames.len() {
        let mut below = 0.0;
        for (name, times) in &timings.passes {
            let bar =
                Rect::from_two_pos(place(index, below), place(index + 1, below + times[index]));
            bars.add_colored_rect(bar, color(name).gamma_multiply(0.8));
            below += times[index];
        }
    }
    painter.add(bars);
    let line = timings
        .frames
        .iter()
        .enumerate()
        .map(|(index, &ms)| place(index, ms) + vec2(step / 2.0, 0.0));
    painter.line(line.collect(), Stroke::new(1.0, Color32::WHITE));

    // The legend has room for two lines, so that the panel keeps its height.
    ui.allocate_ui(vec2(ui.available_width(), 30.0), |ui| {
        ui.set_min_height(30.0);
        ui.spacing_mut().interact_size.y = 14.0;
        ui.spacing_mut().item_spacing = vec2(10.0, 1.0);
        ui.horizontal_wrapped(|ui| {
            for (name, times) in &timings.passes {
                let mean = timings.mean(times);
                let text = RichText::new(format!("{name} {mean:.2}")).small().color(color(name));
                ui.add(egui::Label::new(text).extend()).on_hover_text("Milliseconds on the device");
            }
        });
    });
}
