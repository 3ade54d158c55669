//! Ink for the pieces of a member that was sliced.

use glam::{Affine3A, UVec2};

use super::Level;
use crate::Result;
use crate::canvas::{LANES, PendingCopy, Placement, SampleOrigins, Scored, SingleSided, Snapshot};
use crate::error::ensure;
use crate::gpu::lock;
use crate::ink::MemberDesc;
use crate::ink::gather::{Gather, Job};
use crate::ink::painter::{InkPainter, Output};
use crate::ink::values::Values;
use crate::mesh::Piece;

/// A piece whose paint is being copied, and that has yet to become a member.
struct PendingPiece<'a> {
    desc: MemberDesc<'a>,
    scored: Scored,
    single_sided: SingleSided,
    placement: Placement,
    noise_space: Affine3A,
    gather: Gather,
}

impl Level {
    /// Adds a piece of the member `original`, with the ink that is on it now, texel for texel. Its caps
    /// are bare, and take ink. It starts in the original's place, at rest, and counts as
    /// [moving](MemberDesc::is_moving). If `id` is the original's own, it replaces that.
    ///
    /// The piece is from a [`slice`](crate::mesh::Geometry::slice) of the original's
    /// [`geometry`](super::Member::geometry), or of a pose of that. Its own is [`Piece::geometry`].
    ///
    /// # Errors
    /// If the level has no such original that takes ink, another member has the id, the piece is one of
    /// another mesh, the level is full, or memory runs out. The level then stays as it was.
    pub fn add_piece(&mut self, id: u64, original: u64, piece: &Piece) -> Result<()> {
        self.add_piece_with(id, original, piece, |_, _| Ok(()))
    }

    /// `make_room` is given the size of the piece's rectangle before that is allocated.
    pub(super) fn add_piece_with(
        &mut self,
        id: u64,
        original: u64,
        piece: &Piece,
        make_room: impl FnOnce(&mut Self, UVec2) -> Result<()>,
    ) -> Result<()> {
        let slot = self.inked_slot(original)?;
        let is_free = id == original || self.members.slot_of(id).is_none();
        ensure!(is_free, "the level already has a member {id}");
        let (mesh, sources) = self.placement(slot).mesh.of_piece(&self.engine.gpu, piece)?;
        make_room(self, super::Packer::size_of(&mesh))?;
        // The original is copied before the piece is written, so the two can have the same room.
        let mut packer = self.packer.clone();
        packer.free(id);
        let (pending, pending_copy) =
            self.start_copy(slot, (id, piece), packer.allocate(id, mesh)?, &sources)?;
        if id == original {
            self.remove(id)?;
        }
        self.packer = packer;
        self.add_copied(pending, pending_copy.snapshot);
        Ok(())
    }

    /// A level whose one member, with the same id, is a piece of the instance in `slot`.
    pub(in crate::ink) fn of_piece(&mut self, slot: usize, piece: &Piece) -> Result<Self> {
        let gpu = self.engine.gpu.clone();
        let (mesh, sources) = self.placement(slot).mesh.of_piece(&gpu, piece)?;
        let mut level =
            Self::with_output(&gpu, Output::of(&mesh), self.checked_style, self.noise.clone())?;
        let placement = Placement { side: mesh.side, mesh, corner: UVec2::ZERO, layer: 0 };
        let (pending, pending_copy) =
            self.start_copy(slot, (self.members[slot].id, piece), placement, &sources)?;
        let from = level.engine.await_copy(pending_copy);
        level.add_copied(pending, from);
        Ok(level)
    }

    /// Starts to copy the tiles that a piece needs. It changes no ink.
    fn start_copy<'a>(
        &mut self,
        slot: usize,
        (id, piece): (u64, &'a Piece),
        placement: Placement,
        sources: &SampleOrigins,
    ) -> Result<(PendingPiece<'a>, PendingCopy<InkPainter>)> {
        let single_sided = self.members[slot].single_sided.of_piece(piece)?;
        let own = self.placement(slot);
        // For each of the mesh's tiles that is needed, its place in the snapshot.
        let mut packed = vec![None; own.mesh.samples.tiles.len()];
        sources
            .as_flattened()
            .iter()
            .flatten()
            .for_each(|&at| packed[at as usize / LANES] = Some(0));
        let mut needed: Vec<_> = own.tiles().filter(|&(tile, _)| packed[tile].is_some()).collect();
        needed.sort_unstable_by_key(|&(_, target)| target);
        (0..).zip(&needed).for_each(|(place, &(tile, _))| packed[tile] = Some(place));
        let in_snapshot = |source: Option<u32>| {
            let source = source? as usize;
            Some((packed[source / LANES]? * LANES + source % LANES) as u32)
        };
        let job = |(tile, target): (usize, usize)| Job {
            target: target as u32,
            sources: sources[tile].map(|source| in_snapshot(source).unwrap_or(Job::BARE)),
        };
        let gather =
            Gather::new(&self.engine.gpu, &placement.tiles().map(job).collect::<Vec<_>>())?;
        // A buffer cannot be empty.
        let size = (needed.len().max(1) * size_of::<Values>()) as u64;
        let pending_copy =
            self.engine.start_copy(needed.iter().map(|&(_, target)| target), size)?;

        let instance = &self.members[slot];
        let scored = lock(&self.scores).for_piece(slot, piece);
        let opacity = self.members[slot].opacity.clone();
        let desc = MemberDesc::new(id, &piece.geometry, instance.world_from_object);
        let shift = piece.geometry.bounds().center() - instance.geometry.bounds().center();
        let noise_space = self.noise_spaces[slot] * Affine3A::from_translation(shift);
        let desc = MemberDesc { is_moving: true, opacity, ..desc };
        Ok((
            PendingPiece { desc, scored, single_sided, placement, noise_space, gather },
            pending_copy,
        ))
    }

    fn add_copied(&mut self, pending: PendingPiece, from: Snapshot) {
        let PendingPiece { desc, scored, single_sided, placement, noise_space, gather } = pending;
        let slot = self.insert(&desc, scored, Some(placement), noise_space);
        self.members.set_single_sided(slot, single_sided);
        self.engine.paint(
            |_| false,
            |batch, _| (batch.gather, batch.is_closed) = (Some((gather, from)), true),
        );
        self.selected.clear();
        for (tile, target) in self.members[slot].placement.iter().flat_map(Placement::tiles) {
            self.engine.tiles.max_amounts[target] = u8::MAX;
            self.selected.push((slot as u32, tile as u32));
        }
        self.fade_selected(|_| 0);
    }

    fn placement(&self, slot: usize) -> &Placement {
        self.members[slot].placement.as_ref().expect("only an instance that takes ink is sliced")
    }
}
