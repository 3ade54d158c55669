//! Time, checkpoints and saving.

use super::layout::Layout;
use super::{Scratch, Stroke};
use crate::Result;
use crate::canvas::{Canvas, Checkpoint, Kind, Saving, Snapshot, Subject};
use crate::error::check_amount;

impl Canvas for Scratch {
    fn advance(&mut self, seconds: f32) -> Result<()> {
        check_amount("the time that passes", seconds)?;
        self.queue.check_room()?;
        match self.reveal.filter(|_| self.is_complete()) {
            Some(duration) => {
                let share = if duration > 0.0 { seconds / duration } else { 1.0 };
                self.queue.raise(self.revealing.take(share));
            }
            None => self.queue.lower(self.regrowing.take(seconds * self.regrowth)),
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.end_strokes();
        self.queue.lower(u8::MAX);
        self.results().replace(true);
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        let (checkpoint, snapshot) =
            self.history.on_device(&self.gpu, self.layout.side.pow(2).into(), self.queue.tick())?;
        self.queue.store(snapshot);
        Ok(checkpoint)
    }

    fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.restore(self.history.snapshot(checkpoint)?);
        Ok(())
    }

    fn save(&mut self) -> Result<Saving> {
        let (saving, snapshot) = Saving::from_device(&self.gpu, self.subject())?;
        self.queue.store(snapshot);
        Ok(saving)
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        self.restore(Snapshot::staged(&self.gpu, &self.subject().decode(bytes)?)?);
        Ok(())
    }
}

impl Scratch {
    fn end_strokes(&mut self) {
        self.strokes.iter_mut().for_each(Stroke::end);
        self.queue.release_all();
    }

    fn restore(&mut self, from: Snapshot) {
        self.end_strokes();
        if self.queue.restore(from) {
            self.results().replace(false);
        }
    }

    fn subject(&self) -> Subject {
        let Layout { geometry, side, .. } = &*self.layout;
        let (mesh, mapping) =
            (Subject::of_corners(geometry, geometry.positions()), self.layout.checksum());
        Subject {
            kind: Kind::Scratch,
            size: *side,
            mesh,
            mapping,
            payload_bytes: side.pow(2) as usize,
        }
    }
}
