//! 100 splats a frame on an atlas of 2048 by 2048, and the score. The baseline is [`UvPaint`].

use std::cell::Cell;

use anyhow::Result;
use ashfx::glam::Mat4;
use ashfx::gpu::Frame;
use ashfx::ink::{Ink, InkDesc};

use crate::harness::{Bench, Outcome};
use crate::offscreen::SIDE;
use crate::splats::{RADIUS, Splats, ground, race_sizes, scores_agree, smooth};
use crate::uv_paint::{Unwrapped, UvPaint};

const GROUND_SIDE: u32 = 100;

fn desc(resolution: u32) -> InkDesc {
    InkDesc { resolution, ..InkDesc::default() }
}

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, ground) = (bench.host.gpu().clone(), ground(GROUND_SIDE)?);
    let (mut splats, scores) = (Splats::new(bench, RADIUS), [const { Cell::new([0.0; 4]) }; 2]);
    let mut ink = Ink::new(&gpu, &ground, &desc(SIDE))?;
    let mut smooth_ink = Ink::new(&gpu, &ground, &InkDesc { style: smooth(), ..desc(SIDE) })?;
    let mut compared = splats.clone().at(&mut smooth_ink, &scores[0]);
    let mut ours = splats.clone().at(&mut ink, &scores[0]);

    let placed = [(Unwrapped::new(&gpu, &ground, SIDE)?, Mat4::IDENTITY)];
    let mut paint = UvPaint::new(&mut bench.host, &placed)?;
    // SAFETY: the host is recording `cmd`, and waits for each frame.
    let mut baseline = |frame: &mut Frame, cmd| unsafe {
        scores[1].set(paint.score()?);
        frame.prepare(cmd, &mut [])?;
        paint.paint(frame, cmd, &splats.frame())
    };

    bench.run_frames(4, [&mut ours, &mut compared, &mut baseline])?;
    let agreement = scores_agree(scores[0].get(), scores[1].get(), 0.02)?;
    let [ours, baseline] = bench.race([&mut ours, &mut baseline])?;
    Ok(Outcome { ours, baseline, floor: None, agreement })
}

pub fn tenfold(bench: &mut Bench) -> Result<Outcome> {
    let [large, small] = [RADIUS / 3.16, RADIUS].map(|radius| Splats::new(bench, radius));
    race_sizes(bench, [(desc(4096), GROUND_SIDE, large), (desc(1296), GROUND_SIDE, small)])
}
