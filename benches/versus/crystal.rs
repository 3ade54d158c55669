//! A gem that fills the picture, with no shadows.

use anyhow::Result;
use ash::vk;
use ashfx::crystal::{Crystal, CrystalParams};
use ashfx::glam::{Mat4, Vec2, Vec3, Vec4};
use ashfx::gpu::{Descriptor, GraphicsDesc, Pipeline, PipelineLayout, SetLayout};
use ashfx::light::{Lights, LightsParams};
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};
use bytemuck::{Pod, Zeroable};

use crate::forward::{self, Buffers};
use crate::harness::{Bench, Outcome};

/// The baseline has no anti-aliasing, so the pixels along the shards' edges differ.
const EDGE_PIXELS: f64 = 0.03;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SceneParams {
    clip_from_world: Mat4,
    eye: Vec4,
    lights: LightsParams,
    crystal: CrystalParams,
}

/// The baseline takes the direct formula at each pixel. The floor is the same gem, plainly lit.
pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, screen) = (bench.host.gpu().clone(), bench.screen()?);
    let aside = 0.1 * Vec2::from_angle(bench.between(0.0, std::f32::consts::TAU));
    let eye = Vec3::new(aside.x, 0.85, aside.y);
    let (view, lights) = (forward::view(&screen, eye, Vec3::Y * 0.2), Lights::default());
    let color = Vec3::from([(); 3].map(|()| bench.between(0.1, 0.9)));
    let gem = shapes::gem();

    let mesh = Mesh::new(&gpu, &gem)?;
    // SAFETY: the target is the screen's.
    let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::default()) }?;
    let materials = [Shading::Crystal(Crystal::default()), Shading::Lit]
        .map(|shading| Material::new(shading, color));
    let [stone, lit] =
        materials.each_ref().map(|material| [Object::new(&mesh, material, Mat4::IDENTITY)]);

    surfaces.warm(&lights, &[], &stone)?;

    let buffers = Buffers::new(&gpu, &gem)?;
    let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT;
    let set_layout =
        SetLayout::new(&gpu, "baseline", stages, &[vk::DescriptorType::UNIFORM_BUFFER])?;
    // SAFETY: the set layout is new.
    let layout =
        unsafe { PipelineLayout::new::<()>(&gpu, "baseline", &[set_layout.raw()], stages) }?;
    let (vertex, fragment) = (spirv!("crystal.vert").into(), spirv!("crystal.frag").into());
    let desc = GraphicsDesc {
        bindings: &Buffers::bindings(),
        attributes: &Buffers::attributes(),
        cull: vk::CullModeFlags::BACK,
        depth_stencil: vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS_OR_EQUAL),
        ..GraphicsDesc::new(&screen.target().pass, &layout, vertex, Some(fragment))
    };
    // SAFETY: the stages match the layout and the streams.
    let direct = unsafe { Pipeline::graphics(&gpu, "baseline", &desc) }?;
    let params = SceneParams {
        clip_from_world: view.clip_from_world(),
        eye: eye.extend(1.0),
        lights: lights.params(Vec3::ZERO)?,
        crystal: Crystal { tint: color, ..Crystal::default() }.params()?,
    };

    bench.race_pictures(
        &screen,
        [
            // SAFETY: the harness calls each painter inside the screen's pass.
            &|frame, cmd| unsafe { surfaces.draw(frame, cmd, &view, &lights, &[], &stone) },
            // SAFETY: as above.
            &|frame, cmd| unsafe {
                let set = frame
                    .descriptor_set(&set_layout, &[Descriptor::Buffer(frame.upload(&[params])?)])?;
                layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
                direct.bind(cmd);
                gpu.device().cmd_draw_indexed(cmd, buffers.bind(&gpu, cmd), 1, 0, 0, 0);
                Ok(())
            },
            // SAFETY: as above.
            &|frame, cmd| unsafe { surfaces.draw(frame, cmd, &view, &lights, &[], &lit) },
        ],
        EDGE_PIXELS,
    )
}
