//! `ashfx render`: pictures, animations and the report.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ashfx::host::Host;
use ashfx::scene::{Stage, files};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, ImageFormat, RgbaImage};
use serde_json::{Map, Value, json};

use crate::cli::{Device, Render};
use crate::renderer::Renderer;
use crate::source::{BUILT_IN, Source};
use crate::{progress_bar, say};

const MAX_FRAMES: f64 = 9999.0;
/// Viewers slow down a GIF whose frames are shorter than a fiftieth of a second.
const MAX_GIF_FPS: u32 = 50;

pub fn run(device: &Device, args: &Render) -> Result<()> {
    let source = Source::open(&args.scene, args.model.as_deref())?;
    let mut output = Output::new(args)?;
    let mut host = Host::new(&device.host_desc())?;
    let report = draw(&mut host, &source, args, &mut output)?;
    // Closing first keeps a picture that failed validation from replacing a good one.
    host.close()?;
    output.finish()?;
    if let Some(path) = &args.report {
        files::write(path, format!("{report:#}\n").as_bytes())?;
    }
    Ok(())
}

/// Renders every built-in scene into the current folder.
pub fn gallery(device: &Device) -> Result<()> {
    const FOLDER: &str = "ashfx-pictures";
    say("There is no display, so the built-in scenes are rendered to files.");
    let mut host = Host::new(&device.host_desc())?;
    std::fs::create_dir_all(FOLDER).with_context(|| format!("{FOLDER}: cannot make the folder"))?;
    let mut renderer = Renderer::new(host.gpu(), [1280, 720], 4)?;
    for (name, _) in BUILT_IN {
        let mut stage = Source::open(name.as_ref(), None)?.stage(host.gpu())?;
        let path = std::path::absolute(Path::new(FOLDER).join(format!("{name}.png")))?;
        write_png(&path, renderer.picture(&mut host, &mut stage, 0.0)?)?;
        say(path.display());
    }
    drop(renderer);
    Ok(host.close()?)
}

/// Writes a picture as an opaque PNG, in one step.
pub fn write_png(path: &Path, picture: RgbaImage) -> Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(picture).into_rgb8().write_to(&mut bytes, ImageFormat::Png)?;
    Ok(files::write(path, bytes.get_ref())?)
}

/// Hands each frame to `output`, and returns the report on the last.
fn draw(host: &mut Host, source: &Source, args: &Render, output: &mut Output) -> Result<Value> {
    let mut renderer = Renderer::new(host.gpu(), args.size, args.msaa)?;
    let mut stage = source.stage(host.gpu())?;
    let start = args.time.unwrap_or(stage.time());
    let bar = args.duration.map(|_| progress_bar(&source.name, output.frames));
    for frame in 0..output.frames {
        let time = start + frame as f64 / f64::from(args.fps);
        let picture =
            renderer.picture(host, &mut stage, time).with_context(|| source.name.clone())?;
        output.add(frame, picture)?;
        bar.iter().for_each(|bar| bar.inc(1));
    }
    Ok(report(&host.info().name, &stage))
}

fn report(device: &str, stage: &Stage) -> Value {
    let mut objects = Map::new();
    for (index, (keys, actor)) in stage.scene().object.iter().zip(stage.actors()).enumerate() {
        let (geometry, object) = (&actor.model().geometry, actor.object());
        let mut entry =
            json!({ "triangles": geometry.triangles().len(), "closed": geometry.is_closed() });
        if let Some(ink) = object.ink {
            entry["ink"] = json!({ "coverage": ink.coverage() });
        }
        if let Some(scratch) = object.scratch {
            entry["scratch"] =
                json!({ "progress": scratch.progress(), "complete": scratch.is_complete() });
        }
        objects.insert(keys.label(index), entry);
    }
    json!({ "device": device, "objects": objects, "warnings": stage.warnings() })
}

/// Where the frames go.
struct Output<'a> {
    args: &'a Render,
    frames: u64,
    is_gif: bool,
    /// What is written at the end: the one still picture, or every frame of a GIF.
    kept: Vec<RgbaImage>,
}

impl<'a> Output<'a> {
    /// The frames of a GIF are kept in memory until the last is drawn.
    const MAX_GIF_BYTES: f64 = (2u64 << 30) as f64;

    fn new(args: &'a Render) -> Result<Self> {
        let path = args.output.display();
        let is_gif = match args.output.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "gif" => true,
            Some(extension) if extension != "png" => {
                bail!("{path}: the output must be a .png or a .gif file")
            }
            _ => false,
        };
        let frames =
            args.duration.map_or(1.0, |duration| (duration * f64::from(args.fps)).round().max(1.0));
        ensure!(
            frames <= MAX_FRAMES,
            "the animation has {frames} frames, past the limit of {MAX_FRAMES}"
        );
        if is_gif {
            let bytes = frames * 4.0 * f64::from(args.size[0]) * f64::from(args.size[1]);
            ensure!(
                args.fps <= MAX_GIF_FPS,
                "{path}: a GIF has at most {MAX_GIF_FPS} frames a second"
            );
            ensure!(
                bytes <= Self::MAX_GIF_BYTES,
                "{path}: the frames are past the limit of 2 GiB; write PNGs instead"
            );
        }
        ensure!(
            args.report.as_ref() != Some(&args.output),
            "{path}: the picture and the report cannot be one file"
        );
        [Some(&args.output), args.report.as_ref()]
            .into_iter()
            .flatten()
            .try_for_each(|path| files::check_writable(path))?;
        Ok(Self { args, frames: frames as u64, is_gif, kept: Vec::new() })
    }

    fn add(&mut self, frame: u64, picture: RgbaImage) -> Result<()> {
        if self.is_gif || self.args.duration.is_none() {
            self.kept.push(picture);
            return Ok(());
        }
        let mut name = self.args.output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{:04}.png", frame + 1));
        write_png(&self.args.output.with_file_name(name), picture)
    }

    fn finish(mut self) -> Result<()> {
        if !self.is_gif {
            return self.kept.pop().map_or(Ok(()), |picture| write_png(&self.args.output, picture));
        }
        let mut bytes = Vec::new();
        let mut gif = GifEncoder::new_with_speed(&mut bytes, 10);
        gif.set_repeat(Repeat::Infinite)?;
        // A GIF counts in hundredths of a second. Rounding each frame's end keeps the whole length.
        let end = |frame: u32| (frame * 100 + self.args.fps / 2) / self.args.fps * 10;
        for (frame, mut picture) in
            (0..).zip(progress_bar("encoding", self.frames).wrap_iter(self.kept.into_iter()))
        {
            picture.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
            let delay = Delay::from_numer_denom_ms(end(frame + 1) - end(frame), 1);
            gif.encode_frame(image::Frame::from_parts(picture, 0, 0, delay))?;
        }
        drop(gif);
        Ok(files::write(&self.args.output, &bytes)?)
    }
}
