//! glTF and GLB: the node tree of the default scene, flattened.

mod accessor;
mod animation;
mod document;
mod draco;
mod extensions;
mod json;
mod material;
mod meshopt;
mod primitive;

use glam::{DMat4, DQuat, DVec4};

use super::builder::{Builder, check_triangles};
use crate::Result;
use crate::error::ensure;
use crate::scene::files::at;
use accessor::Accessor;
use animation::Drawn;
use document::{Document, item};
use material::Materials;
use primitive::Reader;

/// The attributes of `EXT_mesh_gpu_instancing` that place a copy.
const INSTANCED: [&str; 3] = ["TRANSLATION", "ROTATION", "SCALE"];
/// Each instance of a primitive takes about as long as reading this many elements.
const SUBMESH_COST: usize = 128;
/// The elements of a matrix.
const MATRIX_COST: usize = 16;

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Result<()> {
    let mut document = Document::read(bytes, builder)?;
    let nodes = scene_nodes(&document.root)?.into_iter();
    let drawn: Vec<_> =
        nodes.filter_map(|node| Some((node, document.root.nodes[node].mesh?))).collect();
    for &(node, mesh) in &drawn {
        let copies = copy_count(&document.root, &document.root.nodes[node])?.max(1);
        let primitives = item(&document.root.meshes, mesh, "mesh")?.primitives.len();
        document.spend(primitives.saturating_mul(copies).saturating_mul(SUBMESH_COST))?;
    }
    // Draco data can hold other counts than its accessors claim, so they are checked again after it.
    check_counts(&document, &drawn)?;
    draco::unpack(&mut document, drawn.iter().map(|&(_, mesh)| mesh), builder)?;
    check_counts(&document, &drawn)?;

    let root = &document.root;
    let (placements, invisible) = (place_nodes(root)?, invisible_nodes(root)?);
    let (mut materials, mut reader) = (Materials::default(), Reader::default());
    let mut added = Vec::new();
    for (index, mesh) in drawn {
        let (node, json::Mesh { primitives, weights }) = (&root.nodes[index], &root.meshes[mesh]);
        let joints = joint_matrices(&document, node, &placements)?;
        let weights = node.weights.as_ref().unwrap_or(weights);
        let copies = copies(&document, node)?;
        for primitive in primitives {
            if primitive::triangle_count(&document, primitive)? == 0 {
                builder.warn("points and lines are left out");
                continue;
            }
            if copies.is_empty() {
                continue;
            }
            let material = materials.of_primitive(&document, primitive, builder)?;
            let shape = reader.read(&document, primitive, &joints, weights, builder.is_legacy);
            let mut shape = shape.map_err(at(format_args!("mesh {mesh}")))?;
            let second_uvs = shape.second_uvs.take();
            for (shape, &copy) in std::iter::repeat_n(shape, copies.len()).zip(&copies) {
                let model_from_mesh = placements[index] * copy;
                let is_hidden = invisible[index] || shape.is_flattened_by(model_from_mesh);
                let tangents = shape.placed_tangents(model_from_mesh);
                let submesh = shape.place(model_from_mesh, builder.origin.unwrap_or_default());
                match is_hidden && !builder.is_legacy {
                    true => builder.add_hidden(material, submesh),
                    false => builder.add(material, submesh),
                }
                builder.add_extras(second_uvs.as_deref(), tangents.as_deref());
            }
            let is_invisible = invisible[index] && !builder.is_legacy;
            added.push(Drawn { node: index, primitive, weights, is_invisible });
        }
    }
    if !root.animations.is_empty() {
        match animation::read(&document, &added, &placements, builder) {
            Ok(rigging) => builder.rigging = Some(rigging),
            Err(cause) => builder.warn(format!("its animations are left out: {cause}")),
        }
    }
    Ok(())
}

/// A few bytes can instance a mesh past any limit, so all is counted before anything is read. `drawn`
/// has each node with its mesh.
fn check_counts(document: &Document, drawn: &[(usize, usize)]) -> Result<()> {
    let (root, mut total) = (&document.root, 0_u64);
    for &(node, mesh) in drawn {
        let copies = copy_count(root, &root.nodes[node])? as u64;
        for primitive in &root.meshes[mesh].primitives {
            let count = primitive::triangle_count(document, primitive)? as u64;
            total = total.saturating_add(count.saturating_mul(copies));
            check_triangles(total)?;
        }
    }
    Ok(())
}

/// For each node, whether `KHR_node_visibility` hides it or a node above it.
fn invisible_nodes(root: &json::Root) -> Result<Vec<bool>> {
    let is_hidden = |node: &json::Node| node.extensions.visibility.visible == Some(false);
    let mut invisible: Vec<bool> = root.nodes.iter().map(is_hidden).collect();
    for parent in descend(root, orphans(root)?)? {
        for &child in &root.nodes[parent].children {
            invisible[child] |= invisible[parent];
        }
    }
    Ok(invisible)
}

/// The nodes that have no parent. Fails unless every other has exactly one.
fn orphans(root: &json::Root) -> Result<Vec<usize>> {
    let mut has_parent = vec![false; root.nodes.len()];
    for &child in root.nodes.iter().flat_map(|node| &node.children) {
        ensure!(
            !*item(&has_parent, child, "node")?,
            "node {child} has two parents, or is in a cycle"
        );
        has_parent[child] = true;
    }
    Ok((0..root.nodes.len()).filter(|&node| !has_parent[node]).collect())
}

/// Some nodes and all below them, parents first.
fn descend(root: &json::Root, mut nodes: Vec<usize>) -> Result<Vec<usize>> {
    let mut seen = vec![false; root.nodes.len()];
    let mut next = 0;
    while let Some(&index) = nodes.get(next) {
        nodes.extend(&item(&root.nodes, index, "node")?.children);
        ensure!(
            !std::mem::replace(&mut seen[index], true),
            "node {index} is in a cycle, or listed twice"
        );
        next += 1;
    }
    Ok(nodes)
}

fn scene_nodes(root: &json::Root) -> Result<Vec<usize>> {
    if root.scenes.is_empty() {
        return descend(root, orphans(root)?);
    }
    descend(root, item(&root.scenes, root.scene.unwrap_or(0), "scene")?.nodes.clone())
}

/// Each node's transform into the model's space. Joints may lie outside the scene.
fn place_nodes(root: &json::Root) -> Result<Vec<DMat4>> {
    let local = |node: &json::Node| match &node.matrix {
        Some(matrix) => DMat4::from_cols_array(matrix),
        None => compose(Some(node.translation), node.rotation, node.scale),
    };
    let mut placements: Vec<DMat4> = root.nodes.iter().map(local).collect();
    for parent in descend(root, orphans(root)?)? {
        for &child in &root.nodes[parent].children {
            placements[child] = placements[parent] * placements[child];
        }
    }
    Ok(placements)
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DMat4 {
    DMat4::from_scale_rotation_translation(
        scale.unwrap_or([1.0; 3]).into(),
        rotation_of(rotation),
        translation.unwrap_or_default().into(),
    )
}

fn rotation_of(numbers: Option<[f64; 4]>) -> DQuat {
    let unit = numbers.and_then(|numbers| DVec4::from(numbers).try_normalize());
    unit.map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// How many copies of its mesh a node draws, by `EXT_mesh_gpu_instancing`.
fn copy_count(root: &json::Root, node: &json::Node) -> Result<usize> {
    let Some(json) = &node.extensions.instancing else { return Ok(1) };
    let first = INSTANCED.iter().find_map(|&name| json.attributes.get(name));
    first.map_or(Ok(1), |&index| Ok(item(&root.accessors, index, "accessor")?.count))
}

fn copies(document: &Document, node: &json::Node) -> Result<Vec<DMat4>> {
    let Some(json) = &node.extensions.instancing else { return Ok(vec![DMat4::IDENTITY]) };
    let [translations, rotations, scales] =
        INSTANCED.map(|name| Accessor::open(document, json.attributes.get(name)));
    let (translations, rotations, scales) = (translations?, rotations?, scales?);
    let copy = |i| {
        let translation = translations.as_ref().map(|all| all.get(i)).transpose()?;
        let rotation = rotations.as_ref().map(|all| all.get(i)).transpose()?;
        Ok(compose(translation, rotation, scales.as_ref().map(|all| all.get(i)).transpose()?))
    };
    let count = copy_count(&document.root, node)?;
    document.spend(count.saturating_mul(MATRIX_COST))?;
    (0..count).map(copy).collect()
}

fn joint_matrices(
    document: &Document,
    node: &json::Node,
    placements: &[DMat4],
) -> Result<Vec<DMat4>> {
    let Some(skin) = node.skin else { return Ok(Vec::new()) };
    let joints = inverse_binds(document, skin)?.into_iter();
    Ok(joints.map(|(node, joint_from_mesh)| placements[node] * joint_from_mesh).collect())
}

/// The node and the inverse bind matrix of each of a skin's joints.
fn inverse_binds(document: &Document, skin: usize) -> Result<Vec<(usize, DMat4)>> {
    let skin = item(&document.root.skins, skin, "skin")?;
    let binds = Accessor::open(document, skin.inverse_bind_matrices.as_ref())?;
    document.spend(skin.joints.len() * MATRIX_COST)?;
    let matrix = |(i, &joint)| {
        let bind = binds.as_ref().map(|all| all.get(i)).transpose()?;
        let joint_from_mesh = bind.map_or(DMat4::IDENTITY, |bind| DMat4::from_cols_array(&bind));
        item(&document.root.nodes, joint, "node").map(|_| (joint, joint_from_mesh))
    };
    skin.joints.iter().enumerate().map(matrix).collect()
}
