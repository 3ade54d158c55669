//! Makes the command's device, and runs the frames that only advance paint and draw nothing.

use std::ops::Range;

use ash::vk;
use ashfx::Result;
use ashfx::gpu::Frame;
use ashfx::host::{Host, HostDesc};
use ashfx::scene::Stage;

/// More than lavapipe takes to load, in MiB, and for the stacks of its threads on each core.
const TO_START: usize = 352;
const FOR_EACH_CORE: usize = 16;
/// More than it takes to compile the largest of the shaders.
const TO_COMPILE: usize = 128;

/// Ends the command with a message unless this many MiB are free. A driver that runs out crashes.
fn check_room(mebibytes: usize) {
    // The block is never touched, so it costs two system calls.
    std::hint::black_box(Vec::<u8>::with_capacity(mebibytes << 20));
}

pub fn host(desc: &HostDesc<'_>) -> Result<Host> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    check_room(TO_START + FOR_EACH_CORE * cores.min(32));
    Host::new(desc).inspect(|_| check_room(TO_COMPILE))
}

/// As [`Host::submit`]. A driver may compile shaders both in recording and in running the frame.
pub fn submit(
    host: &mut Host,
    record: impl FnOnce(&mut Frame, vk::CommandBuffer) -> Result<()>,
) -> Result<()> {
    check_room(TO_COMPILE);
    host.submit(|frame, cmd| record(frame, cmd).map(|()| check_room(TO_COMPILE)))
}

/// Takes a stage's paint through a span of time, without drawing it.
///
/// A reveal starts once a finished frame has shown that its cover is complete. So a scene that has
/// one is played in steps: fine ones for as long as a reveal could still be under way at the end.
pub fn play(host: &mut Host, stage: &mut Stage, span: Range<f64>) -> Result<()> {
    const STEPS: u32 = 48;
    let covers = stage.scene().object.iter().filter_map(|object| object.scratch.as_ref());
    if let Some(reveal) = covers.filter_map(|cover| cover.reveal).map(f64::from).reduce(f64::max) {
        let start = span.start.min(span.end);
        let last = (span.end - reveal).max(start);
        for (from, to) in [(start, last), (last, span.end)] {
            let steps = (((to - from) / reveal * f64::from(STEPS)).ceil() as u32).clamp(1, STEPS);
            for step in 0..steps {
                catch_up(host, stage, from + (to - from) * f64::from(step) / f64::from(steps))?;
                flush(host, stage)?;
            }
        }
    }
    catch_up(host, stage, span.end)
}

fn catch_up(host: &mut Host, stage: &mut Stage, time: f64) -> Result<()> {
    while !stage.advance(time)? {
        flush(host, stage)?;
    }
    Ok(())
}

/// Runs the stage's waiting work, and waits until its results have come back.
pub fn flush(host: &mut Host, stage: &mut Stage) -> Result<()> {
    // SAFETY: the host records `cmd`, outside any pass, and submits it.
    submit(host, |frame, cmd| unsafe { frame.prepare(cmd, &mut [stage]) })?;
    host.wait()
}
