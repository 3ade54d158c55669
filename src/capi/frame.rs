//! A frame: its start and end, the work before its passes, and its timers.

use std::ffi::{CStr, c_char};
use std::mem::{self, MaybeUninit};
use std::sync::{Arc, Mutex};

use ash::vk;

use super::arguments::{array, create_boxed, give, given, vulkan_handle};
use super::canvas::AshfxCanvas;
use super::device::{AshfxGpu, Shared};
use super::plan::PlanMemory;
use super::pose::{AshfxPose, AshfxPosedVertices, pose_of};
use super::scene::SceneMemory;
use super::status::{AshfxStatus, guard};
use crate::error::ensure;
use crate::gpu::{Frame, Prepare, Timer, lock, recycle};
use crate::{Error, Result};

/// For `newest_finished`, while no frame has finished.
pub const ASHFX_NO_FRAME: u64 = 0xffff_ffff_ffff_ffff;

/// A frame being recorded. Once it is prepared, threads can share it.
pub struct AshfxFrame {
    pub(super) frame: Frame,
    pub(super) memory: Mutex<FrameMemory>,
    device: Arc<Shared>,
}

/// What is kept of a frame that has ended: the memory of its handle, and that of its conversions.
pub(super) type EndedFrame = (Box<MaybeUninit<AshfxFrame>>, FrameMemory);

/// What conversions need in a frame. Later frames use it again, and so allocate none of it.
#[derive(Default)]
pub(super) struct FrameMemory {
    pub idle_scenes: Vec<SceneMemory>,
    pub idle_plans: Vec<PlanMemory>,
    /// What the host's `AshfxPlan`s point into.
    pub plans: Vec<PlanMemory>,
    timers: Vec<Option<Timer<'static>>>,
    effects: Vec<[usize; 2]>,
    addresses: Vec<usize>,
}

impl AshfxFrame {
    /// Prepares the effect of each handle. `effect_of` also gets the handle's index.
    unsafe fn prepare<T>(
        &mut self,
        cmd: vk::CommandBuffer,
        handles: &[*mut T],
        effect_of: impl Fn(usize, &mut T) -> Result<&mut dyn Prepare>,
    ) -> Result<()> {
        let (cmd, mut memory) = (vulkan_handle(cmd, "cmd")?, lock(&self.memory));
        ensure!(!handles.contains(&std::ptr::null_mut()), "a handle in the list is null");
        memory.addresses.clear();
        memory.addresses.extend(handles.iter().map(|handle| handle.addr()));
        memory.addresses.sort_unstable();
        ensure!(memory.addresses.is_sorted_by(|a, b| a < b), "a handle is listed twice");

        let mut effects: Vec<&mut dyn Prepare> = recycle(mem::take(&mut memory.effects));
        for (index, &handle) in handles.iter().enumerate() {
            effects.push(effect_of(index, &mut *handle)?);
        }
        let prepared = self.frame.prepare(cmd, &mut effects);
        memory.effects = recycle(effects);
        prepared
    }
}

/// Begins a frame. `number` rises from frame to frame, and is no swapchain index. `newest_finished`
/// is the newest frame whose fence you have seen, or `ASHFX_NO_FRAME`. Any number may be in flight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_frame_begin(
    gpu: Option<&AshfxGpu>,
    number: u64,
    newest_finished: u64,
    frame: Option<&mut MaybeUninit<*mut AshfxFrame>>,
) -> AshfxStatus {
    create_boxed(frame, || {
        let device = given(gpu, "gpu")?.shared.clone();
        let finished = (newest_finished != ASHFX_NO_FRAME).then_some(newest_finished);
        let frame = device.gpu.begin_frame(number, finished)?;
        let ended = lock(&device.idle).pop();
        let (handle, memory) = ended.unwrap_or_else(|| (Box::new_uninit(), FrameMemory::default()));
        Ok(Box::write(handle, AshfxFrame { frame, memory: memory.into(), device }))
    })
}

/// Records waiting uploads, and the changes to `canvases`, before any pass of the frame. It may be
/// called again with further canvases. `cmd` is a primary command buffer outside a render pass:
/// submit it even after an error, on one queue and in the order of these calls.
///
/// It leaves pipelines, descriptor sets, vertex buffers, push constants and dynamic state changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_frame_prepare(
    frame: Option<&mut AshfxFrame>,
    cmd: vk::CommandBuffer,
    canvases: *const *mut AshfxCanvas,
    canvas_count: usize,
) -> AshfxStatus {
    guard(|| {
        let canvases = array(canvases, canvas_count, "canvases")?;
        given(frame, "frame")?.prepare(cmd, canvases, |_, canvas| Ok(canvas.canvas()))
    })
}

/// Puts each of `vertices` in the pose with the same index, or for a null pose leaves it as it is. It is
/// a further `ashfx_frame_prepare`, with the same rules. A pose that has not changed costs nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_frame_skin(
    frame: Option<&mut AshfxFrame>,
    cmd: vk::CommandBuffer,
    vertices: *const *mut AshfxPosedVertices,
    poses: *const *const AshfxPose,
    count: usize,
) -> AshfxStatus {
    guard(|| {
        let (vertices, poses) =
            (array(vertices, count, "vertices")?, array(poses, count, "poses")?);
        given(frame, "frame")?.prepare(cmd, vertices, |index, AshfxPosedVertices(vertices)| {
            pose_of(poses[index]).map_or(Ok(()), |pose| vertices.set_pose(pose))?;
            Ok(vertices)
        })
    })
}

/// Ends the recording of a frame, and frees the handle with its plans, even if it fails. It does not
/// matter whether the frame has been submitted.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_frame_end(frame: Option<Box<AshfxFrame>>) -> AshfxStatus {
    guard(|| {
        let handle = Box::into_raw(given(frame, "frame")?);
        // SAFETY: the frame is moved out once, and its box then counts as empty.
        let (frame, handle) = unsafe { (handle.read(), Box::from_raw(handle.cast())) };
        let mut memory = mem::take(&mut *lock(&frame.memory));
        // Dropping a timer would record into a command buffer that may have ended.
        let running = memory.timers.drain(..).flatten().map(mem::forget).count();
        memory.idle_plans.extend(memory.plans.drain(..).rev());
        lock(&frame.device.idle).push((handle, memory));
        ensure!(running == 0, "{running} timers of the frame were not stopped");
        Ok(())
    })
}

/// Starts to time what is recorded into `cmd`, if timing is on and the frame is prepared. A frame
/// has room for 128 timers. Each different `name` is kept for as long as the gpu.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_frame_start_timer(
    frame: Option<&AshfxFrame>,
    cmd: vk::CommandBuffer,
    name: *const c_char,
    timer: Option<&mut MaybeUninit<u32>>,
) -> AshfxStatus {
    give(timer, || {
        let (frame, cmd) = (given(frame, "frame")?, vulkan_handle(cmd, "cmd")?);
        ensure!(!name.is_null(), "name is null");
        let name = frame.device.keep_name(&CStr::from_ptr(name).to_string_lossy());
        // The timer borrows from the frame, which does not move, and ends it before it is freed.
        let timer = mem::transmute::<Timer<'_>, Timer<'static>>(frame.frame.time(cmd, name));
        let timers = &mut lock(&frame.memory).timers;
        timers.push(Some(timer));
        Ok(timers.len() as u32 - 1)
    })
}

/// Stops a timer, while the command buffer that it was started in is recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_frame_stop_timer(
    frame: Option<&AshfxFrame>,
    timer: u32,
) -> AshfxStatus {
    guard(|| {
        let timers = &mut lock(&given(frame, "frame")?.memory).timers;
        let running = timers.get_mut(timer as usize).and_then(Option::take);
        running.map(drop).ok_or_else(|| Error::Invalid(format!("timer {timer} is not running")))
    })
}
