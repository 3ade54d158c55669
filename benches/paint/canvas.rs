//! What is done to an ink or a scratch. A small mark covers as many texels or vertices at both sizes.

use anyhow::{Context, Result};
use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Vec3};
use ashfx::gpu::Gpu;
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStorage, InkStyle, Splat};
use ashfx::mesh::{Bounds, Geometry, shapes};
use ashfx::scratch::{Brush, Scratch, ScratchDesc};

use crate::Bench;

const I: Mat4 = Mat4::IDENTITY;
/// The radii of marks, in texels or vertices.
const TINY: f32 = 2.0;
const SMALL: f32 = 16.0;

trait Effect: Canvas {
    fn mark(&mut self, center: Vec3, radius: f32) -> ashfx::Result<()>;
    fn score(&self) -> f32;
    fn score_near(&self, center: Vec3, radius: f32) -> f32;
}

impl Effect for Ink {
    fn mark(&mut self, center: Vec3, outer: f32) -> ashfx::Result<()> {
        self.splat(I, &Splat { center, inner: outer / 2.0, outer, ..Splat::default() })
    }

    fn score(&self) -> f32 {
        self.coverage()[0]
    }

    fn score_near(&self, center: Vec3, radius: f32) -> f32 {
        self.coverage_within(I, center, radius)[self.team_at(I, center).map_or(0, usize::from)]
    }
}

impl Effect for Scratch {
    fn mark(&mut self, center: Vec3, radius: f32) -> ashfx::Result<()> {
        self.rub(I, center, &Brush { radius, ..Brush::default() }).map(|()| self.release(0))
    }

    fn score(&self) -> f32 {
        self.progress()
    }

    fn score_near(&self, center: Vec3, radius: f32) -> f32 {
        self.progress_within(Bounds::of([center]).grown(radius))
    }
}

fn ink(storage: InkStorage, resolution: u32) -> InkDesc {
    let style = InkStyle { fade: 1.0, ..InkStyle::default() };
    InkDesc { storage, resolution, style, ..InkDesc::default() }
}

pub fn atlas_ink(bench: &mut Bench, size: u32) -> Result<()> {
    let desc = ink(InkStorage::Atlas, (size << 20).isqrt());
    jobs(bench, desc.resolution, 32, |gpu, mesh| Ink::new(gpu, mesh, &desc))
}

pub fn vertex_ink(bench: &mut Bench, size: u32) -> Result<()> {
    let side = (size * 100_000).isqrt();
    jobs(bench, side, side - 1, |gpu, mesh| Ink::new(gpu, mesh, &ink(InkStorage::Vertex, 0)))
}

pub fn scratch(bench: &mut Bench, size: u32) -> Result<()> {
    let resolution = (size << 20).isqrt();
    let desc = ScratchDesc { resolution, regrowth: 1.0, ..ScratchDesc::default() };
    jobs(bench, resolution, 32, |gpu, mesh| Scratch::new(gpu, mesh, &desc))
}

/// Runs a frame to its end, and reads the score.
fn frame(host: &mut Host, effect: &mut impl Effect) -> ashfx::Result<f32> {
    // SAFETY: the host is recording `cmd`, and submits it.
    host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [effect]) })?;
    host.wait().map(|()| effect.score())
}

/// On a unit quad of `detail` cells and `side` texels or vertices along a side.
fn jobs<E: Effect>(
    bench: &mut Bench,
    side: u32,
    detail: u32,
    make: impl Fn(&Gpu, &Geometry) -> ashfx::Result<E>,
) -> Result<()> {
    let [tiny, small] = [TINY, SMALL].map(|radius| radius / side as f32);
    let mut random = fastrand::Rng::with_seed(1);
    let mut anywhere = || Vec3::new(random.f32() - 0.5, random.f32() - 0.5, 0.0);
    let ready = |host: &mut Host, mesh: &Geometry| {
        let mut effect = make(host.gpu(), mesh)?;
        frame(host, &mut effect).map(|_| effect)
    };
    let (mesh, _first) = bench.time("make the mesh and the first", 3, |host| {
        let mesh = shapes::quad(detail);
        ready(host, &mesh).map(|first| (mesh, first))
    })?;
    let effect = &mut bench.time("make another on that mesh", 3, |host| ready(host, &mesh))?;

    bench.time("a small mark, and the score", 21, |host| {
        effect.mark(anywhere(), small)?;
        frame(host, effect)
    })?;
    bench.time("fade those 21 marks", 21, |host| {
        effect.advance(0.01)?;
        frame(host, effect)
    })?;
    bench.time("checkpoint, a small mark, roll back", 21, |host| {
        let checkpoint = effect.checkpoint()?;
        effect.mark(anywhere(), small)?;
        effect.roll_back(&checkpoint)?;
        frame(host, effect)
    })?;
    bench.time("1,000 small queries", 5, |_| {
        Ok((0..1000).map(|_| effect.score_near(anywhere(), small)).sum::<f32>())
    })?;
    bench.time("10,000 tiny marks", 3, |host| {
        (0..10_000).try_for_each(|_| effect.mark(anywhere(), tiny))?;
        frame(host, effect)
    })?;
    let saved = bench.time("save", 3, |host| {
        let saving = effect.save()?;
        frame(host, effect)?;
        saving.bytes()
    })?;
    let saved = saved.context("the save did not finish")?;
    bench.time("load", 3, |host| {
        effect.load(&saved)?;
        frame(host, effect)
    })?;
    bench.time("reset, and one mark over everything", 3, |host| {
        effect.reset();
        effect.mark(Vec3::ZERO, 2.0)?;
        frame(host, effect)
    })?;
    bench.time("fade everything", 3, |host| {
        effect.advance(0.01)?;
        frame(host, effect)
    })?;
    Ok(())
}
