//! The descriptions of textures, of a host's own images and of its shadow map.

use ash::vk::{self, ImageLayout as Layout};
use ashfx::capi::*;
use ashfx::gpu::{Texture, TextureDesc};
use glam::Vec4;

use super::arguments::view;
use super::attempt::{Outcome, made, ok, out};
use super::rig::with_rig;
use super::spoiler::{Spoiler, search_calls, spoil};
use crate::engine::Effort;

searches! { images: 200 }

/// No spoiled side is larger than this and still within a device's limit.
const MAX_SIDE: usize = 1024;

/// ashfx has to refuse a layout in which no image can be sampled. It cannot tell which of the others
/// an image is in, so this stands in for that refusal.
fn expect_layout(given: Layout, actual: Layout) -> Outcome {
    let readable = [
        Layout::GENERAL,
        Layout::SHADER_READ_ONLY_OPTIMAL,
        Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
    ];
    assert!(readable.contains(&given), "{given:?} was accepted");
    if given == actual { Ok(()) } else { Err("the image is in another layout".into()) }
}

unsafe fn shadow_map(s: &Spoiler, gpu: &AshfxGpu, shadow_view: vk::ImageView) -> Outcome {
    let lights = spoil!(s, AshfxLights { shadow_view, ..Default::default() }, [shadow_view]);
    s.filled(|params, size| ashfx_lights_params(&lights, Default::default(), params, size))?;
    let descriptor = out(|out| ashfx_lights_shadow_descriptor(s.handle(gpu), &lights, out))?;
    expect_layout(descriptor.image_layout, Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL)
}

fn images(effort: Effort) {
    with_rig(|rig| unsafe {
        let (screen, target) = rig.screen([8, 8]);
        let surfaces = made(|out| ashfx_surfaces_create(Some(rig.gpu), &target, out)).unwrap();
        let texels = vec![200; 4 * MAX_SIDE * MAX_SIDE];
        let own = Texture::new(rig.host.gpu(), &TextureDesc::new([2, 2], &texels[..16])).unwrap();
        rig.host.submit(|frame, cmd| frame.prepare(cmd, &mut [])).unwrap();
        let (image, extent) = (own.image(), own.image().desc().extent);

        search_calls("images.txt", effort, |s| {
            let desc = spoil!(
                s,
                AshfxTextureDesc { extent, rgba: texels.as_ptr(), ..Default::default() },
                [rgba]
            );
            let copied =
                made(|out| ashfx_texture_create(s.handle(rig.gpu), s.pointer(&desc), out))?;
            let desc = spoil!(
                s,
                AshfxImageDesc {
                    image: image.raw(),
                    view: image.view(),
                    format: image.desc().format,
                    extent,
                    levels: image.desc().levels,
                    sampler: own.descriptor().sampler,
                    ..Default::default()
                },
                [image, view, sampler]
            );
            let borrowed = made(|out| {
                ashfx_texture_create_from_image(s.handle(rig.gpu), s.pointer(&desc), out)
            })?;
            expect_layout(desc.layout, Layout::SHADER_READ_ONLY_OPTIMAL)?;

            let panels = [&copied, &borrowed]
                .map(|texture| AshfxPanel { fill_texture: &**texture, ..Default::default() });
            let scene =
                AshfxScene { panels: panels.as_ptr(), panel_count: 2, ..Default::default() };
            let view = view(s, screen.extent());
            rig.frame(&mut [], |frame, cmd| {
                let (_pass, all) = (screen.begin(cmd, Vec4::W), ASHFX_ALL_PHASES);
                ok(ashfx_surfaces_draw(Some(&surfaces), Some(frame), cmd, &view, &scene, all))
            })?;
            // Nothing is drawn with it, so any view will do.
            shadow_map(s, rig.gpu, image.view())
        });
    });
}
