//! Vertices that a pose has moved, in a buffer on the device.

use std::ops::Range;

use ash::vk;

use super::Object;
use crate::Result;
use crate::error::ensure;
use crate::gpu::Slice;
use crate::mesh::{Bounds, Pose};
use crate::skinning::PosedVertices;

/// The size of a position or a normal, in bytes.
pub(super) const VECTOR_BYTES: u32 = 12;
/// The longest stride that every device supports.
const MAX_STRIDE: u32 = 2048;

/// Positions and normals that are drawn in place of a mesh's own, such as those that a compute
/// shader has skinned. The mesh still gives everything else, and its own positions fix ink, scratches
/// and a crystal's pattern to the surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Deformed {
    /// In object space.
    pub positions: VertexStream,
    /// In object space, of any length.
    pub normals: VertexStream,
    /// A box that holds every position.
    pub bounds: Bounds,
}

/// Three `f32` for each vertex of a mesh, in a buffer with the `VERTEX_BUFFER` usage. What was
/// written there must be visible to vertex input when it is drawn. An [`Outline`](super::Outline) reads
/// positions in its vertex shader, and so also needs the `STORAGE_BUFFER` usage, and a barrier for that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexStream {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// Where the first vertex starts, in bytes: a multiple of 4.
    pub offset: u64,
    /// The bytes from one vertex to the next: a multiple of 4, from 12 to 2,048.
    pub stride: u32,
}

/// Tightly packed vectors.
impl From<Slice> for VertexStream {
    fn from(Slice { buffer, offset, .. }: Slice) -> Self {
        Self { buffer, offset, stride: VECTOR_BYTES }
    }
}

impl From<&PosedVertices> for Deformed {
    fn from(vertices: &PosedVertices) -> Self {
        let [positions, normals] = [vertices.positions(), vertices.normals()].map(Into::into);
        Self { positions, normals, bounds: vertices.bounds() }
    }
}

impl Deformed {
    pub(super) fn streams(&self) -> [VertexStream; 2] {
        [self.positions, self.normals]
    }

    pub(super) fn validate(&self) -> Result<()> {
        for VertexStream { buffer, offset, stride } in self.streams() {
            ensure!(buffer != vk::Buffer::null(), "a vertex stream has no buffer");
            ensure!(offset % 4 == 0, "a vertex stream's offset is {offset}, not a multiple of 4");
            ensure!(
                stride % 4 == 0 && (VECTOR_BYTES..=MAX_STRIDE).contains(&stride),
                "a vertex stream's stride is {stride}, not a multiple of 4 from {VECTOR_BYTES} to {MAX_STRIDE}"
            );
        }
        Ok(())
    }
}

impl<'a> Object<'a> {
    /// Splits some of its triangles into runs that its pose mirrors and runs that it does not, and says which.
    /// Nearly always there is one run.
    #[inline]
    pub(super) fn drawn_runs(
        &self,
        triangles: Range<u32>,
    ) -> impl Iterator<Item = (Range<u32>, bool)> + use<'a> {
        let pose = self.drawn_pose();
        let all = pose.map_or(&[][..], |pose| pose.geometry().triangles());
        Pose::runs_by_mirroring(pose, all, triangles)
    }

    /// The same for some of [`Mesh::counted`](super::Mesh::counted). A count only has to differ from zero,
    /// so a pose that mirrors all of the mesh needs nothing.
    pub(super) fn counted_runs(
        &self,
        counted: Range<u32>,
    ) -> impl Iterator<Item = (Range<u32>, bool)> + use<'a> {
        let of_pose = |pose: &'a Pose| pose.geometry().solid().triangles();
        let (first, count) = (self.mesh.counted().start, self.mesh.counted().len());
        let pose =
            self.drawn_pose().filter(|it| it.mirrors_in_part() && of_pose(it).len() == count);
        let all = pose.map_or(&[][..], of_pose);
        Pose::runs_by_mirroring(pose, all, counted.start - first..counted.end - first)
            .map(move |(run, is_mirrored)| (first + run.start..first + run.end, is_mirrored))
    }

    /// Its pose, if it is drawn in that. An atlas keeps the triangles in order, so the pose may be that of
    /// the mesh before its paint split it.
    #[inline]
    pub(super) fn drawn_pose(&self) -> Option<&'a Pose> {
        let count = self.mesh.triangle_count() as usize;
        self.pose.filter(|it| self.deformed.is_some() && it.geometry().triangles().len() == count)
    }
}
