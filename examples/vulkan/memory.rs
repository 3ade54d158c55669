//! Buffers and images, which last as long as the device.

use std::ptr::NonNull;

use anyhow::{Context, Result};
use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};

use super::Vulkan;

/// A buffer that the CPU can read and write.
pub struct Buffer {
    /// The handle.
    pub raw: vk::Buffer,
    /// Its coherent mapping.
    pub bytes: NonNull<[u8]>,
}

/// An image to draw into, sample and copy.
#[derive(Clone, Copy)]
pub struct Image {
    /// The handle.
    pub raw: vk::Image,
    /// The view to attach.
    pub attached: vk::ImageView,
    /// The view to sample, which leaves out the stencil.
    pub sampled: vk::ImageView,
    /// The format.
    pub format: vk::Format,
    /// The size in pixels.
    pub extent: vk::Extent2D,
    /// The layout that it is in between passes.
    pub layout: vk::ImageLayout,
}

impl Vulkan {
    /// Makes a buffer of `size` bytes.
    pub fn buffer(&self, size: usize, usage: vk::BufferUsageFlags) -> Result<Buffer> {
        let (device, info) = (&self.device, vk::BufferCreateInfo::default().size(size as u64));
        // SAFETY: the buffer is new, and is bound to memory that meets its requirements.
        unsafe {
            let raw = device.create_buffer(&info.usage(usage), None);
            let raw = self.own(raw, ash::Device::destroy_buffer)?;
            let needs = device.get_buffer_memory_requirements(raw);
            let (memory, offset, mapped) = self.allocate(needs, MemoryLocation::CpuToGpu)?;
            device.bind_buffer_memory(raw, memory, offset)?;
            let first = mapped.context("the buffer is not mapped")?;
            Ok(Buffer { raw, bytes: NonNull::slice_from_raw_parts(first, size) })
        }
    }

    /// Makes a color image.
    pub fn color_image(&self, format: vk::Format, extent: vk::Extent2D) -> Result<Image> {
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        self.image(format, extent, usage, Aspect::COLOR, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)
    }

    /// Makes a depth-stencil image.
    pub fn depth_image(&self, extent: vk::Extent2D) -> Result<Image> {
        use vk::FormatFeatureFlags as Can;
        let usable = |&format: &vk::Format| {
            // SAFETY: the physical device is the instance's.
            let can = unsafe {
                self.instance.get_physical_device_format_properties(self.physical_device, format)
            };
            can.optimal_tiling_features.contains(Can::DEPTH_STENCIL_ATTACHMENT | Can::SAMPLED_IMAGE)
        };
        let formats = [vk::Format::D32_SFLOAT_S8_UINT, vk::Format::D24_UNORM_S8_UINT];
        let format = formats.into_iter().find(usable).context("no depth-stencil format")?;
        let (usage, aspects) = (Usage::DEPTH_STENCIL_ATTACHMENT, Aspect::DEPTH | Aspect::STENCIL);
        self.image(format, extent, usage, aspects, vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL)
    }

    fn image(
        &self,
        format: vk::Format,
        extent: vk::Extent2D,
        usage: Usage,
        aspects: Aspect,
        layout: vk::ImageLayout,
    ) -> Result<Image> {
        let device = &self.device;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED);
        // SAFETY: the image is new, and is bound to memory that meets its requirements.
        unsafe {
            let raw = self.own(device.create_image(&info, None), ash::Device::destroy_image)?;
            let needs = device.get_image_memory_requirements(raw);
            let (memory, offset, _) = self.allocate(needs, MemoryLocation::GpuOnly)?;
            device.bind_image_memory(raw, memory, offset)?;
            let view = |aspects| {
                let info = vk::ImageViewCreateInfo::default()
                    .image(raw)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(format)
                    .subresource_range(whole(aspects));
                self.own(device.create_image_view(&info, None), ash::Device::destroy_image_view)
            };
            let (attached, sampled) = (view(aspects)?, view(aspects & !Aspect::STENCIL)?);
            Ok(Image { raw, attached, sampled, format, extent, layout })
        }
    }

    fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Result<(vk::DeviceMemory, u64, Option<NonNull<u8>>)> {
        let allocation = self.allocator.lock().unwrap().allocate(&AllocationCreateDesc {
            name: "example",
            requirements,
            location,
            linear: location != MemoryLocation::GpuOnly,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        // SAFETY: the memory is only bound to.
        let memory = unsafe { allocation.memory() };
        let place = (memory, allocation.offset(), allocation.mapped_ptr().map(NonNull::cast));
        self.defer(|vulkan| vulkan.allocator.lock().unwrap().free(allocation).unwrap());
        Ok(place)
    }
}

pub(super) fn whole(aspect_mask: Aspect) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange { aspect_mask, level_count: 1, layer_count: 1, ..Default::default() }
}
