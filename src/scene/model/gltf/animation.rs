//! A glTF file's animations, and the joints and morph targets through which they move its mesh.

use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3};
use rustc_hash::FxHashMap;

use super::accessor::Accessor;
use super::document::{Document, item};
use super::primitive::{Reader, Shape};
use super::{copies, descend, inverse_binds, json, orphans, rotation_of};
use crate::Result;
use crate::error::ensure;
use crate::mesh::{MAX_COORDINATE, MorphTarget};
use crate::scene::files::invalid;
use crate::scene::model::animation::{Interpolation, Joint, Node, Property, Track};
use crate::scene::model::builder::Builder;
use crate::scene::model::rigging::{RiggedSubmesh, Rigging};

/// Below this scale, a node that an animation scales is taken to be hidden at rest. The mesh at rest
/// then has too little precision left to be blown up again.
const SHRUNK: f64 = 0.005;

/// A primitive that the builder was given, once for each copy that its node draws.
pub(super) struct Drawn<'a> {
    pub node: usize,
    pub primitive: &'a json::Primitive,
    /// The weights of its morph targets at rest.
    pub weights: &'a [f32],
    pub is_invisible: bool,
}

/// `placements` has each node's transform at rest. An animation that is damaged keeps its place in the
/// list but moves nothing, with a warning.
pub(super) fn read(
    document: &Document,
    drawn: &[Drawn],
    placements: &[DMat4],
    builder: &mut Builder,
) -> Result<Rigging> {
    let mut rigger = Rigger::new(document, placements)?;
    rigger.rigging.skeleton.origin = builder.origin.unwrap_or_default();
    for primitives in drawn.chunk_by(|a, b| a.node == b.node) {
        rigger.add_node(primitives, builder)?;
    }
    for (index, animation) in document.root.animations.iter().enumerate() {
        let track = |channel| rigger.tracks(animation, channel, builder);
        let tracks = animation.channels.iter().map(track).collect::<Result<Vec<_>>>();
        let tracks = tracks.unwrap_or_else(|cause| {
            builder.warn(format!("animation {index} is left out: {cause}"));
            Vec::new()
        });
        rigger.rigging.animations.push((animation.name.clone(), tracks.concat()));
    }
    Ok(rigger.rigging)
}

struct Rigger<'a> {
    document: &'a Document<'a>,
    placements: &'a [DMat4],
    /// For each node, whether it or one above it rests far smaller than an animation may make it.
    is_shrunk: Vec<bool>,
    rigging: Rigging,
    reader: Reader,
    /// By skin, and by whether it is mirrored at rest: the index of its first joint, and its bind space.
    skins: FxHashMap<(usize, bool), (u32, DMat4)>,
    /// By node: its runs of morph weights, one for each of its submeshes that has targets.
    weights: FxHashMap<usize, Vec<Property>>,
    /// By accessor. Many tracks share their times.
    numbers: FxHashMap<usize, Arc<[f32]>>,
}

impl<'a> Rigger<'a> {
    fn new(document: &'a Document<'a>, placements: &'a [DMat4]) -> Result<Self> {
        let (root, mut rigging) = (&document.root, Rigging::default());
        let nodes = &mut rigging.skeleton.nodes;
        nodes.extend(root.nodes.iter().map(|node| {
            let matrix = node.matrix.as_ref().map(DMat4::from_cols_array);
            let own = (
                node.scale.unwrap_or([1.0; 3]).into(),
                rotation_of(node.rotation),
                node.translation.into(),
            );
            let regular = matrix.filter(|matrix| matrix.determinant().is_normal());
            let (scale, rotation, translation) =
                regular.map_or(own, |matrix| matrix.to_scale_rotation_translation());
            Node { parent: None, translation, rotation, scale, matrix }
        }));
        rigging.skeleton.order = descend(root, orphans(root)?)?;
        for (parent, node) in root.nodes.iter().enumerate() {
            node.children.iter().for_each(|&child| nodes[child].parent = Some(parent));
        }
        let mut is_shrunk = vec![false; nodes.len()];
        let targets = root.animations.iter().flat_map(|it| &it.channels).map(|it| &it.target);
        for node in targets.filter(|it| it.path == "scale").filter_map(|it| it.node) {
            if let Some(own) = nodes.get(node) {
                is_shrunk[node] = own.scale.abs().min_element() < SHRUNK;
            }
        }
        for &node in &rigging.skeleton.order {
            is_shrunk[node] |= nodes[node].parent.is_some_and(|parent| is_shrunk[parent]);
        }
        let (reader, skins, weights, numbers) = Default::default();
        Ok(Self { document, placements, is_shrunk, rigging, reader, skins, weights, numbers })
    }

    /// The space that a mesh is rigged in: that of the model at rest, unless `placement` flattens
    /// it or a node shrinks it. Then it is the mesh's own.
    ///
    /// The triangles of a mesh that `is_mirrored` at rest have been reversed. Its bind space is then mirrored
    /// too, so that a joint mirrors only where a pose has to reverse them again.
    fn bind_space(&self, node: usize, placement: DMat4, is_mirrored: bool) -> DMat4 {
        let model_from_mesh = DMat4::from_translation(-self.rigging.skeleton.origin) * placement;
        let is_regular = placement.determinant().is_normal() && !self.is_shrunk[node];
        let space = if is_regular { model_from_mesh } else { DMat4::IDENTITY };
        match (space.determinant() < 0.0) == is_mirrored {
            true => space,
            false => space * DMat4::from_scale(DVec3::new(-1.0, 1.0, 1.0)),
        }
    }

    fn add_joint(&mut self, node: Option<usize>, node_from_mesh: DMat4) -> u32 {
        self.rigging.skeleton.joints.push(Joint { node, node_from_mesh });
        self.rigging.skeleton.joints.len() as u32 - 1
    }

    fn add_skin(&mut self, skin: usize, is_mirrored: bool) -> Result<(u32, DMat4)> {
        if let Some(&known) = self.skins.get(&(skin, is_mirrored)) {
            return Ok(known);
        }
        let joints = inverse_binds(self.document, skin)?;
        let of_joint = |&(node, bind): &(usize, DMat4)| {
            self.bind_space(node, self.placements[node] * bind, is_mirrored)
        };
        let space = joints.first().map_or(DMat4::IDENTITY, of_joint);
        let added = (self.rigging.skeleton.joints.len() as u32, space);
        for (node, bind) in joints {
            self.add_joint(Some(node), bind * space.inverse());
        }
        Ok(*self.skins.entry((skin, is_mirrored)).or_insert(added))
    }

    fn add_node(&mut self, primitives: &[Drawn], builder: &mut Builder) -> Result<()> {
        let (document, Drawn { node, is_invisible, .. }) = (self.document, &primitives[0]);
        let json = &document.root.nodes[*node];
        let copies = copies(document, json)?;
        // By copy, and by whether it is mirrored: the joint of the vertices that have no other.
        let mut node_joints = FxHashMap::default();
        let at_rest = super::joint_matrices(document, json, self.placements)?;
        for Drawn { primitive, weights, .. } in primitives {
            let shape =
                self.reader.read(document, primitive, &at_rest, weights, builder.is_legacy)?;
            let influences = self.reader.influences(document, primitive, at_rest.len())?;
            let size = size_of::<[DVec3; 2]>() * primitive.targets.len() + 64;
            builder
                .spend(size.saturating_mul(shape.positions.len()).saturating_mul(copies.len()))?;
            let targets = self.reader.targets(document, primitive)?;
            for (index, &copy) in copies.iter().enumerate() {
                let placement = self.placements[*node] * copy;
                let is_mirrored = shape.is_mirrored_by(placement);
                let skin = json.skin.map(|skin| self.add_skin(skin, is_mirrored)).transpose()?;
                let own_space = self.bind_space(*node, placement, is_mirrored);
                let space = skin.map_or(own_space, |(_, space)| space);
                let joint = *node_joints.entry((index, is_mirrored)).or_insert_with(|| {
                    self.add_joint(Some(*node).filter(|_| !is_invisible), copy * space.inverse())
                });
                let of_vertex = |vertex: usize| match (influences.get(vertex), skin) {
                    (Some(own), Some((first, _))) if !own.is_empty() && !is_invisible => {
                        own.iter().map(|&(it, weight)| (first + it as u32, weight as f32)).collect()
                    }
                    _ => vec![(joint, 1.0)],
                };
                let first_target = self.rigging.skeleton.rest_weights.len();
                let submesh = RiggedSubmesh {
                    triangles: shape.wound(placement),
                    influences: (0..shape.positions.len()).map(of_vertex).collect(),
                    first_target,
                    is_hidden: shape.is_flattened_by(placement)
                        || skin.is_none() && self.is_shrunk[*node],
                    is_invisible: *is_invisible,
                    ..bound(&shape, if *is_invisible { &[] } else { &targets }, space)
                };
                let count = submesh.targets.len();
                let rest = weights.iter().copied().chain(std::iter::repeat(0.0)).take(count);
                self.rigging.skeleton.rest_weights.extend(rest);
                let run = (count > 0).then_some(Property::Weights { first: first_target, count });
                self.weights.entry(*node).or_default().extend(run);
                self.rigging.submeshes.push(submesh);
            }
        }
        Ok(())
    }

    /// There is none for what is not drawn, and one for each submesh whose weights a channel sets.
    fn tracks(
        &mut self,
        animation: &json::Animation,
        channel: &json::Channel,
        builder: &mut Builder,
    ) -> Result<Vec<Track>> {
        let Some(node) = channel.target.node else { return Ok(Vec::new()) };
        item(&self.document.root.nodes, node, "node")?;
        let (properties, width) = match channel.target.path.as_str() {
            "translation" => (vec![Property::Translation(node)], 3),
            "rotation" => (vec![Property::Rotation(node)], 4),
            "scale" => (vec![Property::Scale(node)], 3),
            "weights" => (self.weights.get(&node).cloned().unwrap_or_default(), 1),
            _ => return Ok(Vec::new()),
        };
        self.document.spend(properties.len())?;
        let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
        let interpolation = match sampler.interpolation.as_str() {
            "STEP" => Interpolation::Step,
            "" | "LINEAR" => Interpolation::Linear,
            "CUBICSPLINE" => Interpolation::Cubic,
            other => return Err(invalid(format!("the interpolation `{other:.20}` is unknown"))),
        };
        let times = self.numbers(sampler.input, builder)?;
        let values = self.numbers(sampler.output, builder)?;
        self.document.spend(times.len())?;
        ensure!(!times.is_empty() && times.is_sorted(), "the times of its keys do not rise");
        let slots = times.len() * interpolation.values_a_key();
        let track = |property| {
            let needed = if let Property::Weights { count, .. } = property { count } else { width };
            let (given, keys) = (values.len(), times.len());
            ensure!(
                given == slots * needed
                    || width == 1 && given > slots * needed && given % slots == 0,
                "node {node} has {given} numbers for {keys} keys of its {}",
                channel.target.path
            );
            Ok(Track { property, interpolation, times: times.clone(), values: values.clone() })
        };
        properties.into_iter().map(track).collect()
    }

    /// All the components of an accessor in turn.
    fn numbers(&mut self, index: usize, builder: &mut Builder) -> Result<Arc<[f32]>> {
        if let Some(known) = self.numbers.get(&index) {
            return Ok(known.clone());
        }
        let mut numbers = Vec::new();
        if let Some(accessor) = Accessor::open(self.document, Some(&index))? {
            builder.spend(accessor.count.saturating_mul(size_of::<[f32; 4]>()))?;
            for element in 0..accessor.count {
                let four = accessor.get::<4>(element)?.map(|number| number as f32);
                numbers.extend(four.into_iter().take(accessor.width));
            }
        }
        let is_in_range = numbers.iter().all(|number| number.abs() <= MAX_COORDINATE);
        ensure!(is_in_range, "a number of accessor {index} is not finite, or far too large");
        Ok(self.numbers.entry(index).or_insert(numbers.into()).clone())
    }
}

/// The vertices and the targets of a shape, in the space that it is rigged in.
fn bound(shape: &Shape, targets: &[[Option<Vec<DVec3>>; 2]], space: DMat4) -> RiggedSubmesh {
    let for_normals = DMat3::from_mat4(space).inverse().transpose();
    // A target's normals shrink along with the normal that they are added to.
    let turned = |own: &[DVec3], all: &[DVec3]| {
        let turn = |(own, &one): (&DVec3, &DVec3)| {
            let size = (for_normals * *own).length();
            if size > 0.0 { (for_normals * one / size).as_vec3() } else { glam::Vec3::ZERO }
        };
        own.iter().zip(all).map(turn).collect()
    };
    let target = |[positions, normals]: &[Option<Vec<DVec3>>; 2]| {
        let at = |vertex| positions.as_ref().map_or(DVec3::ZERO, |all| all[vertex]);
        let moved = |vertex: usize| space.transform_vector3(at(vertex)).as_vec3();
        MorphTarget {
            first_vertex: 0,
            positions: (0..shape.positions.len()).map(moved).collect(),
            normals: shape
                .normals
                .as_ref()
                .zip(normals.as_ref())
                .map(|(own, all)| turned(own, all)),
        }
    };
    RiggedSubmesh {
        triangles: Vec::new(),
        positions: shape.positions.iter().map(|&it| space.transform_point3(it).as_vec3()).collect(),
        normals: shape.normals.as_ref().map(|own| turned(own, own)),
        influences: Vec::new(),
        first_target: 0,
        targets: targets.iter().map(target).collect(),
        is_hidden: false,
        is_invisible: false,
    }
}
