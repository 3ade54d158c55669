//! The engine's own vertex format and buffers.

use std::mem::offset_of;
use std::ops::Range;

use anyhow::Result;
use ash::vk::{self, Format};
use ashfx::ink::Ink;
use ashfx::mask::Role;
use ashfx::mesh::{Geometry, Rig};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::vulkan::Vulkan;

/// How many bones an object has. They form a chain.
pub const BONES: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    /// Where the vertex lies in an ink's atlas.
    uv: Vec2,
    bones: [u16; 2],
    second_bone_weight: f32,
}

pub(super) const BINDINGS: &[vk::VertexInputBindingDescription] =
    &[vk::VertexInputBindingDescription {
        binding: 0,
        stride: size_of::<Vertex>() as u32,
        input_rate: vk::VertexInputRate::VERTEX,
    }];

pub(super) const ATTRIBUTES: &[vk::VertexInputAttributeDescription] = &[
    attribute(0, Format::R32G32B32_SFLOAT, offset_of!(Vertex, position)),
    attribute(1, Format::R32G32B32_SFLOAT, offset_of!(Vertex, normal)),
    attribute(2, Format::R32G32_SFLOAT, offset_of!(Vertex, uv)),
    attribute(3, Format::R16G16_UINT, offset_of!(Vertex, bones)),
    attribute(4, Format::R32_SFLOAT, offset_of!(Vertex, second_bone_weight)),
];

const fn attribute(
    location: u32,
    format: Format,
    offset: usize,
) -> vk::VertexInputAttributeDescription {
    vk::VertexInputAttributeDescription { location, binding: 0, format, offset: offset as u32 }
}

/// Interleaved vertices and their indices, in one buffer. Clones are the same mesh.
#[derive(Clone)]
pub struct Mesh {
    /// The triangles in their rest pose.
    pub geometry: Geometry,
    buffer: vk::Buffer,
    first_index_byte: u64,
    /// The indices of the triangles that show, and of those that a cut counts to find its cap.
    shown: Range<u32>,
    counted: Range<u32>,
}

impl Mesh {
    /// The same mesh with the engine's bones and weights, so that ashfx can follow what `mesh.vert` does.
    pub fn rigged(geometry: &Geometry) -> Result<Geometry> {
        let own = vertices(geometry);
        let weights =
            |vertex: &Vertex| [1.0 - vertex.second_bone_weight, vertex.second_bone_weight];
        let rig = Rig {
            joint_count: BONES as u32,
            joints: own.iter().flat_map(|vertex| vertex.bones.map(u32::from)).collect(),
            weights: own.iter().flat_map(weights).collect(),
            ..Rig::default()
        };
        Ok(Geometry::rigged(geometry.to_desc(), &rig)?)
    }

    /// Uploads a mesh. Its chain of bones runs up its Y axis, from its lowest point to its highest.
    pub fn new(vulkan: &Vulkan, geometry: &Geometry) -> Result<Self> {
        Self::upload(vulkan, geometry, &vertices(geometry))
    }

    /// Uploads a mesh to draw with `ink`, which was made for it. The ink's atlas splits vertices
    /// along its seams, and says which of the engine's own each one copies.
    pub fn inked(vulkan: &Vulkan, geometry: &Geometry, ink: &Ink) -> Result<Self> {
        let own = vertices(geometry);
        let copies = ink.remap().unwrap_or_default().iter().zip(ink.uvs().unwrap_or_default());
        let split: Vec<_> =
            copies.map(|(&from, &uv)| Vertex { uv, ..own[from as usize] }).collect();
        Self::upload(vulkan, ink.geometry(), &split)
    }

    fn upload(vulkan: &Vulkan, geometry: &Geometry, vertices: &[Vertex]) -> Result<Self> {
        // For its cap, a mesh with holes is counted with extra triangles that close them.
        let (mut indices, solid) = (geometry.triangles().concat(), geometry.solid());
        let shown = 0..indices.len() as u32;
        let mut counted = shown.clone();
        if !solid.is_own() {
            indices.extend(solid.triangles().as_flattened());
            counted = shown.end..indices.len() as u32;
        }
        let bytes: Vec<u8> =
            [bytemuck::cast_slice(vertices), bytemuck::cast_slice(&indices)].concat();
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
        let mut buffer = vulkan.buffer(bytes.len(), usage)?;
        // SAFETY: the buffer is new.
        unsafe { buffer.bytes.as_mut() }.copy_from_slice(&bytes);
        let first_index_byte = size_of_val(vertices) as u64;
        Ok(Self {
            geometry: geometry.clone(),
            buffer: buffer.raw,
            first_index_byte,
            shown,
            counted,
        })
    }

    pub(super) unsafe fn draw(&self, device: &ash::Device, cmd: vk::CommandBuffer, role: Role) {
        let (buffer, indices) =
            (self.buffer, if role == Role::Count { &self.counted } else { &self.shown });
        // SAFETY: the caller has bound a mesh pipeline and its descriptors.
        unsafe {
            device.cmd_bind_vertex_buffers(cmd, 0, &[buffer], &[0]);
            device.cmd_bind_index_buffer(cmd, buffer, self.first_index_byte, vk::IndexType::UINT32);
            device.cmd_draw_indexed(cmd, indices.len() as u32, 1, indices.start, 0, 0);
        }
    }
}

fn vertices(geometry: &Geometry) -> Vec<Vertex> {
    let (bounds, last) = (geometry.bounds(), (BONES - 1) as f32);
    let vertex = |(&position, &normal): (&Vec3, &Vec3)| {
        let along = last * (position.y - bounds.min.y) / bounds.size().y;
        let first = along.floor().min(last - 1.0);
        let (bones, second_bone_weight) = ([first as u16, first as u16 + 1], along - first);
        Vertex { position, normal, uv: Vec2::ZERO, bones, second_bone_weight }
    };
    geometry.positions().iter().zip(geometry.normals()).map(vertex).collect()
}
