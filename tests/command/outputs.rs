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
fn no_output_replaces_an_input_under_any_name() {
    let folder = Folder::new();
    let scene = "[[object]]\nmesh = 'art/m.obj'\n[[object]]\nmesh = 'quad'\ntexture = 'card.png'\n\
        back_texture = 'back-0002.png'";
    folder.write("s.toml", scene);
    folder.write("art/m.obj", "mtllib m.lib\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    folder.write("art/m.lib", "newmtl a\nmap_Kd skin.png\nmap_Bump -bm 1 unread.png");
    folder.write("other.obj", "v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3");
    for name in ["card.png", "back-0002.png", "art/skin.png", "art/unread.png"] {
        image::RgbImage::new(1, 1).save(folder.path(name)).unwrap();
    }
    std::fs::hard_link(folder.path("card.png"), folder.path("hard.png")).unwrap();
    folder.succeed("bench s.toml --frames 1 --size 8x8 --json before.json");
    let mut runs = vec![
        ("render s.toml -o card.png", "card.png"),
        ("render s.toml -o art/../card.png", "card.png"),
        ("render s.toml -o hard.png", "hard.png"),
        ("render s.toml -o back.png --duration 1", "back-0002.png"),
        ("render s.toml -o art/skin.png", "art/skin.png"),
        ("render s.toml -o art/unread.png", "art/unread.png"),
        ("render s.toml -o out.png --report art/m.lib", "art/m.lib"),
        ("render s.toml -o out.png --report ./s.toml", "s.toml"),
        ("render s.toml --model other.obj -o art/skin.png", "art/skin.png"),
        ("render cut --model other.obj -o out.png --report other.obj", "other.obj"),
        ("bench cut s.toml --frames 1 --html card.png", "card.png"),
        ("bench s.toml --frames 1 --compare before.json --json before.json", "before.json"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("card.png", folder.path("link.png")).unwrap();
        std::os::unix::fs::symlink("art", folder.path("linked")).unwrap();
        runs.push(("render s.toml -o link.png", "card.png"));
        runs.push(("render s.toml -o linked/skin.png", "art/skin.png"));
    }
    for (arguments, input) in runs {
        assert_spared(&folder, arguments, input);
    }
}

/// Asserts that a run is refused before it looks for a device, and leaves `file` alone.
#[track_caller]
fn assert_spared(folder: &Folder, arguments: &str, file: &str) {
    let before = std::fs::read(folder.path(file)).unwrap();
    let message = folder.fail(&format!("{arguments} --device no-such-device"));
    assert!(message.contains("an output cannot replace"), "{arguments}\n{message}");
    assert!(std::fs::read(folder.path(file)).unwrap() == before, "{arguments}");
}

#[test]
fn no_output_replaces_a_scene_or_a_model_that_the_run_does_not_read() {
    let folder = folder_with(&["m.GLB", "m.stl", "m.mtl", "duel.1.ink", "old.json"]);
    folder.write("draft.toml", "[[object]\nnot finished");
    folder.write("unnamed", "[[object]]\nmesh = 'cube'");
    for file in ["draft.toml", "unnamed", "m.GLB", "m.stl", "m.mtl", "duel.1.ink"] {
        assert_spared(&folder, &format!("bench --json {file} empty.toml"), file);
        assert_spared(&folder, &format!("bench --html {file} empty.toml"), file);
        assert_spared(&folder, &format!("render empty.toml -o out.png --report {file}"), file);
    }
    assert_spared(&folder, "render empty.toml -o unnamed", "unnamed");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("m.stl", folder.path("link.json")).unwrap();
        assert_spared(&folder, "bench --json link.json empty.toml", "m.stl");
    }
    folder.succeed("render empty.toml -o out.png --size 8x8 --report old.json");
    assert!(folder.json("old.json").is_object());
}

#[test]
fn a_report_cannot_be_one_of_the_frames() {
    let folder = folder_with(&[]);
    let message = folder.fail("render empty.toml -o a.png --duration 1 --report ./a-0007.png");
    assert!(message.contains("a-0007.png: two outputs cannot be one file"), "{message}");
}

#[test]
fn the_tail_of_a_longer_animation_is_kept_and_named() {
    let folder = folder_with(&[]);
    let render = |seconds: u32| {
        let arguments = format!("render cut -o a.png --size 8x8 --fps 1 --duration {seconds}");
        String::from_utf8(folder.command(&arguments).output().unwrap().stderr).unwrap()
    };
    assert_eq!(render(5), "");
    assert!(render(2).starts_with("warning: a-0003.png to a-0005.png are left from an earlier"));
    assert!(render(4).starts_with("warning: a-0005.png is left from an earlier"));
    assert_eq!(count(&folder), 6);
}

#[cfg(target_os = "linux")]
mod signals {
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Child, Command, Stdio};

    use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};

    use super::*;

    /// Starts a command, and waits until it is so far that `is_ready` holds.
    fn start(mut command: Command, is_ready: impl Fn(&Child) -> bool) -> Child {
        // Tests that run in the background or under `nohup` would pass on the signals that they ignore.
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe {
            command.pre_exec(|| {
                for signal in [SIGHUP, SIGINT, SIGQUIT] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                Ok(())
            });
        }
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !is_ready(&child) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        child
    }

    /// Whether it has written a few pictures' worth of bytes.
    fn has_written(child: &Child) -> bool {
        let counts = std::fs::read_to_string(format!("/proc/{}/io", child.id())).unwrap();
        let written = counts.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap();
        written.parse::<u64>().unwrap() > 200_000
    }

    fn send(child: &Child, signal: i32) {
        // SAFETY: the child has not been waited for, so the number is still its own.
        assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
    }

    #[test]
    fn no_signal_in_an_animation_changes_a_frame_or_leaves_a_file() {
        for signals in [&[SIGINT][..], &[SIGHUP], &[SIGINT, SIGTERM], &[SIGQUIT], &[SIGKILL]] {
            let folder = folder_with(&["frame-0001.png"]);
            let arguments = "render empty.toml -o frame.png --duration 399 --msaa 1";
            let mut child = start(folder.limited("-c 0", arguments), has_written);
            signals.iter().for_each(|&signal| send(&child, signal));
            assert!(signals.contains(&child.wait().unwrap().signal().unwrap()));
            assert_untouched(&folder, &["frame-0001.png"]);
        }
    }

    #[test]
    fn signals_while_the_frames_are_put_in_place_leave_all_or_none() {
        let folder = folder_with(&[]);
        let command = folder.command("render empty.toml -o a.png --duration 20 --size 8x8");
        let mut child = start(command, |_| count(&folder) > 3);
        [SIGHUP, SIGINT, SIGTERM].into_iter().for_each(|signal| send(&child, signal));
        child.wait().unwrap();
        let is_whole = folder.path("a-0001.png").exists();
        assert_eq!(count(&folder), if is_whole { 501 } else { 1 });
    }

    #[test]
    fn under_nohup_a_closed_terminal_ends_nothing() {
        let folder = folder_with(&[]);
        let mut command = Command::new("nohup");
        command.arg(env!("CARGO_BIN_EXE_ashfx")).current_dir(folder.path(""));
        command.args("render empty.toml -o a.png --duration 2 --msaa 1".split(' '));
        let mut child = start(command, has_written);
        send(&child, SIGHUP);
        assert!(child.wait().unwrap().success() && folder.path("a-0050.png").exists());
    }
}
