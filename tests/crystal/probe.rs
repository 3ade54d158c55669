//! Runs the includes' functions on chosen points, as a host's own shader would.

use ash::vk;
use ashfx::Result;
use ashfx::crystal::{Crystal, CrystalParams, Stone};
use ashfx::gpu::{
    Access, Descriptor, GraphicsDesc, Offscreen, Pipeline, PipelineLayout, RenderPass, SetLayout,
    Shader,
};
use ashfx::host::Host;
use ashfx::light::{Lights, LightsParams};
use ashfx::mesh::Bounds;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::common::with_host;
use crate::spirv;

const FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;

/// What the shader gives for each point.
#[derive(Debug, Clone, Copy)]
pub enum Function {
    /// The direct value in x and the fast one in y, at the first layer's angle.
    Shards,
    /// The lit crystal with the point's UVs, and X and Y as tangents.
    CrystalWithUvs,
    Crystal,
    FacetNormal,
    Lit,
    Ambient,
    /// As `Crystal`, from explicit gradients.
    CrystalWithGradients,
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    pub position: Vec3,
    pub shadow: f32,
    pub normal: Vec3,
    pub u: f32,
    pub to_eye: Vec3,
    pub v: f32,
}

impl Point {
    /// A lit point of the XY plane, seen from straight above.
    pub fn at(uv: Vec2) -> Self {
        let position = uv.extend(0.0);
        Self { position, shadow: 1.0, normal: Vec3::Z, u: uv.x, to_eye: Vec3::Z, v: uv.y }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Setup {
    pub lights: Lights,
    pub crystal: Crystal,
    /// Places a mesh that fills the unit cube about the origin.
    pub world_from_object: Mat4,
    pub color: Vec3,
    pub roughness: f32,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            lights: Lights::default(),
            crystal: Crystal::default(),
            world_from_object: Mat4::IDENTITY,
            color: Vec3::ONE,
            roughness: 1.0,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms(LightsParams, CrystalParams, Stone, Vec4);

pub struct Probe<'a> {
    host: &'a mut Host,
    pass: RenderPass,
    set_layout: SetLayout,
    layout: PipelineLayout,
    pipeline: Pipeline,
}

pub fn with_probe<T>(function: Function, test: impl FnOnce(&mut Probe<'_>) -> T) -> T {
    with_host(|host| Ok(test(&mut Probe::new(host, function)?)))
}

impl<'a> Probe<'a> {
    fn new(host: &'a mut Host, function: Function) -> Result<Self> {
        let gpu = host.gpu().clone();
        let stage = vk::ShaderStageFlags::FRAGMENT;
        let types = [vk::DescriptorType::UNIFORM_BUFFER, vk::DescriptorType::STORAGE_BUFFER];
        let set_layout = SetLayout::new(&gpu, "probe", stage, &types)?;
        let vertex = spirv!("crystal_probe.vert").into();
        let spirv = match function {
            Function::CrystalWithGradients => spirv!("crystal_probe.frag.ASHFX_NO_DERIVATIVES"),
            _ => spirv!("crystal_probe.frag"),
        };
        let fragment = Shader { spirv, constants: &[function as u32] };
        // SAFETY: every device can draw to the format, and the stages match the layouts.
        unsafe {
            let pass = Offscreen::render_pass(&gpu, FORMAT, Access::TRANSFER_READ.layout)?;
            let layout = PipelineLayout::new::<u32>(&gpu, "probe", &[set_layout.raw()], stage)?;
            let target = pass.pass();
            let desc = GraphicsDesc::new(&target, &layout, vertex, Some(fragment));
            let pipeline = Pipeline::graphics(&gpu, "probe", &desc)?;
            Ok(Self { host, pass, set_layout, layout, pipeline })
        }
    }

    /// A square picture with an even `side`, row by row. `point` is given each pixel's center.
    pub fn picture(
        &mut self,
        setup: &Setup,
        side: u32,
        point: impl Fn(Vec2) -> Point,
    ) -> Vec<Vec3> {
        let points: Vec<_> = centers(side).map(point).collect();
        self.run(setup, side, &points).unwrap()
    }

    /// The result for each point, which fills a block of pixels so that derivatives are zero.
    pub fn each(&mut self, setup: &Setup, points: &[Point]) -> Vec<Vec3> {
        let blocks = points.len().isqrt() + 1;
        let block = |pixel: Vec2| pixel.y as usize / 2 * blocks + pixel.x as usize / 2;
        let picture =
            self.picture(setup, 2 * blocks as u32, |pixel| points[block(pixel) % points.len()]);
        (0..points.len()).map(|i| picture[i / blocks * 4 * blocks + i % blocks * 2]).collect()
    }

    fn run(&mut self, setup: &Setup, side: u32, points: &[Point]) -> Result<Vec<Vec3>> {
        let bounds = Bounds { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };
        let uniforms = Uniforms(
            setup.lights.params(Vec3::ZERO)?,
            setup.crystal.params()?,
            Stone::new(setup.world_from_object, bounds, Vec3::ZERO)?,
            setup.color.extend(setup.roughness),
        );
        let gpu = self.host.gpu().clone();
        let extent = vk::Extent2D { width: side, height: side };
        // SAFETY: the picture is made for the pass, and the descriptors and constants for the layout.
        unsafe {
            let picture = Offscreen::new(&gpu, "probe", &self.pass, extent, FORMAT)?;
            self.host.submit(|frame, cmd| {
                let buffers = [frame.upload(&[uniforms])?, frame.upload(points)?];
                let set =
                    frame.descriptor_set(&self.set_layout, &buffers.map(Descriptor::Buffer))?;
                picture.image().barrier(cmd, Access::NONE, Access::TRANSFER_READ);
                let _pass = picture.begin(cmd, extent.into());
                // One unclipped triangle covers the picture, so no block has helper invocations.
                let (width, height) = (3.0 * side as f32, 3.0 * side as f32);
                let viewport = vk::Viewport { width, height, ..Default::default() };
                gpu.device().cmd_set_viewport(cmd, 0, &[viewport]);
                self.pipeline.bind(cmd);
                self.layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
                self.layout.push(cmd, &side);
                gpu.device().cmd_draw(cmd, 3, 1, 0, 0);
                Ok(())
            })?;
            let color = vk::ImageAspectFlags::COLOR;
            let bytes = self.host.read_image(picture.image(), color, Access::TRANSFER_READ, 16)?;
            Ok(bytemuck::pod_collect_to_vec(&bytes).into_iter().map(Vec4::truncate).collect())
        }
    }
}

/// The center of each pixel of a square picture, row by row.
pub fn centers(side: u32) -> impl Iterator<Item = Vec2> {
    (0..side * side).map(move |i| Vec2::new((i % side) as f32, (i / side) as f32) + 0.5)
}

/// A random unit vector.
pub fn direction(rng: &mut fastrand::Rng) -> Vec3 {
    let z = 2.0 * rng.f32() - 1.0;
    (Vec2::from_angle(std::f32::consts::TAU * rng.f32()) * (1.0 - z * z).sqrt()).extend(z)
}
