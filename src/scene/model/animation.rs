//! A model's animations: keyframes for its nodes and for the weights of its morph targets.

use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, DVec4, Mat4};

use crate::Result;
use crate::error::ensure;
use crate::mesh::{Geometry, Pose};

/// One animation of a [`Model`](super::Model). Clones share their keys.
#[derive(Debug, Clone)]
pub struct Animation {
    name: Option<String>,
    duration: f64,
    tracks: Arc<[Track]>,
    skeleton: Arc<Skeleton>,
}

/// The nodes, joints and morph weights of a model, at rest.
#[derive(Debug, Default)]
pub(in crate::scene) struct Skeleton {
    pub nodes: Vec<Node>,
    /// The indices of the nodes, parents first.
    pub order: Vec<usize>,
    pub joints: Vec<Joint>,
    /// The weight that each morph target has in the mesh at rest.
    pub rest_weights: Vec<f32>,
    /// Whether one more target follows, which is always on. It takes the mesh at rest back to the shape
    /// that its joints were bound to.
    pub has_correction: bool,
    /// See [`Model::origin`](super::Model::origin).
    pub origin: DVec3,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::scene) struct Node {
    pub parent: Option<usize>,
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    /// If given, it replaces the translation, rotation and scale, until a track moves the node.
    pub matrix: Option<DMat4>,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::scene) struct Joint {
    /// The node that moves it. With `None` its matrix is the identity.
    pub node: Option<usize>,
    pub node_from_mesh: DMat4,
}

/// The keys of one property.
#[derive(Debug, Clone)]
pub(in crate::scene) struct Track {
    pub property: Property,
    pub interpolation: Interpolation,
    /// The time of each key, ascending. There is at least one.
    pub times: Arc<[f32]>,
    /// For each key, a value of the property. A cubic key has a tangent before it and one after it.
    pub values: Arc<[f32]>,
}

/// What a track animates. The index in a tuple variant is a node's.
#[derive(Debug, Clone, Copy)]
pub(in crate::scene) enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weights { first: usize, count: usize },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::scene) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Animation {
    pub(in crate::scene) fn new(
        name: Option<String>,
        tracks: Vec<Track>,
        skeleton: &Arc<Skeleton>,
    ) -> Self {
        let ends = tracks.iter().filter_map(|track| track.times.last().copied());
        let duration = ends.fold(0.0, f32::max).into();
        Self { name, duration, tracks: tracks.into(), skeleton: skeleton.clone() }
    }

    /// Its name, if the file gives one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The pose at a time in seconds, after which it loops. `geometry` is the model's, or was made from
    /// that.
    ///
    /// # Errors
    /// If the time is not finite, the mesh is another model's, or a joint is taken out of range.
    pub fn pose(&self, geometry: &Geometry, time: f64) -> Result<Pose> {
        let (joints, weights) = self.sample(time)?;
        Pose::skinned(geometry, &joints, &weights)
    }

    /// The joint matrices and the morph weights of [`Animation::pose`].
    ///
    /// # Errors
    /// If the time is not finite.
    pub fn sample(&self, time: f64) -> Result<(Vec<Mat4>, Vec<f32>)> {
        ensure!(time.is_finite(), "the time is not finite");
        let time = if self.duration > 0.0 { time.rem_euclid(self.duration) } else { 0.0 };
        let Skeleton { nodes, rest_weights, has_correction, .. } = &*self.skeleton;
        let (mut nodes, mut weights) = (nodes.clone(), vec![0.0; rest_weights.len()]);
        for track in &self.tracks[..] {
            let span = Span::new(track, time);
            let vector = || DVec3::from([0, 1, 2].map(|k| span.component(k)));
            match track.property {
                Property::Translation(node) => nodes[node].moved().translation = vector(),
                Property::Rotation(node) => nodes[node].moved().rotation = span.rotation(),
                Property::Scale(node) => nodes[node].moved().scale = vector(),
                Property::Weights { first, count } => {
                    for k in 0..count {
                        weights[first + k] = span.component(k) as f32 - rest_weights[first + k];
                    }
                }
            }
        }
        weights.extend(has_correction.then_some(1.0));
        Ok((self.skeleton.matrices(&nodes), weights))
    }
}

impl Skeleton {
    /// The matrix of each joint, with the nodes as given.
    pub fn matrices(&self, nodes: &[Node]) -> Vec<Mat4> {
        let mut placements = vec![DMat4::IDENTITY; nodes.len()];
        for &index in &self.order {
            let Node { parent, translation, rotation, scale, matrix } = nodes[index];
            let own = || DMat4::from_scale_rotation_translation(scale, rotation, translation);
            let above = parent.map_or(DMat4::from_translation(-self.origin), |it| placements[it]);
            placements[index] = above * matrix.unwrap_or_else(own);
        }
        let matrix = |&Joint { node, node_from_mesh }: &Joint| {
            node.map_or(Mat4::IDENTITY, |node| (placements[node] * node_from_mesh).as_mat4())
        };
        self.joints.iter().map(matrix).collect()
    }
}

impl Node {
    fn moved(&mut self) -> &mut Self {
        self.matrix = None;
        self
    }
}

/// A time between two keys of a track. Before the first key or after the last, both are that one.
struct Span<'a> {
    track: &'a Track,
    keys: [usize; 2],
    seconds: f64,
    fraction: f64,
    /// How many numbers one value has.
    width: usize,
}

impl<'a> Span<'a> {
    fn new(track: &'a Track, time: f64) -> Self {
        // Compare in single precision, as the keys are stored, so that a time equal to a key's selects that key.
        let next = track.times.partition_point(|&key| key <= time as f32);
        let keys = [next.saturating_sub(1), next.min(track.times.len() - 1)];
        let [start, end] = keys.map(|key| f64::from(track.times[key]));
        let is_between = end > start && track.interpolation != Interpolation::Step;
        let fraction = if is_between { ((time - start) / (end - start)).max(0.0) } else { 0.0 };
        let width = track.values.len() / track.times.len() / track.interpolation.values_a_key();
        Self { track, keys, seconds: end - start, fraction, width }
    }

    /// One number of the value with this index.
    fn number(&self, value: usize, k: usize) -> f64 {
        self.track.values[value * self.width + k].into()
    }

    fn component(&self, k: usize) -> f64 {
        let ([from, to], t) = (self.keys, self.fraction);
        if self.track.interpolation != Interpolation::Cubic {
            return self.number(from, k) * (1.0 - t) + self.number(to, k) * t;
        }
        // A cubic Hermite spline, whose tangents are given per second.
        let [start, leaving, arriving, end] =
            [3 * from + 1, 3 * from + 2, 3 * to, 3 * to + 1].map(|value| self.number(value, k));
        let (s, eased) = (1.0 - t, t * t * (3.0 - 2.0 * t));
        start + (end - start) * eased + self.seconds * t * s * (leaving * s - arriving * t)
    }

    fn rotation(&self) -> DQuat {
        let unit =
            |numbers: [f64; 4]| DQuat::from_vec4(DVec4::from(numbers).normalize_or(DVec4::W));
        if self.track.interpolation == Interpolation::Cubic {
            return unit([0, 1, 2, 3].map(|k| self.component(k)));
        }
        let [from, to] = self.keys.map(|key| unit([0, 1, 2, 3].map(|k| self.number(key, k))));
        from.slerp(to, self.fraction)
    }
}

impl Interpolation {
    pub fn values_a_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}
