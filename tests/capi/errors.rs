//! Bad arguments are a status and a message.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk::{self, Handle};
use ashfx::capi::*;
use glam::{Mat4, Vec3};

use crate::attempt::{self, message};
use crate::common::with_host;
use crate::rig::{filled, gpu_desc, made, ok, out, shape, with_rig};

#[track_caller]
fn refused(status: AshfxStatus, words: &str) {
    assert!(matches!(status, AshfxStatus::Invalid | AshfxStatus::Limit), "{status:?}");
    assert!(message().contains(words), "{:?} does not say {words:?}", message());
}

unsafe fn bad_enum<E>() -> MaybeUninit<E> {
    std::mem::transmute_copy(&99_u32)
}

#[test]
fn a_wrong_size_is_refused_and_nothing_is_written() {
    let mut bytes = [7_u64; 64];
    for size in [0, 4, size_of::<AshfxSplat>() - 4, size_of::<AshfxSplat>() + 8] {
        refused(unsafe { ashfx_splat_init(bytes.as_mut_ptr().cast(), size) }, "AshfxSplat");
    }
    assert_eq!(bytes, [7; 64]);

    let cuts = [AshfxCut::default(), AshfxCut { struct_size: 0, ..AshfxCut::default() }];
    let scene = AshfxScene { cuts: cuts.as_ptr(), cut_count: 2, ..AshfxScene::default() };
    refused(pick(&scene), "AshfxCut 1 has the wrong size");
    refused(pick(&AshfxScene { struct_size: 0, ..scene }), "init function");
}

#[test]
fn an_impossible_number_of_joints_for_each_vertex_is_refused_before_any_is_read() {
    let (position, joints, weights) = ([0.0; 3], [0], [1.0]);
    let rig = AshfxRig {
        joint_count: 1,
        joints_per_vertex: u32::MAX,
        joints: joints.as_ptr(),
        weights: weights.as_ptr(),
        ..Default::default()
    };
    let positions = AshfxAttribute { first: position.as_ptr(), stride: 0 };
    let desc = AshfxGeometryDesc { vertex_count: 1, positions, rig: &rig, ..Default::default() };
    let status = unsafe { ashfx_geometry_create(&desc, Some(&mut MaybeUninit::uninit())) };
    refused(status, "joints_per_vertex");
}

fn pick(scene: *const AshfxScene) -> AshfxStatus {
    let (ray, mut hit) = (AshfxRay { origin: Vec3::Z, direction: -Vec3::Z }, MaybeUninit::uninit());
    unsafe { ashfx_scene_pick_object(scene, ray, hit.as_mut_ptr(), size_of::<AshfxHit>()) }
}

#[test]
fn a_scene_with_a_bad_pointer_count_index_or_enum_is_refused() {
    let empty = AshfxScene::default();
    let with_cut = |cut: AshfxCut| pick(&AshfxScene { cuts: &cut, cut_count: 1, ..empty });
    refused(pick(ptr::null()), "AshfxScene is null");
    refused(pick(&AshfxScene { panel_count: 1, ..empty }), "panels is null");
    refused(pick(&AshfxScene { object_count: usize::MAX, ..empty }), "number of objects");
    refused(with_cut(AshfxCut { plane_count: 7, ..AshfxCut::default() }), "plane_count is 7");
    let cutter = unsafe { bad_enum() };
    refused(with_cut(AshfxCut { cutter, ..AshfxCut::default() }), "99 is no AshfxCutter");
    let object = AshfxObject::default();
    refused(pick(&AshfxScene { objects: &object, object_count: 1, ..empty }), "mesh is null");

    let cube = shape(AshfxShape::Cube);
    let item = AshfxItem { cut: 0, geometry: &*cube, ..AshfxItem::default() };
    let scene = AshfxScene { items: &item, item_count: 1, ..empty };
    let (mut hit, size) = (MaybeUninit::uninit(), size_of::<AshfxHit>());
    let status =
        unsafe { ashfx_scene_pick_item(&scene, AshfxRay::default(), hit.as_mut_ptr(), size) };
    refused(status, "there is no cut 0");
}

#[test]
fn a_geometry_that_fails_leaves_a_null_handle() {
    let (positions, indices) = ([0.0_f32; 9], [0_u32, 1, 5]);
    let good = AshfxGeometryDesc {
        vertex_count: 3,
        positions: AshfxAttribute { first: positions.as_ptr(), stride: 0 },
        indices: indices.as_ptr().cast(),
        index_count: 3,
        ..AshfxGeometryDesc::default()
    };
    let narrow = AshfxAttribute { stride: 8, ..good.positions };
    for (desc, words) in [
        (good, "5"),
        (AshfxGeometryDesc { index_count: 2, ..good }, "whole triangles"),
        (AshfxGeometryDesc { vertex_count: usize::MAX, ..good }, "number of vertices"),
        (AshfxGeometryDesc { positions: narrow, ..good }, "stride"),
        (AshfxGeometryDesc { indices: ptr::null(), ..good }, "indices is null"),
        (AshfxGeometryDesc { index_type: vk::IndexType::from_raw(9), ..good }, "type"),
    ] {
        let mut handle = MaybeUninit::new(ptr::dangling_mut());
        refused(unsafe { ashfx_geometry_create(&desc, Some(&mut handle)) }, words);
        assert!(unsafe { handle.assume_init() }.is_null());
    }
    refused(unsafe { ashfx_geometry_create(&good, None) }, "output is null");
    ok(ashfx_geometry_destroy(None));
}

#[test]
fn misused_canvases_and_frames_are_refused() {
    with_rig(|rig| unsafe {
        let (gpu, quad) = (Some(rig.gpu), shape(AshfxShape::Quad));
        let desc = AshfxScratchDesc { resolution: 16, ..AshfxScratchDesc::default() };
        let mut cover = made(|out| ashfx_scratch_create(gpu, &*quad, &desc, out));
        let (place, splat) = (Mat4::IDENTITY.into(), AshfxSplat::default());
        refused(ashfx_ink_splat(Some(&mut cover), Some(&place), &splat, 1), "ink");
        refused(ashfx_level_splat(None, &splat, 1), "level is null");
        let status = ashfx_canvas_load(Some(&mut cover), [0_u8; 99].as_ptr().cast(), 99);
        assert_eq!(status, AshfxStatus::Saved);

        let gpu_pointer = ptr::from_ref(rig.gpu).cast_mut();
        let mut frame = made(|out| ashfx_frame_begin(gpu, 0, ASHFX_NO_FRAME, out));
        let twice = [ptr::from_mut(&mut *cover); 2];
        // It is refused before anything is recorded.
        let cmd = vk::CommandBuffer::from_raw(1);
        refused(ashfx_frame_prepare(Some(&mut frame), cmd, twice.as_ptr(), 2), "twice");
        let null = vk::CommandBuffer::null();
        refused(ashfx_frame_prepare(Some(&mut frame), null, twice.as_ptr(), 1), "cmd is null");
        refused(ashfx_frame_stop_timer(Some(&frame), 0), "not running");
        refused(ashfx_gpu_destroy(gpu_pointer), "frame has not ended");
        ok(ashfx_frame_end(Some(frame)));
        refused(ashfx_gpu_destroy(gpu_pointer), "still owned");
        ok(ashfx_canvas_destroy(Some(cover)));
    });
}

#[test]
fn a_target_that_no_pass_can_have_is_refused() {
    use vk::Format as F;
    with_rig(|rig| unsafe {
        let depth_format = rig.host.gpu().depth_stencil_format(Default::default()).unwrap();
        let colors = [F::R8G8B8A8_SRGB; 32];
        let good =
            AshfxTarget { color_formats: colors.as_ptr(), depth_format, ..Default::default() };
        for (target, words) in [
            (AshfxTarget { samples: vk::SampleCountFlags::from_raw(256), ..good }, "256 samples"),
            (AshfxTarget { color_attachment_count: 32, ..good }, "color attachments"),
            (AshfxTarget { color_formats: &F::from_raw(999), ..good }, "999, which is no VkFormat"),
            (AshfxTarget { color_formats: &depth_format, ..good }, "lacks COLOR_ATTACHMENT"),
            (AshfxTarget { color_formats: &F::UNDEFINED, ..good }, "color format is undefined"),
            (AshfxTarget { color_formats: &F::R32_UINT, ..good }, "integer format"),
            (AshfxTarget { depth_format: colors[0], ..good }, "lacks DEPTH_STENCIL_ATTACHMENT"),
            (AshfxTarget { stencil_format: F::D16_UNORM, ..good }, "one format that has both"),
            (AshfxTarget { stencil_bits: 1, ..good }, "no stencil format"),
        ] {
            let refusal = attempt::made(|out| ashfx_surfaces_create(Some(rig.gpu), &target, out));
            assert!(refusal.is_err_and(|it| it.contains(words)), "{words}: {}", message());
        }
    });
}

#[test]
fn an_allocator_that_fails_or_gives_no_memory_is_an_error_that_leaks_nothing() {
    /// Its user data counts what is allocated, and it is out of memory if that is not zero.
    unsafe extern "C" fn empty_handed(
        user: *mut c_void,
        _: *const AshfxAllocationRequest,
        allocation: *mut AshfxAllocation,
    ) -> vk::Result {
        (*allocation).memory = vk::DeviceMemory::null();
        match (*user.cast::<AtomicU32>()).fetch_add(1, Ordering::Relaxed) {
            0 => vk::Result::SUCCESS,
            _ => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
        }
    }
    unsafe extern "C" fn release(user: *mut c_void, _: *mut c_void) {
        (*user.cast::<AtomicU32>()).fetch_sub(1, Ordering::Relaxed);
    }

    with_host(|host| unsafe {
        let (count, cube) = (AtomicU32::new(0), shape(AshfxShape::Cube));
        let mut allocator = AshfxAllocator {
            user: count.as_ptr().cast(),
            allocate: Some(empty_handed),
            ..filled(|allocator, size| ashfx_allocator_init(allocator, size))
        };
        let create = |desc| ashfx_gpu_create(&desc, Some(&mut MaybeUninit::uninit()));
        refused(
            create(AshfxGpuDesc { allocator: &allocator, ..gpu_desc(host) }),
            "release is null",
        );
        refused(create(AshfxGpuDesc { device: vk::Device::null(), ..gpu_desc(host) }), "device");
        refused(create(AshfxGpuDesc::default()), "get_instance_proc_addr is null");

        allocator.release = Some(release);
        let desc = AshfxGpuDesc { allocator: &allocator, ..gpu_desc(host) };
        let gpu = out(|out| ashfx_gpu_create(&desc, out));
        let mesh = || ashfx_mesh_create(gpu.as_ref(), &*cube, Some(&mut MaybeUninit::uninit()));
        refused(mesh(), "the allocator gave no");
        assert_eq!(count.swap(1, Ordering::Relaxed), 0);
        assert_eq!(mesh(), AshfxStatus::OutOfMemory);
        ok(ashfx_gpu_destroy(gpu));
        Ok(())
    });
}
