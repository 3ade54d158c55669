//! A view that the built-in material has planned.

use std::borrow::Borrow;
use std::mem::take;

use ash::vk;

use super::bindings::ViewSet;
use super::instances::{Gatherer, Instances};
use super::params::ViewParams;
use super::recorder::Recorder;
use super::run_data::RunData;
use super::variant::Purpose;
use super::{MAX_OBJECTS, Object, Surfaces};
use crate::gpu::{Frame, lock, recycle};
use crate::light::Lights;
use crate::mask::{Item, MaskSupport, Phase, Plan};
use crate::panel::Panel;
use crate::{Camera, Error, Result, View};

/// The draws of one view in one frame, for a host that does work of its own between phases.
pub struct SurfacePlan<'a> {
    pub(super) surfaces: &'a Surfaces,
    pub(super) frame: &'a Frame,
    pub(super) purpose: Purpose,
    pub(super) panels: &'a [Panel],
    /// All but the repeats. The plan's first items stand for these.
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
        unsafe { self.plan_each(frame, view, lights, panels, objects.iter()) }
    }

    /// As [`Surfaces::plan`], for a host that makes its objects one by one and need not store them.
    ///
    /// # Safety
    /// As for [`Surfaces::plan`].
    pub unsafe fn plan_each<'a>(
        &'a self,
        frame: &'a Frame,
        view: &View,
        lights: &Lights,
        panels: &'a [Panel],
        given: impl Iterator<Item: Borrow<Object<'a>>>,
    ) -> Result<SurfacePlan<'a>> {
        let check_count =
            |count| Error::check_limit("the number of objects", count as u64, MAX_OBJECTS as u64);
        check_count(given.size_hint().0)?;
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

        // Planning is bound by memory, so each object is gathered as the planner comes to it.
        let (mut given, mut index, mut fault) = (given.enumerate().fuse(), 0, None);
        let mut next = || {
            for (number, object) in given.by_ref() {
                check_count(number + 1)?;
                let object = object.borrow();
                if !gatherer.add_repeat(object) {
                    // A message has to name the host's own index.
                    object.validate(frame, number)?;
                    object.item().validate(number, panels.len())?;
                    objects.push(*object);
                    break;
                }
            }
            index += 1;
            next_item(&mut gatherer, &objects, index - 1, (purpose, &camera))
        };
        let items = std::iter::from_fn(|| next().map_err(|error| fault = Some(error)).ok()?);
        let plan = self.masks.plan(frame, view, panels, items)?;
        fault.map_or(Ok(()), Err)?;
        let shard_tables = gatherer.shard_tables.and_then(|tables| tables.descriptor());
        instances.count_repeats();
        for &(item, plane) in plan.clip_planes() {
            instances.set_clip_plane(item, plane);
        }

        for &index in &instances.outlined_cuts {
            instances.cut_lines.add(frame, &camera, index, &objects[index])?;
        }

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
    /// Records some phases, in the order given.
    ///
    /// It leaves the view's viewport and scissor set, and the pipeline, descriptor sets 0 to 3, push
    /// constants, vertex buffers 0 to 9 and the index buffer changed.
    ///
    /// # Safety
    /// `cmd` belongs to the plan's frame, and is recording inside the target's pass, with depth and
    /// stencil writable. The view's scissor lies within the render area.
    pub unsafe fn record(&self, cmd: vk::CommandBuffer, phases: &[Phase]) -> Result<()> {
        let mut recorder = Recorder::new(self, cmd);
        // SAFETY: the caller's promise, and that made to `Surfaces::plan`.
        unsafe {
            self.plan.record_runs(&self.surfaces.masks, cmd, phases, |draw| recorder.record(draw))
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

/// Gathers what the item with this index stands for, if there is one. The objects come first.
fn next_item<'a>(
    gatherer: &mut Gatherer<'_>,
    objects: &[Object<'a>],
    index: usize,
    (purpose, camera): (Purpose, &Camera),
) -> Result<Option<Item<'a>>> {
    if let Some(object) = objects.get(index) {
        let batch = Some(gatherer.add(objects)?);
        if purpose != Purpose::ShadowMap && object.is_translucent() {
            gatherer.instances.blended.push((depth_of(object, &camera.view), index));
        }
        let (closed, shaders) = (gatherer.add_caps(object, index), MaskSupport::InstanceClipping);
        let mut item = Item { batch, closed, shaders, ..object.item() };
        if let Some(outline) = &object.material.outline
            && purpose != Purpose::ShadowMap
        {
            item.bounds = outline.bounds(object, camera);
            gatherer.instances.outlined_cuts.extend(object.cut.map(|_| index));
        }
        return Ok(Some(item));
    }
    // A translucent object is two items: its opaque part with its cap, then the rest.
    let blended = &mut gatherer.instances.blended;
    if index == objects.len() {
        blended.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }
    if let Some(&(_, again)) = blended.get(index - objects.len()) {
        return Ok(Some(Item { blended: true, closed: false, ..objects[again].item() }));
    }
    let cap = gatherer.instances.part_cap(index as u32);
    Ok(cap.map(|cap| Item { part_cap: Some(cap.color), ..objects[cap.object].item() }))
}

/// The z of an object's middle in view space.
fn depth_of(object: &Object<'_>, view: &View) -> f32 {
    let center = object.world_from_object.transform_point3(object.bounds().center());
    view.view_from_world.transform_point3(center).z
}
