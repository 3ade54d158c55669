//! A fast path for *repeats*: plain objects of the same batch as an earlier one. They are most of a large scene.
//!
//! The planner never sees them: they are drawn as further instances in the run of that earlier object.

use rustc_hash::FxHashMap;

use super::batch::Facing;
use super::params::ObjectParams;
use super::{Object, Shading};

/// All that the batch of a plain object depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PlainKey {
    mesh: ash::vk::Buffer,
    facing: Facing,
    is_lit: bool,
    vertex_colors: bool,
}

impl PlainKey {
    #[inline]
    pub fn new(Object { mesh, material, .. }: &Object<'_>, facing: Facing) -> Self {
        let is_lit = matches!(material.shading, Shading::Lit);
        Self { mesh: mesh.buffer.raw(), facing, is_lit, vertex_colors: material.vertex_colors }
    }
}

#[derive(Debug, Default)]
pub(super) struct Repeats {
    batches: FxHashMap<PlainKey, u32>,
    params: Vec<ObjectParams>,
    /// Divides `params` into consecutive spans that each belong to one batch.
    spans: Vec<Span>,
}

#[derive(Debug)]
struct Span {
    key: PlainKey,
    batch: u32,
    length: usize,
}

impl Repeats {
    pub fn clear(&mut self) {
        self.batches.clear();
        self.params.clear();
        self.spans.clear();
    }

    /// Records the batch of the first plain object with this key, which does go through the planner.
    pub fn lead(&mut self, key: PlainKey, batch: u32) {
        self.batches.insert(key, batch);
    }

    /// Adds an object, unless it is the first with its key. Returns whether it was added.
    #[inline(always)]
    pub fn add(&mut self, key: PlainKey, params: ObjectParams) -> bool {
        match self.spans.last_mut() {
            Some(span) if span.key == key => span.length += 1,
            _ => {
                let Some(&batch) = self.batches.get(&key) else { return false };
                self.spans.push(Span { key, batch, length: 1 });
            }
        }
        self.params.push(params);
        true
    }

    /// Each batch with some of its repeats, in the order of the objects.
    pub fn spans(&self) -> impl Iterator<Item = (usize, &[ObjectParams])> {
        let mut rest = &self.params[..];
        self.spans.iter().map(move |span| {
            (span.batch as usize, rest.split_off(..span.length).unwrap_or_default())
        })
    }
}
