//! Scenes and paint that a release saved still open, with the paint where it was.
//!
//! `tests/released/README.md` describes the files. Each scene is drawn from the front and from
//! behind, and compared with the release's own pictures. Only a pixel's hue counts, and only away
//! from borders, so a new atlas, noise, shading or scoring rule passes as long as no paint moves.

use std::path::{Path, PathBuf};

use ashfx::scene::{Scene, Stage};
use image::{Rgb, RgbImage};

use crate::common::with_host;
use crate::run::{Folder, success};

/// How far a border may move, in pixels. An object is about 80 across.
const MARGIN: u32 = 3;

/// What a pixel shows.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Hue {
    /// The background, or the inside of a cover through a scratch.
    Black,
    /// The ink of team 1.
    Red,
    /// Bare surface.
    Green,
    /// The ink of team 2.
    Blue,
}

impl Hue {
    fn of(Rgb([red, green, blue]): Rgb<u8>) -> Self {
        match red.max(green).max(blue) {
            ..32 => Self::Black,
            brightest if brightest == red => Self::Red,
            brightest if brightest == blue => Self::Blue,
            // Half of the light, in sRGB: the middle of a scratch's soft edge.
            32..188 => Self::Black,
            _ => Self::Green,
        }
    }
}

/// The pixels of `stored` that lie well inside an area of one hue, and have another in `drawn`.
fn changed_pixels(stored: &RgbImage, drawn: &RgbImage) -> Vec<(u32, u32, Hue, Hue)> {
    let near = |at: u32, end: u32| at.saturating_sub(MARGIN)..(at + MARGIN + 1).min(end);
    let is_inside = |x, y, hue| {
        let mut rows = near(y, stored.height());
        rows.all(|y| near(x, stored.width()).all(|x| Hue::of(stored[(x, y)]) == hue))
    };
    let pixels = stored.enumerate_pixels();
    let hues = pixels.map(|(x, y, &pixel)| (x, y, Hue::of(pixel), Hue::of(drawn[(x, y)])));
    hues.filter(|&(x, y, was, is)| was != is && is_inside(x, y, was)).collect()
}

fn released(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1.0").join(file)
}

/// Asserts that the scene file at `path` looks as the release drew the scene `name`.
fn assert_paint_is_in_place(name: &str, path: &Path) {
    let folder = Folder::new();
    let frames = [1, 2].map(|frame| format!("{name}-000{frame}.png"));
    let stored = frames.each_ref().map(|frame| image::open(released(frame)).unwrap().into_rgb8());
    let (width, height) = stored[0].dimensions();
    let options = format!("--duration 2 --fps 1 --size {width}x{height} --msaa 1 --validate");
    success(folder.command(&format!("render -o {name}.png --report out.json {options}")).arg(path));
    for (frame, stored) in frames.iter().zip(&stored) {
        let changed = changed_pixels(stored, &folder.picture(frame));
        assert!(
            changed.is_empty(),
            "{frame} from {path:?}: {} pixels changed; the first (x, y, was, is) is {:?}",
            changed.len(),
            changed[0]
        );
    }
    for (object, report) in folder.json("out.json")["objects"].as_object().unwrap() {
        let Some(coverage) = report["ink"]["coverage"].as_array() else { continue };
        let has_scored: Vec<_> = coverage.iter().map(|team| team.as_f64() > Some(0.0)).collect();
        assert_eq!(has_scored, [false, true, true, false], "the teams on `{object}` in {path:?}");
    }
}

/// Checks a scene as the release saved it, and once more after today's code has saved it again.
fn check(name: &str) {
    let (original, folder) = (released(&format!("{name}.toml")), Folder::new());
    assert_paint_is_in_place(name, &original);
    with_host(|host| {
        let mut stage = Stage::new(host.gpu(), Scene::load(&original)?)?;
        assert!(stage.advance(stage.time())?);
        let saving = stage.save(folder.path("again.toml"))?;
        // SAFETY: the host records `cmd`, outside any pass, and submits it.
        host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [&mut stage]) })?;
        host.wait()?;
        assert!(saving.finish()?);
        Ok(())
    });
    assert_paint_is_in_place(name, &folder.path("again.toml"));
}

#[test]
fn ink_in_an_atlas_stays_in_place() {
    check("atlas");
}

#[test]
fn ink_on_vertices_stays_in_place() {
    check("vertex");
}

#[test]
fn paint_saved_under_default_settings_stays_in_place() {
    check("defaults");
}

#[test]
fn scratches_of_every_mapping_stay_in_place() {
    check("scratch");
}

#[test]
fn a_scene_saved_in_play_repeats_nothing_and_plays_on() {
    check("played");
}

#[test]
fn the_comparison_passes_a_nudge_and_finds_paint_that_has_moved() {
    let stored = image::open(released("atlas-0001.png")).unwrap().into_rgb8();
    let moved = |by: u32| {
        let (width, height) = stored.dimensions();
        RgbImage::from_fn(width, height, |x, y| stored[(x.saturating_sub(by), y)])
    };
    assert_eq!(changed_pixels(&stored, &moved(MARGIN)), []);
    assert!(changed_pixels(&stored, &moved(MARGIN + 2)).iter().any(|pixel| pixel.2 == Hue::Blue));
}
