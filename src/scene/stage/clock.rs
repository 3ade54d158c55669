//! The time that an ink or a cover has reached.

use std::path::Path;

use super::baked::{self, Difference, Mark};
use crate::Result;
use crate::canvas::Canvas;
use crate::scene::files;

/// How far through its scene's time some paint is.
#[derive(Debug, Default)]
pub(super) struct Clock {
    /// Fading and regrowth have run up to here.
    passed: f64,
    /// The paint holds every event up to here, and none after. `None` while it catches up.
    pub settled: Option<f64>,
    /// How the scene has changed since its paint was saved.
    pub since_saving: Difference,
}

impl Clock {
    /// Loads a `saved` file, if there is one. It is as of `time`, and holds those of the scene's
    /// `marks` that `baked` lists.
    pub fn start(
        canvas: &mut dyn Canvas,
        saved: Option<&Path>,
        baked: Option<&[String]>,
        marks: impl FnOnce() -> Vec<Mark>,
        time: f64,
    ) -> Result<Self> {
        let Some(path) = saved else { return Ok(Self::default()) };
        canvas.load(&files::read(path)?).map_err(files::blame(path))?;
        Ok(Self::resume(baked, marks(), time))
    }

    /// For paint that has been loaded.
    pub fn resume(baked: Option<&[String]>, marks: Vec<Mark>, time: f64) -> Self {
        Self {
            passed: time,
            settled: Some(time),
            since_saving: baked::compare(&marks, baked, time),
        }
    }

    /// Moves on to `time`, and returns the seconds that have passed.
    pub fn pass(&mut self, time: f64) -> f32 {
        let seconds = (time - self.passed).max(0.0);
        self.passed += seconds;
        seconds as f32
    }

    /// Whether an event at `time` is still to be applied, which the caller then does.
    pub fn admit(&mut self, time: f64) -> bool {
        self.settled.take_if(|settled| *settled < time);
        self.settled.is_none()
    }

    /// As [`Clock::admit`], for the splat or stroke of this index, which saved paint may lack.
    pub fn admit_listed(&mut self, index: usize, time: f64) -> bool {
        self.since_saving.added.remove(&index) || self.admit(time)
    }

    pub fn settle(&mut self, time: f64) {
        self.settled = Some(self.settled.map_or(time, |settled| settled.max(time)));
    }
}
