//! Queries on a pose: rays, nearby triangles, containment and bounds.

use std::sync::atomic::Ordering;

use arrayvec::ArrayVec;
use glam::{Mat4, Vec3, Vec3A};

use super::clusters::{Cluster, Clusters, LEAF};
use super::{Deformation, Pose, Skinning};
use crate::mesh::pick::Query;
use crate::mesh::solid::{ray_from, winding_of};
use crate::mesh::{Bounds, Hit, Ray};

impl Pose {
    /// As [`Geometry::pick`](crate::mesh::Geometry::pick), on the mesh in this pose.
    ///
    /// The first query of any pose of a mesh builds a tree, which serves all of its poses.
    pub fn pick(&self, world_from_object: Mat4, ray: Ray) -> Option<Hit> {
        let query = Query::new(self.loose_bounds(), world_from_object, ray)?;
        let (mut limit, mut nearest) = (f32::MAX, None);
        self.search(query.t_of_box(), |triangle, corners| {
            if let Some(crossing) = query.cross(&corners).filter(|it| it.t < limit) {
                (limit, nearest) = (crossing.t, Some((triangle, corners, crossing)));
            }
            limit
        });
        let (triangle, corners, crossing) = nearest?;
        Some(self.facing_front(query.hit(self.geometry(), triangle, corners, crossing)))
    }

    /// As [`Geometry::for_each_hit`](crate::mesh::Geometry::for_each_hit), on the mesh in this pose.
    pub fn for_each_hit(&self, world_from_object: Mat4, ray: Ray, mut visit: impl FnMut(Hit)) {
        let Some(query) = Query::new(self.loose_bounds(), world_from_object, ray) else { return };
        self.search(query.t_of_box(), |triangle, corners| {
            if let Some(crossing) = query.cross(&corners) {
                visit(self.facing_front(query.hit(self.geometry(), triangle, corners, crossing)));
            }
            f32::MAX
        });
    }

    /// Corrects a hit whose front was taken from the order of its triangle's corners.
    fn facing_front(&self, hit: Hit) -> Hit {
        if self.mirrors(hit.triangle) {
            Hit { normal: -hit.normal, front: !hit.front, ..hit }
        } else {
            hit
        }
    }

    /// Visits the index and the posed corners of each triangle whose own box meets `region`.
    pub fn for_each_triangle_in(&self, region: Bounds, visit: impl FnMut(u32, [Vec3; 3])) {
        self.for_each_triangle_where(|bounds| bounds.touches(region), visit);
    }

    /// Visits the index and the posed corners of each triangle whose own box meets a ball.
    pub fn for_each_triangle_near(
        &self,
        center: Vec3,
        radius: f32,
        visit: impl FnMut(u32, [Vec3; 3]),
    ) {
        let gap = |Bounds { min, max }| (min - center).max(center - max).max(Vec3::ZERO);
        self.for_each_triangle_where(|it| gap(it).length_squared() <= radius * radius, visit);
    }

    /// Visits each triangle whose box `passes`. If a box passes, so must every box that contains it.
    pub(crate) fn for_each_triangle_where(
        &self,
        passes: impl Fn(Bounds) -> bool,
        mut visit: impl FnMut(u32, [Vec3; 3]),
    ) {
        let distance = |bounds| if passes(bounds) { 0.0 } else { f32::INFINITY };
        self.search(distance, |triangle, [a, b, c]| {
            if passes(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }) {
                visit(triangle, [a, b, c]);
            }
            f32::MAX
        });
    }

    /// Whether a point is inside the mesh's [`solid`](crate::mesh::Geometry::solid) in this pose.
    pub fn contains(&self, point: Vec3) -> bool {
        let (ray, mut winding) = (ray_from(point), 0);
        let count = |corners| winding += winding_of(corners, point);
        self.geometry().solid().for_each_triangle_where(Some(self), |it| it.touches(ray), count);
        winding > 0
    }

    /// A box that holds every triangle. From joints it takes time in proportion to their number only,
    /// so this is the one to cull with.
    pub fn loose_bounds(&self) -> Bounds {
        *self.0.loose_bounds.get_or_init(|| match self.deformation() {
            Deformation::Skinned(skinning) => {
                let clusters = self.geometry().clusters();
                clusters.bound(&clusters.root(), skinning).0
            }
            Deformation::Given { .. } => Bounds::of(self.positions().iter().copied()),
        })
    }

    /// The smallest box that holds every triangle.
    pub fn bounds(&self) -> Bounds {
        *self.0.bounds.get_or_init(|| {
            let mut all = Bounds::EMPTY;
            for side in 0..6 {
                // The farther a box reaches toward this side, the less this is.
                let depth = |it: Bounds| if side < 3 { it.min[side] } else { -it.max[side - 3] };
                self.search(depth, |_, corners| {
                    all = all.union(Bounds::of(corners));
                    depth(all).next_down()
                });
            }
            all
        })
    }

    /// A branch-and-bound search that visits the nearest clusters first. `distance` gives a lower bound
    /// for anything within a box, by any measure. `visit` returns the greatest distance still of interest.
    fn search(&self, distance: impl Fn(Bounds) -> f32, visit: impl FnMut(u32, [Vec3; 3]) -> f32) {
        let (geometry, clusters) = (self.geometry(), self.geometry().clusters());
        let is_due = self.0.spent.load(Ordering::Relaxed) > geometry.triangles().len();
        let (boxes, skinning) = match self.deformation() {
            Deformation::Skinned(skinning) if !is_due => {
                (self.0.upper_boxes.get_or_init(|| clusters.bound_upper(skinning)), Some(skinning))
            }
            _ => (self.0.boxes.get_or_init(|| clusters.fit(self.positions())), None),
        };
        let mut search = Search {
            pose: self,
            clusters,
            boxes,
            skinning,
            distance,
            visit,
            limit: f32::MAX,
            spent: 0,
        };
        if (search.distance)(self.loose_bounds()) <= search.limit {
            search.descend(clusters.root());
        }
        if skinning.is_some() {
            self.0.spent.fetch_add(search.spent, Ordering::Relaxed);
        }
    }
}

struct Search<'a, D, V> {
    pose: &'a Pose,
    clusters: &'a Clusters,
    /// The known boxes, by cluster number: those near the root, or all.
    boxes: &'a [Bounds],
    /// The pose from which the other clusters' boxes are computed.
    skinning: Option<&'a Skinning>,
    distance: D,
    visit: V,
    limit: f32,
    /// The cost so far, in vertices skinned.
    spent: usize,
}

impl<D: Fn(Bounds) -> f32, V: FnMut(u32, [Vec3; 3]) -> f32> Search<'_, D, V> {
    fn descend(&mut self, cluster: Cluster) {
        let Some([low, high]) = cluster.children() else { return self.visit_leaf(&cluster) };
        let (low, high) = ((self.distance_to(&low), low), (self.distance_to(&high), high));
        for (distance, child) in if high.0 < low.0 { [high, low] } else { [low, high] } {
            if distance <= self.limit {
                self.descend(child);
            }
        }
    }

    fn visit_leaf(&mut self, leaf: &Cluster) {
        let mut positions = ArrayVec::<Vec3A, { 3 * LEAF }>::new();
        for &vertex in self.clusters.vertices(leaf) {
            positions.push(self.pose.position(vertex).into());
        }
        self.spent += positions.len();
        // The leaf's exact box is smaller than its estimate, so test again.
        let widen = |(min, max): (Vec3A, Vec3A), &at: &Vec3A| (min.min(at), max.max(at));
        let (min, max) = positions.iter().fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), widen);
        if (self.distance)(Bounds { min: min.into(), max: max.into() }) <= self.limit {
            for (&triangle, &[a, b, c]) in self.clusters.triangles(leaf) {
                let at = |corner: u8| Vec3::from(positions[usize::from(corner)]);
                self.limit = (self.visit)(triangle, [at(a), at(b), at(c)]);
            }
        }
    }

    #[inline]
    fn distance_to(&mut self, cluster: &Cluster) -> f32 {
        let (bounds, cost) = match self.skinning {
            Some(skinning) if cluster.0 >= self.boxes.len() => {
                self.clusters.bound(cluster, skinning)
            }
            _ => (self.boxes[cluster.0], 0),
        };
        self.spent += cost;
        (self.distance)(bounds)
    }
}
