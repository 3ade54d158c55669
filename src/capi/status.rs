//! Errors and panics, as a status and a message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result};

/// The result of a call. After any error but `ASHFX_STATUS_INTERNAL`, what existed before the call is intact.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxStatus {
    /// It worked.
    Ok,
    /// An argument is unusable: a null pointer, a bad enum, a wrong size or a value out of range.
    Invalid,
    /// A count or size is past a limit of ashfx or of the device.
    Limit,
    /// The driver, device or target lacks something.
    Unsupported,
    /// Device memory, or the driver's own, ran out.
    OutOfMemory,
    /// The device was lost.
    DeviceLost,
    /// Another Vulkan call failed.
    Vulkan,
    /// Saved state is damaged, or belongs to another surface.
    Saved,
    /// A bug in ashfx. Destroy the handles that the call was given.
    Internal,
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Why the last call that failed on this thread did so, in UTF-8. It is never null, and lasts until
/// the next such call.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function.
#[inline]
pub(super) fn guard(body: impl FnOnce() -> Result<()>) -> AshfxStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => AshfxStatus::Ok,
        Ok(Err(error)) => fail(status_of(&error), &error.to_string()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            fail(AshfxStatus::Internal, &format!("a bug in ashfx: {text}"))
        }
    }
}

fn status_of(error: &Error) -> AshfxStatus {
    match error {
        Error::Limit { .. } => AshfxStatus::Limit,
        Error::Unsupported(_) => AshfxStatus::Unsupported,
        Error::OutOfMemory(_) => AshfxStatus::OutOfMemory,
        Error::DeviceLost => AshfxStatus::DeviceLost,
        Error::Vulkan { .. } => AshfxStatus::Vulkan,
        Error::Saved(_) => AshfxStatus::Saved,
        _ => AshfxStatus::Invalid,
    }
}

#[cold]
fn fail(status: AshfxStatus, text: &str) -> AshfxStatus {
    // A thread that is ending has no message any more, and gets only the status.
    let _ = MESSAGE.try_with(|message| message.replace(CString::new(text).unwrap_or_default()));
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_text() {
        assert_eq!(guard(|| panic!("index {}", std::hint::black_box(7))), AshfxStatus::Internal);
        MESSAGE.with_borrow(|message| assert_eq!(&**message, c"a bug in ashfx: index 7"));
    }
}
