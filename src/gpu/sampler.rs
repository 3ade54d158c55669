//! Samplers, each made once.

use std::sync::Mutex;

use ash::vk::{self, Filter, SamplerAddressMode, SamplerMipmapMode};

use super::{Gpu, Owned, lock};
use crate::{Error, Result};

const CORE_ADDRESS_MODES: [SamplerAddressMode; 4] = {
    use SamplerAddressMode as M;
    [M::REPEAT, M::MIRRORED_REPEAT, M::CLAMP_TO_EDGE, M::CLAMP_TO_BORDER]
};
/// Vulkan has no mode without mipmaps. Its specification gives this `max_lod` for the same effect.
const FIRST_LEVEL_ONLY: f32 = 0.25;

/// How a sampler filters. The default is trilinear.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Filters {
    /// Where a texel is larger than a pixel.
    pub magnify: Filter,
    /// Where it is smaller.
    pub minify: Filter,
    /// Between mip levels. `None` reads only the first.
    pub mipmaps: Option<SamplerMipmapMode>,
}

impl Default for Filters {
    fn default() -> Self {
        Filter::LINEAR.into()
    }
}

/// The same filter for texels and for mip levels.
impl From<Filter> for Filters {
    fn from(filter: Filter) -> Self {
        let mipmaps = match filter {
            Filter::NEAREST => SamplerMipmapMode::NEAREST,
            _ => SamplerMipmapMode::LINEAR,
        };
        Self { magnify: filter, minify: filter, mipmaps: Some(mipmaps) }
    }
}

impl Gpu {
    /// A sampler with these [`Filters`], or with one [`vk::Filter`] for all. Equal requests share one
    /// sampler, which lasts until [`Gpu::destroy`].
    pub fn sampler(
        &self,
        filters: impl Into<Filters>,
        address: [SamplerAddressMode; 2],
    ) -> Result<vk::Sampler> {
        let filters @ Filters { magnify, minify, mipmaps } = filters.into();
        let is_core = |filter: &Filter| [Filter::NEAREST, Filter::LINEAR].contains(filter);
        if let Some(filter) = [magnify, minify].iter().find(|filter| !is_core(filter)) {
            return Err(Error::Unsupported(format!("the filter {filter:?} needs an extension")));
        }
        if let Some(mode) = address.iter().find(|mode| !CORE_ADDRESS_MODES.contains(mode)) {
            return Err(Error::Unsupported(format!(
                "the address mode {mode:?} needs an extension"
            )));
        }
        type Key = (Filters, [SamplerAddressMode; 2]);
        let samplers = self.shared(|| Ok(Mutex::<Vec<(Key, Owned<_>)>>::default()))?;
        let mut samplers = lock(&samplers);
        if let Some((_, sampler)) = samplers.iter().find(|(key, _)| *key == (filters, address)) {
            return Ok(sampler.raw());
        }
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(magnify)
            .min_filter(minify)
            .mipmap_mode(mipmaps.unwrap_or(SamplerMipmapMode::NEAREST))
            .address_mode_u(address[0])
            .address_mode_v(address[1])
            .max_lod(mipmaps.map_or(FIRST_LEVEL_ONLY, |_| vk::LOD_CLAMP_NONE));
        // SAFETY: the description needs no feature.
        let made =
            unsafe { Owned::new(self, "sampler", self.device().create_sampler(&info, None)) }?;
        let raw = made.raw();
        samplers.push(((filters, address), made));
        Ok(raw)
    }
}
