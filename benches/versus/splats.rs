//! The ground and the splats that both ink cases use.

use anyhow::Result;
use ash::vk;
use ashfx::glam::{Mat4, Vec2, Vec3};
use ashfx::gpu::Frame;
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::mesh::{Geometry, GeometryDesc, shapes};

use crate::harness::{Bench, Outcome};

const PER_FRAME: usize = 100;
/// The outer radius at which a splat lies on 0.1% of the ground.
pub const RADIUS: f32 = 0.0178;

fn on_ground(at: Vec2) -> Vec3 {
    at.extend(0.01 * (17.0 * at.x).sin() * (13.0 * at.y).cos())
}

/// Rolling ground of about unit area, with `side` by `side` vertices.
pub fn ground(side: u32) -> Result<Geometry> {
    let flat = shapes::quad(side - 1);
    Ok(Geometry::new(GeometryDesc {
        positions: flat.positions().iter().map(|p| on_ground(p.truncate())).collect(),
        triangles: flat.triangles().to_vec(),
        normals: Some(flat.normals().to_vec()),
        ..GeometryDesc::default()
    })?)
}

/// An endless, seeded stream of splats. A clone gives the same ones.
#[derive(Clone)]
pub struct Splats {
    random: fastrand::Rng,
    radius: f32,
}

impl Splats {
    pub fn new(bench: &mut Bench, radius: f32) -> Self {
        Self { random: bench.random.fork(), radius }
    }

    /// One frame's worth.
    pub fn frame(&mut self) -> [Splat; PER_FRAME] {
        std::array::from_fn(|_| {
            let (team, random) = (self.random.u8(0..4), &mut self.random);
            let center = on_ground((Vec2::new(random.f32(), random.f32()) - 0.5) * 0.96);
            let color = Vec3::new(random.f32(), random.f32(), random.f32());
            Splat {
                center,
                inner: 0.5 * self.radius,
                outer: self.radius,
                color,
                team,
                ..Splat::default()
            }
        })
    }

    /// The contender that throws them at an ink.
    pub fn at(
        mut self,
        ink: &mut Ink,
    ) -> impl FnMut(&mut Frame, vk::CommandBuffer) -> ashfx::Result<()> {
        move |frame, cmd| {
            self.frame().iter().try_for_each(|splat| ink.splat(Mat4::IDENTITY, splat))?;
            // SAFETY: the host is recording `cmd`, and submits it.
            unsafe { frame.prepare(cmd, &mut [ink]) }
        }
    }
}

/// The amount in each four bytes. The baselines have no noise, so their colors meet elsewhere.
pub fn amounts(rgba: &[u8]) -> Vec<u8> {
    rgba.iter().skip(3).step_by(4).copied().collect()
}

/// Races a large ink against a small one. Each is a description, the side of its ground, and the
/// radius that paints as many texels or vertices as on the other.
pub fn race_sizes(bench: &mut Bench, sizes: [(InkDesc, u32, f32); 2]) -> Result<Outcome> {
    let splats = sizes.each_ref().map(|&(.., radius)| Splats::new(bench, radius));
    let [large, small] =
        sizes.map(|(desc, side, _)| anyhow::Ok(Ink::new(bench.host.gpu(), &ground(side)?, &desc)?));
    let [on_large, on_small] = splats;
    let [ours, baseline] =
        bench.race([&mut on_large.at(&mut large?), &mut on_small.at(&mut small?)])?;
    let agreement = "the baseline is ashfx at a tenth of the size, painting as many samples".into();
    Ok(Outcome { ours, baseline, floor: None, agreement })
}
