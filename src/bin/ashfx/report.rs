//! The report of `ashfx render`.

use std::collections::{BTreeMap, BTreeSet};

use ashfx::ink::{Score, TEAMS};
use ashfx::scene::{Actor, Stage};
use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    device: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    ink: Option<Level>,
    objects: BTreeMap<String, Object>,
    warnings: BTreeSet<String>,
}

#[derive(Serialize)]
struct Level {
    surface: f64,
    area: [f64; TEAMS],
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coats: Vec<f32>,
}

impl Report {
    /// As of the stage's newest finished frame.
    pub fn new(device: &str, stage: &Stage) -> Self {
        let labels = stage.scene().object.iter().enumerate().map(|(index, keys)| keys.label(index));
        let object = |(index, actor)| Object::new(actor, stage.ink_score(index));
        let objects = labels.zip(stage.actors().iter().enumerate().map(object)).collect();
        let ink = stage
            .level()
            .map(|level| level.score())
            .map(|Score { surface, area }| Level { surface, area });
        Self { device: device.into(), ink, objects, warnings: stage.warnings() }
    }
}

impl Object {
    fn new(actor: &Actor, score: Option<Score>) -> Self {
        let (geometry, object) = (actor.model().geometry.original(), actor.object());
        Self {
            triangles: geometry.triangles().len(),
            closed: geometry.is_closed(),
            ink: score.map(|score| Ink { coverage: score.coverage() }),
            scratch: (object.scratch).map(|cover| Scratch {
                progress: cover.progress(),
                complete: cover.is_complete(),
                coats: (0..cover.coats()).map(|coat| cover.coat_progress(coat)).collect(),
            }),
        }
    }
}
