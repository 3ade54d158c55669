//! The objects of one view as they are drawn: their parameters, and the batch of each.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Object;
use super::batch::{Batch, BatchKey};
use super::outline::CutLines;
use super::params::{CrystalObjectParams, LayerParams, ObjectParams};
use super::repeats::Repeats;
use super::sorting::SortedTriangles;
use super::switches::Shards;
use super::variant::Variant;
use crate::Result;
use crate::gpu::Frame;
use crate::ink::InkParams;
use crate::mask::{Item, MaskSupport, Phase, Plan, Run};
use crate::mesh::Bounds;

/// What a view's draws read, and the memory that gathering it takes.
#[derive(Debug, Default)]
pub(super) struct Instances {
    /// One for each part of each object, except for the [repeats](super::repeats).
    pub objects: Vec<ObjectParams>,
    pub crystals: Vec<CrystalObjectParams>,
    /// One for each object that is a member of a level.
    pub members: Vec<InkParams>,
    /// The first is for draws with no ink, no cover and a simple front.
    pub layers: Vec<LayerParams>,
    /// One for each object, except for the repeats.
    pub places: Vec<Place>,
    pub repeats: Repeats,
    pub batches: Vec<Batch>,
    /// The translucent objects from far to near: each one's depth in view space, and its index.
    pub blended: Vec<(f32, usize)>,
    /// The parts of assemblies that have caps of their own.
    pub part_caps: Vec<PartCap>,
    /// The indices of the objects that have an outline, and a cut or a panel.
    pub outlined_cuts: Vec<usize>,
    pub cut_lines: CutLines,
    pub sorted: SortedTriangles,
    /// Working memory: the blended items that the plan draws.
    pub shown_blended: Vec<u32>,
    pub by_key: FxHashMap<BatchKey, u32>,
    /// A number for each pipeline, in the order in which objects first need them.
    pub pipelines: FxHashMap<Variant, u32>,
}

impl Instances {
    pub fn clear(&mut self) {
        self.objects.clear();
        self.crystals.clear();
        self.members.clear();
        self.layers.clear();
        self.layers.push(LayerParams::zeroed());
        self.places.clear();
        self.repeats.clear();
        self.batches.clear();
        self.blended.clear();
        self.part_caps.clear();
        self.outlined_cuts.clear();
        self.cut_lines.clear();
        self.sorted.clear();
        self.by_key.clear();
        self.pipelines.clear();
    }

    /// The items for the planner: first `objects`, which leaves out the repeats. A translucent object
    /// is two items, its opaque part with its cap and then the rest. The parts' caps come last.
    pub fn items<'a>(&self, objects: &[Object<'a>]) -> impl Iterator<Item = Item<'a>> {
        let opaque = objects.iter().zip(&self.places).map(|(object, place)| Item {
            bounds: place.bounds,
            batch: Some(self.batches[place.batch as usize].key),
            closed: place.is_capped_whole,
            shaders: MaskSupport::InstanceClipping,
            ..object.item()
        });
        let blended = self.blended.iter().map(|&(_, index)| Item {
            blended: true,
            closed: false,
            ..objects[index].item()
        });
        let caps = self.part_caps.iter();
        let caps = caps.map(|cap| Item { part_cap: Some(cap.color), ..objects[cap.object].item() });
        opaque.chain(blended).chain(caps)
    }

    /// The index of the object that an item of the plan stands for, and whether the item is its
    /// blended part. Those items follow all the objects, and are followed by the parts' caps.
    #[inline]
    pub fn object_of(&self, item: u32) -> (usize, bool) {
        let Some(nth) = (item as usize).checked_sub(self.places.len()) else {
            return (item as usize, false);
        };
        self.part_cap(item).map_or_else(|| (self.blended[nth].1, true), |cap| (cap.object, false))
    }

    pub fn part_cap(&self, item: u32) -> Option<&PartCap> {
        self.part_caps.get((item as usize).checked_sub(self.places.len() + self.blended.len())?)
    }

    #[inline]
    pub fn place_of(&self, item: u32) -> Place {
        self.places[self.object_of(item).0]
    }

    /// Gives every part of an object the plane that cuts it.
    pub fn set_clip_plane(&mut self, item: u32, plane: Vec4) {
        let Place { params, batch, .. } = self.place_of(item);
        let parts = &mut self.objects[params as usize..][..self.batches[batch as usize].parts];
        parts.iter_mut().for_each(|part| part.clip_plane = plane);
    }

    /// Notes if a crystal that joins a batch is unlike the batch's first.
    pub fn compare_crystal(&mut self, crystal: u32, batch: u32) {
        let batch = &mut self.batches[batch as usize];
        if batch.shards == Shards::TabledAlike
            && let Some(first) = self.places.get(batch.first_object)
            && !self.crystals[crystal as usize].is_like(&self.crystals[first.crystal as usize])
        {
            batch.shards = Shards::Tabled;
            // It now has another pipeline, and sorts after the batches that keep the old one.
            batch.key |= 1 << 31;
        }
    }

    /// Call it once every object has been added.
    pub fn count_repeats(&mut self) {
        self.repeats.spans().for_each(|(batch, span)| self.batches[batch].repeats += span.len());
    }

    /// Sorts the triangles of the blended objects that a plan draws, from the nearest object on.
    pub fn sort_triangles(
        &mut self,
        frame: &Frame,
        plan: &Plan<'_>,
        objects: &[Object<'_>],
    ) -> Result<()> {
        self.shown_blended.clear();
        let runs = plan.runs(&[Phase::BlendedContent, Phase::Blended]);
        self.shown_blended.extend(runs.flat_map(|run| run.items));
        self.shown_blended.sort_unstable();
        self.shown_blended.dedup();
        while let Some(item) = self.shown_blended.pop() {
            if let (index, true) = self.object_of(item) {
                self.sorted.add(frame, plan.camera(), index, &objects[index])?;
            }
        }
        Ok(())
    }

    pub fn batch_of(&self, run: Run<'_>) -> &Batch {
        &self.batches[self.place_of(run.items[0]).batch as usize]
    }
}

/// The cap of one part of an object.
#[derive(Debug, Clone)]
pub(super) struct PartCap {
    pub object: usize,
    pub color: Vec3,
    /// The triangles to count.
    pub counted: Range<u32>,
    pub volume: f64,
}

/// Where an object's data is, and the values for its [`Item`] that are not in the [`Object`] itself.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    /// The index of its first part in [`Instances::objects`].
    pub params: u32,
    /// For a crystal, its index in [`Instances::crystals`].
    pub crystal: u32,
    /// For a member of a level, its index in [`Instances::members`].
    pub member: u32,
    pub batch: u32,
    /// Its bounds, with room for its outline if it has one.
    pub bounds: Bounds,
    /// Whether it takes one cap, and not one for each part.
    pub is_capped_whole: bool,
}
