//! A view that the built-in material has planned.

use std::mem::take;

use ash::vk;
use glam::Mat4;

use super::bindings::ViewSet;
use super::gatherer::Gatherer;
use super::instances::Instances;
use super::params::ViewParams;
use super::recorder::Recorder;
use super::run_data::RunData;
use super::switches::Purpose;
use super::{MAX_OBJECTS, Object, ObjectList, Surfaces};
use crate::gpu::{Frame, lock, recycle};
use crate::light::Lights;
use crate::mask::{Phase, Plan, Run};
use crate::panel::Panel;
use crate::{Camera, Error, Result, View};

/// The draws of one view in one frame, for a host that does work of its own between phases.
pub struct SurfacePlan<'a> {
    pub(super) surfaces: &'a Surfaces,
    pub(super) frame: &'a Frame,
    pub(super) purpose: Purpose,
    pub(super) lights: Lights,
    pub(super) panels: &'a [Panel],
    /// The objects, without the repeats. The plan's first items correspond to these.
    pub(super) objects: Vec<Object<'a>>,
    pub(super) instances: Instances,
    pub(super) view_set: ViewSet,
    pub(super) run_data: RunData,
    pub(super) plan: Plan<'a>,
}

impl Surfaces {
    /// Plans one view of the objects and panels, and uploads what its draws read. It records
    /// nothing. In [`Mode::Shadow`](crate::mask::Mode) the lights are not read.
    ///
    /// # Safety
    /// Every value was made from the [`Gpu`](crate::gpu::Gpu) of the prepared `frame`. Any
    /// shadow map in `lights`, and any [`VertexStream`](super::VertexStream), is as its description says.
    pub unsafe fn plan<'a>(
        &'a self,
        frame: &'a Frame,
        view: &View,
        lights: &Lights,
        panels: &'a [Panel],
        objects: &'a [Object<'a>],
    ) -> Result<SurfacePlan<'a>> {
        // SAFETY: the caller's promise.
        unsafe { self.plan_list(frame, view, lights, panels, objects) }
    }

    /// # Safety
    /// As for [`Surfaces::plan`].
    pub(crate) unsafe fn plan_list<'a>(
        &'a self,
        frame: &'a Frame,
        view: &View,
        lights: &Lights,
        panels: &'a [Panel],
        given: &(impl ObjectList<'a> + ?Sized),
    ) -> Result<SurfacePlan<'a>> {
        Error::check_limit("the number of objects", given.count() as u64, MAX_OBJECTS as u64)?;
        let purpose = self.purpose(lights);
        let lights = if purpose == Purpose::ShadowMap { &Lights::default() } else { lights };
        let camera = Camera::new(view)?;
        let params = ViewParams {
            clip_from_relative: camera.clip_from_relative(),
            eye: camera.eye(),
            lights: lights.params(camera.origin())?,
        };
        let (mut instances, mut run_data, idle) = lock(&self.idle).pop().unwrap_or_default();
        let mut objects: Vec<Object<'a>> = idle;
        let mut gatherer =
            Gatherer::new(&mut instances, frame, purpose, &camera, lights.to_light());
        for index in 0..given.count() {
            given.prefetch_after(index);
            if !given.without_effects(index).is_some_and(|object| gatherer.add_repeat(&object)) {
                objects.push(given.object(index)?);
                gatherer.add(&objects, index, panels.len())?;
            }
        }
        gatherer.sort_blended();
        let plan = self.masks.plan(frame, view, panels, gatherer.instances.items(&objects))?;
        let shard_tables = gatherer.shard_tables.and_then(|tables| tables.descriptor());
        instances.count_repeats();
        for &(item, plane) in plan.clip_planes() {
            instances.set_clip_plane(item, plane);
        }

        for &index in &instances.outlined_cuts {
            instances.cut_lines.add(frame, &camera, index, &objects[index], panels)?;
        }

        instances.sort_triangles(frame, &plan, &objects)?;

        let uploaded = run_data.upload(frame, &plan, &instances)?;
        // SAFETY: the caller's promise.
        let view_set = unsafe {
            self.bindings.view_set(
                frame,
                &params,
                uploaded,
                &instances.layers,
                lights.shadows,
                shard_tables,
            )
        }?;
        Ok(SurfacePlan {
            surfaces: self,
            frame,
            purpose,
            lights: *lights,
            panels,
            objects,
            instances,
            view_set,
            run_data,
            plan,
        })
    }
}

impl SurfacePlan<'_> {
    /// What the objects of a run are drawn for. Content that lies wholly behind its panel takes no shadows.
    pub(super) fn purpose_of(&self, run: Run<'_>) -> Purpose {
        let is_behind = |&item: &u32| {
            let object = &self.objects[self.instances.object_of(item).0];
            object.panel.and_then(|panel| self.plan.panel_plane(panel)).is_some_and(|plane| {
                let origin = Mat4::from_translation(-self.plan.camera().origin());
                let plane = (origin * object.world_from_object).transpose() * plane;
                object.bounds().is_in_front_of(-plane)
            })
        };
        let unshadowed = self.purpose.unshadowed();
        if unshadowed != self.purpose && run.items.iter().all(is_behind) {
            unshadowed
        } else {
            self.purpose
        }
    }

    /// Records some phases, in the order given. The exception is a `Fill` directly before `Content`: it is
    /// drawn after it, which gives the same picture and shades no fill that content hides.
    ///
    /// It leaves the view's viewport and scissor set, and the pipeline, descriptor sets 0 to 3, push
    /// constants, vertex buffers 0 to 10 and the index buffer changed.
    ///
    /// # Safety
    /// `cmd` belongs to the plan's frame, and is recording inside the target's pass, with depth and
    /// stencil writable. The view's scissor lies within the render area.
    pub unsafe fn record(&self, cmd: vk::CommandBuffer, phases: &[Phase]) -> Result<()> {
        let record = |phases| {
            let mut recorder = Recorder::new(self, cmd);
            // SAFETY: the caller's promise, and that made to `Surfaces::plan`.
            unsafe {
                self.plan.record_runs(&self.surfaces.masks, cmd, phases, |it| recorder.record(it))
            }
        };
        let fill = phases.windows(2).position(|pair| pair == [Phase::Fill, Phase::Content]);
        match fill.filter(|_| !self.panels.is_empty()) {
            Some(at) => [&phases[..at], &[Phase::Content, Phase::Fill], &phases[at + 2..]]
                .into_iter()
                .try_for_each(record),
            None => record(phases),
        }
    }
}

impl Drop for SurfacePlan<'_> {
    fn drop(&mut self) {
        let objects = recycle(take(&mut self.objects));
        lock(&self.surfaces.idle).push((
            take(&mut self.instances),
            take(&mut self.run_data),
            objects,
        ));
    }
}
