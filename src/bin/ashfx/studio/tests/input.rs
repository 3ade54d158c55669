//! Fingers, dropped files and the side panel.

use egui::{Event, pos2};
use glam::Vec3;

use super::rig::Rig;
use crate::source::BUILT_IN;
use crate::studio::history::Direction;
use crate::studio::notices::Kind;
use crate::studio::ui::Tab;

#[test]
fn two_fingers_rub_two_lines_that_are_undone_as_one() {
    Rig::run(|rig| {
        rig.fingers(&[140.0, 260.0].map(|x| [pos2(x, 150.0), pos2(x, 250.0)]));
        let line = std::f32::consts::PI * 0.26 * 0.26 + 0.52;
        assert!((rig.progress() / (2.0 * line / 4.0) - 1.0).abs() < 0.03, "{}", rig.progress());
        rig.undo_or_redo(Direction::Undo);
        assert_eq!(rig.progress(), 0.0);
    });
}

#[test]
fn two_strokes_in_one_slow_frame_are_undone_one_by_one() {
    Rig::run(|rig| {
        let stroke = |x| {
            let (button, modifiers) = (egui::PointerButton::Primary, Default::default());
            let [from, to] = [190.0, 210.0].map(|y| pos2(x, y));
            [
                Event::PointerButton { pos: from, button, pressed: true, modifiers },
                Event::PointerMoved(to),
                Event::PointerButton { pos: to, button, pressed: false, modifiers },
            ]
        };
        rig.events([stroke(140.0), stroke(260.0)].concat());
        let both = rig.progress();
        rig.undo_or_redo(Direction::Undo);
        assert!(both > 0.0 && (rig.progress() / both - 0.5).abs() < 0.01, "{}", rig.progress());
    });
}

#[test]
fn two_fingers_on_the_background_zoom_without_turning() {
    Rig::run(|rig| {
        rig.fingers(&[
            [pos2(150.0, 50.0), pos2(100.0, 50.0)],
            [pos2(250.0, 50.0), pos2(300.0, 50.0)],
        ]);
        let camera = rig.document().camera();
        assert!((camera.height.unwrap() - 2.0).abs() < 1e-4, "{camera:?}");
        assert!(
            (Vec3::from(camera.eye) - Vec3::from(camera.target)).abs_diff_eq(5.0 * Vec3::Z, 1e-5)
        );
    });
}

#[test]
fn scratches_outlive_a_new_cover_or_come_back_with_undo() {
    Rig::run(|rig| {
        rig.fingers(&[[pos2(150.0, 200.0), pos2(250.0, 200.0)]]);
        let rubbed = rig.progress();
        assert!(rubbed > 0.1);
        rig.document().draft.object[0].scratch.as_mut().unwrap().wipes = 3;
        rig.events([]);
        assert_eq!(rig.progress(), rubbed);

        rig.document().draft.object[0].scratch.as_mut().unwrap().resolution = 128;
        rig.events([]);
        assert!((rig.progress() - rubbed).abs() < 0.01 * rubbed);
        rig.undo_or_redo(Direction::Undo);

        rig.document().draft.object[0].scratch.as_mut().unwrap().mapping =
            ashfx::scene::schema::Mapping::Atlas;
        rig.events([]);
        assert_eq!(rig.progress(), 0.0);
        assert!(rig.session.notices.0.as_ref().is_some_and(|notice| notice.text.contains("Undo")));
        rig.undo_or_redo(Direction::Undo);
        assert_eq!(rig.progress(), rubbed);

        rig.document().draft.object[0].scratch = None;
        rig.events([]);
        rig.undo_or_redo(Direction::Undo);
        assert_eq!(rig.progress(), rubbed);
    });
}

#[test]
fn a_dropped_model_follows_through_the_scenes_and_a_bad_file_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    Rig::run(|rig| {
        let before = rig.document().draft.clone();
        for name in ["bad.glb", "bad.toml", "notes.txt"] {
            rig.drop_file(file(name, "neither"));
            let notice = rig.session.notices.0.take().unwrap();
            assert!(notice.kind == Kind::Error && notice.text.contains(name), "{}", notice.text);
            assert!(
                rig.document().draft == before
                    && rig.document().history.next(Direction::Undo).is_none()
            );
        }

        let triangles = |rig: &mut Rig| {
            let stage = rig.document().stage().unwrap();
            stage.stage_objects()[stage.scene().main_object().unwrap()]
                .model()
                .geometry
                .triangles()
                .len()
        };
        rig.drop_file(file("ONE.OBJ", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
        assert_eq!(triangles(rig), 1);
        rig.key(egui::Key::Num3);
        assert_eq!((rig.session.title().as_str(), triangles(rig)), ("cut - ashfx", 1));
        rig.key(egui::Key::R);
        assert_eq!(triangles(rig), 1);
        rig.session.forget_model();
        rig.events([]);
        assert!(triangles(rig) > 100);
    });
}

#[test]
fn looking_at_the_controls_changes_no_key() {
    Rig::run(|rig| {
        rig.size = 2000.0;
        rig.key(egui::Key::U);
        for (name, _) in BUILT_IN {
            rig.session.open(name.into());
            rig.events([]);
            let opened = rig.document().draft.clone();
            for tab in [Tab::Effects, Tab::Object, Tab::Scene, Tab::Display] {
                for selected in 0..opened.object.len() {
                    (rig.interface.tab, rig.document().selected) = (tab, selected);
                    rig.events([]);
                    assert!(rig.document().draft == opened, "{name}, {tab:?}, object {selected}");
                }
            }
        }
    });
}
