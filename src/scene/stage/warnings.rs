//! Warnings about where the picture differs from what the scene's file asks for.

use std::collections::BTreeSet;

use super::{Stage, StageObject};
use crate::scene::schema::{Anchor, Crystal, Level, Mapping, Object, Shading, Toon};

impl Stage {
    /// Where the picture differs from what the scene asks for, such as a missing texture or a cap on an open
    /// mesh, and keys that have no effect.
    pub fn warnings(&self) -> BTreeSet<String> {
        let mut warnings = BTreeSet::new();
        if self.objects.is_empty() && self.panels.is_empty() {
            warnings.insert("the scene has no objects and no panels".into());
        }
        warnings.extend(self.level.iter().flat_map(|level| level.warnings.clone()));
        if self.scene.ink != Level::default() && !self.scene.has_level() {
            warnings.insert("no object is in the level, so `[ink]` has no effect: an object's `ink` with any key but `splats` and `repeat` keeps it out".into());
        }
        for (index, (keys, stage_object)) in self.scene.object.iter().zip(&self.objects).enumerate()
        {
            let named = |fault: &str| format!("object `{}`: {fault}", keys.label(index));
            // A fault of a model's mesh is mended in its file, so the warning leads there.
            let file = keys.mesh.path().map(|path| format!("{}: ", path.display()));
            let in_file = |fault| named(&format!("{}{fault}", file.as_deref().unwrap_or_default()));
            warnings.extend(mesh_faults(keys, stage_object).map(in_file));
            warnings.extend(key_faults(keys, stage_object).map(named));
            warnings.extend(
                stage_object.inked.iter().flat_map(|inked| inked.warning.as_deref()).map(named),
            );
            warnings.extend(stage_object.model().warnings.iter().cloned());
        }
        warnings
    }
}

fn mesh_faults(keys: &Object, stage_object: &StageObject) -> impl Iterator<Item = &'static str> {
    let (geometry, cut) = (&stage_object.model().geometry, stage_object.object().cut);
    let faults = [
        (
            cut.is_some_and(|cut| cut.cap.is_some()) && geometry.solid().is_empty(),
            "the mesh is not closed and encloses nothing, so its cut shows back faces and no cap",
        ),
        (
            (keys.texture.is_some() || keys.back_texture.is_some()) && geometry.uvs().is_none(),
            "the mesh has no UVs, so its texture is left out",
        ),
    ];
    faults.into_iter().filter_map(|(holds, fault)| holds.then_some(fault))
}

fn key_faults(keys: &Object, stage_object: &StageObject) -> impl Iterator<Item = &'static str> {
    let faults = [
        (
            keys.crystal != Crystal::default() && keys.material != Shading::Crystal,
            "`crystal` needs `material = \"crystal\"`",
        ),
        (
            keys.toon != Toon::default() && keys.material != Shading::Toon,
            "`toon` needs `material = \"toon\"`",
        ),
        (keys.detail.is_some() && !keys.mesh.has_detail(), "this mesh takes no `detail`"),
        (keys.model_root.is_some() && keys.mesh.path().is_none(), "`model_root` needs a model"),
        (keys.anchor != Anchor::Center && keys.fit.is_none(), "`anchor` needs `fit`"),
        (keys.cut.iter().any(|cut| cut.at != 0.0 && cut.axis.is_none()), "`at` needs `axis`"),
        (
            keys.scratch
                .iter()
                .any(|it| it.projector.is_some() && it.mapping != Mapping::Projector),
            "`projector` needs `mapping = \"projector\"`",
        ),
    ];
    let inked = stage_object.inked.iter().map(|inked| &inked.clock);
    let clocks = inked.chain(stage_object.covered.iter().map(|covered| &covered.clock));
    let saved_paint = clocks.filter_map(|clock| clock.since_saving.warning);
    faults.into_iter().filter_map(|(holds, fault)| holds.then_some(fault)).chain(saved_paint)
}
