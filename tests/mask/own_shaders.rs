//! A host with its own shaders, which are masked with stencil and depth alone.

use ash::vk;
use ashfx::Result;
use ashfx::glam::{Mat4, Vec3, Vec4};
use ashfx::gpu::{Blend, Frame, Gpu, GraphicsDesc, Pipeline, PipelineLayout, SetLayout, Target};
use ashfx::mask::{self, Item, Masks, Mode, Role, Subject};
use bytemuck::{Pod, Zeroable};

use crate::scene::{Label, Scene, Thing};
use crate::spirv;

const MASK_SET: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Constants {
    clip_from_object: Mat4,
    sides: [Vec4; 2],
    inflate: Vec4,
}

pub struct OwnShaders {
    masks: Masks,
    layout: PipelineLayout,
    pipelines: Vec<Option<Pipeline>>,
    /// Paints every sample whose stencil is not zero.
    stencil_check: Pipeline,
    _unused_set: SetLayout,
}

impl OwnShaders {
    pub fn new(gpu: &Gpu, target: &Target, mode: Mode) -> Result<Self> {
        let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT;
        let binding = |i| vk::VertexInputBindingDescription::default().binding(i).stride(12);
        let vec3 =
            vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32_SFLOAT);
        let attribute = |i| vec3.location(i).binding(i);
        let (bindings, attributes) = ([0, 1].map(binding), [0, 1].map(attribute));
        let mask_stage = Masks::depth_spirv(Role::Count, MASK_SET).expect("counting discards");
        // SAFETY: the target is the screen's, and each stage matches the layout and its vertices.
        unsafe {
            let (masks, unused_set) =
                (Masks::new(gpu, target, mode)?, SetLayout::new(gpu, "unused", stages, &[])?);
            let layout = PipelineLayout::new::<Constants>(
                gpu,
                "test",
                &[unused_set.raw(), mask::set_layout(gpu)?],
                stages,
            )?;
            let make = |fragment: &[u8], is_flat, depth_stencil, blend| {
                let vertex = if is_flat { Masks::FLAT_SPIRV } else { spirv!("mask/item.vert") };
                let desc = GraphicsDesc {
                    samples: target.samples,
                    bindings: if is_flat { Masks::FLAT_BINDINGS } else { &bindings },
                    attributes: if is_flat { Masks::FLAT_ATTRIBUTES } else { &attributes },
                    depth_stencil,
                    blend: &[blend],
                    ..GraphicsDesc::new(&target.pass, &layout, vertex.into(), Some(fragment.into()))
                };
                Pipeline::graphics(gpu, "test", &desc)
            };
            let pipeline = |role: Role| {
                let fragment = match role {
                    Role::Plain | Role::Windowed | Role::Equal => spirv!("mask/item.frag"),
                    Role::Masked => spirv!("mask/item.frag.MASKED"),
                    Role::MaskedDepth | Role::Count => bytemuck::cast_slice(&mask_stage),
                    Role::Cap => spirv!("mask/flat.frag.CAP"),
                    Role::CurvedCap => spirv!("mask/flat.frag.CURVED_CAP"),
                    Role::Fill => spirv!("mask/flat.frag"),
                    Role::Border => spirv!("mask/flat.frag.BORDER"),
                    _ => return Ok(None),
                };
                let state = masks.state(role);
                make(fragment, role.is_flat(), state.depth_stencil, state.blend).map(Some)
            };
            let pipelines = Role::ALL.into_iter().map(pipeline).collect::<Result<_>>()?;
            let not_zero = masks.state(Role::Cap).depth_stencil.depth_test_enable(false);
            let stencil_check = make(spirv!("mask/item.frag"), true, not_zero, Blend::REPLACE)?;
            Ok(Self { masks, layout, pipelines, stencil_check, _unused_set: unused_set })
        }
    }

    /// # Safety
    /// `cmd` is recording inside the target's pass.
    pub unsafe fn draw(
        &self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        scene: &Scene,
        fails_at: Option<Role>,
    ) -> Result<()> {
        let (device, items) =
            (frame.gpu().device(), scene.things.iter().map(item).collect::<Vec<_>>());
        // SAFETY: the caller's promise; each role is drawn with the pipeline that was made for it.
        unsafe {
            self.masks.draw(frame, cmd, &scene.view(), &scene.panels, &items, |draw| {
                if fails_at == Some(draw.role) {
                    return Err(ashfx::Error::DeviceLost);
                }
                self.pipelines[draw.role as usize].as_ref().expect("no item clips").bind(cmd);
                if draw.role.reads_mask() {
                    draw.bind(self.layout.raw(), MASK_SET);
                }
                let Subject::Item(index) = draw.subject else { return Ok(()) };
                let Thing { geometry, transform, inflate, .. } = &scene.things[index];
                let mut sides =
                    [Label::Front(index), Label::Back(index)].map(|side| side.color().extend(1.0));
                if transform.determinant() < 0.0 {
                    sides.reverse();
                }
                let clip_from_object = draw.clip_from_world() * *transform;
                self.layout.push(
                    cmd,
                    &Constants { clip_from_object, sides, inflate: Vec4::splat(*inflate) },
                );
                let (a, b) =
                    (frame.upload(geometry.positions())?, frame.upload(geometry.normals())?);
                let indices = frame.upload(geometry.triangles())?;
                device.cmd_bind_vertex_buffers(
                    cmd,
                    0,
                    &[a.buffer, b.buffer],
                    &[a.offset, b.offset],
                );
                device.cmd_bind_index_buffer(
                    cmd,
                    indices.buffer,
                    indices.offset,
                    vk::IndexType::UINT32,
                );
                device.cmd_draw_indexed(cmd, 3 * geometry.triangles().len() as u32, 1, 0, 0, 0);
                Ok(())
            })
        }
    }

    /// Paints white wherever the stencil was not left zero.
    ///
    /// # Safety
    /// `cmd` is recording inside the target's pass.
    pub unsafe fn show_stencil(&self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        let corners = frame
            .upload(&[(-1.0, -1.0, 0.5), (3.0, -1.0, 0.5), (-1.0, 3.0, 0.5)].map(Vec3::from))?;
        // SAFETY: the caller's promise.
        unsafe {
            self.stencil_check.bind(cmd);
            self.layout.push(cmd, &Constants { sides: [Vec4::ONE; 2], ..Constants::zeroed() });
            frame.gpu().device().cmd_bind_vertex_buffers(
                cmd,
                0,
                &[corners.buffer],
                &[corners.offset],
            );
            frame.gpu().device().cmd_draw(cmd, 3, 1, 0, 0);
        }
        Ok(())
    }
}

pub fn item(thing: &Thing) -> Item<'_> {
    Item {
        panel: thing.panel,
        cut: thing.cut.as_ref(),
        closed: thing.geometry.is_closed(),
        ..Item::new(thing.transform, thing.geometry.bounds().grown(thing.inflate))
    }
}
