//! The real window, on a virtual X display. Every run is validated.
#![cfg(all(feature = "demo", unix, not(target_vendor = "apple")))]

mod desk;

use std::f32::consts::PI;
use std::fs;

use ashfx::scene::Scene;
use desk::{Desk, Patch};
use glam::ivec2;

const SCENE: &str = include_str!("scene.toml");
const BACKGROUND: u32 = 0x304050;
const WALL: u32 = 0xc0ffc0;
const CARD: u32 = 0x4040ff;
const PRIZE: u32 = 0xffff00;
const BLOCK: u32 = 0xff8000;
const PANEL: u32 = 0x00ffff;
/// The button that a dialog offers. All else of this color is dimmed behind it.
const ACCENT: u32 = 0xe2307a;
/// The banner of an error.
const ERROR: u32 = 0x96202c;
/// The brush's radius when the studio opens, in points.
const RADIUS: f32 = 26.0;

/// The studio on the test scene, and the wall in it.
fn start(scale: u32) -> (Desk, Patch) {
    let mut desk = Desk::new();
    fs::write(desk.path("scene.toml"), SCENE).unwrap();
    let wall = reopen(&mut desk, "scene.toml", scale);
    (desk, wall)
}

fn reopen(desk: &mut Desk, scene: &str, scale: u32) -> Patch {
    desk.start(scene, scale);

    see_whole_wall(desk)
}

fn see_whole_wall(desk: &mut Desk) -> Patch {
    let look = |desk: &Desk| (desk.patch(WALL), desk.patch(BACKGROUND).size().y as f32 / 3.2);
    let fits =
        |&(wall, unit): &(Patch, f32)| wall.area > 0 && (wall.size().y as f32 - unit).abs() < 2.5;
    desk.wait("the wall", look, fits).0
}

fn is_near(actual: i32, expected: f32, share: f32) -> bool {
    (actual as f32 - expected).abs() <= share * expected
}

/// Types a path into the dialog that a key opens.
fn enter_path(desk: &mut Desk, key: &str, path: &str) {
    desk.key(key);
    desk.see("the dimmed scene", BACKGROUND, |patch| patch.area == 0);
    desk.xdotool(&["type", path]);
    desk.key("Return");
}

/// The wall's ink coverage and the card's progress in a scene file.
fn scores(desk: &Desk, scene: &str) -> [f32; 2] {
    let args = ["render", scene, "-o", "scores.png", "--size", "32x32", "--report", "scores.json"];
    assert!(desk.ashfx().args(args).status().unwrap().success());
    let report: serde_json::Value =
        serde_json::from_slice(&fs::read(desk.path("scores.json")).unwrap()).unwrap();
    let objects = &report["objects"];
    [&objects["wall"]["ink"]["coverage"][0], &objects["card"]["scratch"]["progress"]]
        .map(|share| share.as_f64().unwrap() as f32)
}

#[test]
fn splats_scratches_and_drags_survive_resizing_saving_and_reopening() {
    let (mut desk, wall) = start(1);
    let unit = wall.size().x as f32;
    let [card, block, panel] =
        [CARD, BLOCK, PANEL].map(|color| desk.see("an object", color, |patch| patch.area > 0));

    desk.drag(1, &[wall.at(50, 50)]);
    desk.drag(1, &[card.at(30, 50), card.at(70, 50)]);
    desk.drag(1, &[block.at(0, 50), block.at(0, 50) + ivec2(30, 0)]);
    desk.drag(1, &[panel.at(100, 0), panel.at(100, 0) + ivec2(20, 10)]);
    desk.point_at(ivec2(5, 300));
    let stroke = PI * RADIUS * RADIUS + 2.0 * RADIUS * 0.4 * unit;
    desk.see("the moved corner", PANEL, |patch| patch.max.x > panel.max.x + 10);
    desk.see("the stroke", PRIZE, |patch| is_near(patch.area, stroke, 0.12));
    let splat = wall.area - desk.see("the splat", WALL, |patch| patch.area < wall.area).area;
    assert!(is_near(splat, 1.5 * PI * RADIUS * RADIUS, 0.5), "{splat}");
    let painted = [splat as f32, stroke].map(|area| area / unit / unit);
    desk.see_title("scene.toml* - ashfx");

    let check_paint = |desk: &mut Desk| {
        let area = see_whole_wall(desk).size().element_product() as f32;
        desk.see("the kept splat", WALL, |patch| {
            is_near(area as i32 - patch.area, painted[0] * area, 0.2)
        });
        desk.see("the kept stroke", PRIZE, |patch| is_near(patch.area, painted[1] * area, 0.2));
    };
    for size in [["300", "1"], ["640", "480"], ["900", "520"]] {
        desk.on_window("windowsize", &size);
    }
    desk.see("the smaller scene", BACKGROUND, |patch| patch.max.x == 570);
    check_paint(&mut desk);
    desk.on_window("windowunmap", &[]);
    desk.see("the bare screen", WALL, |patch| patch.area == 0);
    desk.on_window("windowmap", &[]);
    check_paint(&mut desk);

    desk.on_window("windowfocus", &[]);
    enter_path(&mut desk, "ctrl+shift+s", "tuned");
    desk.see_title("tuned.toml - ashfx");
    assert_eq!(desk.quit(), "");
    assert_eq!(fs::read_to_string(desk.path("scene.toml")).unwrap(), SCENE);

    let saved = Scene::load(desk.path("tuned.toml")).unwrap();
    let moved = [
        saved.object[3].cut.as_ref().unwrap().at + 0.7,
        saved.panel[0].corners[2][0] - 1.2,
        -0.2 - saved.panel[0].corners[2][1],
    ];
    assert!(
        glam::Vec3::from(moved).abs_diff_eq(glam::vec3(30.0, 20.0, 10.0) / unit, 0.005),
        "{moved:?}"
    );
    let scored = scores(&desk, "tuned.toml");
    assert!((0..2).all(|i| (scored[i] / painted[i] - 1.0).abs() < 0.12), "{scored:?}, {painted:?}");

    reopen(&mut desk, "tuned.toml", 1);
    check_paint(&mut desk);
    enter_path(&mut desk, "ctrl+shift+s", "again.toml");
    desk.see_title("again.toml - ashfx");
    assert_eq!(desk.quit(), "");
    for paint in ["1.ink", "2.scratch"] {
        let [first, second] =
            ["tuned", "again"].map(|name| fs::read(desk.path(&format!("{name}.{paint}"))).unwrap());
        assert!(first == second, "{paint} has changed");
    }
}

#[test]
fn undo_and_redo_step_through_paint_and_keys() {
    let (mut desk, wall) = start(1);
    let [card, block] =
        [CARD, BLOCK].map(|color| desk.see("an object", color, |patch| patch.area > 0));
    let is_sprayed = |patch: Patch| patch.area < wall.area * 9 / 10;
    let is_cut_further = |patch: Patch| patch.area > 0 && patch.min.x > block.min.x + 20;

    desk.drag(1, &[wall.at(30, 50), wall.at(70, 50)]);
    desk.see("the ink", WALL, is_sprayed);
    desk.drag(1, &[card.at(30, 50), card.at(70, 50)]);
    desk.see("the stroke", PRIZE, |patch| patch.area > 0);
    desk.drag(1, &[block.at(0, 50), block.at(20, 50), block.at(50, 50)]);
    desk.see("the moved cut", BLOCK, is_cut_further);

    desk.key("ctrl+z");
    desk.see("the first cut", BLOCK, |patch| (patch.min.x - block.min.x).abs() < 3);
    assert!(desk.patch(PRIZE).area > 0);
    desk.key("ctrl+z");
    desk.see("the whole cover", PRIZE, |patch| patch.area == 0);
    assert!(is_sprayed(desk.patch(WALL)));
    desk.key("ctrl+z");
    desk.see("the bare wall", WALL, |patch| patch.area >= wall.area);

    (0..3).for_each(|_| desk.key("ctrl+shift+z"));
    desk.see("the moved cut again", BLOCK, is_cut_further);
    assert!(is_sprayed(desk.patch(WALL)) && desk.patch(PRIZE).area > 0);

    desk.key("r");
    desk.see("the scene afresh", WALL, |patch| patch.area >= wall.area);
    desk.key("ctrl+z");
    desk.see("the ink from before the restart", WALL, is_sprayed);

    desk.key("ctrl+q");
    desk.see("the question", ERROR, |discard| discard.area > 0);
    desk.key("Return");
    assert!(desk.end().success(), "{}", desk.log());
    assert!(scores(&desk, "scene.toml").iter().all(|&share| share > 0.1));
}

#[test]
fn a_drag_belongs_to_where_it_starts_at_twice_the_density() {
    let (mut desk, wall) = start(2);
    let (scene, card) =
        (desk.patch(BACKGROUND), desk.see("the card", CARD, |patch| patch.area > 0));
    // From the bar above, across the wall and onto the card.
    desk.drag(1, &[ivec2(4, 4), wall.at(50, 50), card.at(50, 50)]);
    desk.drag(2, &[wall.at(50, 50), wall.at(50, 50) + ivec2(40, 0)]);
    desk.point_at(ivec2(4, 4));
    let panned = desk.see("the pan", WALL, |patch| {
        (patch.min.x - wall.min.x - 40).abs() < 3 && patch.area >= wall.area * 97 / 100
    });
    assert_eq!(desk.patch(PRIZE).area, 0);

    // From the background, over the wall and out onto the bar: an orbit, which narrows the wall.
    desk.drag(
        1,
        &[
            ivec2(panned.min.x - 150, scene.min.y + 4),
            panned.at(50, 50),
            ivec2(panned.max.x + 60, scene.min.y - 4),
        ],
    );
    desk.see("the orbit", WALL, |patch| patch.area > 0 && patch.size().x < wall.size().x * 9 / 10);
    desk.key("f");
    desk.see("the first view", WALL, |patch| (patch.min - wall.min).abs().max_element() < 3);
    desk.point_at(wall.at(50, 50));
    desk.xdotool(&["click", "--repeat", "3", "5"]);
    desk.see("the zoom", WALL, |patch| patch.area > 0 && patch.size().y < wall.size().y * 9 / 10);
    assert_eq!(desk.quit(), "", "nothing was painted");
}

#[test]
fn files_reload_and_bad_ones_leave_the_scene_as_it_is() {
    let (mut desk, wall) = start(1);
    let card = desk.see("the card", CARD, |patch| patch.area > 0);
    desk.drag(1, &[card.at(30, 50), card.at(70, 50)]);
    let stroke = desk.see("the stroke", PRIZE, |patch| patch.size().x > card.size().x / 2);

    // More wipes make the cover afresh, and its scratches are carried over.
    let edited = SCENE
        .replace("#ffff00", "#ffff80")
        .replace("{ resolution = 256 }", "{ resolution = 256, wipes = 3 }");
    fs::write(desk.path("scene.toml"), &edited).unwrap();
    desk.see("the new prize", 0xffff80, |patch| is_near(patch.area, stroke.area as f32, 0.2));

    let damaged = edited.replace("fill", "fil");
    fs::write(desk.path("scene.toml"), &damaged).unwrap();
    desk.wait("the line at fault", Desk::log, |log| log.contains("scene.toml: line 11"));
    desk.see("the message", ERROR, |patch| patch.area > 0);
    fs::write(desk.path("bad.obj"), "f 1 2 3\n").unwrap();
    enter_path(&mut desk, "ctrl+o", "bad.obj");
    desk.wait("the model at fault", Desk::log, |log| log.contains("bad.obj"));
    desk.see("the same scene", WALL, |patch| patch.max == wall.max);

    // Half of a triangle as large as the cube, where the cut leaves half of the cube.
    let block = desk.patch(BLOCK);
    fs::write(desk.path("good.obj"), "v 0 0 0\nv 8 0 0\nv 0 8 0\nf 1 2 3\n").unwrap();
    enter_path(&mut desk, "ctrl+o", "good.obj");
    desk.see("the model", BLOCK, |patch| is_near(patch.area, block.area as f32 / 4.0, 0.15));
    assert!(desk.patch(0xffff80).area > 0);

    // The damaged file holds something that the studio has not taken in, so a save has to ask.
    desk.key("ctrl+s");
    let is_question = |button: Patch| button.area > 0 && button.min.y > 300 && button.max.y < 400;
    let button = desk.see("the question", ACCENT, is_question);
    assert_eq!(fs::read_to_string(desk.path("scene.toml")).unwrap(), damaged);
    desk.drag(1, &[button.at(50, 50)]);
    desk.see_title("scene.toml - ashfx");
    let saved = Scene::load(desk.path("scene.toml")).unwrap();
    assert_eq!(saved.object[3].mesh.path(), Some(&*desk.path("good.obj")));

    fs::write(desk.path("ashfx-1.png"), "mine").unwrap();
    desk.key("F12");
    desk.wait("the screenshot", |desk| desk.path("ashfx-2.png").exists(), |&exists| exists);
    let shot = image::open(desk.path("ashfx-2.png")).unwrap().into_rgb8();
    assert_eq!(
        shot.get_pixel(shot.width() / 2, shot.height() / 2).0,
        BACKGROUND.to_be_bytes()[1..]
    );
    assert_eq!(fs::read(desk.path("ashfx-1.png")).unwrap(), b"mine");
    desk.quit();
}

#[test]
fn keys_switch_scenes_and_each_stays_as_it_was_left() {
    let (mut desk, wall) = start(1);
    desk.drag(1, &[wall.at(50, 50)]);
    desk.see_title("scene.toml* - ashfx");
    for (key, name) in (1..).zip(["panel", "ink", "cut", "scratch", "crystal", "all"]) {
        desk.key(&key.to_string());
        desk.see_title(&format!("{name} - ashfx"));
    }
    desk.key("ctrl+q");
    let discard = desk.see("the question", ERROR, |button| button.area > 0);
    desk.see_title("scene.toml* - ashfx");
    desk.drag(1, &[discard.at(50, 50)]);
    assert!(desk.end().success(), "{}", desk.log());
    assert_eq!(
        (desk.log(), fs::read_to_string(desk.path("scene.toml")).unwrap()),
        ("".into(), SCENE.into())
    );
}

#[test]
fn signals_keep_unsaved_changes_and_the_next_window_says_where() {
    let (mut desk, wall) = start(1);
    desk.drag(1, &[wall.at(50, 50)]);
    desk.see_title("scene.toml* - ashfx");
    let background = desk.patch(BACKGROUND).area;
    let kept = desk.kill(&["HUP", "INT", "TERM"]);
    assert!(scores(&desk, &kept)[0] > 0.05);

    reopen(&mut desk, "scene.toml", 1);
    desk.see("the banner", BACKGROUND, |patch| patch.area < background - 5000);
    desk.quit();
    reopen(&mut desk, "scene.toml", 1);
    desk.see("no banner", BACKGROUND, |patch| patch.area > background - 5000);
    desk.quit();
}

#[test]
fn failures_to_start_name_their_cause() {
    let desk = Desk::new();
    let no_display = desk.ashfx().arg("demo").env_remove("DISPLAY").output();
    let no_model = desk.ashfx().args(["demo", "cut", "--model", "absent.stl"]).output();
    for name in ["libxkbcommon-x11.so", "libxkbcommon-x11.so.0"] {
        fs::write(desk.path(name), "not a library").unwrap();
    }
    let no_library = desk.ashfx().arg("demo").env("LD_LIBRARY_PATH", desk.path("")).output();
    for (output, cause) in
        [(no_display, "no display"), (no_model, "absent.stl"), (no_library, "apt install")]
    {
        let output = output.unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
    }
}
