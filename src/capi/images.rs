//! Textures on the device, and bitmaps on the CPU.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk::{self, Handle};

use super::arguments::{array, create, destroy, growing, init, read, size, vulkan_handle};
use super::device::{AshfxGpu, gpu_of};
use super::status::AshfxStatus;
use crate::Error;
use crate::canvas::Bitmap;
use crate::error::ensure;
use crate::gpu::{Encoding, Image, ImageDesc, Texture, TextureDesc, check_format};

/// An image with a sampler, for the built-in material.
pub struct AshfxTexture(Texture);

/// An image with one channel, on the CPU: the shape of a splat or a brush, a noise, or an opacity.
pub struct AshfxBitmap(Bitmap);

pub(super) unsafe fn texture(texture: *const AshfxTexture) -> Option<Texture> {
    texture.as_ref().map(|texture| texture.0.clone())
}

pub(super) unsafe fn bitmap(bitmap: *const AshfxBitmap) -> Option<Bitmap> {
    bitmap.as_ref().map(|bitmap| bitmap.0.clone())
}

/// How to make a texture.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxTextureDesc {
    /// Set by `ashfx_texture_desc_init`.
    pub struct_size: u32,
    /// Its size in texels.
    pub extent: vk::Extent2D,
    /// Four bytes a texel, row by row from the top. Alpha is straight.
    pub rgba: *const u8,
    /// Whether red, green and blue are encoded as sRGB, as by default.
    pub is_srgb: vk::Bool32,
    /// What lies outside 0 to 1, in u and in v. It repeats by default.
    pub address: [vk::SamplerAddressMode; 2],
}

/// A 2D image of your own, in any format that can be sampled.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxImageDesc {
    /// Set by `ashfx_image_desc_init`.
    pub struct_size: u32,
    /// The image.
    pub image: vk::Image,
    /// A view of one layer of it.
    pub view: vk::ImageView,
    /// The view's format.
    pub format: vk::Format,
    /// Its size in texels.
    pub extent: vk::Extent2D,
    /// How many mip levels the view has; 1 by default.
    pub levels: u32,
    /// Its layout whenever a draw uses it; `SHADER_READ_ONLY_OPTIMAL` by default.
    pub layout: vk::ImageLayout,
    /// A sampler of yours, or null for a trilinear one that repeats.
    pub sampler: vk::Sampler,
}

growing!(AshfxTextureDesc, AshfxImageDesc);

impl Default for AshfxImageDesc {
    fn default() -> Self {
        let (image, view, format, extent, sampler) = Default::default();
        let (struct_size, layout) = (size::<Self>(), vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        Self { struct_size, image, view, format, extent, levels: 1, layout, sampler }
    }
}

impl Default for AshfxTextureDesc {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            extent: vk::Extent2D::default(),
            rgba: ptr::null(),
            is_srgb: vk::TRUE,
            address: [vk::SamplerAddressMode::REPEAT; 2],
        }
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_texture_desc_init(
    desc: *mut AshfxTextureDesc,
    size: usize,
) -> AshfxStatus {
    init(desc, size, Default::default())
}

/// Makes an RGBA8 texture with mipmaps, which can be drawn from the next prepared frame on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_texture_create(
    gpu: Option<&AshfxGpu>,
    desc: *const AshfxTextureDesc,
    texture: Option<&mut MaybeUninit<*mut AshfxTexture>>,
) -> AshfxStatus {
    create(texture, || {
        let (gpu, desc) = (gpu_of(gpu)?, read(desc)?);
        let vk::Extent2D { width, height } = desc.extent;
        let most = gpu.limits().max_image_dimension2_d;
        Error::check_limit("a texture's side", width.max(height).into(), most.into())?;
        for mode in desc.address.map(vk::SamplerAddressMode::as_raw) {
            ensure!((0..=4).contains(&mode), "{mode} is no VkSamplerAddressMode");
        }
        let texels = array(desc.rgba.cast::<[u8; 4]>(), width as usize * height as usize, "rgba")?;
        let desc = TextureDesc {
            encoding: if desc.is_srgb != 0 { Encoding::Srgb } else { Encoding::Linear },
            address: desc.address,
            ..TextureDesc::new([width, height], texels.as_flattened())
        };
        Texture::new(gpu, &desc).map(AshfxTexture)
    })
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_image_desc_init(
    desc: *mut AshfxImageDesc,
    size: usize,
) -> AshfxStatus {
    init(desc, size, Default::default())
}

/// Makes a texture that refers to your image, and never frees it. The image, view and sampler last
/// until every frame that draws the texture has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_texture_create_from_image(
    gpu: Option<&AshfxGpu>,
    desc: *const AshfxImageDesc,
    texture: Option<&mut MaybeUninit<*mut AshfxTexture>>,
) -> AshfxStatus {
    create(texture, || {
        let (gpu, desc) = (gpu_of(gpu)?, read(desc)?);
        let (image, view) =
            (vulkan_handle(desc.image, "image")?, vulkan_handle(desc.view, "view")?);
        check_format("the image's format", desc.format)?;
        let is_empty = [desc.extent.width, desc.extent.height, desc.levels].contains(&0);
        ensure!(!is_empty, "the image's extent or its number of levels is 0");
        let shown = ImageDesc::new(desc.extent, desc.format, vk::ImageUsageFlags::SAMPLED);
        let image = Image::from_raw(gpu, image, view, &ImageDesc { levels: desc.levels, ..shown });
        let sampler = match desc.sampler.is_null() {
            true => gpu.sampler(vk::Filter::LINEAR, [vk::SamplerAddressMode::REPEAT; 2])?,
            false => desc.sampler,
        };
        Texture::from_image(gpu, &image, sampler, desc.layout).map(AshfxTexture)
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_texture_destroy(texture: Option<Box<AshfxTexture>>) -> AshfxStatus {
    destroy(texture)
}

/// Copies `width * height` bytes, row by row from the top. A side is at most 4096.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_bitmap_create(
    width: u32,
    height: u32,
    values: *const u8,
    bitmap: Option<&mut MaybeUninit<*mut AshfxBitmap>>,
) -> AshfxStatus {
    create(bitmap, || {
        Error::check_limit("a bitmap's side", width.max(height).into(), Bitmap::MAX_SIDE.into())?;
        let values = array(values, (width * height) as usize, "values")?;
        Bitmap::new([width, height], values).map(AshfxBitmap)
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_bitmap_destroy(bitmap: Option<Box<AshfxBitmap>>) -> AshfxStatus {
    destroy(bitmap)
}
