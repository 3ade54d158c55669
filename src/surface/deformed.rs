//! Vertices that a pose has moved, in a buffer on the device.

use ash::vk;

use crate::Result;
use crate::error::ensure;
use crate::gpu::Slice;
use crate::mesh::Bounds;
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
