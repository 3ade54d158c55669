//! A larger image for a level that cannot know its pieces ahead. Its descriptor changes, so this is only
//! for a caller that takes that anew in each frame.

use glam::UVec2;

use super::Level;
use crate::Result;
use crate::canvas::{Engine, Placement, TILE};
use crate::gpu::Texture;
use crate::ink::painter::{InkPainter, Output};
use crate::ink::values::Values;
use crate::mesh::Piece;

impl Level {
    /// As [`Level::add_piece`], but a level that is full grows. That ends its checkpoints.
    pub(crate) fn add_piece_growing(
        &mut self,
        id: u64,
        original: u64,
        piece: &Piece,
    ) -> Result<()> {
        self.add_piece_with(id, original, piece, |level, size| level.make_room(id, size))
    }

    /// Makes sure that a rectangle fits, in place of any that the member `id` has.
    fn make_room(&mut self, id: u64, size: UVec2) -> Result<()> {
        let mut packer = self.packer.clone();
        if !packer.grow_for(id, size) {
            return Ok(());
        }
        let (gpu, (side, layers)) = (self.engine.gpu.clone(), packer.size());
        let noise = self.noise.as_ref().map(Texture::descriptor);
        let painter = InkPainter::new(&gpu, Output::layered(side, layers), noise)?;
        let count = (side / TILE).pow(2) as usize * layers as usize;
        let mut engine = Engine::new(&gpu, painter, count);

        // Every member keeps its corner and its layer, so the tiles keep their order.
        let owned = (0..self.tile_owners.len()).filter(|&tile| self.tile_owners[tile].is_some());
        let bytes = (owned.clone().count() * size_of::<Values>()) as u64;
        let from = engine.await_copy(self.engine.start_copy(owned, bytes)?);
        engine.tiles.generations.follow(&self.engine.tiles.generations);
        (self.engine, self.packer, self.tile_owners) = (engine, packer, vec![None; count]);
        self.job_of_tile.resize(count, 0);
        self.members.set_side(side);
        for (slot, instance) in self.members.iter() {
            for (tile, target) in instance.placement.iter().flat_map(Placement::tiles) {
                self.tile_owners[target] = Some((slot as u32, tile as u32));
            }
        }
        self.restore(from, |_| true);
        self.fade_selected(|_| 0);
        Ok(())
    }
}
