//! The ground and the splats that the ink cases share.

use std::cell::Cell;

use anyhow::{Result, ensure};
use ash::vk;
use ashfx::glam::{DVec4, Mat4, Vec2, Vec3};
use ashfx::gpu::Frame;
use ashfx::ink::{Ink, InkDesc, InkStyle, Splat};
use ashfx::mesh::{Geometry, GeometryDesc, shapes};

use crate::harness::{Bench, Outcome};

pub const PER_FRAME: usize = 100;
/// As `reduce.comp` tells them apart.
pub const TEAM_COLORS: [Vec3; 4] = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE];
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
    /// The side of the square in which one frame's splats land, as a fraction of the ground's. Each frame has
    /// another square.
    spread: f32,
}

impl Splats {
    pub fn new(bench: &mut Bench, radius: f32) -> Self {
        Self { random: bench.random.fork(), radius, spread: 1.0 }
    }

    /// The same splats at a smaller scale: their radius, and the square in which a frame's land.
    pub fn scaled(&self, scale: f32) -> Self {
        Self { radius: self.radius * scale, spread: self.spread * scale, ..self.clone() }
    }

    /// One frame's worth.
    pub fn frame(&mut self) -> [Splat; PER_FRAME] {
        let in_square = |random: &mut fastrand::Rng| Vec2::new(random.f32(), random.f32()) - 0.5;
        let middle = in_square(&mut self.random) * (1.0 - self.spread);
        std::array::from_fn(|_| {
            let team = self.random.u8(0..4);
            let center = on_ground(middle + in_square(&mut self.random) * 0.96 * self.spread);
            let color = TEAM_COLORS[usize::from(team)];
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

    /// The contender that reads an ink's score, and throws them at it.
    pub fn at<'a>(
        mut self,
        ink: &'a mut Ink,
        score: &'a Cell<[f64; 4]>,
    ) -> impl FnMut(&mut Frame, vk::CommandBuffer) -> ashfx::Result<()> + 'a {
        move |frame, cmd| {
            score.set(ink.score().area);
            self.frame().iter().try_for_each(|splat| ink.splat(Mat4::IDENTITY, splat))?;
            // SAFETY: the host is recording `cmd`, and submits it.
            unsafe { frame.prepare(cmd, &mut [ink]) }
        }
    }
}

/// The baselines have no noise. In this style ours has none either, so the results can be compared.
/// What is timed has the default style.
pub fn smooth() -> InkStyle {
    InkStyle { noise: 0.0, ..InkStyle::default() }
}

/// Fails unless each team's area is within the fraction `tolerance` of the baseline's. Returns that
/// finding in words.
pub fn scores_agree(ours: [f64; 4], baseline: [f64; 4], tolerance: f64) -> Result<String> {
    let differences = (DVec4::from(ours) / DVec4::from(baseline) - 1.0).abs();
    let finding = format!(
        "the scores differ from the baseline's by up to {:.2}% (at most {}% may)",
        100.0 * differences.max_element(),
        100.0 * tolerance
    );
    ensure!(differences.cmple(DVec4::splat(tolerance)).all(), finding);
    Ok(finding)
}

/// Races a large ink against a small one. Each is a description, the side of its ground, and its splats, which
/// paint as many texels or vertices as on the other.
pub fn race_sizes(bench: &mut Bench, sizes: [(InkDesc, u32, Splats); 2]) -> Result<Outcome> {
    let splats = sizes.each_ref().map(|(.., splats)| splats.clone());
    let [large, small] =
        sizes.map(|(desc, side, _)| anyhow::Ok(Ink::new(bench.host.gpu(), &ground(side)?, &desc)?));
    let ([on_large, on_small], score) = (splats, Cell::default());
    let [ours, baseline] = bench
        .race([&mut on_large.at(&mut large?, &score), &mut on_small.at(&mut small?, &score)])?;
    let agreement = "the baseline is ashfx at a tenth of the size, painting as many samples".into();
    Ok(Outcome { ours, baseline, floor: None, agreement })
}
