//! `ashfx render`: pictures and animations.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::cli::{DEFAULT_SAMPLES, Device, Render};
use crate::output::{Output, gif, png};
use crate::renderer::Renderer;
use crate::report::Report;
use crate::source::{BUILT_IN, Source};
use crate::{driver, guard, progress_bar, say};

const MAX_FRAMES: u32 = 9999;
/// Viewers slow down a GIF whose frames are shorter than a fiftieth of a second.
const MAX_GIF_FPS: u32 = 50;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    /// A numbered PNG for each frame.
    Series,
    Gif,
}

pub fn run(device: &Device, args: &Render) -> Result<()> {
    let (format, frames) = (format(args)?, frame_count(args)?);
    let pictures = match format {
        Format::Series => (1..=frames).map(|number| numbered(&args.output, number)).collect(),
        Format::Png | Format::Gif => vec![args.output.clone()],
    };
    let outputs: Vec<&Path> = pictures.iter().chain(&args.report).map(PathBuf::as_path).collect();
    guard::check_outputs(&outputs)?;
    let source = Source::open(&args.scene, args.model.as_deref())?;
    guard::spare_inputs(&outputs, &source.inputs)?;
    let name = source.name.clone();

    let mut host = driver::host(&device.host_desc())?;
    let mut renderer = Renderer::new(host.gpu(), args.size, args.msaa)?;
    renderer.is_transparent = args.transparent;
    let mut stage = source.stage(host.gpu())?;
    let (start, mut played) = (args.time.unwrap_or(stage.time()), 0.0);
    let bar = args.duration.map(|_| progress_bar(&name, frames.into()));
    let mut picture = |frame: u32| {
        let time = start + f64::from(frame) / f64::from(args.fps);
        let span = std::mem::replace(&mut played, time)..time;
        bar.iter().for_each(|bar| bar.set_position(frame.into()));
        driver::play(&mut host, &mut stage, span)
            .and_then(|()| renderer.picture(&mut host, &mut stage))
            .with_context(|| name.clone())
    };
    let mut output = Output::default();
    match format {
        Format::Gif => output.add(&args.output, &gif((0..frames).map(picture), args.fps)?)?,
        Format::Png | Format::Series => (0..)
            .zip(&pictures)
            .try_for_each(|(frame, path)| output.add(path, &png(picture(frame)?)?))?,
    }
    let report = args
        .report
        .as_ref()
        .map(|path| Report::new(&host.info().name, &stage).map(|report| (path, report)));
    let report = report.transpose()?;

    // Closing first keeps a picture that failed validation from replacing a good one.
    drop((bar, stage, renderer));
    host.close()?;
    if let Some((path, report)) = report {
        output.add(path, (serde_json::to_string_pretty(&report)? + "\n").as_bytes())?;
    }
    output.commit()?;
    if format == Format::Series {
        warn_of_older_frames(&args.output, frames);
    }
    Ok(())
}

/// Frames of a longer animation stay, and a program that reads the series would play on into them.
fn warn_of_older_frames(output: &Path, frames: u32) {
    let later = (frames + 1..=MAX_FRAMES).map(|number| numbered(output, number));
    let older: Vec<_> = later.filter(|path| path.exists()).collect();
    let which = match &older[..] {
        [] => return,
        [only] => format!("{} is", only.display()),
        [first, .., last] => format!("{} to {} are", first.display(), last.display()),
    };
    log::warn!("{which} left from an earlier, longer animation; this one ends at frame {frames}");
}

/// Renders every built-in scene into the current folder.
pub fn gallery(device: &Device) -> Result<()> {
    const FOLDER: &str = "ashfx-pictures";
    say("The built-in scenes are rendered to files instead.");
    let mut host = driver::host(&device.host_desc())?;
    std::fs::create_dir_all(FOLDER).with_context(|| format!("{FOLDER}: cannot make the folder"))?;
    let mut renderer = Renderer::new(host.gpu(), [1280, 720], DEFAULT_SAMPLES)?;
    for (name, _) in BUILT_IN {
        let mut stage = Source::open(name.as_ref(), None)?.stage(host.gpu())?;
        driver::play(&mut host, &mut stage, 0.0..0.0)?;
        let path = std::path::absolute(Path::new(FOLDER).join(format!("{name}.png")))?;
        Output::write(&path, &png(renderer.picture(&mut host, &mut stage)?)?)?;
        say(path.display());
    }
    drop(renderer);
    Ok(host.close()?)
}

fn format(args: &Render) -> Result<Format> {
    let path = args.output.display();
    // A pipe or a device has no extension.
    let extension = args.output.extension().unwrap_or("png".as_ref()).to_ascii_lowercase();
    Ok(match extension.to_str() {
        Some("png") if args.duration.is_some() => Format::Series,
        Some("png") => Format::Png,
        Some("gif") if args.transparent => bail!("{path}: `--transparent` needs a .png file"),
        Some("gif") if args.fps <= MAX_GIF_FPS => Format::Gif,
        Some("gif") => bail!("{path}: a GIF has at most {MAX_GIF_FPS} frames a second"),
        _ => bail!("{path}: the output must be a .png or a .gif file"),
    })
}

fn frame_count(args: &Render) -> Result<u32> {
    let frames = (args.duration.unwrap_or(0.0) * f64::from(args.fps)).round().max(1.0);
    ensure!(
        frames <= f64::from(MAX_FRAMES),
        "the animation has {frames} frames, past the limit of {MAX_FRAMES}"
    );
    Ok(frames as u32)
}

fn numbered(output: &Path, number: u32) -> PathBuf {
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:04}.png"));
    output.with_file_name(name)
}
