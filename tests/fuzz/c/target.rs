//! The description of a pass, and the pipelines that are made for it.
//!
//! The pass uses dynamic rendering, for which ashfx can check every field. What a `VkRenderPass` holds
//! cannot be asked of Vulkan.

use std::mem::MaybeUninit;

use ash::vk::Format;
use ashfx::capi::*;
use ashfx::host::HostDesc;

use super::attempt::{made, ok, out};
use super::rig::with_rig_from;
use super::spoiler::{search_calls, spoil};
use crate::engine::Effort;

searches! { target: 150 }

fn target(effort: Effort) {
    with_rig_from(HostDesc { dynamic_rendering: true, ..Default::default() }, |rig| unsafe {
        let depth_format = rig.host.gpu().depth_stencil_format(Default::default()).unwrap();
        search_calls("target.txt", effort, |s| {
            // A spoiled count is at most 32, or else refused before the formats are read.
            let mut colors = [Format::UNDEFINED; 32];
            colors[0] = s.numbers(Format::R8G8B8A8_SRGB);
            let target = spoil!(
                s,
                AshfxTarget {
                    color_formats: colors.as_ptr(),
                    depth_format,
                    stencil_format: depth_format,
                    stencil_bits: 0xff,
                    ..Default::default()
                },
                [render_pass, color_formats]
            );
            let (gpu, mask_set) = (s.handle(rig.gpu), s.numbers(1));
            let masks = made(|out| ashfx_masks_create(gpu, s.pointer(&target), mask_set, out))?;
            let role = s.numbers(MaybeUninit::new(AshfxRole::Cap));
            s.filled(|state, size| ashfx_masks_role_state(s.handle(&masks), role, state, size))?;
            out(|out| ashfx_masks_stencil_pipeline(s.handle(&masks), s.numbers(0), out))?;

            // A panel's fill replaces color, and its border blends.
            let surfaces = made(|out| ashfx_surfaces_create(gpu, &target, out))?;
            let panel = AshfxPanel::default();
            let scene = AshfxScene { panels: &panel, panel_count: 1, ..Default::default() };
            ok(ashfx_surfaces_warm(s.handle(&surfaces), s.pointer(&scene)))
        });
    });
}
