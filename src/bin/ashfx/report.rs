//! The report of `ashfx render`.

use std::collections::{BTreeMap, BTreeSet};

use ashfx::ink::TEAMS;
use ashfx::scene::{Actor, Stage};
use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    device: String,
    objects: BTreeMap<String, Object>,
    warnings: BTreeSet<String>,
}

#[derive(Serialize)]
struct Object {
    triangles: usize,
    closed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    ink: Option<Ink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scratch: Option<Scratch>,
}

#[derive(Serialize)]
struct Ink {
    coverage: [f32; TEAMS],
}

#[derive(Serialize)]
struct Scratch {
    progress: f32,
    complete: bool,
}

impl Report {
    /// As of the stage's newest finished frame.
    pub fn new(device: &str, stage: &Stage) -> Self {
        let labels = stage.scene().object.iter().enumerate().map(|(index, keys)| keys.label(index));
        let objects = labels.zip(stage.actors().iter().map(Object::new)).collect();
        Self { device: device.into(), objects, warnings: stage.warnings() }
    }
}

impl Object {
    fn new(actor: &Actor) -> Self {
        let (geometry, object) = (actor.model().geometry.original(), actor.object());
        Self {
            triangles: geometry.triangles().len(),
            closed: geometry.is_closed(),
            ink: object.ink.map(|ink| Ink { coverage: ink.coverage() }),
            scratch: (object.scratch)
                .map(|cover| Scratch { progress: cover.progress(), complete: cover.is_complete() }),
        }
    }
}
