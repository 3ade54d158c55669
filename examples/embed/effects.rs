//! A renderer's one pass, with ashfx drawing in it.

use anyhow::Result;
use ash::vk;
use ashfx::View;
use ashfx::gpu::{DepthOrder, Encoding, Features, Gpu, GpuDesc, Pass, Target};
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::light::Lights;
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::panel::Panel;
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3, vec3};
use image::RgbaImage;

use crate::vulkan::{Frames, Recording, Start, Vulkan};

/// Draws one frame, and returns its picture.
pub fn render(vulkan: &Vulkan) -> Result<RgbaImage> {
    let extent = vk::Extent2D { width: 1280, height: 960 };
    let (color, depth) =
        (vulkan.color_image(vk::Format::R8G8B8A8_SRGB, extent)?, vulkan.depth_image(extent)?);
    let pass = vulkan
        .pass(&[(color, Start::Color([0.05, 0.1, 0.26, 1.0]))], (depth, Start::Depth(1.0)))?;
    let mut frames = Frames::new(vulkan)?;
    let camera = view::look_at_mat4(vec3(0.0, 0.0, 5.0), Vec3::ZERO, Vec3::Y);
    let projection = proj::vulkan::perspective(0.6, 4.0 / 3.0, 0.1, 100.0);

    // SAFETY: the descriptions are true, and `frames` submits each command buffer that it lends.
    unsafe {
        // README: start
        // Once: lend ashfx the device, and describe the pass that it draws in.
        let gpu = Gpu::new(&GpuDesc {
            instance: &vulkan.instance,
            physical_device: vulkan.physical_device,
            device: &vulkan.device,
            queue_family: vulkan.queue_family,
            api_version: vk::API_VERSION_1_1,
            enabled: Features::default(),
            debug_utils: false,
            allocator: vulkan.allocator.clone(),
            pipeline_cache: vk::PipelineCache::null(),
        })?;
        let target = Target {
            pass: Pass::RenderPass { render_pass: pass.raw, subpass: 0, color_attachments: 1 },
            samples: vk::SampleCountFlags::TYPE_1,
            depth: DepthOrder::Normal,
            encoding: Encoding::Linear,
            stencil_bits: 0xff,
        };
        let surfaces = Surfaces::new(&gpu, &target, Mode::WorldFirst)?;

        // Effects are plain values: here, ink on a knot that bursts out of a panel.
        let mut ink = Ink::new(&gpu, &shapes::knot(), &InkDesc::default())?;
        let mesh = Mesh::new(&gpu, ink.geometry())?;
        let material = Material::new(Shading::Lit, vec3(1.0, 0.7, 0.05));
        let place =
            Mat4::from_translation(vec3(0.5, 0.0, 0.4)) * Mat4::from_scale(Vec3::splat(2.0));
        let center = vec3(0.9, 0.4, 0.8);
        ink.splat(place, &Splat { center, inner: 0.4, outer: 1.0, ..Splat::default() })?;

        // Each frame: prepare outside any pass, then draw inside yours.
        frames.submit(|Recording { cmd, number, finished }| {
            let mut frame = gpu.begin_frame(number, finished)?;
            frame.prepare(cmd, &mut [&mut ink])?;
            let view = View::new(camera, projection, extent);
            let knot =
                Object { panel: Some(0), ink: Some(&ink), ..Object::new(&mesh, &material, place) };
            let (lights, panels) = (Lights::default(), [Panel::default()]);
            Ok(pass.record(cmd, || surfaces.draw(&frame, cmd, &view, &lights, &panels, &[knot]))?)
        })?;

        // At exit, with the device idle: drop the values, and free the rest.
        vulkan.device.device_wait_idle()?;
        drop((surfaces, mesh, ink));
        gpu.destroy()?;
        // README: end
    }
    frames.read(color, vk::Extent2D { width: 640, height: 480 })
}
