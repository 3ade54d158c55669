//! The points of a mesh that hold paint, be they texels or vertices, in tiles under a tree of boxes.
//! All instances of the mesh share them.

use arrayvec::ArrayVec;
use glam::{DVec3, I8Vec3, U16Vec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use prefetch_index::prefetch_index;

use super::burial::shared_exposure;
use super::weights::{HEAVIEST, Weights};
use super::{BrushVolume, Bvh, set_bits};
use crate::mesh::{Bounds, Geometry};

/// Texels along the side of a tile.
pub(crate) const TILE: u32 = 8;
/// The samples in a tile: its texels in Morton order, or as many neighboring vertices.
pub(crate) const LANES: usize = (TILE * TILE) as usize;
/// One value for each sample of a tile.
pub(super) type Lanes<T> = [T; LANES];
/// The x, the y and the z of each sample of a tile, relative to the center of the mesh's bounds.
pub(crate) type Positions = [Lanes<f32>; 3];
/// A surface takes directed paint up to this cosine, which allows for the rounding of its normal.
pub(super) const FACING: f32 = 0.02;
/// `UNUSED` of `ink/paint.comp`: the steps of a lane that has no sample.
const UNUSED: u16 = u16::MAX;

/// A point of the surface.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    /// Relative to the center of the mesh's bounds.
    pub position: Vec3,
    /// Of the front of the surface. Its length does not matter.
    pub normal: Vec3,
    /// The area that it stands for, in the mesh's units.
    pub area: f64,
    /// A triangle that it lies on.
    pub triangle: u32,
    /// Samples that lie side by side in a tile but far apart in space have different islands.
    pub island: u32,
}

#[derive(Debug)]
pub(crate) struct Tile {
    /// A sample lies at `low + step * steps`.
    pub low: Vec3,
    pub step: Vec3,
    /// One bit for each lane that has a sample.
    pub used: u64,
    /// One bit for each lane whose triangle has a twin, back to back. Paint reaches it from both sides.
    pub two_sided: u64,
    /// Boxed, so that the fields above lie close to those of neighboring tiles.
    points: Box<Points>,
}

/// Each component has an array of its own, so that loops over the lanes vectorize.
#[derive(Debug)]
struct Points {
    steps: [Lanes<u16>; 3],
    /// They point out of the solid, however a triangle is wound. In octahedral coordinates.
    normals: [Lanes<i8>; 2],
}

/// The samples of one UV island in one tile. A tile can hold several islands that lie far apart on the
/// mesh, so searches go by clusters.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cluster {
    pub tile: usize,
    /// The low bits of its island's number, which are enough to tell it from its neighbors.
    pub island: u16,
    /// One bit for each lane.
    pub lanes: u64,
    pub bounds: Bounds,
    pub normals: NormalBox,
}

/// A box around some unit normals, in 120ths: its least corner and its greatest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NormalBox([I8Vec3; 2]);

impl NormalBox {
    const UNIT: f32 = 120.0;
    /// It holds every normal.
    pub const ALL: Self = Self([I8Vec3::MIN, I8Vec3::MAX]);

    /// It rounds outward.
    fn of(normals: impl Iterator<Item = Vec3>) -> Self {
        let Bounds { min, max } = Bounds::of(normals);
        Self([(min * Self::UNIT - 1.0).as_i8vec3(), (max * Self::UNIT + 1.0).as_i8vec3()])
    }

    /// Bounds on the cosine between any of them and a unit vector: the least and the greatest.
    #[inline]
    fn cosines(self, direction: Vec3) -> [f32; 2] {
        let (low, high) = (self.0[0].as_vec3() * direction, self.0[1].as_vec3() * direction);
        [low.min(high).element_sum() / Self::UNIT, low.max(high).element_sum() / Self::UNIT]
    }
}

#[derive(Debug)]
pub(crate) struct Samples {
    pub tiles: Vec<Tile>,
    pub triangles: Vec<Lanes<u32>>,
    /// For each tile, the area that its samples stand for, minus what the mesh itself buries.
    pub(super) weights: Vec<Weights>,
    /// The area that a weight of 1 stands for, in the mesh's units.
    pub unit: f64,
    pub clusters: Vec<Cluster>,
    /// Its items are the clusters.
    pub tree: Bvh,
}

impl Tile {
    /// Relative to the center of the mesh's bounds.
    #[inline]
    pub fn position(&self, lane: usize) -> Vec3 {
        self.low + self.step * self.steps(lane).as_vec3()
    }

    #[inline]
    pub(super) fn steps(&self, lane: usize) -> U16Vec3 {
        let [x, y, z] = &self.points.steps;
        U16Vec3::new(x[lane], y[lane], z[lane])
    }

    pub fn positions(&self) -> Positions {
        std::array::from_fn(|axis| {
            let (low, step, steps) = (self.low[axis], self.step[axis], &self.points.steps[axis]);
            std::array::from_fn(|lane| low + step * f32::from(steps[lane]))
        })
    }

    /// The outward unit normal.
    #[inline]
    pub fn normal(&self, lane: usize) -> Vec3 {
        self.unscaled_normal(lane).normalize()
    }

    /// The normals of some lanes, without those that repeat the one before.
    fn normals(&self, lanes: u64) -> impl Iterator<Item = Vec3> {
        let ([x, y], mut last) = (&self.points.normals, None);
        let is_new = move |&lane: &usize| last.replace((x[lane], y[lane])) != last;
        set_bits(lanes).filter(is_new).map(|lane| self.normal(lane))
    }

    #[inline]
    fn unscaled_normal(&self, lane: usize) -> Vec3 {
        let [x, y] = &self.points.normals;
        let folded = Vec2::new(x[lane].into(), y[lane].into());
        let z = 127.0 - folded.abs().element_sum();
        let fold = if z < 0.0 { -z } else { 0.0 };
        (folded - Vec2::splat(fold).copysign(folded)).extend(z)
    }

    /// The lanes that take paint which travels along a unit vector.
    fn facing(&self, direction: Vec3) -> u64 {
        self.two_sided
            | lanes_where(|lane| {
                let normal = self.unscaled_normal(lane);
                let along = normal.dot(direction);
                along * along.abs() <= FACING * FACING * normal.length_squared()
            })
    }
}

impl Samples {
    /// No sample's area is above `largest`.
    pub(super) fn new(
        geometry: &Geometry,
        largest: f64,
        tiles: impl ExactSizeIterator<Item = Lanes<Option<Sample>>>,
    ) -> Self {
        let count = tiles.len();
        let mut all = Self {
            tiles: Vec::with_capacity(count),
            triangles: Vec::with_capacity(count),
            weights: Vec::with_capacity(count),
            unit: largest.max(f64::MIN_POSITIVE) / HEAVIEST,
            clusters: Vec::new(),
            tree: Bvh::new(&[]),
        };
        tiles.for_each(|samples| all.add_tile(geometry, &samples));
        (all.tree, all.clusters) = Bvh::with_sorted(&all.clusters, |cluster| cluster.bounds);
        all
    }

    fn add_tile(&mut self, geometry: &Geometry, samples: &Lanes<Option<Sample>>) {
        let used = || (0..LANES).filter_map(|lane| Some((lane, samples[lane].as_ref()?)));
        let bounds_of = |lanes: u64| {
            Bounds::of(set_bits(lanes).filter_map(|lane| Some(samples[lane]?.position)))
        };
        let bounds = bounds_of(u64::MAX);
        let step = bounds.size() / f32::from(UNUSED - 1);
        let per_step = step.max(Vec3::splat(f32::MIN_POSITIVE)).recip();
        let points = Box::new(Points { steps: [[UNUSED; _]; _], normals: [[0; _]; _] });
        let mut tile = Tile { low: bounds.min, step, used: 0, two_sided: 0, points };
        let (mut triangles, mut weights) = ([0; LANES], [0; LANES]);
        let (solid, center) = (geometry.solid(), geometry.bounds().center());
        for (lane, &Sample { position, normal, area, triangle, .. }) in used() {
            let steps = ((position - bounds.min) * per_step + 0.5)
                .as_u16vec3()
                .min(U16Vec3::splat(UNUSED - 1));
            let outward = if solid.is_turned(triangle) { -normal } else { normal };
            let Points { steps: [x, y, z], normals: [u, v] } = &mut *tile.points;
            ([x[lane], y[lane], z[lane]], [u[lane], v[lane]]) = (steps.into(), octahedral(outward));
            tile.used |= 1 << lane;
            tile.two_sided |= u64::from(solid.is_doubled(triangle)) << lane;
            triangles[lane] = triangle;
            let exposed = area * shared_exposure(geometry, triangle, center + position);
            weights[lane] = (exposed / self.unit + 0.5) as u32;
        }
        let mut left = tile.used;
        while let Some(first) = set_bits(left).next().and_then(|lane| samples[lane]) {
            let lanes =
                lanes_where(|lane| samples[lane].is_some_and(|it| it.island == first.island));
            let bounds = if lanes == tile.used { bounds } else { bounds_of(lanes) };
            let normals = match lanes & tile.two_sided {
                0 => NormalBox::of(tile.normals(lanes)),
                _ => NormalBox::ALL,
            };
            let (tile, island) = (self.tiles.len(), first.island as u16);
            self.clusters.push(Cluster { tile, island, lanes, bounds, normals });
            left &= !lanes;
        }
        self.weights.push(Weights::new(&weights, tile.used));
        self.tiles.push(tile);
        self.triangles.push(triangles);
    }

    /// The lanes of a cluster that take paint which travels along `direction`, a unit vector or zero.
    #[inline]
    pub fn facing(&self, cluster: &Cluster, direction: Vec3) -> u64 {
        if direction == Vec3::ZERO {
            return cluster.lanes;
        }
        match cluster.normals.cosines(direction) {
            [_, greatest] if greatest <= FACING => cluster.lanes,
            [least, _] if least > FACING => 0,
            _ => cluster.lanes & self.tiles[cluster.tile].facing(direction),
        }
    }

    /// Visits the clusters that a brush may reach. A tile comes once for each of them.
    pub fn visit(&self, volume: &BrushVolume, mut visit: impl FnMut(&Cluster)) {
        // The search runs ahead of the visits, so that each cluster has time to reach the cache.
        let mut found = ArrayVec::<usize, 128>::new();
        let mut visit_all =
            |found: &[usize]| found.iter().for_each(|&at| visit(&self.clusters[at]));
        volume.visit(&self.tree, |cluster| {
            prefetch_index(&self.clusters, cluster);
            found.push(cluster);
            if found.is_full() {
                visit_all(&found);
                found.clear();
            }
        });
        visit_all(&found);
    }
}

/// One bit for each lane that passes a test. All lanes are tested first, in a loop that vectorizes.
#[inline]
pub(super) fn lanes_where(test: impl Fn(usize) -> bool) -> u64 {
    let mut passes = [0; LANES];
    (0..LANES).for_each(|lane| passes[lane] = u8::from(test(lane)));
    // The product moves the low bit of each of eight bytes into the top byte.
    let bits = |eight: [u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    passes.as_chunks().0.iter().rev().fold(0, |lanes, &eight| lanes << 8 | bits(eight))
}

/// Where a lane lies in its tile. The bits of its number are those of x and of y by turns, so each four lanes in a
/// row are a square.
#[inline]
pub(super) fn lane_texel(lane: usize) -> UVec2 {
    let every_other = |bits: u32| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
    UVec2::new(every_other(lane as u32), every_other(lane as u32 >> 1))
}

/// The number of a cell of a grid in Morton order. Within a tile, it is the inverse of [`lane_texel`].
pub(super) fn morton_index(cell: UVec2) -> usize {
    let steps = [(8, 0x00ff_00ff_u32), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    let spread = steps.into_iter().fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask);
    (spread.x | spread.y << 1) as usize
}

/// Turns a set of lanes into one bit for each texel, row by row.
#[inline]
pub(super) fn row_by_row(lanes: u64) -> u64 {
    // Each step exchanges two bits of every lane's number.
    let exchange = |bits: u64, mask: u64, shift: u32| {
        let differ = (bits ^ bits >> shift) & mask;
        bits ^ differ ^ differ << shift
    };
    let bits = exchange(lanes, 0x0c0c_0c0c_0c0c_0c0c, 2);
    exchange(exchange(bits, 0x0000_f0f0_0000_f0f0, 12), 0x0000_ff00_0000_ff00, 8)
}

/// Encodes a normal in octahedral coordinates, in which the six axis directions are exact.
fn octahedral(normal: Vec3) -> [i8; 2] {
    let n = normal / normal.abs().element_sum().max(f32::MIN_POSITIVE);
    let folded = if n.z < 0.0 { (1.0 - n.yx().abs()) * n.xy().signum() } else { n.xy() };
    (folded * 127.0 + Vec2::splat(0.5).copysign(folded)).as_i8vec2().to_array()
}

/// The barycentric weights of the point of a triangle that is nearest to `point`.
pub(crate) fn nearest_weights(corners: [DVec3; 3], point: DVec3) -> DVec3 {
    // `array::map` is not inlined here.
    let [a, b, c] = [corners[0] - point, corners[1] - point, corners[2] - point];
    let normal = (b - a).cross(c - a);
    let areas = DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    let weights = areas / areas.element_sum();
    if weights.cmpge(DVec3::ZERO).all() {
        return weights;
    }
    let mut nearest = (f64::INFINITY, DVec3::X);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let (start, edge) = ([a, b, c][from], corners[to] - corners[from]);
        let along = -start.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE);
        let along = along.clamp(0.0, 1.0);
        let distance2 = (start + edge * along).length_squared();
        if distance2 < nearest.0 {
            nearest = (distance2, DVec3::AXES[from].lerp(DVec3::AXES[to], along));
        }
    }
    nearest.1
}

/// The corners of a triangle, relative to the center of the mesh's bounds.
#[inline]
pub(super) fn centered_corners(geometry: &Geometry, triangle: u32) -> [DVec3; 3] {
    let center = geometry.bounds().center().as_dvec3();
    let [a, b, c] = geometry.corners(geometry.triangles()[triangle as usize]);
    [a.as_dvec3() - center, b.as_dvec3() - center, c.as_dvec3() - center]
}

/// The value that barycentric weights give between those at three corners.
#[inline]
pub(super) fn blend([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn morton_order_interleaves_the_bits_of_x_and_y() {
        assert!((0..LANES).all(|lane| morton_index(lane_texel(lane)) == lane));
        assert_eq!(morton_index(UVec2::new(1023, 0)), 0x55555);
        assert_eq!(morton_index(UVec2::new(512, 256)), 1 << 18 | 1 << 17);
    }
}
