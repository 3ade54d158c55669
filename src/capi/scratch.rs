//! Covers and dirt that are rubbed away.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::{Mat4, Vec3};

use super::arguments::{
    array, choice, chosen, create, fill, first, given, growing, init, read, read_or_default, size,
};
use super::canvas::{AshfxCanvas, Kind, of_kind};
use super::device::{AshfxGpu, gpu_of};
use super::geometry::{AshfxGeometry, geometry_of};
use super::images::{AshfxBitmap, bitmap};
use super::math::{AshfxMat4, words};
use super::status::{AshfxStatus, guard};
use crate::scratch::{Brush, Lens, MAX_COATS, Scratch, ScratchDesc, ScratchMapping, Touch};

/// The most coats of dirt.
pub const ASHFX_MAX_COATS: usize = 8;

/// How a surface lies in a scratch's wear map. Each moves with the object.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxMapping {
    /// A projector along the object's -Z, fitted to its bounds.
    Fitted,
    /// A projector of parallel rays, whose view is `projector_spread` across.
    Orthographic,
    /// A projector of rays from a point, over an angle of `projector_spread`.
    Perspective,
    /// The mesh's own UVs.
    Uv,
    /// An atlas that is made for the mesh, so that all of any surface can be scratched.
    Atlas,
    /// The fitted projector, or an atlas of what it reaches where one layer of the mesh lies behind another.
    Front,
}

choice!(AshfxMapping::Front);

/// How to make a scratch.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxScratchDesc {
    /// Set by `ashfx_scratch_desc_init`.
    pub struct_size: u32,
    /// How the surface lies in the mask.
    pub mapping: MaybeUninit<AshfxMapping>,
    /// Places a projector of your own, which looks along its -Z with +Y up.
    pub projector_from_object: AshfxMat4,
    /// That projector's height or angle.
    pub projector_spread: f32,
    /// Texels along each side of the mask.
    pub resolution: u32,
    /// The scale at which the object is usually drawn.
    pub scale: Vec3,
    /// How many strokes clear a spot, from 1 to 64.
    pub wipes: u32,
    /// With any coats, it is dirt on the object, and not a hole in it.
    pub coat_count: u32,
    /// The color of each, outermost first.
    pub coats: [Vec3; ASHFX_MAX_COATS],
    /// Whether marks also show on back faces and on the far side.
    pub through: vk::Bool32,
    /// Whether its material shows only front faces, so that a closed mesh which faces inward is scratched from within.
    pub single_sided: vk::Bool32,
    /// The cover's opacity over the mesh's UVs, or null. Progress leaves out where it is zero.
    pub opacity: *const AshfxBitmap,
    /// The progress, above 0 and at most 1, at which it is complete.
    pub completion: f32,
    /// Whether what is left of a complete cover fades away.
    pub reveals: vk::Bool32,
    /// How long that takes.
    pub reveal_seconds: f32,
    /// The fraction of a whole cover that grows back each second.
    pub regrowth: f32,
}

/// What rubs a cover.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxBrush {
    /// Set by `ashfx_brush_init`.
    pub struct_size: u32,
    /// The radius at full pressure, in world units.
    pub radius: f32,
    /// The fraction of the radius over which it fades out, from 0 to 1.
    pub softness: f32,
    /// Makes it a jet: while its pointer is down, each second counts as this many further wipes.
    pub rate: f32,
    /// Whether it puts a wipe's worth of the cover back instead.
    pub restores: vk::Bool32,
    /// A shape to print along the line in place of the disc, or null.
    pub image: *const AshfxBitmap,
}

/// Where a pointer is.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxTouch {
    /// Any number that tells this pointer from the others that are down.
    pub pointer: u64,
    /// A point on the surface, in the world.
    pub point: Vec3,
    /// Scales the brush's radius, from 0 to 1.
    pub pressure: f32,
}

/// How far a scratch has been rubbed.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxProgress {
    /// The fraction of the true area that is clear: 1 exactly when all is.
    pub cleared: f32,
    /// The same for each coat alone.
    pub coats: [f32; ASHFX_MAX_COATS],
    /// Whether it has reached its completion. That holds even if the cover grows back.
    pub is_complete: vk::Bool32,
}

/// `AshfxScratch` of `ashfx/scratch.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxScratchParams {
    /// Only the includes read this.
    pub std140: [u32; 60],
}

growing!(AshfxScratchDesc, AshfxBrush, AshfxProgress, AshfxScratchParams);

impl Default for AshfxScratchDesc {
    fn default() -> Self {
        let desc = ScratchDesc::default();
        Self {
            struct_size: size::<Self>(),
            mapping: MaybeUninit::new(AshfxMapping::Front),
            projector_from_object: Mat4::IDENTITY.into(),
            projector_spread: 1.0,
            resolution: desc.resolution,
            scale: desc.scale,
            wipes: desc.wipes,
            coat_count: 0,
            coats: [Vec3::ZERO; MAX_COATS],
            through: desc.through.into(),
            single_sided: desc.single_sided.into(),
            opacity: ptr::null(),
            completion: desc.completion,
            reveals: vk::FALSE,
            reveal_seconds: 1.0,
            regrowth: desc.regrowth,
        }
    }
}

impl Default for AshfxBrush {
    fn default() -> Self {
        let Brush { radius, softness, rate, restores, .. } = Brush::default();
        let (struct_size, restores) = (size::<Self>(), restores.into());
        Self { struct_size, radius, softness, rate, restores, image: ptr::null() }
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scratch_desc_init(
    desc: *mut AshfxScratchDesc,
    size: usize,
) -> AshfxStatus {
    init(desc, size, Default::default())
}

/// Fills in a small, hard disc.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_brush_init(brush: *mut AshfxBrush, size: usize) -> AshfxStatus {
    init(brush, size, Default::default())
}

/// Makes the whole cover of one object. `desc` may be null, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scratch_create(
    gpu: Option<&AshfxGpu>,
    geometry: *const AshfxGeometry,
    desc: *const AshfxScratchDesc,
    scratch: Option<&mut MaybeUninit<*mut AshfxCanvas>>,
) -> AshfxStatus {
    create(scratch, || {
        let (gpu, geometry, desc) = (gpu_of(gpu)?, geometry_of(geometry)?, read_or_default(desc)?);
        let (view_from_object, spread) = (desc.projector_from_object.into(), desc.projector_spread);
        let projector = |lens| ScratchMapping::Projector { view_from_object, lens };
        let desc = ScratchDesc {
            mapping: match chosen(desc.mapping)? {
                AshfxMapping::Front => ScratchMapping::Front,
                AshfxMapping::Fitted => ScratchMapping::Fitted,
                AshfxMapping::Orthographic => projector(Lens::Orthographic { height: spread }),
                AshfxMapping::Perspective => projector(Lens::Perspective { fov: spread }),
                AshfxMapping::Uv => ScratchMapping::Uv,
                AshfxMapping::Atlas => ScratchMapping::Atlas,
            },
            resolution: desc.resolution,
            scale: desc.scale,
            wipes: desc.wipes,
            coats: first(&desc.coats, desc.coat_count, "coat_count")?.into(),
            through: desc.through != 0,
            single_sided: desc.single_sided != 0,
            opacity: bitmap(desc.opacity),
            completion: desc.completion,
            reveal: (desc.reveals != 0).then_some(desc.reveal_seconds),
            regrowth: desc.regrowth,
        };
        Ok(AshfxCanvas(Kind::Scratch(Scratch::new(gpu, geometry, &desc)?)))
    })
}

/// Takes each touch's pointer on to its point, and starts a stroke if the pointer is not down. Until
/// its release, a stroke counts as one wipe wherever it passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scratch_rub(
    scratch: Option<&mut AshfxCanvas>,
    world_from_object: Option<&AshfxMat4>,
    brush: *const AshfxBrush,
    touches: *const AshfxTouch,
    touch_count: usize,
) -> AshfxStatus {
    guard(|| {
        let scratch = of_kind!(Scratch, "scratch", scratch)?;
        let place = (*given(world_from_object, "world_from_object")?).into();
        let AshfxBrush { radius, softness, rate, restores, image, .. } = read(brush)?;
        let brush = Brush { radius, softness, rate, restores: restores != 0, image: bitmap(image) };
        for &AshfxTouch { pointer, point, pressure } in array(touches, touch_count, "touches")? {
            scratch.rub(place, Touch { pointer, point, pressure }, &brush)?;
        }
        Ok(())
    })
}

/// Breaks a pointer's line without ending its stroke, as when it slides off the object.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_scratch_leave(
    scratch: Option<&mut AshfxCanvas>,
    pointer: u64,
) -> AshfxStatus {
    guard(|| of_kind!(Scratch, "scratch", scratch).map(|scratch| scratch.leave(pointer)))
}

/// Ends a pointer's stroke, if it is down.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_scratch_release(
    scratch: Option<&mut AshfxCanvas>,
    pointer: u64,
) -> AshfxStatus {
    guard(|| of_kind!(Scratch, "scratch", scratch).map(|scratch| scratch.release(pointer)))
}

/// How far the whole cover has been rubbed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scratch_progress(
    scratch: Option<&AshfxCanvas>,
    progress: *mut AshfxProgress,
    size: usize,
) -> AshfxStatus {
    fill(progress, size, || {
        let scratch = of_kind!(Scratch, "scratch", scratch)?;
        Ok(AshfxProgress {
            cleared: scratch.progress(),
            coats: std::array::from_fn(|coat| scratch.coat_progress(coat)),
            is_complete: scratch.is_complete().into(),
        })
    })
}

/// The shader's parameters. They never change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scratch_params(
    scratch: Option<&AshfxCanvas>,
    params: *mut AshfxScratchParams,
    size: usize,
) -> AshfxStatus {
    fill(params, size, || {
        Ok(AshfxScratchParams { std140: words(of_kind!(Scratch, "scratch", scratch)?.params()) })
    })
}
