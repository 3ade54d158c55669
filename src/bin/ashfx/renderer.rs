//! Draws a stage into an offscreen picture. The window, `render` and `bench` all use it.

use ash::vk;
use ashfx::gpu::{DepthOrder, Frame, Gpu};
use ashfx::host::{Host, Screen, ScreenDesc};
use ashfx::mask::Mode;
use ashfx::scene::Stage;
use ashfx::surface::{Object, Surfaces};
use ashfx::{Result, View};

use crate::shadows::ShadowMap;

pub struct Renderer {
    /// The picture. Resizing it keeps every pipeline.
    pub screen: Screen,
    surfaces: Surfaces,
    shadows: ShadowMap,
    /// Memory for a frame's list of objects; empty between frames.
    objects: Vec<Object<'static>>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Result<Self> {
        let screen = Screen::new(gpu, &ScreenDesc { size, samples, depth: DepthOrder::Reversed })?;
        // SAFETY: the target is the screen's own.
        let surfaces = unsafe { Surfaces::new(gpu, screen.target(), Mode::PanelsFirst) }?;
        Ok(Self { screen, surfaces, shadows: ShadowMap::new(gpu)?, objects: Vec::new() })
    }

    /// Makes every pipeline that the stage can need, so that no frame has to.
    pub fn warm(&self, stage: &Stage) -> Result<()> {
        let lights = self.shadows.warm(stage)?;
        self.surfaces.warm(&lights, stage.panels(), &stage.objects().collect::<Vec<_>>())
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
            if ShadowMap::is_needed(stage) {
                let _timer = frame.time(cmd, "shadows");
                objects.extend(stage.casters());
                lights = self.shadows.draw(frame, cmd, stage, &objects, view)?;
                objects.clear();
            }
            objects.extend(stage.objects());
            let _timer = frame.time(cmd, "surfaces");
            let _pass = self.screen.begin(cmd, stage.scene().background.linear().extend(1.0));
            self.surfaces.draw(frame, cmd, view, &lights, stage.panels(), &objects)?;
            self.objects = recycle(objects);
        }
        Ok(())
    }

    /// The name of the timer that spans all the others.
    pub const WHOLE_FRAME: &str = "frame";

    /// Advances the stage to `time`, and submits a frame of it through its own camera.
    pub fn submit(&mut self, host: &mut Host, stage: &mut Stage, time: f64) -> Result<()> {
        while !stage.advance(time)? {
            // SAFETY: the host records `cmd`, outside any pass, and submits it.
            host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [stage]) })?;
        }
        let view = stage.view(self.screen.extent())?;
        // SAFETY: as above, and the command has only one device.
        host.submit(|frame, cmd| unsafe { self.record(frame, cmd, stage, &view) })
    }

    /// As [`Renderer::submit`], then waits for the picture.
    pub fn picture(
        &mut self,
        host: &mut Host,
        stage: &mut Stage,
        time: f64,
    ) -> Result<image::RgbaImage> {
        self.submit(host, stage, time)?;
        let vk::Extent2D { width, height } = self.screen.extent();
        // SAFETY: a frame has just drawn it.
        let bytes = unsafe { self.screen.read(host) }?;
        Ok(image::RgbaImage::from_raw(width, height, bytes).unwrap_or_default())
    }
}

/// An empty list with the same memory, for objects that borrow something else.
fn recycle<'a>(objects: Vec<Object<'_>>) -> Vec<Object<'a>> {
    objects.into_iter().map_while(|_| None).collect()
}
