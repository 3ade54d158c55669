//! What a drag in the scene does, and the spray can and the brush that it does it with.

use anyhow::Result;
use ashfx::ink::{Splat, TEAMS};
use ashfx::mask::Subject;
use ashfx::scene::schema::Color;
use ashfx::scene::{Scene, Stage};
use ashfx::scratch::{Brush, Touch};
use egui::{Pos2, Vec2};
use glam::Vec3;

use super::camera::ScreenView;
use super::document::Document;
use super::history::Layer;

/// The colors of teams that a scene does not name.
const SPARE_COLORS: [[u8; 3]; 5] =
    [[255, 46, 136], [24, 214, 255], [130, 235, 20], [255, 170, 20], [130, 70, 255]];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    /// Whatever suits the thing under the pointer.
    Auto,
    Orbit,
    Spray,
    Erase,
    Rub,
    Restore,
    Slice,
}

pub struct Tools {
    pub tool: Tool,
    pub team: usize,
    /// The radius of a splat or a stroke as it shows, in points.
    pub radius: f32,
    /// The fraction of a stroke's radius over which it fades out.
    pub softness: f32,
    /// Counts splats, to make each a little different.
    thrown: u32,
}

/// An object's own surface under a pointer.
pub struct SurfaceHit {
    pub object: usize,
    pub point: Vec3,
    pub takes_ink: bool,
    pub is_cover: bool,
}

impl SurfaceHit {
    pub fn under(stage: &Stage, view: &ScreenView, pointer: Pos2) -> Option<Self> {
        let picked = stage.pick(view.ray(pointer)?).ok()??;
        let (Subject::Item(object) | Subject::Cap(object)) = picked.subject else { return None };
        let (drawn, is_surface) = (stage.object(object)?, picked.hit.is_some());
        Some(Self {
            object,
            point: picked.point,
            takes_ink: is_surface && (drawn.ink.is_some() || drawn.member.is_some()),
            is_cover: is_surface && drawn.scratch.is_some(),
        })
    }
}

impl Default for Tools {
    fn default() -> Self {
        Self { tool: Tool::Auto, team: 0, radius: 26.0, softness: 0.0, thrown: 0 }
    }
}

impl Tools {
    pub const RADII: std::ops::RangeInclusive<f32> = 4.0..=160.0;

    /// The tool that a press on `hit` takes up.
    pub fn for_hit(&self, hit: Option<&SurfaceHit>) -> Tool {
        match (self.tool, hit) {
            (Tool::Auto, Some(SurfaceHit { is_cover: true, .. })) => Tool::Rub,
            (Tool::Auto, Some(SurfaceHit { takes_ink: true, .. })) => Tool::Spray,
            (Tool::Auto, _) => Tool::Orbit,
            (tool, _) => tool,
        }
    }

    /// Throws one splat at what shows under a pointer, and at its neighbors.
    pub fn splat(
        &mut self,
        document: &mut Document,
        view: &ScreenView,
        pointer: Pos2,
        erase: bool,
    ) -> Result<()> {
        let (Some(stage), Some(ray)) = (document.stage(), view.ray(pointer)) else {
            return Ok(());
        };
        let Some(hit) = SurfaceHit::under(stage, view, pointer) else { return Ok(()) };
        // Steps of the golden ratio never repeat, and never bunch.
        self.thrown = self.thrown.wrapping_add(0x9e37_79b9);
        let size = if erase { 1.0 } else { 0.8 + 0.4 * self.thrown as f32 / u32::MAX as f32 };
        let radius = size * self.radius * view.unit_at(hit.point);
        let splat = Splat {
            center: hit.point,
            inner: radius * if erase { 0.9 } else { 0.5 },
            outer: radius * if erase { 1.2 } else { 1.9 },
            color: team_colors(&document.draft)[self.team].linear(),
            team: self.team as u8,
            direction: Some(ray.direction),
            erase,
            ..Splat::default()
        };
        let objects = &stage.scene().object;
        let is_reached = |&object: &usize| {
            let bounds = stage.stage_objects()[object].bounds();
            let distance = hit.point.clamp(bounds.min, bounds.max).distance(hit.point);
            objects[object].ink.is_some() && distance <= splat.outer
        };
        // The content of another panel is another world, which the level's own splat would reach too.
        let (mut reached, elsewhere): (Vec<_>, Vec<_>) = (0..objects.len())
            .filter(is_reached)
            .partition(|&object| objects[object].panel == objects[hit.object].panel);
        let is_member =
            |object: &mut usize| elsewhere.is_empty() && objects[*object].level_ink().is_some();
        let members: Vec<_> = reached.extract_if(.., is_member).collect();
        for (index, &object) in members.iter().enumerate() {
            let stage = document.paint(object, Layer::Ink)?.filter(|_| index + 1 == members.len());
            stage.map_or(Ok(()), |stage| stage.splat_level(&splat))?;
        }
        for object in reached {
            document
                .paint(object, Layer::Ink)?
                .map_or(Ok(()), |stage| stage.splat_object(object, &splat))?;
        }
        Ok(())
    }

    /// Takes a touch's line on to the cover under a pointer. `last` is the cover that it was on.
    pub fn rub(
        &self,
        document: &mut Document,
        view: &ScreenView,
        (touch, pointer): (Touch, Pos2),
        last: &mut Option<usize>,
        restores: bool,
    ) -> Result<()> {
        let Some(stage) = document.stage_mut() else { return Ok(()) };
        let hit = SurfaceHit::under(stage, view, pointer).filter(|hit| hit.is_cover);
        let object = hit.as_ref().map(|hit| hit.object);
        if let Some(left) = std::mem::replace(last, object).filter(|&last| Some(last) != object)
            && let Some(cover) = stage
                .stage_objects_mut()
                .get_mut(left)
                .and_then(|stage_object| stage_object.scratch_mut())
        {
            cover.leave(touch.pointer);
        }
        let Some(SurfaceHit { object, point, .. }) = hit else { return Ok(()) };
        let Some(stage) = document.paint(object, Layer::Scratch)? else { return Ok(()) };
        let radius = self.radius * view.unit_at(point);
        let brush = Brush { radius, softness: self.softness, restores, ..Brush::default() };
        let stage_object = &mut stage.stage_objects_mut()[object];
        let world_from_object = stage_object.object().world_from_object;
        let rubbed = stage_object
            .scratch_mut()
            .map(|cover| cover.rub(world_from_object, Touch { point, ..touch }, &brush));
        Ok(rubbed.unwrap_or(Ok(()))?)
    }
}

/// Each team's color: the scene's `team_colors`, or that of its first spray or splat, or a spare one.
pub fn team_colors(scene: &Scene) -> [Color; TEAMS] {
    let inks = scene.object.iter().filter_map(|object| object.ink.as_ref());
    let splats = scene
        .ink
        .splats
        .iter()
        .chain(inks.flat_map(|ink| &ink.splats))
        .filter(|splat| !splat.erase);
    let sprays = scene.spray.iter().map(|spray| (spray.team, spray.color));
    let listed = (0..=u8::MAX).zip(scene.team_colors.iter().copied());
    let given = listed.chain(sprays).chain(splats.map(|splat| (splat.team, splat.color)));
    let given: [_; TEAMS] = std::array::from_fn(|team| {
        given.clone().find(|&(of, _)| usize::from(of) == team).map(|(_, color)| color)
    });
    let is_distinct = |spare: &Color| {
        given.iter().flatten().all(|color| color.linear().distance(spare.linear()) > 0.55)
    };
    let mut spares = SPARE_COLORS.map(Color).into_iter().filter(is_distinct);
    given.map(|color| color.or_else(|| spares.next()).unwrap_or(Color::WHITE))
}

/// The points after `from`, toward `to` and not past it, that are `step` apart.
pub fn steps(from: Pos2, to: Pos2, step: f32) -> impl Iterator<Item = Pos2> {
    let way: Vec2 = (to - from).normalized();
    (1..=(from.distance(to) / step) as u32).map(move |count| from + way * step * count as f32)
}
