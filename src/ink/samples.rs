//! The points of a surface that hold ink, be they texels or vertices, in tiles under a spatial index.
//! All instances of a mesh share them.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::canvas::{Reach, Tree, set_bits};
use crate::mesh::Bounds;

/// The samples in a tile: 8 by 8 texels, or as many neighboring vertices.
pub(super) const LANES: usize = 64;
/// One value for each sample of a tile.
pub(super) type Lanes<T> = [T; LANES];

/// A point of the surface.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    /// Taken from the center of the mesh's bounds.
    pub position: Vec3,
    /// From [`pack_normal`].
    pub normal: u16,
    /// The area that it stands for. The greatest of a mesh is at most 1.
    pub weight: f32,
    /// Samples that lie side by side in a tile but far apart in space have different islands.
    pub island: u32,
}

/// `Tile` of `ink/paint.comp`. Positions are steps on the tile's [`Grid`].
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Tile {
    pub x: Lanes<u16>,
    pub y: Lanes<u16>,
    pub z: Lanes<u16>,
    /// Zero where there is no sample.
    pub normal: Lanes<u16>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Grid {
    pub low: Vec3,
    pub step: Vec3,
}

/// The samples of one island in one tile.
#[derive(Debug, Clone, Copy)]
pub(super) struct Patch {
    pub tile: usize,
    /// One bit for each lane.
    pub lanes: u64,
}

#[derive(Debug)]
pub(super) struct Samples {
    pub tiles: Vec<Tile>,
    pub grids: Vec<Grid>,
    /// Whole numbers, so that scores add and subtract without drift.
    pub weights: Vec<Lanes<u32>>,
    patches: Vec<Patch>,
    tree: Tree,
}

impl Samples {
    pub fn new(tiles: impl ExactSizeIterator<Item = Lanes<Option<Sample>>>) -> Self {
        let count = tiles.len();
        let (mut packed, mut grids, mut weights) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut patches, mut boxes) = (Vec::new(), Vec::new());
        for samples in tiles {
            let used =
                || samples.iter().enumerate().filter_map(|(lane, sample)| Some((lane, (*sample)?)));
            let bounds = Bounds::of(used().map(|(_, sample)| sample.position));
            let grid = Grid { low: bounds.min, step: bounds.size() / f32::from(u16::MAX) };
            let per_step = grid.step.max(Vec3::splat(f32::MIN_POSITIVE)).recip();
            let (mut tile, mut weight, mut left) = (Tile::zeroed(), [0; LANES], 0u64);
            for (lane, sample) in used() {
                let steps = ((sample.position - grid.low) * per_step + 0.5).as_u16vec3();
                (tile.x[lane], tile.y[lane], tile.z[lane]) = steps.into();
                tile.normal[lane] = sample.normal;
                weight[lane] = (sample.weight * (1 << 25) as f32 + 0.5) as u32;
                left |= 1 << lane;
            }
            while let Some(first) = set_bits(left).next().and_then(|lane| samples[lane]) {
                let island = || used().filter(|(_, sample)| sample.island == first.island);
                let patch =
                    Patch { tile: packed.len(), lanes: island().map(|(lane, _)| 1 << lane).sum() };
                boxes.push(Bounds::of(island().map(|(_, sample)| sample.position)));
                patches.push(patch);
                left &= !patch.lanes;
            }
            packed.push(tile);
            grids.push(grid);
            weights.push(weight);
        }
        Self { tiles: packed, grids, weights, patches, tree: Tree::new(&boxes) }
    }

    /// Visits the patches that a brush may reach. A tile comes once for each of them.
    pub fn visit(&self, reach: &Reach, mut visit: impl FnMut(Patch)) {
        reach.visit(&self.tree, |patch| visit(self.patches[patch]));
    }

    pub fn position(&self, tile: usize, lane: usize) -> Vec3 {
        let (Tile { x, y, z, .. }, Grid { low, step }) = (&self.tiles[tile], self.grids[tile]);
        low + step * Vec3::new(x[lane].into(), y[lane].into(), z[lane].into())
    }
}

/// 1 for each lane that holds, and 0 for the others.
#[inline]
pub(super) fn flags(holds: impl Fn(usize) -> bool) -> Lanes<u8> {
    let mut flags = [0; _];
    for (lane, flag) in flags.iter_mut().enumerate() {
        *flag = holds(lane).into();
    }
    flags
}

/// One bit for each flag. The product gathers the low bits of eight bytes in its top byte.
#[inline]
pub(super) fn bits(flags: &Lanes<u8>) -> u64 {
    let eight = |i: usize| {
        u64::from_le_bytes(flags.as_chunks().0[i]).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    (0..8).map(|i| eight(i) << (8 * i)).sum()
}

/// Where a lane lies in a tile of texels. In this order, each 4 and each 16 make a coarser texel.
pub(super) fn morton(lane: usize) -> UVec2 {
    let even_bits = |bits: usize| (bits & 1 | bits >> 1 & 2 | bits >> 2 & 4) as u32;
    UVec2::new(even_bits(lane), even_bits(lane >> 1))
}

/// Octahedral, in two bytes that are never zero. The axes are exact.
pub(super) fn pack_normal(normal: Vec3) -> u16 {
    let n = normal / normal.abs().element_sum().max(f32::MIN_POSITIVE);
    let folded = if n.z < 0.0 { (1.0 - n.yx().abs()) * n.xy().signum() } else { n.xy() };
    u16::from_le_bytes((folded * 127.0 + 128.5).as_u8vec2().to_array())
}

/// The direction of a packed normal. Its length is from 0.57 to 1.
#[inline]
pub(super) fn unpack_normal(packed: u16) -> Vec3 {
    let folded = (Vec2::new((packed & 0xff).into(), (packed >> 8).into()) - 128.0) / 127.0;
    let z = 1.0 - folded.abs().element_sum();
    (folded + z.min(0.0) * folded.signum()).extend(z)
}
