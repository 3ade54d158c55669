//! The points of a mesh that hold paint, be they texels or vertices, in tiles under a tree of boxes.
//! All instances of the mesh share them.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I8Vec3, U16Vec3, UVec4, Vec2, Vec3, Vec3Swizzles};

use super::{Bvh, Reach, exposure, set_bits};
use crate::mesh::{Bounds, Geometry};

/// Texels along the side of a tile.
pub(crate) const TILE: u32 = 8;
/// The samples in a tile: its texels row by row, or as many neighboring vertices.
pub(crate) const LANES: usize = (TILE * TILE) as usize;
/// One value for each sample of a tile.
pub(super) type Lanes<T> = [T; LANES];
/// The x, the y and the z of each sample of a tile, taken from the center of the mesh's bounds.
pub(crate) type Positions = [Lanes<f32>; 3];
/// `FACING` of `ink/paint.comp`: a surface takes directed paint up to this cosine.
pub(super) const FACING: f32 = 0.02;
/// The weight of the sample that stands for most area. The weights of a tile add up within a `u32`.
const HEAVIEST: f64 = (1 << 25) as f64;

/// A point of the surface.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    /// Taken from the center of the mesh's bounds.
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
    /// Boxed, since painting reads only the fields above, and those of neighboring tiles then lie close.
    pub points: Box<Lanes<Point>>,
}

/// An element of `Points` in `ink/paint.comp`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Point {
    steps: U16Vec3,
    /// Points out of the solid, however its triangle is wound. In octahedral coordinates.
    normal: [i8; 2],
}

/// The samples of one UV island in one tile. A tile can hold several islands that lie far apart on the
/// mesh, so searches go by clusters.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cluster {
    pub tile: usize,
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

    /// Whether any of them may face paint that travels along `direction`, which is a unit vector or zero.
    #[inline]
    pub fn may_face(self, direction: Vec3) -> bool {
        let [low, high] = self.0.map(|corner| corner.as_vec3() * direction);
        low.min(high).element_sum() <= FACING * Self::UNIT
    }
}

#[derive(Debug)]
pub(crate) struct Samples {
    pub tiles: Vec<Tile>,
    pub triangles: Vec<Lanes<u32>>,
    /// The area that each sample stands for, less what the mesh itself buries. They are whole
    /// numbers, so that scores add and subtract without drift.
    pub weights: Vec<Lanes<u32>>,
    /// The sum of each tile's weights.
    pub totals: Vec<u32>,
    /// The area that a weight of 1 stands for, in the mesh's units.
    pub unit: f64,
    pub clusters: Vec<Cluster>,
    /// Its items are the clusters.
    pub tree: Bvh,
}

impl Tile {
    /// Taken from the center of the mesh's bounds.
    #[inline]
    pub fn position(&self, lane: usize) -> Vec3 {
        self.low + self.step * self.points[lane].steps.as_vec3()
    }

    pub fn positions(&self) -> Positions {
        std::array::from_fn(|axis| {
            let (low, step) = (self.low[axis], self.step[axis]);
            std::array::from_fn(|lane| low + step * f32::from(self.points[lane].steps[axis]))
        })
    }

    /// The outward unit normal.
    #[inline]
    pub fn normal(&self, lane: usize) -> Vec3 {
        let folded = Vec2::from(self.points[lane].normal.map(f32::from)) / 127.0;
        let z = 1.0 - folded.abs().element_sum();
        (folded + z.min(0.0) * folded.signum()).extend(z).normalize()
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
            totals: Vec::with_capacity(count),
            unit: largest.max(f64::MIN_POSITIVE) / HEAVIEST,
            clusters: Vec::new(),
            tree: Bvh::new(&[]),
        };
        tiles.for_each(|samples| all.add_tile(geometry, &samples));
        all.clusters.shrink_to_fit();
        all.tree = Bvh::new(&all.clusters.iter().map(|cluster| cluster.bounds).collect::<Vec<_>>());
        all
    }

    fn add_tile(&mut self, geometry: &Geometry, samples: &Lanes<Option<Sample>>) {
        let used = || (0..LANES).filter_map(|lane| Some((lane, samples[lane].as_ref()?)));
        let bounds = Bounds::of(used().map(|(_, sample)| sample.position));
        let step = bounds.size() / f32::from(u16::MAX);
        let per_step = step.max(Vec3::splat(f32::MIN_POSITIVE)).recip();
        let points = Box::new(Zeroable::zeroed());
        let mut tile = Tile { low: bounds.min, step, used: 0, two_sided: 0, points };
        let (mut triangles, mut weights) = ([0; LANES], [0; LANES]);
        let (solid, center) = (geometry.solid(), geometry.bounds().center());
        for (lane, &Sample { position, normal, area, triangle, .. }) in used() {
            let steps = ((position - bounds.min) * per_step + 0.5).as_u16vec3();
            let outward = if solid.is_turned(triangle) { -normal } else { normal };
            tile.points[lane] = Point { steps, normal: octahedral(outward) };
            tile.used |= 1 << lane;
            tile.two_sided |= u64::from(solid.is_doubled(triangle)) << lane;
            triangles[lane] = triangle;
            let exposed = area * exposure(geometry, triangle, center + position);
            weights[lane] = (exposed / self.unit + 0.5) as u32;
        }
        let mut left = tile.used;
        while let Some(first) = set_bits(left).next().and_then(|lane| samples[lane]) {
            let island = || used().filter(|(_, sample)| sample.island == first.island);
            let lanes = island().map(|(lane, _)| 1 << lane).sum();
            let bounds = Bounds::of(island().map(|(_, sample)| sample.position));
            let normals = match lanes & tile.two_sided {
                0 => NormalBox::of(set_bits(lanes).map(|lane| tile.normal(lane))),
                _ => NormalBox::ALL,
            };
            self.clusters.push(Cluster { tile: self.tiles.len(), lanes, bounds, normals });
            left &= !lanes;
        }
        self.tiles.push(tile);
        self.triangles.push(triangles);
        self.weights.push(weights);
        self.totals.push(weights.iter().sum());
    }

    /// The sum of the weights of some lanes of a tile.
    #[inline]
    pub fn weight_of(&self, tile: usize, lanes: u64) -> u32 {
        /// For each value of four bits, those bits as four masks.
        static MASKS: [[u32; 4]; 16] = {
            let (mut masks, mut at) = ([[0; 4]; 16], 0);
            while at < 64 {
                masks[at / 4][at % 4] = (((at / 4) >> (at % 4)) & 1) as u32 * u32::MAX;
                at += 1;
            }
            masks
        };
        // A splat takes many of its tiles whole.
        if lanes == u64::MAX {
            return self.totals[tile];
        }
        let mut sums = UVec4::ZERO;
        for (group, &weights) in self.weights[tile].as_chunks().0.iter().enumerate() {
            let mask = MASKS[(lanes >> (4 * group)) as usize % 16];
            sums += UVec4::from_array(weights) & UVec4::from_array(mask);
        }
        sums.element_sum()
    }

    /// Reads one weight from each cache line of some tiles, so that those lines load side by side.
    #[inline]
    pub fn prefetch_weights(&self, tiles: impl Iterator<Item = usize>) {
        let read = |tile: usize| [0, 16, 32, 48, LANES - 1].map(|lane| self.weights[tile][lane]);
        std::hint::black_box(tiles.fold(0, |all, tile| read(tile).iter().fold(all, |a, b| a ^ b)));
    }

    /// Visits the clusters that a brush may reach. A tile comes once for each of them.
    pub fn visit(&self, reach: &Reach, mut visit: impl FnMut(&Cluster)) {
        reach.visit(&self.tree, |cluster| visit(&self.clusters[cluster]));
    }
}

/// Encodes a normal in octahedral coordinates, in which the six axis directions are exact.
fn octahedral(normal: Vec3) -> [i8; 2] {
    let n = normal / normal.abs().element_sum().max(f32::MIN_POSITIVE);
    let folded = if n.z < 0.0 { (1.0 - n.yx().abs()) * n.xy().signum() } else { n.xy() };
    (folded * 127.0).round().as_i8vec2().to_array()
}

/// The barycentric weights of the point of a triangle that is nearest to `point`.
pub(crate) fn nearest_weights(corners: [DVec3; 3], point: DVec3) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner - point);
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

/// The corners of a triangle, taken from the center of the mesh's bounds.
pub(super) fn centered_corners(geometry: &Geometry, triangle: u32) -> [DVec3; 3] {
    let center = geometry.bounds().center().as_dvec3();
    let corners = geometry.corners(geometry.triangles()[triangle as usize]);
    corners.map(|corner| corner.as_dvec3() - center)
}

/// The value that barycentric weights give between those at three corners.
pub(super) fn blend([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}
