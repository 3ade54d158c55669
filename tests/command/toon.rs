//! Toon shading, outlines, and the other looks of a comic page.

use std::collections::HashMap;
use std::f32::consts::PI;

use glam::Vec2;

use crate::common::assert_near;
use crate::run::{FRONT, Folder, Rendered, SIDE};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const PIXEL: f32 = 2.0 / SIDE as f32;
/// A blue object with a red line of 4 pixels.
const LINED: &str =
    "material = 'unlit'\ncolor = '#0000ff'\noutline = { width = 4, color = '#ff0000' }";
const WIDTH: f32 = 4.0 * PIXEL;

fn render(view: &str, keys: &str) -> Rendered {
    Folder::new().render(&format!("{view}background = '#000000'\n[[object]]\n{keys}"), "")
}

/// The area of a line around a convex shape with this perimeter.
fn around(perimeter: f32) -> f32 {
    (perimeter + PI * WIDTH) * WIDTH
}

/// The width of each line that the picture's middle row crosses, in pixels.
fn middle_row(drawn: &Rendered) -> Vec<usize> {
    let is_line = Vec::from_iter((0..SIDE).map(|x| drawn.picture[(x, SIDE / 2)].0 == RED));
    Vec::from_iter(is_line.chunk_by(|a, b| a == b).filter(|run| run[0]).map(<[_]>::len))
}

/// The colors other than black that each cover more pixels than a smoothed edge does.
fn tones(drawn: &Rendered) -> Vec<[u8; 3]> {
    let mut counts = HashMap::<_, u32>::new();
    drawn.picture.pixels().for_each(|pixel| *counts.entry(pixel.0).or_default() += 1);
    counts.retain(|color, count| *color != [0; 3] && *count > SIDE + SIDE / 4);
    counts.into_keys().collect()
}

#[test]
fn a_toon_ball_has_as_many_tones_as_bands_and_dots_only_in_its_shade() {
    let light = format!("{FRONT}light = {{ direction = [-1, 0, 0], shadows = false }}\n");
    let ball = "mesh = 'sphere'\nscale = 1.9\nmaterial = 'toon'\ncolor = '#c08040'";
    let draw = |toon: &str| render(&light, &format!("{ball}\ntoon = {{ {toon} }}"));
    let flat = draw("bands = 2, halftone = 0");
    assert_eq!([tones(&flat).len(), tones(&draw("bands = 4, halftone = 0")).len()], [2, 4]);

    let dotted = draw("bands = 2, halftone = 8");
    let [shade, lit] = [flat.at(-0.5, 0.0), flat.at(0.5, 0.0)];
    assert_eq!(dotted.area(lit), flat.area(lit));
    let darkest = tones(&dotted).into_iter().min().unwrap();
    assert!(darkest < shade && (0.1..0.4).contains(&(dotted.area(darkest) / flat.area(shade))));
}

#[test]
fn an_outline_has_its_width_around_any_shape_at_any_distance() {
    // The same framing from far away, where nothing but the distance differs.
    let far = "camera = { eye = [0, 0, 500], fov = 0.229183 }\n";
    for (view, shape, perimeter) in [
        (FRONT, "mesh = 'sphere'\nscale = 1.5", 1.5 * PI),
        (far, "mesh = 'sphere'\nscale = 1.5", 1.5 * PI),
        (FRONT, "mesh = 'cube'\nscale = [-1.5, 0.5, 1]", 4.0),
        (FRONT, "mesh = 'quad'\nrotation = [0, 180, 30]", 4.0),
    ] {
        let drawn = render(view, &format!("{shape}\n{LINED}"));
        assert_near(drawn.area(RED), around(perimeter), 0.05);
    }
    let drawn = render(FRONT, &format!("mesh = 'sphere'\nscale = 1.5\n{LINED}"));
    for step in 0..40 {
        let way = Vec2::from_angle(step as f32 * 0.157);
        let at = |radius: f32| drawn.at(way.x * radius, way.y * radius);
        assert_eq!([-1.5, 2.0, 5.5].map(|it| at(0.75 + it * PIXEL)), [BLUE, RED, [0; 3]], "{way}");
    }
}

#[test]
fn creases_and_cuts_have_lines_and_what_is_cut_or_rubbed_away_has_none() {
    let turned = format!("mesh = 'cube'\nrotation = [0, 45, 0]\n{LINED}");
    assert_eq!(middle_row(&render(FRONT, &turned)), [4; 3]);
    assert_eq!(middle_row(&render(FRONT, &turned.replace("width", "crease = 95, width"))), [4; 2]);

    let ball = format!("mesh = 'sphere'\nscale = 1.5\n{LINED}");
    let half = render(FRONT, &format!("{ball}\ncut = {{ axis = 'x' }}"));
    assert_eq!(middle_row(&half), [4; 2]);
    assert_eq!([half.at(0.0, 0.3), half.at(-0.78, 0.0)], [RED, [0; 3]]);
    let section = "cut = { axis = 'z', invert = true, at = 0.45, cap = '#00ff00' }";
    assert_eq!(middle_row(&render(FRONT, &format!("{ball}\n{section}"))), [4; 4]);

    for mapping in ["projector", "atlas"] {
        let strokes = "[{ points = [[-0.5, -1, 0], [-0.5, 1, 0]], radius = 0.3 }]";
        let scratch = format!("scratch = {{ mapping = '{mapping}', strokes = {strokes} }}");
        let card = render(FRONT, &format!("mesh = 'quad'\n{LINED}\n{scratch}"));
        assert_eq!([card.at(-0.53, 0.0), card.at(0.53, 0.0)], [[0; 3], RED], "{mapping}");
    }
}

#[test]
fn an_outline_follows_a_pose_and_stays_in_its_panel() {
    let figure = "mesh = 'figure'\nanimation = 0\nfit = 1.7";
    let scene = format!("{FRONT}background = '#000000'\n[[object]]\n{figure}\n{LINED}");
    let drawn = Folder::new().render(&scene, "--time 0.3");
    let pixel = |x: u32, y: u32| drawn.picture[(x, y)].0;
    let is_bare = |(x, y): (u32, u32)| {
        let around = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
        pixel(x, y) == BLUE && around.iter().any(|&(x, y)| pixel(x, y) == [0; 3])
    };
    let all = (1..SIDE - 1).flat_map(|x| (1..SIDE - 1).map(move |y| (x, y)));
    assert!(drawn.area(BLUE) > 0.1 && !all.into_iter().any(is_bare));

    for mask in ["stencil", "shader"] {
        let corners = "[[-1, -1, 0], [0, -1, 0], [0, 1, 0], [-1, 1, 0]]";
        let panel =
            format!("[[panel]]\nname = 'p'\ncorners = {corners}\nborder = 0\nmask = '{mask}'");
        let ball = format!("mesh = 'sphere'\nposition = [0, 0, -1]\npanel = 'p'\n{LINED}\n{panel}");
        assert_near(render(FRONT, &ball).area(RED), around(PI) / 2.0, 0.06);
    }
}

#[test]
fn an_outline_closes_where_content_passes_behind_the_page_and_not_within_its_panel() {
    for mask in ["stencil", "shader"] {
        let corners = "[[-1, -1, 0], [0, -1, 0], [0, 1, 0], [-1, 1, 0]]";
        let panel =
            format!("[[panel]]\nname = 'p'\ncorners = {corners}\nborder = 0\nmask = '{mask}'");
        // It meets the page in a circle of radius 0.6.
        let ball = "mesh = 'sphere'\nscale = 1.5\nposition = [0, 0, -0.45]\npanel = 'p'";
        let drawn = render(FRONT, &format!("{ball}\n{LINED}\n{panel}"));
        let row = [-0.6, 0.5, 0.6, 0.7].map(|x| drawn.at(x, 0.0));
        assert_eq!(row, [BLUE, BLUE, RED, [0; 3]], "{mask}");
    }
}

#[test]
fn the_line_around_a_small_hole_is_thin_and_that_around_its_plate_is_not() {
    let folder = Folder::new();
    let square =
        |it: f32| format!("v -{it} -{it} 0\nv {it} -{it} 0\nv {it} {it} 0\nv -{it} {it} 0\n");
    let faces = "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8";
    folder.write("plate.obj", square(0.75) + &square(4.0 * PIXEL) + faces);
    let scene = format!("{FRONT}background = '#000000'\n[[object]]\nmesh = 'plate.obj'\n{LINED}");
    let drawn = folder.render(&scene, "");
    assert_eq!(middle_row(&drawn), [4, 1, 1, 4]);
}

#[test]
fn the_shadow_of_what_bursts_out_darkens_a_fill_as_much_as_paper() {
    let corners = "[[-1, -1, 0], [0, -1, 0], [0, 1, 0], [-1, 1, 0]]";
    let scene = format!(
        "{FRONT}light.direction = [0, -1, -1]
        [[panel]]\nname = 'p'\ncorners = {corners}\nborder = 0\nfill = '#c0c0c0'
        [[object]]\nmesh = 'quad'\nscale = 2\nposition = [0, 0, -0.01]\nroughness = 1
        [[object]]\nmesh = 'quad'\nscale = [1.5, 0.4, 1]\nposition = [0, 0.5, 1]\npanel = 'p'"
    );
    let drawn = Folder::new().render(&scene, "");
    let red = |x, y| ashfx::scene::schema::Color(drawn.at(x, y)).linear().x;
    let [on_fill, on_paper] = [-0.4, 0.4].map(|x| red(x, -0.5) / red(x, 0.0));
    assert_eq!(drawn.at(-0.4, 0.0), [0xc0; 3]);
    assert!(on_paper < 0.6 && (on_fill - on_paper).abs() < 0.03, "{on_fill} {on_paper}");
}

#[test]
fn the_cap_of_a_crystal_looks_like_a_face_of_it() {
    let view = format!("{FRONT}light.shadows = false\n");
    let stone = |keys: &str| {
        let object = |x: f32| {
            format!(
                "mesh = 'cube'\nscale = 0.9\nposition = [{x}, 0, 0]\nmaterial = 'crystal'\n{keys}"
            )
        };
        render(
            &view,
            &format!("{}\ncrystal.preset = 'ruby'\n[[object]]\n{}", object(-0.5), object(0.5)),
        )
    };
    let (whole, capped) =
        (stone(""), stone("cut = { axis = 'z', invert = true, at = 0.449, cap = '#ffffff' }"));
    assert!(whole.area([0; 3]) < 2.6);
    let share = crate::run::difference(&whole.picture, &capped.picture);
    assert!(share < 0.03, "{share}");
}

#[test]
fn a_bad_toon_or_outline_is_named() {
    let folder = Folder::new();
    for (keys, cause) in [
        ("toon.bands = 1", "toon shading has 1 bands"),
        ("outline.width = -1", "an outline's width is -1"),
    ] {
        folder.write("s.toml", format!("[[object]]\nmesh = 'cube'\nmaterial = 'toon'\n{keys}"));
        let message = folder.fail("render s.toml -o out.png");
        assert!(message.contains(cause), "{message}");
    }
}
