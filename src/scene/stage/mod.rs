//! A scene as live ashfx values.

mod actor;
mod assets;
mod cache;
mod check;
mod look;
mod paint;
mod play;
mod saving;
mod spray;
mod timeline;
mod uploads;

use std::collections::BTreeSet;
use std::fmt::Display;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

pub use actor::Actor;
pub use assets::Assets;
pub use saving::SavingScene;

use super::{Scene, files, schema};
use crate::error::ensure;
use crate::gpu::{Frame, Gpu, Prepare};
use crate::light::Lights;
use crate::mask::{self, Picked};
use crate::mesh::{Bounds, Ray};
use crate::panel::Panel;
use crate::surface::Object;
use crate::{Error, Result, View};
use actor::Former;
use timeline::{Action, Timeline};
use uploads::Uploads;

/// The meshes, materials, effects and lights of a [`Scene`], at one time.
///
/// Each frame, call [`Stage::advance`], pass the stage to [`Frame::prepare`], and hand its
/// [`view`](Stage::view), [`lights`](Stage::lights), [`panels`](Stage::panels) and
/// [`objects`](Stage::objects) to [`Surfaces::draw`](crate::surface::Surfaces::draw).
#[derive(Debug)]
pub struct Stage {
    scene: Scene,
    time: f64,
    lights: Lights,
    panels: Vec<Panel>,
    actors: Vec<Actor>,
    timeline: Timeline,
    uploads: Uploads,
}

impl Stage {
    /// Reads the scene's models and images, and makes its values, at the scene's `time` but not yet
    /// painted. Objects with the same mesh share it, and its atlas. Any thread can do this.
    ///
    /// # Errors
    /// With the table and the cause, if a value is unusable or a file cannot be read.
    pub fn new(gpu: &Gpu, scene: Scene) -> Result<Self> {
        Self::with_assets(gpu, scene, Assets::default())
    }

    /// As [`Stage::new`], with files that were read ahead, perhaps before there was a device.
    ///
    /// # Errors
    /// As for [`Stage::new`].
    pub fn with_assets(gpu: &Gpu, scene: Scene, assets: Assets) -> Result<Self> {
        let (empty, lights, panels, actors, timeline) = Default::default();
        let uploads = Uploads::new(gpu, assets);
        let mut stage =
            Self { scene: empty, time: scene.time, lights, panels, actors, timeline, uploads };
        stage.edit(scene).map(|()| stage)
    }

    /// Changes the scene, at the same time. It is quick enough for every frame of a drag: no file
    /// is read again, and paint stays unless its mesh, storage, mapping, splats or strokes change.
    ///
    /// # Errors
    /// As for [`Stage::new`]. The stage then stays as it was.
    pub fn edit(&mut self, scene: Scene) -> Result<()> {
        self.uploads.assets.gather(&scene)?;
        let lights = self.make_lights(&scene).map_err(within("light"))?;
        let panels = self.make_panels(&scene)?;
        let formers = self.formers(&scene);
        let mut actors =
            self.make_actors(&scene, &formers).inspect_err(|_| self.restore_styles())?;

        for ((actor, keys), former) in actors.iter_mut().zip(&scene.object).zip(formers) {
            former.into_iter().for_each(|former| actor.inherit(keys, &mut self.actors[former]));
        }
        let inks = || actors.iter().filter_map(|actor| Some(actor.inked.as_ref()?.clock.settled));
        let all_inks = inks().try_fold(f64::MAX, |least, settled| Some(least.min(settled?)));
        self.timeline = Timeline::new(&scene, |action| match action {
            Action::Splat { object, .. } => actors[object].inked.as_ref()?.clock.settled,
            Action::Stroke { object, .. } => actors[object].covered.as_ref()?.clock.settled,
            Action::Opening { .. } | Action::Shot { .. } => all_inks,
        });
        (self.scene, self.lights, self.panels, self.actors) = (scene, lights, panels, actors);
        self.uploads.sweep();
        self.pose(self.time);
        Ok(())
    }

    /// What it was made from, or last edited to.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The time that it was last advanced to, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// What the scene's camera, orbited to now, sees on a target of this size. Depth is reversed.
    ///
    /// # Errors
    /// If the orbit has made the camera degenerate.
    pub fn view(&self, extent: vk::Extent2D) -> Result<View> {
        self.scene.camera.orbited(&self.scene.orbit, self.time).view(extent, self.bounds())
    }

    /// The lights. A shadow map is the host's to add.
    pub fn lights(&self) -> Lights {
        self.lights
    }

    /// The panels, in the scene's order.
    pub fn panels(&self) -> &[Panel] {
        &self.panels
    }

    /// The objects, in the scene's order.
    pub fn actors(&self) -> &[Actor] {
        &self.actors
    }

    /// The objects, to paint by hand.
    pub fn actors_mut(&mut self) -> &mut [Actor] {
        &mut self.actors
    }

    /// What to draw.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> {
        self.actors.iter().map(Actor::object)
    }

    /// What to draw into a shadow map.
    pub fn casters(&self) -> impl Iterator<Item = Object<'_>> {
        self.objects()
            .zip(&self.scene.object)
            .filter(|(_, keys)| keys.shadow)
            .map(|(object, _)| object)
    }

    /// A box that holds every object and panel now. With none, it is the camera's target.
    pub fn bounds(&self) -> Bounds {
        let corners = self.panels.iter().flat_map(|panel| {
            panel.corners.iter().map(|&corner| panel.world_from_panel.transform_point3(corner))
        });
        let bounds = self.actors.iter().map(Actor::bounds).fold(Bounds::of(corners), Bounds::union);
        if bounds == Bounds::EMPTY { Bounds::of([self.scene.camera.target.into()]) } else { bounds }
    }

    /// What shows along a line of sight, as [`mask::pick`] finds it. Items are the objects.
    ///
    /// # Errors
    /// If the ray is not finite or has no direction.
    pub fn pick(&self, ray: Ray) -> Result<Option<Picked>> {
        let items =
            self.actors.iter().map(|actor| (actor.object().item(), &actor.model().geometry));
        mask::pick(ray, &self.panels, items)
    }

    /// What is drawn otherwise than the scene asks: a missing texture, or a cap on an open mesh.
    pub fn warnings(&self) -> BTreeSet<String> {
        let mut warnings = BTreeSet::new();
        for (index, (keys, actor)) in self.scene.object.iter().zip(&self.actors).enumerate() {
            let Object { cut, mesh, .. } = actor.object();
            let has_texture = keys.texture.is_some() || keys.back_texture.is_some();
            let has_crystal = keys.crystal != schema::Crystal::default();
            let faults = [
                (
                    cut.is_some_and(|cut| cut.cap.is_some()) && !mesh.geometry().is_closed(),
                    "the mesh is not closed, so its cut shows back faces and no cap",
                ),
                (
                    has_texture && mesh.geometry().uvs().is_none(),
                    "the mesh has no UVs, so its texture is left out",
                ),
                (
                    has_crystal && keys.material != schema::Shading::Crystal,
                    "`crystal` needs `material = \"crystal\"`",
                ),
            ];
            let faults = faults.into_iter().filter(|&(holds, _)| holds);
            warnings.extend(
                faults.map(|(_, fault)| format!("object `{}`: {fault}", keys.label(index))),
            );
            warnings.extend(actor.model().warnings.iter().cloned());
        }
        warnings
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
        scene.panel.iter().enumerate().map(make).collect()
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

    fn make_actors(&mut self, scene: &Scene, formers: &[Option<usize>]) -> Result<Vec<Actor>> {
        let has_same_sprays = scene.spray == self.scene.spray;
        let make = |(index, keys): (usize, &schema::Object)| {
            let former = formers[index].map(|at| Former {
                actor: &mut self.actors[at],
                keys: &self.scene.object[at],
                has_same_sprays,
            });
            Actor::new(keys, scene, former, &mut self.uploads).map_err(within_object(keys, index))
        };
        scene.object.iter().enumerate().map(make).collect()
    }

    /// Undoes the one thing that a failed edit changes.
    fn restore_styles(&mut self) {
        for (actor, keys) in self.actors.iter_mut().zip(&self.scene.object) {
            if let (Some(ink), Some(keys)) = (actor.ink_mut(), &keys.ink) {
                // The ink has had this style, so it is valid.
                _ = ink.set_style(&keys.style());
            }
        }
    }
}

impl Prepare for Stage {
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        for actor in &mut self.actors {
            // SAFETY: the caller's promise.
            unsafe {
                actor.ink_mut().map_or(Ok(()), |ink| ink.prepare(frame, cmd))?;
                actor.scratch_mut().map_or(Ok(()), |scratch| scratch.prepare(frame, cmd))?;
            }
        }
        Ok(())
    }
}

fn labels(scene: &Scene) -> impl Iterator<Item = String> {
    scene.object.iter().enumerate().map(|(index, object)| object.label(index))
}

/// Says where in a scene a fault lies. Failures of the device keep their kind.
fn within(place: impl Display) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::OutOfMemory(_) | Error::DeviceLost | Error::Vulkan { .. } => error,
        _ => files::at(&place)(error),
    }
}

fn within_object(keys: &schema::Object, index: usize) -> impl Fn(Error) -> Error {
    move |error| within(format_args!("object `{}`", keys.label(index)))(error)
}
