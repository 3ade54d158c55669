//! Nothing is lost without the user's word.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ashfx::scene::Scene;
use ashfx::scene::schema::{Camera, Color};
use egui::{Event, Key, Modifiers, pos2};
use glam::Vec3;

use super::rig::{IS_LOST, Rig};
use crate::studio::history::Direction;
use crate::studio::rescue;

/// One object with both kinds of paint, in the middle of the view.
const SCENE: &str = "\
# Mine.
orbit = { speed = 10 }

[[object]]
mesh = 'quad'
scale = 2
ink = { resolution = 64 }
scratch = { resolution = 64, mapping = 'atlas' }
";
const CONFLICT: &str = "The file has changed";
const QUITTING: &str = "Save before quitting?";

/// Runs `test` on [`SCENE`], which lies in a file of its own folder.
fn with_file(test: impl FnOnce(&mut Rig, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mine.toml");
    fs::write(&file, SCENE).unwrap();
    Rig::run_file(&file, |rig| test(rig, &file));
}

impl Rig {
    /// Sprays and rubs, and returns the scores.
    fn paint(&mut self) -> [f32; 2] {
        for tool in ["Spray", "Rub"] {
            self.click(tool);
            self.fingers(&[[pos2(800.0, 900.0), pos2(900.0, 1100.0)]]);
        }
        let scores = self.scores();
        assert!(scores.iter().all(|&score| score > 0.0), "{scores:?}");
        scores
    }

    /// Team 0's coverage and the cover's progress, or -1 for what is switched off.
    fn scores(&mut self) -> [f32; 2] {
        self.events([]);
        let object = self.document().stage().unwrap().stage_objects()[0].object();
        let scores =
            [object.ink.map(|ink| ink.coverage()[0]), object.scratch.map(|it| it.progress())];
        scores.map(|score| score.unwrap_or(-1.0))
    }

    fn orbit(&mut self) -> Camera {
        self.click("Orbit");
        self.fingers(&[[pos2(100.0, 300.0), pos2(150.0, 340.0)]]);
        self.document().camera()
    }

    fn pass(&mut self, seconds: f64) {
        self.document().time += seconds;
        self.events([]);
    }

    fn save(&mut self) {
        self.chord(Modifiers::COMMAND, Key::S);
        self.events([]);
    }

    /// Replaces the text of the field that has the focus, one key at a time.
    fn type_over(&mut self, text: &str) {
        self.chord(Modifiers::COMMAND, Key::A);
        text.chars().for_each(|letter| self.events([Event::Text(letter.into())]));
    }

    fn shows(&mut self, text: &str) -> bool {
        self.find(text).is_some()
    }

    /// Changes the file as another program would, and waits until the studio has asked or followed.
    fn edit_outside(&mut self, file: &Path, from: &str, to: &str) {
        fs::write(file, fs::read_to_string(file).unwrap().replace(from, to)).unwrap();
        // A change counts once two looks, a fifth of a second apart, have seen the same.
        for _ in 0..2 {
            std::thread::sleep(Duration::from_millis(210));
            self.events([]);
        }
    }

    fn rescue(&mut self, folder: &Path) -> Vec<PathBuf> {
        self.session.rescue(&mut self.host, folder).unwrap();
        rescue::take_unannounced(folder)
    }
}

#[track_caller]
fn assert_same_view(a: Camera, b: Camera) {
    assert!(
        Vec3::from(a.eye).abs_diff_eq(b.eye.into(), 1e-3) && a.target == b.target,
        "{a:?} {b:?}"
    );
}

#[test]
fn ctrl_s_saves_an_opened_file_with_its_comments_camera_and_orbit() {
    with_file(|rig, file| {
        rig.pass(3.0);
        let painted = rig.paint();
        rig.pass(2.0);
        assert!(rig.shows("mine.toml*"));
        rig.save();
        assert!(rig.shows("mine.toml") && fs::read_to_string(file).unwrap().contains("# Mine."));
        let saved = Scene::load(file).unwrap();
        assert_eq!((saved.camera, saved.orbit.speed), (Camera::default(), 10.0));

        Rig::run_file(file, |again| {
            assert_eq!(again.scores(), painted);
            again.paint();
            again.save();
            assert!(again.shows("mine.toml"), "its own paint is replaced with no question");
        });
    });
}

#[test]
fn a_saved_view_opens_as_it_was_framed_and_orbits_on() {
    with_file(|rig, file| {
        let framed = rig.orbit();
        rig.pass(4.0);
        rig.save();
        let saved = Scene::load(file).unwrap();
        assert_eq!(saved.orbit.speed, 10.0);
        assert_same_view(saved.camera.orbited(&saved.orbit, saved.time), framed);
    });
}

#[test]
fn typing_a_turn_speed_or_changing_the_lens_keeps_the_framing() {
    with_file(|rig, _| {
        rig.pass(4.0);
        let framed = rig.orbit();
        rig.click("Scene");
        let lens = rig.find("Orthographic").unwrap();
        rig.click_at(pos2(1786.0, lens.y));
        assert!(rig.document().camera().height.is_some());
        assert_same_view(rig.document().camera(), framed);

        let speed = rig.find("Turn a second").unwrap();
        rig.click_at(pos2(1950.0, speed.y));
        rig.type_over("25");
        rig.save();
        assert_eq!(rig.document().draft.orbit.speed, 25.0);
        assert_same_view(rig.document().camera(), framed);
        let orbit = rig.document().draft.orbit;
        rig.pass(1.0);
        assert_same_view(rig.document().camera(), framed.orbited(&orbit, 1.0));
    });
}

#[test]
fn ctrl_s_in_a_field_saves_what_has_been_typed() {
    with_file(|rig, file| {
        let card = file.with_file_name("card.png");
        image::RgbImage::new(1, 1).save(&card).unwrap();
        rig.click("path of an image");
        rig.type_over(card.to_str().unwrap());
        rig.save();
        assert!(fs::read_to_string(file).unwrap().contains("noise_texture = \"card.png\""));
    });
}

#[test]
fn a_team_color_is_saved_and_undone() {
    with_file(|rig, file| {
        let row = rig.find("Team 0 color").unwrap();
        rig.click_at(pos2(1800.0, row.y));
        rig.click("136");
        rig.type_over("7");
        rig.key(Key::Escape);
        let chosen = rig.document().draft.team_colors.clone();
        assert_eq!((chosen.len(), chosen[0]), (4, Color([255, 46, 7])));
        rig.save();
        assert_eq!(Scene::load(file).unwrap().team_colors, chosen);
        rig.undo_or_redo(Direction::Undo);
        assert_eq!(rig.document().draft.team_colors, []);
    });
}

#[test]
fn an_effect_that_is_switched_off_and_on_has_its_keys_and_its_paint() {
    with_file(|rig, _| {
        let [ink, scratch] = rig.paint();
        let object = &mut rig.document().draft.object[0];
        object.ink.as_mut().unwrap().roughness = 0.9;
        object.scratch.as_mut().unwrap().wipes = 2;
        let tuned = object.clone();
        // The bar above has tabs of the same names, which are drawn earlier.
        for (switch, scores) in [
            ("Ink", [-1.0, scratch]),
            ("Scratch", [-1.0, -1.0]),
            ("Ink", [ink, -1.0]),
            ("Scratch", [ink, scratch]),
        ] {
            rig.click(switch);
            assert_eq!(rig.scores(), scores, "{switch}");
        }
        assert_eq!(rig.document().draft.object[0], tuned);
    });
}

#[test]
fn an_outside_edit_asks_before_it_drops_a_changed_key() {
    with_file(|rig, file| {
        rig.document().draft.background = Color::WHITE;
        rig.edit_outside(file, "# Mine.", "# Ours.");
        assert!(!rig.shows(CONFLICT), "a comment costs nothing");
        rig.edit_outside(file, "scale = 2", "scale = 3");
        rig.click("Keep mine");
        assert_eq!(rig.document().draft.background, Color::WHITE);

        rig.save();
        assert!(rig.shows("Replace it?"), "their edit is not lost either");
        rig.click("Cancel");
        rig.edit_outside(file, "scale = 3", "scale = 4.0");
        rig.click("Reload");
        assert_eq!(rig.document().draft, Scene::load(file).unwrap());
        assert!(rig.shows("mine.toml") && !rig.shows(CONFLICT));
        rig.undo_or_redo(Direction::Undo);
        assert_eq!(rig.document().draft.background, Color::WHITE);
    });
}

#[test]
fn an_outside_edit_asks_only_if_it_would_drop_paint() {
    with_file(|rig, file| {
        let painted = rig.paint();
        rig.edit_outside(file, "speed = 10", "speed = 200");
        assert_eq!(rig.document().draft.orbit.speed, 200.0);
        assert!(rig.shows("mine.toml*") && !rig.shows(CONFLICT));
        let splat = "ink = { splats = [{ at = [0, 0, 0], inner = 0, outer = 1 }],";
        for (from, to) in
            [("= 64 }", "= 128 }"), ("= 128 }", "= 64 }\nname = 'a'"), ("ink = {", splat)]
        {
            rig.edit_outside(file, from, to);
            assert!(rig.shows(CONFLICT), "{to}");
            rig.key(Key::Escape);
            assert_eq!(rig.scores(), painted);
        }
    });
}

#[test]
fn paint_that_another_studio_saves_in_the_same_file_is_followed() {
    with_file(|rig, file| {
        rig.save();
        let mut painted = [0.0; 2];
        Rig::run_file(file, |other| {
            painted = other.paint();
            other.save();
        });
        rig.edit_outside(file, "# Mine.", "# Ours.");
        assert_eq!(rig.scores(), painted);
    });
}

#[test]
fn opening_a_file_again_or_trying_a_model_elsewhere_drops_nothing() {
    with_file(|rig, file| {
        let painted = rig.paint();
        rig.drop_file(file.into());
        assert_eq!(rig.scores(), painted);

        let model = file.with_file_name("one.obj");
        fs::write(&model, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
        rig.key(Key::Num3);
        let own = rig.document().draft.object.clone();
        rig.document().draft.background = Color::WHITE;
        rig.drop_file(model);
        rig.session.forget_model();
        assert!(rig.shows("Cut*"));
        let draft = &rig.document().draft;
        assert_eq!((draft.background, &draft.object), (Color::WHITE, &own));
    });
}

#[test]
fn quitting_asks_about_each_unsaved_scene() {
    with_file(|rig, file| {
        rig.paint();
        rig.key(Key::Num3);
        rig.document().draft.background = Color::WHITE;
        rig.chord(Modifiers::COMMAND, Key::Q);
        assert!(rig.shows("mine.toml has changes that are not saved."));
        rig.click("Discard");
        rig.click("Cancel");
        assert!(!rig.session.is_closing && !rig.shows(QUITTING));

        // The discarding was called off with the rest.
        rig.chord(Modifiers::COMMAND, Key::Q);
        rig.click("Save");
        assert!(rig.shows("cut has changes that are not saved.") && !rig.session.is_closing);
        assert!(file.with_extension("1.ink").exists());
        rig.click("Discard");
        assert!(!rig.shows(QUITTING) && rig.session.is_closing);
        assert_eq!(rig.rescue(file.parent().unwrap()), [""; 0].map(PathBuf::from));
    });
}

#[test]
fn a_save_that_fails_does_not_let_the_studio_quit() {
    with_file(|rig, file| {
        rig.paint();
        fs::remove_dir_all(file.parent().unwrap()).unwrap();
        rig.chord(Modifiers::COMMAND, Key::Q);
        rig.click("Save");
        assert!(rig.shows(QUITTING) && !rig.session.is_closing);
    });
}

#[test]
fn after_a_lost_device_the_rescue_has_the_keys_and_the_paint_of_the_last_save() {
    with_file(|rig, file| {
        let saved = rig.paint();
        rig.save();
        rig.fingers(&[[pos2(700.0, 900.0), pos2(700.0, 1100.0)]]);
        rig.document().draft.object[0].color = Some(Color([1, 2, 3]));
        IS_LOST.set(true);
        let copies = rig.rescue(file.parent().unwrap());
        IS_LOST.set(false);
        Rig::run_file(&copies[0], |rescued| {
            assert_eq!(rescued.document().draft.object[0].color, Some(Color([1, 2, 3])));
            assert_eq!(rescued.scores(), saved);
        });
    });
}
