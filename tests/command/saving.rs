//! A saved scene plays on as if it had never been closed, and follows what is added to its file.

use ashfx::Result;
use ashfx::host::Host;
use ashfx::scene::{Scene, Stage};
use glam::{Mat4, Vec3};

use crate::common::{assert_near, with_host};
use crate::run::{FRONT, Folder};

const BLACK: [u8; 3] = [0, 0, 0];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const SHEET: &str = "[[object]]\nmesh = 'quad'\nscale = 2\nmaterial = 'unlit'\ncolor = '#00ff00'\n";
const INK: &str = "[object.ink]\nresolution = 128\nnoise = 0\n";
const COVER: &str = "[object.scratch]\nresolution = 128\n";

fn splat(x: f32) -> String {
    format!(
        "[[object.ink.splats]]\nat = [{x}, 0, 0]\ninner = 0.1\nouter = 0.2\ncolor = '#ff0000'\n"
    )
}

fn stroke(x: f32) -> String {
    format!("[[object.scratch.strokes]]\npoints = [[{x}, 0.5, 0]]\nradius = 0.15\n")
}

/// Plays a stage up to `time`, and waits for its paint.
fn play(host: &mut Host, stage: &mut Stage, time: f64) -> Result<()> {
    assert!(stage.advance(time)?);
    // SAFETY: the host records `cmd`, outside any pass, and submits it.
    host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [stage]) })?;
    host.wait()
}

/// Saves a stage as `scene.toml`, and returns that file's text.
fn save(host: &mut Host, stage: &mut Stage, folder: &Folder) -> Result<String> {
    let saving = stage.save(folder.path("scene.toml"))?;
    play(host, stage, stage.time())?;
    assert!(saving.finish()?);
    Ok(folder.text("scene.toml"))
}

/// A scene saved at one second, whose splat and stroke at x = -0.5 were then wiped out by hand.
fn wiped_out(folder: &Folder) -> String {
    folder.write("scene.toml", [FRONT, SHEET, INK, COVER, &splat(-0.5), &stroke(-0.5)].concat());
    with_host(|host| {
        let mut stage = Stage::new(host.gpu(), Scene::load(folder.path("scene.toml"))?)?;
        play(host, &mut stage, 1.0)?;
        let (center, radius) = (Vec3::new(-0.5, 0.0, 0.0), 0.3);
        let eraser = ashfx::ink::Splat::default();
        stage.splat(&ashfx::ink::Splat {
            center,
            inner: radius,
            outer: radius,
            erase: true,
            ..eraser
        })?;
        let brush = ashfx::scratch::Brush { radius, restores: true, ..Default::default() };
        let cover = stage.stage_objects_mut()[0].scratch_mut().unwrap();
        cover.rub(Mat4::from_scale(Vec3::splat(2.0)), center.with_y(0.5), &brush)?;
        save(host, &mut stage, folder)
    })
}

#[test]
fn untimed_splats_and_strokes_that_are_added_anywhere_land_on_the_saved_paint() {
    let folder = Folder::new();
    let saved = wiped_out(&folder);
    let edited = saved.replace(&splat(-0.5), &(splat(0.0) + &splat(-0.5))) + &stroke(0.5);
    let drawn = folder.render(&edited, "");
    assert_eq!([drawn.at(0.0, 0.0), drawn.at(0.5, 0.5)], [RED, BLACK]);
    assert_eq!([drawn.at(-0.5, 0.0), drawn.at(-0.5, 0.5)], [GREEN; 2], "nothing is repeated");
    assert_eq!(drawn.report["warnings"], serde_json::json!([]));
    assert_eq!(folder.render(&(saved + &splat(-0.5)), "").at(-0.5, 0.0), RED, "a copy is new");
}

#[test]
fn a_change_that_saved_paint_cannot_follow_is_a_warning() {
    let folder = Folder::new();
    let saved = wiped_out(&folder);
    let spray = "[[spray]]\nfrom = [0, 0, 1]\ntarget = [0, 0, 0]\ninner = 0\nouter = 1\nshots = 1";
    let unlisted: String =
        saved.split_inclusive('\n').filter(|it| !it.starts_with("baked")).collect();
    for (edited, words) in [
        (saved.clone() + &splat(0.5) + "time = 0.5", "is left out"),
        (saved.clone() + &stroke(0.5) + "time = 1", "is left out"),
        (saved.clone() + spray, "is left out"),
        (saved.replace(&splat(-0.5), ""), "still holds"),
        (unlisted + &splat(0.5), "set `baked = []`"),
    ] {
        let warnings = folder.render(&edited, "").report["warnings"].to_string();
        assert!(warnings.contains(words), "{edited}\n{warnings}");
    }
    let later = folder.render(&(saved + &splat(0.5) + "time = 2"), "--time 2");
    assert_eq!((later.at(0.5, 0.0), &later.report["warnings"]), (RED, &serde_json::json!([])));
}

#[test]
fn the_checksums_of_baked_marks_never_change() {
    let spray = "[[spray]]\nfrom = [0, 0, 1]\ntarget = [0, 0, 0]\ninner = 0\nouter = 1\nshots = 1";
    let text = [SHEET, INK, COVER, &splat(0.5), &stroke(0.5), spray].concat();
    let saved = with_host(|host| {
        let mut stage = Stage::new(host.gpu(), Scene::parse(&text)?)?;
        save(host, &mut stage, &Folder::new())
    });
    let lists: Vec<_> = saved.lines().filter(|line| line.starts_with("baked")).collect();
    assert_eq!(lists, [r#"baked = ["0f9e2538", "255eca71"]"#, r#"baked = ["d22f5149"]"#]);
}

#[test]
fn saving_a_stage_that_was_never_advanced_keeps_its_untimed_splats() {
    let folder = Folder::new();
    let saved = with_host(|host| {
        let scene = Scene::parse(&[FRONT, SHEET, INK, &splat(0.5)].concat())?;
        let mut stage = Stage::new(host.gpu(), scene)?;
        save(host, &mut stage, &folder)
    });
    assert_eq!(folder.render(&saved, "").at(0.5, 0.0), RED);
}

#[test]
fn a_stroke_that_is_under_way_at_a_save_finishes_and_counts_once() {
    let line = "[[object.scratch.strokes]]\npoints = [[-0.6, 0, 0], [0.6, 0, 0]]\nradius = 0.2\n\
        time = 1\nduration = 2\n";
    with_host(|host| {
        for (keys, saved_at) in [("", 2.0), ("wipes = 3", 1.0), ("wipes = 4\nrepeat = 2.5", 4.7)] {
            let (folder, text) = (Folder::new(), format!("{SHEET}{COVER}{keys}\n{line}"));
            let mut stage = Stage::new(host.gpu(), Scene::parse(&text)?)?;
            play(host, &mut stage, saved_at)?;
            save(host, &mut stage, &folder)?;
            let mut opened = Stage::new(host.gpu(), Scene::load(folder.path("scene.toml"))?)?;
            for time in [saved_at, saved_at + 0.5, 5.8] {
                opened.edit(opened.scene().clone())?;
                let mut progress = |stage: &mut Stage| {
                    play(host, stage, time).unwrap();
                    stage.stage_objects()[0].object().scratch.unwrap().progress()
                };
                assert_near(progress(&mut opened), progress(&mut stage), 0.01);
            }
        }
        Ok(())
    });
}
