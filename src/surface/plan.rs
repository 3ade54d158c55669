//! A view that the built-in material has planned.

use ash::vk;

use super::recorder::Recorder;
use super::variant::Purpose;
use super::{MAX_OBJECTS, Object, Surfaces};
use crate::gpu::{Frame, lock};
use crate::light::Lights;
use crate::mask::{Item, Phase, Plan, Subject};
use crate::panel::Panel;
use crate::{Error, Result, View};

/// A translucent object's depth in view space, and its index.
pub(super) type Blended = (f32, usize);

/// The draws of one view in one frame, for a host that does work of its own between phases.
pub struct SurfacePlan<'a> {
    surfaces: &'a Surfaces,
    frame: &'a Frame,
    plan: Plan<'a>,
    purpose: Purpose,
    view_set: vk::DescriptorSet,
    panels: &'a [Panel],
    objects: &'a [Object<'a>],
    /// From far to near.
    blended: Vec<Blended>,
}

impl Surfaces {
    /// Plans one view of the objects and panels, and uploads what its draws read. It records
    /// nothing. In [`Mode::Shadow`](crate::mask::Mode) the lights are not read.
    ///
    /// # Safety
    /// Every value was made from the [`Gpu`](crate::gpu::Gpu) of the prepared `frame`, and any
    /// shadow map in `lights` is as its description says.
    pub unsafe fn plan<'a>(
        &'a self,
        frame: &'a Frame,
        view: &View,
        lights: &Lights,
        panels: &'a [Panel],
        objects: &'a [Object<'a>],
    ) -> Result<SurfacePlan<'a>> {
        Error::check_limit("the number of objects", objects.len() as u64, MAX_OBJECTS as u64)?;
        let purpose = self.purpose(lights);
        let mut blended = lock(&self.idle).pop().unwrap_or_default();
        blended.clear();
        // Planning is bound by memory, so objects are checked as the planner comes to them.
        let mut fault = None;
        let items = (0..).map_while(|index| match objects.get(index) {
            Some(object) => {
                if let Err(error) = object.validate(frame, index) {
                    fault = Some(error);
                    return None;
                }
                if purpose != Purpose::ShadowMap && object.is_translucent() {
                    blended.push((depth_of(object, view), index));
                }
                Some(object.item())
            }
            // A translucent object is two items: its opaque part with its cap, then the rest.
            None => {
                if index == objects.len() {
                    blended.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
                }
                let (_, again) = *blended.get(index - objects.len())?;
                Some(Item { blended: true, closed: false, ..objects[again].item() })
            }
        });
        let plan = self.masks.plan(frame, view, panels, items)?;
        fault.map_or(Ok(()), Err)?;
        let lights = if purpose == Purpose::ShadowMap { &Lights::default() } else { lights };
        // SAFETY: the caller's promise.
        let view_set = unsafe { self.bindings.view_set(frame, plan.camera(), lights) }?;
        Ok(SurfacePlan { surfaces: self, frame, plan, purpose, view_set, panels, objects, blended })
    }
}

impl SurfacePlan<'_> {
    /// Records some phases, in the order given.
    ///
    /// It leaves the view's viewport and scissor set, and the pipeline, descriptor sets 0 to 2, push
    /// constants, vertex buffers 0 to 5 and the index buffer changed.
    ///
    /// # Safety
    /// `cmd` belongs to the plan's frame, and is recording inside the target's pass, with depth and
    /// stencil writable. The view's scissor lies within the render area.
    pub unsafe fn record(&self, cmd: vk::CommandBuffer, phases: &[Phase]) -> Result<()> {
        let Self { surfaces, frame, plan, panels, objects, blended, .. } = self;
        let mut recorder = Recorder::new(surfaces, frame, cmd, plan, self.purpose);
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: the caller's promise, and that made to `Surfaces::plan`.
        unsafe {
            surfaces.pipelines.layout.bind_set(cmd, graphics, 0, self.view_set, &[]);
            plan.record(cmd, phases, |draw| {
                recorder.begin(draw);
                match draw.subject {
                    Subject::Item(index) => {
                        let again = index.checked_sub(objects.len()).map(|nth| blended[nth].1);
                        recorder.object(draw, &objects[again.unwrap_or(index)], again.is_some())
                    }
                    Subject::Cap(index) => recorder.cap(draw, &objects[index]),
                    Subject::Front(index) => recorder.card(draw, Some(&panels[index])),
                    Subject::Back(_) => recorder.card(draw, None),
                }
            })
        }
    }
}

impl Drop for SurfacePlan<'_> {
    fn drop(&mut self) {
        lock(&self.surfaces.idle).push(std::mem::take(&mut self.blended));
    }
}

/// The z of an object's middle in view space.
fn depth_of(object: &Object<'_>, view: &View) -> f32 {
    let center =
        object.world_from_object.transform_point3(object.mesh.geometry().bounds().center());
    view.view_from_world.transform_point3(center).z
}
