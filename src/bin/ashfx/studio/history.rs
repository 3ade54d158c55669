//! Undo and redo, of a scene's keys and of its paint.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use ashfx::canvas::{Canvas, Saving};
use ashfx::scene::schema::Object;
use ashfx::scene::{Scene, Stage};
use ashfx::scratch::Scratch;

const MAX_ENTRIES: usize = 100;
/// The oldest entries are forgotten while all of them hold more paint than this.
const MAX_BYTES: u64 = 512 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Ink,
    Scratch,
}

impl Layer {
    pub const ALL: [Self; 2] = [Self::Ink, Self::Scratch];

    pub fn is_on(self, keys: &Object) -> bool {
        match self {
            Self::Ink => keys.ink.is_some(),
            Self::Scratch => keys.scratch.is_some(),
        }
    }

    /// The file of saved paint that an object's keys name.
    pub fn saved(self, keys: &Object) -> Option<&Path> {
        match self {
            Self::Ink => keys.ink.as_ref()?.saved.as_deref(),
            Self::Scratch => keys.scratch.as_ref()?.saved.as_deref(),
        }
    }

    /// Makes an object bare, or its cover whole.
    pub fn reset(self, stage: &mut Stage, object: usize) {
        match self {
            Self::Ink => stage.reset_ink(object),
            Self::Scratch => cover(stage, object).into_iter().for_each(Canvas::reset),
        }
    }
}

fn cover(stage: &mut Stage, object: usize) -> Option<&mut Scratch> {
    stage.stage_objects_mut().get_mut(object)?.scratch_mut()
}

/// An object's ink or scratches at one time. It is saved state rather than a checkpoint, since
/// it has to outlive the ink or cover that an edit makes afresh.
#[derive(Clone)]
pub struct Paint {
    pub object: usize,
    pub layer: Layer,
    saving: Arc<Saving>,
    bytes: Arc<OnceLock<Vec<u8>>>,
}

impl Paint {
    /// The same paint, for an object that has another index now.
    pub fn moved_to(&self, object: usize) -> Arc<Self> {
        Arc::new(Self { object, ..self.clone() })
    }

    /// The saved state, once a frame has brought it back. The first call is the slow one.
    pub fn bytes(&self) -> Result<&[u8]> {
        if let Some(bytes) = self.bytes.get() {
            return Ok(bytes);
        }
        let bytes = self.saving.bytes()?.context("the paint has not come back from the device")?;
        Ok(self.bytes.get_or_init(|| bytes))
    }

    /// Whether its object now has an ink or cover that no frame has prepared yet.
    pub fn is_renewed(&self, stage: &Stage) -> bool {
        stage.object(self.object).is_some_and(|object| match self.layer {
            Layer::Ink => {
                object.ink.is_some_and(|ink| !ink.is_ready())
                    || object.member.is_some_and(|member| !member.is_ready())
            }
            Layer::Scratch => object.scratch.is_some_and(|scratch| !scratch.is_ready()),
        })
    }

    /// Puts it back on its object.
    pub fn restore(&self, stage: &mut Stage) -> Result<()> {
        let (object, bytes) = (self.object, self.bytes()?);
        let loaded = match self.layer {
            Layer::Ink => stage.load_ink(object, bytes),
            Layer::Scratch => cover(stage, object).map_or(Ok(()), |cover| cover.load(bytes)),
        };
        Ok(loaded?)
    }
}

/// What there was before a change: the whole scene, and the paint that the change could touch.
pub struct Entry {
    pub scene: Scene,
    pub paint: Vec<Arc<Paint>>,
}

impl Entry {
    pub fn new(stage: &Stage) -> Self {
        Self { scene: stage.scene().clone(), paint: Vec::new() }
    }

    /// Keeps an object's paint, unless it has none or that is kept already.
    pub fn keep(&mut self, stage: &mut Stage, object: usize, layer: Layer) -> Result<()> {
        let is_kept = self.paint.iter().any(|paint| (paint.object, paint.layer) == (object, layer));
        let saving = match layer {
            _ if is_kept => None,
            Layer::Ink => stage.save_ink(object)?,
            Layer::Scratch => cover(stage, object).map(Canvas::save).transpose()?,
        };
        let Some(saving) = saving else { return Ok(()) };
        self.paint.push(Arc::new(Paint {
            object,
            layer,
            saving: saving.into(),
            bytes: Arc::default(),
        }));
        Ok(())
    }

    /// Keeps all the paint that could be lost if the stage became `scene`, or with none, all of it.
    pub fn keep_for(&mut self, stage: &mut Stage, scene: Option<&Scene>) -> Result<()> {
        let keeps_level = scene.is_some_and(|scene| stage.keeps_level(scene));
        for object in 0..stage.stage_objects().len() {
            let now = stage.scene();
            // With a new level, objects are sliced anew, and all their paint is made afresh.
            let stays = scene.is_some_and(|new| {
                new.object.get(object) == now.object.get(object) && new.spray == now.spray
            }) && (keeps_level || now.object[object].slice.is_none());
            if !stays || !keeps_level && now.object[object].level_ink().is_some() {
                self.keep(stage, object, Layer::Ink)?;
            }
            if !stays {
                self.keep(stage, object, Layer::Scratch)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Default)]
pub struct History {
    /// The undo stack and the redo stack, with the nearest entry last.
    stacks: [VecDeque<Entry>; 2],
    /// The entry of the gesture that is under way, and whether that has changed anything.
    open: Option<(Entry, bool)>,
}

impl History {
    /// The entry that undoes the present gesture.
    pub fn entry(&mut self, stage: &Stage) -> &mut Entry {
        &mut self.open.get_or_insert_with(|| (Entry::new(stage), false)).0
    }

    /// Notes that the present gesture has changed something.
    pub fn confirm(&mut self) {
        if let Some((_, has_changed)) = &mut self.open {
            *has_changed = true;
        }
    }

    /// Ends the present gesture.
    pub fn close(&mut self) {
        let Some((entry, true)) = self.open.take() else { return };
        let [undo, redo] = &mut self.stacks;
        redo.clear();
        undo.push_back(entry);
        let bytes = |entries: &VecDeque<Entry>| {
            entries
                .iter()
                .flat_map(|entry| &entry.paint)
                .map(|paint| paint.saving.size())
                .sum::<u64>()
        };
        while undo.len() > MAX_ENTRIES || (undo.len() > 1 && bytes(undo) > MAX_BYTES) {
            undo.pop_front();
        }
    }

    /// The entry that a direction leads to.
    pub fn next(&self, direction: Direction) -> Option<&Entry> {
        self.stacks[direction as usize].back()
    }

    /// Pops the next entry in `direction`, which has been applied. `way_back` is the entry that reverses that.
    pub fn undo_or_redo(&mut self, direction: Direction, way_back: Entry) {
        self.stacks[direction as usize].pop_back();
        self.stacks[1 - direction as usize].push_back(way_back);
    }
}
