//! The main light's shadow map: cascades fitted to each view, and drawn by the built-in material.

mod fit;

use ash::vk;
use ashfx::gpu::{
    Access, Attachment, DepthOrder, Encoding, Frame, Framebuffer, Gpu, Image, ImageDesc, NextUse,
    Owned, RenderPass, RenderPassDesc, Target,
};
use ashfx::light::{Cascades, Lights, Shadows};
use ashfx::mask::Mode;
use ashfx::mesh::Bounds;
use ashfx::scene::Stage;
use ashfx::surface::{Object, Surfaces};
use ashfx::{Result, View};
use glam::{Mat4, Vec3};

use fit::{CASCADES, SIDE};

const NAME: &str = "shadow map";
const EXTENT: vk::Extent2D = vk::Extent2D { width: SIDE, height: SIDE };
const SAMPLED: Access = Access::SAMPLED.in_layout(vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL);

/// A depth-stencil array: caps need the stencil.
pub struct ShadowMap {
    surfaces: Surfaces,
    layers: Vec<(Framebuffer, Owned<vk::ImageView>)>,
    depth_view: Owned<vk::ImageView>,
    image: Image,
    has_layout: bool,
}

impl ShadowMap {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let format = gpu.depth_stencil_format(vk::FormatFeatureFlags::SAMPLED_IMAGE)?;
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let desc = ImageDesc { layers: CASCADES as u32, ..ImageDesc::new(EXTENT, format, usage) };
        let image = Image::new(gpu, NAME, &desc)?;
        let (load, store) = (vk::AttachmentLoadOp::CLEAR, vk::AttachmentStoreOp::STORE);
        let depth = Some(Attachment { format, load, store, layout: SAMPLED.layout });
        let samples = vk::SampleCountFlags::TYPE_1;
        // SAFETY: the pass and views are made for the image, and are kept with it.
        unsafe {
            let desc = RenderPassDesc { colors: &[], depth, resolves: &[], samples };
            let pass = RenderPass::for_use(gpu, NAME, &desc, NextUse::FRAGMENT_SHADERS)?;
            let layer = |layer| {
                let range = image.whole().base_array_layer(layer).layer_count(1);
                let view = image.view_of(gpu, NAME, vk::ImageViewType::TYPE_2D, range)?;
                Ok((Framebuffer::new(gpu, NAME, &pass, &[view.raw()], EXTENT)?, view))
            };
            let target = Target {
                pass: pass.pass(),
                samples,
                depth: DepthOrder::Normal,
                encoding: Encoding::Linear,
                stencil_bits: 0xff,
            };
            let depths = image.whole().aspect_mask(vk::ImageAspectFlags::DEPTH);
            Ok(Self {
                surfaces: Surfaces::new(gpu, &target, Mode::Shadow)?,
                layers: (0..CASCADES as u32).map(layer).collect::<Result<_>>()?,
                depth_view: image.view_of(gpu, NAME, vk::ImageViewType::TYPE_2D_ARRAY, depths)?,
                image,
                has_layout: false,
            })
        }
    }

    /// Makes every pipeline that the stage's casters can need. Returns lights to warm its
    /// receivers with.
    pub fn warm(&self, stage: &Stage) -> Result<Lights> {
        self.surfaces.warm(
            &stage.lights(),
            stage.panels(),
            &stage.casters().collect::<Vec<_>>(),
        )?;
        Ok(self.lights(stage, Cascades::new(&[Mat4::IDENTITY])?))
    }

    /// Draws the shadows of `casters` that `view` can see. Returns the stage's lights with them.
    ///
    /// # Safety
    /// `cmd` belongs to the prepared `frame`, is recording outside any pass, and is submitted. Every
    /// value was made from the same device.
    pub unsafe fn draw(
        &mut self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        stage: &Stage,
        casters: &[Object<'_>],
        view: &View,
    ) -> Result<Lights> {
        let boxes =
            casters.iter().map(|object| object.bounds().transformed(object.world_from_object));
        let mut casting = boxes.fold(Bounds::EMPTY, Bounds::union);
        for panel in stage.panels() {
            casting = casting.union(Bounds::of(panel.world_corners()?));
        }
        let lights = stage.lights();
        let Some(cascades) = fit::cascades(view, lights.direction, casting, stage.bounds())? else {
            return Ok(lights);
        };
        let depth_stencil = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
        // SAFETY: the caller's promise.
        unsafe {
            if !std::mem::replace(&mut self.has_layout, true) {
                // A layer that no cascade uses is still part of the sampled view.
                self.image.barrier(cmd, Access::NONE, SAMPLED);
            }
            for (&clip_from_world, (layer, _)) in
                cascades.clip_from_world().iter().zip(&self.layers)
            {
                // This split is exact, so casters and receivers round alike far from the origin.
                let flip = Mat4::from_scale(Vec3::new(1.0, -1.0, -1.0));
                let view = View::new(flip * clip_from_world, flip, EXTENT);
                let _pass = layer.begin(cmd, EXTENT.into(), &[vk::ClearValue { depth_stencil }]);
                self.surfaces.draw(frame, cmd, &view, &lights, stage.panels(), casters)?;
            }
        }
        Ok(self.lights(stage, cascades))
    }

    fn lights(&self, stage: &Stage, cascades: Cascades) -> Lights {
        let softness = stage.scene().light.softness;
        let shadows = Shadows { softness, ..Shadows::new(self.depth_view.raw(), cascades) };
        Lights { shadows: Some(shadows), ..stage.lights() }
    }
}
