//! The order in which a scene's splats, strokes, shots and slices happen.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::scene::schema::Splat;
use crate::scene::{MAX_EVENTS, MAX_SHOT_TESTS, Scene};
use crate::{Error, Result};

/// What happens. Of two at the same time, the lesser is first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Action {
    LevelSplat {
        index: usize,
    },
    Splat {
        object: usize,
        index: usize,
    },
    Stroke {
        object: usize,
        index: usize,
    },
    /// One of a spray's opening `shots`.
    Opening {
        spray: usize,
    },
    Shot {
        spray: usize,
    },
    /// By an object's plane, counted in the order of their times.
    Slice {
        object: usize,
        index: usize,
    },
}

/// An action that happens `count` times, at even steps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Series {
    pub action: Action,
    first: f64,
    step: f64,
    count: u64,
    /// How many times it has happened.
    pub done: u64,
}

impl Series {
    /// With no time, it happens once, before all else.
    fn new(action: Action, time: Option<f64>, repeat: Option<f64>) -> Self {
        let (step, count) = time.and(repeat).map_or((1.0, 1), |repeat| (repeat, u64::MAX));
        Self { action, first: time.unwrap_or(f64::MIN), step, count, done: 0 }
    }

    /// When it next happens.
    pub fn time(&self) -> f64 {
        self.first + self.done as f64 * self.step
    }

    /// About how many times it happens up to `time`, in all.
    fn count_until(&self, time: f64) -> u64 {
        ((((time - self.first) / self.step).floor() + 1.0) as u64).min(self.count)
    }
}

impl Eq for Series {}

impl Ord for Series {
    /// Reversed, so that a max-heap yields the earliest first.
    fn cmp(&self, other: &Self) -> Ordering {
        other.time().total_cmp(&self.time()).then(other.action.cmp(&self.action))
    }
}

impl PartialOrd for Series {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Debug, Default)]
pub(super) struct Timeline(BinaryHeap<Series>);

impl Timeline {
    /// `settled` gives the time up to which an action has already had its effect. The last of
    /// those events may be listed again, so that rounding loses none.
    pub fn new(scene: &Scene, settled: impl Fn(Action) -> Option<f64>) -> Self {
        let of_level = |(index, splat): (usize, &Splat)| {
            Series::new(Action::LevelSplat { index }, splat.time, scene.ink.repeat)
        };
        let mut all: Vec<_> = scene.ink.splats.iter().enumerate().map(of_level).collect();
        for (object, keys) in scene.object.iter().enumerate() {
            for ink in keys.ink.iter() {
                let splats = ink.splats.iter().enumerate();
                all.extend(splats.map(|(index, splat)| {
                    Series::new(Action::Splat { object, index }, splat.time, ink.repeat)
                }));
            }
            let planes = keys.slice.iter().flat_map(|slice| slice.in_order()).enumerate();
            all.extend(planes.map(|(index, (time, _))| {
                Series::new(Action::Slice { object, index }, Some(time), None)
            }));
            for scratch in keys.scratch.iter() {
                let strokes = scratch.strokes.iter().enumerate();
                all.extend(strokes.map(|(index, stroke)| {
                    Series::new(Action::Stroke { object, index }, stroke.time, scratch.repeat)
                }));
            }
        }
        for (spray, keys) in scene.spray.iter().enumerate() {
            // Opening shots spread over the second before 0, so that sprays cover one another.
            let (count, step) = (keys.shots.into(), 1.0 / f64::from(keys.shots.max(1)));
            all.push(Series {
                action: Action::Opening { spray },
                first: -1.0,
                step,
                count,
                done: 0,
            });
            if keys.rate > 0.0 {
                let step = Some(1.0 / f64::from(keys.rate));
                all.push(Series::new(Action::Shot { spray }, step, step));
            }
        }
        for series in &mut all {
            series.done =
                settled(series.action).map_or(0, |time| series.count_until(time).saturating_sub(1));
        }
        Self(all.into_iter().filter(|series| series.done < series.count).collect())
    }

    /// Fails if too many events fall due by `time`. `objects` is how many objects each shot has to test.
    pub fn check(&self, time: f64, objects: usize) -> Result<()> {
        if self.0.peek().is_none_or(|next| next.time() > time) {
            return Ok(());
        }
        let (mut events, mut shots) = (0_u64, 0_u64);
        for series in &self.0 {
            let due = series.count_until(time).saturating_sub(series.done);
            events = events.saturating_add(due);
            if matches!(series.action, Action::Opening { .. } | Action::Shot { .. }) {
                shots = shots.saturating_add(due);
            }
        }
        Error::check_limit("the number of splats and strokes that are due", events, MAX_EVENTS)?;
        let what = "the number of shots that are due times the number of objects that move or have their own ink";
        Error::check_limit(what, shots * objects as u64, MAX_SHOT_TESTS)
    }

    /// Takes the next event, if it happens by `time`.
    pub fn next(&mut self, time: f64) -> Option<Series> {
        let event = *self.0.peek().filter(|next| next.time() <= time)?;
        self.0.pop();
        if event.done + 1 < event.count {
            self.0.push(Series { done: event.done + 1, ..event });
        }
        Some(event)
    }
}
