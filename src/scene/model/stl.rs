//! Binary and ASCII STL. Facet normals are ignored: exporters often get them wrong.

use glam::Vec3;

use super::builder::{Builder, check_triangles};
use super::text;
use crate::Result;
use crate::error::ensure;
use crate::mesh::GeometryDesc;
use crate::scene::files::invalid;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Result<()> {
    // A binary header may begin with `solid` too, but the top byte of its count is 0 or 1.
    let is_binary = bytes.iter().take(HEADER_BYTES).any(|&byte| byte <= 1);
    let corners = if is_binary { binary(bytes)? } else { ascii(&text::decode(bytes))? };
    check_triangles(corners.len() as u64 / 3)?;

    // The format repeats each vertex for every facet around it.
    let mut piece = GeometryDesc::default();
    let mut vertices = rustc_hash::FxHashMap::default();
    let mut vertex = |position: Vec3| {
        *vertices.entry(position.to_array().map(f32::to_bits)).or_insert_with(|| {
            piece.positions.push(position);
            piece.positions.len() as u32 - 1
        })
    };
    piece.triangles = corners.as_chunks().0.iter().map(|facet| facet.map(&mut vertex)).collect();
    builder.add(None, piece);
    Ok(())
}

fn binary(bytes: &[u8]) -> Result<Vec<Vec3>> {
    let (header, body) = bytes
        .split_first_chunk::<HEADER_BYTES>()
        .ok_or_else(|| invalid("the file is truncated within its header"))?;
    let [.., a, b, c, d] = *header;
    let count = u32::from_le_bytes([a, b, c, d]) as usize;
    let facets = body.as_chunks::<FACET_BYTES>().0;
    ensure!(
        count <= facets.len(),
        "the file is truncated: its header counts {count} triangles, but it holds {}",
        facets.len()
    );
    check_triangles(count as u64)?;
    let corners = facets[..count].iter().flat_map(|facet| facet[12..48].as_chunks::<12>().0);
    let coordinates = |corner: &[u8; 12]| bytemuck::cast::<_, [[u8; 4]; 3]>(*corner);
    Ok(corners.map(|corner| coordinates(corner).map(f32::from_le_bytes).into()).collect())
}

fn ascii(text: &str) -> Result<Vec<Vec3>> {
    let mut words = text.split_ascii_whitespace();
    let line_of = |word: &str| {
        let before = &text[..word.as_ptr().addr() - text.as_ptr().addr()];
        before.matches('\n').count() + 1
    };
    let starts_with = |word: &str, keyword: &str| {
        word.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
    };
    ensure!(words.next().is_some_and(|word| starts_with(word, "solid")), "it is not an STL file");

    let mut corners = Vec::new();
    let mut loop_start = None;
    let mut in_solid = true;
    let mut previous = "";
    while let Some(word) = words.next() {
        let is = |keyword| word.eq_ignore_ascii_case(keyword);
        // Outside a loop, any word may be part of a solid's name.
        match loop_start {
            Some(_) if is("vertex") => corners.push(
                text::vector(&mut words)
                    .map_err(|cause| invalid(format!("line {}: {cause}", line_of(word))))?,
            ),
            Some(start) => {
                ensure!(
                    is("endloop") && corners.len() == start + 3,
                    "line {}: a facet needs three vertices and then `endloop`",
                    line_of(word)
                );
                loop_start = None;
            }
            None if is("loop") && previous.eq_ignore_ascii_case("outer") => {
                (loop_start, in_solid) = (Some(corners.len()), true);
            }
            None if starts_with(word, "endsolid") || is("end") => in_solid = false,
            None => {}
        }
        previous = word;
    }
    ensure!(!in_solid, "the file is truncated: `endsolid` is missing");
    Ok(corners)
}
