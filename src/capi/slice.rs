//! The pieces of a sliced mesh.

use std::mem::MaybeUninit;

use ash::vk;

use super::arguments::{create, destroy, fill, give, given, growing};
use super::canvas::{AshfxCanvas, Kind, of_kind, wrong_kind};
use super::geometry::{AshfxGeometry, geometry_of};
use super::math::{AshfxPlane, AshfxRange};
use super::pose::{AshfxPose, pose_of};
use super::status::{AshfxStatus, guard};
use crate::Error;
use crate::mesh::Piece;

/// The pieces of a sliced mesh.
pub struct AshfxPieces(Vec<KeptPiece>);

struct KeptPiece {
    piece: Piece,
    geometry: AshfxGeometry,
    as_sliced: AshfxGeometry,
    origins: Vec<AshfxOrigin>,
}

/// A point of a mesh, as a blend of three of its vertices. Blend your own attributes in the same way.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxOrigin {
    /// The vertices.
    pub vertices: [u32; 3],
    /// Their weights, which add up to 1.
    pub weights: [f32; 3],
}

/// One piece. What it points to lasts as long as its `AshfxPieces`.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxPiece {
    /// Its mesh, in the space of the original, and at rest.
    pub geometry: *const AshfxGeometry,
    /// The same in the pose in which it was sliced. `ashfx_geometry_solid` of this gives its mass.
    pub as_sliced: *const AshfxGeometry,
    /// Whether it lies on the side that the plane's normal points to.
    pub is_in_front: vk::Bool32,
    /// The triangles that come from the original's.
    pub surface: AshfxRange,
    /// The triangles that close the original's holes. To keep its look, do not draw them.
    pub patches: AshfxRange,
    /// The triangles on the plane. Their UVs are lengths along it.
    pub cap: AshfxRange,
    /// For each triangle, the original's that it is part of.
    pub sources: *const u32,
    /// For each vertex, where on the original it lies.
    pub origins: *const AshfxOrigin,
}

growing!(AshfxPiece);

impl AshfxPieces {
    fn new(pieces: Vec<Piece>) -> Self {
        let keep = |piece: Piece| KeptPiece {
            geometry: AshfxGeometry(piece.geometry.clone()),
            as_sliced: AshfxGeometry(piece.as_sliced.clone()),
            origins: (piece.origins.iter())
                .map(|at| AshfxOrigin { vertices: at.vertices, weights: at.weights.into() })
                .collect(),
            piece,
        };
        Self(pieces.into_iter().map(keep).collect())
    }

    fn get(&self, index: usize) -> crate::Result<&KeptPiece> {
        let missing = || Error::Invalid(format!("there is no piece {index} of {}", self.0.len()));
        self.0.get(index).ok_or_else(missing)
    }
}

/// Slices a mesh by a plane in its own space, into connected pieces that are closed and capped.
/// Those in front of the plane come first. To keep its paint, slice `ashfx_canvas_geometry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_geometry_slice(
    geometry: *const AshfxGeometry,
    plane: AshfxPlane,
    pieces: Option<&mut MaybeUninit<*mut AshfxPieces>>,
) -> AshfxStatus {
    create(pieces, || geometry_of(geometry)?.slice(plane.point, plane.normal).map(AshfxPieces::new))
}

/// The same through a posed mesh. To keep its paint, the pose is on `ashfx_canvas_geometry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_pose_slice(
    pose: *const AshfxPose,
    plane: AshfxPlane,
    pieces: Option<&mut MaybeUninit<*mut AshfxPieces>>,
) -> AshfxStatus {
    create(pieces, || {
        given(pose_of(pose), "pose")?.slice(plane.point, plane.normal).map(AshfxPieces::new)
    })
}

/// Makes the ink or the scratch of a piece, with the marks that `original` has there. Its caps are bare.
/// Then either destroy `original`, or prepare it once more, ahead of its pieces in the frame's list.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_create_piece(
    original: Option<&mut AshfxCanvas>,
    pieces: Option<&AshfxPieces>,
    index: usize,
    canvas: Option<&mut MaybeUninit<*mut AshfxCanvas>>,
) -> AshfxStatus {
    create(canvas, || {
        let piece = &given(pieces, "pieces")?.get(index)?.piece;
        Ok(AshfxCanvas(match &mut given(original, "original")?.0 {
            Kind::Ink(ink) => Kind::Ink(ink.piece(piece)?),
            Kind::Scratch(scratch) => Kind::Scratch(scratch.piece(piece)?),
            Kind::Level(_) => return Err(wrong_kind("an ink or a scratch")),
        }))
    })
}

/// Adds a piece of the member `original` as a moving member, in its place and with its ink. If `member`
/// is `original`, the piece replaces that.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_level_add_piece(
    level: Option<&mut AshfxCanvas>,
    member: u64,
    original: u64,
    pieces: Option<&AshfxPieces>,
    index: usize,
) -> AshfxStatus {
    guard(|| {
        let piece = &given(pieces, "pieces")?.get(index)?.piece;
        of_kind!(Level, "level", level)?.add_piece(member, original, piece)
    })
}

/// How many pieces there are.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_pieces_count(
    pieces: Option<&AshfxPieces>,
    count: Option<&mut MaybeUninit<usize>>,
) -> AshfxStatus {
    give(count, || Ok(given(pieces, "pieces")?.0.len()))
}

/// The piece with this index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_pieces_get(
    pieces: Option<&AshfxPieces>,
    index: usize,
    piece: *mut AshfxPiece,
    size: usize,
) -> AshfxStatus {
    fill(piece, size, || {
        let KeptPiece { piece, geometry, as_sliced, origins } =
            given(pieces, "pieces")?.get(index)?;
        Ok(AshfxPiece {
            geometry,
            as_sliced,
            is_in_front: piece.is_in_front.into(),
            surface: piece.surface.clone().into(),
            patches: piece.patches.clone().into(),
            cap: piece.cap.clone().into(),
            sources: piece.sources.as_ptr(),
            origins: origins.as_ptr(),
        })
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_pieces_destroy(pieces: Option<Box<AshfxPieces>>) -> AshfxStatus {
    destroy(pieces)
}
