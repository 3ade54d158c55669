//! Descriptor sets of images, kept from frame to frame so that drawing need not allocate any.

use std::sync::atomic::Ordering;

use arrayvec::ArrayVec;
use ash::vk;
use rustc_hash::FxHashMap;

use super::descriptor::Pools;
use super::{Descriptor, Gpu, SetLayout};
use crate::{Error, Result};

const MAX_IMAGES: usize = 12;
/// The cache is emptied once it holds twice the sets that a frame asks for, plus this many.
const SPARE_SETS: usize = 256;

type Contents =
    (vk::DescriptorSetLayout, ArrayVec<(vk::Sampler, vk::ImageView, vk::ImageLayout), MAX_IMAGES>);

/// A cache of sets by their contents. Each `FrameStorage` has one, and keeps it when it is reused.
#[derive(Default)]
pub(super) struct ImageSets {
    pools: Pools,
    known: FxHashMap<Contents, vk::DescriptorSet>,
    /// The value of `Owner::destroyed_descriptors` when `known` was last checked.
    destroyed: u64,
    /// Whether the pools hold sets that are no longer in `known`.
    has_stale_sets: bool,
    /// How many sets this frame has asked for.
    requests: usize,
}

impl Gpu {
    /// Invalidates every cached set. Call it when the host hands over a view or a sampler: its handle
    /// may be that of an earlier one, which the host destroyed without ashfx knowing.
    pub(super) fn forget_image_sets(&self) {
        self.owner().destroyed_descriptors.fetch_add(1, Ordering::Release);
    }
}

impl ImageSets {
    /// # Safety
    /// As for [`Frame::image_set`](super::Frame::image_set).
    pub unsafe fn get(
        &mut self,
        gpu: &Gpu,
        layout: &SetLayout,
        images: &[vk::DescriptorImageInfo],
    ) -> Result<vk::DescriptorSet> {
        Error::check_limit("a set's image count", images.len() as u64, MAX_IMAGES as u64)?;
        // A driver may give a destroyed object's handle to a new one.
        let destroyed = gpu.owner().destroyed_descriptors.load(Ordering::Acquire);
        if std::mem::replace(&mut self.destroyed, destroyed) != destroyed {
            self.has_stale_sets |= !self.known.is_empty();
            self.known.clear();
        }
        self.requests += 1;
        let handles = images.iter().map(|i| (i.sampler, i.image_view, i.image_layout));
        let contents = (layout.raw(), handles.collect());
        if let Some(&set) = self.known.get(&contents) {
            return Ok(set);
        }
        let descriptors: ArrayVec<_, MAX_IMAGES> =
            images.iter().copied().map(Descriptor::Image).collect();
        // SAFETY: the caller's promise.
        let set = unsafe { self.pools.set(gpu, layout, &descriptors) }?;
        self.known.insert(contents, set);
        Ok(set)
    }

    /// Empties the cache if it holds stale sets, or far more than frames ask for.
    ///
    /// # Safety
    /// The frame that used the sets has finished.
    pub unsafe fn trim(&mut self, gpu: &Gpu) {
        let requests = std::mem::take(&mut self.requests);
        // A frame that asked for no set drew nothing, so it is no guide to what later frames need.
        let is_bloated = requests > 0 && self.known.len() > 2 * requests + SPARE_SETS;
        if std::mem::take(&mut self.has_stale_sets) || is_bloated {
            self.known.clear();
            // SAFETY: the caller's promise.
            unsafe { self.pools.reset(gpu) };
        }
    }
}
