//! 100 blocked splats a frame among 1,000 objects, and the score. The baseline is [`UvPaint`], which
//! does not block, and the floor is ours with no blocking.

use std::cell::Cell;

use anyhow::{Context, Result};
use ash::vk;
use ashfx::glam::{Mat4, Quat, Vec3, vec3};
use ashfx::gpu::{Frame, Gpu};
use ashfx::ink::{InkStyle, Level, LevelDesc, MemberDesc, Splat};
use ashfx::mesh::{Geometry, Ray, shapes};

use crate::harness::{Bench, Outcome};
use crate::splats::{PER_FRAME, TEAM_COLORS, scores_agree, smooth};
use crate::uv_paint::{Unwrapped, UvPaint};

/// The side of a floor tile.
const TILE: f32 = 2.0;
/// After so many frames, the same splats come again.
const FRAMES: usize = 32;

/// A floor of tiles. Three in five have a prop just above them, so that nothing is buried.
struct Arena {
    /// The tile, and then the props, each with the side of an atlas that gives it a level's density.
    meshes: [(Geometry, u32); 4],
    /// Each object's mesh and place.
    objects: Vec<(usize, Mat4)>,
    width: f32,
}

impl Arena {
    fn new(bench: &mut Bench, tiles_across: usize) -> Result<Self> {
        let mut tile = shapes::quad(2).to_desc();
        tile.positions.iter_mut().for_each(|position| *position *= TILE);
        let meshes = [
            (Geometry::new(tile)?, 48),
            (shapes::cube(), 80),
            (shapes::uv_sphere(24, 12), 64),
            (shapes::gem(), 64),
        ];
        let mut objects = Vec::new();
        for index in 0..tiles_across * tiles_across {
            let at = vec3((index % tiles_across) as f32, 0.0, (index / tiles_across) as f32) * TILE;
            let lying = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
            objects.push((0, Mat4::from_rotation_translation(lying, at)));
            if index % 5 < 3 {
                let turned = Quat::from_rotation_y(bench.between(0.0, 6.0));
                let place = Mat4::from_rotation_translation(turned, at + Vec3::Y * 0.6);
                objects.push((bench.random.usize(1..meshes.len()), place));
            }
        }
        Ok(Self { meshes, objects, width: (tiles_across - 1) as f32 * TILE })
    }

    fn level(&self, gpu: &Gpu, style: InkStyle) -> Result<Level> {
        let member = |(id, &(mesh, place)): (u64, &(usize, Mat4))| {
            MemberDesc::new(id, &self.meshes[mesh].0, place)
        };
        let members: Vec<_> = (0..).zip(&self.objects).map(member).collect();
        Ok(Level::fitted(gpu, &LevelDesc { style, ..LevelDesc::default() }, &members)?)
    }

    /// Splats where slanted shots from above land.
    fn shots(&self, bench: &mut Bench, level: &Level) -> Result<Vec<Splat>> {
        let shot = |_| {
            let aim = vec3(bench.between(0.0, self.width), 0.0, bench.between(0.0, self.width));
            let direction = vec3(bench.between(-1.0, 1.0), -1.0, bench.between(-1.0, 1.0));
            let ray = Ray { origin: aim - 3.0 * direction, direction };
            let (team, (_, hit)) = (bench.random.u8(0..4), level.pick(ray).context("a miss")?);
            Ok(Splat {
                center: hit.point,
                inner: 0.4,
                outer: 0.8,
                color: TEAM_COLORS[usize::from(team)],
                team,
                direction: Some(direction),
                ..Splat::default()
            })
        };
        (0..FRAMES * PER_FRAME).map(shot).collect()
    }
}

/// The contender that reads a level's score and paints it.
fn painting<'a>(
    mut level: Level,
    splats: &'a [Splat],
    score: &'a Cell<[f64; 4]>,
) -> impl FnMut(&mut Frame, vk::CommandBuffer) -> ashfx::Result<()> + 'a {
    let mut splats = splats.iter().cycle();
    move |frame, cmd| {
        score.set(level.score().area);
        splats.by_ref().take(PER_FRAME).try_for_each(|splat| level.splat(splat))?;
        // SAFETY: the host is recording `cmd`, and submits it.
        unsafe { frame.prepare(cmd, &mut [&mut level]) }
    }
}

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, arena) = (bench.host.gpu().clone(), Arena::new(bench, 25)?);
    let (level, scores) =
        (arena.level(&gpu, InkStyle::default())?, [const { Cell::new([0.0; 4]) }; 3]);
    let blocked = arena.shots(bench, &level)?;
    let unblocked: Vec<_> =
        blocked.iter().map(|splat| Splat { blocked: Some(false), ..splat.clone() }).collect();
    let mut ours = painting(level, &blocked, &scores[0]);
    let mut floor = painting(arena.level(&gpu, InkStyle::default())?, &unblocked, &scores[0]);
    let mut compared = painting(arena.level(&gpu, smooth())?, &unblocked, &scores[2]);

    let meshes = arena.meshes.iter().map(|(geometry, side)| Unwrapped::new(&gpu, geometry, *side));
    let meshes = meshes.collect::<Result<Vec<_>>>()?;
    let placed: Vec<_> =
        arena.objects.iter().map(|&(mesh, place)| (meshes[mesh].clone(), place)).collect();
    let mut paint = UvPaint::new(&mut bench.host, &placed)?;
    let mut frames = unblocked.chunks(PER_FRAME).cycle();
    // SAFETY: the host is recording `cmd`, and waits for each frame.
    let mut baseline = |frame: &mut Frame, cmd| unsafe {
        scores[1].set(paint.score()?);
        frame.prepare(cmd, &mut [])?;
        paint.paint(frame, cmd, frames.next().unwrap_or_default())
    };

    bench.run_frames(4, [&mut ours, &mut baseline, &mut floor, &mut compared])?;
    let agreement = format!("unblocked, {}", scores_agree(scores[2].get(), scores[1].get(), 0.05)?);
    let [ours, baseline, floor] = bench.race([&mut ours, &mut baseline, &mut floor])?;
    Ok(Outcome { ours, baseline, floor: Some(floor), agreement })
}

/// From 410 objects to 4,160.
pub fn tenfold(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, score) = (bench.host.gpu().clone(), Cell::default());
    let mut shot_at = |tiles_across| {
        let arena = Arena::new(bench, tiles_across)?;
        let level = arena.level(&gpu, InkStyle::default())?;
        anyhow::Ok((arena.shots(bench, &level)?, level))
    };
    let ((on_large, large), (on_small, small)) = (shot_at(51)?, shot_at(16)?);
    let [ours, baseline] = bench
        .race([&mut painting(large, &on_large, &score), &mut painting(small, &on_small, &score)])?;
    let agreement = "the baseline is ashfx on a tenth of the objects, with as many splats".into();
    Ok(Outcome { ours, baseline, floor: None, agreement })
}
