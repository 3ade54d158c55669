//! What inks, levels and scratches have in common: time, history, saving, and what shaders read.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::Vec2;

use super::arguments::{array, create, destroy, fill, give, given, growing};
use super::geometry::AshfxGeometry;
use super::math::{AshfxRange, pointer};
use super::pose::{AshfxPose, pose_of};
use super::status::{AshfxStatus, guard};
use crate::canvas::{Canvas, Checkpoint, Saving};
use crate::gpu::{Buffer, Image};
use crate::ink::{Ink, Level, Member};
use crate::mesh::{Geometry, MAX_TRIANGLES};
use crate::scratch::Scratch;
use crate::{Error, Result};

/// Marks on surfaces: an ink, a level or a scratch. A function for one kind refuses the others.
/// Changes take effect in their order when a frame prepares the canvas. Queries never wait, and
/// answer as of the newest finished frame.
pub struct AshfxCanvas(pub(super) Kind);

// A handle is on the heap already.
#[allow(clippy::large_enum_variant)]
pub(super) enum Kind {
    Ink(Ink),
    Level(Level),
    Scratch(Scratch),
}

/// A canvas as it was at one time, for undo or network prediction.
pub struct AshfxCheckpoint(pub(super) Checkpoint);

/// Saved state that is on its way from the device.
pub struct AshfxSaving {
    saving: Saving,
    bytes: Option<Vec<u8>>,
}

impl From<Saving> for AshfxSaving {
    fn from(saving: Saving) -> Self {
        Self { saving, bytes: None }
    }
}

impl AshfxCanvas {
    pub(super) fn canvas(&mut self) -> &mut dyn Canvas {
        match &mut self.0 {
            Kind::Ink(ink) => ink,
            Kind::Level(level) => level,
            Kind::Scratch(scratch) => scratch,
        }
    }

    fn drawn(&self, member: u64) -> Result<(&Geometry, AshfxCanvasInfo)> {
        let buffer = |buffer: Option<&Buffer>| buffer.map(Buffer::raw).unwrap_or_default();
        Ok(match &self.0 {
            Kind::Ink(ink) => {
                let info = AshfxCanvasInfo {
                    remap: pointer(ink.remap()),
                    uvs: pointer(ink.uvs()),
                    vertex_buffer: ink.vertex_buffer().raw(),
                    image: ink.image().map(Image::raw).unwrap_or_default(),
                    descriptor: ink.descriptor().unwrap_or_default(),
                    noise_descriptor: ink.noise_descriptor().unwrap_or_default(),
                    filtered_descriptor: ink.descriptor().unwrap_or_default(),
                };
                (ink.geometry(), info)
            }
            Kind::Level(level) => {
                let member = member_of(level, member)?;
                let info = AshfxCanvasInfo {
                    remap: pointer(member.remap()),
                    uvs: member.uvs().as_ptr(),
                    vertex_buffer: member.vertex_buffer().raw(),
                    image: level.image().raw(),
                    descriptor: level.descriptor(),
                    noise_descriptor: level.noise_descriptor().unwrap_or_default(),
                    filtered_descriptor: level.descriptor(),
                };
                (member.geometry(), info)
            }
            Kind::Scratch(scratch) => {
                let info = AshfxCanvasInfo {
                    remap: pointer(scratch.remap()),
                    uvs: pointer(scratch.uvs()),
                    vertex_buffer: buffer(scratch.vertex_buffer()),
                    image: scratch.image().raw(),
                    descriptor: scratch.descriptor(),
                    noise_descriptor: Default::default(),
                    filtered_descriptor: scratch.filtered_descriptor(),
                };
                (scratch.geometry(), info)
            }
        })
    }
}

pub(super) fn member_of(level: &Level, id: u64) -> Result<Member<'_>> {
    let missing = || Error::Invalid(format!("the level has no member {id} that takes ink"));
    level.member(id).ok_or_else(missing)
}

pub(super) fn wrong_kind(wanted: &str) -> Error {
    Error::Invalid(format!("the canvas is not {wanted}"))
}

/// Borrows one kind of canvas from an optional reference to a handle, shared or not.
macro_rules! of_kind {
    ($kind:ident, $name:literal, $canvas:expr) => {
        match $crate::capi::arguments::given($canvas, $name) {
            Ok(AshfxCanvas($crate::capi::canvas::Kind::$kind(value))) => Ok(value),
            Ok(_) => Err($crate::capi::canvas::wrong_kind(concat!("of the kind ", $name))),
            Err(error) => Err(error),
        }
    };
}
pub(super) use of_kind;

fn canvas_of(canvas: Option<&mut AshfxCanvas>) -> Result<&mut dyn Canvas> {
    Ok(given(canvas, "canvas")?.canvas())
}

/// What your own material needs to draw a canvas. It stays the same while the canvas, or the member,
/// lives. The arrays have an element for each vertex of `ashfx_canvas_geometry`.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxCanvasInfo {
    /// The vertex of your mesh that each one copies. Null if the vertices are still yours.
    pub remap: *const u32,
    /// Where each lies in the image. Null for ink on vertices, and for a scratch with a projector.
    pub uvs: *const Vec2,
    /// `uvs` as tightly packed `R32G32_SFLOAT`, or ink on vertices as `R8G8B8A8_UNORM`, or null.
    pub vertex_buffer: vk::Buffer,
    /// Null for ink on vertices. Outside `ashfx_frame_prepare` it is in `SHADER_READ_ONLY_OPTIMAL`,
    /// and visible to vertex, fragment and compute shaders.
    pub image: vk::Image,
    /// That image with its sampler: a `sampler2DArray` for a level, and otherwise a `sampler2D`.
    pub descriptor: vk::DescriptorImageInfo,
    /// The noise that an ink was made with, if any. Shading then has to use it.
    pub noise_descriptor: vk::DescriptorImageInfo,
    /// For a scratch, what `ashfx_scratch_filtered` needs in place of `descriptor`. For ink it is `descriptor`.
    pub filtered_descriptor: vk::DescriptorImageInfo,
}

growing!(AshfxCanvasInfo);

/// Makes a handle to the mesh to draw: the one that was given, with its vertices split along the
/// seams of any atlas. `member` is read only for a level.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_geometry(
    canvas: Option<&AshfxCanvas>,
    member: u64,
    geometry: Option<&mut MaybeUninit<*mut AshfxGeometry>>,
) -> AshfxStatus {
    create(geometry, || Ok(AshfxGeometry(given(canvas, "canvas")?.drawn(member)?.0.clone())))
}

/// A canvas's image and vertex attribute. `member` is read only for a level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_canvas_info(
    canvas: Option<&AshfxCanvas>,
    member: u64,
    info: *mut AshfxCanvasInfo,
    size: usize,
) -> AshfxStatus {
    fill(info, size, || Ok(given(canvas, "canvas")?.drawn(member)?.1))
}

/// Puts the mesh in a pose, or with null back at rest. Later splats, strokes and queries find it in that
/// pose, and its marks stay on its surface. This costs next to nothing. `member` is read only for a level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_canvas_set_pose(
    canvas: Option<&mut AshfxCanvas>,
    member: u64,
    pose: *const AshfxPose,
) -> AshfxStatus {
    guard(|| match &mut given(canvas, "canvas")?.0 {
        Kind::Ink(ink) => ink.set_pose(pose_of(pose)),
        Kind::Level(level) => level.set_pose(member, pose_of(pose)),
        Kind::Scratch(scratch) => scratch.set_pose(pose_of(pose)),
    })
}

/// Names the triangles of an ink or of a level's member that show only their front. Rays and splats with a
/// direction then land only on their front, and pass through them from behind. `member` is read only for a level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_canvas_set_single_sided(
    canvas: Option<&mut AshfxCanvas>,
    member: u64,
    ranges: *const AshfxRange,
    range_count: usize,
) -> AshfxStatus {
    guard(|| {
        Error::check_limit("the number of ranges", range_count as u64, MAX_TRIANGLES as u64)?;
        let ranges =
            Vec::from_iter(array(ranges, range_count, "ranges")?.iter().map(|&it| it.into()));
        match &mut given(canvas, "canvas")?.0 {
            Kind::Ink(ink) => ink.set_single_sided(&ranges),
            Kind::Level(level) => level.set_single_sided(member, &ranges),
            Kind::Scratch(_) => Err(wrong_kind("an ink or a level")),
        }
    })
}

/// Lets time pass: ink drips and fades, jets clean, and a cover grows back or is revealed.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_advance(
    canvas: Option<&mut AshfxCanvas>,
    seconds: f32,
) -> AshfxStatus {
    guard(|| canvas_of(canvas)?.advance(seconds))
}

/// Takes every mark away.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_reset(canvas: Option<&mut AshfxCanvas>) -> AshfxStatus {
    guard(|| canvas_of(canvas).map(Canvas::reset))
}

/// The work that waits, as a multiple of the most that one frame records.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_backlog(
    canvas: Option<&mut AshfxCanvas>,
    backlog: Option<&mut MaybeUninit<f32>>,
) -> AshfxStatus {
    give(backlog, || Ok(canvas_of(canvas)?.backlog()))
}

/// Remembers the marks as they are after every call so far.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_checkpoint(
    canvas: Option<&mut AshfxCanvas>,
    checkpoint: Option<&mut MaybeUninit<*mut AshfxCheckpoint>>,
) -> AshfxStatus {
    create(checkpoint, || canvas_of(canvas)?.checkpoint().map(AshfxCheckpoint))
}

/// Puts the marks back as they were at one of this canvas's checkpoints, any number of times.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_roll_back(
    canvas: Option<&mut AshfxCanvas>,
    checkpoint: Option<&AshfxCheckpoint>,
) -> AshfxStatus {
    guard(|| canvas_of(canvas)?.roll_back(&given(checkpoint, "checkpoint")?.0))
}

/// Starts to save the marks as they are after every call so far. Go on preparing the canvas until
/// `ashfx_saving_bytes` has them.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_save(
    canvas: Option<&mut AshfxCanvas>,
    saving: Option<&mut MaybeUninit<*mut AshfxSaving>>,
) -> AshfxStatus {
    create(saving, || canvas_of(canvas)?.save().map(AshfxSaving::from))
}

/// Replaces the marks by what was saved, on this or any other device. After an error they stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_canvas_load(
    canvas: Option<&mut AshfxCanvas>,
    bytes: *const c_void,
    byte_count: usize,
) -> AshfxStatus {
    guard(|| canvas_of(canvas)?.load(array(bytes.cast(), byte_count, "bytes")?))
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_canvas_destroy(canvas: Option<Box<AshfxCanvas>>) -> AshfxStatus {
    destroy(canvas)
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_checkpoint_destroy(
    checkpoint: Option<Box<AshfxCheckpoint>>,
) -> AshfxStatus {
    destroy(checkpoint)
}

/// The saved state, which lasts as long as `saving`. `bytes` is null until the frame that recorded
/// the save has finished. It never waits, but compresses the state, which any thread can do.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_saving_bytes(
    saving: Option<&mut AshfxSaving>,
    bytes: Option<&mut MaybeUninit<*const u8>>,
    byte_count: Option<&mut MaybeUninit<usize>>,
) -> AshfxStatus {
    give(byte_count, || {
        let (saving, bytes) = (given(saving, "saving")?, given(bytes, "bytes")?.write(ptr::null()));
        if saving.bytes.is_none() {
            saving.bytes = saving.saving.bytes()?;
        }
        *bytes = pointer(saving.bytes.as_deref());
        Ok(saving.bytes.as_ref().map_or(0, Vec::len))
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_saving_destroy(saving: Option<Box<AshfxSaving>>) -> AshfxStatus {
    destroy(saving)
}
