//! Where the paint of a piece lies, and which of the original's samples each of its own copies.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::samples::{LANES, Lanes, TILE, morton_index};
use super::{SampledMesh, Storage, set_bits};
use crate::Result;
use crate::error::ensure;
use crate::gpu::Gpu;
use crate::mesh::atlas::{Original, PieceAtlas};
use crate::mesh::{Geometry, Piece};

/// For each tile of a piece and each lane: the original's tile times [`LANES`] plus its lane, or `None`
/// on a cap.
pub(crate) type SampleOrigins = Vec<Lanes<Option<u32>>>;

/// Fails unless a piece was sliced from this very mesh, with its vertices split as they are.
pub(crate) fn check_piece(geometry: &Geometry, piece: &Piece) -> Result<()> {
    /// How far a vertex may lie from its origin, as a fraction of the mesh's diagonal.
    const NEAR: f32 = 0.01;
    let Piece { surface, patches, cap, sources, origins, .. } = piece;
    let (triangles, positions) = (piece.geometry.triangles(), piece.geometry.positions());
    let ends = [0, surface.end, patches.end, cap.end];
    let is_whole = ends == [surface.start, patches.start, cap.start, triangles.len() as u32]
        && ends.is_sorted()
        && (sources.len(), origins.len()) == (triangles.len(), positions.len())
        && piece.as_sliced.positions().len() == positions.len();
    ensure!(is_whole, "the lists of the piece do not match its mesh");

    let near = NEAR * geometry.bounds().size().length();
    let lies_on_source = |triangle: u32| {
        let Some(source) = geometry.triangles().get(sources[triangle as usize] as usize) else {
            return false;
        };
        triangles[triangle as usize].iter().all(|&vertex| {
            let origin = origins[vertex as usize];
            origin.vertices.iter().all(|&other| (other as usize) < geometry.positions().len())
                && (0..3).all(|k| origin.weights[k] == 0.0 || source.contains(&origin.vertices[k]))
                && origin.blend(geometry.positions()).distance(positions[vertex as usize]) <= near
        })
    };
    ensure!(
        surface.clone().all(lies_on_source),
        "the piece is one of another mesh: slice the `geometry()` of the paint, which is the mesh that is drawn"
    );
    Ok(())
}

impl SampledMesh {
    /// Samples a piece of this mesh, at the same density.
    pub fn of_piece(&self, gpu: &Gpu, piece: &Piece) -> Result<(Arc<Self>, SampleOrigins)> {
        check_piece(&self.geometry, piece)?;
        let uvs = match &self.storage {
            Storage::Vertices(order) => return self.of_piece_on_vertices(gpu, piece, order),
            storage => storage.uvs().unwrap_or_default(),
        };
        let Self { side, levels, ref islands, spacing: (scale, spacing), .. } = *self;
        let original = Original { uvs, islands, side, levels, density: scale / spacing };
        let PieceAtlas { side, uvs, islands, offsets } = PieceAtlas::new(original, piece)?;
        let storage = Storage::Lightmap(uvs.into());
        let (mesh, _) = Self::of_uvs(gpu, &piece.geometry, storage, islands, (side, scale))?;
        let mesh = Self { levels: mesh.levels.min(levels), spacing: self.spacing, ..mesh };

        let source = |tile: usize, lane: usize| {
            let island = mesh.islands[mesh.samples.triangles[tile][lane] as usize];
            self.sample_at(mesh.texel(tile, lane).as_ivec2() + offsets.get(island as usize)?)
        };
        let sources = mesh.sources(source);
        Ok((Arc::new(mesh), sources))
    }

    /// A new vertex takes the paint of the nearest corner of its triangle.
    fn of_piece_on_vertices(
        &self,
        gpu: &Gpu,
        piece: &Piece,
        order: &[u32],
    ) -> Result<(Arc<Self>, SampleOrigins)> {
        let mut sample_of = vec![0; order.len()];
        (0..).zip(order).for_each(|(sample, &vertex)| sample_of[vertex as usize] = sample);
        let mut copied = vec![None; piece.origins.len()];
        for &vertex in piece.geometry.triangles()[..piece.surface.end as usize].as_flattened() {
            let origin = piece.origins[vertex as usize];
            let nearest = origin.vertices[origin.weights.max_position()];
            copied[vertex as usize] = Some(sample_of[nearest as usize]);
        }
        let mesh = Self::of_vertices(gpu, &piece.geometry)?;
        let sources = mesh.sources(|tile, lane| copied[mesh.index(tile, lane)]);
        Ok((mesh, sources))
    }

    fn sources(&self, source: impl Fn(usize, usize) -> Option<u32>) -> SampleOrigins {
        let of_tile = |tile: usize| {
            let mut lanes = [None; LANES];
            set_bits(self.samples.tiles[tile].used)
                .for_each(|lane| lanes[lane] = source(tile, lane));
            lanes
        };
        (0..self.samples.tiles.len()).map(of_tile).collect()
    }

    /// The sample at a texel, if there is one, as in [`SampleOrigins`].
    fn sample_at(&self, texel: IVec2) -> Option<u32> {
        let texel = UVec2::try_from(texel).ok()?;
        let (corner, within) = (texel / TILE, texel % TILE);
        let tile = self
            .corners
            .binary_search_by_key(&morton_index(corner), |it| morton_index(it.as_uvec2()));
        let (tile, lane) = (tile.ok()?, morton_index(within));
        (self.samples.tiles[tile].used >> lane & 1 != 0).then_some((tile * LANES + lane) as u32)
    }
}
