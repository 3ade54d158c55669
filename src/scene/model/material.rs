//! The materials of a model.

use std::sync::Arc;

use ash::vk;
use glam::Vec4;
use image::RgbaImage;

use crate::gpu::{Encoding, Filters};

/// The base color of a [`ModelPart`](super::ModelPart): the product of `color`, `image` and the
/// vertex colors.
#[derive(Debug, Clone, PartialEq)]
pub struct BaseColor {
    /// Linear RGBA.
    pub color: Vec4,
    /// sRGB with straight alpha. Parts that use the same image share it.
    pub image: Option<Arc<RgbaImage>>,
    /// How the image goes on past its edges, along U and V.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// How the image is filtered.
    pub filters: Filters,
    /// Where alpha is less than this, the surface is cut out. `None` keeps all of it.
    pub alpha_cutoff: Option<f32>,
}

/// An image of a model, and how it is sampled.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ModelImage {
    /// The texels. Maps that use the same image share them.
    pub image: Arc<RgbaImage>,
    /// How red, green and blue are encoded.
    pub encoding: Encoding,
    /// How it goes on past its edges, along U and V.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// How it is filtered.
    pub filters: Filters,
}

impl Default for BaseColor {
    fn default() -> Self {
        let wrap = [vk::SamplerAddressMode::REPEAT; 2];
        Self {
            color: Vec4::ONE,
            image: None,
            wrap,
            filters: Filters::default(),
            alpha_cutoff: None,
        }
    }
}

impl BaseColor {
    /// Its image, with how that is sampled.
    pub fn texture(&self) -> Option<ModelImage> {
        let Self { wrap, filters, .. } = *self;
        Some(ModelImage { image: self.image.clone()?, encoding: Encoding::Srgb, wrap, filters })
    }
}
