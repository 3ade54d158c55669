//! Draws egui's meshes, and within them the scene, wear maps and atlases. It never waits.

use ash::vk;
use ashfx::Result;
use ashfx::gpu::{
    Blend, Descriptor, Encoding, Frame, Gpu, GraphicsDesc, Pipeline, PipelineLayout, RenderPass,
    SetLayout, Shader, Texture, TextureDesc,
};
use egui::epaint::{ImageData, Mesh, Primitive};
use egui::{ClippedPrimitive, ColorImage, Rect, TextureId, TexturesDelta, Vec2};
use rustc_hash::FxHashMap;

const VERTEX: &[u8] = include_bytes!(concat!(env!("ASHFX_SPIRV"), "/glsl/studio/ui.vert.spv"));
const FRAGMENT: &[u8] = include_bytes!(concat!(env!("ASHFX_SPIRV"), "/glsl/studio/ui.frag.spv"));
/// Position, UV and color.
type Vertex = [u32; 5];

/// An image of the studio's own. Its number is `CONTENT` in `ui.frag`.
#[derive(Clone, Copy)]
pub enum Content {
    Scene = 1,
    /// The wear map of the selected object.
    WearMap,
    /// The ink atlas of the selected object.
    Atlas,
}

impl Content {
    pub const ALL: [Self; 3] = [Self::Scene, Self::WearMap, Self::Atlas];

    pub fn paint(self, painter: &egui::Painter, rect: Rect) {
        let whole = Rect::from_min_size(egui::Pos2::ZERO, Vec2::splat(1.0));
        painter.image(TextureId::User(self as u64), rect, whole, egui::Color32::WHITE);
    }
}

pub struct Painter {
    /// For the widgets, then for each [`Content`].
    pipelines: Vec<Pipeline>,
    layout: PipelineLayout,
    set: SetLayout,
    /// egui patches its font atlas, so the texels are kept to make the texture again.
    textures: FxHashMap<TextureId, (ColorImage, Texture)>,
    vertices: Vec<Vertex>,
}

impl Painter {
    pub fn new(gpu: &Gpu, pass: &RenderPass, target_encodes: bool) -> Result<Self> {
        let types = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER];
        let set = SetLayout::new(gpu, "widgets", vk::ShaderStageFlags::FRAGMENT, &types)?;
        let vertex = vk::ShaderStageFlags::VERTEX;
        // SAFETY: one set of one image is within every limit.
        let layout =
            unsafe { PipelineLayout::new::<[f32; 2]>(gpu, "widgets", &[set.raw()], vertex) }?;
        let attribute = |location, format, offset| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format,
            offset,
        };
        let pass = pass.pass();
        let pipeline = |content: u32| {
            let fragment = Shader { spirv: FRAGMENT, constants: &[content, target_encodes.into()] };
            let blend = Blend::OVER
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .blend_enable(content != Content::Scene as u32);
            let desc = GraphicsDesc {
                bindings: &[
                    vk::VertexInputBindingDescription::default().stride(size_of::<Vertex>() as u32)
                ],
                attributes: &[
                    attribute(0, vk::Format::R32G32B32A32_SFLOAT, 0),
                    attribute(1, vk::Format::R8G8B8A8_UNORM, 16),
                ],
                blend: &[blend],
                ..GraphicsDesc::new(&pass, &layout, VERTEX.into(), Some(fragment))
            };
            // SAFETY: the stages declare this layout and these attributes.
            unsafe { Pipeline::graphics(gpu, "widgets", &desc) }
        };
        let pipelines = (0..=Content::ALL.len() as u32).map(pipeline).collect::<Result<_>>()?;
        Ok(Self { pipelines, layout, set, textures: FxHashMap::default(), vertices: Vec::new() })
    }

    /// Takes egui's changes to its textures, which the next prepared frame uploads.
    pub fn update(&mut self, gpu: &Gpu, mut changes: TexturesDelta) -> Result<()> {
        self.textures.retain(|id, _| !changes.free.contains(id));
        changes.free.clear();
        for (id, deltas) in changes.set.drain() {
            let mut whole = self.textures.remove(&id).map(|(whole, _)| whole).unwrap_or_default();
            for delta in deltas {
                let ImageData::Color(image) = &delta.image;
                let Some([x, y]) = delta.pos else {
                    whole = ColorImage::clone(image);
                    continue;
                };
                let rows = whole.pixels.chunks_mut(whole.size[0]).skip(y);
                for (row, patch) in rows.zip(image.pixels.chunks(image.width().max(1))) {
                    row[x..x + patch.len()].copy_from_slice(patch);
                }
            }
            let desc = TextureDesc {
                size: whole.size.map(|side| side as u32),
                rgba: whole.as_raw(),
                encoding: Encoding::Linear,
                address: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2],
            };
            let texture = Texture::new(gpu, &desc)?;
            self.textures.insert(id, (whole, texture));
        }
        Ok(())
    }

    /// Draws the primitives. One that shows a content without an image is left out.
    ///
    /// # Safety
    /// `cmd` is inside the painter's pass, on a target of this extent, and `frame` is prepared.
    /// `images`, in the order of [`Content::ALL`], are ready to sample.
    pub unsafe fn draw(
        &mut self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        extent: vk::Extent2D,
        pixels_per_point: f32,
        primitives: &[ClippedPrimitive],
        images: [Option<vk::DescriptorImageInfo>; 3],
    ) -> Result<()> {
        let device = frame.gpu().device();
        let size = Vec2::new(extent.width as f32, extent.height as f32);
        let clip_per_point = [size.x, size.y].map(|side| 2.0 * pixels_per_point / side);
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(Mesh { indices, vertices, texture_id }) = primitive else {
                continue;
            };
            let (pipeline, image) = match *texture_id {
                TextureId::User(content) => (content as usize, images[content as usize - 1]),
                id => (0, self.textures.get(&id).map(|(_, texture)| texture.descriptor())),
            };
            let Some(image) = image.filter(|_| !indices.is_empty()) else { continue };
            self.vertices.clear();
            self.vertices.extend(vertices.iter().map(|vertex| {
                let [x, y, u, v] =
                    [vertex.pos.x, vertex.pos.y, vertex.uv.x, vertex.uv.y].map(f32::to_bits);
                [x, y, u, v, u32::from_ne_bytes(vertex.color.to_array())]
            }));
            let (vertex_data, index_data) = (frame.upload(&self.vertices)?, frame.upload(indices)?);
            let [min, max] = [clip_rect.min, clip_rect.max].map(|corner| {
                (corner.to_vec2() * pixels_per_point).round().clamp(Vec2::ZERO, size)
            });
            let scissor = vk::Rect2D {
                offset: vk::Offset2D { x: min.x as i32, y: min.y as i32 },
                extent: vk::Extent2D {
                    width: (max.x - min.x) as u32,
                    height: (max.y - min.y) as u32,
                },
            };
            // SAFETY: the caller's promise; egui's indices stay within their mesh.
            unsafe {
                let set = frame.descriptor_set(&self.set, &[Descriptor::Image(image)])?;
                self.pipelines[pipeline].bind(cmd);
                self.layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
                self.layout.push(cmd, &clip_per_point);
                device.cmd_set_scissor(cmd, 0, &[scissor]);
                device.cmd_bind_vertex_buffers(
                    cmd,
                    0,
                    &[vertex_data.buffer],
                    &[vertex_data.offset],
                );
                device.cmd_bind_index_buffer(
                    cmd,
                    index_data.buffer,
                    index_data.offset,
                    vk::IndexType::UINT32,
                );
                device.cmd_draw_indexed(cmd, indices.len() as u32, 1, 0, 0, 0);
            }
        }
        Ok(())
    }
}
