//! How long the last frames took.

use std::collections::VecDeque;
use std::time::Duration;

use ashfx::gpu::{Gpu, Timing};

use crate::renderer::Renderer;

#[derive(Default)]
pub struct Timings {
    /// Whole frames on the clock, in milliseconds, oldest first.
    pub frames: VecDeque<f32>,
    /// Each pass on the device, likewise.
    pub passes: Vec<(&'static str, VecDeque<f32>)>,
    /// The frames' numbers, and that of the newest whose passes are known.
    numbers: VecDeque<u64>,
    finished: u64,
}

impl Timings {
    /// How many frames are kept.
    pub const LENGTH: usize = 120;

    /// Adds the frame of this number, which drew the scene.
    pub fn add(&mut self, number: u64, elapsed: Duration) {
        self.numbers.push_back(number);
        self.frames.push_back(elapsed.as_secs_f32() * 1e3);
        self.passes.iter_mut().for_each(|(_, times)| times.push_back(0.0));
        if self.frames.len() > Self::LENGTH {
            self.numbers.pop_front();
            self.frames.pop_front();
            self.passes.iter_mut().for_each(|(_, times)| _ = times.pop_front());
        }
    }

    /// Fills in the passes of the frames that have just finished.
    pub fn collect(&mut self, gpu: &Gpu) {
        gpu.take_timings(|Timing { frame, name, ms, .. }| {
            let Ok(index) = self.numbers.binary_search(&frame) else { return };
            if name != Renderer::WHOLE_FRAME && self.passes.iter().all(|pass| pass.0 != name) {
                self.passes.push((name, vec![0.0; self.frames.len()].into()));
            }
            if let Some((_, times)) = self.passes.iter_mut().find(|pass| pass.0 == name) {
                times[index] = ms as f32;
            }
            self.finished = frame;
        });
        self.passes.retain(|(_, times)| times.iter().any(|&ms| ms > 0.0));
    }

    /// A pass's mean over the last few finished frames.
    pub fn mean(&self, times: &VecDeque<f32>) -> f32 {
        let end = self.numbers.partition_point(|&number| number <= self.finished);
        let last = times.range(end.saturating_sub(9)..end);
        last.clone().sum::<f32>() / last.len().max(1) as f32
    }
}

/// The median of the last few times, which one slow frame does not move.
pub fn recent(times: &VecDeque<f32>) -> f32 {
    let mut last: arrayvec::ArrayVec<f32, 9> = times.iter().rev().take(9).copied().collect();
    last.sort_by(f32::total_cmp);
    last.get(last.len() / 2).copied().unwrap_or(0.0)
}
