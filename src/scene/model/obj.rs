//! Wavefront OBJ.

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::builder::{Builder, check_triangles};
use super::mtl::Library;
use super::polygon::Triangulator;
use super::text;
use crate::error::ensure;
use crate::mesh::GeometryDesc;
use crate::scene::color::linear_from_srgb;
use crate::{Error, Result};

/// Past this, ear cutting a tangled face would take too long.
const MAX_FACE_CORNERS: u64 = 1 << 14;

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Result<()> {
    let mut obj = Obj { groups: vec![Group::default()], ..Obj::default() };
    let mut library = Library::default();
    text::statements(&text::decode(bytes), |keyword, rest| match keyword {
        "mtllib" => library.read(rest, builder),
        _ => obj.statement(keyword, rest),
    })?;
    for group in &obj.groups {
        let material = match &group.material {
            Some(name) if !group.triangles.is_empty() => library.material(name, builder)?,
            _ => None,
        };
        builder.add(material, obj.piece(group));
    }
    Ok(())
}

#[derive(Default)]
struct Obj {
    positions: Vec<Vec3>,
    /// Runs up to the last position that has a color.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    groups: Vec<Group>,
    group_of_material: FxHashMap<String, usize>,
    current: usize,
    triangle_count: u64,
    face: Vec<u32>,
    triangulator: Triangulator,
}

/// The faces of one material.
#[derive(Default)]
struct Group {
    material: Option<String>,
    vertices: FxHashMap<Corner, u32>,
    corners: Vec<Corner>,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

impl Obj {
    fn statement(&mut self, keyword: &str, rest: &str) -> Result<()> {
        let mut words = text::words(rest);
        match keyword {
            "v" => {
                self.positions.push(text::vector(&mut words)?);
                // One more number is a weight; three are a color.
                if let Ok(color) = text::vector(&mut words) {
                    self.colors.resize(self.positions.len() - 1, Vec3::ONE);
                    self.colors.push(if color.max_element() > 1.0 { color / 255.0 } else { color });
                }
            }
            "vt" => {
                let u = text::number(&mut words)?;
                let v = text::number(&mut words.chain(["0"]))?;
                self.uvs.push(Vec2::new(u, 1.0 - v));
            }
            // Exporters write `nan` for the normal of a degenerate face.
            "vn" => self.normals.push(text::vector(&mut words).unwrap_or_default()),
            "f" => self.face(words)?,
            "usemtl" => {
                self.current = *self.group_of_material.entry(rest.into()).or_insert_with(|| {
                    self.groups.push(Group { material: Some(rest.into()), ..Group::default() });
                    self.groups.len() - 1
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<()> {
        let group = &mut self.groups[self.current];
        self.face.clear();
        for word in words {
            let mut fields = word.split('/');
            let position = index(fields.next().unwrap_or(word), "vertex", self.positions.len())?;
            let mut optional = |what, count| {
                let field = fields.next().filter(|field| !field.is_empty() && count > 0);
                field.map(|field| index(field, what, count)).transpose()
            };
            let uv = optional("texture coordinate", self.uvs.len())?;
            let corner = Corner { position, uv, normal: optional("normal", self.normals.len())? };
            self.face.push(*group.vertices.entry(corner).or_insert_with(|| {
                group.corners.push(corner);
                group.positions.push(self.positions[position as usize]);
                group.corners.len() as u32 - 1
            }));
        }
        ensure!(self.face.len() >= 3, "a face needs at least three corners");
        Error::check_limit("a face's corner count", self.face.len() as u64, MAX_FACE_CORNERS)?;
        self.triangle_count += self.face.len() as u64 - 2;
        check_triangles(self.triangle_count)?;
        self.triangulator.triangulate(&self.face, &group.positions, &mut group.triangles);
        Ok(())
    }

    fn piece(&self, group: &Group) -> GeometryDesc {
        let corners = || group.corners.iter();
        let uv = |corner: &Corner| corner.uv.map_or(Vec2::ZERO, |uv| self.uvs[uv as usize]);
        let color = |corner: &Corner| {
            let color = self.colors.get(corner.position as usize);
            color.map_or(Vec4::ONE, |&color| linear_from_srgb(color).extend(1.0))
        };
        GeometryDesc {
            positions: group.positions.clone(),
            triangles: group.triangles.clone(),
            normals: corners().map(|c| Some(self.normals[c.normal? as usize])).collect(),
            uvs: corners().any(|c| c.uv.is_some()).then(|| corners().map(uv).collect()),
            colors: (!self.colors.is_empty()).then(|| corners().map(color).collect()),
        }
    }
}

/// Resolves an index that counts from 1, or back from the newest if it is negative.
fn index(word: &str, what: &str, count: usize) -> Result<u32> {
    let given: i64 = word.parse().unwrap_or(0);
    let index = if given < 0 { given + count as i64 } else { given - 1 };
    ensure!(
        (0..count as i64).contains(&index),
        "the face uses {what} `{word:.40}`, but there are {count} so far"
    );
    Ok(index as u32)
}
