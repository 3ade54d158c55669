//! A command replaces all its outputs or none, and leaves nothing else behind.

use crate::run::Folder;

/// A folder with an empty scene, and files that say `# kept`.
fn folder_with(names: &[&str]) -> Folder {
    let folder = Folder::new();
    names.iter().chain(&["empty.toml"]).for_each(|name| folder.write(name, "# kept"));
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder, names: &[&str]) {
    assert!(names.iter().all(|name| folder.text(name) == "# kept"));
    assert_eq!(count(folder), names.len() + 1);
}

fn count(folder: &Folder) -> usize {
    std::fs::read_dir(folder.path("")).unwrap().count()
}

#[test]
fn one_read_only_output_leaves_every_output_as_it_was() {
    let names = ["open.png", "locked.png", "frame-0001.png", "frame-0002.png"];
    let folder = folder_with(&names);
    for name in ["locked.png", "frame-0002.png"] {
        let mut permissions = folder.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(folder.path(name), permissions).unwrap();
    }
    for arguments in [
        "render empty.toml -o locked.png",
        "render empty.toml -o open.png --report locked.png",
        "render empty.toml -o frame.png --duration 1 --size 8x8",
        "bench empty.toml --frames 1 --json open.png --html locked.png",
    ] {
        let message = folder.fail(arguments);
        assert!(message.contains(".png: cannot write it: it is read-only"), "{message}");
        assert_untouched(&folder, &names);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_every_output_as_it_was() {
    let folder = folder_with(&["open.png"]);
    for arguments in [
        "render empty.toml --size 8x8 -o open.png --report /dev/full",
        "bench empty.toml --size 8x8 --frames 1 --json open.png --html /dev/full",
    ] {
        assert!(folder.fail(arguments).contains("/dev/full: cannot write it"));
        assert_untouched(&folder, &["open.png"]);
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_in_an_animation_leaves_every_frame_as_it_was() {
    use std::os::unix::process::ExitStatusExt;

    let folder = folder_with(&["frame-0001.png"]);
    let mut command = folder.command("render empty.toml -o frame.png --duration 399");
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    while count(&folder) < 5 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let kill = format!("kill -INT {}", child.id());
    crate::run::success(std::process::Command::new("sh").args(["-c", &kill]));
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_untouched(&folder, &["frame-0001.png"]);
}
