//! The picture of the scene: when it is drawn, and how finely.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use ash::vk;
use ashfx::View;
use ashfx::gpu::{Access, Frame, Gpu};
use ashfx::host::{Host, Screen};
use ashfx::scene::Stage;
use ashfx::scene::schema::Camera;

use super::scene_file::unused_path;
use crate::guard;
use crate::output::{Output, png};
use crate::renderer::Renderer;

/// An adaptive picture shrinks while its frames take longer than this, in milliseconds.
const SLOW_FRAME: f32 = 80.0;
/// The scales that it steps through.
const SCALES: [f32; 4] = [1.0, 0.8, 0.64, 0.5];
/// This many slow or fast frames in a row change the scale, or fewer very slow ones.
const PATIENCE: i32 = 6;
/// A scene that has been still for this long is drawn at full size.
const STILL: Duration = Duration::from_millis(250);

/// A PNG to write.
#[derive(Clone)]
pub struct Export {
    pub path: PathBuf,
    pub size: [u32; 2],
    pub is_transparent: bool,
}

pub struct Picture {
    /// Samples per pixel.
    pub samples: u32,
    /// Whether a slow device draws moving scenes with fewer pixels.
    pub is_adaptive: bool,
    renderer: Renderer,
    sampler: vk::Sampler,
    /// The size of its place in the window.
    full: vk::Extent2D,
    /// The index in [`SCALES`] for a moving scene.
    level: usize,
    /// Counts slow frames up and fast ones down.
    trend: i32,
    changed: Instant,
    is_moving: bool,
    is_stale: bool,
    /// Whether the screen's image holds a picture, however old.
    is_drawn: bool,
}

impl Picture {
    pub fn new(gpu: &Gpu, samples: u32, is_adaptive: bool) -> Result<Self> {
        Ok(Self {
            samples,
            is_adaptive,
            renderer: Renderer::new(gpu, [1; 2], samples)?,
            sampler: gpu.sampler(vk::Filter::LINEAR, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])?,
            full: vk::Extent2D { width: 1, height: 1 },
            level: 0,
            trend: 0,
            changed: Instant::now(),
            is_moving: false,
            is_stale: true,
            is_drawn: false,
        })
    }

    /// The size that it is drawn at.
    pub fn extent(&self) -> vk::Extent2D {
        self.renderer.screen.extent()
    }

    /// Whether another frame would improve it.
    pub fn is_unfinished(&self) -> bool {
        self.is_stale || self.extent() != self.full
    }

    /// Gets ready to draw a scene that may have changed, in a place of this many pixels. A scene
    /// that moves goes on counting as moving while a pointer `is_held`.
    pub fn fit(
        &mut self,
        gpu: &Gpu,
        size: egui::Vec2,
        has_changed: bool,
        is_held: bool,
    ) -> Result<()> {
        let [width, height] =
            [size.x, size.y].map(|side| (side.round() as u32).clamp(1, Screen::MAX_SIDE));
        let former = std::mem::replace(&mut self.full, vk::Extent2D { width, height });
        if has_changed || former != self.full {
            (self.changed, self.is_stale) = (Instant::now(), true);
        }
        if self.renderer.screen.target().samples.as_raw() != self.samples {
            self.renderer = Renderer::new(gpu, [1; 2], self.samples)?;
            (self.is_stale, self.is_drawn) = (true, false);
        }
        self.is_moving =
            self.is_adaptive && (self.changed.elapsed() < STILL || (self.is_moving && is_held));
        self.resize(gpu, if self.is_moving { SCALES[self.level] } else { 1.0 })
    }

    fn resize(&mut self, gpu: &Gpu, scale: f32) -> Result<()> {
        let size =
            [self.full.width, self.full.height].map(|side| (side as f32 * scale).ceil() as u32);
        if size != [self.extent().width, self.extent().height] {
            self.renderer.screen.resize(gpu, size)?;
            (self.is_stale, self.is_drawn) = (true, false);
        }
        Ok(())
    }

    /// Learns from the time of a frame that drew the scene.
    pub fn adapt(&mut self, elapsed: Duration) {
        let ms = elapsed.as_secs_f32() * 1e3;
        let finer = SCALES[self.level.saturating_sub(1)] / SCALES[self.level];
        self.trend = match ms {
            _ if !self.is_moving => return,
            // One frame that compiles pipelines is not enough.
            _ if ms > SLOW_FRAME => {
                self.trend.max(0) + ((ms / SLOW_FRAME) as i32).min(PATIENCE / 2)
            }
            _ if ms * finer * finer < 0.9 * SLOW_FRAME => self.trend.min(0) - 1,
            _ => 0,
        };
        if self.trend.abs() >= PATIENCE {
            let step = std::mem::take(&mut self.trend).signum() as isize;
            self.level = self.level.saturating_add_signed(step).min(SCALES.len() - 1);
        }
    }

    /// Draws the stage if the picture is stale, and returns whether it did.
    ///
    /// # Safety
    /// As for [`Renderer::record`].
    pub unsafe fn record(
        &mut self,
        frame: &mut Frame,
        cmd: vk::CommandBuffer,
        stage: &mut Stage,
        view: ashfx::Result<View>,
    ) -> ashfx::Result<bool> {
        if !std::mem::take(&mut self.is_stale) {
            return Ok(false);
        }
        // SAFETY: the caller's promise.
        unsafe { self.renderer.record(frame, cmd, stage, &view?) }?;
        self.is_drawn = true;
        Ok(true)
    }

    /// Lets `show` sample the picture, if there is one.
    ///
    /// # Safety
    /// `cmd` is recording, outside a render pass, before and after `show`.
    pub unsafe fn sample<T>(
        &self,
        cmd: vk::CommandBuffer,
        show: impl FnOnce(Option<vk::DescriptorImageInfo>) -> T,
    ) -> T {
        if !self.is_drawn {
            return show(None);
        }
        let (image, sampler) = (self.renderer.screen.picture(), self.sampler);
        let image_layout = Access::SAMPLED.layout;
        // SAFETY: the caller's promise. Between frames the image is as the screen's pass leaves it.
        unsafe {
            image.barrier(cmd, Access::TRANSFER_READ, Access::SAMPLED);
            let shown = show(Some(vk::DescriptorImageInfo {
                sampler,
                image_view: image.view(),
                image_layout,
            }));
            image.barrier(cmd, Access::SAMPLED, Access::TRANSFER_READ);
            shown
        }
    }

    /// A new PNG in the current folder, of the size that the picture has in the window.
    pub fn screenshot(&self) -> Export {
        let vk::Extent2D { width, height } = self.full;
        Export { path: unused_path("ashfx", "png"), size: [width, height], is_transparent: false }
    }

    /// Writes a picture of the stage, and returns its full path.
    pub fn export(
        &mut self,
        host: &mut Host,
        stage: &mut Stage,
        camera: &Camera,
        export: &Export,
    ) -> Result<PathBuf> {
        let path = std::path::absolute(&export.path)?;
        guard::check_outputs(&[&path])?;
        guard::spare_inputs(&[&path], &stage.scene().paths())?;
        let shown = self.extent();
        self.renderer.screen.resize(host.gpu(), export.size)?;
        (self.is_stale, self.is_drawn) = (true, false);
        self.renderer.is_transparent = export.is_transparent;
        let view = camera.view(self.extent(), stage.bounds());
        let picture = view.and_then(|view| self.renderer.picture_through(host, stage, &view));
        self.renderer.is_transparent = false;
        self.renderer.screen.resize(host.gpu(), [shown.width, shown.height])?;
        Output::write(&path, &png(picture?)?)?;
        Ok(path)
    }
}
