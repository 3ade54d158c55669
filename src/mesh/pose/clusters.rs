//! A tree of clusters of triangles, whose boxes in any pose follow from the joints and the morph
//! weights alone.
//!
//! The idea is that of Kavan and Žára, "Fast Collision Detection for Skeletally Deformable Models"
//! (2005): a skinned vertex is a convex blend of where its joints would each take it.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::Skinning;
use crate::mesh::box_tree::BoxTree;
use crate::mesh::{Bounds, Geometry};

/// The most triangles in a leaf. Skinning their vertices costs about as much as bounding one cluster.
pub(super) const LEAF: usize = 32;
/// Clusters with numbers below this are near the root. Their boxes are costly and every query needs them, so
/// a pose keeps them.
const UPPER: usize = 31;
/// Boxes grow by this fraction of the numbers that they are made from, which covers the rounding of
/// the boxes and of the vertices in them.
const ROUNDING: f32 = 2e-6;
/// With more joints than this, the weights vary too much across a cluster for their ranges to help.
const FEW_JOINTS: usize = 6;

/// A cluster's number, and its range of [`Clusters::order`].
#[derive(Debug, Clone)]
pub(super) struct Cluster(pub usize, Range<usize>);

impl Cluster {
    /// Its halves, unless it is a leaf.
    #[inline]
    pub fn children(&self) -> Option<[Self; 2]> {
        let Self(number, Range { start, end }) = *self;
        let middle = start + (end - start) / 2;
        (end - start > LEAF)
            .then_some([Self(2 * number + 1, start..middle), Self(2 * number + 2, middle..end)])
    }
}

pub(in crate::mesh) struct Clusters {
    /// The triangles, such that each cluster has a run of them.
    order: Vec<u32>,
    /// For each triangle of `order`, its corners as indices into the vertices of its leaf.
    corners: Vec<[u8; 3]>,
    /// The vertices of each leaf in turn.
    vertices: Vec<u32>,
    /// By cluster number: for a leaf, its range of `vertices`.
    own_vertices: Vec<Range<usize>>,
    envelopes: Vec<Envelope>,
}

/// What it takes to bound one cluster in any pose: its box at rest, and the joints and morph targets that
/// move its vertices.
#[derive(Debug, Clone)]
struct Envelope {
    at_rest: Bounds,
    joints: Vec<JointBox>,
    /// Each morph target, with a box around its displacements and the zero vector.
    targets: Vec<(u32, Bounds)>,
}

#[derive(Debug, Clone, Copy)]
struct JointBox {
    joint: u32,
    /// The box at rest of the vertices that this joint moves.
    bounds: Bounds,
    /// Its least and its greatest weight in any vertex of the cluster.
    weights: [f32; 2],
}

impl Clusters {
    pub fn new(geometry: &Geometry) -> Self {
        let boxes = geometry.triangles().iter().map(|&it| Bounds::of(geometry.corners(it)));
        let count = 2 * geometry.triangles().len().div_ceil(LEAF).next_power_of_two();
        let mut clusters = Self {
            order: BoxTree::new(boxes).into_order(),
            corners: Vec::with_capacity(geometry.triangles().len()),
            vertices: Vec::new(),
            own_vertices: vec![0..0; count],
            envelopes: vec![Envelope::EMPTY; count],
        };
        clusters.enclose(geometry, clusters.root());
        clusters
    }

    fn enclose(&mut self, geometry: &Geometry, cluster: Cluster) {
        let mut envelope = Envelope::EMPTY;
        if let Some(children) = cluster.children() {
            for child in children {
                self.enclose(geometry, child.clone());
                let Envelope { at_rest, joints, targets } = &self.envelopes[child.0];
                envelope.add(*at_rest, joints.iter().copied(), targets.iter().copied());
            }
        } else {
            let first = self.vertices.len();
            for &triangle in &self.order[cluster.1.clone()] {
                self.corners.push(geometry.triangles()[triangle as usize].map(|vertex| {
                    let known = self.vertices[first..].iter().position(|&it| it == vertex);
                    self.vertices.extend(known.is_none().then_some(vertex));
                    known.unwrap_or(self.vertices.len() - 1 - first) as u8
                }));
            }
            self.own_vertices[cluster.0] = first..self.vertices.len();
            for (vertex, _) in self.vertices(&cluster).iter().flat_map(|&it| geometry.terms(it)) {
                envelope.add_vertex(geometry.base(), vertex);
            }
        }
        self.envelopes[cluster.0] = envelope;
    }

    pub(super) fn root(&self) -> Cluster {
        Cluster(0, 0..self.order.len())
    }

    /// The joints that move any vertex.
    pub(super) fn joints(&self) -> impl Iterator<Item = u32> {
        self.envelopes[0].joints.iter().map(|own| own.joint)
    }

    /// The vertices of a leaf, each once.
    #[inline]
    pub(super) fn vertices(&self, leaf: &Cluster) -> &[u32] {
        &self.vertices[self.own_vertices[leaf.0].clone()]
    }

    /// Each triangle of a leaf, with its corners among [`Clusters::vertices`].
    #[inline]
    pub(super) fn triangles(&self, leaf: &Cluster) -> impl Iterator<Item = (&u32, &[u8; 3])> {
        self.order[leaf.1.clone()].iter().zip(&self.corners[leaf.1.clone()])
    }

    /// A box for each of the clusters near the root, in a pose.
    pub(super) fn bound_upper(&self, skinning: &Skinning) -> Vec<Bounds> {
        self.envelopes.iter().take(UPPER).map(|envelope| envelope.bound(skinning)).collect()
    }

    /// The smallest box of each cluster, given the position of every vertex.
    pub(super) fn fit(&self, positions: &[Vec3]) -> Vec<Bounds> {
        let mut boxes = vec![Bounds::EMPTY; self.envelopes.len()];
        self.fit_cluster(positions, self.root(), &mut boxes);
        boxes
    }

    fn fit_cluster(
        &self,
        positions: &[Vec3],
        cluster: Cluster,
        boxes: &mut [Bounds],
    ) -> [Vec3A; 2] {
        let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        if let Some(children) = cluster.children() {
            for child in children {
                let [low, high] = self.fit_cluster(positions, child, boxes);
                (min, max) = (min.min(low), max.max(high));
            }
        } else {
            for &vertex in self.vertices(&cluster) {
                let position = Vec3A::from(positions[vertex as usize]);
                (min, max) = (min.min(position), max.max(position));
            }
        }
        boxes[cluster.0] = Bounds { min: min.into(), max: max.into() };
        [min, max]
    }

    /// A box that holds a cluster in a pose, and what finding it cost, in vertices skinned.
    #[inline]
    pub(super) fn bound(&self, cluster: &Cluster, skinning: &Skinning) -> (Bounds, usize) {
        let envelope = &self.envelopes[cluster.0];
        (envelope.bound(skinning), 1 + 2 * envelope.joints.len())
    }
}

impl Envelope {
    const EMPTY: Self = Self { at_rest: Bounds::EMPTY, joints: Vec::new(), targets: Vec::new() };

    fn add_vertex(&mut self, base: &Geometry, vertex: u32) {
        let bounds = Bounds::of([base.positions()[vertex as usize]]);
        let joints = (base.influences(vertex).iter()).map(|&(joint, weight)| JointBox {
            joint,
            bounds,
            weights: [weight; 2],
        });
        let targets = (base.displacements(vertex).iter())
            .map(|it| (it.target, Bounds::of([Vec3::ZERO, it.position])));
        self.add(bounds, joints, targets);
    }

    /// Grows the envelope to hold more vertices. `joints` and `targets` are sorted by index.
    fn add(
        &mut self,
        at_rest: Bounds,
        joints: impl Iterator<Item = JointBox> + Clone,
        targets: impl Iterator<Item = (u32, Bounds)>,
    ) {
        let mut others = joints.clone().peekable();
        for own in &mut self.joints {
            while others.next_if(|other| other.joint < own.joint).is_some() {}
            if others.peek().is_none_or(|other| other.joint != own.joint) {
                own.weights[0] = 0.0;
            }
        }
        let is_first = self.at_rest == Bounds::EMPTY;
        for JointBox { joint, bounds, weights: [least, most] } in joints {
            match self.joints.binary_search_by_key(&joint, |own| own.joint) {
                Ok(index) => {
                    let own = &mut self.joints[index];
                    own.bounds = own.bounds.union(bounds);
                    own.weights = [own.weights[0].min(least), own.weights[1].max(most)];
                }
                Err(index) => {
                    let weights = [if is_first { least } else { 0.0 }, most];
                    self.joints.insert(index, JointBox { joint, bounds, weights });
                }
            }
        }
        for (target, bounds) in targets {
            match self.targets.binary_search_by_key(&target, |own| own.0) {
                Ok(index) => self.targets[index].1 = self.targets[index].1.union(bounds),
                Err(index) => self.targets.insert(index, (target, bounds)),
            }
        }
        self.at_rest = self.at_rest.union(at_rest);
    }

    fn bound(&self, skinning: &Skinning) -> Bounds {
        let (mut shift, mut spread) = (Vec3A::ZERO, Vec3A::ZERO);
        for &(target, bounds) in self.targets.iter().take_while(|_| skinning.is_morphed) {
            let weight = skinning.morph_weights[target as usize];
            shift += Vec3A::from(bounds.center()) * weight;
            spread += Vec3A::from(bounds.size()) * (0.5 * weight.abs());
        }
        // The center and the half size of a box of vertices, once they are morphed.
        let morphed = |Bounds { min, max }: Bounds| {
            let (min, max) = (Vec3A::from(min), Vec3A::from(max));
            let (center, half) = (0.5 * (min + max) + shift, 0.5 * (max - min) + spread);
            (center, half + ROUNDING * (center.abs() + half))
        };
        let (center, half) = morphed(self.at_rest);
        if self.joints.is_empty() {
            return Bounds { min: (center - half).into(), max: (center + half).into() };
        }

        let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for own in &self.joints {
            let (matrix, (center, half)) =
                (skinning.joints[own.joint as usize], morphed(own.bounds));
            let half = matrix.matrix3.abs() * half + ROUNDING * matrix.translation.abs();
            let center = matrix.transform_point3a(center);
            (min, max) = (min.min(center - half), max.max(center + half));
        }
        if (2..=FEW_JOINTS).contains(&self.joints.len()) {
            let (center, half) = self.around_mean(&skinning.joints, center, half);
            (min, max) = (min.max(center - half), max.min(center + half));
        }
        Bounds { min: min.into(), max: max.into() }
    }

    /// A second bound, which is tight where the weights vary little. It moves the box by the mean matrix,
    /// and grows it by the sum over the joints of |weight - mean weight| |matrix - mean matrix| |box|.
    fn around_mean(&self, joints: &[Affine3A], center: Vec3A, half: Vec3A) -> (Vec3A, Vec3A) {
        let total: f32 = self.joints.iter().map(|own| own.weights[0] + own.weights[1]).sum();
        let mean_weight = |own: &JointBox| (own.weights[0] + own.weights[1]) / total;
        let (mut linear, mut middle) = (Mat3A::ZERO, Vec3A::ZERO);
        let mut moved = [(Vec3A::ZERO, 0.0); FEW_JOINTS];
        for (own, (point, mean)) in self.joints.iter().zip(&mut moved) {
            let matrix = &joints[own.joint as usize];
            (*point, *mean) = (matrix.transform_point3a(center), mean_weight(own));
            linear += matrix.matrix3 * *mean;
            middle += *point * *mean;
        }
        let mut spread = linear.abs() * half;
        for (own, (point, mean)) in self.joints.iter().zip(moved) {
            let matrix = &joints[own.joint as usize];
            let apart = (point - middle).abs() + (matrix.matrix3 - linear).abs() * half;
            let size = matrix.matrix3.abs() * (center.abs() + half) + matrix.translation.abs();
            spread += apart * (own.weights[1] - mean).max(mean - own.weights[0]) + ROUNDING * size;
        }
        (middle, spread)
    }
}
