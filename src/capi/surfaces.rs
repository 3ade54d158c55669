//! Drawing with the built-in material.

use std::mem::MaybeUninit;

use arrayvec::ArrayVec;
use ash::vk;

use super::arguments::{create, destroy, given, vulkan_handle};
use super::device::{AshfxGpu, gpu_of};
use super::frame::AshfxFrame;
use super::lights::read_lights;
use super::plan::{ASHFX_ALL_PHASES, AshfxPhase};
use super::scene::{AshfxScene, SceneMemory};
use super::status::{AshfxStatus, guard};
use super::target::{AshfxTarget, AshfxView, read_target, read_view};
use crate::error::ensure;
use crate::mask::{Mode, Phase};
use crate::surface::Surfaces;

/// The built-in material's pipelines for one pass. Threads can share it.
pub struct AshfxSurfaces {
    surfaces: Surfaces,
    mode: Mode,
}

/// Prepares to draw in a pass, from the next prepared frame on. For a new format or sample count
/// make another: meshes, materials and canvases stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_surfaces_create(
    gpu: Option<&AshfxGpu>,
    target: *const AshfxTarget,
    surfaces: Option<&mut MaybeUninit<*mut AshfxSurfaces>>,
) -> AshfxStatus {
    create(surfaces, || {
        let (gpu, (target, mode)) = (gpu_of(gpu)?, read_target(target)?);
        Ok(AshfxSurfaces { surfaces: Surfaces::new(gpu, &target, mode)?, mode })
    })
}

/// Makes every pipeline that a scene's objects and panels can need, so that no frame has to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_surfaces_warm(
    surfaces: Option<&AshfxSurfaces>,
    scene: *const AshfxScene,
) -> AshfxStatus {
    guard(|| {
        let surfaces = &given(surfaces, "surfaces")?.surfaces;
        SceneMemory::with(None, scene, |scene, memory| {
            let lights = read_lights(scene.lights)?;
            surfaces.warm(&lights, &memory.panels, &memory.objects(scene)?.all()?)
        })
    })
}

/// Draws one view of a scene's objects and panels, in a prepared frame and inside the pass. `phases` is
/// `ASHFX_ALL_PHASES`, or some `AshfxPhase` bits if you draw between them; each call plans anew.
///
/// It leaves the pipeline, descriptor sets 0 to 3, push constants, vertex and index buffers and dynamic
/// state changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_surfaces_draw(
    surfaces: Option<&AshfxSurfaces>,
    frame: Option<&AshfxFrame>,
    cmd: vk::CommandBuffer,
    view: *const AshfxView,
    scene: *const AshfxScene,
    phases: u32,
) -> AshfxStatus {
    guard(|| {
        let AshfxSurfaces { surfaces, mode } = given(surfaces, "surfaces")?;
        let (frame, cmd) = (given(frame, "frame")?, vulkan_handle(cmd, "cmd")?);
        let view = read_view(view)?;
        ensure!((1..=ASHFX_ALL_PHASES).contains(&phases), "{phases:#x} is no set of phases");
        let is_wanted = |&phase: &Phase| phases & AshfxPhase::from(phase) as u32 != 0;
        let phases: ArrayVec<Phase, 8> = mode.phases().into_iter().filter(is_wanted).collect();
        SceneMemory::with(Some(frame), scene, |scene, memory| {
            let lights = read_lights(scene.lights)?;
            let objects = memory.objects(scene)?;
            let plan =
                surfaces.plan_list(&frame.frame, &view, &lights, &memory.panels, &objects)?;
            plan.record(cmd, &phases)
        })
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_surfaces_destroy(surfaces: Option<Box<AshfxSurfaces>>) -> AshfxStatus {
    destroy(surfaces)
}
