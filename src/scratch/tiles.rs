//! A wear map in tiles, so that a diagonal or scattered mark stays cheap.

use ash::vk;
use glam::{DVec2, UVec2};

use crate::gpu::Image;
use crate::mesh::atlas::Raster;

/// Texels along the side of a tile.
pub(super) const TILE: u32 = 16;

/// A rectangle of texels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rect {
    pub min: UVec2,
    pub size: UVec2,
}

impl Rect {
    /// Joins the tiles of a wear map that follow one another in a row. Tiles are numbered row by row.
    pub fn of_tiles(tiles: impl Iterator<Item = usize>, side: u32) -> impl Iterator<Item = Self> {
        let across = side.div_ceil(TILE);
        let place = move |tile: usize| UVec2::new(tile as u32 % across, tile as u32 / across);
        let mut tiles = tiles.map(place).peekable();
        std::iter::from_fn(move || {
            let first = tiles.next()?;
            let mut last = first;
            while let Some(next) = tiles.next_if_eq(&(last + UVec2::X)) {
                last = next;
            }
            let (min, max) = (first * TILE, ((last + 1) * TILE).min(UVec2::splat(side)));
            Some(Self { min, size: max - min })
        })
    }

    /// Its copy between a wear map and a buffer with a place for every texel.
    pub fn in_place(self, image: &Image) -> vk::BufferImageCopy {
        let side = image.desc().extent.width;
        self.packed(image, (self.min.y * side + self.min.x).into()).buffer_row_length(side)
    }

    /// Its copy between a wear map and the bytes of a buffer from `offset` on.
    pub fn packed(self, image: &Image, offset: u64) -> vk::BufferImageCopy {
        let vk::ImageCopy { src_offset, extent, .. } = self.same_place(image);
        let copy = vk::BufferImageCopy::default().image_subresource(image.level(0));
        copy.buffer_offset(offset).image_offset(src_offset).image_extent(extent)
    }

    /// Its copy to the same place in another wear map.
    pub fn same_place(self, image: &Image) -> vk::ImageCopy {
        let vk::Rect2D { offset: vk::Offset2D { x, y }, extent } = self.into();
        let (level, corner) = (image.level(0), vk::Offset3D { x, y, z: 0 });
        let copy = vk::ImageCopy::default().src_subresource(level).dst_subresource(level);
        copy.src_offset(corner).dst_offset(corner).extent(extent.into())
    }
}

impl From<Rect> for vk::Rect2D {
    fn from(Rect { min, size }: Rect) -> Self {
        let offset = vk::Offset2D { x: min.x as i32, y: min.y as i32 };
        Self { offset, extent: vk::Extent2D { width: size.x, height: size.y } }
    }
}

/// Finds the tiles under shapes.
#[derive(Debug)]
pub(super) struct Grid {
    across: u32,
    raster: Raster,
}

impl Grid {
    pub fn new(side: u32) -> Self {
        let across = side.div_ceil(TILE);
        Self { across, raster: Raster::new(across) }
    }

    pub fn tiles(&self) -> usize {
        self.across.pow(2) as usize
    }

    /// Visits the tiles under a convex quadrilateral, which is in texels and may leave the wear map.
    pub fn under(&mut self, corners: [DVec2; 4], mut visit: impl FnMut(usize)) {
        let corners = corners.map(|corner| corner / f64::from(TILE));
        self.raster.cover(&corners, |tile, _| visit((tile.y * self.across + tile.x) as usize));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_hold_each_marked_texel_once_and_little_else() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let side = random.u32(1..150);
            let (mut grid, mut marked) = (Grid::new(side), std::collections::BTreeSet::new());
            let mut point =
                || (DVec2::new(random.f64(), random.f64()) * 1.2 - 0.1) * f64::from(side);
            let lines = [(); 3].map(|()| (point(), point()));
            for (from, to) in lines {
                let across = (to - from).normalize().perp() * 2.0;
                grid.under([from - across, to - across, to + across, from + across], |tile| {
                    _ = marked.insert(tile)
                });
            }

            let mut counts = vec![0; (side * side) as usize];
            for Rect { min, size } in Rect::of_tiles(marked.into_iter(), side) {
                assert!(min.x + size.x <= side);
                for y in min.y..min.y + size.y {
                    let row = &mut counts[(y * side + min.x) as usize..];
                    row[..size.x as usize].iter_mut().for_each(|count| *count += 1);
                }
            }
            for (index, &count) in (0..).zip(&counts) {
                let texel = UVec2::new(index % side, index / side).as_dvec2() + 0.5;
                let along = |(from, to): (DVec2, DVec2)| {
                    (texel - from).dot(to - from) / from.distance_squared(to)
                };
                let away = |line: (DVec2, DVec2)| {
                    line.0.lerp(line.1, along(line).clamp(0.0, 1.0)).distance(texel)
                };
                if lines.iter().any(|&line| (0.0..1.0).contains(&along(line)) && away(line) < 2.0) {
                    assert_eq!(count, 1);
                } else {
                    assert!(count <= i32::from(lines.iter().any(|&line| away(line) < 45.0)));
                }
            }
        }
    }
}
