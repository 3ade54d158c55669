//! The description of a device and of its allocator, and the frames and timers on it.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use ash::vk::{self, Handle};
use ashfx::capi::*;
use ashfx::host::Host;

use super::attempt::{Outcome, made, ok, out};
use super::rig::{self, gpu_desc, shape};
use super::spoiler::{Spoiler, search_calls, spoil};
use crate::common::with_host;
use crate::engine::Effort;

searches! { device: 300 }

/// Gives each request memory of its own. `host` is the [`Host`].
unsafe extern "C" fn allocate(
    host: *mut c_void,
    request: *const AshfxAllocationRequest,
    allocation: *mut AshfxAllocation,
) -> vk::Result {
    let (host, request) = (&*host.cast::<Host>(), *request);
    let device = host.gpu().device();
    let is_mapped = request.required_flags.contains(vk::MemoryPropertyFlags::HOST_VISIBLE);
    let coherent = vk::MemoryPropertyFlags::HOST_COHERENT;
    let flags = if is_mapped { request.required_flags | coherent } else { request.required_flags };
    let all = host.instance().get_physical_device_memory_properties(host.info().physical_device);
    let suits = |&index: &u32| {
        request.requirements.memory_type_bits >> index & 1 == 1
            && all.memory_types[index as usize].property_flags.contains(flags)
    };
    let info = vk::MemoryAllocateInfo::default()
        .allocation_size(request.requirements.size)
        .memory_type_index((0..all.memory_type_count).find(suits).unwrap());
    let memory = device.allocate_memory(&info, None).unwrap();
    let map = || device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
    let (mapped, handle) = (is_mapped.then(map).unwrap_or_default(), memory.as_raw() as *mut _);
    *allocation = AshfxAllocation { memory, offset: 0, mapped, handle };
    vk::Result::SUCCESS
}

unsafe extern "C" fn release(host: *mut c_void, handle: *mut c_void) {
    let memory = vk::DeviceMemory::from_raw(handle as u64);
    (*host.cast::<Host>()).gpu().device().free_memory(memory, None);
}

/// Uploads a mesh in a timed frame, waits for that, and reads the timing.
unsafe fn timed_frame(s: &Spoiler, host: *mut Host, gpu: &AshfxGpu, number: u64) -> Outcome {
    let _mesh = made(|out| ashfx_mesh_create(s.handle(gpu), &*shape(AshfxShape::Quad), out))?;
    ok(ashfx_gpu_set_timing(s.handle(gpu), s.numbers(vk::TRUE)))?;
    // Every earlier frame has finished, so any claim that ashfx accepts is true.
    let (number, finished) = s.numbers((number, ASHFX_NO_FRAME));
    let mut frame = made(|out| ashfx_frame_begin(s.handle(gpu), number, finished, out))?;
    let mut record = |cmd: vk::CommandBuffer| {
        let spoiled_cmd = || s.handle(cmd).unwrap_or_default();
        ok(ashfx_frame_prepare(s.handle(&mut frame), spoiled_cmd(), std::ptr::null(), s.count(0)))?;
        let name = s.pointer(b"pass\0").cast();
        let timer = out(|out| ashfx_frame_start_timer(s.handle(&frame), spoiled_cmd(), name, out))?;
        // A timer that is left running is an error of `ashfx_frame_end`.
        ok(ashfx_frame_stop_timer(s.handle(&frame), s.numbers(timer)))
    };
    let recorded = (*host).submit(|_, cmd| Ok(record(cmd))).unwrap();
    (*host).wait().unwrap();
    recorded.and(ok(ashfx_frame_end(Some(frame))))?;

    ok(ashfx_gpu_finish(s.handle(gpu), s.numbers(number)))?;
    let mut timings = [MaybeUninit::<AshfxTiming>::uninit(); 2];
    let (first, capacity) = (s.handle(timings.as_mut_ptr()).unwrap_or_default(), s.count(2));
    out(|out| ashfx_gpu_take_timings(s.handle(gpu), first.cast(), capacity, out)).map(drop)
}

fn device(effort: Effort) {
    with_host(|host| unsafe {
        let (host, features) = (&raw mut *host, vk::PhysicalDeviceFeatures::default());
        search_calls("device.txt", effort, |s| {
            let callbacks = spoil!(
                s,
                AshfxAllocator {
                    allocate: Some(allocate),
                    release: Some(release),
                    ..Default::default()
                },
                [allocate, release, flush, invalidate]
            );
            // Only the callbacks read this, so ashfx cannot check it.
            let allocator = AshfxAllocator { user: host.cast(), ..callbacks };
            let desc = spoil!(
                s,
                AshfxGpuDesc {
                    enabled_features: &features,
                    allocator: &allocator,
                    ..gpu_desc(&*host)
                },
                [
                    get_instance_proc_addr,
                    instance,
                    physical_device,
                    device,
                    enabled_features,
                    allocator,
                    pipeline_cache
                ]
            );
            let gpu = out(|out| ashfx_gpu_create(s.pointer(&desc), out))?;
            let outcome = (5..7).try_for_each(|number| timed_frame(s, host, &*gpu, number));
            rig::ok(ashfx_gpu_destroy(gpu));
            outcome
        });
        Ok(())
    });
}
