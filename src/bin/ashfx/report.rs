//! The report of `ashfx render`.

use std::collections::{BTreeMap, BTreeSet};

use ashfx::ink::{Score, TEAMS};
use ashfx::mesh::Geometry;
use ashfx::scene::{Stage, StageObject};
use glam::Mat4;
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pieces: Vec<Piece>,
}

/// In the world.
#[derive(Serialize)]
struct Piece {
    volume: f64,
    centroid: [f64; 3],
    closed: bool,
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
    pub fn new(device: &str, stage: &Stage) -> ashfx::Result<Self> {
        let labels = stage.scene().object.iter().enumerate().map(|(index, keys)| keys.label(index));
        let object = |(index, (label, stage_object))| {
            let pieces = stage.pieces(index)?.into_iter().map(Piece::new).collect();
            Ok((label, Object::new(stage_object, stage.ink_score(index), pieces)))
        };
        let objects = labels
            .zip(stage.stage_objects())
            .enumerate()
            .map(object)
            .collect::<ashfx::Result<_>>()?;
        let ink = stage
            .level()
            .map(|level| level.score())
            .map(|Score { surface, area, .. }| Level { surface, area });
        Ok(Self { device: device.into(), ink, objects, warnings: stage.warnings() })
    }
}

impl Object {
    fn new(stage_object: &StageObject, score: Option<Score>, pieces: Vec<Piece>) -> Self {
        let (geometry, object) = (stage_object.model().geometry.original(), stage_object.object());
        Self {
            triangles: geometry.triangles().len(),
            closed: geometry.is_closed(),
            pieces,
            ink: score.map(|score| Ink { coverage: score.coverage() }),
            scratch: (object.scratch).map(|cover| Scratch {
                progress: cover.progress(),
                complete: cover.is_complete(),
                coats: (0..cover.coats()).map(|coat| cover.coat_progress(coat)).collect(),
            }),
        }
    }
}

impl Piece {
    fn new((geometry, world_from_piece): (Geometry, Mat4)) -> Self {
        let (mass, place) = (geometry.solid().mass_properties(), world_from_piece.as_dmat4());
        Self {
            volume: mass.volume * place.determinant().abs(),
            centroid: place.transform_point3(mass.center).into(),
            closed: geometry.is_closed(),
        }
    }
}
