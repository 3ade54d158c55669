//! Lets draws that need the stencil bits share them.
//!
//! A *job* is a few steps that write stencil within a rectangle, and then test it: a count and its
//! caps, for example. Jobs whose rectangles do not overlap cannot disturb each other, and make one
//! *group*: all their writes, then all their tests, each sorted by pipeline, and one clearing. Jobs
//! that differ only in their item, as the caps of a row of identical objects do, first merge into one.

use std::ops::Range;

use super::Phase;
use super::context::Context;
use super::role::StencilPass;
use super::screen_polygon::Rect;
use super::steps::{Action, Step, StepList};
use super::volume::ItemBox;

/// Jobs are compared in pairs, so only this many are arranged together.
const MAX_JOBS: usize = 256;

/// A draw with a scissor of its own costs a GPU about as much as failing the stencil test on this many
/// pixels. Jobs merge if that saves more than the space between them costs.
const PIXELS_PER_DRAW: i64 = 16_384;

#[derive(Debug, Default)]
pub(super) struct StencilGroups {
    jobs: Vec<Job>,
    /// The steps of every job, and then those of the job that is being described.
    steps: Vec<Step>,
    /// For sorting `steps`: each one's place, and its index.
    order: Vec<(Place, usize)>,
    /// Indices of jobs that could merge.
    alike: Vec<usize>,
}

/// A step's sort key: whether it comes after its group's stencil writes, and then its pipeline.
type Place = (bool, (u8, Option<u64>));

#[derive(Debug)]
struct Job {
    phase: Phase,
    /// All that its steps can change.
    rect: Rect,
    /// The box of its item, if it has just one.
    bounds: Option<ItemBox>,
    /// A range of [`StencilGroups::steps`]. It is empty once the job has merged into another.
    steps: Range<usize>,
    /// Whether it shares space with another job. The later of the two has to stay on top where
    /// their surfaces coincide, so neither merges.
    intersects: bool,
    group: usize,
}

impl Job {
    fn shares_pixels_with(&self, other: &Self) -> bool {
        self.phase == other.phase && self.rect.overlaps(other.rect)
    }

    fn shares_space_with(&self, other: &Self) -> bool {
        self.shares_pixels_with(other)
            && self.bounds.zip(other.bounds).is_some_and(|(a, b)| a.may_intersect(&b))
    }
}

impl StencilGroups {
    pub fn clear(&mut self) {
        self.jobs.clear();
        self.steps.clear();
    }

    /// Adds a step to the job that is being described. The first one writes stencil.
    pub fn push(&mut self, action: Action, scissor: Rect) {
        self.steps.push(Step { action, scissor });
    }

    /// Ends the description of a job that uses the stencil bits within `rect`.
    pub fn end_job(
        &mut self,
        context: &Context<'_>,
        steps: &mut StepList,
        phase: Phase,
        rect: Rect,
        bounds: Option<ItemBox>,
    ) {
        let own = self.jobs.last().map_or(0, |last| last.steps.end)..self.steps.len();
        self.jobs.push(Job { phase, rect, bounds, steps: own, intersects: false, group: 0 });
        // Blended draws keep their order, so such a job cannot wait for others.
        if phase.is_blended() || self.jobs.len() >= MAX_JOBS {
            self.finish(context, steps);
        }
    }

    /// Turns the waiting jobs into steps.
    pub fn finish(&mut self, context: &Context<'_>, steps: &mut StepList) {
        let (camera, margin) = (context.camera, context.rules.scissor_margin);
        self.find_intersections();
        self.merge(steps);
        self.jobs.retain(|job| !job.steps.is_empty());
        self.assign_groups(margin);

        self.jobs.sort_unstable_by_key(|job| (job.phase as u8, job.group, job.steps.start));
        for group in self.jobs.chunk_by(|a, b| (a.phase, a.group) == (b.phase, b.group)) {
            self.order.clear();
            for job in group {
                let first = &self.steps[job.steps.start].action;
                self.order.extend(job.steps.clone().map(|index| {
                    let (role, batch) = self.steps[index].action.pipeline_order();
                    let pipeline = (role, batch.or(first.pipeline_order().1));
                    ((index != job.steps.start, pipeline), index)
                }));
            }
            self.order.sort_unstable();
            let phase = group[0].phase;
            for &(_, index) in &self.order {
                let Step { action, scissor } = self.steps[index].clone();
                steps.push(phase, action, scissor);
            }
            // One more pixel is for the rounding of the corners.
            let marked = group.iter().flat_map(|job| job.rect.grown(margin + 1).triangles(camera));
            let clear = Action::Stencil(StencilPass::Clear, steps.add_vertices(marked));
            steps.push(phase, clear, context.everywhere);
        }
        self.clear();
    }

    fn find_intersections(&mut self) {
        for later in 0..self.jobs.len() {
            for earlier in 0..later {
                if self.jobs[later].shares_space_with(&self.jobs[earlier]) {
                    self.jobs[later].intersects = true;
                    self.jobs[earlier].intersects = true;
                }
            }
        }
    }

    /// Merges jobs that differ only in their item. Those items share no space, so on any line of sight
    /// at most one of them has a count that is not zero.
    fn merge(&mut self, steps: &mut StepList) {
        for first in 0..self.jobs.len() {
            let can_merge = |job: &Job| job.bounds.is_some() && !job.intersects;
            let leader = &self.jobs[first];
            if !can_merge(leader) {
                continue;
            }
            let is_alike = |job: &Job| {
                let pairs = leader.steps.clone().zip(job.steps.clone());
                let mut pairs = pairs.map(|(a, b)| (&self.steps[a].action, &self.steps[b].action));
                (job.phase, job.steps.len()) == (leader.phase, leader.steps.len())
                    && pairs.all(|(a, b)| a.can_merge_with(b, &steps.vertices))
            };
            let others = first + 1..self.jobs.len();
            self.alike.clear();
            self.alike.push(first);
            self.alike
                .extend(others.filter(|&i| can_merge(&self.jobs[i]) && is_alike(&self.jobs[i])));

            let rects = || self.alike.iter().map(|&index| self.jobs[index].rect);
            let together = rects().fold(Rect::EMPTY, Rect::union);
            let apart: i64 = rects().map(|rect| rect.area() + PIXELS_PER_DRAW).sum();
            // Each job that lies between them would have to wait for another group.
            let is_between = |job: &Job| {
                !job.steps.is_empty()
                    && job.phase == leader.phase
                    && job.rect.overlaps(together)
                    && !rects().any(|rect| rect.overlaps(job.rect))
            };
            if self.alike.len() > 1
                && together.area() + PIXELS_PER_DRAW < apart
                && !self.jobs.iter().any(is_between)
            {
                self.merge_alike(steps, together);
            }
            // Clearing `bounds` keeps these jobs from being tried for another merge.
            self.alike.iter().for_each(|&index| self.jobs[index].bounds = None);
        }
    }

    /// Makes the first of `alike` do the work of them all.
    fn merge_alike(&mut self, steps: &mut StepList, rect: Rect) {
        let first_instance = steps.instances.len() as u32;
        for &index in &self.alike {
            if let Action::Items(_, item) = &self.steps[self.jobs[index].steps.start].action {
                steps.instances.push(steps.instances[item.start as usize]);
            }
        }
        let leader = self.jobs[self.alike[0]].steps.clone();
        for &index in &self.alike[1..] {
            for (own, other) in leader.clone().zip(std::mem::take(&mut self.jobs[index].steps)) {
                self.steps[own].scissor = self.steps[own].scissor.union(self.steps[other].scissor);
            }
        }
        for step in &mut self.steps[leader] {
            if let Action::Items(_, instances) = &mut step.action {
                *instances = first_instance..steps.instances.len() as u32;
            }
        }
        self.jobs[self.alike[0]].rect = rect;
    }

    /// Gives each job the first group in which its pixels are free.
    fn assign_groups(&mut self, margin: i32) {
        for index in 0..self.jobs.len() {
            let (job, mut is_taken, mut earliest) = (&self.jobs[index], [false; MAX_JOBS], 0);
            let reach = job.rect.grown(margin);
            for other in &self.jobs[..index] {
                if other.phase == job.phase && other.rect.overlaps(reach) {
                    is_taken[other.group] = true;
                    if job.intersects && job.shares_space_with(other) {
                        earliest = earliest.max(other.group + 1);
                    }
                }
            }
            self.jobs[index].group =
                (earliest..index).find(|&group| !is_taken[group]).unwrap_or(index);
        }
    }
}
