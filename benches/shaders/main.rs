//! What the GPU's compiler says of each pipeline of the built-in material and of the paint.
//!
//! `cargo bench --bench shaders -- [--device NAME] [--json OUT.json] [--all]`
//!
//! Mesa's Radeon driver needs no GPU for this:
//! `RADV_FORCE_FAMILY=navi21 cargo bench --bench shaders -- --device navi21`

mod stand_ins;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, Handle};
use ashfx::crystal::Crystal;
use ashfx::cut::Cut;
use ashfx::glam::{Mat4, Vec3};
use ashfx::gpu::{DepthOrder, Gpu, ShaderStatistics};
use ashfx::host::{Host, HostDesc, Screen, ScreenDesc};
use ashfx::ink::{Ink, InkDesc};
use ashfx::light::{Cascades, Lights, Shadows};
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::panel::Panel;
use ashfx::scratch::{Scratch, ScratchDesc};
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};
use clap::Parser;
use serde_json::json;

/// The figures that are printed without `--all`, by a part of the names that drivers give them.
const HEADLINES: [&str; 6] =
    ["instruction", "vgprs", "register", "subgroups per simd", "cycle", "spilled v"];

#[derive(Parser)]
#[command(about = "Prints the compiler's statistics of each pipeline")]
struct Args {
    /// A device's index, or a part of its name.
    #[arg(long)]
    device: Option<String>,
    /// Also write every figure to this file.
    #[arg(long)]
    json: Option<PathBuf>,
    /// Print every figure that the driver gives.
    #[arg(long)]
    all: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let desc = HostDesc {
        device: args.device.as_deref(),
        shader_statistics: true,
        wrap_device: Some(stand_ins::wrap),
        wrap_allocator: Some(&|_| Arc::new(stand_ins::Heap)),
        ..HostDesc::default()
    };
    let host = match Host::new(&desc) {
        // Many drivers give no statistics, which is no fault.
        Err(ashfx::Error::Unsupported(cause)) if cause.contains("executable_properties") => {
            println!("No statistics: {cause}");
            return Ok(());
        }
        host => host?,
    };
    make_pipelines(host.gpu())?;
    let (device, stages) = (&host.info().name, host.gpu().take_statistics());

    println!("{device}");
    for pipeline in stages.chunk_by(|a, b| a.pipeline == b.pipeline) {
        println!("\n{}", pipeline[0].pipeline);
        pipeline
            .iter()
            .for_each(|stage| println!("  {:17}{}", stage.stage, figures(stage, args.all)));
    }
    if let Some(path) = &args.json {
        let row = |stage: &ShaderStatistics| {
            let values: serde_json::Map<_, _> =
                stage.values.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
            json!({ "pipeline": stage.pipeline, "stage": stage.stage, "cycles": cycles(stage), "values": values })
        };
        let report =
            json!({ "device": device, "stages": stages.iter().map(row).collect::<Vec<_>>() });
        std::fs::write(path, format!("{report:#}\n"))?;
    }
    Ok(host.close()?)
}

/// Makes the pipelines of one object with each effect. Nothing is drawn.
fn make_pipelines(gpu: &Gpu) -> Result<()> {
    let screen =
        Screen::new(gpu, &ScreenDesc { size: [1, 1], samples: 1, depth: DepthOrder::Normal })?;
    // SAFETY: the target is the screen's.
    let surfaces = unsafe { Surfaces::new(gpu, screen.target(), Mode::default()) }?;
    let ink = Ink::new(gpu, &shapes::cube(), &InkDesc { resolution: 64, ..InkDesc::default() })?;
    let scratch = Scratch::new(
        gpu,
        ink.geometry(),
        &ScratchDesc { resolution: 64, ..ScratchDesc::default() },
    )?;
    let (flat, smooth) = (Mesh::new(gpu, ink.geometry())?, Mesh::new(gpu, &shapes::sphere())?);
    let [lit, stone] = [Shading::Lit, Shading::Crystal(Crystal::default())]
        .map(|shading| Material::new(shading, Vec3::ONE));
    let (plain, cut) = (Object::new(&flat, &lit, Mat4::IDENTITY), Cut::default());
    let objects = [
        plain,
        Object { material: &stone, ..plain },
        Object { material: &stone, mesh: &smooth, ..plain },
        Object { ink: Some(&ink), ..plain },
        Object { scratch: Some(&scratch), ..plain },
        Object { cut: Some(&cut), ..plain },
        Object { panel: Some(0), ..plain },
    ];
    surfaces.warm(&Lights::default(), &[Panel::default()], &objects)?;

    // Warming asks only whether there is a shadow map.
    let shadows = Shadows::new(vk::ImageView::from_raw(1), Cascades::new(&[Mat4::IDENTITY])?);
    Ok(surfaces.warm(&Lights { shadows: Some(shadows), ..Lights::default() }, &[], &[plain])?)
}

/// The Radeon compiler's estimate of the cycles for which a wave of 64 lanes occupies a SIMD.
fn cycles(stage: &ShaderStatistics) -> Option<f64> {
    let (_, cycles) = stage.values.iter().find(|(name, _)| name == "Inverse Throughput")?;
    Some(cycles * 64.0 / f64::from(stage.subgroup_size))
}

fn figures(stage: &ShaderStatistics, all: bool) -> String {
    let is_headline = |name: &str| {
        let name = name.to_lowercase();
        HEADLINES.iter().any(|part| name.contains(part)) && !name.starts_with("pre-")
    };
    let given = stage.values.iter().filter(|(name, _)| all || is_headline(name));
    let given = given.map(|(name, value)| format!("{name} {value}"));
    cycles(stage)
        .map(|cycles| format!("Cycles {cycles}"))
        .into_iter()
        .chain(given)
        .collect::<Vec<_>>()
        .join(", ")
}
