//! `ashfx demo`: a window in which to try and tune the effects.
//!
//! A `Session` holds each open scene as a `Document`. The widgets in `ui` and the handles change a
//! document's draft scene, and the document brings its stage in line with that. `Window` draws the
//! stage through `Picture`, and the widgets over it.
//!
//! Distances in the window are in egui's *points*. A *gesture* is one drag or click, which undo takes back as
//! a whole. A *layer* is an object's ink or its scratch cover.

mod arrange;
mod camera;
mod copy;
mod display;
mod document;
mod handles;
mod history;
mod notices;
mod painter;
mod picture;
mod pointers;
mod rescue;
mod scene_file;
mod session;
mod slice_tool;
mod swapchain;
mod task;
#[cfg(test)]
mod tests;
mod timings;
mod tools;
mod ui;
mod window;

use std::ffi::CStr;
use std::time::Instant;

use anyhow::{Result, ensure};
use ashfx::host::{Host, HostDesc};
use ashfx::scene::Scene;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::cli::{Demo, Device};
use crate::driver;
use crate::interrupt::{self, Deferral};
pub use display::connect;
use session::Session;
use window::Window;

const FRAMES_IN_FLIGHT: usize = 2;

/// Shows the scene that `args` names, which has been read.
pub fn run(events: EventLoop<()>, scene: Scene, device: &Device, args: &Demo) -> Result<()> {
    let display = display::display_handle(&events)?;
    let extensions = ash_window::enumerate_required_extensions(display)?;
    // SAFETY: these point to static C strings.
    let extensions: Vec<_> =
        extensions.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect();
    let host = driver::host(&HostDesc {
        window_extensions: &extensions,
        // SAFETY: `events` keeps the display open, and the host's instance has those extensions.
        can_present: Some(&|entry, instance, device, family| unsafe {
            display::can_present(display, entry, instance, device, family)
        }),
        frames_in_flight: FRAMES_IN_FLIGHT,
        ..device.host_desc()
    })?;
    let mut session = Session::new(&host, scene, args)?;
    session.rescued = rescue::take_unannounced(&rescue::folder());
    // A signal closes the window, and takes effect once unsaved changes are kept.
    let deferral = Deferral::begin();

    let mut app = App { window: None, session, host, result: Ok(()) };
    let ran = events.run_app(&mut app);
    let App { mut session, mut host, result, .. } = app;
    // This is logged here, because a signal or an earlier error would keep it from being returned.
    let rescued = session.rescue(&mut host, &rescue::folder());
    let is_kept = rescued.inspect_err(|error| log::error!("{error:#}")).is_ok();
    drop(deferral);
    session.close();
    ran?;
    result?;
    ensure!(is_kept, "unsaved changes were lost");
    Ok(host.close()?)
}

struct App {
    window: Option<Window>,
    session: Session,
    host: Host,
    result: Result<()>,
}

impl App {
    fn stop_on(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
        }
        if self.result.is_err() || self.session.is_closing {
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.window.is_none() {
            let opened = Window::new(events, &self.host).map(|window| self.window = Some(window));
            self.stop_on(events, opened);
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, _: StartCause) {
        if interrupt::is_waiting() {
            events.exit();
        }
        if let Some(window) = &mut self.window {
            window.wake_if_due(Instant::now());
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(window) = self.window.as_mut().filter(|_| !events.exiting()) {
            let result = window.handle(&event, &mut self.host, &mut self.session);
            self.stop_on(events, result);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let due = self.window.as_ref().and_then(Window::due);
        events.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        let waited = self.host.wait();
        self.window = None;
        self.stop_on(events, waited.map_err(Into::into));
    }
}
