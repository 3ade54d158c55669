//! Carries saved paint over to another mapping of the same surface.

use glam::{DVec3, IVec2, Vec2, Vec3};

use super::mapping::mesh_checksum;
use super::samples::{blend, centered_corners, nearest_weights};
use super::saved::refusal;
use super::{Boxes, Bvh, Mapping, Places, area};
use crate::Result;
use crate::mesh::{Bounds, Geometry};

/// Two meshes are the same surface if their vertices agree within this fraction of their size, and
/// their areas within the next. A polygon that is not flat has many triangulations.
const SAME_PLACE: f32 = 1e-3;
const SAME_AREA: f64 = 0.25;
/// How many triangles are compared for that.
const PROBES: usize = 1000;

/// The saved values around a point: each one's index, and its weight. The weights add up to 1.
pub(crate) type Taps = [(usize, f32); 4];

/// Finds the saved values for points of a mesh.
pub(crate) struct Transfer<'a> {
    from: &'a Mapping,
    to: &'a Geometry,
    /// Over the saved triangles, unless both meshes have the same ones.
    tree: Option<Bvh>,
}

impl<'a> Transfer<'a> {
    /// Fails unless `to` is the surface that was saved.
    pub fn new(from: &'a Mapping, to: &'a Geometry) -> Result<Self> {
        let saved = &from.geometry;
        if mesh_checksum(saved) == mesh_checksum(to) {
            return Ok(Self { from, to, tree: None });
        }
        let another = |cause: String| Err(refusal(format!("belongs to another mesh: {cause}")));
        let ([old, new], tolerance) =
            ([saved.bounds(), to.bounds()], SAME_PLACE * to.bounds().size().length());
        if !(old.min.abs_diff_eq(new.min, tolerance) && old.max.abs_diff_eq(new.max, tolerance)) {
            let [old, new] = [old, new].map(|bounds| format!("{} to {}", bounds.min, bounds.max));
            return another(format!("that one reaches from {old}, and this one from {new}"));
        }
        let [old, new] = [saved, to].map(|geometry| area(geometry, Vec3::ONE));
        if (old - new).abs() > SAME_AREA * new {
            return another(format!("that one has an area of {old:.4}, and this one of {new:.4}"));
        }
        let box_of = |triangle| Bounds::of(centered_corners(saved, triangle).map(|p| p.as_vec3()));
        let boxes: Vec<_> = (0..saved.triangles().len() as u32).map(box_of).collect();
        let transfer = Self { from, to, tree: Some(Bvh::new(&boxes)) };
        let count = to.triangles().len();
        for triangle in (0..count as u32).step_by(count.div_ceil(PROBES)) {
            let corner = centered_corners(to, triangle)[0];
            let (nearest, weights) = transfer.locate(triangle, corner);
            if blend(centered_corners(saved, nearest), weights).distance(corner)
                > (2.0 * tolerance).into()
            {
                return another(format!(
                    "triangle {triangle} of this one does not lie on that one"
                ));
            }
        }
        Ok(transfer)
    }

    /// For a point of a triangle, relative to the center of the mesh's bounds.
    pub fn taps(&self, triangle: u32, point: Vec3) -> Taps {
        let (triangle, weights) = self.locate(triangle, point.as_dvec3());
        let Mapping { geometry, side, places } = self.from;
        let vertices = geometry.triangles()[triangle as usize].map(|vertex| vertex as usize);
        let uv = match places {
            Places::Vertices => {
                let [a, b, c] = [0, 1, 2].map(|corner| (vertices[corner], weights[corner] as f32));
                return [a, b, c, (a.0, 0.0)];
            }
            Places::Uvs(uvs) => {
                blend(vertices.map(|vertex| uvs[vertex].as_dvec2().extend(0.0)), weights).as_vec3()
            }
            Places::Projector(matrix) => {
                let corners = vertices.map(|vertex| geometry.positions()[vertex].as_dvec3());
                matrix.project_point3(blend(corners, weights).as_vec3())
            }
        };
        bilinear(uv.truncate(), *side)
    }

    /// The saved triangle under a point, and the point's barycentric weights in it.
    fn locate(&self, triangle: u32, point: DVec3) -> (u32, DVec3) {
        let own = centered_corners(self.to, triangle);
        let Some(tree) = &self.tree else { return (triangle, nearest_weights(own, point)) };
        let normal = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
        // Of two faces that lie back to back, this picks the one that faces the same way.
        let penalty = (SAME_PLACE * self.to.bounds().size().length()).powi(2);
        let (mut limit, mut nearest) = (f32::INFINITY, (0, DVec3::X));
        let distances = |boxes: &Boxes| {
            let [x, y, z] = boxes.gaps(Bounds::of([point.as_vec3()]));
            x * x + y * y + z * z
        };
        tree.nearest(&mut limit, distances, |other, limit| {
            let corners = centered_corners(&self.from.geometry, other as u32);
            let weights = nearest_weights(corners, point);
            let is_opposite = normal(corners).dot(normal(own)) < 0.0;
            let distance = blend(corners, weights).distance_squared(point) as f32;
            let distance = distance + penalty * f32::from(is_opposite);
            if distance < *limit {
                (*limit, nearest) = (distance, (other as u32, weights));
            }
        });
        nearest
    }
}

/// The texels that linear filtering reads at a place in a square image.
pub(crate) fn bilinear(uv: Vec2, side: u32) -> Taps {
    let at = uv.max(Vec2::ZERO).min(Vec2::ONE) * side as f32 - 0.5;
    let (corner, fraction) = (at.floor().as_ivec2(), at.fract_gl());
    [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| {
        let texel = (corner + step).clamp(IVec2::ZERO, IVec2::splat(side as i32 - 1)).as_uvec2();
        let weights = (1.0 - step.as_vec2() - fraction).abs();
        ((texel.y * side + texel.x) as usize, weights.element_product())
    })
}
