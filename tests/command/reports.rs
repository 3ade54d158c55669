//! The report of `ashfx render`.

use std::f32::consts::PI;

use ashfx::scratch::MAX_WAITING_MARKS;
use serde_json::json;

use crate::common::{assert_near, models};
use crate::run::{FRONT, Folder, success};

const QUAD: &str = "[[object]]\nname = 'it'\nmesh = 'quad'\n";

#[test]
fn the_report_names_the_device_and_counts_each_object() {
    let scene = format!(
        "{QUAD}detail = 3\ncut = {{ axis = 'x', cap = '#ffffff' }}\n[[object]]\nmesh = 'cube'"
    );
    let report = Folder::new().render(&scene, "").report;
    assert!(Folder::new().succeed("devices").contains(report["device"].as_str().unwrap()));
    let objects = json!({ "it": { "triangles": 18, "closed": false }, "object2": { "triangles": 12, "closed": true } });
    assert_eq!(report["objects"], objects);
    assert!(report["warnings"][0].as_str().unwrap().contains("`it`: the mesh is not closed"));
}

#[test]
fn a_key_that_has_no_effect_is_a_warning() {
    for (keys, words) in [
        ("detail = 9", "takes no `detail`"),
        ("anchor = 'base'", "`anchor` needs `fit`"),
        ("cut = { sphere.radius = 1, at = 2 }", "`at` needs `axis`"),
        ("scratch = { mapping = 'uv', projector = {} }", "`projector` needs"),
    ] {
        let report = Folder::new().render(&format!("[[object]]\nmesh = 'cube'\n{keys}"), "").report;
        assert!(report["warnings"][0].as_str().unwrap().contains(words), "{report}");
    }
    let empty = Folder::new().render("", "").report;
    assert_eq!(empty["warnings"], json!(["the scene has no objects and no panels"]));
}

#[test]
fn coverage_is_by_team_and_by_true_area() {
    let splats = "noise = 0\nsplats = [{ at = [0, 0, 0], inner = 0.05, outer = 0.15, team = 2 }]";
    for (keys, storage, share) in
        [("", "atlas", 0.01), ("scale = [4, 1, 1]", "uv", 0.0025), ("detail = 300", "vertex", 0.01)]
    {
        let inked = Folder::new()
            .render(&format!("{QUAD}{keys}\n[object.ink]\nstorage = '{storage}'\n{splats}"), "");
        assert_near(inked.number("/it/ink/coverage/2"), PI * share, 0.01);
        assert_eq!(inked.number("/it/ink/coverage/0"), 0.0);
    }
}

#[test]
fn timed_splats_land_fade_and_repeat() {
    let scene = format!(
        "{QUAD}[object.ink]\nresolution = 256\nnoise = 0\nfade = 0.25\nrepeat = 10\n\
         splats = [{{ at = [0, 0, 0], inner = 0, outer = 0.4, time = 1 }}]"
    );
    let folder = Folder::new();
    for (time, radius) in [(0.5, 0.0), (1.0, 0.2), (2.0, 0.1), (9.0, 0.0), (32.0, 0.1)] {
        let coverage =
            folder.render(&scene, &format!("--time {time}")).number("/it/ink/coverage/0");
        assert_near(coverage, PI * radius * radius, 0.04);
    }
}

#[test]
fn more_splats_than_one_frame_takes_all_land() {
    let splat = |i: u32| {
        let [x, y] = [i % 70, i / 70].map(|cell| (cell as f32 + 0.5) / 70.0 - 0.5);
        format!("{{ at = [{x}, {y}, 0], inner = 0.011, outer = 0.012 }},")
    };
    let splats: String = (0..4900).map(splat).collect();
    let inked = Folder::new()
        .render(&format!("{QUAD}[object.ink]\nresolution = 256\nsplats = [{splats}]"), "");
    assert_eq!(inked.number("/it/ink/coverage/0"), 1.0);
}

#[test]
fn a_spray_paints_the_first_object_in_its_way() {
    let ink = "ink = { resolution = 256, noise = 0 }";
    let scene = format!(
        "{QUAD}{ink}\n[[object]]\nmesh = 'quad'\nposition = [0, 0, -1]\n{ink}\n\
         [[spray]]\nfrom = [0, 0, 2]\ntarget = [0, 0, 0]\nspread = 8\ninner = 0.02\nouter = 0.02\nteam = 1\nrate = 2000"
    );
    let folder = Folder::new();
    assert_eq!(folder.render(&scene, "").number("/it/ink/coverage/1"), 0.0);
    let sprayed = folder.render(&scene, "--time 2");
    assert_near(
        sprayed.number("/it/ink/coverage/1"),
        PI * (2.0 * 8f32.to_radians().tan() + 0.013).powi(2),
        0.03,
    );
    assert_eq!(sprayed.number("/object2/ink/coverage/1"), 0.0);
}

#[test]
fn progress_follows_strokes_under_every_mapping() {
    let folder = Folder::new();
    let whole = 0.6 * 0.2 + PI * 0.01;
    let scene = |keys: &str, stroke: &str| {
        format!(
            "{FRONT}{QUAD}material = 'unlit'\n[object.scratch]\nresolution = 256\n{keys}\n\
             strokes = [{{ points = [[-0.3, 0, 0], [0.3, 0, 0]], radius = 0.1, {stroke} }}]"
        )
    };
    for mapping in
        ["", "mapping = 'uv'", "mapping = 'atlas'", "projector = { eye = [0, 0, 1], fov = 60 }"]
    {
        let card = folder.render(&scene(mapping, "time = 0"), "");
        assert_near(card.number("/it/scratch/progress"), whole, 0.01);
        assert_eq!((card.at(0.0, 0.0), card.at(0.0, 0.2)), ([0; 3], [255; 3]));
    }
    for (keys, stroke, time, progress) in [
        ("wipes = 4", "time = 1", 0.5, 0.0),
        ("wipes = 4", "time = 1", 1.0, whole / 4.0),
        ("wipes = 4\nrepeat = 1", "time = 1, duration = 0.5", 3.5, whole * 0.75),
        ("", "time = 1, duration = 2", 2.05, whole - 0.06),
        ("regrowth = 0.25", "time = 1", 3.0, whole / 2.0),
    ] {
        let card = folder.render(&scene(keys, stroke), &format!("--time {time}"));
        assert_near(card.number("/it/scratch/progress"), progress, 0.02);
    }
}

#[test]
fn a_complete_cover_is_revealed_by_the_time_of_the_picture() {
    let folder = Folder::new();
    // The stroke clears half the cover.
    for (start, reveal, time, progress) in [
        ("", 0, 0.0, 1.0),
        ("", 2, 0.0, 0.5),
        ("", 2, 1.0, 0.75),
        ("time = 100", 2, 99.0, 0.0),
        ("time = 100", 2, 101.0, 0.75),
        ("time = 100", 2, 5000.0, 1.0),
    ] {
        let scene = format!(
            "{QUAD}[object.scratch]\nresolution = 64\ncompletion = 0.4\nreveal = {reveal}\n\
             [[object.scratch.strokes]]\npoints = [[-1, 0, 0], [1, 0, 0]]\nradius = 0.25\n{start}"
        );
        let card = folder.render(&scene, &format!("--time {time}"));
        assert_near(card.number("/it/scratch/progress"), progress, 0.02);
    }
}

#[test]
fn a_stroke_with_a_direction_is_cast_onto_the_surface() {
    let stroke = "{ points = [[-2, 0, 3], [2, 0, 3]], radius = 0.1, direction = [0, 0, -1] }";
    let card = Folder::new()
        .render(&format!("{QUAD}scratch = {{ resolution = 256, strokes = [{stroke}] }}"), "");
    assert_near(card.number("/it/scratch/progress"), 0.2, 0.04);
}

#[test]
fn progress_leaves_out_where_the_cover_is_transparent() {
    let folder = Folder::new();
    let disc = |x: u32, y: u32| {
        [255, 255, 255, if (x as f32 - 31.5).hypot(y as f32 - 31.5) < 24.0 { 255 } else { 0 }]
            .into()
    };
    image::RgbaImage::from_fn(64, 64, disc).save(folder.path("disc.png")).unwrap();
    for (point, radius, progress) in [("[0.5, 0.5, 0]", 0.25, 0.0), ("[0, 0, 0]", 0.42, 1.0)] {
        let strokes = format!("strokes = [{{ points = [{point}], radius = {radius} }}]");
        let scene =
            format!("{QUAD}texture = 'disc.png'\n[object.scratch]\nresolution = 128\n{strokes}");
        assert_eq!(folder.render(&scene, "").number("/it/scratch/progress"), progress);
    }
}

#[test]
fn ink_and_scratch_combine_whichever_has_the_atlas() {
    for storage in ["atlas", "vertex"] {
        for mapping in ["atlas", "projector"] {
            let scene = format!(
                "[[object]]\nname = 'it'\nmesh = 'sphere'\n\
                 ink = {{ storage = '{storage}', resolution = 256, splats = [{{ at = [0, 0, 0], inner = 1, outer = 2 }}] }}\n\
                 scratch = {{ mapping = '{mapping}', resolution = 128, strokes = [{{ points = [[0, 0, 0.5]], radius = 0.2 }}] }}"
            );
            let both = Folder::new().render(&scene, "");
            assert_eq!(both.number("/it/ink/coverage/0"), 1.0);
            assert_near(
                both.number("/it/scratch/progress"),
                if mapping == "atlas" { 0.04 } else { 0.08 },
                0.06,
            );
        }
    }
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn a_models_section_has_its_known_area() {
    let folder = Folder::new();
    for (model, areas) in
        [("spot.obj", [1.593, 0.817, 0.696]), ("Base_SO101.stl", [0.209, 0.194, 0.385])]
    {
        for ((axis, eye), area) in
            [("x", "-5, 0, 0"), ("y", "0, -5, 0"), ("z", "0, 0, -5")].into_iter().zip(areas)
        {
            let scene = format!(
                "camera = {{ eye = [{eye}], height = 2 }}\n[[object]]\nmesh = 'cube'\nfit = 2\nmaterial = 'unlit'\n\
                 cut = {{ axis = '{axis}', at = 0.013, cap = '#00ff00' }}"
            );
            folder.write("scene.toml", scene);
            success(
                folder
                    .command("render scene.toml -o out.png --size 1000x1000 --msaa 1 --model")
                    .arg(models().join(model)),
            );
            let green =
                folder.picture("out.png").pixels().filter(|pixel| pixel.0 == [0, 255, 0]).count();
            assert_near(green as f32 * 4e-6, area, 0.01);
        }
    }
}

#[test]
fn small_splats_on_a_long_road_have_their_true_area() {
    let folder = Folder::new();
    let faces = "usemtl a\nf 1 2 3\nusemtl b\nf 1 3 4";
    folder.write("road.mtl", "newmtl a\nKd 0 1 0\nnewmtl b\nKd 0 0 1");
    folder.write(
        "road.obj",
        format!("mtllib road.mtl\nv -250 -1 0\nv 250 -1 0\nv 250 1 0\nv -250 1 0\n{faces}"),
    );
    let splats = [-201.3, -87.9, 0.0, 46.2, 133.7];
    let splats = splats.map(|x| format!("{{ at = [{x}, 0, 0], inner = 0.27, outer = 0.33 }}"));
    let ink = format!("ink = {{ noise = 0, splats = [{}] }}", splats.join(", "));
    let render = |mesh: &str| {
        let object = format!("[[object]]\nname = 'road'\nmaterial = 'unlit'\n{mesh}\n{ink}");
        let road = folder.render(&format!("{FRONT}{object}"), "");
        assert_near(road.number("/road/ink/coverage/0"), 5.0 * 0.000283, 0.02);
        assert_eq!(road.number("/road/triangles"), 2.0);
        road
    };
    render("mesh = 'quad'\nscale = [500, 2, 1]");
    let road = render("mesh = 'road.obj'");
    assert_eq!([road.at(0.0, -0.8), road.at(0.0, 0.8)], [[0, 255, 0], [0, 0, 255]]);
}

#[test]
fn strokes_with_more_marks_than_can_wait_for_a_frame_all_land() {
    // Each stroke marks every triangle, and only all of them together clear the cover.
    let (strokes, wipes) = ("{ points = [[0, 0, 0]], radius = 2 },".repeat(20), 20.0);
    let scratch =
        format!("scratch = {{ resolution = 256, wipes = {wipes}, strokes = [{strokes}] }}");
    let card = Folder::new().render(&format!("{QUAD}detail = 232\n{scratch}"), "");
    assert!(wipes * card.number("/it/triangles") > MAX_WAITING_MARKS as f32);
    assert_eq!(card.number("/it/scratch/progress"), 1.0);
}

#[test]
fn a_stroke_that_repeats_for_a_long_time_plays() {
    let stroke = "{ points = [[-0.4, 0, 3], [0.4, 0, 3]], direction = [0, 0, -1], radius = 0.2, time = 0, duration = 0.5 }";
    let object = "[[object]]\nname = 'card'\nmesh = 'quad'\ndetail = 32";
    let scene = format!(
        "{FRONT}{object}\nscratch = {{ resolution = 128, repeat = 1, strokes = [{stroke}] }}"
    );
    let progress = |time| Folder::new().render(&scene, time).number("/card/scratch/progress");
    assert_near(progress("--time 60"), progress("--time 0.9"), 0.04);
}
