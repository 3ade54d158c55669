//! The same scene from C and from Rust.

use std::mem::MaybeUninit;
use std::slice;

use ash::vk::{self, Handle};
use ashfx::View;
use ashfx::capi::*;
use ashfx::crystal::Crystal;
use ashfx::cut::{Cap, Cut, Cutter, Edge, Hatch};
use ashfx::host::Screen;
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::light::Lights;
use ashfx::mask::{Item, Masks, Mode, Subject};
use ashfx::mesh::shapes;
use ashfx::panel::{Fill, Halftone, Jitter, Panel, Pattern};
use ashfx::scratch::{Brush, Scratch, ScratchDesc};
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};
use glam::{Mat4, Vec3, Vec4, vec3};

use crate::rig::{Rig, filled, made, ok, out, shape, with_rig};

pub fn screen(rig: &Rig<'_>) -> (Screen, AshfxTarget, View) {
    let (screen, target) = rig.screen([160, 120]);
    // From (0, 0, 4), with Y down in clip space.
    let mut clip_from_view = Mat4::from_diagonal(Vec4::new(1.8, -2.4, -1.01, 0.0));
    (clip_from_view.z_axis.w, clip_from_view.w_axis.z) = (-1.0, -0.101);
    let view = View::new(Mat4::from_translation(Vec3::Z * -4.0), clip_from_view, screen.extent());
    (screen, target, view)
}

fn panels() -> (Panel, AshfxPanel) {
    let fill = Fill { pattern: Some(Pattern::Halftone(Halftone::default())), ..Fill::default() };
    let pattern = MaybeUninit::new(AshfxPattern::Halftone);
    (
        Panel { fill, jitter: Some(Jitter::default()), time: 3.0, ..Panel::default() },
        AshfxPanel { pattern, has_jitter: vk::TRUE, time: 3.0, ..AshfxPanel::default() },
    )
}

fn cuts() -> (Cut, AshfxCut) {
    let (center, radius) = (vec3(-1.0, 0.3, 0.9), 0.5);
    let cap = Some(Cap { hatch: Some(Hatch::default()), ..Cap::default() });
    let (cutter, edge) = (Cutter::Sphere { center, radius }, Some(Edge::default()));
    let sphere = MaybeUninit::new(AshfxCutter::Sphere);
    (
        Cut { cutter, cap, edge, ..Cut::default() },
        AshfxCut {
            cutter: sphere,
            center,
            radius,
            has_hatch: 1,
            has_edge: 1,
            ..Default::default()
        },
    )
}

pub fn places() -> [Mat4; 2] {
    [vec3(-1.0, 0.0, 0.4), vec3(0.9, 0.0, 0.2)].map(Mat4::from_translation)
}

const SPLAT_AT: Vec3 = vec3(-1.2, -0.3, 0.9);
const RUB_AT: Vec3 = vec3(0.9, 0.0, 0.7);

unsafe fn draw_from_rust(rig: &mut Rig<'_>, screen: &Screen, view: &View) -> ashfx::Result<()> {
    let (gpu, cube, places) = (rig.host.gpu().clone(), shapes::cube(), places());
    let mut ink = Ink::new(&gpu, &cube, &InkDesc { resolution: 128, ..InkDesc::default() })?;
    ink.splat(places[0], &Splat { center: SPLAT_AT, outer: 0.4, ..Splat::default() })?;
    let desc = ScratchDesc { resolution: 64, coats: vec![Vec3::X], ..ScratchDesc::default() };
    let mut dirt = Scratch::new(&gpu, &cube, &desc)?;
    dirt.rub(places[1], RUB_AT, &Brush { radius: 0.3, ..Brush::default() })?;
    let meshes = [Mesh::new(&gpu, ink.geometry())?, Mesh::new(&gpu, dirt.geometry())?];
    let lit = Material::new(Shading::Lit, vec3(0.2, 0.5, 1.0));
    let gem = Material::new(Shading::Crystal(Crystal::emerald()), Vec3::ONE);
    let (surfaces, cut) = (Surfaces::new(&gpu, screen.target(), Mode::WorldFirst)?, cuts().0);
    rig.host.submit(|frame, cmd| {
        frame.prepare(cmd, &mut [&mut ink, &mut dirt])?;
        let objects = [
            Object { ink: Some(&ink), cut: Some(&cut), ..Object::new(&meshes[0], &lit, places[0]) },
            Object {
                scratch: Some(&dirt),
                panel: Some(0),
                ..Object::new(&meshes[1], &gem, places[1])
            },
        ];
        let _pass = screen.begin(cmd, Vec4::W);
        surfaces.draw(frame, cmd, view, &Lights::default(), &[panels().0], &objects)
    })
}

unsafe fn draw_from_c(rig: &mut Rig<'_>, screen: &Screen, target: &AshfxTarget, view: AshfxView) {
    let (gpu, cube, places) = (Some(rig.gpu), shape(AshfxShape::Cube), places().map(Into::into));
    let desc = AshfxInkDesc { resolution: 128, ..AshfxInkDesc::default() };
    let mut ink = made(|out| ashfx_ink_create(gpu, &*cube, &desc, out));
    let splat = AshfxSplat { center: SPLAT_AT, outer: 0.4, ..AshfxSplat::default() };
    ok(ashfx_ink_splat(Some(&mut ink), Some(&places[0]), &splat, 1));
    let desc = AshfxScratchDesc {
        resolution: 64,
        coat_count: 1,
        coats: [Vec3::X; 8],
        ..Default::default()
    };
    let mut dirt = made(|out| ashfx_scratch_create(gpu, &*cube, &desc, out));
    let brush = AshfxBrush { radius: 0.3, ..AshfxBrush::default() };
    let touch = AshfxTouch { pointer: 0, point: RUB_AT, pressure: 1.0 };
    ok(ashfx_scratch_rub(Some(&mut dirt), Some(&places[1]), &brush, &touch, 1));
    let meshes = [&ink, &dirt].map(|canvas| {
        let geometry = made(|out| ashfx_canvas_geometry(Some(canvas), 0, out));
        made(|out| ashfx_mesh_create(gpu, &*geometry, out))
    });
    let front = AshfxSide { color: vec3(0.2, 0.5, 1.0), ..AshfxSide::default() };
    let emerald = MaybeUninit::new(AshfxCrystalPreset::Emerald);
    let crystal = filled(|crystal, size| ashfx_crystal_init_preset(emerald, crystal, size));
    let plain = AshfxMaterialDesc::default();
    let materials = [
        AshfxMaterialDesc { front: &front, ..plain },
        AshfxMaterialDesc {
            shading: MaybeUninit::new(AshfxShading::Crystal),
            crystal: &crystal,
            ..plain
        },
    ]
    .map(|desc| made(|out| ashfx_material_create(&desc, out)));
    let object = |index: usize| AshfxObject {
        world_from_object: places[index],
        mesh: &*meshes[index],
        material: &*materials[index],
        ..AshfxObject::default()
    };
    let surfaces = made(|out| ashfx_surfaces_create(gpu, target, out));
    rig.frame(&mut [&mut ink, &mut dirt], |_, _| ());

    let objects = [
        AshfxObject { ink: &*ink, cut: 0, ..object(0) },
        AshfxObject { scratch: &*dirt, panel: 0, ..object(1) },
    ];
    let (panel, cut) = (panels().1, cuts().1);
    let scene = AshfxScene { objects: objects.as_ptr(), object_count: 2, ..scene(&panel, &cut) };
    rig.frame(&mut [], |frame, cmd| {
        let _pass = screen.begin(cmd, Vec4::W);
        ok(ashfx_surfaces_draw(Some(&surfaces), Some(frame), cmd, &view, &scene, ASHFX_ALL_PHASES));
    });

    let pick = |x, y| {
        let ray = AshfxRay { origin: vec3(x, y, 4.0), direction: -Vec3::Z };
        let hit = filled(|hit, size| ashfx_scene_pick_object(&scene, ray, hit, size));
        (hit.subject, hit.index)
    };
    assert_eq!(pick(-1.1, 0.3), (AshfxSubject::Cap, 0));
    assert_eq!(pick(1.2, 0.0), (AshfxSubject::Item, 1));
    assert_eq!(pick(0.0, 0.7), (AshfxSubject::Front, 0));
}

fn scene(panel: &AshfxPanel, cut: &AshfxCut) -> AshfxScene {
    AshfxScene { panels: panel, panel_count: 1, cuts: cut, cut_count: 1, ..AshfxScene::default() }
}

#[test]
fn the_built_in_material_draws_all_five_effects_exactly_as_from_rust() {
    with_rig(|rig| unsafe {
        let (screen, target, view) = screen(rig);
        draw_from_c(rig, &screen, &target, view.into());
        let from_c = screen.read(rig.host).unwrap();
        draw_from_rust(rig, &screen, &view).unwrap();
        assert!(from_c == screen.read(rig.host).unwrap(), "the pictures differ");
        let colors: std::collections::HashSet<_> = from_c.chunks(4).collect();
        assert!(colors.len() > 200, "only {} colors", colors.len());
    });
}

#[test]
fn a_pick_passes_through_the_backs_of_single_sided_triangles() {
    let cube = shape(AshfxShape::Cube);
    let pick = |single_sided: &[AshfxRange]| {
        let (single_sided, single_sided_count) = (single_sided.as_ptr(), single_sided.len());
        let item =
            AshfxItem { geometry: &*cube, single_sided, single_sided_count, ..Default::default() };
        let scene = AshfxScene { items: &item, item_count: 1, ..AshfxScene::default() };
        let from_inside = AshfxRay { origin: vec3(0.1, 0.2, 0.0), direction: Vec3::Z };
        filled(|hit, size| unsafe { ashfx_scene_pick_item(&scene, from_inside, hit, size) })
    };
    let met = pick(&[]).triangle;
    let others =
        [AshfxRange { first: 0, count: met }, AshfxRange { first: met + 1, count: u32::MAX }];
    assert_eq!(pick(&others).subject, AshfxSubject::Item);
    assert_eq!(pick(&[AshfxRange { first: met, count: 1 }]).subject, AshfxSubject::None);
}

#[test]
fn a_plan_lists_the_draws_that_rust_is_called_back_for() {
    with_rig(|rig| unsafe {
        let (screen, target, view) = screen(rig);
        let (bounds, places) = (shapes::cube().bounds(), places());
        let ((panel, c_panel), (cut, c_cut)) = (panels(), cuts());
        let item = |index: usize| AshfxItem {
            world_from_object: places[index].into(),
            bounds: bounds.into(),
            is_closed: vk::TRUE,
            ..AshfxItem::default()
        };
        let items = [AshfxItem { cut: 0, ..item(0) }, AshfxItem { panel: 0, ..item(1) }];
        let scene = AshfxScene { items: items.as_ptr(), item_count: 2, ..scene(&c_panel, &c_cut) };
        let c_masks = made(|out| ashfx_masks_create(Some(rig.gpu), &target, 1, out));
        let mut listed = Vec::new();
        rig.frame(&mut [], |frame, _| {
            let plan = |scene| {
                let (masks, view) = (Some(&*c_masks), view.into());
                filled(|plan, size| ashfx_masks_plan(masks, Some(frame), &view, scene, plan, size))
            };
            // A later plan of the frame leaves the first as it is.
            let (plan, _) = (plan(&scene), plan(&AshfxScene::default()));
            for step in slice::from_raw_parts(plan.steps, plan.step_count) {
                assert_eq!(step.pipeline.is_null(), step.role != AshfxRole::Stencil);
                assert!((step.instances.count == 0) != (step.vertices.count == 0));
                if step.pipeline.is_null() {
                    listed.push((step.role, step.index as usize, !step.mask_set.is_null()));
                }
            }
        });

        let item = |index: usize| Item { closed: true, ..Item::new(places[index], bounds) };
        let items = [Item { cut: Some(&cut), ..item(0) }, Item { panel: Some(0), ..item(1) }];
        let masks = Masks::new(rig.host.gpu(), screen.target(), Mode::WorldFirst).unwrap();
        let mut asked = Vec::new();
        let recorded = rig.host.submit(|frame, cmd| {
            frame.prepare(cmd, &mut [])?;
            let _pass = screen.begin(cmd, Vec4::W);
            masks.draw(frame, cmd, &view, &[panel], &items, |draw| {
                let (Subject::Item(index)
                | Subject::Cap(index)
                | Subject::Front(index)
                | Subject::Back(index)) = draw.subject
                else {
                    unreachable!()
                };
                asked.push((draw.role.into(), index, draw.role.reads_mask()));
                // ashfx draws flat roles itself, so any pipeline for its vertices has to be bound.
                let any = out(|out| ashfx_masks_stencil_pipeline(Some(&c_masks), 3, out));
                frame.gpu().device().cmd_bind_pipeline(cmd, vk::PipelineBindPoint::GRAPHICS, any);
                Ok(())
            })
        });
        recorded.and_then(|()| rig.host.wait()).unwrap();
        assert!(asked.len() >= 7);
        assert_eq!(listed, asked);
    });
}
