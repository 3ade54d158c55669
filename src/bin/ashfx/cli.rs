//! The command line.

use std::path::PathBuf;

use ashfx::host::{HostDesc, Screen};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};

pub const DEFAULT_SAMPLES: u32 = 4;

const EXAMPLES: &str = "\
SCENE is a scene file, or one of: panel, ink, cut, scratch, crystal, all, blank.
With no command the demo opens; with no display either, the built-in scenes are rendered here.

Examples:
  ashfx demo cut --model part.stl              try an effect on your own model
  ashfx render ink -o ink.png                  one picture
  ashfx render my.toml -o my.png --report my.json
  ashfx render panel -o panel.gif --duration 4 --size 480x270
  ashfx bench --json before.json               time every built-in scene
  ashfx bench --compare before.json --html report.html";

/// Comic panels, ink, cuts, scratch-off covers and anime crystal, through Vulkan.
#[derive(Parser)]
#[command(name = "ashfx", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub device: Device,
}

#[derive(Args)]
pub struct Device {
    /// The GPU: its number in `ashfx devices`, or a part of its name
    #[arg(long, global = true, value_name = "NAME", display_order = 100)]
    pub device: Option<String>,
    /// Run the validation layer, with synchronization checks, and fail on any message
    #[arg(long, global = true, display_order = 101)]
    pub validate: bool,
}

impl Device {
    pub fn host_desc(&self) -> HostDesc<'_> {
        HostDesc { device: self.device.as_deref(), validate: self.validate, ..HostDesc::default() }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Open a window in which to try and tune the effects
    Demo(Demo),
    /// Write a picture or an animation of a scene
    Render(Render),
    /// Time the frames of animated scenes
    Bench(Bench),
    /// List the devices that can run ashfx
    Devices,
}

#[derive(Parser)]
pub struct Demo {
    /// A scene file, or a built-in scene: panel, ink, cut, scratch, crystal, all, blank
    #[arg(default_value = "all")]
    pub scene: PathBuf,
    /// A glTF, GLB, OBJ or STL file to put in place of the scene's main object
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Samples per pixel
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLES, value_parser = samples)]
    pub msaa: u32,
    /// How frames reach the display
    #[arg(long, value_name = "MODE", value_enum, default_value_t)]
    pub present_mode: PresentMode,
    /// Draw every pixel of a moving scene, however slow the device
    #[arg(long)]
    pub full_size: bool,
    /// Open with the clock stopped
    #[arg(long)]
    pub paused: bool,
}

impl Default for Demo {
    fn default() -> Self {
        Self::parse_from(["demo"])
    }
}

/// In the order of Vulkan's numbers for them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum PresentMode {
    Immediate,
    Mailbox,
    #[default]
    Fifo,
    FifoRelaxed,
}

#[derive(Args)]
pub struct Render {
    /// A scene file, or a built-in scene: panel, ink, cut, scratch, crystal, all, blank
    pub scene: PathBuf,
    /// A glTF, GLB, OBJ or STL file to put in place of the scene's main object
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// The picture: .png or .gif
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// Samples per pixel
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLES, value_parser = samples)]
    pub msaa: u32,
    /// The scene's clock [default: the scene's own `time`, or 0]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub time: Option<f64>,
    /// Animate for this long: into one .gif, or into OUT-0001.png, OUT-0002.png and so on
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub duration: Option<f64>,
    /// Frames a second of the animation
    #[arg(long, value_name = "N", default_value_t = 25, requires = "duration", value_parser = value_parser!(u32).range(1..=240))]
    pub fps: u32,
    /// Leave the background clear, in a PNG
    #[arg(long)]
    pub transparent: bool,
    /// Also write each object's triangles, closedness, ink coverage and scratch progress
    #[arg(long, value_name = "OUT.json")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct Bench {
    /// Scene files or built-in scenes [default: every built-in scene]
    #[arg(value_name = "SCENE")]
    pub scenes: Vec<PathBuf>,
    /// A glTF, GLB, OBJ or STL file to put in place of each scene's main object
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size)]
    pub size: [u32; 2],
    /// Samples per pixel
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLES, value_parser = samples)]
    pub msaa: u32,
    /// Frames to time in each scene, after a warm-up [default: 300, or 60 on a software device]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
    /// Write the results as JSON
    #[arg(long, value_name = "OUT.json")]
    pub json: Option<PathBuf>,
    /// Write the results as one page with plots
    #[arg(long, value_name = "OUT.html")]
    pub html: Option<PathBuf>,
    /// Compare with the JSON of an earlier run
    #[arg(long, value_name = "EARLIER.json")]
    pub compare: Option<PathBuf>,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|&side: &u64| side > 0);
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    let sides = sides.ok_or("expected a width and a height above zero, such as 1920x1080")?;
    let longer = sides[0].max(sides[1]);
    ashfx::Error::check_limit("the picture's longer side", longer, Screen::MAX_SIDE.into())
        .map_err(|error| error.to_string())?;
    Ok(sides.map(|side| side as u32))
}

fn samples(text: &str) -> Result<u32, &'static str> {
    let count = text.parse().ok().filter(|count: &u32| count.is_power_of_two() && *count <= 64);
    count.ok_or("expected a sample count: 1, 2, 4, 8...")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds >= 0.0);
    seconds.ok_or("expected a finite number of seconds, from 0 up")
}
