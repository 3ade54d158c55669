//! Animations, and the drag that slices.

use ashfx::scene::schema::Playing;
use egui::{Pos2, pos2};
use glam::Vec3;

use super::rig::Rig;
use crate::studio::history::Direction;
use crate::studio::ui::Tab;

/// The camera of the rig's own scene, which shows 100 points to a unit.
const VIEW: &str = "camera = { eye = [0, 0, 5], target = [0, 0, 0], height = 4 }\n";

fn run(scene: &str, test: impl FnOnce(&mut Rig)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, format!("{VIEW}{scene}")).unwrap();
    Rig::run_file(&path, test);
}

fn fill_window(rig: &mut Rig) {
    rig.size = 400.0;
    rig.key(egui::Key::U);
}

fn shown(point: Vec3) -> Pos2 {
    pos2(200.0 + 100.0 * point.x, 200.0 - 100.0 * point.y)
}

fn area(rig: &mut Rig, object: usize) -> f64 {
    rig.events([]);
    let Rig { session, host, .. } = rig;
    let stage = session.document_mut().unwrap().stage_mut().unwrap();
    crate::driver::flush(host, stage).unwrap();
    stage.ink_score(object).unwrap().area[0]
}

#[test]
fn an_animation_is_chosen_from_a_list_and_the_brush_meets_the_pose() {
    run(
        "time = 0.175\nink = { density = 30 }\n[[object]]\nmesh = 'figure'\nscale = 3\nrotation = [0, 90, 0]\nink = {}",
        |rig| {
            rig.interface.tab = Tab::Object;
            rig.click("None");
            assert!(rig.find("Wave, 1.6 s").is_some());
            rig.click("Run, 0.7 s");
            assert_eq!(rig.document().draft.object[0].animation, Playing::Name("Run".into()));

            fill_window(rig);
            // One foot is out there only as it runs.
            rig.click_at(shown(3.0 * Vec3::new(0.22, -0.29, 0.0)));
            assert!(area(rig, 0) > 0.05);
        },
    );
}

#[test]
fn a_drag_slices_what_it_crosses_and_undo_joins_it_with_all_paint_kept() {
    let scene = "[ink]\ndensity = 40\n[[object]]\nmesh = 'cube'\nscale = 2\nink = {}\n\
        [[object]]\nmesh = 'quad'\nscale = 5\nposition = [0, 0, -2]\nink = {}";
    run(scene, |rig| {
        fill_window(rig);
        [Vec3::ZERO, Vec3::X * 1.6].into_iter().for_each(|point| rig.click_at(shown(point)));
        let painted = [area(rig, 0), area(rig, 1)];
        assert!(painted[0] > 0.1 && painted[1] > 0.1);
        let check = |rig: &mut Rig, count: usize| {
            for (object, before) in painted.into_iter().enumerate() {
                assert!(
                    (area(rig, object) / before - 1.0).abs() < 0.05,
                    "{object} in {count} pieces"
                );
            }
            let stage = rig.document().stage().unwrap();
            assert_eq!([0, 1].map(|object| stage.pieces(object).unwrap().len()), [count, 0]);
        };

        rig.key(egui::Key::U);
        rig.size = 2000.0;
        rig.click("Slice");
        fill_window(rig);
        rig.fingers(&[[Vec3::Y, Vec3::NEG_Y].map(|end| shown(1.5 * end))]);
        check(rig, 2);
        let halves = rig.document().stage().unwrap().pieces(0).unwrap();
        assert!(halves.iter().all(|(half, place)| {
            (half.solid().mass_properties().volume - 0.5).abs() < 1e-3
                && place.w_axis.x.abs() > 0.05
        }));
        rig.fingers(&[[Vec3::X, Vec3::NEG_X].map(|end| shown(1.5 * end))]);
        check(rig, 4);
        for (direction, count) in [(Direction::Undo, 2), (Direction::Undo, 0), (Direction::Redo, 2)]
        {
            rig.undo_or_redo(direction);
            check(rig, count);
        }
    });
}
