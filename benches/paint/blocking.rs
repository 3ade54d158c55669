//! The CPU's time for a blocked splat on a dense mesh. It grows with the triangles within the splat.

use std::f32::consts::TAU;

use anyhow::Result;
use ashfx::glam::{Mat4, vec3};
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::mesh::{Geometry, shapes};

use crate::Bench;

const ROUNDS: usize = 21;

pub fn jobs(bench: &mut Bench, size: u32) -> Result<()> {
    let rings = (25_000 * size).isqrt();
    let ball = shapes::uv_sphere(2 * rings, rings);
    shoot(bench, "A ball, with a splat of a tenth its radius", &ball, 0.05)?;
    shoot(bench, "A ball, with a splat of its own radius", &ball, 0.5)?;
    // Few rings make long, thin triangles, as on the cylinders of a CAD model.
    let slivers = shapes::uv_sphere(2_500 * size, 21);
    shoot(bench, "The same on slivers", &slivers, 0.5)
}

/// Shoots at the equator of a ball of radius 0.5, from all around.
fn shoot(bench: &mut Bench, job: &'static str, ball: &Geometry, outer: f32) -> Result<()> {
    let mut ink = Ink::new(bench.host.gpu(), ball, &InkDesc::default())?;
    let mut angle = 0.0;
    bench.time(job, ROUNDS, |_| {
        angle += TAU / ROUNDS as f32;
        let outward = vec3(angle.sin(), 0.0, angle.cos());
        let (center, direction) = (0.5 * outward, Some(-outward));
        let splat = Splat { center, direction, inner: 0.5 * outer, outer, ..Splat::default() };
        ink.splat(Mat4::IDENTITY, &splat)
    })
}
