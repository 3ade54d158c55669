//! Rays against a mesh.
//!
//! The tree is a compressed wide BVH from `obvhs`. The triangle test is that of Woop, Benthin and
//! Wald, "Watertight Ray/Triangle Intersection" (2013), with ties broken so that a ray through a
//! shared edge or vertex crosses the surface exactly once.

use glam::{DVec2, Mat3A, Mat4, UVec2, Vec2, Vec3, Vec3A};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::ploc::PlocBuilder;
use obvhs::ray::RayHit;

use super::{Bounds, Geometry};

/// A half-line in world space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Which way it runs. Its length does not matter.
    pub direction: Vec3,
}

impl Ray {
    /// The point `distance` world units along the ray.
    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction.normalize_or_zero() * distance
    }
}

/// Where a ray crosses a mesh.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The point, in world space.
    pub point: Vec3,
    /// The unit normal of the triangle's front face, in world space. A mirrored transform does
    /// not turn a mesh inside out.
    pub normal: Vec3,
    /// The index of the triangle.
    pub triangle: u32,
    /// The weight of each of the triangle's vertices. They add up to 1.
    pub barycentrics: Vec3,
    /// The texture coordinates, if the mesh has them.
    pub uv: Option<Vec2>,
    /// The distance from the ray's origin, in world units.
    pub distance: f32,
    /// Whether the ray meets the front face, and so runs against [`Hit::normal`].
    pub front: bool,
}

impl Geometry {
    /// The nearest point at which `ray` meets either side of the mesh. A ray or a transform that
    /// is degenerate or not finite meets nothing.
    ///
    /// The first call builds a tree; later ones do not allocate.
    pub fn pick(&self, world_from_object: Mat4, ray: Ray) -> Option<Hit> {
        let query = Query::new(self.bounds(), world_from_object, ray)?;
        let tree = self.tree();
        let mut nearest = None;
        tree.bvh.ray_traverse(query.traversal, &mut RayHit::none(), |so_far, slot| {
            match query.cross(&tree.corners[slot]) {
                Some(crossing) if crossing.t < so_far.tmax => {
                    nearest = Some((slot, crossing));
                    crossing.t
                }
                _ => f32::INFINITY,
            }
        });
        nearest.map(|(slot, crossing)| tree.hit(self, &query, slot, crossing))
    }

    /// Calls `visit` once for each point at which `ray` crosses the mesh, in no particular order.
    /// A crossing on an edge or a vertex counts once, so front and back hits give a true
    /// winding number.
    pub fn for_each_hit(&self, world_from_object: Mat4, ray: Ray, mut visit: impl FnMut(Hit)) {
        let Some(query) = Query::new(self.bounds(), world_from_object, ray) else { return };
        let tree = self.tree();
        tree.bvh.ray_traverse_anyhit(query.traversal, |_, slot| {
            if let Some(crossing) = query.cross(&tree.corners[slot]) {
                visit(tree.hit(self, &query, slot, crossing));
            }
        });
    }

    /// Visits the index and the corners of each triangle whose own box meets `region`.
    pub(crate) fn for_each_triangle_in(
        &self,
        region: Bounds,
        mut visit: impl FnMut(u32, [Vec3; 3]),
    ) {
        let Tree { bvh, corners } = self.tree();
        let aabb = Aabb::new(region.min.into(), region.max.into());
        let mut state = bvh.new_traversal(Vec3A::ONE);
        let mut node;
        obvhs::traverse!(bvh, node, state, node.intersect_aabb(&aabb, state.oct_inv4), {
            let slot = state.primitive_id as usize;
            if Bounds::of(corners[slot]).touches(region) {
                visit(bvh.primitive_indices[slot], corners[slot]);
            }
        });
    }
}

/// A mesh's triangles, in the order of a tree over them.
pub(super) struct Tree {
    bvh: CwBvh,
    corners: Vec<[Vec3; 3]>,
}

impl Tree {
    pub fn new(geometry: &Geometry) -> Self {
        let margin = margin(geometry.bounds());
        let corners_of = |triangle: &[u32; 3]| geometry.corners(*triangle);
        let boxes: Vec<Aabb> = (geometry.triangles().iter().map(corners_of))
            .map(|[a, b, c]| (a.min(b).min(c) - margin, a.max(b).max(c) + margin))
            .map(|(min, max)| Aabb::new(min.into(), max.into()))
            .collect();
        // This does what `build_cwbvh` does, without its debug check, which assumes a mesh of unit size.
        let fast = BvhBuildParams::very_fast_build();
        let mut binary = PlocBuilder::with_capacity(boxes.len()).build(
            fast.ploc_search_distance,
            &boxes,
            (0..boxes.len() as u32).collect(),
            fast.sort_precision,
            fast.search_depth_threshold,
        );
        drop(boxes);
        ReinsertionOptimizer::default().run(&mut binary, fast.reinsertion_batch_ratio, None);
        let bvh = bvh2_to_cwbvh(&binary, fast.max_prims_per_leaf.clamp(1, 3), true, false);
        let in_order = bvh.primitive_indices.iter().map(|&i| &geometry.triangles()[i as usize]);
        Self { corners: in_order.map(corners_of).collect(), bvh }
    }

    fn hit(&self, geometry: &Geometry, query: &Query, slot: usize, crossing: Crossing) -> Hit {
        query.hit(geometry, self.bvh.primitive_indices[slot], self.corners[slot], crossing)
    }
}

/// Covers the rounding of the box tests within a mesh's bounds, for rays that graze a box.
fn margin(bounds: Bounds) -> f32 {
    let reach = bounds.min.abs().max(bounds.max.abs()).max_element();
    2e-6 * bounds.size().length() + f32::EPSILON * reach
}

/// A ray in a mesh's own space. Its parameter `t` is in units of a fixed fraction of the mesh's size,
/// because `obvhs` ignores hits below a fixed `t`, which has to be negligible at any scale.
pub(super) struct Query {
    /// A box around the mesh.
    bounds: Bounds,
    world_from_object: Mat4,
    object_from_world: Mat3A,
    traversal: obvhs::ray::Ray,
    /// Takes an offset from the origin to a space in which the ray is the Z axis.
    ray_from_object: Mat3A,
    /// World units from the caller's origin to that of `traversal`.
    skipped: f32,
    world_units_per_t: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub t: f32,
    barycentrics: Vec3,
    front: bool,
}

impl Query {
    const T_PER_DIAGONAL: f32 = 1e4;

    pub fn new(bounds: Bounds, world_from_object: Mat4, ray: Ray) -> Option<Self> {
        let object_from_world = Mat3A::from_mat4(world_from_object).try_inverse()?;
        let offset = Vec3A::from(ray.origin) - Vec3A::from_vec4(world_from_object.w_axis);
        let origin = object_from_world * offset;
        let per_world_unit = object_from_world * Vec3A::from(ray.direction).try_normalize()?;
        let (unit, stretch) = per_world_unit.normalize_and_length();

        // Starting close to the mesh keeps the precision that a distant origin would cost.
        let diagonal = bounds.size().length();
        let skipped = ((Vec3A::from(bounds.center()) - origin).dot(unit) - diagonal).max(0.0);
        let origin = origin + unit * skipped;

        let step = diagonal / Self::T_PER_DIAGONAL;
        let least = Vec3A::splat(1e-12);
        let direction = Vec3A::select(unit.abs().cmplt(least), least, unit) * step;
        let inv_direction = direction.recip();
        if !(origin.is_finite() && inv_direction.is_finite() && stretch > 0.0) {
            return None;
        }

        let z = unit.abs().max_position();
        let (x, y) = ((z + 1) % 3, (z + 2) % 3);
        let (x, y) = if unit[z] < 0.0 { (y, x) } else { (x, y) };
        let shear = |axis: usize| Vec3A::AXES[axis] - Vec3A::AXES[z] * (unit[axis] / unit[z]);
        let rows = Mat3A::from_cols(shear(x), shear(y), Vec3A::AXES[z] * inv_direction[z]);
        let (tmin, tmax) = (0.0, f32::MAX);
        Some(Self {
            bounds,
            world_from_object,
            object_from_world,
            traversal: obvhs::ray::Ray { origin, direction, inv_direction, tmin, tmax },
            ray_from_object: rows.transpose(),
            skipped: skipped / stretch,
            world_units_per_t: step / stretch,
        })
    }

    /// Returns a function that gives the `t` at which the ray enters a box, or infinity if it misses.
    pub fn t_of_box(&self) -> impl Fn(Bounds) -> f32 + use<> {
        let (obvhs::ray::Ray { origin, inv_direction, .. }, margin) =
            (self.traversal, margin(self.bounds));
        move |Bounds { min, max }| {
            let low = (Vec3A::from(min) - origin - margin) * inv_direction;
            let high = (Vec3A::from(max) - origin + margin) * inv_direction;
            let enter = low.min(high).max_element().max(0.0);
            if enter <= low.max(high).min_element() { enter } else { f32::INFINITY }
        }
    }

    #[inline]
    pub fn cross(&self, corners: &[Vec3; 3]) -> Option<Crossing> {
        let project = |p: Vec3| self.ray_from_object * (Vec3A::from(p) - self.traversal.origin);
        let (a, b, c) = (project(corners[0]), project(corners[1]), project(corners[2]));
        let side = |p: Vec3A, q: Vec3A| edge_function(p.truncate().into(), q.truncate().into());
        let ((u, front), (v, v_front), (w, w_front)) = (side(c, b), side(a, c), side(b, a));
        let sum = u + v + w;
        if front != v_front || front != w_front || sum == 0.0 {
            return None;
        }
        let barycentrics = (glam::dvec3(u, v, w) / sum).as_vec3();
        let t = barycentrics.dot(Vec3::new(a.z, b.z, c.z));
        (t >= 0.0).then_some(Crossing { t, barycentrics, front })
    }

    pub fn hit(
        &self,
        geometry: &Geometry,
        triangle: u32,
        [a, b, c]: [Vec3; 3],
        crossing: Crossing,
    ) -> Hit {
        let Crossing { t, barycentrics, front } = crossing;
        let point = a + (b - a) * barycentrics.y + (c - a) * barycentrics.z;
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        let uv = geometry.uvs().map(|uvs| {
            let [a, b, c] = geometry.triangles()[triangle as usize].map(|v| uvs[v as usize]);
            a * barycentrics.x + b * barycentrics.y + c * barycentrics.z
        });
        Hit {
            point: self.world_from_object.transform_point3(point),
            normal: (self.object_from_world.transpose() * normal).normalize_or_zero(),
            triangle,
            barycentrics,
            uv,
            distance: self.skipped + t * self.world_units_per_t,
            front,
        }
    }
}

/// Twice the signed area between the origin and an edge, and whether it counts as positive. Zero is
/// settled by the edge's direction, so the two triangles that share an edge always get opposite answers.
#[inline]
pub(super) fn edge_function(p: DVec2, q: DVec2) -> (f64, bool) {
    let area = p.perp_dot(q);
    (area, if area == 0.0 { (p.y, p.x) > (q.y, q.x) } else { area > 0.0 })
}
