//! One glTF primitive as triangles in the model's space.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use rustc_hash::FxHashMap;

use super::accessor::Accessor;
use super::document::{Document, item};
use super::{json, material};
use crate::Result;
use crate::mesh::GeometryDesc;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// Where an instance puts a primitive's vertices.
pub(super) struct Pose<'a> {
    pub model_from_mesh: DMat4,
    /// The matrix of each joint. If there are any, they replace `model_from_mesh`.
    pub joints: &'a [DMat4],
    /// The weight of each morph target.
    pub weights: &'a [f32],
}

/// How many triangles a primitive has. Points and lines have none.
pub(super) fn triangle_count(document: &Document, primitive: &json::Primitive) -> Result<usize> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let corners =
        item(&document.root.accessors, primitive.indices.unwrap_or(positions), "accessor")?;
    Ok(match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => corners.count / 3,
        STRIP | FAN => corners.count.saturating_sub(2),
        _ => 0,
    })
}

pub(super) fn read(
    document: &Document,
    primitive: &json::Primitive,
    pose: &Pose,
) -> Result<GeometryDesc> {
    let (mut triangles, vertices) = triangles(document, primitive)?;
    let accessor = |index: Option<&usize>| index.map(|&i| Accessor::new(document, i)).transpose();
    let attribute = |name: &str| accessor(primitive.attributes.get(name));

    let morphed = |name: &str| -> Result<Option<Vec<DVec3>>> {
        let Some(mut values) = gather(attribute(name)?, &vertices, DVec3::from)? else {
            return Ok(None);
        };
        for (target, &weight) in primitive.targets.iter().zip(pose.weights) {
            let offsets = accessor(target.get(name).filter(|_| weight != 0.0))?;
            let offsets = gather(offsets, &vertices, DVec3::from)?.unwrap_or_default();
            values.iter_mut().zip(offsets).for_each(|(v, offset)| *v += offset * f64::from(weight));
        }
        Ok(Some(values))
    };

    let mut skinned: Vec<DMat4> = Vec::new();
    for set in (0..).take_while(|_| !pose.joints.is_empty()) {
        let joints = gather(attribute(&format!("JOINTS_{set}"))?, &vertices, |j: [f64; 4]| j)?;
        let weights = gather(attribute(&format!("WEIGHTS_{set}"))?, &vertices, |w: [f64; 4]| w)?;
        let (Some(joints), Some(weights)) = (joints, weights) else { break };
        skinned.resize(vertices.len(), DMat4::ZERO);
        for ((sum, joints), weights) in skinned.iter_mut().zip(joints).zip(weights) {
            for (joint, weight) in joints.into_iter().zip(weights).filter(|&(_, w)| w > 0.0) {
                *sum += *item(pose.joints, joint as usize, "joint")? * weight;
            }
        }
    }
    // Dividing by the last element makes a vertex's weights add up to 1.
    let matrix = |vertex: usize| match skinned.get(vertex) {
        Some(&sum) if sum.w_axis.w > 0.0 => sum / sum.w_axis.w,
        _ => pose.model_from_mesh,
    };
    if matrix(0).determinant() < 0.0 {
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    let position = |(i, p): (usize, DVec3)| matrix(i).transform_point3(p).as_vec3();
    let normal = |(i, n): (usize, DVec3)| {
        let inverse = DMat3::from_mat4(matrix(i)).inverse_or_zero();
        (inverse.transpose() * n).normalize_or_zero().as_vec3()
    };

    let material = primitive.material.and_then(|index| document.root.materials.get(index));
    let (set, uv_transform) = material::uv_mapping(material);
    let uv = |uv| uv_transform.transform_point2(DVec2::from(uv).as_vec2());
    let positions = morphed("POSITION")?.unwrap_or_default();
    Ok(GeometryDesc {
        positions: positions.into_iter().enumerate().map(position).collect(),
        triangles,
        normals: morphed("NORMAL")?.map(|all| all.into_iter().enumerate().map(normal).collect()),
        uvs: gather(attribute(&format!("TEXCOORD_{set}"))?, &vertices, uv)?,
        colors: gather(attribute("COLOR_0")?, &vertices, |color| DVec4::from(color).as_vec4())?,
    })
}

/// The triangles, and for each of their vertices its element of the attributes. Primitives often
/// use a small part of attributes that they share.
fn triangles(
    document: &Document,
    primitive: &json::Primitive,
) -> Result<(Vec<[u32; 3]>, Vec<usize>)> {
    // Opening the accessor checks its count against the file.
    let order = primitive.indices.or(primitive.attributes.get("POSITION").copied());
    let Some(order) = order else { return Ok(Default::default()) };
    let order = Accessor::new(document, order)?;

    let mut elements = Vec::new();
    let mut vertices = FxHashMap::default();
    let mut vertex = |corner: usize| -> Result<u32> {
        let element = match primitive.indices {
            Some(_) => order.get::<1>(corner)?[0] as usize,
            None => corner,
        };
        Ok(*vertices.entry(element).or_insert_with(|| {
            elements.push(element);
            elements.len() as u32 - 1
        }))
    };
    let triangles = (0..triangle_count(document, primitive)?).map(|i| {
        let [a, b, c] = match primitive.mode {
            Some(STRIP) => [i, i + 1 + i % 2, i + 2 - i % 2],
            Some(FAN) => [i + 1, i + 2, 0],
            _ => [3 * i, 3 * i + 1, 3 * i + 2],
        };
        Ok([vertex(a)?, vertex(b)?, vertex(c)?])
    });
    Ok((triangles.collect::<Result<_>>()?, elements))
}

fn gather<const N: usize, T>(
    accessor: Option<Accessor>,
    elements: &[usize],
    convert: impl Fn([f64; N]) -> T,
) -> Result<Option<Vec<T>>> {
    let read =
        |accessor: Accessor| elements.iter().map(|&i| accessor.get(i).map(&convert)).collect();
    accessor.map(read).transpose()
}
