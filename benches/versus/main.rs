//! Each effect against a baseline, and against the same scene without it.
//!
//! `cargo bench --bench versus -- [CASE...] [--json OUT.json] [--seed N]`

/// The SPIR-V of a stage in `benches/glsl/`.
macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("ASHFX_SPIRV"), "/benches/glsl/", $name, ".spv")).as_slice()
    };
}

#[cfg(feature = "capi")]
mod c;
mod counts;
mod crystal;
mod cut;
mod forward;
mod grid_paint;
mod harness;
mod ink_atlas;
mod ink_level;
mod ink_vertex;
mod offscreen;
mod panel;
mod pick;
mod plot;
mod pose;
mod record;
mod scratch;
mod slice;
mod splats;
mod uv_paint;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::json;

use harness::{Bench, Outcome};

struct Case {
    name: &'static str,
    run: fn(&mut Bench) -> Result<Outcome>,
    /// The least that the baseline's time over ours should be.
    speedup: f64,
    /// The most that our time over the floor's should be.
    over_floor: Option<f64>,
}

#[rustfmt::skip]
const CASES: &[Case] = &[
    Case { name: "crystal", run: crystal::run, speedup: 2.5, over_floor: Some(2.5) },
    Case { name: "panel", run: panel::run, speedup: 1.4, over_floor: Some(1.15) },
    Case { name: "cut-open", run: cut::open, speedup: 1.4, over_floor: Some(1.0) },
    Case { name: "cut-capped", run: cut::capped, speedup: 1.3, over_floor: Some(1.1) },
    Case { name: "ink-vertex", run: ink_vertex::run, speedup: 1.0, over_floor: None },
    Case { name: "ink-atlas", run: ink_atlas::run, speedup: 2.0, over_floor: None },
    Case { name: "ink-level", run: ink_level::run, speedup: 2.0, over_floor: Some(1.5) },
    Case { name: "scratch", run: scratch::run, speedup: 2.0, over_floor: Some(1.5) },
    Case { name: "ink-vertex-tenfold", run: ink_vertex::tenfold, speedup: 1.0 / 1.5, over_floor: None },
    Case { name: "ink-vertex-tenfold-small", run: ink_vertex::tenfold_from_cache, speedup: 1.0 / 1.5, over_floor: None },
    Case { name: "ink-atlas-tenfold", run: ink_atlas::tenfold, speedup: 1.0 / 1.5, over_floor: None },
    Case { name: "ink-level-tenfold", run: ink_level::tenfold, speedup: 1.0 / 1.5, over_floor: None },
    Case { name: "scratch-tenfold", run: scratch::tenfold, speedup: 1.0 / 1.5, over_floor: None },
    Case { name: "pick", run: pick::run, speedup: 1.3, over_floor: None },
    Case { name: "pose", run: pose::run, speedup: 2.0, over_floor: None },
    Case { name: "slice", run: slice::run, speedup: 2.0, over_floor: None },
    Case { name: "record", run: record::material, speedup: 1.0, over_floor: None },
    Case { name: "record-own-material", run: record::own_shaders, speedup: 1.0 / 1.5, over_floor: None },
    #[cfg(feature = "capi")]
    Case { name: "c-frame", run: c::material, speedup: 1.0 / 1.05, over_floor: None },
    #[cfg(feature = "capi")]
    Case { name: "c-frame-crowd", run: c::crowd, speedup: 1.0 / 1.05, over_floor: None },
    #[cfg(feature = "capi")]
    Case { name: "c-frame-own-material", run: c::own_shaders, speedup: 1.0 / 1.05, over_floor: None },
];

#[derive(Parser)]
#[command(about = "Times each effect against its baseline and its floor")]
struct Args {
    /// The cases to run; all of them by default.
    cases: Vec<String>,
    /// Also write the results to this file.
    #[arg(long)]
    json: Option<PathBuf>,
    /// Also draw the speed-ups in this SVG file.
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Picks the inputs.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many times each contender is timed.
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Draws each picture this many times a frame, so that a fast GPU has enough to do.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// A device's index, or a part of its name.
    #[arg(long)]
    device: Option<String>,
    /// Run under the validation layer, which spoils the times.
    #[arg(long)]
    validate: bool,
    /// Keep each contender's picture in this folder.
    #[arg(long)]
    pictures: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let names: Vec<_> = CASES.iter().map(|case| case.name).collect();
    for name in &args.cases {
        ensure!(
            names.contains(&name.as_str()),
            "there is no case {name}; there are {}",
            names.join(", ")
        );
    }
    let mut bench = Bench::new(&args)?;
    let device = bench.host.info().name.clone();
    println!("{device}, seed {}, medians of {} frames", args.seed, args.rounds);

    let (mut results, mut bars) = (Vec::new(), Vec::new());
    for case in CASES
        .iter()
        .filter(|case| args.cases.is_empty() || args.cases.iter().any(|n| n == case.name))
    {
        bench.start(case.name);
        let outcome = (case.run)(&mut bench).context(case.name)?;
        print(case, &outcome);
        let Outcome { ours, baseline, floor, agreement } = outcome;
        if case.speedup >= 1.0 {
            bars.push((case.name, baseline.ms / ours.ms, case.speedup));
        }
        results.push(json!({
            "name": case.name,
            "ms": ours.ms,
            "baseline_ms": baseline.ms,
            "floor_ms": floor.map(|floor| floor.ms),
            "cpu_ms": ours.cpu_ms,
            "baseline_cpu_ms": baseline.cpu_ms,
            "counts": ours.counts,
            "baseline_counts": baseline.counts,
            "floor_counts": floor.map(|floor| floor.counts),
            "agreement": agreement,
        }));
    }
    bench.host.close()?;
    if let Some(path) = &args.plot {
        std::fs::write(path, plot::svg(&device, &bars)?)?;
    }
    if let Some(path) = &args.json {
        let report = json!({ "device": device, "seed": args.seed, "cases": results });
        std::fs::write(path, format!("{report:#}\n"))?;
    }
    Ok(())
}

fn print(case: &Case, outcome: &Outcome) {
    let verdict = |met| if met { "met" } else { "MISSED" };
    let speedup = outcome.baseline.ms / outcome.ours.ms;
    print!(
        "\n{}: {speedup:.2}x the baseline's speed (target {:.2}x: {})",
        case.name,
        case.speedup,
        verdict(speedup >= case.speedup)
    );
    if let (Some(floor), Some(most)) = (outcome.floor, case.over_floor) {
        let ratio = outcome.ours.ms / floor.ms;
        print!(", {ratio:.2}x the floor's time (target {most}x: {})", verdict(ratio <= most));
    }
    println!("\n  {}", outcome.agreement);
    println!(
        "  {:9}{:>10}{:>10}{:>8}{:>8}{:>10}{:>12}{:>12}{:>12}{:>12}",
        "",
        "ms",
        "on CPU",
        "draws",
        "binds",
        "barriers",
        "vertices",
        "fragments",
        "computed",
        "bytes"
    );
    for (name, lap) in [
        ("ashfx", Some(outcome.ours)),
        ("baseline", Some(outcome.baseline)),
        ("floor", outcome.floor),
    ] {
        if let Some(harness::Lap { ms, cpu_ms, counts }) = lap {
            let cpu_ms = cpu_ms.unwrap_or(ms);
            let counts::Counts { draws, binds, barriers, vertices, fragments, computed, bytes } =
                counts;
            println!(
                "  {name:9}{ms:>10.3}{cpu_ms:>10.3}{draws:>8}{binds:>8}{barriers:>10}{vertices:>12}{fragments:>12}{computed:>12}{bytes:>12}"
            );
        }
    }
}
