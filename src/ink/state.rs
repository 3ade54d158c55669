//! Time, checkpoints and saving.

use super::atlas::AtlasInk;
use super::{Ink, Storage, vertex};
use crate::Result;
use crate::canvas::{Canvas, Checkpoint, Kind, Payload, Saving, Snapshot, Subject};
use crate::error::check_amount;

impl Canvas for Ink {
    fn advance(&mut self, seconds: f32) -> Result<()> {
        check_amount("the time that passes", seconds)?;
        self.atlas().map_or(Ok(()), AtlasInk::check_room)?;
        let steps = self.fading.take(seconds * self.style.fade);
        self.fade(steps);
        Ok(())
    }

    fn reset(&mut self) {
        self.fade(u8::MAX);
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        match &mut self.storage {
            Storage::Atlas(ink) => {
                let (checkpoint, snapshot) = self.history.on_device(
                    &self.gpu,
                    ink.sheet.snapshot_bytes(),
                    ink.journal.tick(),
                )?;
                ink.store(snapshot);
                Ok(checkpoint)
            }
            Storage::Vertex(ink) => Ok(self.history.in_memory(|payload| ink.store(payload))),
        }
    }

    fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        match &mut self.storage {
            Storage::Atlas(ink) => ink.restore(&self.params, self.history.snapshot(checkpoint)?),
            Storage::Vertex(ink) => ink.restore(self.history.payload(checkpoint)?),
        }
        Ok(())
    }

    fn save(&mut self) -> Result<Saving> {
        let subject = self.subject();
        match &mut self.storage {
            Storage::Atlas(ink) => {
                let (saving, snapshot) = Saving::from_device(&self.gpu, subject)?;
                ink.store(snapshot);
                Ok(saving)
            }
            Storage::Vertex(ink) => {
                let mut payload = Payload::default();
                ink.store(&mut payload);
                Ok(Saving::from_memory(&self.gpu, subject, payload))
            }
        }
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let payload = self.subject().decode(bytes)?;
        match &mut self.storage {
            Storage::Atlas(ink) => {
                ink.restore(&self.params, Snapshot::staged(&self.gpu, &payload)?)
            }
            Storage::Vertex(ink) => ink.restore(&Payload { bytes: payload, moment: 0 }),
        }
        Ok(())
    }
}

impl Ink {
    fn fade(&mut self, steps: u8) {
        match &mut self.storage {
            _ if steps == 0 => {}
            Storage::Atlas(ink) => ink.fade(&self.params, steps),
            Storage::Vertex(ink) => ink.fade(steps),
        }
    }

    fn subject(&self) -> Subject {
        let geometry = self.geometry();
        let mesh = Subject::of_corners(geometry, geometry.positions());
        if let Some(AtlasInk { layout, sheet, .. }) = self.atlas() {
            let mapping = Subject::of_corners(geometry, layout.mapping.uvs());
            let payload_bytes = sheet.snapshot_bytes() as usize;
            return Subject {
                kind: Kind::AtlasInk,
                size: layout.side,
                mesh,
                mapping,
                payload_bytes,
            };
        }
        let (count, mapping) = (
            geometry.positions().len(),
            crc32fast::hash(bytemuck::cast_slice(geometry.triangles())),
        );
        Subject {
            kind: Kind::VertexInk,
            size: count as u32,
            mesh,
            mapping,
            payload_bytes: vertex::SAVED_BYTES * count,
        }
    }
}
