//! The sections of the selected object itself.

use ashfx::scene::Model;
use ashfx::scene::schema::{CapColor, Color, Mesh, Object, Outline, Playing, Primitive, Shading};

use super::cut::cap_color;
use super::form::Form;
use crate::studio::document::{Document, file_name};

pub fn show(form: &mut Form, document: &mut Document) {
    let selected = document.selected;
    let model =
        document.stage().and_then(|stage| stage.stage_objects().get(selected)).map(|it| it.model());
    let geometry = model.map(|model| &model.geometry);
    let animations = model.map_or(Vec::new(), animations);
    let playing =
        model.and_then(|model| document.draft.object[selected].animation.index_in(model).ok());
    let facts = geometry.map_or(String::new(), |geometry| {
        format!(
            "{} triangles, {}",
            geometry.triangles().len(),
            if geometry.is_closed() { "closed" } else { "open" }
        )
    });
    let opened = document.selected_as_opened();
    let opened = opened.as_ref();
    let was_main = document.draft.main_object() == Some(selected);
    let (object, mut is_main) = (&mut document.draft.object[selected], was_main);
    let start = opened.map(|opened| reset(object, opened));
    form.section("Object", object, start.as_ref(), |form, object| {
        let model = opened.map(|object| object.mesh.clone()).filter(|mesh| mesh.path().is_some());
        let meshes = model.into_iter().chain(Primitive::ALL.iter().copied().map(Mesh::Primitive));
        let (mut mesh, size) = (object.mesh.clone(), form.size);
        form.choice("Mesh", &mut mesh, meshes, |mesh| match mesh {
            Mesh::Primitive(shape) => format!("{shape:?}"),
            Mesh::Model(path) => file_name(path),
        });
        if mesh != object.mesh {
            (object.mesh, object.detail, object.fit, object.scale) =
                (mesh, None, Some(size), Default::default());
            object.animation = Playing::First(true);
        } else if let Some(playing) = playing.filter(|_| !animations.is_empty()) {
            let (mut chosen, all) = (playing, (0..animations.len()).map(Some));
            form.choice("Animation", &mut chosen, [None].into_iter().chain(all), |index| {
                index.map_or("None".into(), |index| animations[index].1.clone())
            });
            if chosen != playing {
                object.animation = chosen.map(|it| animations[it].0.clone()).unwrap_or_default();
            }
        }
        if object.mesh == Mesh::Primitive(Primitive::Text) {
            if object.text.is_empty() {
                object.text = "ASHFX".into();
            }
            form.text("Text", "", &mut object.text);
        }
        form.row("", |ui| ui.weak(facts));
        form.row("Main", |ui| {
            ui.add_enabled(!was_main, egui::Checkbox::new(&mut is_main, "A model replaces it"))
        });
        material(form, object);
        place(form, object);
        slice(form, object);
    });
    if is_main != was_main {
        document
            .draft
            .object
            .iter_mut()
            .enumerate()
            .for_each(|(index, object)| object.main = index == selected);
    }
}

/// For each animation of a model, the key that plays it, and its label.
fn animations(model: &Model) -> Vec<(Playing, String)> {
    let entry = |(index, animation): (usize, &ashfx::scene::Animation)| {
        let by_name = animation.name().map(|name| Playing::Name(name.into()));
        let key = by_name.filter(|key| key.index_in(model) == Ok(Some(index)));
        let name = animation.name().map_or(format!("Animation {index}"), String::from);
        (
            key.unwrap_or(Playing::Index(index as u32)),
            format!("{name}, {:.1} s", animation.duration()),
        )
    };
    model.animations.iter().enumerate().map(entry).collect()
}

/// The object with the material and the place that it opened with. Its mesh and effects stay.
fn reset(object: &Object, opened: &Object) -> Object {
    let Object { main, mesh, detail, text, panel, crystal, cut, ink, scratch, .. } = object.clone();
    let mut start =
        Object { main, mesh, detail, text, panel, crystal, cut, ink, scratch, ..opened.clone() };
    if object.mesh != opened.mesh {
        (start.fit, start.scale, start.position) = (object.fit, object.scale, object.position);
        (start.rotation, start.animation) = (object.rotation, object.animation.clone());
    }
    if [object, opened].iter().any(|keys| keys.material == Shading::Crystal) {
        start.material = object.material;
    }
    start
}

fn material(form: &mut Form, object: &mut Object) {
    form.heading("Material");
    form.word("Shading", &mut object.material, Shading::ALL);
    if object.material == Shading::Toon {
        form.number("   Bands", &mut object.toon.bands, 2..=6);
        form.number("   Halftone", &mut object.toon.halftone, 0.0..=20.0);
    }
    form.optional("Outline", &mut object.outline, Outline::default, |form, outline| {
        form.color("   Color", &mut outline.color);
        form.number("   Width", &mut outline.width, 0.0..=12.0);
        form.angle("   Crease", &mut outline.crease, 0.0..=180.0);
    });
    form.some_color("Color", &mut object.color, object.plain_color);
    if object.color.is_none() {
        form.color("Where plain", &mut object.plain_color);
    }
    picture(form, "Image", object);
    if object.texture.is_some() {
        form.toggle("Crop to fit", &mut object.crop_texture);
        form.fraction("Alpha cut-off", &mut object.alpha_cutoff);
    }
    form.some_color("Back color", &mut object.back_color, Color([200, 60, 60]));
    form.image("Back image", &mut object.back_texture);
    let usual = ashfx::surface::Material::default().roughness;
    form.or_default(&mut object.roughness, usual, |form, value| form.fraction("Roughness", value));
    form.fraction("Opacity", &mut object.opacity);
    form.toggle("Casts shadow", &mut object.shadow);
}

/// The row of the object's own image. A new one shows as it is: untinted, unstretched, and not yet scratched.
pub fn picture(form: &mut Form, label: &str, object: &mut Object) {
    let before = object.texture.clone();
    form.image(label, &mut object.texture);
    if object.texture != before && object.texture.is_some() {
        // A model's UVs are made for the whole image.
        (object.color, object.crop_texture) = (None, object.mesh.path().is_none());
        if let Some(cover) = object.scratch.as_mut().filter(|cover| cover.coats.is_empty()) {
            (cover.strokes, cover.saved, cover.baked) = Default::default();
        }
    }
}

fn place(form: &mut Form, object: &mut Object) {
    form.heading("Place");
    form.point("Position", &mut object.position);
    form.numbers("Rotation", &mut object.rotation, 0.5);
    match &mut object.fit {
        Some(fit) => form.numbers("Longest side", std::slice::from_mut(fit), form.size / 200.0),
        None => {
            let step = glam::Vec3::from(object.scale.0).abs().max_element() / 200.0;
            form.numbers("Scale", &mut object.scale.0, step);
        }
    }
    form.heading("Motion");
    form.numbers("Spin a second", &mut object.spin, 0.5);
    form.numbers("Rock", &mut object.rock, 0.5);
    form.point("Sway", &mut object.sway);
    form.period(&mut object.period);
}

fn slice(form: &mut Form, object: &mut Object) {
    let Some(slice) = &mut object.slice else { return };
    form.heading("Slice");
    form.length("Apart", &mut slice.apart, 0.0..=0.5);
    form.number("Drift, seconds", &mut slice.drift, 0.0..=4.0);
    form.optional("Cap", &mut slice.cap, || CapColor::One(Color([255, 178, 36])), cap_color);
    if form.row("", |ui| ui.button("Join the pieces").clicked()) {
        object.slice = None;
    }
}
