//! How long the last frames took.

use std::collections::VecDeque;
use std::time::Duration;

use ashfx::gpu::Gpu;

use crate::renderer::Renderer;

#[derive(Default)]
pub struct Timings {
    /// Whole frames on the clock, in milliseconds, oldest first.
    pub frames: VecDeque<f32>,
    /// Each pass on the device, likewise.
    pub passes: Vec<(&'static str, VecDeque<f32>)>,
}

impl Timings {
    /// How many frames are kept.
    pub const LENGTH: usize = 120;

    /// Adds a frame that drew the scene, with the passes of the newest finished one.
    pub fn add(&mut self, gpu: &Gpu, elapsed: Duration) {
        self.frames.push_back(elapsed.as_secs_f32() * 1e3);
        self.passes.iter_mut().for_each(|(_, times)| times.push_back(0.0));
        gpu.take_timings(|timing| {
            let known = self.passes.iter().position(|(name, _)| *name == timing.name);
            if known.is_none() && timing.name != Renderer::WHOLE_FRAME {
                self.passes.push((timing.name, vec![0.0; self.frames.len()].into()));
            }
            if let Some((_, times)) = self.passes.iter_mut().find(|(name, _)| *name == timing.name)
            {
                times[self.frames.len() - 1] = timing.ms as f32;
            }
        });
        if self.frames.len() > Self::LENGTH {
            self.frames.pop_front();
            self.passes.iter_mut().for_each(|(_, times)| _ = times.pop_front());
        }
        self.passes.retain(|(_, times)| times.iter().any(|&ms| ms > 0.0));
    }
}

/// The median of the last few times, which one slow frame does not move.
pub fn recent(times: &VecDeque<f32>) -> f32 {
    let mut last: arrayvec::ArrayVec<f32, 9> = times.iter().rev().take(9).copied().collect();
    last.sort_by(f32::total_cmp);
    last.get(last.len() / 2).copied().unwrap_or(0.0)
}
