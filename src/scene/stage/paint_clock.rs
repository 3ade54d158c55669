//! Tracks which of a scene's timed events an ink or a cover has had, so that none is applied twice.

use std::path::{Path, PathBuf};

use super::baked::{self, Difference, Mark};
use crate::Result;
use crate::scene::files;

/// The time in the scene that one ink or cover has reached.
#[derive(Debug, Default)]
pub(super) struct PaintClock {
    /// Fading and regrowth have run up to here.
    passed: f64,
    /// The paint holds every event up to here, and none after. `None` while it catches up.
    pub settled: Option<f64>,
    /// How the scene has changed since its paint was saved.
    pub since_saving: Difference,
    /// The `saved` file. It waits until the objects have been sliced as they were then.
    unread: Option<PathBuf>,
}

impl PaintClock {
    /// For paint that starts from a `saved` file, if there is one. That is as of `time`, and holds those
    /// of the scene's `marks` that `baked` lists.
    pub fn start(
        saved: Option<&Path>,
        baked: Option<&[String]>,
        marks: impl FnOnce() -> Vec<Mark>,
        time: f64,
    ) -> Self {
        saved.map_or_else(Self::default, |path| Self {
            passed: time,
            settled: Some(time),
            since_saving: baked::compare(&marks(), baked, time),
            unread: Some(path.into()),
        })
    }

    /// Gives `load` the bytes of the `saved` file, unless there is none or that has been done.
    pub fn read_saved<T>(&mut self, load: impl FnOnce(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let read = |path: PathBuf| load(&files::read(&path)?).map_err(files::blame(&path));
        self.unread.take().map(read).transpose()
    }

    /// Moves on to `time`, and returns the seconds that have passed.
    pub fn advance_to(&mut self, time: f64) -> f32 {
        let seconds = (time - self.passed).max(0.0);
        self.passed += seconds;
        seconds as f32
    }

    /// Whether an event at `time` is missing from the paint. If so, the caller has to apply it.
    pub fn admit(&mut self, time: f64) -> bool {
        self.settled.take_if(|settled| *settled < time);
        self.settled.is_none()
    }

    /// As [`PaintClock::admit`], for the splat or stroke of this index, which saved paint may lack.
    pub fn admit_listed(&mut self, index: usize, time: f64) -> bool {
        self.since_saving.added.remove(&index) || self.admit(time)
    }

    /// Notes that the paint holds every event up to `time`.
    pub fn settle(&mut self, time: f64) {
        self.settled = Some(self.settled.map_or(time, |settled| settled.max(time)));
    }
}
