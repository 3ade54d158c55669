//! Every job of meshes, ink and scratch, at one size and at ten times that size.
//!
//! `cargo bench --bench paint -- [GROUP...]`

#[path = "../../tests/memory/meter.rs"]
pub mod meter;

mod blocking;
mod canvas;
mod mesh;
mod shading;

use std::time::Instant;

use anyhow::{Result, ensure};
use ashfx::host::{Host, HostDesc};

/// Runs its jobs at a size of 1 or 10.
type Group = fn(&mut Bench, u32) -> Result<()>;

const GROUPS: [(&str, &str, Group); 6] = [
    ("mesh", "100,000 triangles", mesh::jobs),
    ("atlas", "ink on 1024 by 1024 texels", canvas::atlas_ink),
    ("vertex", "ink on 100,000 vertices", canvas::vertex_ink),
    ("blocking", "a shot at 100,000 triangles", blocking::jobs),
    ("scratch", "a mask of 1024 by 1024", canvas::scratch),
    ("shading", "a picture of 200,000 pixels", shading::jobs),
];

struct Cost {
    job: &'static str,
    ms: f64,
    /// The most heap that it took at once, and the device memory that it added.
    megabytes: f64,
}

struct Bench {
    host: Host,
    costs: Vec<Cost>,
}

impl Bench {
    /// Notes the median time of some rounds of a job, with any frames that it submits, and gives the
    /// last result.
    fn time<T>(
        &mut self,
        job: &'static str,
        rounds: usize,
        mut run: impl FnMut(&mut Host) -> ashfx::Result<T>,
    ) -> Result<T> {
        let (mut times, mut bytes) = (Vec::new(), 0);
        loop {
            let (device, start) = (self.host.gpu().allocated_bytes(), Instant::now());
            let (result, heap) = meter::peak_heap(|| run(&mut self.host));
            self.host.wait()?;
            times.push(start.elapsed());
            bytes = bytes.max(heap + self.host.gpu().allocated_bytes().saturating_sub(device));
            let result = result?;
            if times.len() == rounds {
                let ms = times.select_nth_unstable(rounds / 2).1.as_secs_f64() * 1e3;
                self.costs.push(Cost { job, ms, megabytes: bytes as f64 / 1e6 });
                return Ok(result);
            }
        }
    }
}

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let names = GROUPS.map(|(name, ..)| name);
    for name in &wanted {
        ensure!(names.contains(&&**name), "there is no group {name}; there are {names:?}");
    }
    let mut bench = Bench { host: Host::new(&HostDesc::default())?, costs: Vec::new() };
    println!("{}", bench.host.info().name);
    for (name, size, jobs) in GROUPS {
        if !wanted.is_empty() && !wanted.iter().any(|wanted| wanted == name) {
            continue;
        }
        let mut costs = |size| jobs(&mut bench, size).map(|()| std::mem::take(&mut bench.costs));
        let (small, large) = (costs(1)?, costs(10)?);
        let title = format!("{name}: {size}");
        println!("\n{title:46}       ms  tenfold  ratio      MB  tenfold");
        for (Cost { job, ms, megabytes }, large) in small.iter().zip(large) {
            let (ms_10, ratio, megabytes_10) = (large.ms, large.ms / ms, large.megabytes);
            println!("  {job:44}{ms:9.3}{ms_10:9.3}{ratio:7.1}{megabytes:8.1}{megabytes_10:9.1}");
        }
    }
    Ok(bench.host.close()?)
}
