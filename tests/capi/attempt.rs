//! Calls that may be refused. Each gives its result or its message, and panics on a bug in ashfx.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use ashfx::capi::*;

pub type Outcome<T = ()> = Result<T, String>;

pub fn message() -> String {
    unsafe { CStr::from_ptr(ashfx_error_message()) }.to_str().unwrap().into()
}

pub fn ok(status: AshfxStatus) -> Outcome {
    assert!(status != AshfxStatus::Internal, "{}", message());
    if status == AshfxStatus::Ok { Ok(()) } else { Err(message()) }
}

/// What a function writes to its last argument.
pub fn out<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> AshfxStatus) -> Outcome<T> {
    let mut value = MaybeUninit::uninit();
    ok(call(Some(&mut value))).map(|()| unsafe { value.assume_init() })
}

/// A new handle, which its destroy function takes.
pub fn made<T>(
    call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> AshfxStatus,
) -> Outcome<Box<T>> {
    out(call).map(|handle| unsafe { Box::from_raw(handle) })
}
