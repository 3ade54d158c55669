//! Pictures from the built-in material, with a shadow map of the test's own.

use ash::vk;
use ashfx::gpu::{
    Attachment, DepthOrder, Framebuffer, Gpu, Image, ImageDesc, Owned, RenderPass, RenderPassDesc,
    Target,
};
use ashfx::host::{Host, Screen, ScreenDesc};
use ashfx::light::{Cascades, Lights, Shadows};
use ashfx::mask::Mode;
use ashfx::panel::Panel;
use ashfx::surface::{Object, Surfaces};
use ashfx::{Result, View};
use glam::{Mat4, Vec3, Vec4};

/// The side of a picture, in pixels.
pub const SIDE: u32 = 256;
const MAP: vk::Extent2D = vk::Extent2D { width: 512, height: 512 };

/// A camera: `view_from_world` and `clip_from_view`.
pub type Camera = (Mat4, Mat4);

#[derive(Default)]
pub struct Shot<'a> {
    pub camera: Camera,
    pub lights: Lights,
    pub panels: &'a [Panel],
    pub objects: &'a [Object<'a>],
    /// The views of the shadow map, if there is one, and what is drawn into them.
    pub cascades: &'a [Camera],
    pub casters: &'a [Object<'a>],
}

pub struct Rig {
    screen: Screen,
    surfaces: Surfaces,
    casting: Surfaces,
    pass: RenderPass,
    format: vk::Format,
    order: DepthOrder,
}

impl Rig {
    /// `order` is that of the shadow map's depth.
    pub fn new(gpu: &Gpu, order: DepthOrder) -> Result<Self> {
        let screen = Screen::new(
            gpu,
            &ScreenDesc { size: [SIDE; 2], samples: 1, depth: DepthOrder::Normal },
        )?;
        let format = gpu.depth_stencil_format(vk::FormatFeatureFlags::SAMPLED_IMAGE)?;
        let depth = Some(Attachment {
            format,
            load: vk::AttachmentLoadOp::CLEAR,
            store: vk::AttachmentStoreOp::STORE,
            layout: vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
        });
        let desc = RenderPassDesc {
            colors: &[],
            depth,
            resolves: &[],
            samples: vk::SampleCountFlags::TYPE_1,
        };
        // SAFETY: the format can be an attachment, and each target is that of its pass.
        unsafe {
            let pass = RenderPass::new(gpu, "shadows", &desc)?;
            let target = Target { pass: pass.pass(), depth: order, ..screen.target().clone() };
            let casting = Surfaces::new(gpu, &target, Mode::Shadow)?;
            let surfaces = Surfaces::new(gpu, screen.target(), Mode::PanelsFirst)?;
            Ok(Self { screen, surfaces, casting, pass, format, order })
        }
    }

    /// The picture of objects that do not overlap, which has to be the sum of one picture for each.
    pub fn together_as_apart(
        &self,
        host: &mut Host,
        camera: Camera,
        objects: &[Object<'_>],
    ) -> Result<Vec<Vec3>> {
        let mut draw = |objects| self.shoot(host, &Shot { camera, objects, ..Shot::default() });
        let together = draw(objects)?;
        let mut apart = vec![Vec3::ZERO; together.len()];
        for object in objects.chunks(1) {
            apart.iter_mut().zip(draw(object)?).for_each(|(sum, color)| *sum += color);
        }
        assert!(together == apart);
        Ok(together)
    }

    /// The picture's linear colors, row by row.
    pub fn shoot(&self, host: &mut Host, shot: &Shot<'_>) -> Result<Vec<Vec3>> {
        let gpu = host.gpu().clone();
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let layers = shot.cascades.len().max(1) as u32;
        let map = Image::new(
            &gpu,
            "shadows",
            &ImageDesc { layers, ..ImageDesc::new(MAP, self.format, usage) },
        )?;
        let view_of = |kind, range| -> Result<Owned<vk::ImageView>> {
            // SAFETY: every range is within the map, and a dropped view lasts until its frame ends.
            unsafe { map.view_of(&gpu, "shadows", kind, range) }
        };
        let depths = view_of(
            vk::ImageViewType::TYPE_2D_ARRAY,
            map.whole().aspect_mask(vk::ImageAspectFlags::DEPTH),
        )?;
        let views: Vec<_> =
            shot.cascades.iter().map(|&(place, lens)| View::new(place, lens, MAP)).collect();
        let mut lights = shot.lights;
        if !views.is_empty() {
            let cascades =
                Cascades::new(&views.iter().map(View::clip_from_world).collect::<Vec<_>>())?;
            lights.shadows =
                Some(Shadows { depth: self.order, ..Shadows::new(depths.raw(), cascades) });
        }

        // SAFETY: all was made from this host, and each draw is inside its target's pass.
        let bytes = unsafe {
            host.submit(|frame, cmd| {
                frame.prepare(cmd, &mut [])?;
                for (layer, view) in (0..).zip(&views) {
                    let layer = view_of(
                        vk::ImageViewType::TYPE_2D,
                        map.whole().base_array_layer(layer).layer_count(1),
                    )?;
                    let framebuffer =
                        Framebuffer::new(&gpu, "shadows", &self.pass, &[layer.raw()], MAP)?;
                    let depth_stencil =
                        vk::ClearDepthStencilValue { depth: self.order.far(), stencil: 0 };
                    let _pass =
                        framebuffer.begin(cmd, MAP.into(), &[vk::ClearValue { depth_stencil }]);
                    self.casting.draw(frame, cmd, view, &lights, shot.panels, shot.casters)?;
                }
                let view = View::new(shot.camera.0, shot.camera.1, self.screen.extent());
                let _pass = self.screen.begin(cmd, Vec4::W);
                self.surfaces.draw(frame, cmd, &view, &lights, shot.panels, shot.objects)
            })?;
            self.screen.read(host)?
        };
        let linear = |byte: u8| match f32::from(byte) / 255.0 {
            dark @ ..0.04045 => dark / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        };
        Ok(bytes
            .chunks(4)
            .map(|pixel| Vec3::from_array([0, 1, 2].map(|i| linear(pixel[i]))))
            .collect())
    }
}
