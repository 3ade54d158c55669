//! Time, checkpoints and saving.

use std::sync::Arc;

use glam::UVec2;

use super::layout::Layout;
use super::{Scratch, Stroke};
use crate::Result;
use crate::canvas::{
    Canvas, Checkpoint, Kind, LegacyMesh, Mapping, Places, Record, Saved, Saving, Snapshot, Taps,
    TexelMap, Transfer, bilinear, refusal,
};
use crate::error::check_amount;
use crate::mesh::Piece;

impl Canvas for Scratch {
    fn advance(&mut self, seconds: f32) -> Result<()> {
        check_amount("the time that passes", seconds)?;
        self.mask.check_room()?;
        self.run_jets(seconds)?;
        match self.desc.reveal.filter(|_| self.is_complete()) {
            Some(duration) => {
                let fraction = if duration > 0.0 { seconds / duration } else { 1.0 };
                self.mask.raise(self.revealing.steps(fraction));
            }
            None => self.mask.lower(self.regrowing.steps(seconds * self.desc.regrowth)),
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.end_strokes();
        self.mask.lower(u8::MAX);
        self.results().replace(true);
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        self.mask.engine.checkpoint()
    }

    fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.restore(self.mask.engine.snapshot_of(checkpoint)?);
        Ok(())
    }

    fn save(&mut self) -> Result<Saving> {
        let layout = self.layout.clone();
        let (tiles, size) = (self.mask.engine.tiles.max_amounts.len(), layout.side.pow(2));
        self.mask.engine.save(0..tiles, size.into(), move |mask| {
            let record =
                Record::new(0, 0, mask.iter().map(|&value| (value > 0).then_some([value])));
            let saved =
                Saved { is_delta: false, mappings: vec![layout.mapping()], records: vec![record] };
            saved.encode(Kind::Scratch)
        })
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let original = LegacyMesh { geometry: &self.geometry, described: self.layout.described() };
        let Saved { mappings, records, .. } = Saved::decode(bytes, Kind::Scratch, Some(original))?;
        let mask = records[0].values().map(|value| value.map_or(0, |[value]| value)).collect();
        let mask = carry_over(mask, &mappings[records[0].mapping as usize], &self.layout)?;
        self.restore(Snapshot::staged(&self.mask.engine.gpu, &mask)?);
        Ok(())
    }

    fn backlog(&self) -> f32 {
        self.mask.engine.backlog()
    }
}

impl Scratch {
    /// Makes the cover of a piece, with the marks that are on it now. Its caps have no dirt; under a cover
    /// with no coats they stay whole. They take no strokes, and do not count for its progress.
    ///
    /// The piece is from a [`slice`](crate::mesh::Geometry::slice) of [`Scratch::geometry`], or of a pose of
    /// that. Its own mesh is [`Piece::geometry`], at rest, and it has [`Scratch::uvs`] under any mapping.
    ///
    /// The mask is copied on the device. Either drop this cover, or prepare it once more, ahead of its
    /// pieces in the frame's list. Until then they are whole, and their own changes wait.
    ///
    /// # Errors
    /// If the piece is one of another mesh, or memory runs out.
    pub fn piece(&mut self, piece: &Piece) -> Result<Self> {
        let engine = &mut self.mask.engine;
        let layout = Arc::new(self.layout.of_piece(&engine.gpu, piece)?);
        let mut scratch =
            Self::with_layout(&engine.gpu, &piece.geometry, layout, self.desc.clone())?;
        let (tiles, size) = (engine.tiles.max_amounts.len(), self.layout.side.pow(2));
        let from = scratch.mask.engine.take_over(engine.hand_over(0..tiles, size.into())?);
        scratch.restore(from);
        Ok(scratch)
    }

    fn end_strokes(&mut self) {
        self.strokes.iter_mut().for_each(Stroke::end);
        self.mask.release_all();
    }

    fn restore(&mut self, from: Snapshot) {
        self.end_strokes();
        if self.mask.restore(from) {
            self.results().replace(false);
        }
    }
}

/// A saved mask as it lies under a layout.
fn carry_over(mask: Vec<u8>, saved: &Mapping, layout: &Layout) -> Result<Vec<u8>> {
    /// Two projectors are the same if their matrices differ by less than this, which is rounding.
    const SAME: f32 = 1e-3;
    let own = layout.mapping();
    if (own.checksum(), own.count()) == (saved.checksum(), mask.len()) {
        return Ok(mask);
    }
    let transfer = Transfer::new(saved, &own.geometry)?;
    let filter = |taps: Taps| {
        taps.iter().map(|&(index, weight)| f32::from(mask[index]) * weight).sum::<f32>().round()
            as u8
    };
    let texels = (0..own.side).flat_map(|y| (0..own.side).map(move |x| UVec2::new(x, y)));
    match (&saved.places, &own.places) {
        (Places::Uvs(_), Places::Uvs(uvs)) => {
            let map =
                TexelMap::new(&own.geometry, uvs, own.side, |triangle| layout.is_covered(triangle));
            let value = |(triangle, point)| filter(transfer.taps(triangle, point));
            Ok(texels.map(|texel| map.point(texel).map_or(0, value)).collect())
        }
        (Places::Projector(old), Places::Projector(new)) if old.abs_diff_eq(*new, SAME) => {
            let uv = |texel: UVec2| (texel.as_vec2() + 0.5) / own.side as f32;
            Ok(texels.map(|texel| filter(bilinear(uv(texel), saved.side))).collect())
        }
        (Places::Projector(_), Places::Projector(_)) => Err(refusal(
            "belongs to another mapping of this mesh: its projector is placed otherwise",
        )),
        _ => Err(refusal(
            "belongs to another mapping of this mesh: only one of the two is a projector",
        )),
    }
}
