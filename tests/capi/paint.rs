//! Levels, scratches, saving, slicing and timings, against areas worked out by hand.

use std::f64::consts::PI;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use ash::vk;
use ashfx::capi::*;
use glam::{Mat4, Vec3};

use crate::common::assert_near;
use crate::rig::{filled, made, ok, out, shape, with_rig};

#[test]
fn a_level_is_painted_scored_picked_saved_and_rolled_back() {
    with_rig(|rig| unsafe {
        let quad = shape(AshfxShape::Quad);
        let members = [(7, -0.5), (9, 0.5)].map(|(id, x)| AshfxMember {
            id,
            geometry: &*quad,
            world_from_object: Mat4::from_translation(Vec3::X * x).into(),
            ..AshfxMember::default()
        });
        let style = AshfxInkStyle { noise: 0.0, ..AshfxInkStyle::default() };
        let desc =
            AshfxLevelDesc { density: 96.0, is_fitted: 1, style: &style, ..Default::default() };
        let mut level = made(|out| ashfx_level_create(Some(rig.gpu), &desc, &members[0], 2, out));
        let bare = made(|out| ashfx_canvas_checkpoint(Some(&mut level), out));

        // A disc of radius 0.3 across the joint.
        let splat = AshfxSplat { inner: 0.29, outer: 0.31, team: 2, ..AshfxSplat::default() };
        ok(ashfx_level_splat(Some(&mut level), &splat, 1));
        let mut saving = made(|out| ashfx_canvas_save(Some(&mut level), out));
        let mut saved = || {
            let mut bytes = MaybeUninit::uninit();
            let count = out(|out| ashfx_saving_bytes(Some(&mut saving), Some(&mut bytes), out));
            (bytes.assume_init(), count)
        };
        assert_eq!(saved(), (ptr::null(), 0));
        rig.frame(&mut [&mut level], |_, _| ());
        let score = |level: &AshfxCanvas| out(|out| ashfx_ink_score(Some(level), out));
        let (painted, disc) = (score(&level), (PI * 0.09) as f32);
        assert_near(painted.surface as f32, 2.0, 0.01);
        assert_near(painted.area[2] as f32, disc, 0.03);
        let half = out(|out| ashfx_level_member_score(Some(&level), 9, out));
        assert_near(half.area[2] as f32, disc / 2.0, 0.05);

        let pick = |x| {
            let ray = AshfxRay { origin: Vec3::new(x, 0.0, 2.0), direction: -Vec3::Z };
            let hit = filled(|hit, size| ashfx_level_pick(Some(&level), ray, hit, size));
            (hit.subject == AshfxSubject::Item).then_some((hit.index, hit.team, hit.distance))
        };
        let expected = [Some((7, 2, 2.0)), Some((9, ASHFX_NONE, 2.0)), None];
        assert_eq!([-0.1, 0.8, 3.0].map(pick), expected);

        // From behind, a ray meets only the member that is two-sided.
        ok(ashfx_canvas_set_single_sided(
            Some(&mut level),
            7,
            &AshfxRange { first: 0, count: 2 },
            1,
        ));
        let is_hit = |x| {
            let ray = AshfxRay { origin: Vec3::new(x, 0.1, -2.0), direction: Vec3::Z };
            filled(|hit, size| ashfx_level_pick(Some(&level), ray, hit, size)).subject
                == AshfxSubject::Item
        };
        assert_eq!([-0.5, 0.5].map(is_hit), [false, true]);

        ok(ashfx_canvas_roll_back(Some(&mut level), Some(&bare)));
        rig.frame(&mut [&mut level], |_, _| ());
        assert_eq!(score(&level).area, [0.0; 4]);
        let (bytes, count) = saved();
        ok(ashfx_canvas_load(Some(&mut level), bytes.cast(), count));
        rig.frame(&mut [&mut level], |_, _| ());
        assert_eq!(score(&level), painted);
    });
}

#[test]
fn coverage_is_known_within_a_ball_and_a_box() {
    with_rig(|rig| unsafe {
        let quad = shape(AshfxShape::Quad);
        let style = AshfxInkStyle { noise: 0.0, ..AshfxInkStyle::default() };
        let desc = AshfxInkDesc { resolution: 128, style: &style, ..Default::default() };
        let mut ink = made(|out| ashfx_ink_create(Some(rig.gpu), &*quad, &desc, out));
        let splat = AshfxSplat { inner: 0.19, outer: 0.21, team: 2, ..AshfxSplat::default() };
        ok(ashfx_ink_splat(Some(&mut ink), Some(&Mat4::IDENTITY.into()), &splat, 1));
        rig.frame(&mut [&mut ink], |_, _| ());

        // The disc fills a quarter of the ball, which has moved with the object, and just fits the box.
        let (center, place) = (Vec3::X, Mat4::from_translation(Vec3::X).into());
        let bounds = AshfxBounds { min: Vec3::splat(-0.2), max: Vec3::splat(0.2) };
        for (world_from_object, covered) in [(&raw const place, 0.25), (ptr::null(), PI / 4.0)] {
            let zone = AshfxZone { world_from_object, center, radius: 0.4, bounds };
            let of = |team| out(|out| ashfx_ink_coverage_in(Some(&ink), Some(&zone), team, out));
            assert_near(of(2), covered as f32, 0.04);
            assert_eq!(of(1), 0.0);
        }
    });
}

#[test]
fn a_stroke_clears_its_area_and_the_frame_is_timed() {
    with_rig(|rig| unsafe {
        let (gpu, quad) = (Some(rig.gpu), shape(AshfxShape::Quad));
        ok(ashfx_gpu_set_timing(gpu, vk::TRUE));
        let desc = AshfxScratchDesc { resolution: 128, ..AshfxScratchDesc::default() };
        let mut cover = made(|out| ashfx_scratch_create(gpu, &*quad, &desc, out));
        let (place, brush) =
            (Mat4::IDENTITY.into(), AshfxBrush { radius: 0.1, ..Default::default() });
        let touches =
            [-0.25, 0.25].map(|x| AshfxTouch { pointer: 3, point: Vec3::X * x, pressure: 1.0 });
        ok(ashfx_scratch_rub(Some(&mut cover), Some(&place), &brush, touches.as_ptr(), 2));
        ok(ashfx_scratch_release(Some(&mut cover), 3));
        rig.frame(&mut [&mut cover], |frame, cmd| {
            let name = c"mine".to_owned();
            let timer = out(|out| ashfx_frame_start_timer(Some(frame), cmd, name.as_ptr(), out));
            drop(name);
            ok(ashfx_frame_stop_timer(Some(frame), timer));
        });
        let progress =
            filled(|progress, size| ashfx_scratch_progress(Some(&cover), progress, size));
        assert_near(progress.cleared, 0.5 * 0.2 + PI as f32 * 0.01, 0.03);
        let bounds = AshfxBounds { min: Vec3::splat(-0.2), max: Vec3::splat(0.2) };
        for (world_from_object, cleared) in [(&raw const place, 1.0), (std::ptr::null(), 0.5)] {
            let zone = AshfxZone { world_from_object, center: Vec3::ZERO, radius: 0.05, bounds };
            let found = out(|out| ashfx_scratch_progress_in(Some(&cover), Some(&zone), out));
            assert_near(found, cleared, 0.03);
        }

        let names = [(); 3].map(|()| {
            let mut timing = MaybeUninit::uninit();
            let count = out(|out| ashfx_gpu_take_timings(gpu, timing.as_mut_ptr(), 1, out));
            (count == 1).then(|| CStr::from_ptr(timing.assume_init().name))
        });
        assert_eq!(names, [Some(c"scratch"), Some(c"mine"), None]);
    });
}

#[test]
fn interleaved_vertices_with_short_indices_slice_into_pieces_of_the_right_volume() {
    let cube = ashfx::mesh::shapes::cube();
    let vertices: Vec<_> = cube.positions().iter().map(|p| [9.0, p.x, p.y, p.z, 9.0]).collect();
    let indices: Vec<_> = cube.triangles().as_flattened().iter().map(|&i| i as u16).collect();
    let desc = AshfxGeometryDesc {
        vertex_count: vertices.len(),
        positions: AshfxAttribute { first: vertices.as_flattened()[1..].as_ptr(), stride: 20 },
        indices: indices.as_ptr().cast(),
        index_count: indices.len(),
        index_type: vk::IndexType::UINT16,
        ..AshfxGeometryDesc::default()
    };
    unsafe {
        let geometry = made(|out| ashfx_geometry_create(&desc, out));
        let plane = AshfxPlane { point: Vec3::X * 0.25, normal: Vec3::X };
        let pieces = made(|out| ashfx_geometry_slice(&*geometry, plane, out));
        assert_eq!(out(|out| ashfx_pieces_count(Some(&pieces), out)), 2);
        for (index, volume) in [(0, 0.25), (1, 0.75)] {
            let piece = filled(|piece, size| ashfx_pieces_get(Some(&pieces), index, piece, size));
            let solid = filled(|solid, size| ashfx_geometry_solid(piece.geometry, solid, size));
            assert_near(solid.volume as f32, volume, 1e-5);
            let info = filled(|info, size| ashfx_geometry_info(piece.geometry, info, size));
            let cap =
                3 * piece.cap.first as usize..3 * (piece.cap.first + piece.cap.count) as usize;
            assert!(!cap.is_empty());
            for &vertex in &slice::from_raw_parts(info.indices, info.index_count)[cap] {
                assert_near((*info.positions.add(vertex as usize)).x, 0.25, 1e-5);
            }
        }
    }
}
