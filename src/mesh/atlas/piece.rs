//! An atlas for a piece of a mesh that has one.
//!
//! An *island* is a set of triangles that are connected in the atlas. What the piece has of each of the
//! original's islands is moved by whole texels, so paint is copied without filtering. The islands are
//! packed again together with the caps, so a small piece gets a small atlas.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::pack;
use crate::Result;
use crate::error::ensure;
use crate::mesh::Piece;
use crate::mesh::topology::Sets;

/// The island of a triangle that has no texels.
pub(crate) const UNMAPPED: u32 = u32::MAX;

/// Farther from zero, in texels, an `f64` would soon lose an island's gutter and leave it no size.
const MAX_COORDINATE: f64 = 1e15;

/// The atlas of the mesh that was sliced.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Original<'a> {
    pub uvs: &'a [Vec2],
    /// The island of each triangle. No vertex lies in two islands.
    pub islands: &'a [u32],
    pub side: u32,
    /// How many mip levels keep its islands apart.
    pub levels: u32,
    /// Texels per unit, along each axis of the mesh.
    pub density: Vec3,
}

#[derive(Debug)]
pub(crate) struct PieceAtlas {
    pub side: u32,
    pub uvs: Vec<Vec2>,
    /// The island of each triangle. Patches are [`UNMAPPED`].
    pub islands: Vec<u32>,
    /// What to add to a texel of each island to get the original's texel. The islands of caps come last,
    /// and have no entry.
    pub offsets: Vec<IVec2>,
}

impl PieceAtlas {
    /// The caller has checked that `piece` was sliced from the original's mesh.
    pub fn new(original: Original, piece: &Piece) -> Result<Self> {
        let triangles = piece.geometry.triangles();
        let (islands, [kept, count]) = find_islands(original.islands, piece);
        let at =
            |vertex: usize| (piece.as_sliced.positions()[vertex] * original.density).as_dvec3();
        let mut normals = vec![DVec3::ZERO; count];
        for triangle in piece.cap.clone().map(|triangle| triangle as usize) {
            let [a, b, c] = triangles[triangle].map(|vertex| at(vertex as usize));
            normals[islands[triangle] as usize] += (b - a).cross(c - a);
        }

        // Each vertex's island, and its place in texels before that island is moved.
        let mut points = vec![None; piece.origins.len()];
        let mut bounds = vec![(DVec2::INFINITY, DVec2::NEG_INFINITY); count];
        for (vertices, &island) in triangles.iter().zip(&islands).filter(|it| *it.1 != UNMAPPED) {
            let island = island as usize;
            for vertex in vertices.map(|vertex| vertex as usize) {
                let point = if island < kept {
                    piece.origins[vertex].blend(original.uvs).as_dvec2() * f64::from(original.side)
                } else {
                    let (right, up) = plane_axes(normals[island]);
                    DVec2::new(right.dot(at(vertex)), up.dot(at(vertex)))
                };
                let is_exact = point.abs().cmplt(DVec2::splat(MAX_COORDINATE)).all();
                ensure!(is_exact, "the sliced mesh is too thin at rest for its caps to get texels");
                points[vertex] = Some((island, point));
                bounds[island] = (bounds[island].0.min(point), bounds[island].1.max(point));
            }
        }

        // Moving by whole texels of the last mip level keeps every level as it is.
        let (cell, gutter) = (f64::from(1 << (original.levels - 1)), f64::from(original.levels));
        let lows: Vec<_> =
            bounds.iter().map(|it| ((it.0 - gutter) / cell).floor() * cell).collect();
        let size = |(&(_, max), &low): (&(DVec2, DVec2), &DVec2)| {
            (((max + gutter) / cell).ceil() * cell - low).as_uvec2()
        };
        let (side, corners) =
            pack::rectangles(&bounds.iter().zip(&lows).map(size).collect::<Vec<_>>())?;
        let offset = |island: usize| lows[island] - corners[island].as_dvec2();
        let uv = |point: Option<(usize, DVec2)>| {
            point.map_or(Vec2::ZERO, |(island, at)| {
                ((at - offset(island)) / f64::from(side)).as_vec2()
            })
        };
        Ok(Self {
            side,
            uvs: points.into_iter().map(uv).collect(),
            islands,
            offsets: (0..kept).map(|island| offset(island).as_ivec2()).collect(),
        })
    }
}

/// The island of each triangle, and how many there are without and with those of the caps.
fn find_islands(original: &[u32], piece: &Piece) -> (Vec<u32>, [usize; 2]) {
    let triangles = piece.geometry.triangles();
    let mut islands = vec![UNMAPPED; triangles.len()];
    let mut numbers = FxHashMap::default();
    let mut number = |key: (u32, u32)| {
        let next = numbers.len() as u32;
        (*numbers.entry(key).or_insert(next), numbers.len())
    };
    let mut kept = 0;
    for triangle in piece.surface.clone().map(|triangle| triangle as usize) {
        let island = original[piece.sources[triangle] as usize];
        if island != UNMAPPED {
            let member = piece.members.get(triangle).copied().unwrap_or(0);
            (islands[triangle], kept) = number((island, member));
        }
    }
    let mut sets = Sets::new(piece.origins.len());
    for triangle in piece.cap.clone() {
        let [a, b, c] = triangles[triangle as usize];
        sets.join(a, b);
        sets.join(a, c);
    }
    let (roots, mut count) = (sets.into_roots(), kept);
    for triangle in piece.cap.clone().map(|triangle| triangle as usize) {
        (islands[triangle], count) = number((UNMAPPED, roots[triangles[triangle][0] as usize]));
    }
    (islands, [kept, count])
}

/// Two axes of a plane. They follow the mesh's own where they can, which keeps the cap of a box tight.
fn plane_axes(normal: DVec3) -> (DVec3, DVec3) {
    let normal = normal.normalize_or(DVec3::Z);
    let right = DVec3::AXES[normal.abs().min_position()].reject_from_normalized(normal).normalize();
    (right, normal.cross(right))
}
