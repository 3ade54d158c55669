//! The samples of a mesh in a pose.
//!
//! Each sample is a fixed blend of the corners of one triangle. A brush asks the pose for the triangles
//! near it, and only their samples are moved, so a pose that no brush meets costs nothing.

use glam::{U16Vec2, Vec2, Vec3, Vec3A};

use super::samples::{
    Cluster, FACING, LANES, Lanes, NormalBox, Positions, centered_corners, nearest_weights,
};
use super::{BrushVolume, Reached, SampledMesh, Storage, set_bits};
use crate::mesh::{Bounds, Pose};

/// Anchors store barycentric weights in fixed point, in which this is 1.
const WHOLE: f32 = u16::MAX as f32;

/// Where on its triangle each sample of a mesh lies.
#[derive(Debug)]
pub(super) struct Anchors {
    /// For each tile: the barycentric weights of the second and the third corner, in parts of [`WHOLE`].
    weights: Vec<Lanes<U16Vec2>>,
    /// In the order of their triangles.
    runs: Vec<Run>,
    /// For each triangle and for the end, the first of its runs.
    starts: Vec<u32>,
}

/// The samples that one triangle has in one tile.
#[derive(Debug, Clone, Copy)]
struct Run {
    lanes: u64,
    tile: u32,
    triangle: u32,
    /// The least and the greatest of their weights.
    range: [U16Vec2; 2],
}

/// A run, where a pose has put it.
pub(super) struct PosedRun<'a> {
    pub tile: usize,
    pub lanes: u64,
    island: u16,
    /// Out of the solid. Its length does not matter.
    normal: Vec3A,
    /// The first corner, relative to the center of the mesh's bounds at rest.
    origin: Vec3A,
    /// The vectors to the other two corners, divided by [`WHOLE`].
    edges: [Vec3A; 2],
    weights: &'a Lanes<U16Vec2>,
}

impl PosedRun<'_> {
    #[inline]
    pub fn position(&self, lane: usize) -> Vec3 {
        self.at(self.weights[lane].as_vec2()).into()
    }

    #[inline]
    fn at(&self, weights: Vec2) -> Vec3A {
        self.origin + self.edges[0] * weights.x + self.edges[1] * weights.y
    }
}

impl Anchors {
    fn new(mesh: &SampledMesh) -> Self {
        let SampledMesh { geometry, samples, storage, .. } = mesh;
        let (mut weights, mut runs) = (Vec::with_capacity(samples.tiles.len()), Vec::new());
        for (index, (tile, triangles)) in samples.tiles.iter().zip(&samples.triangles).enumerate() {
            let mut own = [U16Vec2::ZERO; LANES];
            for lane in set_bits(tile.used) {
                let triangle = triangles[lane];
                let blend = if let Storage::Vertices(order) = storage {
                    let vertex = order[index * LANES + lane];
                    let corners = geometry.triangles()[triangle as usize];
                    Vec3::from(corners.map(|corner| f32::from(corner == vertex)))
                } else {
                    let corners = centered_corners(geometry, triangle);
                    nearest_weights(corners, tile.position(lane).as_dvec3()).as_vec3()
                };
                let blend = blend / blend.element_sum().max(1.0);
                own[lane] = (Vec2::new(blend.y, blend.z) * WHOLE + 0.5).as_u16vec2();
            }
            let mut left = tile.used;
            while let Some(first) = set_bits(left).next() {
                let triangle = triangles[first];
                let mut run =
                    Run { lanes: 0, tile: index as u32, triangle, range: [own[first]; 2] };
                for lane in set_bits(left).filter(|&lane| triangles[lane] == triangle) {
                    run.lanes |= 1 << lane;
                    run.range = [run.range[0].min(own[lane]), run.range[1].max(own[lane])];
                }
                left &= !run.lanes;
                runs.push(run);
            }
            weights.push(own);
        }
        runs.sort_by_key(|run| run.triangle);
        let start = |triangle| runs.partition_point(|run| run.triangle < triangle) as u32;
        let starts = (0..=geometry.triangles().len() as u32).map(start).collect();
        Self { weights, runs, starts }
    }
}

impl SampledMesh {
    /// Visits the runs that a brush may reach in a pose. The first call for a mesh takes time in
    /// proportion to its samples.
    pub(super) fn visit_posed(
        &self,
        pose: &Pose,
        volume: &BrushVolume,
        mut visit: impl FnMut(&PosedRun),
    ) {
        let (center, solid) = (self.geometry.bounds().center(), self.geometry.solid());
        volume.visit_posed(pose, center, |triangle, corners| {
            let anchors = self.anchors.get_or_init(|| Anchors::new(self));
            let [first, end] = [0, 1].map(|next| anchors.starts[triangle as usize + next] as usize);
            let [a, b, c] = corners.map(Vec3A::from);
            let (origin, edges) = (a - Vec3A::from(center), [(b - a) / WHOLE, (c - a) / WHOLE]);
            let front = (b - a).normalize_or_zero().cross(c - a);
            let normal =
                if solid.is_turned(triangle) != pose.mirrors(triangle) { -front } else { front };
            let island = self.islands.get(triangle as usize).map_or(0, |&island| island as u16);
            for &Run { lanes, tile, range, .. } in &anchors.runs[first..end] {
                let (tile, weights) = (tile as usize, &anchors.weights[tile as usize]);
                let run = PosedRun { tile, lanes, island, normal, origin, edges, weights };
                let [low, high] = range.map(|weights| weights.as_vec2());
                let half = 0.5 * (high - low);
                let half_size = edges[0].abs() * half.x + edges[1].abs() * half.y;
                // A large triangle has many runs, and most of them lie elsewhere.
                if end - first <= 4 || volume.touches(run.at(low + half), half_size) {
                    visit(&run);
                }
            }
        });
    }
}

/// The tiles that a brush reaches in poses, with the places of their samples.
#[derive(Debug, Default)]
pub(crate) struct PosedTiles {
    /// By [`Reached::posed`]. Only the lanes that are reached have a meaning.
    pub positions: Vec<Positions>,
    /// For each tile of the current mesh, one more than its last index among the reached. All zero between calls.
    index_of_tile: Vec<u32>,
}

impl PosedTiles {
    /// Adds the samples of an instance that a brush may reach. It paints those that do not face
    /// along `direction`, which is a unit vector in the object or zero.
    pub fn reach(
        &mut self,
        (slot, mesh, pose): (usize, &SampledMesh, &Pose),
        (volume, direction): (&BrushVolume, Vec3),
        reached: &mut Vec<Reached>,
    ) {
        let (first, tiles) = (reached.len(), &mesh.samples.tiles);
        self.index_of_tile.resize(self.index_of_tile.len().max(tiles.len()), 0);
        mesh.visit_posed(pose, volume, |run| {
            let faces = run.normal.dot(direction.into()) <= FACING * run.normal.length();
            let lanes = if faces { run.lanes } else { run.lanes & tiles[run.tile].two_sided };
            let last = &mut self.index_of_tile[run.tile];
            let is_own =
                |it: &Reached| (it.cluster.tile, it.cluster.island) == (run.tile, run.island);
            let own = reached[first..(*last as usize).max(first)].iter().rposition(is_own);
            let index = own.map_or(reached.len(), |own| first + own);
            if own.is_none() {
                let cluster = Cluster {
                    tile: run.tile,
                    island: run.island,
                    lanes: 0,
                    bounds: Bounds::EMPTY,
                    normals: NormalBox::ALL,
                };
                let posed = Some(self.positions.len() as u32);
                reached.push(Reached { slot, cluster, lanes: 0, edge: None, posed });
                self.positions.push([[0.0; LANES]; 3]);
                *last = reached.len() as u32;
            }
            let at = self.positions.len() - (reached.len() - index);
            let [xs, ys, zs] = &mut self.positions[at];
            reached[index].lanes |= lanes;
            let cluster = &mut reached[index].cluster;
            let (mut min, mut max) =
                (Vec3A::from(cluster.bounds.min), Vec3A::from(cluster.bounds.max));
            for lane in set_bits(run.lanes) {
                let position = run.at(run.weights[lane].as_vec2());
                [xs[lane], ys[lane], zs[lane]] = position.to_array();
                (min, max) = (min.min(position), max.max(position));
            }
            cluster.lanes |= run.lanes;
            cluster.bounds = Bounds { min: min.into(), max: max.into() };
        });
        reached[first..].iter().for_each(|reached| self.index_of_tile[reached.cluster.tile] = 0);
    }
}
