//! Draws a stage into an offscreen picture. The window, `render` and `bench` all use it.

use std::ops::Range;

use ash::vk;
use ashfx::gpu::{DepthOrder, Frame, Gpu};
use ashfx::host::{Host, Screen, ScreenDesc};
use ashfx::mask::Mode;
use ashfx::scene::Stage;
use ashfx::surface::{Object, Surfaces};
use ashfx::{Result, View};
use image::RgbaImage;

use crate::memory;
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
            host.submit(|frame, cmd| {
                self.record(frame, cmd, stage, view).map(|()| memory::check_room_for_driver())
            })?;
            self.screen.read(host)?
        };
        let vk::Extent2D { width, height } = self.screen.extent();
        Ok(RgbaImage::from_raw(width, height, bytes).unwrap_or_default())
    }
}

/// Takes a stage's paint through a span of time, without drawing it.
///
/// A reveal starts once a finished frame has shown that its cover is complete. So a scene that has
/// one is played in steps: fine ones for as long as a reveal could still be under way at the end.
pub fn play(host: &mut Host, stage: &mut Stage, span: Range<f64>) -> Result<()> {
    const STEPS: f64 = 48.0;
    let covers = stage.scene().object.iter().filter_map(|object| object.scratch.as_ref());
    if let Some(reveal) = covers.filter_map(|cover| cover.reveal).map(f64::from).reduce(f64::max) {
        let start = span.start.min(span.end);
        let last = (span.end - reveal).max(start);
        for (from, to) in [(start, last), (last, span.end)] {
            let steps = ((to - from) / reveal * STEPS).ceil().min(STEPS).max(1.0);
            for step in 0..steps as u32 {
                catch_up(host, stage, from + (to - from) * f64::from(step) / steps)?;
                flush(host, stage)?;
            }
        }
    }
    catch_up(host, stage, span.end)
}

fn catch_up(host: &mut Host, stage: &mut Stage, time: f64) -> Result<()> {
    while !stage.advance(time)? {
        flush(host, stage)?;
    }
    Ok(())
}

/// Runs the stage's waiting work, and waits until its results have come back.
pub fn flush(host: &mut Host, stage: &mut Stage) -> Result<()> {
    host.submit(|frame, cmd| {
        // SAFETY: the host records `cmd`, outside any pass, and submits it.
        unsafe { frame.prepare(cmd, &mut [stage]) }.map(|()| memory::check_room_for_driver())
    })?;
    host.wait()
}

/// An empty list with the same memory, for objects that borrow something else.
fn recycle<'a>(objects: Vec<Object<'_>>) -> Vec<Object<'a>> {
    objects.into_iter().map_while(|_| None).collect()
}
