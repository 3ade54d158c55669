//! A scene as live ashfx values.
//!
//! In this module, an object's *keys* are its table in the scene file, and its *paint* is its ink and its
//! scratch cover. The *level* is the one ink that objects share. An *edit* replaces the scene, and keeps
//! whatever still fits.

mod assets;
mod baked;
mod cache;
mod caps;
mod check;
mod edit;
mod ink_access;
mod level;
mod material;
mod movers;
mod object;
mod object_ink;
mod object_scratch;
mod paint_clock;
mod pieces;
mod play;
mod posed_model;
mod saving;
mod slicing;
mod splat_sizes;
mod spray;
mod timeline;
mod uploads;
mod warnings;

use std::fmt::Display;

use ash::vk;

pub use assets::Assets;
pub use object::StageObject;
pub use saving::SavingScene;

use super::{Scene, files, schema};
use crate::canvas::Canvas;
use crate::crystal::ShardTables;
use crate::gpu::{Frame, Gpu, Prepare, Schedule};
use crate::light::Lights;
use crate::mask::{self, Picked, Subject};
use crate::mesh::{Bounds, Ray};
use crate::panel::Panel;
use crate::surface::{Object, Shading};
use crate::{Error, Result, View};
use level::SceneLevel;
use timeline::Timeline;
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
    objects: Vec<StageObject>,
    /// `None` if no object has ink.
    level: Option<SceneLevel>,
    timeline: Timeline,
    /// Working memory: the objects near a shot.
    near: Vec<usize>,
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
        let (empty, lights, panels, objects, (level, timeline, near)) = Default::default();
        let uploads = Uploads::new(gpu, assets);
        let mut stage = Self {
            scene: empty,
            time: scene.time,
            lights,
            panels,
            objects,
            level,
            timeline,
            near,
            uploads,
        };
        stage.edit(scene).map(|()| stage)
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

    /// The panels that are not hidden, in the scene's order.
    pub fn panels(&self) -> &[Panel] {
        &self.panels
    }

    /// The objects, in the scene's order.
    pub fn stage_objects(&self) -> &[StageObject] {
        &self.objects
    }

    /// The same, to paint on one of them directly.
    pub fn stage_objects_mut(&mut self) -> &mut [StageObject] {
        &mut self.objects
    }

    /// What to draw: the objects that are not hidden.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> {
        self.shown().filter_map(|index| self.object(index))
    }

    fn shown(&self) -> impl Iterator<Item = usize> {
        (0..self.objects.len()).filter(|&index| self.objects[index].is_shown())
    }

    /// The scene's object with this index, as it is drawn.
    pub fn object(&self, index: usize) -> Option<Object<'_>> {
        let member = self.level.as_ref().and_then(|level| level.member(index));
        Some(Object { member, ..self.objects.get(index)?.object() })
    }

    /// What to draw into a shadow map.
    pub fn casters(&self) -> impl Iterator<Item = Object<'_>> {
        let casters = self.shown().filter(|&index| self.scene.object[index].shadow);
        casters.filter_map(|index| self.object(index))
    }

    /// A box that holds every object and panel now. With none, it is the camera's target.
    pub fn bounds(&self) -> Bounds {
        let corners = self.panels.iter().flat_map(|panel| {
            panel.corners.iter().map(|&corner| panel.world_from_panel.transform_point3(corner))
        });
        let objects = self.shown().map(|index| self.objects[index].bounds());
        let bounds = objects.fold(Bounds::of(corners), Bounds::union);
        if bounds == Bounds::EMPTY { Bounds::of([self.scene.camera.target.into()]) } else { bounds }
    }

    /// What shows along a line of sight, as [`mask::pick`] finds it. Items are the scene's objects.
    ///
    /// # Errors
    /// If the ray is not finite or has no direction.
    pub fn pick(&self, ray: Ray) -> Result<Option<Picked>> {
        let stage_objects = self.shown().map(|index| &self.objects[index]);
        let items = stage_objects
            .map(|stage_object| (stage_object.object().item(), stage_object.posed.geometry()));
        let mut picked = mask::pick(ray, &self.panels, items)?;
        if let Some(Picked { subject: Subject::Item(item) | Subject::Cap(item), .. }) = &mut picked
        {
            *item = self.shown().nth(*item).unwrap_or(*item);
        }
        Ok(picked)
    }

    /// The level, and every other ink and cover.
    fn canvases(&mut self) -> impl Iterator<Item = &mut dyn Canvas> {
        let level = self.level.iter_mut().map(|level| &mut level.ink as &mut dyn Canvas);
        level.chain(self.objects.iter_mut().flat_map(|StageObject { inked, covered, .. }| {
            let ink = inked.as_mut().map(|inked| &mut inked.ink as &mut dyn Canvas);
            ink.into_iter().chain(covered.as_mut().map(|covered| &mut covered.scratch as _))
        }))
    }
}

impl Prepare for Stage {
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { frame.record_together(cmd, &mut [self]) }
    }

    unsafe fn schedule(&mut self, frame: &Frame, schedule: &mut Schedule) -> Result<()> {
        for object in self.objects() {
            if let Shading::Crystal(crystal) = &object.material.shading {
                ShardTables::of(frame.gpu())?.request(crystal);
            }
        }
        let shown = self.objects.iter_mut().filter(|stage_object| stage_object.is_shown());
        for vertices in shown.filter_map(|stage_object| stage_object.vertices.as_mut()) {
            // SAFETY: the caller's promise.
            unsafe { vertices.schedule(frame, schedule) }?;
        }
        // SAFETY: the caller's promise.
        self.canvases().try_for_each(|canvas| unsafe { canvas.schedule(frame, schedule) })
    }
}

fn labels(scene: &Scene) -> impl Iterator<Item = String> {
    scene.object.iter().enumerate().map(|(index, object)| object.label(index))
}

/// Adds the place in the scene to an error's message. Errors of the device pass through unchanged.
fn within(place: impl Display) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::OutOfMemory(_) | Error::DeviceLost | Error::Vulkan { .. } => error,
        _ => files::at(&place)(error),
    }
}

fn within_object(keys: &schema::Object, index: usize) -> impl Fn(Error) -> Error {
    move |error| within(format_args!("object `{}`", keys.label(index)))(error)
}
