//! Finds the point of the surface, and the true area, behind each texel of an atlas.
//!
//! A texel in a gutter stands for the nearest point of its chart. It is painted like any other, so
//! filtering across a seam finds the paint that lies on the seam.

use glam::{DVec2, DVec3, IVec2, U16Vec2, UVec2, Vec2, Vec3};

use super::samples::{
    LANES, Sample, Samples, TILE, blend, centered_corners, lane_texel, morton_index,
    nearest_weights,
};
use crate::mesh::Geometry;
use crate::mesh::atlas::Raster;

const MAX_LEVELS: u32 = 3;
/// How far a chart spreads, in texels: to every texel of the last level that filtering can read.
const GUTTER: usize = 3;
/// The fraction of texels that may lie in two triangles before UVs count as overlapping.
const MAX_OVERLAP: f64 = 0.002;
const NONE: u32 = u32::MAX;

/// A mesh as it lies in a square image.
pub(crate) struct TexelMap<'a> {
    geometry: &'a Geometry,
    uvs: &'a [Vec2],
    side: u32,
    /// For each texel, the triangle that it stands for.
    owners: Vec<u32>,
    /// For each texel, whether a triangle touches it, so that it is no gutter.
    is_touched: Vec<bool>,
    /// For each texel, the area that lies in it, in multiples of `unit`.
    areas: Vec<f32>,
    unit: f64,
    /// Whether triangles lie on top of one another.
    pub overlaps: bool,
}

impl<'a> TexelMap<'a> {
    /// `uvs` lie from 0 to 1. Only the triangles that `is_mapped` accepts get texels.
    pub fn new(
        geometry: &'a Geometry,
        uvs: &'a [Vec2],
        side: u32,
        is_mapped: impl Fn(u32) -> bool,
    ) -> Self {
        let count = (side * side) as usize;
        let mut map = Self {
            geometry,
            uvs,
            side,
            owners: vec![NONE; count],
            is_touched: Vec::new(),
            areas: vec![0.0; count],
            unit: geometry.bounds().size().as_dvec3().length_squared().max(f64::MIN_POSITIVE),
            overlaps: false,
        };
        map.cover(is_mapped);
        map.is_touched = map.owners.iter().map(|&owner| owner != NONE).collect();
        map.spread();
        map
    }

    /// The triangle behind a texel, and the point of it, relative to the center of the mesh's bounds.
    #[inline]
    pub fn point(&self, texel: UVec2) -> Option<(u32, Vec3)> {
        let triangle = self.owners[self.index(texel)];
        let corners = (triangle != NONE).then(|| centered_corners(self.geometry, triangle))?;
        Some((triangle, blend(corners, self.weights(triangle, texel)).as_vec3()))
    }

    /// How many mip levels keep the islands apart. `islands` has a number for each triangle.
    pub(super) fn levels(&self, islands: &[u32]) -> u32 {
        1 + (1..MAX_LEVELS).take_while(|&level| self.is_clean(islands, level)).count() as u32
    }

    /// The tiles that hold a part of the mesh, and the column and the row of each. They are in Morton order, so
    /// what is kept for the tiles under one brush lies close together in memory. The side is a multiple of [`TILE`].
    pub(super) fn samples(&self, islands: &[u32]) -> (Samples, Vec<U16Vec2>) {
        let is_used = |corner: &UVec2| {
            squares(TILE).any(|texel| self.owners[self.index(corner * TILE + texel)] != NONE)
        };
        let mut corners: Vec<_> =
            squares(self.side / TILE).filter(is_used).map(|corner| corner.as_u16vec2()).collect();
        corners.sort_by_cached_key(|corner| morton_index(corner.as_uvec2()));
        let tiles = corners.iter().map(|corner| {
            // `array::from_fn` would make a call for each lane.
            let mut samples = [None; LANES];
            for (lane, sample) in samples.iter_mut().enumerate() {
                *sample = self.sample(corner.as_uvec2() * TILE + lane_texel(lane), islands);
            }
            samples
        });
        let largest = f64::from(self.areas.iter().copied().fold(0.0, f32::max)) * self.unit;
        (Samples::new(self.geometry, largest, tiles), corners)
    }

    fn index(&self, texel: UVec2) -> usize {
        (texel.y * self.side + texel.x) as usize
    }

    #[inline]
    fn sample(&self, texel: UVec2, islands: &[u32]) -> Option<Sample> {
        let (triangle, position) = self.point(texel)?;
        let [a, b, c] = centered_corners(self.geometry, triangle);
        let normal = ((b - a).cross(c - a) * self.unit.recip()).as_vec3();
        let area = f64::from(self.areas[self.index(texel)]) * self.unit;
        Some(Sample { position, normal, area, triangle, island: islands[triangle as usize] })
    }

    /// In texels.
    #[inline]
    fn corners(&self, triangle: u32) -> [DVec2; 3] {
        let corner = |vertex| self.uvs[vertex as usize].as_dvec2() * f64::from(self.side);
        let [a, b, c] = self.geometry.triangles()[triangle as usize];
        [corner(a), corner(b), corner(c)]
    }

    /// The barycentric weights of the point of a triangle that is nearest to a texel's center.
    #[inline]
    fn weights(&self, triangle: u32, texel: UVec2) -> DVec3 {
        let (corners @ [a, b, c], center) = (self.corners(triangle), center_of(texel));
        let weights = plane_weights(corners, center);
        if weights.cmpge(DVec3::ZERO).all() {
            return weights;
        }
        nearest_weights([a.extend(0.0), b.extend(0.0), c.extend(0.0)], center.extend(0.0))
    }

    /// Gives each texel the area that lies in it, and to the triangle at its center, or else to the
    /// one with most of that area.
    fn cover(&mut self, is_mapped: impl Fn(u32) -> bool) {
        const AT_CENTER: f32 = f32::MAX;
        let mut claims = vec![0.0f32; self.owners.len()];
        let (mut centers, mut overlaps) = (0.0, 0.0);
        let mut raster = Raster::new(self.side);
        for triangle in (0..self.geometry.triangles().len() as u32).filter(|&it| is_mapped(it)) {
            let [a, b, c] = centered_corners(self.geometry, triangle);
            let whole = 0.5 * (b - a).cross(c - a).length() / self.unit;
            let corners = self.corners(triangle);
            raster.cover(&corners, |texel, fraction| {
                let (at, area) = (self.index(texel), (whole * fraction) as f32);
                let weights = plane_weights(corners, center_of(texel));
                let is_at_center = weights.cmpgt(DVec3::splat(1e-4)).all();
                let claim = if is_at_center { AT_CENTER } else { area };
                centers += f64::from(is_at_center);
                overlaps += f64::from(is_at_center && claims[at] == AT_CENTER);
                if claim > claims[at] || self.owners[at] == NONE {
                    (claims[at], self.owners[at]) = (claim, triangle);
                }
                self.areas[at] += area;
            });
        }
        self.overlaps = overlaps > MAX_OVERLAP * centers;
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
                let [a, b, c] = self.corners(owner);
                let distance2 = |next| {
                    let weights = self.weights(owner, next);
                    (a * weights.x + b * weights.y + c * weights.z)
                        .distance_squared(center_of(next))
                };
                let free = self.around(texel).filter(|&next| self.owners[self.index(next)] == NONE);
                claims.extend(free.map(|next| (distance2(next).to_bits(), owner, next)));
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
    fn is_clean(&self, islands: &[u32], level: u32) -> bool {
        const MIXED: u32 = NONE - 1;
        let island = |texel| islands.get(self.owners[self.index(texel)] as usize).copied();
        let side = self.side >> level;
        let mut cells = vec![NONE; (side * side) as usize];
        let cell = |at: UVec2| (at.y * side + at.x) as usize;
        for texel in squares(self.side) {
            if let Some(island) = island(texel) {
                let known = &mut cells[cell(texel >> level)];
                *known = if *known == NONE || *known == island { island } else { MIXED };
            }
        }
        squares(self.side).filter(|&texel| self.is_touched[self.index(texel)]).all(|texel| {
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

fn center_of(texel: UVec2) -> DVec2 {
    texel.as_dvec2() + 0.5
}

/// The barycentric weights of a point. Some are negative if it lies outside the triangle.
#[inline]
fn plane_weights([a, b, c]: [DVec2; 3], point: DVec2) -> DVec3 {
    let [a, b, c] = [a - point, b - point, c - point];
    let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    areas * areas.element_sum().recip()
}
