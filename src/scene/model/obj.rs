//! Wavefront OBJ.

use glam::{Affine2, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::builder::{Builder, check_triangles};
use super::mtl::Library;
use super::polygon::Triangulator;
use super::{colors, text};
use crate::mesh::GeometryDesc;
use crate::scene::MAX_FACE_CORNERS;
use crate::scene::color::linear_from_srgb;
use crate::{Error, Result};

pub(super) fn read(text: &str, builder: &mut Builder) -> Result<()> {
    let mut obj = Obj { groups: vec![Group::default()], ..Obj::default() };
    let mut library = Library::default();
    text::statements(text, |keyword, rest| match keyword {
        "mtllib" => library.read(rest, builder),
        _ => obj.statement(keyword, rest, builder),
    })?;
    obj.scale_colors(builder);
    for group in std::mem::take(&mut obj.groups) {
        let material = match &group.material {
            Some(name) if !group.triangles.is_empty() => library.material(name, builder)?,
            _ => None,
        };
        let moves_uvs = |&transform: &Affine2| transform != Affine2::IDENTITY && !builder.is_legacy;
        let transform = material.map(|(_, transform)| transform).filter(moves_uvs);
        builder.add(material.map(|(index, _)| index), obj.submesh(group, transform));
    }
    Ok(())
}

#[derive(Default)]
struct Obj {
    positions: Vec<Vec3>,
    /// By position. The list ends at the last position that has a color.
    colors: Vec<Option<Vec3>>,
    /// ZBrush's colors, which it writes in comments, for the positions in order. White is 1.
    polypaint: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    groups: Vec<Group>,
    group_of_material: FxHashMap<String, u32>,
    current: u32,
    /// For each position, the group and the vertex that first used it. That is most often the only
    /// one, and a look here is far cheaper than one in a hash table.
    first_uses: Vec<Option<(u32, u32)>>,
    triangle_count: u64,
    face: Vec<u32>,
    triangulator: Triangulator,
}

/// The faces of one material.
#[derive(Default)]
struct Group {
    material: Option<String>,
    /// The vertices that are not the first use of their position.
    further: FxHashMap<Corner, u32>,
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
    fn statement(&mut self, keyword: &str, rest: &str, builder: &mut Builder) -> Result<()> {
        let mut words = text::words(rest);
        match keyword {
            "v" => {
                self.positions.push(text::position(&mut words, builder.origin)?);
                self.first_uses.push(None);
                // One more number is a weight; three are a color.
                let mut words = words.peekable();
                if words.peek().is_some()
                    && let Ok(color) = text::vector(&mut words)
                {
                    self.colors.resize(self.positions.len() - 1, None);
                    self.colors.push(Some(color));
                }
            }
            "vt" => {
                let u = text::number(&mut words);
                let uv = u.and_then(|u| Ok((u, text::number(&mut words.chain(["0"]))?)));
                let dropped =
                    |_: &Error| builder.warn("a `vt` that is not a finite number is taken as 0");
                let (u, v): (f32, f32) = uv.inspect_err(dropped).unwrap_or_default();
                self.uvs.push(Vec2::new(u, 1.0 - v));
            }
            "#MRGB" => self.polypaint.extend(polypaint(rest)),
            // Exporters write `nan` for the normal of a degenerate face.
            "vn" => self.normals.push(text::vector(&mut words).unwrap_or_default()),
            "f" if words.clone().nth(2).is_none() => {
                builder.warn("a face with fewer than three corners is left out");
            }
            "f" => self.face(words)?,
            "p" | "l" => builder.warn("points and lines are left out"),
            "curv" | "surf" => builder.leave_out("free-form curves and surfaces"),
            "usemtl" => {
                self.current = *self.group_of_material.entry(rest.into()).or_insert_with(|| {
                    self.groups.push(Group { material: Some(rest.into()), ..Group::default() });
                    self.groups.len() as u32 - 1
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<()> {
        let group = &mut self.groups[self.current as usize];
        self.face.clear();
        for word in words {
            let mut fields = word.as_bytes().split(|&byte| byte == b'/');
            let position =
                index(fields.next().unwrap_or_default(), "vertex", self.positions.len())?;
            let mut optional = |what, count| {
                let field = fields.next().filter(|field| !field.is_empty() && count > 0);
                field.map(|field| index(field, what, count)).transpose()
            };
            let uv = optional("texture coordinate", self.uvs.len())?;
            let corner = Corner { position, uv, normal: optional("normal", self.normals.len())? };
            let new = group.corners.len() as u32;
            let (owner, first) =
                *self.first_uses[position as usize].get_or_insert((self.current, new));
            let is_first =
                owner == self.current && (first == new || group.corners[first as usize] == corner);
            let vertex = if is_first { first } else { *group.further.entry(corner).or_insert(new) };
            if vertex == new {
                group.corners.push(corner);
                group.positions.push(self.positions[position as usize]);
            }
            self.face.push(vertex);
        }
        Error::check_limit("a face's corner count", self.face.len() as u64, MAX_FACE_CORNERS)?;
        self.triangle_count += self.face.len() as u64 - 2;
        check_triangles(self.triangle_count)?;
        self.triangulator.triangulate(&self.face, &group.positions, &mut group.triangles);
        Ok(())
    }

    /// Scales `colors` so that white is 1, whichever range the file used.
    fn scale_colors(&mut self, builder: &mut Builder) {
        let white = colors::white(self.colors.iter().flatten().copied(), builder);
        self.colors.iter_mut().flatten().for_each(|color| *color /= white);
        if self.colors.is_empty() {
            self.colors.extend(self.polypaint.drain(..).map(Some));
        }
    }

    fn submesh(&self, group: Group, uv_transform: Option<Affine2>) -> GeometryDesc {
        let corners = || group.corners.iter();
        let uv = |corner: &Corner| {
            let uv = corner.uv.map_or(Vec2::ZERO, |uv| self.uvs[uv as usize]);
            uv_transform.map_or(uv, |transform| transform.transform_point2(uv))
        };
        let color = |corner: &Corner| {
            let color = self.colors.get(corner.position as usize).copied().flatten();
            color.map_or(Vec4::ONE, |color| linear_from_srgb(color).extend(1.0))
        };
        GeometryDesc {
            positions: group.positions,
            triangles: group.triangles,
            normals: corners().map(|c| Some(self.normals[c.normal? as usize])).collect(),
            uvs: corners().any(|c| c.uv.is_some()).then(|| corners().map(uv).collect()),
            colors: (!self.colors.is_empty()).then(|| corners().map(color).collect()),
        }
    }
}

/// The colors of an `#MRGB` line. Each is eight hexadecimal digits: a mask, red, green and blue.
fn polypaint(digits: &str) -> impl Iterator<Item = Vec3> {
    digits.as_bytes().as_chunks::<8>().0.iter().map_while(|digits| {
        let [_, rgb @ ..] =
            u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?.to_be_bytes();
        Some(Vec3::from(rgb.map(f32::from)) / 255.0)
    })
}

/// Resolves an index that counts from 1, or back from the newest if it is negative.
fn index(field: &[u8], what: &str, count: usize) -> Result<u32> {
    let digits = field.strip_prefix(b"-").or(field.strip_prefix(b"+")).unwrap_or(field);
    let size = digits.iter().try_fold(0_usize, |size, &digit| {
        size.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)? as usize)
    });
    match size.filter(|size| (1..=count).contains(size)) {
        Some(size) if field.starts_with(b"-") => Ok((count - size) as u32),
        Some(size) => Ok(size as u32 - 1),
        None => Err(Error::Invalid(format!(
            "the face uses {what} `{:.40}`, but there are {count} so far",
            String::from_utf8_lossy(field)
        ))),
    }
}
