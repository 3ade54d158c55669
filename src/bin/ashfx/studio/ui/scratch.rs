//! The section of the scratch cover.

use ashfx::scene::schema::{Camera, Mapping, Object, Scratch};
use ashfx::scratch::MAX_WIPES;
use egui::ProgressBar;

use super::form::Form;
use super::section::Preset;
use super::world;
use crate::studio::copy::Effect;
use crate::studio::painter::Content;
use crate::studio::tools::Tools;

const PRESETS: [Preset<Scratch>; 3] = [
    ("Lottery foil", |keys, _| (keys.wipes, keys.regrowth, keys.reveal) = (1, 0.0, Some(0.6))),
    ("Mist", |keys, _| (keys.wipes, keys.regrowth, keys.reveal) = (3, 0.05, None)),
    ("Grime", |keys, _| (keys.wipes, keys.regrowth, keys.reveal) = (6, 0.0, None)),
];

/// `progress` comes with whether the cover is complete. Returns whether the user asks for a whole cover.
pub fn show(
    form: &mut Form,
    object: &mut Object,
    opened: Option<&Object>,
    progress: Option<(f32, bool)>,
    tools: &mut Tools,
) -> bool {
    let (opened, mut resets) = (opened.and_then(|object| object.scratch.as_ref()), false);
    // An atlas lets any shape be rubbed from every side.
    let first = || Scratch { mapping: Mapping::Atlas, ..Scratch::default() };
    let [x, y, z] = object.position;
    let projector = Camera {
        eye: [x, y, z + 2.0 * form.size],
        target: [x, y, z],
        height: Some(form.size),
        ..Camera::default()
    };
    let mut pictured = None;
    let unchanged = object.clone();
    form.effect(Effect::Scratch, &mut object.scratch, (opened, first), &PRESETS, |form, keys| {
        let (share, is_complete) = progress.unwrap_or_default();
        let text = format!("{:.1}%{}", 100.0 * share, if is_complete { ", complete" } else { "" });
        form.row("Progress", |ui| ui.add(ProgressBar::new(share).text(text).corner_radius(3)));
        form.preview("Wear map", Content::WearMap);
        resets = form.row("", |ui| ui.button("Cover it again").clicked());
        form.fraction("Brush softness", &mut tools.softness);

        form.heading("Cover");
        if keys.coats.is_empty() {
            let mut edited = unchanged.clone();
            super::object::picture(form, "Picture", &mut edited);
            pictured = (edited.texture != unchanged.texture).then_some(edited);
        }
        form.number("Wipes", &mut keys.wipes, 1..=MAX_WIPES);
        form.wide("Regrowth", &mut keys.regrowth, 0.0..=1.0);
        form.number("Complete at", &mut keys.completion, 0.01..=1.0);
        form.optional(
            "Then reveal",
            &mut keys.reveal,
            || 0.6,
            |form, seconds| form.number("In seconds", seconds, 0.0..=5.0),
        );
        form.toggle("Through", &mut keys.through);

        form.heading("Wear map");
        form.resolution(&mut keys.resolution);
        form.word("Mapping", &mut keys.mapping, Mapping::ALL);
        if keys.mapping == Mapping::Projector {
            form.optional(
                "Own projector",
                &mut keys.projector,
                || projector,
                |form, camera| {
                    form.point("Eye", &mut camera.eye);
                    form.point("Target", &mut camera.target);
                    form.numbers("Up", &mut camera.up, 0.01);
                    world::lens(form, camera);
                },
            );
        }
    });
    if let Some(pictured) = pictured {
        *object = pictured;
    }
    resets
}
