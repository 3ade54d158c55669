//! The ink on a whole level.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::{Mat4, Vec3};

use super::arguments::{
    Descriptions, array, create, fill, give, given, growing, init, read_or_default, size,
};
use super::canvas::{AshfxCanvas, AshfxCheckpoint, AshfxSaving, Kind, member_of, of_kind};
use super::device::{AshfxGpu, gpu_of};
use super::geometry::{AshfxGeometry, geometry_of};
use super::images::{AshfxBitmap, bitmap};
use super::ink::{AshfxScore, AshfxScored, read_scored, team_number};
use super::math::{AshfxMat4, AshfxRay};
use super::pick::AshfxHit;
use super::splat::{AshfxInkStyle, AshfxSplat, for_each_splat, read_style};
use super::status::{AshfxStatus, guard};
use crate::Result;
use crate::ink::{Level, LevelDesc, MemberDesc, Scored};

/// How to make a level.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxLevelDesc {
    /// Set by `ashfx_level_desc_init`.
    pub struct_size: u32,
    /// The least texels to a world unit.
    pub density: f32,
    /// Texels along each side of a layer of the image. Each member has to fit in one layer.
    pub resolution: u32,
    /// How many layers the image has. The defaults hold about 4,000 square units, in 35 MiB.
    pub layers: u32,
    /// Whether it gets just the room that its first members need, in place of those two.
    pub is_fitted: vk::Bool32,
    /// Whether only floors score, unless a member says otherwise.
    pub scores_floors: vk::Bool32,
    /// The look, or null for the default.
    pub style: *const AshfxInkStyle,
    /// A repeating image in place of the built-in noise, or null.
    pub noise: *const AshfxBitmap,
}

/// An object in a level.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxMember {
    /// Set by `ashfx_member_init`.
    pub struct_size: u32,
    /// Any number that no other member has, such as that of an entity. Saved ink finds it by this.
    pub id: u64,
    /// Its mesh.
    pub geometry: *const AshfxGeometry,
    /// Its place. It gets its texels for this scale, and keeps them.
    pub world_from_object: AshfxMat4,
    /// Whether it is expected to move. A moving member hides no surface from the score, and none of its own is hidden.
    pub is_moving: vk::Bool32,
    /// If not, it takes no room and has no score, but still blocks splats. It does by default.
    pub takes_ink: vk::Bool32,
    /// The opacity of a cut-out over the mesh's UVs, or null. Where it is zero, nothing scores.
    pub opacity: *const AshfxBitmap,
    /// Which of its surface scores.
    pub scored: MaybeUninit<AshfxScored>,
    /// For `ASHFX_SCORED_TRIANGLES`: their indices.
    pub scored_triangles: *const u32,
    /// How many of those there are.
    pub scored_triangle_count: usize,
}

growing!(AshfxLevelDesc, AshfxMember);

impl Default for AshfxLevelDesc {
    fn default() -> Self {
        let LevelDesc { density, resolution, layers, .. } = LevelDesc::default();
        Self {
            struct_size: size::<Self>(),
            density,
            resolution,
            layers,
            is_fitted: vk::FALSE,
            scores_floors: vk::FALSE,
            style: ptr::null(),
            noise: ptr::null(),
        }
    }
}

impl Default for AshfxMember {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            id: 0,
            geometry: ptr::null(),
            world_from_object: Mat4::IDENTITY.into(),
            is_moving: vk::FALSE,
            takes_ink: vk::TRUE,
            opacity: ptr::null(),
            scored: MaybeUninit::new(AshfxScored::Default),
            scored_triangles: ptr::null(),
            scored_triangle_count: 0,
        }
    }
}

unsafe fn read_members<'a>(
    members: *const AshfxMember,
    count: usize,
) -> Result<Vec<MemberDesc<'a>>> {
    let convert = |member: &AshfxMember| {
        let (triangles, count) = (member.scored_triangles, member.scored_triangle_count);
        Ok(MemberDesc {
            is_moving: member.is_moving != 0,
            takes_ink: member.takes_ink != 0,
            scored: read_scored(member.scored, triangles, count)?,
            opacity: bitmap(member.opacity),
            ..MemberDesc::new(
                member.id,
                geometry_of(member.geometry)?,
                member.world_from_object.into(),
            )
        })
    };
    Descriptions::new(members, count, "members")?.iter().map(|member| convert(member?)).collect()
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_level_desc_init(
    desc: *mut AshfxLevelDesc,
    size: usize,
) -> AshfxStatus {
    init(desc, size, Default::default())
}

/// Fills in a still member that takes ink. Then set its id and its geometry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_member_init(member: *mut AshfxMember, size: usize) -> AshfxStatus {
    init(member, size, Default::default())
}

/// Makes the ink of many objects, which share one image and one score, and which one splat reaches
/// together. `desc` may be null, for the defaults. There may be no members yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_level_create(
    gpu: Option<&AshfxGpu>,
    desc: *const AshfxLevelDesc,
    members: *const AshfxMember,
    member_count: usize,
    level: Option<&mut MaybeUninit<*mut AshfxCanvas>>,
) -> AshfxStatus {
    create(level, || {
        let (gpu, given) = (gpu_of(gpu)?, read_or_default(desc)?);
        let members = read_members(members, member_count)?;
        let desc = LevelDesc {
            density: given.density,
            resolution: given.resolution,
            layers: given.layers,
            style: read_style(given.style)?,
            noise_texture: bitmap(given.noise),
            scored: if given.scores_floors != 0 { Scored::Floors } else { Scored::All },
        };
        if given.is_fitted != 0 {
            return Ok(AshfxCanvas(Kind::Level(Level::fitted(gpu, &desc, &members)?)));
        }
        let mut level = Level::new(gpu, &desc)?;
        members.iter().try_for_each(|member| level.add(member))?;
        Ok(AshfxCanvas(Kind::Level(level)))
    })
}

/// Adds bare members, which can be drawn once a frame has prepared the level again. After an error,
/// those before it may have been added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_level_add(
    level: Option<&mut AshfxCanvas>,
    members: *const AshfxMember,
    member_count: usize,
) -> AshfxStatus {
    guard(|| {
        let level = of_kind!(Level, "level", level)?;
        read_members(members, member_count)?.iter().try_for_each(|member| level.add(member))
    })
}

/// Removes a member with its ink, and frees its room.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_level_remove(level: Option<&mut AshfxCanvas>, member: u64) -> AshfxStatus {
    guard(|| of_kind!(Level, "level", level)?.remove(member))
}

/// Moves members with their ink: `members[i]` to `world_from_object[i]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_level_set_transforms(
    level: Option<&mut AshfxCanvas>,
    members: *const u64,
    world_from_object: *const AshfxMat4,
    count: usize,
) -> AshfxStatus {
    guard(|| {
        let level = of_kind!(Level, "level", level)?;
        let places = array(world_from_object, count, "world_from_object")?;
        let mut moves = array(members, count, "members")?.iter().zip(places);
        moves.try_for_each(|(&member, &place)| level.set_transform(member, place.into()))
    })
}

/// Throws splats at all members, in their order. After an error, those before it have landed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_level_splat(
    level: Option<&mut AshfxCanvas>,
    splats: *const AshfxSplat,
    splat_count: usize,
) -> AshfxStatus {
    guard(|| {
        let level = of_kind!(Level, "level", level)?;
        for_each_splat(splats, splat_count, |splat| level.splat(splat))
    })
}

/// Throws splats at one member, as if there were no others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_level_splat_member(
    level: Option<&mut AshfxCanvas>,
    member: u64,
    splats: *const AshfxSplat,
    splat_count: usize,
) -> AshfxStatus {
    guard(|| {
        let level = of_kind!(Level, "level", level)?;
        for_each_splat(splats, splat_count, |splat| level.splat_member(member, splat))
    })
}

/// One member's part of the score.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_level_member_score(
    level: Option<&AshfxCanvas>,
    member: u64,
    score: Option<&mut MaybeUninit<AshfxScore>>,
) -> AshfxStatus {
    give(score, || Ok(member_of(of_kind!(Level, "level", level)?, member)?.score().into()))
}

/// Whose ink shows nearest to a point of the world, or `ASHFX_NONE` if the surface is bare there, or
/// further than `distance`.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_level_team_at(
    level: Option<&AshfxCanvas>,
    point: Vec3,
    distance: f32,
    team: Option<&mut MaybeUninit<u32>>,
) -> AshfxStatus {
    give(team, || Ok(team_number(of_kind!(Level, "level", level)?.team_at(point, distance))))
}

/// The nearest point at which a ray meets a member, with that member's id and the team there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_level_pick(
    level: Option<&AshfxCanvas>,
    ray: AshfxRay,
    hit: *mut AshfxHit,
    size: usize,
) -> AshfxStatus {
    fill(hit, size, || {
        let level = of_kind!(Level, "level", level)?;
        Ok(level.pick(ray.into()).map_or(AshfxHit::MISS, |(id, hit)| AshfxHit {
            index: id,
            team: team_number(level.team_at_hit(id, &hit)),
            ..hit.into()
        }))
    })
}

/// Starts to save only what has changed since a checkpoint, as for a player who joins late.
/// `ashfx_canvas_load` applies that on top of the ink as it was then, in the same release of ashfx.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_level_save_since(
    level: Option<&mut AshfxCanvas>,
    checkpoint: Option<&AshfxCheckpoint>,
    saving: Option<&mut MaybeUninit<*mut AshfxSaving>>,
) -> AshfxStatus {
    create(saving, || {
        let checkpoint = &given(checkpoint, "checkpoint")?.0;
        of_kind!(Level, "level", level)?.save_since(checkpoint).map(AshfxSaving::from)
    })
}

/// Starts to save one member, in the same form as an ink with an atlas.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_level_save_member(
    level: Option<&mut AshfxCanvas>,
    member: u64,
    saving: Option<&mut MaybeUninit<*mut AshfxSaving>>,
) -> AshfxStatus {
    create(saving, || of_kind!(Level, "level", level)?.save_member(member).map(AshfxSaving::from))
}

/// Replaces one member's ink by what was saved of a member or of an ink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_level_load_member(
    level: Option<&mut AshfxCanvas>,
    member: u64,
    bytes: *const c_void,
    byte_count: usize,
) -> AshfxStatus {
    guard(|| {
        let bytes = array(bytes.cast(), byte_count, "bytes")?;
        of_kind!(Level, "level", level)?.load_member(member, bytes)
    })
}

/// Makes one member bare.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_level_reset_member(
    level: Option<&mut AshfxCanvas>,
    member: u64,
) -> AshfxStatus {
    guard(|| of_kind!(Level, "level", level).map(|level| level.reset_member(member)))
}
