//! 100 splats a frame on a million vertices. The baseline scans every vertex for each splat, and
//! uploads all the colors once a frame.

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as U};
use ashfx::gpu::{Access, Buffer, Frame, MemoryLocation};
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStorage};

use crate::harness::{Bench, Outcome, agree};
use crate::splats::{RADIUS, Splats, amounts, ground, race_sizes};

fn desc() -> InkDesc {
    InkDesc { storage: InkStorage::Vertex, ..InkDesc::default() }
}

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, ground) = (bench.host.gpu().clone(), ground(1000)?);
    let mut splats = Splats::new(bench, RADIUS);
    let mut ink = Ink::new(&gpu, &ground, &desc())?;
    let our_buffer = ink.vertex_buffer().clone();
    let mut ours = splats.clone().at(&mut ink);

    let mut colors = vec![[0u8; 4]; ground.positions().len()];
    let buffer = Buffer::with_data(&gpu, "colors", U::VERTEX_BUFFER | U::TRANSFER_SRC, &colors)?;
    let mut baseline = |frame: &mut Frame, cmd| {
        for splat in splats.frame() {
            let [r, g, b] = (splat.color * 255.0).as_u8vec3().to_array();
            let (reach, steepness) =
                (splat.outer * splat.outer, 255.0 / (splat.outer - splat.inner));
            for (position, color) in ground.positions().iter().zip(&mut colors) {
                let distance2 = position.distance_squared(splat.center);
                if distance2 < reach {
                    let amount = ((splat.outer - distance2.sqrt()) * steepness + 0.5) as u8;
                    if amount >= 128 || amount > color[3] {
                        *color = [r, g, b, amount.max(color[3])];
                    }
                }
            }
        }
        let staged = frame.upload(&colors)?;
        let region =
            vk::BufferCopy { src_offset: staged.offset, dst_offset: 0, size: buffer.size() };
        // SAFETY: the host is recording `cmd`, and submits it; the region is the whole buffer.
        unsafe {
            frame.prepare(cmd, &mut [])?;
            gpu.barrier(
                cmd,
                Access::VERTEX_INPUT.and(Access::TRANSFER_WRITE),
                Access::TRANSFER_WRITE,
            );
            gpu.device().cmd_copy_buffer(cmd, staged.buffer, buffer.raw(), &[region]);
            gpu.barrier(cmd, Access::TRANSFER_WRITE, Access::VERTEX_INPUT);
        }
        Ok(())
    };

    for _ in 0..3 {
        bench.host.submit(&mut ours)?;
        bench.host.submit(&mut baseline)?;
    }
    // Our buffer holds more after the attribute.
    let (our_amounts, amounts) =
        (read(&mut bench.host, &our_buffer)?, read(&mut bench.host, &buffer)?);
    let agreement = agree(&our_amounts[..amounts.len()], &amounts, 1, 1, 0.0)?;
    let [ours, baseline] = bench.race([&mut ours, &mut baseline])?;
    Ok(Outcome { ours, baseline, floor: None, agreement })
}

/// On a mesh much smaller than these, a frame's splats would overlap, and paint fewer vertices.
pub fn tenfold(bench: &mut Bench) -> Result<Outcome> {
    race_sizes(bench, [(desc(), 2880, RADIUS / 2.88), (desc(), 911, RADIUS / 0.911)])
}

/// From 100,000 vertices, which fit the cache, to a million. Each splat lies on 1,000 of them. On the
/// smaller mesh they overlap, so a frame there uploads a third less.
pub fn tenfold_from_cache(bench: &mut Bench) -> Result<Outcome> {
    race_sizes(bench, [(desc(), 1000, RADIUS), (desc(), 316, RADIUS / 0.316)])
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
        Ok(amounts(to.read()?))
    }
}
