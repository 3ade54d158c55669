//! Inks, levels and scratches.

use std::mem::MaybeUninit;
use std::ptr;

use ashfx::capi::*;
use glam::{Mat4, Vec3, vec3};

use super::arguments::{bitmap, place, plane, posed, ray};
use super::attempt::{Outcome, made, ok, out};
use super::rig::{Rig, shape, with_rig};
use super::spoiler::{Spoiler, search_calls, spoil};
use crate::engine::Effort;

searches! { ink: 60, level: 60, scratch: 60 }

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

/// What ink, a level and a scratch all do.
unsafe fn age_and_save(s: &Spoiler, rig: &mut Rig<'_>, canvas: &mut AshfxCanvas) -> Outcome {
    let checkpoint = made(|out| ashfx_canvas_checkpoint(s.handle(canvas), out))?;
    ok(ashfx_canvas_advance(Some(canvas), s.numbers(0.1)))?;
    let mut saving = made(|out| ashfx_canvas_save(Some(canvas), out))?;
    rig.frame(&mut [canvas], |_, _| ());
    let mut bytes = MaybeUninit::uninit();
    let count = out(|out| ashfx_saving_bytes(Some(&mut saving), s.handle(&mut bytes), out))?;
    ok(ashfx_canvas_roll_back(Some(canvas), s.handle(&checkpoint)))?;
    ok(ashfx_canvas_load(Some(canvas), bytes.assume_init().cast(), s.count(count)))?;
    rig.frame(&mut [canvas], |_, _| ());
    Ok(())
}

/// Slices a canvas's mesh, in a pose of the mesh that the canvas was made from.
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
                let team = s.numbers(1);
                each_zone(s, |zone| out(|out| ashfx_ink_coverage_in(Some(&ink), zone, team, out)))?;
            }
            ok(ashfx_ink_set_style(Some(&mut ink), &s.numbers(AshfxInkStyle::default())))?;
            let pieces = sliced(s, &ink, 0, &pose)?;
            let mut piece = made(|out| {
                ashfx_canvas_create_piece(Some(&mut ink), Some(&pieces), s.numbers(0), out)
            })?;
            rig.frame(&mut [&mut ink, &mut piece], |_, _| ());
            age_and_save(s, rig, &mut ink)?;
            let (point, distance) = s.numbers((Vec3::splat(0.3), 0.5));
            out(|out| ashfx_ink_team_at(Some(&ink), Some(&place(s, 0.0)), point, distance, out))?;
            s.filled(|params, size| ashfx_ink_params(Some(&ink), s.numbers(0), params, size))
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
            let ranges = [s.numbers(AshfxRange { first: 0, count: 4 })];
            let (ranges, count) = (s.pointer(&ranges).cast(), s.count(1));
            ok(ashfx_canvas_set_single_sided(Some(&mut level), s.numbers(7), ranges, count))?;
            let (checkpoint, splats) =
                (made(|out| ashfx_canvas_checkpoint(Some(&mut level), out))?, splats(s, &image));
            ok(ashfx_level_splat(Some(&mut level), splats.as_ptr(), s.count(3)))?;
            ok(ashfx_level_splat_member(Some(&mut level), s.numbers(9), splats.as_ptr(), 1))?;
            out(|out| ashfx_level_member_score(Some(&level), s.numbers(9), out))?;
            made(|out| ashfx_level_save_member(Some(&mut level), s.numbers(9), out))?;
            ok(ashfx_level_reset_member(Some(&mut level), s.numbers(9)))?;
            s.filled(|info, size| ashfx_canvas_info(Some(&level), s.numbers(9), info, size))?;
            let pieces = sliced(s, &level, 7, &pose)?;
            let (id, original) = s.numbers((20, 7));
            ok(ashfx_level_add_piece(Some(&mut level), id, original, Some(&pieces), s.numbers(0)))?;
            ok(ashfx_level_remove(Some(&mut level), s.numbers(11)))?;
            made(|out| ashfx_level_save_since(Some(&mut level), Some(&checkpoint), out))?;
            age_and_save(s, rig, &mut level)?;
            let (point, distance) = s.numbers((Vec3::splat(0.3), 0.5));
            out(|out| ashfx_level_team_at(Some(&level), point, distance, out))?;
            s.filled(|hit, size| ashfx_level_pick(Some(&level), ray(s), hit, size)).map(drop)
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
                ok(ashfx_scratch_leave(Some(&mut cover), s.numbers(3)))?;
                ok(ashfx_scratch_release(Some(&mut cover), s.numbers(3)))?;
                age_and_save(s, rig, &mut cover)?;
                each_zone(s, |zone| out(|out| ashfx_scratch_progress_in(Some(&cover), zone, out)))?;
            }
            Ok(())
        });
    });
}

/// Asks about a box and a ball.
unsafe fn each_zone(s: &Spoiler, ask: impl Fn(Option<&AshfxZone>) -> Outcome<f32>) -> Outcome<()> {
    let bounds = s.numbers(AshfxBounds { min: Vec3::ZERO, max: Vec3::splat(0.5) });
    let (at, center, radius) = (place(s, 0.0), s.numbers(Vec3::ZERO), s.numbers(0.5));
    for world_from_object in [ptr::null(), &raw const at] {
        ask(s.handle(&AshfxZone { world_from_object, center, radius, bounds }))?;
    }
    Ok(())
}
