//! 100 splats a frame on an atlas of 2048 by 2048. The baseline keeps a map of positions, and makes one
//! pass over the whole atlas for every ten splats, between two images.

use std::cell::Cell;

use anyhow::{Context, Result};
use ash::vk;
use ashfx::glam::{Vec2, Vec3, Vec4};
use ashfx::gpu::{Frame, Image, ImageDesc};
use ashfx::ink::{Ink, InkDesc, InkStyle};

use crate::harness::{Bench, Outcome, agree};
use crate::sheet::{SIDE, Sheets, read};
use crate::splats::{RADIUS, Splats, amounts, ground, race_sizes};

/// As in `ink_atlas.frag`.
const PER_PASS: usize = 10;
const GROUND_SIDE: u32 = 100;

fn desc(resolution: u32) -> InkDesc {
    // The baseline has no noise. Ours works it out all the same.
    InkDesc {
        resolution,
        style: InkStyle { noise: 0.0, ..InkStyle::default() },
        ..InkDesc::default()
    }
}

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let gpu = bench.host.gpu().clone();
    let mut splats = Splats::new(bench, RADIUS);
    let mut ink = Ink::new(&gpu, &ground(GROUND_SIDE)?, &desc(SIDE))?;
    let (our_image, positions) = (ink.image().context("no atlas")?.clone(), positions(&ink)?);
    let mut ours = splats.clone().at(&mut ink);

    let sheets = Sheets::new(&gpu, vk::Format::R8G8B8A8_UNORM)?;
    let sides = [sheets.sheet(&mut bench.host)?, sheets.sheet(&mut bench.host)?];
    let map = ImageDesc { format: vk::Format::R32G32B32A32_SFLOAT, ..*sides[0].image().desc() };
    let map = ImageDesc { usage: vk::ImageUsageFlags::SAMPLED, ..map };
    // SAFETY: there is one position for each texel, and the stages suit the layout.
    let (map, pipeline) = unsafe {
        (
            Image::with_data(&gpu, "positions", &map, bytemuck::cast_slice(&positions))?,
            sheets.pipeline([spirv!("whole.vert"), spirv!("ink_atlas.frag")], None)?,
        )
    };
    let newest = Cell::new(0);
    // SAFETY: the host is recording `cmd`, and submits it; each pass reads the image that it does not write.
    let mut baseline = |frame: &mut Frame, cmd| unsafe {
        frame.prepare(cmd, &mut [])?;
        for splats in splats.frame().as_chunks::<PER_PASS>().0 {
            let uniforms = splats.each_ref().map(|splat| {
                let color = u32::from_le_bytes((splat.color * 255.0).as_u8vec3().extend(0).into());
                let steepness = (splat.outer - splat.inner).recip();
                [
                    splat.center.extend(splat.outer),
                    Vec4::new(steepness, f32::from_bits(color), 0.0, 0.0),
                ]
            });
            let from = newest.replace(1 - newest.get());
            sheets.draw(
                (frame, cmd),
                &sides[1 - from],
                &pipeline,
                frame.upload(&uniforms)?,
                [&map, sides[from].image()],
            )?;
        }
        Ok(())
    };

    for _ in 0..2 {
        bench.host.submit(&mut ours)?;
        bench.host.submit(&mut baseline)?;
    }
    let [a, b] =
        [&our_image, sides[newest.get()].image()].map(|image| read(&mut bench.host, image));
    // Our image is black where no ink shows.
    let ours_shows: Vec<u8> = a?.chunks(4).map(|texel| u8::from(texel[..3] != [0; 3])).collect();
    let baseline_shows: Vec<u8> =
        amounts(&b?).iter().map(|&amount| u8::from(amount >= 128)).collect();
    let agreement = agree(&ours_shows, &baseline_shows, 1, 0, 0.001)?;
    let [ours, baseline] = bench.race([&mut ours, &mut baseline])?;
    Ok(Outcome { ours, baseline, floor: None, agreement })
}

pub fn tenfold(bench: &mut Bench) -> Result<Outcome> {
    race_sizes(bench, [(desc(4096), GROUND_SIDE, RADIUS / 3.16), (desc(1296), GROUND_SIDE, RADIUS)])
}

/// The point of the surface behind each texel, or one far away.
fn positions(ink: &Ink) -> Result<Vec<Vec4>> {
    let (geometry, uvs) = (ink.geometry(), ink.uvs().context("no UVs")?);
    let mut positions = vec![Vec4::splat(1e6); (SIDE * SIDE) as usize];
    for &triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|vertex| uvs[vertex as usize] * SIDE as f32);
        let (min, max) = (a.min(b).min(c).as_uvec2(), a.max(b).max(c).as_uvec2());
        for (x, y) in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| (x, y))) {
            let [a, b, c] =
                [a, b, c].map(|corner| corner - Vec2::new(x as f32 + 0.5, y as f32 + 0.5));
            let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let (weights, [p, q, r]) = (areas / areas.element_sum(), geometry.corners(triangle));
            if weights.min_element() >= 0.0 {
                positions[(y * SIDE + x) as usize] =
                    (p * weights.x + q * weights.y + r * weights.z).extend(1.0);
            }
        }
    }
    Ok(positions)
}
