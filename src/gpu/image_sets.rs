//! Descriptor sets of images, kept from frame to frame so that drawing need not allocate any.

use std::sync::atomic::Ordering;

use arrayvec::ArrayVec;
use ash::vk;
use rustc_hash::FxHashMap;

use super::descriptor::Pools;
use super::{Descriptor, Gpu, SetLayout};
use crate::{Error, Result};

const MAX_IMAGES: usize = 12;
/// So many sets that no frame asks for any more may stay, besides as many as are in use.
const SPARE_SETS: usize = 256;

type Contents =
    (vk::DescriptorSetLayout, ArrayVec<(vk::Sampler, vk::ImageView, vk::ImageLayout), MAX_IMAGES>);

/// The sets that one frame in flight has made, for the later frames that take its place.
#[derive(Default)]
pub(super) struct ImageSets {
    pools: Pools,
    known: FxHashMap<Contents, vk::DescriptorSet>,
    /// `Owner::destroyed_descriptors` as of which `known` is right.
    destroyed: u64,
    /// Whether the pools hold sets that are no longer in `known`.
    has_stale_sets: bool,
    requests: usize,
}

impl Gpu {
    /// Keeps later frames from reusing any set of images. The host may have destroyed a view or a
    /// sampler of its own unseen, and one that it now hands over may have the same handle.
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

    /// Starts afresh if the pools hold sets that are of no more use.
    ///
    /// # Safety
    /// The frame that used the sets has finished.
    pub unsafe fn trim(&mut self, gpu: &Gpu) {
        let requests = std::mem::take(&mut self.requests);
        // A frame that only copies says nothing of what the next one draws.
        let is_bloated = requests > 0 && self.known.len() > 2 * requests + SPARE_SETS;
        if std::mem::take(&mut self.has_stale_sets) || is_bloated {
            self.known.clear();
            // SAFETY: the caller's promise.
            unsafe { self.pools.reset(gpu) };
        }
    }
}
