//! The ink on one instance of a mesh: a level with one member, which has the whole image to itself.

use ash::vk;
use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3};

use super::level::noise_texture;
use super::painter::Output;
use super::style::CheckedStyle;
use super::{
    InkDesc, InkParams, InkStorage, InkStyle, Level, Member, MemberDesc, Score, Splat, TEAMS,
};
use crate::Result;
use crate::canvas::{
    Canvas, Checkpoint, Described, Kind, LegacyMesh, Placement, Places, SampledMesh, Saved, Saving,
    Storage, Zone,
};
use crate::gpu::{Buffer, Frame, Gpu, Image, Prepare, Schedule};
use crate::mesh::atlas::{Atlas, check_resolution, proportions};
use crate::mesh::{Geometry, Piece, Pose};

/// The id and the slot of the member.
const ID: u64 = 0;
const SLOT: usize = 0;
/// By default the longest side of a mesh is this many grains, unless a grain would then be too few
/// texels for round droplets.
const GRAINS_ACROSS: f32 = 24.0;
const LEAST_GRAIN_TEXELS: f32 = 8.0;

/// The paint on one instance of a mesh. Instances made from one [`Geometry`] share all else.
///
/// It fades, resets, rolls back and saves as a [`Canvas`].
#[derive(Debug)]
pub struct Ink {
    level: Level,
    /// The mesh as it was given.
    geometry: Geometry,
    scale: Vec3,
}

impl Ink {
    /// Makes a bare ink. The first one for a mesh lays the mesh out, which takes time, so any thread can call it.
    ///
    /// # Errors
    /// If a value is out of range or not finite, the resolution is past a limit or too small for the
    /// mesh, lightmap UVs are unusable, or memory runs out.
    pub fn new(gpu: &Gpu, geometry: &Geometry, desc: &InkDesc) -> Result<Self> {
        let InkDesc { resolution, scale, ref scored, ref opacity, .. } = *desc;
        proportions(scale)?;
        scored.check(geometry, opacity.as_ref())?;
        let mesh = match &desc.storage {
            InkStorage::Atlas => {
                check_resolution(resolution)?;
                let (side, _atlas) = Atlas::grown(geometry, resolution.next_multiple_of(8), scale)?;
                SampledMesh::of_image(gpu, geometry, side, scale, None)
            }
            InkStorage::Lightmap(uvs) => {
                SampledMesh::of_image(gpu, geometry, resolution, scale, Some(uvs))
            }
            InkStorage::Vertex => SampledMesh::of_vertices(gpu, geometry),
        }?;
        let (side, usual) = (mesh.side, Mat4::from_scale(scale));
        let mut grain = (geometry.bounds().size() * scale.abs()).max_element() / GRAINS_ACROSS;
        if desc.storage != InkStorage::Vertex {
            grain = grain.max(LEAST_GRAIN_TEXELS * mesh.spacing(usual));
        }
        let checked_style = CheckedStyle::new(&desc.style, if grain > 0.0 { grain } else { 1.0 })?;

        let noise = noise_texture(gpu, desc.noise_texture.as_ref())?;
        let mut level = Level::with_output(gpu, Output::of(&mesh), checked_style, noise)?;
        let member = MemberDesc {
            is_moving: true,
            opacity: opacity.clone(),
            ..MemberDesc::new(ID, geometry, usual)
        };
        let placement = Placement { mesh, corner: UVec2::ZERO, layer: 0, side };
        level.insert(&member, scored.clone(), Some(placement), Affine3A::from_scale(scale.abs()));
        Ok(Self { level, geometry: geometry.clone(), scale })
    }

    /// Makes the ink of a piece, with the ink that is on it now, texel for texel, and the same look. Its
    /// caps are bare, and take ink. The piece is from a [`slice`](Geometry::slice) of [`Ink::geometry`],
    /// or of a pose of that. Its own mesh is [`Piece::geometry`], at rest.
    ///
    /// The paint is copied on the device. Either drop this ink, or prepare it once more, ahead of its
    /// pieces in the frame's list. Until then they are bare, and their own changes wait.
    ///
    /// # Errors
    /// If the piece is one of another mesh, its image is past a limit, or memory runs out.
    pub fn piece(&mut self, piece: &Piece) -> Result<Self> {
        let level = self.level.of_piece(SLOT, piece)?;
        Ok(Self { level, geometry: piece.geometry.clone(), scale: self.scale })
    }

    /// Throws a splat at the mesh in its [pose](Ink::set_pose). One that misses costs next to nothing, and changes
    /// nothing. If it is [blocked](Splat::blocked), the mesh itself stops it.
    ///
    /// # Errors
    /// If a value is out of range or not finite, or more than
    /// [`MAX_WAITING_TILES`](super::MAX_WAITING_TILES) wait for a frame.
    pub fn splat(&mut self, world_from_object: Mat4, splat: &Splat) -> Result<()> {
        self.level.splat_under(SLOT, world_from_object, splat)
    }

    /// Puts the mesh in a pose, or with `None` back at rest. From now on splats and queries find it in that
    /// pose. Ink stays on its surface, and the score stays that of the mesh at rest. This costs next to
    /// nothing until something comes near.
    ///
    /// # Errors
    /// If the pose is that of another mesh.
    pub fn set_pose(&mut self, pose: Option<&Pose>) -> Result<()> {
        self.level.set_pose(ID, pose)
    }

    /// As [`Level::set_single_sided`], for its mesh.
    ///
    /// # Errors
    /// If a range passes the end of the mesh.
    pub fn set_single_sided(&mut self, triangles: &[std::ops::Range<u32>]) -> Result<()> {
        self.level.set_single_sided(ID, triangles)
    }

    /// The look.
    pub fn style(&self) -> &InkStyle {
        self.level.style()
    }

    /// Changes the look of all the ink. A change to where it shows also scores it afresh.
    ///
    /// # Errors
    /// If a value is out of range or not finite.
    pub fn set_style(&mut self, style: &InkStyle) -> Result<()> {
        self.level.set_style(style)
    }

    /// The area of the surface, and each team's part of it, under the transform of the newest splat
    /// that landed, or else [`InkDesc::scale`]. Like every query, it never waits, and answers as of the
    /// newest finished frame.
    pub fn score(&self) -> Score {
        self.member().score()
    }

    /// For each team, the fraction of [`Ink::score`]'s surface on which its ink shows.
    pub fn coverage(&self) -> [f32; TEAMS] {
        self.score().coverage()
    }

    /// As [`Ink::coverage`], for the surface within a zone. It is all zero if no texel or vertex lies
    /// there. Its cost follows the size of that part.
    pub fn coverage_in(&self, zone: Zone) -> [f32; TEAMS] {
        self.level.score_in(SLOT, zone).coverage()
    }

    /// Short for [`Ink::coverage_in`] a [`Zone::Ball`].
    pub fn coverage_within(
        &self,
        world_from_object: Mat4,
        center: Vec3,
        radius: f32,
    ) -> [f32; TEAMS] {
        self.coverage_in(Zone::Ball { world_from_object, center, radius })
    }

    /// Whose ink shows at a world point that lies on the surface, such as a hit. It is
    /// [`Ink::team_near`] with a distance of four texels or vertices, or a hundredth of the mesh's size
    /// if that is more.
    pub fn team_at(&self, world_from_object: Mat4, point: Vec3) -> Option<u8> {
        let size = self.geometry.bounds().transformed(world_from_object).size().length();
        let distance = (4.0 * self.member().mesh().spacing(world_from_object)).max(0.01 * size);
        self.team_near(world_from_object, point, distance)
    }

    /// Whose ink shows on the texel or vertex nearest to a world point. `None` if that is bare, or if
    /// there is none within `distance`.
    pub fn team_near(&self, world_from_object: Mat4, point: Vec3, distance: f32) -> Option<u8> {
        self.level.team_near(SLOT, world_from_object, point, distance)
    }

    /// The mesh to draw. For [`InkStorage::Atlas`] it is [`Atlas::geometry`](crate::mesh::Atlas::geometry),
    /// with vertices split along seams; otherwise it is the mesh that was given.
    pub fn geometry(&self) -> &Geometry {
        self.member().geometry()
    }

    /// For [`InkStorage::Atlas`]: the given mesh's vertex that each vertex of [`Ink::geometry`] copies.
    pub fn remap(&self) -> Option<&[u32]> {
        self.member().remap()
    }

    /// With an image: where each vertex of [`Ink::geometry`] lies in it.
    pub fn uvs(&self) -> Option<&[Vec2]> {
        self.member().mesh().storage.uvs()
    }

    /// The ink's own attribute for each vertex of [`Ink::geometry`], tightly packed from the start of the
    /// buffer. With an image it is [`Ink::uvs`] as `R32G32_SFLOAT`; with vertex storage, color and
    /// amount as `R8G8B8A8_UNORM`.
    pub fn vertex_buffer(&self) -> &Buffer {
        self.member().vertex_buffer()
    }

    /// The image, unless the storage is vertices, as `ashfx/ink.glsl` describes it. From the first
    /// [`Frame::prepare`] on, and outside those, it is [`Access::SAMPLED`](crate::gpu::Access::SAMPLED).
    pub fn image(&self) -> Option<&Image> {
        self.level.ink_image().map(|(image, _)| image)
    }

    /// [`Ink::image`] as a combined image sampler. It stays the same for the ink's whole life.
    pub fn descriptor(&self) -> Option<vk::DescriptorImageInfo> {
        self.level.ink_image().map(|(_, descriptor)| descriptor)
    }

    /// [`InkDesc::noise_texture`] as a combined image sampler, which shading then has to use.
    pub fn noise_descriptor(&self) -> Option<vk::DescriptorImageInfo> {
        self.level.noise_descriptor()
    }

    /// What `ashfx/ink.glsl` needs to know. It changes only with the style.
    pub fn params(&self) -> InkParams {
        self.member().params()
    }

    /// Whether a frame has prepared it, so that it can be drawn.
    pub fn is_ready(&self) -> bool {
        self.member().is_ready()
    }

    /// The usual distance between its texels or vertices, in the world.
    #[cfg(feature = "scene")]
    pub(crate) fn spacing(&self) -> f32 {
        self.member().mesh().spacing(Mat4::from_scale(self.scale))
    }

    pub(crate) fn member(&self) -> Member<'_> {
        Member::new(&self.level, SLOT).expect("an ink's one member takes ink")
    }

    fn kind(&self) -> Kind {
        if self.image().is_some() { Kind::AtlasInk } else { Kind::VertexInk }
    }
}

impl Canvas for Ink {
    fn advance(&mut self, seconds: f32) -> Result<()> {
        self.level.advance(seconds)
    }

    fn reset(&mut self) {
        self.level.reset();
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        self.level.checkpoint()
    }

    fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.level.roll_back(checkpoint)
    }

    fn save(&mut self) -> Result<Saving> {
        self.level.save_as(self.kind())
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let described = match &self.member().mesh().storage {
            Storage::Atlas(_) => Described::Atlas(self.scale),
            Storage::Lightmap(uvs) => Described::Uvs(uvs, Places::Uvs(uvs.to_vec())),
            Storage::Vertices(_) => Described::Vertices,
        };
        let original = LegacyMesh { geometry: &self.geometry, described };
        self.level.load_saved(&Saved::decode(bytes, self.kind(), Some(original))?)
    }

    fn backlog(&self) -> f32 {
        self.level.backlog()
    }
}

impl Prepare for Ink {
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.level.prepare(frame, cmd) }
    }

    unsafe fn schedule(&mut self, frame: &Frame, schedule: &mut Schedule) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.level.schedule(frame, schedule) }
    }
}
