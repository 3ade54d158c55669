//! The side panel: every key of the scene, and the timings.

use ashfx::host::Host;
use ashfx::scene::StageObject;
use ashfx::surface::Material;
use egui::{Panel, ScrollArea, Ui};

use super::form::Form;
use super::{Command, Interface, crystal, cut, graph, ink, object, panel, scratch, theme, world};
use crate::studio::copy::Effect;
use crate::studio::document::Document;
use crate::studio::history::Layer;
use crate::studio::session::Session;
use crate::studio::tools::team_colors;

const WIDTH: f32 = 330.0;
/// A window narrower than this has no room for the panel beside the scene.
const LEAST_WINDOW: f32 = 560.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tab {
    Effects,
    Object,
    Scene,
    Display,
}

impl Interface {
    pub(super) fn side(&mut self, ui: &mut Ui, session: &mut Session, host: &Host) {
        if ui.available_width() < LEAST_WINDOW {
            return;
        }
        Panel::right("side").resizable(false).exact_size(WIDTH).frame(theme::bar()).show(
            ui,
            |ui| {
                let frame =
                    egui::Frame::new().inner_margin(egui::Margin { top: 8, ..Default::default() });
                Panel::bottom("timings")
                    .frame(frame)
                    .show(ui, |ui| graph::show(ui, &session.timings));
                ui.horizontal(|ui| {
                    for tab in [Tab::Effects, Tab::Object, Tab::Scene, Tab::Display] {
                        ui.selectable_value(&mut self.tab, tab, format!("{tab:?}"));
                    }
                });
                if self.tab == Tab::Display {
                    return self.display(&mut Form { ui, size: 1.0 }, session, host);
                }
                let Some(document) = session.documents.get_mut(session.current) else { return };
                if self.tab != Tab::Scene && !document.draft.object.is_empty() {
                    let objects = &document.draft.object;
                    let name = |&index: &usize| objects[index].label(index);
                    Form { ui, size: 1.0 }.choice(
                        "Object",
                        &mut document.selected,
                        0..objects.len(),
                        name,
                    );
                    self.object_buttons(ui, objects[document.selected].hidden);
                }
                let place = (self.tab as u8, session.current, document.selected);
                ScrollArea::vertical().id_salt(place).auto_shrink(false).show(ui, |ui| {
                    ui.push_id(place, |ui| {
                        let form = &mut Form { ui, size: document.size() };
                        let shown = match self.tab {
                            Tab::Scene => {
                                world::show(form, document);
                                Ok(())
                            }
                            _ if document.draft.object.is_empty() => Ok(()),
                            Tab::Object => {
                                object::show(form, document);
                                Ok(())
                            }
                            _ => self.effects(form, document),
                        };
                        // A lost device fails the frame too.
                        _ = session.notices.report(shown);
                    });
                });
            },
        );
    }

    fn object_buttons(&mut self, ui: &mut Ui, is_hidden: bool) {
        let buttons = [
            ("Frame", "Fill the view with it (.)", Command::Frame),
            ("Duplicate", "Ctrl+D", Command::Duplicate),
            (if is_hidden { "Show" } else { "Hide" }, "V", Command::Hide),
            ("Delete", "Delete", Command::Delete),
        ];
        ui.horizontal(|ui| {
            for (text, tip, command) in buttons {
                if ui.button(text).on_hover_text(tip).clicked() {
                    self.commands.push(command);
                }
            }
        });
    }

    fn effects(&mut self, form: &mut Form, document: &mut Document) -> anyhow::Result<()> {
        let (selected, bounds) = (document.selected, document.selection);
        let mut colors = team_colors(&document.draft);
        let live = document
            .stage()
            .and_then(|stage| stage.stage_objects().get(selected))
            .map(StageObject::object);
        let coverage = document
            .stage()
            .and_then(|stage| stage.ink_score(selected))
            .map(|score| score.coverage());
        let progress = live
            .and_then(|object| object.scratch)
            .map(|cover| (cover.progress(), cover.is_complete()));
        let is_white = live.is_some_and(|object| {
            let Material { front, parts, .. } = object.material;
            let mut sides = std::iter::once(front).chain(parts.iter().map(|part| &part.front));
            sides.all(|side| side.texture.is_none() && side.color.min_element() > 0.5)
        });
        let is_open_mesh = live.is_some_and(|object| object.mesh.geometry().solid().is_empty());
        let of_mesh = live.map_or(bounds, |object| object.mesh.geometry().bounds());
        let opened = document.selected_as_opened();
        let opened = opened.as_ref();
        let mut cleared = None;

        // So that no switch is out of sight, the effects that the object came without are listed
        // first, and of the others only the last starts unfolded.
        let came_with = |effect: &Effect| opened.is_some_and(|object| effect.is_on(object));
        let mut order = Effect::ALL;
        order.sort_by_key(came_with);
        for effect in order.iter().rev().skip(1).filter(|effect| came_with(effect)) {
            form.start_folded(&format!("{effect:?}"));
        }
        for effect in order {
            let (object, tools) = (&mut document.draft.object[selected], &mut self.tools);
            match effect {
                Effect::Crystal => crystal::show(form, object, opened, is_white),
                Effect::Cut => cut::show(form, object, opened, [bounds, of_mesh], is_open_mesh),
                Effect::Panel => panel::show(
                    form,
                    &mut document.draft,
                    (&document.opened, opened),
                    selected,
                    bounds,
                ),
                Effect::Scratch if scratch::show(form, object, opened, progress, tools) => {
                    cleared = Some(Layer::Scratch)
                }
                Effect::Ink
                    if ink::show(
                        form,
                        (object, &mut document.draft.ink),
                        opened,
                        coverage,
                        &mut colors,
                        tools.team,
                    ) =>
                {
                    cleared = Some(Layer::Ink)
                }
                Effect::Scratch | Effect::Ink => {}
            }
        }
        if colors != team_colors(&document.draft) {
            document.draft.team_colors = colors.into();
        }
        let Some(layer) = cleared else { return Ok(()) };
        let stage = document.paint(selected, layer)?;
        stage.into_iter().for_each(|stage| layer.reset(stage, selected));
        Ok(())
    }

    fn display(&mut self, form: &mut Form, session: &mut Session, host: &Host) {
        let limits = host.gpu().limits();
        let counts = limits.framebuffer_color_sample_counts
            & limits.framebuffer_depth_sample_counts
            & limits.framebuffer_stencil_sample_counts;
        form.section("Display", &mut (), None, |form, ()| {
            let samples = [1, 2, 4, 8].into_iter().filter(|count| counts.as_raw() & count != 0);
            form.choice("Samples", &mut session.picture.samples, samples, u32::to_string);
            form.word("Present mode", &mut session.present_mode, &self.present_modes);
            form.toggle("Adaptive size", &mut session.picture.is_adaptive);
            form.note(
                "A slow device draws a moving scene with fewer pixels, and a still one with all.",
            );
            let mut has_handles = !self.viewport.hides_handles;
            form.toggle("Knobs", &mut has_handles);
            self.viewport.hides_handles = !has_handles;
        });
        form.section("Device", &mut (), None, |form, ()| {
            let (extent, info) = (session.picture.extent(), host.info());
            form.ui.add(egui::Label::new(info.name.as_str()).wrap());
            if info.kind == ash::vk::PhysicalDeviceType::CPU {
                form.note("This is a software device. A GPU is many times faster.");
            }
            form.row("Picture", |ui| ui.label(format!("{} × {}", extent.width, extent.height)));
            form.row("Memory", |ui| {
                ui.label(format!("{} MiB", host.gpu().allocated_bytes() >> 20))
            });
        });
    }
}
