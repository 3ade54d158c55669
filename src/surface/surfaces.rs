//! The built-in material on one target.

use std::sync::{Arc, Mutex};

use ash::vk::{self, CullModeFlags as Cull};

use super::bindings::{Bindings, STAGES};
use super::instances::Instances;
use super::outline::OutlineParams;
use super::pipelines::Pipelines;
use super::run_data::RunData;
use super::switches::{Purpose, Shards};
use super::variant::Variant;
use super::{Deformed, Object, Shading};
use crate::crystal::ShardTables;
use crate::cut::Cutter;
use crate::gpu::{Frame, Gpu, PipelineLayout, Target};
use crate::light::Lights;
use crate::mask::{self, Masks, Mode, Role};
use crate::panel::Panel;
use crate::{Result, View};

/// Draws objects and panels into one target. Threads can share it.
///
/// It holds only pipelines. For a new format or sample count make another: meshes, paint and
/// scratches are not affected.
#[derive(Debug)]
pub struct Surfaces {
    pub(super) masks: Masks,
    pub(super) pipelines: Pipelines,
    pub(super) bindings: Arc<Bindings>,
    /// The memory of dropped plans, which later ones reuse.
    pub(super) idle: Mutex<Vec<(Instances, RunData, Vec<Object<'static>>)>>,
}

impl Surfaces {
    /// Prepares to draw on `target`, from the next prepared frame on. Pipelines are made when they
    /// are first needed, or ahead by [`Surfaces::warm`].
    ///
    /// # Safety
    /// `target` truly describes a pass of this device.
    pub unsafe fn new(gpu: &Gpu, target: &Target, mode: Mode) -> Result<Self> {
        target.check_float_color()?;
        let bindings = gpu.shared(|| Bindings::new(gpu))?;
        // SAFETY: the caller's promise; four sets of few descriptors are within every device's limits.
        unsafe {
            let masks = Masks::lazy(gpu, target, mode)?;
            let sets = [
                mask::set_layout(gpu)?,
                bindings.view.raw(),
                bindings.images.raw(),
                bindings.outline.raw(),
            ];
            let layout = PipelineLayout::new::<OutlineParams>(gpu, "surface", &sets, STAGES)?;
            Ok(Self {
                pipelines: Pipelines::new(gpu, target, layout),
                masks,
                bindings,
                idle: Mutex::default(),
            })
        }
    }

    /// Plans one view, and records all of [`Mode::phases`].
    ///
    /// # Safety
    /// As for [`Surfaces::plan`] and [`SurfacePlan::record`](super::SurfacePlan::record), which also
    /// says what state is left changed.
    pub unsafe fn draw(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        view: &View,
        lights: &Lights,
        panels: &[Panel],
        objects: &[Object<'_>],
    ) -> Result<()> {
        let phases = self.masks.mode().phases();
        // SAFETY: the caller's promise.
        unsafe { self.plan(frame, view, lights, panels, objects)?.record(cmd, &phases) }
    }

    /// Makes every pipeline that these objects and panels can need from any view, so that no frame
    /// has to. Transforms, colors and the positions of cutters make no difference. Any thread can call it.
    ///
    /// It also requests the [`ShardTables`] of their crystals.
    pub fn warm(&self, lights: &Lights, panels: &[Panel], objects: &[Object<'_>]) -> Result<()> {
        let purpose = self.purpose(lights);
        let make = |variant| self.pipelines.get(&self.masks, variant).map(drop);
        if !panels.is_empty() || objects.iter().any(|object| object.cut.is_some()) {
            self.masks.warm()?;
        }
        for panel in panels.iter().filter(|_| purpose != Purpose::ShadowMap) {
            for (role, covered) in
                [Role::Fill, Role::Border].into_iter().flat_map(|r| [(r, false), (r, true)])
            {
                make(Variant::panel(Some(panel), role, covered, purpose))?;
                make(Variant::panel(None, role, covered, purpose))?;
            }
        }
        for object in objects {
            object.deformed.as_ref().map_or(Ok(()), Deformed::validate)?;
            if let (Shading::Crystal(crystal), Purpose::Color { .. }) =
                (&object.material.shading, purpose)
            {
                ShardTables::of(&self.pipelines.gpu)?.request(crystal);
            }
            for role in Role::ALL.into_iter().filter(|&role| self.may_take(object, role)) {
                match role {
                    Role::Cap | Role::CurvedCap => {
                        let cap = Variant::cap(object, role, purpose);
                        Shards::ALL.into_iter().try_for_each(|kind| make(cap.with_shards(kind)))?;
                    }
                    Role::Count | Role::ClippedCount => {
                        let count = Variant::mask(object, role);
                        make(count)?;
                        make(count.counting_mirrored(object.drawn_pose().is_some()))?;
                    }
                    _ => {
                        let outlines = outline_variants(object, role)
                            .filter(|_| purpose != Purpose::ShadowMap);
                        let behind_panel = object.panel.map(|_| purpose.unshadowed());
                        (behind_panel.into_iter().chain([purpose]))
                            .flat_map(|purpose| surface_variants(object, role, purpose))
                            .chain(outlines)
                            .try_for_each(make)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn purpose(&self, lights: &Lights) -> Purpose {
        match self.masks.mode() {
            Mode::Shadow => Purpose::ShadowMap,
            _ => Purpose::Color { shadowed: lights.shadows.is_some() },
        }
    }

    fn may_take(&self, object: &Object<'_>, role: Role) -> bool {
        let round = object.cut.is_some_and(|cut| matches!(cut.cutter, Cutter::Sphere { .. }));
        let capped =
            !object.mesh.counted().is_empty() && object.cut.is_some_and(|cut| cut.cap.is_some());
        let clips = self.masks.clips();
        let clipped = clips && object.cut.is_some() && !round;
        match role {
            Role::Plain => true,
            Role::Windowed => object.panel.is_some(),
            Role::Masked => object.panel.is_some() || object.cut.is_some(),
            Role::Clipped => clipped || (clips && object.panel.is_some()),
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
    object.parts().flat_map(move |(_, front)| {
        let blends = object.is_translucent_with(front) && purpose != Purpose::ShadowMap;
        let hides_back = object.hides_back_faces() || object.material.is_single_sided(front);
        let culled = [(false, hides_back), (true, blends)].into_iter().filter(|it| it.1);
        let culled =
            culled.flat_map(|(blended, _)| [(Cull::BACK, blended), (Cull::FRONT, blended)]);
        let unculled = [(Cull::NONE, false), (Cull::NONE, blends && object.needs_sorting())];
        unculled.into_iter().chain(culled).flat_map(move |(cull, blended)| {
            let variant = Variant::surface(object, front, role, purpose, blended).culling(cull);
            Shards::ALL.map(|kind| variant.with_shards(kind))
        })
    })
}

/// The same for its outline.
fn outline_variants(object: &Object<'_>, role: Role) -> impl Iterator<Item = Variant> {
    let of_edges = object.parts().map(move |(_, front)| Variant::outline(object, front, role));
    let of_cut =
        (object.cut.is_some() || object.panel.is_some()).then(|| Variant::cut_lines(object, role));
    of_edges.chain(of_cut).filter(|_| object.material.outline.is_some())
}
