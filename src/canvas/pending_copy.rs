//! Paint on its way from one canvas to another, without leaving the device.

use std::sync::{Arc, Mutex};

use super::{Engine, Painter, Snapshot};
use crate::Result;
use crate::gpu::{Frame, Schedule, lock};

/// Where a canvas that is dropped leaves its engine, if others still wait for its paint.
pub(super) type Orphan<P> = Mutex<Option<Engine<P>>>;

/// A copy of another canvas's tiles, which that canvas has queued but may not have recorded yet.
#[derive(Debug)]
pub(crate) struct PendingCopy<P: Painter> {
    pub snapshot: Snapshot,
    pub(super) original: Arc<Orphan<P>>,
}

impl<P: Painter> PendingCopy<P> {
    /// If the original has been dropped, schedules the changes that it left, which end in the snapshot.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub(super) unsafe fn schedule(&self, frame: &Frame, schedule: &mut Schedule) -> Result<()> {
        // SAFETY: the caller's promise.
        lock(&self.original)
            .iter_mut()
            .try_for_each(|it| unsafe { it.schedule(frame, schedule) }.map(drop))
    }

    /// The backlog of an original that has been dropped.
    pub(super) fn backlog(&self) -> f32 {
        lock(&self.original).as_ref().map_or(0.0, Engine::backlog)
    }
}
