//! Color textures with mipmaps.

use std::sync::Arc;

use ash::vk;

use super::format::check_sampled_layout;
use super::{Encoding, Filters, Gpu, Image, ImageDesc, Ticket};
use crate::Result;
use crate::error::ensure;

/// How to make a [`Texture`].
#[derive(Debug, Clone, Copy)]
pub struct TextureDesc<'a> {
    /// Width and height in texels.
    pub size: [u32; 2],
    /// Four bytes a texel, row by row from the top. Alpha is straight and linear.
    pub rgba: &'a [u8],
    /// How red, green and blue are encoded.
    pub encoding: Encoding,
    /// What lies outside 0 to 1, in u and in v.
    pub address: [vk::SamplerAddressMode; 2],
}

impl<'a> TextureDesc<'a> {
    /// An sRGB texture that repeats.
    pub fn new(size: [u32; 2], rgba: &'a [u8]) -> Self {
        Self { size, rgba, encoding: Encoding::Srgb, address: [vk::SamplerAddressMode::REPEAT; 2] }
    }
}

/// An image with a sampler. Clones are the same texture.
#[derive(Debug, Clone)]
pub struct Texture(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    image: Image,
    sampler: vk::Sampler,
    layout: vk::ImageLayout,
    ticket: Ticket,
}

impl Texture {
    /// Makes an RGBA8 texture with mipmaps and a linear sampler, and queues its upload. It is usable
    /// from the next prepared frame on.
    pub fn new(gpu: &Gpu, desc: &TextureDesc<'_>) -> Result<Self> {
        let [width, height] = desc.size;
        let texels = u64::from(width) * u64::from(height);
        ensure!(
            texels > 0 && texels.checked_mul(4) == Some(desc.rgba.len() as u64),
            "a texture of {width} by {height} cannot be made from {} bytes",
            desc.rgba.len()
        );
        let format = match desc.encoding {
            Encoding::Linear => vk::Format::R8G8B8A8_UNORM,
            Encoding::Srgb => vk::Format::R8G8B8A8_SRGB,
        };
        let image = ImageDesc {
            levels: width.max(height).ilog2() + 1,
            ..ImageDesc::new(vk::Extent2D { width, height }, format, vk::ImageUsageFlags::SAMPLED)
        };
        let sampler = gpu.sampler(vk::Filter::LINEAR, desc.address)?;
        // SAFETY: the size was checked, and every device can blit both formats linearly.
        let image = unsafe { Image::with_data(gpu, "texture", &image, desc.rgba) }?;
        let layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
        Ok(Self(Arc::new(Parts { image, sampler, layout, ticket: gpu.ticket() })))
    }

    /// A texture of an image that the host fills: one of its own, through [`Image::from_raw`], or a
    /// render target. Nothing is copied. The sampler is the host's, or from [`Gpu::sampler`].
    ///
    /// # Errors
    /// If the image cannot be sampled as a plain 2D one, or not in `layout`.
    ///
    /// # Safety
    /// Whenever a draw uses the texture, the image is in `layout`, and fragment shaders can see what
    /// was written to it. `sampler` suits its format, and lasts until those frames have finished.
    pub unsafe fn from_image(
        gpu: &Gpu,
        image: &Image,
        sampler: vk::Sampler,
        layout: vk::ImageLayout,
    ) -> Result<Self> {
        let ImageDesc { usage, layers, samples, .. } = *image.desc();
        ensure!(
            usage.contains(vk::ImageUsageFlags::SAMPLED)
                && (layers, samples) == (1, vk::SampleCountFlags::TYPE_1),
            "a texture's image needs the SAMPLED usage, one layer and one sample"
        );
        check_sampled_layout("a texture's layout", layout)?;
        gpu.forget_image_sets();
        let (image, ticket) = (image.clone(), Ticket::default());
        Ok(Self(Arc::new(Parts { image, sampler, layout, ticket })))
    }

    /// The same image with another sampler.
    pub fn with_sampler(
        &self,
        gpu: &Gpu,
        filters: Filters,
        address: [vk::SamplerAddressMode; 2],
    ) -> Result<Self> {
        let sampler = gpu.sampler(filters, address)?;
        Ok(Self(Arc::new(Parts { image: self.0.image.clone(), sampler, ..*self.0 })))
    }

    /// The image.
    pub fn image(&self) -> &Image {
        &self.0.image
    }

    /// The contents of a combined image sampler for this texture.
    pub fn descriptor(&self) -> vk::DescriptorImageInfo {
        vk::DescriptorImageInfo {
            sampler: self.0.sampler,
            image_view: self.0.image.view(),
            image_layout: self.0.layout,
        }
    }

    /// The texture's place in the queue of uploads.
    pub fn ticket(&self) -> Ticket {
        self.0.ticket
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
