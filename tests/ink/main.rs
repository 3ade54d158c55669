//! Ink, against areas and pixels that are worked out on the CPU.

#[path = "../common/canvas.rs"]
pub mod canvas;
#[path = "../common/mod.rs"]
pub mod common;
#[path = "../pose/creature.rs"]
#[expect(dead_code, reason = "the tests of poses use the rest")]
mod creature;

mod atlas;
mod blocking;
mod coverage;
mod errors;
mod level;
mod look;
mod material;
mod pieces;
mod poses;
mod samples;
mod sides;
mod state;

use ashfx::Result;
use ashfx::canvas::Canvas;
use ashfx::glam::Vec3;
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStorage, InkStyle, Splat};
use ashfx::mesh::{Geometry, shapes};

/// An atlas with no noise.
fn clean(resolution: u32) -> InkDesc {
    InkDesc {
        resolution,
        style: InkStyle { noise: 0.0, ..Default::default() },
        ..Default::default()
    }
}

/// A unit quad for each storage, with about as many texels as vertices.
fn quads(desc: InkDesc) -> [(Geometry, InkDesc); 2] {
    let vertex = InkDesc { storage: InkStorage::Vertex, ..desc.clone() };
    [(shapes::quad(desc.resolution - 1), vertex), (shapes::quad(1), desc)]
}

/// Red ink that, with no noise, shows out to `radius`.
fn red(center: Vec3, radius: f32) -> Splat {
    Splat { center, inner: 0.5 * radius, outer: 1.5 * radius, color: Vec3::X, ..Default::default() }
}

fn blue(center: Vec3, radius: f32) -> Splat {
    Splat { color: Vec3::Z, team: 1, ..red(center, radius) }
}

fn saved(host: &mut Host, ink: &mut Ink) -> Result<Vec<u8>> {
    canvas::finish(host, ink.save()?, ink)
}
