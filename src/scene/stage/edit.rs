//! Brings a stage in line with a scene, and keeps the paint that still fits.

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::object::ObjectBeforeEdit;
use super::posed_model::{PosedModel, baked_planes};
use super::timeline::{Action, Timeline};
use super::{SceneLevel, Stage, StageObject, labels, within, within_object};
use crate::Result;
use crate::error::ensure;
use crate::light::Lights;
use crate::panel::Panel;
use crate::scene::{Scene, schema};

impl Stage {
    /// Replaces the scene, without changing the time. It is quick enough for every frame of a drag: no file
    /// is read again, and paint stays unless its mesh, storage, mapping, splats or strokes change.
    /// For the level's ink, see [`Stage::keeps_level`].
    ///
    /// # Errors
    /// As for [`Stage::new`]. The stage then stays as it was.
    pub fn edit(&mut self, scene: Scene) -> Result<()> {
        self.uploads.assets.gather(&scene)?;
        let lights = self.make_lights(&scene).map_err(within("light"))?;
        let panels = self.make_panels(&scene)?;
        let formers = self.formers(&scene);
        let keeps_level = self.keeps_level(&scene);
        let keeps_pieces = keeps_level || self.level.is_none() && !SceneLevel::is_needed(&scene);
        let posed_models =
            self.make_posed_models(&scene, if keeps_pieces { &formers } else { &[] })?;
        let mut level = match (SceneLevel::is_needed(&scene), keeps_level) {
            (false, _) => None,
            (true, false) => Some(SceneLevel::new(&scene, &posed_models, &mut self.uploads)?),
            (true, true) => self.level.take(),
        };
        let made = self.make_objects(&scene, posed_models, &formers, level.as_mut());
        if made.is_err() && keeps_level {
            self.level = self.level.take().or(level.take());
        }
        let mut objects = made.inspect_err(|_| self.restore_styles())?;
        for ((stage_object, keys), former) in objects.iter_mut().zip(&scene.object).zip(formers) {
            former
                .into_iter()
                .for_each(|former| stage_object.inherit(keys, &mut self.objects[former]));
        }
        let level_settled = level.as_ref().and_then(|level| level.clock.settled);
        let inks = objects
            .iter()
            .filter_map(|stage_object| Some(stage_object.inked.as_ref()?.clock.settled));
        let mut inks = inks.chain(scene.has_level().then_some(level_settled));
        let all_inks = inks.try_fold(f64::MAX, |least, settled| Some(least.min(settled?)));
        self.timeline = Timeline::new(&scene, |action| match action {
            Action::LevelSplat { .. } => level_settled,
            Action::Splat { object, .. } => {
                objects[object].inked.as_ref().map_or(level_settled, |inked| inked.clock.settled)
            }
            Action::Stroke { object, .. } => objects[object].covered.as_ref()?.clock.settled,
            Action::Slice { .. } => None,
            Action::Opening { .. } | Action::Shot { .. } => all_inks,
        });
        (self.scene, self.lights, self.panels, self.objects) = (scene, lights, panels, objects);
        self.level = level;
        self.level.iter_mut().for_each(|level| level.movers.forget_paths());
        self.uploads.sweep();
        self.move_to(self.time)?;
        for (object, stage_object) in self.objects.iter_mut().enumerate() {
            stage_object.pose_paint(stage_object.pose().cloned().as_ref())?;
            stage_object.update_single_sided(object, self.level.as_mut())?;
            let place = stage_object.object().world_from_object;
            self.level
                .iter_mut()
                .try_for_each(|level| level.place(object, place, stage_object.pose()))?;
        }
        Ok(())
    }

    /// Replaces the mesh of an object in any scene, as [`Scene::replace_mesh`] does. The model is taken
    /// from the stage's own files, or else read and kept for the next [`Stage::edit`].
    ///
    /// # Errors
    /// As for that, or if the object's present mesh cannot be read.
    pub fn replace_mesh_in(
        &mut self,
        scene: &mut Scene,
        index: usize,
        mesh: schema::Mesh,
    ) -> Result<()> {
        ensure!(index < scene.object.len(), "there is no object {index}");
        let (assets, keys) = (&mut self.uploads.assets, &scene.object[index]);
        let former = assets.read_model(keys).map_err(within_object(keys, index))?;
        assets.replace_mesh(scene, index, &former.geometry, mesh)
    }

    fn make_lights(&mut self, scene: &Scene) -> Result<Lights> {
        let schema::Light { direction, color, intensity, softness, .. } = scene.light;
        ensure!(softness >= 0.0, "`softness` is negative");
        ensure!(scene.ambient.intensity >= 0.0, "the ambient `intensity` is negative");
        let ambient = self.uploads.assets.ambient(&scene.ambient)?.scaled(scene.ambient.intensity);
        let lights = Lights {
            direction: direction.into(),
            color: color.linear() * intensity,
            ambient,
            shadows: None,
        };
        lights.params(glam::Vec3::ZERO).map(|_| lights)
    }

    fn make_panels(&mut self, scene: &Scene) -> Result<Vec<Panel>> {
        let make = |(index, keys): (usize, &schema::Panel)| {
            let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
            let uploaded = self.uploads.image_file(keys.fill_texture.as_deref(), clamp);
            let panel = uploaded
                .and_then(|uploaded| keys.make(index, uploaded.map(|uploaded| uploaded.texture)));
            let name =
                keys.name.as_ref().map_or((index + 1).to_string(), |name| format!("`{name}`"));
            panel.map_err(within(format_args!("panel {name}")))
        };
        scene.shown_panels().map(make).collect()
    }

    /// For each object of a new scene, the present one that it replaces: the one of the same name,
    /// or else the one in the same place if its name is gone.
    fn formers(&self, scene: &Scene) -> Vec<Option<usize>> {
        let mut old: FxHashMap<String, usize> = labels(&self.scene).zip(0..).collect();
        let named: Vec<_> = labels(scene).map(|label| old.remove(&label)).collect();
        let unclaimed: FxHashSet<usize> = old.into_values().collect();
        named
            .into_iter()
            .zip(0..)
            .map(|(former, index)| former.or(unclaimed.get(&index).copied()))
            .collect()
    }

    /// A sliced object keeps its pieces if its posed model survives the edit. Any other starts whole.
    fn make_posed_models(
        &mut self,
        scene: &Scene,
        formers: &[Option<usize>],
    ) -> Result<Vec<PosedModel>> {
        let make = |(index, keys): (usize, &schema::Object)| {
            let former = formers.get(index).copied().flatten().filter(|&at| {
                let stage_object = &self.objects[at];
                stage_object.posed.pieces.is_some()
                    && stage_object.survives_edit([&self.scene.object[at], keys], scene)
            });
            let posed = match former {
                Some(at) => Ok(self.objects[at].posed.clone()),
                None => PosedModel::new(keys, &mut self.uploads.assets),
            };
            let posed = posed.and_then(|mut posed| {
                // A pose that is out of range fails here, while the stage is still as it was.
                posed.pose(keys, self.time)?;
                Ok(posed)
            });
            posed.map_err(within_object(keys, index))
        };
        scene.object.iter().enumerate().map(make).collect()
    }

    fn make_objects(
        &mut self,
        scene: &Scene,
        posed_models: Vec<PosedModel>,
        formers: &[Option<usize>],
        mut level: Option<&mut SceneLevel>,
    ) -> Result<Vec<StageObject>> {
        if let Some(level) = &mut level {
            level.ink.set_style(&scene.ink.style()).map_err(within("ink"))?;
        }
        let has_same_sprays = scene.spray == self.scene.spray;
        let make = |(index, (keys, posed)): (usize, (&schema::Object, PosedModel))| {
            let former = formers[index].map(|at| ObjectBeforeEdit {
                stage_object: &mut self.objects[at],
                keys: &self.scene.object[at],
                has_same_sprays,
            });
            let member = level.as_ref().and_then(|level| level.member(index));
            let stage_object =
                StageObject::new((keys, posed), scene, former, member, &mut self.uploads);
            let as_saved = stage_object.and_then(|mut stage_object| {
                let baked = baked_planes(keys, scene);
                while stage_object.posed.plane_count() < baked {
                    stage_object.slice(
                        (index, keys),
                        baked,
                        level.as_deref_mut(),
                        &mut self.uploads,
                    )?;
                }
                stage_object.read_saved().map(|()| stage_object)
            });
            as_saved.map_err(within_object(keys, index))
        };
        let objects =
            scene.object.iter().zip(posed_models).enumerate().map(make).collect::<Result<_>>()?;
        level.map_or(Ok(()), SceneLevel::read_saved).map_err(within("ink"))?;
        Ok(objects)
    }

    /// Puts back the inks' styles, which are all that a failed edit has changed.
    fn restore_styles(&mut self) {
        if let Some(level) = &mut self.level {
            _ = level.ink.set_style(&self.scene.ink.style());
        }
        for (stage_object, keys) in self.objects.iter_mut().zip(&self.scene.object) {
            if let (Some(ink), Some(keys)) = (stage_object.ink_mut(), &keys.ink) {
                // The ink has had this style, so it is valid.
                _ = ink.set_style(&keys.style());
            }
        }
    }
}
