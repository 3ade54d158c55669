//! Caps on models as people really have them.

use std::f32::consts::PI;

use ashfx::mesh::shapes;
use glam::{Mat4, Vec3};

use crate::run::{FRONT, Folder, Rendered};
use crate::soup::{Soup, block, cube, quad, reversed, soup};

const RED: [u8; 3] = [255, 0, 0];

fn obj(parts: &[&[[Vec3; 3]]]) -> String {
    let face = |corners: &[Vec3; 3]| {
        corners.map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)).concat() + "f -3 -2 -1\n"
    };
    parts.concat().iter().map(face).collect()
}

/// A blue model, less what lies in front of `z`, with a red cap.
fn section(model: &str, z: f32, keys: &str) -> Rendered {
    let folder = Folder::new();
    folder.write("model.obj", model);
    let object = "[[object]]\nmesh = 'model.obj'\nmaterial = 'unlit'\ncolor = '#0000ff'";
    let cut = format!("cut = {{ axis = 'z', invert = true, at = {z}, cap = '#ff0000' }}");
    folder.render(&format!("{FRONT}{object}\n{keys}\n{cut}"), "")
}

fn ball(is_kept: impl Fn(Vec3) -> bool) -> Soup {
    let mut ball = soup(&shapes::sphere(), Mat4::from_scale(Vec3::splat(2.0)));
    ball.retain(|[a, b, c]| is_kept((a + b + c) / 3.0));
    ball
}

#[test]
fn an_imperfect_model_is_capped_where_it_is_solid() {
    let one = cube(1.0);
    let label = quad([[0.6, -0.2, -0.4], [1.0, -0.2, -0.4], [1.0, 0.2, -0.4], [0.6, 0.2, -0.4]]);
    let half =
        |x: f32| quad([[x, -0.5, -0.5], [x, 0.5, -0.5], [0.0, 0.5, -0.5], [0.0, -0.5, -0.5]]);
    let back_in_halves = [half(-0.5), reversed(&half(0.5))].concat();
    let shifted = |x: f32| block([x - 0.5, -0.5, -0.5], [x + 0.5, 0.5, 0.5]);
    for (name, model, area) in [
        ("a pinhole", obj(&[&ball(|p| p.z > -0.998)]), PI),
        ("a loose quad", obj(&[&one, &label]), 1.0),
        ("T-junctions", obj(&[&one[..4], &back_in_halves, &one[6..]]), 1.0),
        ("a flipped face", obj(&[&one[..4], &reversed(&one[4..5]), &one[5..]]), 1.0),
        ("two sides", obj(&[&one, &reversed(&one)]), 1.0),
        ("a face listed twice", obj(&[&one, &one[4..6]]), 1.0),
        ("a part inside out", obj(&[&one, &reversed(&shifted(0.5))]), 1.5),
        ("a cavity", obj(&[&one, &reversed(&cube(0.5))]), 0.75),
        ("a shared wall", obj(&[&shifted(-0.5), &shifted(0.5)[..6], &shifted(0.5)[8..]]), 2.0),
    ] {
        let rendered = section(&model, 0.013, "");
        let found = rendered.area(RED);
        assert!((found / area - 1.0).abs() < 0.02, "{name}: the cap's area is {found}");
        assert_eq!(rendered.report["warnings"].as_array().unwrap().len(), 0, "{name}");
    }
}

#[test]
fn a_pyramid_on_a_twisted_polygon_is_capped() {
    // Seen along its normal, the base crosses itself. The apex is at z = -1 and the base at z = 0
    // or above, so the section at z = -0.5 is known from the rim alone.
    let rim = [
        [0.8f32, -0.4, 0.0],
        [-0.8, -0.9, 0.9],
        [0.9, 0.7, 0.0],
        [-0.3, 0.9, 0.2],
        [-0.9, -0.9, 0.0],
    ];
    let vertices = rim.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat();
    let faces = "v 0 0 -1\nf 1 2 3 4 5\nf 2 1 6\nf 3 2 6\nf 4 3 6\nf 5 4 6\nf 1 5 6\n";
    let apex = Vec3::NEG_Z;
    let sides: Soup = (0..5).map(|i| [rim[(i + 1) % 5].into(), rim[i].into(), apex]).collect();
    let area = crate::soup::section_area(&sides, -0.5) as f32;
    let found = section(&(vertices + faces), -0.5, "").area(RED);
    assert!((found / area - 1.0).abs() < 0.02, "{found}, not {area}");
}

#[test]
fn a_sheet_takes_no_cap_and_a_warning_says_so() {
    let card = quad([[-0.5, -0.5, -0.5], [0.5, -0.5, -0.5], [0.5, 0.5, 0.5], [-0.5, 0.5, 0.5]]);
    for sheet in [card, ball(|p| p.y < 0.0), ball(|p| p.y < -0.3 && p.x.abs() < 0.3)] {
        let rendered = section(&obj(&[&sheet]), 0.013, "");
        assert_eq!(rendered.area(RED), 0.0);
        assert!(rendered.report["warnings"][0].as_str().unwrap().contains("encloses nothing"));
    }
}

#[test]
fn what_closes_a_hole_is_never_shown() {
    let no_back = obj(&[&cube(1.0)[..4], &cube(1.0)[6..]]);
    let from_behind = section(
        &no_back,
        0.013,
        "rotation = [0, 180, 0]\nposition = [0, 0, -2]\nback_color = '#00ff00'",
    );
    assert_eq!((from_behind.area([0, 255, 0]), from_behind.area([0, 0, 255])), (1.0, 0.0));
}

#[test]
fn a_cap_fills_the_view_even_as_the_near_plane_passes_it() {
    let folder = Folder::new();
    let object = "[[object]]\nmesh = 'cube'\nscale = 4\nmaterial = 'unlit'\ncolor = '#0000ff'";
    for cutter in [
        "axis = 'z', invert = true",
        "planes = [{ point = [0, 0, 0], normal = [0.4, 0.2, -1] }]",
        "box = { center = [0, 0, 1], size = [0.05, 0.05, 2] }",
        "box = { center = [0, 0, -1], size = [2, 2, 2] }, invert = true",
        "sphere = { center = [0, 0, 1], radius = 1 }",
        "sphere = { center = [0, 0, 0.05], radius = 0.05 }",
        "sphere = { center = [0, 0, -1], radius = 1 }, invert = true",
    ] {
        for distance in [0.02, 0.09] {
            let camera = format!("camera = {{ eye = [0, 0, {distance}], target = [0, 0, -1] }}");
            let scene = format!("{camera}\n{object}\ncut = {{ {cutter}, cap = '#ff0000' }}");
            assert_eq!(folder.render(&scene, "").area(RED), 4.0, "{cutter}, from {distance}");
        }
    }
}

#[test]
fn a_clear_object_has_no_cap_and_a_faint_one_no_shadow() {
    let folder = Folder::new();
    let stage = "camera = { eye = [0, 4, 4] }\n[[object]]\nmesh = 'cube'\nscale = [6, 0.1, 6]\nposition = [0, -1, 0]\n";
    let capped = |keys: &str| {
        let cut = "cut = { axis = 'y', invert = true, cap = '#ff0000' }";
        folder.render(&format!("{stage}[[object]]\nmesh = 'cube'\n{keys}\n{cut}"), "").picture
    };
    assert!(capped("opacity = 0") == folder.render(stage, "").picture);
    assert!(capped("opacity = 0.3") == capped("opacity = 0.3\nshadow = false"));
    assert!(capped("opacity = 0.6") != capped("opacity = 0.6\nshadow = false"));
}

#[test]
fn each_part_of_an_assembly_can_have_a_cap_of_its_own_color() {
    let folder = Folder::new();
    folder.write(
        "model.mtl",
        "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\nnewmtl blue\nKd 0 0 1\n",
    );
    // A pin within a hollow block, which shares a wall with a block that has a hole.
    let pin = block([-0.875, -0.5, -0.25], [-0.75, 0.5, 0.25]);
    let cavity = reversed(&block([-0.625, -0.25, -0.25], [-0.125, 0.25, 0.25]));
    let [left, right] = [-1.0, 0.0].map(|x| block([x, -0.5, -0.5], [x + 1.0, 0.5, 0.5]));
    let parts =
        [("red", obj(&[&pin])), ("green", obj(&[&left])), ("blue", obj(&[&right[2..], &cavity]))];
    let parts = parts.map(|(name, faces)| format!("usemtl {name}\n{faces}")).concat();
    folder.write("model.obj", format!("mtllib model.mtl\n{parts}"));
    let render = |keys: &str| {
        let object = "[[object]]\nmesh = 'model.obj'\nmaterial = 'unlit'";
        let cut = "cut = { axis = 'z', invert = true, at = 0.013, cap = 'part' }";
        let rendered = folder.render(&format!("{FRONT}{object}\n{keys}\n{cut}"), "");
        [RED, [0, 255, 0], [0, 0, 255], [255; 3]].map(|color| rendered.area(color))
    };
    assert_eq!(render("back_color = '#ffffff'"), [0.125, 0.625, 1.25, 0.0]);
    assert_eq!(render("back_color = '#ffffff'\ncolor = '#ff0000'"), [2.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_cutter_in_object_space_is_fitted_scaled_turned_and_moved_with_it() {
    let folder = Folder::new();
    folder.write("model.obj", obj(&[&block([30.0; 3], [40.0; 3])]));
    let place = "fit = 1\nscale = [1, 0.5, 1]\nposition = [0.3, 0, 0]\nspin = [0, 0, 90]";
    let object =
        format!("[[object]]\nmesh = 'model.obj'\nmaterial = 'unlit'\ncolor = '#ff0000'\n{place}");
    let scene = format!("{FRONT}{object}\ncut = {{ axis = 'x', at = 0.25, space = 'object' }}");
    for (time, [x, y]) in [(0, [0.67, 0.0]), (1, [0.3, 0.37])] {
        let drawn = folder.render(&scene, &format!("--time {time}"));
        assert!((drawn.area(RED) - 0.125).abs() < 0.005 && drawn.at(x, y) == RED, "{time}");
    }
}
