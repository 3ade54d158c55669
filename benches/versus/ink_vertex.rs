//! 100 splats a frame on a million vertices, and the score. The baseline is [`GridPaint`].

use std::cell::Cell;

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as U};
use ashfx::gpu::{Access, Buffer, Frame, MemoryLocation};
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStorage};

use crate::grid_paint::GridPaint;
use crate::harness::{Bench, Outcome, agree};
use crate::splats::{RADIUS, Splats, ground, race_sizes, scores_agree, smooth};

fn desc() -> InkDesc {
    InkDesc { storage: InkStorage::Vertex, ..InkDesc::default() }
}

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, ground) = (bench.host.gpu().clone(), ground(1000)?);
    let (mut splats, scores) = (Splats::new(bench, RADIUS), [const { Cell::new([0.0; 4]) }; 2]);
    let mut ink = Ink::new(&gpu, &ground, &desc())?;
    let mut smooth_ink = Ink::new(&gpu, &ground, &InkDesc { style: smooth(), ..desc() })?;
    let our_buffer = smooth_ink.vertex_buffer().clone();
    let mut compared = splats.clone().at(&mut smooth_ink, &scores[0]);
    let mut ours = splats.clone().at(&mut ink, &scores[0]);

    let mut paint = GridPaint::new(&gpu, &ground, RADIUS / 2.0)?;
    let buffer = paint.buffer.clone();
    // SAFETY: the host is recording `cmd`, and submits it.
    let mut baseline = |frame: &mut Frame, cmd| unsafe {
        scores[1].set(paint.score());
        splats.frame().iter().for_each(|splat| paint.splat(splat));
        frame.prepare(cmd, &mut [])?;
        paint.upload(frame, cmd)
    };

    bench.run_frames(4, [&mut ours, &mut compared, &mut baseline])?;
    // Our buffer holds more after the attribute.
    let (our_amounts, amounts) =
        (read(&mut bench.host, &our_buffer)?, read(&mut bench.host, &buffer)?);
    let agreement = [
        agree(&our_amounts[..amounts.len()], &amounts, 1, 1, 0.0)?,
        scores_agree(scores[0].get(), scores[1].get(), 0.02)?,
    ];
    let [ours, baseline] = bench.race([&mut ours, &mut baseline])?;
    Ok(Outcome { ours, baseline, floor: None, agreement: agreement.join("; ") })
}

pub fn tenfold(bench: &mut Bench) -> Result<Outcome> {
    let [large, small] = [2.88, 0.911].map(|side| Splats::new(bench, RADIUS / side));
    race_sizes(bench, [(desc(), 2880, large), (desc(), 911, small)])
}

/// From 100,000 vertices, which fit the cache, to a million. Each splat lies on 1,000 of them, so on the smaller
/// mesh they overlap. On the larger, each frame's land on a tenth of it and overlap as much.
pub fn tenfold_from_cache(bench: &mut Bench) -> Result<Outcome> {
    let splats = Splats::new(bench, RADIUS / 0.316);
    race_sizes(bench, [(desc(), 1000, splats.scaled(0.316)), (desc(), 316, splats)])
}

/// The amounts in a vertex buffer.
fn read(host: &mut Host, from: &Buffer) -> Result<Vec<u8>> {
    let gpu = host.gpu().clone();
    let to = Buffer::new(&gpu, "readback", from.size(), U::TRANSFER_DST, MemoryLocation::GpuToCpu)?;
    // SAFETY: the host is recording `cmd`; the buffers have one size, and one is read once the frame is over.
    unsafe {
        host.submit(|_, cmd| {
            gpu.barrier(cmd, Access::TRANSFER_WRITE.and(Access::STORAGE), Access::TRANSFER_READ);
            gpu.device().cmd_copy_buffer(
                cmd,
                from.raw(),
                to.raw(),
                &[vk::BufferCopy::default().size(to.size())],
            );
            gpu.barrier(cmd, Access::TRANSFER_WRITE, Access::HOST_READ);
            Ok(())
        })?;
        host.wait()?;
        Ok(to.read()?.iter().skip(3).step_by(4).copied().collect())
    }
}
