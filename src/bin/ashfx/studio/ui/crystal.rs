//! The section of the crystal.

use ashfx::crystal::MAX_FACETS;
use ashfx::scene::schema::{Color, Crystal, Object, Preset, Shading};

use super::form::Form;
use super::section;
use crate::studio::copy::Effect;

fn stone(preset: Preset) -> Crystal {
    Crystal { preset, ..Crystal::default() }
}

const PRESETS: [section::Preset<Crystal>; 5] = [
    ("Emerald", |keys, _| *keys = stone(Preset::Emerald)),
    ("Amber", |keys, _| *keys = stone(Preset::Amber)),
    ("Aquamarine", |keys, _| *keys = stone(Preset::Aquamarine)),
    ("Ruby", |keys, _| *keys = stone(Preset::Ruby)),
    ("Clear", |keys, _| *keys = stone(Preset::Clear)),
];

/// `is_white` says that the object has no color of its own.
pub fn show(form: &mut Form, object: &mut Object, opened: Option<&Object>, is_white: bool) {
    let crystal_of =
        |object: &Object| (object.material == Shading::Crystal).then_some(object.crystal);
    let (before, start) = (crystal_of(object), opened.and_then(crystal_of));
    // A clear stone takes the object's own color.
    let first = || stone(if is_white { Preset::Aquamarine } else { Preset::Clear });
    let mut keys = before;
    form.effect(Effect::Crystal, &mut keys, (start.as_ref(), first), &PRESETS, rows);
    if keys != before {
        let plain =
            opened.map(|object| object.material).filter(|&material| material != Shading::Crystal);
        object.material = keys.map_or(plain.unwrap_or_default(), |_| Shading::Crystal);
        object.crystal = keys.unwrap_or_default();
    }
}

fn rows(form: &mut Form, keys: &mut Crystal) {
    let preset = stone(keys.preset).at(0.0);
    form.or_default(&mut keys.tint, Color::from_linear(preset.tint), |form, tint| {
        form.color("Tint", tint)
    });
    for (label, value, default, range) in [
        ("Strength", &mut keys.strength, preset.strength, 0.0..=8.0),
        ("Brilliance", &mut keys.brilliance, preset.brilliance, 0.0..=1.0),
        ("Refraction", &mut keys.ior, preset.ior, 1.0..=3.0),
        ("Dispersion", &mut keys.dispersion, preset.dispersion, 0.0..=0.5),
        ("Rim power", &mut keys.rim_power, preset.rim_power, 0.1..=8.0),
    ] {
        form.or_default(value, default, |form, value| form.number(label, value, range));
    }
    form.or_default(&mut keys.roughness, preset.roughness, |form, value| {
        form.wide("Roughness", value, 0.0..=1.0)
    });
    form.or_default(&mut keys.facets, preset.facets, |form, value| {
        form.number("Facets", value, 1..=MAX_FACETS)
    });
    form.angle("Wander", &mut keys.wander, 0.0..=360.0);

    let layers = preset.layers;
    for layer in 0..layers.len() {
        form.heading(&format!("Shard layer {}", layer + 1));
        form.ui.push_id(layer, |ui| {
            let form = &mut Form { ui, size: 1.0 };
            form.or_default(&mut keys.density, layers.map(|layer| layer.density), |form, pair| {
                form.wide("Density", &mut pair[layer], 0.5..=40.0);
            });
            form.or_default(&mut keys.depth, layers.map(|layer| layer.depth), |form, pair| {
                form.number("Depth", &mut pair[layer], 0.0..=2.0);
            });
            form.or_default(
                &mut keys.angle,
                layers.map(|layer| layer.angle.to_degrees()),
                |form, pair| {
                    form.angle("Angle", &mut pair[layer], 0.0..=1080.0);
                },
            );
            form.or_default(
                &mut keys.tiling,
                layers.map(|layer| layer.tiling.into()),
                |form, pair| {
                    form.numbers("Tiling", &mut pair[layer], 0.01);
                },
            );
        });
    }
}
