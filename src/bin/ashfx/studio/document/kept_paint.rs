//! Which paint outlasts a change to its scene.

use std::sync::Arc;

use ashfx::scene::Scene;
use ashfx::scene::schema::{Object, Storage};

use crate::studio::history::{Layer, Paint};

/// The paint of inks and covers that are switched off, for when they are switched on again.
#[derive(Default)]
pub struct KeptPaint(Vec<KeptLayer>);

#[derive(Clone)]
struct KeptLayer {
    label: String,
    keys: Object,
    paint: Arc<Paint>,
}

impl KeptPaint {
    /// The paint to put on whatever a change from `old` to `new` makes afresh. `present` is what the
    /// change could touch. Any of it whose layer is switched off is kept here.
    pub fn paint_after_edit(
        &mut self,
        old: &Scene,
        new: &Scene,
        present: &[Arc<Paint>],
    ) -> Vec<Arc<Paint>> {
        let present = present.iter().filter_map(|paint| {
            let keys = old.object.get(paint.object).filter(|keys| paint.layer.is_on(keys))?;
            Some(KeptLayer {
                label: keys.label(paint.object),
                keys: keys.clone(),
                paint: paint.clone(),
            })
        });
        let present: Vec<_> = present.collect();
        for off in present.iter().filter(|it| it.place_in(new).is_none()) {
            self.0
                .retain(|other| (&other.label, other.paint.layer) != (&off.label, off.paint.layer));
            self.0.push(off.clone());
        }
        let returning = self.0.iter().filter(|it| it.place_in(old).is_none());
        let carried = |it: &KeptLayer| {
            let (index, keys) = it.place_in(new)?;
            has_same_marks(&it.keys, keys, it.paint.layer).then(|| it.paint.moved_to(index))
        };
        present.iter().chain(returning).filter_map(carried).collect()
    }
}

impl KeptLayer {
    /// Its object in a scene, if that has its layer switched on.
    fn place_in<'a>(&self, scene: &'a Scene) -> Option<(usize, &'a Object)> {
        find(scene, &self.label, self.paint.object).filter(|(_, keys)| self.paint.layer.is_on(keys))
    }
}

/// The object of this name, and its index, which is most likely the one given.
pub fn find<'a>(scene: &'a Scene, label: &str, likely: usize) -> Option<(usize, &'a Object)> {
    let indices = std::iter::once(likely).chain(0..scene.object.len());
    let mut objects = indices.filter_map(|index| Some((index, scene.object.get(index)?)));
    objects.find(|(index, object)| object.label(*index) == label)
}

/// Whether all the paint of a scene is sure to outlast a change to `new`.
pub fn keeps_all_paint(old: &Scene, new: &Scene) -> bool {
    let is_kept = |(index, old): (usize, &Object)| {
        Layer::ALL.into_iter().filter(|layer| layer.is_on(old)).all(|layer| {
            find(new, &old.label(index), index).is_some_and(|(_, new)| {
                has_same_marks(old, new, layer) && has_same_layout(old, new, layer)
            })
        })
    };
    (&old.spray, &old.ink.splats) == (&new.spray, &new.ink.splats)
        && old.object.iter().enumerate().all(is_kept)
}

/// Whether two objects have the same mesh, and the same splats or the same strokes.
fn has_same_marks(old: &Object, new: &Object, layer: Layer) -> bool {
    let both = [old, new];
    let [splats, new_splats] = both.map(|keys| keys.ink.as_ref().map(|ink| &ink.splats));
    let [strokes, new_strokes] = both.map(|keys| keys.scratch.as_ref().map(|cover| &cover.strokes));
    old.mesh == new.mesh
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
    let [planes, new_planes] =
        both.map(|keys| keys.slice.as_ref().map_or(&[][..], |it| &it.planes));
    mesh == new_mesh
        && new_planes.starts_with(planes)
        && match layer {
            Layer::Ink => ink == new_ink,
            Layer::Scratch => cover == new_cover,
        }
}
