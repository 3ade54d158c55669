//! Slices an object of a stage, with its look and its paint.

use glam::Mat4;

use super::posed_model::PosedModel;
use super::uploads::Uploads;
use super::{Stage, caps, within, within_object};
use crate::Result;
use crate::cut::Cut;
use crate::mesh::Geometry;
use crate::scene::schema;
use crate::surface::{Material, Part, Side};

impl Stage {
    /// The pieces that an object has been sliced into so far: each one's closed mesh in its current pose, and
    /// its place in the world. An object that is whole has none.
    ///
    /// # Errors
    /// If its pose takes a vertex out of range.
    pub fn pieces(&self, object: usize) -> Result<Vec<(Geometry, Mat4)>> {
        let both = self.objects.get(object).zip(self.scene.object.get(object));
        both.map_or(Ok(Vec::new()), |(stage_object, keys)| {
            stage_object.posed.posed_pieces(keys, self.time)
        })
    }

    /// Slices an object by the plane with this index in their order and by the rest that share its time, unless
    /// that has been done. After an error the object is as it was.
    pub(super) fn slice(&mut self, object: usize, index: usize) -> Result<()> {
        let (stage_object, keys) = (&mut self.objects[object], &self.scene.object[object]);
        if stage_object.posed.plane_count() != index {
            return Ok(());
        }
        let sliced =
            stage_object.slice((object, keys), usize::MAX, self.level.as_mut(), &mut self.uploads);
        sliced
            .and_then(|()| stage_object.update_single_sided(object, self.level.as_mut()))
            .and_then(|()| stage_object.move_to(keys, self.time))
            .map_err(within_object(keys, object))
    }
}

/// Gives the material and the cut of a whole object the parts of its pieces, if it has any.
pub(super) fn fit_to_pieces(
    (material, cut): (&mut Material, Option<&mut Cut>),
    keys: &schema::Object,
    posed: &PosedModel,
    uploads: &mut Uploads,
) -> Result<()> {
    let (Some(pieces), Some(slice)) = (&posed.pieces, &keys.slice) else { return Ok(()) };
    let (model, bounds) = (&posed.model, posed.model.geometry.bounds());
    let cap = caps::make_cut(&slice.as_cut(), keys, model, uploads).map_err(within("slice"))?.cap;
    let cap = cap.unwrap_or_default();
    let scale = keys.total_scale(bounds).abs().element_product().cbrt();
    let side = |is_cap: bool, part: usize| {
        if is_cap {
            let color = cap.part_colors.get(part).map_or(cap.color, |&own| own * cap.color);
            return Side { color, ..Side::of_cap(&cap, scale) };
        }
        let own = material.parts.get(part).map_or(&material.front, |part| &part.front).clone();
        // Pieces always have UVs, for the sake of their caps.
        Side { texture: own.texture.clone().filter(|_| model.geometry.uvs().is_some()), ..own }
    };
    let parts = pieces
        .runs
        .iter()
        .map(|(run, face)| Part { triangles: run.clone(), front: side(face.is_cap, face.part) });
    (material.parts, material.crystal_bounds) = (parts.collect(), Some(bounds));
    if let Some(cap) =
        cut.and_then(|cut| cut.cap.as_mut()).filter(|cap| !cap.part_colors.is_empty())
    {
        cap.part_colors = pieces.runs.iter().map(|(_, face)| cap.part_colors[face.part]).collect();
    }
    Ok(())
}
