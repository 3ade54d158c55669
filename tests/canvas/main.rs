//! What ink and scratch both promise: safe saved state, no needless work, and no loss on failure.

#[path = "../common/canvas.rs"]
pub mod canvas;
#[path = "../common/mod.rs"]
pub mod common;
#[path = "../memory/meter.rs"]
pub mod meter;

mod cost;
mod failure;
mod history;
mod queries;
mod saved;

use ashfx::Result;
use ashfx::canvas::{Canvas, Checkpoint, Saving};
use ashfx::glam::{Mat4, Vec3, vec3};
use ashfx::gpu::Gpu;
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStorage, InkStyle, Splat};
use ashfx::mesh::{Geometry, shapes};
use ashfx::scratch::{Brush, Scratch, ScratchDesc, ScratchMapping};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    AtlasInk,
    VertexInk,
    Scratch,
}

const KINDS: [Kind; 3] = [Kind::AtlasInk, Kind::VertexInk, Kind::Scratch];

/// A unit quad whose coordinates are exact.
fn quad() -> Geometry {
    shapes::quad(16)
}

/// What a test does to either effect.
trait Effect: Canvas {
    /// Makes the mark with this number.
    fn mark(&mut self, number: u32) -> Result<()>;
    fn score(&self) -> f32;
}

impl Kind {
    fn make(self, gpu: &Gpu, geometry: &Geometry, resolution: u32) -> Result<Box<dyn Effect>> {
        let style = InkStyle { noise: 0.0, fade: 1.0, ..Default::default() };
        let ink = |storage| {
            Ink::new(gpu, geometry, &InkDesc { storage, resolution, style, ..Default::default() })
        };
        let scratch = ScratchDesc {
            mapping: ScratchMapping::Atlas,
            resolution,
            wipes: 2,
            regrowth: 1.0,
            ..Default::default()
        };
        Ok(match self {
            Self::AtlasInk => Box::new(ink(InkStorage::Atlas)?),
            Self::VertexInk => Box::new(ink(InkStorage::Vertex)?),
            Self::Scratch => Box::new(Scratch::new(gpu, geometry, &scratch)?),
        })
    }
}

fn place(number: u32) -> Vec3 {
    vec3((number % 4) as f32 * 0.2 - 0.3, (number % 3) as f32 * 0.25 - 0.25, 0.0)
}

impl Effect for Ink {
    fn mark(&mut self, number: u32) -> Result<()> {
        let (center, team) = (place(number), (number % 4) as u8);
        self.splat(
            Mat4::IDENTITY,
            &Splat { center, team, color: center + 0.5, inner: 0.1, ..Default::default() },
        )
    }
    fn score(&self) -> f32 {
        self.coverage()
            .into_iter()
            .zip([1.0, 2.0, 3.0, 4.0])
            .map(|(fraction, weight)| fraction * weight)
            .sum()
    }
}

impl Effect for Scratch {
    fn mark(&mut self, number: u32) -> Result<()> {
        self.rub(Mat4::IDENTITY, place(number), &Brush::default())?;
        if number % 3 == 2 {
            self.release(0);
        }
        Ok(())
    }
    fn score(&self) -> f32 {
        self.progress()
    }
}

fn saved(host: &mut Host, effect: &mut dyn Effect) -> Result<Vec<u8>> {
    canvas::finish(host, effect.save()?, effect)
}

#[test]
fn every_type_can_cross_threads() {
    fn check<T: Send + Sync>() {}
    check::<(Ink, ashfx::ink::Level, Scratch, Checkpoint, Saving, Splat, Brush)>();
}
