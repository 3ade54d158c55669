//! The bar of scenes and files above the scene, and the bar of tools below it.

use ashfx::scene::Scene;
use egui::{Align, Button, Color32, Layout, Panel, RichText, Sense, Slider, Stroke, Ui, vec2};

use super::{Command, theme};
use crate::source::{BLANK, BUILT_IN};
use crate::studio::document::{Document, file_name};
use crate::studio::history::Direction;
use crate::studio::session::Session;
use crate::studio::tools::{Tool, Tools, team_colors};

const TOOLS: [(Tool, &str, &str); 7] = [
    (Tool::Auto, "Auto", "Spray what takes ink, rub a cover, and orbit elsewhere"),
    (Tool::Orbit, "Orbit", "Only move the camera and select"),
    (Tool::Spray, "Spray", "Spray ink"),
    (Tool::Erase, "Erase", "Take ink away"),
    (Tool::Rub, "Rub", "Rub a cover away"),
    (Tool::Restore, "Restore", "Put a cover back"),
    (Tool::Slice, "Slice", "Drag across an object to slice it into pieces"),
];

/// From right to left.
const ACTIONS: [(&str, &str, Command); 5] = [
    ("Help", "The controls (F1)", Command::Help),
    ("Export", "Write a picture of any size (Ctrl+E)", Command::Export),
    ("Save as", "Save the scene under another name (Ctrl+Shift+S)", Command::SaveAs),
    ("Save", "Save the scene with its paint (Ctrl+S)", Command::Save),
    ("Open", "Open your own model or scene (Ctrl+O)", Command::Open),
];

pub fn top(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    let mut add = |ui: &mut Ui, button: Button, tip: &str, command| {
        if ui.add(button).on_hover_text(tip).clicked() {
            commands.push(command);
        }
    };
    Panel::top("scenes").frame(theme::bar()).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (text, tip, command) in ACTIONS {
                    add(ui, Button::new(text), tip, command);
                }
                if let Some(model) = &session.model {
                    let button =
                        Button::new(file_name(model)).right_text("×").frame_when_inactive(false);
                    add(
                        ui,
                        button,
                        "Take your model out of the built-in scenes",
                        Command::ForgetModel,
                    );
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.label(RichText::new("ashfx").size(19.0).color(Color32::WHITE));
                    ui.add_space(12.0);
                    egui::ScrollArea::horizontal().show(ui, |ui| {
                        for (button, tip, command) in tabs(session) {
                            add(ui, button, &tip, command);
                        }
                    });
                });
            });
        });
    });
}

/// The tab of each built-in scene and of each open file, with its tip and what a click does.
fn tabs(session: &Session) -> impl Iterator<Item = (Button<'_>, String, Command)> {
    let tab = |name: String, tip: String, document: Option<usize>, command| {
        let is_shown = document == Some(session.current);
        match document.is_some_and(|index| session.documents[index].is_modified()) {
            true => (Button::selectable(is_shown, name + "*"), tip + " (not saved)", command),
            false => (Button::selectable(is_shown, name), tip, command),
        }
    };
    let built_in = BUILT_IN.iter().chain([&BLANK]).enumerate().map(move |(index, (name, _))| {
        let is_this = |document: &Document| document.file.is_none() && document.name == *name;
        let document = session.documents.iter().position(is_this);
        tab(theme::capitalized(name), format!("Key {}", index + 1), document, Command::Scene(index))
    });
    let files = session.documents.iter().enumerate().filter_map(move |(index, document)| {
        let path = document.file.as_ref()?.path.display().to_string();
        Some(tab(document.name.clone(), path, Some(index), Command::Show(index)))
    });
    built_in.chain(files)
}

pub fn bottom(ui: &mut Ui, session: &Session, tools: &mut Tools, commands: &mut Vec<Command>) {
    let can = |direction| {
        session.document().is_some_and(|document| document.history.next(direction).is_some())
    };
    let play = if session.is_playing { "⏸" } else { "▶" };
    let buttons = [
        (true, play, "Play or pause (Space)", Command::Play),
        (true, "⏮", "Start the scene again (R)", Command::Restart),
        (can(Direction::Undo), "Undo", "Ctrl+Z", Command::UndoOrRedo(Direction::Undo)),
        (can(Direction::Redo), "Redo", "Ctrl+Shift+Z", Command::UndoOrRedo(Direction::Redo)),
    ];
    let height =
        |ui: &Ui| egui::PanelState::load(ui.ctx(), "tools".into()).map(|state| state.size().y);
    let former = height(ui);
    Panel::bottom("tools").frame(theme::bar()).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            for (is_enabled, text, tip, command) in buttons {
                if ui
                    .add_enabled(is_enabled, Button::new(text).min_size(vec2(30.0, 0.0)))
                    .on_hover_text(tip)
                    .clicked()
                {
                    commands.push(command);
                }
            }
            ui.separator();
            for (tool, name, tip) in TOOLS {
                ui.selectable_value(&mut tools.tool, tool, name).on_hover_text(tip);
            }
            ui.separator();
            let colors = team_colors(
                session.document().map_or(&Scene::default(), |document| &document.draft),
            );
            for (team, color) in colors.into_iter().enumerate() {
                let (rect, swatch) = ui.allocate_exact_size(vec2(22.0, 22.0), Sense::click());
                ui.painter().circle_filled(rect.center(), 8.0, theme::color(color));
                if team == tools.team {
                    ui.painter().circle_stroke(
                        rect.center(),
                        10.0,
                        Stroke::new(1.5, Color32::WHITE),
                    );
                }
                if swatch.on_hover_text(format!("Spray for team {team} (T)")).clicked() {
                    tools.team = team;
                }
            }
            ui.add_space(6.0);
            ui.label("Size");
            ui.add(
                Slider::new(&mut tools.radius, Tools::RADII).logarithmic(true).show_value(false),
            )
            .on_hover_text("The size of a splat or a stroke ([ and ])");
        });
    });
    if height(ui) != former {
        ui.ctx().request_discard("the tools take another number of rows");
    }
}
