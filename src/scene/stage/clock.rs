//! The time that an ink or a cover has reached.

use std::path::Path;

use crate::Result;
use crate::canvas::Canvas;
use crate::scene::files;

/// How far through its scene's time some paint is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Clock {
    /// Fading and regrowth have run up to here.
    passed: f64,
    /// The paint holds every event up to here, and none after. `None` while it catches up.
    pub settled: Option<f64>,
}

impl Clock {
    /// Loads a saved file, if there is one, which is as of `time`.
    pub fn start(canvas: &mut dyn Canvas, saved: Option<&Path>, time: f64) -> Result<Self> {
        let Some(path) = saved else { return Ok(Self::default()) };
        canvas.load(&files::read(path)?).map_err(files::blame(path))?;
        Ok(Self { passed: time, settled: Some(time) })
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

    pub fn settle(&mut self, time: f64) {
        self.settled = Some(self.settled.map_or(time, |settled| settled.max(time)));
    }
}
