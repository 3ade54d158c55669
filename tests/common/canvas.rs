//! What the tests of ink and scratch share: frames, saving, test meshes and a host's own material.

use ash::vk;
use ashfx::Result;
use ashfx::canvas::Saving;
use ashfx::glam::camera::rh::{proj::vulkan, view};
use ashfx::glam::{Mat4, Vec2, Vec3, Vec4};
use ashfx::gpu::{
    Buffer, DepthOrder, Descriptor, GraphicsDesc, Pipeline, PipelineLayout, Prepare, SetLayout,
    Texture, TextureDesc,
};
use ashfx::host::{Host, Screen, ScreenDesc};
use ashfx::ink::{Ink, Member};
use ashfx::mesh::{Geometry, GeometryDesc, Ray};
use ashfx::scratch::Scratch;

use crate::spirv;

/// Bare surface, or a whole cover.
pub const WHITE: [u8; 3] = [255; 3];
/// The background.
pub const BLACK: [u8; 3] = [0; 3];
/// The first team's ink, or a cleared cover.
pub const RED: [u8; 3] = [255, 0, 0];
/// The second team's ink.
pub const BLUE: [u8; 3] = [0, 0, 255];

/// Submits a frame that prepares `effect`.
pub fn frame(host: &mut Host, effect: &mut dyn Prepare) -> Result<()> {
    // SAFETY: the host is recording `cmd`, and submits it.
    host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [effect]) })
}

/// Prepares `effect`, and waits until its results are in.
pub fn settle(host: &mut Host, effect: &mut dyn Prepare) -> Result<()> {
    frame(host, effect)?;
    host.wait()
}

/// Sees a save through to its bytes.
pub fn finish(host: &mut Host, saving: Saving, effect: &mut dyn Prepare) -> Result<Vec<u8>> {
    settle(host, effect)?;
    Ok(saving.bytes()?.expect("the frame has finished"))
}

/// Copies of meshes as one mesh.
pub fn merged(parts: &[(Geometry, Mat4)]) -> Geometry {
    let (mut desc, mut normals, mut uvs) = (GeometryDesc::default(), Vec::new(), Vec::new());
    for (part, transform) in parts {
        let first = desc.positions.len() as u32;
        desc.triangles
            .extend(part.triangles().iter().map(|triangle| triangle.map(|vertex| first + vertex)));
        desc.positions.extend(part.positions().iter().map(|&p| transform.transform_point3(p)));
        normals.extend(part.normals().iter().map(|&n| transform.transform_vector3(n).normalize()));
        uvs.extend_from_slice(part.uvs().unwrap());
    }
    Geometry::new(GeometryDesc { normals: Some(normals), uvs: Some(uvs), ..desc }).unwrap()
}

/// The mesh, wound inside out.
pub fn reversed(geometry: &Geometry) -> Geometry {
    let mut desc = geometry.to_desc();
    desc.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    desc.normals.iter_mut().flatten().for_each(|normal| *normal = -*normal);
    Geometry::new(desc).unwrap()
}

/// Points of a mesh, spread evenly by area in the world, each with its triangle's unit normal.
pub fn scatter(
    geometry: &Geometry,
    transform: Mat4,
    count: usize,
    random: &mut fastrand::Rng,
) -> Vec<(Vec3, Vec3)> {
    let corners = |&triangle| geometry.corners(triangle).map(|p| transform.transform_point3(p));
    let triangles: Vec<_> = geometry.triangles().iter().map(corners).collect();
    let cross = |&[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a);
    let mut total = 0.0;
    let ends: Vec<f64> = triangles
        .iter()
        .map(|triangle| {
            total += f64::from(cross(triangle).length());
            total
        })
        .collect();
    let point = |index| {
        let at = (index as f64 + random.f64()) / count as f64 * total;
        let triangle @ [a, b, c] = triangles[ends.partition_point(|&end| end < at)];
        (a.lerp(b.lerp(c, random.f32()), random.f32().sqrt()), cross(&triangle).normalize())
    };
    (0..count).map(point).collect()
}

/// As [`scatter`], less the points that no score counts: those with the mesh's solid on both sides.
pub fn scatter_exposed(
    geometry: &Geometry,
    transform: Mat4,
    count: usize,
    random: &mut fastrand::Rng,
) -> Vec<(Vec3, Vec3)> {
    let mut points = scatter(geometry, transform, count, random);
    if !geometry.solid().is_empty() {
        let (positions, triangles) =
            (geometry.positions().to_vec(), geometry.solid().triangles().to_vec());
        let solid = Geometry::new(GeometryDesc { positions, triangles, ..GeometryDesc::default() })
            .unwrap();
        let lift = 1e-5 * geometry.bounds().transformed(transform).size().length();
        let is_inside = |point: Vec3, direction: Vec3| {
            let (ray, mut winding) = (Ray { origin: point + lift * direction, direction }, 0);
            solid.for_each_hit(transform, ray, |hit| winding += if hit.front { -1 } else { 1 });
            winding > 0
        };
        points.retain(|&(point, normal)| !(is_inside(point, normal) && is_inside(point, -normal)));
    }
    points
}

/// A perspective camera that looks at the origin, with 45 degrees of view.
pub fn camera(eye: Vec3) -> Mat4 {
    let distance = eye.length();
    let projection = vulkan::perspective(45f32.to_radians(), 1.0, 0.05 * distance, 4.0 * distance);
    projection * view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y)
}

/// An orthographic camera on the Z axis, whose picture is `height` across.
pub fn head_on(side: f32, height: f32) -> Mat4 {
    let half = height / 2.0;
    vulkan::orthographic(-half, half, -half, half, 0.1, 20.0)
        * view::look_at_mat4(Vec3::Z * 10.0 * side, Vec3::ZERO, Vec3::Y)
}

/// A square sRGB picture on a black background.
pub struct Picture {
    /// Row by row from the top.
    pub pixels: Vec<[u8; 3]>,
    side: usize,
    clip_from_object: Mat4,
}

impl Picture {
    /// The pixel that shows a point of the object.
    pub fn at(&self, point: Vec3) -> [u8; 3] {
        let pixel =
            (self.clip_from_object.project_point3(point).truncate() * 0.5 + 0.5) * self.side as f32;
        assert!(
            pixel.cmpge(Vec2::ZERO).all() && pixel.max_element() < self.side as f32,
            "{point} is out of view"
        );
        self.pixels[pixel.y as usize * self.side + pixel.x as usize]
    }

    /// The fraction of the pixels that count.
    pub fn fraction(&self, counts: impl Fn([u8; 3]) -> bool) -> f32 {
        self.pixels.iter().filter(|&&pixel| counts(pixel)).count() as f32 / self.pixels.len() as f32
    }
}

/// Draws one ink or scratch with `tests/glsl/canvas.frag`.
pub struct Viewer {
    screen: Screen,
    pipeline: Pipeline,
    layout: PipelineLayout,
    set_layout: SetLayout,
    geometry: Geometry,
    own: Option<Buffer>,
    params: Vec<u8>,
    images: [vk::DescriptorImageInfo; 2],
    blank: Texture,
}

impl Viewer {
    /// For pictures of `side` by `side` pixels.
    pub fn of_ink(host: &Host, ink: &Ink, side: u32, samples: u32) -> Result<Self> {
        let spirv = match (ink.descriptor(), ink.noise_descriptor()) {
            (None, None) => spirv!("canvas.frag.VERTEX"),
            (None, Some(_)) => spirv!("canvas.frag.VERTEX.TEXTURED"),
            (Some(_), None) => spirv!("canvas.frag"),
            (Some(_), Some(_)) => spirv!("canvas.frag.TEXTURED"),
        };
        Self::of_ink_with(host, ink, spirv, side, samples)
    }

    /// As [`Viewer::of_ink`], with a chosen variant of the fragment stage.
    pub fn of_ink_with(
        host: &Host,
        ink: &Ink,
        spirv: &[u8],
        side: u32,
        samples: u32,
    ) -> Result<Self> {
        let vertex = if ink.image().is_some() {
            spirv!("canvas.vert")
        } else {
            spirv!("canvas.vert.VERTEX")
        };
        let viewer =
            Self::new(host, ink.geometry(), [vertex, spirv], ink.image().is_some(), side, samples)?;
        let images = [ink.descriptor(), ink.noise_descriptor()]
            .map(|image| image.unwrap_or(viewer.blank.descriptor()));
        let params = bytemuck::bytes_of(&ink.params()).to_vec();
        Ok(Self { own: Some(ink.vertex_buffer().clone()), params, images, ..viewer })
    }

    /// For pictures of `side` by `side` pixels, with one sample.
    pub fn of_member(host: &Host, member: Member, side: u32) -> Result<Self> {
        let stages = [spirv!("canvas.vert"), spirv!("canvas.frag.LEVEL")];
        let viewer = Self::new(host, member.geometry(), stages, true, side, 1)?;
        let images = [member.level().descriptor(), viewer.blank.descriptor()];
        let params = bytemuck::bytes_of(&member.params()).to_vec();
        Ok(Self { own: Some(member.vertex_buffer().clone()), params, images, ..viewer })
    }

    /// For pictures of `side` by `side` pixels, with one sample.
    pub fn of_scratch(host: &Host, scratch: &Scratch, side: u32) -> Result<Self> {
        Self::of_scratch_with(host, scratch, spirv!("canvas.frag.SCRATCH"), side)
    }

    /// As [`Viewer::of_scratch`], with each pixel the mean of the texels under it.
    pub fn of_filtered_scratch(host: &Host, scratch: &Scratch, side: u32) -> Result<Self> {
        let viewer =
            Self::of_scratch_with(host, scratch, spirv!("canvas.frag.SCRATCH.FILTERED"), side)?;
        Ok(Self { images: [scratch.filtered_descriptor(); 2], ..viewer })
    }

    fn of_scratch_with(host: &Host, scratch: &Scratch, spirv: &[u8], side: u32) -> Result<Self> {
        let viewer = Self::new(
            host,
            scratch.geometry(),
            [spirv!("canvas.vert.SCRATCH"), spirv],
            true,
            side,
            1,
        )?;
        let params = bytemuck::bytes_of(&scratch.params()).to_vec();
        Ok(Self {
            own: scratch.vertex_buffer().cloned(),
            params,
            images: [scratch.descriptor(); 2],
            ..viewer
        })
    }

    fn new(
        host: &Host,
        geometry: &Geometry,
        [vertex, fragment]: [&[u8]; 2],
        has_uvs: bool,
        side: u32,
        samples: u32,
    ) -> Result<Self> {
        use vk::{DescriptorType as T, Format as F, ShaderStageFlags as S};
        let gpu = host.gpu();
        let screen =
            Screen::new(gpu, &ScreenDesc { size: [side; 2], samples, depth: DepthOrder::Normal })?;
        let types = [T::UNIFORM_BUFFER, T::COMBINED_IMAGE_SAMPLER, T::COMBINED_IMAGE_SAMPLER];
        let set_layout = SetLayout::new(gpu, "viewer", S::FRAGMENT, &types)?;
        let own = if has_uvs { (F::R32G32_SFLOAT, 8) } else { (F::R8G8B8A8_UNORM, 4) };
        let (bindings, attributes): (Vec<_>, Vec<_>) = (0..)
            .zip([(F::R32G32B32_SFLOAT, 12), (F::R32G32B32_SFLOAT, 12), own])
            .map(|(binding, (format, stride))| {
                (
                    vk::VertexInputBindingDescription::default().binding(binding).stride(stride),
                    vk::VertexInputAttributeDescription {
                        location: binding,
                        binding,
                        format,
                        offset: 0,
                    },
                )
            })
            .unzip();
        // SAFETY: the layouts and the vertex input are those of the two stages.
        let (layout, pipeline) = unsafe {
            let layout =
                PipelineLayout::new::<Mat4>(gpu, "viewer", &[set_layout.raw()], S::VERTEX)?;
            let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true);
            let desc = GraphicsDesc {
                samples: screen.target().samples,
                bindings: &bindings,
                attributes: &attributes,
                depth_stencil: depth.depth_write_enable(true).depth_compare_op(vk::CompareOp::LESS),
                ..GraphicsDesc::new(
                    &screen.target().pass,
                    &layout,
                    vertex.into(),
                    Some(fragment.into()),
                )
            };
            let pipeline = Pipeline::graphics(gpu, "viewer", &desc)?;
            (layout, pipeline)
        };
        let blank = Texture::new(gpu, &TextureDesc::new([1, 1], &[0; 4]))?;
        let (geometry, images) = (geometry.clone(), [blank.descriptor(); 2]);
        Ok(Self {
            screen,
            pipeline,
            layout,
            set_layout,
            geometry,
            own: None,
            params: Vec::new(),
            images,
            blank,
        })
    }

    /// Prepares the effect and draws it, in one frame.
    pub fn draw(
        &self,
        host: &mut Host,
        effect: &mut dyn Prepare,
        clip_from_object: Mat4,
    ) -> Result<Picture> {
        // SAFETY: the host is recording `cmd`, and everything bound suits the pipeline.
        host.submit(|frame, cmd| unsafe {
            frame.prepare(cmd, &mut [effect])?;
            let (device, geometry) = (frame.gpu().device(), &self.geometry);
            let [image, noise] = self.images.map(Descriptor::Image);
            let set = frame.descriptor_set(
                &self.set_layout,
                &[Descriptor::Buffer(frame.upload(&self.params)?), image, noise],
            )?;
            let (positions, normals) =
                (frame.upload(geometry.positions())?, frame.upload(geometry.normals())?);
            let vertices = [positions, normals, self.own.as_ref().map_or(positions, Buffer::slice)];
            let indices = frame.upload(geometry.triangles())?;
            let _pass = self.screen.begin(cmd, Vec4::W);
            self.pipeline.bind(cmd);
            self.layout.bind_set(cmd, vk::PipelineBindPoint::GRAPHICS, 0, set, &[]);
            self.layout.push(cmd, &clip_from_object);
            device.cmd_bind_vertex_buffers(
                cmd,
                0,
                &vertices.map(|slice| slice.buffer),
                &vertices.map(|slice| slice.offset),
            );
            device.cmd_bind_index_buffer(
                cmd,
                indices.buffer,
                indices.offset,
                vk::IndexType::UINT32,
            );
            device.cmd_draw_indexed(cmd, 3 * geometry.triangles().len() as u32, 1, 0, 0, 0);
            Ok(())
        })?;
        // SAFETY: the screen was drawn.
        let rgba = unsafe { self.screen.read(host) }?;
        let pixels = rgba.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        Ok(Picture { pixels, side: self.screen.extent().width as usize, clip_from_object })
    }
}

/// Asserts that a call failed, with these words in its message.
#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error says \"{words}\"")).to_string();
    assert!(message.contains(words), "\"{message}\" does not say \"{words}\"");
}

/// Visits the mesh of every public test model.
pub fn each_model(mut visit: impl FnMut(&Geometry)) {
    let (mut paths, mut count) = (vec![crate::common::models()], 0);
    while let Some(path) = paths.pop() {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if ["gltf", "glb", "obj", "stl"].iter().any(|known| extension == *known) {
            println!("{}", path.display());
            visit(&ashfx::scene::Model::load(&path).unwrap().geometry);
            count += 1;
        }
    }
    assert!(count > 0, "the folder holds no model");
}
