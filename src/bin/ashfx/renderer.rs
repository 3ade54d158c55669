//! Draws a stage into an offscreen picture. The window, `render` and `bench` all use it.

use ash::vk;
use ashfx::gpu::{DepthOrder, Frame, Gpu};
use ashfx::host::{Host, Screen, ScreenDesc};
use ashfx::mask::Mode;
use ashfx::scene::Stage;
use ashfx::scene::schema::Color;
use ashfx::surface::{Object, Shading, Surfaces};
use ashfx::{Result, View};
use glam::Vec4;
use image::{Rgba, RgbaImage};

use crate::driver;
use crate::shadows::ShadowMap;

pub struct Renderer {
    /// The picture. Resizing it keeps every pipeline.
    pub screen: Screen,
    /// Whether the background is left clear. The screen's colors are then premultiplied.
    pub is_transparent: bool,
    surfaces: Surfaces,
    /// Made for the first stage that needs it.
    shadows: Option<ShadowMap>,
    /// Memory for a frame's list of objects; empty between frames.
    objects: Vec<Object<'static>>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Result<Self> {
        let screen = Screen::new(gpu, &ScreenDesc { size, samples, depth: DepthOrder::Reversed })?;
        // SAFETY: the target is the screen's own.
        let surfaces = unsafe { Surfaces::new(gpu, screen.target(), Mode::PanelsFirst) }?;
        Ok(Self { screen, is_transparent: false, surfaces, shadows: None, objects: Vec::new() })
    }

    /// Makes every pipeline that the stage can need, so that no frame has to.
    pub fn warm(&mut self, gpu: &Gpu, stage: &Stage) -> Result<()> {
        let lights =
            self.shadows_for(gpu, stage)?.map_or(Ok(stage.lights()), |map| map.warm(stage))?;
        self.surfaces.warm(&lights, stage.panels(), &stage.objects().collect::<Vec<_>>())
    }

    /// The shadow map, if the stage asks for shadows and has a surface that can show one.
    fn shadows_for(&mut self, gpu: &Gpu, stage: &Stage) -> Result<Option<&mut ShadowMap>> {
        let is_needed = stage.scene().light.shadows
            && stage.objects().any(|object| object.material.shading != Shading::Unlit);
        if is_needed && self.shadows.is_none() {
            self.shadows = Some(ShadowMap::new(gpu)?);
        }
        Ok(self.shadows.as_mut().filter(|_| is_needed))
    }

    /// Prepares the frame and draws the stage, as `view` sees it, into [`Screen::picture`].
    ///
    /// # Safety
    /// `frame` and `cmd` come from [`Host::submit`], outside any pass. The stage and the renderer
    /// were made from that host's device, and `view` has the screen's size.
    pub unsafe fn record(
        &mut self,
        frame: &mut Frame,
        cmd: vk::CommandBuffer,
        stage: &mut Stage,
        view: &View,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            frame.prepare(cmd, &mut [])?;
            let frame = &*frame;
            let _whole = frame.time(cmd, Self::WHOLE_FRAME);
            ashfx::gpu::Prepare::prepare(stage, frame, cmd)?;

            let mut objects = recycle(std::mem::take(&mut self.objects));
            let mut lights = stage.lights();
            if let Some(shadows) = self.shadows_for(frame.gpu(), stage)? {
                let _timer = frame.time(cmd, "shadows");
                objects.extend(stage.casters());
                lights = shadows.draw(frame, cmd, stage, &objects, view)?;
                objects.clear();
            }
            objects.extend(stage.objects());
            let _timer = frame.time(cmd, "surfaces");
            let background = stage.scene().background.linear().extend(1.0);
            let clear = if self.is_transparent { Vec4::ZERO } else { background };
            let _pass = self.screen.begin(cmd, clear);
            self.surfaces.draw(frame, cmd, view, &lights, stage.panels(), &objects)?;
            self.objects = recycle(objects);
        }
        Ok(())
    }

    /// The name of the timer that spans all the others.
    pub const WHOLE_FRAME: &str = "frame";

    /// Draws the stage through its own camera, and waits for the picture.
    pub fn picture(&mut self, host: &mut Host, stage: &mut Stage) -> Result<RgbaImage> {
        let view = stage.view(self.screen.extent())?;
        self.picture_through(host, stage, &view)
    }

    /// As [`Renderer::picture`], through a view of the screen's size.
    pub fn picture_through(
        &mut self,
        host: &mut Host,
        stage: &mut Stage,
        view: &View,
    ) -> Result<RgbaImage> {
        // SAFETY: the host records `cmd`, outside any pass, and the command has only one device.
        // The frame draws the screen before that is read.
        let bytes = unsafe {
            driver::submit(host, |frame, cmd| self.record(frame, cmd, stage, view))?;
            self.screen.read(host)?
        };
        let vk::Extent2D { width, height } = self.screen.extent();
        let mut picture = RgbaImage::from_raw(width, height, bytes).unwrap_or_default();
        match self.is_transparent {
            true => picture.pixels_mut().for_each(unpremultiply),
            false => picture.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX),
        }
        Ok(picture)
    }
}

fn unpremultiply(Rgba([r, g, b, alpha]): &mut Rgba<u8>) {
    if !matches!(*alpha, 0 | u8::MAX) {
        let straight = Color([*r, *g, *b]).linear() * 255.0 / f32::from(*alpha);
        Color([*r, *g, *b]) = Color::from_linear(straight);
    }
}

/// An empty list with the same memory, for objects that borrow something else.
fn recycle<'a>(objects: Vec<Object<'_>>) -> Vec<Object<'a>> {
    objects.into_iter().map_while(|_| None).collect()
}
