//! What the window is waiting for, and its latest notice, over the scene.

use std::time::Duration;

use egui::{Align2, Area, Button, Color32, Id, Label, Pos2, Rect, RichText, Sense, Ui, vec2};

use super::theme;
use crate::studio::notices::{Kind, Notice};
use crate::studio::session::Session;

/// A change quicker than this goes unmentioned.
const BLINK: Duration = Duration::from_millis(200);
/// How long news stays.
const NOTICE: Duration = Duration::from_secs(5);

pub fn show(ui: &Ui, rect: Rect, session: &mut Session) {
    if let Some((label, since)) = session.waiting() {
        ui.ctx().request_repaint_after(Duration::from_millis(40));
        if session.is_opening() || since.elapsed() > BLINK {
            let area = area("waiting", Align2::CENTER_CENTER, rect.center()).interactable(false);
            area.show(ui.ctx(), |ui| waiting(ui, label, since.elapsed().as_secs_f32()));
        }
    }
    session.notices.0.take_if(|notice| {
        let area = area("notice", Align2::CENTER_TOP, rect.center_top() + vec2(0.0, 14.0));
        let is_dismissed = area.show(ui.ctx(), |ui| banner(ui, notice, rect.width())).inner;
        is_dismissed || (notice.kind == Kind::News && notice.since.elapsed() > NOTICE)
    });
}

fn area(name: &str, pivot: Align2, at: Pos2) -> Area {
    Area::new(Id::new(name)).pivot(pivot).fixed_pos(at).fade_in(false)
}

fn waiting(ui: &mut Ui, label: &str, seconds: f32) {
    const WIDTH: f32 = 260.0;
    theme::section().inner_margin(16).show(ui, |ui| {
        ui.set_width(WIDTH);
        ui.add(Label::new(format!("{label}…  {seconds:.0} s")).truncate());
        // How long a file takes is not known beforehand, so the bar sweeps.
        let (track, _) = ui.allocate_exact_size(vec2(WIDTH, 4.0), Sense::hover());
        let head = track.lerp_inside([1.3 * (seconds / 1.5).fract(), 1.0]);
        let bar = Rect::from_two_pos(head, head - track.size() * vec2(0.3, 1.0));
        ui.painter().rect_filled(track, 2, theme::WELL);
        ui.painter().rect_filled(bar.intersect(track), 2, theme::ACCENT);
    });
}

/// Returns whether it was clicked away.
fn banner(ui: &mut Ui, notice: &Notice, room: f32) -> bool {
    ui.set_max_width((room - 60.0).clamp(100.0, 640.0));
    ui.spacing_mut().button_padding = vec2(12.0, 8.0);
    let text = RichText::new(notice.text.as_str()).color(Color32::WHITE);
    let button = Button::new(text).right_text("×").wrap().corner_radius(6);
    ui.add(button.fill(if notice.kind == Kind::Error { theme::ERROR } else { theme::CARD }))
        .clicked()
}
