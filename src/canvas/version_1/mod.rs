//! Reads saved state of format version 1. Nothing in this folder may change what it computes.
//!
//! Such a file holds the value of each texel, but not where on the mesh that texel lies. Finding that again takes
//! the atlas algorithm of ashfx 0.1.0: `charts` cuts the mesh up, and `pack` lays the charts out. The copy here
//! depends on nothing that is still being improved, and uses only correctly rounded arithmetic, so it gives the
//! same bits on every platform.

mod charts;
mod heights;
mod neighbors;
mod pack;
mod raster;
mod weld;

use glam::{Vec2, Vec3};
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rustc_hash::FxHashMap;

use super::mapping::{corner_checksum, mesh_checksum};
use super::saved::{Reader, bare_geometry, inconsistent, require};
use super::{Kind, Mapping, Places, Record, Saved};
use crate::Result;
use crate::mesh::Geometry;
use charts::Charts;

const MAX_RESOLUTION: u32 = 8192;
const ANOTHER_MAPPING: &str = "belongs to another mapping of this mesh";

/// What a file was saved from, which version 1 left to the host to remember.
pub(crate) struct LegacyMesh<'a> {
    /// The mesh of the canvas. Its [`Geometry::original`] has the triangles that release 0.1.0 saw, and paint is
    /// carried over from those by position.
    pub geometry: &'a Geometry,
    pub described: Described<'a>,
}

/// The mapping that a canvas's description asked for.
pub(crate) enum Described<'a> {
    /// One value for each vertex.
    Vertices,
    /// An atlas that is even at this scale.
    Atlas(Vec3),
    /// The host's own UVs as they were given, for the checksum, and as the canvas maps them.
    Uvs(&'a [Vec2], Places),
    /// A projector's matrix by columns, its height and its field of view, for the checksum, or nothing if it is
    /// fitted to the mesh; and the projector as the canvas maps it.
    Projector(Option<[f32; 18]>, Places),
}

/// Converts a file to today's form. `file` starts after the kind of canvas, and ends before the file's own checksum.
pub(super) fn migrate(mut file: Reader, kind: Kind, original: &LegacyMesh) -> Result<Saved> {
    // The side of the image or the number of vertices, and checksums of the mesh and of its mapping.
    let [size, mesh, checksum]: [u32; 3] = file.value()?;
    let is_same_mesh = mesh == mesh_checksum(original.geometry.original());
    require(is_same_mesh, "belongs to another mesh: the corners of its triangles differ")?;
    let is_image = (1..=MAX_RESOLUTION).contains(&size) && (kind == Kind::Scratch || size % 8 == 0);
    if kind != Kind::VertexInk && !is_image {
        return Err(inconsistent());
    }
    let mapping = mapping(original, size, checksum)?;

    let count = mapping.count();
    // Ink has every color with its amount, and then every team. A scratch has a byte for each texel.
    let length = match kind {
        Kind::AtlasInk => 4 * count + count / 4,
        Kind::VertexInk => 5 * count,
        _ => count,
    };
    let payload = decompress_to_vec_with_limit(file.0, length).ok();
    let payload = payload.filter(|payload| payload.len() == length).ok_or_else(inconsistent)?;
    let record = if kind == Kind::Scratch {
        Record::new(0, 0, payload.iter().map(|&value| Some([value])))
    } else {
        let (colors, teams) = payload.split_at(4 * count);
        let value = |(index, &[r, g, b, amount]): (usize, &[u8; 4])| {
            let team = match kind {
                Kind::VertexInk => teams[index] & 3,
                _ => team_of_texel(teams, size as usize, index),
            };
            Some([r, g, b, amount, team, 0])
        };
        Record::new(0, 0, colors.as_chunks().0.iter().enumerate().map(value))
    };
    Ok(Saved { is_delta: false, mappings: vec![mapping], records: vec![record] })
}

/// Teams take two bits each, in blocks of 4 by 4 texels. Within a block they are in Morton order.
fn team_of_texel(teams: &[u8], side: usize, index: usize) -> u8 {
    let (x, y) = (index % side, index / side);
    let byte = 4 * (y / 4 * (side / 4) + x / 4) + (x >> 1 & 1) + (y & 2);
    teams[byte] >> (2 * ((x & 1) + 2 * (y & 1))) & 3
}

/// Works a file's mapping out again, and checks it against the file's checksum.
fn mapping(original: &LegacyMesh, size: u32, checksum: u32) -> Result<Mapping> {
    let geometry = original.geometry.original().clone();
    let (geometry, places, found) = match &original.described {
        Described::Vertices => {
            let indices = |mesh: &Geometry| crc32fast::hash(bytemuck::cast_slice(mesh.triangles()));
            // A scratch with an atlas, on the same object, had split the vertices along its seams.
            let is_split = indices(&geometry) != checksum;
            let geometry =
                if is_split { split(&geometry, &Charts::new(&geometry))? } else { geometry };
            let fits =
                indices(&geometry) == checksum && geometry.positions().len() == size as usize;
            require(fits, ANOTHER_MAPPING)?;
            return Ok(Mapping { geometry, side: 0, places: Places::Vertices });
        }
        Described::Atlas(scale) => {
            let (charts, scale) = (Charts::new(&geometry), scale.abs() / scale.abs().max_element());
            let geometry = split(&geometry, &charts)?;
            let uvs = pack::uvs(&geometry, &charts, size, scale).ok_or_else(inconsistent)?;
            let found = corner_checksum(&geometry, &uvs);
            (geometry, Places::Uvs(uvs), found)
        }
        Described::Uvs(uvs, places) => {
            // The UVs are for the canvas's own vertices, which start with the original's.
            let is_same = |mesh: &Geometry| corner_checksum(mesh, uvs) == checksum;
            require(is_same(&geometry) || is_same(original.geometry), ANOTHER_MAPPING)?;
            (original.geometry.clone(), places.clone(), checksum)
        }
        Described::Projector(values, places) => {
            // Adding zero turns -0 into 0.
            let hash =
                |values: [f32; 18]| crc32fast::hash(bytemuck::cast_slice(&values.map(|v| v + 0.0)));
            (geometry, places.clone(), values.map_or(0, hash))
        }
    };
    require(found == checksum, ANOTHER_MAPPING)?;
    Ok(Mapping { geometry, side: size, places })
}

/// The mesh with a copy of a vertex for each further chart that uses it.
fn split(geometry: &Geometry, charts: &Charts) -> Result<Geometry> {
    let (mut positions, mut triangles) =
        (geometry.positions().to_vec(), geometry.triangles().to_vec());
    let mut first_chart = vec![None; positions.len()];
    let mut copies = FxHashMap::default();
    for (triangle, &chart) in triangles.iter_mut().zip(&charts.of_triangle) {
        for vertex in triangle {
            if *first_chart[*vertex as usize].get_or_insert(chart) != chart {
                *vertex = *copies.entry((*vertex, chart)).or_insert_with(|| {
                    positions.push(positions[*vertex as usize]);
                    positions.len() as u32 - 1
                });
            }
        }
    }
    bare_geometry(positions, triangles)
}
