//! Sorts the draws of opaque items by pipeline, and gathers those of one batch into runs.

use rustc_hash::FxHashMap;

use super::Phase;
use super::screen_polygon::Rect;
use super::steps::{Action, ItemDraw, StepList};

/// Draws whose order does not matter, as they wait to become steps.
#[derive(Debug, Default)]
pub(super) struct Batches {
    batches: Vec<Batch>,
    index_of: FxHashMap<(Phase, ItemDraw), u32>,
    /// Each draw's batch and item, in the order given.
    draws: Vec<[u32; 2]>,
    /// Indices of `batches`, in the order in which they are drawn.
    order: Vec<u32>,
}

#[derive(Debug)]
struct Batch {
    phase: Phase,
    draw: ItemDraw,
    /// The number of its items. While they are put in place, where the next one goes.
    cursor: u32,
}

impl Batches {
    pub fn clear(&mut self) {
        self.batches.clear();
        self.index_of.clear();
        self.draws.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, phase: Phase, draw: ItemDraw, item: u32) {
        let is_like = |batch: &Batch| (batch.phase, batch.draw) == (phase, draw);
        let index = match self.draws.last() {
            Some(&[last, _]) if is_like(&self.batches[last as usize]) => last,
            _ => *self.index_of.entry((phase, draw)).or_insert_with(|| {
                self.batches.push(Batch { phase, draw, cursor: 0 });
                self.batches.len() as u32 - 1
            }),
        };
        self.batches[index as usize].cursor += 1;
        self.draws.push([index, item]);
    }

    /// Adds one step for each batch. It is a counting sort, so a batch's items keep their order.
    pub fn finish(&mut self, steps: &mut StepList, scissor: Rect) {
        let Self { batches, draws, order, .. } = self;
        order.clear();
        order.extend(0..batches.len() as u32);
        order.sort_unstable_by_key(|&index| (batches[index as usize].draw.pipeline_order(), index));
        let mut end = steps.instances.len() as u32;
        for &index in order.iter() {
            let batch = &mut batches[index as usize];
            let instances = end..end + batch.cursor;
            (batch.cursor, end) = (instances.start, instances.end);
            steps.push(batch.phase, Action::Items(batch.draw, instances), scissor);
        }
        steps.instances.resize(end as usize, 0);
        for &[index, item] in draws.iter() {
            let cursor = &mut batches[index as usize].cursor;
            steps.instances[*cursor as usize] = item;
            *cursor += 1;
        }
    }
}
