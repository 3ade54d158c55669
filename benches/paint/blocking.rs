//! The CPU's time for a blocked splat on a dense mesh. It grows with the triangles within the splat.

use std::f32::consts::TAU;

use anyhow::Result;
use ashfx::glam::{Mat4, vec3};
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::mesh::{Geometry, GeometryDesc, shapes};

use crate::Bench;

const ROUNDS: usize = 21;

pub fn jobs(bench: &mut Bench, size: u32) -> Result<()> {
    let rings = (25_000 * size).isqrt();
    let ball = shapes::uv_sphere(2 * rings, rings);
    shoot(bench, "A ball, with a splat of a tenth its radius", &ball, 0.05)?;
    shoot(bench, "A ball, with a splat of its own radius", &ball, 0.5)?;
    shoot(bench, "The same on a tube of a fiftieth as many", &tube(1000 * size)?, 0.5)
}

/// A tube of radius 0.5 around the Y axis. Its triangles are long and thin, as in a CAD model.
fn tube(segments: u32) -> ashfx::Result<Geometry> {
    let ends = |segment: u32| {
        let (sin, cos) = (TAU * segment as f32 / segments as f32).sin_cos();
        [0.5, -0.5].map(|y| vec3(0.5 * sin, y, 0.5 * cos))
    };
    let side = |segment: u32| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|offset| (2 * segment + offset) % (2 * segments));
        [[a, b, c], [c, b, d]]
    };
    Geometry::new(GeometryDesc {
        positions: (0..segments).flat_map(ends).collect(),
        triangles: (0..segments).flat_map(side).collect(),
        ..GeometryDesc::default()
    })
}

/// Shoots from all around at a mesh whose middle is a circle of radius 0.5.
fn shoot(bench: &mut Bench, job: &'static str, mesh: &Geometry, outer: f32) -> Result<()> {
    let mut ink = Ink::new(bench.host.gpu(), mesh, &InkDesc::default())?;
    let mut angle = 0.0;
    bench.time(job, ROUNDS, |_| {
        angle += TAU / ROUNDS as f32;
        let outward = vec3(angle.sin(), 0.0, angle.cos());
        let (center, direction) = (0.5 * outward, Some(-outward));
        let splat = Splat { center, direction, inner: 0.5 * outer, outer, ..Splat::default() };
        ink.splat(Mat4::IDENTITY, &splat)
    })
}
