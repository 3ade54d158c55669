//! Gives each member a rectangle of the level's image.

use std::fmt;
use std::sync::Arc;

use glam::UVec2;
use guillotiere::{AllocId, AtlasAllocator, size2};
use rustc_hash::FxHashMap;

use crate::canvas::{Placement, SampledMesh, TILE};
use crate::{Error, Result};

/// Every device can make an image with sides this long.
const PORTABLE_SIDE: u32 = 4096;

/// It counts in texels. Every size is a multiple of [`TILE`], and so every place is one too.
#[derive(Clone, Default)]
pub(super) struct Packer {
    side: u32,
    layers: Vec<AtlasAllocator>,
    /// By member: the layer, and the rectangle in it.
    taken: FxHashMap<u64, (usize, AllocId)>,
}

impl Packer {
    pub fn new(side: u32, layers: u32) -> Self {
        let layer = |_| AtlasAllocator::new(size2(side as i32, side as i32));
        Self { side, layers: (0..layers).map(layer).collect(), taken: FxHashMap::default() }
    }

    /// The texels that a sampled mesh takes, across and down.
    pub fn size_of(mesh: &SampledMesh) -> UVec2 {
        mesh.extent() * TILE
    }

    /// The side and the layers of a small image in which rectangles fit, in their order.
    pub fn least(sizes: &[UVec2]) -> (u32, u32) {
        let area: f64 = sizes.iter().map(|size| f64::from(size.element_product())).sum();
        let longest = sizes.iter().fold(TILE, |longest, size| longest.max(size.max_element()));
        let mut layers =
            (area / f64::from(PORTABLE_SIDE.max(longest)).powi(2)).ceil().max(1.0) as u32;
        let mut side = 0;
        loop {
            let least = (area / f64::from(layers)).sqrt() as u32;
            side = (side + side / 32 + 1).max(least).max(longest).next_multiple_of(TILE);
            let mut packer = Self::new(side, layers);
            if sizes.iter().all(|&size| packer.find(size).is_some()) {
                return (side, layers);
            } else if side > PORTABLE_SIDE.max(longest + longest / 8) {
                (side, layers) = (0, layers + 1);
            }
        }
    }

    pub fn allocate(&mut self, id: u64, mesh: Arc<SampledMesh>) -> Result<Placement> {
        let size = Self::size_of(&mesh);
        let Some((layer, allocation)) = self.find(size) else {
            let (side, layers) = (self.side, self.layers.len());
            return Err(Error::Invalid(format!(
                "the level is full: member {id} needs {} by {} texels, and no room that large is left in \
                 {layers} layer(s) of {side} by {side}. Raise `resolution` or `layers`, or lower `density`",
                size.x, size.y
            )));
        };
        self.taken.insert(id, (layer, allocation.id));
        let corner = allocation.rectangle.min;
        let corner = UVec2::new(corner.x as u32, corner.y as u32) / TILE;
        Ok(Placement { mesh, corner, layer: layer as u32, side: self.side })
    }

    /// Lengthens the side of the layers until a rectangle fits, in place of any that the member `id` has.
    /// Returns whether it had to.
    #[cfg(feature = "scene")]
    pub fn grow_for(&mut self, id: u64, size: UVec2) -> bool {
        let before = self.side;
        loop {
            let mut trial = self.clone();
            trial.free(id);
            if trial.find(size).is_some() {
                return self.side > before;
            }
            // One large step leaves one large rectangle free, where small ones would leave strips.
            let step = (self.side / 8).max(size.min_element()).next_multiple_of(TILE);
            self.side += step;
            let side = self.side as i32;
            self.layers.iter_mut().for_each(|layer| layer.grow(size2(side, side)));
        }
    }

    /// The side, and the number of layers.
    #[cfg(feature = "scene")]
    pub fn size(&self) -> (u32, u32) {
        (self.side, self.layers.len() as u32)
    }

    pub fn free(&mut self, id: u64) {
        if let Some((layer, allocation)) = self.taken.remove(&id) {
            self.layers[layer].deallocate(allocation);
        }
    }

    fn find(&mut self, size: UVec2) -> Option<(usize, guillotiere::Allocation)> {
        let size = size2(size.x as i32, size.y as i32);
        let mut layers = self.layers.iter_mut().enumerate();
        layers.find_map(|(layer, allocator)| Some((layer, allocator.allocate(size)?)))
    }
}

impl fmt::Debug for Packer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packer")
            .field("side", &self.side)
            .field("taken", &self.taken)
            .finish_non_exhaustive()
    }
}
