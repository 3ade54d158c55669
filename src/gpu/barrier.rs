//! Pipeline barriers, written as what a resource was used for and what it is used for next.

use ash::vk::{self, AccessFlags as A, ImageLayout as L, PipelineStageFlags as S};

use super::{Gpu, Image};

/// One way of using a resource: the stages, the accesses and, for an image, the layout.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Access {
    /// The pipeline stages.
    pub stages: vk::PipelineStageFlags,
    /// The memory accesses.
    pub access: vk::AccessFlags,
    /// The image layout. Buffers ignore it.
    pub layout: vk::ImageLayout,
}

const SHADERS: S = S::from_raw(
    S::VERTEX_SHADER.as_raw() | S::FRAGMENT_SHADER.as_raw() | S::COMPUTE_SHADER.as_raw(),
);

impl Access {
    /// Not used yet: an image's contents are undefined.
    pub const NONE: Self = Self::new(S::TOP_OF_PIPE, A::empty(), L::UNDEFINED);
    /// The source of a copy or blit.
    pub const TRANSFER_READ: Self =
        Self::new(S::TRANSFER, A::TRANSFER_READ, L::TRANSFER_SRC_OPTIMAL);
    /// The destination of a copy, blit, fill or clear.
    pub const TRANSFER_WRITE: Self =
        Self::new(S::TRANSFER, A::TRANSFER_WRITE, L::TRANSFER_DST_OPTIMAL);
    /// Read by vertex, fragment or compute shaders.
    pub const SAMPLED: Self = Self::new(SHADERS, A::SHADER_READ, L::SHADER_READ_ONLY_OPTIMAL);
    /// Read and written by compute shaders.
    pub const STORAGE: Self = Self::new(S::COMPUTE_SHADER, A::SHADER_READ, L::GENERAL)
        .and(Self::new(S::COMPUTE_SHADER, A::SHADER_WRITE, L::GENERAL));
    /// Loaded, blended into and stored as a color attachment.
    pub const COLOR_ATTACHMENT: Self = Self::new(
        S::COLOR_ATTACHMENT_OUTPUT,
        A::from_raw(A::COLOR_ATTACHMENT_READ.as_raw() | A::COLOR_ATTACHMENT_WRITE.as_raw()),
        L::COLOR_ATTACHMENT_OPTIMAL,
    );
    /// Read as vertices or indices.
    pub const VERTEX_INPUT: Self = Self::new(
        S::VERTEX_INPUT,
        A::VERTEX_ATTRIBUTE_READ,
        L::UNDEFINED,
    )
    .and(Self::new(S::VERTEX_INPUT, A::INDEX_READ, L::UNDEFINED));
    /// Read by the CPU once the frame has finished.
    pub const HOST_READ: Self = Self::new(S::HOST, A::HOST_READ, L::GENERAL);

    /// An access from its parts.
    pub const fn new(stages: S, access: A, layout: L) -> Self {
        Self { stages, access, layout }
    }

    /// Both uses at once, in the layout of `self`.
    pub const fn and(self, other: Self) -> Self {
        Self {
            stages: S::from_raw(self.stages.as_raw() | other.stages.as_raw()),
            access: A::from_raw(self.access.as_raw() | other.access.as_raw()),
            layout: self.layout,
        }
    }

    /// The same use in another layout.
    pub const fn in_layout(self, layout: L) -> Self {
        Self { layout, ..self }
    }

    /// The barrier that takes part of an image from this use to another.
    pub(super) fn to(
        self,
        after: Self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
    ) -> vk::ImageMemoryBarrier<'static> {
        vk::ImageMemoryBarrier::default()
            .src_access_mask(self.access)
            .dst_access_mask(after.access)
            .old_layout(self.layout)
            .new_layout(after.layout)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image)
            .subresource_range(range)
    }
}

impl Gpu {
    /// Makes `after` wait for `before`, for all buffers and for images that keep their layout.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass.
    pub unsafe fn barrier(&self, cmd: vk::CommandBuffer, before: Access, after: Access) {
        let memory = vk::MemoryBarrier::default();
        let memory = [memory.src_access_mask(before.access).dst_access_mask(after.access)];
        let (from, to, flags) = (before.stages, after.stages, vk::DependencyFlags::empty());
        // SAFETY: the caller's promise.
        unsafe { self.device().cmd_pipeline_barrier(cmd, from, to, flags, &memory, &[], &[]) };
    }
}

impl Image {
    /// Makes `after` wait for `before` on the whole image, and changes its layout.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass, and the image's last use matches `before`.
    pub unsafe fn barrier(&self, cmd: vk::CommandBuffer, before: Access, after: Access) {
        // SAFETY: the caller's promise.
        unsafe { self.barrier_on(cmd, self.whole(), before, after) }
    }

    /// As [`Image::barrier`], for some levels and layers.
    ///
    /// # Safety
    /// As for [`Image::barrier`], and `range` lies within the image.
    pub unsafe fn barrier_on(
        &self,
        cmd: vk::CommandBuffer,
        range: vk::ImageSubresourceRange,
        before: Access,
        after: Access,
    ) {
        let image = [before.to(after, self.raw(), range)];
        let (from, to, flags) = (before.stages, after.stages, vk::DependencyFlags::empty());
        // SAFETY: the caller's promise.
        unsafe { self.device().cmd_pipeline_barrier(cmd, from, to, flags, &[], &[], &image) };
    }
}
