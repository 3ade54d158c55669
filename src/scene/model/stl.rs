//! Binary and ASCII STL. Facet normals are ignored: exporters often get them wrong.

use std::fs::File;
use std::io::{BufReader, Read};

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::builder::{Builder, check_triangles};
use super::{facet_colors, text};
use crate::Result;
use crate::error::ensure;
use crate::mesh::GeometryDesc;
use crate::scene::files::{self, at, invalid};

const HEADER_BYTES: u64 = 84;
const FACET_BYTES: u64 = 50;

/// Reads a file of `size` bytes.
pub(super) fn read(size: u64, builder: &mut Builder) -> Result<()> {
    let mut file = BufReader::new(File::open(builder.path).map_err(invalid)?);
    let mut bytes = Vec::new();
    (&mut file).take(HEADER_BYTES).read_to_end(&mut bytes).map_err(invalid)?;
    let mut facets = Facets::default();
    // A binary header may begin with `solid` too, but the top byte of its count is 0 or 1.
    let mut material = None;
    if files::text(&bytes).contains(['\0', '\x01']) {
        let count = count(&bytes, size, builder)?;
        let attributes = facets.read_binary(file, count, builder.origin)?;
        material = facet_colors::apply(&bytes, &attributes, &mut facets.submesh, builder);
    } else {
        file.read_to_end(&mut bytes).map_err(invalid)?;
        facets.read_ascii(&files::text(&bytes), builder)?;
    }
    builder.add(material, facets.submesh);
    Ok(())
}

/// How many facets a binary file holds.
fn count(header: &[u8], size: u64, builder: &mut Builder) -> Result<u64> {
    let (Some(body), Some(&claimed)) = (size.checked_sub(HEADER_BYTES), header.last_chunk()) else {
        return Err(invalid("the file is truncated within its header"));
    };
    let held = body / FACET_BYTES;
    let count = match u32::from_le_bytes(claimed).into() {
        // An exporter that writes to a stream cannot go back to fill in the count.
        0 => body.div_ceil(FACET_BYTES),
        claimed => claimed,
    };
    ensure!(
        count <= held,
        "the file is truncated: it needs {count} triangles, but it holds {held}"
    );
    if count < held {
        builder.warn(format!("its header counts {count} triangles, and the rest is left out"));
    }
    check_triangles(count).map(|()| count)
}

/// The format repeats each vertex for every facet around it. Here each is kept once.
#[derive(Default)]
struct Facets {
    submesh: GeometryDesc,
    vertices: FxHashMap<[u32; 3], u32>,
}

impl Facets {
    fn add(&mut self, corners: [Vec3; 3]) {
        let GeometryDesc { positions, triangles, .. } = &mut self.submesh;
        triangles.push(corners.map(|corner| {
            *self.vertices.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                positions.push(corner);
                positions.len() as u32 - 1
            })
        }));
    }

    /// `count` has been checked against the size of the file. Returns each facet's last two bytes.
    fn read_binary(
        &mut self,
        mut file: impl Read,
        count: u64,
        origin: Option<DVec3>,
    ) -> Result<Vec<u16>> {
        let mut attributes = Vec::with_capacity(count as usize);
        let place =
            |corner: Vec3| origin.map_or(corner, |origin| (corner.as_dvec3() - origin).as_vec3());
        self.submesh.triangles.reserve(count as usize);
        // A closed mesh has about half as many vertices as triangles.
        self.vertices.reserve(count as usize / 2);
        let mut facet = [0; FACET_BYTES as usize];
        for _ in 0..count {
            file.read_exact(&mut facet).map_err(invalid)?;
            let corners: [[[u8; 4]; 3]; 3] = bytemuck::pod_read_unaligned(&facet[12..48]);
            self.add(corners.map(|corner| place(corner.map(f32::from_le_bytes).into())));
            attributes.push(u16::from_le_bytes([facet[48], facet[49]]));
        }
        Ok(attributes)
    }

    fn read_ascii(&mut self, text: &str, builder: &mut Builder) -> Result<()> {
        let mut words = text.split_ascii_whitespace();
        let line_of = |word: &str| {
            let end = word.as_ptr().addr() - text.as_ptr().addr() + word.len();
            format!("line {}", text::lines(&text[..end]).count())
        };
        let starts_with = |word: &str, keyword: &str| {
            word.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
        };
        let is_stl = words.next().is_some_and(|word| starts_with(word, "solid"));
        ensure!(is_stl, "it is not an STL file");

        // Outside a loop, any word may be part of a solid's name.
        let (mut previous, mut has_ended) = ("", false);
        while let Some(word) = words.next() {
            let follows = |first: &str, second: &str| {
                word.eq_ignore_ascii_case(second) && previous.eq_ignore_ascii_case(first)
            };
            if follows("outer", "loop") {
                let corners = corners(&mut words, builder.origin);
                self.add(corners.map_err(|(last, cause)| match words.next() {
                    Some(_) => at(line_of(last.unwrap_or(word)))(cause),
                    None => invalid("the file is truncated within a facet"),
                })?);
            }
            has_ended &= !follows("outer", "loop") && !follows("facet", "normal");
            has_ended |= starts_with(word, "endsolid") || follows("end", "solid");
            previous = word;
        }
        if !has_ended {
            let is_whole = previous.eq_ignore_ascii_case("endfacet");
            ensure!(
                is_whole,
                "the file is truncated: it ends in neither `endfacet` nor `endsolid`"
            );
            builder.warn("`endsolid` is missing, so the file may be truncated");
        }
        Ok(())
    }
}

/// Reads the rest of an `outer loop`. An error comes with the keyword at which it occurred.
fn corners<'a>(
    words: &mut impl Iterator<Item = &'a str>,
    origin: Option<DVec3>,
) -> Result<[Vec3; 3], (Option<&'a str>, crate::Error)> {
    let keyword = |word: Option<&'a str>, expected: &str| match word {
        Some(found) if found.eq_ignore_ascii_case(expected) => Ok(word),
        _ => Err((word, invalid("a facet needs three vertices and then `endloop`"))),
    };
    let mut corners = [Vec3::ZERO; 3];
    for corner in &mut corners {
        let word = keyword(words.next(), "vertex")?;
        *corner = text::position(words, origin).map_err(|cause| (word, cause))?;
    }
    keyword(words.next(), "endloop").map(|_| corners)
}
