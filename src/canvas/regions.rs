//! Parts of a canvas's image, and their copies to and from buffers.

use ash::vk;
use glam::UVec2;

use crate::gpu::{Access, Buffer, Gpu, Image};

/// How a canvas's buffers may be used next, after any command.
const BUFFER_USE: Access =
    Access::STORAGE.and(Access::TRANSFER_READ).and(Access::TRANSFER_WRITE).and(Access::HOST_READ);

/// A rectangle of texels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Region {
    pub min: UVec2,
    pub size: UVec2,
}

impl Region {
    /// Joins the tiles that follow one another in a row, each given by its column and row.
    /// `tile` and `side` are the texels along a tile and along the image.
    pub fn runs(
        tiles: impl Iterator<Item = UVec2>,
        tile: u32,
        side: u32,
    ) -> impl Iterator<Item = Self> {
        let mut tiles = tiles.peekable();
        std::iter::from_fn(move || {
            let first = tiles.next()?;
            let mut last = first;
            while let Some(next) = tiles.next_if_eq(&(last + UVec2::X)) {
                last = next;
            }
            let (min, max) = (first * tile, ((last + 1) * tile).min(UVec2::splat(side)));
            Some(Self { min, size: max - min })
        })
    }

    /// Its copy between the first level of `image` and a buffer with a place for every texel.
    pub fn in_place(self, image: &Image, texel_bytes: u64) -> vk::BufferImageCopy {
        let side = image.desc().extent.width;
        let offset = u64::from(self.min.y * side + self.min.x) * texel_bytes;
        self.packed(image, offset).buffer_row_length(side)
    }

    /// Its copy between the first level of `image` and the bytes of a buffer from `offset` on.
    pub fn packed(self, image: &Image, offset: u64) -> vk::BufferImageCopy {
        let vk::Rect2D { offset: vk::Offset2D { x, y }, extent } = self.into();
        let copy = vk::BufferImageCopy::default().image_subresource(image.level(0));
        copy.buffer_offset(offset)
            .image_offset(vk::Offset3D { x, y, z: 0 })
            .image_extent(extent.into())
    }
}

impl From<Region> for vk::Rect2D {
    fn from(Region { min, size }: Region) -> Self {
        let offset = vk::Offset2D { x: min.x as i32, y: min.y as i32 };
        Self { offset, extent: vk::Extent2D { width: size.x, height: size.y } }
    }
}

/// Copies from an image to a buffer. Any transfer before it is then done too, for the host as well.
///
/// # Safety
/// `cmd` is recording outside a render pass. The image is ready to sample, and is left so. There is
/// at least one region, and each lies within both.
pub(crate) unsafe fn read(
    gpu: &Gpu,
    cmd: vk::CommandBuffer,
    from: &Image,
    to: &Buffer,
    regions: &[vk::BufferImageCopy],
) {
    let read = Access::TRANSFER_READ;
    // SAFETY: the caller's promise.
    unsafe {
        from.barrier(cmd, Access::SAMPLED, read);
        gpu.device().cmd_copy_image_to_buffer(cmd, from.raw(), read.layout, to.raw(), regions);
        from.barrier(cmd, read, Access::SAMPLED);
        release_buffers(gpu, cmd, Access::TRANSFER_WRITE);
    }
}

/// Copies from a buffer to an image. Any transfer before it is then done too.
///
/// # Safety
/// As for [`read`].
pub(crate) unsafe fn write(
    gpu: &Gpu,
    cmd: vk::CommandBuffer,
    from: &Buffer,
    to: &Image,
    regions: &[vk::BufferImageCopy],
) {
    let write = Access::TRANSFER_WRITE;
    // SAFETY: the caller's promise.
    unsafe {
        to.barrier(cmd, Access::SAMPLED, write);
        gpu.device().cmd_copy_buffer_to_image(cmd, from.raw(), to.raw(), write.layout, regions);
        to.barrier(cmd, write, Access::SAMPLED);
        // A later checkpoint may write the buffer again.
        release_buffers(gpu, cmd, write);
    }
}

/// Hands the buffers that a command has `used` to the next command and to the host.
///
/// # Safety
/// `cmd` is recording outside a render pass.
pub(crate) unsafe fn release_buffers(gpu: &Gpu, cmd: vk::CommandBuffer, used: Access) {
    // SAFETY: the caller's promise.
    unsafe { gpu.barrier(cmd, used, BUFFER_USE) }
}
