//! The handles that a surface is made from.

use anyhow::Result;
use winit::raw_window_handle::{
    HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, XcbWindowHandle,
};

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

/// The handle that goes with [`display_handle`].
pub fn window_handle(of: &impl HasWindowHandle) -> Result<RawWindowHandle> {
    Ok(match of.window_handle()?.as_raw() {
        RawWindowHandle::Xlib(xlib) => {
            XcbWindowHandle::new((xlib.window as u32).try_into()?).into()
        }
        other => other,
    })
}
