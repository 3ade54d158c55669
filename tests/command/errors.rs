//! Each failure names its cause, and leaves the output as it was.

use crate::run::{Folder, failure};

#[test]
fn a_bad_scene_is_named_with_its_place_and_cause() {
    let folder = Folder::new();
    folder.write("out.png", "kept");
    folder.write("short.stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0");
    folder.write("point.obj", "v 1 1 1\nf 1 1 1");
    folder.write("noise.ink", "these bytes are not saved ink");
    let cube = |keys: &str| format!("[[object]]\nname = 'it'\nmesh = 'cube'\n{keys}");
    let panel = |corners: &str| format!("[[panel]]\nname = 'p'\ncorners = [{corners}]");
    let splat = |keys: &str| cube(&format!("ink.splats = [{{ at = [0, 0, 0], {keys} }}]"));
    for (scene, words) in [
        (cube("colour = '#ffffff'"), &["line 4", "unknown key `colour`"][..]),
        (cube("position = [0, nan, 0]"), &["line 4", "`position`", "not finite"]),
        (cube("panel = 'none'"), &["object `it`", "no panel named `none`"]),
        (cube("scale = 0"), &["object `it`", "`scale` is zero"]),
        (cube("texture = 'absent.png'"), &["object `it`", "absent.png"]),
        (cube("crystal.ior = 0.5"), &["object `it`", "ior"]),
        (cube("[object.cut]"), &["cut", "exactly one of"]),
        (
            cube("cut.planes = [{ point = [0, 0, 0], normal = [0, 0, 0] }]"),
            &["cut", "zero", "normal"],
        ),
        (cube("ink.resolution = 1000000"), &["ink", "resolution", "limit"]),
        (cube("ink.saved = 'noise.ink'"), &["ink", "noise.ink"]),
        (cube("scratch.wipes = 65"), &["scratch", "wipes", "64"]),
        (cube("scratch.strokes = [{ points = [], radius = 1 }]"), &["stroke 1", "`points`"]),
        (splat("inner = 0, outer = 1, team = 9, time = 100"), &["splat 1", "team"]),
        (splat("inner = 0, outer = 1, time = -1e9") + "\nink.repeat = 1", &["splats", "limit"]),
        (cube("") + &cube(""), &["two objects", "\"it\""]),
        ("[[object]]\nmesh = 'cueb'".into(), &["line 2", "`cueb`", "`cube`, `sphere`", "model"]),
        ("[[object]]\nmesh = 'quad'\ndetail = 100000".into(), &["`detail`", "limit"]),
        ("[[object]]\nmesh = 'quad'\ndetail = 0".into(), &["`detail` is zero"]),
        ("[[object]]\nmesh = 'point.obj'\nfit = 1".into(), &["`fit`", "single point"]),
        ("[[object]]\nmesh = 'absent.glb'".into(), &["absent.glb"]),
        ("[[object]]\nmesh = 'short.stl'".into(), &["short.stl", "truncated"]),
        (panel("[0, 0, 0], [1, 0, 0], [1, 1, 1], [0, 1, 0]"), &["panel `p`", "not planar"]),
        (panel("[0, 0, 0], [2, 1, 0], [2, 0, 0], [0, 2, 0]"), &["panel `p`", "crosses itself"]),
        ("camera.eye = [0, 0, 0]".into(), &["camera", "same point"]),
        ("camera.fov = 180".into(), &["camera", "`fov`"]),
        ("light.direction = [0, 0, 0]".into(), &["light", "direction is zero"]),
    ] {
        folder.write("bad.toml", &scene);
        let message = folder.fail("render bad.toml -o out.png --size 8x8");
        assert!(
            words.iter().chain(&["bad.toml"]).all(|word| message.contains(word)),
            "{scene}\n{message}"
        );
    }
    assert_eq!(folder.text("out.png"), "kept");
}

#[test]
fn a_bad_command_line_is_named() {
    let folder = Folder::new();
    folder.write("empty.toml", "");
    for (arguments, words) in [
        ("render absent.toml -o out.png", "absent.toml"),
        ("render inc -o out.png", "panel, ink, cut"),
        ("render part.stl -o out.png", "--model part.stl"),
        ("render cut --model absent.obj -o out.png", "absent.obj"),
        ("render cut --model empty.toml -o out.png", ".obj or .stl"),
        ("render empty.toml --model part.stl -o out.png", "no object"),
        ("render empty.toml -o absent/out.png", "absent/out.png"),
        ("render empty.toml -o out.png --report absent/out.json", "absent/out.json"),
        ("render empty.toml -o out.png --report out.png", "cannot be one file"),
        ("bench empty.toml --json out.json --html ./out.json", "cannot be one file"),
        ("render empty.toml -o out.png --report absent/", "absent/: cannot write it"),
        ("render empty.toml -o out.bmp", ".png or a .gif"),
        ("render empty.toml -o out.png --size 0x10", "--size"),
        ("render empty.toml -o out.png --size 100000x100000", "limit"),
        ("render empty.toml -o out.png --msaa 3", "sample count"),
        ("render empty.toml -o out.png --time nan", "--time"),
        ("render empty.toml -o out.png --duration 1e9", "limit"),
        ("render empty.toml -o out.png --device no-such-device", "no device matches"),
        ("bench empty.toml --frames 0", "--frames"),
        ("bench empty.toml --compare empty.toml", "ashfx bench --json"),
    ] {
        let message = folder.fail(arguments);
        assert!(message.contains(words), "{arguments}\n{message}");
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_missing_driver_or_layer_is_named_with_its_remedy() {
    let folder = Folder::new();
    let absent = folder.path("absent.json");
    let message = failure(
        folder.command("devices").env("VK_ICD_FILENAMES", &absent).env("VK_DRIVER_FILES", &absent),
    );
    assert!(message.contains("Vulkan driver") && message.contains("Install"), "{message}");
    let message = failure(folder.command("devices --validate").env("VK_LAYER_PATH", &absent));
    assert!(message.contains("validation layer is missing"), "{message}");
}

#[test]
fn an_extreme_number_gives_a_picture_or_a_message() {
    const SCENE: &str = include_str!("extremes.toml");
    const EXTREMES: [&str; 6] = ["0", "-1", "1e-40", "1e15", "3e38", "-3e38"];
    let folder = Folder::new();
    folder.render(SCENE, "--time 2");

    // Each number with a point is tried. `ASHFX_FUZZ_ROUNDS` tries every extreme in every place.
    let is_long = std::env::var_os("ASHFX_FUZZ_ROUNDS").is_some();
    let is_outside = |c: char| !c.is_ascii_digit() && c != '-';
    let mut random = fastrand::Rng::with_seed(1);
    for (point, _) in
        SCENE.match_indices('.').filter(|&(at, _)| !SCENE[at + 1..].starts_with(is_outside))
    {
        let before = SCENE[..point].trim_end_matches(|c| !is_outside(c));
        let after = SCENE[point + 1..].trim_start_matches(|c| !is_outside(c));
        for extreme in EXTREMES.iter().filter(|_| is_long || random.u8(..12) == 0) {
            folder.write("scene.toml", format!("{before}{extreme}{after}"));
            let run = folder
                .command("render scene.toml -o out.png --size 16x16 --msaa 1 --time 2")
                .output()
                .unwrap();
            let message = String::from_utf8_lossy(&run.stderr);
            let is_refused = run.status.code() == Some(1) && message.contains("scene.toml");
            assert!(
                run.status.success() || is_refused,
                "{}{extreme}: {message}",
                before.lines().last().unwrap()
            );
        }
    }
}
