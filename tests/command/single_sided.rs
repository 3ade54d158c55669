//! Paint lands on what shows of a single-sided model.

use ashfx::mesh::shapes;
use glam::{Vec3, vec3};
use serde_json::json;

use crate::gltf::Gltf;

const RED: [u8; 3] = [255, 0, 0];
const WHITE: [u8; 3] = [255; 3];
const SPRAY: &str =
    "[ink]\nnoise = 0\ndensity = 30\n[[spray]]\nfrom = [0, 0, 5]\ntarget = [0, 0, 0]
spread = 0\ninner = 0.25\nouter = 0.3\nvariety = 0\nshots = 1\ncolor = '#ff0000'\n";
const STROKE: &str = "material = 'unlit'\n[object.scratch]\ncoats = ['#ff0000']\nresolution = 64
strokes = [{ points = [[-0.1, 0, 5], [0.1, 0, 5]], radius = 0.2, direction = [0, 0, -1] }]";

/// Cubes of these sizes. One of a negative size faces inward.
fn cubes(sizes: &[f32]) -> Gltf {
    let mut file = Gltf::new();
    sizes.iter().for_each(|&size| file.plain(&shapes::cube(), |at| at * size, json!({})));
    file
}

#[test]
fn a_shot_and_a_stroke_land_on_the_far_wall_of_a_room_and_inside_an_outline_hull() {
    for file in [cubes(&[-1.5]), cubes(&[1.0, -1.06]), cubes(&[1.0, -1.8])] {
        for ink in ["{}", "{ resolution = 128, noise = 0 }"] {
            let drawn = file.render(SPRAY, &format!("material = 'unlit'\nink = {ink}"));
            assert_eq!([drawn.at(0.0, 0.0), drawn.at(0.4, 0.0)], [RED, WHITE]);
        }
        let drawn = file.render("", STROKE);
        assert_eq!([drawn.at(0.0, 0.0), drawn.at(0.4, 0.0)], [WHITE, RED]);
    }
}

#[test]
fn a_color_makes_a_room_two_sided_so_that_a_shot_lands_on_its_outside() {
    let drawn = cubes(&[-1.5]).render(SPRAY, "material = 'unlit'\ncolor = '#ffffff'\nink = {}");
    assert_eq!(drawn.at(0.0, 0.0), RED);
}

#[test]
fn of_two_faces_back_to_back_only_the_one_that_faces_a_shot_is_painted() {
    let mut file = Gltf::new();
    for turn in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
        file.plain(&shapes::quad(1), |at| at * turn, json!({}));
    }
    let drawn = file.render(SPRAY, "material = 'unlit'\nink = {}");
    let area = drawn.report["ink"]["area"][0].as_f64().unwrap() as f32;
    assert!((area / drawn.area(RED) - 1.0).abs() < 0.15, "{area} is painted");
}

#[test]
fn a_room_buries_nothing_that_stands_in_it() {
    let drawn = cubes(&[-1.5]).render("", "\n[[object]]\nmesh = 'cube'\nink = {}");
    assert!((drawn.report["ink"]["surface"].as_f64().unwrap() - 6.0).abs() < 0.1);
}
