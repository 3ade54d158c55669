//! Makes one mesh of all the pieces of an object.

use std::ops::Range;

use glam::{Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::Face;
use super::fragment::{Fragment, Source};
use crate::Result;
use crate::mesh::{Geometry, GeometryDesc, Origin, Piece};

pub(super) struct Merged {
    /// The mesh, as a piece of the one that was drawn before.
    pub piece: Piece,
    /// In order, they cover it.
    pub runs: Vec<(Range<u32>, Face)>,
    /// For each of its vertices, the fragment and the vertex of that.
    pub vertices: Vec<(usize, u32)>,
}

/// `drawn` is the mesh that the fragments' sources refer to. Afterward they refer to the new one.
pub(super) fn merge(fragments: &mut [Fragment], drawn: &Geometry) -> Result<Merged> {
    // Each triangle to draw: whether it is new, its look, its source, and where it is.
    let mut all = Vec::new();
    for (index, fragment) in fragments.iter().enumerate() {
        let shown = fragment.faces.iter().enumerate().filter(|(_, it)| it.1 != Source::Patch);
        all.extend(
            shown
                .map(|(own, &(face, source))| (source == Source::NewCap, face, source, index, own)),
        );
    }
    all.sort_unstable();

    let (mut triangles, mut sources, mut runs) =
        (Vec::new(), Vec::new(), Vec::<(Range<u32>, Face)>::new());
    let (mut vertices, mut origins, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (number, &(_, face, source, index, own)) in (0..).zip(&all) {
        let fragment = &mut fragments[index];
        let (source, before) = match source {
            Source::Drawn(source, before) => (source, Some(before)),
            _ => (0, None),
        };
        // Where `drawn` has a seam, the two sides get different origins, and so different vertices.
        let on_drawn = |vertex: u32| {
            let corner = before.and_then(|before| before.iter().position(|&it| it == vertex));
            drawn.triangles()[source as usize][corner.unwrap_or(0)]
        };
        let corners = fragment.geometry.triangles()[own];
        triangles.push(corners.map(|vertex| {
            let Origin { vertices: of, weights } = fragment.origins[vertex as usize];
            let used =
                [0, 1, 2].map(|k| of[if weights[k] > 0.0 { k } else { weights.max_position() }]);
            let origin = Origin { vertices: used.map(on_drawn), weights };
            *numbers.entry((index, vertex, origin.vertices)).or_insert_with(|| {
                vertices.push((index, vertex));
                origins.push(origin);
                origins.len() as u32 - 1
            })
        }));
        sources.push(source);
        fragment.faces[own].1 = Source::Drawn(number, corners);
        match runs.last_mut() {
            Some((run, last)) if *last == face => run.end += 1,
            _ => runs.push((number..number + 1, face)),
        }
    }
    for fragment in &mut *fragments {
        (0..).zip(&mut fragment.origins).for_each(|(vertex, it)| *it = Origin::at_vertex(vertex));
    }

    let desc =
        GeometryDesc { triangles, ..attributes(fragments, &vertices, drawn.colors().is_some()) };
    let mut geometry = Geometry::new(desc)?;
    if let Some(uvs) = drawn.second_uvs() {
        geometry = geometry.with_second_uvs(origins.iter().map(|it| it.blend(uvs)).collect())?;
    }
    if let Some(all) = drawn.tangents() {
        geometry = geometry.with_tangents(origins.iter().map(|it| it.blend(all)).collect())?;
    }
    let (new, end) = (all.partition_point(|it| !it.0) as u32, all.len() as u32);
    let piece = Piece {
        as_sliced: geometry.clone(),
        geometry,
        is_in_front: true,
        surface: 0..new,
        patches: new..new,
        cap: new..end,
        sources,
        origins,
        members: all.iter().map(|it| it.3 as u32).collect(),
    };
    Ok(Merged { piece, runs, vertices })
}

fn attributes(fragments: &[Fragment], vertices: &[(usize, u32)], has_colors: bool) -> GeometryDesc {
    type Vertex<'a> = (&'a Fragment, usize);
    let each = || vertices.iter().map(|&(index, vertex)| (&fragments[index], vertex as usize));
    let position = |(own, at): Vertex| own.geometry.positions()[at] + own.recesses[at];
    let uv = |(own, at): Vertex| own.geometry.uvs().map_or(Vec2::ZERO, |all| all[at]);
    let color = |(own, at): Vertex| own.geometry.colors().map_or(Vec4::ONE, |all| all[at]);
    GeometryDesc {
        positions: each().map(position).collect(),
        triangles: Vec::new(),
        normals: Some(each().map(|(own, at)| own.geometry.normals()[at]).collect()),
        uvs: Some(each().map(uv).collect()),
        colors: has_colors.then(|| each().map(color).collect()),
    }
}
