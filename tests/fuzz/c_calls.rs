//! Runs of calls to the C interface. Whatever is spoiled, no call may end in `AshfxStatus::Internal`,
//! and the validation layer has nothing to say.

// Every call keeps the header's contract, or breaks it only in a way that the header says is an error.
#![allow(clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn)]

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use ashfx::capi::*;
use ashfx::gpu::{DepthOrder, Pass};
use ashfx::host::{Screen, ScreenDesc};
use glam::camera::rh::proj::vulkan;
use glam::{Mat4, Vec2, Vec3, Vec4, vec3};

use crate::c_spoiler::{Spoiler, search_calls, spoil};
use crate::engine::Effort;
use rig::{Rig, message, shape, with_rig};

#[allow(dead_code)]
#[path = "../capi/rig.rs"]
mod rig;

searches! { geometry: 600, ink: 60, level: 60, scratch: 60, drawing: 100 }

type Outcome<T = ()> = Result<T, String>;

fn ok(status: AshfxStatus) -> Outcome {
    assert!(status != AshfxStatus::Internal, "{}", message());
    if status == AshfxStatus::Ok { Ok(()) } else { Err(message()) }
}

unsafe fn out<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> AshfxStatus) -> Outcome<T> {
    let mut value = MaybeUninit::uninit();
    ok(call(Some(&mut value))).map(|()| value.assume_init())
}

unsafe fn made<T>(
    call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> AshfxStatus,
) -> Outcome<Box<T>> {
    out(call).map(|handle| Box::from_raw(handle))
}

unsafe fn filled<T>(s: &Spoiler, call: impl FnOnce(*mut T, usize) -> AshfxStatus) -> Outcome<T> {
    out(|value| call(value.unwrap().as_mut_ptr(), s.count(size_of::<T>())))
}

unsafe fn place(s: &Spoiler, x: f32) -> AshfxMat4 {
    s.numbers(Mat4::from_translation(Vec3::X * x).into())
}

unsafe fn ray(s: &Spoiler) -> AshfxRay {
    s.numbers(AshfxRay { origin: vec3(0.1, 0.2, 4.0), direction: Vec3::NEG_Z })
}

unsafe fn plane(s: &Spoiler) -> AshfxPlane {
    s.numbers(AshfxPlane { point: Vec3::splat(0.1), normal: vec3(1.0, 0.2, 0.0) })
}

unsafe fn bitmap(s: &Spoiler) -> Outcome<Box<AshfxBitmap>> {
    let (width, values) = (s.count(2).try_into().unwrap_or(u32::MAX), [255_u8, 200, 0, 255]);
    made(|out| ashfx_bitmap_create(width, 2, s.pointer(&values).cast(), out))
}

/// A tetrahedron with two joints and a morph target, and a pose of it.
unsafe fn posed(s: &Spoiler) -> Outcome<(Box<AshfxGeometry>, Box<AshfxPose>)> {
    let positions = s.numbers([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    let normals = s.numbers([Vec3::NEG_ONE, Vec3::X, Vec3::Y, Vec3::Z]);
    let (uvs, colors) = s.numbers(([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE], [[0.5_f32; 4]; 4]));
    let indices = s.numbers([0_u32, 2, 1, 0, 1, 3, 1, 2, 3, 0, 3, 2]);
    let (joints, weights) = s.numbers(([0_u32, 1, 1, 0], [1.0_f32; 4]));
    let target = AshfxMorphTarget {
        first_vertex: s.numbers(1),
        vertex_count: s.count(2).try_into().unwrap_or(0),
        positions: s.pointer(&normals).cast(),
        normals: s.pointer(&positions).cast(),
    };
    let rig = AshfxRig {
        joint_count: s.numbers(2),
        joints_per_vertex: s.count(1).try_into().unwrap_or(u32::MAX),
        joints: s.pointer(&joints).cast(),
        weights: s.pointer(&weights).cast(),
        targets: s.pointer(&target),
        target_count: s.count(1),
        ..Default::default()
    };
    let attribute = |first: *const f32, stride| AshfxAttribute { first, stride: s.count(stride) };
    let desc = AshfxGeometryDesc {
        vertex_count: s.count(4),
        positions: attribute(s.pointer(&positions).cast(), 12),
        normals: attribute(s.pointer(&normals).cast(), 12),
        uvs: attribute(s.pointer(&uvs).cast(), 8),
        colors: attribute(s.pointer(&colors).cast(), 16),
        indices: s.pointer(&indices).cast(),
        index_count: s.count(12),
        index_type: s.numbers(vk::IndexType::UINT32),
        rig: s.pointer(&rig),
        ..Default::default()
    };
    let geometry = made(|out| ashfx_geometry_create(s.pointer(&desc), out))?;
    let (joints, weight) = ([place(s, 0.0), place(s, 0.2)], s.numbers(0.25));
    let (joint_count, weight_count) = (s.count(2), s.count(1));
    let pose = made(|out| {
        ashfx_pose_create(
            &*geometry,
            s.pointer(&joints).cast(),
            joint_count,
            s.pointer(&weight),
            weight_count,
            out,
        )
    })?;
    Ok((geometry, pose))
}

fn geometry(effort: Effort) {
    search_calls("geometry.txt", effort, |s| unsafe {
        let (geometry, pose) = posed(s)?;
        filled(s, |solid, size| ashfx_geometry_solid(s.pointer(&*geometry), solid, size))?;
        filled(s, |hit, size| {
            ashfx_geometry_pick(&*geometry, Some(&place(s, 0.0)), ray(s), hit, size)
        })?;
        filled(s, |hit, size| ashfx_pose_pick(&*pose, Some(&place(s, 0.0)), ray(s), hit, size))?;
        out(|out| ashfx_pose_bounds(s.pointer(&*pose), out))?;
        made(|out| ashfx_geometry_slice(&*geometry, plane(s), out))?;
        let pieces = made(|out| ashfx_pose_slice(&*pose, plane(s), out))?;
        let piece =
            filled(s, |piece, size| ashfx_pieces_get(Some(&pieces), s.numbers(0), piece, size))?;
        made(|out| ashfx_pose_create_on(&*pose, piece.geometry, out))?;

        let moved = s.numbers([Vec3::NEG_ONE, Vec3::X, Vec3::Y, Vec3::Z]);
        let moved = AshfxAttribute { first: s.pointer(&moved).cast(), stride: 0 };
        let pose =
            made(|out| ashfx_pose_create_deformed(&*geometry, moved, moved, s.count(4), out))?;
        made(|out| ashfx_pose_slice(&*pose, plane(s), out))?;

        let (crystal, origin) = (s.numbers(AshfxCrystal::default()), s.numbers(Vec3::ONE));
        filled(s, |params, size| ashfx_crystal_params(&crystal, params, size))?;
        let bounds = s.numbers(AshfxBounds { min: Vec3::ZERO, max: Vec3::ONE });
        filled(s, |params, size| {
            ashfx_stone_params(Some(&place(s, 1.0)), bounds, origin, params, size)
        })?;
        filled(s, |params, size| ashfx_lights_params(&lights(s), origin, params, size)).map(drop)
    });
}

unsafe fn lights(s: &Spoiler) -> AshfxLights {
    spoil!(s, AshfxLights { ..Default::default() }, [shadow_view])
}

unsafe fn splats(s: &Spoiler, image: &AshfxBitmap) -> [AshfxSplat; 3] {
    let shapes = [AshfxSplatShape::Round, AshfxSplatShape::Stroke, AshfxSplatShape::Image];
    shapes.map(|kind| {
        spoil!(
            s,
            AshfxSplat {
                center: vec3(0.2, 0.2, 0.5),
                direction: Vec3::NEG_Z * f32::from(kind == AshfxSplatShape::Round),
                drip: 0.2,
                shape: MaybeUninit::new(kind),
                image,
                ..Default::default()
            },
            [image]
        )
    })
}

/// Prepares the canvases, records `draw`, and waits for the frame.
unsafe fn frame(
    rig: &mut Rig<'_>,
    canvases: &mut [&mut AshfxCanvas],
    draw: impl FnOnce(&mut AshfxFrame, vk::CommandBuffer) -> Outcome,
) -> Outcome {
    let mut outcome = Ok(());
    rig.frame(canvases, |frame, cmd| outcome = draw(frame, cmd));
    outcome
}

/// What ink, a level and a scratch all do.
unsafe fn age_and_save(s: &Spoiler, rig: &mut Rig<'_>, canvas: &mut AshfxCanvas) -> Outcome {
    let checkpoint = made(|out| ashfx_canvas_checkpoint(s.handle(canvas), out))?;
    ok(ashfx_canvas_advance(Some(canvas), s.numbers(0.1)))?;
    let mut saving = made(|out| ashfx_canvas_save(Some(canvas), out))?;
    frame(rig, &mut [canvas], |_, _| Ok(()))?;
    let mut bytes = MaybeUninit::uninit();
    let count = out(|out| ashfx_saving_bytes(Some(&mut saving), s.handle(&mut bytes), out))?;
    ok(ashfx_canvas_roll_back(Some(canvas), s.handle(&checkpoint)))?;
    ok(ashfx_canvas_load(Some(canvas), bytes.assume_init().cast(), s.count(count)))?;
    frame(rig, &mut [canvas], |_, _| Ok(()))
}

/// Poses a canvas of `pose`'s mesh, and gives a piece of it.
unsafe fn sliced(
    s: &Spoiler,
    canvas: &AshfxCanvas,
    member: u64,
    pose: &AshfxPose,
) -> Outcome<Box<AshfxPieces>> {
    let drawn = made(|out| ashfx_canvas_geometry(Some(canvas), s.numbers(member), out))?;
    let pose = made(|out| ashfx_pose_create_on(pose, &*drawn, out))?;
    made(|out| ashfx_pose_slice(&*pose, plane(s), out))
}

fn ink(effort: Effort) {
    with_rig(|rig| {
        search_calls("ink.txt", effort, |s| unsafe {
            let ((geometry, pose), image) = (posed(s)?, bitmap(s)?);
            let style = s.numbers(AshfxInkStyle { fade: 0.5, ..Default::default() });
            let scored = s.numbers([0, 2]);
            let desc = spoil!(
                s,
                AshfxInkDesc {
                    resolution: 48,
                    style: &style,
                    opacity: &*image,
                    scored: MaybeUninit::new(AshfxScored::Triangles),
                    scored_triangles: scored.as_ptr(),
                    scored_triangle_count: 2,
                    ..Default::default()
                },
                [lightmap_uvs, style, noise, opacity, scored_triangles],
                [scored_triangle_count]
            );
            let mut ink = made(|out| ashfx_ink_create(s.handle(rig.gpu), &*geometry, &desc, out))?;
            for pose in [ptr::null(), &*pose] {
                ok(ashfx_canvas_set_pose(Some(&mut ink), 0, pose))?;
                let (at, splats) = (place(s, 0.0), splats(s, &image));
                ok(ashfx_ink_splat(Some(&mut ink), s.handle(&at), splats.as_ptr(), s.count(3)))?;
            }
            let pieces = sliced(s, &ink, 0, &pose)?;
            let mut piece = made(|out| {
                ashfx_canvas_create_piece(Some(&mut ink), Some(&pieces), s.numbers(0), out)
            })?;
            frame(rig, &mut [&mut ink, &mut piece], |_, _| Ok(()))?;
            age_and_save(s, rig, &mut ink)?;
            let (point, distance) = s.numbers((Vec3::splat(0.3), 0.5));
            out(|out| ashfx_ink_team_at(Some(&ink), Some(&place(s, 0.0)), point, distance, out))?;
            filled(s, |params, size| ashfx_ink_params(Some(&ink), s.numbers(0), params, size))
                .map(drop)
        });
    });
}

fn level(effort: Effort) {
    with_rig(|rig| {
        search_calls("level.txt", effort, |s| unsafe {
            let ((geometry, pose), image, quad) = (posed(s)?, bitmap(s)?, shape(AshfxShape::Quad));
            let members = [(7, &geometry), (9, &quad), (11, &quad)].map(|(id, geometry)| {
                spoil!(
                    s,
                    AshfxMember {
                        id,
                        geometry: &**geometry,
                        is_moving: (id == 7).into(),
                        ..Default::default()
                    },
                    [geometry, opacity, scored_triangles],
                    [scored_triangle_count]
                )
            });
            let desc = spoil!(
                s,
                AshfxLevelDesc { density: 12.0, resolution: 128, layers: 1, ..Default::default() },
                [style, noise]
            );
            let mut level = made(|out| {
                ashfx_level_create(Some(rig.gpu), &desc, members.as_ptr(), s.count(2), out)
            })?;
            ok(ashfx_level_add(Some(&mut level), s.pointer(&members[2]), s.count(1)))?;
            let (ids, places) = (s.numbers([7, 11]), [place(s, 0.1), place(s, -0.4)]);
            ok(ashfx_level_set_transforms(
                Some(&mut level),
                ids.as_ptr(),
                s.pointer(&places).cast(),
                s.count(2),
            ))?;
            ok(ashfx_canvas_set_pose(Some(&mut level), s.numbers(7), &*pose))?;
            let (checkpoint, splats) =
                (made(|out| ashfx_canvas_checkpoint(Some(&mut level), out))?, splats(s, &image));
            ok(ashfx_level_splat(Some(&mut level), splats.as_ptr(), s.count(3)))?;
            ok(ashfx_level_splat_member(Some(&mut level), s.numbers(9), splats.as_ptr(), 1))?;
            let pieces = sliced(s, &level, 7, &pose)?;
            let (id, original) = s.numbers((20, 7));
            ok(ashfx_level_add_piece(Some(&mut level), id, original, Some(&pieces), s.numbers(0)))?;
            ok(ashfx_level_remove(Some(&mut level), s.numbers(11)))?;
            made(|out| ashfx_level_save_since(Some(&mut level), Some(&checkpoint), out))?;
            age_and_save(s, rig, &mut level)?;
            let (point, distance) = s.numbers((Vec3::splat(0.3), 0.5));
            out(|out| ashfx_level_team_at(Some(&level), point, distance, out))?;
            filled(s, |hit, size| ashfx_level_pick(Some(&level), ray(s), hit, size)).map(drop)
        });
    });
}

fn scratch(effort: Effort) {
    use AshfxMapping::*;
    with_rig(|rig| {
        search_calls("scratch.txt", effort, |s| unsafe {
            let ((geometry, pose), image) = (posed(s)?, bitmap(s)?);
            for mapping in [Atlas, Perspective] {
                let desc = spoil!(
                    s,
                    AshfxScratchDesc {
                        mapping: MaybeUninit::new(mapping),
                        projector_from_object: Mat4::from_translation(Vec3::Z * -4.0).into(),
                        projector_spread: 0.8,
                        resolution: 48,
                        coat_count: if mapping == Atlas { 2 } else { 0 },
                        regrowth: 0.5,
                        ..Default::default()
                    },
                    [opacity]
                );
                let mut cover =
                    made(|out| ashfx_scratch_create(Some(rig.gpu), &*geometry, &desc, out))?;
                for (pose, image) in
                    [(ptr::null(), ptr::null()), (&raw const *pose, &raw const *image)]
                {
                    ok(ashfx_canvas_set_pose(Some(&mut cover), 0, pose))?;
                    let (at, brush) = (
                        place(s, 0.0),
                        spoil!(s, AshfxBrush { image, ..Default::default() }, [image]),
                    );
                    let touch = |x| {
                        s.numbers(AshfxTouch {
                            pointer: 3,
                            point: vec3(x, 0.3, 0.7 - x),
                            pressure: 1.0,
                        })
                    };
                    let touches = [0.1, 0.5].map(touch);
                    ok(ashfx_scratch_rub(
                        Some(&mut cover),
                        Some(&at),
                        &brush,
                        touches.as_ptr(),
                        s.count(2),
                    ))?;
                }
                ok(ashfx_scratch_release(Some(&mut cover), s.numbers(3)))?;
                age_and_save(s, rig, &mut cover)?;
                let region = s.numbers(AshfxBounds { min: Vec3::ZERO, max: Vec3::splat(0.5) });
                out(|out| ashfx_scratch_progress_within(Some(&cover), region, out))?;
            }
            Ok(())
        });
    });
}

unsafe fn material(s: &Spoiler, shading: AshfxShading) -> Outcome<Box<AshfxMaterial>> {
    let side = spoil!(
        s,
        AshfxSide { ..Default::default() },
        [
            color_map.texture,
            metallic_roughness_map.texture,
            normal_map.texture,
            occlusion_map.texture,
            emissive_map.texture,
            cap_of
        ]
    );
    let part = spoil!(
        s,
        AshfxPart { triangles: AshfxRange { first: 0, count: 2 }, front: &side },
        [front]
    );
    let crystal = s.numbers(AshfxCrystal::default());
    let desc = spoil!(
        s,
        AshfxMaterialDesc {
            front: &side,
            parts: &part,
            part_count: 1,
            shading: MaybeUninit::new(shading),
            crystal: &crystal,
            has_outline: (shading == AshfxShading::Toon).into(),
            ..Default::default()
        },
        [front, back, parts, crystal, crystal_bounds],
        [part_count]
    );
    made(|out| ashfx_material_create(&desc, out))
}

fn drawing(effort: Effort) {
    with_rig(|rig| unsafe {
        let desc = ScreenDesc { size: [24, 24], samples: 1, depth: DepthOrder::Normal };
        let screen = Screen::new(rig.host.gpu(), &desc).unwrap();
        let Pass::RenderPass { render_pass, .. } = screen.target().pass else { panic!() };
        let target = AshfxTarget { render_pass, stencil_bits: 0xff, ..Default::default() };
        let surfaces = made(|out| ashfx_surfaces_create(Some(rig.gpu), &target, out)).unwrap();
        let masks = made(|out| ashfx_masks_create(Some(rig.gpu), &target, 1, out)).unwrap();
        search_calls("drawing.txt", effort, |s| {
            let (geometry, pose) = posed(s)?;
            let mesh = made(|out| ashfx_mesh_create_with_edges(Some(rig.gpu), &*geometry, out))?;
            let mut vertices =
                made(|out| ashfx_posed_vertices_create(Some(rig.gpu), &*geometry, out))?;
            let materials = [material(s, AshfxShading::Toon)?, material(s, AshfxShading::Crystal)?];
            let panels = [AshfxPattern::Halftone, AshfxPattern::SpeedLines].map(|pattern| {
                spoil!(
                    s,
                    AshfxPanel {
                        pattern: MaybeUninit::new(pattern),
                        has_jitter: 1,
                        ..Default::default()
                    },
                    [fill_texture]
                )
            });
            let cuts = [AshfxCutter::AnyPlane, AshfxCutter::Sphere].map(|cutter| {
                spoil!(
                    s,
                    AshfxCut {
                        cutter: MaybeUninit::new(cutter),
                        planes: [AshfxPlane { point: Vec3::Z * 0.2, normal: Vec3::NEG_Z }; _],
                        has_hatch: 1,
                        has_edge: 1,
                        ..Default::default()
                    },
                    [part_colors, cap_texture],
                    [part_color_count]
                )
            });
            let objects = [0, 1].map(|index| {
                spoil!(
                    s,
                    AshfxObject {
                        panel: index,
                        cut: index,
                        mesh: &*mesh,
                        material: &*materials[index as usize],
                        posed: if index == 0 { &*vertices } else { ptr::null() },
                        ..Default::default()
                    },
                    [mesh, material, ink, scratch, posed, deformed]
                )
            });
            let items = [0, 1].map(|index| {
                spoil!(
                    s,
                    AshfxItem {
                        bounds: AshfxBounds { min: Vec3::NEG_ONE, max: Vec3::ONE },
                        panel: index,
                        cut: index,
                        is_closed: 1,
                        geometry: &*geometry,
                        pose: if index == 0 { &*pose } else { ptr::null() },
                        ..Default::default()
                    },
                    [geometry, pose, anchor]
                )
            });
            let lights = lights(s);
            let scene = spoil!(
                s,
                AshfxScene {
                    panels: panels.as_ptr(),
                    panel_count: 2,
                    cuts: cuts.as_ptr(),
                    cut_count: 2,
                    items: items.as_ptr(),
                    item_count: 2,
                    objects: objects.as_ptr(),
                    object_count: 2,
                    lights: &lights,
                    ..Default::default()
                },
                [panels, cuts, items, objects, lights],
                [panel_count, cut_count, item_count, object_count]
            );
            let lens = vulkan::perspective(0.8, 1.0, 0.1, 20.0);
            let view =
                ashfx::View::new(Mat4::from_translation(Vec3::Z * -4.0), lens, screen.extent());
            // That the scissor lies within the pass is the caller's promise.
            let view = AshfxView { scissor: view.scissor, ..s.numbers(view.into()) };

            let posed = (&raw mut *vertices, &raw const *pose);
            frame(rig, &mut [], |frame, cmd| {
                ok(ashfx_frame_skin(Some(frame), cmd, &posed.0, s.pointer(&posed.1), s.count(1)))?;
                filled(s, |plan, size| {
                    ashfx_masks_plan(Some(&masks), Some(frame), &view, &scene, plan, size)
                })?;
                let _pass = screen.begin(cmd, Vec4::W);
                ok(ashfx_surfaces_draw(
                    Some(&surfaces),
                    Some(frame),
                    cmd,
                    &view,
                    &scene,
                    s.numbers(ASHFX_ALL_PHASES),
                ))
            })?;
            out(|out| ashfx_view_ray(&view, s.numbers(Vec2::ONE), out))?;
            filled(s, |hit, size| ashfx_scene_pick_object(&scene, ray(s), hit, size))?;
            filled(s, |hit, size| ashfx_scene_pick_item(&scene, ray(s), hit, size)).map(drop)
        });
    });
}
