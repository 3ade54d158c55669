//! A deferred renderer: reversed Z, a shadow map, a depth prepass, a G-buffer and a forward pass.

mod bindings;
mod mesh;
mod pipeline;
mod planned_pass;
mod world;

use anyhow::Result;
use ash::vk;
use ashfx::View;
use ashfx::gpu::{Features, Gpu, GpuDesc};
use ashfx::mask::{self, Draw, Mode, Phase, Plan, Subject};
use image::RgbaImage;

pub use mesh::{BONES, Mesh};
pub use world::{Light, Material, Object, World};

use crate::vulkan::{Frames, Image, Pass, Recording, Start, Vulkan};
use bindings::Bindings;
use planned_pass::{Output, PlannedPass};

/// The engine's own stencil bit. It marks the pixels that the lighting pass shades.
const LIT: u8 = 0x80;
/// The descriptor set that the engine lends to ashfx: `ASHFX_MASK_SET` in `sets.glsl`.
const MASK_SET: u32 = 2;
/// With reversed Z, the far plane is at depth 0.
const FAR: Start = Start::Depth(0.0);
/// A G-buffer has one sample a pixel, so it is this many times as wide and high as the picture.
const SUPERSAMPLING: u32 = 2;

/// The renderer.
pub struct Engine<'a> {
    vulkan: &'a Vulkan,
    frames: Frames<'a>,
    renderer: Renderer,
    picture: Image,
    extent: vk::Extent2D,
}

struct Renderer {
    gpu: Gpu,
    bindings: Bindings,
    shadow: PlannedPass,
    prepass: PlannedPass,
    gbuffer: PlannedPass,
    lighting: (Pass, vk::Pipeline),
    forward: PlannedPass,
}

impl<'a> Engine<'a> {
    /// Makes every image, pass and pipeline for a picture of this size.
    pub fn new(vulkan: &'a Vulkan, extent: vk::Extent2D) -> Result<Self> {
        // SAFETY: the description is true, and `close` destroys the `Gpu` before the device goes.
        let gpu = unsafe {
            Gpu::new(&GpuDesc {
                instance: &vulkan.instance,
                physical_device: vulkan.physical_device,
                device: &vulkan.device,
                queue_family: vulkan.queue_family,
                api_version: vk::API_VERSION_1_1,
                enabled: Features::default(),
                debug_utils: false,
                allocator: vulkan.allocator.clone(),
                pipeline_cache: vk::PipelineCache::null(),
            })
        }?;

        let (width, height) = (extent.width * SUPERSAMPLING, extent.height * SUPERSAMPLING);
        let color =
            || vulkan.color_image(vk::Format::R16G16B16A16_SFLOAT, vk::Extent2D { width, height });
        let (picture, albedo, normal) = (color()?, color()?, color()?);
        let depth = vulkan.depth_image(picture.extent)?;
        // The lighting pass has `depth` attached for its stencil, so it samples a copy.
        let depth_copy = vulkan.color_image(vk::Format::R32_SFLOAT, picture.extent)?;
        let shadow_map = vulkan.depth_image(vk::Extent2D { width: 1536, height: 1536 })?;
        let bindings = Bindings::new(
            vulkan,
            mask::set_layout(&gpu)?,
            [albedo, normal, depth_copy],
            shadow_map,
        )?;

        let cleared =
            [picture, albedo, normal, depth_copy].map(|image| (image, Start::Color([0.0; 4])));
        let kept = [(picture, Start::Keep)];
        let planned = |colors: &[_], depth, output, mode| {
            PlannedPass::new(
                vulkan,
                &gpu,
                bindings.layout,
                vulkan.pass(colors, depth)?,
                output,
                mode,
            )
        };
        let lighting = vulkan.pass(&kept, (depth, Start::Keep))?;
        let light = pipeline::lighting(vulkan, bindings.layout, &lighting)?;
        let renderer = Renderer {
            shadow: planned(&[], (shadow_map, FAR), Output::Depth, Mode::Shadow)?,
            prepass: planned(&[], (depth, FAR), Output::Depth, Mode::WorldFirst)?,
            gbuffer: planned(&cleared, (depth, Start::Keep), Output::GBuffer, Mode::WorldFirst)?,
            lighting: (lighting, light),
            forward: planned(&kept, (depth, Start::Keep), Output::Blended, Mode::WorldFirst)?,
            bindings,
            gpu,
        };
        Ok(Self { vulkan, frames: Frames::new(vulkan)?, renderer, picture, extent })
    }

    /// The device, as ashfx borrows it.
    pub fn gpu(&self) -> &Gpu {
        &self.renderer.gpu
    }

    /// Makes a white object at the origin. Its descriptors are written here, and never again.
    pub fn object(&self, mesh: Mesh, material: Material) -> Result<Object> {
        let set = self.renderer.bindings.object_set(material.image())?;
        Ok(Object::new(mesh, material, set))
    }

    /// Records and submits one frame. It waits only while three are in flight.
    pub fn render(&mut self, world: &mut World) -> Result<()> {
        // SAFETY: `submit` lends a recording command buffer, and knows which frames have finished.
        self.frames.submit(|recording| unsafe { self.renderer.record(recording, world) })
    }

    /// Waits for the last frame, and returns its picture.
    pub fn picture(&mut self) -> Result<RgbaImage> {
        self.frames.read(self.picture, self.extent)
    }

    /// Frees what ashfx holds. Every [`World`] has been dropped by now.
    pub fn close(self) -> Result<()> {
        let (device, gpu) = (&self.vulkan.device, self.gpu().clone());
        drop(self);
        // SAFETY: the device is idle, and nothing is recorded again.
        unsafe {
            device.device_wait_idle()?;
            Ok(gpu.destroy()?)
        }
    }
}

impl Renderer {
    /// The frame.
    unsafe fn record(&mut self, recording: Recording, world: &mut World) -> Result<()> {
        use Phase::*;
        let Recording { cmd, number, finished } = recording;

        // Splats and strokes since the last frame go into their images, outside any pass.
        let mut frame = self.gpu.begin_frame(number, finished)?;
        // SAFETY: `cmd` is outside a pass, and is submitted whatever happens here.
        unsafe { frame.prepare(cmd, &mut world.effects().collect::<Vec<_>>()) }?;

        // Each view is planned once. The camera's plan serves three passes on one depth buffer.
        let sun_view = world.light.view(self.shadow.pass.extent);
        let view = View::new(world.view_from_world, world.clip_from_view, self.prepass.pass.extent);
        let items = || world.objects.iter().map(Object::item);
        let shadow_plan = self.shadow.masks.plan(&frame, &sun_view, &world.panels, items())?;
        let plan = self.prepass.masks.plan(&frame, &view, &world.panels, items())?;

        // SAFETY: the frame that last used these uniforms has finished.
        unsafe { self.bindings.begin_frame(cmd, number, world, &view, &sun_view) }?;
        let (device, (lighting, light)) = (self.gpu.device(), &self.lighting);
        // SAFETY: each pass is recorded after the passes that it reads.
        unsafe {
            let run = |planned: &PlannedPass, plan: &Plan<'_>, phases: &[Phase]| {
                let draw = |draw: &Draw<'_>| {
                    self.draw(cmd, planned, world, draw);
                    Ok(())
                };
                planned.pass.record(cmd, || plan.record_on(&planned.masks, cmd, phases, draw))
            };
            run(&self.shadow, &shadow_plan, &[World, Content, Seal])?;
            run(&self.prepass, &plan, &[World, Open, Content])?;
            run(&self.gbuffer, &plan, &[World, Fill, Content])?;
            // A panel's content still has its true depth here, so it is lit like the world.
            lighting.record(cmd, || {
                device.cmd_bind_pipeline(cmd, vk::PipelineBindPoint::GRAPHICS, *light);
                device.cmd_draw(cmd, 3, 1, 0, 0);
            });
            run(&self.forward, &plan, &[BlendedContent, Border, Seal, Blended])?;
        }
        Ok(())
    }

    /// Makes one draw that a plan asks for.
    unsafe fn draw(
        &self,
        cmd: vk::CommandBuffer,
        planned: &PlannedPass,
        world: &World,
        draw: &Draw<'_>,
    ) {
        let (device, graphics) = (self.gpu.device(), vk::PipelineBindPoint::GRAPHICS);
        // SAFETY: `cmd` is in that pass, and every pipeline has the one layout.
        unsafe {
            draw.bind(self.bindings.layout, MASK_SET);
            if let Subject::Item(index) | Subject::Cap(index) = draw.subject {
                self.bindings.bind_object(
                    cmd,
                    index,
                    &world.objects[index],
                    draw.clip_from_world(),
                );
            }
            if let Subject::Item(index) = draw.subject {
                let Object { mesh, material, .. } = &world.objects[index];
                let pipeline = planned.pipeline(draw.role, Some(material.program()));
                device.cmd_bind_pipeline(cmd, graphics, pipeline);
                mesh.draw(device, cmd, draw.role);
            } else {
                // A cap, fill or border: ashfx draws its vertices when this returns.
                device.cmd_bind_pipeline(cmd, graphics, planned.pipeline(draw.role, None));
            }
        }
    }
}
