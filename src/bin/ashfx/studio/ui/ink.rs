//! The section of the ink.

use ashfx::ink::TEAMS;
use ashfx::scene::schema::{Color, Ink, Level, Object, Storage};
use egui::{Rect, RichText, Sense, vec2};

use super::form::Form;
use super::section::Preset;
use super::theme;
use crate::studio::copy::Effect;
use crate::studio::painter::Content;

/// Sets the keys of the look to their defaults, and then `[noise, mottling, roughness, relief]`.
fn restyle(ink: &mut Ink, look: Option<[f32; 4]>) {
    let plain = Ink::default();
    (ink.threshold, ink.droplet_threshold, ink.band) =
        (plain.threshold, plain.droplet_threshold, plain.band);
    [ink.noise, ink.mottling, ink.roughness, ink.relief] =
        look.unwrap_or([plain.noise, plain.mottling, plain.roughness, plain.relief]);
}

const PRESETS: [Preset<Ink>; 4] = [
    ("Wet", |ink, _| restyle(ink, None)),
    ("Thick", |ink, _| restyle(ink, Some([0.55, 0.05, 0.12, 3.0]))),
    ("Chalk", |ink, _| restyle(ink, Some([1.0, 0.5, 1.0, 0.0]))),
    ("Clean", |ink, _| restyle(ink, Some([0.0, 0.0, 0.4, 0.0]))),
];

/// Returns whether the user asks for the ink to be cleared.
pub fn show(
    form: &mut Form,
    (object, level): (&mut Object, &mut Level),
    opened: Option<&Object>,
    coverage: Option<[f32; TEAMS]>,
    colors: &mut [Color; TEAMS],
    team: usize,
) -> bool {
    let (opened, mut clears) = (opened.and_then(|object| object.ink.as_ref()), false);
    // An object of the level has no look of its own, so its section shows and changes the level's.
    let mut shared = object.level_ink().map(|_| level.clone());
    shared.iter_mut().zip(&mut object.ink).for_each(|(shared, ink)| shared.swap_look(ink));
    form.effect(Effect::Ink, &mut object.ink, (opened, Ink::default), &PRESETS, |form, ink| {
        score(form, coverage.unwrap_or_default(), *colors);
        if ink.storage != Storage::Vertex && shared.is_none() {
            form.preview("Atlas", Content::Atlas);
        }
        clears = form.row("", |ui| ui.button("Clear the ink").clicked());
        form.color(&format!("Team {team} color"), &mut colors[team]);

        form.heading(if shared.is_some() { "Look of the level" } else { "Look" });
        form.fraction("Noise", &mut ink.noise);
        form.or_default(&mut ink.grain, form.size / 24.0, |form, grain| {
            form.length("Grain", grain, 0.004..=0.4)
        });
        form.number("Relief", &mut ink.relief, 0.0..=4.0);
        form.fraction("Roughness", &mut ink.roughness);
        form.fraction("Mottling", &mut ink.mottling);
        form.fraction("Edge band", &mut ink.band);
        form.number("Threshold", &mut ink.threshold, 0.01..=0.99);
        form.number("Droplets from", &mut ink.droplet_threshold, 0.01..=1.0);
        form.wide("Fade a second", &mut ink.fade, 0.0..=1.0);
        form.image("Noise image", &mut ink.noise_texture);

        form.heading("Storage");
        form.word("Kept in", &mut ink.storage, Storage::ALL);
        if ink.storage != Storage::Vertex {
            form.or_default(&mut ink.resolution, 1024, |form, side| form.resolution(side));
        }
    });
    // With a storage or a resolution of its own it leaves the level, and takes the look along.
    if let (Some(mut shared), Some(ink)) = (shared, &mut object.ink)
        && (ink.storage, ink.resolution) == (Storage::Atlas, None)
    {
        shared.swap_look(ink);
        *level = shared;
    }
    clears
}

/// One bar with each team's fraction of the surface.
fn score(form: &mut Form, coverage: [f32; TEAMS], colors: [Color; TEAMS]) {
    let (rect, _) =
        form.ui.allocate_exact_size(vec2(form.ui.available_width(), 10.0), Sense::hover());
    form.ui.painter().rect_filled(rect, 2, theme::WELL);
    let mut start = rect.min;
    for (share, color) in coverage.into_iter().zip(colors) {
        let part = Rect::from_min_size(start, rect.size() * vec2(share, 1.0));
        form.ui.painter().rect_filled(part, 0, theme::color(color));
        start = part.right_top();
    }
    form.row("Coverage", |ui| {
        ui.spacing_mut().item_spacing.x = 9.0;
        for (share, color) in coverage.into_iter().zip(colors) {
            ui.label(RichText::new(format!("{:.1}%", 100.0 * share)).color(theme::color(color)));
        }
    });
}
