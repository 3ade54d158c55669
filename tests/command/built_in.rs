//! The built-in scenes, and the command with no scene.

use std::collections::HashSet;

use ashfx::scene::Scene;
use ashfx::scene::schema::Shading;

use crate::common::models;
use crate::run::{Folder, difference, success};

const SCENES: [&str; 6] = ["panel", "ink", "cut", "scratch", "crystal", "all"];

#[test]
fn every_scene_is_valid_moves_and_takes_a_model() {
    let folder = Folder::new();
    folder.write(
        "pyramid.obj",
        "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4",
    );
    for scene in SCENES {
        let render = |options: &str| {
            folder.succeed(&format!(
                "render {scene} -o out.png --report out.json --size 160x90 --validate {options}"
            ));
            assert_eq!(folder.json("out.json")["warnings"], serde_json::json!([]), "{scene}");
            folder.picture("out.png")
        };
        let still = render("");
        assert!(still.pixels().collect::<HashSet<_>>().len() > 500, "{scene}");
        assert!(difference(&still, &render("--time 1.5")) > 0.01, "{scene}");
        assert!(difference(&still, &render("--model pyramid.obj")) > 0.005, "{scene}");
    }
}

#[test]
fn the_main_object_of_all_has_all_five_effects() {
    let scene = Scene::parse(include_str!("../../scenes/all.toml")).unwrap();
    let main = &scene.object[scene.main_object().unwrap()];
    assert!(main.material == Shading::Crystal && main.panel.is_some());
    assert!(main.cut.as_ref().is_some_and(|cut| cut.cap.is_some()));

    let folder = Folder::new();
    folder.succeed("render all -o out.png --report out.json --size 16x9");
    let stone = &folder.json("out.json")["objects"]["stone"];
    assert!(stone["closed"] == true && stone["ink"]["coverage"][0].as_f64() > Some(0.01));
    assert!(stone["scratch"]["progress"].as_f64() > Some(0.01));
}

#[test]
fn with_no_display_the_scenes_are_rendered_under_the_current_folder() {
    let folder = Folder::new();
    // Remote shells and containers often inherit the name of a display that they cannot reach.
    let said = success(folder.command("").env("DISPLAY", "not a display"));
    for scene in SCENES {
        assert!(said.contains(&format!("{scene}.png")), "{said}");
        assert_eq!(
            folder.picture(&format!("ashfx-pictures/{scene}.png")).dimensions(),
            (1280, 720)
        );
    }
}

#[test]
fn help_has_examples_and_the_version_is_the_crates() {
    let folder = Folder::new();
    assert!(folder.succeed("--help").contains("ashfx render ink -o ink.png"));
    assert_eq!(folder.succeed("--version").trim(), concat!("ashfx ", env!("CARGO_PKG_VERSION")));
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn every_scene_is_valid_with_sample_models() {
    let folder = Folder::new();
    for model in ["spot.obj", "NegativeScaleTest.glb", "Base_SO101.stl"] {
        for scene in SCENES {
            let arguments = format!("render {scene} -o out.png --size 160x90 --validate --model");
            success(folder.command(&arguments).arg(models().join(model)));
        }
    }
}
