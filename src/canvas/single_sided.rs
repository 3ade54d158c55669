//! The triangles of a mesh that show only their front. Paint lands on the front, and passes through the back.

use std::ops::Range;

use glam::{Mat4, Vec3};

use super::samples::{Cluster, FACING, Samples};
use super::{Instance, PosedMesh, set_bits};
use crate::Result;
use crate::error::ensure;
use crate::mesh::{Geometry, Hit, Piece, Ray, Solid};

/// The default has no triangles.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct SingleSided {
    /// In ascending order, and apart from each other.
    ranges: Vec<Range<u32>>,
    /// Whether some of them would otherwise take paint from behind. Those face into the mesh's solid, or lie back
    /// to back with another.
    pub changes_facing: bool,
    /// The shells that show only their inside, in ascending order. They are rooms, not solids wound inside out.
    pub rooms: Vec<u32>,
    /// Those of the triangles that form the inverted hull of an outline, in ascending order.
    hull: Vec<u32>,
}

impl SingleSided {
    /// Fails if a range passes the end of the mesh.
    pub fn new(geometry: &Geometry, given: &[Range<u32>]) -> Result<Self> {
        let count = geometry.triangles().len() as u32;
        let mut ranges = Vec::from_iter(given.iter().filter(|range| !range.is_empty()).cloned());
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let meets = next.start <= kept.end;
            kept.end = if meets { kept.end.max(next.end) } else { kept.end };
            meets
        });
        let end = ranges.last().map_or(0, |range| range.end);
        ensure!(end <= count, "the single-sided triangles end at {end}, but the mesh has {count}");
        if ranges.is_empty() || geometry.solid().is_own() {
            return Ok(Self { ranges, ..Self::default() });
        }
        let (solid, all) = (geometry.solid(), || ranges.iter().cloned().flatten());
        let changes_facing = all().any(|it| solid.is_turned(it) || solid.is_doubled(it));
        let sides = Self { ranges, changes_facing, ..Self::default() };
        let is_room = |&shell: &u32| solid.holds_for_most_of(shell, |it| sides.contains(it));
        Ok(Self {
            rooms: solid.inside_out_shells().iter().copied().filter(is_room).collect(),
            hull: solid.hull().iter().copied().filter(|&it| sides.contains(it)).collect(),
            ..sides
        })
    }

    /// Whether the surface that scores, or its floors, differ from those of a mesh that shows both sides.
    pub fn changes_scores(&self) -> bool {
        self.changes_facing || self.has_hull()
    }

    pub fn has_hull(&self) -> bool {
        !self.hull.is_empty()
    }

    /// Whether a triangle belongs to the hull of an outline. Only its rim shows, so it counts in no score.
    pub fn is_hull(&self, triangle: u32) -> bool {
        self.hull.binary_search(&triangle).is_ok()
    }

    /// The single-sided triangles of a piece of the mesh. Its caps are not among them.
    pub fn of_piece(&self, piece: &Piece) -> Result<Self> {
        let from = |holds: fn(&Self, u32) -> bool| {
            piece.surface.clone().filter(move |&it| holds(self, piece.sources[it as usize]))
        };
        let ranges = Vec::from_iter(from(Self::contains).map(|triangle| triangle..triangle + 1));
        Ok(Self { hull: from(Self::is_hull).collect(), ..Self::new(&piece.geometry, &ranges)? })
    }

    #[inline]
    pub fn contains(&self, triangle: u32) -> bool {
        let index = self.ranges.partition_point(|range| range.end <= triangle);
        self.ranges.get(index).is_some_and(|range| range.start <= triangle)
    }

    /// Whether a splat spreads through the back of a triangle. It does not if that is the inside of a solid.
    #[inline]
    pub fn lets_paint_through(&self, solid: Solid<'_>, triangle: u32) -> bool {
        self.contains(triangle)
            && !solid.is_own()
            && (solid.shell_of(triangle).is_none() || solid.is_turned(triangle))
    }

    /// The nearest point at which a ray meets a side that shows.
    pub fn pick(&self, mesh: PosedMesh<'_>, world_from_object: Mat4, ray: Ray) -> Option<Hit> {
        let shows = |hit: &Hit| hit.front || !self.contains(hit.triangle);
        let mut nearest = Some(mesh.pick(world_from_object, ray)?).filter(shows);
        if nearest.is_none() {
            mesh.for_each_hit(world_from_object, ray, |hit| {
                if shows(&hit) && nearest.is_none_or(|it| hit.distance < it.distance) {
                    nearest = Some(hit);
                }
            });
        }
        nearest
    }
}

impl Instance {
    /// The normal at rest of the side of a sample that takes paint. The stored normal points out of the solid.
    pub(super) fn shown_normal(&self, samples: &Samples, tile: usize, lane: usize) -> Vec3 {
        let (normal, triangle) = (samples.tiles[tile].normal(lane), samples.triangles[tile][lane]);
        let shows_inside = self.single_sided.changes_facing
            && self.single_sided.contains(triangle)
            && self.geometry.solid().is_turned(triangle);
        if shows_inside { -normal } else { normal }
    }

    /// The lanes of a cluster that take paint which travels along `direction`, a unit vector in the object or
    /// zero. It tests them one by one, so call it only if [`SingleSided::changes_facing`].
    pub fn facing_lanes(&self, cluster: &Cluster, direction: Vec3) -> u64 {
        let Some(placement) = &self.placement else { return 0 };
        let (mesh, solid) = (self.posed_mesh(), self.geometry.solid());
        let takes_paint = |&lane: &usize| {
            let triangle = placement.mesh.samples.triangles[cluster.tile][lane];
            let is_two_sided = !self.single_sided.contains(triangle);
            let is_reversed = mesh.mirrors(triangle) != (is_two_sided && solid.is_turned(triangle));
            let [a, b, c] = mesh.corners(triangle);
            let cosine =
                (b - a).normalize_or_zero().cross(c - a).normalize_or_zero().dot(direction);
            (if is_reversed { -cosine } else { cosine }) <= FACING
                || is_two_sided && solid.is_doubled(triangle)
        };
        set_bits(cluster.lanes).filter(takes_paint).map(|lane| 1 << lane).sum()
    }
}
