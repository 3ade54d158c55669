//! GPU time per pass, from timestamps.

use std::sync::atomic::Ordering;

use ash::vk;

use super::{Gpu, Owned, lock};
use crate::Result;

/// Further timers in one frame measure nothing.
const MAX_TIMERS: usize = 128;

/// How long the device took over a named part of a finished frame.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The frame's number.
    pub frame: u64,
    /// The name given to [`Frame::time`](super::Frame::time).
    pub name: &'static str,
    /// The time in milliseconds, summed over the frame's timers of that name.
    pub ms: f64,
}

/// Measures the commands recorded until it is dropped.
#[must_use = "the timer stops when it is dropped"]
pub struct Timer<'a>(Option<(&'a Gpu, vk::CommandBuffer, vk::QueryPool, u32)>);

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        if let Some((gpu, cmd, pool, query)) = self.0 {
            let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
            // SAFETY: promised to `Frame::time`; the query was reset in this frame.
            unsafe { gpu.device().cmd_write_timestamp(cmd, stage, pool, query) };
        }
    }
}

/// The timestamps of one frame.
#[derive(Default)]
pub(super) struct Queries {
    pool: Option<Owned<vk::QueryPool>>,
    armed: bool,
    names: Vec<&'static str>,
}

impl Queries {
    /// Resets the queries, if timing is on and this frame has not done so yet.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass, and runs before any timer of the frame.
    pub unsafe fn arm(&mut self, gpu: &Gpu, cmd: vk::CommandBuffer) -> Result<()> {
        if self.armed || !gpu.0.timing.load(Ordering::Relaxed) {
            return Ok(());
        }
        let (device, count) = (gpu.device(), 2 * MAX_TIMERS as u32);
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
        // SAFETY: the caller's promise; the last frame that used the pool has finished.
        unsafe {
            let pool = match &mut self.pool {
                Some(pool) => pool,
                slot => {
                    let created = device.create_query_pool(&info.query_count(count), None);
                    slot.insert(Owned::new(gpu, "timers", created)?)
                }
            };
            device.cmd_reset_query_pool(cmd, pool.raw(), 0, count);
        }
        self.armed = true;
        Ok(())
    }

    /// # Safety
    /// `cmd` is recording until the timer is dropped.
    pub unsafe fn start<'a>(
        &mut self,
        gpu: &'a Gpu,
        cmd: vk::CommandBuffer,
        name: &'static str,
    ) -> Timer<'a> {
        let room = self.armed && self.names.len() < MAX_TIMERS;
        Timer(self.pool.as_ref().filter(|_| room).map(|pool| {
            let query = 2 * self.names.len() as u32;
            self.names.push(name);
            // Waiting for earlier work keeps it out of this timer.
            let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
            // SAFETY: the caller's promise; `arm` reset the query.
            unsafe { gpu.device().cmd_write_timestamp(cmd, stage, pool.raw(), query) };
            (gpu, cmd, pool.raw(), query + 1)
        }))
    }

    /// Adds the results of `frame`, which has finished, to `timings`.
    pub fn collect(&mut self, gpu: &Gpu, frame: u64, timings: &mut Vec<Timing>) {
        let mut ticks = [0_u64; 2 * MAX_TIMERS];
        let ticks = &mut ticks[..2 * self.names.len()];
        let flags = vk::QueryResultFlags::TYPE_64;
        let ready = self.pool.as_ref().is_some_and(|pool| {
            // SAFETY: the queries lie within the pool, and the call does not wait.
            !ticks.is_empty()
                && unsafe { gpu.device().get_query_pool_results(pool.raw(), 0, ticks, flags) }
                    .is_ok()
        });
        let period = if ready { gpu.timestamp_period() } else { 0.0 };
        for (&name, pair) in self.names.iter().zip(ticks.chunks(2)).filter(|_| ready) {
            let ms = elapsed_ms(pair[0], pair[1], gpu.0.timestamp_bits, period);
            match timings.iter_mut().find(|timing| (timing.frame, timing.name) == (frame, name)) {
                Some(timing) => timing.ms += ms,
                None => timings.push(Timing { frame, name, ms }),
            }
        }
        self.names.clear();
        self.armed = false;
    }
}

/// The counter has only `valid_bits` bits, and may wrap between the two readings.
fn elapsed_ms(start: u64, end: u64, valid_bits: u32, nanoseconds_per_tick: f32) -> f64 {
    let ticks = end.wrapping_sub(start) & u64::MAX.unbounded_shr(64 - valid_bits);
    ticks as f64 * f64::from(nanoseconds_per_tick) / 1e6
}

impl Gpu {
    /// Switches timers on or off for frames prepared from now on; they start off.
    /// Returns whether they are on, which they cannot be if the queue has no timestamps.
    pub fn set_timing(&self, on: bool) -> bool {
        let on = on && self.0.timestamp_bits > 0;
        self.0.timing.store(on, Ordering::Relaxed);
        on
    }

    /// Passes each timing of the frames last reported finished to `each`, and forgets it. It never waits.
    pub fn take_timings(&self, each: impl FnMut(Timing)) {
        lock(&self.0.timings).drain(..).for_each(each);
    }
}

#[cfg(test)]
mod tests {
    use super::elapsed_ms;

    #[test]
    fn elapsed_time_honors_the_period_and_a_wrapping_counter() {
        assert_eq!(elapsed_ms(1_000, 3_000, 64, 500.0), 1.0);
        assert_eq!(elapsed_ms((1 << 36) - 500, 1_500, 36, 500.0), 1.0);
    }
}
