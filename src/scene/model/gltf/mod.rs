//! glTF and GLB: the node tree of the default scene, flattened.

mod accessor;
mod document;
mod json;
mod material;
mod primitive;

use glam::{DMat4, DQuat, DVec4};

use super::builder::{Builder, check_triangles};
use crate::Result;
use crate::error::ensure;
use crate::scene::files::at;
use accessor::Accessor;
use document::{Document, item};
use material::Materials;
use primitive::Pose;

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Result<()> {
    let document = Document::read(bytes, builder)?;
    let root = &document.root;
    let placements = place_nodes(root)?;

    // A few bytes can instance a mesh past any limit, so all is counted before anything is read.
    let mut drawn = Vec::new();
    let mut total: u64 = 0;
    for index in scene_nodes(root)? {
        let node = &root.nodes[index];
        let Some(mesh) = node.mesh else { continue };
        let copies = copy_count(root, node)?;
        for primitive in &item(&root.meshes, mesh, "mesh")?.primitives {
            let count = primitive::triangle_count(&document, primitive)? as u64;
            total = total.saturating_add(count.saturating_mul(copies as u64));
            check_triangles(total)?;
            match count {
                0 => builder.warn("points and lines are left out"),
                _ => drawn.push((index, mesh, primitive)),
            }
        }
    }

    let mut materials = Materials::default();
    for (index, mesh, primitive) in drawn {
        let node = &root.nodes[index];
        let material = primitive.material.map(|index| materials.add(&document, index, builder));
        let material = material.transpose()?;
        let joints = joint_matrices(&document, node, &placements)?;
        let weights = node.weights.as_ref().unwrap_or(&root.meshes[mesh].weights);
        for copy in copies(&document, node)? {
            let pose = Pose { model_from_mesh: placements[index] * copy, joints: &joints, weights };
            let piece = primitive::read(&document, primitive, &pose);
            builder.add(material, piece.map_err(at(format!("mesh {mesh}")))?);
        }
    }
    Ok(())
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
    let rotation = rotation.and_then(|rotation| DVec4::from(rotation).try_normalize());
    DMat4::from_scale_rotation_translation(
        scale.unwrap_or([1.0; 3]).into(),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.unwrap_or_default().into(),
    )
}

/// How many copies of its mesh a node draws, by `EXT_mesh_gpu_instancing`.
fn copy_count(root: &json::Root, node: &json::Node) -> Result<usize> {
    let first = node.extensions.instancing.as_ref().and_then(|json| json.attributes.values().min());
    first.map_or(Ok(1), |&index| Ok(item(&root.accessors, index, "accessor")?.count))
}

fn copies(document: &Document, node: &json::Node) -> Result<Vec<DMat4>> {
    let Some(json) = &node.extensions.instancing else { return Ok(vec![DMat4::IDENTITY]) };
    let open = |name| json.attributes.get(name).map(|&i| Accessor::new(document, i)).transpose();
    let (translations, rotations, scales) =
        (open("TRANSLATION")?, open("ROTATION")?, open("SCALE")?);
    let copy = |i| {
        let translation = translations.as_ref().map(|all| all.get(i)).transpose()?;
        let rotation = rotations.as_ref().map(|all| all.get(i)).transpose()?;
        Ok(compose(translation, rotation, scales.as_ref().map(|all| all.get(i)).transpose()?))
    };
    (0..copy_count(&document.root, node)?).map(copy).collect()
}

fn joint_matrices(
    document: &Document,
    node: &json::Node,
    placements: &[DMat4],
) -> Result<Vec<DMat4>> {
    let Some(skin) = node.skin else { return Ok(Vec::new()) };
    let skin = item(&document.root.skins, skin, "skin")?;
    let binds = skin.inverse_bind_matrices.map(|i| Accessor::new(document, i)).transpose()?;
    let matrix = |(i, &joint)| {
        let bind = binds.as_ref().map(|all| all.get(i)).transpose()?;
        let joint_from_mesh = bind.map_or(DMat4::IDENTITY, |bind| DMat4::from_cols_array(&bind));
        Ok(*item(placements, joint, "node")? * joint_from_mesh)
    };
    skin.joints.iter().enumerate().map(matrix).collect()
}
