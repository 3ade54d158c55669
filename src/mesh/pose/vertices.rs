//! Where a pose takes each vertex and its normal. `glsl/skinning/skin.comp` does the same on the device.

use std::sync::Arc;

use glam::{Mat3A, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::{Deformation, Pose, Skinning};
use crate::Result;
use crate::mesh::{Geometry, GeometryDesc};

/// A derived vertex has the same normal as the base has at that point if their cosine is above this.
const SAME_NORMAL: f32 = 0.999;
/// Two normals count as one if they round alike, in steps of one over this.
const NORMAL_STEPS: f32 = 1024.0;

impl Pose {
    /// The position of one vertex.
    ///
    /// # Panics
    /// If the mesh has no such vertex.
    #[inline(always)]
    pub fn position(&self, vertex: u32) -> Vec3 {
        if let Some(all) = self.0.positions.get() {
            return all[vertex as usize];
        }
        let base = self.geometry().base();
        match self.geometry().blend(vertex) {
            [] => self.base_position(base, vertex),
            terms => terms.iter().map(|&(of, weight)| self.base_position(base, of) * weight).sum(),
        }
    }

    #[inline(always)]
    fn base_position(&self, base: &Geometry, vertex: u32) -> Vec3 {
        match self.deformation() {
            Deformation::Skinned(skinning) => skinning.position(base, vertex),
            Deformation::Given { positions, .. } => positions[vertex as usize],
        }
    }

    /// The positions of the corners of one triangle.
    ///
    /// # Panics
    /// If the mesh has no such triangle.
    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let [a, b, c] = self.geometry().triangles()[triangle as usize];
        [self.position(a), self.position(b), self.position(c)]
    }

    /// The position of every vertex. The first call skins them all.
    pub fn positions(&self) -> &[Vec3] {
        self.0.positions.get_or_init(|| match self.deformation() {
            Deformation::Given { positions, .. } if self.is_of_base() => positions.clone(),
            _ => self.vertices().map(|vertex| self.position(vertex)).collect(),
        })
    }

    /// The normal of every vertex. The first call skins them all.
    pub fn normals(&self) -> &[Vec3] {
        self.0.normals.get_or_init(|| match self.deformation() {
            Deformation::Skinned(skinning) => {
                self.vertices().map(|vertex| skinning.normal(self.geometry(), vertex)).collect()
            }
            Deformation::Given { normals: Some(normals), .. } if self.is_of_base() => {
                normals.clone()
            }
            Deformation::Given { normals, .. } => self.derived_normals(normals.as_deref()),
        })
    }

    /// The mesh in this pose, with no rig. The triangles that it [mirrors](Pose::mirrors) are reversed, so
    /// that they face the same side as at rest.
    ///
    /// # Errors
    /// If the pose takes a vertex past [`MAX_COORDINATE`](crate::mesh::MAX_COORDINATE).
    pub fn to_geometry(&self) -> Result<Geometry> {
        let (positions, normals) = (self.positions().to_vec(), Some(self.normals().to_vec()));
        let triangles = self.geometry().triangles().iter().map(|&it| self.wound(it)).collect();
        Geometry::new(GeometryDesc { positions, triangles, normals, ..self.geometry().to_desc() })
    }

    pub(super) fn vertices(&self) -> std::ops::Range<u32> {
        0..self.geometry().positions().len() as u32
    }

    fn is_of_base(&self) -> bool {
        self.geometry() == self.geometry().base()
    }

    /// Normals for a pose that was given as positions.
    ///
    /// A vertex blends `of_base` if that is given, unless it lies on a cap, whose normal the base does not
    /// have. Any other normal is summed from the faces of a *fan*: the vertices that had the same position
    /// and normal at rest. A whole cap is one fan, since its slivers have unreliable normals.
    fn derived_normals(&self, of_base: Option<&[Vec3]>) -> Arc<[Vec3]> {
        let (geometry, positions) = (self.geometry(), self.positions());
        let own = |vertex: u32| geometry.normals()[vertex as usize].normalize_or_zero();
        let blend = |normals: &[Vec3], vertex: u32| {
            let terms = geometry.terms(vertex).map(|(of, weight)| normals[of as usize] * weight);
            terms.sum::<Vec3>().normalize_or_zero()
        };
        // 1 if a vertex has the base's normal at that point, -1 if the opposite, and 0 on a cap.
        let side = |vertex: u32| {
            let cosine = blend(geometry.base().normals(), vertex).dot(own(vertex));
            if cosine.abs() > SAME_NORMAL { cosine.signum() } else { 0.0 }
        };
        let mut first_alike = FxHashMap::default();
        let fan = |vertex: u32| {
            let place = (side(vertex) != 0.0).then(|| geometry.welded()[vertex as usize]);
            let normal = (own(vertex) * NORMAL_STEPS).round().as_ivec3();
            *first_alike.entry((place, normal)).or_insert(vertex as usize)
        };
        let fans: Vec<usize> = self.vertices().map(fan).collect();

        let area_normal = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3());
        // For each fan: the sum of its faces' normals at rest, and in the pose.
        let mut sums = vec![[glam::DVec3::ZERO; 2]; fans.len()];
        for &triangle in geometry.triangles() {
            let posed = area_normal(self.wound(triangle).map(|vertex| positions[vertex as usize]));
            let at_rest = area_normal(geometry.corners(triangle));
            for vertex in triangle {
                let sum = &mut sums[fans[vertex as usize]];
                *sum = [sum[0] + at_rest, sum[1] + posed];
            }
        }
        let normal = |vertex: u32| match (of_base, side(vertex)) {
            (Some(normals), side) if side != 0.0 => blend(normals, vertex) * side,
            _ => {
                let ([at_rest, posed], own) = (sums[fans[vertex as usize]], own(vertex).as_dvec3());
                (posed * at_rest.dot(own).signum()).normalize_or(own).as_vec3()
            }
        };
        self.vertices().map(normal).collect()
    }
}

impl Skinning {
    #[inline(always)]
    fn position(&self, base: &Geometry, vertex: u32) -> Vec3 {
        let mut point = Vec3A::from(base.positions()[vertex as usize]);
        if self.is_morphed {
            for moved in base.displacements(vertex) {
                point += Vec3A::from(moved.position) * self.morph_weights[moved.target as usize];
            }
        }
        let moved_by = |&(joint, weight): &(u32, f32)| {
            self.joints[joint as usize].transform_point3a(point) * weight
        };
        base.influences(vertex).iter().map(moved_by).reduce(|a, b| a + b).unwrap_or(point).into()
    }

    fn normal(&self, geometry: &Geometry, vertex: u32) -> Vec3 {
        let own = geometry.normals()[vertex as usize];
        let (linear, added) = self.around(geometry, vertex);
        let (x, y, z) = (linear.x_axis, linear.y_axis, linear.z_axis);
        // The cofactor matrix is the inverse transpose up to scale, and exists even if `linear` is singular.
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let side = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        (cofactors * (own + added) * side).normalize_or(own)
    }

    /// The normal at rest that this pose turns into `posed`, at a vertex.
    pub(super) fn rest_normal(&self, geometry: &Geometry, vertex: u32, posed: Vec3) -> Vec3 {
        let (linear, added) = self.around(geometry, vertex);
        (linear.transpose() * posed).try_normalize().map_or(posed, |normal| normal - added)
    }

    /// The linear part of a vertex's blended joint matrix, and what the morph targets add to its normal.
    pub(super) fn around(&self, geometry: &Geometry, vertex: u32) -> (Mat3A, Vec3) {
        let (mut linear, mut added) = (Mat3A::ZERO, Vec3::ZERO);
        for (vertex, blend) in geometry.terms(vertex) {
            let influences = geometry.base().influences(vertex);
            if influences.is_empty() {
                linear += Mat3A::IDENTITY * blend;
            }
            for &(joint, weight) in influences {
                linear += self.joints[joint as usize].matrix3 * (weight * blend);
            }
            for moved in geometry.base().displacements(vertex) {
                added += moved.normal * (self.morph_weights[moved.target as usize] * blend);
            }
        }
        (linear, added)
    }
}
