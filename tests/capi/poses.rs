//! A rigged mesh is picked, painted, drawn and sliced as it stands.

use std::f32::consts::PI;
use std::ptr;

use ash::vk;
use ashfx::capi::*;
use glam::{Mat4, Vec3, Vec4, vec3};

use crate::common::assert_near;
use crate::pictures::screen;
use crate::rig::{filled, made, ok, out, with_rig};

/// The unit cube, on one joint.
unsafe fn rigged_cube() -> Box<AshfxGeometry> {
    let cube = ashfx::mesh::shapes::cube();
    let vertex_count = cube.positions().len();
    let (joints, weights) = (vec![0; vertex_count], vec![1.0; vertex_count]);
    let (joints, weights) = (joints.as_ptr(), weights.as_ptr());
    let rig =
        AshfxRig { joint_count: 1, joints_per_vertex: 1, joints, weights, ..Default::default() };
    let desc = AshfxGeometryDesc {
        vertex_count,
        positions: AshfxAttribute { first: cube.positions().as_ptr().cast(), stride: 0 },
        normals: AshfxAttribute { first: cube.normals().as_ptr().cast(), stride: 0 },
        indices: cube.triangles().as_ptr().cast(),
        index_count: 3 * cube.triangles().len(),
        rig: &rig,
        ..Default::default()
    };
    made(|out| ashfx_geometry_create(&desc, out))
}

#[test]
fn a_posed_cube_is_picked_painted_drawn_and_sliced_where_it_stands() {
    with_rig(|rig| unsafe {
        let (gpu, cube, place) = (Some(rig.gpu), rigged_cube(), Mat4::IDENTITY.into());
        let joint = Mat4::from_translation(Vec3::X * 1.2).into();
        let pose = made(|out| ashfx_pose_create(&*cube, &joint, 1, ptr::null(), 0, out));
        let ray = AshfxRay { origin: vec3(1.2, 0.1, 4.0), direction: -Vec3::Z };
        let hit = filled(|hit, size| ashfx_pose_pick(&*pose, Some(&place), ray, hit, size));
        assert_eq!((hit.subject, hit.distance), (AshfxSubject::Item, 3.5));

        let style = AshfxInkStyle { noise: 0.0, ..Default::default() };
        let desc = AshfxInkDesc { resolution: 256, style: &style, ..Default::default() };
        let mut ink = made(|out| ashfx_ink_create(gpu, &*cube, &desc, out));
        ok(ashfx_canvas_set_pose(Some(&mut ink), 0, &*pose));
        let splat =
            AshfxSplat { center: hit.point, inner: 0.29, outer: 0.31, ..Default::default() };
        ok(ashfx_ink_splat(Some(&mut ink), Some(&place), &splat, 1));

        let drawn = made(|out| ashfx_canvas_geometry(Some(&ink), 0, out));
        let mesh = made(|out| ashfx_mesh_create(gpu, &*drawn, out));
        let mut posed = made(|out| ashfx_posed_vertices_create(gpu, &*drawn, out));
        let front = AshfxSide { color: Vec3::ZERO, emissive: Vec3::Z, ..Default::default() };
        let desc = AshfxMaterialDesc { front: &front, ..Default::default() };
        let material = made(|out| ashfx_material_create(&desc, out));
        let (screen, target, view) = screen(rig);
        let surfaces = made(|out| ashfx_surfaces_create(gpu, &target, out));
        rig.frame(&mut [&mut ink], |frame, cmd| {
            ok(ashfx_frame_skin(Some(frame), cmd, &(&raw mut *posed), &(&raw const *pose), 1));
        });
        let (mesh, material) = (&raw const *mesh, &raw const *material);
        let object =
            AshfxObject { mesh, material, ink: &*ink, posed: &*posed, ..Default::default() };
        let scene = AshfxScene { objects: &object, object_count: 1, ..Default::default() };
        rig.frame(&mut [], |frame, cmd| {
            let (_pass, view) = (screen.begin(cmd, Vec4::W), view.into());
            ok(ashfx_surfaces_draw(Some(&surfaces), Some(frame), cmd, &view, &scene, 0xff));
        });
        let picture = screen.read(rig.host).unwrap();
        let color_at = |point: Vec3| {
            let at = view.clip_from_world().project_point3(point) * 0.5 + 0.5;
            &picture[4 * (160 * (at.y * 120.0) as usize + (at.x * 160.0) as usize)..][..3]
        };
        assert!(matches!(color_at(hit.point), [150..=255, _, _]), "{:?}", color_at(hit.point));
        assert!(matches!(color_at(vec3(1.6, -0.4, 0.5)), [0..100, 0..100, 255]));
        assert_eq!(color_at(Vec3::ZERO), [0; 3]);
        let picked = filled(|hit, size| ashfx_scene_pick_object(&scene, ray, hit, size));
        assert_eq!(picked.point, hit.point);

        // A plane through the middle of the splat leaves half of it on each piece.
        let pose = made(|out| ashfx_pose_create_on(&*pose, &*drawn, out));
        let plane = AshfxPlane { point: hit.point, normal: Vec3::Y };
        let pieces = made(|out| ashfx_pose_slice(&*pose, plane, out));
        let mut upper =
            made(|out| ashfx_canvas_create_piece(Some(&mut ink), Some(&pieces), 0, out));
        rig.frame(&mut [&mut ink, &mut upper], |_, _| ());
        let painted = |ink: &AshfxCanvas| out(|out| ashfx_ink_score(Some(ink), out)).area[0] as f32;
        assert_near(painted(&ink), PI * 0.09, 0.05);
        assert_near(painted(&upper), PI * 0.045, 0.08);
        let piece = filled(|piece, size| ashfx_pieces_get(Some(&pieces), 0, piece, size));
        let solid = filled(|solid, size| ashfx_geometry_solid(piece.as_sliced, solid, size));
        assert_near(solid.volume as f32, 0.4, 1e-4);
        assert_near(solid.center[0] as f32, 1.2, 1e-4);
    });
}

#[test]
fn a_cut_in_object_space_moves_with_its_item() {
    let cube = unsafe { rigged_cube() };
    let distance = |in_object_space| {
        let cut = AshfxCut { in_object_space, ..Default::default() };
        let world_from_object = Mat4::from_translation(Vec3::Z * 0.25).into();
        let item = AshfxItem {
            world_from_object,
            geometry: &*cube,
            cut: 0,
            is_closed: 1,
            ..Default::default()
        };
        let scene = AshfxScene {
            items: &item,
            item_count: 1,
            cuts: &cut,
            cut_count: 1,
            ..Default::default()
        };
        let ray = AshfxRay { origin: vec3(0.1, 0.2, 4.0), direction: -Vec3::Z };
        filled(|hit, size| unsafe { ashfx_scene_pick_item(&scene, ray, hit, size) }).distance
    };
    assert_eq!([vk::FALSE, vk::TRUE].map(distance), [4.0, 3.75]);
}
