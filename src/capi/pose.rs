//! Rigs, poses, and posed vertices on the device.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::{Mat4, Vec3};

use super::arguments::{array, create, destroy, fill, give, given, growing, init, read, size};
use super::device::{AshfxGpu, gpu_of};
use super::geometry::{AshfxAttribute, AshfxGeometry, geometry_of};
use super::math::{AshfxBounds, AshfxMat4};
use super::status::AshfxStatus;
use crate::mesh::{MAX_JOINTS, MAX_VERTICES, MorphTarget, Pose, Rig};
use crate::skinning::PosedVertices;
use crate::surface::{Deformed, VertexStream};
use crate::{Error, Result};

/// A mesh in one pose, in its own space. It is immutable, and cheap to make: it skins only what queries
/// come near. It serves the geometry that it was made for, and those of its canvases.
pub struct AshfxPose(pub(super) Pose);

/// The positions and normals of one instance of a mesh on the device, as `ashfx_frame_skin` left them.
pub struct AshfxPosedVertices(pub(super) PosedVertices);

pub(super) unsafe fn pose_of<'a>(pose: *const AshfxPose) -> Option<&'a Pose> {
    pose.as_ref().map(|pose| &pose.0)
}

/// Displacements of a run of vertices, at a weight of 1.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxMorphTarget {
    /// The vertex that the first displacement is for.
    pub first_vertex: u32,
    /// How many there are.
    pub vertex_count: u32,
    /// What is added to the positions.
    pub positions: *const Vec3,
    /// What is added to the normals, or null.
    pub normals: *const Vec3,
}

/// The skin weights and morph targets of a mesh. As in glTF, a vertex is morphed and then skinned.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxRig {
    /// Set by `ashfx_rig_init`.
    pub struct_size: u32,
    /// How many matrices a pose has; 0 for a mesh that only morphs.
    pub joint_count: u32,
    /// How many joints move each vertex; 4 by default.
    pub joints_per_vertex: u32,
    /// The indices of those, vertex after vertex.
    pub joints: *const u32,
    /// The weight of each. Those of a vertex are scaled to add up to 1.
    pub weights: *const f32,
    /// A pose has a weight for each target.
    pub targets: *const AshfxMorphTarget,
    /// How many there are.
    pub target_count: usize,
}

/// Three floats for each vertex, in a vertex buffer whose contents vertex input can see.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct AshfxVertexStream {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// Where the first vertex starts: a multiple of 4.
    pub offset: vk::DeviceSize,
    /// The bytes from one vertex to the next: a multiple of 4, from 12 to 2,048.
    pub stride: u32,
}

/// Posed vertices on the device, one for each vertex of a mesh, in the object's space.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxDeformed {
    /// Set by `ashfx_deformed_init`.
    pub struct_size: u32,
    /// The positions.
    pub positions: AshfxVertexStream,
    /// The normals, of any length.
    pub normals: AshfxVertexStream,
    /// A box that holds every position.
    pub bounds: AshfxBounds,
    /// The same pose on the CPU, or null. Picking needs it, and so do an edge line around a cap and joints that mirror.
    pub pose: *const AshfxPose,
}

growing!(AshfxRig, AshfxDeformed);

impl Default for AshfxRig {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            joint_count: 0,
            joints_per_vertex: 4,
            joints: ptr::null(),
            weights: ptr::null(),
            targets: ptr::null(),
            target_count: 0,
        }
    }
}

impl Default for AshfxDeformed {
    fn default() -> Self {
        let (positions, normals, bounds) = Default::default();
        Self { struct_size: size::<Self>(), positions, normals, bounds, pose: ptr::null() }
    }
}

pub(super) unsafe fn read_rig(rig: *const AshfxRig, vertices: usize) -> Result<Rig> {
    let rig = read(rig)?;
    Error::check_limit("the number of morph targets", rig.target_count as u64, MAX_JOINTS as u64)?;
    let per_vertex = if rig.joint_count == 0 { 0 } else { rig.joints_per_vertex as usize };
    Error::check_limit("joints_per_vertex", per_vertex as u64, MAX_JOINTS as u64)?;
    let count = vertices.saturating_mul(per_vertex);
    let target = |target: &AshfxMorphTarget| {
        let (first_vertex, count) = (target.first_vertex, target.vertex_count as usize);
        Error::check_limit("the length of a morph target", count as u64, vertices as u64)?;
        let list = |first| array(first, count, "a morph target's positions").map(<[Vec3]>::to_vec);
        let normals = (!target.normals.is_null()).then(|| list(target.normals)).transpose()?;
        Ok(MorphTarget { first_vertex, positions: list(target.positions)?, normals })
    };
    let targets = array(rig.targets, rig.target_count, "targets")?;
    Ok(Rig {
        joint_count: rig.joint_count,
        joints: array(rig.joints, count, "joints")?.into(),
        weights: array(rig.weights, count, "weights")?.into(),
        targets: targets.iter().map(target).collect::<Result<_>>()?,
    })
}

pub(super) unsafe fn read_deformed<'a>(
    deformed: *const AshfxDeformed,
) -> Result<(Deformed, Option<&'a Pose>)> {
    let AshfxDeformed { positions, normals, bounds, pose, .. } = read(deformed)?;
    let stream =
        |AshfxVertexStream { buffer, offset, stride }| VertexStream { buffer, offset, stride };
    let (positions, normals) = (stream(positions), stream(normals));
    Ok((Deformed { positions, normals, bounds: bounds.into() }, pose_of(pose)))
}

/// Fills in a rig with no joints and no targets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_rig_init(rig: *mut AshfxRig, size: usize) -> AshfxStatus {
    init(rig, size, Default::default())
}

/// Fills in no buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_deformed_init(
    deformed: *mut AshfxDeformed,
    size: usize,
) -> AshfxStatus {
    init(deformed, size, Default::default())
}

/// Makes a pose of a geometry that has a rig. Each joint's matrix takes a point at rest to its place in
/// the object's space: it is the joint's transform times its inverse bind matrix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_pose_create(
    geometry: *const AshfxGeometry,
    joints: *const AshfxMat4,
    joint_count: usize,
    morph_weights: *const f32,
    morph_weight_count: usize,
    pose: Option<&mut MaybeUninit<*mut AshfxPose>>,
) -> AshfxStatus {
    create(pose, || {
        Error::check_limit("the number of joints", joint_count as u64, MAX_JOINTS as u64)?;
        let joints: Vec<Mat4> =
            array(joints, joint_count, "joints")?.iter().map(|&m| m.into()).collect();
        let weights = array(morph_weights, morph_weight_count, "morph_weights")?;
        Pose::skinned(geometry_of(geometry)?, &joints, weights).map(AshfxPose)
    })
}

/// Makes a pose of any geometry from vertices that you have deformed: one for each that you made it
/// from. Without normals, they come from the triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_pose_create_deformed(
    geometry: *const AshfxGeometry,
    positions: AshfxAttribute,
    normals: AshfxAttribute,
    vertex_count: usize,
    pose: Option<&mut MaybeUninit<*mut AshfxPose>>,
) -> AshfxStatus {
    create(pose, || {
        Error::check_limit("the number of vertices", vertex_count as u64, MAX_VERTICES as u64)?;
        let positions = given(positions.read::<3, Vec3>(vertex_count, "positions")?, "positions")?;
        let normals = normals.read::<3, Vec3>(vertex_count, "normals")?.map(Into::into);
        Pose::deformed(geometry_of(geometry)?, positions.into(), normals).map(AshfxPose)
    })
}

/// Makes a copy of a pose from your own vertices, in which your deformation mirrors those whose byte is not zero.
/// Their triangles then keep their front. A pose from joints finds that by itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_pose_create_mirrored(
    original: *const AshfxPose,
    mirrored: *const u8,
    vertex_count: usize,
    pose: Option<&mut MaybeUninit<*mut AshfxPose>>,
) -> AshfxStatus {
    create(pose, || {
        Error::check_limit("the number of vertices", vertex_count as u64, MAX_VERTICES as u64)?;
        let mirrored = array(mirrored, vertex_count, "mirrored")?.iter().map(|&byte| byte != 0);
        given(pose_of(original), "original")?.with_mirrored(mirrored.collect()).map(AshfxPose)
    })
}

/// Makes the same pose of another geometry that comes from the same one: a canvas's, or a piece's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_pose_create_on(
    original: *const AshfxPose,
    geometry: *const AshfxGeometry,
    pose: Option<&mut MaybeUninit<*mut AshfxPose>>,
) -> AshfxStatus {
    create(pose, || given(pose_of(original), "original")?.on(geometry_of(geometry)?).map(AshfxPose))
}

/// A box that holds the posed mesh, for an item's bounds. It is quick, and may be loose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_pose_bounds(
    pose: *const AshfxPose,
    bounds: Option<&mut MaybeUninit<AshfxBounds>>,
) -> AshfxStatus {
    give(bounds, || Ok(given(pose_of(pose), "pose")?.loose_bounds().into()))
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_pose_destroy(pose: Option<Box<AshfxPose>>) -> AshfxStatus {
    destroy(pose)
}

/// Makes room for the posed vertices of the geometry that is drawn, which for an object with ink or a
/// scratch is `ashfx_canvas_geometry`. An object can have them after their first `ashfx_frame_skin`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_posed_vertices_create(
    gpu: Option<&AshfxGpu>,
    geometry: *const AshfxGeometry,
    vertices: Option<&mut MaybeUninit<*mut AshfxPosedVertices>>,
) -> AshfxStatus {
    create(vertices, || {
        PosedVertices::new(gpu_of(gpu)?, geometry_of(geometry)?).map(AshfxPosedVertices)
    })
}

/// The buffer and the bounds, for your own draws. Its `pose` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_posed_vertices_info(
    vertices: Option<&AshfxPosedVertices>,
    deformed: *mut AshfxDeformed,
    size: usize,
) -> AshfxStatus {
    fill(deformed, size, || {
        let Deformed { positions, normals, bounds } = (&given(vertices, "vertices")?.0).into();
        let stream =
            |VertexStream { buffer, offset, stride }| AshfxVertexStream { buffer, offset, stride };
        Ok(AshfxDeformed {
            struct_size: size as u32,
            positions: stream(positions),
            normals: stream(normals),
            bounds: bounds.into(),
            pose: ptr::null(),
        })
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_posed_vertices_destroy(
    vertices: Option<Box<AshfxPosedVertices>>,
) -> AshfxStatus {
    destroy(vertices)
}
