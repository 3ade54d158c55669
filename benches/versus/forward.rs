//! A plain forward renderer for the baselines of panels and cuts, and the scenes that both sides draw.

use ash::vk::{self, CompareOp, CullModeFlags as Cull, StencilOp};
use ashfx::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use ashfx::glam::{Mat4, Quat, Vec3, Vec4};
use ashfx::gpu::{
    Blend, Buffer, Descriptor, Frame, Gpu, GraphicsDesc, Pipeline, PipelineLayout, SetLayout,
    Shader, Target,
};
use ashfx::host::Screen;
use ashfx::light::{Lights, LightsParams};
use ashfx::mesh::Geometry;
use ashfx::surface::{Material, Mesh, Object, Shading};
use ashfx::{Result, View};
use bytemuck::{Pod, Zeroable};

use crate::harness::Bench;

pub fn view(screen: &Screen, eye: Vec3, target: Vec3) -> View {
    let projection = vulkan::perspective(35_f32.to_radians(), 16.0 / 9.0, 0.1, 100.0);
    View::new(look_at_mat4(eye, target, Vec3::Y), projection, screen.extent())
}

/// All that a baseline reads of an object: its transform, and its color and roughness.
pub type Bare = (Mat4, Vec4);

/// A lit object. It is evenly scaled.
pub struct Placed {
    pub transform: Mat4,
    pub material: Material,
}

impl Placed {
    pub fn new(bench: &mut Bench, center: Vec3, size: f32) -> Self {
        let color = [(); 3].map(|()| bench.between(0.1, 0.9));
        Self {
            transform: Mat4::from_scale_rotation_translation(
                Vec3::splat(size),
                Quat::IDENTITY,
                center,
            ),
            material: Material::new(Shading::Lit, color.into()),
        }
    }

    pub fn bare(&self) -> Bare {
        (self.transform, self.material.front.color.extend(self.material.roughness))
    }

    pub fn object<'a>(&'a self, mesh: &'a Mesh) -> Object<'a> {
        Object::new(mesh, &self.material, self.transform)
    }
}

/// A baseline's mesh.
pub struct Buffers([Buffer; 3]);

impl Buffers {
    pub fn new(gpu: &Gpu, geometry: &Geometry) -> Result<Self> {
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
        Ok(Self([
            Buffer::with_data(gpu, "positions", usage, geometry.positions())?,
            Buffer::with_data(gpu, "normals", usage, geometry.normals())?,
            Buffer::with_data(gpu, "indices", usage, geometry.triangles())?,
        ]))
    }

    pub fn bindings() -> [vk::VertexInputBindingDescription; 2] {
        [0, 1].map(|i| vk::VertexInputBindingDescription::default().binding(i).stride(12))
    }

    pub fn attributes() -> [vk::VertexInputAttributeDescription; 2] {
        let format = vk::Format::R32G32B32_SFLOAT;
        [0, 1].map(|i| vk::VertexInputAttributeDescription {
            location: i,
            binding: i,
            format,
            offset: 0,
        })
    }

    /// Binds the mesh in a command buffer that is recording, and returns its number of indices.
    pub unsafe fn bind(&self, gpu: &Gpu, cmd: vk::CommandBuffer) -> u32 {
        let (device, [positions, normals, indices]) = (gpu.device(), &self.0);
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_bind_vertex_buffers(cmd, 0, &[positions.raw(), normals.raw()], &[0, 0]);
            device.cmd_bind_index_buffer(cmd, indices.raw(), 0, vk::IndexType::UINT32);
        }
        indices.size() as u32 / 4
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Lit,
    Unlit,
    /// Stencil alone.
    Nothing,
}

/// What tells one pipeline of a baseline from another.
#[derive(Clone, Copy)]
pub struct Pass {
    pub output: Output,
    /// The planes that discard, one bit each.
    pub clips: u32,
    pub cull: Cull,
    /// Whether it tests depth, and whether it writes it.
    pub depth: [bool; 2],
    /// With `INCREMENT_AND_WRAP`, back faces decrement.
    pub stencil: Option<(CompareOp, u32, StencilOp)>,
}

impl Pass {
    pub const LIT: Self =
        Self { output: Output::Lit, clips: 0, cull: Cull::BACK, depth: [true; 2], stencil: None };
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SceneParams {
    clip_from_world: Mat4,
    eye: Vec4,
    planes: [Vec4; 3],
    lights: LightsParams,
}

pub struct Forward {
    gpu: Gpu,
    target: Target,
    set_layout: SetLayout,
    layout: PipelineLayout,
}

// Each `unsafe fn` here needs `cmd` to be recording inside the target's pass.
impl Forward {
    pub fn new(gpu: &Gpu, target: &Target) -> Result<Self> {
        let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT;
        let set_layout =
            SetLayout::new(gpu, "baseline", stages, &[vk::DescriptorType::UNIFORM_BUFFER])?;
        // SAFETY: the set layout is new.
        let layout = unsafe {
            PipelineLayout::new::<[Vec4; 4]>(gpu, "baseline", &[set_layout.raw()], stages)
        }?;
        Ok(Self { gpu: gpu.clone(), target: target.clone(), set_layout, layout })
    }

    pub fn pipeline(&self, pass: Pass) -> Result<Pipeline> {
        let (vertex, fragment) = match pass.output {
            Output::Nothing => (spirv!("forward.vert.SHAPE"), spirv!("forward.frag.SHAPE.DISCARD")),
            _ if pass.clips == 0 => (spirv!("forward.vert"), spirv!("forward.frag")),
            _ => (spirv!("forward.vert"), spirv!("forward.frag.DISCARD")),
        };
        let streams = if pass.output == Output::Nothing { 1 } else { 2 };
        let stencil = pass.stencil.map(|(compare_op, reference, pass_op)| {
            let test = vk::StencilOpState { compare_op, reference, pass_op, ..Default::default() };
            test.compare_mask(0xff).write_mask(if pass_op == StencilOp::KEEP { 0 } else { 0xff })
        });
        let back = stencil.map(|front| match front.pass_op {
            StencilOp::INCREMENT_AND_WRAP => front.pass_op(StencilOp::DECREMENT_AND_WRAP),
            _ => front,
        });
        let [two_sided, lit] = [pass.cull == Cull::NONE, pass.output == Output::Lit].map(u32::from);
        let fragment = Shader { spirv: fragment, constants: &[pass.clips, two_sided, lit] };
        let desc = GraphicsDesc {
            bindings: &Buffers::bindings()[..streams],
            attributes: &Buffers::attributes()[..streams],
            cull: pass.cull,
            depth_stencil: vk::PipelineDepthStencilStateCreateInfo::default()
                .depth_test_enable(pass.depth[0])
                .depth_write_enable(pass.depth[1])
                .depth_compare_op(CompareOp::LESS_OR_EQUAL)
                .stencil_test_enable(stencil.is_some())
                .front(stencil.unwrap_or_default())
                .back(back.unwrap_or_default()),
            blend: &[if pass.output == Output::Nothing { Blend::KEEP } else { Blend::REPLACE }],
            ..GraphicsDesc::new(&self.target.pass, &self.layout, vertex.into(), Some(fragment))
        };
        // SAFETY: the stages match the layout and the streams.
        unsafe { Pipeline::graphics(&self.gpu, "baseline", &desc) }
    }

    pub unsafe fn set_scene(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        view: &View,
        planes: [Vec4; 3],
    ) -> Result<()> {
        let (eye, lights) =
            (view.view_from_world.inverse().w_axis, Lights::default().params(Vec3::ZERO)?);
        let params = frame.upload(&[SceneParams {
            clip_from_world: view.clip_from_world(),
            eye,
            planes,
            lights,
        }])?;
        // SAFETY: see above.
        unsafe {
            let set = frame.descriptor_set(&self.set_layout, &[Descriptor::Buffer(params)])?;
            self.layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
        }
        Ok(())
    }

    pub unsafe fn draw<'a>(
        &self,
        cmd: vk::CommandBuffer,
        pipeline: &Pipeline,
        mesh: &Buffers,
        objects: impl IntoIterator<Item = &'a Placed>,
    ) {
        // SAFETY: see above.
        unsafe {
            pipeline.bind(cmd);
            let indices = mesh.bind(&self.gpu, cmd);
            objects.into_iter().for_each(|object| self.draw_bound(cmd, indices, &object.bare()));
        }
    }

    /// Draws with the pipeline and the mesh that are bound.
    #[inline]
    pub unsafe fn draw_bound(
        &self,
        cmd: vk::CommandBuffer,
        indices: u32,
        &(transform, look): &Bare,
    ) {
        let rows = transform.transpose();
        // SAFETY: see above.
        unsafe {
            self.layout.push(cmd, &[rows.x_axis, rows.y_axis, rows.z_axis, look]);
            self.gpu.device().cmd_draw_indexed(cmd, indices, 1, 0, 0, 0);
        }
    }
}
