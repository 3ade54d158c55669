//! Brings a stage in line with a scene, and keeps the paint that still fits.

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::actor::Former;
use super::body::{Body, baked_planes};
use super::timeline::{Action, Timeline};
use super::{Actor, Arena, Stage, labels, within, within_object};
use crate::Result;
use crate::error::ensure;
use crate::light::Lights;
use crate::panel::Panel;
use crate::scene::{Scene, schema};

impl Stage {
    /// Changes the scene, at the same time. It is quick enough for every frame of a drag: no file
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
        let keeps_pieces = keeps_level || self.arena.is_none() && !Arena::is_needed(&scene);
        let bodies = self.make_bodies(&scene, if keeps_pieces { &formers } else { &[] })?;
        let mut arena = match (Arena::is_needed(&scene), keeps_level) {
            (false, _) => None,
            (true, false) => Some(Arena::new(&scene, &bodies, &mut self.uploads)?),
            (true, true) => self.arena.take(),
        };
        let made = self.make_actors(&scene, bodies, &formers, arena.as_mut());
        if made.is_err() && keeps_level {
            self.arena = self.arena.take().or(arena.take());
        }
        let mut actors = made.inspect_err(|_| self.restore_styles())?;
        for ((actor, keys), former) in actors.iter_mut().zip(&scene.object).zip(formers) {
            former.into_iter().for_each(|former| actor.inherit(keys, &mut self.actors[former]));
        }
        let level = arena.as_ref().and_then(|arena| arena.clock.settled);
        let inks = actors.iter().filter_map(|actor| Some(actor.inked.as_ref()?.clock.settled));
        let mut inks = inks.chain(scene.has_level().then_some(level));
        let all_inks = inks.try_fold(f64::MAX, |least, settled| Some(least.min(settled?)));
        self.timeline = Timeline::new(&scene, |action| match action {
            Action::LevelSplat { .. } => level,
            Action::Splat { object, .. } => {
                actors[object].inked.as_ref().map_or(level, |inked| inked.clock.settled)
            }
            Action::Stroke { object, .. } => actors[object].covered.as_ref()?.clock.settled,
            Action::Slice { .. } => None,
            Action::Opening { .. } | Action::Shot { .. } => all_inks,
        });
        (self.scene, self.lights, self.panels, self.actors) = (scene, lights, panels, actors);
        self.arena = arena;
        self.uploads.sweep();
        self.move_to(self.time)?;
        for (object, actor) in self.actors.iter_mut().enumerate() {
            actor.pose_paint(actor.pose().cloned().as_ref())?;
            let place = actor.object().world_from_object;
            self.arena.iter_mut().try_for_each(|arena| arena.place(object, place, actor.pose()))?;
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
            let picture = self.uploads.picture_file(keys.fill_texture.as_deref(), clamp);
            let panel = picture
                .and_then(|picture| keys.make(index, picture.map(|picture| picture.texture)));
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

    /// An object that is in pieces stays so, if its former one serves. Any other starts whole.
    fn make_bodies(&mut self, scene: &Scene, formers: &[Option<usize>]) -> Result<Vec<Body>> {
        let make = |(index, keys): (usize, &schema::Object)| {
            let former = formers.get(index).copied().flatten().filter(|&at| {
                let actor = &self.actors[at];
                actor.body.pieces.is_some() && actor.serves([&self.scene.object[at], keys], scene)
            });
            let body = match former {
                Some(at) => Ok(self.actors[at].body.clone()),
                None => Body::new(keys, &mut self.uploads.assets),
            };
            let body = body.and_then(|mut body| {
                // A pose that is out of range fails here, while the stage is still as it was.
                body.pose(keys, self.time)?;
                Ok(body)
            });
            body.map_err(within_object(keys, index))
        };
        scene.object.iter().enumerate().map(make).collect()
    }

    fn make_actors(
        &mut self,
        scene: &Scene,
        bodies: Vec<Body>,
        formers: &[Option<usize>],
        mut arena: Option<&mut Arena>,
    ) -> Result<Vec<Actor>> {
        if let Some(arena) = &mut arena {
            arena.level.set_style(&scene.ink.style()).map_err(within("ink"))?;
        }
        let has_same_sprays = scene.spray == self.scene.spray;
        let make = |(index, (keys, body)): (usize, (&schema::Object, Body))| {
            let former = formers[index].map(|at| Former {
                actor: &mut self.actors[at],
                keys: &self.scene.object[at],
                has_same_sprays,
            });
            let member = arena.as_ref().and_then(|arena| arena.member(index));
            let actor = Actor::new((keys, body), scene, former, member, &mut self.uploads);
            let as_saved = actor.and_then(|mut actor| {
                let baked = baked_planes(keys, scene);
                while actor.body.plane_count() < baked {
                    actor.slice((index, keys), baked, arena.as_deref_mut(), &mut self.uploads)?;
                }
                actor.read_saved().map(|()| actor)
            });
            as_saved.map_err(within_object(keys, index))
        };
        let actors =
            scene.object.iter().zip(bodies).enumerate().map(make).collect::<Result<_>>()?;
        arena.map_or(Ok(()), Arena::read_saved).map_err(within("ink"))?;
        Ok(actors)
    }

    /// Undoes the one thing that a failed edit changes.
    fn restore_styles(&mut self) {
        if let Some(arena) = &mut self.arena {
            _ = arena.level.set_style(&self.scene.ink.style());
        }
        for (actor, keys) in self.actors.iter_mut().zip(&self.scene.object) {
            if let (Some(ink), Some(keys)) = (actor.ink_mut(), &keys.ink) {
                // The ink has had this style, so it is valid.
                _ = ink.set_style(&keys.style());
            }
        }
    }
}
