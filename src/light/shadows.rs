//! The description of a shadow map that the host owns.

use ash::vk;
use glam::{DMat4, DVec3, Mat4, Vec3, Vec4};

use crate::error::{check_non_negative, ensure};
use crate::gpu::{DepthOrder, Gpu, Owned};
use crate::{Error, Result};

/// The most cascades that a shadow map can have.
pub const MAX_CASCADES: usize = 4;

/// A shadow map of the main light, which the host owns and has drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shadows {
    /// A `TYPE_2D_ARRAY` view of the depth aspect, with a layer for each cascade.
    pub view: vk::ImageView,
    /// The layout that the image is in while it is sampled.
    pub layout: vk::ImageLayout,
    /// What each layer shows.
    pub cascades: Cascades,
    /// Which end of the depth range is nearest the light.
    pub depth: DepthOrder,
    /// The distance between the filter's nine taps, in texels. Past 2, the blur shows steps.
    pub softness: f32,
    /// How far a point is lifted off its surface before the test, in texels. Casters need no
    /// depth bias of their own.
    pub bias: f32,
}

impl Shadows {
    /// Soft shadows from a map in `DEPTH_STENCIL_READ_ONLY_OPTIMAL`, with depth 0 nearest the light.
    pub fn new(view: vk::ImageView, cascades: Cascades) -> Self {
        Self {
            view,
            layout: vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
            cascades,
            depth: DepthOrder::Normal,
            softness: 1.25,
            bias: 1.0,
        }
    }

    /// The combined image sampler that `ashfx_shadow` reads. Its sampler lasts until
    /// [`Gpu::destroy`].
    pub fn descriptor(&self, gpu: &Gpu) -> Result<vk::DescriptorImageInfo> {
        struct Samplers([Owned<vk::Sampler>; 2]);
        let make = |depth: DepthOrder| {
            let info = vk::SamplerCreateInfo::default()
                .mag_filter(vk::Filter::LINEAR)
                .min_filter(vk::Filter::LINEAR)
                .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
                .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
                .compare_enable(true)
                .compare_op(depth.nearer_or_equal());
            // SAFETY: the description needs no feature, and the sampler has just been made.
            unsafe { Owned::new(gpu, "shadow sampler", gpu.device().create_sampler(&info, None)) }
        };
        let samplers =
            gpu.shared(|| Ok(Samplers([make(DepthOrder::Normal)?, make(DepthOrder::Reversed)?])))?;
        let sampler = samplers.0[usize::from(self.depth == DepthOrder::Reversed)].raw();
        Ok(vk::DescriptorImageInfo { sampler, image_view: self.view, image_layout: self.layout })
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(self.view != vk::ImageView::null(), "the shadow map's view is null");
        check_non_negative("the shadows' softness", self.softness)?;
        check_non_negative("the shadows' bias", self.bias)
    }
}

/// The orthographic views that the layers of a shadow map were drawn with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cascades {
    clip_from_world: [Mat4; MAX_CASCADES],
    count: usize,
}

impl Cascades {
    /// Takes one matrix for each layer, finest first, as drawn through a viewport of positive
    /// height. A point is shaded by the first cascade that holds it.
    ///
    /// # Errors
    /// If there are none or more than [`MAX_CASCADES`], or one is not a finite orthographic view.
    pub fn new(clip_from_world: &[Mat4]) -> Result<Self> {
        let count = clip_from_world.len();
        ensure!(count > 0, "a shadow map has no cascades");
        Error::check_limit("the number of shadow cascades", count as u64, MAX_CASCADES as u64)?;
        for (i, matrix) in clip_from_world.iter().enumerate() {
            ensure!(matrix.is_finite(), "shadow cascade {i} is not finite");
            ensure!(matrix.row(3) == Vec4::W, "shadow cascade {i} is not orthographic");
            ensure!(matrix.as_dmat4().determinant() != 0.0, "shadow cascade {i} has no volume");
        }
        let clip_from_world = std::array::from_fn(|i| clip_from_world[i.min(count - 1)]);
        Ok(Self { clip_from_world, count })
    }

    /// The matrix of each layer.
    pub fn clip_from_world(&self) -> &[Mat4] {
        &self.clip_from_world[..self.count]
    }

    /// For each cascade, the rows that take a position relative to `origin` to u, v and depth.
    pub(super) fn map_rows(&self, origin: Vec3) -> [[Vec4; 3]; MAX_CASCADES] {
        let map_from_clip = DMat4::from_translation(DVec3::new(0.5, 0.5, 0.0))
            * DMat4::from_scale(DVec3::new(0.5, 0.5, 1.0));
        let world_from_relative = DMat4::from_translation(origin.as_dvec3());
        self.clip_from_world.map(|clip_from_world| {
            let matrix = map_from_clip * clip_from_world.as_dmat4() * world_from_relative;
            [0, 1, 2].map(|row| matrix.row(row).as_vec4())
        })
    }
}
