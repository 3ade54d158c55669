//! The ink on one object, and what it has in common with a level's.

use std::mem::MaybeUninit;
use std::ptr;

use glam::{Vec2, Vec3};

use super::arguments::{
    array, choice, chosen, create, fill, give, given, growing, init, read_or_default, size,
};
use super::canvas::{AshfxCanvas, Kind, member_of, of_kind, wrong_kind};
use super::device::{AshfxGpu, gpu_of};
use super::geometry::{AshfxGeometry, geometry_of};
use super::images::{AshfxBitmap, bitmap};
use super::math::{ASHFX_NONE, AshfxMat4, words};
use super::splat::{AshfxInkStyle, AshfxSplat, for_each_splat, read_style};
use super::status::{AshfxStatus, guard};
use crate::Result;
use crate::ink::{Ink, InkDesc, InkStorage, Score, Scored};

/// How many teams score.
pub const ASHFX_TEAMS: usize = 4;

/// Where an ink keeps its paint.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxInkStorage {
    /// In an image, through an atlas that is made for the mesh. It works on any mesh.
    Atlas,
    /// In an image, through `lightmap_uvs`. The vertices stay yours.
    Lightmap,
    /// On the vertices. It suits dense meshes.
    Vertex,
}

/// Which surface counts for the score. All of it takes paint.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxScored {
    /// All of it. For a member: whatever its level says.
    Default,
    /// All of it.
    All,
    /// What faces within 45 degrees of +Y.
    Floors,
    /// The triangles in `scored_triangles`.
    Triangles,
}

choice!(AshfxInkStorage::Vertex);
choice!(AshfxScored::Triangles);

pub(super) unsafe fn read_scored(
    scored: MaybeUninit<AshfxScored>,
    triangles: *const u32,
    count: usize,
) -> Result<Option<Scored>> {
    Ok(match chosen(scored)? {
        AshfxScored::Default => None,
        AshfxScored::All => Some(Scored::All),
        AshfxScored::Floors => Some(Scored::Floors),
        AshfxScored::Triangles => {
            Some(Scored::Triangles(array(triangles, count, "scored_triangles")?.into()))
        }
    })
}

/// How to make an ink.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxInkDesc {
    /// Set by `ashfx_ink_desc_init`.
    pub struct_size: u32,
    /// Where the paint is kept.
    pub storage: MaybeUninit<AshfxInkStorage>,
    /// For a lightmap: a UV from 0 to 1 for each vertex, without overlap, and with gutters of 2 texels.
    pub lightmap_uvs: *const Vec2,
    /// Texels along each side of the image.
    pub resolution: u32,
    /// The scale at which the object is usually drawn.
    pub scale: Vec3,
    /// The look, or null for the default.
    pub style: *const AshfxInkStyle,
    /// A repeating image in place of the built-in noise, or null.
    pub noise: *const AshfxBitmap,
    /// The opacity of a cut-out over the mesh's UVs, or null. Where it is zero, nothing scores.
    pub opacity: *const AshfxBitmap,
    /// Which surface scores.
    pub scored: MaybeUninit<AshfxScored>,
    /// For `ASHFX_SCORED_TRIANGLES`: their indices.
    pub scored_triangles: *const u32,
    /// How many of those there are.
    pub scored_triangle_count: usize,
}

/// `AshfxInk` of `ashfx/ink.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxInkParams {
    /// Only the includes read this.
    pub std140: [u32; 28],
}

/// Areas in world units. Buried surface, which lies inside or against a solid, is in none of them.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AshfxScore {
    /// All of the surface that counts.
    pub surface: f64,
    /// For each team, the part of that on which its ink shows.
    pub area: [f64; ASHFX_TEAMS],
}

growing!(AshfxInkDesc, AshfxInkParams);

impl From<Score> for AshfxScore {
    fn from(Score { surface, area }: Score) -> Self {
        Self { surface, area }
    }
}

impl Default for AshfxInkDesc {
    fn default() -> Self {
        let InkDesc { resolution, scale, .. } = InkDesc::default();
        Self {
            struct_size: size::<Self>(),
            storage: MaybeUninit::new(AshfxInkStorage::Atlas),
            lightmap_uvs: ptr::null(),
            resolution,
            scale,
            style: ptr::null(),
            noise: ptr::null(),
            opacity: ptr::null(),
            scored: MaybeUninit::new(AshfxScored::Default),
            scored_triangles: ptr::null(),
            scored_triangle_count: 0,
        }
    }
}

pub(super) fn team_number(team: Option<u8>) -> u32 {
    team.map_or(ASHFX_NONE, u32::from)
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_ink_desc_init(desc: *mut AshfxInkDesc, size: usize) -> AshfxStatus {
    init(desc, size, Default::default())
}

/// Makes the bare ink of one object. `desc` may be null, for the defaults. The first ink on a
/// geometry lays it out, which takes time; later ones share that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_ink_create(
    gpu: Option<&AshfxGpu>,
    geometry: *const AshfxGeometry,
    desc: *const AshfxInkDesc,
    ink: Option<&mut MaybeUninit<*mut AshfxCanvas>>,
) -> AshfxStatus {
    create(ink, || {
        let (gpu, geometry, desc) = (gpu_of(gpu)?, geometry_of(geometry)?, read_or_default(desc)?);
        let scored = read_scored(desc.scored, desc.scored_triangles, desc.scored_triangle_count)?;
        let desc = InkDesc {
            storage: match chosen(desc.storage)? {
                AshfxInkStorage::Atlas => InkStorage::Atlas,
                AshfxInkStorage::Lightmap => {
                    let count = geometry.positions().len();
                    InkStorage::Lightmap(array(desc.lightmap_uvs, count, "lightmap_uvs")?.into())
                }
                AshfxInkStorage::Vertex => InkStorage::Vertex,
            },
            resolution: desc.resolution,
            scale: desc.scale,
            style: read_style(desc.style)?,
            noise_texture: bitmap(desc.noise),
            scored: scored.unwrap_or_default(),
            opacity: bitmap(desc.opacity),
        };
        Ok(AshfxCanvas(Kind::Ink(Ink::new(gpu, geometry, &desc)?)))
    })
}

/// Throws splats at an ink's object, in their order. After an error, those before it have landed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_ink_splat(
    ink: Option<&mut AshfxCanvas>,
    world_from_object: Option<&AshfxMat4>,
    splats: *const AshfxSplat,
    splat_count: usize,
) -> AshfxStatus {
    guard(|| {
        let ink = of_kind!(Ink, "ink", ink)?;
        let place = (*given(world_from_object, "world_from_object")?).into();
        for_each_splat(splats, splat_count, |splat| ink.splat(place, splat))
    })
}

/// Whose ink shows nearest to a point of the world, or `ASHFX_NONE` if the surface is bare there, or
/// further than `distance`.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_ink_team_at(
    ink: Option<&AshfxCanvas>,
    world_from_object: Option<&AshfxMat4>,
    point: Vec3,
    distance: f32,
    team: Option<&mut MaybeUninit<u32>>,
) -> AshfxStatus {
    give(team, || {
        let place = (*given(world_from_object, "world_from_object")?).into();
        Ok(team_number(of_kind!(Ink, "ink", ink)?.team_near(place, point, distance)))
    })
}

/// Changes the look of an ink or a level. Null stands for the default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_ink_set_style(
    canvas: Option<&mut AshfxCanvas>,
    style: *const AshfxInkStyle,
) -> AshfxStatus {
    guard(|| match &mut given(canvas, "canvas")?.0 {
        Kind::Ink(ink) => ink.set_style(&read_style(style)?),
        Kind::Level(level) => level.set_style(&read_style(style)?),
        _ => Err(wrong_kind("an ink or a level")),
    })
}

/// The score of an ink, or of a whole level.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_ink_score(
    canvas: Option<&AshfxCanvas>,
    score: Option<&mut MaybeUninit<AshfxScore>>,
) -> AshfxStatus {
    give(score, || match &given(canvas, "canvas")?.0 {
        Kind::Ink(ink) => Ok(ink.score().into()),
        Kind::Level(level) => Ok(level.score().into()),
        _ => Err(wrong_kind("an ink or a level")),
    })
}

/// The shader's parameters for an ink, or for a `member` of a level. They change only with the style.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_ink_params(
    canvas: Option<&AshfxCanvas>,
    member: u64,
    params: *mut AshfxInkParams,
    size: usize,
) -> AshfxStatus {
    fill(params, size, || {
        let params = match &given(canvas, "canvas")?.0 {
            Kind::Ink(ink) => ink.params(),
            Kind::Level(level) => member_of(level, member)?.params(),
            _ => return Err(wrong_kind("an ink or a level")),
        };
        Ok(AshfxInkParams { std140: words(params) })
    })
}
