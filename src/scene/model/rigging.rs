//! Gives an animated model's mesh its rig.
//!
//! The mesh at rest has each node's transform and morph weights baked in, and must not change, since saved
//! paint refers to it. So a pose first has to undo that baking. Usually one matrix per submesh can. Where
//! none can, as for a skin that rests in another pose than it was bound in or a node scaled to zero, an extra
//! morph target does: the *correction*.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};

use super::animation::{Animation, Skeleton, Track};
use crate::Result;
use crate::mesh::{Geometry, MorphTarget, Rig};

/// A submesh needs no correction if that is less than this fraction of the model's size.
const NEGLIGIBLE: f32 = 1e-5;

/// All that moves a model.
#[derive(Default)]
pub(super) struct Rigging {
    pub skeleton: Skeleton,
    /// For each of the builder's submeshes, in the order in which they were added.
    pub submeshes: Vec<RiggedSubmesh>,
    /// The name and the tracks of each animation.
    pub animations: Vec<(Option<String>, Vec<Track>)>,
}

/// One submesh in the shape that its joints were bound to. Its vertices are numbered as they were given.
pub(super) struct RiggedSubmesh {
    pub triangles: Vec<[u32; 3]>,
    pub positions: Vec<Vec3>,
    pub normals: Option<Vec<Vec3>>,
    /// The joints of each vertex, with their weights.
    pub influences: Vec<Vec<(u32, f32)>>,
    /// The index of the first of its targets among the skeleton's weights.
    pub first_target: usize,
    /// Each starts at vertex 0.
    pub targets: Vec<MorphTarget>,
    /// Whether the mesh at rest has it shrunk to a point.
    pub is_hidden: bool,
    /// Whether it stays hidden in every pose.
    pub is_invisible: bool,
}

impl Rigging {
    /// `order` has the index of each submesh of `geometry` in turn.
    pub fn finish(
        mut self,
        geometry: &Geometry,
        order: &[usize],
    ) -> Result<(Geometry, Vec<Animation>)> {
        // Making normals copies vertices, so only its triangles tell which vertex each was given as.
        let mut given = vec![(0, 0); geometry.positions().len()];
        let mut corners = geometry.triangles().as_flattened().iter();
        for &submesh in order {
            for (&own, &vertex) in
                self.submeshes[submesh].triangles.as_flattened().iter().zip(&mut corners)
            {
                given[vertex as usize] = (submesh, own as usize);
            }
        }

        let influences =
            |&(submesh, vertex): &(usize, usize)| &self.submeshes[submesh].influences[vertex];
        let each = given.iter().map(|it| influences(it).len()).max().unwrap_or(0);
        let padded =
            |it| influences(it).iter().copied().chain(std::iter::repeat((0, 0.0))).take(each);
        let (joints, weights) = given.iter().flat_map(padded).unzip();
        let mut targets = self.targets(&given);
        let correction = self.correction(geometry, &given);
        self.skeleton.has_correction = correction.is_some();
        targets.extend(correction);
        let rig = Rig { joint_count: self.skeleton.joints.len() as u32, joints, weights, targets };

        let skeleton = Arc::new(self.skeleton);
        let animation = |(name, tracks)| Animation::new(name, tracks, &skeleton);
        let animations = self.animations.into_iter().map(animation).collect();
        Ok((Geometry::rigged(geometry.to_desc(), &rig)?, animations))
    }

    fn targets(&self, given: &[(usize, usize)]) -> Vec<MorphTarget> {
        let mut targets = vec![MorphTarget::default(); self.skeleton.rest_weights.len()];
        for (vertex, &(submesh, own)) in given.iter().enumerate() {
            let submesh = &self.submeshes[submesh];
            for (to, from) in targets[submesh.first_target..].iter_mut().zip(&submesh.targets) {
                let normal = from.normals.as_ref().map_or(Vec3::ZERO, |normals| normals[own]);
                displace(to, vertex, from.positions[own], normal);
            }
        }
        targets
    }

    fn correction(&self, geometry: &Geometry, given: &[(usize, usize)]) -> Option<MorphTarget> {
        let offset = |vertex: usize| {
            let (submesh, own) = given[vertex];
            self.submeshes[submesh].positions[own] - geometry.positions()[vertex]
        };
        let negligible = NEGLIGIBLE * geometry.bounds().size().length();
        let mut is_off = vec![false; self.submeshes.len()];
        for vertex in vertices(geometry) {
            let submesh = given[vertex].0;
            is_off[submesh] |=
                !self.submeshes[submesh].is_invisible && offset(vertex).length() > negligible;
        }
        if !is_off.contains(&true) {
            return None;
        }

        let mut face_normals = vec![Vec3::ZERO; given.len()];
        for &triangle in geometry.triangles() {
            let bound =
                |vertex: u32| geometry.positions()[vertex as usize] + offset(vertex as usize);
            let [a, b, c] = triangle.map(bound);
            triangle.iter().for_each(|&it| face_normals[it as usize] += (b - a).cross(c - a));
        }
        let at_rest = self.skeleton.matrices(&self.skeleton.nodes);
        let mut target = MorphTarget::default();
        for vertex in vertices(geometry).filter(|&vertex| is_off[given[vertex].0]) {
            let ((submesh, own), rest_normal) = (given[vertex], geometry.normals()[vertex]);
            let submesh = &self.submeshes[submesh];
            let bound_normal = submesh.normals.as_ref().map_or_else(
                || {
                    let part = |&(joint, weight): &(u32, f32)| at_rest[joint as usize] * weight;
                    let matrix: Mat4 = submesh.influences[own].iter().map(part).sum();
                    let unposed = Mat3::from_mat4(matrix).transpose() * rest_normal;
                    if submesh.is_hidden { face_normals[vertex] } else { unposed }
                },
                |normals| normals[own],
            );
            let turn = bound_normal.normalize_or(rest_normal) - rest_normal;
            displace(&mut target, vertex, offset(vertex), turn);
        }
        Some(target)
    }
}

fn vertices(geometry: &Geometry) -> Range<usize> {
    0..geometry.positions().len()
}

/// Adds a displacement to a target, for a vertex after all that it has so far.
fn displace(target: &mut MorphTarget, vertex: usize, position: Vec3, normal: Vec3) {
    if target.positions.is_empty() {
        target.first_vertex = vertex as u32;
    }
    for (list, value) in
        [(&mut target.positions, position), (target.normals.get_or_insert_default(), normal)]
    {
        list.resize(vertex - target.first_vertex as usize, Vec3::ZERO);
        list.push(value);
    }
}
