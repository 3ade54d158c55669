//! The connection to the display, and the handles that a surface is made from.

use anyhow::{Result, anyhow};
use ash::vk;
use winit::event_loop::EventLoop;
use winit::raw_window_handle::{
    HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, XcbWindowHandle,
};

/// Connects to the display.
pub fn connect() -> Result<EventLoop<()>> {
    #[cfg(all(unix, not(target_vendor = "apple")))]
    {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
        anyhow::ensure!(
            is_wayland || is_set("DISPLAY"),
            "neither DISPLAY nor WAYLAND_DISPLAY is set"
        );
        // winit panics without the keyboard's libraries, and does not say which other one it lacks.
        let has_x11 = || {
            xkbcommon_dl::x11::xkbcommon_x11_option().is_some()
                && x11_dl::xcursor::Xcursor::open().is_ok()
                && x11_dl::xinput2::XInput2::open().is_ok()
        };
        anyhow::ensure!(
            xkbcommon_dl::xkbcommon_option().is_some() && (is_wayland || has_x11()),
            "the window needs libxkbcommon, and on X11 libxkbcommon-x11, libXcursor and libXi \
             (on Debian or Ubuntu: apt install libxkbcommon-x11-0 libxcursor1 libxi6)"
        );
    }
    // winit's message starts with a place in its own source.
    EventLoop::new()
        .map_err(|error| anyhow!("{}", error.to_string().rsplit(": ").next().unwrap_or_default()))
}

/// On X11, winit gives Xlib's handles. Some drivers, such as SwiftShader, take only XCB's, and all
/// take those.
pub fn display_handle(of: &impl HasDisplayHandle) -> Result<RawDisplayHandle> {
    Ok(match of.display_handle()?.as_raw() {
        #[cfg(all(unix, not(target_vendor = "apple")))]
        RawDisplayHandle::Xlib(xlib) => {
            use anyhow::Context;
            let display = xlib.display.context("the X display is not open")?;
            let library = x11_dl::xlib_xcb::Xlib_xcb::open()?;
            // SAFETY: winit keeps the display open, and the connection belongs to the display.
            let connection = unsafe { (library.XGetXCBConnection)(display.as_ptr().cast()) };
            winit::raw_window_handle::XcbDisplayHandle::new(
                std::ptr::NonNull::new(connection),
                xlib.screen,
            )
            .into()
        }
        other => other,
    })
}

/// Whether a queue family can present to `display`, which came from [`display_handle`]. Only X11
/// and Wayland have devices that cannot.
///
/// # Safety
/// The display is open, and `instance` has the extensions that a window on it needs.
pub unsafe fn can_present(
    display: RawDisplayHandle,
    entry: &ash::Entry,
    instance: &ash::Instance,
    device: vk::PhysicalDevice,
    family: u32,
) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        match display {
            RawDisplayHandle::Wayland(wayland) => {
                let (loader, display) =
                    (ash::khr::wayland_surface::Instance::new(entry, instance), wayland.display);
                loader.get_physical_device_wayland_presentation_support(
                    device,
                    family,
                    &mut *display.as_ptr(),
                )
            }
            #[cfg(all(unix, not(target_vendor = "apple")))]
            RawDisplayHandle::Xcb(xcb) => {
                xcb.connection.zip(default_visual()).is_none_or(|(connection, visual)| {
                    let loader = ash::khr::xcb_surface::Instance::new(entry, instance);
                    loader.get_physical_device_xcb_presentation_support(
                        device,
                        family,
                        &mut *connection.as_ptr(),
                        visual,
                    )
                })
            }
            _ => true,
        }
    }
}

/// The ID of the visual that a new X11 window gets.
#[cfg(all(unix, not(target_vendor = "apple")))]
fn default_visual() -> Option<u32> {
    let xlib = x11_dl::xlib::Xlib::open().ok()?;
    // SAFETY: the display is used only between its opening and its closing.
    unsafe {
        let display = std::ptr::NonNull::new((xlib.XOpenDisplay)(std::ptr::null()))?.as_ptr();
        let visual = (xlib.XDefaultVisual)(display, (xlib.XDefaultScreen)(display));
        let id = (xlib.XVisualIDFromVisual)(visual);
        (xlib.XCloseDisplay)(display);
        id.try_into().ok()
    }
}

/// The handle that goes with [`display_handle`].
pub fn window_handle(of: &impl HasWindowHandle) -> Result<RawWindowHandle> {
    Ok(match of.window_handle()?.as_raw() {
        RawWindowHandle::Xlib(xlib) => {
            XcbWindowHandle::new((xlib.window as u32).try_into()?).into()
        }
        other => other,
    })
}
