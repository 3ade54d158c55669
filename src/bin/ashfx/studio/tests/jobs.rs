//! Ordinary jobs, done in the window alone.

use std::path::Path;

use ashfx::scene::Scene;
use egui::{Event, Key, Modifiers, pos2};
use glam::Vec3;
use image::{Rgb, RgbImage};

use super::rig::Rig;
use crate::source::BUILT_IN;
use crate::studio::copy::{Effect, Format};
use crate::studio::history::{Direction, Layer};
use crate::studio::picture::Export;
use crate::studio::ui::Tab;

/// Runs `test` on a scene file in a folder of its own.
fn with_scene(text: &str, test: impl FnOnce(&mut Rig, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, text).unwrap();
    Rig::run_file(&path, |rig| test(rig, folder.path()));
}

fn labels(rig: &mut Rig) -> Vec<String> {
    rig.document().draft.object.iter().enumerate().map(|(at, object)| object.label(at)).collect()
}

fn enter_path(rig: &mut Rig, path: &Path) {
    rig.events([]);
    rig.events([Event::Text(path.display().to_string())]);
    rig.key(Key::Enter);
    rig.events([]);
}

#[test]
fn deleting_and_duplicating_leave_each_objects_paint_on_it() {
    for ink in ["{}", "{ resolution = 64 }"] {
        let quad = |x: i32| format!("{{ mesh = 'quad', position = [{x}, 0, 0], ink = {ink} }}");
        let scene = format!("ink.density = 40\nobject = [{}, {}, {}]", quad(-2), quad(0), quad(2));
        with_scene(&scene, |rig, _| {
            let splat = ashfx::ink::Splat { inner: 0.2, outer: 0.4, ..Default::default() };
            let stage = rig.document().paint(1, Layer::Ink).unwrap().unwrap();
            stage.splat_object(1, &splat).unwrap();
            let painted = |rig: &mut Rig| -> Vec<bool> {
                (0..2).for_each(|_| rig.events([]));
                let stage = rig.document().stage().unwrap();
                let has_ink = |object| stage.ink_score(object).unwrap().area[0] > 0.05;
                (0..stage.stage_objects().len()).map(has_ink).collect()
            };
            assert_eq!(painted(rig), [false, true, false]);

            rig.click("Delete");
            assert_eq!(labels(rig), ["object2", "object3"]);
            assert_eq!(painted(rig), [true, false]);
            rig.click("Duplicate");
            assert_eq!(labels(rig), ["object2", "object3", "object2 2"]);
            assert_eq!(painted(rig), [true, false, false]);
            rig.document().selected = 0;
            rig.key(Key::Delete);
            assert_eq!(painted(rig), [false, false]);
            (0..3).for_each(|_| rig.undo_or_redo(Direction::Undo));
            assert_eq!(painted(rig), [false, true, false]);
        });
    }
}

#[test]
fn a_hidden_object_keeps_its_scratches_and_a_click_only_selects_a_cover() {
    Rig::run(|rig| {
        rig.click_at(pos2(200.0, 200.0));
        assert!(!rig.document().is_modified());
        rig.fingers(&[[pos2(150.0, 200.0), pos2(250.0, 200.0)]]);
        let rubbed = rig.progress();
        rig.key(Key::V);
        assert_eq!(rig.document().stage().unwrap().objects().count(), 0);
        rig.key(Key::V);
        assert_eq!(rig.document().stage().unwrap().objects().count(), 1);
        assert!(rubbed > 0.1 && rig.progress() == rubbed);
    });
}

#[test]
fn a_panel_is_duplicated_with_its_content_and_deleted_without() {
    let scene = "panel = [{ name = 'a', corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0]] }]\n\
                 object = [{ mesh = 'cube', panel = 'a' }]";
    with_scene(scene, |rig, _| {
        rig.interface.tab = Tab::Scene;
        let panels = |rig: &mut Rig| -> Vec<_> {
            rig.document().stage().unwrap().objects().map(|object| object.panel).collect()
        };
        rig.click("Duplicate");
        assert_eq!(panels(rig), [Some(0), Some(1)]);
        assert_eq!(rig.document().draft.object[1].position, [1.1, 0.0, 0.0]);
        rig.click("Hide");
        assert_eq!(panels(rig), [Some(0)]);
        rig.click("Delete");
        assert_eq!(panels(rig), [Some(0), None]);
    });
}

#[test]
fn framing_fills_the_view_with_the_selected_object() {
    for camera in ["fov = 30", "height = 500"] {
        let far = "{ mesh = 'cube', scale = 0.5, position = [40, 9, -3] }";
        with_scene(&format!("camera.{camera}\nobject = [{far}]"), |rig, _| {
            rig.click("Frame");
            let bounds = rig.document().bounds;
            let view = rig.document().camera().view(rig.session.picture.extent(), bounds).unwrap();
            let corners = bounds.corners().map(|it| view.clip_from_world().project_point3(it));
            let reach = corners.map(Vec3::abs).into_iter().fold(Vec3::ZERO, Vec3::max).truncate();
            assert!((0.5..1.0).contains(&reach.max_element()), "{reach}");
        });
    }
}

#[test]
fn a_picture_that_is_picked_for_a_card_shows_as_it_is_and_can_be_exported() {
    let scene = "camera.height = 2\n[[object]]\nmesh = 'quad'\nmaterial = 'unlit'\ncolor = '#808080'\n\
                 scratch.strokes = [{ points = [[0, 0, 0]], radius = 0.2 }]";
    with_scene(scene, |rig, folder| {
        let (own, out) = (folder.join("own.png"), folder.join("out.png"));
        RgbImage::from_pixel(4, 4, Rgb([10, 200, 90])).save(&own).unwrap();
        rig.click("Browse");
        enter_path(rig, &own);
        assert!(rig.document().draft.object[0].crop_texture);

        rig.chord(Modifiers::COMMAND, Key::E);
        rig.click("Transparent background");
        enter_path(rig, &out);
        let picture = image::open(&out).unwrap().into_rgba8();
        let middle = picture[(picture.width() / 2, picture.height() / 2)];
        assert_eq!((middle.0, picture[(0, 0)].0), ([10, 200, 90, 255], [0; 4]));

        let export =
            |path: &Path| Export { path: path.into(), size: [37, 3000], is_transparent: false };
        for path in [&out, &own] {
            rig.session.export = Some(export(path));
            rig.events([]);
        }
        assert_eq!(image::image_dimensions(&out).unwrap(), (37, 3000));
        assert_eq!(image::image_dimensions(&own).unwrap(), (4, 4), "an input was replaced");
    });
}

#[test]
fn an_effects_table_pastes_into_another_scene() {
    with_scene(
        "object = [{ mesh = 'gem', material = 'crystal', crystal.facets = 5 }]",
        |rig, _| {
            for (choice, text) in [
                ("As Rust", "Crystal { facets: 5, ..Crystal::default() }"),
                ("As a scene table", "[object.crystal]\nfacets = 5\n"),
            ] {
                rig.click("Copy");
                rig.click(choice);
                assert_eq!(rig.clipboard, text);
            }

            rig.session.open(BUILT_IN[5].0.into());
            rig.events([]);
            let document = rig.document();
            let (stage, main) = (document.stage().unwrap(), document.selected);
            let tables = Effect::ALL.map(|effect| effect.text(stage, main, Format::Table).unwrap());
            let pasted =
                Scene::parse(&format!("[[object]]\nmesh = 'cube'\n{}", tables.concat())).unwrap();
            let (new, old) = (&pasted.object[0], &stage.scene().object[main]);
            assert!(stage.scene().panel.contains(&pasted.panel[0]));
            assert_eq!((&new.cut, new.crystal), (&old.cut, old.crystal));
            let wipes =
                [new, old].map(|it| it.scratch.as_ref().map(|it| (it.mapping, it.resolution)));
            assert_eq!(wipes[0], wipes[1]);
        },
    );
}
