//! Moves a stage through time.

use super::timeline::{Action, Series};
use super::{Actor, Stage, spray};
use crate::Result;
use crate::error::ensure;
use crate::ink::Splat;
use crate::mesh::Bounds;

/// So many events at most are left waiting for one frame, which bounds their memory.
const EVENTS_A_FRAME: usize = 2048;

impl Stage {
    /// Moves everything to where it is at `time`, and applies the splats and strokes that are due.
    /// Going back moves things back, but leaves the paint.
    ///
    /// Returns false if there were too many for one frame: prepare a frame, and call it again.
    ///
    /// # Errors
    /// If the time is not finite, or more than [`MAX_EVENTS`](crate::scene::MAX_EVENTS) are due.
    pub fn advance(&mut self, time: f64) -> Result<bool> {
        ensure!(time.is_finite(), "the time is not finite");
        self.timeline.check(time, self.actors.len())?;
        self.pose(time);
        // Looking at the backlog costs a step for each object, so a large scene does it less often.
        let events_between_looks = 1 + self.actors.len() / 16;
        for count in 0..EVENTS_A_FRAME {
            if count % events_between_looks == 0 && !self.fits_a_frame() {
                break;
            }
            let Some(event) = self.timeline.next(time) else {
                self.actors.iter_mut().try_for_each(|actor| settle(actor, time))?;
                return Ok(self.fits_a_frame());
            };
            self.apply(event)?;
        }
        Ok(false)
    }

    /// Whether the next frame can record all the paint that waits.
    fn fits_a_frame(&mut self) -> bool {
        self.canvases().map(|canvas| canvas.backlog()).sum::<f32>() <= 1.0
    }

    /// Throws a splat at every object that takes ink, where it is now.
    ///
    /// # Errors
    /// As for [`Ink::splat`](crate::ink::Ink::splat).
    pub fn splat(&mut self, splat: &Splat) -> Result<()> {
        self.actors.iter_mut().try_for_each(|actor| {
            let world_from_object = actor.object().world_from_object;
            actor.ink_mut().map_or(Ok(()), |ink| ink.splat(world_from_object, splat))
        })
    }

    pub(super) fn pose(&mut self, time: f64) {
        self.time = time;
        self.panels.iter_mut().for_each(|panel| panel.time = time);
        self.actors
            .iter_mut()
            .zip(&self.scene.object)
            .for_each(|(actor, keys)| actor.pose(keys, time));
    }

    fn apply(&mut self, event: Series) -> Result<()> {
        let time = event.time();
        match event.action {
            Action::Splat { object, index } => {
                let actor = &mut self.actors[object];
                let at_rest = self.scene.object[object]
                    .world_from_object(actor.model().geometry.bounds(), 0.0);
                if let Some(inked) = &mut actor.inked
                    && inked.clock.admit_listed(index, time)
                {
                    inked.pass(time)?;
                    inked.ink.splat(at_rest, &inked.splats[index])?;
                }
            }
            Action::Stroke { object, index } => {
                let Some(covered) = &mut self.actors[object].covered else { return Ok(()) };
                if covered.clock.admit_listed(index, time) {
                    covered.press(index, time)?;
                } else {
                    covered.resume(index, time)?;
                }
            }
            Action::Opening { spray } => self.shoot(spray, !event.done, time)?,
            Action::Shot { spray } => self.shoot(spray, event.done, time)?,
        }
        Ok(())
    }

    fn shoot(&mut self, index: usize, number: u64, time: f64) -> Result<()> {
        let keys = &self.scene.spray[index];
        let (ray, splat) = spray::shot(keys, keys.seed.unwrap_or(index as u32), number);
        let pose = |object: usize, bounds: Bounds| {
            self.scene.object[object].world_from_object(bounds, time.max(0.0))
        };
        let geometries = self.actors.iter().map(|actor| &actor.model().geometry).enumerate();
        let hits = geometries
            .filter_map(|(object, geometry)| geometry.pick(pose(object, geometry.bounds()), ray));
        let Some(hit) = hits.min_by(|a, b| a.distance.total_cmp(&b.distance)) else {
            return Ok(());
        };

        let splat = Splat { center: hit.point, ..splat };
        for (object, actor) in self.actors.iter_mut().enumerate() {
            let bounds = actor.model().geometry.bounds();
            if let Some(inked) = &mut actor.inked
                && inked.clock.admit(time)
            {
                inked.pass(time)?;
                inked.ink.splat(pose(object, bounds), &splat)?;
            }
        }
        Ok(())
    }
}

fn settle(actor: &mut Actor, time: f64) -> Result<()> {
    if let Some(inked) = &mut actor.inked {
        inked.pass(time)?;
        inked.clock.settle(time);
    }
    if let Some(covered) = &mut actor.covered {
        covered.pass(time)?;
        covered.clock.settle(time);
    }
    Ok(())
}
