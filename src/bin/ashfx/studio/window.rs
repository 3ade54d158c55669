//! The window: its events, and each of its frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ashfx::host::Host;
use egui::ViewportId;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::painter::Painter;
use super::session::Session;
use super::swapchain::Swapchain;
use super::ui::{BACKDROP, Interface};

/// How often a window with nothing to do looks whether its scene file has changed.
const IDLE: Duration = Duration::from_millis(500);

pub struct Window {
    interface: Interface,
    input: egui_winit::State,
    painter: Painter,
    swapchain: Swapchain,
    raw: Arc<winit::window::Window>,
    title: String,
    is_occluded: bool,
    /// When to draw again if no event comes first. `None` while a frame is asked for.
    due: Option<Instant>,
}

impl Window {
    pub fn new(events: &ActiveEventLoop, host: &Host) -> Result<Self> {
        let mut size = LogicalSize::new(1280.0_f64, 760.0);
        if let Some(monitor) = events.primary_monitor().filter(|monitor| monitor.size().width > 1) {
            let room: LogicalSize<f64> = monitor.size().to_logical(monitor.scale_factor());
            size = LogicalSize::new(size.width.min(room.width), size.height.min(room.height));
        }
        let attributes =
            winit::window::Window::default_attributes().with_title("ashfx").with_inner_size(size);
        let raw = Arc::new(events.create_window(attributes).context("the window cannot open")?);
        let swapchain = Swapchain::new(host, raw.clone())?;
        let (context, scale) = (egui::Context::default(), raw.scale_factor() as f32);
        Ok(Self {
            interface: Interface::new(&context, swapchain.present_modes.clone()),
            input: egui_winit::State::new(
                context,
                ViewportId::ROOT,
                &raw,
                Some(scale),
                None,
                Some(2048),
            ),
            painter: Painter::new(host.gpu(), &swapchain.pass, swapchain.encodes)?,
            swapchain,
            raw,
            title: String::new(),
            is_occluded: false,
            due: Some(Instant::now()),
        })
    }

    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    pub fn wake_if_due(&mut self, now: Instant) {
        if self.due.take_if(|due| *due <= now).is_some() {
            self.raw.request_redraw();
        }
    }

    pub fn handle(
        &mut self,
        event: &WindowEvent,
        host: &mut Host,
        session: &mut Session,
    ) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.frame(host, session),
            WindowEvent::CloseRequested if session.first_unsaved().is_some() => {
                self.interface.quit(session);
                // The question has to be seen, also if the window was closed from a task bar.
                self.raw.set_minimized(false);
                self.raw.focus_window();
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => session.is_closing = true,
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            _ => {}
        }
        if self.input.on_window_event(&self.raw, event).repaint {
            self.raw.request_redraw();
        }
        Ok(())
    }

    fn frame(&mut self, host: &mut Host, session: &mut Session) -> Result<()> {
        let (started, size) = (Instant::now(), self.raw.inner_size());
        if self.is_occluded || size.width == 0 || size.height == 0 {
            self.due = Some(started + IDLE);
            return Ok(());
        }
        let (context, mut shown) = (self.input.egui_ctx().clone(), Ok(()));
        let output = context.run_ui(self.input.take_egui_input(&self.raw), |ui| {
            if shown.is_ok() {
                shown = self.interface.show(ui, session, host);
            }
        });
        self.painter.update(host.gpu(), output.textures_delta)?;
        shown?;
        self.input.handle_platform_output(&self.raw, output.platform_output);
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);

        let mode = session.present_mode;
        let backdrop = match self.swapchain.encodes {
            true => egui::Rgba::from(BACKDROP).to_array(),
            false => BACKDROP.to_normalized_gamma_f32(),
        };
        let is_presented =
            self.swapchain.present(host, mode, |frame, cmd, framebuffer, extent| {
                // SAFETY: the host records `cmd`, outside any pass, and submits it. `Session::record`
                // leaves its images ready to sample.
                unsafe {
                    frame.prepare(cmd, &mut [])?;
                    session.record(frame, cmd, |frame, images| {
                        let _timer = frame.time(cmd, "widgets");
                        let color = ash::vk::ClearColorValue { float32: backdrop };
                        let _pass =
                            framebuffer.begin(cmd, extent.into(), &[ash::vk::ClearValue { color }]);
                        self.painter.draw(
                            frame,
                            cmd,
                            extent,
                            output.pixels_per_point,
                            &primitives,
                            images,
                        )
                    })
                }
            })?;
        if is_presented {
            session.end_frame(host.gpu(), started.elapsed());
        }

        let title = session.title();
        if title != self.title {
            self.raw.set_title(&title);
            self.title = title;
        }
        let request =
            output.viewport_output.get(&ViewportId::ROOT).map_or(IDLE, |root| root.repaint_delay);
        let delay = match (is_presented, session.is_restless()) {
            (false, _) => Duration::from_millis(10),
            (true, true) => Duration::ZERO,
            (true, false) => request.min(IDLE),
        };
        self.due = Some(Instant::now() + delay);
        Ok(())
    }
}
