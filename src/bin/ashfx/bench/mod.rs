//! `ashfx bench`: the frame times of animated scenes.

mod page;
mod results;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use ash::vk;
use ashfx::host::{CommandCounts, Host, HostDesc};

use crate::cli::{Bench, Device};
use crate::output::Output;
use crate::renderer::Renderer;
use crate::source::{BUILT_IN, Source};
use crate::{driver, guard, progress_bar, say};
use results::{Commands, Percentiles, Results, SceneResults, table};

/// Scenes advance by this much a frame, so every device does the same work.
const FRAME_SECONDS: f64 = 1.0 / 60.0;

pub fn run(device: &Device, args: &Bench) -> Result<()> {
    let built_in = BUILT_IN.map(|(name, _)| PathBuf::from(name));
    let scenes = if args.scenes.is_empty() { &built_in[..] } else { &args.scenes };
    let earlier = args.compare.as_deref().map(read_results).transpose()?;
    let outputs: Vec<&Path> = args.json.iter().chain(&args.html).map(PathBuf::as_path).collect();
    guard::check_outputs(&outputs)?;
    guard::spare_inputs(&outputs, args.compare.as_slice())?;
    // A fault in the last scene shows before time is spent on the first.
    for scene in scenes {
        guard::spare_inputs(&outputs, &Source::open(scene, args.model.as_deref())?.inputs)?;
    }

    let mut host = driver::host(&HostDesc { count_commands: true, ..device.host_desc() })?;
    host.gpu().set_timing(true);
    let software = host.info().kind == vk::PhysicalDeviceType::CPU;
    let frames = args.frames.unwrap_or(if software { 60 } else { 300 });
    let scenes = scenes.iter().map(|scene| measure(&mut host, scene, args, frames));
    let scenes = scenes.collect::<Result<_>>()?;
    let results = Results {
        device: host.info().name.clone(),
        software,
        size: args.size,
        msaa: args.msaa,
        scenes,
    };
    host.close()?;

    results.notes(earlier.as_ref()).into_iter().for_each(say);
    say(format_args!("Times are in milliseconds.\n\n{}", table(&results.rows(earlier.as_ref()))));
    say(table(&results.pass_rows()).trim_end());
    let mut output = Output::default();
    if let Some(path) = &args.json {
        output.add(path, (serde_json::to_string_pretty(&results)? + "\n").as_bytes())?;
    }
    if let Some(path) = &args.html {
        output.add(path, page::page(&results, earlier.as_ref()).as_bytes())?;
    }
    output.commit()
}

fn read_results(path: &Path) -> Result<Results> {
    let file = File::open(path).with_context(|| path.display().to_string())?;
    serde_json::from_reader(BufReader::new(file)).with_context(|| {
        format!("{}: it is not the output of `ashfx bench --json`", path.display())
    })
}

/// Each frame is waited for, so its time holds the CPU's work and the device's together.
fn measure(host: &mut Host, scene: &Path, args: &Bench, frames: u32) -> Result<SceneResults> {
    let (name, warm_up) = (scene.display().to_string(), (frames / 10).clamp(2, 30));
    let bar = progress_bar(&name, (warm_up + frames).into());
    let opened = Instant::now();
    let mut stage = Source::open(scene, args.model.as_deref())?.stage(host.gpu())?;
    let mut renderer = Renderer::new(host.gpu(), args.size, args.msaa)?;
    let start = stage.time();
    driver::play(host, &mut stage, 0.0..start)
        .and_then(|()| renderer.picture(host, &mut stage))
        .with_context(|| name.clone())?;
    let start_ms = milliseconds(opened);
    renderer.warm(host.gpu(), &stage)?;

    let (mut frame_ms, mut cpu_ms) = (Vec::new(), Vec::new());
    let mut commands = Vec::new();
    let mut passes = BTreeMap::<&str, Vec<f64>>::new();
    for frame in bar.wrap_iter(0..warm_up + frames) {
        CommandCounts::take();
        let began = Instant::now();
        stage
            .advance(start + f64::from(frame + 1) * FRAME_SECONDS)
            .with_context(|| name.clone())?;
        let view = stage.view(renderer.screen.extent())?;
        // The clock stops before the submit, in which a software device may draw the whole frame.
        let recorded = host.submit(|frame, cmd| {
            // SAFETY: the host records `cmd`, outside any pass, and everything is of its device.
            unsafe { renderer.record(frame, cmd, &mut stage, &view) }.map(|()| milliseconds(began))
        })?;
        host.wait()?;
        if frame >= warm_up {
            frame_ms.push(milliseconds(began));
            cpu_ms.push(recorded);
            commands.push(Commands::from(CommandCounts::take()));
            host.gpu()
                .take_timings(|timing| passes.entry(timing.name).or_default().push(timing.ms));
        }
    }
    Ok(SceneResults {
        name,
        frames: frame_ms.len(),
        frame_ms: Percentiles::of(&frame_ms),
        cpu_ms: Percentiles::of(&cpu_ms),
        gpu_ms: passes.remove(Renderer::WHOLE_FRAME).map(|times| Percentiles::of(&times)),
        passes: passes.iter().map(|(&name, times)| (name.into(), Percentiles::of(times))).collect(),
        start_ms,
        memory_bytes: host.gpu().allocated_bytes(),
        frame_times_ms: frame_ms,
        commands: Commands::most(&commands),
        frame_commands: commands,
    })
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}
