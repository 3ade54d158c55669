//! Wet, glossy paint that is splatted onto meshes and stays.
//!
//! An [`Ink`] is the paint on one instance of a mesh. Its methods only note what is to happen, in
//! order; [`Frame::prepare`] records that. A material reads the result through `ashfx/ink.glsl`.

mod atlas;
mod attribute;
mod batch;
mod dab;
mod desc;
mod field;
mod kernel;
mod layout;
mod samples;
mod score;
mod sheet;
mod splat;
mod state;
mod style;
mod texels;
mod vertex;
mod vertices;

use ash::vk;
use glam::{Mat4, Vec2, Vec3};

pub use atlas::MAX_WAITING_TILES;
pub use desc::{InkDesc, InkStorage};
pub use splat::{Splat, SplatShape};
pub use style::{InkParams, InkStyle};

use crate::Result;
use crate::canvas::{Bitmap, History, Reach, Steps, check_transform};
use crate::gpu::{Buffer, Encoding, Frame, Gpu, Image, Prepare, Texture, TextureDesc, Ticket};
use crate::mesh::Geometry;
use crate::mesh::atlas::proportions;
use atlas::AtlasInk;
use dab::Dab;
use layout::{Layout, Mapping};
use samples::Samples;
use score::Score;
use vertex::VertexInk;

/// How many teams are scored.
pub const TEAMS: usize = 4;

/// The paint on one instance of a mesh. Instances made from one [`Geometry`] share all else.
///
/// It fades, resets, rolls back and saves as a [`Canvas`](crate::canvas::Canvas).
#[derive(Debug)]
pub struct Ink {
    gpu: Gpu,
    geometry: Geometry,
    storage: Storage,
    scale: Vec3,
    style: InkStyle,
    params: InkParams,
    noise: Option<(Bitmap, Texture)>,
    fading: Steps,
    history: History,
    /// The last upload that it needs.
    ticket: Ticket,
    is_ready: bool,
}

#[derive(Debug)]
enum Storage {
    Atlas(Box<AtlasInk>),
    Vertex(Box<VertexInk>),
}

impl Ink {
    /// Makes a bare ink. The first one for a mesh lays the mesh out, which takes time: any thread can.
    ///
    /// # Errors
    /// If a value is out of range or not finite, the resolution is past a limit or too small for the
    /// mesh, lightmap UVs are unusable, or memory runs out.
    pub fn new(gpu: &Gpu, geometry: &Geometry, desc: &InkDesc) -> Result<Self> {
        proportions(desc.scale)?;
        let params = InkParams::new(&desc.style, geometry.bounds(), desc.scale)?;
        let noise =
            desc.noise_texture.as_ref().map(|bitmap| noise_texture(gpu, bitmap)).transpose()?;
        let atlas = |lightmap| {
            let layout = Layout::shared(gpu, geometry, desc.resolution, desc.scale, lightmap)?;
            AtlasInk::new(gpu, layout, noise.as_ref().map(Texture::descriptor)).map(Box::new)
        };
        let storage = match &desc.storage {
            InkStorage::Atlas => Storage::Atlas(atlas(None)?),
            InkStorage::Lightmap(uvs) => Storage::Atlas(atlas(Some(uvs))?),
            InkStorage::Vertex => Storage::Vertex(
                VertexInk::new(gpu, geometry, &params, desc.noise_texture.as_ref())?.into(),
            ),
        };
        let ink = Self {
            gpu: gpu.clone(),
            geometry: geometry.clone(),
            storage,
            scale: desc.scale,
            style: desc.style,
            params,
            noise: desc.noise_texture.clone().zip(noise),
            fading: Steps::default(),
            history: History::default(),
            ticket: gpu.ticket(),
            is_ready: false,
        };
        ink.with_score(|score, _| score.follow(Mat4::from_scale(desc.scale)));
        Ok(ink)
    }

    /// Throws a splat at the mesh in its rest pose. One that misses costs next to nothing, so a host
    /// can offer each splat to every object near it.
    ///
    /// # Errors
    /// If a value is out of range or not finite, or more than [`MAX_WAITING_TILES`] wait for a frame.
    pub fn splat(&mut self, world_from_object: Mat4, splat: &Splat) -> Result<()> {
        check_transform(world_from_object)?;
        splat.check()?;
        let (dab, reach) = Dab::new(world_from_object, self.params.origin, splat);
        match &mut self.storage {
            Storage::Atlas(ink) => {
                ink.check_room()?;
                ink.splat(&self.params, dab, &reach, splat.bitmap());
            }
            Storage::Vertex(ink) => ink.splat(&dab, &reach, splat.bitmap()),
        }
        self.with_score(|score, _| score.follow(world_from_object));
        Ok(())
    }

    /// The look.
    pub fn style(&self) -> &InkStyle {
        &self.style
    }

    /// Changes the look of all the ink. A change to where it shows also scores it afresh.
    ///
    /// # Errors
    /// If a value is out of range or not finite.
    pub fn set_style(&mut self, style: &InkStyle) -> Result<()> {
        let params = InkParams::new(style, self.geometry.bounds(), self.scale)?;
        let is_same_field = params.field() == self.params.field();
        (self.style, self.params) = (*style, params);
        match &mut self.storage {
            _ if is_same_field => {}
            Storage::Atlas(ink) => ink.fade(&params, 0),
            Storage::Vertex(ink) => {
                ink.restyle(&params, self.noise.as_ref().map(|(bitmap, _)| bitmap))
            }
        }
        Ok(())
    }

    /// For each team, the share of the surface's true area on which its ink shows, under the
    /// transform of the newest splat, or else [`InkDesc::scale`]. It never waits: an atlas answers
    /// as of the newest finished frame.
    pub fn coverage(&self) -> [f32; TEAMS] {
        self.with_score(|score, samples| score.coverage(samples))
    }

    /// As [`Ink::coverage`], for the surface within `radius` of a world point. It is all zero if no
    /// texel or vertex lies that close.
    pub fn coverage_within(
        &self,
        world_from_object: Mat4,
        center: Vec3,
        radius: f32,
    ) -> [f32; TEAMS] {
        let ball = Reach::capsule(world_from_object, self.params.origin, [center; 2], radius);
        let shares = self
            .with_score(|score, samples| score.coverage_within(samples, world_from_object, &ball));
        shares.unwrap_or_default()
    }

    /// Whose ink shows on the texel or vertex nearest to a world point, as of [`Ink::coverage`].
    pub fn team_at(&self, world_from_object: Mat4, point: Vec3) -> Option<u8> {
        let size = self.geometry.bounds().transformed(world_from_object).size().length();
        let radii =
            std::iter::successors(Some((size / 1024.0).max(1e-30)), |radius| Some(2.0 * radius));
        self.with_score(|score, samples| {
            let ball =
                |radius| Reach::capsule(world_from_object, self.params.origin, [point; 2], radius);
            radii
                .take_while(|radius| radius.is_finite())
                .find_map(|radius| score.nearest(samples, &ball(radius)))?
        })
    }

    /// The mesh to draw. For [`InkStorage::Atlas`] it is [`Atlas::geometry`](crate::mesh::Atlas::geometry),
    /// with vertices split along seams; otherwise it is the mesh that was given.
    pub fn geometry(&self) -> &Geometry {
        self.made_atlas().map_or(&self.geometry, |atlas| atlas.geometry())
    }

    /// For [`InkStorage::Atlas`]: the given mesh's vertex that each vertex of [`Ink::geometry`] copies.
    pub fn remap(&self) -> Option<&[u32]> {
        self.made_atlas().map(|atlas| atlas.remap())
    }

    /// With an image: where each vertex of [`Ink::geometry`] lies in it.
    pub fn uvs(&self) -> Option<&[Vec2]> {
        self.atlas().map(|ink| ink.layout.mapping.uvs())
    }

    /// The ink's own attribute for each vertex of [`Ink::geometry`], tightly packed. With an image it
    /// is [`Ink::uvs`] as `R32G32_SFLOAT`; with vertex storage, color and amount as `R8G8B8A8_UNORM`.
    pub fn vertex_buffer(&self) -> &Buffer {
        match &self.storage {
            Storage::Atlas(ink) => &ink.layout.uv_buffer,
            Storage::Vertex(ink) => &ink.attribute.buffer,
        }
    }

    /// The image, unless the storage is vertices: sRGB color and amount in `R8G8B8A8_UNORM`. From the
    /// first [`Frame::prepare`] on, and outside those, it is [`Access::SAMPLED`](crate::gpu::Access::SAMPLED).
    pub fn image(&self) -> Option<&Image> {
        self.atlas().map(|ink| &ink.sheet.image)
    }

    /// [`Ink::image`] as a combined image sampler. It stays the same for the ink's whole life.
    pub fn descriptor(&self) -> Option<vk::DescriptorImageInfo> {
        self.atlas().map(|ink| ink.sheet.descriptor)
    }

    /// [`InkDesc::noise_texture`] as a combined image sampler, which shading then has to use.
    pub fn noise_descriptor(&self) -> Option<vk::DescriptorImageInfo> {
        self.noise.as_ref().map(|(_, texture)| texture.descriptor())
    }

    /// What `ashfx/ink.glsl` needs to know. It changes only with the style.
    pub fn params(&self) -> InkParams {
        self.params
    }

    /// Whether a frame has prepared it, so that it can be drawn.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    fn atlas(&self) -> Option<&AtlasInk> {
        if let Storage::Atlas(ink) = &self.storage { Some(ink) } else { None }
    }

    fn made_atlas(&self) -> Option<&crate::mesh::Atlas> {
        if let Mapping::Made(atlas) = &self.atlas()?.layout.mapping { Some(atlas) } else { None }
    }

    fn with_score<T>(&self, read: impl FnOnce(&mut Score, &Samples) -> T) -> T {
        match &self.storage {
            Storage::Atlas(ink) => read(&mut ink.results(&self.gpu).score, ink.samples()),
            Storage::Vertex(ink) => read(&mut ink.score(), &ink.vertices.samples),
        }
    }
}

impl Prepare for Ink {
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        crate::canvas::check_frame(frame, &self.gpu, self.ticket)?;
        // SAFETY: the caller's promise, and the uploads that the storage reads are recorded.
        unsafe {
            match &mut self.storage {
                Storage::Atlas(ink) => ink.prepare(frame, cmd),
                Storage::Vertex(ink) => ink.attribute.prepare(frame, cmd),
            }
        }?;
        self.is_ready = true;
        Ok(())
    }
}

fn noise_texture(gpu: &Gpu, bitmap: &Bitmap) -> Result<Texture> {
    let rgba: Vec<u8> = bitmap.values().iter().flat_map(|&value| [value; 4]).collect();
    Texture::new(
        gpu,
        &TextureDesc { encoding: Encoding::Linear, ..TextureDesc::new(bitmap.size(), &rgba) },
    )
}
