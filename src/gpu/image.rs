//! Two-dimensional images and their views.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as U};
use gpu_allocator::vulkan::AllocationScheme;

use super::format::aspects;
use super::owned::Owner;
use super::{Access, Gpu, MemoryLocation, Owned};
use crate::error::ensure;
use crate::{Error, Result};

/// How to make an [`Image`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageDesc {
    /// Width and height in texels.
    pub extent: vk::Extent2D,
    /// The format.
    pub format: vk::Format,
    /// What the image is used for.
    pub usage: vk::ImageUsageFlags,
    /// The number of mip levels.
    pub levels: u32,
    /// The number of array layers.
    pub layers: u32,
    /// The sample count.
    pub samples: vk::SampleCountFlags,
}

impl ImageDesc {
    /// An image with one level, one layer and one sample.
    pub fn new(extent: vk::Extent2D, format: vk::Format, usage: vk::ImageUsageFlags) -> Self {
        Self { extent, format, usage, levels: 1, layers: 1, samples: vk::SampleCountFlags::TYPE_1 }
    }

    fn check(&self, gpu: &Gpu, name: &str) -> Result<()> {
        let Self { extent: vk::Extent2D { width, height }, format, usage, samples, .. } = *self;
        ensure!(
            width.min(height).min(self.levels).min(self.layers) > 0,
            "the image {name} is empty"
        );
        let viewed = U::SAMPLED
            | U::STORAGE
            | U::COLOR_ATTACHMENT
            | U::DEPTH_STENCIL_ATTACHMENT
            | U::INPUT_ATTACHMENT;
        ensure!(usage.intersects(viewed), "the image {name} has no usage that allows a view");
        let count = samples.as_raw();
        ensure!(count.is_power_of_two(), "the sample count of the image {name} is not one count");
        ensure!(count == 1 || self.levels == 1, "the image {name} has both samples and levels");
        let limits = gpu.image_limits(format, usage).ok_or_else(|| {
            Error::Unsupported(format!("the device cannot use {format:?} as {usage:?}, for {name}"))
        })?;
        let largest = limits.max_extent;
        let levels = limits.max_mip_levels.min(width.max(height).ilog2() + 1);
        Error::check_limit("an image's width", width.into(), largest.width.into())?;
        Error::check_limit("an image's height", height.into(), largest.height.into())?;
        Error::check_limit("an image's level count", self.levels.into(), levels.into())?;
        Error::check_limit(
            "an image's layers",
            self.layers.into(),
            limits.max_array_layers.into(),
        )?;
        if !limits.sample_counts.contains(samples) {
            let offered = (0..7).map(|bit| limits.sample_counts.as_raw() & 1 << bit);
            return Err(Error::Unsupported(format!(
                "the device cannot give {name} {count} samples; it offers {:?}",
                offered.filter(|&count| count != 0).collect::<Vec<_>>()
            )));
        }
        Ok(())
    }
}

/// A device-local image with its memory, and one view of all of it. Clones are the same image.
#[derive(Debug, Clone)]
pub struct Image(Arc<Parts>);

struct Parts {
    view: vk::ImageView,
    image: vk::Image,
    desc: ImageDesc,
    owner: Arc<Owner>,
    /// Frees the two handles, unless they are the host's.
    owned: Option<(Owned<vk::ImageView>, Arc<Owned<vk::Image>>)>,
}

impl std::fmt::Debug for Parts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} {:?}", self.image, self.desc)
    }
}

impl Image {
    /// Makes an image in the `UNDEFINED` layout. The usage includes one that allows a view.
    pub fn new(gpu: &Gpu, name: &str, desc: &ImageDesc) -> Result<Self> {
        desc.check(gpu, name)?;
        let device = gpu.device();
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(desc.format)
            .extent(desc.extent.into())
            .mip_levels(desc.levels)
            .array_layers(desc.layers)
            .samples(desc.samples)
            .usage(desc.usage);
        // SAFETY: the image is new, and is bound once, to memory that meets its requirements.
        let image = unsafe {
            let mut image = Owned::new(gpu, name, device.create_image(&info, None))?;
            let raw = image.raw();
            let query = vk::ImageMemoryRequirementsInfo2::default().image(raw);
            let dedicated = AllocationScheme::DedicatedImage(raw);
            let memory = image.allocate(name, MemoryLocation::GpuOnly, dedicated, |needs| {
                device.get_image_memory_requirements2(&query, needs)
            })?;
            let bound = device.bind_image_memory(raw, memory.memory, memory.offset);
            bound.map_err(|result| Error::vulkan(name, result))?;
            image
        };
        let kind = [vk::ImageViewType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY];
        let kind = kind[usize::from(desc.layers > 1)];
        let view = view(gpu, name, image.raw(), desc, kind, whole(desc))?;
        Ok(Self(Arc::new(Parts {
            view: view.raw(),
            image: image.raw(),
            desc: *desc,
            owner: gpu.owner().clone(),
            owned: Some((view, Arc::new(image))),
        })))
    }

    /// Refers to an image and a view that the host owns, and never frees them. Keep the result
    /// from frame to frame: each call invalidates ashfx's cached descriptor sets.
    ///
    /// # Safety
    /// Both were made from this device, and `desc` describes what the view shows. They last until
    /// every frame that uses the result has finished, and it is not used after that.
    pub unsafe fn from_raw(
        gpu: &Gpu,
        image: vk::Image,
        view: vk::ImageView,
        desc: &ImageDesc,
    ) -> Self {
        gpu.forget_image_sets();
        let owner = gpu.owner().clone();
        Self(Arc::new(Parts { view, image, desc: *desc, owner, owned: None }))
    }

    /// The same image, as one that has only its first mip level.
    pub(crate) fn first_level(&self, gpu: &Gpu, name: &str) -> Result<Self> {
        let Parts { image, desc, owner, owned, .. } = &*self.0;
        let Some((_, shared)) = owned.as_ref().filter(|_| desc.levels > 1) else {
            return Ok(self.clone());
        };
        let desc = ImageDesc { levels: 1, layers: 1, ..*desc };
        let view = view(gpu, name, *image, &desc, vk::ImageViewType::TYPE_2D, whole(&desc))?;
        Ok(Self(Arc::new(Parts {
            view: view.raw(),
            image: *image,
            desc,
            owner: owner.clone(),
            owned: Some((view, shared.clone())),
        })))
    }

    /// The handle.
    pub fn raw(&self) -> vk::Image {
        self.0.image
    }

    /// The view of every aspect, level and layer.
    pub fn view(&self) -> vk::ImageView {
        self.0.view
    }

    /// What the image was made from.
    pub fn desc(&self) -> &ImageDesc {
        &self.0.desc
    }

    /// Every aspect, level and layer.
    pub fn whole(&self) -> vk::ImageSubresourceRange {
        whole(self.desc())
    }

    /// One mip level, for copies and blits.
    pub fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers {
            aspect_mask: aspects(self.desc().format),
            mip_level: level,
            base_array_layer: 0,
            layer_count: self.desc().layers,
        }
    }

    /// The size of one mip level.
    pub fn level_extent(&self, level: u32) -> vk::Extent2D {
        let vk::Extent2D { width, height } = self.desc().extent;
        let shrink = |side: u32| side.unbounded_shr(level).max(1);
        vk::Extent2D { width: shrink(width), height: shrink(height) }
    }

    /// Makes a further view, of a part of the image.
    ///
    /// # Safety
    /// `range` lies within the image and suits `kind`, and the view is not used after the image.
    pub unsafe fn view_of(
        &self,
        gpu: &Gpu,
        name: &str,
        kind: vk::ImageViewType,
        range: vk::ImageSubresourceRange,
    ) -> Result<Owned<vk::ImageView>> {
        view(gpu, name, self.0.image, self.desc(), kind, range)
    }

    /// Sets all of a color image to zero, after its use `before` and ready for its use `after`.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass, and the image has the `TRANSFER_DST` usage.
    pub unsafe fn clear(&self, cmd: vk::CommandBuffer, before: Access, after: Access) {
        let (write, zero) = (Access::TRANSFER_WRITE, vk::ClearColorValue::default());
        let whole = [self.whole()];
        // SAFETY: the caller's promise.
        unsafe {
            self.barrier(cmd, before.in_layout(vk::ImageLayout::UNDEFINED), write);
            self.device().cmd_clear_color_image(cmd, self.raw(), write.layout, &zero, &whole);
            self.barrier(cmd, write, after);
        }
    }

    pub(super) fn device(&self) -> &ash::Device {
        &self.0.owner.device
    }
}

fn view(
    gpu: &Gpu,
    name: &str,
    image: vk::Image,
    desc: &ImageDesc,
    kind: vk::ImageViewType,
    range: vk::ImageSubresourceRange,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(kind)
        .format(desc.format)
        .subresource_range(range);
    // SAFETY: the image is bound, and every caller gives a range within it.
    unsafe { Owned::new(gpu, name, gpu.device().create_image_view(&info, None)) }
}

fn whole(desc: &ImageDesc) -> vk::ImageSubresourceRange {
    let range = vk::ImageSubresourceRange::default().aspect_mask(aspects(desc.format));
    range.level_count(desc.levels).layer_count(desc.layers)
}
