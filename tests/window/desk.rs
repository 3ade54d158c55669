//! A virtual X display with the studio on it, worked by `xdotool` and read from its framebuffer.

use std::fmt::Debug;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use glam::{IVec2, ivec2};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// A process that ends with the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Desk {
    studio: Option<Process>,
    _server: Process,
    display: String,
    window: String,
    /// The studio's current and temporary folder.
    folder: tempfile::TempDir,
}

/// The pixels of one color.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Patch {
    pub area: i32,
    pub min: IVec2,
    /// One past the last pixel.
    pub max: IVec2,
}

impl Patch {
    pub fn size(self) -> IVec2 {
        self.max - self.min
    }

    /// The pixel at so many hundredths of its width and height.
    pub fn at(self, x: i32, y: i32) -> IVec2 {
        self.min + self.size() * ivec2(x, y) / 100
    }
}

impl Desk {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor"])
            .args(["-screen", "0", "1000x600x24", "-fbdir"])
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Process(server.expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        let display = format!(":{}", number.trim());
        Self { studio: None, _server: server, display, window: String::new(), folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The command, validated, on this display.
    pub fn ashfx(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ashfx"));
        command.arg("--validate").current_dir(self.folder.path());
        command.env("DISPLAY", &self.display).env("TMPDIR", self.folder.path());
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").env_remove("ASHFX_LOG");
        command
    }

    /// Opens the studio on a scene, with so many pixels to a point.
    pub fn start(&mut self, scene: &str, scale: u32) {
        let log = File::create(self.path("log")).unwrap();
        let mut command = self.ashfx();
        command.args(["demo", scene, "--paused", "--full-size", "--msaa", "1"]);
        command.env("WINIT_X11_SCALE_FACTOR", scale.to_string());
        command.stdout(log.try_clone().unwrap()).stderr(log);
        self.studio = Some(Process(command.spawn().unwrap()));
        let search = |desk: &Self| desk.xdotool(&["search", "--onlyvisible", "--name", " - ashfx"]);
        self.window = self.wait("the window", search, |found| !found.is_empty());
        self.on_window("windowfocus", &[]);
    }

    /// Quits, checks that the studio ends well, and returns what it printed.
    pub fn quit(&mut self) -> String {
        self.key("ctrl+q");
        // With `--validate`, any message or leak makes it fail.
        assert!(self.end().success(), "{}", self.log());
        self.log()
    }

    /// Sends signals, each by its name, and returns the copy of unsaved changes that the studio names.
    pub fn kill(&mut self, signals: &[&str]) -> String {
        let studio = self.studio.as_ref().unwrap().0.id();
        let script: String = signals.iter().map(|name| format!("kill -{name} {studio};")).collect();
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        assert_eq!(self.end().code(), None, "{}", self.log());
        let log = self.log();
        log.trim().strip_prefix("Unsaved changes are kept in ").expect(&log).into()
    }

    /// Waits until the studio has ended.
    pub fn end(&mut self) -> ExitStatus {
        let (mut studio, started) = (self.studio.take().unwrap(), Instant::now());
        while studio.0.try_wait().unwrap().is_none() {
            assert!(started.elapsed() < PATIENCE, "the studio does not quit:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(20));
        }
        studio.0.wait().unwrap()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    /// Looks again and again, until what `look` sees is right.
    #[track_caller]
    pub fn wait<T: Debug>(
        &mut self,
        what: &str,
        look: impl Fn(&Self) -> T,
        is_right: impl Fn(&T) -> bool,
    ) -> T {
        let started = Instant::now();
        loop {
            let seen = look(self);
            if is_right(&seen) {
                return seen;
            }
            let is_alive =
                self.studio.as_mut().is_some_and(|studio| studio.0.try_wait().unwrap().is_none());
            assert!(
                is_alive && started.elapsed() < PATIENCE,
                "waited for {what}, and saw {seen:?}\n{}",
                self.log()
            );
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    /// Waits until the pixels of a color are right, and the same in two looks.
    #[track_caller]
    pub fn see(&mut self, what: &str, color: u32, is_right: impl Fn(Patch) -> bool) -> Patch {
        let look = |desk: &Self| [desk.patch(color), desk.patch(color)];
        self.wait(what, look, |&[first, second]| first == second && is_right(first))[0]
    }

    #[track_caller]
    pub fn see_title(&mut self, title: &str) {
        self.wait(title, |desk| desk.on_window("getwindowname", &[]), |seen| seen == title);
    }

    /// Where the screen shows exactly `0xrrggbb`.
    pub fn patch(&self, color: u32) -> Patch {
        // An X window dump: a header of big-endian words, a color map, and the pixels.
        let dump = fs::read(self.path("Xvfb_screen0")).unwrap();
        let word = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]) as usize;
        let (pixels, width) = (&dump[word(0) + 12 * word(19)..], word(12) as i32 / 4);
        let mut patch = Patch { area: 0, min: IVec2::splat(1 << 16), max: IVec2::ZERO };
        for (index, &pixel) in (0..).zip(pixels.as_chunks().0) {
            if u32::from_ne_bytes(pixel) & 0xff_ffff == color {
                let at = ivec2(index % width, index / width);
                patch = Patch {
                    area: patch.area + 1,
                    min: patch.min.min(at),
                    max: patch.max.max(at + 1),
                };
            }
        }
        patch
    }

    pub fn xdotool(&self, args: &[&str]) -> String {
        let output = Command::new("xdotool").args(args).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.expect("xdotool is installed").stdout).trim().into()
    }

    pub fn on_window(&self, action: &str, args: &[&str]) -> String {
        self.xdotool(&[&[action, &self.window], args].concat())
    }

    pub fn key(&self, key: &str) {
        self.xdotool(&["key", key]);
    }

    pub fn point_at(&self, at: IVec2) {
        self.xdotool(&["mousemove", &at.x.to_string(), &at.y.to_string()]);
    }

    /// Presses a button at the first point, and lets go at the last.
    pub fn drag(&self, button: u8, points: &[IVec2]) {
        self.point_at(points[0]);
        self.xdotool(&["mousedown", &button.to_string()]);
        points[1..].iter().for_each(|&point| self.point_at(point));
        self.xdotool(&["mouseup", &button.to_string()]);
    }
}
