//! The section of the comic panel.

use ashfx::mesh::Bounds;
use ashfx::panel::MAX_CORNERS;
use ashfx::scene::Scene;
use ashfx::scene::schema::{Color, Halftone, Mask, Object, Panel, SpeedLines};
use glam::Vec3;

use super::form::Form;
use super::section::Preset;
use crate::studio::copy::Effect;

fn dots(size: f32) -> Halftone {
    Halftone { spacing: size / 28.0, ..Halftone::default() }
}

/// `hand` is `[border, brush, jitter, boil]`, with the two lengths in sizes of the panel.
fn restyle(panel: &mut Panel, size: f32, fill: [u8; 3], [border, brush, jitter, boil]: [f32; 4]) {
    (panel.border, panel.brush, panel.jitter, panel.boil) =
        (border * size, brush, jitter * size, boil);
    (panel.fill, panel.jitter_speed, panel.halftone, panel.speed_lines) =
        (Color(fill), None, None, None);
}

const PRESETS: [Preset<Panel>; 4] = [
    ("Pop art", |panel, size| {
        restyle(panel, size, [255, 221, 64], [0.022, 0.55, 0.008, 0.0]);
        panel.halftone = Some(Halftone { color: Color([255, 106, 61]), ..dots(size) });
    }),
    ("Action", |panel, size| {
        restyle(panel, size, [255; 3], [0.028, 0.8, 0.012, 8.0]);
        panel.speed_lines = Some(SpeedLines::default());
    }),
    ("Sketch", |panel, size| restyle(panel, size, [250, 244, 228], [0.014, 1.0, 0.016, 6.0])),
    ("Ruled", |panel, size| restyle(panel, size, [255; 3], [0.012, 0.0, 0.0, 0.0])),
];

fn size_of(panel: &Panel) -> f32 {
    let bounds = Bounds::of(panel.corners.iter().map(|&corner| corner.into()));
    bounds.transformed(panel.world_from_panel()).size().max_element()
}

/// A panel through the middle of `bounds`, a little too small to hold them.
fn around(bounds: Bounds, scene: &Scene) -> Panel {
    let size = bounds.size().max_element();
    // It stands no lower than they do, since there may be a floor.
    let (bottom, height) = (-0.49 * bounds.size().y, bounds.size().y.max(0.7 * size));
    let corners = [[-0.6, 0.04], [0.56, 0.0], [0.62, 0.86], [-0.56, 0.9]];
    let mut names = (1..).map(|number| Some(format!("panel{number}")));
    let mut panel = Panel {
        name: names.find(|name| scene.panel.iter().all(|panel| panel.name != *name)).flatten(),
        corners: corners.map(|[x, y]| [x * size, bottom + y * height, 0.0]).into(),
        position: bounds.center().into(),
        ..Panel::default()
    };
    PRESETS[0].1(&mut panel, size);
    panel
}

/// The section shows the panel whose content the object is. Switching it on makes one if need be, and
/// switching it off removes one that was made here once it is empty.
pub fn show(
    form: &mut Form,
    scene: &mut Scene,
    (opened, opened_object): (&Scene, Option<&Object>),
    object: usize,
    bounds: Bounds,
) {
    let named = |scene: &Scene, name: &Option<String>| {
        scene.panel.iter().position(|panel| name.is_some() && panel.name == *name)
    };
    let index = named(scene, &scene.object[object].panel);
    let before = index.map(|index| scene.panel[index].clone());
    let name = before.as_ref().map(|panel| &panel.name).or(opened_object.map(|keys| &keys.panel));
    let start = name.and_then(|name| named(opened, name)).map(|index| &opened.panel[index]);

    let (mut keys, mut joined) = (before.clone(), scene.object[object].panel.clone());
    let first =
        || Panel { name: joined.clone().or(around(bounds, scene).name), ..around(bounds, scene) };
    let (first, size) = (first(), before.as_ref().map_or(form.size, size_of));
    Form { ui: form.ui, size }.effect(
        Effect::Panel,
        &mut keys,
        (start, || first.clone()),
        &PRESETS,
        |form, panel| {
            let names = scene
                .panel
                .iter()
                .filter(|panel| panel.name.is_some())
                .map(|panel| panel.name.clone());
            form.choice("Content of", &mut joined, names, |name| name.clone().unwrap_or_default());
            rows(form, panel, index.unwrap_or(0));
        },
    );

    match (index, keys) {
        (Some(index), Some(panel)) => {
            (scene.panel[index], scene.object[object].panel) = (panel, joined)
        }
        (None, Some(panel)) => {
            scene.object[object].panel = panel.name.clone();
            if named(scene, &panel.name).is_none() {
                scene.panel.push(panel);
            }
        }
        (Some(index), None) => {
            let name = scene.object[object].panel.take();
            if start.is_none() && scene.object.iter().all(|other| other.panel != name) {
                scene.panel.remove(index);
            }
        }
        (None, None) => {}
    }
}

/// Every key of the panel with this index.
pub fn rows(form: &mut Form, panel: &mut Panel, index: usize) {
    let size = form.size;
    form.toggle("Pop out", &mut panel.pop_out);
    form.word("Mask", &mut panel.mask, Mask::ALL);

    form.heading("Border");
    form.color("Color", &mut panel.border_color);
    form.length("Width", &mut panel.border, 0.0..=0.2);
    form.fraction("Brush", &mut panel.brush);
    form.length("Jitter", &mut panel.jitter, 0.0..=0.1);
    form.or_default(&mut panel.jitter_speed, 0.6 * panel.jitter, |form, speed| {
        form.length("Jitter speed", speed, 0.0..=0.5)
    });
    form.number("Boil a second", &mut panel.boil, 0.0..=24.0);
    form.or_default(&mut panel.seed, index as u32, |form, seed| form.number("Seed", seed, 0..=99));

    form.heading("Fill");
    form.color("Fill", &mut panel.fill);
    form.image("Image", &mut panel.fill_texture);
    form.optional(
        "Halftone",
        &mut panel.halftone,
        || dots(size),
        |form, dots| {
            form.color("   Color", &mut dots.color);
            form.length("   Spacing", &mut dots.spacing, 0.005..=0.2);
            form.fraction("   First tone", &mut dots.tone[0]);
            form.fraction("   Last tone", &mut dots.tone[1]);
            form.angle("   Angle", &mut dots.angle, -180.0..=180.0);
        },
    );
    // A fill has one pattern: the one that was switched on last.
    panel.speed_lines.take_if(|_| panel.halftone.is_some());
    form.optional("Speed lines", &mut panel.speed_lines, SpeedLines::default, |form, lines| {
        form.color("   Color", &mut lines.color);
        form.number("   Count", &mut lines.count, 8..=400);
        form.numbers("   Focus", &mut lines.focus, 0.005);
        form.fraction("   Clear", &mut lines.clear);
        form.number("   Rate", &mut lines.rate, 0.0..=30.0);
    });
    panel.halftone.take_if(|_| panel.speed_lines.is_some());
    form.color("Back", &mut panel.back);

    form.heading("Place");
    let mut count = panel.corners.len();
    form.number("Corners", &mut count, 3..=MAX_CORNERS);
    panel.corners.truncate(count);
    while panel.corners.len() < count {
        split_longest_side(panel);
    }
    form.point("Position", &mut panel.position);
    form.numbers("Rotation", &mut panel.rotation, 0.5);
    form.numbers("Scale", &mut panel.scale.0, 0.005);
}

fn split_longest_side(panel: &mut Panel) {
    let count = panel.corners.len();
    let side =
        |index: usize| [index, (index + 1) % count].map(|end| Vec3::from(panel.corners[end]));
    let length = |&index: &usize| side(index)[0].distance(side(index)[1]);
    let longest = (0..count).max_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or(0);
    let [from, to] = side(longest);
    panel.corners.insert(longest + 1, from.midpoint(to).into());
}
