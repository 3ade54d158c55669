//! How joints and morph targets move the vertices of a mesh.

use glam::Vec3;

use super::lists::Lists;
use super::{Geometry, MAX_COORDINATE};
use crate::error::ensure;
use crate::{Error, Result};

/// The most joints of one [`Rig`], and the most morph targets.
pub const MAX_JOINTS: usize = 1 << 20;

/// The skin weights and the morph targets of a mesh, for [`Geometry::rigged`].
///
/// As in glTF, a vertex is first displaced by the targets, and then moved by the weighted mean of its
/// joints' matrices.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rig {
    /// How many matrices a pose has.
    pub joint_count: u32,
    /// The joints of each vertex in turn. All vertices have the same number of them, usually 4. It is
    /// empty for a mesh that only morphs.
    pub joints: Vec<u32>,
    /// The weight of each of `joints`. Those of a vertex are scaled to add up to 1, and a joint that has
    /// no weight is ignored.
    pub weights: Vec<f32>,
    /// A pose has a weight for each.
    pub targets: Vec<MorphTarget>,
}

/// Displacements of a run of vertices, at a weight of 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MorphTarget {
    /// The vertex that the first displacement is for.
    pub first_vertex: u32,
    /// What is added to the positions.
    pub positions: Vec<Vec3>,
    /// What is added to the normals of the same vertices.
    pub normals: Option<Vec<Vec3>>,
}

/// A joint, and its weight in one vertex.
pub(crate) type Influence = (u32, f32);

/// What one morph target adds to one vertex.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Displacement {
    pub target: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// A checked [`Rig`], stored vertex by vertex, without zero weights and zero displacements.
#[derive(Debug, Default)]
pub(super) struct VertexRig {
    pub joint_count: usize,
    pub target_count: usize,
    influences: Lists<Influence>,
    displacements: Lists<Displacement>,
}

impl VertexRig {
    /// `rig` is for `count` vertices. Copies of the vertices in `copied` follow those.
    pub(super) fn new(rig: &Rig, count: usize, copied: &[u32]) -> Result<Self> {
        Error::check_limit("the joint count", rig.joint_count.into(), MAX_JOINTS as u64)?;
        Error::check_limit("the morph target count", rig.targets.len() as u64, MAX_JOINTS as u64)?;
        let (mut influences, mut displacements) =
            (influences(rig, count)?, displacements(rig, count)?);
        append_copies(&mut influences, copied);
        append_copies(&mut displacements, copied);
        let (joint_count, target_count) = (rig.joint_count as usize, rig.targets.len());
        Ok(Self { joint_count, target_count, influences, displacements })
    }
}

/// Call these on a base mesh: a derived one stores no rig.
impl Geometry {
    /// The joints that move a vertex, by ascending index. Their weights add up to 1.
    #[inline]
    pub(crate) fn influences(&self, vertex: u32) -> &[Influence] {
        self.vertex_rig().map_or(&[], |vertex_rig| &vertex_rig.influences[vertex as usize])
    }

    /// The morph targets that move a vertex, by ascending index.
    #[inline]
    pub(crate) fn displacements(&self, vertex: u32) -> &[Displacement] {
        self.vertex_rig().map_or(&[], |vertex_rig| &vertex_rig.displacements[vertex as usize])
    }
}

fn append_copies<T: Clone>(lists: &mut Lists<T>, copied: &[u32]) {
    if lists.len() > 0 {
        copied.iter().for_each(|&vertex| lists.push(lists[vertex as usize].to_vec()));
    }
}

fn influences(rig: &Rig, count: usize) -> Result<Lists<Influence>> {
    let (joints, weights, joint_count) = (rig.joints.len(), rig.weights.len(), rig.joint_count);
    ensure!(joints == weights, "the rig has {weights} weights for {joints} joint indices");
    ensure!(
        joints % count == 0,
        "the rig has {joints} joint indices, which is no multiple of the mesh's {count} vertices"
    );
    let (mut lists, mut own) = (Lists::default(), Vec::<Influence>::new());
    let each = (joints / count).max(1);
    for (vertex, (joints, weights)) in
        rig.joints.chunks(each).zip(rig.weights.chunks(each)).enumerate()
    {
        for (&joint, &weight) in joints.iter().zip(weights).filter(|it| *it.1 != 0.0) {
            ensure!(weight.is_finite(), "a joint weight of vertex {vertex} is not finite");
            ensure!(weight > 0.0, "a joint weight of vertex {vertex} is negative");
            ensure!(
                joint < joint_count,
                "vertex {vertex} uses joint {joint}, but the rig has {joint_count} joints"
            );
            own.push((joint, weight));
        }
        ensure!(!own.is_empty(), "the joint weights of vertex {vertex} add up to nothing");
        // Summing in a fixed order rounds the copies of a vertex on a seam alike, so no crack opens.
        own.sort_unstable_by_key(|influence| influence.0);
        let sum = |of: &[Influence]| of.iter().map(|it| f64::from(it.1)).sum::<f64>();
        let all = sum(&own);
        lists.push(own.chunk_by(|a, b| a.0 == b.0).map(|it| (it[0].0, (sum(it) / all) as f32)));
        own.clear();
    }
    Ok(lists)
}

fn displacements(rig: &Rig, count: usize) -> Result<Lists<Displacement>> {
    let mut all = Vec::new();
    for (target, MorphTarget { first_vertex, positions, normals }) in (0..).zip(&rig.targets) {
        let (first, length) = (*first_vertex as usize, positions.len());
        ensure!(
            first + length <= count,
            "morph target {target} reaches {} vertices, but the mesh has {count}",
            first + length
        );
        let normal_count = normals.as_ref().map_or(length, Vec::len);
        ensure!(
            normal_count == length,
            "morph target {target} has {normal_count} normals for {length} positions"
        );
        for (vertex, &position) in (first..).zip(positions) {
            let normal = normals.as_ref().map_or(Vec3::ZERO, |normals| normals[vertex - first]);
            ensure!(
                is_in_range(position) && is_in_range(normal),
                "morph target {target} is not finite at vertex {vertex}, or is past the limit of \
                 {MAX_COORDINATE:e}"
            );
            if position != Vec3::ZERO || normal != Vec3::ZERO {
                all.push((vertex, Displacement { target, position, normal }));
            }
        }
    }
    all.sort_by_key(|&(vertex, _)| vertex);
    let (mut lists, mut rest) = (Lists::default(), &all[..]);
    for vertex in (0..count).take_while(|_| !all.is_empty()) {
        let own = rest.iter().take_while(|it| it.0 == vertex).count();
        lists.push(rest.split_off(..own).unwrap_or_default().iter().map(|it| it.1));
    }
    Ok(lists)
}

/// Whether a vector is finite, and within [`MAX_COORDINATE`].
#[inline]
pub(super) fn is_in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}
