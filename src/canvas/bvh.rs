//! A tree of boxes, split at medians, that finds the parts of a mesh near a brush.

use glam::{Vec3, Vec4};
use prefetch_index::prefetch_index;

use crate::mesh::{Bounds, Ray};

/// Set in a child that is an item, not a node.
const ITEM: u32 = 1 << 31;
/// How many nodes of one level a search tests before it goes further down.
const BREADTH: usize = 32;

/// Four boxes side by side, so that one test serves them all.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Boxes {
    /// For each axis.
    pub centers: [Vec4; 3],
    pub half_sizes: [Vec4; 3],
}

impl Boxes {
    /// Up to four boxes.
    pub fn of(boxes: impl IntoIterator<Item = Bounds>) -> Self {
        let mut four = Self::default();
        for (index, bounds) in boxes.into_iter().enumerate() {
            four.set(index, bounds);
        }
        four
    }

    fn set(&mut self, index: usize, bounds: Bounds) {
        for axis in 0..3 {
            self.centers[axis][index] = bounds.center()[axis];
            self.half_sizes[axis][index] = 0.5 * bounds.size()[axis];
        }
    }

    /// Along each axis, how far each box lies from `other`. It is 0 where they overlap.
    pub fn gaps(&self, other: Bounds) -> [Vec4; 3] {
        // Covers the rounding of a box to its center and its size.
        const GROWTH: f32 = 1.001;
        [0, 1, 2].map(|axis| {
            let (center, half) = (self.centers[axis], self.half_sizes[axis] * GROWTH);
            (center - half - other.max[axis]).max(other.min[axis] - center - half).max(Vec4::ZERO)
        })
    }

    /// How far along a ray it enters each box. It is infinite for one that the ray misses.
    pub fn distances_along(&self, ray: Ray) -> Vec4 {
        let direction = ray.direction.normalize_or_zero();
        let (mut enter, mut leave) = (Vec4::ZERO, Vec4::MAX);
        for axis in 0..3 {
            let offset = self.centers[axis] - ray.origin[axis];
            // The margin covers rounding, so that a flat box is met too.
            let half =
                self.half_sizes[axis] * 1.001 + 1e-6 * (offset.abs() + self.centers[axis].abs());
            let per_unit = direction[axis].abs().max(1e-20).recip();
            let middle = offset * direction[axis].signum();
            (enter, leave) =
                (enter.max((middle - half) * per_unit), leave.min((middle + half) * per_unit));
        }
        Vec4::select(enter.cmple(leave), enter, Vec4::INFINITY)
    }

    /// One bit for each box that has a point in common with `other`.
    pub fn touching(&self, other: Bounds) -> u32 {
        let [x, y, z] = self.gaps(other);
        (x + y + z).cmple(Vec4::ZERO).bitmask()
    }
}

#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(64))]
struct Node {
    boxes: Boxes,
    children: [u32; 4],
    /// One bit for each child that there is.
    used: u32,
}

/// The root comes first.
#[derive(Debug)]
pub(crate) struct Bvh(Vec<Node>);

impl Bvh {
    pub fn new(boxes: &[Bounds]) -> Self {
        let mut tree = Self(Vec::new());
        tree.rebuild(boxes.len(), |item| boxes[item], &mut Vec::new());
        tree.0.shrink_to_fit();
        tree
    }

    /// The tree of some items, and those in the order in which it numbers them. Items that lie close together
    /// then do so in memory too.
    pub fn with_sorted<T: Copy>(items: &[T], bounds: impl Fn(&T) -> Bounds) -> (Self, Vec<T>) {
        let mut tree = Self::new(&items.iter().map(bounds).collect::<Vec<_>>());
        let mut sorted = Vec::with_capacity(items.len());
        let children = tree.0.iter_mut().flat_map(|node| &mut node.children);
        for child in children.filter(|child| **child & ITEM != 0) {
            let item = std::mem::replace(child, ITEM | sorted.len() as u32) ^ ITEM;
            sorted.push(items[item as usize]);
        }
        (tree, sorted)
    }

    /// Makes it the tree of `count` other boxes, in the memory that it has. `centers` is working memory.
    pub fn rebuild(
        &mut self,
        count: usize,
        boxes: impl Fn(usize) -> Bounds,
        centers: &mut Vec<(Vec3, u32)>,
    ) {
        centers.clear();
        centers.extend((0..count).map(|item| boxes(item).center()).zip(0..));
        self.0.clear();
        self.grow(&boxes, centers);
    }

    fn grow(&mut self, boxes: &impl Fn(usize) -> Bounds, items: &mut [(Vec3, u32)]) -> Bounds {
        let (index, mut node, mut all) = (self.0.len(), Node::default(), Bounds::EMPTY);
        self.0.push(node);
        // Above the last level, parts come in fours, so that the last nodes are full.
        let unit = if items.len() > 4 { 4 } else { 1 };
        let halve = |items| Self::split(items, unit);
        let quarters = halve(items).into_iter().flat_map(halve).filter(|items| !items.is_empty());
        for (child, items) in quarters.enumerate() {
            let bounds;
            (node.children[child], bounds) = match *items {
                [(_, item)] => (ITEM | item, boxes(item as usize)),
                _ => (self.0.len() as u32, self.grow(boxes, items)),
            };
            node.boxes.set(child, bounds);
            node.used |= 1 << child;
            all = all.union(bounds);
        }
        self.0[index] = node;
        all
    }

    /// Halves points across their longest extent. The low side gets a multiple of `unit`, or all.
    pub fn split<T>(items: &mut [(Vec3, T)], unit: usize) -> [&mut [(Vec3, T)]; 2] {
        let count = (items.len().div_ceil(2 * unit) * unit).min(items.len());
        if count < items.len() {
            let axis = Bounds::of(items.iter().map(|item| item.0)).size().max_position();
            items.select_nth_unstable_by(count, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        }
        items.split_at_mut(count).into()
    }

    /// Visits the index of every box that `touches`, which gives one bit for each of four.
    pub fn visit(&self, touches: impl Fn(&Boxes) -> u32, mut visit: impl FnMut(usize)) {
        self.descend(&[0], &touches, &mut visit);
    }

    /// Searches below up to [`BREADTH`] nodes.
    fn descend(
        &self,
        nodes: &[u32],
        touches: &impl Fn(&Boxes) -> u32,
        visit: &mut impl FnMut(usize),
    ) {
        // A search mostly waits for memory, so both cache lines of every node are loaded side by side.
        for node in nodes.iter().map(|&index| &self.0[index as usize]) {
            prefetch_index(node.boxes.centers.as_slice(), 0);
            prefetch_index(node.children.as_slice(), 0);
        }
        let (mut children, mut count) = ([0; 4 * BREADTH], 0);
        for &index in nodes {
            let node = &self.0[index as usize];
            let touched = touches(&node.boxes) & node.used;
            for (bit, child) in node.children.into_iter().enumerate() {
                children[count] = child;
                count += (touched >> bit & 1) as usize;
            }
        }
        for alike in children[..count].chunk_by(|a, b| (a ^ b) & ITEM == 0) {
            if alike[0] & ITEM != 0 {
                alike.iter().for_each(|&item| visit((item ^ ITEM) as usize));
            } else {
                alike.chunks(BREADTH).for_each(|nodes| self.descend(nodes, touches, visit));
            }
        }
    }

    /// Searches for the nearest item, by any measure of distance. `distances` gives the least that is
    /// possible within each of four boxes. `visit` is given each item that can be nearer than `limit`,
    /// and lowers `limit` if it is.
    pub fn nearest(
        &self,
        limit: &mut f32,
        distances: impl Fn(&Boxes) -> Vec4,
        mut visit: impl FnMut(usize, &mut f32),
    ) {
        self.approach(0, limit, &distances, &mut visit);
    }

    fn approach(
        &self,
        index: u32,
        limit: &mut f32,
        distances: &impl Fn(&Boxes) -> Vec4,
        visit: &mut impl FnMut(usize, &mut f32),
    ) {
        let node = &self.0[index as usize];
        let (distance, mut order) = (distances(&node.boxes), [0, 1, 2, 3]);
        order.sort_unstable_by(|&a, &b| distance[a].total_cmp(&distance[b]));
        for child in order {
            if node.used >> child & 1 != 0 && distance[child] <= *limit {
                match node.children[child] {
                    child if child & ITEM != 0 => visit((child ^ ITEM) as usize, limit),
                    child => self.approach(child, limit, distances, visit),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_box_that_a_plane_cuts_is_visited_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in (0..70).chain([1000]) {
            let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
            let boxes: Vec<_> = (0..count).map(|_| Bounds::of([point()]).grown(0.2)).collect();
            let mut visited = Vec::new();
            let is_cut = |four: &Boxes| four.centers[1].abs().cmple(four.half_sizes[1]).bitmask();
            Bvh::new(&boxes).visit(is_cut, |item| visited.push(item));
            visited.sort_unstable();
            assert!(
                visited
                    .into_iter()
                    .eq((0..count).filter(|&i| boxes[i].min.y * boxes[i].max.y <= 0.0))
            );
        }
    }
}
