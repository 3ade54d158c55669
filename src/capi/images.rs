//! Textures on the device, and bitmaps on the CPU.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;

use super::arguments::{array, create, destroy, growing, init, read, size};
use super::device::{AshfxGpu, gpu_of};
use super::status::AshfxStatus;
use crate::Error;
use crate::canvas::Bitmap;
use crate::error::ensure;
use crate::gpu::{Encoding, Texture, TextureDesc};

/// An RGBA8 image with mipmaps, for the built-in material.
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

growing!(AshfxTextureDesc);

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

/// Makes a texture, which can be drawn from the next prepared frame on.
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
