//! Past a limit, the refusal names it. It needs no device, and little memory.
#![cfg(target_os = "linux")]

use std::io::Write;

use crate::run::{Folder, failure};

/// The message of a run with 300 MB of address space and no driver.
fn refusal(folder: &Folder, arguments: &str) -> String {
    let (mut command, absent) =
        (folder.limited("-v 300000", arguments), folder.path("absent.json"));
    failure(command.env("VK_ICD_FILENAMES", &absent).env("VK_DRIVER_FILES", &absent))
}

/// Writes the start of a file whose rest is a hole.
fn sparse(folder: &Folder, name: &str, start: &[u8], size: u64) {
    let mut file = std::fs::File::create(folder.path(name)).unwrap();
    file.write_all(start).and_then(|()| file.set_len(size)).unwrap();
}

fn objects(count: u32, keys: impl Fn(u32) -> String) -> String {
    (0..count).map(|index| format!("[[object]]\n{}\n", keys(index))).collect()
}

#[test]
fn each_limit_is_named_before_there_is_a_device() {
    let folder = Folder::new();
    sparse(&folder, "long.obj", b"", 1 << 31);
    let header = [&[0; 80][..], &20_000_000_u32.to_le_bytes()].concat();
    sparse(&folder, "dense.stl", &header, 84 + 50 * 20_000_000);
    image::GrayImage::new(9000, 1).save(folder.path("wide.png")).unwrap();
    let one = |keys: &str| objects(1, |_| keys.into());
    for (scene, words) in [
        (one("mesh = 'long.obj'"), "long.obj: the file's size in bytes is 2147483648"),
        (one("mesh = 'dense.stl'"), "dense.stl: the triangle count is 20000000"),
        (one("mesh = 'cube'\ntexture = 'wide.png'"), "wide.png: the image's side is 9000"),
        (one("mesh = 'quad'\ndetail = 2049"), "`detail` is 2049"),
        (one("mesh = 'quad'\nink.resolution = 8193"), "ink: `resolution` is 8193"),
        (one("mesh = 'quad'\nscratch.resolution = 8193"), "scratch: `resolution` is 8193"),
        ("[[panel]]\ncorners = []\n".repeat(1025), "the number of panels is 1025"),
        (objects(600_000, |_| "mesh='gem'".into()), "the number of objects is 600000"),
        (format!("object = [{}]", "{mesh='gem'},".repeat(999_000)), "objects is 999000"),
        (objects(2000, |_| "mesh = 'cube'\nink.noise = 0".into()), "of all inks and covers"),
        (objects(9, |i| format!("mesh = 'quad'\ndetail = {}", 2048 - i)), "of all meshes"),
        (objects(200, |_| "mesh = 'sphere'\ndetail = 2048".into()), "of all objects"),
    ] {
        folder.write("big.toml", scene);
        let message = refusal(&folder, "render big.toml -o out.png");
        assert!(["big.toml", words, "limit of"].iter().all(|w| message.contains(w)), "{message}");
    }
    sparse(&folder, "long.toml", b"", 1 << 29);
    for (arguments, words) in [
        ("render long.toml -o out.png", "long.toml: the file's size in bytes is 536870912, past"),
        ("render cut -o out.png --size 16385x1", "is 16385, past the limit of 16384"),
        ("bench cut --size 1x99999999999", "is 99999999999, past the limit of 16384"),
        ("bench cut --model dense.stl", "the triangle count is 20000000, past"),
    ] {
        let message = refusal(&folder, arguments);
        assert!(message.contains(words), "{arguments}\n{message}");
    }
}

#[test]
fn running_out_of_memory_is_a_message() {
    let folder = Folder::new();
    folder.write("out.png", "kept");
    folder.write("fine.toml", "[[object]]\nmesh = 'sphere'\ndetail = 2048");
    let message = refusal(&folder, "render fine.toml -o out.png");
    assert!(message.contains("fine.toml: out of memory"), "{message}");
    assert_eq!(folder.text("out.png"), "kept");
}

#[test]
fn the_driver_is_never_left_to_run_out() {
    let folder = Folder::new();
    for megabytes in (200..640).step_by(20) {
        let mut command =
            folder.limited(&format!("-v {megabytes}000"), "render cut -o out.png --size 8x8");
        let run = command.output().unwrap();
        let has_message = String::from_utf8_lossy(&run.stderr).contains("error: ");
        let is_refused = run.status.code() == Some(1) && has_message;
        assert!(run.status.success() || is_refused, "{megabytes} MB: {run:?}");
    }
}

#[test]
fn shots_are_limited_by_the_objects_that_each_is_tried_against() {
    let spray =
        "[[spray]]\nfrom = [0, 0, 2]\ntarget = [0, 0, 0]\ninner = 0\nouter = 1\nshots = 1000000\n";
    let folder = Folder::new();
    folder.write(
        "big.toml",
        objects(200, |_| "mesh = 'quad'\nink.storage = 'vertex'".into()) + spray,
    );
    assert!(folder.fail("render big.toml -o out.png --size 8x8").contains("is 200000000, past"));
}
