//! Time, checkpoints and saving.

use std::sync::Arc;

use glam::{Mat4, UVec2, Vec2};

use super::mapped_mesh::MappedMesh;
use super::{Scratch, Stroke};
use crate::Result;
use crate::canvas::{
    Canvas, Checkpoint, Kind, LegacyMesh, Mapping, Places, Record, Saved, Saving, Snapshot, Taps,
    TexelMap, Transfer, bilinear, refusal,
};
use crate::error::check_non_negative;
use crate::mesh::Piece;

impl Canvas for Scratch {
    fn advance(&mut self, seconds: f32) -> Result<()> {
        check_non_negative("the time that passes", seconds)?;
        self.wear_map.check_room()?;
        self.run_jets(seconds)?;
        match self.desc.reveal.filter(|_| self.is_complete()) {
            Some(duration) => {
                let fraction = if duration > 0.0 { seconds / duration } else { 1.0 };
                self.wear_map.raise(self.revealing.steps(fraction));
            }
            None => self.wear_map.lower(self.regrowing.steps(seconds * self.desc.regrowth)),
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.end_strokes();
        self.wear_map.lower(u8::MAX);
        self.results().replace(true);
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        self.wear_map.engine.checkpoint()
    }

    fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.restore(self.wear_map.engine.snapshot_of(checkpoint)?);
        Ok(())
    }

    fn save(&mut self) -> Result<Saving> {
        let mesh = self.mesh.clone();
        let (tiles, size) = (self.wear_map.engine.tiles.max_amounts.len(), mesh.side.pow(2));
        self.wear_map.engine.save(0..tiles, size.into(), move |wear_map| {
            let record =
                Record::new(0, 0, wear_map.iter().map(|&value| (value > 0).then_some([value])));
            let saved =
                Saved { is_delta: false, mappings: vec![mesh.mapping()], records: vec![record] };
            saved.encode(Kind::Scratch)
        })
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let original = LegacyMesh { geometry: &self.geometry, described: self.mesh.described() };
        let Saved { mappings, records, .. } = Saved::decode(bytes, Kind::Scratch, Some(original))?;
        let wear_map = records[0].values().map(|value| value.map_or(0, |[value]| value)).collect();
        let wear_map = carry_over(wear_map, &mappings[records[0].mapping as usize], &self.mesh)?;
        self.restore(Snapshot::staged(&self.wear_map.engine.gpu, &wear_map)?);
        Ok(())
    }

    fn backlog(&self) -> f32 {
        self.wear_map.engine.backlog()
    }
}

impl Scratch {
    /// Makes the cover of a piece, with the marks that are on it now. Its caps have no dirt; under a cover
    /// with no coats they stay whole. They take no strokes, and do not count for its progress.
    ///
    /// The piece is from a [`slice`](crate::mesh::Geometry::slice) of [`Scratch::geometry`], or of a pose of
    /// that. Its own mesh is [`Piece::geometry`], at rest, and it has [`Scratch::uvs`] under any mapping.
    ///
    /// The wear map is copied on the device. Either drop this cover, or prepare it once more, ahead of its
    /// pieces in the frame's list. Until then they are whole, and their own changes wait.
    ///
    /// # Errors
    /// If the piece is one of another mesh, or memory runs out.
    pub fn piece(&mut self, piece: &Piece) -> Result<Self> {
        let engine = &mut self.wear_map.engine;
        let mesh = Arc::new(self.mesh.of_piece(&engine.gpu, piece)?);
        let mut scratch = Self::with_mesh(&engine.gpu, &piece.geometry, mesh, self.desc.clone())?;
        let (tiles, size) = (engine.tiles.max_amounts.len(), self.mesh.side.pow(2));
        let from = scratch.wear_map.engine.await_copy(engine.start_copy(0..tiles, size.into())?);
        scratch.restore(from);
        Ok(scratch)
    }

    fn end_strokes(&mut self) {
        self.strokes.iter_mut().for_each(Stroke::end);
        self.uncommitted.clear();
        self.wear_map.release_all();
    }

    fn restore(&mut self, from: Snapshot) {
        self.end_strokes();
        if self.wear_map.restore(from) {
            self.results().replace(false);
        }
    }
}

/// A saved wear map with its marks moved to where they lie for this mesh.
fn carry_over(wear_map: Vec<u8>, saved: &Mapping, mesh: &MappedMesh) -> Result<Vec<u8>> {
    /// Two projectors are the same if their matrices differ by less than this, which is rounding.
    const SAME: f32 = 1e-3;
    let own = mesh.mapping();
    if (own.checksum(), own.count()) == (saved.checksum(), wear_map.len()) {
        return Ok(wear_map);
    }
    let transfer = Transfer::new(saved, &own.geometry)?;
    let filter = |taps: Taps| {
        taps.iter().map(|&(index, weight)| f32::from(wear_map[index]) * weight).sum::<f32>().round()
            as u8
    };
    let texels = (0..own.side).flat_map(|y| (0..own.side).map(move |x| UVec2::new(x, y)));
    let through_surface = |uvs: &[Vec2], takes_marks: &dyn Fn(u32) -> bool| {
        let map = TexelMap::new(&own.geometry, uvs, own.side, |triangle| mesh.is_covered(triangle));
        let point = |texel| map.point(texel).filter(|&(triangle, _)| takes_marks(triangle));
        let value = |(triangle, point)| filter(transfer.taps(triangle, point));
        Ok(texels.clone().map(|texel| point(texel).map_or(0, value)).collect())
    };
    let is_replaced =
        |old: &Mat4| mesh.replaced_projector().is_some_and(|it| it.abs_diff_eq(*old, SAME));
    match (&saved.places, &own.places) {
        (Places::Uvs(_), Places::Uvs(uvs)) => through_surface(uvs, &|_| true),
        (Places::Projector(old), Places::Uvs(uvs)) if is_replaced(old) => {
            through_surface(uvs, &|triangle| mesh.reaches(triangle))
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
