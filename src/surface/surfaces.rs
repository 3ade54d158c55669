//! The built-in material on one target.

use std::sync::{Arc, Mutex};

use ash::vk::{self, CullModeFlags as Cull};

use super::bindings::{Bindings, Constants, STAGES};
use super::pipelines::Pipelines;
use super::recorder::Recorder;
use super::variant::{Purpose, Variant};
use super::{MAX_OBJECTS, Object};
use crate::cut::Cutter;
use crate::gpu::{Frame, Gpu, PipelineLayout, Target, lock};
use crate::light::Lights;
use crate::mask::{self, Item, Masks, Mode, Phase, Role, Subject};
use crate::panel::Panel;
use crate::{Error, Result, View};

/// Draws objects and panels into one target. Threads can share it.
///
/// It holds only pipelines. For a new format or sample count make another: meshes, paint and
/// scratches are not affected.
#[derive(Debug)]
pub struct Surfaces {
    pub(super) masks: Masks,
    pub(super) pipelines: Pipelines,
    pub(super) bindings: Arc<Bindings>,
    /// Memory for the order of a view's blended draws.
    idle: Mutex<Vec<Vec<(f32, usize)>>>,
}

impl Surfaces {
    /// Prepares to draw on `target`, from the next prepared frame on. Pipelines are made when they
    /// are first needed, or ahead by [`Surfaces::warm`].
    ///
    /// # Safety
    /// `target` truly describes a pass of this device.
    pub unsafe fn new(gpu: &Gpu, target: &Target, mode: Mode) -> Result<Self> {
        let bindings = gpu.shared(|| Bindings::new(gpu))?;
        // SAFETY: the caller's promise; three sets of few descriptors are within every device's limits.
        unsafe {
            let masks = Masks::new(gpu, target, mode)?;
            let sets = [bindings.view.raw(), mask::set_layout(gpu)?, bindings.object.raw()];
            let layout = PipelineLayout::new::<Constants>(gpu, "surface", &sets, STAGES)?;
            Ok(Self {
                pipelines: Pipelines::new(gpu, target, layout),
                masks,
                bindings,
                idle: Mutex::default(),
            })
        }
    }

    /// Draws one view of the objects and panels. In [`Mode::Shadow`] the lights are not read.
    ///
    /// It leaves the view's viewport and scissor set, and the pipeline, descriptor sets 0 to 2, push
    /// constants, vertex buffers 0 to 5 and the index buffer changed.
    ///
    /// # Safety
    /// `cmd` belongs to the prepared `frame`, and is recording inside the target's pass, with depth
    /// and stencil writable. The view's scissor lies within the render area. Every value was made
    /// from the same [`Gpu`], and any shadow map in `lights` is as its description says.
    pub unsafe fn draw(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        view: &View,
        lights: &Lights,
        panels: &[Panel],
        objects: &[Object<'_>],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.draw_phases(
                frame,
                cmd,
                view,
                lights,
                (panels, objects),
                &self.masks.mode().phases(),
            )
        }
    }

    /// As [`Surfaces::draw`] for some phases only, so that a host can draw its own world in between.
    ///
    /// # Safety
    /// As for [`Surfaces::draw`].
    pub unsafe fn draw_phases(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        view: &View,
        lights: &Lights,
        (panels, objects): (&[Panel], &[Object<'_>]),
        phases: &[Phase],
    ) -> Result<()> {
        Error::check_limit("the number of objects", objects.len() as u64, MAX_OBJECTS as u64)?;
        let purpose = self.purpose(lights);
        let mut blended = lock(&self.idle).pop().unwrap_or_default();
        blended.clear();
        for (index, object) in objects.iter().enumerate() {
            object.validate(frame, index)?;
            if purpose != Purpose::ShadowMap && object.is_translucent() {
                let center = object
                    .world_from_object
                    .transform_point3(object.mesh.geometry().bounds().center());
                blended.push((view.view_from_world.transform_point3(center).z, index));
            }
        }
        blended.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        // A translucent object is two items: its opaque part with its cap, then the rest, far to near.
        let again = |&(_, index): &(f32, usize)| Item {
            blended: true,
            closed: false,
            ..objects[index].item()
        };
        let items = objects.iter().map(Object::item).chain(blended.iter().map(again));
        let plan = self.masks.plan(frame, view, panels, items)?;
        let lights = if purpose == Purpose::ShadowMap { &Lights::default() } else { lights };
        let mut recorder = Recorder::new(self, frame, cmd, &plan, purpose);
        // SAFETY: the caller's promise.
        unsafe {
            let set = self.bindings.view_set(frame, plan.camera(), lights)?;
            self.pipelines.layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
            plan.record(cmd, phases, |draw| {
                recorder.begin(draw);
                match draw.subject {
                    Subject::Item(index) => match objects.get(index) {
                        Some(object) => recorder.object(draw, object, false),
                        None => {
                            recorder.object(draw, &objects[blended[index - objects.len()].1], true)
                        }
                    },
                    Subject::Cap(index) => recorder.cap(draw, &objects[index]),
                    Subject::Front(index) => recorder.card(draw, Some(&panels[index])),
                    Subject::Back(_) => recorder.card(draw, None),
                }
            })?;
        }
        lock(&self.idle).push(blended);
        Ok(())
    }

    /// Makes every pipeline that these objects and panels can need from any view, so that no frame
    /// has to. Transforms, colors and the positions of cutters make no difference. Any thread can.
    pub fn warm(&self, lights: &Lights, panels: &[Panel], objects: &[Object<'_>]) -> Result<()> {
        let purpose = self.purpose(lights);
        let make = |variant| self.pipelines.get(&self.masks, variant).map(drop);
        for panel in panels.iter().filter(|_| purpose != Purpose::ShadowMap) {
            for (role, covered) in
                [Role::Fill, Role::Border].into_iter().flat_map(|r| [(r, false), (r, true)])
            {
                make(Variant::card(Some(panel), role, covered))?;
                make(Variant::card(None, role, covered))?;
            }
        }
        for object in objects {
            for role in Role::ALL.into_iter().filter(|&role| self.may_take(object, role)) {
                match role {
                    Role::Cap | Role::CurvedCap => make(Variant::cap(object, role, purpose))?,
                    Role::Count | Role::ClippedCount => make(Variant::mask(object, role))?,
                    _ => surface_variants(object, role, purpose).try_for_each(make)?,
                }
            }
        }
        Ok(())
    }

    fn purpose(&self, lights: &Lights) -> Purpose {
        match self.masks.mode() {
            Mode::Shadow => Purpose::ShadowMap,
            _ => Purpose::Color { shadowed: lights.shadows.is_some() },
        }
    }

    fn may_take(&self, object: &Object<'_>, role: Role) -> bool {
        let round = object.cut.is_some_and(|cut| matches!(cut.cutter, Cutter::Sphere { .. }));
        let capped = object.mesh.is_closed && object.cut.is_some_and(|cut| cut.cap.is_some());
        let clipped = self.masks.clips() && object.cut.is_some() && !round;
        match role {
            Role::Plain => true,
            Role::Windowed => object.panel.is_some(),
            Role::Masked => object.panel.is_some() || object.cut.is_some(),
            Role::Clipped => clipped,
            Role::Count => capped,
            Role::ClippedCount => capped && clipped,
            Role::Cap => capped && !round,
            Role::CurvedCap => capped && round,
            Role::MaskedDepth | Role::Equal | Role::Fill | Role::Border => false,
        }
    }
}

/// Every variant that the surface of an object can be drawn with in one role.
fn surface_variants(
    object: &Object<'_>,
    role: Role,
    purpose: Purpose,
) -> impl Iterator<Item = Variant> {
    let blends = object.is_translucent() && purpose != Purpose::ShadowMap;
    let culled = [Cull::BACK, Cull::FRONT].into_iter().filter(move |_| blends || object.is_solid());
    let draws = [(Cull::NONE, false)].into_iter().chain(culled.map(move |cull| (cull, blends)));
    draws.flat_map(move |(cull, blended)| {
        object.parts().map(move |(_, skin)| {
            Variant::surface(object, skin, role, purpose, blended).culling(cull)
        })
    })
}
