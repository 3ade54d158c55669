//! One segment a frame, 100 texels long and of radius 16, on a mask of 2048 by 2048 that takes three
//! wipes, and the progress. The baseline draws only within the segment's rectangle: it adds to the mask
//! what the stroke has not yet covered, and then notes that in an image of the stroke. It reduces the
//! whole mask for the progress. The floor is the baseline with no progress.

use std::hint::black_box;

use anyhow::Result;
use ash::vk;
use ashfx::glam::{Mat4, Vec2, Vec4};
use ashfx::gpu::{Access, Blend, Frame, Image, Pipeline};
use ashfx::host::Host;
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, Scratch, ScratchDesc};

use crate::harness::{Bench, Outcome, agree};
use crate::offscreen::{Inputs, SIDE, Target, Targets};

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
            black_box(scratch.progress());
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

struct Baseline {
    walk: Walk,
    targets: Targets,
    mask: Target,
    stroke: Target,
    add_to_mask: Pipeline,
    add_to_stroke: Pipeline,
    /// The least and the greatest corner of what the stroke has touched, in texels.
    touched: Option<[Vec2; 2]>,
}

fn rect([min, max]: [Vec2; 2]) -> vk::Rect2D {
    let (min, size) = (min.as_ivec2(), (max - min).as_uvec2() + 2);
    let extent = vk::Extent2D { width: size.x, height: size.y };
    vk::Rect2D { offset: vk::Offset2D { x: min.x, y: min.y }, extent }
}

impl Baseline {
    fn new(host: &mut Host, walk: Walk) -> Result<Self> {
        let targets = Targets::new(host.gpu(), vk::Format::R8_UNORM, spirv!("reduce.comp.MASK"))?;
        let pipeline = |fragment, op| {
            let blend = Blend::OVER
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE)
                .color_blend_op(op);
            let stages = [spirv!("scratch_line.vert"), fragment];
            // SAFETY: the stages suit the layout.
            unsafe { targets.pipeline(stages, vk::PrimitiveTopology::TRIANGLE_STRIP, blend) }
        };
        Ok(Self {
            walk,
            mask: targets.target(host, SIDE)?,
            stroke: targets.target(host, SIDE)?,
            add_to_mask: pipeline(spirv!("scratch_line.frag.ADD"), vk::BlendOp::ADD)?,
            add_to_stroke: pipeline(spirv!("scratch_line.frag"), vk::BlendOp::MAX)?,
            touched: None,
            targets,
        })
    }

    /// # Safety
    /// `cmd` is recording `frame`, outside a pass.
    unsafe fn rub(&mut self, frame: &mut Frame, cmd: vk::CommandBuffer) -> ashfx::Result<()> {
        let ([from, to], starts) = self.walk.step();
        let (middle, reach) = (SIDE as f32 / 2.0, RADIUS + 1.0);
        let [min, max] = [from.min(to) + middle - reach, from.max(to) + middle + reach];
        let line = [Vec4::from((from, to)), Vec4::new(RADIUS, SIDE as f32, 0.0, 0.0)];
        // SAFETY: the caller's promise; the walk keeps off the edges, and no pass reads what it writes.
        unsafe {
            frame.prepare(cmd, &mut [])?;
            if let Some(rect) = self.touched.take_if(|_| starts).map(rect) {
                let _pass = self.stroke.offscreen.begin(cmd, rect);
                let color = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::COLOR);
                let rect = vk::ClearRect::default().rect(rect).layer_count(1);
                frame.gpu().device().cmd_clear_attachments(cmd, &[color], &[rect]);
            }
            let buffers = [frame.upload(&line)?; 2];
            for (target, pipeline, read) in [
                (&self.mask, &self.add_to_mask, &self.stroke),
                (&self.stroke, &self.add_to_stroke, &self.mask),
            ] {
                let inputs = Inputs { buffers, image: read.offscreen.image() };
                self.targets.draw((frame, cmd), (target, rect([min, max])), pipeline, inputs, 4)?;
            }
        }
        let [least, greatest] = self.touched.unwrap_or([min, max]);
        self.touched = Some([least.min(min), greatest.max(max)]);
        Ok(())
    }
}

fn read(host: &mut Host, mask: &Image) -> Result<Vec<u8>> {
    // SAFETY: each mask is ready to sample, and can be copied.
    Ok(unsafe { host.read_image(mask, vk::ImageAspectFlags::COLOR, Access::SAMPLED, 1) }?)
}

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let (walk, mut scratch) = (Walk::new(bench), card(bench, SIDE)?);
    let mut scored = Baseline::new(&mut bench.host, walk.clone())?;
    let mut unscored = Baseline::new(&mut bench.host, walk.clone())?;
    let masks = [scratch.image().clone(), scored.mask.offscreen.image().clone()];

    let mut ours = walk.on(&mut scratch);
    // SAFETY: the host is recording `cmd`, and waits for each frame.
    let mut baseline = |frame: &mut Frame, cmd| unsafe {
        black_box(scored.mask.counts()?);
        scored.rub(frame, cmd)?;
        scored.targets.reduce((frame, cmd), [&scored.mask])
    };
    // SAFETY: as above.
    let mut floor = |frame: &mut Frame, cmd| unsafe { unscored.rub(frame, cmd) };

    bench.run_frames(5 * SEGMENTS_PER_STROKE as usize, [&mut ours, &mut baseline, &mut floor])?;
    let [our_mask, mask] = masks.map(|mask| read(&mut bench.host, &mask));
    let agreement = agree(&our_mask?, &mask?, 1, 3, 0.0001)?;
    let [ours, baseline, floor] = bench.race([&mut ours, &mut baseline, &mut floor])?;
    Ok(Outcome { ours, baseline, floor: Some(floor), agreement })
}

pub fn tenfold(bench: &mut Bench) -> Result<Outcome> {
    let (walk, mut large, mut small) = (Walk::new(bench), card(bench, 6480)?, card(bench, SIDE)?);
    let [ours, baseline] =
        bench.race_longer(50, [&mut walk.clone().on(&mut large), &mut walk.on(&mut small)])?;
    let agreement = "the baseline is ashfx on a tenth of the texels, with the same stroke".into();
    Ok(Outcome { ours, baseline, floor: None, agreement })
}
