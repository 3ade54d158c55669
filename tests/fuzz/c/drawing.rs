//! Materials, panels and cuts, drawn with the built-in material and planned for a host's own.

use std::mem::MaybeUninit;
use std::ptr;

use ashfx::capi::*;
use glam::{Vec2, Vec3, Vec4};

use super::arguments::{lights, posed, ray, view};
use super::attempt::{Outcome, made, ok, out};
use super::rig::with_rig;
use super::spoiler::{Spoiler, search_calls, spoil};
use crate::engine::Effort;

searches! { drawing: 100 }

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
        let (screen, target) = rig.screen([24, 24]);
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
            let single_sided = s.numbers([AshfxRange { first: 1, count: 2 }]);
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
                        single_sided: single_sided.as_ptr(),
                        single_sided_count: 1,
                        ..Default::default()
                    },
                    [geometry, pose, anchor, single_sided],
                    [single_sided_count]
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
            let view = view(s, screen.extent());

            let posed = (&raw mut *vertices, &raw const *pose);
            rig.frame(&mut [], |frame, cmd| {
                ok(ashfx_frame_skin(Some(frame), cmd, &posed.0, s.pointer(&posed.1), s.count(1)))?;
                s.filled(|plan, size| {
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
            s.filled(|hit, size| ashfx_scene_pick_object(&scene, ray(s), hit, size))?;
            s.filled(|hit, size| ashfx_scene_pick_item(&scene, ray(s), hit, size)).map(drop)
        });
    });
}
