//! The drag that slices.

use ashfx::scene::Stage;
use ashfx::scene::schema::{Slice, SlicePlane};
use egui::Pos2;

use super::camera::ScreenView;
use super::document::Document;
use super::tools::{SurfaceHit, steps};

/// A line is searched for objects at steps of this many points, and a shorter one slices nothing.
const STEP: f32 = 4.0;
/// How far the pieces of a first slice move from its plane, as a fraction of the object's longest side.
const APART: f32 = 0.05;
/// The seconds that they take.
const DRIFT: f32 = 0.6;

/// Slices the objects that a line on the screen crosses, by the plane through that line and the eye.
pub fn slice(document: &mut Document, view: &ScreenView, line: [Pos2; 2]) {
    let Some(stage) = document.stage().filter(|stage| *stage.scene() == document.draft) else {
        return;
    };
    let (Some(first), Some(last)) = (view.ray(line[0]), view.ray(line[1])) else { return };
    let time = stage.time();
    let crossed: Vec<_> = (crossed(stage, view, line).into_iter())
        .map(|hit| (stage.stage_objects()[hit.object].bounds().size().max_element(), hit))
        .collect();
    for (size, SurfaceHit { object, point, .. }) in crossed {
        let depth = first.origin.distance(point);
        let Some(normal) =
            (last.at(depth) - first.at(depth)).cross(first.direction).try_normalize()
        else {
            continue;
        };
        let new = || Slice { apart: APART * size, drift: DRIFT, ..Slice::default() };
        let slice = document.draft.object[object].slice.get_or_insert_with(new);
        slice.planes.push(SlicePlane {
            point: point.into(),
            normal: normal.into(),
            time: Some(time),
        });
        // While the clock stands still, pieces that drift would never show that they are apart.
        if !document.is_running {
            slice.drift = 0.0;
        }
        document.selected = object;
    }
}

/// A hit on each object that the line passes right across, which a floor or a backdrop is not. With
/// none, it is the solid that the middle of the line is on.
fn crossed(stage: &Stage, view: &ScreenView, [from, to]: [Pos2; 2]) -> Vec<SurfaceHit> {
    let under = |at| SurfaceHit::under(stage, view, at);
    let mut seen: Vec<usize> =
        [from, to].into_iter().filter_map(under).map(|it| it.object).collect();
    let mut hits = Vec::new();
    for hit in steps(from, to, STEP).filter_map(under) {
        if !seen.contains(&hit.object) {
            seen.push(hit.object);
            hits.push(hit);
        }
    }
    if hits.is_empty() && from.distance(to) > STEP {
        let is_solid = |hit: &SurfaceHit| {
            !stage.stage_objects()[hit.object].model().geometry.solid().is_empty()
        };
        hits.extend(under(from.lerp(to, 0.5)).filter(is_solid));
    }
    hits
}
