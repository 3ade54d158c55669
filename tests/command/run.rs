//! Runs the command in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Output};

use image::RgbImage;
use serde_json::Value;

/// An orthographic view of the square from -1 to 1.
pub const FRONT: &str = "camera = { eye = [0, 0, 5], target = [0, 0, 0], height = 2 }\n";
/// The side of the pictures of [`Folder::render`], in pixels.
pub const SIDE: u32 = 128;

pub struct Folder(tempfile::TempDir);

pub struct Rendered {
    pub picture: RgbImage,
    pub report: Value,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// The command with these arguments, apart by spaces, and no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ashfx"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// As [`Folder::command`], under the options of `ulimit`.
    #[cfg(target_os = "linux")]
    pub fn limited(&self, limit: &str, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        let script = format!("ulimit {limit} && exec \"$0\" {arguments}");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_ashfx")]).current_dir(self.0.path());
        command
    }

    /// What a run that must succeed prints.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        success(&mut self.command(arguments))
    }

    /// The message of a run that must fail.
    #[track_caller]
    pub fn fail(&self, arguments: &str) -> String {
        failure(&mut self.command(arguments))
    }

    /// Renders the text of a scene at one sample, under validation.
    #[track_caller]
    pub fn render(&self, scene: &str, options: &str) -> Rendered {
        self.write("scene.toml", scene);
        let size = format!("--size {SIDE}x{SIDE} --msaa 1");
        self.succeed(&format!(
            "render scene.toml -o out.png --report out.json --validate {size} {options}"
        ));
        Rendered { picture: self.picture("out.png"), report: self.json("out.json") }
    }
}

#[track_caller]
pub fn success(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
pub fn failure(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert!(matches!(status.code(), Some(1 | 2)), "{command:?}: {status}: {message}");
    message
}

impl Rendered {
    /// The color at a point of [`FRONT`].
    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let [x, y] = [x, -y].map(|unit| ((unit + 1.0) / 2.0 * SIDE as f32) as u32);
        self.picture[(x, y)].0
    }

    /// The area of [`FRONT`] that has a color.
    pub fn area(&self, color: [u8; 3]) -> f32 {
        self.picture.pixels().filter(|pixel| pixel.0 == color).count() as f32 * 4.0
            / SIDE.pow(2) as f32
    }

    /// A number of the report, by its path beneath `objects`.
    pub fn number(&self, path: &str) -> f32 {
        self.report["objects"].pointer(path).and_then(Value::as_f64).unwrap() as f32
    }
}

/// The share of pixels in which two pictures clearly differ.
pub fn difference(a: &RgbImage, b: &RgbImage) -> f32 {
    let differs =
        |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|i| a[i].abs_diff(b[i]) > 24);
    a.pixels().zip(b.pixels()).filter(differs).count() as f32 / a.pixels().len() as f32
}
