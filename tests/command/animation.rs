//! Animated objects in scenes.

use ashfx::Result;
use ashfx::host::Host;
use ashfx::ink::Splat;
use ashfx::mask::Subject;
use ashfx::mesh::{Geometry, Ray, shapes};
use ashfx::scene::schema::{Mesh, Object, Primitive};
use ashfx::scene::{Scene, Stage};
use glam::{Mat4, Vec3, vec3};
use serde_json::json;

use crate::common::{assert_near, models, with_host};
use crate::gltf::Gltf;
use crate::run::{FRONT, Folder, difference, success};

const RUNNER: &str =
    "[[object]]\nname = 'it'\nmesh = 'figure'\nscale = 1.8\nrotation = [0, 70, 0]\n";
const EXACT: &str = "noise = 0\n";

/// Advances a stage, and waits for its paint.
pub fn play(host: &mut Host, stage: &mut Stage, time: f64) -> Result<()> {
    loop {
        let is_caught_up = stage.advance(time)?;
        // SAFETY: the host records `cmd`, outside any pass, and submits it.
        host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [stage]) })?;
        host.wait()?;
        if is_caught_up {
            return Ok(());
        }
    }
}

/// The figure at rest, and as it runs at a time.
pub fn figure(time: f64) -> [Geometry; 2] {
    let keys = Object { mesh: Mesh::Primitive(Primitive::Figure), ..Object::default() };
    let model = keys.load_model().unwrap();
    let standing = model.animations[0].pose(&model.geometry, time).unwrap().to_geometry().unwrap();
    [model.geometry, standing]
}

#[test]
fn every_effect_draws_a_pose_as_it_draws_a_still_mesh_of_that_shape() {
    let (folder, [_, standing]) = (Folder::new(), figure(0.2));
    let vertex =
        |(p, n): (&Vec3, &Vec3)| format!("v {} {} {}\nvn {} {} {}\n", p.x, p.y, p.z, n.x, n.y, n.z);
    let face = |corners: &[u32; 3]| {
        format!("f {}\n", corners.map(|it| format!("{0}//{0}", it + 1)).join(" "))
    };
    let vertices = standing.positions().iter().zip(standing.normals()).map(vertex);
    folder.write(
        "still.obj",
        vertices.chain(standing.triangles().iter().map(face)).collect::<String>(),
    );
    let world = "[[panel]]\nname = 'frame'\ncorners = [[-0.4, -0.6, 0], [0.4, -0.6, 0], [0.4, 0.6, 0], [-0.4, 0.6, 0]]\n\
        [[object]]\nmesh = 'quad'\nscale = 3\nposition = [0, 0, -1]\n";
    let effects = "color = '#4080ff'\npanel = 'frame'\n\
        cut = { axis = 'z', at = 0.1, invert = true, cap = '#ff0000' }";
    let render =
        |object: &str| folder.render(&format!("{FRONT}{world}{object}{effects}"), "--time 0.2");
    let running = render(&format!("{RUNNER}animation = 'Run'\n")).picture;
    assert!(running.pixels().filter(|it| it[0] > 100 && it[1] < 60).count() > 300, "no cap shows");
    assert!(difference(&running, &render(&RUNNER.replace("figure", "still.obj")).picture) < 0.001);
    assert!(difference(&running, &render(RUNNER).picture) > 0.02);
}

/// Draws two overlapping solids, with some of their nodes mirrored: once by an animation, and once in the file.
#[track_caller]
fn assert_mirrors_as_a_still_file(mirrored: &[usize], scene: &str, keys: &str) {
    let [animated, still] = [true, false].map(|is_animated| {
        let mut file = Gltf::new();
        let material = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
        file.plain(&shapes::uv_sphere(12, 6), |at| at + vec3(0.3, 0.0, 0.4 * at.x), material);
        file.lists["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "translation": [0, 0.4, 0] }]);
        if is_animated {
            file.mirror_in_animation(mirrored);
        } else {
            mirrored
                .iter()
                .for_each(|&node| file.lists["nodes"][node]["scale"] = json!([-1, 1, 1]));
        }
        file.render(scene, &format!("animation = {is_animated}\n{keys}")).picture
    });
    let differing = difference(&animated, &still);
    assert!(differing < 0.002, "{differing} of the picture differs, with {mirrored:?} mirrored");
}

#[test]
fn a_mirrored_node_keeps_its_front_its_outline_and_its_cap() {
    let keys = "outline = { color = '#00ff00' }\n";
    assert_mirrors_as_a_still_file(&[0, 1], "", keys);
    let cut = "cut = { axis = 'z', at = 0.1, invert = true, cap = '#ff0000' }";
    assert_mirrors_as_a_still_file(&[1], "", &format!("{keys}{cut}"));
}

#[test]
fn a_mirrored_node_is_painted_from_the_front_and_sliced_into_sound_pieces() {
    let splat = "[ink]\nnoise = 0\ndensity = 40
splats = [{ at = [0, 0.3, 0.4], inner = 0.3, outer = 0.4, direction = [0, 0, -1] }]\n";
    assert_mirrors_as_a_still_file(&[1], splat, "ink = {}");
    let slice = "slice = { planes = [{ point = [0, 0, 0], normal = [2, 0, 1] }], apart = 0.2 }";
    assert_mirrors_as_a_still_file(&[1], "", slice);
}

#[test]
fn a_mirrored_node_blends_under_ink_and_under_a_cover_with_an_atlas() {
    for paint in ["ink = {}", "scratch = { mapping = 'atlas', resolution = 128 }"] {
        assert_mirrors_as_a_still_file(&[1], "", &format!("opacity = 0.5\n{paint}"));
    }
}

#[test]
fn a_crystal_in_a_mirrored_pose_is_the_mirror_image_of_itself() {
    let mut file = Gltf::new();
    file.plain(&shapes::uv_sphere(12, 6), |at| at + vec3(0.0, 0.0, 0.4 * at.x), json!({}));
    file.lists["nodes"] = json!([{ "mesh": 0 }]);
    file.mirror_in_animation(&[0]);
    for scale in ["[1.8, 1.8, 1.8]", "[-1.8, 1.8, 1.8]"] {
        let [mirrored, at_rest] = [true, false].map(|is_animated| {
            let keys = format!("animation = {is_animated}\nmaterial = 'crystal'\nscale = {scale}");
            file.render("light = { direction = [0, -1, -1] }\n", &keys).picture
        });
        assert!(difference(&mirrored, &at_rest) > 0.05, "the stone is symmetric");
        let differing = difference(&mirrored, &image::imageops::flip_horizontal(&at_rest));
        assert!(differing < 0.005, "{differing} of the picture differs, at a scale of {scale}");
    }
}

#[test]
fn a_level_splat_paints_what_it_covers_at_its_time_and_the_paint_stays_there() {
    let ([at_rest, standing], center, radius) = (figure(0.175), Vec3::new(0.0, -0.3, 0.15), 0.14);
    let mut expected = 0.0;
    for &triangle in at_rest.triangles() {
        let ([a, b, c], posed) = (at_rest.corners(triangle), standing.corners(triangle));
        let is_covered = (posed.iter().sum::<Vec3>() / 3.0).distance(center) < radius;
        expected += f32::from(is_covered) * 0.5 * (b - a).cross(c - a).length();
    }
    let scene = format!(
        "[ink]\n{EXACT}density = 140\nsplats = [{{ at = {center}, inner = {}, outer = {}, time = 0.175 }}]\n\
         [[object]]\nmesh = 'figure'\nanimation = 0\nink = {{}}",
        radius - 0.01,
        radius + 0.01
    );
    with_host(|host| {
        let mut stage = Stage::new(host.gpu(), Scene::parse(&scene)?)?;
        for time in [0.5, 0.9] {
            play(host, &mut stage, time)?;
            assert_near(stage.level().unwrap().score().area[0] as f32, expected, 0.04);
        }
        Ok(())
    });
}

#[test]
fn picks_shots_and_splats_by_hand_meet_a_limb_where_it_is() {
    let [at_rest, standing] = figure(0.175);
    // At that time one foot is out in front, where the figure at rest has nothing.
    let ray = Ray { origin: Vec3::new(-3.0, -0.29, 0.22), direction: Vec3::X };
    let hit = standing.pick(Mat4::IDENTITY, ray).unwrap();
    assert!(at_rest.pick(Mat4::IDENTITY, ray).is_none());
    for ink in ["{}", "{ resolution = 256 }", "{ storage = 'vertex' }"] {
        let scene = format!(
            "ink = {{ density = 100 }}\n[[object]]\nmesh = 'figure'\nanimation = 'Run'\nink = {ink}\n\
             [[spray]]\nfrom = {}\ntarget = {}\nspread = 0\ninner = 0.04\nouter = 0.06\nshots = 0\nrate = {}",
            ray.origin,
            hit.point,
            1.0 / 0.175
        );
        with_host(|host| {
            let mut stage = Stage::new(host.gpu(), Scene::parse(&scene)?)?;
            play(host, &mut stage, 0.3)?;
            assert!(stage.ink_score(0).unwrap().area[0] > 0.002, "{ink}");
            play(host, &mut stage, 0.175)?;
            let picked = stage.pick(ray)?.unwrap();
            assert!(picked.subject == Subject::Item(0) && picked.point.distance(hit.point) < 1e-4);
            stage.splat(&Splat {
                center: hit.point,
                inner: 0.04,
                outer: 0.06,
                team: 1,
                ..Splat::default()
            })?;
            play(host, &mut stage, 0.2)?;
            let [shot, by_hand, ..] = stage.ink_score(0).unwrap().area;
            assert!(by_hand > 0.002 && shot < 0.3 * by_hand, "{ink}: {shot}, {by_hand}");
            Ok(())
        });
    }
}

#[test]
fn an_animation_that_the_mesh_lacks_is_an_error_that_lists_those_it_has() {
    let folder = Folder::new();
    folder.write("scene.toml", format!("{RUNNER}animation = 'Fly'"));
    let message = folder.fail("render scene.toml -o out.png");
    assert!(
        message.contains("object `it`") && message.contains("0 \"Run\", 1 \"Wave\""),
        "{message}"
    );
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn a_model_on_the_command_line_plays_its_first_animation() {
    let folder = Folder::new();
    folder.write("scene.toml", format!("{FRONT}{RUNNER}"));
    let [start, later] = [0.0, 1.0].map(|time| {
        let arguments =
            format!("render scene.toml -o out.png --size 128x128 --time {time} --model");
        success(folder.command(&arguments).arg(models().join("Fox.glb")));
        folder.picture("out.png")
    });
    assert!(difference(&start, &later) > 0.002);
}
