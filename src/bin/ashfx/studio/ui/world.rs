//! The sections of the scene as a whole: light, camera, sprays and panels.

use ashfx::ink::TEAMS;
use ashfx::scene::Scene;
use ashfx::scene::schema::{Camera, Spray};
use glam::Vec3;

use super::form::Form;
use super::panel;
use crate::studio::arrange;
use crate::studio::document::Document;

pub fn show(form: &mut Form, document: &mut Document) {
    let Document { draft: scene, opened, .. } = document;
    let distance = Vec3::from(scene.camera.eye).distance(scene.camera.target.into());
    let form = &mut Form { ui: form.ui, size: distance / 2.0 };

    form.section("Light", &mut scene.light, Some(&opened.light), |form, light| {
        let from = -Vec3::from(light.direction).normalize_or(Vec3::NEG_Y);
        let before = [from.x.atan2(from.z), from.y.clamp(-1.0, 1.0).asin()].map(f32::to_degrees);
        let mut angles = before;
        form.angle("From the side", &mut angles[0], -180.0..=180.0);
        form.angle("From above", &mut angles[1], -89.0..=89.0);
        if angles != before {
            let [(side, ahead), (up, level)] = angles.map(|angle| angle.to_radians().sin_cos());
            light.direction = [-side * level, -up, -ahead * level];
        }
        form.color("Color", &mut light.color);
        form.number("Intensity", &mut light.intensity, 0.0..=3.0);
        form.toggle("Shadows", &mut light.shadows);
        form.number("Softness", &mut light.softness, 0.0..=2.0);
    });

    let mut around = (scene.background, scene.ambient.clone());
    form.section(
        "Surroundings",
        &mut around,
        Some(&(opened.background, opened.ambient.clone())),
        |form, (background, ambient)| {
            form.color("Background", background);
            form.color("Sky", &mut ambient.sky);
            form.color("Horizon", &mut ambient.horizon);
            form.color("Ground", &mut ambient.ground);
            form.image("Panorama", &mut ambient.image);
            form.number("Intensity", &mut ambient.intensity, 0.0..=4.0);
        },
    );
    (scene.background, scene.ambient) = around;

    let mut view = (scene.camera, scene.orbit);
    form.section(
        "Camera",
        &mut view,
        Some(&(opened.camera, opened.orbit)),
        |form, (camera, orbit)| {
            lens(form, camera);
            form.length("Near plane", &mut camera.near, 0.001..=0.5);
            form.angle("Turn a second", &mut orbit.speed, -60.0..=60.0);
            form.angle("Swing", &mut orbit.swing, 0.0..=90.0);
            form.period(&mut orbit.period);
        },
    );
    document.set_camera(view.0, view.1);

    let Document { draft: scene, opened, .. } = document;
    for (index, keys) in scene.spray.iter_mut().enumerate() {
        form.section(&format!("Spray {}", index + 1), keys, opened.spray.get(index), spray);
    }
    if !scene.panel.is_empty() {
        form.section("Panels", &mut (), None, |form, ()| panel_list(form, scene));
    }
    // The others are among their content's effects.
    for (index, keys) in scene.panel.iter_mut().enumerate() {
        if keys.name.is_none() || scene.object.iter().all(|object| object.panel != keys.name) {
            let title = format!("Panel {}", index + 1);
            form.section(&title, keys, opened.panel.get(index), |form, keys| {
                panel::rows(form, keys, index)
            });
        }
    }
}

fn panel_list(form: &mut Form, scene: &mut Scene) {
    let (mut duplicated, mut deleted) = (None, None);
    for (index, keys) in scene.panel.iter_mut().enumerate() {
        let name = keys.name.clone().unwrap_or_else(|| format!("Panel {}", index + 1));
        form.row(&name, |ui| {
            duplicated = ui.button("Duplicate").clicked().then_some(index).or(duplicated);
            keys.hidden ^= ui.button(if keys.hidden { "Show" } else { "Hide" }).clicked();
            let delete = ui.button("Delete").on_hover_text("Its content stays");
            deleted = delete.clicked().then_some(index).or(deleted);
        });
    }
    duplicated.into_iter().for_each(|index| arrange::duplicate_panel(scene, index));
    deleted.into_iter().for_each(|index| arrange::delete_panel(scene, index));
}

pub fn lens(form: &mut Form, camera: &mut Camera) {
    let distance = Vec3::from(camera.eye).distance(camera.target.into());
    let height = 2.0 * distance * (camera.fov.to_radians() / 2.0).tan();
    form.optional(
        "Orthographic",
        &mut camera.height,
        || height,
        |form, height| form.length("   Height", height, 0.1..=10.0),
    );
    if camera.height.is_none() {
        form.angle("Field of view", &mut camera.fov, 5.0..=120.0);
    }
}

fn spray(form: &mut Form, spray: &mut Spray) {
    form.color("Color", &mut spray.color);
    form.number("Team", &mut spray.team, 0..=TEAMS as u8 - 1);
    form.number("Shots a second", &mut spray.rate, 0.0..=60.0);
    form.angle("Spread", &mut spray.spread, 0.0..=90.0);
    form.length("Outer radius", &mut spray.outer, 0.005..=0.5);
    form.number("Inner radius", &mut spray.inner, 0.0..=spray.outer);
    spray.inner = spray.inner.min(spray.outer);
    form.fraction("Variety", &mut spray.variety);
    form.point("From", &mut spray.from);
    form.point("Target", &mut spray.target);
}
