//! Moves a stage through time.

use super::timeline::{Action, Series};
use super::{Stage, StageObject, spray, within_object};
use crate::Result;
use crate::error::ensure;
use crate::ink::{DRIP_SECONDS, InkStyle, Splat};
use crate::mesh::Bounds;

/// At most this many events are left waiting for one frame, which bounds their memory.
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
        let moving = self.level.as_ref().map_or(0, |level| level.movers.objects().len());
        self.timeline.check(
            time,
            moving
                + self.objects.iter().filter(|stage_object| stage_object.inked.is_some()).count(),
        )?;
        self.move_to(time)?;
        // The scene's own strokes lie on the mesh at rest, and go on between its events.
        self.objects.iter_mut().try_for_each(|stage_object| stage_object.pose_paint(None))?;
        let is_caught_up = self.apply_due_events();
        // Each event puts what moves in its place and its pose at that time.
        self.objects.iter_mut().try_for_each(|stage_object| {
            stage_object.pose_paint(stage_object.pose().cloned().as_ref())
        })?;
        self.level
            .iter_mut()
            .try_for_each(|level| level.pose(&self.scene, &mut self.objects, time))?;
        is_caught_up
    }

    fn apply_due_events(&mut self) -> Result<bool> {
        let time = self.time;
        // Looking at the backlog costs a step for each object, so a large scene does it less often.
        let events_between_looks = 1 + self.objects.len() / 16;
        for count in 0..EVENTS_A_FRAME {
            if count % events_between_looks == 0 && !self.fits_a_frame() {
                break;
            }
            let Some(event) = self.timeline.next(time) else {
                self.objects.iter_mut().try_for_each(|stage_object| settle(stage_object, time))?;
                if let Some(level) = &mut self.level {
                    level.advance_to(time)?;
                    level.clock.settle(time);
                }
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

    pub(super) fn move_to(&mut self, time: f64) -> Result<()> {
        self.time = time;
        self.panels.iter_mut().for_each(|panel| panel.time = time);
        let mut stage_objects = self.objects.iter_mut().zip(&self.scene.object).enumerate();
        stage_objects.try_for_each(|(index, (stage_object, keys))| {
            stage_object.move_to(keys, time).map_err(within_object(keys, index))
        })
    }

    fn apply(&mut self, event: Series) -> Result<()> {
        let time = event.time();
        match event.action {
            Action::LevelSplat { index } => {
                if let Some(level) = &mut self.level
                    && level.clock.admit_listed(index, time)
                    && can_show(level.ink.style(), &level.splats[index], time, self.time)
                {
                    level.advance_to(time)?;
                    level.pose(&self.scene, &mut self.objects, time.max(0.0))?;
                    level.ink.splat(&level.splats[index])?;
                }
            }
            Action::Splat { object, index } => self.splat_at_rest(object, index, time)?,
            Action::Stroke { object, index } => {
                let Some(covered) = &mut self.objects[object].covered else { return Ok(()) };
                if covered.clock.admit_listed(index, time) {
                    covered.press(index, time)?;
                } else {
                    covered.resume(index, time)?;
                }
            }
            Action::Slice { object, index } => {
                // The strokes that are under way rub up to this time first.
                self.objects[object]
                    .covered
                    .iter_mut()
                    .try_for_each(|covered| covered.advance_to(time))?;
                self.slice(object, index)?;
                self.objects[object].pose_paint(None)?;
            }
            Action::Opening { spray } => self.shoot(spray, !event.done, time)?,
            Action::Shot { spray } => self.shoot(spray, event.done, time)?,
        }
        Ok(())
    }

    fn splat_at_rest(&mut self, object: usize, index: usize, time: f64) -> Result<()> {
        let stage_object = &mut self.objects[object];
        let at_rest = self.scene.object[object]
            .world_from_object(stage_object.model().geometry.bounds(), 0.0);
        if let Some(inked) = &mut stage_object.inked {
            if inked.clock.admit_listed(index, time)
                && can_show(inked.ink.style(), &inked.splats[index], time, self.time)
            {
                inked.advance_to(time)?;
                inked.ink.splat(at_rest, &inked.splats[index])?;
            }
        } else if let Some(level) = &mut self.level {
            let index = level.splat_index(object, index);
            if level.clock.admit_listed(index, time)
                && can_show(level.ink.style(), &level.splats[index], time, self.time)
            {
                level.advance_to(time)?;
                level.place(object, at_rest, None)?;
                level.ink.splat_member(level.id(object), &level.splats[index])?;
            }
        }
        Ok(())
    }

    fn shoot(&mut self, index: usize, number: u64, time: f64) -> Result<()> {
        let Some(level) = &mut self.level else { return Ok(()) };
        let keys = &self.scene.spray[index];
        let (ray, splat) = spray::shot(keys, keys.seed.unwrap_or(index as u32), number);
        let hit = level.aim((&self.scene, &mut self.objects), (ray, &splat), time.max(0.0))?;
        let Some(hit) = hit else { return Ok(()) };

        let splat = Splat { center: hit.point, ..splat };
        if level.clock.admit(time) && can_show(level.ink.style(), &splat, time, self.time) {
            level.advance_to(time)?;
            level.ink.splat(&splat)?;
        }
        self.near.clear();
        let region = Bounds::of([hit.point]).grown(splat.outer);
        level.ink.members_in(region, |id| self.near.push(level.object(id)));
        for &object in &self.near {
            let (StageObject { posed, inked, .. }, keys) =
                (&mut self.objects[object], &self.scene.object[object]);
            if let Some(inked) = inked
                && inked.clock.admit(time)
                && can_show(inked.ink.style(), &splat, time, self.time)
            {
                inked.advance_to(time)?;
                let world_from_object =
                    keys.world_from_object(posed.model.geometry.bounds(), time.max(0.0));
                inked.ink.set_pose(posed.pose(keys, time.max(0.0))?)?;
                inked.ink.splat(world_from_object, &splat)?;
                inked.ink.set_pose(None)?;
            }
        }
        Ok(())
    }
}

/// Whether anything is left `now` of ink that lands at `time`. If not, it need not be painted.
fn can_show(style: &InkStyle, splat: &Splat, time: f64, now: f64) -> bool {
    let last = time.max(0.0) + if splat.drip > 0.0 { DRIP_SECONDS } else { 0.0 };
    // Fading goes in steps of 1/255, so a little more than a full amount is sure to leave nothing.
    f64::from(style.fade) * (now - last) < 1.01
}

fn settle(stage_object: &mut StageObject, time: f64) -> Result<()> {
    if let Some(inked) = &mut stage_object.inked {
        inked.advance_to(time)?;
        inked.clock.settle(time);
    }
    if let Some(covered) = &mut stage_object.covered {
        covered.advance_to(time)?;
        covered.clock.settle(time);
    }
    Ok(())
}
