//! A tree of boxes, split at medians, that finds the parts of a mesh near a brush.

use glam::{Vec3, Vec3A};

use crate::mesh::Bounds;

/// Nodes lie in depth-first order, so a walk needs no stack.
#[derive(Debug)]
pub(crate) struct Tree(Vec<Node>);

#[derive(Debug, Clone, Copy)]
#[repr(C, align(32))]
struct Node {
    center: Vec3,
    /// The node that follows this one's descendants.
    skip: u32,
    half_size: Vec3,
    /// The index of a leaf's box.
    item: u32,
}

impl Tree {
    pub fn new(boxes: &[Bounds]) -> Self {
        let mut items: Vec<_> = boxes.iter().map(|bounds| bounds.center()).zip(0..).collect();
        let mut tree = Self(Vec::with_capacity(2 * boxes.len()));
        if !items.is_empty() {
            tree.grow(boxes, &mut items);
        }
        tree
    }

    fn grow(&mut self, boxes: &[Bounds], items: &mut [(Vec3, u32)]) -> Bounds {
        let (index, item) = (self.0.len(), items[0].1);
        self.0.push(Node { center: Vec3::ZERO, skip: 0, half_size: Vec3::ZERO, item });
        let bounds = if items.len() == 1 {
            boxes[item as usize]
        } else {
            let [low, high] = Self::split(items, items.len() / 2);
            self.grow(boxes, low).union(self.grow(boxes, high))
        };
        let (center, half_size) = (bounds.center(), 0.5 * bounds.size());
        self.0[index] = Node { center, skip: self.0.len() as u32, half_size, item };
        bounds
    }

    /// Parts points across their longest extent, with `count` of them on the low side.
    pub fn split<T>(items: &mut [(Vec3, T)], count: usize) -> [&mut [(Vec3, T)]; 2] {
        let axis = Bounds::of(items.iter().map(|item| item.0)).size().max_position();
        items.select_nth_unstable_by(count, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        items.split_at_mut(count).into()
    }

    /// Visits the index of every box that `touches`, which is given a center and a half size.
    pub fn visit(&self, touches: impl Fn(Vec3A, Vec3A) -> bool, mut visit: impl FnMut(usize)) {
        let mut index = 0;
        while let Some(node) = self.0.get(index) {
            index += 1;
            if !touches(node.center.into(), node.half_size.into()) {
                index = node.skip as usize;
            } else if node.skip as usize == index {
                visit(node.item as usize);
            }
        }
    }
}
