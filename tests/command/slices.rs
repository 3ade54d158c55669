//! Objects that a scene slices.

use ashfx::ink::Splat;
use ashfx::scene::schema::SlicePlane;
use ashfx::scene::{Scene, Stage};
use glam::Vec3;
use serde_json::Value;

use crate::animation::{figure, play};
use crate::common::{assert_near, with_host};
use crate::run::{FRONT, Folder, Rendered, difference};

const CUBE: &str = "[[object]]\nname = 'it'\nmesh = 'cube'\n";

/// The volume and the centroid of each piece, which has to be closed.
fn pieces(rendered: &Rendered) -> Vec<(f32, Vec3)> {
    let piece = |piece: &Value| {
        assert_eq!(piece["closed"], true);
        let centroid = [0, 1, 2].map(|axis| piece["centroid"][axis].as_f64().unwrap() as f32);
        (piece["volume"].as_f64().unwrap() as f32, centroid.into())
    };
    rendered.report["objects"]["it"]["pieces"].as_array().into_iter().flatten().map(piece).collect()
}

#[test]
fn pieces_are_reported_and_drawn_in_the_world_and_move_apart_along_each_normal() {
    let scene = format!(
        "{FRONT}{CUBE}scale = [-1, 0.5, 2]\nrotation = [0, 0, 90]\nposition = [0.1, 0, 0]\n\
         material = 'unlit'\ncolor = '#00ff00'\n[object.slice]\ntime = 2\napart = 0.2\ndrift = 1\n\
         planes = [{{ point = [0, 0.25, 0], normal = [0, 3, 0] }}, {{ point = [0.1, 0, 0], normal = [1, 0, 0] }}]"
    );
    let folder = Folder::new();
    assert!(pieces(&folder.render(&scene, "--time 1.9")).is_empty());
    for (time, apart) in [(2.0, 0.0), (3.0, 0.2)] {
        let rendered = folder.render(&scene, &format!("--time {time}"));
        let expected = [(0.125, 0.375 + apart), (0.375, -0.125 - apart)].map(|(volume, y)| {
            [1.0, -1.0].map(|side| (volume, Vec3::new(0.1 + side * (0.125 + apart), y, 0.0)))
        });
        assert_eq!(pieces(&rendered).len(), 4);
        for ((volume, centroid), expected) in pieces(&rendered).into_iter().zip(expected.concat()) {
            assert_near(volume, expected.0, 1e-4);
            assert!(centroid.distance(expected.1) < 1e-4, "{centroid}, not {}", expected.1);
            assert_eq!(rendered.at(centroid.x, centroid.y), [0, 255, 0]);
        }
        assert_near(rendered.area([0, 255, 0]), 0.5, 0.05);
        assert_eq!(rendered.at(0.1, 0.25) == [0, 255, 0], apart == 0.0);
    }
}

#[test]
fn nothing_jumps_at_the_moment_of_a_slice_or_when_its_pieces_are_saved_and_opened() {
    let splats = "splats = [{ from = [0, 0.1, 0.1], at = [0, 0.1, 1], inner = 0.2, outer = 0.5, color = '#ff0080' }]";
    let dirt = "[object.scratch]\nresolution = 128\ncoats = ['#553311']\nmapping = 'atlas'\n\
        strokes = [{ points = [[-1, -0.1, 2], [1, 0.3, 2]], radius = 0.15, direction = [0, 0, -1] }]";
    let holes = "scratch = { resolution = 128, strokes = [{ points = [[0.3, 0, 2]], radius = 0.15, direction = [0, 0, -1] }] }";
    let folder = Folder::new();
    for object in [
        format!("mesh = 'sphere'\nink = {{ {splats} }}\n{dirt}"),
        format!(
            "mesh = 'gem'\nmaterial = 'crystal'\nink = {{ resolution = 128, {splats} }}\n{holes}"
        ),
        format!("mesh = 'knot'\nink = {{ storage = 'vertex', {splats} }}"),
        format!("mesh = 'figure'\nanimation = 'Run'\nink = {{ {splats} }}"),
    ] {
        let whole = format!(
            "{FRONT}ink = {{ density = 48 }}\n[[object]]\nname = 'it'\nscale = 1.6\nrotation = [20, 30, 0]\n{object}\n"
        );
        let sliced = format!(
            "{whole}[object.slice]\ntime = 0.2\ncap = '#00ff00'\nplanes = [\
             {{ point = [0, 0, 0], normal = [1, 1, 0.3] }}, {{ point = [0, 0.1, 0], normal = [0, 1, 0] }}]"
        );
        let [before, after] = [&whole, &sliced].map(|scene| folder.render(scene, "--time 0.2"));
        assert!(pieces(&after).len() >= 3 && before.number("/it/ink/coverage/0") > 0.01);
        assert!(difference(&before.picture, &after.picture) < 0.002, "{object}");

        let apart = format!("{sliced}\napart = 0.1");
        with_host(|host| {
            let mut stage = Stage::new(host.gpu(), Scene::parse(&apart)?)?;
            play(host, &mut stage, 0.3)?;
            let saving = stage.save(folder.path("saved.toml"))?;
            play(host, &mut stage, 0.3)?;
            saving.finish().map(|is_done| assert!(is_done))
        });
        let opened = folder.render(&folder.text("saved.toml"), "").picture;
        assert!(
            difference(&opened, &folder.render(&apart, "--time 0.3").picture) < 0.001,
            "{object}"
        );
    }
}

#[test]
fn a_runner_is_sliced_as_it_stands_and_its_pieces_run_on() {
    let scene = format!(
        "{FRONT}[[object]]\nname = 'it'\nmesh = 'figure'\nanimation = 'Run'\n\
         slice = {{ time = 0.175, planes = [{{ point = [0, 0, 0.2], normal = [0, 0, 1] }}] }}"
    );
    let folder = Folder::new();
    let [at_once, later] = [0.175, 0.525].map(|time| {
        let (pieces, [_, standing]) =
            (pieces(&folder.render(&scene, &format!("--time {time}"))), figure(time));
        assert_near(
            pieces.iter().map(|it| it.0).sum(),
            standing.solid().mass_properties().volume as f32,
            0.002,
        );
        pieces
    });
    // The foot that was out in front has come off, and half a stride later it is behind.
    let foot = at_once.iter().position(|(_, at)| at.y < -0.2 && at.z > 0.2).unwrap();
    assert!(later[foot].1.z < -0.1, "{later:?}");
}

#[test]
fn ink_outlasts_slice_after_slice_and_saving_and_the_new_faces_take_more() {
    let splat = "splats = [{ at = [0, 0, 0.5], inner = 0.29, outer = 0.31 }]";
    let disc = |radius: f32| std::f32::consts::PI * radius * radius;
    for (level, ink) in [
        ("noise = 0\ndensity = 64", splat.into()),
        ("", format!("noise = 0, resolution = 224, {splat}")),
    ] {
        let (folder, text) = (Folder::new(), format!("[ink]\n{level}\n{CUBE}ink = {{ {ink} }}"));
        with_host(|host| {
            let mut stage = Stage::new(host.gpu(), Scene::parse(&text)?)?;
            play(host, &mut stage, 1.0)?;
            for (number, x) in (1..).zip([0.0, 0.1, -0.1, 0.2, -0.2, 0.3]) {
                let mut scene = stage.scene().clone();
                let slice = scene.object[0].slice.get_or_insert_default();
                slice.planes.push(SlicePlane {
                    point: [x, 0.0, 0.0],
                    normal: [1.0, 0.0, 0.0],
                    time: Some(1.0),
                });
                slice.apart = 1.0;
                stage.edit(scene)?;
                play(host, &mut stage, 1.0)?;
                let score = stage.ink_score(0).unwrap();
                assert_near(score.area[0] as f32, disc(0.3), 0.03);
                assert_near(score.surface as f32, 6.0 + 2.0 * number as f32, 0.02);
            }
            // The last piece has moved 6 along X, and begins at 0.3.
            let center = Vec3::new(6.3, 0.0, 0.0);
            stage.splat(&Splat {
                center,
                inner: 0.14,
                outer: 0.16,
                team: 1,
                ..Splat::default()
            })?;
            let saving = stage.save(folder.path("saved.toml"))?;
            play(host, &mut stage, 1.0)?;
            assert!(saving.finish()?);

            let mut opened = Stage::new(host.gpu(), Scene::load(folder.path("saved.toml"))?)?;
            play(host, &mut opened, 1.0)?;
            for stage in [&stage, &opened] {
                assert_eq!(stage.pieces(0)?.len(), 7);
                let area = stage.ink_score(0).unwrap().area;
                assert_near(area[0] as f32, disc(0.3), 0.04);
                assert_near(area[1] as f32, disc(0.15), 0.06);
            }
            Ok(())
        });
    }
}

#[test]
fn a_hundred_planes_leave_closed_pieces_whose_volumes_add_up() {
    let plane = |k: u32| {
        format!(
            "{{ point = [{}, 0, 0], normal = [1, {}, 0] }},",
            k as f32 / 110.0 - 0.45,
            (k % 7) as f32 / 99.0
        )
    };
    let scene = format!(
        "{FRONT}{CUBE}slice = {{ planes = [{}] }}",
        (0..100).map(plane).collect::<String>()
    );
    let pieces = pieces(&Folder::new().render(&scene, ""));
    assert!(pieces.len() > 100);
    assert_near(pieces.iter().map(|piece| piece.0).sum(), 1.0, 1e-4);
}

#[test]
fn a_bad_slice_is_an_error_that_names_it() {
    let folder = Folder::new();
    let many = "{ point = [0, 0, 0], normal = [1, 0, 0] },".repeat(257);
    for (keys, words) in [
        ("planes = [{ point = [0, 0, 0], normal = [0, 0, 0] }]".into(), "plane 1 has no normal"),
        ("apart = -1".into(), "`apart` is negative"),
        (format!("planes = [{many}]"), "257, past the limit of 256"),
    ] {
        folder.write("scene.toml", format!("{CUBE}[object.slice]\n{keys}"));
        let message = folder.fail("render scene.toml -o out.png");
        assert!(message.contains("object `it`: slice") && message.contains(words), "{message}");
    }
}
