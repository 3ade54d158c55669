//! The section of the cut.

use ashfx::cut::MAX_PLANES;
use ashfx::mesh::Bounds;
use ashfx::scene::schema::{
    Axis, BoxCutter, CapColor, Color, Cut, Edge, Hatch, Object, Plane, Remove, Space, SphereCutter,
};
use glam::Vec3;

use super::form::Form;
use super::section::Preset;
use crate::studio::copy::Effect;

const CAP: Color = Color([255, 178, 36]);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Shape {
    Axis,
    Planes,
    Box,
    Sphere,
}

fn hatch(size: f32) -> Hatch {
    Hatch { color: Color([107, 48, 0]), spacing: size / 36.0, ..Hatch::default() }
}

fn edge(width: f32, color: [u8; 3], glow: f32) -> Edge {
    Edge { color: Color(color), width, glow }
}

fn restyle(cut: &mut Cut, cap: Option<Color>, hatch: Option<Hatch>, edge: Option<Edge>) {
    (cut.cap, cut.hatch, cut.edge, cut.cap_texture) = (cap.map(CapColor::One), hatch, edge, None);
}

const PRESETS: [Preset<Cut>; 4] = [
    ("Section drawing", |cut, size| {
        restyle(cut, Some(CAP), Some(hatch(size)), Some(edge(size / 200.0, [255, 243, 214], 0.0)))
    }),
    ("Laser", |cut, size| {
        restyle(
            cut,
            Some(Color([255, 74, 110])),
            None,
            Some(edge(size / 14.0, [125, 252, 255], 1.0)),
        )
    }),
    ("Solid", |cut, _| restyle(cut, Some(CAP), None, None)),
    ("Hollow", |cut, _| restyle(cut, None, None, None)),
];

/// Gives the cut a cutter of this shape that takes a piece out of `bounds`.
fn reshape(cut: &mut Cut, shape: Shape, bounds: Bounds) {
    let (center, size) = (bounds.center(), bounds.size().max_element());
    let corner = center + bounds.size() / 4.0;
    (cut.axis, cut.at, cut.planes, cut.r#box, cut.sphere) = (None, 0.0, Vec::new(), None, None);
    cut.invert = shape == Shape::Axis;
    match shape {
        Shape::Axis => (cut.axis, cut.at) = (Some(Axis::Z), center.z),
        Shape::Planes => {
            cut.planes.push(Plane { point: center.into(), normal: [-0.5, -0.3, -1.0] })
        }
        Shape::Box => {
            cut.r#box =
                Some(BoxCutter { center: corner.into(), size: [size * 0.6; 3], rotation: [0.0; 3] })
        }
        Shape::Sphere => {
            cut.sphere = Some(SphereCutter { center: corner.into(), radius: size * 0.35 })
        }
    }
}

pub fn show(
    form: &mut Form,
    object: &mut Object,
    opened: Option<&Object>,
    [in_world, of_mesh]: [Bounds; 2],
    is_open_mesh: bool,
) {
    let size = form.size;
    let fit = Object { fit: object.fit, anchor: object.anchor, ..Object::default() };
    let bounds_in = |space| match space {
        Space::Object => of_mesh.transformed(fit.world_from_object(of_mesh, 0.0)),
        _ => in_world,
    };
    let first = || {
        let mut cut = Cut::default();
        reshape(&mut cut, Shape::Planes, in_world);
        PRESETS[0].1(&mut cut, size);
        cut
    };
    let opened = opened.and_then(|object| object.cut.as_ref());
    form.effect(Effect::Cut, &mut object.cut, (opened, first), &PRESETS, |form, cut| {
        cutter(form, cut, bounds_in);
        form.toggle("Invert", &mut cut.invert);
        form.point("Sway", &mut cut.sway);
        form.period(&mut cut.period);

        form.heading("Cap");
        if is_open_mesh {
            form.note("This mesh encloses nothing, so its cut shows back faces and no cap.");
        }
        let had_cap = cut.cap.is_some();
        form.optional("Cap", &mut cut.cap, || CapColor::One(CAP), cap_color);
        if had_cap && cut.cap.is_none() {
            (cut.hatch, cut.cap_texture) = (None, None);
        }
        form.optional(
            "Hatch",
            &mut cut.hatch,
            || hatch(size),
            |form, hatch| {
                form.color("   Color", &mut hatch.color);
                form.length("   Spacing", &mut hatch.spacing, 0.004..=0.4);
                form.fraction("   Weight", &mut hatch.weight);
                form.angle("   Angle", &mut hatch.angle, 0.0..=180.0);
            },
        );
        form.image("Image", &mut cut.cap_texture);
        if cut.cap_texture.is_some() {
            form.length("   Size", &mut cut.cap_texture_size, 0.02..=4.0);
        }
        form.optional(
            "Edge",
            &mut cut.edge,
            || edge(size / 100.0, [255; 3], 0.0),
            |form, edge| {
                form.color("   Color", &mut edge.color);
                form.length("   Width", &mut edge.width, 0.0..=0.3);
                form.fraction("   Glow", &mut edge.glow);
            },
        );
    });
}

pub fn cap_color(form: &mut Form, cap: &mut CapColor) {
    let mut is_by_part = *cap == CapColor::Part;
    form.toggle("   By part", &mut is_by_part);
    match cap {
        _ if is_by_part => *cap = CapColor::Part,
        CapColor::Part => *cap = CapColor::One(CAP),
        CapColor::One(color) => form.color("   Color", color),
        _ => {}
    }
}

fn cutter(form: &mut Form, cut: &mut Cut, bounds_in: impl Fn(Space) -> Bounds) {
    let before = match cut {
        Cut { axis: Some(_), .. } => Shape::Axis,
        Cut { r#box: Some(_), .. } => Shape::Box,
        Cut { sphere: Some(_), .. } => Shape::Sphere,
        _ => Shape::Planes,
    };
    let mut shape = before;
    form.word("Cutter", &mut shape, &[Shape::Axis, Shape::Planes, Shape::Box, Shape::Sphere]);
    let former_space = cut.space;
    form.word("Space", &mut cut.space, Space::ALL);
    let bounds = bounds_in(cut.space);
    if (shape, cut.space) != (before, former_space) {
        reshape(cut, shape, bounds);
    }
    if let Some(axis) = &mut cut.axis {
        let former = *axis;
        form.word("Axis", axis, Axis::ALL);
        let index = *axis as usize;
        if *axis != former {
            cut.at = bounds.center()[index];
        }
        let reach = bounds.grown(form.size / 20.0);
        form.number("At", &mut cut.at, reach.min[index]..=reach.max[index]);
    }
    if let Some(sphere) = &mut cut.sphere {
        form.point("Center", &mut sphere.center);
        form.length("Radius", &mut sphere.radius, 0.02..=2.0);
    }
    if let Some(shape) = &mut cut.r#box {
        form.point("Center", &mut shape.center);
        form.point("Size", &mut shape.size);
        form.numbers("Rotation", &mut shape.rotation, 0.5);
    }
    if shape == Shape::Planes {
        let mut count = cut.planes.len();
        form.number("Planes", &mut count, 1..=MAX_PLANES);
        let normals = [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::X, Vec3::Y, Vec3::Z];
        let side = |normal: Vec3| Plane {
            point: (bounds.center() - normal * bounds.size() / 4.0).into(),
            normal: normal.into(),
        };
        cut.planes.extend(normals.map(side).into_iter().skip(cut.planes.len()));
        cut.planes.truncate(count);
        for (number, plane) in (1..).zip(&mut cut.planes) {
            form.point(&format!("Point {number}"), &mut plane.point);
            form.numbers(&format!("Normal {number}"), &mut plane.normal, 0.01);
        }
        if count > 1 {
            form.choice("Remove", &mut cut.remove, Remove::ALL.iter().copied(), |remove| {
                match remove {
                    Remove::Any => "What any plane does".into(),
                    Remove::All => "What all planes do".into(),
                }
            });
        }
    }
}
