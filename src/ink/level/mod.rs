//! The ink on many instances of many meshes.

mod drips;
#[cfg(feature = "scene")]
mod growth;
mod member;
mod packer;
mod pieces;
mod queries;
mod splats;
mod state;

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use ash::vk;
use glam::{Affine3A, Mat4, UVec2};

#[cfg(feature = "scene")]
pub(crate) use drips::DRIP_SECONDS;
pub use member::Member;
pub use splats::MAX_WAITING_TILES;

use super::paint_op::PaintOp;
use super::painter::{InkPainter, Output};
use super::style::CheckedStyle;
use super::{InkStyle, LevelDesc, MemberDesc};
use crate::canvas::{
    self, Bitmap, Blocking, Engine, Instance, Members, Placement, PosedTiles, Quantizer, Reached,
    SampledMesh, Scored, Scores, ShadowEdges, SingleSided, TILE, check_transform,
};
use crate::error::ensure;
use crate::gpu::{Encoding, Frame, Gpu, Image, Prepare, Schedule, Texture, TextureDesc, lock};
use crate::mesh::Pose;
use crate::{Error, Result};
use packer::Packer;

/// The default grain of a level's noise, in texels.
const GRAIN_TEXELS: f32 = 12.0;
const HAS_IMAGE: &str = "only the level inside an `Ink` can keep its paint on vertices";

/// The ink on many instances of many meshes, its members. They share one density, one noise and one
/// image, and one splat reaches them all.
///
/// The host names each member with a number of its own, such as that of an entity. A level fades,
/// resets, rolls back and saves as a [`Canvas`](crate::canvas::Canvas).
#[derive(Debug)]
pub struct Level {
    engine: Engine<InkPainter>,
    members: Members,
    scores: Mutex<Scores>,
    /// The transform of the newest [`Level::splat_under`] that landed.
    scored_under: Option<Mat4>,
    /// For each slot, the transform from its centered mesh to the space in which the noise is fixed. The
    /// style's grain is a length in that space.
    noise_spaces: Vec<Affine3A>,
    /// For each tile, the slot of the instance that has it, and its mesh's number for it.
    tile_owners: Vec<Option<(u32, u32)>>,
    packer: Packer,
    density: f32,
    scored: Scored,
    checked_style: CheckedStyle,
    noise: Option<Texture>,
    fading: Quantizer,
    /// The seconds that have passed.
    clock: f64,
    drips: BinaryHeap<drips::DripStroke>,
    /// How many strokes of drips have been traced.
    drip_strokes: u64,
    /// Working memory.
    reached: Vec<Reached>,
    /// The clusters within the current splat that face away from it.
    facing_away: Vec<Reached>,
    /// The current splat as each reached instance sees it, after that instance's slot.
    ops: Vec<(usize, PaintOp)>,
    posed: PosedTiles,
    selected: Vec<(u32, u32)>,
    blocking: Blocking,
    shadow_edges: ShadowEdges,
    /// For [`Batch::push`](super::batch::Batch::push).
    job_of_tile: Vec<u32>,
}

impl Level {
    /// Makes a level with no members.
    ///
    /// # Errors
    /// If a value is out of range or not finite, the capacity is past the device's limits, or memory
    /// runs out.
    pub fn new(gpu: &Gpu, desc: &LevelDesc) -> Result<Self> {
        desc.check()?;
        let (side, layers) = (desc.resolution.next_multiple_of(TILE), desc.layers);
        let most_layers = gpu.limits().max_image_array_layers;
        Error::check_limit("the level's layer count", layers.into(), most_layers.into())?;
        let noise = noise_texture(gpu, desc.noise_texture.as_ref())?;
        let checked_style = CheckedStyle::new(&desc.style, GRAIN_TEXELS / desc.density)?;
        Ok(Self {
            packer: Packer::new(side, layers),
            density: desc.density,
            scored: desc.scored.clone(),
            ..Self::with_output(gpu, Output::layered(side, layers), checked_style, noise)?
        })
    }

    /// Makes a level of these members, with just the room that they need, whatever the description's
    /// `resolution` and `layers` say.
    ///
    /// # Errors
    /// As for [`Level::new`] and [`Level::add`].
    pub fn fitted(gpu: &Gpu, desc: &LevelDesc, members: &[MemberDesc]) -> Result<Self> {
        desc.check()?;
        let lay_out = |member| Ok((member, lay_out(gpu, desc.density, member)?));
        let mut members: Vec<_> = members.iter().map(lay_out).collect::<Result<_>>()?;
        let size = |mesh: &Option<Arc<SampledMesh>>| mesh.as_deref().map(Packer::size_of);
        members.sort_by_key(|(_, mesh)| std::cmp::Reverse(size(mesh).map(|size| size.y)));
        let sizes: Vec<UVec2> = members.iter().filter_map(|(_, mesh)| size(mesh)).collect();
        let (resolution, layers) = Packer::least(&sizes);
        let mut level = Self::new(gpu, &LevelDesc { resolution, layers, ..desc.clone() })?;
        members.iter().try_for_each(|(member, _)| level.add(member))?;
        Ok(level)
    }

    /// A level without a packer, whose caller places the members.
    pub(super) fn with_output(
        gpu: &Gpu,
        output: Output,
        checked_style: CheckedStyle,
        noise: Option<Texture>,
    ) -> Result<Self> {
        let painter = InkPainter::new(gpu, output, noise.as_ref().map(Texture::descriptor))?;
        let tiles = painter.tiles;
        Ok(Self {
            engine: Engine::new(gpu, painter, tiles),
            members: Members::default(),
            scores: Mutex::default(),
            scored_under: None,
            noise_spaces: Vec::new(),
            tile_owners: vec![None; tiles],
            packer: Packer::default(),
            density: 0.0,
            scored: Scored::All,
            checked_style,
            noise,
            fading: Quantizer::default(),
            clock: 0.0,
            drips: BinaryHeap::new(),
            drip_strokes: 0,
            reached: Vec::new(),
            ops: Vec::new(),
            posed: PosedTiles::default(),
            selected: Vec::new(),
            facing_away: Vec::new(),
            blocking: Blocking::default(),
            shadow_edges: ShadowEdges::default(),
            job_of_tile: vec![0; tiles],
        })
    }

    /// Adds a bare member. It can be drawn once a frame has prepared the level again. The first member
    /// with a mesh, at about its size, lays that mesh out, which takes time.
    ///
    /// # Errors
    /// If the id is taken, a value is out of range or not finite, the level is full, or memory runs out.
    pub fn add(&mut self, desc: &MemberDesc) -> Result<()> {
        ensure!(
            self.members.slot_of(desc.id).is_none(),
            "the level already has a member {}",
            desc.id
        );
        let mesh = lay_out(&self.engine.gpu, self.density, desc)?;
        let scored = desc.scored.clone().unwrap_or_else(|| self.scored.clone());
        scored.check(desc.geometry, desc.opacity.as_ref())?;
        let placement = mesh.map(|mesh| self.packer.allocate(desc.id, mesh)).transpose()?;
        // The noise is that of the world where the member stands now, so it runs across joints.
        let center = Affine3A::from_translation(desc.geometry.bounds().center());
        let noise_space = Affine3A::from_mat4(desc.world_from_object) * center;
        self.insert(desc, scored, placement, noise_space);
        Ok(())
    }

    /// Adds a member whose description has been checked, and returns its slot.
    pub(super) fn insert(
        &mut self,
        desc: &MemberDesc,
        scored: Scored,
        placement: Option<Placement>,
        noise_space: Affine3A,
    ) -> usize {
        let slot = self.members.insert(Instance {
            id: desc.id,
            geometry: desc.geometry.clone(),
            world_from_object: desc.world_from_object,
            pose: None,
            is_moving: desc.is_moving,
            opacity: desc.opacity.clone(),
            single_sided: SingleSided::default(),
            added: self.engine.tiles.generations.advance(),
            placement,
        });
        let instance = &self.members[slot];
        for (tile, target) in instance.placement.iter().flat_map(Placement::tiles) {
            self.tile_owners[target] = Some((slot as u32, tile as u32));
        }
        self.noise_spaces.resize(self.noise_spaces.len().max(slot + 1), Affine3A::IDENTITY);
        self.noise_spaces[slot] = noise_space;
        lock(&self.scores).add(slot, instance, scored);
        self.engine.await_uploads();
        slot
    }

    /// Removes a member with its ink, and frees its room.
    ///
    /// # Errors
    /// If the level has no such member.
    pub fn remove(&mut self, id: u64) -> Result<()> {
        let slot = self.slot_of(id)?;
        self.clear(slot);
        for (_, target) in self.members[slot].placement.iter().flat_map(Placement::tiles) {
            self.tile_owners[target] = None;
        }
        self.engine.paint(|_| true, |batch, _| batch.is_closed = true);
        lock(&self.scores).remove(slot, &self.members[slot]);
        self.members.remove(slot);
        self.packer.free(id);
        Ok(())
    }

    /// Moves a member, with its ink. For one that is [moving](MemberDesc::is_moving) this costs next
    /// to nothing. For a still one, the next score works out anew what it buries.
    ///
    /// # Errors
    /// If the level has no such member, or the transform is not finite.
    pub fn set_transform(&mut self, id: u64, world_from_object: Mat4) -> Result<()> {
        check_transform(world_from_object)?;
        let slot = self.slot_of(id)?;
        if self.members[slot].world_from_object != world_from_object {
            let mut scores = lock(&self.scores);
            scores.disturb(&self.members[slot]);
            self.members.set_transform(slot, world_from_object);
            scores.disturb(&self.members[slot]);
            scores.follow(slot, world_from_object);
        }
        Ok(())
    }

    /// Puts a member in a pose, or with `None` back at rest. From now on splats land on it, and are
    /// blocked by it, in that pose, and rays and queries find it there. Its ink stays on its surface, and its
    /// score stays that of the mesh at rest. This costs next to nothing until something comes near.
    ///
    /// # Errors
    /// If the level has no such member, or the pose is that of another mesh.
    pub fn set_pose(&mut self, id: u64, pose: Option<&Pose>) -> Result<()> {
        let slot = self.slot_of(id)?;
        self.members.set_pose(slot, canvas::pose_on(&self.members[slot].geometry, pose)?);
        Ok(())
    }

    /// Names the triangles of a member that show only their front, such as those of
    /// [`Object::single_sided`](crate::surface::Object::single_sided). Rays and splats with a direction then land only
    /// on their front, and pass through them from behind. At first a member has none.
    ///
    /// # Errors
    /// If the level has no such member, or a range passes the end of its mesh.
    pub fn set_single_sided(&mut self, id: u64, triangles: &[Range<u32>]) -> Result<()> {
        let slot = self.slot_of(id)?;
        let single_sided = SingleSided::new(&self.members[slot].geometry, triangles)?;
        let before = &self.members[slot].single_sided;
        if single_sided != *before && (single_sided.changes_scores() || before.changes_scores()) {
            lock(&self.scores).reface(slot, &self.members[slot]);
        }
        self.members.set_single_sided(slot, single_sided);
        Ok(())
    }

    /// What a material needs to draw a member's ink. `None` if there is no such member, or it takes no ink.
    pub fn member(&self, id: u64) -> Option<Member<'_>> {
        Member::new(self, self.members.slot_of(id)?)
    }

    /// The look.
    pub fn style(&self) -> &InkStyle {
        &self.checked_style.style
    }

    /// Changes the look of all the ink. A change to where it shows also scores it afresh.
    ///
    /// # Errors
    /// If a value is out of range or not finite.
    pub fn set_style(&mut self, style: &InkStyle) -> Result<()> {
        let checked_style = CheckedStyle::new(style, self.checked_style.default_grain)?;
        if std::mem::replace(&mut self.checked_style, checked_style).field != checked_style.field {
            self.fade(0);
        }
        Ok(())
    }

    /// The image of every member, as `ashfx/ink.glsl` describes it. From the first [`Frame::prepare`]
    /// on, and outside those, it is [`Access::SAMPLED`](crate::gpu::Access::SAMPLED).
    pub fn image(&self) -> &Image {
        self.ink_image().expect(HAS_IMAGE).0
    }

    /// [`Level::image`] as a combined image sampler, for a `sampler2DArray`. It stays the same for the
    /// level's whole life.
    pub fn descriptor(&self) -> vk::DescriptorImageInfo {
        self.ink_image().expect(HAS_IMAGE).1
    }

    /// [`LevelDesc::noise_texture`] as a combined image sampler, which shading then has to use.
    pub fn noise_descriptor(&self) -> Option<vk::DescriptorImageInfo> {
        self.noise.as_ref().map(Texture::descriptor)
    }

    pub(super) fn ink_image(&self) -> Option<(&Image, vk::DescriptorImageInfo)> {
        self.engine.painter.image.as_ref().map(|image| (&image.image, image.descriptor))
    }

    fn slot_of(&self, id: u64) -> Result<usize> {
        self.members
            .slot_of(id)
            .ok_or_else(|| Error::Invalid(format!("the level has no member {id}")))
    }
}

impl Prepare for Level {
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { frame.record_together(cmd, &mut [self]) }
    }

    unsafe fn schedule(&mut self, frame: &Frame, schedule: &mut Schedule) -> Result<()> {
        // Frees the buffers of finished frames for this one.
        drop(self.scores());
        // SAFETY: the caller's promise.
        unsafe { self.engine.schedule(frame, schedule) }.map(drop)
    }
}

/// The sampled mesh of a member, if it takes ink.
fn lay_out(gpu: &Gpu, density: f32, desc: &MemberDesc) -> Result<Option<Arc<SampledMesh>>> {
    check_transform(desc.world_from_object)?;
    let scale = canvas::axis_lengths(desc.world_from_object);
    ensure!(scale != glam::Vec3::ZERO, "the scale of member {} is zero", desc.id);
    desc.takes_ink.then(|| SampledMesh::of_density(gpu, desc.geometry, density * scale)).transpose()
}

pub(super) fn noise_texture(gpu: &Gpu, bitmap: Option<&Bitmap>) -> Result<Option<Texture>> {
    let Some(bitmap) = bitmap else { return Ok(None) };
    let rgba: Vec<u8> = bitmap.values().iter().flat_map(|&value| [value; 4]).collect();
    let desc = TextureDesc::new(bitmap.size(), &rgba);
    Texture::new(gpu, &TextureDesc { encoding: Encoding::Linear, ..desc }).map(Some)
}
