//! Skins a mesh on the device: puts a [`Pose`] into a vertex buffer.

mod kernel;

use std::sync::Arc;

use ash::vk;
use bytemuck::cast_slice;
use glam::Vec3;

use crate::error::ensure;
use crate::gpu::{Buffer, Frame, Gpu, MemoryLocation, Prepare, Schedule, Slice};
use crate::mesh::{Bounds, Deformation, Geometry, Pose};
use crate::{Error, Result};
use kernel::DeviceRig;

/// The positions and normals of one instance of a mesh, in its latest pose.
///
/// Pass it to [`Frame::prepare`]. A new pose from joints then costs one dispatch, whose barriers all
/// instances share, and every pass of the frame draws the result. An unchanged one costs nothing.
#[derive(Debug)]
pub struct PosedVertices {
    geometry: Geometry,
    rig: Option<Arc<DeviceRig>>,
    buffer: Buffer,
    pose: Option<Pose>,
    /// Whether the buffer holds `pose`.
    is_current: bool,
}

impl PosedVertices {
    /// Makes the buffer for the mesh that is drawn. For an object with ink or a scratch, that is the
    /// effect's own geometry. It holds the rest pose until [`PosedVertices::set_pose`] is called.
    pub fn new(gpu: &Gpu, geometry: &Geometry) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let size = 2 * size_of_val(geometry.positions()) as u64;
        let is_rigged = geometry.joint_count() + geometry.target_count() > 0;
        if is_rigged {
            let most = gpu.limits().max_storage_buffer_range.into();
            Error::check_limit("the size of a mesh's posed vertices on this device", size, most)?;
        }
        let usage = Usage::VERTEX_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        Ok(Self {
            geometry: geometry.clone(),
            rig: is_rigged.then(|| DeviceRig::new(gpu, geometry)).transpose()?,
            buffer: Buffer::new(gpu, "posed vertices", size, usage, MemoryLocation::GpuOnly)?,
            pose: None,
            is_current: false,
        })
    }

    /// Sets the pose that the next prepared frame has.
    ///
    /// # Errors
    /// If the pose is of a mesh with another [`base`](Geometry::base).
    pub fn set_pose(&mut self, pose: &Pose) -> Result<()> {
        if self.pose.as_ref().is_none_or(|own| !own.is_same_as(pose)) {
            (self.pose, self.is_current) = (Some(pose.on(&self.geometry)?), false);
        }
        Ok(())
    }

    /// The latest pose, on [`PosedVertices::geometry`].
    pub fn pose(&self) -> Option<&Pose> {
        self.pose.as_ref()
    }

    /// The mesh at rest.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The position of each vertex in the object's space, tightly packed as `R32G32B32_SFLOAT`.
    pub fn positions(&self) -> Slice {
        Slice { size: self.buffer.size() / 2, ..self.buffer.slice() }
    }

    /// The normals, in the same form and the same buffer.
    pub fn normals(&self) -> Slice {
        Slice { offset: self.buffer.size() / 2, ..self.positions() }
    }

    /// A box in the object's space that holds the posed triangles.
    pub fn bounds(&self) -> Bounds {
        self.pose.as_ref().map_or(self.geometry.bounds(), Pose::loose_bounds)
    }

    /// Whether a frame has prepared it since it was made or its pose last changed.
    pub fn is_ready(&self) -> bool {
        self.is_current
    }
}

impl Prepare for PosedVertices {
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { frame.record_together(cmd, &mut [self]) }
    }

    unsafe fn schedule(&mut self, frame: &Frame, schedule: &mut Schedule) -> Result<()> {
        if self.is_current {
            return Ok(());
        }
        let mut sequence = schedule.sequence("skinning");
        match (&self.rig, self.pose.as_ref().map(Pose::deformation)) {
            (Some(rig), Some(Deformation::Skinned(skinning))) => {
                ensure!(frame.has(rig.ticket), "the posed vertices were made after Frame::prepare");
                rig.skin(frame, &mut sequence, skinning, &self.buffer)?;
            }
            _ => {
                let at_rest = [self.geometry.positions(), self.geometry.normals()];
                let streams =
                    self.pose.as_ref().map_or(at_rest, |it| [it.positions(), it.normals()]);
                let from = frame.upload_with(self.buffer.size(), |mapped| {
                    for (to, stream) in mapped.chunks_mut(size_of_val(streams[0])).zip(streams) {
                        to.copy_from_slice(cast_slice::<Vec3, u8>(stream));
                    }
                })?;
                let copy = vk::BufferCopy::default().src_offset(from.offset).size(from.size);
                sequence.copy_buffer([from.buffer, self.buffer.raw()], [copy].into_iter());
            }
        }
        self.is_current = true;
        Ok(())
    }
}
