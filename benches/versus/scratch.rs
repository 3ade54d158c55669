//! One segment a frame, 100 texels long and of radius 16, on a mask of 2048 by 2048 that takes three
//! wipes. The baseline draws the line into an image of the stroke, adds that image's difference from its
//! last state to the whole mask, and copies the whole image for the next frame.

use anyhow::Result;
use ash::vk;
use ashfx::glam::{Mat4, Vec2, Vec4};
use ashfx::gpu::{Access, Frame};
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, Scratch, ScratchDesc};

use crate::harness::{Bench, Outcome, agree};
use crate::sheet::{SIDE, Sheets, read};

/// In texels.
const LENGTH: f32 = 100.0;
const RADIUS: f32 = 16.0;
const WIPES: u32 = 3;
const SEGMENTS_PER_STROKE: u32 = 8;

/// An endless, seeded walk over the middle of the mask, in texels from its center. A clone takes the same one.
#[derive(Clone)]
struct Walk {
    random: fastrand::Rng,
    at: Vec2,
    steps: u32,
}

impl Walk {
    fn new(bench: &mut Bench) -> Self {
        Self { random: bench.random.fork(), at: Vec2::ZERO, steps: 0 }
    }

    /// The next segment, and whether it starts a stroke.
    fn step(&mut self) -> ([Vec2; 2], bool) {
        let step = Vec2::from_angle(self.random.f32() * std::f32::consts::TAU) * LENGTH;
        let from = self.at;
        self.at +=
            if (from + step).length() < 900.0 || step.dot(from) < 0.0 { step } else { -step };
        self.steps += 1;
        ([from, self.at], self.steps % SEGMENTS_PER_STROKE == 1)
    }

    /// The contender that rubs a unit quad.
    fn on(
        mut self,
        scratch: &mut Scratch,
    ) -> impl FnMut(&mut Frame, vk::CommandBuffer) -> ashfx::Result<()> {
        let side = scratch.image().desc().extent.width as f32;
        let brush = Brush { radius: RADIUS / side, ..Brush::default() };
        move |frame, cmd| {
            let (ends, starts) = self.step();
            let [from, to] = ends.map(|end| (end * Vec2::new(1.0, -1.0) / side).extend(0.0));
            if starts {
                scratch.release(0);
                scratch.rub(Mat4::IDENTITY, from, &brush)?;
            }
            scratch.rub(Mat4::IDENTITY, to, &brush)?;
            // SAFETY: the host is recording `cmd`, and submits it.
            unsafe { frame.prepare(cmd, &mut [scratch]) }
        }
    }
}

fn card(bench: &Bench, resolution: u32) -> Result<Scratch> {
    let desc = ScratchDesc { resolution, wipes: WIPES, ..ScratchDesc::default() };
    Ok(Scratch::new(bench.host.gpu(), &shapes::quad(1), &desc)?)
}

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, mut walk, mut scratch) =
        (bench.host.gpu().clone(), Walk::new(bench), card(bench, SIDE)?);
    let our_mask = scratch.image().clone();
    let mut ours = walk.clone().on(&mut scratch);

    let sheets = Sheets::new(&gpu, vk::Format::R8_UNORM)?;
    let host = &mut bench.host;
    let (mask, stroke, before) = (sheets.sheet(host)?, sheets.sheet(host)?, sheets.sheet(host)?);
    // SAFETY: the stages suit the layout.
    let (line, add) = unsafe {
        (
            sheets.pipeline(
                [spirv!("scratch_line.vert"), spirv!("scratch_line.frag")],
                Some(vk::BlendOp::MAX),
            )?,
            sheets.pipeline(
                [spirv!("whole.vert"), spirv!("scratch_add.frag")],
                Some(vk::BlendOp::ADD),
            )?,
        )
    };
    let (from, to) = (stroke.image(), before.image());
    let (layers, extent) = (from.level(0), from.desc().extent.into());
    let whole =
        vk::ImageCopy::default().src_subresource(layers).dst_subresource(layers).extent(extent);
    // SAFETY: the host is recording `cmd`, and submits it; no pass reads the image that it writes.
    let mut baseline = |frame: &mut Frame, cmd| unsafe {
        frame.prepare(cmd, &mut [])?;
        let (ends, starts) = walk.step();
        if starts {
            from.clear(cmd, Access::SAMPLED, Access::SAMPLED);
            to.clear(cmd, Access::SAMPLED, Access::SAMPLED);
        }
        let uniforms = frame
            .upload(&[Vec4::from((ends[0], ends[1])), Vec4::new(RADIUS, SIDE as f32, 0.0, 0.0)])?;
        sheets.draw((frame, cmd), &stroke, &line, uniforms, [to; 2])?;
        sheets.draw((frame, cmd), &mask, &add, uniforms, [from, to])?;
        let (read, write) = (Access::TRANSFER_READ, Access::TRANSFER_WRITE);
        from.barrier(cmd, Access::SAMPLED, read);
        to.barrier(cmd, Access::SAMPLED, write);
        gpu.device().cmd_copy_image(cmd, from.raw(), read.layout, to.raw(), write.layout, &[whole]);
        from.barrier(cmd, read, Access::SAMPLED);
        to.barrier(cmd, write, Access::SAMPLED);
        Ok(())
    };

    for _ in 0..5 * SEGMENTS_PER_STROKE {
        host.submit(&mut ours)?;
        host.submit(&mut baseline)?;
    }
    let agreement = agree(&read(host, &our_mask)?, &read(host, mask.image())?, 1, 3, 0.0001)?;
    let [ours, baseline] = bench.race([&mut ours, &mut baseline])?;
    Ok(Outcome { ours, baseline, floor: None, agreement })
}

pub fn tenfold(bench: &mut Bench) -> Result<Outcome> {
    let (walk, mut large, mut small) = (Walk::new(bench), card(bench, 6480)?, card(bench, SIDE)?);
    let [ours, baseline] =
        bench.race([&mut walk.clone().on(&mut large), &mut walk.on(&mut small)])?;
    let agreement = "the baseline is ashfx on a tenth of the texels, with the same stroke".into();
    Ok(Outcome { ours, baseline, floor: None, agreement })
}
