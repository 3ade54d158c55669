//! Finds the boxes that touch a given box, or pass another test, among many.

use std::ops::{ControlFlow, Range};

use super::Bounds;

/// The most boxes in a leaf.
const LEAF: usize = 8;

/// A tree that halves its boxes at the median. It is quick to build, and stays balanced however
/// the boxes overlap.
#[derive(Debug)]
pub(super) struct BoxTree {
    /// The children of node `n` are `2n + 1` and `2n + 2`, and each has half of its items.
    nodes: Vec<Bounds>,
    items: Vec<(Bounds, u32)>,
}

impl BoxTree {
    /// The boxes are numbered in the order given.
    pub fn new(boxes: impl IntoIterator<Item = Bounds>) -> Self {
        let mut items: Vec<_> = boxes.into_iter().zip(0..).collect();
        let mut nodes = vec![Bounds::EMPTY; 2 * items.len().div_ceil(LEAF).next_power_of_two()];
        build(&mut nodes, 0, &mut items);
        Self { nodes, items }
    }

    /// The indices of the boxes in leaf order. Halving this list repeatedly gives the nodes of the tree.
    pub fn into_order(self) -> Vec<u32> {
        self.items.iter().map(|item| item.1).collect()
    }

    /// Calls `visit` with the number of each box that touches `query`.
    pub fn for_each(&self, query: Bounds, visit: impl FnMut(u32)) {
        self.for_each_where(|bounds| bounds.touches(query), visit);
    }

    /// Calls `visit` with the number of each box that `passes`. If a box passes, so must every box that contains it.
    pub fn for_each_where(&self, passes: impl Fn(Bounds) -> bool, mut visit: impl FnMut(u32)) {
        _ = self.descend(0, 0..self.items.len(), &passes, &mut |item| {
            visit(item);
            ControlFlow::Continue(())
        });
    }

    /// As [`BoxTree::for_each`], but stops after `most` boxes, which is at least 1.
    pub fn for_at_most(&self, mut most: usize, query: Bounds, mut visit: impl FnMut(u32)) {
        _ = self.descend(0, 0..self.items.len(), &|bounds| bounds.touches(query), &mut |item| {
            visit(item);
            most -= 1;
            if most == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }

    fn descend(
        &self,
        node: usize,
        items: Range<usize>,
        passes: &impl Fn(Bounds) -> bool,
        visit: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if !passes(self.nodes[node]) {
            return ControlFlow::Continue(());
        }
        if items.len() <= LEAF {
            let mut passing = self.items[items].iter().filter(|(bounds, _)| passes(*bounds));
            return passing.try_for_each(|&(_, item)| visit(item));
        }
        let middle = items.start + items.len() / 2;
        self.descend(2 * node + 1, items.start..middle, passes, visit)?;
        self.descend(2 * node + 2, middle..items.end, passes, visit)
    }
}

fn build(nodes: &mut [Bounds], node: usize, items: &mut [(Bounds, u32)]) {
    if items.len() <= LEAF {
        nodes[node] = items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.0));
        return;
    }
    // A few dozen centers are enough to tell along which axis they spread most.
    let sample = items.iter().step_by(items.len().div_ceil(32));
    let axis = Bounds::of(sample.map(|item| item.0.center())).size().max_position();
    let place = |item: &(Bounds, u32)| item.0.min[axis] + item.0.max[axis];
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
    let (low, high) = items.split_at_mut(middle);
    build(nodes, 2 * node + 1, low);
    build(nodes, 2 * node + 2, high);
    nodes[node] = nodes[2 * node + 1].union(nodes[2 * node + 2]);
}
