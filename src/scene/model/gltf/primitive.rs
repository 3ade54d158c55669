//! One glTF primitive as triangles in the model's space.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec2, Vec4};

use super::accessor::Accessor;
use super::document::{Document, item};
use super::{json, material};
use crate::Result;
use crate::error::ensure;
use crate::mesh::GeometryDesc;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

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

/// A primitive in its mesh's space, with only the vertices that it uses.
#[derive(Clone)]
pub(super) struct Shape {
    triangles: Vec<[u32; 3]>,
    pub positions: Vec<DVec3>,
    pub normals: Option<Vec<DVec3>>,
    /// Each with the sign of its bitangent.
    tangents: Option<Vec<(DVec3, f64)>>,
    uvs: Option<Vec<Vec2>>,
    pub second_uvs: Option<Vec<Vec2>>,
    colors: Option<Vec<Vec4>>,
    /// With a skin, each vertex's joint matrices times their weights.
    skinned: Vec<DMat4>,
}

/// Reads primitives. They often use a small part of attributes that they share, so the table for
/// that is kept from one to the next.
#[derive(Default)]
pub(super) struct Reader {
    /// For each element of the attributes, its vertex plus 1, or 0 if it is unused so far.
    vertices: Vec<u32>,
    /// For each vertex, its element of the attributes.
    elements: Vec<usize>,
}

impl Reader {
    /// `joints` has the matrix of each joint, and `weights` that of each morph target.
    pub fn read(
        &mut self,
        document: &Document,
        primitive: &json::Primitive,
        joints: &[DMat4],
        weights: &[f32],
        is_legacy: bool,
    ) -> Result<Shape> {
        let triangles = self.triangles(document, primitive)?;
        let attribute = |name: &str| primitive.attributes.get(name);
        let morphed = |name: &str| -> Result<Option<Vec<DVec3>>> {
            let Some(mut values) = self.gather(document, attribute(name), DVec3::from)? else {
                return Ok(None);
            };
            document.spend(primitive.targets.len())?;
            for (target, &weight) in primitive.targets.iter().zip(weights) {
                let offsets = target.get(name).filter(|_| weight != 0.0);
                let offsets = self.gather(document, offsets, DVec3::from)?.unwrap_or_default();
                values.iter_mut().zip(offsets).for_each(|(v, by)| *v += by * f64::from(weight));
            }
            Ok(Some(values))
        };

        let blend = |own: &Vec<(usize, f64)>| {
            own.iter().fold(DMat4::ZERO, |sum, &(joint, weight)| sum + joints[joint] * weight)
        };
        let skinned =
            self.influences(document, primitive, joints.len())?.iter().map(blend).collect();

        let material = primitive.material.and_then(|index| document.root.materials.get(index));
        let (set, uv_transform) = material::uv_mapping(material, is_legacy);
        let uv = |uv| uv_transform.transform_point2(DVec2::from(uv).as_vec2());
        let second_set = material.and_then(|json| material::second_set(json, set));
        let second_uvs = second_set.and_then(|set| attribute(&format!("TEXCOORD_{set}")));
        // Only a normal map shows tangents, and the specification says to ignore them without normals.
        let has_normal_map = material.is_some_and(|json| json.normal_texture.is_some());
        let tangents =
            attribute("TANGENT").filter(|_| has_normal_map && attribute("NORMAL").is_some());
        let tangents = match self.gather(document, tangents, |[.., sign]: [f64; 4]| sign)? {
            Some(signs) => morphed("TANGENT")?.map(|all| all.into_iter().zip(signs).collect()),
            None => None,
        };
        Ok(Shape {
            triangles,
            positions: morphed("POSITION")?.unwrap_or_default(),
            normals: morphed("NORMAL")?,
            tangents,
            uvs: self.gather(document, attribute(&format!("TEXCOORD_{set}")), uv)?,
            second_uvs: self.gather(document, second_uvs, |uv| DVec2::from(uv).as_vec2())?,
            colors: self.gather(document, attribute("COLOR_0"), |c| DVec4::from(c).as_vec4())?,
            skinned,
        })
    }

    /// For each vertex of the primitive that was last read, its joints with their weights. Without a skin
    /// the list is empty.
    pub fn influences(
        &self,
        document: &Document,
        primitive: &json::Primitive,
        joint_count: usize,
    ) -> Result<Vec<Vec<(usize, f64)>>> {
        let mut all = Vec::new();
        for set in (0..).take_while(|_| joint_count > 0) {
            let [indices, weights] = ["JOINTS", "WEIGHTS"].map(|name| {
                let accessor = primitive.attributes.get(&format!("{name}_{set}"));
                self.gather(document, accessor, |four: [f64; 4]| four)
            });
            let (Some(indices), Some(weights)) = (indices?, weights?) else { break };
            all.resize(self.elements.len(), Vec::new());
            for ((own, indices), weights) in all.iter_mut().zip(indices).zip(weights) {
                for (joint, weight) in indices.into_iter().zip(weights).filter(|&(_, w)| w > 0.0) {
                    ensure!((joint as usize) < joint_count, "there is no joint {joint}");
                    own.push((joint as usize, weight));
                }
            }
        }
        Ok(all)
    }

    /// What each morph target of the primitive that was last read adds to its positions and its normals.
    pub fn targets(
        &self,
        document: &Document,
        primitive: &json::Primitive,
    ) -> Result<Vec<[Option<Vec<DVec3>>; 2]>> {
        let target = |target: &std::collections::HashMap<String, usize>| {
            let offsets = |name: &str| self.gather(document, target.get(name), DVec3::from);
            Ok([offsets("POSITION")?, offsets("NORMAL")?])
        };
        primitive.targets.iter().map(target).collect()
    }

    fn triangles(
        &mut self,
        document: &Document,
        primitive: &json::Primitive,
    ) -> Result<Vec<[u32; 3]>> {
        self.elements.drain(..).for_each(|element| self.vertices[element] = 0);
        // Opening an accessor checks its count against the file.
        let positions = Accessor::open(document, primitive.attributes.get("POSITION"))?;
        let indices = Accessor::open(document, primitive.indices.as_ref())?;
        let available = positions.map_or(0, |positions| positions.count);
        if self.vertices.len() < available {
            self.vertices.resize(available, 0);
        }
        let mut vertex = |corner: usize| -> Result<u32> {
            let element = match &indices {
                Some(indices) => indices.get::<1>(corner)?[0] as usize,
                None => corner,
            };
            ensure!(element < available, "it uses vertex {element}, but has {available}");
            if self.vertices[element] == 0 {
                self.elements.push(element);
                self.vertices[element] = self.elements.len() as u32;
            }
            Ok(self.vertices[element] - 1)
        };
        let count = triangle_count(document, primitive)?;
        let mut triangles = Vec::with_capacity(count);
        for i in 0..count {
            let [a, b, c] = match primitive.mode {
                Some(STRIP) => [i, i + 1 + i % 2, i + 2 - i % 2],
                Some(FAN) => [i + 1, i + 2, 0],
                _ => [3 * i, 3 * i + 1, 3 * i + 2],
            };
            triangles.push([vertex(a)?, vertex(b)?, vertex(c)?]);
        }
        Ok(triangles)
    }

    /// An accessor's value for each vertex.
    fn gather<const N: usize, T>(
        &self,
        document: &Document,
        accessor: Option<&usize>,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Option<Vec<T>>> {
        let Some(accessor) = Accessor::open(document, accessor)? else { return Ok(None) };
        document.spend(self.elements.len())?;
        let mut values = Vec::with_capacity(self.elements.len());
        for &element in &self.elements {
            values.push(convert(accessor.get(element)?));
        }
        Ok(Some(values))
    }
}

impl Shape {
    /// Whether a transform squeezes it to a point or a line, which is how animations hide a node.
    pub fn is_flattened_by(&self, model_from_mesh: DMat4) -> bool {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = DMat3::from_mat4(model_from_mesh);
        self.skinned.is_empty() && [x.cross(y), y.cross(z), z.cross(x)] == [DVec3::ZERO; 3]
    }

    /// Whether its joints mirror it, or if it has none, a transform.
    pub fn is_mirrored_by(&self, model_from_mesh: DMat4) -> bool {
        mean(&self.skinned, 0).unwrap_or(model_from_mesh).determinant() < 0.0
    }

    /// Its triangles, reversed if the transform mirrors them.
    pub fn wound(&self, model_from_mesh: DMat4) -> Vec<[u32; 3]> {
        let is_mirrored = self.is_mirrored_by(model_from_mesh);
        self.triangles
            .iter()
            .map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] })
            .collect()
    }

    /// Its tangents in the model's space. One that is unusable is zero.
    pub fn placed_tangents(&self, model_from_mesh: DMat4) -> Option<Vec<Vec4>> {
        let place = |(vertex, &(tangent, sign)): (usize, &(DVec3, f64))| {
            let matrix = DMat3::from_mat4(mean(&self.skinned, vertex).unwrap_or(model_from_mesh));
            let sign = if sign * matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
            (matrix * tangent).normalize_or_zero().as_vec3().extend(sign)
        };
        Some(self.tangents.as_ref()?.iter().enumerate().map(place).collect())
    }

    /// Puts it in the model's space, relative to `origin`. A vertex that has joints follows those instead.
    pub fn place(self, model_from_mesh: DMat4, origin: DVec3) -> GeometryDesc {
        let triangles = self.wound(model_from_mesh);
        let Self { positions, normals, uvs, colors, skinned, .. } = self;
        let own = |vertex: usize| mean(&skinned, vertex);
        let position =
            |(i, &p): (usize, &DVec3)| own(i).unwrap_or(model_from_mesh).transform_point3(p);
        let for_normals = |matrix| DMat3::from_mat4(matrix).inverse_or_zero().transpose();
        let shared = for_normals(model_from_mesh);
        let normal = |(i, &n): (usize, &DVec3)| {
            (own(i).map_or(shared, for_normals) * n).normalize_or_zero().as_vec3()
        };
        GeometryDesc {
            positions: positions
                .iter()
                .enumerate()
                .map(|p| (position(p) - origin).as_vec3())
                .collect(),
            triangles,
            normals: normals.map(|all| all.iter().enumerate().map(normal).collect()),
            uvs,
            colors,
        }
    }
}

/// The weighted mean of a vertex's joint matrices, if it has any. The sum's last element is the total weight.
fn mean(sums: &[DMat4], vertex: usize) -> Option<DMat4> {
    sums.get(vertex).filter(|sum| sum.w_axis.w > 0.0).map(|&sum| sum / sum.w_axis.w)
}
