//! Which paint outlasts a change to its scene.

use std::sync::Arc;

use ashfx::scene::Scene;
use ashfx::scene::schema::{Object, Storage};

use crate::studio::history::{Layer, Paint};

/// The paint of inks and covers that are switched off, for when they are switched on again.
#[derive(Default)]
pub struct Shelf(Vec<(Object, Arc<Paint>)>);

impl Shelf {
    /// The paint to put on whatever a change from `old` to `new` makes afresh. `present` is what the
    /// change could touch. Any of it whose layer is switched off goes on the shelf.
    pub fn carry(&mut self, old: &Scene, new: &Scene, present: &[Arc<Paint>]) -> Vec<Arc<Paint>> {
        let is_on = |scene: &Scene, paint: &Paint| {
            scene.object.get(paint.object).is_some_and(|keys| paint.layer.is_on(keys))
        };
        let present = present.iter().filter(|paint| is_on(old, paint));
        let present = present.map(|paint| (&old.object[paint.object], paint));
        for (keys, paint) in present.clone().filter(|(_, paint)| !is_on(new, paint)) {
            self.0.retain(|(_, other)| (other.object, other.layer) != (paint.object, paint.layer));
            self.0.push((keys.clone(), paint.clone()));
        }
        let shelved = self.0.iter().map(|(keys, paint)| (keys, paint));
        let returning = shelved.filter(|(_, paint)| !is_on(old, paint));
        let belongs = |&(keys, paint): &(&Object, &Arc<Paint>)| {
            new.object.get(paint.object).is_some_and(|new| has_same_marks(keys, new, paint.layer))
        };
        present.chain(returning).filter(belongs).map(|(_, paint)| paint.clone()).collect()
    }
}

/// Whether all the paint of a scene is sure to outlast a change to `new`.
pub fn keeps_all_paint(old: &Scene, new: &Scene) -> bool {
    let is_kept = |(index, old): (usize, &Object)| {
        Layer::ALL.into_iter().filter(|layer| layer.is_on(old)).all(|layer| {
            let new = new.object.get(index);
            new.is_some_and(|new| {
                has_same_marks(old, new, layer) && has_same_layout(old, new, layer)
            })
        })
    };
    (&old.spray, &old.ink.splats) == (&new.spray, &new.ink.splats)
        && old.object.iter().enumerate().all(is_kept)
}

/// Whether two objects are the same one, with the same splats or the same strokes.
fn has_same_marks(old: &Object, new: &Object, layer: Layer) -> bool {
    let both = [old, new];
    let [splats, new_splats] = both.map(|keys| keys.ink.as_ref().map(|ink| &ink.splats));
    let [strokes, new_strokes] = both.map(|keys| keys.scratch.as_ref().map(|cover| &cover.strokes));
    (&old.name, &old.mesh) == (&new.name, &new.mesh)
        && match layer {
            Layer::Ink => splats == new_splats,
            Layer::Scratch => strokes == new_strokes,
        }
}

/// Whether paint that was saved on one object is sure to fit another.
pub fn has_same_layout(old: &Object, new: &Object, layer: Layer) -> bool {
    let both = [old, new];
    let [mesh, new_mesh] = both.map(|keys| (&keys.mesh, keys.detail, &keys.text, keys.scale));
    let [ink, new_ink] = both.map(|keys| {
        // A cover's atlas splits the vertices that ink may be kept on.
        let mapping = keys.scratch.as_ref().map(|cover| cover.mapping);
        let ink = keys.ink.as_ref()?;
        Some((ink.storage, ink.resolution, mapping.filter(|_| ink.storage == Storage::Vertex)))
    });
    let [cover, new_cover] = both.map(|keys| {
        let (cover, place) =
            (keys.scratch.as_ref()?, (keys.position, keys.rotation, keys.fit, keys.anchor));
        Some((cover.mapping, cover.resolution, cover.projector.map(|projector| (projector, place))))
    });
    mesh == new_mesh
        && match layer {
            Layer::Ink => ink == new_ink,
            Layer::Scratch => cover == new_cover,
        }
}
