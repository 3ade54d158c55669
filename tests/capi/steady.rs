//! A steady frame from C takes nothing from the heap.

use ashfx::capi::*;
use glam::Vec4;

use crate::meter::Reading;
use crate::pictures::screen;
use crate::rig::{filled, made, ok, shape, with_rig};

#[test]
fn a_steady_frame_allocates_nothing() {
    with_rig(|rig| unsafe {
        let (gpu, cube, (screen, target, view)) =
            (Some(rig.gpu), shape(AshfxShape::Cube), screen(rig));
        let mesh = made(|out| ashfx_mesh_create(gpu, &*cube, out));
        let material = made(|out| ashfx_material_create(&AshfxMaterialDesc::default(), out));
        let surfaces = made(|out| ashfx_surfaces_create(gpu, &target, out));
        let masks = made(|out| ashfx_masks_create(gpu, &target, 0, out));
        let plain = AshfxObject { mesh: &*mesh, material: &*material, ..Default::default() };
        let objects =
            [plain, plain, AshfxObject { cut: 0, ..plain }, AshfxObject { panel: 0, ..plain }];
        let (cut, panel, item) = (AshfxCut::default(), AshfxPanel::default(), AshfxItem::default());
        let scene = AshfxScene {
            objects: objects.as_ptr(),
            object_count: objects.len(),
            items: &item,
            item_count: 1,
            cuts: &cut,
            cut_count: 1,
            panels: &panel,
            panel_count: 1,
            ..Default::default()
        };
        let allocations = [(); 8].map(|()| {
            let before = Reading::now(rig.host).heap_allocations;
            rig.frame(&mut [], |frame, cmd| {
                let (_pass, view, frame) = (screen.begin(cmd, Vec4::W), view.into(), Some(&*frame));
                ok(ashfx_surfaces_draw(
                    Some(&surfaces),
                    frame,
                    cmd,
                    &view,
                    &scene,
                    ASHFX_ALL_PHASES,
                ));
                filled(|plan, size| {
                    ashfx_masks_plan(Some(&masks), frame, &view, &scene, plan, size)
                });
            });
            Reading::now(rig.host).heap_allocations - before
        });
        assert!(allocations[0] > 0 && allocations[4..] == [0; 4], "{allocations:?}");
    });
}
