//! Finds the point of the surface, and the true area, behind each texel of an atlas.
//!
//! A texel in a gutter stands for the nearest point of its chart. It is painted like any other, so
//! filtering across a seam finds the ink that lies on the seam.

use glam::{DVec2, DVec3, IVec2, U16Vec2, UVec2, Vec2};

use super::samples::{LANES, Sample, Samples, morton, pack_normal};
use crate::Result;
use crate::error::ensure;
use crate::mesh::Geometry;
use crate::mesh::atlas::Raster;

/// Texels along the side of a tile.
pub(super) const TILE: u32 = 8;
pub(super) const MAX_LEVELS: u32 = 3;
/// How far a chart spreads, in texels: to every texel of the last level that filtering can read.
const GUTTER: usize = 3;
/// The share of texels that may lie in two triangles before UVs count as overlapping.
const MAX_OVERLAP: f64 = 0.002;
const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Texels {
    pub samples: Samples,
    /// The column and the row of each tile, row by row.
    pub corners: Vec<U16Vec2>,
    /// How many mip levels keep the islands apart.
    pub levels: u32,
}

struct Baker<'a> {
    geometry: &'a Geometry,
    uvs: &'a [Vec2],
    islands: &'a [u32],
    side: u32,
    /// For each texel, the triangle that it stands for.
    owners: Vec<u32>,
    areas: Vec<f32>,
}

impl Texels {
    /// `side` is a multiple of [`TILE`], `uvs` lie from 0 to 1, and `islands` is by triangle.
    pub fn new(geometry: &Geometry, uvs: &[Vec2], islands: &[u32], side: u32) -> Result<Self> {
        let count = (side * side) as usize;
        let (owners, areas) = (vec![NONE; count], vec![0.0; count]);
        let mut baker = Baker { geometry, uvs, islands, side, owners, areas };
        baker.cover()?;
        let touched: Vec<bool> = baker.owners.iter().map(|&owner| owner != NONE).collect();
        baker.spread();
        let levels =
            1 + (1..MAX_LEVELS).take_while(|&level| baker.is_clean(&touched, level)).count() as u32;

        let largest = baker.areas.iter().fold(f32::MIN_POSITIVE, |a, &b| a.max(b));
        drop(touched);
        let is_used = |corner: &UVec2| {
            squares(TILE).any(|texel| baker.owners[baker.index(corner * TILE + texel)] != NONE)
        };
        let corners: Vec<_> =
            squares(side / TILE).filter(is_used).map(|corner| corner.as_u16vec2()).collect();
        let mut last: Option<(u32, Triangle)> = None;
        let tiles = corners.iter().map(|corner| {
            let mut samples = [None; LANES];
            for (lane, sample) in samples.iter_mut().enumerate() {
                let texel = corner.as_uvec2() * TILE + morton(lane);
                let owner = baker.owners[baker.index(texel)];
                if owner != NONE {
                    last.take_if(|(known, _)| *known != owner);
                    let (_, triangle) = last.get_or_insert_with(|| (owner, baker.triangle(owner)));
                    let [a, b, c] = triangle.positions;
                    let weights = triangle.nearest(texel);
                    *sample = Some(Sample {
                        position: (a * weights.x + b * weights.y + c * weights.z).as_vec3(),
                        normal: triangle.normal,
                        weight: baker.areas[baker.index(texel)] / largest,
                        island: islands[owner as usize],
                    });
                }
            }
            samples
        });
        Ok(Self { samples: Samples::new(tiles), corners, levels })
    }
}

impl Baker<'_> {
    fn index(&self, texel: UVec2) -> usize {
        (texel.y * self.side + texel.x) as usize
    }

    fn corners(&self, triangle: u32) -> [DVec2; 3] {
        let vertices = self.geometry.triangles()[triangle as usize];
        vertices.map(|vertex| self.uvs[vertex as usize].as_dvec2() * f64::from(self.side))
    }

    fn triangle(&self, index: u32) -> Triangle {
        let center = self.geometry.bounds().center().as_dvec3();
        let positions = self.geometry.corners(self.geometry.triangles()[index as usize]);
        let positions @ [a, b, c] = positions.map(|position| position.as_dvec3() - center);
        let cross = (b - a).cross(c - a);
        let normal = pack_normal(cross.normalize_or_zero().as_vec3());
        Triangle { corners: self.corners(index), positions, normal, area: 0.5 * cross.length() }
    }

    /// Gives each texel the area that lies in it, and to the triangle at its center, or else to the
    /// one with most of that area.
    fn cover(&mut self) -> Result<()> {
        const AT_CENTER: f32 = f32::MAX;
        let unit = self.geometry.bounds().size().as_dvec3().length_squared().max(f64::MIN_POSITIVE);
        let mut claims = vec![0.0f32; self.owners.len()];
        let (mut centers, mut overlaps) = (0.0, 0.0);
        let mut raster = Raster::new(self.side);
        for index in 0..self.geometry.triangles().len() as u32 {
            let triangle = self.triangle(index);
            raster.cover(&triangle.corners, |texel, share| {
                let (at, area) = (self.index(texel), (triangle.area * share / unit) as f32);
                let is_at_center = triangle.weights(texel).cmpgt(DVec3::splat(1e-4)).all();
                let claim = if is_at_center { AT_CENTER } else { area };
                centers += f64::from(is_at_center);
                overlaps += f64::from(is_at_center && claims[at] == AT_CENTER);
                if claim > claims[at] || self.owners[at] == NONE {
                    (claims[at], self.owners[at]) = (claim, index);
                }
                self.areas[at] += area;
            });
        }
        ensure!(
            overlaps <= MAX_OVERLAP * centers,
            "the lightmap UVs overlap, so paint would repeat"
        );
        Ok(())
    }

    /// Grows the charts into their gutters, a ring at a time.
    fn spread(&mut self) {
        let mut front: Vec<UVec2> = squares(self.side)
            .filter(|&texel| self.owners[self.index(texel)] != NONE)
            .filter(|&texel| self.around(texel).any(|next| self.owners[self.index(next)] == NONE))
            .collect();
        for _ in 0..GUTTER {
            let mut claims = Vec::new();
            for &texel in &front {
                let owner = self.owners[self.index(texel)];
                let triangle = self.triangle(owner);
                let free = self.around(texel).filter(|&next| self.owners[self.index(next)] == NONE);
                claims.extend(free.map(|next| (triangle.distance2(next).to_bits(), owner, next)));
            }
            claims.sort_unstable_by_key(|&(distance, owner, _)| (distance, owner));
            front.clear();
            for (_, owner, texel) in claims {
                let at = self.index(texel);
                if self.owners[at] == NONE {
                    self.owners[at] = owner;
                    front.push(texel);
                }
            }
        }
    }

    fn around(&self, texel: UVec2) -> impl Iterator<Item = UVec2> + use<> {
        let (low, high) =
            (texel.saturating_sub(UVec2::ONE), (texel + 1).min(UVec2::splat(self.side - 1)));
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| UVec2::new(x, y)))
    }

    /// Whether filtering `level`, anywhere on the surface, reads only texels of that same island.
    fn is_clean(&self, touched: &[bool], level: u32) -> bool {
        const MIXED: u32 = NONE - 1;
        let island = |texel| self.islands.get(self.owners[self.index(texel)] as usize).copied();
        let side = self.side >> level;
        let mut cells = vec![NONE; (side * side) as usize];
        let cell = |at: UVec2| (at.y * side + at.x) as usize;
        for texel in squares(self.side) {
            if let Some(island) = island(texel) {
                let known = &mut cells[cell(texel >> level)];
                *known = if *known == NONE || *known == island { island } else { MIXED };
            }
        }
        squares(self.side).filter(|&texel| touched[self.index(texel)]).all(|texel| {
            let first = (texel.as_ivec2() - (1 << (level - 1))) >> level;
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().all(|step| {
                let at = (first + step).clamp(IVec2::ZERO, IVec2::splat(side as i32 - 1));
                Some(cells[cell(at.as_uvec2())]) == island(texel)
            })
        })
    }
}

/// The squares of a grid, row by row.
fn squares(side: u32) -> impl Iterator<Item = UVec2> {
    (0..side).flat_map(move |y| (0..side).map(move |x| UVec2::new(x, y)))
}

struct Triangle {
    /// In texels.
    corners: [DVec2; 3],
    positions: [DVec3; 3],
    normal: u16,
    area: f64,
}

impl Triangle {
    /// The barycentric coordinates of a texel's center. They are not finite if there is no area.
    fn weights(&self, texel: UVec2) -> DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner - (texel.as_dvec2() + 0.5));
        let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        areas * areas.element_sum().recip()
    }

    /// The barycentric coordinates of the point nearest to a texel's center.
    fn nearest(&self, texel: UVec2) -> DVec3 {
        let weights = self.weights(texel);
        if weights.cmpge(DVec3::ZERO).all() {
            return weights;
        }
        let mut nearest = (f64::INFINITY, DVec3::X);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let offset = texel.as_dvec2() + 0.5 - self.corners[from];
            let edge = self.corners[to] - self.corners[from];
            let along =
                (offset.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let distance2 = offset.distance_squared(edge * along);
            if distance2 < nearest.0 {
                nearest = (distance2, DVec3::AXES[from].lerp(DVec3::AXES[to], along));
            }
        }
        nearest.1
    }

    fn distance2(&self, texel: UVec2) -> f64 {
        let ([a, b, c], weights) = (self.corners, self.nearest(texel));
        (a * weights.x + b * weights.y + c * weights.z).distance_squared(texel.as_dvec2() + 0.5)
    }
}
